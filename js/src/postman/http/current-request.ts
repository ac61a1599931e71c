// `pm.request`: read from Bruno's `req`, and written back to it when a pre-request script ends.
import { req, res } from '../bruno';
import { execution, perExecution } from '../script/execution';
import { isSkipped } from '../script/flow';
import { withBrunoNames, variables } from '../variables/scopes';
import { asText, isObject, sameName, splitOnce } from '../values';
import { RequestAuth, applyAuth } from './auth';
import { FORM, MULTIPART, RAW_TYPES, RequestBody } from './body';
import { Request, headersToSend } from './request';

/** A field of a form, as Bruno shows it. */
interface Field {
  name: string;
  value: unknown;
  type?: string;
  contentType?: string;
  enabled?: boolean;
}

/** Bruno adds one of these content types in lower case before the scripts run. Postman adds it afterwards. */
const isImpliedType = (key: string, value: unknown) =>
  key === 'content-type' && [FORM, MULTIPART, ...Object.values(RAW_TYPES)].includes(String(value));

const contentType = () => asText(Object.entries(req.getHeaders()).find(([key]) => sameName(key, 'content-type'))?.[1] || '');

export const currentRequest = perExecution((): Request => {
  const request = readRequest();
  if (!res) execution.atEnd(() => isSkipped || writeChanges(readRequest(), new Request(request)));
  return request;
});

function readRequest(): Request {
  const headers = Object.entries(req.getHeaders()).filter(([key, value]) => value !== null && value !== false && (res || !isImpliedType(key, value)));
  const header = headers.flatMap(([key, values]) => [values].flat().map((value) => ({ key, value })));
  const request = new Request({ url: req.getUrl(), method: req.getMethod(), header, body: readBody() });
  for (const { name, value } of req.getPathParams()) {
    // The import names a variable before an extension `id.json`, and gives it a value such as `8.json`.
    const [key, extension] = splitOnce(name, '.');
    request.url.variables.upsert({ key, value: extension ? value.slice(0, -extension.length - 1) : value } as { key: string });
  }
  const type = req.getAuthMode();
  if (type !== 'none') request.auth = new RequestAuth({ type });
  return request;
}

function readBody(): object | undefined {
  const [body, type] = [req.getBody({ raw: true }), contentType()];
  if (body === undefined || body === null || body === '') return res ? undefined : {};
  if (Array.isArray(body) && (type.includes(FORM) || type.includes('multipart/'))) {
    const mode = type.includes(FORM) ? 'urlencoded' : 'formdata';
    return { mode, [mode]: (body as Field[]).filter((field) => field.enabled !== false).map(toRow) };
  }
  if (isObject(body) && 'query' in body) return { mode: 'graphql', graphql: { ...body } };
  if (res && typeof body === 'string' && type.includes(FORM)) return { mode: 'urlencoded', urlencoded: decodeForm(body) };
  const language = Object.keys(RAW_TYPES).find((name) => type.includes(RAW_TYPES[name]!));
  return { mode: 'raw', raw: typeof body === 'string' ? body : JSON.stringify(body), options: language && { raw: { language } } };
}

function toRow({ name: key, value, type, contentType }: Field): object {
  return { key, ...(type === 'file' ? { src: value } : { value }), ...(type && { type }), ...(contentType && { contentType }) };
}

function decodeForm(text: string): object[] {
  const decode = (part = '') => part.replaceAll('+', ' ').replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  return text.split('&').map((pair) => splitOnce(pair, '=')).map(([key, value]) => ({ key: decode(key), value: decode(value) }));
}

/** Gives Bruno only what has changed, so that everything else is sent as it was saved. */
function writeChanges(before: Request, after: Request): void {
  if (JSON.stringify(after.auth) !== JSON.stringify(before.auth)) {
    if (before.auth?.type === 'bearer') after.headers.remove('Authorization');
    if (after.auth) applyAuth(after.auth, after.headers, after.url, (text) => String(variables.replaceIn(text)));
  }
  if (after.method !== before.method) req.setMethod(after.method);
  if (after.url.toString() !== before.url.toString()) req.setUrl(withBrunoNames(after.url.toString()));

  const [oldHeaders, newHeaders] = [headersToSend(before.headers), headersToSend(after.headers)];
  const kept = Object.entries(req.getHeaders()).filter(([key]) => !(key in oldHeaders) && !after.headers.has(key));
  if (JSON.stringify(newHeaders) !== JSON.stringify(oldHeaders)) {
    req.setHeaders({ ...Object.fromEntries(kept), ...withBrunoNames(newHeaders) });
  }
  const body = after.body ?? new RequestBody();
  if (JSON.stringify(body) !== JSON.stringify(before.body)) writeBody(body, !after.headers.has('content-type'));
}

function writeBody(body: RequestBody, needsType: boolean): void {
  if (body.disabled || body.isEmpty()) {
    if (needsType) req.deleteHeader('content-type');
    return req.setBody('', { raw: true });
  }
  // The request's own header may look like the one that Bruno implies, so a raw body with no language keeps its type.
  const keepsType = body.mode === 'raw' && !body.options && Object.values(RAW_TYPES).includes(contentType());
  if (needsType && !keepsType) req.setHeader('content-type', body.impliedType());
  const fields = body.fields()?.map(({ key, value, src, type = 'text', contentType }) => (
    { name: key, value: type === 'file' ? [src].flat() : asText(value), type, contentType, enabled: true }));
  req.setBody(withBrunoNames(fields ?? (body.mode === 'graphql' ? body.graphql : body.rawText())), { raw: true });
}
