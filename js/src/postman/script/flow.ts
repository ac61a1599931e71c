// `pm.execution`: what a script asks of the run.
import { bru, brunoConsole, req, res } from '../bruno';
import { requestFacts } from '../request-facts';
import { settings } from '../settings';
import { own } from '../values';
import { execution, perExecution } from './execution';

/** Once a script has skipped the request, no further script of the request runs. */
export let isSkipped = false;

/** Only a script's last call counts, and one with no target takes back the script's earlier calls. */
const nextRequest = perExecution(() => {
  const next: { target?: unknown } = {};
  execution.atEnd(() => next.target === undefined || bru.runner.setNextRequest(nameInBruno(next.target)));
  return next;
});

/** Returns null, which ends the iteration, if the target names no request. */
function nameInBruno(target: unknown): string | null {
  if (target === null || target === '') return null;
  const known = own(settings.nextRequests, String(target));
  if (known !== undefined) return known;
  if (settings.requestNames?.includes(String(target)) ?? true) return String(target);
  brunoConsole.warn(`no imported request is named "${String(target)}", so the iteration ends, as in Postman; `
    + 'if you have added or renamed one, add its name to `requestNames` at the end of the Postman module');
  return null;
}

export function setNextRequest(target?: unknown): void {
  nextRequest().target = target;
}

export function skipRequest(): void {
  if (execution.isMuted) return;
  if (res) throw new TypeError('pm.execution.skipRequest works only in a pre-request script');
  isSkipped = true;
  bru.runner.skipRequest();
  execution.end();
}

export const requestName = (): string => requestFacts().name ?? req.getName();

/** Returns the names from the collection down to the request. */
export function location(): string[] & { current?: string } {
  const names = [...(requestFacts().location ?? [bru.getCollectionName(), requestName()])];
  return Object.defineProperty(names, 'current', { value: execution.owner ?? requestName() });
}
