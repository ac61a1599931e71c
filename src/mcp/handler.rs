//! Answers MCP requests, over any transport.

use std::sync::{Arc, OnceLock};

use http::HeaderMap;
use http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, RequestId, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::call::{Progress, Step};
use super::call_log::{CallLog, Entry};
use super::cancellation::{Cancellations, call_key};
use super::offer::Offer;
use super::registry::Registry;
use super::{Call, Tool, reply, resources, tools};
use crate::app::App;
use crate::caller::{Caller, Role};
use crate::error::{Code, Result};

/// A handler serves one caller. It is cheap to clone, because stateless HTTP needs one for every request.
#[derive(Clone)]
pub struct Handler {
    pub app: Arc<App>,
    registry: Arc<Registry>,
    /// The instructions for each role are kept, because rmcp asks for them at every call.
    instructions: Arc<[OnceLock<Option<String>>; Role::ALL.len()]>,
    log: Arc<CallLog>,
    calls: TaskTracker,
    cancellations: Arc<Cancellations>,
    /// Fires when the daemon can wait no longer for the calls in flight.
    shutdown: CancellationToken,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")));
        let instructions = &self.instructions[self.app.caller.role as usize];
        info.instructions = instructions.get_or_init(|| self.offer().instructions()).clone();
        info
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.registry.offered_to(&self.app.caller).map(Tool::listing).collect()))
    }

    async fn list_resources(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list(&self.app).await?))
    }

    async fn list_resource_templates(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![resources::template()]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        resources::read(&self.app, &request.uri, self.offer()).await.map(Into::into)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let outcome = match self.registry.find(&request.name, &self.app.caller) {
            Ok(tool) => self.calls.track_future(self.call(tool, arguments, &context)).await?,
            Err(error) => {
                self.log.record(
                    Entry::begin(self.registry.label(&request.name), &self.app.caller, &arguments),
                    Some(&error),
                );
                // MCP makes an unknown tool an error of the protocol, not of a tool.
                if error.code == Code::NotFound {
                    let message = format!("{error}; {}", error.hint.as_deref().unwrap_or("no tool is offered"));
                    return Err(ErrorData::invalid_params(message, Some(json!({"error": error}))));
                }
                Err(error)
            }
        };
        Ok(reply::from_outcome(outcome, self.offer()).into())
    }
}

impl Handler {
    pub fn new(app: App, metrics: prometheus_client::registry::Registry) -> Result<Self> {
        let cancellations = Arc::new(Cancellations::default());
        if let Some(announced) = app.replicas.cancelled_calls() {
            tokio::spawn(cancellations.clone().follow(announced));
        }
        Ok(Self {
            registry: Arc::new(Registry::new(tools::all(), &app.config)?),
            app: Arc::new(app),
            instructions: Arc::default(),
            log: Arc::new(CallLog::new(metrics)),
            calls: TaskTracker::new(),
            cancellations,
            shutdown: CancellationToken::new(),
        })
    }

    pub fn for_caller(&self, caller: Caller) -> Self {
        Self { app: Arc::new(self.app.for_caller(caller)), ..self.clone() }
    }

    pub async fn metrics(&self) -> String {
        let is_store_available = self.app.replicas.store_fault().await.is_none();
        self.log.metrics(self.app.runs.in_flight(), is_store_available)
    }

    /// Cancels the call with this id on whichever replica, if it belongs to the session that the HTTP `headers` name.
    pub async fn cancel(&self, headers: &HeaderMap, request: RequestId) {
        let Some(call) = call_key(&self.app.caller, headers, &request) else { return };
        if !self.cancellations.cancel(call.clone())
            && let Err(error) = self.app.replicas.announce_cancelled_call(&call).await
        {
            tracing::warn!(%error, "a cancellation did not reach the other replicas");
        }
    }

    /// Cancels every call and run. Each call is still answered, and each run still saves its reports.
    pub fn cancel_all(&self) {
        self.app.runs.cancel_all_for_shutdown();
        self.shutdown.cancel();
    }

    /// Waits for the calls in flight, and for the runs that they left going.
    pub async fn drain(&self) {
        self.calls.close();
        self.calls.wait().await;
        self.app.drain().await;
    }

    fn offer(&self) -> Offer<'_> {
        Offer::new(&self.registry, &self.app.caller)
    }

    /// Returns the tool's outcome, or a protocol error if the call was dropped.
    async fn call(
        &self,
        tool: &Tool,
        arguments: Map<String, Value>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Result<Value>, ErrorData> {
        let entry = Entry::begin(tool.name, &self.app.caller, &arguments);
        let cancelled = context.ct.child_token();
        let id =
            context.extensions.get::<Parts>().and_then(|head| call_key(&self.app.caller, &head.headers, &context.id));
        let _registration = id.map(|id| self.cancellations.register(id, cancelled.clone()));
        let (sender, mut steps) = mpsc::unbounded_channel();
        let progress = Progress(context.meta.get_progress_token().map(|_| sender));
        let call = Call { app: self.app.clone(), progress, cancelled: cancelled.clone() };
        let mut running = std::pin::pin!(tool.call(call, arguments));
        // A call that is cancelled before it begins does nothing at all.
        let can_be_dropped = cancelled.is_cancelled() || !tool.handles_cancellation;
        let outcome = loop {
            tokio::select! {
                biased;
                () = cancelled.cancelled(), if can_be_dropped => {
                    self.log.record_cancelled(entry);
                    let message = "the call was cancelled; a change that had already begun is still completed";
                    return Err(ErrorData::internal_error(message, None));
                }
                outcome = &mut running => break outcome,
                () = self.shutdown.cancelled(), if !cancelled.is_cancelled() => cancelled.cancel(),
                Some(step) = steps.recv() => notify(context, step).await,
            }
        };
        self.log.record(entry, outcome.as_ref().err());
        steps.close();
        while let Some(step) = steps.recv().await {
            notify(context, step).await;
        }
        Ok(outcome)
    }
}

async fn notify(context: &RequestContext<RoleServer>, step: Step) {
    let Some(token) = context.meta.get_progress_token() else { return };
    let notice = ProgressNotificationParam::new(token, step.done as f64)
        .with_total(step.total as f64)
        .with_message(step.message);
    // A client that has gone needs no progress.
    context.ct.run_until_cancelled(context.peer.notify_progress(notice)).await;
}
