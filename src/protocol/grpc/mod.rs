//! Dynamic gRPC calls.

use futures_util::future::BoxFuture;

use super::Session;
use crate::error::Result;
use crate::model::{Exchange, Headers, Message, Prepared};

/// Where descriptors come from: a proto file with its import paths, or with none, reflection.
#[derive(Clone, Debug, Default)]
pub struct Protos {
    pub file: Option<String>,
    pub import_paths: Vec<String>,
}

/// Told of each message. `transcript` holds those before it.
pub trait Observer: Sync {
    /// An error stops the send.
    fn sending<'a>(&'a self, message: &'a Message, transcript: &'a [Message]) -> BoxFuture<'a, Result<()>>;
    fn received<'a>(
        &'a self,
        message: &'a Message,
        transcript: &'a [Message],
        metadata: &'a Headers,
    ) -> BoxFuture<'a, ()>;
}

pub async fn call(request: &Prepared, protos: &Protos, observer: &dyn Observer, session: Session<'_>) -> Exchange {
    unimplemented!()
}
