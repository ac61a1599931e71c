//! A WebSocket conversation.

use std::time::Duration;

use super::Session;
use crate::model::{Exchange, Prepared};

pub async fn converse(request: &Prepared, keep_alive: Option<Duration>, session: Session<'_>) -> Exchange {
    unimplemented!()
}
