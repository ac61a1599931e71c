// The benchmark: node benches/run.mjs [CHART.svg]. It builds the release binary, unless BIN names one,
// and installs Bruno's CLI beside the interop tests. hurl takes part if HURL names it. Linux only.
import { existsSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

import { chart, duration } from './chart.mjs';
import { bru, collection, median, releaseBinary, root, row, setUp, settled, table, timed, withDaemon } from './harness.mjs';
import { besidePeers } from './peers.mjs';
import { api, asserted, scripted } from './requests.mjs';

const binary = releaseBinary();
const brunoCli = join(root, 'tests/interop/node_modules/@usebruno/cli/bin/bru.js');
if (!existsSync(brunoCli)) setUp('npm', '--prefix', 'tests/interop', 'ci', '--ignore-scripts');

const FIRST = { collection_path: '.', item_pathname: 'f0/r0.bru' };
const mib = (figure) => `${figure.toFixed(0)} MiB`;

async function thePeers() {
  const groups = await besidePeers({ binary, brunoCli, hurl: process.env.HURL });
  table('Work', 'Engine', 'Wall time', 'CPU time');
  for (const [title, figures] of Object.entries(groups)) {
    for (const [index, [engine, { wall, cpu }]] of Object.entries(figures).entries()) {
      row(index ? '' : title, engine, duration(wall), cpu === undefined ? '' : duration(cpu));
    }
  }
  if (process.argv[2]) writeFileSync(process.argv[2], chart(groups));
}

async function theDaemon() {
  table('Work', 'Time', 'Memory');
  const small = collection(64, scripted);
  const start = await median(9, () => withDaemon(binary, small, ({ startMs }) => startMs));
  await withDaemon(binary, small, async ({ call, memory }) => {
    row('Start, and idle', duration(start), mib(memory()));
    const client = async (_, number) => {
      for (let round = 0; round < 120; round += 1) await call('bruno_run_request', { ...FIRST, item_pathname: `f0/r${number}.bru` });
    };
    row('64 clients at once, 7,680 scripted runs', duration(await timed(() => Promise.all(Array.from({ length: 64 }, client)))), mib(memory()));
  });
  await withDaemon(binary, await settled(collection(20_000, scripted)), async ({ call, memory }) => {
    row('First listing of 20,000 requests', duration(await timed(() => call('bruno_list_requests', {}))), mib(memory()));
    const search = () => timed(() => call('bruno_search_requests', { query: 'request 12345' }));
    row('A later search of them', duration(await median(9, search)), mib(memory()));
  });
}

async function largeThings() {
  const longBody = (lines) => (number) =>
    bru(number, `${api}/items/10`, { get: [`url: ${api}/items/10`, 'body: text'], 'body:text': Array(lines).fill('x'.repeat(97)) });
  const readEditRun = async (call) => {
    await call('bruno_update_request', { ...FIRST, name: 'Renamed' });
    await call('bruno_run_request', FIRST);
  };
  const cases = {
    'A 50 MB JSON response, with assertions': [(part) => collection(1, (number) => asserted(number, 480_000 * part)), (call) => call('bruno_run_request', FIRST)],
    'Editing and sending a 5 MB request file': [(part) => collection(1, longBody(50_000 * part)), readEditRun],
    'A run of 10,000 scripted requests': [(part) => collection(10_000 * part, scripted), (call) => call('bruno_run_collection', { collection_path: '.' })],
    'Searching 20,000 requests for a variable': [(part) => collection(20_000 * part, scripted), (call) => call('bruno_search_content', { variable: 'last' })],
    'Renaming a variable in 20,000 requests': [
      (part) => collection(20_000 * part, scripted),
      (call) => call('bruno_rename_variable', { collection_path: '.', from: 'last', to: 'latest' }),
    ],
  };
  table('Work', 'Time', 'Peak memory', 'A tenth of it: time', 'Peak memory');
  for (const [title, [workspaceOf, work]] of Object.entries(cases)) {
    const measure = (part) => withDaemon(binary, workspaceOf(part), async ({ call, peak }) => [duration(await timed(() => work(call))), mib(peak())]);
    // The first time, the API has its body to build.
    const second = async (part) => (await measure(part), measure(part));
    row(title, ...(await second(1)), ...(await second(0.1)));
  }
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
await thePeers();
await theDaemon();
await largeThings();
