// Starts and ends a job. Each sandbox runs its own event loop in between.
import { assertAll, evaluateAll } from './assertions';
import { reportRequest } from './draft';
import { describe, locate, scriptName } from './failure';
import { bru } from './globals/bru';
import { grpc } from './globals/bru/grpc';
import { console } from './globals/console';
import { installChai, warnOfBareExpects } from './globals/expect';
import { watchJsonParse } from './globals/json';
import { req } from './globals/req';
import { reportBody, res } from './globals/res';
import { abandonTests, hasPendingTests, test } from './globals/test';
import { tell } from './host';
import { job, setJob } from './job';
import { adaptLibrary, folderOf } from './libraries';
import { reportProgress } from './progress';
import type { Failure, JobMessage, Script } from './protocol';
import { shareMetaSchema } from './schema/ajv';
import { parse } from './values';

let running = false;
let failure: Failure | undefined;

/** Installs the globals that do not depend on the job. */
export function install(require: (name: string) => unknown): void {
  Error.stackTraceLimit = 40;
  adaptLibrary('ajv', shareMetaSchema);
  Object.assign(globalThis, { bru, test, console, require }, installChai());
  watchJsonParse();
}

export function begin(json: string): void {
  const message = parse(json) as JobMessage;
  if ('checkSyntax' in message) return checkSyntax(message.checkSyntax);

  setJob(message.run);
  if (job.grpc) Object.assign(bru, { grpc: grpc(job.grpc) });
  else Object.assign(globalThis, job.response ? { req, res } : { req });

  const { code } = job;
  if ('scripts' in code) void runUserCode(() => runScripts(code.scripts));
  else if ('assertions' in code) assertAll(code.assertions);
  else evaluateAll(code.expressions);
}

/** Says whether a script or a test has not finished yet. */
export const isAwaiting = (): boolean => running || hasPendingTests();

export const hasFailed = (): boolean => failure !== undefined;

/** Ends the phase with a script error. */
export function fail(error: unknown): void {
  failure ??= { message: describe(error), at: locate(error) };
  reportProgress();
}

export function warnOfRejection(reason: unknown): void {
  tell('warn', `a promise was rejected and no script awaited it, so nothing failed: ${describe(reason)}`);
}

export function end(): void {
  if (running) fail('the script awaits a promise that nothing will settle');
  abandonTests();
  warnOfBareExpects();
  try {
    reportRequest();
    reportBody();
  } catch (error) {
    fail(error);
  }
  if (failure) tell('fail', failure);
}

/** Runs the user's code, and keeps the phase open until the code has finished. */
export async function runUserCode(code: () => unknown): Promise<void> {
  running = true;
  try {
    await code();
  } catch (error) {
    fail(error);
  }
  running = false;
  reportProgress();
}

async function runScripts(sources: Script[]): Promise<void> {
  for (const [index, { code, path }] of sources.entries()) {
    if (index > 0) tell('enter', index);
    const script = platform.evaluateSaved(wrap(code), scriptName(index)) as (file: string, folder: string) => unknown;
    await script(path, folderOf(path));
  }
}

/** Wraps a script in functions, so that it keeps its line numbers and may declare any name. */
const wrap = (code: string): string => `((__filename, __dirname) => (async () => {${code}\n})())`;

function checkSyntax(code: string): void {
  try {
    // The whole text is compiled first, and the `throw` then keeps the script from running.
    platform.evaluate(`throw null;${wrap(code)}`, scriptName(0));
  } catch (error) {
    if (error !== null) fail(error);
  }
}
