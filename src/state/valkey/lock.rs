//! A lock across replicas. Its holder renews it, so the lock of a replica that has died lapses.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::client::Client;
use super::keys::unique_token;
use super::scripts::RENEW_LOCK;
use crate::error::Result;
use crate::state::store::StoreLock;

const LIFETIME_SECONDS: u64 = 10;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(25);

/// Waits until nobody else holds the lock on `subject`.
pub async fn acquire(client: &Arc<Client>, subject: impl Serialize) -> Result<StoreLock> {
    let (key, holder) = (client.keys.lock(&client.cipher.digest(&subject)?), unique_token());
    let mut take = redis::cmd("SET");
    take.arg(&key).arg(&holder).arg("NX").arg("EX").arg(LIFETIME_SECONDS);

    // The guard exists before the lock does, so that a caller who stops waiting leaves no lock behind.
    let released = CancellationToken::new();
    let guard = released.clone().drop_guard();
    client.tasks.spawn(renew_until_released(client.clone(), key, holder, released));
    while !client.connection.query::<bool>(&take).await? {
        sleep(RETRY_INTERVAL).await;
    }
    Ok(Box::new(guard))
}

async fn renew_until_released(client: Arc<Client>, key: String, holder: String, released: CancellationToken) {
    loop {
        let is_released = released.run_until_cancelled(sleep(RENEWAL_INTERVAL)).await.is_none();
        let seconds = if is_released { 0 } else { LIFETIME_SECONDS };
        _ = client.connection.invoke::<()>(RENEW_LOCK.key(&key).arg(&holder).arg(seconds)).await;
        if is_released {
            return;
        }
    }
}
