//! Defines a tool: what clients are told about it, and its handler with the types erased.

use std::panic::AssertUnwindSafe;
use std::sync::LazyLock;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value};

use super::arguments::{Function, Signature};
use super::{Call, reply};
use crate::blocking::panicked;
use crate::caller::Role;
use crate::config::Toolset;
use crate::error::Result;

type Run = dyn Fn(Call, &Signature, Map<String, Value>) -> Result<BoxFuture<'static, Result<Value>>> + Send + Sync;

pub struct Tool {
    pub name: &'static str,
    pub toolset: Toolset,
    pub effect: Effect,
    /// The lowest role that is shown the tool, and may call it.
    pub role: Role,
    /// A tool that sends must stop its run and report what was sent. Any other is simply dropped when it is cancelled,
    /// so a write that is still waiting for its turn never happens.
    pub handles_cancellation: bool,
    pub description: &'static str,
    /// The signature is built on first use, which keeps the start-up fast.
    signature: LazyLock<Signature>,
    run: Box<Run>,
}

/// What a tool does. Its hints, its role, and whether read-only mode offers it, follow from this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The tool changes nothing and sends nothing.
    Read,
    /// The tool asks a server to describe itself, and changes nothing.
    Ask,
    /// The tool sends requests, whose effects the daemon cannot know.
    Send,
    /// The tool changes only the state that the daemon keeps.
    Control,
    /// The tool adds files, and replaces none.
    Create,
    /// The tool changes or moves files.
    Update,
    /// The tool removes files.
    Delete,
}

impl Effect {
    pub fn writes(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Delete)
    }

    fn role(self) -> Role {
        match self {
            Self::Read => Role::Read,
            Self::Ask | Self::Send | Self::Control => Role::Run,
            Self::Create | Self::Update | Self::Delete => Role::Write,
        }
    }

    fn hints(self) -> ToolAnnotations {
        ToolAnnotations::new()
            .read_only(matches!(self, Self::Read | Self::Ask))
            .destructive(matches!(self, Self::Send | Self::Update | Self::Delete))
            .idempotent(matches!(self, Self::Read | Self::Ask | Self::Control | Self::Delete))
            .open_world(matches!(self, Self::Ask | Self::Send))
    }
}

impl Tool {
    /// Makes a tool from an `async fn` that takes a [`Call`] and its groups of arguments.
    pub fn new<Groups, Outcome: reply::Reply, F>(
        toolset: Toolset,
        effect: Effect,
        name: &'static str,
        description: &'static str,
        handler: F,
    ) -> Self
    where
        F: Function<Groups, Output: Future<Output = Result<Outcome>> + Send + 'static>,
    {
        let run: Box<Run> = Box::new(move |call, signature, arguments| {
            let app = call.app.clone();
            let outcome = handler.apply(call, F::read(signature, &arguments)?);
            Ok(Box::pin(async move { reply::cut_to_size(outcome.await?, &app.config).await }))
        });
        let (role, handles_cancellation) = (effect.role(), effect == Effect::Send);
        Self {
            name,
            toolset,
            effect,
            role,
            handles_cancellation,
            description,
            signature: LazyLock::new(F::signature),
            run,
        }
    }

    /// Raises the role of a tool that changes nothing, but shows secrets, contexts or stored runs.
    pub fn needs(self, role: Role) -> Self {
        Self { role: self.role.max(role), ..self }
    }

    /// Marks a tool that sends, but starts no run that it would have to report.
    pub fn dropped_when_cancelled(self) -> Self {
        Self { handles_cancellation: false, ..self }
    }

    /// Checks the arguments and runs the handler. A panic becomes the error `internal`.
    pub async fn call(&self, call: Call, mut arguments: Map<String, Value>) -> Result<Value> {
        let app = call.app.clone();
        let outcome = async {
            self.signature.conform(&mut arguments)?;
            (self.run)(call, &self.signature, arguments)?.await
        };
        match AssertUnwindSafe(outcome).catch_unwind().await.unwrap_or_else(|_| Err(panicked())) {
            Err(error) => Err(app.plain_files.with_repair_step(error).await),
            outcome => outcome,
        }
    }

    /// Returns the tool's entry in `tools/list`.
    pub fn listing(&self) -> rmcp::model::Tool {
        rmcp::model::Tool::new(self.name, self.description, self.signature.schema.clone())
            .with_annotations(self.effect.hints())
    }
}
