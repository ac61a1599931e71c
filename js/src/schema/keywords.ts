// The JSON Schema keywords that can be checked without Ajv, each with the meaning that Ajv gives it.
import { library } from '../libraries';

export type Schema = Record<string, unknown>;
export type Check = (value: unknown) => boolean;

export interface Compiler {
  compile(schema: unknown, outerTypes?: string[]): Check;
  reference(path: unknown): Check;
}

/** The schema that holds a keyword, and the types that its value is declared to have. */
interface Place {
  schema: Schema;
  types: string[];
  compiler: Compiler;
}

interface Keyword {
  /** The schema must declare one of these types. */
  types?: string[];
  /** Returns no check for a keyword that only describes. */
  compile(setting: unknown, place: Place): Check | void;
}

type Matcher = RegExp | ((value: unknown) => boolean);
type Format = true | Matcher | { type?: string; validate: Matcher };

export const DRAFT_7 = /^http:\/\/json-schema\.org\/draft-07\/schema#?$/;

const LEFT_TO_AJV = Symbol('left to Ajv');

/** Stops compiling a schema that only Ajv can judge. */
export function demand(holds: boolean): asserts holds {
  if (!holds) throw LEFT_TO_AJV;
}

export const isSchemaObject = (value: unknown): value is Schema => typeof value === 'object' && value !== null && !Array.isArray(value);
const isString = (value: unknown): value is string => typeof value === 'string';
const isNumber = Number.isFinite as (value: unknown) => value is number;
const isBoolean = (value: unknown): boolean => typeof value === 'boolean';
const isScalar = (value: unknown): boolean => value === null || isString(value) || isNumber(value) || isBoolean(value);
const isSet = (list: unknown): list is unknown[] => Array.isArray(list) && new Set(list).size === list.length;

export const TYPES = new Map<unknown, Check>([
  ['null', (value) => value === null], ['boolean', isBoolean], ['string', isString], ['number', isNumber],
  ['integer', Number.isInteger], ['array', Array.isArray], ['object', isSchemaObject],
]);

export function allOf(checks: Check[]): Check {
  if (checks.length === 1) return checks[0]!;
  return (value) => {
    for (let index = 0; index < checks.length; index += 1) {
      if (!checks[index]!(value)) return false;
    }
    return true;
  };
}

const annotation = (isValid: Check): Keyword => ({ compile: (setting) => demand(isValid(setting)) });

function numberLimit(holds: (value: number, limit: number) => boolean): Keyword {
  return {
    types: ['number', 'integer'],
    compile(limit) {
      demand(isNumber(limit));
      return (value) => !isNumber(value) || holds(value, limit);
    },
  };
}

function sizeLimit<T>(type: string, bound: 'min' | 'max', sizeOf: (value: T) => number): Keyword {
  const hasType = TYPES.get(type)!;
  return {
    types: [type],
    compile(limit) {
      demand(isNumber(limit) && Number.isInteger(limit) && limit >= 0);
      return (value) => !hasType(value) || (bound === 'min' ? sizeOf(value as T) >= limit : sizeOf(value as T) <= limit);
    },
  };
}

const countCharacters = (text: string): number => text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, '_').length;
const countItems = (list: unknown[]): number => list.length;
const countProperties = (object: object): number => Object.keys(object).length;

function combination(combine: (checks: Check[]) => Check): Keyword {
  return {
    compile(schemas, { types, compiler }) {
      demand(Array.isArray(schemas) && schemas.length > 0);
      return combine(Array.from(schemas, (schema) => compiler.compile(schema, types)));
    },
  };
}

function oneOfValues(values: unknown): Check {
  demand(isSet(values) && values.length > 0 && Array.from(values).every(isScalar));
  return (value) => values.includes(value);
}

function properties(schemas: unknown, { compiler }: Place): Check {
  demand(isSchemaObject(schemas) && !Object.hasOwn(schemas, '__proto__'));
  const check = allOf(Object.keys(schemas).map((name) => {
    const matches = compiler.compile(schemas[name]);
    return (object) => (object as Schema)[name] === undefined || matches((object as Schema)[name]);
  }));
  return (value) => !isSchemaObject(value) || check(value);
}

function additionalProperties(setting: unknown, { schema, compiler }: Place): Check {
  const matches = compiler.compile(setting);
  const known = new Set(Object.keys(schema.properties ?? {}));
  return (value) => {
    if (!isSchemaObject(value)) return true;
    for (const name in value) {
      if (!known.has(name) && !matches(value[name])) return false;
    }
    return true;
  };
}

function required(names: unknown): Check {
  demand(isSet(names) && Array.from(names).every(isString));
  return (value) => !isSchemaObject(value) || names.every((name) => value[name as string] !== undefined);
}

function items(schema: unknown, { compiler }: Place): Check {
  const matches = compiler.compile(schema);
  // Unlike `every`, `findIndex` also visits the holes of an array.
  return (value) => !Array.isArray(value) || value.findIndex((item) => !matches(item)) === -1;
}

function pattern(source: unknown): Check {
  demand(isString(source));
  const expression = new RegExp(source, 'u');
  return (value) => !isString(value) || expression.test(value);
}

function format(name: unknown): Check | void {
  const formats = library<Record<string, Format>>('schema-formats');
  demand(isString(name) && Object.hasOwn(formats, name));
  const found = formats[name]!;
  if (found === true) return;
  const { type = 'string', validate } = 'validate' in found ? found : { validate: found };
  const hasType = TYPES.get(type)!;
  return (value) => !hasType(value) || (typeof validate === 'function' ? validate(value) : validate.test(value as string));
}

function not(schema: unknown, { types, compiler }: Place): Check {
  const matches = compiler.compile(schema, types);
  return (value) => !matches(value);
}

export const KEYWORDS = new Map<string, Keyword>(Object.entries({
  title: annotation(isString),
  description: annotation(isString),
  $comment: annotation(isString),
  default: annotation(() => true),
  examples: annotation(Array.isArray),
  readOnly: annotation(isBoolean),
  writeOnly: annotation(isBoolean),
  deprecated: annotation(isBoolean),

  $ref: { compile: (path, { compiler }) => compiler.reference(path) },
  enum: { compile: oneOfValues },
  const: { compile: (value) => oneOfValues([value]) },
  allOf: combination(allOf),
  anyOf: combination((checks) => (value) => checks.some((check) => check(value))),
  oneOf: combination((checks) => (value) => checks.filter((check) => check(value)).length === 1),
  not: { compile: not },

  minimum: numberLimit((value, limit) => value >= limit),
  maximum: numberLimit((value, limit) => value <= limit),
  exclusiveMinimum: numberLimit((value, limit) => value > limit),
  exclusiveMaximum: numberLimit((value, limit) => value < limit),

  minLength: sizeLimit('string', 'min', countCharacters),
  maxLength: sizeLimit('string', 'max', countCharacters),
  pattern: { types: ['string'], compile: pattern },
  format: { types: ['string', 'number', 'integer'], compile: format },

  items: { types: ['array'], compile: items },
  minItems: sizeLimit('array', 'min', countItems),
  maxItems: sizeLimit('array', 'max', countItems),

  properties: { types: ['object'], compile: properties },
  additionalProperties: { types: ['object'], compile: additionalProperties },
  required: { types: ['object'], compile: required },
  minProperties: sizeLimit('object', 'min', countProperties),
  maxProperties: sizeLimit('object', 'max', countProperties),
} satisfies Record<string, Keyword>));
