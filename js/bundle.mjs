// Bundles the script API and its libraries. `build.rs` runs this in a copy of this folder.
//
// Each file in `dist/safe` and `dist/developer` is one function expression, which a worker calls to load it.
// `dist/postman.js` is the CommonJS module that an import from Postman puts into a collection.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

/** These libraries are pure JavaScript, and both sandboxes offer them. */
const SHARED = [
  'ajv', 'ajv-formats', 'chai-string', 'cheerio', 'crypto-js', 'jsonwebtoken', 'lodash', 'moment', 'nanoid', 'tv4',
  'uuid', 'xml2js', 'yaml',
];
/** Both sandboxes also have these libraries, each of which is made from the given source. */
const ASSEMBLED = {
  chai: "module.exports = require('./src/chai').default;",
  'schema-formats': "module.exports = require('ajv-formats/dist/formats').fullFormats;",
};
/** Maps each Node module that the safe sandbox needs to the package that replaces it. */
const SHIMS = {
  assert: 'assert/', buffer: 'buffer/', events: 'events/', 'node-stream': 'stream-browserify', 'node-url': 'url/', 'node-util': 'util/',
  path: 'path-browserify', punycode: 'punycode/', querystring: 'querystring-es3', string_decoder: 'string_decoder/',
};
const URL_CLASSES = `exports.URL = require('core-js-pure/stable/url');
exports.URLSearchParams = require('core-js-pure/stable/url-search-params');`;
const DEVELOPER_ONLY = ['axios', 'form-data', 'handlebars', 'json-query', 'node-fetch', 'xml-formatter'];
/** These modules are not bundled into other libraries, so that a sandbox loads only one copy of each. */
const EXTERNAL = ['ajv', 'buffer', 'crypto', 'events', 'form-data', 'stream', 'string_decoder', 'timers', 'util'];

/** The sandbox's shim of `util` is too small for these modules. */
const NEEDS_WHOLE_UTIL = ['assert'];
/** `src/javascript/postman.rs` recognises the module by its first words. */
const POSTMAN_BANNER = `// Postman's script API (pm, postman and the older globals), built on Bruno's own.
// bruno-headless wrote this file when it imported the collection. The scripts that require it need it to stay here.`;

const packages = new Set();

async function bundle(options) {
  const { outputFiles, metafile } = await build({
    bundle: true, format: 'cjs', minify: true, write: false, metafile: true, legalComments: 'none', logLevel: 'error',
    target: 'es2022', ...options,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const [folder] = /^node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/.exec(input) ?? [];
    if (folder) packages.add(folder);
  }
  return outputFiles[0].text;
}

function write(file, text) {
  fs.mkdirSync(path.dirname(`dist/${file}`), { recursive: true });
  fs.writeFileSync(`dist/${file}`, text);
}

async function library(name, contents, sandboxes, platform = 'browser') {
  const bundled = NEEDS_WHOLE_UTIL.includes(name) ? [name, 'util'] : [name];
  const external = new RegExp(`^(${EXTERNAL.filter((other) => !bundled.includes(other)).join('|')})$`);
  const link = { name: 'link', setup: (plugin) => plugin.onResolve({ filter: external }, () => ({ external: true })) };
  const code = await bundle({ stdin: { contents, resolveDir: '.' }, platform, plugins: [link] });
  for (const sandbox of sandboxes) write(`${sandbox}/${name}.js`, `(function(module,exports,require,process){${code}})`);
}

async function api(sandbox) {
  const code = await bundle({ entryPoints: [`src/${sandbox}/main.ts`], minify: false });
  write(`${sandbox}/api.js`, `(function(module,platform){${code}})`);
}

async function postman() {
  const banner = { js: POSTMAN_BANNER };
  write('postman.js', await bundle({ entryPoints: ['src/postman/index.ts'], minify: false, banner }));
}

function licence(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(`${folder}/${file}`, 'utf8').trim());
  return [`${name} ${version}${typeof license === 'string' ? ` (${license})` : ''}`, ...texts].join('\n\n');
}

const reExport = (from) => `module.exports = require(${JSON.stringify(from)});`;
await Promise.all([
  ...SHARED.map((name) => library(name, reExport(name), ['safe', 'developer'])),
  ...Object.entries(ASSEMBLED).map(([name, source]) => library(name, source, ['safe', 'developer'])),
  ...Object.entries(SHIMS).map(([name, from]) => library(name, reExport(from), ['safe'])),
  library('url', URL_CLASSES, ['safe']),
  library('csv-parse-sync', reExport('csv-parse/sync'), ['safe', 'developer']),
  ...DEVELOPER_ONLY.map((name) => library(name, reExport(name), ['developer'], 'node')),
  api('safe'),
  api('developer'),
  postman(),
  bundle({ entryPoints: ['src/developer/worker.ts'], platform: 'node' }).then((code) => write('node-worker.js', code)),
]);
write('licenses.txt', `${[...packages].toSorted().map(licence).join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
