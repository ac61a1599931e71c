// Changes shared objects for the time of one script, so that Bruno's own scripts in the same phase are not affected.
import { mapValues } from '../values';

/** A property whose descriptor is `undefined` is removed. */
export type Overrides = Record<string, PropertyDescriptor | undefined>;

/** Replaces properties of `target`, and returns the function that puts the old ones back. */
export function override(target: object, overrides: Overrides): () => void {
  const before = Object.keys(overrides).map((name) => [name, Object.getOwnPropertyDescriptor(target, name)] as const);
  const apply = (entries: (readonly [string, PropertyDescriptor | undefined])[]) => {
    for (const [name, descriptor] of entries) {
      if (descriptor) Reflect.defineProperty(target, name, { ...descriptor, configurable: true });
      else Reflect.deleteProperty(target, name);
    }
  };
  apply(Object.entries(overrides));
  return () => apply(before);
}

export const withValues = (values: Record<string, unknown>): Overrides => mapValues(values, (value) => ({ value, writable: true }));

export const without = (names: string[]): Overrides => Object.fromEntries(names.map((name) => [name, undefined]));

/** Describes a property whose value is made on first use, and that a script may overwrite. */
export function lazyProperty(make: () => unknown): PropertyDescriptor {
  let made: [unknown] | undefined;
  return { get: () => (made ??= [make()])[0], set: (value) => void (made = [value]) };
}
