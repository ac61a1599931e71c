//! Finds the values in a request that break the new version of its operation.
//!
//! A value that broke the old version too is not listed, because it was most likely written to test a refusal.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::body::{media_for, schema_for};
use super::notes::{MergeNotes, ReviewPlace};
use super::parameters::cookies_in;
use super::path::path_param;
use super::{Versions, json, json_text};
use crate::import::sync::routes::SavedUrl;
use crate::model::{Body, BodyMode, Entry, PartKind, RequestSpec, WrittenUrl};
use crate::openapi::{Fault, InputValidator, ParameterLocation, PathTemplate, Pointer, Schema, field_value};
use crate::variables::placeholders;

pub struct Validators {
    pub old: Option<InputValidator>,
    pub new: InputValidator,
}

/// The values that a request sends, by their place and name.
type SentValues = IndexMap<(ParameterLocation, String), Vec<String>>;

impl Validators {
    pub fn review(&self, spec: &RequestSpec, versions: &Versions, notes: &mut MergeNotes) {
        let new_path = PathTemplate::parse(&versions.new.operation.path);
        let sent = sent_values(spec, &new_path);
        for parameter in &versions.new.operation.parameters {
            let (location, key) = (parameter.location, parameter.location.key(&parameter.name));
            let Some(values) = sent.get(&(location, key.clone())) else { continue };
            let Some(fault) = self.new.check_texts(parameter, values) else { continue };
            let old_name =
                versions.path_parameters.iter().find(|(_, name)| location == ParameterLocation::Path && *name == key);
            let old_key = old_name.map_or(&key, |(old_name, _)| old_name);
            let mut earlier = versions.old.iter().flat_map(|old| old.operation.parameters_in(location));
            let earlier = earlier.find(|earlier| location.key(&earlier.name) == *old_key);
            if self.old.as_ref().zip(earlier).is_none_or(|(old, earlier)| old.check_texts(earlier, values).is_none()) {
                let message = format!("the value of {} {}", location.subject(&parameter.name), fault.predicate);
                notes.review(ReviewPlace::Row(location, key), message);
            }
        }
        match spec.body.mode {
            BodyMode::Json => self.review_json(&spec.body, versions, notes),
            BodyMode::FormUrlEncoded | BodyMode::MultipartForm => self.review_form(&spec.body, &sent, versions, notes),
            _ => {}
        }
    }

    fn review_json(&self, body: &Body, versions: &Versions, notes: &mut MergeNotes) {
        let Some(root) = body.json.as_deref().and_then(json_text::parse) else { return };
        for (pointer, fault) in self.new_faults(&body.mode, versions, |_| root.to_value()) {
            if !root.nearest(&pointer).0.is_variable() {
                let subject = match json::shown(&pointer) {
                    path if path.is_empty() => "the body".to_owned(),
                    path => format!("`{path}` in the body"),
                };
                notes.review(ReviewPlace::Json(pointer), format!("{subject} {}", fault.predicate));
            }
        }
    }

    fn review_form(&self, body: &Body, sent: &SentValues, versions: &Versions, notes: &mut MergeNotes) {
        let fields = sent.iter().filter(|((location, _), _)| *location == ParameterLocation::FormData);
        let as_object = |schema: &Schema| {
            fields.clone().map(|((_, name), values)| (name, field_value(&schema.property(name), values))).collect()
        };
        for (pointer, fault) in self.new_faults(&body.mode, versions, as_object) {
            let name = pointer.keys().next().unwrap_or_default();
            if sent.contains_key(&(ParameterLocation::FormData, name.clone())) {
                let message =
                    format!("the value of {} {}", ParameterLocation::FormData.subject(&name), fault.predicate);
                notes.review(ReviewPlace::Row(ParameterLocation::FormData, name), message);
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

/// A name is left out if one of its values holds a variable.
fn sent_values(spec: &RequestSpec, path: &PathTemplate) -> SentValues {
    let mut sent = SentValues::new();
    let mut add = |location, name: &str, value: &str| {
        let is_encoded = matches!(location, ParameterLocation::Path | ParameterLocation::Query);
        let value =
            if is_encoded { percent_decode_str(value).decode_utf8_lossy().into_owned() } else { value.to_owned() };
        sent.entry((location, location.key(name))).or_default().push(value);
    };
    let url = SavedUrl::parse(&spec.url);
    for (name, text) in path.values_in(&url.segments[url.segments.len().saturating_sub(path.segments.len())..]) {
        match text.strip_prefix(':').map(|row| path_param(&spec.params, row)) {
            Some(Some(row)) if !row.value.is_empty() => add(ParameterLocation::Path, &name, &row.value),
            Some(_) => {}
            None => add(ParameterLocation::Path, &name, &text),
        }
    }
    for (name, value) in WrittenUrl::split(&spec.url).pairs() {
        add(ParameterLocation::Query, name, value);
    }
    let cookies = cookies_in(&spec.headers);
    let form: &[Entry] = if spec.body.mode == BodyMode::FormUrlEncoded { &spec.body.form_url_encoded } else { &[] };
    for (location, rows) in [
        (ParameterLocation::Header, &spec.headers[..]),
        (ParameterLocation::Cookie, &cookies),
        (ParameterLocation::FormData, form),
    ] {
        rows.iter().filter(|row| row.enabled).for_each(|row| add(location, &row.name, &row.value));
    }
    if spec.body.mode == BodyMode::MultipartForm {
        for part in spec.body.multipart_form.iter().filter(|part| part.enabled && part.kind == PartKind::Text) {
            part.value.texts().iter().for_each(|text| add(ParameterLocation::FormData, &part.name, text));
        }
    }
    sent.retain(|_, values| values.iter().all(|value| placeholders(value).next().is_none()));
    sent
}
