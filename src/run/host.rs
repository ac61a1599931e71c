//! What a request's scripts reach outside their worker.

use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::Instant;

use super::result::Status;
use super::stage::Stage;
use super::{foreign, pipeline, prepare};
use crate::error::{Code, Error, Result};
use crate::model::limits::NESTED_RUNS;
use crate::model::{Prepared, Response, Scheme, Settings};
use crate::net::CookieJar;
use crate::protocol::{Session, http};
use crate::script::{Fetch, Fetched, Host, Nested};
use crate::variables::Scope;

/// As many as axios follows.
const FETCH_REDIRECTS: u64 = 21;

pub struct ScriptHost<'a> {
    pub stage: &'a Stage,
    pub scope: Scope,
    /// The levels of `bru.runRequest` above this request.
    pub depth: usize,
    pub deadline: Instant,
}

impl Host for ScriptHost<'_> {
    fn variables(&self) -> &Scope {
        &self.scope
    }

    fn cookies(&self) -> &CookieJar {
        &self.stage.cookies
    }

    fn reset_oauth2_credential(&self, id: &str) {
        self.stage.tokens.forget(id);
        self.scope.set_oauth2(self.stage.tokens.variables());
    }

    fn read_module(&self, path: &str) -> Result<Option<String>> {
        self.stage.collection.read_module(path)
    }

    fn fetch(&self, request: Fetch) -> BoxFuture<'_, Result<Fetched>> {
        Box::pin(async move {
            let prepared = Prepared {
                method: request.method.to_ascii_uppercase(),
                url: prepare::parse_url(&request.url)?,
                headers: request.headers,
                omitted_headers: Vec::new(),
                body: request.body,
                messages: Vec::new(),
                auth: Scheme::None,
                timeout: request.timeout_ms.filter(|millis| *millis > 0).map(Duration::from_millis),
                max_redirects: Some(request.max_redirects.unwrap_or(FETCH_REDIRECTS)),
                forward_authorization: false,
            };
            let route = self.stage.route(&Settings::default(), &self.scope)?;
            let session = Session { cookies: None, ..self.stage.session(&route, self.deadline) };
            let exchange = http::send(&prepared, session).await;
            self.stage.secrets.add(exchange.credentials);
            let fetched = match (exchange.response, exchange.error) {
                (Some(response), None) => decoded(response),
                (_, error) => return Err(error.unwrap_or_else(no_response)),
            };
            foreign::distrust(&self.stage.layers, &fetched.response, &fetched.text, exchange.sent.as_ref());
            Ok(fetched)
        })
    }

    fn run_request(&self, path: String) -> BoxFuture<'_, Result<Nested>> {
        Box::pin(async move {
            if self.depth >= NESTED_RUNS {
                let message = format!("`bru.runRequest` is nested more than {NESTED_RUNS} levels deep");
                return Err(Error::new(Code::TooLarge, message).hint("look for a request that runs itself"));
            }
            let item = self.stage.collection.item(&path)?;
            let (result, _) = pipeline::attempt(self.stage, &item, self.depth + 1, self.deadline).await;
            self.scope.set_oauth2(self.stage.tokens.variables());
            Ok(match (result.response, result.error) {
                _ if result.status == Status::Skipped => Nested::Skipped,
                (Some(response), _) => Nested::Answered(Box::new(decoded(response))),
                (None, error) => Nested::Failed(error.unwrap_or_else(no_response)),
            })
        })
    }
}

fn decoded(response: Response) -> Fetched {
    Fetched { text: http::body_text(&response).0.into_owned(), response }
}

fn no_response() -> Error {
    Error::new(Code::Connection, "no response came")
}
