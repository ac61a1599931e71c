// Runs one Postman collection in newman, or imports it and runs it here or in Bruno's CLI.
// Each runner returns the verdicts in their order, as "request: test: pass".
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

import newman from 'newman';

import { BINARY, BRU, temporaryFolder } from '../support.js';

/** The import may number requests that have the same name. */
const verdict = (request, test, passed) => `${request.trim().replace(/\s+/g, ' ').replace(/ \(\d+\)$/, '')}: ${test}: ${passed ? 'pass' : 'fail'}`;

export function runInNewman({ collection, environment, rows }) {
  return new Promise((resolve, reject) => {
    const verdicts = [];
    let hasThrown = false;
    newman
      .run({ collection, environment, iterationData: rows }, (error) => (error ? reject(error) : resolve(verdicts)))
      .on('assertion', (error, { item, assertion, skipped }) => skipped || verdicts.push(verdict(item.name, assertion, !error)))
      .on('beforeScript', () => (hasThrown = false))
      .on('exception', () => (hasThrown = true))
      .on('script', (error, { item, event }) => {
        if (error || hasThrown) verdicts.push(verdict(item.name, `${event.listen === 'test' ? 'Test' : 'Pre-request'} script error`, false));
      });
  });
}

/** Imports the collection and its environment. Returns the warnings, and a function that runs what was made. */
export async function importCollection({ collection, environment, rows }, format = 'opencollection') {
  const folder = temporaryFolder();
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, maxBuffer: 1 << 28 };
  const save = (name, value) => {
    writeFileSync(join(folder, name), JSON.stringify(value));
    return join(folder, name);
  };
  const importFile = (file) => promisify(execFile)(BINARY, ['import', '-s', file, '-o', 'imported', '--collection-format', format], options);
  const { stdout, stderr } = await importFile(save('collection.json', collection));
  const flags = rows ? ['--json-file-path', save('rows.json', rows)] : [];
  if (environment) {
    await importFile(save('environment.json', { ...environment, name: 'tested' }));
    flags.push('--env', 'tested');
  }

  async function run({ inBruno = false, sandbox = 'safe' } = {}) {
    const report = join(temporaryFolder(), 'report.json');
    const words = ['run', '-r', '--noproxy', '--sandbox', sandbox, '--reporter-json', report, ...flags];
    const cwd = join(folder, 'imported');
    // A failed test gives the exit code 1. Any other failure leaves no report.
    await promisify(execFile)(inBruno ? BRU : BINARY, words, { ...options, cwd }).catch((error) => {
      if (error.code !== 1) throw error;
    });
    const results = JSON.parse(readFileSync(report, 'utf8')).flatMap((iteration) => iteration.results);
    const tests = results.flatMap((result) => [...(result.preRequestTestResults ?? []), ...(result.testResults ?? [])].map((test) => ({ ...test, result })));
    return {
      verdicts: tests.map(({ result, description, status }) => verdict(result.name, description, status === 'pass')),
      errors: [
        ...results.filter((result) => result.error).map(({ name, error }) => `${name}: ${error}`),
        ...tests.filter((test) => test.error).map(({ result, description, error }) => `${result.name}: ${description}: ${error}`),
      ],
    };
  }
  return { run, folder, output: stdout + stderr };
}
