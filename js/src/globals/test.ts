// `test`: runs a function at once, and records whether it threw.
import { shorten, testFailure } from '../failure';
import { tell } from '../host';
import { reportProgress } from '../progress';
import type { Failure } from '../protocol';
import { isObject, parseOrKeep } from '../values';

const MAX_DESCRIPTION_LENGTH = 1024;

const recorded: { description: string; failure?: Failure }[] = [];
/** The tests that are under way, each with an error that marks where it was called. */
const pending = new Set<{ description: string; calledAt: Error }>();
let depth = 0;

export async function test(name: unknown, body: () => unknown): Promise<void> {
  const description = shorten(String(name), MAX_DESCRIPTION_LENGTH);
  let result;
  try {
    depth += 1;
    result = body();
  } catch (error) {
    return record(description, testFailure(error, new Error()));
  } finally {
    depth -= 1;
  }
  // The result is often a chai assertion, on which reading an unknown property is slow.
  if (!isObject(result) || !('then' in result) || typeof result.then !== 'function') return record(description);

  const entry = { description, calledAt: new Error() };
  pending.add(entry);
  const failure = await Promise.resolve(result).then(() => undefined, (error) => testFailure(error, entry.calledAt));
  if (pending.delete(entry)) record(description, failure);
}

export const hasPendingTests = (): boolean => pending.size > 0;

/** Says whether the code that is running may belong to a test. */
export const isInTest = (): boolean => depth > 0 || hasPendingTests();

export function abandonTests(): void {
  if (!hasPendingTests()) return;
  for (const { description, calledAt } of pending) record(description, testFailure('the test never finished', calledAt));
  pending.clear();
}

export function testResults() {
  return recorded.map(({ description, failure }) => {
    if (!failure) return { status: 'pass', description };
    const { message: error, expected, actual } = failure;
    return { status: 'fail', description, error, expected: parseOrKeep(expected), actual: parseOrKeep(actual) };
  });
}

function record(description: string, failure?: Failure): void {
  recorded.push({ description, failure });
  tell('test', { description, failure });
  reportProgress();
}
