// The assertions that Postman adds to chai, such as `pm.response.to.have.status(200)`.
import type { Subject } from '../../globals/expect';
import { Request } from '../http/request';
import { Response } from '../http/response';
import { type Overrides, override, without } from '../script/overrides';
import { follow, isObject, mapValues, sameName, tagOf } from '../values';
import { type OldOptions, oldAjv } from './ajv';
import { chai } from './chai';

type Check = (subject: Subject, ...given: never[]) => void;

const STATUS_CLASSES = { info: [1], success: [2], redirection: [3], clientError: [4], serverError: [5], error: [4, 5] };

/** Each of these words demands a status code and this reason. In newman too, `notAcceptable` wants one that no server sends. */
const STATUSES: Record<string, [number, string]> = {
  ok: [200, 'OK'], accepted: [202, 'Accepted'], withoutContent: [204, 'No Content'], badRequest: [400, 'Bad Request'],
  unauthorized: [401, 'Unauthorized'], unauthorised: [401, 'Unauthorised'], forbidden: [403, 'Forbidden'],
  notFound: [404, 'Not Found'], notAcceptable: [406, 'Acceptable'], rateLimited: [429, 'Too Many Requests'],
};

/** Bruno adds these assertions on text. In Postman, a test that uses one fails. */
const ONLY_IN_BRUNO = [
  'startsWith', 'startWith', 'endsWith', 'endWith', 'equalIgnoreCase', 'equalIgnoreSpaces', 'containIgnoreSpaces',
  'containIgnoreCase', 'singleLine', 'reverseOf', 'palindrome', 'entriesCount', 'indexOf',
];

/** Asserts a claim such as "have status 200", or its opposite after `not`. */
function claim(subject: Subject, holds: boolean, text: string, expected?: unknown, actual?: unknown): void {
  const what = subject._obj instanceof Response ? 'response' : subject._obj instanceof Request ? 'request' : '#{this}';
  const instead = actual === undefined ? '' : ' but got #{act}';
  subject.assert(holds, `expected ${what} to ${text}${instead}`, `expected ${what} to not ${text}`, expected, actual);
}

function responseOf({ _obj: value }: Subject): Response {
  chai().expect(value instanceof Response, 'the value must be a response').to.equal(true);
  return value as Response;
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

const isEqual = (one: unknown, other: unknown) => succeeds(() => chai().expect(one).to.eql(other));
const jsonOf = (response: Response) => (succeeds(() => response.json()) ? response.json() : undefined);

const statusCode = (subject: Subject, wanted: unknown) =>
  claim(subject, responseOf(subject).code === Number(wanted), 'have status code #{exp}', Number(wanted), responseOf(subject).code);
const statusReason = (subject: Subject, wanted: unknown) =>
  claim(subject, responseOf(subject).status === wanted, 'have status reason #{exp}', wanted, responseOf(subject).status);
const withBody = (subject: Subject) => claim(subject, responseOf(subject).text() !== '', 'have a body');
const json = (subject: Subject) => claim(subject, jsonOf(responseOf(subject)) !== undefined, 'have a JSON body');

function statusClass(subject: Subject, classes: number[]): void {
  const { code } = responseOf(subject);
  chai().expect(code).to.be.a('number');
  claim(subject, classes.includes(Math.floor(code! / 100)), `have a status code of ${classes.join('XX or ')}XX`, undefined, code);
}

function namedStatus(subject: Subject, [code, reason]: [number, string]): void {
  const { status } = responseOf(subject);
  claim(subject, sameName(status, reason), 'have status reason #{exp}', reason, status);
  statusCode(subject, code);
}

const PROPERTIES: Record<string, Check> = {
  ...mapValues(STATUS_CLASSES, (classes) => (subject: Subject) => statusClass(subject, classes)),
  ...mapValues(STATUSES, (status) => (subject: Subject) => namedStatus(subject, status)),
  ok: (subject) => (subject._obj instanceof Response ? namedStatus(subject, STATUSES.ok!) : claim(subject, Boolean(subject._obj), 'be truthy')),
  withBody,
  json,
  postmanRequest: (subject) => claim(subject, subject._obj instanceof Request, 'be a request'),
  postmanResponse: (subject) => claim(subject, subject._obj instanceof Response, 'be a response'),
  postmanRequestOrResponse: (subject) => claim(subject, subject._obj instanceof Request || subject._obj instanceof Response, 'be a request or a response'),
};

const METHODS: Record<string, Check> = {
  statusCode,
  statusReason: (subject, wanted: unknown) => statusReason(subject, String(wanted)),
  statusCodeClass: (subject, wanted: number) => statusClass(subject, [wanted]),
  status: (subject, wanted: unknown) => (typeof wanted === 'number' ? statusCode : statusReason)(subject, wanted),
  header(subject, key: string, ...wanted: unknown[]) {
    const { headers } = subject._obj instanceof Request ? subject._obj : responseOf(subject);
    claim(subject, headers.has(key), 'have the header #{exp}', key);
    if (wanted.length > 0) claim(subject, headers.one(key)!.value === wanted[0], `have '${key}' equal to #{exp}`, wanted[0], headers.get(key));
  },
  body(subject, ...given: unknown[]) {
    const [response, [wanted]] = [responseOf(subject), given];
    if (given.length === 0) return withBody(subject);
    if (tagOf(wanted) === 'RegExp') return claim(subject, (wanted as RegExp).test(response.text()), 'have a body that matches #{exp}', wanted, response.text());
    const body = tagOf(wanted) === 'Object' ? jsonOf(response) : response.text();
    claim(subject, isEqual(body, wanted), 'have the body #{exp}', wanted, body);
  },
  jsonBody(subject, ...given: unknown[]) {
    const [body, [path, wanted]] = [jsonOf(responseOf(subject)), given];
    if (given.length === 0) return json(subject);
    // Postman checks nothing if the path is not text.
    if (typeof path !== 'string') return;
    // A key that is spelled like the whole path comes first.
    const found = isObject(body) && Object.hasOwn(body, path) ? { value: body[path] } : path ? follow(body, path) : undefined;
    claim(subject, found !== undefined, 'have #{exp} in its JSON body', path);
    if (given.length > 1) claim(subject, isEqual(found?.value, wanted), `have '${path}' equal to #{exp}`, wanted, found?.value);
  },
  jsonSchema(subject, schema: object, options?: OldOptions) {
    chai().expect(schema).to.be.an('object');
    const ajv = oldAjv()({ allErrors: true, ...options });
    const isValid = ajv.validate(schema, subject._obj instanceof Response ? subject._obj.json() : subject._obj);
    claim(subject, isValid, `match the schema${isValid ? '' : `: ${ajv.errorsText()}`}`);
  },
};

/** These words turn the subject into a number, and may also be called with the number that is wanted. */
const MEASURES: Record<string, (response: Response) => unknown> = {
  responseTime: (response) => response.responseTime,
  responseSize: (response) => response.size().total,
};

const overrides: Overrides = {
  ...without(ONLY_IN_BRUNO),
  ...mapValues(PROPERTIES, (check) => ({
    get(this: Subject) {
      check(this);
      return this;
    },
  })),
  ...mapValues(METHODS, (check) => ({
    writable: true,
    value(this: Subject, ...given: never[]) {
      check(this, ...given);
      return this;
    },
  })),
  ...mapValues(MEASURES, (measure) => ({
    get(this: Subject & Chai.Assertion) {
      this._obj = measure(responseOf(this));
      const call = (...wanted: unknown[]) => (wanted.length > 0 ? this.equal(wanted[0]) : this);
      return new Proxy(call, { get: (_, name) => Reflect.get(this, name) });
    },
  })),
};

/** Gives chai Postman's assertions in place of Bruno's, and returns the function that undoes this. */
export const installAssertions = (): (() => void) => override(chai().Assertion.prototype, overrides);
