// What the benchmark's cases share: an API, collections on disk, the daemon, and a clock.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const scratch = mkdtempSync(join(tmpdir(), 'bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const root = fileURLToPath(new URL('..', import.meta.url));
export const setUp = (...command) => execFileSync(command[0], command.slice(1), { cwd: root, stdio: ['ignore', 2, 2] });
export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
export const table = (...titles) => console.log(`\n| ${titles.join(' | ')} |\n|${' --- |'.repeat(titles.length)}`);

/** Returns the binary that BIN names, or else builds the release binary. */
export function releaseBinary() {
  if (!process.env.BIN) setUp('cargo', 'build', '--release', '--locked');
  return process.env.BIN ?? join(root, 'target/release/bruno-headless');
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function median(rounds, measure) {
  const figures = [];
  for (let round = 0; round < rounds; round += 1) figures.push(await measure());
  return figures.toSorted((a, b) => a - b)[Math.floor(rounds / 2)];
}

/** Answers `/items/N` with a JSON list of N items, of about 100 bytes each. */
export async function startApi() {
  const bodies = new Map();
  const item = (_, id) => ({ id, name: `Item ${id}`, tags: ['new', 'sale'], note: 'n'.repeat(40) });
  const server = createServer((incoming, response) => {
    const count = Number(incoming.url.match(/\d+/)[0]);
    if (!bodies.has(count)) bodies.set(count, Buffer.from(JSON.stringify({ count, items: Array.from({ length: count }, item) })));
    incoming.resume().on('end', () => response.writeHead(200, { 'content-type': 'application/json' }).end(bodies.get(count)));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** A `.bru` request. `blocks` maps a block's name to its lines. */
export function bru(number, url, blocks) {
  const head = { meta: [`name: Request ${number}`, 'type: http', `seq: ${number + 1}`], get: [`url: ${url}`] };
  const all = Object.entries({ ...head, ...blocks });
  return all.map(([name, lines]) => `${name} {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`).join('\n');
}

export function folderOf(files) {
  const folder = mkdtempSync(join(scratch, 'c-'));
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export function collection(size, requestOf) {
  const requests = Array.from({ length: size }, (_, number) => [`f${Math.floor(number / 100)}/r${number}.bru`, requestOf(number)]);
  return folderOf([['bruno.json', '{"version": "1", "name": "Bench", "type": "collection"}'], ...requests]);
}

/** The workspace, once its files are old enough for the index to trust. */
export const settled = (workspace) => sleep(2500, workspace);

/** Runs `work` with a new daemon on `workspace`. */
export async function withDaemon(binary, workspace, work, settings = {}) {
  const env = { BRUNO_WORKSPACE: workspace, BRUNO_MCP_PORT: '0', BRUNO_MCP_TOKEN: 'bench', ...settings };
  const began = performance.now();
  const child = spawn(binary, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const agent = new Agent({ keepAlive: true });
  try {
    const [line] = await once(createInterface({ input: child.stdout }), 'line');
    const [{ url }, startMs] = [JSON.parse(line), performance.now() - began];
    const call = async (name, args) => {
      const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });
      const sent = request(url, { method: 'POST', agent, headers: { authorization: 'Bearer bench' } }).end(body);
      const { result } = await json((await once(sent, 'response'))[0]);
      const { status = 'passed' } = result.structuredContent;
      if (result.isError || status !== 'passed') throw new Error(`${name}: ${result.content[0].text.slice(0, 500)}`);
      return result.structuredContent;
    };
    const [cpu, memory] = [() => cpuOf(child.pid), () => memoryOf(child.pid)];
    return await work({ call, startMs, cpu, memory, peak: () => mebibytes(`${child.pid}/status`, 'VmHWM') });
  } finally {
    agent.destroy();
    child.kill();
    // The daemon's CPU time is added to that of ended children at its exit, which must not fall into a peer's figure.
    await exited;
  }
}

function mebibytes(file, field) {
  return readFileSync(`/proc/${file}`, 'utf8').match(new RegExp(`^${field}:\\s+(\\d+)`, 'm'))[1] / 1024;
}

function withChildren(pid) {
  const lists = readdirSync(`/proc/${pid}/task`).map((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8'));
  return [pid, ...(lists.join(' ').match(/\d+/g) ?? [])];
}

/** Returns the memory of a process and its children, with the pages that they share counted once. */
function memoryOf(pid) {
  return withChildren(pid).reduce((sum, each) => sum + mebibytes(`${each}/smaps_rollup`, 'Pss'), 0);
}

/** Returns the CPU time in ms that a process has used itself, and that its ended children have. */
function cpuTimes(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11, 15);
  const [user, system, childrenUser, childrenSystem] = ticks.map((count) => count * 10);
  return { own: user + system, ended: childrenUser + childrenSystem };
}

const cpuOf = (pid) => withChildren(pid).map(cpuTimes).reduce((sum, { own, ended }) => sum + own + ended, 0);

export const cpuOfEndedChildren = () => cpuTimes(process.pid).ended;
