// Two daemons on one workspace and one store, behind deploy/Caddyfile.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { Agent, fetch } from 'undici';

import { KEY, LOGGED_IN, at, startCluster, until } from './replicas.js';
import { PATIENT, ROOT, connect, freePort, overHttp, start, startApi, startDaemon, temporaryFolder } from './support.js';

/** Returns a transport that goes through Caddy, and trusts its authority alone. */
async function startCaddy(t, daemons) {
  const home = temporaryFolder();
  const SITE = `https://127.0.0.1:${await freePort()}`;
  const UPSTREAMS = daemons.map(({ url }) => url.host).join(' ');
  const env = { SITE, UPSTREAMS, BIND: '127.0.0.1', HOME: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home };
  await start(t, 'caddy', ['run', '--config', join(ROOT, 'deploy/Caddyfile')], env, 'releasing lock');
  const dispatcher = new Agent({ connect: { ca: readFileSync(join(home, 'caddy/pki/authorities/local/root.crt')) } });
  const trustingFetch = (url, init) => fetch(url, { ...init, dispatcher });
  // Caddy loads its certificate a moment after it has logged that it has one.
  while (!(await trustingFetch(`${SITE}/healthz`).then(({ ok }) => ok, () => false))) {
    await setTimeout(50, null, { signal: t.signal });
  }
  return overHttp(new URL('/mcp', SITE), trustingFetch);
}

test('no call, edit, login or run is lost while the daemons take turns and restart in turn', PATIENT, async (t) => {
  const { store, workspace, api: shop } = await startCluster(t);
  const startOn = (port) => startDaemon(t, workspace, port, { BRUNO_STATE_URL: store.url, BRUNO_SECRETS_KEY: KEY });
  const daemons = [await startOn(0), await startOn(0)];
  const { client, call } = await connect(t, await startCaddy(t, daemons));

  const runIds = [(await call('bruno_run_request', at('login'))).run_id];
  await call('bruno_status');
  await until(t, () => daemons.every((daemon) => daemon.log().includes('tool call')));

  // The API holds back the run's last reply until progress has reached the client, which a proxy that buffers would prevent.
  const events = new EventEmitter();
  let progressSeen;
  const api = await startApi(t, ({ url }) => url === '/last' && progressSeen);
  const { collection_path } = await call('bruno_create_collection', { name: 'Streamed' });
  const environment = { collection_path, environment_name: 'shared' };
  await call('bruno_create_environment', { collection_path, name: 'shared' });
  for (const name of ['first', 'last']) {
    await call('bruno_create_request', { collection_path, name, url: `${api.url}/${name}` });
  }

  const written = [];
  const edit = async () => {
    const name = `v${written.length}`;
    written.push(name);
    await call('bruno_set_environment_variables', { ...environment, variables: { [name]: 'set' } });
  };
  const run = async () => {
    progressSeen = once(events, 'progress');
    const { summary } = await call('bruno_run_collection', { collection_path }, { onprogress: () => events.emit('progress') });
    assert.equal(summary.passed, 2);
    events.emit('ran');
  };
  // The run is polled on the daemon that did not start it, and may end while its own daemon is stopping.
  const startAndPoll = async () => {
    const { run_id } = await call('bruno_run_request', at('me', { wait_mode: 'start' }));
    runIds.push(run_id);
    await until(t, async () => (await call('bruno_get_request_run', { run_id })).status !== 'running');
  };
  const list = async () => assert.ok((await client.listTools()).tools.length > 0);

  let restarting = true;
  const keepDoing = async (work) => {
    while (restarting && !t.signal.aborted) await work();
  };
  const restartEach = async () => {
    for (const index of [0, 1, 0, 1]) {
      await once(events, 'ran');
      await daemons[index].stop();
      await once(events, 'ran');
      daemons[index] = await startOn(daemons[index].url.port);
    }
    restarting = false;
  };
  await Promise.all([restartEach(), ...[edit, edit, edit, run, startAndPoll, list].map(keepDoing)]);

  const { definition } = await call('bruno_get_environment', environment);
  assert.deepEqual(definition.variables.map(({ name }) => name).sort(), written.sort());
  for (const run_id of runIds) assert.equal((await call('bruno_get_request_run', { run_id })).status, 'passed');
  const identities = shop.hits.slice(1).map(({ headers }) => [headers['x-who'], headers.cookie]);
  assert.deepEqual(identities, runIds.slice(1).map(() => LOGGED_IN));
});
