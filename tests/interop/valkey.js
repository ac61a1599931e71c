// Starts a Valkey or Redis server on loopback. It needs no package, so the benchmark uses it too.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

export const PASSWORD = 'the store/password';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `options` are further arguments of the server. It keeps nothing over a restart unless it is sent `SAVE`. */
export async function startValkey(...options) {
  const product = ['valkey', 'redis'].find((name) => spawnSync(`${name}-server`, ['--version']).status === 0);
  if (!product) throw new Error('put valkey-server or redis-server on the PATH');
  const [port, folder] = [String(await freePort()), mkdtempSync(join(tmpdir(), 'valkey-'))];
  let child;
  const store = {
    url: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`,
    async start() {
      const args = ['--port', port, '--bind', '127.0.0.1', '--save', '', '--dir', folder, '--requirepass', PASSWORD, ...options];
      child = spawn(`${product}-server`, args, { stdio: ['ignore', 'pipe', 'inherit'] });
      await new Promise((ready, failed) => {
        createInterface({ input: child.stdout }).on('line', (line) => /ready to accept/i.test(line) && ready());
        child.on('exit', () => failed(new Error(`${product}-server did not start`)));
      });
    },
    async stop() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },
    signal: (name) => child.kill(name),
    /** Sends one command, and returns the lines of its reply. */
    async send(...words) {
      const env = { PATH: process.env.PATH, REDISCLI_AUTH: PASSWORD };
      const { stdout } = await promisify(execFile)(`${product}-cli`, ['-e', '-p', port, ...words], { env, encoding: 'latin1' });
      return stdout.split(/\r?\n/).filter(Boolean);
    },
    /** Returns the numbers that `INFO` gives, by name. */
    async info() {
      return Object.fromEntries((await store.send('INFO')).map((line) => line.split(':')).map(([name, text]) => [name, Number(text)]));
    },
    async remove() {
      await store.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await store.start();
  return store;
}
