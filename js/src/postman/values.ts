// Small functions on users' values.
export { isObject, once, sameName, tagOf } from '../values';

export type Callback = (...given: unknown[]) => unknown;

/** Returns an object's own property, so that a name such as `constructor` finds nothing. */
export const own = <T>(object: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(object, name) ? object[name] : undefined;

/** Splits a text at the first `separator`. The second part is missing if there is none. */
export function splitOnce(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}

export const asText = (value: unknown): string => String(value ?? '');
