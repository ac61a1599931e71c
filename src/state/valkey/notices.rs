//! What replicas tell each other over the store's channel.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use redis::aio::PubSub;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, broadcast};
use tokio::time::{sleep, timeout};

use super::client::Client;
use super::connection::{PING_INTERVAL, within_timeout};
use super::fault::{Fault, StoreResult};
use crate::error::Result;
use crate::state::store::CallKey;

const QUEUED_CALLS: usize = 1024;
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
/// A refusal lasts until the operator changes the rights of the store's user.
const RETRY_INTERVAL_IF_REFUSED: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    CallCancelled(CallKey),
    /// The run's lease says which run it is, so a replica that misses this notice only stops it a little later.
    RunCancelled,
}

pub struct Notices {
    client: Arc<Client>,
    channel: String,
    pub cancelled_calls: broadcast::Sender<CallKey>,
    pub run_cancelled: Notify,
}

impl Notices {
    pub fn subscribe(client: Arc<Client>) -> Arc<Self> {
        let (channel, cancelled_calls) = (client.keys.channel(), broadcast::Sender::new(QUEUED_CALLS));
        let notices = Arc::new(Self { client, channel, cancelled_calls, run_cancelled: Notify::new() });
        tokio::spawn(notices.clone().stay_subscribed());
        notices
    }

    pub async fn announce_cancelled_call(&self, call: &CallKey) -> Result<()> {
        Ok(self.publish(Notice::CallCancelled(call.clone())).await?)
    }

    pub async fn announce_cancelled_run(&self) {
        _ = self.publish(Notice::RunCancelled).await;
    }

    async fn publish(&self, notice: Notice) -> StoreResult<()> {
        let frame = self.client.cipher.seal(&self.channel, &notice)?;
        self.client.connection.query(redis::cmd("PUBLISH").arg(&self.channel).arg(frame)).await
    }

    async fn stay_subscribed(self: Arc<Self>) {
        loop {
            match self.client.connection.subscribe(&self.channel).await {
                Ok(subscription) => self.listen(subscription).await,
                Err(fault @ Fault::Refused(_)) => {
                    tracing::warn!(%fault, "a cancellation that reaches another replica cannot stop a call on this one");
                    sleep(RETRY_INTERVAL_IF_REFUSED).await;
                }
                // The connection for commands meets the same fault, and logs it.
                Err(_) => {}
            }
            sleep(RETRY_INTERVAL).await;
        }
    }

    /// Returns when the connection has broken.
    async fn listen(&self, subscription: PubSub) {
        let (mut commands, mut messages) = subscription.split();
        loop {
            match timeout(PING_INTERVAL, messages.next()).await {
                Ok(Some(message)) => self.receive(message.get_payload_bytes()),
                Ok(None) => return,
                Err(_idle) => {
                    if within_timeout(async { Ok(commands.ping::<()>().await?) }).await.is_err() {
                        return;
                    }
                }
            }
        }
    }

    fn receive(&self, frame: &[u8]) {
        match self.client.cipher.open(&self.channel, frame) {
            Ok(Notice::CallCancelled(call)) => _ = self.cancelled_calls.send(call),
            Ok(Notice::RunCancelled) => self.run_cancelled.notify_waiters(),
            Err(unreadable) => unreadable.log(&self.channel),
        }
    }
}
