// What the shared store costs: node benches/store.mjs. It needs valkey-server or redis-server on the PATH, and builds
// the release binary, unless BIN names one. Linux only.
import { cpus } from 'node:os';

import { startValkey } from '../tests/interop/valkey.js';
import { duration } from './chart.mjs';
import { collection, releaseBinary, row, settled, table, timed, withDaemon } from './harness.mjs';
import { scripted } from './requests.mjs';

const binary = releaseBinary();
const store = await startValkey();
const oneCall = (call) => call('bruno_run_request', { collection_path: '.', item_pathname: 'f0/r0.bru' });
const middle = (figures) => figures.toSorted((a, b) => a - b)[Math.floor(figures.length / 2)];
const withStore = (workspace, work) =>
  withDaemon(binary, workspace, work, { BRUNO_STATE_URL: store.url, BRUNO_SECRETS_KEY: 'the key of the benchmark' });

/** The two daemons take turns, so that a busy moment of the machine slows both. */
async function compare(title, workspace, rounds, work) {
  const [inMemory, inStore] = [[], []];
  await withDaemon(binary, workspace, (plain) =>
    withStore(workspace, async (shared) => {
      for (let round = 0; round < rounds; round += 1) {
        inMemory.push(await timed(() => work(plain.call)));
        inStore.push(await timed(() => work(shared.call)));
      }
    }));
  const [before, after] = [middle(inMemory), middle(inStore)];
  const added = `${(after - before).toFixed(2)} ms, ${((after / before - 1) * 100).toFixed(0)}%`;
  row(title, duration(before), duration(after), added);
}

/** The server's own counters, divided by the number of calls or requests. */
async function traffic(title, count, work) {
  const scripts = async () => Number((await store.send('INFO', 'commandstats')).join().match(/cmdstat_evalsha:calls=(\d+)/)[1]);
  const [scriptsBefore, before] = [await scripts(), await store.info()];
  await work();
  const [after, scriptsAfter] = [await store.info(), await scripts()];
  const each = (...names) => names.reduce((sum, name) => sum + after[name] - before[name], 0) / count;
  const cpuSeconds = each('used_cpu_user', 'used_cpu_sys');
  const counts = [(scriptsAfter - scriptsBefore) / count, each('total_commands_processed')].map((figure) => figure.toFixed(2));
  const bytes = [each('total_net_input_bytes'), each('total_net_output_bytes')].map(Math.round);
  row(title, ...counts, ...bytes, `${(cpuSeconds * 1e6).toFixed(0)} µs`, Number((1 / cpuSeconds).toPrecision(2)));
}

try {
  console.log(`${cpus().length} cores of ${cpus()[0].model}`);
  const [one, many] = [collection(1, scripted), await settled(collection(10_000, scripted))];
  const wholeRun = (more) => (call) => call('bruno_run_collection', { collection_path: '.', ...more });

  table('Work', 'In memory', 'With the store', 'Added');
  await compare('One scripted call', one, 2001, oneCall);
  await compare('A run of 10,000 scripted requests', many, 3, wholeRun());
  await compare('That run with a context', many, 3, wholeRun({ context: 'default' }));

  table('For each', 'Round trips', 'Commands, with those in scripts', 'Bytes sent', 'Bytes received', "The server's CPU", 'A second, on one core');
  const callTraffic = (title) =>
    withStore(one, ({ call }) =>
      traffic(title, 2000, async () => {
        for (let round = 0; round < 2000; round += 1) await oneCall(call);
      }));
  // The large runs above have filled the caller's share of the store.
  await callTraffic('Scripted call that has to make room');
  await store.send('FLUSHALL');
  await callTraffic('Scripted call');
  await withStore(many, ({ call }) => traffic('Request of a collection run', 10_000, () => wholeRun()(call)));
} finally {
  await store.remove();
}
