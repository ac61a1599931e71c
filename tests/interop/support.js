// Starts the daemon, an API and MCP clients for one test, and ends them with it.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

export { freePort } from './valkey.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BINARY = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target', 'debug/bruno-headless');
/** Only turns a hang into a failure. */
export const PATIENT = { timeout: 180_000 };
/** For Bruno's CLI, whose sandbox may not have loaded by the first assertion, which then sees `undefined`. */
export const NO_SANDBOX = ['--sandbox', 'developer'];
export const BRU = join(ROOT, 'tests/interop/node_modules/.bin/bru');
const TOKEN = 'interop-token';

const scratch = mkdtempSync(join(tmpdir(), 'interop-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const temporaryFolder = () => mkdtempSync(join(scratch, 'test-'));

/** Runs the collection in `cwd` with Bruno's CLI, which must pass it, and returns the report's summary. */
export async function runWithBruno(cwd, flags) {
  const report = join(temporaryFolder(), 'report.json');
  const options = { cwd, env: { PATH: process.env.PATH, HOME: temporaryFolder() } };
  const running = promisify(execFile)(BRU, ['run', '-r', '--reporter-json', report, ...flags], options);
  await running.catch(({ message, stdout }) => assert.fail(`${message}\n${stdout}`));
  return JSON.parse(readFileSync(report, 'utf8'))[0].summary;
}

/** Starts a program, and waits for the line of its output that holds `ready`. */
export async function start(t, program, args, env, ready) {
  const child = spawn(program, args, { env: { PATH: process.env.PATH, ...env } });
  t.after(() => child.kill('SIGKILL'));
  const lines = [];
  const line = await new Promise((found, failed) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        lines.push(line);
        if (line.includes(ready)) found(line);
        if (/"level":"error"/i.test(line)) t.diagnostic(line);
      });
    }
    child.on('error', failed).on('close', () => failed(new Error(`${program} ended: ${lines.join('\n')}`)));
  });
  return { child, line, lines };
}

export async function startDaemon(t, workspace, port = 0, settings = {}) {
  const env = { BRUNO_WORKSPACE: workspace, BRUNO_MCP_PORT: String(port), BRUNO_MCP_TOKEN: TOKEN, ...settings };
  const { child, line, lines } = await start(t, BINARY, [], env, '"listening"');
  return {
    url: new URL(JSON.parse(line).url),
    log: () => lines.join('\n'),
    signal: (name) => child.kill(name),
    async stop() {
      child.kill('SIGTERM');
      assert.deepEqual(await once(child, 'exit'), [0, null]);
    },
  };
}

/** An API that records each request and echoes it, once `onRequest` has settled. */
export async function startApi(t, onRequest = () => {}) {
  const hits = [];
  const server = createServer(async (request, response) => {
    const hit = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    hits.push(hit);
    await onRequest(hit);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(hit));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, hits };
}

export function overHttp(url, fetch) {
  return new StreamableHTTPClientTransport(url, { fetch, requestInit: { headers: { authorization: `Bearer ${TOKEN}` } } });
}

/** The official client, and `call`, which returns a tool's result or throws its error. */
export async function connect(t, transport) {
  const client = new Client({ name: 'interop', version: '1' });
  await client.connect(transport);
  t.after(() => client.close());
  const call = async (name, args = {}, options = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: args }, undefined, options);
    assert.ok(!isError, `${name}: ${content[0].text}`);
    return structuredContent;
  };
  return { client, call };
}
