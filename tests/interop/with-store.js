// Runs a command with TEST_STATE_URL set to a new server: node tests/interop/with-store.js cargo test --test it contexts
import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { startValkey } from './valkey.js';

const [program, ...args] = process.argv.slice(2);
const store = await startValkey();
try {
  const [status] = await once(spawn(program, args, { stdio: 'inherit', env: { ...process.env, TEST_STATE_URL: store.url } }), 'exit');
  process.exitCode = status ?? 1;
} finally {
  await store.remove();
}
