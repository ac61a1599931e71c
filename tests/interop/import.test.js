// An imported collection is Bruno's own, scripts included: its CLI passes it, and sends what the daemon sends.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { NO_SANDBOX, PATIENT, ROOT, connect, overHttp, runWithBruno, startApi, startDaemon, temporaryFolder } from './support.js';

const sample = (name) => readFileSync(join(ROOT, 'tests/it/import_samples', name), 'utf8');

const SOURCES = {
  Postman: { source: sample('notes.postman.json'), passed: { requests: 4, tests: 5, assertions: 0 } },
  OpenAPI: {
    source: sample('shop.yaml').replace("{$ref: 'parts/order.yaml#/Order'}", '{example: {item: tea}}'),
    passed: { requests: 3, tests: 0, assertions: 3 },
    variables: { key: 'k', userUsername: 'ann', userPassword: 'pw' },
    flags: NO_SANDBOX,
  },
};

/** A multipart body has a random boundary. */
const essence = ({ method, url, body, headers: { authorization, 'x-side': side, 'x-key': key } }) => {
  return { method, url, authorization, side, key, body: body.startsWith('--') ? body.match(/name="[^"]*"/g) : body };
};

for (const [kind, { source, passed, variables = {}, flags = [] }] of Object.entries(SOURCES)) {
  for (const format of ['bru', 'yml']) {
    test(`Bruno's CLI passes a ${format} collection imported from ${kind}`, PATIENT, async (t) => {
      const workspace = temporaryFolder();
      const api = await startApi(t);
      const { call } = await connect(t, overHttp((await startDaemon(t, workspace)).url));
      const { collection_path } = await call('bruno_import', { source: source.replace('API_HOST', new URL(api.url).host), format });

      const run = await call('bruno_run_collection', { collection_path, runtime_variables: variables });
      assert.equal(run.status, 'passed');
      const sentByDaemon = api.hits.splice(0).map(essence);

      const overrides = Object.entries(variables).flatMap(([name, value]) => ['--env-var', `${name}=${value}`]);
      const summary = await runWithBruno(join(workspace, collection_path), [...flags, ...overrides]);
      assert.deepEqual({ requests: summary.passedRequests, tests: summary.passedTests, assertions: summary.passedAssertions }, passed);
      assert.deepEqual(api.hits.map(essence), sentByDaemon);
    });
  }
}
