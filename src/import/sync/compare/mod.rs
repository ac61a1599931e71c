//! Says how an operation changed between two versions of a description, and which changes break its clients.

mod changes;
mod constraints;
mod pair;
mod schemas;

use indexmap::IndexMap;

pub use self::changes::Changes;
pub use self::constraints::kinds;
use self::pair::Side;
use self::schemas::SchemaComparer;
use super::template::Template;
use crate::model::MediaType;
use crate::model::lenient::LenientJson;
use crate::openapi::{Description, Location, Media, Operation, Parameter, Response, Schema};

/// An operation with the description that it is in.
#[derive(Clone, Copy)]
pub struct Described<'a> {
    pub description: &'a Description,
    pub operation: &'a Operation,
}

#[derive(Default)]
pub struct Comparison {
    pub parameters: Changes,
    pub body: Changes,
    pub responses: Changes,
}

#[derive(Default)]
pub struct Comparer<'a> {
    schemas: SchemaComparer<'a>,
}

impl<'a> Described<'a> {
    /// Returns the schema of the JSON media type, or else of the first.
    pub fn schema_of(&self, content: &[Media]) -> Schema<'a> {
        let media = content.iter().find(|media| MediaType::parse(&media.media_type).is_json()).or(content.first());
        Schema::common(self.description, media.and_then(|media| media.schema.as_ref()))
    }

    pub fn body_content(&self) -> &'a [Media] {
        self.operation.body.as_ref().map_or(&[], |body| &body.content)
    }

    pub fn requires_body(&self) -> bool {
        self.operation.body.as_ref().is_some_and(|body| body.is_required)
            || self.operation.parameters_in(Location::FormData).any(|parameter| parameter.is_required)
    }

    /// Returns the names of the security schemes of each alternative. An empty alternative needs no credentials.
    fn security(&self) -> Vec<Vec<&'a str>> {
        let requirements = self.description.security(self.operation).iter();
        let mut alternatives = Vec::from_iter(requirements.map(|each| each.fields().map(|(name, _)| name).collect()));
        if alternatives.is_empty() {
            alternatives.push(Vec::new());
        }
        alternatives.sort();
        alternatives
    }
}

impl<'a> Comparer<'a> {
    pub fn compare(&mut self, old: Described<'a>, new: Described<'a>) -> Comparison {
        let mut comparison = Comparison::default();
        compare_routes(old, new, &mut comparison.parameters);
        self.compare_parameters(old, new, &mut comparison.parameters);
        self.compare_bodies(old, new, &mut comparison.body);
        self.compare_responses(old, new, &mut comparison.responses);
        comparison
    }

    fn compare_parameters(&mut self, old: Described<'a>, new: Described<'a>, changes: &mut Changes) {
        let (mut before, after) = (by_key(old.operation), by_key(new.operation));
        let renamed = Template::parse(&old.operation.path).pair_parameters(&Template::parse(&new.operation.path));
        for (key, parameter) in after {
            let subject = subject_of(parameter.location, &parameter.name);
            let old_key = match renamed.iter().find(|(_, name)| key.0 == Location::Path && *name == key.1) {
                Some((old_name, _)) => (Location::Path, old_name.clone()),
                None => key,
            };
            let Some(earlier) = before.shift_remove(&old_key) else {
                let need = if parameter.is_required { "required" } else { "optional" };
                changes.add(format!("{subject} is new and {need}"), parameter.is_required);
                continue;
            };
            match (earlier.is_required, parameter.is_required) {
                (false, true) => changes.add(format!("{subject} is now required"), true),
                (true, false) => changes.add(format!("{subject} is now optional"), false),
                _ => {}
            }
            let old_schema = Schema::common(old.description, earlier.schema.as_ref());
            let new_schema = Schema::common(new.description, parameter.schema.as_ref());
            if earlier.style != parameter.style && matches!(new_schema.kind(), "array" | "object") {
                changes.add(format!("{subject} is written in another style"), true);
            }
            self.schemas.compare(&subject, Side::Input, old_schema, new_schema, changes);
        }
        for parameter in before.into_values() {
            changes.add(format!("{} is gone", subject_of(parameter.location, &parameter.name)), false);
        }
    }

    fn compare_bodies(&mut self, old: Described<'a>, new: Described<'a>, changes: &mut Changes) {
        let (before, after) = (old.body_content(), new.body_content());
        if after.is_empty() {
            if !before.is_empty() {
                changes.add("the request no longer takes a body", false);
            }
            return;
        }
        if new.requires_body() && !old.requires_body() {
            changes.add("the body is now required", true);
        } else if before.is_empty() {
            changes.add("the request takes an optional body", false);
        }
        for earlier in before {
            let essence = |media: &Media| MediaType::parse(&media.media_type).essence().to_owned();
            let same = after.iter().find(|media| essence(media) == essence(earlier));
            let Some(media) = same.or_else(|| after.iter().find(|media| media.media_type.contains('*'))) else {
                changes.add(format!("the body can no longer be `{}`", earlier.media_type), true);
                continue;
            };
            let old_schema = Schema::common(old.description, earlier.schema.as_ref());
            let new_schema = Schema::common(new.description, media.schema.as_ref());
            self.schemas.compare("the body", Side::Input, old_schema, new_schema, changes);
        }
    }

    fn compare_responses(&mut self, old: Described<'a>, new: Described<'a>, changes: &mut Changes) {
        let (before, after) = (&old.operation.responses, &new.operation.responses);
        let is_success = |response: &&Response| response.status.class() == Some(2);
        for earlier in before {
            let mut partner = after.iter().find(|response| response.status == earlier.status);
            let is_main = before.iter().find(is_success).is_some_and(|first| first.status == earlier.status);
            if partner.is_none() {
                changes.add(format!("the status {} is no longer listed", earlier.status), false);
                if is_main {
                    partner = after.iter().find(is_success);
                }
            }
            if let Some(response) = partner {
                let subject =
                    if is_main { "the response".to_owned() } else { format!("the {} response", earlier.status) };
                let (old_schema, new_schema) = (old.schema_of(&earlier.content), new.schema_of(&response.content));
                self.schemas.compare(&subject, Side::Response, old_schema, new_schema, changes);
            }
        }
        for response in after.iter().filter(|response| before.iter().all(|earlier| earlier.status != response.status)) {
            changes.add(format!("the status {} is new", response.status), false);
        }
    }
}

fn compare_routes(old: Described, new: Described, changes: &mut Changes) {
    let (before, after) = (old.operation, new.operation);
    if before.method != after.method {
        changes.add(format!("the method changed from {} to {}", before.method, after.method), true);
    }
    let (old_path, new_path) = (Template::parse(&before.path), Template::parse(&after.path));
    let pairs = old_path.pair_parameters(&new_path);
    let in_place = Vec::from_iter(old_path.names().into_iter().zip(new_path.names()));
    let has_same_shape = old_path.shape() == new_path.shape() && old_path.ends_with_slash == new_path.ends_with_slash;
    if !has_same_shape || in_place.iter().any(|pair| !pairs.contains(pair)) {
        changes.add(format!("the path moved from `{}`", before.path), true);
    }
    for (old_name, new_name) in pairs.iter().filter(|(old_name, new_name)| old_name != new_name) {
        changes.add(format!("the path parameter `{old_name}` is now named `{new_name}`"), false);
    }
    let (old_security, new_security) = (old.security(), new.security());
    if old_security != new_security {
        let is_enough = |had: &Vec<&str>| new_security.iter().any(|needs| needs.iter().all(|name| had.contains(name)));
        let names = new_security.iter().map(|names| match &names[..] {
            [] => "no credentials".to_owned(),
            names => format!("`{}`", names.join("` with `")),
        });
        let message = format!("the operation now takes {}", Vec::from_iter(names).join(" or "));
        changes.add(message, !old_security.iter().all(is_enough));
    }
    if after.is_deprecated && !before.is_deprecated {
        changes.add("the operation is now deprecated", false);
    }
}

fn by_key(operation: &Operation) -> IndexMap<(Location, String), &Parameter> {
    let key = |parameter: &Parameter| match parameter.location {
        Location::Header => (Location::Header, parameter.name.to_lowercase()),
        location => (location, parameter.name.clone()),
    };
    operation.parameters.iter().map(|parameter| (key(parameter), parameter)).collect()
}

/// Returns the words by which a message names an input, such as "the header `X-Team`".
pub fn subject_of(location: Location, name: &str) -> String {
    let noun = match location {
        Location::Path => "path parameter",
        Location::Query | Location::Querystring => "query parameter",
        Location::Header => "header",
        Location::Cookie => "cookie",
        Location::FormData => "form field",
    };
    format!("the {noun} `{name}`")
}
