// Has the daemon send a script's own request. It takes an axios config and returns an axios response.
import { toBase64 } from './base64';
import { startTask } from './host';
import type { ErrorFields, FetchTask, ResponseFields } from './protocol';
import { contentType, fromPairs, isObject, parseOrKeep, stringify, tagOf, toCount, toPairs, toText } from './values';

export interface Config {
  url?: unknown;
  baseURL?: string;
  method?: string;
  headers?: Record<string, unknown>;
  params?: unknown;
  data?: unknown;
  auth?: { username?: string; password?: string };
  timeout?: unknown;
  maxRedirects?: unknown;
  responseType?: string;
  validateStatus?: ((status: number) => boolean) | null;
}

const FORM = 'application/x-www-form-urlencoded';
/** Maps the daemon's error codes to those that scripts know from Node. */
const NODE_CODES: Record<string, string> = { connection: 'ECONNREFUSED', dns: 'ENOTFOUND', timeout: 'ECONNABORTED' };

export const withNodeCode = ({ message, code }: ErrorFields) => ({ message, code: NODE_CODES[code] ?? code });

export const configOf = (given: string | Config): Config => (isObject(given) ? given : { url: given });

export async function send(config: Config) {
  // The error is created now, while the script's line is still on the stack.
  const failure = Object.assign(new Error(), { isAxiosError: true });
  const fetch = toFetch(config);
  const result = await startTask({ fetch }).catch((error: ErrorFields) => {
    throw Object.assign(failure, withNodeCode(error));
  });
  // Only a saved request can be skipped or fail without an error.
  const { status, statusText, headers, text = '' } = (result as { value: ResponseFields }).value;
  const decoded = fetch.binary ? Buffer.from(text, 'base64') : text;
  const data = config.responseType === 'text' ? decoded : parseOrKeep(decoded);
  const response = { status, statusText, headers: fromPairs(headers), data };

  const { validateStatus = () => status >= 200 && status < 300 } = config;
  if (!validateStatus || validateStatus(status)) return response;
  const code = status >= 400 && status < 500 ? 'ERR_BAD_REQUEST' : 'ERR_BAD_RESPONSE';
  throw Object.assign(failure, { message: `Request failed with status code ${status}`, code, status, response });
}

function toFetch(config: Config): FetchTask {
  const headers = { ...config.headers };
  if (config.auth) {
    const { username = '', password = '' } = config.auth;
    headers.Authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  }
  const [body, type] = encodeBody(config.data, contentType(headers));
  if (type && !contentType(headers)) headers['Content-Type'] = type;
  return {
    method: String(config.method ?? 'GET').toUpperCase(),
    url: fullUrl(config),
    headers: toPairs(headers),
    body,
    timeoutMs: toCount(config.timeout) || undefined,
    maxRedirects: toCount(config.maxRedirects),
    binary: config.responseType === 'arraybuffer',
  };
}

function fullUrl({ url = '', baseURL, params }: Config): string {
  let full = String(url);
  if (baseURL && !/^[a-z][a-z\d+.-]*:\/\//i.test(full)) {
    full = full ? `${baseURL.replace(/\/$/, '')}/${full.replace(/^\//, '')}` : baseURL;
  }
  const search = isObject(params) ? encodeFields(params) : '';
  return search ? `${full.split('#')[0]}${full.includes('?') ? '&' : '?'}${search}` : full;
}

/** Returns the body, and the content type to send if the script gave none. */
function encodeBody(data: unknown, writtenType: string): [FetchTask['body']?, string?] {
  if (data === undefined || data === null) return [];
  if (!isObject(data)) return [{ text: String(data) }, FORM];
  const binary = binaryBody(data);
  if (binary) return [{ base64: binary.base64 }, binary.type ?? FORM];
  if (tagOf(data) === 'URLSearchParams' || writtenType.includes(FORM)) return [{ text: encodeFields(data) }, FORM];
  return [{ text: stringify(data) ?? '' }, 'application/json'];
}

/** Returns the bytes of a buffer, or of a form of the `form-data` package. */
export function binaryBody(data: unknown): { base64: string; type?: string } | undefined {
  if (ArrayBuffer.isView(data)) return { base64: toBase64(data) };
  if (tagOf(data) === 'ArrayBuffer') return binaryBody(new Uint8Array(data as ArrayBuffer));
  if (!isObject(data) || typeof data.getBuffer !== 'function' || typeof data.getBoundary !== 'function') return undefined;
  return { base64: data.getBuffer().toString('base64'), type: `multipart/form-data; boundary=${data.getBoundary()}` };
}

function encodeFields(fields: Record<string, unknown>): string {
  if (tagOf(fields) === 'URLSearchParams') return String(fields);
  const encode = (text: string) => encodeURIComponent(text).replaceAll('%20', '+');
  return Object.entries(fields)
    .flatMap(([name, value]) => flatten(name, value))
    .map(([name, value]) => `${encode(name)}=${encode(value)}`)
    .join('&');
}

/** Nested values get names with brackets, as in axios. */
function flatten(name: string, value: unknown): [string, string][] {
  if (value === undefined || value === null) return [];
  if (tagOf(value) === 'Date') return [[name, (value as Date).toISOString()]];
  if (!isObject(value)) return [[name, toText(value)]];
  const isFlatList = Array.isArray(value) && !value.some(isObject);
  return Object.entries(value).flatMap(([key, item]) => flatten(`${name}[${isFlatList ? '' : key}]`, item));
}
