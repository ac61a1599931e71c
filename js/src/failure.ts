// Turns what was thrown into a message and a line of the user's script.
import type { Failure, Location } from './protocol';
import { isObject, stringify, toText } from './values';

const LONGEST_MESSAGE = 4096;
const LONGEST_VALUE = 8192;

/** What stack traces call the job's script of that index. */
export const scriptName = (source: number): string => `<script ${source}>`;

export function locate(error: unknown): Location | undefined {
  const frame = isObject(error) ? /<script (\d+)>:(\d+)/.exec(String(error.stack)) : null;
  return frame ? { source: Number(frame[1]), line: Number(frame[2]) } : undefined;
}

export function messageOf(error: unknown): string {
  try {
    return shorten(isObject(error) && error.message ? String(error.message) : toText(error), LONGEST_MESSAGE);
  } catch {
    return 'a value that cannot be shown was thrown';
  }
}

/** The message, led by the kind of error where that says something. */
export function describe(error: unknown): string {
  const kind = isObject(error) && typeof error.name === 'string' && error.name !== 'Error' ? `${error.name}: ` : '';
  return kind + messageOf(error);
}

export function testFailure(error: unknown, calledAt: unknown): Failure {
  const failure = { message: messageOf(error), at: locate(error) ?? locate(calledAt) };
  return isObject(error) ? { ...failure, expected: smallJson(error.expected), actual: smallJson(error.actual) } : failure;
}

export const shorten = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}…` : text);

function smallJson(value: unknown): string | undefined {
  try {
    const json = stringify(value);
    return json !== undefined && json.length <= LONGEST_VALUE ? json : undefined;
  } catch {
    return undefined;
  }
}
