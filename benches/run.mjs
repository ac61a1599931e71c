// The benchmark: node benches/run.mjs [CHART.svg]. It builds the release binary, unless BIN names one,
// and installs Bruno's CLI beside the interop tests. hurl takes part if HURL names it. Linux only.
import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { chart, duration } from './chart.mjs';
import {
  bru, collection, folderOf, median, releaseBinary, root, row, scriptedRequest, setUp, settled, startApi, table, timed, withDaemon,
} from './harness.mjs';

const binary = releaseBinary();
const brunoCli = join(root, 'tests/interop/node_modules/@usebruno/cli/bin/bru.js');
if (!existsSync(brunoCli)) setUp('npm', '--prefix', 'tests/interop', 'ci', '--ignore-scripts');

const api = await startApi();
const FIRST = { collection_path: '.', item_pathname: 'f0/r0.bru' };
const mib = (figure) => `${figure.toFixed(0)} MiB`;
const runProgram = (program, args, cwd) => timed(() => promisify(execFile)(program, args, { cwd, env: {}, maxBuffer: 1 << 28 }));
const runBruno = (cwd, sandbox) => runProgram(process.execPath, [brunoCli, 'run', '-r', '--sandbox', sandbox], cwd);

const asserted = (number, items = 10) =>
  bru(number, `${api}/items/${items}`, { assert: ['res.status: eq 200', `res.body.count: eq ${items}`, 'res.body.items[0].tags: length 2'] });
const scripted = (number) => scriptedRequest(api, number);

const oursPerRequest = async (requestOf) =>
  withDaemon(binary, await settled(collection(1000, requestOf)), async ({ call }) =>
    (await median(7, () => timed(() => call('bruno_run_collection', { collection_path: '.' })))) / 1000);

/** What one more request costs, so that its start-up is left out. */
async function brunoPerRequest(requestOf, sandbox, more) {
  const [few, many] = [collection(1, requestOf), collection(1 + more, requestOf)];
  return ((await runBruno(many, sandbox)) - (await runBruno(few, sandbox))) / more;
}

async function hurlPerRequest() {
  const entry = `GET ${api}/items/10\nHTTP 200\n[Asserts]\njsonpath "$.count" == 10\njsonpath "$.items[0].tags" count == 2\n\n`;
  const folder = folderOf([['all.hurl', entry.repeat(1000)]]);
  return (await median(7, () => runProgram(process.env.HURL, ['--no-output', 'all.hurl'], folder))) / 1000;
}

async function besidePeers() {
  const one = collection(1, scripted);
  const groups = {
    'A request with three assertions, in a collection': {
      'bruno-headless': await oursPerRequest((number) => asserted(number)),
      ...(process.env.HURL && { hurl: await hurlPerRequest() }),
      'Bruno CLI, no sandbox': await brunoPerRequest((number) => asserted(number), 'developer', 300),
    },
    'A request with two scripts and three tests, in a collection': {
      'bruno-headless': await oursPerRequest(scripted),
      'Bruno CLI, no sandbox': await brunoPerRequest(scripted, 'developer', 300),
      'Bruno CLI, safe sandbox': await brunoPerRequest(scripted, 'safe', 20),
    },
    'That request on its own': {
      'bruno-headless': await withDaemon(binary, one, ({ call }) => median(501, () => timed(() => call('bruno_run_request', FIRST)))),
      'Bruno CLI, no sandbox': await median(3, () => runBruno(one, 'developer')),
    },
  };
  table('Work', 'Engine', 'Time');
  for (const [title, times] of Object.entries(groups)) {
    Object.entries(times).forEach(([engine, ms], index) => row(index ? '' : title, engine, duration(ms)));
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
await besidePeers();
await theDaemon();
await largeThings();
