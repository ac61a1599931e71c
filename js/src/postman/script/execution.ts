// The state of the one script that is running: what it waits for, and whether it has failed.
import type { Thrown } from '../values';
import { after } from './delay';
import { Reads, type SavedReads } from './reads';

export interface PastScript {
  text: string;
  hadResponse: boolean;
  reads: SavedReads;
}

export class Execution {
  /** This is given if the script is being run again, only for the helpers that it defines. */
  readonly replayed?: PastScript;
  readonly reads: Reads;
  /** The name of the collection, folder or request that holds the script. */
  readonly owner?: string;
  /** The first error that the script or one of its callbacks threw. */
  failure?: Thrown;
  private hasEnded = false;
  private waiting = 0;
  private onIdle?: () => void;
  private readonly finalSteps: (() => void)[] = [];

  constructor({ replayed, owner }: { replayed?: PastScript; owner?: string }) {
    this.replayed = replayed;
    this.reads = new Reads(replayed?.reads);
    this.owner = owner;
  }

  get isReplay(): boolean {
    return this.replayed !== undefined;
  }

  /** A muted script changes nothing outside itself: it sends nothing, and sets no variable and records no test. */
  get isMuted(): boolean {
    return this.isReplay || this.hasEnded;
  }

  fail(error: unknown): void {
    if (!this.isMuted) this.failure ??= { error };
  }

  /** Calls the user's code. As in Postman, an error in one callback does not stop the others. */
  call(code: () => unknown): void {
    try {
      const result = code();
      if (result instanceof Promise) result.catch((error: unknown) => this.fail(error));
    } catch (error) {
      this.fail(error);
    }
  }

  /** Keeps the script open until the returned function is called. */
  hold(): () => void {
    this.waiting += 1;
    return () => {
      this.waiting -= 1;
      if (this.waiting === 0) this.onIdle?.();
    };
  }

  /** Waits until nothing holds the script open. */
  async settle(): Promise<void> {
    for (;;) {
      // Pending promise callbacks run first, because they may start a timer or a request.
      await new Promise<void>((resolve) => after(0, resolve));
      if (this.waiting === 0 || this.isMuted) return;
      await new Promise<void>((resolve) => (this.onIdle = resolve));
    }
  }

  atEnd(step: () => void): void {
    this.finalSteps.push(step);
  }

  /** Hands the script's changes to Bruno, and mutes whatever it still does. */
  end(): void {
    if (this.isMuted) return;
    for (const step of this.finalSteps) this.call(step);
    this.hasEnded = true;
    this.onIdle?.();
  }
}

export let execution = new Execution({});

export function beginExecution(options: ConstructorParameters<typeof Execution>[0]): Execution {
  return (execution = new Execution(options));
}

/** Calls `make` once in each script that needs its value. */
export function perExecution<T>(make: () => T): () => T {
  let made: { execution: Execution; value: T } | undefined;
  return () => {
    if (made?.execution !== execution) made = { execution, value: make() };
    return made.value;
  };
}
