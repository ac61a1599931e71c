//! Finds the values in a request that break the new version of its operation.
//!
//! A value that broke the old version too is not listed, because it was most likely written to test a refusal.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::body::{media_for, schema_for};
use super::parameters::cookies_in;
use super::path::path_param;
use super::rows::key_of;
use super::{Notes, Place, Versions, json, json_text};
use crate::import::sync::compare::subject_of;
use crate::import::sync::routes::SavedUrl;
use crate::import::sync::template::Template;
use crate::model::{Body, BodyMode, Entry, PartKind, RequestSpec, WrittenUrl};
use crate::openapi::{Fault, InputValidator, Location, Parameter, Pointer, Schema, Style};
use crate::variables::placeholders;

pub struct Validators {
    pub old: Option<InputValidator>,
    pub new: InputValidator,
}

/// The values that a request sends, by their place and name.
type Sent = IndexMap<(Location, String), Vec<String>>;

impl Validators {
    pub fn review(&self, spec: &RequestSpec, versions: &Versions, notes: &mut Notes) {
        let new_path = Template::parse(&versions.new.operation.path);
        let sent = sent_values(spec, &new_path);
        let renamed = versions.old.map(|old| Template::parse(&old.operation.path).pair_parameters(&new_path));
        for parameter in &versions.new.operation.parameters {
            let (location, key) = (parameter.location, key_of(parameter.location, &parameter.name));
            let Some(values) = sent.get(&(location, key.clone())) else { continue };
            let Some(fault) = text_fault(&self.new, parameter, values) else { continue };
            let old_name = renamed.iter().flatten().find(|(_, name)| location == Location::Path && *name == key);
            let old_key = old_name.map_or(&key, |(old_name, _)| old_name);
            let mut earlier = versions.old.iter().flat_map(|old| old.operation.parameters_in(location));
            let earlier = earlier.find(|earlier| key_of(location, &earlier.name) == *old_key);
            if self.old.as_ref().zip(earlier).is_none_or(|(old, earlier)| text_fault(old, earlier, values).is_none()) {
                let message = format!("the value of {} {}", subject_of(location, &parameter.name), fault.predicate);
                notes.review(Place::Row(location, key), message);
            }
        }
        match spec.body.mode {
            BodyMode::Json => self.review_json(&spec.body, versions, notes),
            BodyMode::FormUrlEncoded | BodyMode::MultipartForm => self.review_form(&spec.body, &sent, versions, notes),
            _ => {}
        }
    }

    fn review_json(&self, body: &Body, versions: &Versions, notes: &mut Notes) {
        let Some(root) = body.json.as_deref().and_then(json_text::parse) else { return };
        for (pointer, fault) in self.new_faults(&body.mode, versions, |_| root.to_value()) {
            if !root.nearest(&pointer).0.is_variable() {
                let subject = match json::shown(&pointer) {
                    path if path.is_empty() => "the body".to_owned(),
                    path => format!("`{path}` in the body"),
                };
                notes.review(Place::Json(pointer), format!("{subject} {}", fault.predicate));
            }
        }
    }

    fn review_form(&self, body: &Body, sent: &Sent, versions: &Versions, notes: &mut Notes) {
        let fields = sent.iter().filter(|((location, _), _)| *location == Location::FormData);
        let as_object = |schema: &Schema| {
            fields.clone().map(|((_, name), values)| (name, field_value(&schema.property(name), values))).collect()
        };
        for (pointer, fault) in self.new_faults(&body.mode, versions, as_object) {
            let name = pointer.as_str().split('/').nth(1).unwrap_or_default().to_owned();
            if sent.contains_key(&(Location::FormData, name.clone())) {
                let message = format!("the value of {} {}", subject_of(Location::FormData, &name), fault.predicate);
                notes.review(Place::Row(Location::FormData, name), message);
            }
        }
    }

    /// Returns the faults of a body at the places where the old version found none.
    fn new_faults(
        &self,
        mode: &BodyMode,
        versions: &Versions,
        value: impl Fn(&Schema) -> Value,
    ) -> Vec<(Pointer, Fault)> {
        let faults = |validator: &InputValidator, version| match media_for(version, mode)
            .and_then(|media| media.schema.as_ref())
        {
            Some(place) => validator.check_json(place, &value(&schema_for(version, mode))),
            None => Vec::new(),
        };
        let earlier =
            self.old.as_ref().zip(versions.old).map(|(validator, old)| faults(validator, old)).unwrap_or_default();
        let mut found = faults(&self.new, versions.new);
        found.retain(|fault| earlier.iter().all(|known| known.pointer != fault.pointer));
        found.into_iter().map(|fault| (Pointer::parse(&fault.pointer), fault)).collect()
    }
}

fn text_fault(validator: &InputValidator, parameter: &Parameter, values: &[String]) -> Option<Fault> {
    let place = parameter.schema.as_ref()?;
    let pieces = match parameter.style {
        Style::Joined(separator) if separator != "," => {
            values.iter().flat_map(|value| value.split(separator)).collect()
        }
        _ => Vec::from_iter(values.iter().map(String::as_str)),
    };
    validator.check_text(place, &pieces).into_iter().next()
}

fn field_value(schema: &Schema, texts: &[String]) -> Value {
    match (schema.kind(), texts) {
        ("array", _) => texts.iter().map(|text| field_value(&schema.items(), std::slice::from_ref(text))).collect(),
        ("string" | "", [text, ..]) => text.as_str().into(),
        (_, [text, ..]) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
        (_, []) => Value::Null,
    }
}

/// A name is left out if one of its values holds a variable.
fn sent_values(spec: &RequestSpec, path: &Template) -> Sent {
    let mut sent = Sent::new();
    let mut add = |location, name: &str, value: &str| {
        let is_encoded = matches!(location, Location::Path | Location::Query);
        let value =
            if is_encoded { percent_decode_str(value).decode_utf8_lossy().into_owned() } else { value.to_owned() };
        sent.entry((location, key_of(location, name))).or_default().push(value);
    };
    let url = SavedUrl::parse(&spec.url);
    for (name, text) in path.values_in(&url.segments[url.segments.len().saturating_sub(path.segments.len())..]) {
        match text.strip_prefix(':').map(|row| path_param(&spec.params, row)) {
            Some(Some(row)) if !row.value.is_empty() => add(Location::Path, &name, &row.value),
            Some(_) => {}
            None => add(Location::Path, &name, &text),
        }
    }
    for (name, value) in WrittenUrl::split(&spec.url).pairs() {
        add(Location::Query, name, value);
    }
    let cookies = cookies_in(&spec.headers);
    let form: &[Entry] = if spec.body.mode == BodyMode::FormUrlEncoded { &spec.body.form_url_encoded } else { &[] };
    for (location, rows) in
        [(Location::Header, &spec.headers[..]), (Location::Cookie, &cookies), (Location::FormData, form)]
    {
        rows.iter().filter(|row| row.enabled).for_each(|row| add(location, &row.name, &row.value));
    }
    if spec.body.mode == BodyMode::MultipartForm {
        for part in spec.body.multipart_form.iter().filter(|part| part.enabled && part.kind == PartKind::Text) {
            part.value.texts().iter().for_each(|text| add(Location::FormData, &part.name, text));
        }
    }
    sent.retain(|_, values| values.iter().all(|value| placeholders(value).next().is_none()));
    sent
}
