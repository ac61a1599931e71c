// Waits for some time, in any of Bruno's sandboxes.
import { bru, cancelTimeout, startTimeout } from '../bruno';

/** Bruno's safe mode waits for every `bru.sleep` and cannot cancel one, so a long wait is made of short ones. */
const SLEEP_MS = 100;

/** Calls `fire` after a delay, unless the returned function is called before. */
export function after(ms: number, fire: () => void): () => void {
  if (startTimeout && cancelTimeout) {
    const timer = startTimeout(fire, ms);
    return () => cancelTimeout?.(timer);
  }
  const due = Date.now() + ms;
  let isCancelled = false;
  void (async () => {
    do await bru.sleep(Math.min(due - Date.now(), SLEEP_MS));
    while (!isCancelled && Date.now() < due);
    if (!isCancelled) fire();
  })();
  return () => void (isCancelled = true);
}
