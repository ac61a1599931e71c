//! Says how an operation changed between two versions of a description, and which changes break its clients.

mod changes;
mod constraints;
mod pair;
mod pairing;
mod references;
mod schemas;

use indexmap::IndexMap;

pub use self::changes::{Change, Changes};
pub use self::pairing::{Pairing, has_shifted_base_path, route_key};
pub use self::references::newly_broken_reference;
use self::schemas::SchemaComparer;
use super::{
    Described, Direction, Media, Operation, Parameter, ParameterLocation, PathTemplate, ResponseSpec, Schema,
    find_media,
};
use crate::model::MediaType;
use crate::model::lenient::LenientJson;

#[derive(Default)]
pub struct Comparison {
    pub parameters: Changes,
    pub body: Changes,
    pub responses: Changes,
    /// These are the old and the new name of each path parameter that both versions have.
    pub path_parameters: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Comparer<'a> {
    schemas: SchemaComparer<'a>,
}

impl<'a> Comparer<'a> {
    pub fn compare(&mut self, old: Described<'a>, new: Described<'a>) -> Comparison {
        let [old_path, new_path] = [old, new].map(|version| PathTemplate::parse(&version.operation.path));
        let mut comparison =
            Comparison { path_parameters: old_path.pair_parameters(&new_path), ..Comparison::default() };
        compare_routes([old.operation, new.operation], [&old_path, &new_path], &mut comparison);
        compare_security(old, new, &mut comparison.parameters);
        if new.operation.is_deprecated && !old.operation.is_deprecated {
            comparison.parameters.add("the operation is now deprecated", false);
        }
        self.compare_parameters(old, new, &mut comparison);
        self.compare_bodies(old, new, &mut comparison.body);
        self.compare_responses(old, new, &mut comparison.responses);
        comparison
    }

    fn compare_parameters(&mut self, old: Described<'a>, new: Described<'a>, comparison: &mut Comparison) {
        let Comparison { parameters: changes, path_parameters: renamed, .. } = comparison;
        let (mut before, after) = (by_key(old.operation), by_key(new.operation));
        for (key, parameter) in after {
            let subject = parameter.location.subject(&parameter.name);
            let old_key = match renamed.iter().find(|(_, name)| key.0 == ParameterLocation::Path && *name == key.1) {
                Some((old_name, _)) => (ParameterLocation::Path, old_name.clone()),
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
            self.schemas.compare(&subject, Direction::Request, old_schema, new_schema, changes);
        }
        for parameter in before.into_values() {
            changes.add(format!("{} is gone", parameter.location.subject(&parameter.name)), false);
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
            let Some(media) = find_media(after, &MediaType::parse(&earlier.media_type)) else {
                changes.add(format!("the body can no longer be `{}`", earlier.media_type), true);
                continue;
            };
            let old_schema = Schema::common(old.description, earlier.schema.as_ref());
            let new_schema = Schema::common(new.description, media.schema.as_ref());
            self.schemas.compare("the body", Direction::Request, old_schema, new_schema, changes);
        }
    }

    fn compare_responses(&mut self, old: Described<'a>, new: Described<'a>, changes: &mut Changes) {
        let (before, after) = (&old.operation.responses, &new.operation.responses);
        let is_success = |response: &&ResponseSpec| response.status.class() == Some(2);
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
                compare_media_types(&subject, &earlier.content, &response.content, changes);
                let (old_schema, new_schema) = (old.schema_of(&earlier.content), new.schema_of(&response.content));
                self.schemas.compare(&subject, Direction::Response, old_schema, new_schema, changes);
            }
        }
        for response in after.iter().filter(|response| before.iter().all(|earlier| earlier.status != response.status)) {
            changes.add(format!("the status {} is new", response.status), false);
        }
    }
}

/// A client can still ask for a media type that remains, so the change is breaking only if none does.
fn compare_media_types(subject: &str, before: &[Media], after: &[Media], changes: &mut Changes) {
    let remains = |media: &Media| {
        media.media_type.contains('*') || find_media(after, &MediaType::parse(&media.media_type)).is_some()
    };
    if !after.is_empty() {
        for lost in before.iter().filter(|media| !remains(media)) {
            changes.add(format!("{subject} can no longer be `{}`", lost.media_type), !before.iter().any(remains));
        }
    }
}

fn compare_routes(
    [before, after]: [&Operation; 2],
    [old_path, new_path]: [&PathTemplate; 2],
    comparison: &mut Comparison,
) {
    let Comparison { parameters: changes, path_parameters: pairs, .. } = comparison;
    if before.method != after.method {
        changes.add(format!("the method changed from {} to {}", before.method, after.method), true);
    }
    let in_place = Vec::from_iter(old_path.names().into_iter().zip(new_path.names()));
    let has_same_shape = old_path.shape() == new_path.shape() && old_path.ends_with_slash == new_path.ends_with_slash;
    if !has_same_shape || in_place.iter().any(|pair| !pairs.contains(pair)) {
        changes.add(format!("the path moved from `{}`", before.written_path), true);
    }
    for (old_name, new_name) in pairs.iter().filter(|(old_name, new_name)| old_name != new_name) {
        changes.add(format!("the path parameter `{old_name}` is now named `{new_name}`"), false);
    }
}

fn compare_security(old: Described, new: Described, changes: &mut Changes) {
    let (old_security, new_security) = (security(old), security(new));
    if old_security != new_security {
        let is_enough = |had: &Vec<&str>| new_security.iter().any(|needs| needs.iter().all(|name| had.contains(name)));
        let names = new_security.iter().map(|names| match &names[..] {
            [] => "no credentials".to_owned(),
            names => format!("`{}`", names.join("` with `")),
        });
        let message = format!("the operation now takes {}", Vec::from_iter(names).join(" or "));
        changes.add(message, !old_security.iter().all(is_enough));
    }
}

/// Returns the names of the security schemes of each alternative. An empty alternative needs no credentials.
fn security(version: Described<'_>) -> Vec<Vec<&str>> {
    let requirements = version.description.security(version.operation).iter();
    let mut alternatives = Vec::from_iter(requirements.map(|each| each.fields().map(|(name, _)| name).collect()));
    if alternatives.is_empty() {
        alternatives.push(Vec::new());
    }
    alternatives.sort();
    alternatives
}

fn by_key(operation: &Operation) -> IndexMap<(ParameterLocation, String), &Parameter> {
    operation.parameters.iter().map(|each| ((each.location, each.location.key(&each.name)), each)).collect()
}
