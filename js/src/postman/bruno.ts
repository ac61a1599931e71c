// Bruno's globals. They are read once, because a Postman script does not see them and may use their names itself.
import type { bru as ownBru } from '../globals/bru';
import type { req as ownReq } from '../globals/req';
import type { res as ownRes } from '../globals/res';
import type { test as ownTest } from '../globals/test';

export type LayerNoun = 'Var' | 'EnvVar' | 'CollectionVar' | 'GlobalEnvVar';

type VariableMethods = Record<`getAll${LayerNoun}s`, () => Record<string, unknown>> &
  Record<`set${LayerNoun}`, (name: string, value: unknown) => void> &
  Record<`delete${LayerNoun}`, (name: string) => void>;

interface Globals {
  bru: typeof ownBru & VariableMethods;
  req: typeof ownReq;
  /** Bruno's safe mode has no `getDataBuffer`. */
  res?: Omit<typeof ownRes, 'getDataBuffer'> & Partial<typeof ownRes>;
  test: typeof ownTest;
  require: <T = unknown>(name: string) => T;
  console: Console;
  /** Bruno's safe mode has no timers that a module can reach. */
  setTimeout?: typeof setTimeout;
  clearTimeout?: typeof clearTimeout;
}

export const {
  bru, req, res, test, require: requireFromBruno, console: brunoConsole, setTimeout: startTimeout, clearTimeout: cancelTimeout,
} = globalThis as unknown as Globals;

/** The safe mode of Bruno's app and CLI, unlike the safe sandbox of bruno-headless, gives a module no timers and no bytes. */
export const isBrunosSafeMode = startTimeout === undefined;
