//! Starts runs, and finds them again.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::execution::{ReportsToSave, execute};
use super::handle::RunHandle;
use super::launch::Launch;
use super::recorder::Recorder;
use super::results_memory::ResultsMemory;
use super::symbols::narrow;
use crate::caller::{Caller, Role};
use crate::config::Config;
use crate::error::{Code, Error, NextStep, Result, Warning};
use crate::run::{Api, Authorization, Plan, Preview, RequestTarget, RunInputs, Runner, Saving, SuiteOptions};
use crate::state::{Key, RunInfo, RunRecord, Status, Store};
use crate::workspace::Workspace;

/// A run waits this long for one of the others to end before it is refused.
const BUSY_WAIT: Duration = Duration::from_secs(1);
/// Calls about a single request use this context unless they name another. A collection run uses none.
const DEFAULT_CONTEXT: &str = "default";
const MAX_CONTEXT_NAME_BYTES: usize = 256;

/// The runs of one caller. All callers share the limits, the store and the tasks.
#[derive(Clone)]
pub struct Runs {
    caller: Caller,
    pub(in crate::app) runner: Runner,
    config: Arc<Config>,
    workspace: Arc<Workspace>,
    store: Arc<dyn Store>,
    /// Each run under way holds one of `BRUNO_MAX_CONCURRENT_RUNS` permits.
    permits: Arc<Semaphore>,
    under_way: Arc<Mutex<HashMap<Key, RunHandle>>>,
    results_memory: Arc<ResultsMemory>,
    stopping: CancellationToken,
    /// Each run that `stopping` cancels gets this warning, if it is set.
    stop_warning: Arc<OnceLock<Warning>>,
    tasks: TaskTracker,
}

impl Runs {
    pub fn new(config: Arc<Config>, workspace: Arc<Workspace>, store: Arc<dyn Store>) -> Result<Self> {
        let runner = Runner::new(config.clone(), workspace.clone(), store.clone())?;
        Ok(Self {
            caller: Caller::default(),
            results_memory: Arc::new(ResultsMemory::new(runner.budget())),
            runner,
            permits: Arc::new(Semaphore::new(config.max_concurrent_runs.min(Semaphore::MAX_PERMITS))),
            under_way: Arc::default(),
            stopping: CancellationToken::new(),
            stop_warning: Arc::default(),
            tasks: TaskTracker::new(),
            config,
            workspace,
            store,
        })
    }

    pub(in crate::app) fn for_caller(&self, caller: Caller) -> Self {
        Self { runner: self.runner.for_owner(caller.owner.clone()), caller, ..self.clone() }
    }

    /// Returns once the run has begun. An error is about the call. What goes wrong later is in the run's record.
    pub async fn start_request(&self, target: RequestTarget, inputs: RunInputs, launch: Launch) -> Result<RunHandle> {
        let inputs = with_default_context(inputs)?;
        launch.validate(&self.caller, self.config.read_only)?;
        let permit = self.acquire_permit().await?;
        let plan = self.runner()?.plan_request(target, inputs, launch.options).await?;
        self.start(plan, launch, permit).await
    }

    /// Works like [`Self::start_request`], for the requests of a collection.
    pub async fn start_collection(&self, suite: SuiteOptions, inputs: RunInputs, launch: Launch) -> Result<RunHandle> {
        check_context_name(&inputs)?;
        if launch.options.saving == Saving::AtEnd && suite.schedule.parallel.is_some() {
            let message = "`persist_variables` cannot go with `parallel`, where each lane has variables of its own";
            return Err(Error::new(Code::InvalidArgument, message));
        }
        launch.validate(&self.caller, self.config.read_only)?;
        let permit = self.acquire_permit().await?;
        let plan = self.runner()?.plan_collection(suite, inputs, launch.options, &self.stopping).await?;
        self.start(plan, launch, permit).await
    }

    pub async fn find(&self, id: &str) -> Result<Arc<RunRecord>> {
        self.store.find_run(&self.key_of(id)?).await?.ok_or_else(|| {
            let cause = if self.config.state_url.is_some() {
                "the oldest runs are dropped, runs expire, and a store that restarts empty loses them all"
            } else {
                "runs live in one process's memory: the oldest are dropped, a restart loses them all, and behind a \
                 load balancer they need sticky routing or BRUNO_STATE_URL"
            };
            Error::new(Code::NotFound, format!("no run with the id `{id:.100}` is stored"))
                .hint(cause)
                .next_step(NextStep::ListRuns)
        })
    }

    /// Lists the caller's stored runs, newest first.
    pub async fn list(&self) -> Result<Vec<RunInfo>> {
        self.caller.require(Role::Run, "listing runs")?;
        let mut runs = self.store.list_runs(&self.caller.owner).await?;
        runs.sort_by_key(|run| Reverse(run.started_at()));
        Ok(runs)
    }

    /// Returns once the run has ended. A run that had ended already stays as it is.
    pub async fn cancel(&self, id: &str) -> Result<RunInfo> {
        let key = self.key_of(id)?;
        let handle = self.under_way.lock().get(&key).cloned();
        let record = match handle {
            Some(handle) => {
                handle.cancel();
                handle.wait().await?
            }
            None => {
                self.store.cancel_run(&key).await?;
                self.find(id).await?
            }
        };
        if record.info.status == Status::Running {
            let message = format!("the run `{id}` has not confirmed its cancellation, and may still be under way");
            return Err(Error::new(Code::Unavailable, message).hint("try again shortly"));
        }
        Ok(record.info.clone())
    }

    /// Cancels every run that is under way or starts later. [`Self::drain`] then waits until they have ended.
    pub fn cancel_all(&self) {
        self.stopping.cancel();
    }

    /// Works like [`Self::cancel_all`], and tells the callers of the runs why, because they did not ask for it.
    pub fn cancel_all_for_shutdown(&self) {
        _ = self.stop_warning.set("the run was cancelled because the daemon was stopped".to_owned().into());
        self.cancel_all();
    }

    pub async fn preview(&self, target: RequestTarget, inputs: RunInputs) -> Result<Preview> {
        self.runner()?.preview(target, without_clearing(inputs)?).await
    }

    /// Returns what the request's server offers, or only the part that `symbol` names. Also returns warnings.
    pub async fn introspect(
        &self,
        target: RequestTarget,
        inputs: RunInputs,
        symbol: Option<&str>,
    ) -> Result<(Api, Vec<String>)> {
        let (api, warnings) = self.runner()?.introspect(target, without_clearing(inputs)?).await?;
        Ok((narrow(api, symbol)?, warnings))
    }

    /// Begins a browser authorization, or finishes it with the URL that the browser ended on. Also returns warnings.
    pub async fn authorize(
        &self,
        target: RequestTarget,
        inputs: RunInputs,
        redirect_url: Option<&str>,
    ) -> Result<(Authorization, Vec<String>)> {
        let runner = self.runner()?;
        // A provider accepts a code only once, so it is not spent while the token could not be kept.
        self.store.ping().await?;
        runner.authorize(target, with_default_context(inputs)?, redirect_url.filter(|url| !url.is_empty())).await
    }

    /// Counts the runs that have begun and not ended.
    pub fn in_flight(&self) -> usize {
        self.under_way.lock().len()
    }

    /// Waits for the runs that go on in the background.
    pub async fn drain(&self) {
        self.tasks.close();
        self.tasks.wait().await;
        self.runner.drain().await;
        self.store.drain().await;
    }

    /// Whatever uses a context or the network gets the runner from here, so that no operation can forget the role.
    fn runner(&self) -> Result<&Runner> {
        self.caller.require(Role::Run, "preparing or sending a request")?;
        Ok(&self.runner)
    }

    fn key_of(&self, id: &str) -> Result<Key> {
        self.caller.require(Role::Run, "using a stored run")?;
        Ok(Key { owner: self.caller.owner.clone(), name: id.to_owned() })
    }

    async fn acquire_permit(&self) -> Result<OwnedSemaphorePermit> {
        match tokio::time::timeout(BUSY_WAIT, self.permits.clone().acquire_owned()).await {
            Ok(Ok(permit)) => Ok(permit),
            _ => Err(Error::new(Code::Busy, format!("{} runs are under way already", self.config.max_concurrent_runs))
                .hint("try again shortly, or raise BRUNO_MAX_CONCURRENT_RUNS")),
        }
    }

    async fn start(&self, mut plan: Plan, launch: Launch, permit: OwnedSemaphorePermit) -> Result<RunHandle> {
        if let Some(source) = launch.description {
            // A run that the store would refuse sends nothing, not even for its description.
            self.store.ping().await?;
            // A stop ends the download. The run then starts as a cancelled one, so that its reports are written.
            self.stopping.run_until_cancelled(Box::pin(plan.set_description(source))).await.transpose()?;
        }
        let id = launch.run_id.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let (key, cancelled) = (self.key_of(&id)?, self.stopping.child_token());
        let mut record = RunRecord::new(id, launch.correlation_id, plan.subject(), launch.view_options);
        record.parse_failures = plan.parse_failures().to_vec();
        if let Some(operations) = plan.operations() {
            record.set_operations(operations);
        }
        self.store.create_run(&key, record.clone(), cancelled.clone()).await?;
        plan.clear_context_if_fresh().await;

        let (announce_end, ended) = watch::channel(None);
        let handle = RunHandle { started: record.info.clone(), cancelled, ended };
        self.under_way.lock().insert(key.clone(), handle.clone());

        let recorder = Arc::new(Recorder::new(
            record,
            self.store.clone(),
            key.clone(),
            plan.secrets(),
            launch.wording.clone(),
            self.results_memory.for_new_run(),
            launch.listener,
        ));
        let reports = ReportsToSave {
            reports: launch.save_reports,
            wording: launch.wording,
            owner: self.caller.owner.clone(),
            workspace: self.workspace.clone(),
        };
        let (cancelled, under_way) = (handle.cancelled.clone(), self.under_way.clone());
        let stop_warning = self.stop_warning.clone();
        self.tasks.spawn(async move {
            let record = execute(plan, recorder, cancelled, &stop_warning, reports).await;
            under_way.lock().remove(&key);
            // The permit goes first, so that a caller who starts its next run at once is not refused.
            drop(permit);
            announce_end.send_replace(Some(Arc::new(record)));
        });
        Ok(handle)
    }
}

fn with_default_context(mut inputs: RunInputs) -> Result<RunInputs> {
    check_context_name(&inputs)?;
    inputs.context.get_or_insert_with(|| DEFAULT_CONTEXT.to_owned());
    Ok(inputs)
}

/// For an operation that only looks, `fresh` means an empty context of its own. The named context stays as it is.
fn without_clearing(inputs: RunInputs) -> Result<RunInputs> {
    let inputs = with_default_context(inputs)?;
    Ok(if inputs.fresh { RunInputs { context: None, ..inputs } } else { inputs })
}

fn check_context_name(inputs: &RunInputs) -> Result<()> {
    if inputs.context.as_ref().is_some_and(|name| name.len() > MAX_CONTEXT_NAME_BYTES) {
        let message = format!("`context` is a name of at most {MAX_CONTEXT_NAME_BYTES} bytes");
        return Err(Error::new(Code::InvalidArgument, message));
    }
    Ok(())
}
