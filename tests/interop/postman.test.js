// An imported Postman collection gives the verdicts that newman gives, and sends the requests that newman sends.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import * as requests from './postman/requests.js';
import * as responses from './postman/responses.js';
import { importCollection, runInNewman } from './postman/runners.js';
import * as scripts from './postman/scripts.js';
import { startServer } from './postman/server.js';
import * as traps from './postman/traps.js';
import { PATIENT } from './support.js';

/** Bruno's safe mode has neither Node's modules nor the bytes of a response. */
const RUNNERS = [
  { name: 'here', format: 'opencollection', fits: () => true },
  { name: 'here, as .bru in the developer sandbox', format: 'bru', sandbox: 'developer', fits: () => true },
  { name: "in Bruno's developer mode", format: 'opencollection', inBruno: true, sandbox: 'developer', fits: (given) => !given.onlyHere },
  { name: "in Bruno's safe mode", format: 'bru', inBruno: true, fits: (given) => !(given.onlyHere || given.needsNode || given.needsBytes) },
];

for (const [name, given] of Object.entries({ ...responses, ...requests, ...scripts, ...traps })) {
  test(`Postman's ${name}`, PATIENT, async (t) => {
    const { url, hits } = await startServer(t);
    const source = structuredClone({ ...given, environment: given.environment && { ...given.environment, name: 'tested' } });
    source.collection.variable.push({ key: 'api', value: url });
    const expected = { verdicts: await runInNewman(structuredClone(source)), requests: hits.splice(0) };
    assert.ok(expected.requests.length > 0);

    for (const runner of RUNNERS.filter(({ fits }) => fits(given))) {
      await t.test(runner.name, async (t) => {
        const { verdicts, errors } = await (await importCollection(source, runner.format)).run(runner);
        // Bruno's CLI records a test that fails sooner than one that passes.
        const ordered = (list) => (runner.inBruno ? list.toSorted() : list);
        try {
          assert.deepEqual({ verdicts: ordered(verdicts), requests: hits.splice(0) }, { ...expected, verdicts: ordered(expected.verdicts) });
        } catch (error) {
          t.diagnostic(errors.join('\n'));
          throw error;
        }
      });
    }
  });
}
