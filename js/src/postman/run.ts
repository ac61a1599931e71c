// Runs one Postman script among Postman's globals.
import { consoleMethods } from './api.json';
import { bru, brunoConsole, requireFromBruno, res } from './bruno';
import { fillPlaceholders } from './http/fill-request';
import { responseOfScript } from './http/response';
import { legacyGlobals } from './legacy';
import { installAssertions } from './libraries/assertions';
import { installLocale } from './libraries/locale';
import { lodash3 } from './libraries/lodash3';
import { requireModule, xml2Json } from './libraries/require';
import { installSugar } from './libraries/sugar';
import { pmWith } from './pm';
import { type PastScript, beginExecution, execution } from './script/execution';
import { isSkipped } from './script/flow';
import { lazyProperty, override, withValues, without } from './script/overrides';
import { mutedInReplay } from './script/replay';
import { exposeSharedGlobals, loadSharedGlobals, saveSharedGlobals } from './script/shared-globals';
import { compile } from './script/snapshot';
import { recordLegacyTests, recordTest } from './script/tests';
import { timers } from './script/timers';
import { mapValues, once } from './values';

/** A script takes the globals that it uses from its argument. Code that it evaluates finds them as real globals. */
type Script = (globals: typeof globalThis) => Promise<unknown>;

/** Postman has none of these globals, so a test that uses one by mistake must fail here too. */
const ONLY_IN_BRUNO = ['req', 'res', 'test', 'expect', 'assert', 'moment', 'uuid', 'nanoid', 'axios', 'jwt', 'path', 'Ajv'];

const scriptConsole = Object.fromEntries(consoleMethods.map((level) => [
  level,
  (...values: unknown[]) => (execution.isMuted || level === 'clear' ? undefined : brunoConsole[level as 'log'](...values)),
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
function enterPostman(script: string): () => void {
  const response = responseOfScript(script);
  const undoers = [
    installAssertions(),
    ...installSugar(),
    ...installLocale(),
    override(globalThis, {
      ...without(ONLY_IN_BRUNO),
      ...withValues({ pm: pmWith(response), require: requireModule, console: scriptConsole, xml2Json, ...timers }),
      ...withValues(execution.isReplay ? { bru: mutedInReplay(bru) } : {}),
      ...mapValues({ ...LIBRARIES, ...legacyGlobals(response) }, lazyProperty),
    }),
    exposeSharedGlobals(script),
  ];
  return () => undoers.toReversed().forEach((undo) => undo());
}

/** Runs an earlier script again for the helpers that it defines. */
async function replay(replayed: PastScript): Promise<void> {
  const muted = beginExecution({ replayed });
  const leave = enterPostman(replayed.text);
  muted.call(() => (compile(replayed.text) as Script)(globalThis));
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
  const leave = enterPostman(String(script));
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
  saveSharedGlobals(String(script), running.reads);
  if (running.failure) recordTest(`${res ? 'Test' : 'Pre-request'} script error`, running.failure);
}

/** Fills the placeholders that Bruno would leave. The import calls this after the scripts of a request that has one. */
export function fillRequest(): void {
  beginExecution({});
  fillPlaceholders();
}
