//! The requests that a script has under way: `bru.sendRequest`, `axios` and `bru.runRequest`.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde::Serialize;

use super::protocol::{Answer, FetchTask, Payload, Task, to_json};
use super::record::Record;
use super::views::{self, ResponseHead};
use super::{Fetch, Fetched, Host, Nested};
use crate::error::{Code, Error, Result};

/// The API keeps below this by itself.
const MOST_AT_ONCE: usize = 64;

enum Settled {
    Fetched(Box<Fetched>),
    Ran(Nested),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum SettledView<'a> {
    Answered(ResponseHead<'a>),
    Skipped,
    Failed(&'a str),
    #[serde(untagged)]
    Fetched(ResponseHead<'a>),
}

pub struct Tasks<'a> {
    host: &'a dyn Host,
    under_way: FuturesUnordered<BoxFuture<'a, (u64, Result<Settled>)>>,
    settled: Vec<(u64, Result<Settled>)>,
}

impl<'a> Tasks<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, under_way: FuturesUnordered::new(), settled: Vec::new() }
    }

    pub fn start(&mut self, id: u64, task: Task) -> Result<()> {
        if self.under_way.len() + self.settled.len() >= MOST_AT_ONCE {
            return Err(Error::new(Code::TooLarge, "the script has too many requests under way"));
        }
        let work = match task {
            Task::Fetch(task) => fetch(self.host, task).boxed(),
            Task::RunRequest(path) => self.host.run_request(path).map(|nested| nested.map(Settled::Ran)).boxed(),
        };
        self.under_way.push(work.map(move |result| (id, result)).boxed());
        Ok(())
    }

    /// Never ends while there is no task. Safe to cancel.
    pub async fn settle_one(&mut self) {
        match self.under_way.next().await {
            Some(settled) => self.settled.push(settled),
            None => std::future::pending().await,
        }
    }

    /// The answer to a worker that waits: the tasks that have settled, once there is one or the time is up.
    pub async fn wait(&mut self, longest: Duration, record: &mut Record<'_>) -> Vec<u8> {
        if self.settled.is_empty() && !longest.is_zero() {
            tokio::time::timeout(longest, self.settle_one()).await.ok();
        }
        let settled = std::mem::take(&mut self.settled);
        let answers = settled.iter().map(|(id, result)| {
            let view = result.as_ref().map(|settled| Some(settled.view(record))).map_err(Error::clone);
            (id, record.answer(view))
        });
        to_json(&Answer::Ok { ok: Some(answers.collect::<Vec<_>>()) })
    }
}

impl Settled {
    fn view(&self, record: &mut Record) -> SettledView<'_> {
        fn head<'a>(fetched: &'a Fetched, record: &mut Record) -> ResponseHead<'a> {
            record.check_json(&fetched.text);
            views::response(&fetched.response, Some(&fetched.text))
        }
        match self {
            Self::Fetched(fetched) => SettledView::Fetched(head(fetched, record)),
            Self::Ran(Nested::Answered(fetched)) => SettledView::Answered(head(fetched, record)),
            Self::Ran(Nested::Skipped) => SettledView::Skipped,
            Self::Ran(Nested::Failed(error)) => SettledView::Failed(&error.message),
        }
    }
}

async fn fetch(host: &dyn Host, task: FetchTask) -> Result<Settled> {
    let FetchTask { method, url, headers, body, timeout_ms, max_redirects, binary } = task;
    let body = body.map(Payload::into_bytes).transpose()?;
    let mut fetched = host.fetch(Fetch { method, url, headers, body, timeout_ms, max_redirects }).await?;
    if binary {
        fetched.text = BASE64_STANDARD.encode(&fetched.response.body);
    }
    Ok(Settled::Fetched(Box::new(fetched)))
}
