// The `pm` object. Its members follow the script that is running, except that each script keeps its own `response`.
import { bru, req, res } from './bruno';
import { currentCookies } from './http/cookies';
import { currentRequest } from './http/current-request';
import type { Response } from './http/response';
import { sendRequest } from './http/send';
import { chai } from './libraries/chai';
import { requirePackage } from './libraries/require';
import { requestFacts } from './request-facts';
import { execution } from './script/execution';
import { location, requestName, setNextRequest, skipRequest } from './script/flow';
import { runTest, testCount } from './script/tests';
import { collectionVariables, environment, globals, iterationData, variables } from './variables/scopes';
import type { Callback } from './values';

/** Lets an assertion begin at the value itself, as in `pm.response.to.be.ok`. */
function withAssertions<T extends object>(value: T): T {
  return Object.defineProperty(value, 'to', { get: () => chai().expect(value).to, configurable: true });
}

const currentPm = (): unknown => Reflect.get(globalThis, 'pm');

function test(name: unknown, body?: Callback): unknown {
  runTest(name, body);
  return currentPm();
}

/** Bruno has no skipped tests, so none is recorded. */
test.skip = (): unknown => {
  testCount().started += 1;
  return currentPm();
};
test.index = (): number => testCount().started;

function info() {
  const { iterationIndex: iteration = 0, totalIterations: iterationCount = 1 } = bru.runner;
  // If the export has no id, the name in Bruno serves as one, since `setNextRequest` takes either.
  const requestId = requestFacts().id ?? req.getName();
  return { eventName: res ? 'test' : 'prerequest', iteration, iterationCount, requestName: requestName(), requestId };
}

export const pm = {
  variables,
  environment,
  collectionVariables,
  globals,
  iterationData,
  test,
  expect: chai().expect,
  require: requirePackage,
  sendRequest: (request: unknown, callback?: Callback): unknown => sendRequest(request, callback) ?? currentPm(),
  visualizer: { set: () => {}, clear: () => {} },
  execution: {
    setNextRequest,
    skipRequest,
    get location() {
      return location();
    },
  },
  get info() {
    return execution.reads.recall('pm.info', info);
  },
  get request() {
    return withAssertions(currentRequest());
  },
  get cookies() {
    return currentCookies();
  },
};

// As in Postman, an assignment to a member such as `pm.environment` has no effect.
for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(pm))) {
  if ('value' in member) Object.defineProperty(pm, name, { writable: false });
}

/** As in Postman, a helper that does not take `pm` as an argument sees the response of the script that defined it. */
export function pmWith(readResponse: () => Response | undefined): object {
  const get = () => {
    const response = readResponse();
    return response && withAssertions(response);
  };
  return Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(pm), response: { get, enumerable: true } });
}
