// Writes dates and numbers in American English, as Node does, in a sandbox that has no `Intl`.
import { override, withValues } from '../script/overrides';
import { mapValues } from '../values';

const twoDigits = (count: number) => String(count).padStart(2, '0');
const dayOf = (date: Date) => `${date.getMonth() + 1}/${date.getDate()}/${date.getFullYear()}`;
const timeOf = (date: Date) =>
  `${date.getHours() % 12 || 12}:${twoDigits(date.getMinutes())}:${twoDigits(date.getSeconds())} ${date.getHours() < 12 ? 'AM' : 'PM'}`;

function grouped(number: number): string {
  const [whole = '', fraction = ''] = number.toFixed(3).split('.');
  return [whole.replace(/\B(?=(\d{3})+$)/g, ','), fraction.replace(/0+$/, '')].filter(Boolean).join('.');
}

/** Any other locale, any option, and an invalid date are left to the sandbox's own method. */
function replaceMethods<T>(prototype: object, writers: Record<string, (value: T) => string>): () => void {
  const originals = Object.fromEntries(Object.keys(writers).map((name) => [name, { write: writers[name]!, original: Reflect.get(prototype, name) }]));
  return override(prototype, withValues(mapValues(originals, ({ write, original }) =>
    function toLocale(this: T, locale: unknown, options: unknown): string {
      const isPlain = (locale ?? 'en-US') === 'en-US' && options === undefined && Number.isFinite(Number(this));
      return isPlain ? write(this) : original.call(this, locale, options);
    })));
}

/** Replaces the methods, and returns the functions that put the old ones back. */
export const installLocale = (): (() => void)[] => (typeof Intl === 'object' ? [] : [
  replaceMethods<Date>(Date.prototype, { toLocaleDateString: dayOf, toLocaleTimeString: timeOf, toLocaleString: (date: Date) => `${dayOf(date)}, ${timeOf(date)}` }),
  replaceMethods(Number.prototype, { toLocaleString: grouped }),
]);
