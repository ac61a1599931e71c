import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

export const require = createRequire(import.meta.url);

/** Loads TypeScript from `src`, with its own copy of each library that it imports. */
export function load(file, platform = {}) {
  const entry = fileURLToPath(new URL(`../src/${file}`, import.meta.url));
  const { outputFiles } = buildSync({ entryPoints: [entry], bundle: true, format: 'cjs', write: false });
  const module = { exports: {} };
  new Function('module', 'platform', outputFiles[0].text)(module, platform);
  return module.exports;
}

/** Returns random choices that are the same in every run. */
export function seeded(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return {
    below,
    pick: (list) => list[below(list.length)],
    several: (most, make) => Array.from({ length: below(most + 1) }, make),
  };
}
