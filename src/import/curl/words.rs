//! Splits pasted text into commands and their words, as bash or Windows cmd would. Nothing is run.

use std::iter::Peekable;
use std::str::Chars;

use crate::error::{Code, Error, Result};
use crate::import::parts::placeholder;
use crate::import::warnings::Warnings;

type Letters<'a> = Peekable<Chars<'a>>;

pub fn split(text: &str, warnings: &mut Warnings) -> Result<Vec<Vec<String>>> {
    let mut commands = Commands::default();
    let letters = &mut text.chars().peekable();
    if is_cmd(text) { split_cmd(letters, &mut commands) } else { split_bash(letters, &mut commands, warnings) }?;
    commands.end_command();
    Ok(commands.done)
}

/// Told by what comes first: a caret before a quote or a line's end, or the quoting of bash.
fn is_cmd(text: &str) -> bool {
    let first = |marks: &[&str]| marks.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(usize::MAX);
    first(&[" ^\"", " ^\n"]) < first(&[" '", " $'", "\\\n"])
}

#[derive(Default)]
struct Commands {
    done: Vec<Vec<String>>,
    words: Vec<String>,
    /// Bytes, because `$'\xc3\xa9'` spells one character in two escapes.
    word: Option<Vec<u8>>,
}

impl Commands {
    fn word(&mut self) -> &mut Vec<u8> {
        self.word.get_or_insert_default()
    }

    fn push(&mut self, letter: char) {
        self.word().extend(letter.encode_utf8(&mut [0; 4]).bytes());
    }

    fn end_word(&mut self) {
        self.words.extend(self.word.take().map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.words.is_empty() {
            self.done.push(std::mem::take(&mut self.words));
        }
    }
}

fn split_bash(letters: &mut Letters, commands: &mut Commands, warnings: &mut Warnings) -> Result<()> {
    while let Some(letter) = letters.next() {
        match letter {
            '\n' | ';' | '|' => commands.end_command(),
            // Between two letters it is part of a URL that someone forgot to quote.
            '&' if commands.word.is_none() || letters.peek().is_none_or(|next| !next.is_alphanumeric()) => {
                commands.end_command();
            }
            '#' if commands.word.is_none() => while letters.next_if(|next| *next != '\n').is_some() {},
            '\\' => escaped(letters, commands),
            '\'' => quoted(letters, commands, '\'', |letter, _, commands| commands.push(letter))?,
            '$' if letters.next_if_eq(&'\'').is_some() => quoted(letters, commands, '\'', ansi_letter)?,
            '"' => quoted(letters, commands, '"', |letter, letters, commands| match letter {
                '\\' if letters.next_if_eq(&'\n').is_some() => {}
                '\\' => commands.push(letters.next_if(|next| "$`\"\\".contains(*next)).unwrap_or('\\')),
                '$' => expansion(letters, commands, warnings),
                _ => commands.push(letter),
            })?,
            '$' => expansion(letters, commands, warnings),
            blank if blank.is_whitespace() => commands.end_word(),
            _ => commands.push(letter),
        }
    }
    Ok(())
}

/// Blanks after the backslash that continues a line are a slip of copying.
fn escaped(letters: &mut Letters, commands: &mut Commands) {
    let mut blanks = 0;
    while letters.next_if(|next| matches!(next, ' ' | '\t')).is_some() {
        blanks += 1;
    }
    if letters.next_if_eq(&'\n').is_some() {
        return;
    }
    match blanks {
        0 => letters.next().into_iter().for_each(|letter| commands.push(letter)),
        1 if commands.word.is_some() => commands.push(' '),
        _ => commands.end_word(),
    }
}

fn quoted(
    letters: &mut Letters,
    commands: &mut Commands,
    quote: char,
    mut take: impl FnMut(char, &mut Letters, &mut Commands),
) -> Result<()> {
    commands.word();
    loop {
        match letters.next().ok_or_else(|| unclosed(quote))? {
            letter if letter == quote => return Ok(()),
            letter => take(letter, letters, commands),
        }
    }
}

/// A letter inside `$'…'`.
fn ansi_letter(letter: char, letters: &mut Letters, commands: &mut Commands) {
    if letter != '\\' {
        return commands.push(letter);
    }
    if let Some(byte) = number(letters, 8, 3) {
        return commands.word().push(byte as u8);
    }
    match letters.next() {
        Some('x') => commands.word().extend(number(letters, 16, 2).map(|byte| byte as u8)),
        Some(mark @ ('u' | 'U')) => {
            let code = number(letters, 16, if mark == 'u' { 4 } else { 8 });
            commands.push(code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        Some(same @ ('\\' | '\'' | '"' | '?')) => commands.push(same),
        Some(other) => match "abefnrtv".find(other) {
            Some(at) => commands.word().push(b"\x07\x08\x1b\x0c\n\r\t\x0b"[at]),
            None => ['\\', other].into_iter().for_each(|letter| commands.push(letter)),
        },
        None => {}
    }
}

fn number(letters: &mut Letters, radix: u32, most_digits: usize) -> Option<u32> {
    let digits = std::iter::from_fn(|| letters.next_if(|next| next.is_digit(radix))?.to_digit(radix));
    digits.take(most_digits).reduce(|number, digit| number * radix + digit)
}

/// What follows a `$`. A shell variable becomes one of Bruno's.
fn expansion(letters: &mut Letters, commands: &mut Commands, warnings: &mut Warnings) {
    let is_braced = letters.next_if_eq(&'{').is_some();
    let is_named = letters.peek().is_some_and(|next| next.is_ascii_alphabetic() || *next == '_');
    let name: String =
        std::iter::from_fn(|| letters.next_if(|next| is_named && (next.is_ascii_alphanumeric() || *next == '_')))
            .collect();
    if is_named && (!is_braced || letters.next_if_eq(&'}').is_some()) {
        warnings.add_for(&name, "a shell variable became a variable of the same name, which needs a value");
        return commands.word().extend(placeholder(&name).bytes());
    }
    if is_braced || letters.peek() == Some(&'(') {
        warnings.add("a shell expansion, `$(…)` or `${…}`, is kept as text");
    }
    commands.word().extend([if is_braced { "${" } else { "$" }, &name].concat().bytes());
}

/// Two readers in one: cmd takes away carets, and then the program splits at blanks outside quotes.
fn split_cmd(letters: &mut Letters, commands: &mut Commands) -> Result<()> {
    let (mut cmd_quotes, mut program_quotes, mut backslashes) = (false, false, 0);
    while let Some(mut letter) = letters.next() {
        let is_escaped = letter == '^' && !cmd_quotes;
        if is_escaped {
            letters.next_if_eq(&'\n');
            letter = letters.next().unwrap_or(' ');
        }
        cmd_quotes ^= letter == '"' && !is_escaped;
        match letter {
            '"' => {
                // Before a quote, two backslashes stand for one, and an odd one makes the quote text.
                let word = commands.word();
                word.truncate(word.len() - (backslashes - backslashes / 2));
                if backslashes % 2 == 1 { word.push(b'"') } else { program_quotes = !program_quotes }
            }
            '\n' | '&' | '|' if !is_escaped && !program_quotes => commands.end_command(),
            blank if blank.is_whitespace() && !program_quotes => commands.end_word(),
            _ => commands.push(letter),
        }
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
    }
    if program_quotes { Err(unclosed('"')) } else { Ok(()) }
}

fn unclosed(quote: char) -> Error {
    Error::new(Code::ParseError, format!("a {quote} in the command is never closed")).hint("paste the whole command")
}
