// Postman's request, as `pm.request` shows it and `pm.sendRequest` takes it.
import { type Callback, asText, isObject, sameName } from '../values';
import { RequestAuth } from './auth';
import { RequestBody } from './body';
import { Header, PropertyList, type Row } from './list';
import { Url } from './url';

export class Request {
  method = 'GET';
  url = new Url();
  headers = new PropertyList(Header);
  body?: RequestBody;
  auth?: RequestAuth;
  description?: { content: string; type: string; toString(): string };

  constructor(given?: unknown) {
    this.update(isObject(given) && !(given instanceof Url) ? given : { url: given });
  }

  update(given: Record<string, unknown>): void {
    // A script may have replaced the parts of a request with plain values, which are read here too.
    const headers = given instanceof Request ? given.headers : given.header;
    if ('url' in given) this.url = new Url(given.url);
    if (given.method) this.method = String(given.method).toUpperCase();
    if (headers) this.headers = new PropertyList(Header, withoutUnsent(headers));
    if (given.body) this.body = new RequestBody(given.body);
    if (given.auth) this.auth = new RequestAuth(given.auth);
    const content = asText(isObject(given.description) ? given.description.content : given.description);
    if (content) this.description = { content, type: 'text/plain', toString: () => content };
  }

  authorizeUsing(type: unknown, parameters?: unknown): void {
    if (type === null) delete this.auth;
    else this.auth = new RequestAuth(isObject(type) ? type : { type, [String(type)]: parameters });
  }

  getHeaders(options?: { enabled?: boolean; ignoreCase?: boolean }): Record<string, unknown> {
    return this.headers.toObject(options?.enabled, !options?.ignoreCase);
  }

  forEachHeader(visit: Callback): void {
    for (const header of this.headers.all()) visit(header, this);
  }

  addHeader(header: unknown): void {
    this.headers.add(header);
  }

  removeHeader(which: string | Row, options?: { ignoreCase?: boolean }): void {
    const key = typeof which === 'string' ? which : which.key;
    this.headers.remove((header: Row) => (options?.ignoreCase ? sameName(header.key, key) : header.key === key));
  }

  upsertHeader(header?: { key?: string; value?: unknown }): void {
    if (!header?.key) return;
    const existing = this.headers.find({ key: header.key });
    if (existing) existing.value = header.value;
    else this.headers.add(header);
  }

  addQueryParams(params: unknown): void {
    this.url.addQueryParams(params);
  }

  removeQueryParams(params: unknown): void {
    this.url.removeQueryParams(params);
  }

  size(): { body: number; header: number; total: number } {
    const body = Buffer.byteLength(this.body?.toString() ?? '');
    const header = `${this.method} ${this.url.getPathWithQuery()} HTTP/1.1\r\n${this.headers.toString()}\r\n`.length;
    return { body, header, total: body + header };
  }

  clone(): Request {
    return new Request(this.toJSON());
  }

  toJSON(): Record<string, unknown> {
    const { url, headers: header, method, body, auth, description } = this;
    return JSON.parse(JSON.stringify({ description, url, header, method, body, auth }));
  }
}

/** In an object that maps the names of headers to their values, Postman passes over a value that is not text. */
function withoutUnsent(headers: unknown): unknown {
  if (!isObject(headers) || Array.isArray(headers) || headers instanceof PropertyList) return headers;
  return Object.fromEntries(Object.entries(headers).filter(([, value]) => typeof value === 'string'));
}

/** Returns the value of the last enabled header with this name. */
export function sentHeader(headers: PropertyList, name: string): string | undefined {
  const header = headers.enabled().findLast(({ key }) => sameName(key, name));
  return header && asText(header.value);
}

/** Returns the headers to send. Bruno takes each name once, so repeated ones are joined as HTTP allows. */
export function headersToSend(headers: PropertyList): Record<string, string> {
  const byName = new Map<string, [string, string]>();
  for (const { key, value } of headers.enabled().filter((header) => header.key)) {
    const name = String(key).toLowerCase();
    const earlier = name === 'content-type' || name === 'authorization' ? undefined : byName.get(name);
    if (earlier) earlier[1] += `${name === 'cookie' ? ';' : ','} ${asText(value)}`;
    else byName.set(name, [key, asText(value)]);
  }
  return Object.fromEntries(byName.values());
}
