//! The file of `BRUNO_MCP_TOKENS_FILE`, which gives each caller a name, a role and a token.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openssl::sha::sha256;
use parking_lot::RwLock;

use super::secret::Secret;
use super::sources::invalid;
use crate::caller::{Caller, Role};
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct TokensFile {
    path: PathBuf,
    /// The file may not repeat this token, which is `BRUNO_MCP_TOKEN`.
    default_token: Option<Secret>,
    last_good: RwLock<Arc<[ListedCaller]>>,
}

#[derive(PartialEq, Eq)]
pub struct ListedCaller {
    pub caller: Caller,
    pub token: Secret,
    /// The SHA-256 of the token.
    pub digest: [u8; 32],
    pub line: usize,
}

impl std::fmt::Debug for ListedCaller {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.caller.fmt(formatter)
    }
}

impl TokensFile {
    pub(super) fn open(path: PathBuf, default_token: Option<Secret>) -> Result<Self> {
        let file = Self { path, default_token, last_good: RwLock::default() };
        file.accept(&file.read()?)?;
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn callers(&self) -> Arc<[ListedCaller]> {
        self.last_good.read().clone()
    }

    /// This function blocks.
    pub fn read(&self) -> Result<Vec<u8>> {
        std::fs::read(&self.path).map_err(|cause| refusal(format!("cannot read {:?}: {cause}", self.path)))
    }

    /// Takes the callers from the file's `content`. After an error, the last good list stays.
    pub fn accept(&self, content: &[u8]) -> Result<()> {
        let callers = parse(content, self.default_token.as_ref().map(Secret::reveal)).map_err(refusal)?;
        *self.last_good.write() = callers.into();
        Ok(())
    }
}

fn refusal(cause: String) -> Error {
    invalid(format!("BRUNO_MCP_TOKENS_FILE: {cause}"))
}

/// An error never quotes its line, because any word of a bad line may be a token.
fn parse(content: &[u8], default_token: Option<&str>) -> Result<Vec<ListedCaller>, String> {
    // A comment may be in any encoding.
    let text = String::from_utf8_lossy(content).replace("\r\n", "\n");
    let mut callers = Vec::new();
    let mut line_of_token = HashMap::new();
    for (line, number) in text.trim_start_matches('\u{feff}').split(['\n', '\r']).zip(1..) {
        let words = Vec::from_iter(line.split_whitespace().take_while(|word| !word.starts_with('#')));
        if words.iter().any(|word| word.contains([char::REPLACEMENT_CHARACTER, '\0'])) {
            return Err(format!("line {number} has another encoding; save the file as UTF-8"));
        }
        let (name, role, token) = match words[..] {
            [] => continue,
            [name, role, token] => (name, role, token),
            _ => return Err(format!("line {number} must have three words, separated by spaces: NAME ROLE TOKEN")),
        };
        let Some(role) = Role::ALL.into_iter().find(|known| role.eq_ignore_ascii_case(known.name())) else {
            return Err(format!("the second word of line {number} must be `read`, `run` or `write`"));
        };
        let Some(caller) = Caller::named(name, role) else {
            return Err(format!("line {number} has a reserved name: `default`, or one that starts with `oidc:`"));
        };
        if ['"', '\''].into_iter().any(|quote| token.starts_with(quote) && token.ends_with(quote)) {
            return Err(format!("the token of line {number} must not be in quotes"));
        }
        if default_token == Some(token) {
            return Err(format!("line {number} repeats the token of BRUNO_MCP_TOKEN"));
        }
        if let Some(earlier) = line_of_token.insert(token, number) {
            return Err(format!("line {number} repeats the token of line {earlier}"));
        }
        callers.push(ListedCaller {
            caller,
            token: Secret::new(token),
            digest: sha256(token.as_bytes()),
            line: number,
        });
    }
    Ok(callers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        for text in [
            &b"ann run a#1\nbob read b\nann write c\n"[..],
            b"# Jos\xe9\rann run a#1\rbob read b\rann write c\r",
            "\u{feff}ann\tRUN\ta#1\r\n\r\n  bob   Read b # the intern\r\n#eve write e\r\nann write c".as_bytes(),
        ] {
            let callers = parse(text, None).unwrap();
            let read = callers.iter().map(|listed| (&*listed.caller.name, listed.caller.role, listed.token.reveal()));
            assert_eq!(
                Vec::from_iter(read),
                [("ann", Role::Run, "a#1"), ("bob", Role::Read, "b"), ("ann", Role::Write, "c")]
            );
        }
    }

    #[test]
    fn a_bad_line_is_named_by_its_number_and_never_quoted() {
        for (line, cause) in [
            ("hunter2", "three words"),
            ("bob,run,hunter2", "three words"),
            ("bob run hunter2 more", "three words"),
            ("bob run \"hunter2\"", "quotes"),
            ("b\0o\0b\0 \0", "UTF-8"),
            ("bob hunter2 run", "`read`, `run` or `write`"),
            ("Default run hunter2", "reserved"),
            ("oidc:bob run hunter2", "reserved"),
            ("bob run hunter2-ann", "the token of line 2"),
            ("bob run hunter2-default", "BRUNO_MCP_TOKEN"),
        ] {
            let error =
                parse(format!("# team\nann run hunter2-ann\n{line}").as_bytes(), Some("hunter2-default")).unwrap_err();
            assert!(error.contains("line 3") && error.contains(cause) && !error.contains("hunter2"), "{error}");
        }
    }
}
