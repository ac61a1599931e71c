// The lists in which Postman holds headers, query params, form fields and cookies.
import { type Callback, asText, isObject, splitOnce } from '../values';

/** An item with a key and a value. It also keeps any other field that it is given, such as `disabled`. */
export class Row {
  static ignoresCase = false;
  /** If a key may be repeated, `toObject` gives a list of its values. */
  static allowsRepeats = true;
  static separator = '&';

  key = '';
  value: unknown;
  declare disabled?: boolean;
  [field: string]: unknown;

  constructor(given: unknown) {
    this.update(given);
  }

  update(given: unknown): void {
    if (isObject(given)) Object.assign(this, given);
    else [this.key, this.value = null] = splitOnce(asText(given), '=');
  }

  valueOf(): unknown {
    return this.value;
  }

  toString(): string {
    return `${this.key}=${asText(this.value)}`;
  }

  toJSON(): object {
    return { ...this };
  }
}

export class QueryParam extends Row {
  override valueOf(): string {
    return typeof this.value === 'string' ? this.value : '';
  }

  override toString(): string {
    const escape = (text: unknown, reserved: RegExp) => asText(text).replace(reserved, (found) => (found.length > 1 ? found : encodeURIComponent(found)));
    const key = escape(this.key, /\{\{[^{}]*\}\}|[&#=]/g);
    // As in Postman, a value that is not text is left out.
    return typeof this.value === 'string' ? `${key}=${escape(this.value, /\{\{[^{}]*\}\}|[&#]/g)}` : key;
  }
}

export class Header extends Row {
  static override ignoresCase = true;
  static override separator = '\n';

  constructor(given: unknown, key?: unknown) {
    super(typeof given === 'string' && typeof key === 'string' ? { key, value: given } : given);
  }

  override update(given: unknown): void {
    if (isObject(given)) Object.assign(this, { value: '' }, given);
    else [this.key = '', this.value = ''] = splitOnce(asText(given), ':').map((part) => part?.trim());
  }

  override toString(): string {
    return `${this.key}: ${asText(this.value)}`;
  }
}

export class PropertyList<T extends Row = Row> {
  members: T[] = [];
  readonly #Type: (new (given: unknown, key?: unknown) => T) & Omit<typeof Row, 'prototype'>;

  constructor(Type: (new (given: unknown) => T) & Omit<typeof Row, 'prototype'>, items?: unknown) {
    this.#Type = Type;
    this.populate(items);
  }

  all(): T[] { return [...this.members]; }
  count(): number { return this.members.length; }
  idx(index: number): T | undefined { return this.members[index]; }
  one(key: unknown): T | undefined { return this.members.findLast(this.#matcher(String(key))); }
  get(key: unknown): unknown { return this.one(key)?.valueOf(); }
  indexOf(item: unknown): number { return this.members.indexOf((typeof item === 'string' ? this.one(item) : item) as T); }
  find(rule: unknown, self?: unknown): T | undefined { return this.members.find(ruleOf(rule), self); }
  filter(rule: unknown, self?: unknown): T[] { return this.members.filter(ruleOf(rule), self); }
  map(rule: unknown, self?: unknown): unknown[] { return this.members.map(ruleOf(rule), self); }
  reduce(step: Callback, first: unknown, self?: unknown): unknown { return this.members.reduce(step.bind(self), first); }

  each(visit: Callback, self?: unknown): void {
    this.all().some((item, index) => visit.call(self, item, index, this.members) === false);
  }

  has(which: unknown, ...value: unknown[]): boolean {
    return this.members.filter(this.#matcher(which)).some((item) => value.length === 0 || item.valueOf() === value[0]);
  }

  add(item: unknown, key?: unknown): void {
    if (item !== undefined && item !== null) this.members.push(item instanceof this.#Type ? item : new this.#Type(item, key));
  }

  insert(item: unknown, before?: unknown): void {
    if (!isObject(item)) return;
    const index = this.indexOf(before);
    this.add(item);
    if (index >= 0) this.members.splice(index, 0, this.members.pop()!);
  }

  insertAfter(item: unknown, after: unknown): void { this.insert(item, this.idx(this.indexOf(after) + 1)); }
  append(item: unknown): void { this.insert(item); }
  prepend(item: unknown): void { this.insert(item, this.idx(0)); }

  /** Updates the item with the same key, or else adds one and returns true. */
  upsert(item?: { key?: unknown } | null): boolean | null {
    if (item === undefined || item === null) return null;
    const existing = this.one(item.key);
    if (existing) existing.update(item);
    else this.add(item);
    return !existing;
  }

  remove(which: unknown, self?: unknown): void {
    const matches = typeof which === 'function' ? which.bind(self) : this.#matcher(which);
    this.members = this.members.filter((item, index) => !matches(item, index));
  }

  clear(): void { this.members = []; }

  /** Adds the items of an array, of a text, or of an object that maps keys to values. */
  populate(items: unknown): void {
    for (const item of itemsIn(items, this.#Type.separator)) this.add(item);
  }

  repopulate(items: unknown): void {
    this.clear();
    this.populate(items);
  }

  assimilate(source: unknown, prune?: boolean): void {
    const items = new PropertyList(this.#Type, source);
    for (const item of items.members) this.upsert(item);
    if (prune) this.remove((item: T) => !items.has(item.key));
  }

  toObject(excludeDisabled?: boolean, caseSensitive?: boolean): Record<string, unknown> {
    const values = new Map<string, unknown[]>();
    for (const item of excludeDisabled ? this.enabled() : this.members) {
      const key = this.#Type.ignoresCase && !caseSensitive ? item.key.toLowerCase() : item.key;
      if (!values.has(key)) values.set(key, []);
      values.get(key)!.push(item.valueOf());
    }
    return Object.fromEntries([...values].map(([key, all]) => [key, all.length > 1 && this.#Type.allowsRepeats ? all : all.at(-1)]));
  }

  toString(): string {
    const isLines = this.#Type.separator === '\n';
    return this.enabled().map((item) => (isLines ? `${item.toString()}\r\n` : item.toString())).join(isLines ? '' : this.#Type.separator);
  }

  toJSON(): object[] { return this.members.map((item) => item.toJSON()); }
  enabled(): T[] { return this.members.filter((item) => !item.disabled); }

  #matcher(which: unknown): (item: Row) => boolean {
    if (typeof which !== 'string') return (item) => item === which;
    return this.#Type.ignoresCase ? (item) => asText(item.key).toLowerCase() === which.toLowerCase() : (item) => item.key === which;
  }
}

function itemsIn(items: unknown, separator: string): unknown[] {
  if (typeof items === 'string') return items.split(separator).filter((item) => item.trim());
  if (items instanceof PropertyList) return items.all();
  if (Array.isArray(items)) return items;
  if (!isObject(items)) return [];
  return 'key' in items && 'value' in items ? [items] : Object.entries(items).map(([key, value]) => ({ key, value }));
}

/** As in lodash, a rule is a function, the name of a field, or an object with the fields to match. */
function ruleOf(rule: unknown): (item: Row) => unknown {
  if (typeof rule === 'function') return rule as Callback;
  if (!isObject(rule)) return (item) => item[String(rule)];
  return (item) => Object.entries(rule).every(([field, value]) => item[field] === value);
}
