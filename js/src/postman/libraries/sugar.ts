// Postman adds the methods of the Sugar library to JavaScript's types. These are the ones that scripts commonly use.
import { override, withValues } from '../script/overrides';
import { type Callback, mapValues, tagOf } from '../values';

const STRING = {
  has(this: string, part: unknown): boolean {
    return tagOf(part) === 'RegExp' ? this.search(part as RegExp) >= 0 : this.includes(String(part));
  },
  isBlank(this: string): boolean {
    return this.trim() === '';
  },
};

const ARRAY = {
  each(this: unknown[], visit: Callback): unknown[] {
    this.some((item, index) => visit(item, index, this) === false);
    return this;
  },
  first(this: unknown[], count?: number): unknown {
    return count === undefined ? this[0] : this.slice(0, count);
  },
  last(this: unknown[], count?: number): unknown {
    return count === undefined ? this.at(-1) : this.slice(Math.max(this.length - count, 0));
  },
  isEmpty(this: unknown[]): boolean {
    return this.every((item) => item === undefined || item === null);
  },
};

const DATE = mapValues({ addSeconds: 'Seconds', addMinutes: 'Minutes', addHours: 'Hours', addDays: 'Date' } as const, (unit) =>
  function add(this: Date, count: number): Date {
    this[`set${unit}`](this[`get${unit}`]() + count);
    return this;
  });

/** Adds the methods, and returns the functions that remove them again. */
export const installSugar = (): (() => void)[] => [
  override(String.prototype, withValues(STRING)),
  override(Array.prototype, withValues(ARRAY)),
  override(Date.prototype, withValues(DATE)),
];
