// What replicas share through a real store, and what that store gets to see.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { FLOW, LOGGED_IN, STRANGER, at, startCluster } from './replicas.js';
import { PATIENT, connect, freePort, overHttp, temporaryFolder } from './support.js';
import { PASSWORD } from './valkey.js';

test('a login, a run and a sign-in under way outlive the replica that had them', PATIENT, async (t) => {
  const { replica, api } = await startCluster(t);
  const first = await replica();
  await first.run('login', { run_id: 'login' });
  const { authorization_url } = await first.call('bruno_authorize', at('browser'));
  await first.stop();

  const second = await replica();
  assert.deepEqual(await second.identity(), LOGGED_IN);
  assert.deepEqual((await second.find('login', { query: '$.who' })).matches, [LOGGED_IN[0]]);
  assert.equal((await second.error('bruno_run_request', at('me', { run_id: 'login' }))).code, 'already_exists');
  const state = new URL(authorization_url).searchParams.get('state');
  await second.call('bruno_authorize', at('browser', { redirect_url: `${api.url}/back?code=1&state=${state}` }));
  await (await replica()).run('browser');
  assert.equal(api.hits.at(-1).headers.authorization, 'Bearer access-token-1');
});

test('runs on two replicas share one call to the token provider', PATIENT, async (t) => {
  const { replica, api } = await startCluster(t);
  const replicas = [await replica(), await replica()];
  for (const [index, each] of replicas.entries()) await each.run('machine', { wait_mode: 'start', run_id: `run${index}` });
  await api.holding();
  api.release();
  for (const id of ['run0', 'run1']) await replicas[0].ended(id);
  assert.deepEqual(api.paths(), ['/hold-token', '/machine', '/machine']);
});

test('bruno_cancel_run stops a run on another replica, even if the user has no channels', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  await store.send('ACL', 'SETUSER', 'plain', 'on', '>secret', '~bruno-headless:*', 'resetchannels', '+@all', '-@dangerous');
  for (const BRUNO_STATE_URL of [store.url, store.url.replace(/\/\/.*@/, '//plain:secret@')]) {
    const [owner, other] = [await replica({ BRUNO_STATE_URL }), await replica({ BRUNO_STATE_URL })];
    const { run_id } = await owner.call('bruno_run_collection', { ...FLOW, wait_mode: 'start' });
    await api.holding();
    assert.equal((await other.call('bruno_cancel_run', { run_id })).status, 'cancelled');
    api.release();
  }
  assert.deepEqual(api.paths(), ['/first', '/hold', '/first', '/hold']);
});

test('a cancellation that reaches another replica stops the call', PATIENT, async (t) => {
  const { replica, api } = await startCluster(t);
  const [owner, other] = [await replica(), await replica()];
  const balanced = (_, init) => fetch(init.body?.includes('notifications/cancelled') ? other.url : owner.url, init);
  const { call } = await connect(t, overHttp(owner.url, balanced));
  const stop = new AbortController();
  const refused = assert.rejects(call('bruno_run_collection', { ...FLOW, run_id: 'flow' }, { signal: stop.signal }));
  await api.holding();
  stop.abort();
  await refused;
  assert.deepEqual([(await other.ended('flow')).status, api.paths()], ['cancelled', ['/first', '/hold']]);
});

test('no key or value shows anything of a call, and every key expires', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const daemon = await replica({ BRUNO_STATE_PREFIX: 'shop', BRUNO_STATE_TTL_HOURS: '2' });
  await daemon.run('login', { context: 'private-context', run_id: 'private-id' });
  await daemon.run('machine', { wait_mode: 'start' });
  await api.holding();
  const keys = await store.send('KEYS', '*');
  assert.deepEqual(new Set(keys.map((key) => key.replace(/:[0-9a-f]{32,}/g, ''))), new Set(
    ['shop:context', 'shop:contexts', 'shop:run', 'shop:run:lease', 'shop:runs', 'shop:ended', 'shop:lock'],
  ));
  await store.send('CONFIG', 'SET', 'rdbcompression', 'no');
  for (const key of keys) {
    const seconds = Number(await store.send('TTL', key));
    assert.ok(seconds > 0 && seconds <= 7200, `${key} has ${seconds} s left`);
    assert.doesNotMatch((await store.send('DUMP', key)).join(), /login|private|127\.0\.0\.1|machine/);
  }
});

test('what another key wrote counts as absent, is logged, and still serves its own replicas', PATIENT, async (t) => {
  const { replica } = await startCluster(t);
  const [right, wrong] = [await replica(), await replica({ BRUNO_SECRETS_KEY: 'another key' })];
  await right.run('login', { run_id: 'login' });
  assert.deepEqual(await wrong.identity(), STRANGER);
  assert.equal((await wrong.error('bruno_get_request_run', { run_id: 'login' })).code, 'not_found');
  assert.equal((await wrong.call('bruno_list_request_runs')).runs.length, 1);
  assert.match(wrong.log(), /counts as absent.*BRUNO_SECRETS_KEY/);
  assert.deepEqual(await right.identity(), LOGGED_IN);
  await wrong.run('login', { run_id: 'login' });
  assert.deepEqual(await wrong.identity(), LOGGED_IN);
});

test('a replica with another key neither takes the id of a run under way nor compacts a login away', PATIENT, async (t) => {
  const { replica, api } = await startCluster(t);
  const [right, wrong] = [await replica(), await replica({ BRUNO_SECRETS_KEY: 'another key' })];
  await right.run('login');
  const paying = right.run('hold', { run_id: 'pay' });
  await api.holding();
  assert.equal((await wrong.error('bruno_run_request', at('hold', { run_id: 'pay' }))).code, 'already_exists');
  api.release();
  assert.equal((await paying).status, 'passed');
  await wrong.call('bruno_run_collection', { collection_path: 'shop', paths: ['login.bru'], iterations: 200, context: 'default' });
  assert.deepEqual(await (await replica()).identity(), LOGGED_IN);
});

test('a damaged value counts as absent, and its name can be used again', PATIENT, async (t) => {
  const { store, replica } = await startCluster(t);
  const daemon = await replica();
  await daemon.run('login', { run_id: 'login' });
  for (const kind of ['context', 'run']) await store.send('SET', ...(await store.send('KEYS', `*:${kind}:*`)), 'damaged');
  assert.deepEqual(await daemon.identity(), STRANGER);
  assert.equal((await daemon.error('bruno_get_request_run', { run_id: 'login' })).code, 'not_found');
  await daemon.run('login', { run_id: 'login' });
  assert.deepEqual(await (await replica()).identity(), LOGGED_IN);
});

test('a run that has expired leaves the list and frees its id', PATIENT, async (t) => {
  const { store, replica } = await startCluster(t);
  const daemon = await replica();
  for (const run_id of ['again', 'gone']) await daemon.run('me', { run_id });
  for (const key of await store.send('KEYS', '*:run:*')) await store.send('EXPIRE', key, '0');
  await daemon.run('me', { run_id: 'again' });
  assert.deepEqual((await daemon.call('bruno_list_request_runs')).runs.map(({ run_id }) => run_id), ['again']);
});

test('a run that has expired does not make a new one give up its bodies', PATIENT, async (t) => {
  const { store, replica } = await startCluster(t);
  const daemon = await replica();
  const large = (run_id) => daemon.call('bruno_run_collection', { collection_path: 'shop', paths: ['mib8.bru'], iterations: 9, run_id });
  await large('expired');
  await store.send('EXPIRE', ...(await store.send('KEYS', '*:run:*')), '0');
  await large('new');
  assert.match(JSON.stringify(await daemon.find('new', { index: 8 })), /xxxxxxxx/);
});

test("no caller can cancel another's run from another replica", PATIENT, async (t) => {
  const { replica, api } = await startCluster(t);
  const tokens = join(temporaryFolder(), 'tokens');
  writeFileSync(tokens, 'ann write interop-token\n');
  const [owner, ann] = [await replica(), await replica({ BRUNO_MCP_TOKEN: '', BRUNO_MCP_TOKENS_FILE: tokens })];
  const running = owner.run('hold', { run_id: 'mine' });
  await api.holding();
  assert.equal((await ann.error('bruno_cancel_run', { run_id: 'mine' })).code, 'not_found');
  api.release();
  assert.equal((await running).status, 'passed');
});

test('prefixes, databases and callers share nothing', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const tokens = join(temporaryFolder(), 'tokens');
  writeFileSync(tokens, 'ann run interop-token\n');
  await (await replica()).run('login');
  for (const settings of [{ BRUNO_STATE_PREFIX: 'other' }, { BRUNO_STATE_URL: `${store.url}/3` }, { BRUNO_MCP_TOKEN: '', BRUNO_MCP_TOKENS_FILE: tokens }]) {
    const other = await replica(settings);
    assert.deepEqual((await other.call('bruno_list_request_runs')).runs, []);
    assert.deepEqual(await other.identity(), STRANGER);
  }
  assert.equal(api.hits.length, 4);
});

test('a context that two replicas commit to again and again stays small', PATIENT, async (t) => {
  const { store, replica } = await startCluster(t);
  const replicas = [await replica(), await replica()];
  await Promise.all(replicas.map(({ call }) => call('bruno_run_collection', { collection_path: 'shop', paths: ['login.bru'], iterations: 500, context: 'default' })));
  assert.deepEqual(await replicas[0].identity(), LOGGED_IN);
  assert.ok(Number(await store.send('STRLEN', ...(await store.send('KEYS', '*:context:*')))) < 40_000);
  assert.deepEqual(await (await replica()).identity(), LOGGED_IN);
});

test('over TLS, the store must have a trusted certificate for its name', PATIENT, async (t) => {
  const [certificate, key] = ['certificate.pem', 'key.pem'].map((name) => join(temporaryFolder(), name));
  const subject = ['-subj', '/CN=store', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', certificate, ...subject], { stdio: 'ignore' });
  const port = String(await freePort());
  const { replica } = await startCluster(t, '--tls-port', port, '--tls-cert-file', certificate, '--tls-key-file', key, '--tls-auth-clients', 'no');
  const url = (host) => `valkeys://:${encodeURIComponent(PASSWORD)}@${host}:${port}`;

  await (await replica({ BRUNO_STATE_URL: url('127.0.0.1'), BRUNO_CA_CERT: certificate })).run('login');
  assert.deepEqual(await (await replica()).identity(), LOGGED_IN);
  for (const [settings, cause] of [
    [{ BRUNO_STATE_URL: url('127.0.0.1'), BRUNO_SSL_VERIFY: 'false' }, /not trusted; BRUNO_CA_CERT/],
    [{ BRUNO_STATE_URL: url('localhost'), BRUNO_CA_CERT: certificate }, /not for its host name/],
  ]) {
    const { message, hint } = await (await replica(settings)).error('bruno_run_request', at('me'));
    assert.doesNotMatch(hint, /try again/);
    assert.match(message, cause);
    assert.ok(!message.includes(port), message);
  }
});

test('the URL can come from a file, which no caller can read or send', PATIENT, async (t) => {
  const { store, replica, workspace, api } = await startCluster(t);
  const file = join(workspace, 'shop/url.txt');
  writeFileSync(file, `\uFEFF${store.url}\r\n`);
  const daemon = await replica({ BRUNO_STATE_URL: '', BRUNO_STATE_URL_FILE: file });
  assert.equal((await daemon.call('bruno_status')).shared_state, true);
  const request = { method: 'POST', body: { mode: 'file', file: [{ filePath: 'url.txt', selected: true }] } };
  assert.match((await daemon.run('me', { changes: { request } })).error.message, /the daemon's own/);
  assert.deepEqual(api.paths(), []);
});

test('no other variable shows the login, and a file may mention a URL that has none', PATIENT, async (t) => {
  const { store, replica, workspace, api } = await startCluster(t);
  const daemon = await replica({ REDIS_URL: store.url, REDIS_PASSWORD: PASSWORD });
  const placeholders = '{{process.env.REDIS_URL}} {{process.env.REDIS_PASSWORD}}';
  await daemon.run('me', { changes: { request: { headers: { 'x-login': placeholders } } } });
  assert.equal(api.hits[0].headers['x-login'], placeholders);

  const BRUNO_STATE_URL = store.url.replace(/\/\/.*@/, '//');
  writeFileSync(join(workspace, 'shop/notes.txt'), `Start ${BRUNO_STATE_URL} first.`);
  const file = await (await replica({ BRUNO_STATE_URL })).call('bruno_get_file', { collection_path: 'shop', path: 'notes.txt' });
  assert.match(JSON.stringify(file), /Start redis:/);
});
