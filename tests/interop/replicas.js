// Replicas on one real store, with a collection and the API that it calls.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import { connect, overHttp, startDaemon, temporaryFolder } from './support.js';
import { startValkey } from './valkey.js';

export const KEY = 'the key of the interop tests';
export const LOGGED_IN = ['name-from-login', 'sid=cookie-from-login'];
export const STRANGER = ['{{who}}', undefined];
export const FLOW = { collection_path: 'shop', paths: ['flow'], detail: 'full' };

export const at = (name, more) => ({ collection_path: 'shop', item_pathname: `${name}.bru`, ...more });

/** Asks until the answer is truthy, and returns it. */
export async function until(t, ask) {
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    await setTimeout(50, null, { signal: t.signal });
  }
}

/** A request to a path that starts with `/hold` is answered when the test calls `release`. */
async function startShop(t) {
  const [hits, held] = [[], []];
  let tokens = 0;
  const server = createServer(async (request, response) => {
    const { url, headers } = request.resume();
    hits.push({ url, headers });
    const body = url.startsWith('/hold') ? await new Promise((release) => held.push(release)) : {};
    if (url.endsWith('token')) {
      tokens += 1;
      Object.assign(body, { access_token: `access-token-${tokens}`, refresh_token: `refresh-token-${tokens}`, expires_in: 3600, ...body });
    }
    if (url.startsWith('/mib')) body.filler = 'x'.repeat(Number(url.slice(4)) << 20);
    if (url === '/login') response.setHeader('set-cookie', LOGGED_IN[1]);
    response.setHeader('content-type', 'application/json').end(JSON.stringify(url === '/login' ? { who: LOGGED_IN[0] } : body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    hits,
    paths: () => hits.map(({ url }) => url),
    holding: () => until(t, () => held.length > 0),
    release: (body = {}) => held.shift()(body),
  };
}

function writeCollection(url) {
  const workspace = temporaryFolder();
  const oauth2 = (fields) => `auth:oauth2 {\n  client_id: app\n  token_header_prefix: Bearer\n  auto_fetch_token: true\n  ${fields.join('\n  ')}\n}`;
  const keepFields = 'script:post-response {\n  for (const name in res.body) bru.setVar(name, res.body[name]);\n}';
  const requests = {
    login: keepFields,
    me: 'headers {\n  x-who: {{who}}\n}',
    hold: keepFields,
    machine: oauth2(['grant_type: client_credentials', `access_token_url: ${url}/hold-token`]),
    browser: oauth2(['grant_type: authorization_code', `access_token_url: ${url}/token`, `authorization_url: ${url}/sign-in`, `callback_url: ${url}/back`]),
    rotating: oauth2(['grant_type: client_credentials', `access_token_url: ${url}/hold-token`, 'auto_refresh_token: true']),
    mib8: '',
    'flow/first': '',
    'flow/hold': '',
    'flow/last': '',
  };
  mkdirSync(join(workspace, 'shop/flow'), { recursive: true });
  writeFileSync(join(workspace, 'shop/bruno.json'), '{"version": "1", "name": "shop", "type": "collection"}');
  Object.entries(requests).forEach(([path, block], seq) => {
    const [name, auth] = [path.split('/').at(-1), block.startsWith('auth') ? 'oauth2' : 'none'];
    const head = `meta {\n  name: ${name}\n  type: http\n  seq: ${seq + 1}\n}\n\nget {\n  url: ${url}/${name}\n  auth: ${auth}\n}`;
    writeFileSync(join(workspace, `shop/${path}.bru`), `${head}\n\n${block}\n`);
  });
  return workspace;
}

/** `options` are further arguments of the store. `replica` starts a daemon, and returns it with a client. */
export async function startCluster(t, ...options) {
  const [store, api] = [await startValkey(...options), await startShop(t)];
  t.after(store.remove);
  const workspace = writeCollection(api.url);
  const replica = async (settings) => {
    const daemon = await startDaemon(t, workspace, 0, { BRUNO_STATE_URL: store.url, BRUNO_SECRETS_KEY: KEY, ...settings });
    const { client, call } = await connect(t, overHttp(daemon.url));
    const status = async (route) => (await fetch(new URL(route, daemon.url))).status;
    const run = (name, more) => call('bruno_run_request', at(name, more));
    const find = (run_id, more) => call('bruno_get_request_run', { run_id, ...more });
    return {
      ...daemon,
      call,
      status,
      run,
      find,
      ready: () => until(t, async () => (await status('/readyz')) === 200),
      ended: (run_id) => until(t, () => find(run_id).then((found) => found.status !== 'running' && found)),
      /** Returns the error of a call that must fail. */
      async error(name, args) {
        const { isError, content } = await client.callTool({ name, arguments: args });
        assert.ok(isError, `${name} should have failed: ${content[0].text}`);
        return JSON.parse(content[0].text).error;
      },
      /** Returns the variable and the cookie that a request carries. */
      async identity() {
        await run('me');
        return [api.hits.at(-1).headers['x-who'], api.hits.at(-1).headers.cookie];
      },
    };
  };
  return { store, api, workspace, replica };
}
