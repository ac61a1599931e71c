// Small functions on users' values.
export { contentType, follow, isObject, once, sameName, tagOf } from '../values';

export type Callback = (...given: unknown[]) => unknown;

/** Holds what was thrown, which may be any value, even `undefined`. */
export interface Thrown {
  error: unknown;
}

/** Returns an object's own property, so that a name such as `constructor` finds nothing. */
export const own = <T>(object: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(object, name) ? object[name] : undefined;

/** Splits a text at the first `separator`. The second part is missing if there is none. */
export function splitOnce(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}

export const asText = (value: unknown): string => String(value ?? '');

export function mapValues<From, To>(object: Record<string, From>, convert: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value)]));
}
