// The tests of a request whose response is the JSON of `ORDER` in `scripts.rs`, in either sandbox.

test('variables keep their type, and getters fill them', () => {
  bru.setVar('n', 7);
  bru.setEnvVar('deep', { text: 'n is {{n}}' });
  expect(bru.getVar('n')).to.equal(7);
  expect(bru.getEnvVar('deep')).to.eql({ text: 'n is 7' });
  expect(bru.getAllEnvVars().deep).to.eql({ text: 'n is {{n}}' });
  expect(bru.getEnvVar('n')).to.be.undefined;
  bru.setVar('n', null);
  expect([bru.hasVar('n'), bru.getVar('n')]).to.eql([true, null]);
  bru.deleteVar('n');
  expect(bru.hasVar('n')).to.be.false;
  expect(() => bru.setVar('a b', 1)).to.throw('invalid characters');
});

test('half a surrogate pair can leave a script', () => {
  bru.setVar('half', '\\ud800 \ud800');
  expect(bru.getVar('half')).to.equal('\\ud800 \ufffd');
});

test('res() queries the body', () => {
  expect(res('items.qty')).to.eql([1, 5]);
  expect(res('..qty[1]')).to.equal(5);
  expect(res('items[?].sku', { qty: 5 })).to.eql(['b']);
  expect(res('items[?]', (item) => item.qty * 2)).to.eql([2, 10]);
  expect(res('note.text')).to.be.undefined;
});

test('a body is a copy in the safe sandbox only', () => {
  res.getBody().mark = 1;
  expect(res.getBody().mark).to.equal(bru.isSafeMode() ? undefined : 1);
});

test('headers are read in any case', () => {
  expect(res.getHeader('Content-Type')).to.equal('application/json');
  expect(res.headerList.one('CONTENT-TYPE')).to.eql({ key: 'content-type', value: 'application/json' });
  expect(() => res.headerList.add('a', 'b')).to.throw('read-only');
  expect(req.getPath()).to.equal('/order');
});

test("chai has Bruno's words", () => {
  expect(res.body).to.be.json.and.have.jsonBody('items[1]["sku"]', 'b').and.not.have.jsonBody('items[2]');
  expect('a@b.example').to.have.jsonSchema({ type: 'string', format: 'email' });
  for (const type of ['number', 'integer']) expect(1).to.have.jsonSchema({ $id: 'same', type });
  expect(() => expect(1).to.have.jsonSchema({ type: 'nope' })).to.throw('compile error');
  expect(() => expect(1).to.have.jsonSchema({ type: 'string' })).to.throw('must be string');
  expect(() => expect(1).to.not.have.jsonSchema({ $schema: 'https://json-schema.org/draft/2020-12/schema' })).to.throw('draft-07');
});

await test('the libraries work', async () => {
  expect(require('lodash').sum([1, 2])).to.equal(3);
  expect(require('moment').utc(0).add(1, 'day').format('YYYY-MM-DD')).to.equal('1970-01-02');
  expect(String(require('crypto-js').MD5('abc'))).to.equal('900150983cd24fb0d6963f7d28e17f72');
  expect(require('cheerio').load('<p>a &amp; b</p>')('p').text()).to.equal('a & b');
  expect(await require('xml2js').parseStringPromise('<a>b</a>')).to.eql({ a: 'b' });
  expect(require('yaml').parse('a: [1]')).to.eql({ a: [1] });
  expect(require('tv4').validate(1, { type: 'string' })).to.be.false;
  expect(require('uuid').version(require('uuid').v7())).to.equal(7);
  expect(require('nanoid').nanoid()).to.have.lengthOf(21);
  expect(require('btoa')('hi')).to.equal('aGk=');
  expect(new URL('http://h/p?a=b%20c').searchParams.get('a')).to.equal('b c');
  expect(new TextDecoder('utf-16le').decode(new TextEncoder().encode('h\0i\0'))).to.equal('hi');
});

test("the collection's modules load once, each from its own folder", () => {
  expect(require('./lib/twice')(4)).to.equal(8);
  expect(require('./lib/twice.js')).to.equal(require('./lib/twice'));
  expect(() => require('../outside.js')).to.throw('outside the collection');
  expect(() => require('left-pad')).to.throw("Cannot find module 'left-pad'");
});

await test('timers fire in order, and can be cancelled', async () => {
  const fired = [];
  setTimeout(() => fired.push('late'), 20);
  setTimeout(() => fired.push('early'), 0);
  clearTimeout(setTimeout(() => fired.push('never'), 1));
  setInterval(() => {}, 5);
  await bru.sleep(60);
  expect(fired).to.eql(['early', 'late']);
});

await test('a script sends requests of its own', async () => {
  const url = bru.interpolate('{{api}}');
  const { data } = await bru.sendRequest({ url: `${url}/echo`, method: 'post', params: { q: 'a b' }, data: { n: 1 } });
  expect(data).to.include({ method: 'POST', target: '/echo?q=a+b', body: '{"n":1}' });
  const refusal = await bru.sendRequest(`${url}/gone`).catch((error) => error);
  expect(refusal).to.include({ status: 404, code: 'ERR_BAD_REQUEST' });
  const all = await Promise.all(Array.from({ length: 100 }, (_, n) => bru.sendRequest(`${url}/${n}`)));
  expect(all[99].data.target).to.equal('/99');
});

await test('a script runs another request', async () => {
  expect(await bru.runRequest('other')).to.include({ status: 200 });
  expect(bru.getVar('other')).to.equal('ran');
  expect(await bru.runRequest('missing').catch(() => 'rejected')).to.equal('rejected');
});

await test('cookies are set and read', async () => {
  await bru.cookies.add({ key: 'a', value: 1, path: '/' });
  expect(bru.cookies.toObject()).to.eql({ a: '1' });
  expect(await bru.cookies.jar().getCookie('{{api}}', 'a')).to.include({ value: '1' });
  await bru.cookies.remove('a');
  expect(bru.cookies.count()).to.equal(0);
});
