// Fills `{{name}}` as Postman does: from the inside out, so that one variable can complete the name of another.
import { bru } from '../bruno';
import { isObject, mapValues } from '../values';

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;
/** Postman gives up after this many rounds, which ends a cycle. */
const MAX_ROUNDS = 19;

/** Returns the text for a placeholder's name, or `undefined` to leave the placeholder as it is. */
export type Resolve = (name: string) => string | undefined;

export function fillText(text: string, resolve: Resolve): string {
  let filled = text;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const next = filled.replace(PLACEHOLDER, (whole, name: string) => resolve(name) ?? whole);
    if (next === filled) break;
    filled = next;
  }
  return filled;
}

/** Fills a text, or every text inside a value. */
export function fillValue(value: unknown, resolve: Resolve): unknown {
  if (typeof value === 'string') return fillText(value, resolve);
  if (Array.isArray(value)) return value.map((item) => fillValue(item, resolve));
  if (!isObject(value)) return value;
  const filled = mapValues(value, (field) => fillValue(field, resolve));
  return Object.setPrototypeOf(filled, Object.getPrototypeOf(value));
}

/** Returns what Bruno puts in place of a placeholder, or `undefined` if Bruno leaves it. */
export function filledByBruno(name: string): string | undefined {
  const placeholder = `{{${name}}}`;
  const filled = bru.interpolate(placeholder);
  return filled === placeholder ? undefined : String(filled);
}

export const dynamicValue: Resolve = (name) => (name.startsWith('$') ? filledByBruno(name) : undefined);
