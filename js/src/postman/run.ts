// Runs one Postman script among Postman's globals.
import { brunoConsole, requireFromBruno, res } from './bruno';
import { fillPlaceholders } from './http/fill-request';
import { legacyGlobals } from './legacy';
import { installAssertions } from './libraries/assertions';
import { lodash3 } from './libraries/lodash3';
import { requireModule, xml2Json } from './libraries/require';
import { installSugar } from './libraries/sugar';
import { pm } from './pm';
import { beginExecution, execution } from './script/execution';
import { isSkipped } from './script/flow';
import { lazyProperty, mapValues, override, withValues, without } from './script/overrides';
import { exposeSharedGlobals, loadSharedGlobals, saveSharedGlobals } from './script/shared-globals';
import { compile } from './script/snapshot';
import { recordLegacyTests, recordTest } from './script/tests';
import { timers } from './script/timers';
import { once } from './values';

/** A script takes the globals that it uses from its argument. Code that it evaluates finds them as real globals. */
type Script = (globals: typeof globalThis) => Promise<unknown>;

/** Postman has none of these globals, so a test that uses one by mistake must fail here too. */
const ONLY_IN_BRUNO = ['req', 'res', 'test', 'expect', 'assert', 'moment', 'uuid', 'nanoid', 'axios', 'jwt', 'path', 'Ajv'];

const scriptConsole = Object.fromEntries((['log', 'info', 'debug', 'warn', 'error', 'clear'] as const).map((level) => [
  level,
  (...values: unknown[]) => (execution.isMuted || level === 'clear' ? undefined : brunoConsole[level](...values)),
]));

const LIBRARIES = {
  _: lodash3,
  CryptoJS: () => requireModule('crypto-js'),
  cheerio: () => requireModule('cheerio'),
  tv4: () => requireModule('tv4'),
  atob: () => requireFromBruno('atob'),
  btoa: () => requireFromBruno('btoa'),
};

/** Sets up Postman's globals, and returns the function that brings Bruno's back. */
function enterPostman(): () => void {
  const undoers = [
    installAssertions(),
    ...installSugar(),
    override(globalThis, {
      ...without(ONLY_IN_BRUNO),
      ...withValues({ pm, require: requireModule, console: scriptConsole, xml2Json, ...timers }),
      ...mapValues({ ...LIBRARIES, ...legacyGlobals() }, lazyProperty),
    }),
    exposeSharedGlobals(),
  ];
  return () => undoers.toReversed().forEach((undo) => undo());
}

/** Runs an earlier script again for the helpers that it defines. */
async function replay(text: string): Promise<void> {
  const muted = beginExecution({ isMuted: true });
  const leave = enterPostman();
  muted.call(() => (compile(text) as Script)(globalThis));
  await muted.settle();
  leave();
}

const loadEarlierGlobals = once(() => loadSharedGlobals(replay));

/**
 * Runs a script until its timers and requests have finished. `owner` names the collection or folder that holds it.
 *
 * Postman goes on to the next script and sends the request after an error, so an error is recorded as a failed test.
 */
export async function run(script: Script, owner?: string): Promise<void> {
  if (isSkipped) return;
  await loadEarlierGlobals();
  const running = beginExecution({ owner });
  const leave = enterPostman();
  const release = running.hold();
  running.call(async () => {
    try {
      await script(globalThis);
    } finally {
      recordLegacyTests();
      release();
    }
  });
  await running.settle();
  leave();
  running.end();
  saveSharedGlobals(String(script));
  if (running.failure) recordTest(`${res ? 'Test' : 'Pre-request'} script error`, running.failure);
}

/** Fills the placeholders that Bruno would leave. The import calls this after the scripts of a request that has one. */
export function fillRequest(): void {
  beginExecution({});
  fillPlaceholders();
}
