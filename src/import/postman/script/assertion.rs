//! Translates the assertions that have an exact form in Bruno.

use oxc_ast::ast::Expression;
use serde_json::json;

use super::chain::{Chain, Edit, literal_text};

/// These words of an assertion only join the other words.
const JOINING_WORDS: [&str; 15] =
    ["to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "of", "same", "but", "does"];

/// These words belong to chai itself. Postman and Bruno each add other words, which differ.
const CHAI_WORDS: &str = "() a above all an any below closeTo contain contains deep empty eq eql eqls equal equals exist \
    false greaterThan gt gte include includes key keys least length lengthOf lessThan lt lte match matches members most \
    NaN nested not null ok oneOf ordered own property satisfy string true undefined within";

/// Translates `pm.expect(value).to.…`.
pub fn on_value(chain: &Chain<'_>) -> Option<Edit> {
    let ["pm", "expect", "()", words @ ..] = &chain.words[..] else { return None };
    let is_chai =
        |word: &&str| JOINING_WORDS.contains(word) || CHAI_WORDS.split_whitespace().any(|known| known == *word);
    (chain.is_statement() && words.iter().all(is_chai)).then(|| chain.with_callee("expect"))
}

/// Translates `pm.response.to.…`. Words such as `ok` are not among them, because they also look at the reason.
pub fn on_response(chain: &Chain<'_>) -> Option<Edit> {
    let words = &chain.words[2..];
    let (joining, last) =
        words.split_at(words.iter().position(|word| !JOINING_WORDS.contains(word) && *word != "not")?);
    let to = if joining.contains(&"not") { "to.not" } else { "to" };
    let within = |range: &str| format!("expect(res.getStatus()).{to}.be.within({range})");
    let text = match (last, &chain.arguments().unwrap_or_default()[..]) {
        (["status", "()"], [Expression::NumericLiteral(code)]) => {
            format!("expect(res.getStatus()).{to}.equal({})", code.value)
        }
        (["header", "()"], [name]) => {
            format!("expect(res.getHeaders()).{to}.have.property({})", json!(literal_text(name)?.to_lowercase()))
        }
        (["header", "()"], [name, value]) if to == "to" && is_single_header(literal_text(name)?) => {
            format!("expect(res.getHeader({})).to.equal({})", json!(literal_text(name)?), json!(literal_text(value)?))
        }
        (["success"], _) => within("200, 299"),
        (["redirection"], _) => within("300, 399"),
        (["clientError"], _) => within("400, 499"),
        (["serverError"], _) => within("500, 599"),
        (["error"], _) => within("400, 599"),
        _ => return None,
    };
    chain.is_statement().then_some(Edit { span: chain.span, text })
}

/// Bruno gives `Set-Cookie` as a list, and Postman gives the last one.
pub fn is_single_header(name: &str) -> bool {
    !name.eq_ignore_ascii_case("set-cookie")
}
