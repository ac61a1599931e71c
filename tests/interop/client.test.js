// The official TypeScript client, over both transports.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

import { BINARY, PATIENT, ROOT, connect, overHttp, startDaemon } from './support.js';

const EXAMPLE = join(ROOT, 'examples/workspace');

const transports = {
  HTTP: (daemon) => overHttp(daemon.url),
  stdio: () => {
    const env = { BRUNO_WORKSPACE: EXAMPLE, BRUNO_MCP_TRANSPORT: 'stdio' };
    return new StdioClientTransport({ command: BINARY, env, stderr: 'ignore' });
  },
};

for (const [name, transport] of Object.entries(transports)) {
  test(`the official client finds and runs the example over ${name}`, PATIENT, async (t) => {
    const daemon = await startDaemon(t, EXAMPLE);
    const { client, call } = await connect(t, transport(daemon));
    assert.equal(client.getServerVersion().name, 'bruno-headless');

    const offered = (await client.listTools()).tools.map((tool) => tool.name);
    const taught = client.getInstructions().match(/bruno_\w+/g);
    assert.deepEqual(taught.filter((tool) => !offered.includes(tool)), []);

    const { requests } = await call('bruno_search_requests', { query: 'health' });
    const runtime_variables = { baseUrl: daemon.url.origin };
    const run = await call('bruno_run_request', { request_uid: requests[0].uid, runtime_variables });
    assert.deepEqual([run.status, run.response.body.workspace], ['passed', 'Example']);

    const wrong = await client.callTool({ name: 'bruno_get_request', arguments: { request_id: 'x' } });
    assert.deepEqual([wrong.isError, wrong.structuredContent.error.code], [true, 'invalid_argument']);
  });
}
