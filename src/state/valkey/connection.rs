//! The connection that carries all commands. A task opens it again whenever it breaks.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use redis::aio::{MultiplexedConnection, PubSub};
use redis::{AsyncConnectionConfig, Cmd, FromRedisValue, InfoDict, RedisConnectionInfo, RedisResult, ScriptInvocation};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::fault::{Fault, StoreResult};
use crate::config::{Config, StoreUrl};
use crate::error::Result;
use crate::net::{self, DialError, ServiceDialer};

/// A command that takes longer breaks the connection. Later ones then fail at once, until the server answers again.
const TIMEOUT: Duration = Duration::from_secs(3);
/// Pings find a connection that has died silently, and keep an idle one open.
pub const PING_INTERVAL: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

pub struct StoreConnection {
    dialer: ServiceDialer,
    login: RedisConnectionInfo,
    state: watch::Sender<State>,
    /// The server answers, but has refused a script, and has taken no new run or probe since.
    is_refusing: AtomicBool,
}

#[derive(Clone)]
enum State {
    Connecting,
    Up(Session),
    Down(Fault),
}

#[derive(Clone)]
struct Session {
    commands: MultiplexedConnection,
    opened_at: Instant,
    broken: CancellationToken,
}

impl StoreConnection {
    pub fn open(url: &StoreUrl, config: &Config) -> Result<Arc<Self>> {
        let mut login = RedisConnectionInfo::default().set_db(url.database.into()).set_skip_set_lib_name();
        if let Some(username) = &url.username {
            // A user without a password logs in with an empty one.
            login = login.set_username(username).set_password("");
        }
        if let Some(password) = &url.password {
            login = login.set_password(password.reveal());
        }
        let dialer = ServiceDialer::new(url.host.clone(), url.port, url.uses_tls, config)?;
        let state = watch::Sender::new(State::Connecting);
        let connection = Arc::new(Self { dialer, login, state, is_refusing: AtomicBool::new(false) });
        tokio::spawn(connection.clone().keep_open());
        Ok(connection)
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> StoreResult<T> {
        self.send(|mut commands| async move { command.query_async(&mut commands).await }).await
    }

    pub async fn invoke<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> StoreResult<T> {
        let outcome = self.send(|mut commands| async move { script.invoke_async(&mut commands).await }).await;
        if let Err(fault @ (Fault::Full | Fault::Refused(_))) = &outcome
            && self.check().is_ok()
            && !self.is_refusing.swap(true, Ordering::Relaxed)
        {
            tracing::warn!("the shared store is unavailable: {fault}");
        }
        outcome
    }

    /// Notes that the server has taken a write that a full server refuses. A read that succeeds proves nothing.
    pub fn mark_writable(&self) {
        if self.is_refusing.swap(false, Ordering::Relaxed) {
            tracing::info!("the shared store is available again");
        }
    }

    /// Fails if the server is known to be down. It sends nothing.
    pub fn check(&self) -> StoreResult<()> {
        match &*self.state.borrow() {
            State::Down(fault) => Err(fault.clone()),
            State::Connecting | State::Up(_) => Ok(()),
        }
    }

    /// Returns for how long the connection has worked without a break.
    pub fn age(&self) -> Duration {
        match &*self.state.borrow() {
            State::Up(session) => session.opened_at.elapsed(),
            State::Connecting | State::Down(_) => Duration::ZERO,
        }
    }

    /// Opens a further connection, because one that has subscribed takes no other commands.
    pub async fn subscribe(&self, channel: &str) -> StoreResult<PubSub> {
        within_timeout(async {
            let mut subscription = PubSub::new(&self.login, self.dial().await?).await?;
            subscription.subscribe(channel).await?;
            Ok(subscription)
        })
        .await
    }

    async fn send<T, F>(&self, command: impl FnOnce(MultiplexedConnection) -> F) -> StoreResult<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let mut used = None;
        let outcome = within_timeout(async {
            let Session { commands, broken, .. } = self.session().await?;
            used = Some(broken);
            Ok(command(commands).await?)
        })
        .await;
        if let Err(fault @ (Fault::Slow | Fault::ReadOnly)) = &outcome
            && let Some(broken) = used
            && !broken.is_cancelled()
        {
            self.mark_down(fault.clone());
            broken.cancel();
        }
        outcome
    }

    async fn session(&self) -> StoreResult<Session> {
        let mut states = self.state.subscribe();
        loop {
            match &*states.borrow_and_update() {
                State::Up(session) => return Ok(session.clone()),
                State::Down(fault) => return Err(fault.clone()),
                State::Connecting => {}
            }
            _ = states.changed().await;
        }
    }

    async fn keep_open(self: Arc<Self>) {
        loop {
            let next_attempt = Instant::now() + RETRY_INTERVAL;
            match within_timeout(self.connect()).await {
                Ok(session) => self.use_until_broken(session).await,
                Err(fault) => self.mark_down(fault),
            }
            sleep_until(next_attempt).await;
        }
    }

    async fn connect(&self) -> StoreResult<Session> {
        let settings = AsyncConnectionConfig::new().set_response_timeout(None);
        let (mut commands, driver) =
            MultiplexedConnection::new_with_config(&self.login, self.dial().await?, settings).await?;
        let broken = CancellationToken::new();
        // The socket is closed if this function fails or runs out of time.
        let unless_ready = broken.clone().drop_guard();
        let driver_ended = broken.clone();
        tokio::spawn(async move {
            driver_ended.run_until_cancelled(driver).await;
            driver_ended.cancel();
        });
        redis::cmd("PING").exec_async(&mut commands).await?;
        unless_ready.disarm();
        Ok(Session { commands, opened_at: Instant::now(), broken })
    }

    async fn use_until_broken(&self, session: Session) {
        let broken = session.broken.clone();
        if let State::Down(_) = self.state.send_replace(State::Up(session)) {
            tracing::info!("the shared store is available again");
        }
        self.warn_of_eviction().await;
        while broken.run_until_cancelled(sleep(PING_INTERVAL)).await.is_some() {
            _ = self.query::<()>(&redis::cmd("PING")).await;
        }
        // A server may close a connection and still be there, so calls wait for the next attempt.
        self.state.send_modify(|state| {
            if let State::Up(_) = state {
                *state = State::Connecting;
            }
        });
    }

    /// A user who may not send `INFO` gets no warning.
    async fn warn_of_eviction(&self) {
        let Ok(memory) = self.query::<InfoDict>(redis::cmd("INFO").arg("memory")).await else { return };
        if memory.get::<u64>("maxmemory").is_some_and(|limit| limit > 0)
            && let Some(policy) = memory.get::<String>("maxmemory_policy")
            && policy != "noeviction"
        {
            tracing::warn!(
                policy,
                "the shared store will forget logins when it is full; set `maxmemory-policy noeviction`"
            );
        }
    }

    async fn dial(&self) -> StoreResult<Box<dyn net::Connection>> {
        self.dialer.connect().await.map_err(|error| match error {
            DialError::Socket(cause) => Fault::Unreachable(cause),
            DialError::Tls(cause) => Fault::Tls(cause),
        })
    }

    fn mark_down(&self, fault: Fault) {
        if self.check().as_ref() != Err(&fault) {
            tracing::warn!("the shared store is unavailable: {fault}");
        }
        self.state.send_replace(State::Down(fault));
    }
}

/// The time is counted in slices, so that a pause of this process, however long, is not blamed on the server.
pub async fn within_timeout<T>(work: impl Future<Output = StoreResult<T>>) -> StoreResult<T> {
    const SLICES: u32 = 6;
    let mut work = pin!(work);
    for _ in 0..SLICES {
        if let Ok(outcome) = timeout(TIMEOUT / SLICES, &mut work).await {
            return outcome;
        }
    }
    Err(Fault::Slow)
}
