// The daemon, as a script reaches it.
import type { Answer, Notices, Questions, TextQuestions } from './protocol';
import { parse, stringify } from './values';

/** More tasks than this wait their turn here, where they count against the script's memory. */
const TASKS_AT_ONCE = 32;

const underWay = new Map<number, (answer: Answer) => void>();
const queued: Notices['start'][] = [];
let lastId = 0;

export function tell<K extends keyof Notices>(kind: K, content: Notices[K]): void {
  platform.tell(encode(kind, content));
}

export function ask<K extends keyof Questions>(kind: K, content: Questions[K][0]): Questions[K][1] {
  return unwrap(parse(platform.ask(encode(kind, content))) as Answer<Questions[K][1]>);
}

export function askText<K extends keyof TextQuestions>(kind: K, content: TextQuestions[K]): string {
  return platform.ask(encode(kind, content));
}

/** Has the daemon start a task, which `waitForTasks` settles. */
export async function start<T>(task: Notices['start']['task']): Promise<T> {
  // Made now, while the script's line is on the stack.
  const error = new Error();
  const id = ++lastId;
  const settled = new Promise<Answer>((resolve) => underWay.set(id, resolve));
  if (underWay.size > TASKS_AT_ONCE) queued.push({ id, task });
  else tell('start', { id, task });
  return unwrap((await settled) as Answer<T>, error);
}

export const hasTasks = (): boolean => underWay.size > 0;

/** Blocks until a task settles, or for `ms`. This time does not count as computing. */
export function waitForTasks(ms: number | null): void {
  for (const [id, answer] of ask('wait', ms)) {
    underWay.get(id)?.(answer);
    underWay.delete(id);
    const next = queued.shift();
    if (next) tell('start', next);
  }
}

export function unwrap<T>(answer: Answer<T>, error?: Error): T {
  if ('error' in answer) throw Object.assign(error ?? new Error(), answer.error);
  return answer.ok as T;
}

function encode(kind: string, content: unknown): string {
  const json = `{"${kind}":${stringify(content) ?? 'null'}}`;
  // Half a surrogate pair is no Unicode, and `JSON.stringify` escapes nothing else in that range.
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (escape) => (escape.length > 2 ? '\\ufffd' : escape));
}
