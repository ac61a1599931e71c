//! One lock for each OAuth2 token that is being renewed.
//!
//! Runs that need the same token take turns, so the first calls the provider and the others find its result. This
//! matters most where a refresh token works only once. A slow provider delays no run that needs another token.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};
use tokio::time::Instant;

use super::context_link::ContextLink;
use crate::error::{Error, Result};
use crate::model::{OAuth2, TokenKey};
use crate::state::{EnvironmentKey, Key, StoreLock};

type LockKey = (Option<Key>, EnvironmentKey, TokenKey);

/// The holder may renew the token.
pub struct RenewalGuard {
    /// This keeps out the runs of other replicas. It is the error if the store could not be reached.
    pub in_store: Result<StoreLock>,
    /// The last refusal that an earlier holder in this process got.
    pub last_refusal: OwnedMutexGuard<Option<Refusal>>,
}

pub struct Refusal {
    pub at: Instant,
    /// Runs with the same token key can still differ in their password or client secret.
    pub settings: OAuth2,
    pub error: Error,
}

#[derive(Default)]
pub struct RenewalLocks(Mutex<HashMap<LockKey, Weak<AsyncMutex<Option<Refusal>>>>>);

impl RenewalLocks {
    pub async fn lock(&self, context: &ContextLink, token: &TokenKey) -> RenewalGuard {
        let lock = self.find_or_create((context.key.clone(), context.environment.clone(), token.clone()));
        let last_refusal = lock.lock_owned().await;
        RenewalGuard { in_store: context.lock_token(token).await, last_refusal }
    }

    fn find_or_create(&self, key: LockKey) -> Arc<AsyncMutex<Option<Refusal>>> {
        let mut locks = self.0.lock();
        if let Some(lock) = locks.get(&key).and_then(Weak::upgrade) {
            return lock;
        }
        locks.retain(|_, lock| lock.strong_count() > 0);
        let lock = Arc::default();
        locks.insert(key, Arc::downgrade(&lock));
        lock
    }
}
