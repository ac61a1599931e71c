// The `pm` object. There is one for all scripts of a phase, and its members follow the script that is running.
import { bru, req, res } from './bruno';
import { currentCookies } from './http/cookies';
import { currentRequest } from './http/current-request';
import { currentResponse } from './http/response';
import { sendRequest } from './http/send';
import { chai } from './libraries/chai';
import { requirePackage } from './libraries/require';
import { location, setNextRequest, skipRequest } from './script/flow';
import { runTest, testCount } from './script/tests';
import { collectionVariables, environment, globals, iterationData, variables } from './variables/scopes';
import type { Callback } from './values';

/** Lets an assertion begin at the value itself, as in `pm.response.to.be.ok`. */
function withAssertions<T extends object>(value: T): T {
  return Object.defineProperty(value, 'to', { get: () => chai().expect(value).to, configurable: true });
}

function test(name: unknown, body?: Callback): unknown {
  runTest(name, body);
  return pm;
}

/** Bruno has no skipped tests, so none is recorded. */
test.skip = (): unknown => {
  testCount().started += 1;
  return pm;
};
test.index = (): number => testCount().started;

export const pm = {
  variables,
  environment,
  collectionVariables,
  globals,
  iterationData,
  test,
  expect: chai().expect,
  require: requirePackage,
  sendRequest: (request: unknown, callback?: Callback): unknown => sendRequest(request, callback) ?? pm,
  visualizer: { set: () => {}, clear: () => {} },
  execution: {
    setNextRequest,
    skipRequest,
    get location() {
      return location();
    },
  },
  get info() {
    const { iterationIndex: iteration = 0, totalIterations: iterationCount = 1 } = bru.runner;
    // Bruno's requests have no id. The name serves as one, since `setNextRequest` takes either.
    return { eventName: res ? 'test' : 'prerequest', iteration, iterationCount, requestName: req.getName(), requestId: req.getName() };
  },
  get request() {
    return withAssertions(currentRequest());
  },
  get response() {
    const response = currentResponse();
    return response && withAssertions(response);
  },
  get cookies() {
    return currentCookies();
  },
};

// As in Postman, an assignment to a member such as `pm.environment` has no effect.
for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(pm))) {
  if ('value' in member) Object.defineProperty(pm, name, { writable: false });
}
