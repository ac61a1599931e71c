//! Words each next step as the flag or the action that a person at a shell can use for it.

use crate::error::{NextStep, Wording};

pub struct FlagWording;

impl Wording for FlagWording {
    fn describe(&self, step: &NextStep) -> String {
        let words = match step {
            NextStep::Authorize => {
                "a run opens no browser: use another grant, or bearer auth with a token that `--env-var` passes"
            }
            NextStep::AddProtoFile => "its path starts at the collection",
            NextStep::DeleteFolder => "`rm -r` deletes a whole folder",
            NextStep::UseDotenvTools => "open it in an editor",
            NextStep::CreateEnvironment => "add a file to that folder",
            NextStep::CreateRequestToIntrospect => "create such a request first",
            NextStep::EndJumpLoop => "look for a `setNextRequest` loop that never ends",
            NextStep::FindRequestUid | NextStep::ListRequests => "name the file of a request, or a folder",
            NextStep::GetReport | NextStep::ListRuns => "`--reporter-json PATH` writes a run's report",
            NextStep::ImportFromFile => "pass the path of a file as `--source`",
            NextStep::ImportFromUrl => "pass a URL as `--source`",
            NextStep::ImportIntoCollection => "give the folder of a collection as `--output`",
            NextStep::ListGrpcMethods | NextStep::ShowGrpcExample => {
                "compare the request with the service's .proto file"
            }
            NextStep::OmitWorkspacePath => "leave `--workspace-path` out",
            NextStep::RepairFile | NextStep::ResendText => "correct the file in an editor",
            NextStep::SkipVerification => "`--insecure` accepts any certificate",
            NextStep::TrustCertificate => {
                "name the certificate or its authority with `--cacert PATH`, or pass `--insecure`"
            }
            NextStep::SetSecret => "`--env-var NAME=VALUE` gives it one",
            NextStep::ProvideVariable => "choose an environment with `--env`, or pass `--env-var NAME=VALUE`",
            NextStep::AnswerPrompt(label) => return format!("pass `--prompt-var '{label}=VALUE'`"),
            NextStep::CheckSelection => {
                "check the paths, `--tags`, `--exclude-tags` and `--tests-only`; `-r` includes subfolders"
            }
            NextStep::ConfirmDescription => "if it is the same API, name that file with `--openapi-path`",
            NextStep::ChooseDescription => "name one with `--openapi-path`",
            NextStep::ChooseRunId => "give the run another id",
            NextStep::ChooseResult => "run that request alone",
            NextStep::SaveRequest => "save it in a file first",
            NextStep::UseSavedReport => "give a JSON report from `.bruno-headless/reports`",
            NextStep::EmptyContext => "`bru.deleteVar` frees a variable",
            NextStep::RaiseStreamDuration | NextStep::LowerStreamDuration | NextStep::StopStreamSooner => {
                "a run listens to a stream for at most 30 s and 100 messages"
            }
        };
        words.to_owned()
    }
}
