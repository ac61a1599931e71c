//! Converts one operation to a request.

use super::body::add_body;
use super::losses::warn_of_operation;
use super::parameters::{add_parameters, read_path};
use super::reader::Reader;
use super::security::read_credentials;
use super::servers::{BASE_URL, own_server};
use crate::import::parts::{self, add_header_unless_set, placeholder};
use crate::model::lenient::first_non_blank;
use crate::model::{AuthMode, BodyMode, Entry, ParamKind, Request, RequestSpec, Variable};
use crate::openapi::{Operation, Status};

pub fn read_operation<'a>(reader: &mut Reader<'a>, operation: &'a Operation) -> Request {
    let mut spec = read_inputs(reader, operation, None);
    spec.docs = [if operation.is_deprecated { "**Deprecated.**\n\n" } else { "" }, &operation.docs].concat();
    add_security(reader, operation, &mut spec);
    let query = spec.params.iter().filter(|param| param.enabled && param.kind == Some(ParamKind::Query));
    let query: Vec<_> = query.map(|param| format!("{}={}", param.name, param.value)).collect();
    spec.url = parts::with_query(&(placeholder(BASE_URL) + &spec.url), &query.join("&"));
    if let Some(server) = operation.servers.first() {
        spec.vars.req.extend(own_server(reader, server).map(|url| Variable::new(BASE_URL, url.into())));
    }
    warn_of_operation(reader.description, operation, reader.warnings);

    let mut request = parts::request(&title(operation), spec);
    request.tags.clone_from(&operation.tags);
    expect_success(operation, &mut request);
    request
}

/// Returns the name of an operation's request.
pub fn title(operation: &Operation) -> String {
    first_non_blank([&operation.summary, operation.id.as_deref().unwrap_or_default(), &operation.name()]).to_owned()
}

/// Returns the method, the parameters and the body, with only the path as the URL. The body is in `body_mode` if the
/// operation takes that.
pub fn read_inputs<'a>(reader: &mut Reader<'a>, operation: &'a Operation, body_mode: Option<&BodyMode>) -> RequestSpec {
    reader.warnings.enter(&operation.name());
    let mut spec = RequestSpec { method: operation.method.clone(), ..RequestSpec::default() };
    spec.url = read_path(reader, operation, &mut spec);
    add_parameters(reader, operation, &mut spec);
    add_body(reader, operation, body_mode, &mut spec);
    spec
}

fn add_security<'a>(reader: &mut Reader<'a>, operation: &'a Operation, spec: &mut RequestSpec) {
    let requirements = reader.description.security(operation);
    let credentials = read_credentials(reader, requirements);
    // Some descriptions declare the credential as a header parameter, in addition to a scheme or instead of one.
    if let Some(at) = spec.headers.iter().position(|header| header.name.eq_ignore_ascii_case("authorization")) {
        let header = spec.headers.remove(at);
        if credentials.auth.mode == AuthMode::None {
            spec.headers.push(Entry { value: reader.secret("authorization", ""), ..header });
        }
    }
    spec.auth = if credentials.auth == reader.shared_auth { parts::auth(AuthMode::Inherit) } else { credentials.auth };
    spec.headers.extend(credentials.headers);
    spec.params.extend(credentials.query.into_iter().map(|row| parts::param(row, ParamKind::Query)));
}

/// Adds an assertion for the documented success statuses, and an `Accept` header for a JSON type that they offer.
fn expect_success(operation: &Operation, request: &mut Request) {
    let class = |digit| operation.responses.iter().filter(move |response| response.status.class() == Some(digit));
    let is_redirect = class(2).next().is_none();
    let digit = if is_redirect { 3 } else { 2 };
    let Some(first) = class(digit).next() else { return };
    let codes: Vec<_> = class(digit).map(|response| response.status.to_string()).collect();
    let test = match &codes[..] {
        _ if class(digit).any(|response| response.status == Status::Range(digit)) => {
            format!("between {digit}00,{digit}99")
        }
        [only] => format!("eq {only}"),
        several => format!("in {}", several.join(",")),
    };
    request.request.assertions.push(Entry::new("res.status", test));
    request.settings.follow_redirects = is_redirect.then_some(false);

    let mut offered = first.content.iter().map(|media| &media.media_type).chain(&operation.produces);
    if let Some(json) = offered.find(|media_type| parts::body_mode(media_type) == BodyMode::Json)
        && json != "application/json"
    {
        add_header_unless_set(&mut request.request.headers, "Accept", json);
    }
}
