// The server that the collections call. It records what must be the same in each request.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const JSON_TYPE = { 'Content-Type': 'application/json' };
const ROUTES = {
  '/user': (reply) => reply.writeHead(200, JSON_TYPE).end('{"name": "ann_b", "since": "2024-05-06T07:08:09Z", "none": null, "tags": ["a", "b"], "id": 12345678901234567890}'),
  '/page': (reply) => reply.writeHead(200, { 'Content-Type': 'text/html' }).end('<h1>Down</h1>'),
  '/gone': (reply) => reply.writeHead(404, JSON_TYPE).end('{"error":"gone"}'),
  '/refused': (reply) => reply.writeHead(406, JSON_TYPE).end('{}'),
  '/empty': (reply) => reply.writeHead(204).end(),
  '/quoted': (reply) => reply.writeHead(200, JSON_TYPE).end('"[1]"'),
  '/latin': (reply) => reply.writeHead(200, { 'Content-Type': 'text/plain; charset=iso-8859-1' }).end(Buffer.from('größe', 'latin1')),
  '/no-reason': (reply) => reply.writeHead(200, '', JSON_TYPE).end('{}'),
  '/cookie': (reply) => reply.writeHead(200, { 'Set-Cookie': ['session=a%20b; Path=/; HttpOnly', 'theme=dark; Path=/'] }).end(),
  '/moved': (reply) => reply.writeHead(302, { Location: '/echo' }).end(),
  '/drop': (reply) => reply.writeHead(200, { 'Content-Length': 'none' }).end(),
};

export async function startServer(t) {
  const hits = [];
  const server = createServer(async (request, reply) => {
    hits.push(essence({ method: request.method, url: request.url, headers: request.headers, body: await text(request) }));
    (ROUTES[request.url] ?? (() => reply.writeHead(200, JSON_TYPE).end('{}')))(reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, hits };
}

/** Each program adds these headers in its own way. */
const OWN_HEADERS = /^(host|connection|content-length|transfer-encoding|user-agent|accept-encoding|postman-token|referer|request-start-time)$/;
const DEFAULT_HEADERS = ['accept: */*', 'accept: application/json, text/plain, */*', 'cache-control: no-cache'];

/** Returns what must be the same in a request, whichever program sent it. */
export function essence({ method, url, headers, body }) {
  const boundary = /boundary=(.+)/.exec(headers['content-type'])?.[1] ?? '\0';
  const written = Object.entries(headers).filter(([name, value]) => !OWN_HEADERS.test(name) && !DEFAULT_HEADERS.includes(`${name}: ${value}`));
  const lines = written.map(([name, value]) => `${name}: ${value}`.replace(boundary, '')).toSorted();
  // A space in a form may be spelled `+` or `%20`.
  const text = headers['content-type']?.includes('urlencoded') ? String(new URLSearchParams(body)) : body.replaceAll(boundary, '');
  return { request: `${method} ${url}`, headers: lines, body: text.trim() };
}
