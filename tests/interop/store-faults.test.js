// A store that is down, frozen, full or restarted, and a replica that dies.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { FLOW, LOGGED_IN, STRANGER, at, startCluster, until } from './replicas.js';
import { PATIENT } from './support.js';

const FAULTS = {
  down: [/cannot be reached/, (store) => store.send('SAVE').then(store.stop), (store) => store.start()],
  frozen: [/does not answer/, (store) => store.signal('SIGSTOP'), (store) => store.signal('SIGCONT')],
  full: [/is full/, (store) => store.send('CONFIG', 'SET', 'maxmemory', '1'), (store) => store.send('CONFIG', 'SET', 'maxmemory', '0')],
};

for (const [name, [cause, begin, end]] of Object.entries(FAULTS)) {
  test(`while the store is ${name}, no run begins, and one that had begun ends and is kept`, PATIENT, async (t) => {
    const { store, replica, api, workspace } = await startCluster(t);
    const daemon = await replica({ BRUNO_HASHICORP_VAULT_SERVER_URL: api.url, BRUNO_HASHICORP_VAULT_SERVER_TOKEN: 'made-up' });
    const vault = 'name: vault\nexternalSecrets:\n  type: hashicorp-vault-server\n  variables:\n    - name: db\n      path: secret/db\n';
    mkdirSync(join(workspace, 'yml/environments'), { recursive: true });
    writeFileSync(join(workspace, 'yml/opencollection.yml'), 'opencollection: 1.0.0\ninfo:\n  name: yml\n');
    writeFileSync(join(workspace, 'yml/environments/vault.yml'), vault);
    await daemon.run('login');
    const begun = daemon.run('hold', { run_id: 'begun' });
    await api.holding();
    await begin(store);

    for (const [tool, args] of [
      ['bruno_run_collection', { ...FLOW, run_id: 'refused' }],
      ['bruno_run_collection', { ...FLOW, openapi: `${api.url}/description` }],
      ['bruno_run_collection', { collection_path: 'yml', environment_name: 'vault' }],
      ['bruno_run_request', at('me')],
      ['bruno_authorize', at('browser')],
    ]) {
      const { code, message } = await until(t, () => daemon.error(tool, args).then((error) => cause.test(error.message) && error));
      assert.equal(code, 'unavailable', message);
    }
    assert.deepEqual([await daemon.status('/readyz'), await daemon.status('/healthz')], [503, 200]);
    assert.match((await daemon.call('bruno_status')).store_error, /shared store/);
    assert.match(daemon.log(), /"WARN".*the shared store is unavailable/);
    await daemon.call('bruno_update_request', at('me', { name: 'renamed' }));
    api.release({ late: 'yes' });
    const { status, response, warnings } = await begun;
    assert.deepEqual([status, response.body, api.paths()], ['passed', { late: 'yes' }, ['/login', '/hold']]);
    assert.match(warnings.join(), /were not kept.*shared store/);
    assert.match(warnings.join(), /stored run is incomplete/);

    await end(store);
    await daemon.ready();
    assert.equal((await daemon.ended('begun')).status, 'passed');
    assert.deepEqual(await daemon.identity(), LOGGED_IN);
    await until(t, () => daemon.run('me', { run_id: 'refused' }).catch(() => false));
    assert.equal((await daemon.call('bruno_status')).store_error, undefined);
    assert.match(daemon.log(), /the shared store is available again/);
  });
}

const [, fill, makeRoom] = FAULTS.full;

test("a commit that failed is made at the run's end", PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const daemon = await replica();
  const running = daemon.call('bruno_run_collection', { ...FLOW, paths: ['hold.bru'], iterations: 2, context: 'default' });
  await api.holding();
  await fill(store);
  api.release({ who: 'kept-late' });
  await api.holding();
  await makeRoom(store);
  api.release();
  const { results, warnings } = await running;
  assert.match(results[0].warnings.join(), /were not kept when this request ended/);
  assert.doesNotMatch(String(warnings), /the context lacks/);
  assert.equal((await (await replica()).identity())[0], 'kept-late');
});

test('the summary of a run says that its changes to the context were lost', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const daemon = await replica();
  const running = daemon.call('bruno_run_collection', { ...FLOW, paths: ['hold.bru'], context: 'default', detail: 'summary' });
  await api.holding();
  await fill(store);
  api.release({ who: 'lost' });
  assert.match((await running).warnings.join(), /the context lacks variables or cookies that this run changed.*is full/);
});

test('the next request is sent while a commit is under way, and the commits keep their order', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const daemon = await replica();
  const running = daemon.call('bruno_run_collection', { ...FLOW, paths: ['hold.bru', 'hold.bru'], context: 'default' });
  await api.holding();
  store.signal('SIGSTOP');
  api.release({ who: 'first' });
  await api.holding();
  api.release({ who: 'second' });
  store.signal('SIGCONT');
  const { results } = await running;
  assert.deepEqual(results.map(({ response, warnings }) => [response.body.who, warnings]), [['first', []], ['second', []]]);
  assert.equal((await (await replica()).identity())[0], 'second');
});

test('a refreshed token that the store refused is kept when it has room again', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const [daemon, other] = [await replica(), await replica()];
  await Promise.all([daemon.run('rotating'), api.holding().then(() => api.release({ expires_in: -1 }))]);
  const refreshing = daemon.run('rotating');
  await api.holding();
  await fill(store);
  api.release();
  assert.match((await refreshing).warnings.join(), /token was not kept/);
  await makeRoom(store);
  await other.run('rotating');
  assert.equal(api.hits.at(-1).headers.authorization, 'Bearer access-token-2');
});

test('a long run that ends on a full store keeps its verdicts, and deleting the runs frees their ids', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const [daemon, other] = [await replica(), await replica()];
  const { run_id } = await daemon.call('bruno_run_collection', { collection_path: 'shop', paths: ['login.bru'], iterations: 2000, wait_mode: 'start', run_id: 'long' });
  await fill(store);
  const { status, summary, warnings } = await other.ended(run_id);
  assert.deepEqual([status, summary.passed, api.hits.length], ['passed', 2000, 2000]);
  assert.match(warnings.join(), /did not take the run's bodies and logs: it is full/);
  assert.doesNotMatch(warnings.join(), /too large/);

  await store.send('UNLINK', ...(await store.send('KEYS', 'bruno-headless:*:run:*')));
  await makeRoom(store);
  assert.equal((await other.run('me', { run_id })).status, 'passed');
});

test('an introspection whose cookie cannot be kept still gives its outcome', PATIENT, async (t) => {
  const { store, replica, workspace, api } = await startCluster(t);
  const daemon = await replica();
  const request = `meta {\n  name: graph\n  type: graphql\n}\n\npost {\n  url: ${api.url}/login\n  body: graphql\n}\n`;
  writeFileSync(join(workspace, 'shop/graph.bru'), request);
  const usual = await daemon.error('bruno_introspect', at('graph', { context: 'other' }));
  await fill(store);
  assert.deepEqual([await daemon.error('bruno_introspect', at('graph')), api.paths()], [usual, ['/login', '/login']]);
});

test('a replica that stops waits a moment for the store, to record the end of its run', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const daemon = await replica();
  const begun = daemon.run('hold', { run_id: 'begun' });
  await api.holding();
  await store.stop();
  api.release();
  await begun;
  await Promise.all([daemon.stop(), until(t, () => daemon.log().includes('stopping')).then(store.start)]);
  assert.equal((await (await replica()).find('begun')).status, 'passed');
});

test('a store that would forget logins, or that allows no scripts, is named in the log', PATIENT, async (t) => {
  const { store, replica } = await startCluster(t, '--maxmemory', '1gb', '--maxmemory-policy', 'allkeys-lru');
  await store.send('ACL', 'SETUSER', 'plain', 'on', '>secret', '~*', '&*', '+@all', '-@scripting');
  const daemon = await replica({ BRUNO_STATE_URL: store.url.replace(/\/\/.*@/, '//plain:secret@') });
  assert.match((await daemon.error('bruno_run_request', at('me'))).hint, /the rights of its user/);
  await until(t, () => [/will forget logins/, /unavailable.*no permissions/].every((line) => line.test(daemon.log())));
});

test('a daemon starts without its store, and names a wrong login without showing it', PATIENT, async (t) => {
  const { store, replica } = await startCluster(t);
  await store.stop();
  const [daemon, refused] = [await replica(), await replica({ BRUNO_STATE_URL: store.url.replace('@', 'hunter2@') })];
  assert.equal((await daemon.error('bruno_list_request_runs', {})).code, 'unavailable');
  await store.start();
  await daemon.ready();
  assert.equal((await daemon.run('me')).status, 'passed');
  await until(t, async () => /refuses the login/.test((await refused.error('bruno_run_request', at('me'))).message));
  assert.doesNotMatch(refused.log(), /hunter2/);
});

test('a store that restarts empty has lost its contexts and runs, and gets those under way again', PATIENT, async (t) => {
  const { store, replica, api } = await startCluster(t);
  const [owner, other] = [await replica(), await replica()];
  await owner.run('login', { run_id: 'login' });
  assert.deepEqual(await other.identity(), LOGGED_IN);
  await owner.call('bruno_run_collection', { ...FLOW, wait_mode: 'start', run_id: 'flow' });
  await api.holding();
  await store.stop();
  await store.start();
  await other.ready();

  assert.equal((await other.error('bruno_get_request_run', { run_id: 'login' })).code, 'not_found');
  assert.deepEqual(await other.identity(), STRANGER);
  await until(t, () => other.find('flow').catch(() => false));
  api.release();
  assert.equal((await other.ended('flow')).summary.passed, 3);
  assert.deepEqual(api.paths(), ['/login', '/me', '/first', '/hold', '/me', '/last']);
});

describe('leases', { concurrency: true }, () => {
  const startFlow = async (t) => {
    const cluster = await startCluster(t);
    const [owner, other] = [await cluster.replica(), await cluster.replica()];
    await owner.call('bruno_run_collection', { ...FLOW, wait_mode: 'start', run_id: 'flow' });
    await cluster.api.holding();
    await until(t, async () => (await other.find('flow')).results?.length === 1);
    return { ...cluster, owner, other };
  };

  test("a killed replica's run ends as interrupted, with its results so far", PATIENT, async (t) => {
    const { owner, other, api } = await startFlow(t);
    owner.signal('SIGKILL');
    await until(t, async () => (await other.call('bruno_list_request_runs')).runs[0].status === 'error');
    const { error, results } = await other.find('flow');
    assert.deepEqual([error.code, results.map(({ name }) => name), api.paths()], ['interrupted', ['first'], ['/first', '/hold']]);
  });

  test('a replica that wakes up after its run was called interrupted stops that run', PATIENT, async (t) => {
    const { owner, other, api } = await startFlow(t);
    owner.signal('SIGSTOP');
    await other.ended('flow');
    owner.signal('SIGCONT');
    await until(t, async () => (await owner.call('bruno_status')).runs_in_flight === 0);
    assert.deepEqual([(await other.find('flow')).error.code, api.paths()], ['interrupted', ['/first', '/hold']]);
  });

  test('a run whose lease has lapsed is cancelled by a replica that has just connected', PATIENT, async (t) => {
    const { store, replica, owner, api } = await startFlow(t);
    const newcomer = await replica();
    owner.signal('SIGSTOP');
    const [lease] = await store.send('KEYS', '*:lease');
    await store.send('DEL', lease);
    const cancelling = newcomer.call('bruno_cancel_run', { run_id: 'flow' });
    await until(t, async () => (await store.send('GET', lease))[0] === 'cancelled');
    owner.signal('SIGCONT');
    assert.deepEqual([(await cancelling).status, api.paths()], ['cancelled', ['/first', '/hold']]);
  });

  test('a run that waits for longer than its lease is not interrupted', PATIENT, async (t) => {
    const { other, api } = await startFlow(t);
    await until(t, async () => {
      const { status, summary } = await other.find('flow');
      assert.equal(status, 'running');
      return summary.duration_ms > 17_000;
    });
    api.release();
    assert.equal((await other.ended('flow')).status, 'passed');
  });
});
