// The official client signs in at a real OpenID provider, which it finds through the daemon's metadata.
import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';

import { ClientCredentialsProvider } from '@modelcontextprotocol/sdk/client/auth-extensions.js';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Provider } from 'oidc-provider';

import { PATIENT, ROOT, connect, freePort, startDaemon } from './support.js';

const SCOPES = 'bruno:read bruno:run bruno:write';
/** The provider decides what each person gets, whatever the client asks for. */
const SCOPE_OF = { rita: 'bruno:read', ann: 'bruno:run' };
/** Nothing listens here: the test reads the code from the redirect. */
const CALLBACK = 'http://127.0.0.1/callback';

async function startProvider(t, alg) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const pairs = [generateKeyPairSync('rsa', { modulusLength: 2048 }), generateKeyPairSync('ec', { namedCurve: 'P-256' })];
  const provider = new Provider(issuer, {
    jwks: { keys: pairs.map(({ privateKey }) => privateKey.export({ format: 'jwk' })) },
    cookies: { keys: ['interop'] },
    scopes: SCOPES.split(' '),
    ttl: { AccessToken: 600, ClientCredentials: 600, Grant: 600, Interaction: 600, Session: 600 },
    clients: [
      { client_id: 'robot', client_secret: 'robot-secret', grant_types: ['client_credentials'], response_types: [], redirect_uris: [] },
    ],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: SCOPES, accessTokenFormat: 'jwt', jwt: { sign: { alg } } }),
      },
    },
  });

  const logIn = async (request, response) => {
    const { params } = await provider.interactionDetails(request, response);
    const accountId = params.login_hint;
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    const others = SCOPES.split(' ').filter((scope) => scope !== SCOPE_OF[accountId]).join(' ');
    grant.addOIDCScope(SCOPES);
    grant.addResourceScope(params.resource, SCOPE_OF[accountId]);
    grant.rejectResourceScope(params.resource, others);
    await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
  };
  const serve = provider.callback();
  server.on('request', (request, response) => (request.url.startsWith('/interaction/') ? logIn : serve)(request, response));
  return issuer;
}

async function startBoth(t, alg) {
  const [issuer, port] = [await startProvider(t, alg), await freePort()];
  const settings = { BRUNO_MCP_TOKEN: '', BRUNO_OIDC_ISSUER: issuer, BRUNO_PUBLIC_URL: `http://127.0.0.1:${port}/mcp` };
  const { url } = await startDaemon(t, join(ROOT, 'examples/workspace'), port, settings);
  return { issuer, url };
}

/** Follows the provider's redirects with its cookies, as a browser would, and returns the authorization code. */
async function browse(url) {
  const cookies = new Map();
  while (!url.href.startsWith(CALLBACK)) {
    const response = await fetch(url, { redirect: 'manual', headers: { cookie: [...cookies.values()].join('; ') } });
    assert.ok(response.headers.has('location'), await response.text());
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    url = new URL(response.headers.get('location'), url);
  }
  assert.ok(url.searchParams.has('code'), url.href);
  return url.searchParams.get('code');
}

/** Connects a client that knows only the daemon's URL. It registers itself, and uses the authorization code with PKCE. */
async function signIn(t, url, person) {
  const kept = {};
  const authProvider = {
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK], token_endpoint_auth_method: 'none' },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    redirectToAuthorization: (page) => (kept.page = page),
  };
  const first = new StreamableHTTPClientTransport(url, { authProvider });
  await assert.rejects(connect(t, first), UnauthorizedError);
  kept.page.searchParams.set('login_hint', person);
  await first.finishAuth(await browse(kept.page));
  return connect(t, new StreamableHTTPClientTransport(url, { authProvider }));
}

async function runHealth(call, url) {
  const { requests } = await call('bruno_search_requests', { query: 'health' });
  return call('bruno_run_request', { request_uid: requests[0].uid, runtime_variables: { baseUrl: url.origin } });
}

test('people sign in through the browser, and get the role that the provider gives them', PATIENT, async (t) => {
  const { url } = await startBoth(t, 'RS256');
  const [ann, rita] = [await signIn(t, url, 'ann'), await signIn(t, url, 'rita')];
  assert.deepEqual((await ann.call('bruno_status')).caller, { name: 'oidc:ann', role: 'run' });
  assert.equal((await runHealth(ann.call, url)).status, 'passed');
  assert.deepEqual((await rita.call('bruno_status')).caller, { name: 'oidc:rita', role: 'read' });
  await assert.rejects(runHealth(rita.call, url), /forbidden/);
});

for (const alg of ['PS256', 'ES256']) {
  test(`a program signs in with client credentials, and gets a token signed with ${alg}`, PATIENT, async (t) => {
    const { issuer, url } = await startBoth(t, alg);
    const login = { clientId: 'robot', clientSecret: 'robot-secret', scope: 'bruno:run', expectedIssuer: issuer };
    const { call } = await connect(t, new StreamableHTTPClientTransport(url, { authProvider: new ClientCredentialsProvider(login) }));
    assert.deepEqual((await call('bruno_status')).caller, { name: 'oidc:robot', role: 'run' });
    assert.equal((await runHealth(call, url)).status, 'passed');
  });
}
