//! One operation as a request.

use serde_json::Value;

use super::Reader;
use super::servers::BASE_URL;
use crate::import::loose::{Loose, first_filled};
use crate::import::parts::{self, add_header_unless_set, placeholder};
use crate::model::{AuthMode, BodyMode, Entry, ParamKind, Request, RequestSpec, Variable};

impl<'a> Reader<'a> {
    pub(super) fn request(&mut self, method: &str, path: &str, item: &'a Value, operation: &'a Value) -> Request {
        let mut spec = RequestSpec { method: method.to_uppercase(), docs: docs(item, operation), ..Default::default() };
        let address = format!("{} {path}", spec.method);
        self.warnings.enter(&address);

        let parameters = self.parameters(item, operation);
        let route = self.route(path, &parameters, &mut spec);
        self.add_parameters(&parameters, &mut spec);
        self.add_body(operation, &parameters, &mut spec);
        self.add_security(operation, &mut spec);
        let query = spec.params.iter().filter(|param| param.enabled && param.kind == Some(ParamKind::Query));
        let query: Vec<_> = query.map(|param| format!("{}={}", param.name, param.value)).collect();
        spec.url = parts::with_query(&(placeholder(BASE_URL) + &route), &query.join("&"));
        if let Some(server) = operation.list("servers").first().or(item.list("servers").first()) {
            spec.vars.req.extend(self.own_server(server).map(|url| Variable::new(BASE_URL, url.into())));
        }
        if operation["callbacks"].fields().next().is_some() {
            self.warnings.add("callbacks are requests that the API sends, and are not imported");
        }

        let name = first_filled([operation.text("summary"), operation.text("operationId"), &address]);
        let mut request = parts::request(name, spec);
        request.tags = operation.list("tags").iter().filter_map(|tag| parts::filled(&tag.spelled())).collect();
        self.expect_success(operation, &mut request);
        request
    }

    fn add_security(&mut self, operation: &'a Value, spec: &mut RequestSpec) {
        let holder = if operation["security"].is_array() { operation } else { self.root };
        let credentials = self.credentials(holder.list("security"));
        // Some descriptions ask for the credential as a parameter, beside a scheme or in place of one.
        if let Some(at) = spec.headers.iter().position(|header| header.name.eq_ignore_ascii_case("authorization")) {
            let header = spec.headers.remove(at);
            if credentials.auth.mode == AuthMode::None {
                spec.headers.push(Entry { value: self.secret("authorization", ""), ..header });
            }
        }
        spec.auth =
            if credentials.auth == self.shared_auth { parts::auth(AuthMode::Inherit) } else { credentials.auth };
        spec.headers.extend(credentials.headers);
        spec.params.extend(credentials.query.into_iter().map(|row| parts::param(row, ParamKind::Query)));
    }

    /// Asserts the documented statuses of success, and asks for a type that they come in.
    fn expect_success(&self, operation: &'a Value, request: &mut Request) {
        let responses = &operation["responses"];
        let class = |digit| responses.fields().filter(move |(code, _)| code.len() == 3 && code.starts_with(digit));
        let is_redirect = class('2').next().is_none();
        let digit = if is_redirect { '3' } else { '2' };
        let Some((_, first)) = class(digit).next() else { return };
        let codes: Option<Vec<_>> = class(digit).map(|(code, _)| code.parse::<u16>().ok().map(|_| code)).collect();
        let test = match codes.as_deref() {
            Some([only]) => format!("eq {only}"),
            Some(several) => format!("in {}", several.join(",")),
            None => format!("between {digit}00,{digit}99"),
        };
        request.request.assertions.push(Entry::new("res.status", test));
        request.settings.follow_redirects = is_redirect.then_some(false);

        let content = self.documents.resolve(first)["content"].fields().map(|(media_type, _)| media_type);
        let mut offered = content.chain(self.media_types(operation, "produces"));
        if let Some(json) = offered.find(|media_type| parts::body_mode(media_type) == BodyMode::Json)
            && json != "application/json"
        {
            add_header_unless_set(&mut request.request.headers, "Accept", json);
        }
    }

    /// Swagger's `consumes` or `produces`.
    pub(super) fn media_types(&self, operation: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let holder = if operation[key].is_array() { operation } else { self.root };
        holder.list(key).iter().filter_map(Value::as_str)
    }
}

fn docs(item: &Value, operation: &Value) -> String {
    let notice = if operation.is_on("deprecated") { "**Deprecated.**\n\n" } else { "" };
    [notice, first_filled([operation.text("description"), item.text("description")])].concat()
}
