// Collections in which Bruno's own rules would send another request than Postman's, or pass a test that Postman fails.
import { checks, collection, folder, raw, request, values } from './build.js';

const fields = (object) => Object.entries(object).map(([key, value]) => ({ key, value }));
const form = (mode, object) => ({ mode, [mode]: fields(object) });
const typed = (value) => [{ key: 'Content-Type', value }];
const post = (name, body, more) => request(name, '/echo', { method: 'POST', body, ...more });
const auth = (type, object) => ({ type, [type]: fields(object) });
const COMMENTED = '{"a":"//b"/* c */}';

export const contentTypesAndComments = {
  collection: collection([
    post('stale type', form('urlencoded', { a: '1' }), { header: typed('application/json') }),
    post('type of the other form', form('formdata', { a: '1' }), { header: typed('application/x-www-form-urlencoded') }),
    post('type from a script', form('urlencoded', { a: '1' }), { before: 'pm.request.headers.upsert({ key: "Content-Type", value: "application/json" });' }),
    post('form from a script', raw('{}'), { header: typed('application/json'), before: 'pm.request.body.update({ mode: "urlencoded", urlencoded: "a=1" });' }),
    post('comments in JSON', raw(COMMENTED, 'json'), { header: typed('text/plain') }),
    post('comments from a script', raw('{}', 'json'), {
      before: `pm.request.body.raw = '${COMMENTED}';`,
      after: `const send = (body, then) => pm.sendRequest({ url: pm.variables.get("api") + "/echo", method: "POST", header: { "Content-Type": "application/json" }, body }, then);
        send({ mode: "urlencoded", urlencoded: "a=1" }, () => send('${COMMENTED}', () =>
          send({ mode: "graphql", graphql: { query: "{ a }", variables: '{"id":12345678901234567890}' } }, () => {})));`,
    }),
  ]),
};

export const pruning = {
  collection: collection([
    request('PURGE', '/echo', { method: 'PURGE', body: raw('a') }),
    request('GET to POST', '/echo', { body: raw('a'), before: 'pm.request.method = "POST";' }),
    request('GET that is given a body', '/echo', { before: 'pm.request.body = { mode: "raw", raw: "a" };' }),
    request('GET whose body is read', '/echo', { body: raw('a'), before: values('pm.request.body.raw') }),
    post('POST to GET', raw('a'), { before: 'pm.request.method = "GET";' }),
  ]),
};

export const credentials = {
  collection: collection([
    request('stored token', '/echo', { auth: auth('oauth2', { accessToken: '{{token}}', authUrl: '{{api}}/never', accessTokenUrl: '{{api}}/never' }) }),
    request('other prefix', '/echo', { auth: auth('oauth2', { accessToken: 'abc', headerPrefix: 'Token' }) }),
    request('no prefix', '/echo', { auth: auth('oauth2', { accessToken: 'abc', headerPrefix: '' }) }),
    request('no token', '/echo', {
      auth: auth('oauth2', { addTokenTo: 'header' }),
      after: `const send = (oauth2, then) => pm.sendRequest({ url: pm.variables.get("api") + "/echo", auth: { type: "oauth2", oauth2 } }, then);
        send({ accessToken: "" }, () => send({ accessToken: "abc", headerPrefix: "" }, () => {}));`,
    }),
    request('retry', '/echo', {
      auth: auth('basic', { username: 'ann', password: 'pw' }),
      after: `${values('pm.request.auth.basic.get("username")')} pm.sendRequest(pm.request, () => {});`,
    }),
    request('bearer beats a header', '/echo', {
      auth: auth('bearer', { token: '{{token}}' }),
      before: `${values('[pm.request.headers.has("Authorization"), pm.request.auth.bearer.get("token")]')}
        pm.request.headers.upsert({ key: "Authorization", value: "mine" });`,
    }),
    request('an empty bearer does not', '/echo', { auth: auth('bearer', { token: '{{empty}}' }), before: 'pm.request.headers.upsert({ key: "Authorization", value: "mine" });' }),
    request('bearer taken off', '/echo', { auth: auth('bearer', { token: 'abc' }), before: 'pm.request.authorizeUsing("noauth");' }),
  ], { variable: fields({ token: 'made-up', empty: '' }) }),
};

/** Bruno's CLI quotes a JSON body that does not parse, and adds no API key to a URL that begins with a placeholder. */
export const whatBrunosCliChanges = {
  onlyHere: true,
  collection: collection([
    post('comments in text', raw(COMMENTED, 'text'), { header: typed('application/json') }),
    request('token in the query', '/echo', { auth: auth('oauth2', { accessToken: 'abc', addTokenTo: 'queryParams' }) }),
  ]),
};

export const disabledRows = {
  collection: collection([request('rows', { host: ['{{api}}'], path: ['echo'], query: [{ key: 'debug', value: '{{word}}', disabled: true }, { key: 'a', value: '1' }] }, {
    method: 'POST',
    description: 'About {{word}}',
    header: [{ key: 'X-Off', value: '1', disabled: true }],
    body: { mode: 'urlencoded', urlencoded: [{ key: 'a', value: '1' }, { key: 'off', value: '2', disabled: true }] },
    before: `${values('[pm.request.url.query.toObject(), pm.request.headers.count(), pm.request.body.urlencoded.count(), String(pm.request.description)]')}
      for (const list of [pm.request.url.query, pm.request.headers, pm.request.body.urlencoded]) list.each((row) => { row.disabled = false; });`,
  })], { variable: fields({ word: 'tea' }) }),
};

export const columnsWithSpaces = {
  rows: [{ 'first name': 'ann' }, { 'first name': 'bob' }],
  collection: collection([request('row', '/echo?name={{first name}}', {
    after: values('[pm.iterationData.get("first name"), pm.variables.get("first name"), data, pm.iterationData.toObject()]'),
  })]),
};

export const namesAndValues = {
  environment: { values: fields({ '@id': '7', 'base url': 'b', none: null }) },
  collection: collection([
    { ...folder('with a variable', [request('set', '/echo?id={{id}}&a={{$token}}&b={{id (old)}}&c={{@id}}&d={{none}}&e={{made}}', {
      before: `pm.environment.set("id", "9"); pm.environment.set("made", "{{base url}}/x"); pm.globals.set("größe 1", 1);
        pm.environment.set("hidden", "environment"); pm.variables.set("hidden", undefined);
        pm.collectionVariables.unset("typed"); pm.environment.set("cast", "5", "number");`,
      after: 'pm.collectionVariables.set("typed", 5);',
    })]), variable: fields({ id: '1' }) },
    request('get', '/echo/{{hidden}}', {
      after: values(`
        [pm.environment.get("made"), pm.environment.get("none"), pm.environment.toObject()["base url"], environment["@id"], pm.globals.toObject()]
        [typeof pm.variables.get("hidden"), pm.variables.has("hidden"), pm.collectionVariables.get("typed"), pm.environment.get("cast")]
        (pm.environment.values.remove("made"), pm.environment.has("made"))
        (pm.globals.syncVariablesFrom({ a: 1 }), pm.globals.syncVariablesTo())
      `),
    }),
  ], { variable: [...fields({ $token: 't', 'id (old)': '3' }), { key: 'typed', value: '1', type: 'string' }] }),
};

const again = (target) => `pm.variables.set("n", (pm.variables.get("n") || 0) + 1); if (pm.variables.get("n") % 2) postman.setNextRequest(${target});`;

export const repeatedNames = {
  collection: collection([
    folder('one', [request('Poll', '/one', { after: `${values('pm.info.requestName')} ${again('pm.info.requestId')}` }), request('Idle', '/idle-one')]),
    folder('two', [
      request('Poll', '/two', { after: again('request.name') }),
      request('Pay', '/pay', { id: 'pay-1', after: `${values('pm.info.requestId')} postman.setNextRequest("Idle");` }),
      request('passed over', '/passed-over'),
      request('Idle', '/idle-two', { after: 'postman.setNextRequest("no such " + "request");' }),
      request('never', '/never'),
    ]),
  ]),
};

export const whatHelpersRemember = {
  collection: collection([
    request('first', '/user', {
      before: `tv4.addSchema("user", { required: ["missing"] }); tv4.addFormat("never", () => "no");
        URL = pm.variables.get("api"); crypto = require("crypto-js");
        early = { code: () => pm.response.code, codeOf: (pm) => pm.response.code };`,
      after: `const first = pm.response.json(), stage = pm.environment.get("stage"), name = pm.info.requestName, firstBody = responseBody;
        pm.environment.set("stage", "later");
        same = () => pm.expect(pm.response.json()).to.eql(first);
        remembered = () => [typeof stage, name, firstBody.length > 30];
        oldCheck = () => { tests["code " + responseCode.code] = true; };`,
    }),
    request('second', '/gone', {
      after: `pm.test("same", () => same()); oldCheck();
        ${values(`
          [remembered(), URL === pm.variables.get("api"), crypto.MD5("a").toString(), require("uuid").v4().length]
          early.code()
          early.codeOf(pm)
          [tv4.validate({}, { $ref: "user" }), tv4.validate("a", { format: "never" })]
        `)}
        pm.sendRequest(URL + "/side", () => {});`,
    }),
  ]),
};

export const testsThatMustFail = {
  collection: collection([request('refused', '/refused', {
    after: `${checks(`
      pm.response.to.be.notAcceptable
      pm.response.to.have.jsonBody("")
      require("jsonwebtoken")
      console.table([1])
    `)}
    pm.test("fails after done", (done) => { done(); pm.expect(1).to.equal(2); });
    ${values(`
      new (require("postman-collection").Response)({ code: 200, header: [{ key: "A", value: "1" }], body: '{"a":1}' }).json()
      [pm.response.encoding(), new (require("postman-collection").Url)("HTTPS://A.test:443/b?c").getOAuth1BaseUrl()]
      [new Date(2001, 0, 5, 4, 7, 8).toLocaleString(), new Date(2001, 0, 5, 12).toLocaleTimeString("en-US"), (-1234567.5).toLocaleString()]
    `)}`,
  })], { after: 'const location = pm.response.headers.get("Location"); pm.environment.set("id", "" + location.split("/").pop());' }),
};

export const oldLodash = {
  needsNode: true,
  collection: collection([request('lodash', '/echo', {
    before: '_.mixin({ twice: (n) => n * 2 }); _.note = "kept";',
    after: values(`
      [_.twice(2), _.note]
      Object.keys(_).filter((name) => typeof _[name] === "function" && name !== "_").length
      _([1]).uniqBy().value()
      [_.find([{ id: 1 }, { id: 2 }], "id", 2), _.filter([{ a: 1 }, { a: 2 }], "a", 1), _.map([1], function (n) { return n + this.a; }, { a: 1 })]
    `),
  })]),
};

/** Bruno's safe mode has no collator, and gives no bytes. */
export const orderOfTextsAndBytes = {
  needsBytes: true,
  collection: collection([request('texts', '/echo', {
    after: `${values('["b", "a", "C", "é"].sort((one, other) => one.localeCompare(other))')}
      pm.sendRequest(pm.variables.get("api") + "/latin", (error, reply) => pm.test(reply.stream.toString("hex") + reply.text()));`,
  })]),
};
