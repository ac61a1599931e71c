//! Assertions on the response as a whole: `pm.response.to.…` and `pm.expect(pm.response).to.…`.

use super::Script;
use super::rules::{ASSERTIONS, JOINING_WORDS, find};

const QUOTES: [char; 3] = ['"', '\'', '`'];

impl Script<'_> {
    /// Translates the assertion that begins at `start`, and gives the index after its last word.
    pub(super) fn assertion(&mut self, start: usize) -> Option<usize> {
        let subjects: [&[&str]; 2] =
            [&["pm", ".", "response"], &["pm", ".", "expect", "(", "pm", ".", "response", ")"]];
        let is_here = |words: &&[&str]| words.iter().zip(start..).all(|(word, at)| self.text(at) == *word);
        let after_subject = start + subjects.into_iter().find(is_here)?.len();
        let words: Vec<_> = self.members(after_subject).collect();
        let joining = words.iter().take_while(|word| JOINING_WORDS.contains(word)).count();
        let word = *words.get(joining).filter(|_| joining > 0)?;
        let end = after_subject + 2 * (joining + 1);

        let marks = self.call_marks(end);
        let first_argument = self.tokens.get(end + 1).filter(|_| !marks.is_empty());
        let is_quoted = first_argument.is_some_and(|argument| argument.text.starts_with(QUOTES));
        let count = if self.text(end + 1) == ")" { 0 } else { marks.len().saturating_sub(1) };
        let word = match word {
            "status" if is_quoted => "statusReason",
            "body" if count == 1 && self.text(end + 1).starts_with('/') => "bodyMatching",
            "body" if count == 1 && self.text(end + 1) == "{" => "jsonBody",
            same => same,
        };
        let template = find(ASSERTIONS, word)?.iter().find(|template| template.matches('§').count() == count)?;
        let after_call = marks.last().map_or(end, |close| close + 1);
        if self.text(after_call) == "." {
            return None;
        }
        let template = match words[..joining].contains(&"not") {
            true if template.contains(".not.to.") => template.replace(".not.to.", ".to."),
            true => template.replace(".to.", ".to.not."),
            false => (*template).to_owned(),
        };
        let mut pieces = template.split('§').map(str::to_owned);
        self.replace(start..if count == 0 { after_call } else { end + 1 }, pieces.next()?);
        for (mark, piece) in marks.into_iter().skip(1).zip(pieces) {
            if self.text(mark) == "," {
                self.close_up(mark + 1);
            }
            self.replace(mark..mark + 1, piece);
        }
        Some(end)
    }

    /// On any other value, such as what `pm.sendRequest` gives, these words are unknown to chai.
    pub(super) fn other_responses(&mut self) {
        for dot in 1..self.tokens.len() {
            let words: Vec<_> = self.members(dot).take(3).collect();
            let is_left = self.replaced[dot].is_none()
                && matches!(words[..], ["to", "have", "status" | "header"] | ["to", "be", "success"]);
            if is_left && !(words[2] == "status" && self.other_status(dot)) {
                self.warnings
                    .add("`to.have.header` and its like are translated only for `pm.response`, and fail elsewhere");
            }
        }
    }

    /// Translates the `.to.have.status(…)` at `dot`, if it follows a variable or an `expect(…)`.
    fn other_status(&mut self, dot: usize) -> bool {
        let (subject, open) = (dot - 1, dot + 6);
        let call = subject.checked_sub(1).and_then(|last| self.tokens[last].inside);
        let follows_expect = self.text(subject) == ")" && call.is_some_and(|call| self.before(call) == "expect");
        if self.text(open) != "(" || !(follows_expect || self.is_variable(subject)) {
            return false;
        }
        if !follows_expect {
            self.wrap(subject..dot, "expect");
        }
        let key = if self.text(open + 1).starts_with(QUOTES) { "status" } else { "code" };
        self.replace(open - 1..open + 1, format!("property(\"{key}\", "));
        true
    }

    /// The brackets of the call that opens at `open`, and the commas between them.
    pub(super) fn call_marks(&self, open: usize) -> Vec<usize> {
        let Some(close) = self.tokens.get(open).filter(|token| token.text == "(").and_then(|token| token.close) else {
            return Vec::new();
        };
        let is_separator = |at: &usize| self.text(*at) == "," && at + 1 < close;
        let commas = self.siblings(open + 1).take_while(|at| *at < close).filter(is_separator);
        [open].into_iter().chain(commas).chain([close]).collect()
    }
}
