//! Runs requests: inherit, prepare, send, verify.

use std::sync::Arc;

use crate::config::Config;
use crate::error::Result;
use crate::workspace::Workspace;

pub struct Runner;

impl Runner {
    pub fn new(config: Arc<Config>, workspace: Arc<Workspace>) -> Result<Self> {
        Ok(Self)
    }

    /// Runs that have begun and not ended.
    pub fn in_flight(&self) -> usize {
        0
    }

    /// Waits for the runs that go on in the background.
    pub async fn drain(&self) {}
}
