//! Splits JavaScript far enough to tell code from strings, comments and regular expressions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Mark,
    /// A string, a regular expression, or the text of a template between its `${…}`.
    Literal,
}

#[derive(Debug)]
pub struct Token<'a> {
    /// The blanks and comments before it.
    pub lead: &'a str,
    pub text: &'a str,
    pub kind: Kind,
    /// The bracket that it stands in, by its index.
    pub inside: Option<usize>,
    /// For an opening bracket, the index of the closing one.
    pub close: Option<usize>,
}

/// The last token is empty, and leads with whatever ends the script. Together they spell `script`.
pub fn split(script: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut open, mut rest) = (Vec::<Token>::new(), Vec::<usize>::new(), script);
    loop {
        let (lead, code) = rest.split_at(lead_length(rest));
        let in_template = open.last().is_some_and(|at| tokens[*at].kind == Kind::Literal);
        let (kind, length) = next(code, tokens.last(), in_template);
        let (text, index) = (&code[..length], tokens.len());
        if text.starts_with([')', ']', '}'])
            && let Some(opening) = open.pop()
        {
            tokens[opening].close = Some(index);
        }
        tokens.push(Token { lead, text, kind, inside: open.last().copied(), close: None });
        if matches!(text, "(" | "[" | "{") || text.ends_with("${") {
            open.push(index);
        }
        if text.is_empty() {
            return tokens;
        }
        rest = &code[length..];
    }
}

fn lead_length(text: &str) -> usize {
    let mut rest = text.trim_start();
    loop {
        let end = match rest.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text.len() - rest.len(),
        };
        rest = rest[2..].split_once(end).map_or("", |(_, after)| after.trim_start());
    }
}

fn next(code: &str, previous: Option<&Token>, in_template: bool) -> (Kind, usize) {
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    match code.chars().next() {
        None => (Kind::Mark, 0),
        Some(quote @ ('"' | '\'')) => (Kind::Literal, literal_length(code, |letter| letter == quote || letter == '\n')),
        Some(mark @ ('`' | '}')) if mark == '`' || in_template => {
            let mut last = ' ';
            let ends = |letter| (std::mem::replace(&mut last, letter), letter) == ('$', '{') || letter == '`';
            (Kind::Literal, literal_length(code, ends))
        }
        Some('/') if !previous.is_some_and(Token::ends_a_value) => {
            let mut in_class = false;
            let ends = |letter| {
                in_class = if in_class { letter != ']' } else { letter == '[' };
                letter == '\n' || (letter == '/' && !in_class)
            };
            (Kind::Literal, literal_length(code, ends))
        }
        Some(first) if is_word(first) => (Kind::Word, code.find(|letter| !is_word(letter)).unwrap_or(code.len())),
        Some(first) => {
            let long = ["...", "===", "!==", "==", "!=", "=>", "+=", "++", "--", "?."];
            (Kind::Mark, long.iter().find(|mark| code.starts_with(*mark)).map_or(first.len_utf8(), |mark| mark.len()))
        }
    }
}

/// Through the first letter, after the opening one and not escaped, that `ends` the literal.
fn literal_length(code: &str, mut ends: impl FnMut(char) -> bool) -> usize {
    let mut letters = code.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if ends(letter) {
            return at + letter.len_utf8();
        } else if letter == '\\' {
            letters.next();
        }
    }
    code.len()
}

impl Token<'_> {
    /// Then a `/` after it divides, and a line break after it may end a statement.
    pub fn ends_a_value(&self) -> bool {
        match self.kind {
            Kind::Word => !matches!(self.text, "return" | "typeof" | "case" | "in" | "of" | "else" | "await" | "new"),
            Kind::Mark => matches!(self.text, ")" | "]" | "}" | "++" | "--"),
            Kind::Literal => !self.text.ends_with("${"),
        }
    }

    /// The text between the quotes of a string.
    pub fn string(&self) -> Option<&str> {
        ['"', '\''].iter().find_map(|quote| self.text.strip_prefix(*quote)?.strip_suffix(*quote))
    }
}
