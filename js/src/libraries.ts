// Loads the embedded npm libraries, each on first use.
import { job } from './job';

/** What the sandbox gives libraries in place of Node's own modules and `process`. */
export interface NodeEnvironment {
  builtIn(name: string): unknown;
  process: unknown;
}

const loaded = new Map<string, { exports: unknown }>();
const adapters = new Map<string, (exports: never) => void>();
let environment: NodeEnvironment;

export function setNodeEnvironment(given: NodeEnvironment): void {
  environment = given;
}

/** Has `adapt` change a library's exports once the library is loaded. */
export function adaptLibrary<T>(name: string, adapt: (exports: T) => void): void {
  adapters.set(name, adapt);
}

/** Returns a library's exports, or `undefined` if there is no such library. */
export function library<T = unknown>(name: string): T {
  platform.recordUse?.(name);
  let module = loaded.get(name);
  if (!module) {
    // A bundle's name is that of a file, so it has no slash.
    const load = platform.library(name.replace('/', '-'));
    if (!load) return undefined as T;
    // The module is cached before it runs, because a library may read the lazy global that would load it again.
    loaded.set(name, (module = { exports: {} }));
    load(module, module.exports, (other: string) => environment.builtIn(other) ?? library(other), environment.process);
    adapters.get(name)?.(module.exports as never);
  }
  return module.exports as T;
}

/** Bruno has these as modules, though both sandboxes have them as globals. */
export const BASE64_MODULES: Record<string, () => unknown> = {
  atob: () => (text: string) => Buffer.from(text, 'base64').toString('binary'),
  btoa: () => (data: unknown) => (Buffer.isBuffer(data) ? data : Buffer.from(String(data), 'binary')).toString('base64'),
};

/** Runs one of the user's CommonJS files on first use, and returns its exports. */
export function loadModule(file: string, read: () => string, require: unknown): unknown {
  const known = loaded.get(file);
  if (known) return known.exports;
  const module = { exports: {} as unknown, id: file, filename: file, require };
  loaded.set(file, module);
  try {
    const code = read().replace(/^\uFEFF?(#!.*)?/, '');
    if (file.endsWith('.json')) module.exports = parseFile(file, () => JSON.parse(code));
    else {
      const wrapped = `(function (exports, require, module, __filename, __dirname) {${code}\n})`;
      const run = parseFile(file, () => platform.evaluateSaved(wrapped, file));
      (run as Function).call(module.exports, module.exports, require, module, file, folderOf(file));
    }
  } catch (error) {
    loaded.delete(file);
    throw error;
  }
  return module.exports;
}

/** A script's error is placed at the line of its `require`, so the message of a syntax error has to name the module. */
function parseFile(file: string, parse: () => unknown): unknown {
  try {
    return parse();
  } catch (error) {
    const { message, stack = '' } = error as Error;
    const line = /^\d+/.exec(stack.split(`${file}:`)[1] ?? '');
    const name = file.replace(`${job.run.collectionDirectory}/`, '');
    throw Object.assign(error as Error, { message: `${message} (in ${name}${line ? `:${line[0]}` : ''})` });
  }
}

export const folderOf = (file: string): string => file.slice(0, file.lastIndexOf('/'));

export const isPath = (name: string): boolean => /^(\.\.?(\/|$)|\/)/.test(name);

export function moduleNotFound(name: string, why: string): Error {
  return Object.assign(new Error(`Cannot find module '${name}': ${why}`), { code: 'MODULE_NOT_FOUND' });
}
