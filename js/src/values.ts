// Converts users' values as they enter and leave a script.

export type Pairs = [name: string, value: string][];

// These functions are saved before a script can replace them.
const { parse: parseJson, stringify: stringifyJson } = JSON;

export const parse = parseJson as (text: string) => unknown;

/** Works like `JSON.stringify`, except that a BigInt becomes its digits. */
export function stringify(value: unknown): string | undefined {
  try {
    return stringifyJson(value);
  } catch {
    return stringifyJson(value, (_, item: unknown) => (typeof item === 'bigint' ? String(item) : item));
  }
}

/** Says whether `stringify` gives any text for this value. */
export function hasJson(value: unknown): boolean {
  if (isObject(value)) return !('toJSON' in value) || stringify(value) !== undefined;
  return value !== undefined && typeof value !== 'function' && typeof value !== 'symbol';
}

export function parseOrKeep(text: unknown): unknown {
  try {
    return typeof text === 'string' ? parse(text) : text;
  } catch {
    return text;
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

export const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

export const isPlain = (value: unknown): value is Record<string, unknown> => Array.isArray(value) || tagOf(value) === 'Object';

export function copy<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copy) as T;
  if (!isPlain(value) || 'toJSON' in value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)])) as T;
}

/** As in Bruno, a getter returns a copy in the safe sandbox, and the value itself in the developer sandbox. */
export const copyIfSafe = <T>(value: T): T => (platform.safe ? copy(value) : value);

export const toText = (value: unknown): string => (isObject(value) ? (stringify(value) ?? '') : String(value));

/** Converts a value to a count of milliseconds or redirects, or to `undefined` if it is not one. */
export function toCount(value: unknown): number | undefined {
  const count = Math.ceil(Number(value ?? NaN));
  return count >= 0 ? Math.min(count, 2 ** 31) : undefined;
}

/** Lists the headers to be sent. As in axios, a header with no value is left out. */
export function toPairs(headers: Record<string, unknown>): Pairs {
  return Object.entries(headers).flatMap(([name, value]): Pairs => {
    if (isUnsent(value)) return [];
    if (!Array.isArray(value)) return [[name, toText(value)]];
    // Node sends a list as one line for each item, except that cookies share a line.
    if (sameName(name, 'cookie') && value.length > 1) return [[name, value.join('; ')]];
    return value.map((item) => [name, String(item)]);
  });
}

/** Returns the names of the headers that are not to be sent, even if they have a default. */
export function unsentNames(headers: Record<string, unknown>): string[] {
  return Object.keys(headers).filter((name) => isUnsent(headers[name]));
}

const isUnsent = (value: unknown) => value === undefined || value === null || value === false;

/** Undoes `toPairs` for a request: a name that is repeated has a list. */
export function requestHeaders(entries: { name: string; value: string }[]): Record<string, unknown> {
  const headers = new Map<string, string[]>();
  for (const { name, value } of entries) {
    const values = headers.get(name);
    if (values) values.push(value);
    else headers.set(name, [value]);
  }
  return Object.fromEntries([...headers].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
}

/** Groups received headers by name. `set-cookie` is always a list, and other repeated headers are joined. */
export function fromPairs(pairs: Pairs): Record<string, string | string[]> {
  const headers = new Map<string, string | string[]>();
  for (const [name, value] of pairs) {
    const before = headers.get(name);
    if (name === 'set-cookie') headers.set(name, [...(before ?? []), value]);
    else headers.set(name, before === undefined ? value : `${before}, ${value}`);
  }
  return Object.fromEntries(headers);
}

export const sameName = (one: unknown, other: unknown): boolean => String(one).toLowerCase() === String(other).toLowerCase();

export function contentType(headers: Record<string, unknown>): string {
  return String(Object.entries(headers).findLast(([name]) => sameName(name, 'content-type'))?.[1] ?? '');
}

/** Gives `target` properties that are made on first use, and that a script may overwrite. */
export function defineLazily(target: object, makers: Record<string, () => unknown>, enumerable = true): void {
  for (const [name, make] of Object.entries(makers)) {
    const set = <T>(value: T): T => {
      Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable });
      return value;
    };
    // A library that reads a global of its own while it loads gets `undefined`, which must not become the value.
    const get = (): unknown => {
      const value = make();
      return value === undefined ? value : set(value);
    };
    Object.defineProperty(target, name, { get, set, configurable: true, enumerable });
  }
}

/** Calls `make` on first use only. */
export function once<T>(make: () => T): () => T {
  let made: [T] | undefined;
  return () => (made ??= [make()])[0];
}

/** Follows a path such as `a.b[0]["x.y"]`. */
export function follow(root: unknown, path: string): { value: unknown } | undefined {
  let value = root;
  for (const [, quote, quoted, bare] of path.matchAll(/\[(["'])((?:\\.|(?!\1).)*)\1\]|([^.[\]]+)/g)) {
    const key = bare ?? quoted!.replaceAll(`\\${quote}`, quote!);
    if (value === undefined || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return { value };
}
