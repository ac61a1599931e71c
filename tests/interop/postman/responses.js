// Collections that read responses and assert on them.
import { checks, collection, request, values } from './build.js';

const ON_ANY_RESPONSE = checks(`
  pm.response.to.have.status(200)
  pm.response.to.have.status("200")
  pm.response.to.have.status("OK")
  pm.response.to.not.have.status(404)
  pm.response.to.have.statusCode("200").and.statusReason("OK")
  pm.response.to.have.statusCodeClass(4)
  pm.response.to.be.ok
  pm.response.to.not.be.ok
  pm.response.to.be.success
  pm.response.to.be.error
  pm.response.to.be.clientError
  pm.response.to.not.be.serverError
  pm.response.to.be.notFound
  pm.response.to.be.withoutContent
  pm.response.to.be.json
  pm.response.to.not.be.json
  pm.response.to.be.withBody
  pm.response.to.have.body()
  pm.response.to.have.body("<h1>Down</h1>")
  pm.response.to.have.body(/ann/)
  pm.response.to.have.body({ error: "gone" })
  pm.response.to.have.jsonBody()
  pm.response.to.have.jsonBody("tags[1]", "b")
  pm.response.to.have.jsonBody("name", "bob")
  pm.response.to.not.have.jsonBody("error")
  pm.response.to.have.header("Content-Type")
  pm.response.to.have.header("content-type", "text/html")
  pm.response.to.not.have.header("X-None")
  pm.response.to.not.have.header("Content-Type", "x")
  pm.response.to.have.responseTime.below(60000)
  pm.response.to.have.responseSize.above(60000)
  pm.response.to.have.property("code", 200)
  pm.expect(pm.response).to.be.ok
  pm.expect(pm.response.json().error).to.be.undefined
  pm.expect(pm.response.json()).to.be.json
  pm.expect(pm.response.text()).to.startWith("<")
  pm.expect(pm.response.code).to.have.status(200)
  pm.request.to.have.header("X-None")
  pm.expect(0).to.be.ok
  pm.expect.fail("no")
  expect(1).to.equal(1)
  res.getStatus()
`);

const TRANSLATED = checks(`
  pm.response.to.have.status(200)
  pm.response.to.not.be.error
  pm.response.to.have.header("Content-Type")
  pm.response.to.have.header("Content-Type", "text/html")
  pm.expect(pm.response.code).to.be.oneOf([200, 204])
  pm.expect(pm.response.headers.get("Content-Type")).to.include("json")
`);

const schema = (text) => `pm.response.to.have.jsonSchema(${text})`;

export const assertions = {
  collection: collection(['/user', '/page', '/gone', '/empty', '/no-reason'].map((route) => request(route, route, { after: TRANSLATED })), { after: ON_ANY_RESPONSE }),
};

export const schemas = {
  collection: collection([request('user', '/user', {
    after: checks(`
      ${schema('{ type: "object", required: ["name"], properties: { name: { type: "string", example: "x" } } }')}
      ${schema('{ required: ["age"] }')}
      ${schema('{ id: "old", properties: { since: { format: "date-time" } } }')}
      ${schema('{ properties: { name: { format: "email" } } }')}
      ${schema('{ properties: { name: { type: "string", format: "int64" } } }')}
      ${schema('{ properties: { name: { type: "string", format: "int64" } } }, { unknownFormats: ["int64"] }')}
      ${schema('{ properties: { none: { type: "string", nullable: true } } }')}
      ${schema('{ properties: { none: { type: "string", nullable: true } } }, { nullable: true }')}
      ${schema(String.raw`{ properties: { name: { pattern: "^[a-z\\_]+$" } } }`)}
      ${schema('{ $schema: "http://json-schema.org/draft-04/schema#" }')}
      ${schema('{ $schema: "http://json-schema.org/draft-07/schema#", definitions: { a: {} }, $ref: "#/definitions/a", required: ["x"] }')}
      ${schema('{ properties: { name: { required: true } } }')}
      pm.expect([1]).to.not.have.jsonSchema({ items: { type: "string" } })
      pm.expect(tv4.validate(pm.response.json(), { required: ["name"] })).to.be.true
      const ajv = new (require("ajv"))({ logger: console }); ajv.validate({ properties: { tags: { items: { type: "number" } } } }, pm.response.json()); pm.expect(ajv.errors[0]).to.include({ dataPath: ".tags[0]", message: "should be number" })
    `),
  })]),
};

export const exactText = {
  needsBytes: true,
  collection: collection(['/user', '/page', '/empty', '/quoted', '/latin', '/no-reason'].map((route) => request(route, route)), {
    after: values(`
      pm.response.text()
      responseBody
      pm.response.json()
      [pm.response.code, pm.response.status, pm.response.reason(), responseCode.code, responseCode.name]
      [pm.response.responseSize, pm.response.size().body, pm.response.stream.length]
      pm.response.contentInfo().contentType
      (pm.response.json().name = "changed", pm.response.json().name)
    `),
  }),
};

export const cookies = {
  collection: collection([
    request('get one', '/cookie', {
      after: values(`
        [pm.cookies.get("session"), pm.cookies.has("session"), pm.cookies.has("none"), pm.cookies.toObject()]
        [pm.cookies.one("session").name, pm.cookies.one("session").httpOnly, postman.getResponseCookie("session").value]
        [responseCookies.count(), pm.response.cookies.count()]
        [pm.response.headers.get("Set-Cookie"), pm.response.headers.filter((header) => /cookie/i.test(header.key)).length]
      `),
    }),
    request('change them', '/echo', {
      before: `const [jar, url] = [pm.cookies.jar(), pm.variables.get("api")];
        jar.set(url, "added", "1", () => jar.unset(url, "theme", () => jar.get(url, "session", (error, value) => {
          pm.test("the jar has " + value);
          pm.sendRequest(url + "/side");
        })));`,
      after: 'pm.cookies.jar().clear(pm.variables.get("api"), () => {});',
    }),
    request('none is left', '/echo', { after: 'pm.sendRequest(pm.variables.get("api") + "/cookie", () => {});' }),
    request("a script's request stored them", '/echo'),
  ]),
};
