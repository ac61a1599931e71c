//! A script that a worker has compiled before behaves as it did the first time.

use super::*;

/// A worker parses a text twice, and then runs its bytecode.
const ROUNDS: usize = 4;

#[tokio::test]
async fn results_and_the_lines_of_failures_stay_the_same() {
    let code = r#"const local = 'é😀', tag = (texts) => texts.raw[0];
        test('sloppy', () => { undeclared = 1; with ({ a: 2 }) expect(a + undeclared).to.equal(3); });
        test('eval', () => expect(eval('local')).to.equal('é😀'));
        test('literals', () => expect([tag`\n`, 2n ** 64n, /(?<a>b)/v.exec('b').groups.a].join()).to.equal('\\n,18446744073709551616,b'));
        test('source', () => expect(String(tag)).to.equal('(texts) => texts.raw[0]'));
        test('module', () => expect(require('./counter.js')()).to.equal(1));
        test('fails', () => expect(1).to.equal(2));
        null.field;"#;
    let bench = Bench::start(&[]).await;
    bench.workspace.write("c/counter.js", "let count = 0; module.exports = () => ++count;");
    for _ in 0..ROUNDS {
        let run = bench.tests(code).await;
        assert_eq!(each(&run["tests"], "status"), json!(["pass", "pass", "pass", "pass", "pass", "fail"]), "{run:#}");
        assert_eq!([&run["tests"][5]["line"], &run["error"]["line"]], [FIRST_LINE + 6, FIRST_LINE + 7], "{run:#}");
    }
}

#[tokio::test]
async fn a_changed_module_takes_effect_at_once() {
    let bench = Bench::start(&[]).await;
    for value in ["old", "new"] {
        bench.workspace.write("c/value.js", format!("module.exports = '{value}';"));
        for _ in 0..ROUNDS {
            assert_eq!(bench.tests("console.log(require('./value.js'));").await["logs"][0]["message"], value);
        }
    }
}

#[tokio::test]
async fn a_changed_prototype_does_not_reach_later_runs_through_bytecode() {
    let bench = Bench::start(&[]).await;
    bench.workspace.write("c/tagged.js", "module.exports = ((texts) => texts.raw.raw)`text`;");
    for _ in 0..ROUNDS {
        let run = bench.tests("Array.prototype.raw = 'left behind'; console.log(require('./tagged.js'));").await;
        assert_eq!(run["logs"][0]["message"], "left behind");
    }
    assert_eq!(bench.tests("console.log(typeof require('./tagged.js'));").await["logs"][0]["message"], "undefined");
}
