// What the Node process and the API inside one of its contexts know of each other.

export interface NodePlatform extends Platform {
  /** Node's own `require`, as a file in `folder` would have it. */
  requireIn(folder: string): NodeJS.Require;
}

export interface Api {
  /** Settles when the phase has ended. */
  run(job: string): Promise<void>;
  fail(error: unknown): void;
  warnOfRejection(reason: unknown): void;
}
