// `res`: the response. Its body is fetched and parsed on first use.
import { fromBase64 } from '../base64';
import { parsesResponseJson } from '../draft';
import { ask, askText, tell } from '../host';
import { job } from '../job';
import { library } from '../libraries';
import { headerListOf, itemsOf } from '../lists';
import type { ReplacedBody } from '../protocol';
import { query } from '../query';
import { copy, defineLazily, fromPairs, copyIfSafe, isPlain, once, parseOrKeep, toText } from '../values';

const head = () => job.response!;
const headers = once(() => fromPairs(head().headers));
const text = once(() => head().text ?? askText('responseBody'));
const reportParsing = once(() => tell('parsedBody', null));
const sharedBody = once(readBody);
/** The body that this phase gave to `setBody`. */
let replacement: { body: unknown } | undefined;

const methods = {
  getStatus: () => head().status,
  getStatusText: () => head().statusText,
  getResponseTime: () => head().responseTime,
  getUrl: () => head().url,
  getHeaders: () => copyIfSafe(headers()),
  getHeader: (name: unknown) => copyIfSafe(headers()[String(name).toLowerCase()]),
  headerList: headerListOf(() => itemsOf(copyIfSafe(headers()))),

  getBody(): unknown {
    if (replacement) return copyIfSafe(replacement.body);
    return platform.safe ? readBody() : sharedBody();
  },
  setBody(body: unknown): void {
    replacement = { body: copy(body) };
    res.body = methods.getBody();
  },
  getDataBuffer: () => (isReplaced() ? Buffer.from(toText(methods.getBody() ?? '')) : fromBase64(ask('bodyBytes', null))),
  getSize() {
    const { status, statusText, headers: pairs, size } = head();
    const lines = [`HTTP/1.1 ${status} ${statusText}`, ...pairs.map((pair) => pair.join(': ')), '', ''];
    const header = lines.join('\r\n').length;
    const body = isReplaced() ? methods.getDataBuffer().length : size;
    return { header, body, total: header + body };
  },
};

export const res: typeof methods & { body?: unknown } = Object.assign(
  (path: string, ...filters: unknown[]) => query(res.body, path, filters),
  methods,
  platform.safe ? {} : { jq: (path: string) => library<Function>('json-query')(path, { data: res.body })?.value ?? null },
);

defineLazily(res, {
  status: methods.getStatus,
  statusText: methods.getStatusText,
  headers: methods.getHeaders,
  body: methods.getBody,
  responseTime: methods.getResponseTime,
  url: methods.getUrl,
});

export function reportBody(): void {
  if (replacement) tell('body', { value: replacement.body ?? null, undefinedAt: undefinedPaths(replacement.body, []) });
}

const isReplaced = () => Boolean(replacement ?? head().replaced);

function readBody(): unknown {
  const { replaced } = head();
  if (replaced) return restore(replaced);
  if (!parsesResponseJson()) return text();
  reportParsing();
  return parseOrKeep(text());
}

function undefinedPaths(value: unknown, path: string[]): string[][] {
  if (value === undefined) return [path];
  if (!isPlain(value) || 'toJSON' in value) return [];
  return Object.entries(value).flatMap(([key, item]) => undefinedPaths(item, [...path, key]));
}

function restore({ value, undefinedAt }: ReplacedBody): unknown {
  const root: Record<string, unknown> = { body: copy(value) };
  for (const path of undefinedAt) {
    const keys = ['body', ...path];
    const last = keys.pop()!;
    keys.reduce((parent, key) => parent[key] as typeof root, root)[last] = undefined;
  }
  return root.body;
}
