// The requests that the benchmark runs. They are the kinds that real collections have, and no two of them are the same text.
import { bru, startApi } from './harness.mjs';

export const api = await startApi();

export const asserted = (number, items = 10) =>
  bru(number, `${api}/items/${items}`, { assert: ['res.status: eq 200', `res.body.count: eq ${items}`, 'res.body.items[0].tags: length 2'] });

export const scripted = (number) =>
  bru(number, `${api}/items/10`, {
    'script:pre-request': [`req.setHeader("x-number", "${number}");`],
    'script:post-response': [`bru.setVar("last", res.body.items[9].id + ${number});`],
    tests: [
      `test("answers ${number}", () => expect(res.status).to.equal(200));`,
      'test("counts", () => expect(res.body).to.have.property("count", 10));',
      'test("is on sale", () => expect(res.body.items[0].tags).to.include("sale"));',
    ],
  });

export const signed = (number) =>
  bru(number, `${api}/items/10`, {
    'script:pre-request': [
      'const [crypto, moment, uuid] = ["crypto-js", "moment", "uuid"].map((name) => require(name));',
      `const claim = [moment.utc().toISOString(), uuid.v4(), ${number}].join(" ");`,
      'req.setHeader("authorization", `${claim} ${crypto.HmacSHA256(claim, "shared key")}`);',
    ],
    assert: ['res.status: eq 200'],
  });

function schemaOf(number) {
  const tags = { type: 'array', items: { type: 'string' } };
  const item = { type: 'object', required: ['id', 'name'], properties: { id: { type: 'integer', maximum: 10 + number }, tags } };
  return JSON.stringify({ type: 'object', required: ['count'], properties: { items: { type: 'array', items: item } } });
}

export const validated = (number) =>
  bru(number, `${api}/items/10`, { tests: [`test("has the shape", () => expect(res.body).to.have.jsonSchema(${schemaOf(number)}));`] });

export const validatedByAjv = (number) =>
  bru(number, `${api}/items/10`, {
    tests: [
      'const Ajv = require("ajv");',
      `test("has the shape", () => expect(new Ajv().validate(${schemaOf(number)}, res.body)).to.be.true);`,
    ],
  });

export const itemByItem = (number) =>
  bru(number, `${api}/items/2000`, {
    tests: [`test("names ${number}", () => res.body.items.forEach((item) => expect(item.name).to.be.a("string").that.is.not.empty));`],
  });

export const computing = (number) =>
  bru(number, `${api}/items/2000`, {
    tests: [
      'const _ = require("lodash");',
      'const groups = _.groupBy(_.sortBy(_.cloneDeep(res.body.items), "name"), (item) => item.id % 7);',
      `test("groups ${number}", () => expect(_.size(groups)).to.equal(7));`,
    ],
  });
