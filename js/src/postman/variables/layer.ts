// One of Bruno's layers of variables, with the rules of a Postman scope.
import { type LayerNoun, bru } from '../bruno';
import { execution, perExecution } from '../script/execution';
import { isObject, own } from '../values';
import { importedName, settableName } from './names';

/** The variables with this prefix belong to this module. Scripts neither see nor set them. */
export const RESERVED_PREFIX = 'postman-api.';
/**
 * Bruno would fill a placeholder with a list's JSON, and Postman joins the items with commas. So a list is stored as that
 * text, and the list itself is stored beside it, under this prefix.
 */
const LIST_PREFIX = `${RESERVED_PREFIX}list.`;
/** A row of data keeps its own value under this prefix when a local variable has replaced it. */
export const REPLACED_PREFIX = `${RESERVED_PREFIX}replaced.`;

export interface Storage {
  all(): Record<string, unknown>;
  set(name: string, value: unknown): void;
  remove(name: string): void;
}

export const storageOf = (noun: LayerNoun): Storage => ({
  // Bruno's getters for one variable would fill the placeholders in its value.
  all: () => bru[`getAll${noun}s`](),
  set: (name, value) => bru[`set${noun}`](name, value),
  remove: (name) => bru[`delete${noun}`](name),
});

export class Layer {
  private readonly storage: Storage;
  /** A script gets back the very value that it set. Later scripts get its JSON. */
  private readonly values = perExecution(() => this.read());
  /** A script may still change an object after it has set it, so those objects are stored again at its end. */
  private readonly watched = perExecution(() => {
    const jsonByName = new Map<string, string>();
    execution.atEnd(() => this.storeChanged(jsonByName));
    return jsonByName;
  });

  constructor(storage: Storage) {
    this.storage = storage;
  }

  /** Returns the name under which a variable is stored, if this layer has it. */
  storedName(name: unknown): string | undefined {
    return [settableName(name), importedName(name)].find((candidate) => this.values().has(candidate));
  }

  get(name: unknown): unknown {
    const stored = this.storedName(name);
    return stored === undefined ? undefined : this.values().get(stored);
  }

  set(name: unknown, value: unknown): void {
    const stored = settableName(name);
    if (stored.startsWith(RESERVED_PREFIX)) throw new Error(`a variable's name cannot begin with "${RESERVED_PREFIX}"`);
    const wasList = Array.isArray(this.values().get(stored));
    this.values().set(stored, value);
    if (execution.isMuted) return;
    if (wasList) this.storage.remove(LIST_PREFIX + stored);
    this.store(stored, toJson(value));
    this.watch(name);
  }

  /** Makes a change inside the variable's object outlast the script. */
  watch(name: unknown): void {
    const [stored, value] = [settableName(name), this.get(name)];
    if (isObject(value) && !this.watched().has(stored)) this.watched().set(stored, toJson(value));
  }

  unset(name: unknown): void {
    for (const stored of new Set([settableName(name), importedName(name)])) {
      if (!this.values().delete(stored) || execution.isMuted) continue;
      this.storage.remove(stored);
      this.storage.remove(LIST_PREFIX + stored);
    }
  }

  toObject(): Record<string, unknown> {
    return Object.fromEntries(this.values());
  }

  private read(): Map<string, unknown> {
    const all = this.storage.all() ?? {};
    const valueOf = (name: string) => {
      const list = own(all, LIST_PREFIX + name);
      const value = own(all, REPLACED_PREFIX + name) ?? (Array.isArray(list) && String(list) === all[name] ? list : all[name]);
      // The developer sandbox hands out Bruno's own objects.
      return isObject(value) ? JSON.parse(toJson(value)) : value;
    };
    return new Map(Object.keys(all).filter((name) => !name.startsWith(RESERVED_PREFIX)).map((name) => [name, valueOf(name)]));
  }

  private store(name: string, json: string): void {
    const value: unknown = JSON.parse(json);
    if (Array.isArray(value)) this.storage.set(LIST_PREFIX + name, value);
    this.storage.set(name, Array.isArray(value) ? String(value) : value);
  }

  private storeChanged(jsonByName: Map<string, string>): void {
    for (const [name, before] of jsonByName) {
      const value = this.values().get(name);
      if (isObject(value) && toJson(value) !== before) this.store(name, toJson(value));
    }
  }
}

const toJson = (value: unknown): string => JSON.stringify(value) ?? 'null';
