//! Advice whose words depend on the front end: an agent is told a tool or an argument, and a person a flag.

use serde::{Deserialize, Serialize};

/// What the user can do about an error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NextStep {
    /// Get the OAuth2 token of a grant that needs a browser.
    Authorize,
    /// Add the `.proto` file of a gRPC service to the collection.
    AddProtoFile,
    CreateEnvironment,
    DeleteFolder,
    /// Read or write a `.env` file, which is no plain file.
    UseDotenvTools,
    /// Create a gRPC or GraphQL request, whose server can then be introspected.
    CreateRequestToIntrospect,
    /// Mend the scripts that jump between requests without end.
    EndJumpLoop,
    /// Look up the current uid of a request.
    FindRequestUid,
    /// Get the report of a stored run, instead of saving it.
    GetReport,
    /// Give the source of an import as a file.
    ImportFromFile,
    /// Give the source of an import as a URL.
    ImportFromUrl,
    /// Import into a collection that exists.
    ImportIntoCollection,
    ListGrpcMethods,
    ListRequests,
    ListRuns,
    /// Leave out the path of the workspace, since only one is served.
    OmitWorkspacePath,
    /// Read and replace the text of a file that does not parse.
    RepairFile,
    /// Correct the text that was refused for a file, and send it again.
    ResendText,
    /// Look at an example of a gRPC method's message.
    ShowGrpcExample,
    /// Accept a server's certificate without verifying it.
    SkipVerification,
    /// Trust a server's certificate, or the authority that issued it.
    TrustCertificate,
    /// Give a secret variable its value.
    SetSecret,
    /// Choose an environment, or pass a variable's value with the run.
    ProvideVariable,
    /// Pass the answer to the prompt variable with this label.
    AnswerPrompt(String),
    /// Check the paths and filters that select the requests of a run.
    CheckSelection,
    /// Say which of the OpenAPI descriptions that a collection keeps is meant.
    ChooseDescription,
    /// Confirm that a new description is of the same API as the kept one, although they share no operation.
    ConfirmDescription,
    /// Give a run another id, or let it get a random one.
    ChooseRunId,
    /// Say which result of a collection run is meant.
    ChooseResult,
    /// Save a request, so that it has a file.
    SaveRequest,
    /// Use a JSON report that a run has saved in the workspace.
    UseSavedReport,
    /// Start the run with an empty context.
    EmptyContext,
    /// Allow a WebSocket, a gRPC call or an event stream more time.
    RaiseStreamDuration,
    /// Stop listening to a stream after less time.
    LowerStreamDuration,
    /// Stop listening to a stream after fewer messages or less time.
    StopStreamSooner,
}

/// Puts a next step into the words of one front end.
pub trait Wording: Send + Sync {
    fn describe(&self, step: &NextStep) -> String;
}

/// Something that the user should know, but that fails nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Warning {
    pub message: String,
    pub next_step: Option<NextStep>,
}

impl Warning {
    pub fn worded(&self, wording: &dyn Wording) -> String {
        match &self.next_step {
            Some(step) => format!("{}; {}", self.message, wording.describe(step)),
            None => self.message.clone(),
        }
    }
}

impl From<String> for Warning {
    fn from(message: String) -> Self {
        Self { message, next_step: None }
    }
}
