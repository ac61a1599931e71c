// `setTimeout` and its kin, on the real clock.

interface Timer {
  due: number;
  run(): void;
  /** Only for an interval. */
  every?: number;
}

type Callback = (...given: unknown[]) => void;

const { now } = Date;
const waiting = new Map<number, Timer>();
let lastId = 0;

function schedule(callback: Callback, ms: unknown, given: unknown[], repeats: boolean): number {
  if (typeof callback !== 'function') throw new TypeError('a timer needs a function');
  const delay = Math.min(Math.max(Math.ceil(Number(ms)) || 0, repeats ? 1 : 0), 2 ** 31);
  waiting.set(++lastId, { due: now() + delay, run: () => callback(...given), every: repeats ? delay : undefined });
  return lastId;
}

const cancel = (id: number): void => void waiting.delete(id);

export const timers = {
  setTimeout: (callback: Callback, ms?: unknown, ...given: unknown[]) => schedule(callback, ms, given, false),
  setInterval: (callback: Callback, ms?: unknown, ...given: unknown[]) => schedule(callback, ms, given, true),
  setImmediate: (callback: Callback, ...given: unknown[]) => schedule(callback, 0, given, false),
  clearTimeout: cancel,
  clearInterval: cancel,
  clearImmediate: cancel,
};

/** Whether a timer holds the phase open, which an interval does not. */
export function hasTimeouts(): boolean {
  for (const { every } of waiting.values()) if (every === undefined) return true;
  return false;
}

export function msUntilNextTimer(): number | null {
  const next = earliest();
  return next ? Math.max(next[1].due - now(), 0) : null;
}

export function runNextTimer(): void {
  const [id, timer] = earliest() ?? [];
  if (!id || !timer || timer.due > now()) return;
  if (timer.every === undefined) waiting.delete(id);
  else timer.due = now() + timer.every;
  timer.run();
}

function earliest(): [number, Timer] | undefined {
  let first: [number, Timer] | undefined;
  for (const entry of waiting) if (!first || entry[1].due < first[1].due) first = entry;
  return first;
}
