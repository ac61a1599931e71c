// The benchmark of a large OpenAPI description: node benches/openapi.mjs. It builds the release binary, unless BIN names one.
import { duration } from './chart.mjs';
import { bru, folderOf, median, releaseBinary, settled, startApi, timed, withDaemon } from './harness.mjs';

const binary = releaseBinary();
const api = await startApi();
const DESCRIPTION_BYTES = 13e6;
const OPERATIONS = 1100;

/** A description of 13 MB with as many operations as GitHub's. Its schemas refer to each other, and `/items/{count}` comes last. */
function largeDescription() {
  const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
  const reply = (schema) => ({ description: 'A reply', content: { 'application/json': { schema } } });
  const get = (summary, schema) => ({ get: { summary, responses: { 200: reply(schema), 404: reply(ref('Problem')) } } });
  const kinds = [{ type: 'string' }, { type: 'integer', format: 'int64' }, { type: 'string', format: 'uri', nullable: true }, { type: 'string', enum: ['open', 'closed'] }];
  const field = (number) => [`field_${number}`, { ...kinds[number % kinds.length], description: `The field number ${number} of this resource.` }];
  const resource = (number, fields) => ({
    type: 'object',
    required: ['field_0'],
    properties: { ...Object.fromEntries(Array.from({ length: fields }, (_, each) => field(each))), parent: ref(`Resource${(number + 1) % OPERATIONS}`) },
  });
  const item = {
    type: 'object',
    required: ['id', 'name'],
    properties: { id: { type: 'integer' }, name: { type: 'string', pattern: '^Item \\d+$' }, tags: { type: 'array', items: { enum: ['new', 'sale'] } }, owner: ref('Resource0') },
  };
  const page = { type: 'object', required: ['count', 'items'], properties: { count: { type: 'integer' }, items: { type: 'array', items: ref('Item') } } };
  const numbers = Array.from({ length: OPERATIONS }, (_, number) => number);
  const paths = Object.fromEntries(numbers.map((number) => [`/resources${number}/{id}`, get(`Get resource ${number}`, ref(`Resource${number}`))]));
  paths['/items/{count}'] = get('List items', page);
  for (let fields = 1; ; fields += 1) {
    const resources = Object.fromEntries(numbers.map((number) => [`Resource${number}`, resource(number, fields)]));
    const components = { schemas: { ...resources, Item: item, Problem: { type: 'object' } } };
    const description = { openapi: '3.0.3', info: { title: 'Bench', version: '1' }, servers: [{ url: api }], paths, components };
    if (JSON.stringify(description, null, 2).length >= DESCRIPTION_BYTES) return description;
  }
}

const row = (title, time, memory) => console.log(`| ${title} | ${duration(time)} | ${memory.toFixed(0)} MiB |`);

async function validation(description) {
  const workspace = folderOf([
    ['bruno.json', '{"version": "1", "name": "Bench", "type": "collection"}'],
    ['api.json', JSON.stringify(description, null, 2)],
    ['small.bru', bru(0, `${api}/items/10`, {})],
    ['large.bru', bru(1, `${api}/items/48000`, {})],
  ]);
  await withDaemon(binary, await settled(workspace), async ({ call, memory }) => {
    const run = (item_pathname, openapi) =>
      timed(async () => {
        const { contract } = await call('bruno_run_request', { collection_path: '.', item_pathname, openapi });
        if (openapi && !contract) throw new Error('the response was not validated');
      });
    const added = (rounds, file) => median(rounds, async () => (await run(file, 'api.json')) - (await run(file)));
    row('A call without the description', await median(501, () => run('small.bru')), memory());
    row('The first validated call', await run('small.bru', 'api.json'), memory());
    row('What validation adds to a later call, for a 1 KB response', await added(1001, 'small.bru'), memory());
    row('The same for a 5 MB response', await added(7, 'large.bru'), memory());
  });
}

/** The new version moves every tenth path and loses a property of every tenth resource, which every response reaches. */
async function sync(description) {
  const changed = structuredClone(description);
  for (let number = 0; number < OPERATIONS; number += 10) {
    const path = `/resources${number}/{id}`;
    description.paths[path].get.operationId = `get${number}`;
    changed.paths[`/moved${path}`] = description.paths[path];
    delete changed.paths[path];
    delete changed.components.schemas[`Resource${number}`].properties.field_1;
  }
  const workspace = folderOf([
    ['old.json', JSON.stringify(description, null, 2)],
    ['new.json', JSON.stringify(changed, null, 2)],
  ]);
  await withDaemon(binary, workspace, async ({ call, memory }) => {
    const syncs = (expected) =>
      timed(async () => {
        const { updated } = await call('bruno_sync_openapi', { collection_path: 'Bench', source_path: 'new.json' });
        if (updated !== expected) throw new Error(`${updated} requests were updated`);
      });
    row('An import', await timed(() => call('bruno_import', { source_path: 'old.json' })), memory());
    row('A sync that changes every response and 110 requests', await syncs(OPERATIONS / 10), memory());
    row('A sync that changes nothing', await syncs(0), memory());
  });
}

console.log('| Work, with a description of 13 MB | Time | Memory |\n| --- | --- | --- |');
await validation(largeDescription());
await sync(largeDescription());
