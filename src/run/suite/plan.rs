//! A run that is ready to start, and how it is divided into lanes.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::control::Control;
use super::lane::Lane;
use super::selection::Selection;
use crate::blocking::{in_background, panicked};
use crate::error::{Code, Error, NextStep, Result};
use crate::model::DescribedOperation;
use crate::run::description::{self, DescriptionSource};
use crate::run::events::{EventSink, RunEvent};
use crate::run::mask::KnownSecrets;
use crate::run::options::{Grouping, RunOptions, Saving};
use crate::run::scope::{RunScope, has_unsaved_variables, hidden_environment_variables, persist_variables};
use crate::run::unused::unused_parts_above;
use crate::state::Subject;
use crate::variables::Variables;
use crate::workspace::{Item, WriteOptions};

const LANES_AT_ONCE: usize = 32;
const YAML_FILES_NAMED: usize = 50;

/// A plan holds every file that the run needs, and the run's copy of its context. Nothing has been sent yet.
pub struct Plan {
    scope: RunScope,
    selection: Selection,
    options: RunOptions,
    /// If the context could not be emptied, the run ends with this error and sends nothing.
    clearing_error: Option<Error>,
}

impl Plan {
    pub(in crate::run) fn new(mut scope: RunScope, selection: Selection, options: RunOptions) -> Self {
        scope.stop_rule = options.stop_rule;
        scope.total_iterations = selection.total_iterations;
        Self { scope, selection, options, clearing_error: None }
    }

    /// Reads the description, against which the run will then check each response.
    pub async fn set_description(&mut self, source: DescriptionSource) -> Result<()> {
        // Without its external secrets the run ends at once, with that error.
        if self.scope.environments.fetch_error.is_none() {
            let item = if self.selection.is_single_request { self.selection.items.first() } else { None };
            self.scope.contract = Some(description::load(&self.scope, source, item).await?);
        }
        Ok(())
    }

    /// Empties the stored context if the run is `fresh`. Call this once the run can no longer be refused.
    pub async fn clear_context_if_fresh(&mut self) {
        self.clearing_error = self.scope.clear_context_if_fresh().await.err();
    }

    /// Returns the operations of the description that the run is held to.
    pub fn operations(&self) -> Option<Arc<[DescribedOperation]>> {
        self.scope.contract.as_ref().map(|contract| contract.operations.clone())
    }

    pub fn subject(&self) -> Subject {
        let (name, item_pathname) = match &self.selection.items[..] {
            [item] if self.selection.is_single_request => (&item.request.value.name, Some(item.pathname.clone())),
            _ => (&self.scope.collection.name, None),
        };
        Subject {
            name: name.clone(),
            collection_path: self.scope.collection.path.clone(),
            item_pathname,
            is_unsaved: self.selection.is_unsaved,
            environment: self.scope.environments.name.clone(),
        }
    }

    /// Returns the errors of the selected files that could not be read.
    pub fn parse_failures(&self) -> &[Error] {
        &self.selection.parse_failures
    }

    /// The secrets grow while the run goes on. A result's secrets are among them before its event is sent.
    pub fn secrets(&self) -> Arc<KnownSecrets> {
        self.scope.secrets.clone()
    }

    /// An error is about the run as a whole. The results that were reported before it still stand.
    pub async fn execute(self, events: Arc<dyn EventSink>, cancelled: CancellationToken) -> Result<()> {
        let warnings = self.warnings();
        let Self { scope, selection, options, clearing_error } = self;
        let Selection { items, rows, schedule, is_single_request, is_empty_shard, parse_failures, .. } = selection;
        events.send(RunEvent::Started { expected_requests: items.len() * rows.len() }).await?;
        for warning in warnings {
            events.send(RunEvent::Warned(warning.into())).await?;
        }
        if let Some(error) = clearing_error {
            return Err(error);
        }
        scope.require_external_secrets()?;
        if items.is_empty() && parse_failures.is_empty() && !is_empty_shard {
            let error = Error::new(Code::InvalidRequest, "no request matched, so nothing ran");
            return Err(error.next_step(NextStep::CheckSelection));
        }

        let control = Arc::new(Control::new(events.clone(), cancelled.clone(), options, schedule, is_single_request));
        let outcome = match schedule.parallel {
            None => run_in_turn(&scope, &items, rows, &control).await,
            Some(grouping) => run_in_parallel(&scope, group(items, grouping), rows, &control).await,
        };
        // The result of a single request has a warning already, but a summary of many shows none of theirs.
        if let Err(error) = scope.retry_commits().await
            && !is_single_request
        {
            let warning = error.into_warning("the context lacks variables or cookies that this run changed");
            events.send(RunEvent::Warned(warning)).await?;
        }
        outcome?;
        if options.saving == Saving::AtEnd && has_unsaved_variables(&scope) {
            save_variables(scope, &*events, &cancelled).await?;
        }
        Ok(())
    }

    /// Returns the warnings about the files that the requests share.
    fn warnings(&self) -> IndexSet<String> {
        let items = &self.selection.items;
        let mut warnings = IndexSet::from_iter(self.scope.environments.warnings.iter().cloned());
        warnings
            .extend(unused_parts_above(&self.scope.collection, items).iter().map(|(file, part)| part.warning(file)));
        warnings.extend(hidden_environment_variables(&self.scope, items));
        warnings.extend(self.selection.warnings.iter().cloned());
        warnings.extend(self.scope.contract.iter().flat_map(|contract| contract.warnings()));

        let yaml_files = items.iter().map(|item| item.pathname.as_str()).filter(|path| path.ends_with(".yaml"));
        let yaml_files = Vec::from_iter(yaml_files.take(YAML_FILES_NAMED)).join(", ");
        if !yaml_files.is_empty() {
            warnings.insert(format!("Bruno's app and CLI do not see `.yaml` files; rename to `.yml`: {yaml_files}"));
        }
        warnings
    }
}

/// All iterations share one set of variables and cookies.
async fn run_in_turn(
    scope: &RunScope,
    items: &[Item],
    rows: Vec<(usize, Variables)>,
    control: &Arc<Control>,
) -> Result<()> {
    for (position, (iteration, row)) in rows.into_iter().enumerate() {
        if position > 0 && control.drops_later_iterations() {
            break;
        }
        if position > 0 && !control.has_stopped() {
            control.pause(control.schedule.delay).await;
        }
        Lane::new(scope.clone(), iteration, row, 0, control.clone()).run(items).await?;
    }
    Ok(())
}

/// Each group of each iteration is a task with its own copy of the variables and cookies.
async fn run_in_parallel(
    scope: &RunScope,
    groups: Vec<Arc<[Item]>>,
    rows: Vec<(usize, Variables)>,
    control: &Arc<Control>,
) -> Result<()> {
    let mut tasks = JoinSet::new();
    for order in 0..rows.len() * groups.len() {
        if tasks.len() == LANES_AT_ONCE {
            join_next(&mut tasks).await?;
        }
        let ((iteration, row), items) = (&rows[order / groups.len()], groups[order % groups.len()].clone());
        if order >= groups.len() && control.drops_later_iterations() {
            break;
        }
        let lane = Lane::new(scope.fork(), *iteration, row.clone(), order, control.clone());
        tasks.spawn(async move { lane.run(&items).await });
    }
    while !tasks.is_empty() {
        join_next(&mut tasks).await?;
    }
    Ok(())
}

/// Waits for a lane to end. If it failed, the others are ended too, so that none reports a result after the run's end.
async fn join_next(tasks: &mut JoinSet<Result<()>>) -> Result<()> {
    let Some(joined) = tasks.join_next().await else { return Ok(()) };
    let outcome = joined.unwrap_or_else(|_| Err(panicked()));
    if outcome.is_err() {
        tasks.shutdown().await;
    }
    outcome
}

fn group(items: Vec<Item>, grouping: Grouping) -> Vec<Arc<[Item]>> {
    let mut groups = IndexMap::<String, Vec<Item>>::new();
    for item in items {
        let split = match grouping {
            Grouping::TopFolder => item.pathname.split_once('/'),
            Grouping::ParentFolder => item.pathname.rsplit_once('/'),
            Grouping::Iteration => None,
        };
        groups.entry(split.map_or("", |(folder, _)| folder).to_owned()).or_default().push(item);
    }
    groups.into_values().map(Arc::from).collect()
}

/// A run that was cancelled earlier still saves what it set. One that is cancelled while it waits for the lock does not.
async fn save_variables(scope: RunScope, events: &dyn EventSink, cancelled: &CancellationToken) -> Result<()> {
    let was_cancelled = cancelled.is_cancelled();
    let transaction = tokio::select! {
        transaction = scope.services.workspace.begin(WriteOptions::default()) => transaction?,
        () = cancelled.cancelled(), if !was_cancelled => {
            let warning = "no variable was saved, because the run was cancelled while it waited to write".to_owned();
            return events.send(RunEvent::Warned(warning.into())).await;
        }
    };
    let saving = scope.clone();
    let warnings = in_background(move || persist_variables(&saving, transaction)).await?;
    let uncommitted = scope.commit_or_warn(scope.take_changes()).await;
    for warning in warnings.into_iter().map(Into::into).chain(uncommitted) {
        events.send(RunEvent::Warned(warning)).await?;
    }
    Ok(())
}
