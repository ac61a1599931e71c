//! Splits pasted text into commands and their words, as bash or Windows cmd would. Nothing is run.

use std::iter::Peekable;
use std::str::Chars;

use crate::error::{Code, Error, Result};
use crate::import::parts::placeholder;
use crate::import::warnings::Warnings;
use crate::variables::placeholders;

type Input<'a> = Peekable<Chars<'a>>;

pub fn split(text: &str, warnings: &mut Warnings) -> Result<Vec<Vec<String>>> {
    let mut commands = Commands::default();
    let input = &mut text.chars().peekable();
    if is_cmd(text) {
        split_cmd(input, &mut commands)?;
    } else {
        split_bash(input, &mut commands, warnings)?;
    }
    if has_cmd_variable(text) {
        warnings.add("a variable of Windows cmd, `%NAME%`, is kept as text; write it as `{{NAME}}`");
    }
    for found in placeholders(text) {
        warnings.add_for(found.name, "`{{…}}` is filled in as a variable, and curl sends it as written");
    }
    commands.end_command();
    if commands.has_lost_bytes {
        warnings.add("bytes that are not UTF-8 text are replaced; send them from a file");
    }
    Ok(commands.done)
}

/// Detects Windows cmd syntax by which comes first: a caret before a quote or a line end, or bash quoting.
fn is_cmd(text: &str) -> bool {
    let first = |marks: &[&str]| marks.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(usize::MAX);
    first(&[" ^\"", " ^\n"]) < first(&[" '", " $'", "\\\n"])
}

/// Recognises `%TOKEN%`, but not percent escapes such as `%C3%A9` or `%2Fa%2F`.
fn has_cmd_variable(text: &str) -> bool {
    let is_name = |name: &str| {
        let begins_with_escape = name.bytes().take(2).all(|byte| byte.is_ascii_hexdigit());
        let has_other_bytes = name.bytes().any(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        name.len() > 2 && !has_other_bytes && !begins_with_escape
    };
    let inner = text.split_once('%').and_then(|(_, rest)| rest.rsplit_once('%'));
    inner.is_some_and(|(inner, _)| inner.split('%').any(is_name))
}

#[derive(Default)]
struct Commands {
    done: Vec<Vec<String>>,
    words: Vec<String>,
    /// The current word is kept as bytes, because `$'\xc3\xa9'` writes one character as two escapes.
    word: Option<Vec<u8>>,
    has_lost_bytes: bool,
}

impl Commands {
    fn word(&mut self) -> &mut Vec<u8> {
        self.word.get_or_insert_default()
    }

    fn push(&mut self, character: char) {
        self.word().extend(character.encode_utf8(&mut [0; 4]).bytes());
    }

    fn end_word(&mut self) {
        if let Some(bytes) = self.word.take() {
            self.has_lost_bytes |= str::from_utf8(&bytes).is_err();
            self.words.push(String::from_utf8_lossy(&bytes).into_owned());
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.words.is_empty() {
            self.done.push(std::mem::take(&mut self.words));
        }
    }
}

fn split_bash(input: &mut Input, commands: &mut Commands, warnings: &mut Warnings) -> Result<()> {
    while let Some(character) = input.next() {
        match character {
            '\n' | ';' | '|' => commands.end_command(),
            // An `&` inside a word is part of a URL that someone forgot to quote.
            '&' if commands.word.is_none() || input.peek().is_none_or(|next| !next.is_alphanumeric()) => {
                commands.end_command();
            }
            '#' if commands.word.is_none() => while input.next_if(|next| *next != '\n').is_some() {},
            '\\' => escaped(input, commands),
            '\'' => quoted(input, commands, '\'', |character, _, commands| commands.push(character))?,
            '$' if input.next_if_eq(&'\'').is_some() => quoted(input, commands, '\'', ansi_c_character)?,
            '"' => quoted(input, commands, '"', |character, input, commands| match character {
                '\\' if input.next_if_eq(&'\n').is_some() => {}
                '\\' => commands.push(input.next_if(|next| "$`\"\\".contains(*next)).unwrap_or('\\')),
                '$' => expansion(input, commands, warnings),
                '`' => backtick(commands, warnings),
                _ => commands.push(character),
            })?,
            '$' => expansion(input, commands, warnings),
            // A backtick at the start of a command is the fence of a code block in Markdown.
            '`' if !commands.words.is_empty() => backtick(commands, warnings),
            blank if blank.is_whitespace() => commands.end_word(),
            _ => commands.push(character),
        }
    }
    Ok(())
}

fn backtick(commands: &mut Commands, warnings: &mut Warnings) {
    warnings.add("a command between backticks is not run, and is kept as text");
    commands.push('`');
}

/// Reads what follows a backslash. Spaces between it and the line break are a copying mistake and are ignored.
fn escaped(input: &mut Input, commands: &mut Commands) {
    let mut blanks = 0;
    while input.next_if(|next| matches!(next, ' ' | '\t')).is_some() {
        blanks += 1;
    }
    if input.next_if_eq(&'\n').is_some() {
        return;
    }
    match blanks {
        0 => {
            if let Some(character) = input.next() {
                commands.push(character);
            }
        }
        1 if commands.word.is_some() => commands.push(' '),
        _ => commands.end_word(),
    }
}

fn quoted(
    input: &mut Input,
    commands: &mut Commands,
    quote: char,
    mut take: impl FnMut(char, &mut Input, &mut Commands),
) -> Result<()> {
    commands.word();
    loop {
        match input.next().ok_or_else(|| unclosed(quote))? {
            character if character == quote => return Ok(()),
            character => take(character, input, commands),
        }
    }
}

/// Reads one character or escape inside `$'…'`.
fn ansi_c_character(character: char, input: &mut Input, commands: &mut Commands) {
    if character != '\\' {
        return commands.push(character);
    }
    if let Some(byte) = number(input, 8, 3) {
        return commands.word().push(byte as u8);
    }
    match input.next() {
        Some('x') => commands.word().extend(number(input, 16, 2).map(|byte| byte as u8)),
        Some(mark @ ('u' | 'U')) => {
            let code = number(input, 16, if mark == 'u' { 4 } else { 8 });
            commands.push(code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        Some(same @ ('\\' | '\'' | '"' | '?')) => commands.push(same),
        Some(other) => match "abefnrtv".find(other) {
            Some(at) => commands.word().push(b"\x07\x08\x1b\x0c\n\r\t\x0b"[at]),
            None => {
                commands.push('\\');
                commands.push(other);
            }
        },
        None => {}
    }
}

fn number(input: &mut Input, radix: u32, max_digits: usize) -> Option<u32> {
    let digits = std::iter::from_fn(|| input.next_if(|next| next.is_digit(radix))?.to_digit(radix));
    digits.take(max_digits).reduce(|number, digit| number * radix + digit)
}

/// Reads what follows a `$`. A shell variable becomes a Bruno variable.
fn expansion(input: &mut Input, commands: &mut Commands, warnings: &mut Warnings) {
    let is_braced = input.next_if_eq(&'{').is_some();
    let is_named = input.peek().is_some_and(|next| next.is_ascii_alphabetic() || *next == '_');
    let name: String =
        std::iter::from_fn(|| input.next_if(|next| is_named && (next.is_ascii_alphanumeric() || *next == '_')))
            .collect();
    if is_named && (!is_braced || input.next_if_eq(&'}').is_some()) {
        warnings.add_for(&name, "a shell variable became a variable of the same name, which needs a value");
        return commands.word().extend(placeholder(&name).bytes());
    }
    if is_braced || input.peek().is_some_and(|next| next.is_ascii_digit() || "(@*".contains(*next)) {
        warnings.add("a shell expansion such as `$(…)`, `${…}` or `$1` is kept as text");
    }
    commands.word().extend([if is_braced { "${" } else { "$" }, &name].concat().bytes());
}

/// Applies two layers of parsing at once: cmd removes carets, and then the program splits at unquoted whitespace.
fn split_cmd(input: &mut Input, commands: &mut Commands) -> Result<()> {
    let (mut cmd_quotes, mut program_quotes, mut backslashes) = (false, false, 0);
    while let Some(mut character) = input.next() {
        let is_escaped = character == '^' && !cmd_quotes;
        if is_escaped {
            input.next_if_eq(&'\n');
            character = input.next().unwrap_or(' ');
        }
        cmd_quotes ^= character == '"' && !is_escaped;
        match character {
            '"' => {
                // Before a quote, each pair of backslashes stands for one, and a remaining backslash makes the quote literal.
                let word = commands.word();
                word.truncate(word.len() - (backslashes - backslashes / 2));
                if backslashes % 2 == 1 { word.push(b'"') } else { program_quotes = !program_quotes }
            }
            '\n' | '&' | '|' if !is_escaped && !program_quotes => commands.end_command(),
            blank if blank.is_whitespace() && !program_quotes => commands.end_word(),
            _ => commands.push(character),
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    if program_quotes { Err(unclosed('"')) } else { Ok(()) }
}

fn unclosed(quote: char) -> Error {
    Error::new(Code::ParseError, format!("a {quote} in the command is never closed")).hint("paste the whole command")
}
