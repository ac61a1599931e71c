// The safe sandbox, in QuickJS. The top level of this file runs once, before the heap's snapshot is taken.
import { hasTasks, waitForTasks } from '../host';
import { adaptLibrary, library, setNodeEnvironment } from '../libraries';
import { end, fail, hasFailed, install, isAwaiting, warnOfRejection } from '../phase';
import { defineLazily } from '../values';
import { crypto } from './crypto';
import { hashNatively } from './hashing';
import { watchLocaleMethods } from './locale';
import { native } from './native';
import { nodeShims } from './node';
import { require } from './require';
import { TextDecoder, TextEncoder } from './text';
import { hasTimeouts, msUntilNextTimer, runNextTimer, timers } from './timers';

export { begin, fail } from '../phase';

const unhandled = new Map<unknown, unknown>();

setNodeEnvironment(nodeShims);
adaptLibrary('crypto-js', hashNatively);
install(require);
watchLocaleMethods();
// The engine's own generator would start from the same state after every reset.
Math.random = () => native.random();
Object.assign(globalThis, timers, { crypto, TextEncoder, TextDecoder });
defineLazily(globalThis, {
  Ajv: () => require('ajv'),
  Buffer: () => library<{ Buffer: unknown }>('buffer').Buffer,
  URL: () => library<{ URL: unknown }>('url').URL,
  URLSearchParams: () => library<{ URLSearchParams: unknown }>('url').URLSearchParams,
  jwt: () => require('jsonwebtoken'),
  ...Object.fromEntries(['axios', 'moment', 'nanoid', 'path', 'tv4', 'uuid'].map((name) => [name, () => require(name)])),
}, false);

/** Loads libraries before a snapshot, and leaves no global behind that would tell a script so. */
export function preload(names: string[]): void {
  const before = new Set(Reflect.ownKeys(globalThis));
  for (const name of names) library(name);
  for (const key of Reflect.ownKeys(globalThis)) {
    if (!before.has(key)) Reflect.deleteProperty(globalThis, key);
  }
}

/** Waits for one event and handles it, or ends the phase and returns false. It is called when no microtask is left. */
export function handleNextEvent(): boolean {
  const ms = msUntilNextTimer();
  const hasWork = hasTasks() || hasTimeouts() || (isAwaiting() && ms !== null);
  if (hasFailed() || !hasWork) {
    for (const reason of unhandled.values()) warnOfRejection(reason);
    end();
    return false;
  }
  if (ms !== 0 || hasTasks()) waitForTasks(ms);
  try {
    runNextTimer();
  } catch (error) {
    fail(error);
  }
  return true;
}

export function trackRejection(promise: unknown, reason: unknown, isHandled: boolean): void {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}
