//! The names of the keys in the store. A name that a caller chose appears only as a hash.

use openssl::sha::sha256;

use crate::caller::Owner;
use crate::state::store::Key;

pub struct Keys {
    prefix: String,
    database: u32,
}

pub struct ContextKeys {
    pub log: String,
    /// A sorted set of the logs of the caller's contexts, by their last use.
    pub by_use: String,
}

/// The keys that all runs of one caller share.
#[derive(Clone)]
pub struct RunIndex {
    /// A hash with two fields for each run, which `lua/runs.lua` describes.
    pub fields: String,
    /// A sorted set of the runs that have ended, by their end.
    pub by_end: String,
    /// This and a run's id make the key of its log.
    pub log_prefix: String,
}

#[derive(Clone)]
pub struct RunKeys {
    pub index: RunIndex,
    /// This is the hash of the id that the caller knows.
    pub id: String,
    pub log: String,
    /// This key exists for as long as a replica executes the run and renews it.
    pub lease: String,
}

impl Keys {
    pub fn new(prefix: &str, database: u32) -> Self {
        Self { prefix: prefix.to_owned(), database }
    }

    pub fn context(&self, key: &Key) -> ContextKeys {
        let owner = self.of_owner(&key.owner);
        ContextKeys { log: format!("{owner}:context:{}", hash(&key.name)), by_use: format!("{owner}:contexts") }
    }

    pub fn run(&self, key: &Key) -> RunKeys {
        self.run_index(&key.owner).run(hash(&key.name))
    }

    pub fn run_index(&self, owner: &Owner) -> RunIndex {
        let owner = self.of_owner(owner);
        RunIndex {
            fields: format!("{owner}:runs"),
            by_end: format!("{owner}:ended"),
            log_prefix: format!("{owner}:run:"),
        }
    }

    pub fn lock(&self, digest: &str) -> String {
        format!("{}:lock:{digest}", self.prefix)
    }

    pub fn probe(&self) -> String {
        format!("{}:probe", self.prefix)
    }

    /// All databases of a server share its channels, so the name has the database's number.
    pub fn channel(&self) -> String {
        format!("{}:notices:{}", self.prefix, self.database)
    }

    fn of_owner(&self, owner: &Owner) -> String {
        format!("{}:{}", self.prefix, hash(owner.as_str()))
    }
}

impl RunIndex {
    pub fn run(&self, id: String) -> RunKeys {
        let log = format!("{}{id}", self.log_prefix);
        RunKeys { index: self.clone(), id, lease: format!("{log}:lease"), log }
    }
}

impl RunKeys {
    /// The run's entry in the list of runs is sealed under this name.
    pub fn info_name(&self) -> String {
        format!("{}:info", self.log)
    }
}

/// Returns a value that tells one holder of a lock, a lease or an upload from all others.
pub fn unique_token() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

fn hash(name: &str) -> String {
    hex::encode(&sha256(name.as_bytes())[..16])
}
