// Collections that build requests, change them and send their own.
import { collection, raw, request, values } from './build.js';

const form = (mode, fields) => ({ mode, [mode]: Object.entries(fields).map(([key, value]) => ({ key, value })) });
const post = (name, body, more) => request(name, '/echo', { method: 'POST', body, ...more });
const order = { host: ['{{api}}'], path: ['orders', ':id.json'], query: [{ key: 'a', value: '1' }, { key: 'a', value: '{{word}}' }], variable: [{ key: 'id', value: '8' }] };

export const readingTheRequest = {
  collection: collection([request('order', order, {
    method: 'PUT',
    header: [{ key: 'X-One', value: '{{word}}' }],
    body: raw('{"w": "{{word}}"}', 'json'),
    before: values(`
      [pm.request.url.toString(), pm.request.url.host, pm.request.url.path, pm.request.url.getPath(), pm.request.url.getPathWithQuery()]
      [pm.request.url.query.toObject(), pm.request.url.query.get("a"), pm.request.url.query.count(), pm.request.url.variables.get("id")]
      [pm.request.headers.toObject(), pm.request.headers.has("x-one"), pm.request.headers.has("Content-Type"), pm.request.getHeaders()]
      [pm.request.method, pm.request.name, pm.request.body.mode, pm.request.body.raw, pm.request.body.isEmpty(), pm.request.body.options]
      [request.url, request.method, request.name, request.data, request.headers]
      [pm.info.eventName, pm.info.requestName, pm.info.iteration, pm.info.iterationCount, typeof pm.response, typeof responseBody]
    `),
    after: values(`
      [pm.request.url.toString(), pm.request.url.getHost(), pm.request.url.getRemote(), pm.request.url.protocol, pm.request.url.path]
      [pm.request.headers.get("x-one"), pm.request.headers.get("Content-Type"), JSON.parse(pm.request.body), JSON.parse(request.data)]
    `),
  }),
  post('form', form('urlencoded', { a: 'x y', b: '{{word}}' }), {
    before: values('[pm.request.body.urlencoded.toObject(), request.data]'),
    after: values('[pm.request.body.urlencoded.toObject(), request.data]'),
  })], { variable: [{ key: 'word', value: 'tea' }] }),
};

export const changingTheRequest = {
  collection: collection([
    request('query', '/echo?old=1&keep=2', {
      before: `pm.request.removeQueryParams("old");
        pm.request.url.query.add({ key: "a", value: "x&y" });
        pm.request.url.query.upsert({ key: "keep", value: "{{two words}}" });
        pm.request.url.addQueryParams("b=2&c");
        pm.request.url.query.one("b").disabled = true;
        pm.request.url.path.push("deeper");`,
    }),
    request('path variable', order, { before: 'pm.request.url.variables.one("id").value = "9";' }),
    request('whole URL', '/old', { before: 'pm.request.url = pm.variables.get("api") + "/new?x=1"; pm.request.method = "DELETE";' }),
    request('headers', '/echo', {
      header: [{ key: 'X-Gone', value: '1' }, { key: 'X-Twice', value: '1' }, { key: 'X-Changed', value: '1' }],
      before: `pm.request.headers.remove("x-gone");
        pm.request.headers.add({ key: "X-Twice", value: 2 });
        pm.request.headers.add("X-Text: 3");
        pm.request.headers.add("4", "X-Reversed");
        pm.request.headers.upsert({ key: "x-changed", value: "{{two words}}" });`,
    }),
    request('auth', '/echo', { before: 'pm.request.authorizeUsing("basic", [{ key: "username", value: "ann" }, { key: "password", value: "{{two words}}" }]);' }),
    post('raw', raw('{"a": 1}', 'json'), { before: 'pm.request.body.raw = pm.request.body.raw.replace("1", "12345678901234567890");' }),
    post('raw object', raw('{}', 'json'), { before: 'pm.request.body.raw = { a: [1] };' }),
    post('from nothing', undefined, { before: 'pm.request.body = { mode: "raw", raw: "<a/>", options: { raw: { language: "xml" } } };' }),
    post('to a form', raw('{}', 'json'), { before: 'pm.request.body.update({ mode: "urlencoded", urlencoded: [{ key: "a", value: "1" }] });' }),
    post('form', form('urlencoded', { a: '1', b: '2' }), { before: 'pm.request.body.urlencoded.remove("a"); pm.request.body.urlencoded.add({ key: "c", value: "3" });' }),
    post('multipart', form('formdata', { a: '1' }), { before: 'pm.request.body.formdata.add({ key: "b", value: "2" });' }),
    post('GraphQL', { mode: 'graphql', graphql: { query: '{ a }', variables: '{"n":1}' } }, { before: `pm.request.body.graphql.variables = '{"n":2}';` }),
  ], { variable: [{ key: 'two words', value: 'tea' }, { key: 'word', value: 'tea' }] }),
};

export const filling = {
  collection: collection([
    request('lists', '/echo?set={{set}}&saved={{saved}}&none={{none}}', { before: 'pm.environment.set("set", [3, "a", [4]]); pm.environment.set("none", undefined);' }),
    request('a list from an earlier request', '/echo?set={{set}}', { after: values('[pm.environment.get("set"), pm.variables.get("saved")]') }),
    post('form names', form('urlencoded', { '{{field}}': '1' })),
    post('multipart names', form('formdata', { 'a[{{field}}]': '{{field}}' })),
    post('nested names', raw('{"a":{"b":{{of_{{field}}}}}}', 'json'), { header: [{ key: 'X-Nested', value: '{{of_{{field}}}}' }] }),
    request('names that are not ASCII', '/echo?a={{größe}}&b={{user 1}}', { before: 'pm.environment.set("größe", "9"); pm.globals.set("user " + 1, "ann");' }),
    request('extension', order),
    request('spaces', { ...order, path: [':id'], query: [{ key: 'q', value: 'a ' }], variable: [{ key: 'id', value: '  ' }] }),
    request('no token', '/echo', { auth: { type: 'bearer', bearer: [{ key: 'token', value: '' }] } }),
    { ...post('no content type', raw('{}', 'json')), protocolProfileBehavior: { disabledSystemHeaders: { 'content-type': true } } },
  ], { variable: [{ key: 'field', value: 'size' }, { key: 'of_size', value: '7' }, { key: 'saved', value: [1, 2] }, { key: 'word', value: 'tea' }] }),
};

export const sendRequest = {
  collection: collection([request('forms', '/last', {
    before: `const api = pm.variables.get("api"), url = api + "/echo", method = "POST";
      const all = [
        url.replace("http://", ""),
        { url: url + "?unfilled={{api}}", header: "X-A: 1\\nX-B: 2" },
        { url: { host: api.split("//")[1].split(":")[0], port: api.split(":")[2], path: ["a", ":id"], query: [{ key: "q", value: "a b" }], variable: [{ key: "id", value: "1" }] } },
        { url, headers: { "X-Misspelled": "1" }, header: [{ key: "X-A", value: "1" }, { key: "X-Off", value: "1", disabled: true }] },
        { url, method: "put", body: '{"id":12345678901234567890}', header: { "Content-Type": "application/json" } },
        { url, method, body: { mode: "raw", raw: "text" }, header: { "X-None": undefined, "X-Number": 1 } },
        { url, method, body: { mode: "raw", raw: { a: 1 }, options: { raw: { language: "json" } } } },
        { url, method, body: { mode: "urlencoded", urlencoded: [{ key: "a b", value: "1+1" }, { key: "n", value: 2 }] } },
        { url, method, body: { mode: "urlencoded", urlencoded: "a=1&b=2" } },
        { url, method, body: { mode: "formdata", formdata: [{ key: "a", value: "1" }] } },
        { url, method, body: { mode: "graphql", graphql: { query: "{ a }", variables: '{"n":1}' } } },
        { url, body: "even a GET has its body" },
        { url, auth: { type: "basic", basic: [{ key: "username", value: "ann" }, { key: "password", value: "pw" }] } },
        { url, auth: { type: "bearer", bearer: { token: "t" } } },
        { url, auth: { type: "apikey", apikey: [{ key: "key", value: "k" }, { key: "value", value: "v" }, { key: "in", value: "query" }] } },
        new (require("postman-collection").Request)({ url, method: "DELETE" }),
        api + "/gone", api + "/page", api + "/moved", api + "/user",
      ];
      (function next() {
        if (all.length) pm.sendRequest(all.shift(), (error, reply) => {
          pm.test([error, reply.code, reply.status, reply.headers.get("Content-Type"), typeof reply.responseTime].join());
          pm.test("is ok", () => pm.expect(reply).to.be.ok);
          pm.test("is JSON", () => reply.json());
          if (!all.length) pm.test(reply.text());
          next();
        });
      })();`,
    after: `pm.sendRequest(pm.request, () => pm.sendRequest(pm.variables.get("api") + "/drop", (error, reply) => pm.test("dropped " + reply.code, () => pm.expect(error).to.be.null)));`,
  })]),
};
