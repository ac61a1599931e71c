// `pm.execution`: what a script asks of the run.
import { bru, req, res } from '../bruno';
import { settings } from '../settings';
import { RESERVED_PREFIX } from '../variables/layer';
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
  return known === undefined ? String(target) : known;
}

export function setNextRequest(target?: unknown): void {
  nextRequest().target = target;
}

export function skipRequest(): void {
  if (res) throw new TypeError('pm.execution.skipRequest works only in a pre-request script');
  if (execution.isMuted) return;
  isSkipped = true;
  bru.runner.skipRequest();
  execution.end();
}

/** Returns the names from the collection down to the request. Bruno does not tell the folders, so the import saves them. */
export function location(): string[] & { current?: string } {
  const saved = bru.getRequestVar(`${RESERVED_PREFIX}location`);
  const names: string[] = saved ? JSON.parse(String(saved)) : [bru.getCollectionName(), req.getName()];
  return Object.defineProperty(names, 'current', { value: execution.owner ?? req.getName() });
}
