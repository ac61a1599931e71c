// Compares texts as Node does, and warns when a script asks for a locale or a time zone, because QuickJS ignores both.
import { tell } from '../host';
import { compute } from './native';

/** Each method that takes a locale, with the position of that argument. The options follow it. */
const METHODS: [prototype: object, name: string, position: number][] = [
  [Date.prototype, 'toLocaleString', 0],
  [Date.prototype, 'toLocaleDateString', 0],
  [Date.prototype, 'toLocaleTimeString', 0],
  [Number.prototype, 'toLocaleString', 0],
  [BigInt.prototype, 'toLocaleString', 0],
  [Array.prototype, 'toLocaleString', 0],
  [Object.getPrototypeOf(Uint8Array.prototype), 'toLocaleString', 0],
  [String.prototype, 'toLocaleLowerCase', 0],
  [String.prototype, 'toLocaleUpperCase', 0],
  [String.prototype, 'localeCompare', 1],
];

/** A comparison function may be called thousands of times, so each method warns only once in a job. */
const warned = new Set<string>();

/** QuickJS compares code points, which puts `Zoe` before `adam`. */
function localeCompare(this: unknown, other: unknown): number {
  if (this === undefined || this === null) throw new TypeError('localeCompare needs a text');
  // JSON cannot carry half of a surrogate pair.
  const whole = (text: unknown) => String(text).replace(/\p{Surrogate}/gu, '\uFFFD');
  return compute('compare', [whole(this), whole(other)]);
}

export function watchLocaleMethods(): void {
  Reflect.set(String.prototype, 'localeCompare', localeCompare);
  for (const [prototype, name, position] of METHODS) {
    const value = new Proxy(Reflect.get(prototype, name) as Function, {
      apply(method, self, given: unknown[]) {
        if (given[position] !== undefined || given[position + 1] !== undefined) warnOfIgnoredLocale(name);
        return Reflect.apply(method, self, given);
      },
    });
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}

function warnOfIgnoredLocale(method: string): void {
  if (warned.has(method)) return;
  warned.add(method);
  tell('warn', `${method}() ignored its locale and options, such as a time zone, because the safe sandbox has no Intl; `
    + 'format the value yourself, or use BRUNO_SANDBOX=developer');
}

/** moment tries to require the file of a locale that it lacks, and stays in English if that fails. */
export function warnOfMomentLocale(requiredName: string): void {
  const [, locale] = /^\.\/locale\/(.+)/.exec(requiredName) ?? [];
  if (locale && locale !== 'en-us') tell('warn', `moment has no locale "${locale}" in the safe sandbox, so it used American English`);
}
