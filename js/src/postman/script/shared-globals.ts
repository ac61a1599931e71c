// The globals that scripts leave for each other, as `helpers = { … }` does.
//
// Postman runs all scripts in one JavaScript context, and Bruno starts a new one for each phase. So the globals are kept
// in a runtime variable. Data is kept as JSON. For functions, the script that made them is kept and is run again, muted.
import { globalsThatNewmanLacks } from '../api.json';
import { bru, brunoConsole, res } from '../bruno';
import { RESERVED_PREFIX } from '../variables/names';
import { splitOnce } from '../values';
import type { PastScript } from './execution';
import { override, withValues } from './overrides';
import type { Reads } from './reads';
import { type Snapshot, rebuild, snapshot } from './snapshot';

const VARIABLE = `${RESERVED_PREFIX}globals`;
const MAX_SAVED_LENGTH = 1 << 20;

/** Scripts also share helpers by adding them to a prototype. */
const HOLDERS: Record<string, object> = {
  global: globalThis,
  ...Object.fromEntries([Object, Array, String, Number, Date, Function].map((type) => [type.name, type.prototype])),
};

/** Recognises a script that adds a function to a library, which only a replay can add again. */
const EXTENDS_LIBRARY = /\btv4\.(addFormat|defineKeyword)\(|\b_\.(mixin\(|\w+ *=[^=])|\bchai\W{0,2}\.use\(|\bAssertion\.(add|overwrite)/;

interface Saved {
  scripts: PastScript[];
  /** These are the indexes of the scripts, in the order in which they ran. */
  order: number[];
  values: Record<string, Snapshot>;
}

/** Each key is a holder and a name, such as `global.helpers`. */
let shared = new Map<string, unknown>();
/** These are the scripts that have made a helper, by their text. The latest one comes last. */
const history = new Map<string, PastScript>();
const makers = new WeakMap<object, string>();
let savedText: string | undefined;

const presentKeys = () =>
  Object.entries(HOLDERS).flatMap(([holder, object]) => Object.getOwnPropertyNames(object).map((name) => `${holder}.${name}`));

function placeOf(key: string): [object, string] {
  const [holder, name = ''] = splitOnce(key, '.');
  return [HOLDERS[holder]!, name];
}

/** Defines the shared globals for a script. The returned function takes them away again, together with any new ones. */
export function exposeSharedGlobals(script: string): () => void {
  // A name such as `URL` is free in newman, so a script that assigns to it makes a global of its own.
  const isTaken = (name: string) => shared.has(`global.${name}`) || (script.includes(name) && new RegExp(`(^|[;{])[ \\t]*${name} *=[^=]`, 'm').test(script));
  const taken = globalsThatNewmanLacks.filter(isTaken);
  const restoreTaken = override(globalThis, withValues(Object.fromEntries(taken.map((name) => [name, Reflect.get(globalThis, name)]))));
  const builtIn = new Set(presentKeys());
  for (const name of taken) builtIn.delete(`global.${name}`);

  for (const [key, value] of shared) Reflect.set(...placeOf(key), value);
  return () => {
    const added = presentKeys().filter((key) => !builtIn.has(key));
    shared = new Map(added.map((key) => [key, Reflect.get(...placeOf(key))]));
    for (const key of added) Reflect.deleteProperty(...placeOf(key));
    restoreTaken();
  };
}

/** Brings back the globals of earlier phases. `replay` runs a script again, muted. */
export async function loadSharedGlobals(replay: (script: PastScript) => Promise<void>): Promise<void> {
  savedText = bru.getAllVars()[VARIABLE] as string | undefined;
  if (!savedText) return;
  const { scripts, order, values }: Saved = JSON.parse(savedText);
  for (const script of order.map((index) => scripts[index]!)) {
    history.set(script.text, script);
    await replay(script);
  }
  const onMade = (value: object, script: number) => makers.set(value, scripts[script]!.text);
  shared = new Map(Object.entries(values).map(([key, saved]) => [key, rebuild(saved, shared.get(key), onMade)]));
}

/** Keeps the globals for later phases. `script` is the text of the script that has just run. */
export function saveSharedGlobals(script: string, reads: Reads): void {
  const needed = new Map<string, number>();
  const indexOf = (text: string) => needed.get(text) ?? needed.set(text, needed.size).size - 1;
  let hasMadeHelper = EXTENDS_LIBRARY.test(script);
  const scriptOf = (value: object) => {
    if (!makers.has(value)) {
      makers.set(value, script);
      hasMadeHelper = true;
    }
    return indexOf(makers.get(value)!);
  };

  const values: string[] = [];
  for (const [key, value] of shared) {
    const json = JSON.stringify(snapshot(value, scriptOf));
    if (json.length <= MAX_SAVED_LENGTH) values.push(`${JSON.stringify(key)}:${json}`);
    else brunoConsole.warn(`the global \`${placeOf(key)[1]}\` is over 1 MiB, so later scripts will not see it`);
  }
  if (hasMadeHelper) {
    history.delete(script);
    history.set(script, { text: script, hadResponse: Boolean(res), reads: reads.save(MAX_SAVED_LENGTH) });
  }

  const order = [...history.keys()].filter((text) => needed.has(text) || EXTENDS_LIBRARY.test(text)).map(indexOf);
  const scripts = [...needed.keys()].map((text) => history.get(text));
  const isEmpty = values.length === 0 && scripts.length === 0;
  const text = isEmpty ? undefined : `{"scripts":${JSON.stringify(scripts)},"order":[${order.join()}],"values":{${values.join()}}}`;
  if (text === savedText) return;
  savedText = text;
  if (text) bru.setVar(VARIABLE, text);
  else bru.deleteVar(VARIABLE);
}
