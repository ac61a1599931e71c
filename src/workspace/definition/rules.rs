//! What each kind of definition must satisfy after an edit. A value that has not changed always passes.

use std::collections::HashSet;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Number, Value, json};

use super::decode::rows_of;
use super::errors::{check_choice, invalid};
use super::{config, params};
use crate::error::Result;
use crate::model::{
    Auth, AuthMode, BodyMode, CollectionDefinition, DataType, Environment, OAuth2, Request, Root, Vars, json as js,
};
use crate::workspace::catalog::order;

const BODY_MODES: &[&str] =
    &["none", "json", "text", "xml", "sparql", "graphql", "formUrlEncoded", "multipartForm", "file", "grpc", "ws"];
const METHOD_TYPES: &[&str] = &["unary", "client-streaming", "server-streaming", "bidi-streaming"];

/// A field of auth that takes one of a few words: its path, its getter and the words.
type AuthChoice = (&'static str, fn(&Auth) -> Option<&str>, &'static [&'static str]);
const AUTH_CHOICES: [AuthChoice; 5] = [
    ("mode", |auth| if let AuthMode::Unknown(mode) = &auth.mode { Some(mode) } else { None }, &AuthMode::NAMES),
    ("apikey.placement", |auth| auth.apikey.as_ref()?.placement.as_deref(), &["header", "queryparams"]),
    ("oauth2.grantType", |auth| auth.oauth2.as_ref()?.grant_type.as_deref(), &OAuth2::GRANTS),
    ("oauth2.tokenPlacement", |auth| auth.oauth2.as_ref()?.token_placement.as_deref(), &["header", "url"]),
    (
        "oauth2.credentialsPlacement",
        |auth| auth.oauth2.as_ref()?.credentials_placement.as_deref(),
        &["body", "basic_auth_header"],
    ),
];

/// What a file holds, as callers see and edit it.
pub trait Definition: Clone + Serialize + DeserializeOwned {
    /// Returns the fields that a replacement takes over from `self`, unless it gives them itself.
    fn kept_fields(&self) -> Value;

    /// Marks the variables in a caller's `json` that are secret in `self`, unless the caller says otherwise.
    fn keep_secret_flags(&self, _json: &mut Value) {}

    /// Validates what differs from `old`, and updates the fields that depend on it.
    fn validate(&mut self, old: &Self) -> Result<()>;
}

impl Definition for Request {
    fn kept_fields(&self) -> Value {
        // The params follow the URL, so leaving them out does not take the query away.
        let params: Vec<_> = self.request.params.iter().filter(|param| param.enabled).collect();
        let request = json!({"method": self.request.method, "params": params});
        json!({"type": self.kind, "name": self.name, "seq": self.seq, "request": request})
    }

    fn validate(&mut self, old: &Self) -> Result<()> {
        if self.name != old.name && self.name.trim().is_empty() {
            return Err(invalid("`name` cannot be empty"));
        }
        check_seq("seq", self.seq.as_ref(), old.seq.as_ref())?;
        let (spec, before) = (&mut self.request, &old.request);
        let unknown = |mode: &BodyMode| if let BodyMode::Unknown(mode) = mode { Some(mode.clone()) } else { None };
        check_choice(
            "request.body.mode",
            unknown(&spec.body.mode).as_deref(),
            unknown(&before.body.mode).as_deref(),
            BODY_MODES,
        )?;
        check_choice("request.methodType", spec.method_type.as_deref(), before.method_type.as_deref(), METHOD_TYPES)?;
        check_auth("request.auth", &spec.auth, &before.auth)?;
        normalise_vars(&mut spec.vars, &before.vars);
        if self.kind.is_http() {
            normalise_method(&mut spec.method, &before.method)?;
            params::synchronise(spec, before);
        }
        Ok(())
    }
}

impl Definition for Root {
    fn kept_fields(&self) -> Value {
        json!({"meta": self.meta.as_ref().map(|meta| json!({"name": meta.name, "seq": meta.seq}))})
    }

    fn validate(&mut self, old: &Self) -> Result<()> {
        let seq_of = |root: &Self| root.meta.as_ref()?.seq.clone();
        check_seq("meta.seq", seq_of(self).as_ref(), seq_of(old).as_ref())?;
        check_auth("request.auth", &self.request.auth, &old.request.auth)?;
        normalise_vars(&mut self.request.vars, &old.request.vars);
        Ok(())
    }
}

impl Definition for CollectionDefinition {
    fn kept_fields(&self) -> Value {
        let identity = ["opencollection", "version", "name", "type"].map(|key| (key, self.bruno_config.0.get(key)));
        let identity = identity.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.clone())));
        json!({"brunoConfig": Value::Object(identity.collect())})
    }

    fn validate(&mut self, old: &Self) -> Result<()> {
        config::validate(&mut self.bruno_config, &old.bruno_config)?;
        self.root.validate(&old.root)
    }
}

impl Definition for Environment {
    fn kept_fields(&self) -> Value {
        json!({"name": self.name})
    }

    /// A caller who gives a secret a new value, and forgets its flag, must not have that value written to the file.
    fn keep_secret_flags(&self, json: &mut Value) {
        let secrets: HashSet<_> = self.variables.iter().filter(|one| one.secret).map(|one| one.name.as_str()).collect();
        let Some(variables) = json.get_mut("variables") else { return };
        if let Some(table) = variables.as_object() {
            *variables = rows_of(table).into();
        }
        for row in variables.as_array_mut().into_iter().flatten() {
            if row["secret"].is_null() && row["name"].as_str().is_some_and(|name| secrets.contains(name)) {
                row["secret"] = true.into();
            }
        }
    }

    fn validate(&mut self, old: &Self) -> Result<()> {
        let nameless =
            |environment: &Self| environment.variables.iter().filter(|one| one.name.trim().is_empty()).count();
        if nameless(self) > nameless(old) {
            return Err(invalid("a variable's `name` cannot be empty"));
        }
        for (index, variable) in self.variables.iter_mut().enumerate() {
            if old.variables.get(index) != Some(variable) {
                normalise_type(&mut variable.value, &mut variable.data_type);
            }
        }
        Ok(())
    }
}

fn check_seq(path: &str, seq: Option<&Number>, old: Option<&Number>) -> Result<()> {
    match seq {
        Some(new) if seq != old && order::position(new).is_none() => {
            Err(invalid(format!("`{path}` must be a whole number, 1 or more")))
        }
        _ => Ok(()),
    }
}

fn check_auth(path: &str, auth: &Auth, old: &Auth) -> Result<()> {
    for (field, word_of, valid) in AUTH_CHOICES {
        check_choice(&format!("{path}.{field}"), word_of(auth), word_of(old), valid)?;
    }
    Ok(())
}

fn normalise_method(method: &mut String, old: &str) -> Result<()> {
    if method == old || method.contains("{{") {
        return Ok(());
    }
    method.make_ascii_uppercase();
    if method.contains(|letter: char| letter.is_whitespace() || letter.is_control()) {
        return Err(invalid(format!("`{method:.100}` is not an HTTP method")).hint("use one word, such as `GET`"));
    }
    Ok(())
}

fn normalise_vars(vars: &mut Vars, old: &Vars) {
    for (index, variable) in vars.req.iter_mut().enumerate() {
        if old.req.get(index) != Some(variable) {
            normalise_type(&mut variable.value, &mut variable.data_type);
        }
    }
    // The value of a post-response variable is an expression, so it is always text.
    for variable in vars.res.iter_mut().filter(|variable| !variable.value.is_string() && variable.data_type.is_none()) {
        variable.value = variable.value.to_string().into();
    }
}

/// Makes a value and its type what they would be if they were saved and read again.
fn normalise_type(value: &mut Value, data_type: &mut Option<DataType>) {
    match (&*value, *data_type) {
        (Value::String(text), Some(declared)) => *value = declared.convert(text),
        (Value::String(_), None) => {}
        _ => {
            js::respell_numbers(value);
            *data_type = DataType::of(value);
        }
    }
}
