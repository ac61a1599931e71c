// The job that this context was made for. There is only ever one.
import type { Job } from './protocol';

export let job: Job;

export function setJob(given: Job): void {
  job = given;
}
