// Measures bruno-headless beside Bruno's CLI and hurl. Each figure is `{wall, cpu}`, in milliseconds.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

import { collection, cpuOfEndedChildren, folderOf, median, settled, timed, withDaemon } from './harness.mjs';
import { api, asserted, computing, itemByItem, scripted, signed, validated, validatedByAjv } from './requests.mjs';

const [OURS, BRUNO] = ['bruno-headless', 'Bruno CLI, no sandbox'];
/** The work of one request in a collection, with the request and the size of the collection. */
const IN_A_COLLECTION = {
  'Three assertions': [(number) => asserted(number), 1000],
  'Two scripts and three tests': [scripted, 1000],
  'Signing with crypto-js, moment and uuid': [signed, 300],
  'One jsonSchema test': [validated, 300],
  "A schema test on the script's own Ajv": [validatedByAjv, 100],
  'An expect for each of 2,000 items': [itemByItem, 60],
  'Cloning and sorting 2,000 items with lodash': [computing, 60],
};

/** Returns the median wall time and the mean CPU time of `work`, divided by `count`. */
async function measure(rounds, count, readCpu, work) {
  const before = readCpu();
  const wall = await median(rounds, () => timed(work));
  return { wall: wall / count, cpu: (readCpu() - before) / rounds / count };
}

function measureProgram(rounds, count, cwd, program, ...args) {
  return measure(rounds, count, cpuOfEndedChildren, () => promisify(execFile)(program, args, { cwd, env: {}, maxBuffer: 1 << 28 }));
}

/** Returns `{title: {engine: figure}}`, with ours first. */
export async function besidePeers({ binary, brunoCli, hurl }) {
  const runBruno = (cwd, sandbox) => measureProgram(3, 1, cwd, process.execPath, brunoCli, 'run', '-r', '--sandbox', sandbox);
  const one = collection(1, scripted);
  const brunoOnce = await runBruno(one, 'developer');

  /** What one more request costs Bruno, so that its start-up is left out. */
  async function brunoPerRequest(requestOf, sandbox, more) {
    const [few, many] = [await runBruno(collection(1, requestOf), sandbox), await runBruno(collection(1 + more, requestOf), sandbox)];
    return { wall: (many.wall - few.wall) / more, cpu: (many.cpu - few.cpu) / more };
  }

  const groups = {};
  for (const [title, [requestOf, size]] of Object.entries(IN_A_COLLECTION)) {
    const ours = await withDaemon(binary, await settled(collection(size, requestOf)), ({ call, cpu }) =>
      measure(7, size, cpu, () => call('bruno_run_collection', { collection_path: '.' })));
    groups[title] = { [OURS]: ours, [BRUNO]: await brunoPerRequest(requestOf, 'developer', Math.min(size, 200)) };
  }
  groups['Two scripts and three tests']['Bruno CLI, safe sandbox'] = await brunoPerRequest(scripted, 'safe', 10);

  const first = { collection_path: '.', item_pathname: 'f0/r0.bru' };
  groups['One scripted request on its own'] = {
    [`${OURS}, an MCP call`]: await withDaemon(binary, one, ({ call, cpu }) => measure(501, 1, cpu, () => call('bruno_run_request', first))),
    // The CPU time is left out, because the process does not wait for its worker to end.
    [`${OURS} run`]: { wall: (await measureProgram(21, 1, one, binary, 'run')).wall },
    [BRUNO]: brunoOnce,
  };
  const thousand = { [`${OURS} run`]: await measureProgram(7, 1, collection(1000, (number) => asserted(number)), binary, 'run') };
  groups['A process that runs 1,000 asserted requests'] = thousand;

  if (hurl) {
    const entry = `GET ${api}/items/10\nHTTP 200\n[Asserts]\njsonpath "$.count" == 10\njsonpath "$.items[0].tags" count == 2\n\n`;
    thousand.hurl = await measureProgram(7, 1, folderOf([['all.hurl', entry.repeat(1000)]]), hurl, '--no-output', 'all.hurl');
    groups['Three assertions'].hurl = { wall: thousand.hurl.wall / 1000, cpu: thousand.hurl.cpu / 1000 };
  }
  return groups;
}
