//! Dynamic gRPC: a method is found in proto files or by reflection, then called with JSON messages.

mod call;
mod catalog;
mod channel;
mod descriptors;
mod http2;
mod json;
mod metadata;
mod reflection;
mod sources;
mod status;
#[cfg(test)]
mod tests;

use futures_util::future::BoxFuture;
use prost_reflect::DescriptorPool;

pub use self::catalog::Service;
use self::channel::Channel;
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

/// Any status from the server is a response.
pub async fn call(request: &Prepared, protos: &Protos, observer: &dyn Observer, session: Session<'_>) -> Exchange {
    let mut exchange = Exchange::default();
    if let Err(error) = find_and_call(request, protos, observer, session, &mut exchange).await {
        exchange.error = Some(error);
    }
    exchange
}

/// The services of the proto file, or of the server, with an example message for each method.
/// `exchange` gains the warnings and credentials of asking the server.
pub async fn services(
    request: &Prepared,
    protos: &Protos,
    session: Session<'_>,
    exchange: &mut Exchange,
) -> Result<Vec<Service>> {
    let (pool, _) = describe(request, protos, None, session, exchange).await?;
    Ok(catalog::list(&pool))
}

async fn find_and_call(
    request: &Prepared,
    protos: &Protos,
    observer: &dyn Observer,
    session: Session<'_>,
    exchange: &mut Exchange,
) -> Result<()> {
    let (service, name) = descriptors::split_path(&request.method)?;
    let (pool, channel) = describe(request, protos, Some(service), session, exchange).await?;
    let method = descriptors::find_method(&pool, service, name)?;
    let messages = call::encode_messages(&method, &request.messages, &mut exchange.warnings)?;
    let channel = match channel {
        Some(channel) => channel,
        None => Channel::open(request, session, exchange).await?,
    };
    let own_deadline = request.timeout.and_then(|timeout| channel.started().checked_add(timeout));
    let session = Session { deadline: own_deadline.map_or(session.deadline, |at| at.min(session.deadline)), ..session };
    let (response, error) = call::perform(&channel, &method, messages, observer, session).await?;
    exchange.response = Some(response);
    error.map_or(Ok(()), Err)
}

/// The descriptors of one service or of all, and the channel, if one was opened to ask for them.
async fn describe(
    request: &Prepared,
    protos: &Protos,
    service: Option<&str>,
    session: Session<'_>,
    exchange: &mut Exchange,
) -> Result<(DescriptorPool, Option<Channel>)> {
    if let Some(file) = protos.file.as_ref().filter(|file| !file.trim().is_empty()) {
        let (file, import_paths, files) = (file.clone(), protos.import_paths.clone(), session.files.clone());
        let pool = descriptors::in_background(move || sources::compile(&file, &import_paths, &*files)).await?;
        return Ok((pool, None));
    }
    let channel = Channel::open(request, session, exchange).await?;
    let files = super::opening::in_time(request, session, reflection::files(&channel, service)).await?;
    Ok((descriptors::in_background(move || reflection::link(files)).await?, Some(channel)))
}
