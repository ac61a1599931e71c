// Holds the shortcuts around Ajv equal to Ajv itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, require, seeded } from './support.js';

const Ajv = require('ajv');
const addFormats = require('ajv-formats');
const { fullFormats } = require('ajv-formats/dist/formats');
const { surelyMatches } = load('schema/simple.ts', { library: () => (module) => (module.exports = fullFormats) });

const { below, pick, several } = seeded(3);
const NAMES = ['a', 'b', 'toString'];
const SCALARS = [null, true, 0, 1, 2, 1.5, -1, 2 ** 40, '', 'a', 'ab', '😀', '2024-02-30', '2024-02-29', 'a@example.com'];
const ODD = [undefined, NaN, Infinity, new Date(0), Object.assign([], { 1: 1 })];

function randomValue(depth) {
  const kind = below(depth > 0 ? 12 : 8);
  if (kind === 0) return pick(ODD);
  if (kind < 8) return pick(SCALARS);
  if (kind < 10) return several(2, () => randomValue(depth - 1));
  return Object.fromEntries(several(3, () => [pick(NAMES), randomValue(depth - 1)]));
}

const count = () => below(3);
const schemas = (depth) => [randomSchema(depth), ...several(2, () => randomSchema(depth))];
const FOR_NUMBERS = { minimum: count, maximum: count, exclusiveMinimum: count, exclusiveMaximum: count, format: () => 'int32' };
const BY_TYPE = {
  null: {},
  boolean: {},
  number: FOR_NUMBERS,
  integer: FOR_NUMBERS,
  string: { minLength: count, maxLength: count, pattern: () => pick(['^a', '^.$', '\\-']), format: () => pick(['date', 'email', 'password', 'x']) },
  array: { items: randomSchema, minItems: count, maxItems: count },
  object: {
    properties: (depth) => Object.fromEntries(several(2, () => [pick(NAMES), randomSchema(depth)])),
    additionalProperties: randomSchema,
    required: () => several(2, () => pick(NAMES)),
    minProperties: count,
    maxProperties: count,
  },
};
const FOR_ANY_TYPE = {
  enum: () => several(4, () => pick(SCALARS)), const: () => pick(SCALARS), allOf: schemas, anyOf: schemas, oneOf: schemas,
  not: randomSchema, nullable: () => true, title: () => 'text', default: () => randomValue(1), examples: () => [1], readOnly: () => true,
};
const ALL = Object.assign({ type: count, unknown: count, $ref: () => '#/definitions/none' }, FOR_ANY_TYPE, ...Object.values(BY_TYPE));

function randomSchema(depth) {
  if (below(10) === 0) return below(4) > 0;
  if (below(10) === 0 && depth < 2) return { $ref: '#/definitions/shared' };
  const type = pick(Object.keys(BY_TYPE));
  const schema = pick([{ type }, { type }, { type }, {}, { type: [type, pick(['null', 'null', 'string'])] }]);
  if (depth === 0) return schema;
  for (const keywords of several(3, () => pick([BY_TYPE[type], BY_TYPE[type], BY_TYPE[type], FOR_ANY_TYPE]))) {
    const isMistake = below(15) === 0;
    const [name, make] = pick(Object.entries(isMistake ? ALL : keywords)) ?? ['title', () => 'text'];
    schema[name] = isMistake && below(2) ? randomValue(1) : make(depth - 1);
  }
  return schema;
}

test('a match is confirmed only where Ajv compiles the schema in silence and agrees', () => {
  let warnings = [];
  const logger = { log() {}, error() {}, warn: (text) => warnings.push(text) };
  const ajv = addFormats(new Ajv({ allErrors: true, logger }));
  const seen = { confirmed: 0, refused: 0 };
  for (let round = 0; round < 4000; round += 1) {
    const shared = { type: 'object', properties: { a: randomSchema(1) } };
    const schema = { ...randomSchema(2), definitions: { shared } };
    const values = Array.from({ length: 20 }, () => randomValue(2));
    const verdicts = values.map((value) => surelyMatches(schema, value));
    if (!verdicts.includes(true)) continue;
    warnings = [];
    const validate = ajv.compile(schema);
    assert.deepEqual(warnings, [], JSON.stringify(schema));
    assert.deepEqual(verdicts, values.map((value) => validate(value)), JSON.stringify({ schema, values }));
    for (const verdict of verdicts) seen[verdict ? 'confirmed' : 'refused'] += 1;
  }
  assert.ok(seen.confirmed > 5000 && seen.refused > 5000, JSON.stringify(seen));
});

test('a shared meta-schema accepts and refuses the same schemas, in the same words', () => {
  class Sharing extends Ajv {}
  load('schema/ajv.ts').shareMetaSchema(Sharing);
  const samples = [{ type: 'string' }, { type: 'text', minimum: 'a' }, { $schema: 'http://example.com/other' }, { $schema: 1 }, true];
  for (const options of [{}, { allErrors: true }, { meta: false, logger: false }, { $data: true }]) {
    for (const schema of [...samples, { type: 'number', minimum: { $data: '1/a' } }]) {
      const run = (Class) => {
        try {
          return new Class(options).compile(schema)('a');
        } catch (error) {
          return error.message;
        }
      };
      assert.equal(run(Sharing), run(Ajv), JSON.stringify({ options, schema }));
    }
  }
});
