//! Answers a worker's questions from the job and the host.

use std::borrow::Cow;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use url::Url;

use super::host::Host;
use super::job::Job;
use super::outcome_builder::OutcomeBuilder;
use super::protocol::{Answer, Question, TextQuestion, to_json};
use super::{embedded, messages};
use crate::error::{Code, Error, Result};
use crate::model::json::to_text;

/// Returns the content of the frame that answers `question`.
pub fn answer<'a>(question: Question, job: &Job<'a>, host: &dyn Host, outcome: &mut OutcomeBuilder) -> Cow<'a, [u8]> {
    if let Question::Text(question) = question {
        return look_up_text(question, job).into();
    }
    let answer = look_up(question, job, host).unwrap_or_else(|error| Answer::Error(outcome.pass_to_script(&error)));
    match &answer {
        Answer::Get(value) | Answer::All(value) | Answer::Visible(value) | Answer::Interpolate(value) => {
            outcome.warn_if_rounded(value);
        }
        Answer::Transcript(messages) => {
            for message in messages {
                outcome.warn_if_rounded(message.data);
            }
        }
        _ => {}
    }
    to_json(&answer).into()
}

fn look_up_text<'a>(question: TextQuestion, job: &Job<'a>) -> &'a [u8] {
    match question {
        TextQuestion::ResponseBody => job.response.map_or("", |view| view.text).as_bytes(),
        TextQuestion::Library(name) => embedded::source(&name).unwrap_or_default(),
    }
}

fn look_up<'a>(question: Question, job: &Job<'a>, host: &dyn Host) -> Result<Answer<'a>> {
    let variables = host.variables();
    Ok(match question {
        Question::Get { layer, name } => variables.get_filled(layer, &name)?.map_or(Answer::Undefined, Answer::Get),
        Question::Has { layer, name } => Answer::Has(variables.get(layer, &name).is_some()),
        Question::All(layer) => Answer::All(variables.all(layer).into_iter().collect()),
        Question::Visible(name) => {
            let value = variables.visible(&name).or_else(|| variables.process_env(&name).map(Value::from));
            value.map_or(Answer::Undefined, Answer::Visible)
        }
        Question::ProcessEnv(name) => Answer::ProcessEnv(variables.process_env(&name)),
        Question::Interpolate(value) => Answer::Interpolate(variables.interpolate(&value)?),
        Question::Cookies(url) => Answer::Cookies(host.cookies().matching(&cookie_url(url, host)?)),
        Question::SetCookie { url, cookie } => {
            host.cookies().set(&cookie_url(url, host)?, &cookie)?;
            Answer::Undefined
        }
        Question::RemoveCookies { url, name } => {
            host.cookies().remove(&cookie_url(url, host)?, name.as_deref());
            Answer::Undefined
        }
        Question::Module(path) => Answer::Module(host.read_module(&path)?),
        Question::Request => job.draft().map_or(Answer::Undefined, Answer::Request),
        Question::BodyBytes => match job.response {
            Some(view) => Answer::BodyBytes(BASE64_STANDARD.encode(&view.response.body)),
            None => Answer::Undefined,
        },
        Question::Assertions => Answer::Assertions(job.assertions.iter().map(messages::assertion).collect()),
        Question::Transcript => match &job.grpc {
            Some(call) => {
                let transcript = call.transcript.iter().map(|message| messages::grpc_message(call, message));
                Answer::Transcript(transcript.collect())
            }
            None => Answer::Undefined,
        },
        // The session and `answer` deal with these questions before they get here.
        Question::Wait(_) | Question::Failure | Question::Text(_) => Answer::Undefined,
    })
}

fn cookie_url(template: String, host: &dyn Host) -> Result<Url> {
    let filled = host.variables().interpolate(&template.into())?;
    let text = to_text(&filled);
    let scheme = if text.contains("://") { "" } else { "http://" };
    Url::parse(&format!("{scheme}{text}"))
        .map_err(|error| Error::new(Code::Script, format!("`{text}` is not a URL for cookies: {error}")))
}
