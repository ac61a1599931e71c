// Timers that keep a script open until they have fired or are cleared.
import type { Callback } from '../values';
import { after } from './delay';
import { execution, perExecution } from './execution';

/** Node fires a longer timer at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

let lastId = 0;

/** Maps the id of each active timer to the function that stops it. */
const active = perExecution(() => {
  const stoppers = new Map<number, () => void>();
  execution.atEnd(() => stoppers.forEach((stop) => stop()));
  return stoppers;
});

function schedule(callback: Callback, ms: unknown, given: unknown[], repeats: boolean): number {
  const id = ++lastId;
  if (typeof callback !== 'function' || execution.isMuted) return id;
  const delay = Number(ms) >= 1 && Number(ms) <= MAX_DELAY_MS ? Number(ms) : 1;
  const release = execution.hold();
  let cancel = after(delay, fire);
  function fire(): void {
    if (repeats) cancel = after(delay, fire);
    execution.call(() => callback(...given));
    if (!repeats) clear(id);
  }
  active().set(id, () => {
    cancel();
    release();
  });
  return id;
}

function clear(id: number): void {
  active().get(id)?.();
  active().delete(id);
}

export const timers = {
  setTimeout: (callback: Callback, ms?: unknown, ...given: unknown[]) => schedule(callback, ms, given, false),
  setInterval: (callback: Callback, ms?: unknown, ...given: unknown[]) => schedule(callback, ms, given, true),
  setImmediate: (callback: Callback, ...given: unknown[]) => schedule(callback, 0, given, false),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};
