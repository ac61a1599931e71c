// The safe sandbox, in QuickJS. All of this file runs once, before the heap is copied.
import { hasTasks, waitForTasks } from '../host';
import { library, surroundLibraries } from '../libraries';
import { end, fail, hasFailed, install, isAwaiting, warnOfRejection } from '../phase';
import { defineLazily } from '../values';
import { crypto } from './crypto';
import { native } from './native';
import { nodeStandIns } from './node';
import { require } from './require';
import { TextDecoder, TextEncoder } from './text';
import { hasTimeouts, msUntilNextTimer, runNextTimer, timers } from './timers';

export { begin, fail } from '../phase';

const unhandled = new Map<unknown, unknown>();

surroundLibraries(nodeStandIns);
install(require);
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

/** Called whenever no promise job is left. Waits for one event and handles it, or ends the phase and returns false. */
export function turn(): boolean {
  const ms = msUntilNextTimer();
  const goesOn = hasTasks() || hasTimeouts() || (isAwaiting() && ms !== null);
  if (hasFailed() || !goesOn) {
    unhandled.forEach((reason) => warnOfRejection(reason));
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
