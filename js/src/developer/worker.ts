// The Node process of the developer sandbox. It runs one job after another, each in a new context.
import { AsyncLocalStorage } from 'node:async_hooks';
import { createRequire } from 'node:module';
import vm from 'node:vm';
import { Worker } from 'node:worker_threads';
import { FrameKind, type Notice, type Question } from '../protocol';
import type { Api, NodePlatform } from './bridge';
import { read, write } from './channel';

/** These classes are shared with Node's own realm, so that `instanceof` holds for what its modules return. */
const BINARY_TYPES = /^(ArrayBuffer|SharedArrayBuffer|DataView|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/;

const languageGlobals = new Set(vm.runInNewContext('Object.getOwnPropertyNames(globalThis)') as string[]);
// `node -e` adds a global for each built-in module, and those of a CommonJS file.
const evalGlobals = new Set([...(require('node:module').builtinModules as string[]), 'module', 'exports', '__filename', '__dirname', 'global']);
const nodeGlobals = Object.getOwnPropertyNames(globalThis)
  .filter((name) => BINARY_TYPES.test(name) || !(languageGlobals.has(name) || evalGlobals.has(name)));
const libraries = new Map<string, vm.Script | undefined>();
/** Tracks which job's code is running, because a callback of an earlier job may throw during a later one. */
const currentJob = new AsyncLocalStorage<Api>();

process.on('uncaughtException', (error) => currentJob.getStore()?.fail(error));
process.on('unhandledRejection', (reason) => currentJob.getStore()?.warnOfRejection(reason));
// A signal handler does not keep Node running, so this timer does while a script waits only for the daemon.
setInterval(() => {}, 2 ** 30);
exitWithDaemon();
void serve();

async function serve(): Promise<void> {
  for (;;) {
    write(FrameKind.Ready);
    await runJob(read()).catch((error: unknown) => write(FrameKind.Notice, JSON.stringify({ fail: { message: String(error) } } satisfies Notice)));
  }
}

async function runJob(job: string): Promise<void> {
  const cleanups: (() => void)[] = [];
  const context = newContext(cleanups);
  let isOver = false;
  const platform: NodePlatform = {
    safe: false,
    // Code that a script left running must not send messages during a later job.
    tell: (message) => (isOver ? undefined : write(FrameKind.Notice, message)),
    ask: (message) => (isOver ? '{}' : ask(message)),
    evaluate: (code, filename) => vm.runInContext(code, context, { filename }),
    evaluateSaved: (code, filename) => vm.runInContext(code, context, { filename }),
    library: (name) => (isOver ? undefined : library(name)?.runInContext(context)),
    requireIn: (folder) => createRequire(`${folder}/`),
  };
  try {
    const module = { exports: {} as Api };
    library('api')!.runInContext(context)(module, platform);
    const api = module.exports;
    // The daemon sends this signal when it has finished one of the script's tasks.
    const onTasksFinished = () => currentJob.run(api, api.collectTasks);
    process.on('SIGURG', onTasksFinished);
    cleanups.push(() => process.off('SIGURG', onTasksFinished));
    await currentJob.run(api, () => api.run(job));
  } finally {
    isOver = true;
    for (const cleanup of cleanups) cleanup();
  }
}

function ask(message: string): string {
  write(FrameKind.Question, message);
  return read();
}

function library(name: string): vm.Script | undefined {
  if (!libraries.has(name)) {
    const code = ask(JSON.stringify({ text: { library: name } } satisfies Question));
    libraries.set(name, code ? new vm.Script(code, { filename: name }) : undefined);
  }
  return libraries.get(name);
}

function newContext(cleanups: (() => void)[]): vm.Context {
  const globals: Record<string, unknown> = {};
  for (const name of nodeGlobals) {
    const set = (value: unknown) => void Object.defineProperty(globals, name, { value, writable: true });
    Object.defineProperty(globals, name, { get: () => Reflect.get(globalThis, name), set, configurable: true });
  }
  for (const schedule of [setTimeout, setInterval]) {
    globals[schedule.name] = new Proxy(schedule, {
      apply(target, _, given: Parameters<typeof setInterval>) {
        const timer = Reflect.apply(target, undefined, given) as NodeJS.Timeout;
        cleanups.push(() => clearTimeout(timer));
        return timer;
      },
    });
  }
  const context = vm.createContext(Object.assign(globals, { process, crypto }));
  globals.global = vm.runInContext('globalThis', context);
  return context;
}

/** Ends the process when the daemon is gone. The check has its own thread, because a script may loop forever. */
function exitWithDaemon(): void {
  const watch = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 1000)`;
  new Worker(watch, { eval: true, execArgv: [] }).unref();
}
