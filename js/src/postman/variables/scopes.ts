// `pm.variables`, `pm.environment` and Postman's other scopes of variables.
import { bru } from '../bruno';
import { PropertyList, Row } from '../http/list';
import { settings } from '../settings';
import { own } from '../values';
import { Layer, REPLACED_PREFIX, type Storage, storageOf } from './layer';
import { importedName } from './names';
import { type Resolve, dynamicValue, fillValue, filledByBruno } from './placeholders';

const CONVERSIONS: Record<string, (value: unknown) => unknown> = { string: String, number: Number, boolean: Boolean };

const { iterationData: row } = bru.runner;
const rowStorage: Storage = { all: () => (row?.get() ?? {}) as Record<string, unknown>, set: () => {}, remove: () => {} };

/** In Postman a local variable beats the row of data, and in Bruno it does not, so it replaces the row's value too. */
const localStorage: Storage = {
  ...storageOf('Var'),
  set(name, value) {
    bru.setVar(name, value);
    if (!row?.has(name)) return;
    if (!row.has(REPLACED_PREFIX + name)) row.set(REPLACED_PREFIX + name, row.get(name));
    row.set(name, value);
  },
  remove(name) {
    bru.deleteVar(name);
    if (row?.has(REPLACED_PREFIX + name)) row.set(name, row.get(REPLACED_PREFIX + name));
  },
};

const local = new Layer(localStorage);
const data = new Layer(rowStorage);
const environmentLayer = new Layer(storageOf('EnvVar'));
const collection = new Layer(storageOf('CollectionVar'));
const global = new Layer(storageOf('GlobalEnvVar'));

interface ScopeOptions {
  /** The scope sets variables in its first layer, and reads all of them in this order. */
  layers(): [Layer, ...Layer[]];
  /** Reads a variable that no layer has. */
  fallback?(name: string): unknown;
  /** Returns the type with which a variable was declared. */
  typeOf?(name: string): string | undefined;
}

function scopeOf({ layers, fallback, typeOf }: ScopeOptions) {
  const layerWith = (name: unknown) => layers().find((layer) => layer.storedName(name) !== undefined);
  const has = (name: unknown) => layerWith(name) !== undefined || fallback?.(importedName(name)) !== undefined;
  const toObject = (): Record<string, unknown> => Object.assign({}, ...layers().map((layer) => layer.toObject()).toReversed());

  function get(name: unknown): unknown {
    const layer = layerWith(name);
    // Postman passes the local variables on whole, and the others only as they are set.
    if (layer === local) layer.watch(name);
    return layer ? layer.get(name) : fallback?.(importedName(name));
  }

  const resolve: Resolve = (name) => {
    if (!has(name)) return dynamicValue(name);
    // The runner may refuse a placeholder that came from a server, which could otherwise ask for any variable.
    if (filledByBruno(layerWith(name)?.storedName(name) ?? importedName(name)) === undefined) return undefined;
    const value = get(name);
    return value === undefined ? '' : String(value);
  };

  return {
    has,
    get,
    toObject,
    set(name: unknown, value: unknown, type?: unknown): void {
      const convert = own(CONVERSIONS, String(type ?? typeOf?.(importedName(name))).toLowerCase());
      layers()[0].set(name, convert ? convert(value) : value);
    },
    unset: (name: unknown) => layers()[0].unset(name),
    clear: () => Object.keys(layers()[0].toObject()).forEach((name) => layers()[0].unset(name)),
    replaceIn: (template: unknown) => fillValue(template, resolve),
    get values() {
      return new PropertyList(Row, layers()[0].toObject());
    },
    toJSON: () => ({ values: Object.entries(layers()[0].toObject()).map(([key, value]) => ({ type: 'any', value, key })) }),
  };
}

export type Scope = ReturnType<typeof scopeOf>;

export const globals = scopeOf({ layers: () => [global] });
export const iterationData = scopeOf({ layers: () => [data] });
export const environment = Object.assign(scopeOf({ layers: () => [environmentLayer] }), { name: bru.getEnvName() });

/** A script cannot set a folder's variables, so those of a collection that became a folder are set as runtime variables. */
export const collectionVariables = scopeOf({
  layers: () => [settings.isFolder ? local : collection],
  fallback: (name) => (settings.isFolder ? bru.getFolderVar(name) : undefined),
  typeOf: (name) => own(settings.variableTypes, name),
});

export const variables = scopeOf({
  layers: () => (settings.isFolder ? [local, data, environmentLayer, global] : [local, data, environmentLayer, collection, global]),
  fallback: (name) => (name in Object.prototype ? undefined : (bru.getRequestVar(name) ?? bru.getFolderVar(name))),
});

/** Renames the placeholders in a value to the names that Bruno knows, such as `{{base_url}}` for `{{base url}}`. */
export function withBrunoNames<T>(value: T): T {
  return fillValue(value, (name) => {
    const stored = [local, environmentLayer, collection, global].map((layer) => layer.storedName(name)).find(Boolean);
    return stored && `{{${stored}}}`;
  }) as T;
}
