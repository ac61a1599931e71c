// What the edit tools write is Bruno's own format: its CLI runs it, and sends what the daemon sends.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { NO_SANDBOX, PATIENT, connect, overHttp, runWithBruno, startApi, startDaemon, temporaryFolder } from './support.js';

async function buildCollection(call, format, baseUrl) {
  const { collection_path } = await call('bruno_create_collection', { name: 'Shop', format });
  const edit = (tool, args) => call(`bruno_${tool}`, { collection_path, ...args });
  await edit('update_collection_tab', { tab: 'headers', value: { 'X-Shop': 'été: "1"' } });
  await edit('create_environment', { name: 'local', definition: { variables: { baseUrl, token: 'open-sesame' } } });
  await edit('create_folder', { folder_name: 'orders' });
  await edit('update_folder_tab', { folder_path: 'orders', tab: 'auth', value: { mode: 'bearer', bearer: { token: '{{token}}' } } });

  const create = (name, request) => edit('create_request', { folder_path: 'orders', name, definition: { request } });
  await create('Place order', {
    method: 'POST',
    url: '{{baseUrl}}/orders',
    auth: { mode: 'inherit' },
    body: { mode: 'json', json: '{\n  "item": "{{item}}"\n}' },
    script: { req: 'bru.setVar("item", "tea");', res: 'bru.setVar("ordered", JSON.parse(res.body.body).item);' },
    assertions: [{ name: 'res.status', value: 'eq 200' }],
  });
  const { item_pathname } = await create('Find order', {
    method: 'GET',
    url: '{{baseUrl}}/orders/:id?item={{ordered}}',
    params: [{ name: 'item', value: '{{ordered}}', type: 'query' }, { name: 'id', value: '6', type: 'path' }],
    headers: [{ name: 'X-Off', value: '1', enabled: false }],
  });
  const tests = 'test("finds it", () => {\n  expect(res.body.url).to.equal("/orders/7?item=tea");\n});';
  await edit('update_request', {
    item_pathname,
    changes: { request: { tests, auth: { mode: 'basic', basic: { username: 'shop', password: 'a#b' } } } },
    set: { 'request.params[1].value': '7' },
  });
  return collection_path;
}

const essence = ({ method, url, body, headers }) => {
  return { method, url, body, authorization: headers.authorization, shop: headers['x-shop'], off: headers['x-off'] };
};

for (const format of ['bru', 'yml']) {
  test(`Bruno's CLI runs a ${format} collection that the tools built`, PATIENT, async (t) => {
    const workspace = temporaryFolder();
    const api = await startApi(t);
    const { call } = await connect(t, overHttp((await startDaemon(t, workspace)).url));
    const collection_path = await buildCollection(call, format, api.url);

    const summary = await runWithBruno(join(workspace, collection_path), ['--env', 'local', ...NO_SANDBOX]);
    assert.deepEqual([summary.passedRequests, summary.passedAssertions, summary.passedTests], [2, 1, 1]);
    const sentByBruno = api.hits.splice(0).map(essence);
    assert.equal(sentByBruno[0].authorization, 'Bearer open-sesame');

    const run = await call('bruno_run_collection', { collection_path, environment_name: 'local' });
    assert.equal(run.status, 'passed');
    assert.deepEqual(api.hits.map(essence), sentByBruno);
  });
}
