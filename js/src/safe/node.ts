// Shims for the parts of Node that the embedded libraries need. Scripts do not get these shims.
import { format } from '../globals/console';
import { job } from '../job';
import { library, type NodeEnvironment } from '../libraries';
import { once } from '../values';
import { crypto } from './crypto';
import { warnOfMomentLocale } from './locale';
import { signing } from './signing';
import { timers } from './timers';

function inherits(child: Function, parent: Function): void {
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** The libraries use a stream only as an emitter of events. */
function stream(): unknown {
  function Stream() {}
  inherits(Stream, library('events'));
  return Object.assign(Stream, { Stream });
}

const MODULES = new Map<string, () => unknown>([
  ['crypto', () => ({ ...crypto, ...signing })],
  ['stream', once(stream)],
  ['timers', () => timers],
  ['util', () => ({ inherits, format: (...values: unknown[]) => format(values) })],
]);

export const nodeShims: NodeEnvironment = {
  builtIn(name) {
    warnOfMomentLocale(name);
    return MODULES.get(name)?.();
  },
  process: {
    // jsonwebtoken offers the PS algorithms, and checks keys, only from this version on.
    version: 'v16.9.0',
    env: {},
    cwd: () => job.run.collectionDirectory,
    nextTick: (callback: (...given: unknown[]) => void, ...given: unknown[]) => queueMicrotask(() => callback(...given)),
  },
};
