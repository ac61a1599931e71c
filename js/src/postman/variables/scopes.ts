// `pm.variables`, `pm.environment` and Postman's other scopes of variables.
import { bru } from '../bruno';
import { PropertyList, Row } from '../http/list';
import { execution } from '../script/execution';
import { settings } from '../settings';
import { own } from '../values';
import { importedName, noteName, settableName } from './names';
import { type Resolve, dynamicValue, fillValue, filledByBruno } from './placeholders';
import { VariableStore, methodsOf } from './store';

const CONVERSIONS: Record<string, (value: unknown) => unknown> = { string: String, number: Number, boolean: Boolean };

const { iterationData: row } = bru.runner;
const wholeRow = () => (row?.get() ?? {}) as Record<string, unknown>;

/** Postman fills in a list with commas between its items, and Bruno would fill in its JSON. */
function textFor(value: unknown): string | undefined {
  if (Array.isArray(value)) return String(value);
  const renamed = typeof value === 'string' ? withBrunoNames(value) : undefined;
  return renamed === value ? undefined : renamed;
}

/** In Postman a local variable beats the row of data, and in Bruno it does not, so it replaces the row's value too. */
const localStore = new VariableStore({
  all: methodsOf('Var').all,
  set(name, value) {
    bru.setVar(name, value);
    if (!row?.has(name)) return;
    if (!row.has(noteName('replaced', name))) row.set(noteName('replaced', name), row.get(name));
    row.set(name, value);
  },
  remove(name) {
    bru.deleteVar(name);
    if (row?.has(noteName('replaced', name))) row.set(name, row.get(noteName('replaced', name)));
  },
  // Only a local variable stays undefined in Postman. In the other scopes it becomes null.
  textFor: (value) => (value === undefined ? '' : textFor(value)),
});
const rowStore = new VariableStore({ all: wholeRow, set: () => {}, remove: () => {}, textFor });
const environmentStore = new VariableStore({ ...methodsOf('EnvVar'), textFor });
const collectionStore = new VariableStore({ ...methodsOf('CollectionVar'), textFor });
const globalStore = new VariableStore({ ...methodsOf('GlobalEnvVar'), textFor });

interface ScopeOptions {
  /** The scope sets variables in its first store, and reads all of them in this order. */
  stores(): [VariableStore, ...VariableStore[]];
  /** Reads a variable that no store has. */
  fallback?(name: string): unknown;
  /** Returns the type with which a variable was declared. */
  declaredType?(name: string): string | undefined;
}

function converted(value: unknown, type: unknown): unknown {
  const convert = own(CONVERSIONS, String(type).toLowerCase());
  return convert ? convert(value) : value;
}

function scopeOf(label: string, { stores, fallback, declaredType }: ScopeOptions) {
  const storeWith = (name: unknown) => stores().find((store) => store.storedName(name) !== undefined);
  const has = (name: unknown) => storeWith(name) !== undefined || fallback?.(importedName(name)) !== undefined;
  const toObject = (): Record<string, unknown> => Object.assign({}, ...stores().map((store) => store.toObject()).toReversed());
  const clear = () => Object.keys(stores()[0].toObject()).forEach(unset);

  /** Lets a replay of the script get the answers that its first run got. */
  const recalled = <T>(method: string, read: (given?: unknown) => T) => (given?: unknown): T =>
    execution.reads.recall(`${label}.${method}(${typeof given === 'string' ? given : ''})`, () => read(given));

  function get(name: unknown): unknown {
    const store = storeWith(name);
    // Postman passes the local variables on whole, and the others only as they are set.
    if (store === localStore) store.watch(name);
    return store ? store.get(name) : fallback?.(importedName(name));
  }

  /** As in Postman, a type that a script gives lasts only for that script. */
  function set(name: unknown, value: unknown, type?: unknown): void {
    const declared = stores()[0].note('untyped', settableName(name)) ? undefined : declaredType?.(importedName(name));
    stores()[0].set(name, converted(value, type ?? declared), converted(value, declared));
  }

  function unset(name: unknown): void {
    if (declaredType?.(importedName(name))) stores()[0].setNote('untyped', settableName(name), true);
    stores()[0].unset(name);
  }

  const resolve: Resolve = (name) => {
    if (!has(name)) return dynamicValue(name);
    // The runner may refuse a placeholder that came from a server, which could otherwise ask for any variable.
    if (filledByBruno(storeWith(name)?.storedName(name) ?? importedName(name)) === undefined) return undefined;
    const value = get(name);
    return value === undefined ? '' : String(value);
  };

  return {
    has: recalled('has', has),
    get: recalled('get', get),
    toObject: recalled('toObject', toObject),
    replaceIn: recalled('replaceIn', (template) => fillValue(template, resolve)),
    set,
    unset,
    clear,
    syncVariablesFrom(values: Record<string, unknown>): void {
      for (const name of Object.keys(stores()[0].toObject())) if (!Object.hasOwn(values, name)) unset(name);
      for (const [name, value] of Object.entries(values)) set(name, value);
    },
    syncVariablesTo(target: Record<string, unknown> = {}): Record<string, unknown> {
      for (const name of Object.keys(target)) if (!has(name)) delete target[name];
      return Object.assign(target, stores()[0].toObject());
    },
    get values() {
      return new VariableList(stores()[0].toObject(), unset);
    },
    toJSON: () => ({ values: Object.entries(stores()[0].toObject()).map(([key, value]) => ({ type: 'any', value, key })) }),
  };
}

/** Removing an item from this list unsets its variable. */
class VariableList extends PropertyList {
  readonly #unset: (name: string) => void;

  constructor(values: Record<string, unknown>, unset: (name: string) => void) {
    super(Row, Object.entries(values).map(([key, value]) => ({ key, value })));
    this.#unset = unset;
  }

  override remove(which: unknown, self?: unknown): void {
    const before = this.all();
    super.remove(which, self);
    const kept = new Set(this.members);
    for (const item of before) if (!kept.has(item)) this.#unset(item.key);
  }

  override clear(): void {
    this.remove(() => true);
  }
}

export type Scope = ReturnType<typeof scopeOf>;

export const globals = scopeOf('globals', { stores: () => [globalStore] });
export const iterationData = scopeOf('iterationData', { stores: () => [rowStore] });
export const environment = Object.assign(scopeOf('environment', { stores: () => [environmentStore] }), { name: bru.getEnvName() });

/** A script cannot set a folder's variables, so those of a collection that became a folder are set as runtime variables. */
export const collectionVariables = scopeOf('collectionVariables', {
  stores: () => [settings.isFolder ? localStore : collectionStore],
  fallback: (name) => (settings.isFolder ? folderValue(name) : undefined),
  declaredType: (name) => own(settings.variableTypes, name),
});

export const variables = scopeOf('variables', {
  stores: () => [localStore, rowStore, environmentStore, ...(settings.isFolder ? [] : [collectionStore]), globalStore],
  fallback: (name) => (name in Object.prototype ? undefined : (bru.getRequestVar(name) ?? folderValue(name))),
});

function folderValue(name: string): unknown {
  const note = bru.getFolderVar(noteName('value', name)) as { value?: unknown } | undefined;
  return note ? note.value : bru.getFolderVar(name);
}

/** Renames the placeholders in a value to the names that Bruno knows, such as `{{base_url}}` for `{{base url}}`. */
export function withBrunoNames<T>(value: T): T {
  return fillValue(value, (name) => {
    if (settableName(name) === name) return undefined;
    const stored = [localStore, environmentStore, collectionStore, globalStore].map((store) => store.storedName(name)).find(Boolean);
    return stored && `{{${stored}}}`;
  }) as T;
}

/** Copies a column such as `first name` to `first_name`, which is how the import has renamed its placeholders. */
export function copyColumns(): void {
  const columns = wholeRow();
  for (const [name, value] of Object.entries(columns)) {
    if (Object.hasOwn(columns, importedName(name))) continue;
    row.set(importedName(name), value);
    row.set(noteName('copy', importedName(name)), true);
  }
}
