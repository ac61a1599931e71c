// `expect` and `assert`: chai, with the assertions that Bruno adds to it.
import type { ErrorObject } from 'ajv';
import { messageOf } from '../failure';
import { tell } from '../host';
import { library } from '../libraries';
import { newAjv } from '../schema/ajv';
import { DRAFT_7 } from '../schema/keywords';
import { surelyMatches } from '../schema/simple';
import { follow, isObject, isPlain, stringify } from '../values';
import { isInTest } from './test';

declare global {
  namespace Chai {
    interface Assertion {
      json: Assertion;
      startWith(prefix: string): Assertion;
      endWith(suffix: string): Assertion;
    }
  }
}

/** An assertion as a chai plugin sees it. */
export interface Subject {
  _obj: unknown;
  assert(holds: boolean, message: string, negatedMessage: string, expected?: unknown, actual?: unknown): void;
}

const MAX_SCHEMA_ERRORS = 10;

let chai: Chai.ChaiStatic & { util: { eql(one: unknown, other: unknown): boolean } };
let bareExpects = 0;

/** This `expect` never causes the warning about calls outside `test()`. */
export let uncountedExpect: Chai.ExpectStatic;

export function installChai() {
  chai = library('chai');
  chai.use(library('chai-string'));
  chai.Assertion.addProperty('json', json);
  chai.Assertion.addMethod('jsonSchema', jsonSchema);
  chai.Assertion.addMethod('jsonBody', jsonBody);

  uncountedExpect = chai.expect;
  const expect = (value: unknown, message?: string) => {
    if (!isInTest()) bareExpects += 1;
    return new chai.Assertion(value, message);
  };
  chai.expect = Object.assign(expect, { fail: uncountedExpect.fail });
  return { expect, assert: chai.assert };
}

export function warnOfBareExpects(): void {
  if (bareExpects === 0) return;
  const calls = bareExpects === 1 ? '1 expect() ran outside test() and was' : `${bareExpects} expect() calls ran outside test() and were`;
  tell('warn', `${calls} not recorded; wrap each as test("name", () => { expect(…) })`);
}

function json(this: Subject): void {
  this.assert(isPlain(this._obj), 'expected #{this} to be JSON', 'expected #{this} not to be JSON');
}

function jsonSchema(this: Subject, schema: { $schema?: string }, options?: object): void {
  if (schema?.$schema && !DRAFT_7.test(schema.$schema)) {
    throw new chai.AssertionError(`Unsupported JSON Schema version: "${schema.$schema}"; use draft-07, or remove $schema`);
  }
  const errors = !options && surelyMatches(schema, this._obj) ? null : schemaErrors(schema, this._obj, options);
  this.assert(
    errors === null,
    `expected #{this} to match JSON schema: ${describeErrors(errors ?? [])}`,
    'expected #{this} to not match JSON schema',
  );
}

/** Writes each error as `pointer: message`. */
function describeErrors(errors: ErrorObject[]): string {
  const shown = errors.slice(0, MAX_SCHEMA_ERRORS).map(({ instancePath, keyword, message, params }) => {
    // Ajv's messages for these keywords leave out the one fact that a reader needs.
    const detail: unknown = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
    return `${instancePath || '/'}: ${message ?? keyword}${detail === undefined ? '' : ` (${stringify(detail)})`}`;
  });
  if (errors.length > shown.length) shown.push(`and ${errors.length - shown.length} more`);
  return shown.join('; ');
}

function schemaErrors(schema: object, value: unknown, options?: object): ErrorObject[] | null {
  let validate;
  try {
    // A new Ajv compiles each schema, so that two schemas may have the same `$id`.
    validate = newAjv(options).compile(schema);
  } catch (error) {
    throw new chai.AssertionError(`JSON schema compile error: ${messageOf(error)}`);
  }
  return validate(value) ? null : (validate.errors ?? []);
}

function jsonBody(this: Subject, ...given: unknown[]): void {
  const check = (holds: boolean, claim: string, expected?: unknown, actual?: unknown) =>
    this.assert(holds, `expected #{this} to ${claim}`, `expected #{this} to not ${claim}`, expected, actual);
  const [first, wanted] = given;
  if (given.length === 0) return check(isObject(this._obj), 'be a JSON body');
  if (isObject(first)) return check(chai.util.eql(this._obj, first), 'deeply equal #{exp}', first, this._obj);
  const found = follow(this._obj, String(first));
  if (given.length === 1) return check(found !== undefined, `have nested property '${first}'`);
  const holds = found !== undefined && chai.util.eql(found.value, wanted);
  check(holds, `have nested property '${first}' equal to #{exp}`, wanted, found?.value);
}
