//! What a request's scripts reach outside their worker.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use indexmap::IndexSet;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::taint;
use crate::blocking::{offload_if_large, panicked};
use crate::budget::{Account, GrowingReservation};
use crate::error::{Code, Error, Result, Warning};
use crate::model::limits::{NESTED_RUNS, NESTED_RUNS_AT_ONCE};
use crate::model::{Prepared, Response, Scheme, Settings};
use crate::net::CookieJar;
use crate::protocol::{Session, http};
use crate::run::prepare;
use crate::run::scope::RunScope;
use crate::run::verify::Received;
use crate::script::{Fetch, Fetched, Flow, Host, TaskOutcome};
use crate::state::{RequestResult, Status};
use crate::variables::Scope;
use crate::workspace::Item;

/// A script's own request follows as many redirects as axios does.
const FETCH_REDIRECTS: u64 = 21;
const MAX_WARNINGS: usize = 20;

/// Executes a saved request for `bru.runRequest`.
type RunNested = for<'a> fn(&'a RunScope, &'a Item, Nesting, Instant) -> BoxFuture<'a, (RequestResult, Flow)>;

pub struct ScriptHost<'a> {
    pub scope: &'a RunScope,
    pub variables: Scope,
    pub deadline: Instant,
    /// The memory of the request's own bodies, which is held until the request ends.
    pub bodies: GrowingReservation,
    nesting: Nesting,
    run_nested: RunNested,
    /// The warnings of the requests that the scripts made.
    warnings: Mutex<IndexSet<Warning>>,
}

/// How deep a request is among those that `bru.runRequest` started.
pub struct Nesting {
    depth: usize,
    /// All levels share these permits. Otherwise a request that runs itself twice would double at each level.
    permits: Arc<Semaphore>,
    /// All levels share this account, so that a request never waits for memory that its caller holds.
    memory: Account,
}

impl Nesting {
    pub fn top_level(memory: Account) -> Self {
        Self { depth: 0, permits: Arc::new(Semaphore::new(NESTED_RUNS_AT_ONCE)), memory }
    }

    fn deeper(&self) -> Result<(Self, SemaphorePermit<'_>)> {
        let refusal = |excess: String| {
            Error::new(Code::TooLarge, format!("`bru.runRequest` {excess}")).hint("look for a request that runs itself")
        };
        if self.depth >= NESTED_RUNS {
            return Err(refusal(format!("is nested more than {NESTED_RUNS} levels deep")));
        }
        let permit = self.permits.try_acquire();
        let permit = permit.map_err(|_| refusal(format!("has more than {NESTED_RUNS_AT_ONCE} requests under way")))?;
        Ok((Self { depth: self.depth + 1, permits: self.permits.clone(), memory: self.memory.clone() }, permit))
    }
}

impl<'a> ScriptHost<'a> {
    pub fn new(
        scope: &'a RunScope,
        variables: Scope,
        nesting: Nesting,
        deadline: Instant,
        run_nested: RunNested,
    ) -> Self {
        let bodies = GrowingReservation::new(&nesting.memory, deadline);
        Self { scope, variables, deadline, bodies, nesting, run_nested, warnings: Mutex::default() }
    }

    /// Returns whether `bru.runRequest` started this request.
    pub fn is_nested(&self) -> bool {
        self.nesting.depth > 0
    }

    pub fn into_warnings(self) -> IndexSet<Warning> {
        self.warnings.into_inner()
    }

    fn warn(&self, origin: &str, warnings: impl IntoIterator<Item = Warning>) {
        let mut kept = self.warnings.lock();
        for warning in warnings {
            kept.insert(Warning { message: format!("in {origin}: {}", warning.message), ..warning });
        }
        kept.truncate(MAX_WARNINGS);
    }
}

impl Host for ScriptHost<'_> {
    fn variables(&self) -> &Scope {
        &self.variables
    }

    fn memory(&self) -> &Account {
        &self.nesting.memory
    }

    fn cookies(&self) -> &CookieJar {
        &self.scope.cookies
    }

    fn reset_oauth2_credential(&self, id: &str) {
        self.scope.tokens.reset(id);
        self.variables.set_oauth2(self.scope.tokens.variables());
    }

    fn read_module(&self, path: &str) -> Result<Option<String>> {
        block_in_place(|| self.scope.collection.read_module(path))
    }

    fn fetch(&self, request: Fetch) -> BoxFuture<'_, Result<Fetched>> {
        Box::pin(async move {
            let prepared = Prepared {
                method: request.method.to_ascii_uppercase(),
                url: prepare::parse_url(&request.url)?,
                headers: request.headers,
                omitted_headers: Vec::new(),
                body: request.body.map(Into::into),
                messages: Vec::new(),
                auth: Scheme::None,
                oauth2_token: None,
                timeout: request.timeout_ms.filter(|millis| *millis > 0).map(Duration::from_millis),
                max_redirects: Some(request.max_redirects.unwrap_or(FETCH_REDIRECTS)),
                forward_authorization: false,
            };
            let route = self.scope.route(&Settings::default(), &self.variables)?;
            let memory = GrowingReservation::new(&self.nesting.memory, self.deadline);
            let session = Session { cookies: None, ..self.scope.session(&route, &memory, self.deadline) };
            let exchange = http::send(&prepared, session).await;
            self.scope.secrets.add(exchange.credentials);
            self.warn("a script's request", exchange.warnings.into_iter().map(Warning::from));
            let fetched = match (exchange.response, exchange.error) {
                (Some(response), None) => {
                    memory.grow(response.body.len().max(Received::text_bytes(&response))).await?;
                    decoded(response)
                }
                (_, error) => return Err(error.unwrap_or_else(no_response)),
            };
            taint::mark_response(self.scope, &fetched.response, &fetched.text, exchange.sent.as_ref());
            Ok(fetched)
        })
    }

    fn run_request(&self, path: String) -> BoxFuture<'_, Result<TaskOutcome>> {
        Box::pin(async move {
            let (nesting, _permit) = self.nesting.deeper()?;
            let item = block_in_place(|| self.scope.collection.item(&path))?;
            let (scope, deadline, run_nested) = (self.scope.clone(), self.deadline, self.run_nested);
            // The request gets a task of its own, so that deep nesting cannot overflow one stack.
            let task = tokio::spawn(async move { run_nested(&scope, &item, nesting, deadline).await });
            let (result, _) = AbortOnDropHandle::new(task).await.map_err(|_| panicked())?;
            self.variables.set_oauth2(self.scope.tokens.variables());
            self.warn(&format!("`{}`", result.item_pathname), result.warnings);
            if result.status == Status::Skipped {
                return Ok(TaskOutcome::Skipped);
            }
            match (result.response, result.error) {
                // A limit ends every level. Otherwise the outermost request would pass as if nothing had happened.
                (_, Some(error)) if error.code == Code::TooLarge => Err(error),
                (Some(response), None | Some(Error { code: Code::Script, .. })) => {
                    Ok(TaskOutcome::Answered(Box::new(decoded(response))))
                }
                (_, error) => Ok(TaskOutcome::Failed(error.unwrap_or_else(no_response))),
            }
        })
    }
}

fn decoded(response: Response) -> Fetched {
    let text = offload_if_large(response.body.len(), || http::body_text(&response).0.into_owned());
    Fetched { text, response }
}

fn no_response() -> Error {
    Error::new(Code::Connection, "no response came")
}
