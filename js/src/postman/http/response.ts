// Postman's response, as `pm.response` shows it and `pm.sendRequest` gives it.
import { bru, res } from '../bruno';
import { execution } from '../script/execution';
import { asText, once, splitOnce } from '../values';
import { Cookie } from './cookies';
import { Header, PropertyList } from './list';

/** Postman shows the usual reason if the server sent none. */
const REASONS: Record<number, string> = {
  200: 'OK', 201: 'Created', 202: 'Accepted', 204: 'No Content', 206: 'Partial Content', 301: 'Moved Permanently', 302: 'Found',
  303: 'See Other', 304: 'Not Modified', 307: 'Temporary Redirect', 308: 'Permanent Redirect', 400: 'Bad Request',
  401: 'Unauthorized', 403: 'Forbidden', 404: 'Not Found', 405: 'Method Not Allowed', 406: 'Not Acceptable', 409: 'Conflict',
  410: 'Gone', 412: 'Precondition Failed', 415: 'Unsupported Media Type', 422: 'Unprocessable Entity', 429: 'Too Many Requests',
  500: 'Internal Server Error', 501: 'Not Implemented', 502: 'Bad Gateway', 503: 'Service Unavailable', 504: 'Gateway Timeout',
};

interface Received {
  status?: number;
  statusText?: string;
  headers: Record<string, unknown>;
  responseTime?: number;
  text(): string;
  bytes?(): Buffer | undefined;
  size?(): number;
  /** Returns the body as Bruno has parsed it, which is faster than parsing the text. */
  parsed?(): unknown;
}

/** A script makes a response from these fields. */
interface Definition {
  code?: number;
  status?: string;
  header?: unknown;
  body?: unknown;
  responseTime?: number;
}

type Reviver = Parameters<typeof JSON.parse>[1];

export class Response {
  code?: number;
  status: string;
  headers: PropertyList<Header>;
  /** As under newman, this list is empty. The cookies are in `pm.cookies`. */
  cookies = new PropertyList(Cookie);
  responseTime?: number;
  readonly #received: Received;

  constructor(given: Received | Definition = {}) {
    const received = 'text' in given ? given : fromDefinition(given);
    this.#received = received;
    this.code = received.status;
    this.status = received.statusText || (REASONS[received.status ?? 0] ?? '');
    const headers = Object.entries(received.headers).flatMap(([key, values]) => [values].flat().map((value) => ({ key, value })));
    this.headers = new PropertyList(Header, headers);
    this.responseTime = received.responseTime;
  }

  get stream(): Buffer { return this.#received.bytes?.() ?? Buffer.from(this.text()); }
  get responseSize(): number { return this.#received.size?.() ?? this.stream.length; }

  text(): string { return this.#received.text(); }
  reason(): string { return this.status; }
  details(): object { return { name: this.status, code: this.code, standardName: REASONS[this.code ?? 0] }; }

  json(reviver?: Reviver): unknown {
    const parsed = reviver ? undefined : this.#received.parsed?.();
    return parsed === undefined || typeof parsed === 'string' ? parseBody(this.text(), reviver) : parsed;
  }

  jsonp(reviver?: Reviver): unknown {
    return parseBody(/^[^{[(]*\((.*)\)[^}\]]*$/s.exec(this.text())?.[1] ?? this.text(), reviver);
  }

  size(): { body: number; header: number; total: number } {
    const header = `HTTP/1.1 ${this.code} ${this.status}\r\n${this.headers.toString()}\r\n`.length;
    return { body: this.responseSize, header, total: this.responseSize + header };
  }

  contentInfo() {
    const header = asText(this.headers.get('content-type'));
    const contentType = splitOnce(header, ';')[0].trim().toLowerCase() || 'text/plain';
    const fileName = /filename="?([^";]+)/i.exec(asText(this.headers.get('content-disposition')))?.[1] ?? 'response';
    return { contentType, charset: charsetOf(header) ?? 'utf8', fileName };
  }

  /** Under newman this is empty too. */
  encoding(): object { return {}; }

  dataURI(): string {
    return `data:${this.contentInfo().contentType};base64, ${this.stream.toString('base64')}`;
  }

  toJSON(): object {
    const { status, code, responseTime, responseSize } = this;
    return { status, code, header: this.headers.toJSON(), stream: this.stream.toJSON(), cookie: [], responseTime, responseSize };
  }
}

function fromDefinition({ code, status, header, body, responseTime }: Definition): Received {
  const headers = new PropertyList(Header, header).toObject(false, true);
  return { status: code, statusText: status, headers, responseTime, text: () => asText(body) };
}

function toDefinition(response: Response): Definition {
  const { code, status, headers, responseTime } = response;
  return { code, status, header: headers.toJSON(), body: response.text(), responseTime };
}

const charsetOf = (contentType: string) => /charset="?([^";\s]+)/i.exec(contentType)?.[1]?.toLowerCase();

function parseBody(text: string, reviver: Reviver): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''), reviver);
  } catch (cause) {
    const message = text ? `the response is not JSON (${(cause as Error).message}): ${text.slice(0, 80)}` : 'the response is empty, and so is not JSON';
    throw Object.assign(new Error(message), { name: 'JSONError' });
  }
}

/** Bruno's safe mode does not give the bytes, so there a JSON body is written out again. */
function textOf(response: NonNullable<typeof res>): string {
  if (!response.getDataBuffer) {
    const body = response.getBody();
    return typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
  }
  return decode(response.getDataBuffer() ?? undefined, response.getHeader('content-type'));
}

export const decode = (bytes: Buffer | undefined, contentType: unknown): string => decoderFor(charsetOf(asText(contentType))).decode(bytes);

function decoderFor(charset?: string) {
  try {
    return new TextDecoder(charset);
  } catch {
    // A server may name a charset that does not exist.
    return new TextDecoder();
  }
}

/** A replay has a response if the script's first run had one. */
export const hasResponse = (): boolean => execution.replayed?.hadResponse ?? Boolean(res);

/** Returns the function that gives the running script's response, even to a helper that is called in a later phase. */
export function responseOfScript(script: string): () => Response | undefined {
  const { reads, isReplay } = execution;
  if (!hasResponse()) return () => undefined;
  const read = once(() => reads.recall('pm.response', () => liveResponse()!, { save: toDefinition, restore: (saved) => new Response(saved as Definition) }));
  // The response must be among the script's reads even if only a helper asks for it, and only later.
  if (!isReplay && /response/i.test(script)) read();
  return read;
}

const liveResponse = once((): Response | undefined => {
  const response = res;
  return response && new Response({
    status: response.getStatus(),
    statusText: response.getStatusText(),
    headers: response.getHeaders(),
    responseTime: response.getResponseTime(),
    text: once(() => textOf(response)),
    bytes: once(() => response.getDataBuffer?.()),
    size: () => response.getSize().body,
    // Each call must give a new object, and only a safe sandbox returns copies.
    parsed: () => (bru.isSafeMode() ? response.getBody() : undefined),
  });
});
