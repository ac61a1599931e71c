//! A change to an HTTP request in which headers and query parameters merge by name.

use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::model::json::to_text;
use crate::model::{Entry, Param, Request, ScriptSlot};
use crate::workspace::{Edit, ScriptMode};

/// Headers and query parameters merge into those of the request, and each other field that is given replaces its own.
#[derive(Default)]
pub struct RequestPatch {
    pub name: Option<String>,
    pub method: Option<String>,
    pub url: Option<String>,
    pub headers: Option<Map<String, Value>>,
    pub query: Option<Map<String, Value>>,
    /// The body, as a request's definition holds it.
    pub body: Option<Value>,
    /// The auth, as a request's definition holds it.
    pub auth: Option<Value>,
    pub scripts: Vec<(ScriptSlot, ScriptMode, String)>,
}

impl RequestPatch {
    pub(super) fn into_edit(self, saved: &Request) -> Result<Edit> {
        let mut edit = Edit::default();
        let mut request = saved;
        let with_new_url;
        // A new URL is applied first, so that `query` merges into the parameters that the URL brings.
        if self.url.is_some() {
            with_new_url = Edit::default().setting("request.url", self.url).apply(saved)?;
            request = &with_new_url;
            edit.definition = object(json!(request));
        }
        if let Some(given) = &self.headers {
            edit = edit.setting("request.headers", Some(json!(merge_headers(&request.request.headers, given))));
        }
        if let Some(given) = &self.query {
            // Bruno splits the query before it encodes it, so `&` and `#` survive only if they are encoded here.
            let must_encode = given.values().any(|value| to_text(value).contains(['&', '#']));
            edit = edit.setting("request.params", Some(merge_query(&request.request.params, given, must_encode)));
            if must_encode {
                edit = edit.setting("settings.encodeUrl", Some(false));
            }
        }
        edit = edit.setting("request.body", self.body).setting("request.auth", self.auth);
        for (slot, mode, script) in self.scripts {
            edit.set.get_or_insert_default().extend(mode.edit(request, slot, &script)?.set.unwrap_or_default());
        }
        Ok(edit.setting("name", self.name).setting("request.method", self.method))
    }
}

/// Returns the fields of `value`, if it is an object.
pub(super) fn object(value: Value) -> Option<Map<String, Value>> {
    match value {
        Value::Object(fields) => Some(fields),
        _ => None,
    }
}

fn merge_headers(saved: &[Entry], given: &Map<String, Value>) -> Vec<Entry> {
    let mut headers = saved.to_vec();
    for (name, value) in given {
        match headers.iter_mut().rfind(|header| header.name.eq_ignore_ascii_case(name)) {
            Some(header) => {
                header.value = to_text(value).into_owned();
                header.enabled = true;
            }
            None => headers.push(Entry::new(name, to_text(value))),
        }
    }
    headers
}

fn merge_query(saved: &[Param], given: &Map<String, Value>, must_encode: bool) -> Vec<Value> {
    let mut params: Vec<_> = saved.iter().map(|param| json!(param)).collect();
    for (name, value) in given {
        let mut value = to_text(value).into_owned();
        if must_encode {
            value = value.replace('%', "%25").replace('&', "%26").replace('#', "%23").replace('+', "%2B");
        }
        match saved.iter().position(|param| param.name == *name && !param.is_path()) {
            Some(index) => {
                params[index]["value"] = value.into();
                params[index]["enabled"] = true.into();
            }
            None => params.push(json!({"name": name, "value": value, "type": "query", "enabled": true})),
        }
    }
    params
}
