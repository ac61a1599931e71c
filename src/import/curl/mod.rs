//! Reads curl commands. Each URL becomes a request that sends what curl would send, or gets a warning that says how it
//! differs.

mod body;
mod files;
mod form;
mod headers;
mod options;
mod request;
#[cfg(test)]
mod tests;
mod url;
mod words;

pub use self::files::Files;
use self::options::Options;
use super::outline::{Folder, Outline};
use super::size_limit::SizeLimit;
use super::warnings::Warnings;
use crate::error::{Code, Error, Result};

/// The number of URLs in a command is limited, because each one gets a copy of the body.
const MAX_URLS: usize = 10;

/// Returns whether `text` begins with a curl command, after any comments.
pub fn is_command(text: &str) -> bool {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', '`']));
    line.unwrap_or_default().split_whitespace().find(|word| !is_prompt(word)).is_some_and(is_curl)
}

pub fn read(text: &str, files: Files, warnings: &mut Warnings) -> Result<Outline> {
    let (mut top, mut size_limit) = (Folder::named("curl"), SizeLimit::default());
    for command in words::split(text, warnings)? {
        let mut words = command.into_iter().skip_while(|word| is_prompt(word)).peekable();
        warnings.enter(&format!("command {}", top.requests.len() + 1));
        match words.next() {
            Some(program) if is_curl(&program) => loop {
                let options = Options::read(&mut words, warnings)?;
                for (index, url) in urls(&options, warnings)?.into_iter().enumerate() {
                    let upload = options.all("upload-file").nth(index);
                    let request = request::build(url, upload, &options, files, warnings);
                    size_limit.charge(&request)?;
                    top.requests.push(request);
                }
                // Words remain after `--next`, which begins a request with options of its own.
                if words.peek().is_none() {
                    break;
                }
            },
            Some(other) if other.starts_with('-') => {
                return Err(Error::new(Code::ParseError, format!("a line begins with the option `{other:.40}`"))
                    .hint("end the line before it with a backslash"));
            }
            Some(other) if !other.starts_with('`') => warnings.add_for(&other, "a command other than curl is left out"),
            _ => {}
        }
    }
    Ok(Outline { top, ..Outline::default() })
}

fn is_prompt(word: &str) -> bool {
    matches!(word, "$" | ">" | "%")
}

fn is_curl(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    name.eq_ignore_ascii_case("curl") || name.eq_ignore_ascii_case("curl.exe")
}

fn urls<'a>(options: &'a Options, warnings: &mut Warnings) -> Result<Vec<&'a str>> {
    // If one word is clearly a URL, a word that is not must be the value of an unknown option.
    let has_clear_url = options.all("url").any(|url| url.contains("://"));
    let is_url = |url: &&str| !has_clear_url || url.contains("://") || url.starts_with("{{");
    let (urls, other_words): (Vec<_>, Vec<_>) = options.all("url").partition(is_url);
    if !(1..=MAX_URLS).contains(&urls.len()) {
        return Err(Error::new(Code::ParseError, format!("a curl command has {} URLs", urls.len()))
            .hint(format!("give each command from 1 to {MAX_URLS}")));
    }
    if !other_words.is_empty() {
        warnings.add("a word that is neither an option nor a URL is left out");
    }
    Ok(urls)
}
