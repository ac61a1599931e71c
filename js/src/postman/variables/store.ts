// Holds the variables of one Postman scope in one of Bruno's layers.
import { type LayerNoun, bru } from '../bruno';
import { execution, perExecution } from '../script/execution';
import { isObject, own } from '../values';
import { RESERVED_PREFIX, importedName, noteName, settableName } from './names';

export interface Storage {
  all(): Record<string, unknown>;
  set(name: string, value: unknown): void;
  remove(name: string): void;
  /** Returns the text that the variable must hold for Bruno to fill a placeholder as Postman does, if that is not `value`. */
  textFor(value: unknown): string | undefined;
}

/** A variable holds `text` for the sake of placeholders, and scripts get `value`. It is void once the variable changes. */
interface ValueNote {
  text: string;
  value?: unknown;
}

export const methodsOf = (noun: LayerNoun): Omit<Storage, 'textFor'> => ({
  // Bruno's getters for one variable would fill the placeholders in its value.
  all: () => bru[`getAll${noun}s`](),
  set: (name, value) => bru[`set${noun}`](name, value),
  remove: (name) => bru[`delete${noun}`](name),
});

export class VariableStore {
  private readonly storage: Storage;
  private readonly contents = perExecution(() => this.read());
  /** A script may still change an object after it has set it, so those objects are stored again at its end. */
  private readonly watched = perExecution(() => {
    const jsonByName = new Map<string, string>();
    execution.atEnd(() => this.writeChanged(jsonByName));
    return jsonByName;
  });

  constructor(storage: Storage) {
    this.storage = storage;
  }

  /** Returns the name under which a variable is stored, if this store has it. */
  storedName(name: unknown): string | undefined {
    return spellingsOf(name).find((candidate) => this.contents().values.has(candidate));
  }

  get(name: unknown): unknown {
    const stored = this.storedName(name);
    return stored === undefined ? undefined : this.contents().values.get(stored);
  }

  /** The script gets back the very value that it set. Later scripts get the JSON of `lasting`. */
  set(name: unknown, value: unknown, lasting = value): void {
    const stored = settableName(name);
    if (stored.startsWith(RESERVED_PREFIX)) throw new Error(`a variable's name cannot begin with "${RESERVED_PREFIX}"`);
    this.contents().values.set(stored, value);
    if (stored !== String(name)) this.setNote('name', stored, String(name));
    this.write(stored, lasting);
    this.watch(name);
  }

  /** Makes a change inside the variable's object outlast the script. */
  watch(name: unknown): void {
    const [stored, value] = [settableName(name), this.get(name)];
    if (isObject(value) && !this.watched().has(stored)) this.watched().set(stored, toJson(value));
  }

  unset(name: unknown): void {
    for (const stored of spellingsOf(name)) {
      if (!this.contents().values.delete(stored) || execution.isMuted) continue;
      this.storage.remove(stored);
      this.setNote('value', stored, undefined);
      this.setNote('name', stored, undefined);
    }
  }

  /** Returns the variables under the names that they have in Postman. */
  toObject(): Record<string, unknown> {
    return Object.fromEntries([...this.contents().values].map(([stored, value]) => [this.note('name', stored) ?? stored, value]));
  }

  note(...which: Parameters<typeof noteName>): unknown {
    return this.contents().notes.get(noteName(...which));
  }

  /** Stores a note about a variable, or removes it if `note` is `undefined`. */
  setNote(kind: Parameters<typeof noteName>[0], stored: string, note: unknown): void {
    const [name, { notes }] = [noteName(kind, stored), this.contents()];
    if (notes.get(name) === note || execution.isMuted) return;
    notes.set(name, note);
    if (note === undefined) this.storage.remove(name);
    else this.storage.set(name, note);
  }

  private read() {
    const all = this.storage.all() ?? {};
    const [values, notes] = [new Map<string, unknown>(), new Map<string, unknown>()];
    for (const [name, stored] of Object.entries(all)) {
      if (name.startsWith(RESERVED_PREFIX)) notes.set(name, stored);
      else if (!own(all, noteName('copy', name))) values.set(name, valueOf(all, name));
    }
    return { values, notes };
  }

  private write(name: string, given: unknown): void {
    if (execution.isMuted) return;
    const value: unknown = given === undefined ? undefined : JSON.parse(toJson(given));
    const text = this.storage.textFor(value);
    this.setNote('value', name, text === undefined ? undefined : ({ text, value } satisfies ValueNote));
    this.storage.set(name, text ?? value ?? null);
  }

  private writeChanged(jsonByName: Map<string, string>): void {
    for (const [name, before] of jsonByName) {
      const value = this.contents().values.get(name);
      if (isObject(value) && toJson(value) !== before) this.write(name, value);
    }
  }
}

/** A column of data keeps its name, a file has the import's name, and a script sets an ASCII name. */
const spellingsOf = (name: unknown) => [...new Set([settableName(name), importedName(name), String(name)])];

function valueOf(all: Record<string, unknown>, name: string): unknown {
  const note = own(all, noteName('value', name)) as ValueNote | undefined;
  const value = own(all, noteName('replaced', name)) ?? (note && note.text === all[name] ? note.value : all[name]);
  // The developer sandbox hands out Bruno's own objects.
  return isObject(value) ? JSON.parse(toJson(value)) : value;
}

const toJson = (value: unknown): string => JSON.stringify(value) ?? 'null';
