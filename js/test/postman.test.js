// The parts of the module for imported Postman scripts that need no runner. `tests/interop` compares the rest with newman.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { load, require, seeded } from './support.js';

const api = require('../src/postman/api.json');

/** The module reads Bruno's globals as it loads. These stand in for them, with no variables and an empty response. */
const nothing = () => undefined;
Object.assign(globalThis, {
  require,
  bru: new Proxy({ runner: {} }, { get: (own, name) => own[name] ?? (name.startsWith('getAll') ? () => ({}) : nothing) }),
  req: { getName: () => 'a' },
  res: {},
  test: (_, body) => body(),
});

const { PropertyList, Header, QueryParam } = load('postman/http/list.ts');
const { Url } = load('postman/http/url.ts');
const { RequestBody } = load('postman/http/body.ts');
const { fillText } = load('postman/variables/placeholders.ts');
const { importedName, settableName } = load('postman/variables/names.ts');
const { snapshot, rebuild } = load('postman/script/snapshot.ts');
const { Reads } = load('postman/script/reads.ts');

test('a script has exactly what the lists for the import say', async () => {
  const methods = () => [String, Array, Date].flatMap((type) => Object.getOwnPropertyNames(type.prototype));
  const [globalsBefore, methodsBefore] = [Object.getOwnPropertyNames(globalThis), methods()];
  let seen;
  await load('postman/index.ts').run(async ({ pm }) => {
    seen = { members: Object.keys(pm), globals: Object.getOwnPropertyNames(globalThis), methods: methods() };
  });
  const listed = [...api.globalsOfEveryScript, ...api.globalsOfTheResponse, ...api.globalTools];
  const added = (all, before) => all.filter((name) => !before.includes(name)).toSorted();
  assert.deepEqual(seen.members.toSorted(), api.membersOfPm);
  assert.deepEqual(added(seen.globals, globalsBefore), added(listed, globalsBefore));
  assert.deepEqual(added(seen.methods, methodsBefore), api.addedMethods.toSorted());
  assert.deepEqual([Object.getOwnPropertyNames(globalThis).toSorted(), methods()], [globalsBefore.toSorted(), methodsBefore]);
});

test('a list finds the last item of a key, and only headers ignore case', () => {
  const headers = new PropertyList(Header, 'A: 1\nB: 2\na: 3');
  assert.deepEqual([headers.get('A'), headers.has('b', '2'), headers.toObject()], ['3', true, { a: ['1', '3'], b: '2' }]);
  headers.upsert({ key: 'b', value: '4', disabled: true });
  assert.equal(headers.toString(), 'A: 1\r\na: 3\r\n');

  const query = new PropertyList(QueryParam, 'a=1&flag');
  query.insert({ key: 'b', value: 'x&{{y#}}' }, 'flag');
  assert.deepEqual([query.get('A'), query.toString()], [undefined, 'a=1&b=x%26{{y#}}&flag']);
});

test('a URL is split around its placeholders', () => {
  const url = new Url('https://u:p@a.{{b.c}}:81/x/:id.json?q={{a?b}}#h');
  url.variables.upsert({ key: 'id', value: '8' });
  assert.deepEqual([url.host, url.port, url.getPathWithQuery(), url.hash], [['a', '{{b.c}}'], '81', '/x/8.json?q={{a?b}}', 'h']);
});

test('any URL is written as it was read', () => {
  const { pick, several } = seeded(1);
  const word = () => pick(['a', 'é', '{{x/y?z}}', '%20', 'b-c']);
  for (let round = 0; round < 300; round++) {
    const [path, query] = [several(3, () => `/${word()}`).join(''), several(3, () => `${word()}${pick(['', '=', `=${word()}`])}`).join('&')];
    const text = `${pick(['', 'http://'])}${word()}.${word()}${pick(['', ':8'])}${path}${query && `?${query}`}${pick(['', '#h'])}`;
    assert.equal(String(new Url(text)), text);
  }
});

test('comments leave a body only if Postman takes it for JSON', () => {
  const raw = '{"a":"//\\"/*", /* b */ "c":1} // d';
  const sent = (language, type) => new RequestBody({ mode: 'raw', raw, options: { raw: { language } } }).rawText(type);
  const stripped = '{"a":"//\\"/*",  "c":1} ';
  assert.deepEqual([sent('json', 'text/plain'), sent(undefined, 'application/a+json'), sent('text', 'application/json'), sent()], [stripped, stripped, raw, raw]);
});

test('placeholders are filled from the inside out, and a cycle ends', () => {
  const values = new Map(Object.entries({ stage: 'dev', url_dev: '{{host}}/x', host: 'h', cycle: '{{cycle}}!' }));
  assert.equal(fillText('{{url_{{stage}}}} {{none}}', (name) => values.get(name)), 'h/x {{none}}');
  assert.equal(fillText('{{cycle}}', (name) => values.get(name)), `{{cycle}}${'!'.repeat(19)}`);
});

test('a name that a script sets is ASCII', () => {
  assert.deepEqual([importedName('größe (m)'), settableName('größe (m)'), settableName('')], ['größe__m_', 'gr_uf6_udfe__m_', '_']);
});

test('a snapshot keeps data, and prefers the functions that a replay has made', () => {
  const make = (factor) => ({ since: new Date(5), list: [1, { a: null }], times: (n) => n * factor, plain(n) { return n + 1; } });
  const saved = JSON.parse(JSON.stringify(snapshot(Object.assign(make(2), { note: 'later' }), () => 0)));
  const rebuilt = rebuild(saved, { ...make(3), dropped: 1 }, nothing);
  assert.deepEqual([rebuilt.since, rebuilt.list, rebuilt.times(2), rebuilt.note, 'dropped' in rebuilt], [new Date(5), [1, { a: null }], 6, 'later', false]);
  assert.equal(rebuild(saved, undefined, nothing).plain(1), 2);
});

test('a replay gets the answers of the first run, or an error if they were too large', () => {
  const first = new Reads();
  for (const answer of ['a', undefined]) first.recall('q', () => answer);
  const replay = new Reads(first.save(100));
  assert.deepEqual([1, 2, 3].map(() => replay.recall('q', () => 'today')), ['a', undefined, 'today']);
  assert.throws(() => new Reads(first.save(5)).recall('q', nothing), /too large/);
});
