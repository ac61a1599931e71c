//! Words each next step as the tool or the argument that an agent can use for it.

use serde_json::Value;

use crate::error::{NextStep, Wording};

pub struct ToolWording;

impl Wording for ToolWording {
    fn describe(&self, step: &NextStep) -> String {
        let words = match step {
            NextStep::Authorize => "call bruno_authorize for this request in the same context, then run it again",
            NextStep::AddProtoFile => "bruno_set_file adds one to the collection",
            NextStep::DeleteFolder => "bruno_delete_folder deletes a whole folder",
            NextStep::UseDotenvTools => "bruno_get_dotenv reads it; bruno_set_dotenv writes it",
            NextStep::CreateEnvironment => "bruno_create_environment makes one",
            NextStep::CreateRequestToIntrospect => "bruno_create_request makes one from a `type` and a `url` alone",
            NextStep::EndJumpLoop => "look for a `setNextRequest` loop that never ends",
            NextStep::FindRequestUid => "bruno_search_requests gives the current one",
            NextStep::GetReport => "get the report with bruno_get_request_run instead",
            NextStep::ImportFromFile => "pass the path of a file as `source_path`",
            NextStep::ImportFromUrl => "pass a URL as `source_url`",
            NextStep::ImportIntoCollection => "give `collection_path`",
            NextStep::ListGrpcMethods => "bruno_introspect lists them",
            NextStep::ListRequests => "bruno_list_requests names the requests",
            NextStep::ListRuns => "`bruno_list_request_runs` lists the stored runs",
            NextStep::OmitWorkspacePath => "leave `workspacePath` out",
            NextStep::RepairFile => "bruno_get_file shows the text of a broken file; bruno_set_file replaces it",
            NextStep::ResendText => "nothing was written, so correct `content` and call again",
            NextStep::ShowGrpcExample => "bruno_introspect gives an example of the message",
            NextStep::SkipVerification => "the operator can also set BRUNO_SSL_VERIFY=false",
            NextStep::TrustCertificate => {
                "the operator can name the certificate or its authority in BRUNO_CA_CERT, or set BRUNO_SSL_VERIFY=false"
            }
            NextStep::SetSecret => "bruno_set_environment_variables gives it one",
            NextStep::ProvideVariable => {
                "choose an environment with `environment_name`, or pass the value in `runtime_variables`"
            }
            NextStep::AnswerPrompt(label) => {
                return format!("pass `prompt_variables: {{{}: …}}`", Value::from(label.as_str()));
            }
            NextStep::CheckSelection => "check `paths`, `tags`, `exclude_tags` and `tests_only`",
            NextStep::ConfirmDescription => "if it is the same API, give that file as `openapi_path`",
            NextStep::ChooseDescription => "name one as `openapi_path`",
            NextStep::ChooseRunId => "choose another `run_id`, or leave it out",
            NextStep::ChooseResult => "give the `index` of a result, counted from 0",
            NextStep::SaveRequest => "bruno_create_request saves it",
            NextStep::UseSavedReport => "give a `run_id`, or a path that `save_reports: [\"json\"]` wrote",
            NextStep::EmptyContext => "`fresh: true` starts a run with an empty context",
            NextStep::RaiseStreamDuration => "a larger `duration_ms` allows more time",
            NextStep::LowerStreamDuration => "a smaller `duration_ms` stops the stream sooner",
            NextStep::StopStreamSooner => "`max_messages` or `duration_ms` stops the stream sooner",
        };
        words.to_owned()
    }
}
