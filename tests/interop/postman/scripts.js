// Collections about variables, tests, timers, shared helpers, libraries and the order of a run.
import { checks, collection, folder, request, values } from './build.js';

export const variables = {
  environment: { values: [{ key: 'where', value: 'environment' }, { key: 'base url', value: 'x' }, { key: 'off', value: '1', disabled: true }] },
  collection: collection([
    request('set', '/echo?where={{where}}&n={{n}}', {
      before: `pm.globals.set("where", "global"); pm.globals.set("line", "Hi {{where}}");
        pm.collectionVariables.set("typed", 5); pm.collectionVariables.set("untyped", 5); pm.environment.set("cast", "5", "number");
        postman.setEnvironmentVariable("n", 5); postman.setGlobalVariable("zero", 0);
        const list = []; pm.environment.set("list", list); list.push(1);
        pm.environment.set("object", { a: { b: 1 } }); pm.environment.set("date", new Date(0)); pm.variables.set("local", [1]);
        ${values('[environment.n, environment.list, environment["base url"], pm.environment.get("cast"), pm.environment.get("date") instanceof Date]')}`,
      after: `pm.variables.get("local").push(2); pm.environment.get("object").a.b = 2; pm.variables.set("where", "local");`,
    }),
    request('get', '/echo?where={{where}}', {
      after: values(`
        [pm.variables, pm.environment, pm.collectionVariables, pm.globals, pm.iterationData].map((scope) => scope.get("where"))
        ["typed", "untyped", "n", "zero", "list", "object", "date", "local", "line", "off", "base url"].map((name) => pm.variables.get(name))
        [pm.environment.has("off"), pm.variables.has("typed"), pm.environment.has("typed"), pm.variables.get("constructor")]
        [pm.variables.replaceIn("{{line}} {{none}} {{list}} {{base url}}"), pm.globals.replaceIn("{{line}} {{n}}"), pm.variables.replaceIn({ a: ["{{n}}"] })]
        pm.variables.replaceIn("{{$guid}}").length
        [pm.globals.toObject(), globals.line, pm.environment.name]
        (pm.variables.unset("where"), pm.variables.get("where"))
        (pm.environment.clear(), pm.variables.get("where"))
        (postman.clearGlobalVariables(), [globals, pm.globals.toObject()])
      `),
    }),
  ], { variable: [{ key: 'where', value: 'collection' }, { key: 'typed', value: '1', type: 'string' }] }),
};

export const rowsOfData = {
  rows: [{ id: 1, name: 'ann' }, { id: 2, name: 'bob' }],
  collection: collection([request('row', '/echo?id={{id}}&name={{name}}', {
    before: 'pm.variables.set("name", pm.iterationData.get("name") + "!");',
    after: values('[data, iteration, pm.info.iterationCount, pm.iterationData.toObject(), pm.variables.get("name"), pm.variables.get("id")]'),
  })]),
};

export const testsAndTimers = {
  collection: collection([
    request('kinds of tests', '/user', {
      after: `"use strict";
        pm.test("no body").test("chained", () => {});
        pm.test.skip("skipped", () => pm.expect(1).to.equal(2));
        pm.test("outer", () => { pm.test("inner", () => { throw "text"; }); });
        pm.test("done", (done) => setTimeout(done, 5));
        pm.test("done with an error", (done) => setTimeout(() => done(new Error("late")), 60));
        pm.test("never done", (response) => {});
        pm.test("index " + pm.test.index());
        tests["old"] = responseBody.has("ann") && responseHeaders.hasOwnProperty("Content-Type");
        tests["overwritten"] = true; tests["overwritten"] = postman.getResponseHeader("X-None");`,
    }),
    request('timers', '/echo?state={{state}}', {
      before: `const forever = setTimeout(() => {}, 1e8);
        let n = 0;
        const poll = setInterval(() => {
          if (++n < 3) return;
          clearInterval(poll); clearTimeout(forever);
          Promise.resolve().then(() => setImmediate(() => pm.variables.set("state", "done " + n)));
        }, 5);`,
    }),
    folder('errors', [request('goes on', '/echo?a={{a}}', { before: 'pm.variables.set("a", 1); missing();', after: 'tests.before = true; pm.response.to.be.notFound; tests.after = true;' })], {
      before: 'setTimeout(() => { throw new Error("in a timer"); }, 1);',
      after: 'pm.response.json().a.b;',
    }),
  ]),
};

export const sharedHelpers = {
  collection: collection([
    request('first', '/user', {
      before: `const moment = require("moment");
        year = () => moment.utc(0).year();
        startedAt = new Date(5); count = 1; res = { own: true };
        Promise.resolve().then(() => pm.variables.set("runs", (pm.variables.get("runs") || 0) + 1));
        pm.sendRequest(pm.variables.get("api") + "/once");
        tools.extra = () => "extra"; tools.note = "changed";`,
      after: `${values('[tools.double(2), tools.extra(), tools.note, year(), startedAt.getTime(), ++count, res, "a".shout(), new Counter(2).next()]')}
        tools.isFine(pm); eval(pm.collectionVariables.get("library")); pm.test(fromText());`,
    }),
    request('second', '/user', { after: values('[year(), count, pm.variables.get("runs"), typeof moment, typeof fromText, typeof local, tools.note]') }),
  ], {
    variable: [{ key: 'library', value: 'function fromText() { return pm.response.json().name + require("uuid")().length; }' }],
    before: `var local = 1;
      tools = (function () { const two = 2; return { note: "new", double(n) { return n * two; }, isFine: (pm) => pm.test("fine", () => pm.response.to.be.ok) }; })();
      Counter = class { constructor(n) { this.n = n; } next() { return this.n + 1; } };
      String.prototype.shout = function () { return this.toUpperCase(); };`,
  }),
};

export const orderOfTheRun = {
  collection: collection([
    folder('outer', [
      request('loop', '/loop', { after: 'pm.variables.set("n", (pm.variables.get("n") || 0) + 1); if (pm.variables.get("n") < 3) postman.setNextRequest(pm.info.requestName);' }),
      request('taken back', '/taken-back', { after: 'postman.setNextRequest(null); postman.setNextRequest();' }),
      request('by id', '/by-id', { after: `pm.execution.setNextRequest("id-1"); ${values('[pm.execution.location, pm.execution.location.current]')}` }),
      request('passed over', '/passed-over'),
      request('skipped', '/skipped', { id: 'id-1', before: 'pm.variables.set("a", 1); pm.execution.skipRequest(); pm.variables.set("a", 2);' }),
    ], { before: values('pm.execution.location.current') }),
    request('stop', '/stop?a={{a}}', { after: 'postman.setNextRequest("no such request");' }),
    request('never', '/never'),
  ]),
};

export const commonLibraries = {
  collection: collection([request('libraries', '/user', {
    after: values(`
      [CryptoJS.HmacSHA256("a", "k").toString(CryptoJS.enc.Base64), require("crypto-js").MD5("a").toString()]
      [btoa("ann"), atob("YW5u"), require("btoa")("a"), Buffer.from("é").toString("hex")]
      [require("moment").utc(0).format("YYYY"), require("uuid").v4().length, typeof require("chai").expect]
      [[1, 2].first(), [1, 2].last(), [].isEmpty(), new Date(0).addDays(1).getTime()]
    `),
  })]),
};

export const furtherLibraries = {
  needsNode: true,
  collection: collection([request('libraries', '/page', {
    after: values(`
      [_.pluck([{ a: 1 }], "a"), _.contains([1], 1), _.findWhere([{ a: 1 }], { a: 1 }), _.max([{ a: 1 }, { a: 2 }], "a"), _.rest([1, 2])]
      [_.uniq([{ a: 1 }, { a: 1 }], "a"), _.flatten([[[1]]], true), _.omit({ a: 1, b: null }, _.isNull), _.capitalize("aB"), _.sum([1, 2])]
      [_([{ a: 2 }, { a: 1 }]).sortBy("a").pluck("a").value(), _.chain([1]).any().value(), typeof require("lodash").pluck]
      xml2Json('<a x="1"><b> c </b></a>')
      [require("querystring").parse("a=1&a=2").a, require("url").parse("http://h/a?b=1", true).query.b, require("path").basename("/a/b")]
      [require("util").format("%s:%d", "a", 1), require("punycode").toASCII("ü.de"), new (require("events"))().listenerCount("a")]
      [new (require("string_decoder").StringDecoder)().write(Buffer.from("a")), typeof require("stream").Transform]
      (({ auth, host, port, path, hash }) => [auth, host, port, path, hash])(new (require("postman-collection").Url)("https://u:p@a.{{b.c}}:81/x/:y?q=1#h"))
    `) + checks(`
      require("assert").deepStrictEqual({ a: 1 }, { a: 1 })
      require("assert").strictEqual(1, 2)
    `),
  })]),
};

/** Bruno has no csv-parse, and its CLI cannot load its own cheerio under Node 20. */
export const csvAndHtml = {
  onlyHere: true,
  collection: collection([request('libraries', '/page', {
    after: values(String.raw`
      require("csv-parse/lib/sync")('a,b\n1,"x,y"', { columns: true })
      cheerio.load(responseBody)("h1").text()
    `),
  })]),
};
