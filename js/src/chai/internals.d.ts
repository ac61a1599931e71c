// The parts of chai that its published types leave out.

declare module 'chai/lib/chai.js' {
  export interface Flags {
    /** The function at which the stack trace of a failure starts. */
    ssfi?: unknown;
    lockSsfi?: boolean;
  }

  export interface Assertion {
    __flags: Flags;
  }

  export type Body = (this: Assertion, ...given: unknown[]) => unknown;

  export interface Internals {
    Assertion: { prototype: object };
    config: { truncateThreshold: number };
    util: {
      inspect(value: unknown, ...options: unknown[]): string;
      /** Wraps a value in a proxy that throws chai's error for an unknown property. */
      proxify(value: object, methodName?: string): object;
      /** Makes reading a function's `length` throw chai's error. */
      addLengthGuard(method: Function, name: string, isChainable: boolean): Function;
    };
  }

  const chai: Internals;
  export default chai;
}

declare module 'chai/lib/chai/core/assertions.js' {
  export default function defineAssertions(chai: unknown, util: unknown): void;
}
