// `pm.request`, read from Bruno's `req`. Its changes are written back when a pre-request script ends.
import { req, res } from '../bruno';
import { type DisabledRows, requestFacts } from '../request-facts';
import { execution, perExecution } from '../script/execution';
import { isSkipped } from '../script/flow';
import { asText, contentType, isObject, sameName, splitOnce } from '../values';
import { RequestAuth } from './auth';
import { FORM, RAW_TYPES, isImpliedType } from './body';
import type { PropertyList } from './list';
import { Request } from './request';
import { writeChanges } from './write-request';

/** A field of a form, as Bruno shows it. */
interface Field {
  name: string;
  value: unknown;
  type?: string;
  contentType?: string;
  enabled?: boolean;
}

export const currentRequest = perExecution((): Request => {
  const request = execution.reads.recall('pm.request', readRequest, { save: (read) => read, restore: (saved) => new Request(saved) });
  if (!res) execution.atEnd(() => isSkipped || writeChanges(readRequest(), new Request(request)));
  return request;
});

function readRequest(): Request {
  const { description, query, form } = requestFacts();
  const request = new Request({ url: req.getUrl(), method: req.getMethod(), header: readHeaders(), body: readBody(), description });
  for (const { name, value } of req.getPathParams()) {
    // The import names a variable before an extension `id.json`, and gives it a value such as `8.json`.
    const [key, extension] = splitOnce(name, '.');
    request.url.variables.upsert({ key, value: extension ? value.slice(0, -extension.length - 1) : value } as { key: string });
  }
  insertDisabled(request.url.query, query);
  insertDisabled(request.body?.urlencoded ?? request.body?.formdata, form);
  request.auth = readAuth(request.headers);
  return request;
}

function insertDisabled(list: PropertyList | undefined, rows: DisabledRows = []): void {
  for (const [index, row] of rows) list?.insert({ ...row, disabled: true }, list.idx(index));
}

function readHeaders(): object[] {
  const disabled = req.headerList.all().filter((header) => header.disabled);
  const sent = Object.entries(req.getHeaders()).filter(([key, value]) => value !== null && value !== false && (res || !isImpliedType(key, value)));
  return [...disabled, ...sent.flatMap(([key, values]) => [values].flat().map((value) => ({ key, value })))];
}

/** Bruno shows no credentials, so they are read from the header that it has made of them. */
function readAuth(headers: PropertyList): RequestAuth | undefined {
  const type = req.getAuthMode();
  if (type === 'none') return undefined;
  const header = headers.enabled().findLast(({ key }) => sameName(key, 'authorization'));
  const [scheme, credentials = ''] = splitOnce(asText(header?.value), ' ');
  if (type === 'bearer' && scheme === 'Bearer') {
    // Postman adds this header only after the pre-request scripts.
    if (!res) headers.remove(header);
    return new RequestAuth({ type, bearer: { token: credentials } });
  }
  if (type === 'basic' && scheme === 'Basic' && res) {
    const [username, password] = splitOnce(Buffer.from(credentials, 'base64').toString(), ':');
    return new RequestAuth({ type, basic: { username, password } });
  }
  return new RequestAuth({ type });
}

function readBody(): object | undefined {
  const [body, type, { file }] = [req.getBody({ raw: true }), contentType(req.getHeaders()), requestFacts()];
  if (file !== undefined) return { mode: 'file', file: { src: file } };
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
