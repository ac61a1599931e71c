// Describes a script's value as JSON, and rebuilds it in a later phase.
import { isLibrary } from '../libraries/require';
import { isObject, own, tagOf } from '../values';

export type Snapshot =
  | { json?: unknown }
  | { date: number }
  | { fields: Record<string, Snapshot>; isList: boolean }
  /** A function or an instance of a class, which only the script with this index can make again. */
  | { script: number; code?: string };

/** Returns the index of the script that made a function or an instance. */
type ScriptOf = (value: object) => number;

const isPlainObject = (value: object) => Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null ||
  Object.getPrototypeOf(value) === null;

export function snapshot(value: unknown, scriptOf: ScriptOf, outer = new Set<unknown>()): Snapshot {
  if (typeof value === 'function') return { script: scriptOf(value), code: isLibrary(value) ? undefined : String(value) };
  if (!isObject(value)) return typeof value === 'bigint' || typeof value === 'symbol' ? {} : { json: value };
  if (tagOf(value) === 'Date') return { date: Number(value) };
  const isList = Array.isArray(value);
  if (outer.has(value) || isLibrary(value) || !(isList || isPlainObject(value))) return { script: scriptOf(value) };

  outer.add(value);
  const fields = Object.entries(value).map(([name, field]) => [name, snapshot(field, scriptOf, outer)] as const);
  outer.delete(value);
  return fields.every(([, field]) => 'json' in field) ? { json: value } : { fields: Object.fromEntries(fields), isList };
}

/**
 * Rebuilds a value. `replayed` is what a second run of its script has put in the same place. Its functions are preferred
 * to newly compiled ones, because they can still see the variables around them.
 */
export function rebuild(saved: Snapshot, replayed: unknown, onMade: (value: object, script: number) => void): unknown {
  if ('date' in saved) return new Date(saved.date);
  if ('script' in saved) {
    const value = saved.code === undefined || String(replayed) === saved.code ? replayed : compile(saved.code);
    if (isObject(value) || typeof value === 'function') onMade(value, saved.script);
    return value;
  }
  if (!('fields' in saved)) return saved.json;

  const target = (isObject(replayed) ? replayed : saved.isList ? [] : {}) as Record<string, unknown>;
  for (const name of Object.keys(target)) if (!own(saved.fields, name)) Reflect.deleteProperty(target, name);
  for (const [name, field] of Object.entries(saved.fields)) Reflect.set(target, name, rebuild(field, own(target, name), onMade));
  return target;
}

/** Compiles the text of a function or of a method. A built-in function has no such text, and gives `undefined`. */
export function compile(code: string): unknown {
  for (const expression of [`(${code}\n)`, `Object.values({${code}\n})[0]`]) {
    try {
      return new Function(`return ${expression}`)();
    } catch {
      // The text of a method is not an expression, so it is tried again inside an object.
    }
  }
  return undefined;
}
