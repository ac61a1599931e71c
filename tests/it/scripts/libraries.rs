//! Libraries that a worker preloads, or computes natively, behave as if each script had loaded its own.

use std::collections::HashSet;

use super::*;

#[tokio::test]
async fn nothing_that_a_script_does_to_a_library_reaches_the_next_script() {
    let code = r#"
        const names = ['ajv', 'ajv-formats', 'buffer', 'chai', 'cheerio', 'crypto-js', 'jsonwebtoken', 'lodash',
          'moment', 'nanoid', 'path', 'tv4', 'uuid', 'xml2js', 'yaml'];
        console.log(Reflect.ownKeys(globalThis).map(String).join());
        const libraries = [URL, ...names.map((name) => require(name))];
        const [_, moment, crypto] = [require('lodash'), require('moment'), require('crypto-js')];
        test('clean', () => {
          expect(libraries.filter((library) => library.marked)).to.eql([]);
          expect([_.uniqueId(), moment.locale()]).to.eql(['1', 'en']);
          expect(new Ajv().validate({ type: 'integer' }, 1.5)).to.be.false;
        });
        libraries.forEach((library) => (library.marked = true));
        moment.defineLocale('other', {});
        Ajv.prototype.validate = () => true;
        const uuid = require('uuid');
        const random = [uuid.v4(), uuid.v1().slice(19), uuid.v7().slice(19), require('nanoid').nanoid()];
        console.log([...random, _.random(1, true), crypto.lib.WordArray.random(16)].join());
    "#;
    let bench = Bench::start(&[]).await;
    let (mut globals, mut random) = (HashSet::new(), HashSet::new());
    for _ in 0..5 {
        let run = bench.tests(code).await;
        assert_passed(&run, 1);
        globals.insert(run["logs"][0]["message"].to_string());
        random.extend(run["logs"][1]["message"].as_str().unwrap().split(',').map(str::to_owned));
    }
    assert_eq!((globals.len(), random.len()), (1, 5 * 6), "{globals:?} {random:?}");
}

#[tokio::test]
async fn native_hashes_equal_those_of_crypto_js() {
    let code = r#"
        const crypto = require('crypto-js');
        const words = (hex) => crypto.enc.Hex.parse(hex);
        const inputs = ['', 'a', 'é😀\0', 'x'.repeat(200), words(''), words('ff0080'), words('ff'.repeat(131))];
        for (const name of ['MD5', 'SHA1', 'SHA256', 'SHA512']) test(name, () => {
          for (const input of inputs) {
            expect(crypto[name](input).words).to.eql(crypto.algo[name].create().finalize(input).words.map((word) => word | 0));
            for (const key of inputs) {
              const own = crypto.algo.HMAC.create(crypto.algo[name], key.clone?.() ?? key).finalize(input);
              expect(crypto[`Hmac${name}`](input, key).toString(crypto.enc.Base64)).to.equal(own.toString(crypto.enc.Base64));
            }
          }
          expect(() => crypto[name]('\ud800')).to.throw(URIError);
        });
        test('vector', () => expect(crypto.MD5('abc').toString()).to.equal('900150983cd24fb0d6963f7d28e17f72'));
    "#;
    assert_passed(&Bench::start(&[]).await.tests(code).await, 5);
}

#[tokio::test]
async fn the_url_classes_can_be_used_in_either_order() {
    let code = r#"
        const query = new URLSearchParams({ a: 1 });
        test('url', () => expect(new URL(`http://h/?${query}`).search).to.equal('?a=1'));
    "#;
    assert_passed(&Bench::start(&[]).await.tests(code).await, 1);
}
