// The globals that scripts leave for each other, as `helpers = { … }` does.
//
// Postman runs all scripts in one JavaScript context, and Bruno starts a new one for each phase. So the globals are kept
// in a runtime variable. Data is kept as JSON. For functions, the script that made them is kept and is run again, muted.
import { bru, brunoConsole } from '../bruno';
import { RESERVED_PREFIX } from '../variables/layer';
import { splitOnce } from '../values';
import { type Snapshot, rebuild, snapshot } from './snapshot';

const VARIABLE = `${RESERVED_PREFIX}globals`;
const MAX_SAVED_LENGTH = 1 << 20;

/** Scripts also share helpers by adding them to a prototype. */
const HOLDERS: Record<string, object> = {
  global: globalThis,
  ...Object.fromEntries([Object, Array, String, Number, Date, Function].map((type) => [type.name, type.prototype])),
};

interface Saved {
  scripts: string[];
  values: Record<string, Snapshot>;
}

/** Each key is a holder and a name, such as `global.helpers`. */
let shared = new Map<string, unknown>();
/** The texts of the scripts that have run, with the latest one last. */
const history = new Set<string>();
const makers = new WeakMap<object, string>();
let savedText: string | undefined;

const presentKeys = () =>
  Object.entries(HOLDERS).flatMap(([holder, object]) => Object.getOwnPropertyNames(object).map((name) => `${holder}.${name}`));

function placeOf(key: string): [object, string] {
  const [holder, name = ''] = splitOnce(key, '.');
  return [HOLDERS[holder]!, name];
}

/** Defines the shared globals. The returned function takes them away again, together with any new ones. */
export function exposeSharedGlobals(): () => void {
  const builtIn = new Set(presentKeys());
  for (const [key, value] of shared) Reflect.set(...placeOf(key), value);
  return () => {
    const added = presentKeys().filter((key) => !builtIn.has(key));
    shared = new Map(added.map((key) => [key, Reflect.get(...placeOf(key))]));
    for (const key of added) Reflect.deleteProperty(...placeOf(key));
  };
}

/** Brings back the globals of earlier phases. `replay` runs the text of a script, muted. */
export async function loadSharedGlobals(replay: (script: string) => Promise<void>): Promise<void> {
  savedText = bru.getAllVars()[VARIABLE] as string | undefined;
  if (!savedText) return;
  const { scripts, values }: Saved = JSON.parse(savedText);
  for (const script of scripts) {
    history.add(script);
    await replay(script);
  }
  const onMade = (value: object, script: number) => makers.set(value, scripts[script]!);
  shared = new Map(Object.entries(values).map(([key, saved]) => [key, rebuild(saved, shared.get(key), onMade)]));
}

/** Keeps the globals for later phases. `script` is the text of the script that has just run. */
export function saveSharedGlobals(script: string): void {
  history.delete(script);
  history.add(script);
  const needed = new Set<string>();
  const noteMaker = (value: object) => {
    if (!makers.has(value)) makers.set(value, script);
    needed.add(makers.get(value)!);
    return 0;
  };
  for (const value of shared.values()) snapshot(value, noteMaker);

  const scripts = [...history].filter((text) => needed.has(text));
  const values: Saved['values'] = {};
  for (const [key, value] of shared) {
    const saved = snapshot(value, (made) => scripts.indexOf(makers.get(made)!));
    if (JSON.stringify(saved).length <= MAX_SAVED_LENGTH) values[key] = saved;
    else brunoConsole.warn(`the global \`${placeOf(key)[1]}\` is over 1 MiB, so later scripts will not see it`);
  }
  const text = Object.keys(values).length > 0 ? JSON.stringify({ scripts, values }) : undefined;
  if (text === savedText) return;
  savedText = text;
  if (text) bru.setVar(VARIABLE, text);
  else bru.deleteVar(VARIABLE);
}
