// Holds the chai that scripts get equal to chai as it is published.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, require, seeded } from './support.js';

const published = require('chai');
const ours = load('chai/index.ts').default;

function plugin({ Assertion }, { flag }) {
  Assertion.addProperty('positive', function () {
    this.assert(this._obj > 0, 'expected #{this} to be positive', 'expected #{this} not to be positive');
  });
  Assertion.addChainableMethod('twice', function (half) {
    new Assertion(this._obj, flag(this, 'message')).to.equal(half * 2);
  });
  Assertion.overwriteMethod('match', (original) => function (pattern) {
    return original.call(this, typeof pattern === 'string' ? /a/ : pattern);
  });
  Assertion.overwriteProperty('empty', (original) => function () {
    return this._obj === null ? undefined : original.call(this);
  });
  Assertion.overwriteChainableMethod('contain', (original) => original, (original) => original);
}
for (const chai of [published, ours]) chai.use(require('chai-string')).use(plugin);

const VALUES = [
  undefined, null, true, false, 0, -0, 1, 2, 2.5, NaN, '', 'a', 'abc', 'number', 'string', 'array', 'a.b', "it's\n", 'é',
  'x'.repeat(30), 'x'.repeat(60), [], [1], [1, 2], ['a'], [{ a: 1 }], {}, { a: 1 }, { a: { b: 2 } }, /a/, new Date(0),
  new Map([['a', 1]]), new Set([1]), Array, () => true,
];
const LINKS = ['to', 'be', 'have', 'and', 'that', 'not', 'deep', 'nested', 'own', 'any', 'all', 'a', 'include', 'lengthOf'];
// `arguments` is left out because Node runs the published chai in sloppy mode, where every function has that property.
const WORDS = Object.getOwnPropertyNames(published.Assertion.prototype).filter((name) => !/^(_|constructor|assert|arguments)/.test(name));
const MISTAKES = ['tru', 'equl', 'nonsense', 'lenght', 'then', 'toJSON', 'status'];

/** Follows a chain, and describes how it ended. */
function outcome(chai, subject, steps) {
  try {
    let value = chai.expect(subject, steps.length % 2 ? 'note' : undefined);
    for (const { word, given, isSideBranch } of steps) {
      const next = given ? Reflect.apply(value[word] ?? 0, value, given) : value[word];
      if (!isSideBranch) value = next;
    }
    return { ended: typeof value, subject: value?._obj };
  } catch (error) {
    // The engine's own messages name variables of the code.
    if (error instanceof TypeError && /Function\.prototype\.apply|not a function|Cannot read/.test(error.message)) return 'TypeError';
    const { name, message, actual, expected, operator, showDiff } = error;
    return { name, message, actual, expected, operator, showDiff };
  }
}

test('random chains give the same verdict and message', () => {
  const { below, pick, several } = seeded(1);
  const ends = { passed: 0, failed: 0, misspelt: 0 };
  for (let round = 0; round < 30_000; round += 1) {
    const steps = Array.from({ length: 1 + below(2) }, () => [
      ...several(3, () => ({ word: pick(LINKS), isSideBranch: below(8) === 0 })),
      { word: pick(below(12) === 0 ? MISTAKES : WORDS), given: below(4) === 0 ? undefined : several(2, () => pick(VALUES)) },
    ]).flat();
    const subject = pick(VALUES);
    const expected = outcome(published, subject, steps);
    assert.deepEqual(outcome(ours, subject, steps), expected, JSON.stringify({ subject, steps }));
    if (expected.ended) ends.passed += 1;
    if (expected.name === 'AssertionError') ends.failed += 1;
    if (expected.message?.startsWith('Invalid Chai property')) ends.misspelt += 1;
  }
  assert.ok(Object.values(ends).every((count) => count > 1000), JSON.stringify(ends));
});

test('the assert interface gives the same verdict and message', () => {
  const { pick, several } = seeded(2);
  const names = Object.keys(published.assert);
  for (let round = 0; round < 10_000; round += 1) {
    const [name, given] = [pick(names), several(3, () => pick(VALUES))];
    const run = (chai) => {
      try {
        chai.assert[name](...given);
        return 'passed';
      } catch (error) {
        return error?.name === 'AssertionError' ? error.message : error?.name;
      }
    };
    assert.equal(run(ours), run(published), JSON.stringify({ name, given }));
  }
});

test('the stack of a failure starts at the line that made the assertion', () => {
  const failures = [() => ours.expect(1).to.equal(2), () => ours.expect(1).to.be.true, () => ours.expect(1).to.be.a('string')];
  for (const fail of failures) assert.throws(fail, (error) => /chai\.test\.js/.test(error.stack.split('\n')[1]));
});
