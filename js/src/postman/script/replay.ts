// Keeps a script that is run again, for the helpers that it defines, from acting through `bru`.
import { isObject } from '../values';
import { execution } from './execution';

/** Returns a `bru` that only reads while a replay is running. */
export function mutedInReplay<T extends object>(object: T): T {
  return new Proxy(object, {
    get(_, name) {
      const member: unknown = Reflect.get(object, name);
      if (!execution.isReplay) return member;
      if (typeof member !== 'function') return isObject(member) ? mutedInReplay(member) : member;
      return /^(get|has|is|cwd|interpolate)/.test(String(name)) ? member.bind(object) : () => {};
    },
  });
}
