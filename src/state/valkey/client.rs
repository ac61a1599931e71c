//! What all parts of the store share, and the way in which a value of any size is written.

use std::sync::Arc;
use std::time::Duration;

use redis::{FromRedisValue, ScriptInvocation};
use serde::Serialize;
use tokio::sync::{Mutex, MutexGuard};
use tokio_util::task::TaskTracker;

use super::cipher::Cipher;
use super::connection::StoreConnection;
use super::fault::StoreResult;
use super::keys::{Keys, unique_token};
use super::scripts::UPLOAD;
use crate::blocking::offload_if_large;
use crate::config::{Config, StoreUrl};
use crate::error::{Code, Error, Result};

/// No command or reply carries more of a value than this, so a large value never holds up other calls for long.
pub const PIECE_BYTES: usize = 1 << 20;
/// The pieces of a value whose writer has died are kept for this long.
const UPLOAD_LIFETIME: Duration = Duration::from_secs(30);

pub struct Client {
    pub connection: Arc<StoreConnection>,
    pub cipher: Cipher,
    pub keys: Keys,
    /// An unused context or a finished run is kept for this many seconds.
    pub ttl_seconds: u64,
    /// A daemon that stops waits for these tasks, which store the ends of runs and release locks.
    pub tasks: TaskTracker,
    large_transfer: Mutex<()>,
}

/// Whether a write may take the server past its `maxmemory`.
#[derive(Clone, Copy)]
pub enum MemoryLimit {
    Obey,
    Exceed,
}

impl Client {
    pub fn open(url: &StoreUrl, config: &Config) -> Result<Self> {
        let Some(passphrase) = &config.secrets_key else {
            let message = "BRUNO_STATE_URL needs BRUNO_SECRETS_KEY, which encrypts everything in the store";
            return Err(Error::new(Code::InvalidArgument, message).hint("give every replica the same key"));
        };
        Ok(Self {
            cipher: Cipher::new(passphrase.reveal(), &config.state_prefix)?,
            connection: StoreConnection::open(url, config)?,
            keys: Keys::new(&config.state_prefix, url.database),
            ttl_seconds: config.state_ttl.as_secs(),
            tasks: TaskTracker::new(),
            large_transfer: Mutex::default(),
        })
    }

    /// A large value is in memory several times while it is encrypted or parsed, so such values take turns.
    pub async fn begin_large_transfer(&self) -> MutexGuard<'_, ()> {
        self.large_transfer.lock().await
    }

    /// Seals `entry` for `log`, and runs a script that begins with `lua/entry.lua`. `bytes` estimates the entry's size.
    ///
    /// All pieces but the last go to a temporary key first, so that the script writes the whole entry or nothing.
    pub async fn write<T: FromRedisValue>(
        &self,
        mut script: ScriptInvocation<'_>,
        log: &str,
        entry: &impl Serialize,
        bytes: usize,
        memory_limit: MemoryLimit,
    ) -> StoreResult<T> {
        let _turn = if bytes > PIECE_BYTES { Some(self.begin_large_transfer().await) } else { None };
        self.connection.check()?;
        let frame = offload_if_large(bytes, || self.cipher.seal(log, entry))?;
        let (uploaded, last_piece) = frame.split_at(frame.len().saturating_sub(PIECE_BYTES));
        let upload = format!("{log}:upload:{}", unique_token());
        let memory_limit = match memory_limit {
            MemoryLimit::Obey => "obey",
            MemoryLimit::Exceed => "exceed",
        };
        script.key(&upload).arg(memory_limit).arg(uploaded.len()).arg(last_piece);
        let writing = async {
            for piece in uploaded.chunks(PIECE_BYTES) {
                let mut add_piece = UPLOAD.key(&upload);
                add_piece.arg(piece).arg(UPLOAD_LIFETIME.as_secs()).arg(memory_limit);
                self.connection.invoke::<()>(&add_piece).await?;
            }
            self.connection.invoke(&script).await
        };
        let outcome = writing.await;
        if !uploaded.is_empty() {
            _ = self.connection.query::<()>(redis::cmd("DEL").arg(&upload)).await;
        }
        outcome
    }
}
