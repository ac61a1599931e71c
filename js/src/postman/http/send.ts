// `pm.sendRequest`.
import { bru, isBrunosSafeMode } from '../bruno';
import { execution } from '../script/execution';
import { dynamicValue, fillValue } from '../variables/placeholders';
import { type Callback, asText, isObject, once } from '../values';
import { applyAuth } from './auth';
import { MULTIPART, type RequestBody } from './body';
import { cookiesFor, storeCookie } from './cookies';
import { Request, headersToSend, sentHeader } from './request';
import { Response, decode } from './response';

const MAX_REDIRECTS = 10;

/** Sends a request. The outcome goes to the callback if there is one, and otherwise to the returned promise. */
export function sendRequest(given: unknown, callback?: Callback): Promise<Response> | undefined {
  if (execution.isMuted) return new Promise(() => {});
  const script = execution;
  const release = script.hold();
  const sent = send(given);
  const report = (...outcome: unknown[]) => {
    if (typeof callback === 'function' && !script.isMuted) script.call(() => callback(...outcome));
    release();
  };
  sent.then(({ response, cookies }) => report(null, response, { cookies }), (error: unknown) => report(error, noResponse()));
  if (typeof callback === 'function') return undefined;
  const response = sent.then((outcome) => outcome.response);
  // A script need not wait for its request, and then its failure is not an error.
  response.catch(() => {});
  return response;
}

/** After a failure, Postman gives the callback a response with nothing in it. */
const noResponse = () => new Response({ headers: {}, text: () => '' });

async function send(given: unknown) {
  if (!given) throw new Error('pm.sendRequest needs a URL or a request');
  // Postman fills only the dynamic variables in a script's request.
  const request = new Request(fillValue(new Request(given).toJSON(), dynamicValue));
  const { method, headers, body } = request;
  if (request.auth) applyAuth(request.auth, headers, request.url, asText);
  const url = request.url.toString(true);

  const givenType = sentHeader(headers, 'content-type');
  const [data, type] = body && !body.disabled && !body.isEmpty() ? encode(body, givenType) : [];
  if (type && (givenType === undefined || type.startsWith(MULTIPART) || !body?.fitsType(givenType))) {
    headers.remove('content-type');
    headers.add({ key: 'Content-Type', value: type });
  }
  // Bruno keeps its cookie jar out of a script's requests, and Postman does not.
  const stored = (await cookiesFor(url)).toString();
  if (stored) headers.add({ key: 'Cookie', value: stored });

  const startedAt = Date.now();
  const responseType = isBrunosSafeMode ? 'text' : 'arraybuffer';
  const config = { url, method, headers: headersToSend(headers), data, maxRedirects: MAX_REDIRECTS, responseType, validateStatus: null };
  const answer = (await bru.sendRequest(config))!;
  const { status, statusText, headers: received, data: content } = answer as { status: number; statusText: string; headers: Record<string, unknown>; data: unknown };
  // Bruno's safe mode joins the cookies with commas.
  const setCookies = [received['set-cookie'] ?? []].flat().flatMap((line) => (isBrunosSafeMode ? String(line).split(/, (?=[^\s;,=]+=)/) : line));
  const bytes = isBrunosSafeMode ? undefined : Buffer.from(content as Uint8Array);
  const text = once(() => (bytes ? decode(bytes, received['content-type']) : isObject(content) ? JSON.stringify(content) : asText(content)));
  const response = new Response({ status, statusText, headers: { ...received, 'set-cookie': setCookies }, responseTime: Date.now() - startedAt, text, bytes: () => bytes });
  // A cookie that the jar refuses, such as one for another domain, does not fail the request.
  for (const cookie of setCookies) await storeCookie(url, cookie).catch(() => {});
  return { response, cookies: await cookiesFor(url) };
}

/** Returns the text of a body, and the content type that goes with it. */
function encode(body: RequestBody, givenType?: string): [string, string] {
  const [fields, type] = [body.fields() ?? [], body.impliedType()];
  switch (body.mode) {
    case 'urlencoded':
      return [fields.map(({ key, value }) => `${percentEncoded(key)}=${percentEncoded(value)}`).join('&'), type];
    case 'formdata': {
      const boundary = `--------------------------${Math.random().toString(16).slice(2)}`;
      // As in Postman, a script cannot upload a file.
      const parts = fields.filter((field) => field.type !== 'file').map(({ key, value, contentType }) => {
        const name = asText(key).replace(/["\r\n]/g, encodeURIComponent);
        const partType = contentType ? `Content-Type: ${contentType}\r\n` : '';
        return `--${boundary}\r\nContent-Disposition: form-data; name="${name}"\r\n${partType}\r\n${asText(value)}\r\n`;
      });
      return [`${parts.join('')}--${boundary}--\r\n`, `${type}; boundary=${boundary}`];
    }
    case 'graphql': {
      const { query, operationName, variables } = body.graphql ?? {};
      if (typeof variables !== 'string' || !variables) return [JSON.stringify({ query, operationName, variables: variables || undefined }), type];
      // The text is put in as it is, because parsing it would round large integers.
      return [JSON.stringify({ query, operationName, variables: 0 }).replace(/0\}$/, () => `${variables}}`), type];
    }
    default:
      return [body.rawText(givenType), type];
  }
}

const percentEncoded = (value: unknown) =>
  encodeURIComponent(asText(value)).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
