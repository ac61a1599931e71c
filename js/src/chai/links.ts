// Replaces the functions with which chai joins the words of a chain, such as `to.be.a`.
//
// For each word, chai constructs an assertion, copies the flags one by one and wraps the result in a proxy. Here a word
// costs one copy of the flags, and a single proxy at the end of the prototype chain notices misspelt words.
import type { Assertion, Body, Flags, Internals } from 'chai/lib/chai.js';

interface Prototype {
  [name: string]: unknown;
  /** chai's `overwriteChainableMethod` changes these entries, so they are read at each use. */
  __methods?: Record<string, { method: Body; chainingBehavior: Body }>;
}

/** Returns the members of `chai.util` to replace. */
export function cheapLinks({ Assertion: { prototype }, util: { proxify, addLengthGuard } }: Internals) {
  Object.defineProperty(prototype, '__flags', { value: undefined, writable: true });
  Object.setPrototypeOf(prototype, unknownWordTrap(proxify));
  const { call, apply } = Function.prototype;
  const callablePrototype: object = Object.assign(Object.create(prototype), { call, apply });

  /** Each word gives an assertion with flags of its own, so that a chain can be continued in two ways. */
  function next(flags: Flags): Assertion {
    const assertion: Assertion = Object.create(prototype);
    assertion.__flags = { __proto__: null, ...flags } as Flags;
    return assertion;
  }

  /** `link` is the function that the script called, at which a failure's stack trace is cut. */
  function run(body: Body, assertion: Assertion, given: unknown[], link: Function): unknown {
    const flags = assertion.__flags;
    if (!flags.lockSsfi) flags.ssfi = link;
    const result = body.apply(assertion, given);
    return result === undefined ? next(flags) : result;
  }

  function addProperty(target: Prototype, name: string, body?: Body): void {
    function get(this: Assertion): unknown {
      // A plugin may read the word from the prototype itself, which has no flags.
      if (!this.__flags) return undefined;
      return body ? run(body, this, [], get) : next(this.__flags);
    }
    Object.defineProperty(target, name, { get, configurable: true });
  }

  function addMethod(target: Prototype, name: string, body: Body): void {
    function method(this: Assertion, ...given: unknown[]): unknown {
      return run(body, this, given, method);
    }
    target[name] = proxify(addLengthGuard(method, name, false), name);
  }

  /** Adds a word such as `include`, which can be called and can also be followed by another word. */
  function addChainableMethod(target: Prototype, name: string, method: Body, onRead?: Body): void {
    const bodies = { method, chainingBehavior: typeof onRead === 'function' ? onRead : () => {} };
    (target.__methods ??= {})[name] = bodies;
    const lengthGuard = Object.getOwnPropertyDescriptor(addLengthGuard(() => {}, name, true), 'length')!;

    function get(this: Assertion): unknown {
      bodies.chainingBehavior.call(this);
      function callable(this: Assertion, ...given: unknown[]): unknown {
        return run(bodies.method, this, given, callable);
      }
      callable.__flags = this.__flags;
      return Object.setPrototypeOf(Object.defineProperty(callable, 'length', lengthGuard), callablePrototype);
    }
    Object.defineProperty(target, name, { get, configurable: true });
  }

  const proxifyOthers = (value: object, methodName?: string): object =>
    Object.getPrototypeOf(value) === prototype ? value : proxify(value, methodName);

  return { addProperty, addMethod, addChainableMethod, proxify: proxifyOthers };
}

/** Returns a prototype that only unknown words reach. It hands each to chai's own proxy, which words the error. */
function unknownWordTrap(proxify: Internals['util']['proxify']): object {
  let isAskingChai = false;
  return new Proxy({}, {
    get(base, key, receiver: Assertion) {
      if (isAskingChai || typeof key === 'symbol' || key in base || !receiver.__flags) return Reflect.get(base, key, receiver);
      isAskingChai = true;
      try {
        return Reflect.get(proxify(receiver), key);
      } finally {
        isAskingChai = false;
      }
    },
  });
}
