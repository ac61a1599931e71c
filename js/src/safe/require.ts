// `require` for the safe sandbox. It loads the embedded libraries and the collection's own files.
import { ask } from '../host';
import { job } from '../job';
import { BASE64_MODULES, folderOf, isPath, library, loadModule, moduleNotFound } from '../libraries';
import { once } from '../values';
import { createAxios } from './axios';

const LIBRARIES = [
  'ajv', 'ajv-formats', 'assert', 'buffer', 'chai', 'cheerio', 'crypto-js', 'csv-parse/sync', 'events', 'jsonwebtoken',
  'lodash', 'moment', 'nanoid', 'path', 'punycode', 'querystring', 'string_decoder', 'tv4', 'uuid', 'xml2js', 'yaml',
];
/** Scripts get these modules whole. The embedded libraries get smaller shims under the same names. */
const NODE_MODULES = ['stream', 'url', 'util'];

const MODULES = new Map<string, () => unknown>([
  ...LIBRARIES.map((name) => [name, () => library(name)] as const),
  ...Object.entries(BASE64_MODULES),
  ['axios', once(() => createAxios({}))],
  ...NODE_MODULES.map((name) => [name, () => library(`node-${name}`)] as const),
]);

/** The `require` of scripts, which resolves a relative path from the collection's folder. */
export const require = (name: string): unknown => requireFrom(job.run.collectionDirectory, String(name));

function requireFrom(folder: string, name: string): unknown {
  if (isPath(name)) return requireFile(folder, name);
  const load = MODULES.get(name.replace(/^node:/, ''));
  if (load) return load();
  const offered = [...MODULES.keys()].toSorted().join(', ');
  throw moduleNotFound(name, `the safe sandbox has ${offered}; other modules need BRUNO_SANDBOX=developer`);
}

function requireFile(folder: string, name: string): unknown {
  const root = job.run.collectionDirectory;
  const path = library<typeof import('node:path')>('path');
  const inside = path.relative(root, path.resolve(folder, name));
  if (/^\.\.(\/|$)/.test(inside)) throw moduleNotFound(name, 'it is outside the collection');

  const candidates = /\.(c?js|json)$/.test(inside) ? [inside] : [`${inside}.js`, path.join(inside, 'index.js')];
  for (const candidate of candidates) {
    const code = ask('module', candidate);
    const file = path.join(root, candidate);
    if (code !== null) return loadModule(file, () => code, (other: string) => requireFrom(folderOf(file), other));
  }
  throw moduleNotFound(name, `the collection has no file ${candidates[0]}`);
}
