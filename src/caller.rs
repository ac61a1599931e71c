//! Who makes a call, and what they may do.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};

/// The holder of `BRUNO_MCP_TOKEN` has this name, and so has whoever uses stdio or the command line.
const DEFAULT_NAME: &str = "default";
/// This starts the name of each subject of an OAuth issuer, so that it is never the name of another caller.
const SUBJECT_PREFIX: &str = "oidc:";

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Read,
    Run,
    Write,
}

/// Identifies the caller to whom a context or a stored run belongs. It stays the same when their role changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(Arc<str>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Caller {
    pub name: Arc<str>,
    pub role: Role,
    #[serde(skip)]
    pub owner: Owner,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Read, Self::Run, Self::Write];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Run => "run",
            Self::Write => "write",
        }
    }

    /// Returns the name that grants this role in an OAuth access token.
    pub fn scope(self) -> String {
        format!("bruno:{self}")
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Owner {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_default(&self) -> bool {
        self.as_str() == DEFAULT_NAME
    }
}

impl Caller {
    /// Returns a caller of the tokens file, or `None` if the name is reserved for another kind of caller.
    pub fn named(name: &str, role: Role) -> Option<Self> {
        let lowercase = name.to_lowercase();
        if lowercase == DEFAULT_NAME || lowercase.starts_with(SUBJECT_PREFIX) {
            return None;
        }
        Some(Self { name: name.into(), role, owner: Owner(name.into()) })
    }

    /// The issuer is part of the owner, because another issuer may give the same subject to someone else.
    pub fn subject(issuer: &str, subject: &str, role: Role) -> Self {
        let owner = Owner(format!("{SUBJECT_PREFIX}{issuer} {subject}").into());
        Self { name: format!("{SUBJECT_PREFIX}{subject}").into(), role, owner }
    }

    /// Fails with `forbidden` if the caller's role is below `needed`. `action` is the subject of the message.
    pub fn require(&self, needed: Role, action: impl fmt::Display) -> Result<()> {
        if self.role >= needed {
            return Ok(());
        }
        let message = format!("{action} needs the role `{needed}`, and `{}` has the role `{}`", self.name, self.role);
        let hint = if self.name.starts_with(SUBJECT_PREFIX) {
            format!("ask the operator to grant you the scope `{}`, and sign in again", needed.scope())
        } else {
            "ask the operator for a token with that role".to_owned()
        };
        Err(Error::new(Code::Forbidden, message).hint(hint))
    }
}

impl Default for Caller {
    fn default() -> Self {
        Self { name: DEFAULT_NAME.into(), role: Role::Write, owner: Owner(DEFAULT_NAME.into()) }
    }
}
