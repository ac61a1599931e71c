// `postman`, `responseBody` and the other globals of Postman's older API.
import { currentCookies } from './http/cookies';
import { currentRequest } from './http/current-request';
import { PropertyList, Row } from './http/list';
import { type Response, hasResponse } from './http/response';
import { pm } from './pm';
import { perExecution } from './script/execution';
import { setNextRequest } from './script/flow';
import { legacyTests } from './script/tests';
import { type Scope, environment, globals, iterationData } from './variables/scopes';

type Values = Record<string, unknown>;

/** Returns an object in which a name is also found under another spelling. */
function withSpelling(values: Values, respell: (name: string) => string): Values {
  const keyOf = (name: string | symbol) => (typeof name === 'string' && !(name in values) ? respell(name) : name);
  return new Proxy(values, {
    get: (_, name) => Reflect.get(values, keyOf(name)),
    has: (_, name) => Reflect.has(values, keyOf(name)),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(values, keyOf(name)),
  });
}

/** The object of a scope is a copy, which only the old setters keep up to date. */
function legacyScope(scope: Scope) {
  const copy = perExecution(() => scope.toObject());
  const unset = (name: string) => {
    delete copy()[name];
    scope.unset(name);
  };
  return {
    copy,
    unset,
    clear: () => Object.keys(scope.toObject()).forEach(unset),
    set(name: string, given: unknown): void {
      const value = given || given === false ? String(given) : given;
      copy()[name] = value;
      scope.set(name, value);
    },
  };
}

const [oldEnvironment, oldGlobals] = [legacyScope(environment), legacyScope(globals)];

const postman = {
  setNextRequest,
  getEnvironmentVariable: environment.get,
  setEnvironmentVariable: oldEnvironment.set,
  clearEnvironmentVariable: oldEnvironment.unset,
  clearEnvironmentVariables: oldEnvironment.clear,
  getGlobalVariable: globals.get,
  setGlobalVariable: oldGlobals.set,
  clearGlobalVariable: oldGlobals.unset,
  clearGlobalVariables: oldGlobals.clear,
};

function legacyRequest(): object {
  const { method, url, headers, body, description } = currentRequest();
  const fields = body?.fields();
  const data = fields ? new PropertyList(Row, fields).toObject() : body?.raw || {};
  return { id: pm.info.requestId, name: pm.info.requestName, description: description?.content, headers: headers.toObject(true), method, url: url.toString(), data };
}

function responseGlobals(response: () => Response): Record<string, () => unknown> {
  const getResponseHeader = (name: unknown) => response().headers.get(name);
  return {
    postman: () => ({ ...postman, getResponseHeader, getResponseCookie: (name: unknown) => currentCookies().one(name) }),
    responseBody: () => response().text(),
    responseCode: () => response().details(),
    responseTime: () => response().responseTime,
    responseCookies: currentCookies,
    // Bruno gives the names of headers in lower case.
    responseHeaders: () => withSpelling(Object.fromEntries(response().headers.all().map(({ key, value }) => [key, value])), (name) => name.toLowerCase()),
  };
}

/** Returns the function that makes each of the old globals. */
export function legacyGlobals(response: () => Response | undefined): Record<string, () => unknown> {
  return {
    postman: () => postman,
    tests: legacyTests,
    environment: oldEnvironment.copy,
    globals: oldGlobals.copy,
    data: iterationData.toObject,
    iteration: () => pm.info.iteration,
    request: legacyRequest,
    ...(hasResponse() && responseGlobals(() => response()!)),
  };
}
