// `pm.test`, and the older `tests` object.
import { brunoConsole, test } from '../bruno';
import { type Callback, type Thrown, isObject } from '../values';
import { execution, perExecution } from './execution';

export const testCount = perExecution(() => ({ started: 0 }));

/** The script's `tests` object, in which a truthy value is a test that passed. */
export const legacyTests = perExecution((): Record<string, unknown> => ({}));

export function recordTest(name: string, failure?: Thrown): void {
  void test(name, () => {
    if (failure) throw isObject(failure.error) ? failure.error : new Error(String(failure.error));
  });
}

export function runTest(givenName: unknown, body?: Callback): void {
  const { name, script } = { name: String(givenName), script: execution };
  if (script.isMuted) return;
  testCount().started += 1;
  if (typeof body !== 'function') return recordTest(name);

  let isFinished = false;
  let hasFailed = false;
  // As in Postman, a test that has called `done` can still fail, and then it is recorded a second time.
  const finish = (failure?: Thrown) => {
    if (!script.isMuted && !hasFailed && (failure || !isFinished)) recordTest(name, failure);
    isFinished = true;
    hasFailed ||= failure !== undefined;
  };
  const takesDone = body.length > 0;
  try {
    const result = takesDone ? body((error: unknown) => finish(error ? { error } : undefined)) : body();
    if (result instanceof Promise) result.then(() => takesDone || finish(), (error: unknown) => finish({ error }));
    else if (!takesDone) finish();
  } catch (error) {
    finish({ error });
  }
  if (isFinished) return;
  script.atEnd(() => {
    if (!isFinished) brunoConsole.warn(`the test "${name}" never finished, so it is not counted, as in Postman`);
  });
}

export function recordLegacyTests(): void {
  if (execution.isMuted) return;
  for (const [name, value] of Object.entries(legacyTests())) {
    recordTest(name, value ? undefined : { error: `expected ${String(value)} to be truthy` });
  }
}
