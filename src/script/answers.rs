//! Answers a worker's questions, from the job and the host.

use std::borrow::Cow;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use url::Url;

use super::protocol::{Question, to_json};
use super::record::Record;
use super::{Host, Job, embedded, views};
use crate::error::{Code, Error, Result};
use crate::model::json::to_text;

pub fn answer<'a>(question: Question, job: &Job<'a>, host: &dyn Host, record: &mut Record) -> Cow<'a, [u8]> {
    match question {
        Question::BodyText => job.response.map_or("", |view| view.text).as_bytes().into(),
        Question::Library(name) => embedded::source(&name).unwrap_or_default().into(),
        question => {
            let found = look_up(question, job, host);
            if let Ok(Some(value)) = &found {
                record.check_value(value);
            }
            to_json(&record.answer(found)).into()
        }
    }
}

fn look_up(question: Question, job: &Job, host: &dyn Host) -> Result<Option<Value>> {
    let variables = host.variables();
    Ok(match question {
        Question::Get { layer, name } => variables.get_filled(layer, &name)?,
        Question::Has { layer, name } => Some(variables.get(layer, &name).is_some().into()),
        Question::All(layer) => Some(variables.all(layer).into_iter().collect()),
        Question::Visible(name) => variables.visible(&name).or_else(|| variables.process_env(&name).map(Value::from)),
        Question::ProcessEnv(name) => variables.process_env(&name).map(Value::from),
        Question::Interpolate(value) => Some(variables.interpolate(&value)?),
        Question::Cookies(url) => Some(json!(host.cookies().matching(&cookie_url(url, host)?))),
        Question::SetCookie { url, cookie } => {
            host.cookies().set(&cookie_url(url, host)?, &cookie)?;
            None
        }
        Question::RemoveCookies { url, name } => {
            host.cookies().remove(&cookie_url(url, host)?, name.as_deref());
            None
        }
        Question::Module(path) => host.read_module(&path)?.map(Value::from),
        Question::Request => job.draft().map(|draft| json!(draft)),
        Question::BodyBytes => job.response.map(|view| BASE64_STANDARD.encode(&view.response.body).into()),
        Question::Assertions => Some(job.assertions.iter().map(views::assertion).collect()),
        Question::Transcript => {
            job.grpc.map(|call| call.transcript.iter().map(|message| views::message(&call, message)).collect())
        }
        Question::Wait(_) | Question::Failure | Question::BodyText | Question::Library(_) => None,
    })
}

fn cookie_url(template: String, host: &dyn Host) -> Result<Url> {
    let filled = host.variables().interpolate(&template.into())?;
    let text = to_text(&filled);
    let scheme = if text.contains("://") { "" } else { "http://" };
    Url::parse(&format!("{scheme}{text}"))
        .map_err(|error| Error::new(Code::Script, format!("`{text}` is not a URL for cookies: {error}")))
}
