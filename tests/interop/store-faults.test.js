// A store that is down, frozen, full or restarted, and a replica that dies.
import assert from 'node:assert/strict';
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
    const { store, replica, api } = await startCluster(t);
    const daemon = await replica();
    await daemon.run('login');
    const begun = daemon.run('hold', { run_id: 'begun' });
    await api.holding();
    await begin(store);

    for (const [tool, args] of [['bruno_run_collection', { ...FLOW, run_id: 'refused' }], ['bruno_run_request', at('me')], ['bruno_authorize', at('browser')]]) {
      const { code, message } = await until(t, () => daemon.error(tool, args).then((error) => cause.test(error.message) && error));
      assert.equal(code, 'unavailable', message);
    }
    assert.deepEqual([await daemon.status('/readyz'), await daemon.status('/healthz')], [503, 200]);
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
  });
}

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
