//! Moves a request's URL to an operation's new path, with the values that the request has for the parameters.

use std::collections::HashMap;

use super::Samples;
use super::notes::{MergeNotes, ReviewPlace};
use super::rows::Row;
use crate::import::parts::{self, placeholder, variable_name};
use crate::import::sync::routes::SavedUrl;
use crate::model::{Entry, Param, ParamKind, RequestSpec, WrittenUrl};
use crate::openapi::{Described, ParameterLocation, PathTemplate, Segment};

/// The first `base_length` segments of the URL come before the operation's old path.
pub fn merge(
    spec: &mut RequestSpec,
    base_length: usize,
    [old, new]: [Described; 2],
    pairs: &[(String, String)],
    samples: &Samples,
    notes: &mut MergeNotes,
) {
    let (old_path, new_path) = (PathTemplate::parse(&old.operation.path), PathTemplate::parse(&new.operation.path));
    let written = spec.url.trim().to_owned();
    let url = SavedUrl::parse(&written);
    let (base, own) = url.segments.split_at(base_length);
    if samples.are_in_request {
        follow_samples(&mut spec.params, pairs, samples, notes);
    }

    let mut segments = moved_base(&url, base, [old, new], notes);
    let mut rest = written[WrittenUrl::split(&written).route.len()..].to_owned();
    if old_path.segments == new_path.segments {
        segments.extend(own.iter().map(|segment| (*segment).to_owned()));
    } else {
        let mut mover = Mover { spec, samples, rest: &mut rest, values: HashMap::new() };
        mover.carry_values(old_path.values_in(own), pairs, new, notes);
        segments.extend(new_path.segments.iter().map(|segment| mover.fill(segment)));
    }
    let ends_with_slash = if old_path.ends_with_slash == new_path.ends_with_slash {
        url.ends_with_slash
    } else {
        new_path.ends_with_slash
    };
    if segments != url.segments || ends_with_slash != url.ends_with_slash {
        spec.url = url.with_path(&segments, ends_with_slash) + &rest;
    }
}

/// Gives each path param that still has its old sample the new one.
fn follow_samples(params: &mut [Param], pairs: &[(String, String)], samples: &Samples, notes: &mut MergeNotes) {
    for (old_name, new_name) in pairs {
        let before = samples.old.as_ref().and_then(|old| path_param(&old.params, &variable_name(old_name)));
        let after = path_param(&samples.new.params, &variable_name(new_name));
        if let (Some(before), Some(after)) = (before, after)
            && let Some(row) = params.iter_mut().find(|row| row.is_path_param() && row.name == before.name)
            && row.value == before.value
            && row.value != after.value
        {
            notes.edits.add(format!("the example of {} changed", ParameterLocation::Path.subject(new_name)), false);
            row.value.clone_from(&after.value);
        }
    }
}

/// Returns the segments before the operation's path. A base path that the URL spells out follows its server.
fn moved_base(url: &SavedUrl, base: &[&str], [old, new]: [Described; 2], notes: &mut MergeNotes) -> Vec<String> {
    let written = String::from_iter(base.iter().flat_map(|segment| ["/", segment]));
    let (before, after) = (old.description.base_paths(old.operation), new.description.base_paths(new.operation));
    let is_spelt_out = !base.is_empty() || url.origin.contains("://");
    if is_spelt_out
        && !after.contains(&written)
        && let Some(index) = before.get_index_of(&written)
        && let Some(moved) = after.get_index(index).or(after.first())
    {
        notes.changes.add(format!("the base path moved from `{written}/` to `{moved}/`"), true);
        return moved.split('/').skip(1).map(str::to_owned).collect();
    }
    base.iter().map(|segment| (*segment).to_owned()).collect()
}

struct Mover<'m> {
    spec: &'m mut RequestSpec,
    samples: &'m Samples,
    /// This is the URL's query and fragment.
    rest: &'m mut String,
    /// This is the text in the URL for each parameter of the new path.
    values: HashMap<String, String>,
}

impl Mover<'_> {
    fn carry_values(
        &mut self,
        written: Vec<(String, String)>,
        pairs: &[(String, String)],
        new: Described,
        notes: &mut MergeNotes,
    ) {
        let (mut kept, mut gone) = (Vec::new(), Vec::new());
        for (name, text) in written {
            match pairs.iter().find(|(old_name, _)| *old_name == name) {
                Some((_, new_name)) => kept.push((variable_name(&name), new_name, text)),
                None => gone.push((name, text)),
            }
        }
        for (name, text) in gone {
            self.move_to_query(&name, text, new, notes);
        }
        // The rows are found before any is renamed, because one may take the name of another.
        let rows = Vec::from_iter(kept.iter().map(|(_, _, text)| self.row_of(text)));
        let followers = Vec::from_iter(
            kept.iter().filter(|(name, _, text)| text.strip_prefix(':') == Some(name)).map(|each| each.0.clone()),
        );
        for ((old_name, new_name, mut text), row) in kept.into_iter().zip(rows) {
            let name = variable_name(new_name);
            let is_free = followers.contains(&name) || path_param(&self.spec.params, &name).is_none();
            if text.strip_prefix(':') == Some(&old_name) && is_free {
                text = format!(":{name}");
                if let Some(at) = row {
                    self.spec.params[at].name = name;
                }
            }
            self.values.insert(new_name.clone(), text);
        }
    }

    /// Keeps the value of a parameter that the path no longer has as a query param, which is sent only if the operation
    /// takes it there. A value that import wrote is dropped otherwise.
    fn move_to_query(&mut self, name: &str, text: String, new: Described, notes: &mut MergeNotes) {
        let value = self.row_of(&text).map_or(text, |at| self.spec.params.remove(at).value);
        let is_taken = new.operation.parameters_in(ParameterLocation::Query).any(|parameter| parameter.name == name);
        let sample = self.samples.old.as_ref().and_then(|old| path_param(&old.params, &variable_name(name)));
        if is_taken {
            let (query, fragment) = self.rest.split_at(self.rest.len() - WrittenUrl::split(self.rest).fragment.len());
            *self.rest = parts::with_query(query, &format!("{name}={value}")) + fragment;
        } else if self.samples.are_in_request && sample.is_some_and(|sample| sample.value == value) {
            return;
        } else {
            let message = format!("the path no longer has the parameter `{name}`, whose value is kept here, disabled");
            notes.review(ReviewPlace::Row(ParameterLocation::Query, name.to_owned()), message);
        }
        self.spec.params.push(parts::param(Entry { enabled: is_taken, ..Entry::new(name, value) }, ParamKind::Query));
    }

    fn fill(&mut self, segment: &Segment) -> String {
        let is_whole = segment.is_one_parameter();
        segment.fill(|name| match self.values.get(name).cloned() {
            // Bruno fills `:name` only where it is a whole segment, or stands in the brackets of OData.
            Some(text) if !is_whole && !segment.is_odata() => {
                self.row_of(&text).map_or(text, |at| self.spec.params.remove(at).value)
            }
            Some(text) => text,
            None => self.add_parameter(name, is_whole),
        })
    }

    /// Adds a parameter as import would, but with the value of the query param that it replaces, if there is one.
    fn add_parameter(&mut self, name: &str, is_whole: bool) -> String {
        let (own_name, from_query) = (variable_name(name), self.take_from_query(name));
        if !is_whole {
            let sample = self.samples.new.vars.req.iter().find(|variable| variable.name == own_name);
            if from_query.is_none() && self.spec.vars.req.iter().all(|variable| variable.name != own_name) {
                self.spec.vars.req.extend(sample.cloned());
            }
            return from_query.unwrap_or_else(|| placeholder(&own_name));
        }
        if let Some(sample) = path_param(&self.samples.new.params, &own_name) {
            let value = from_query.unwrap_or_else(|| sample.value.clone());
            if path_param(&self.spec.params, &own_name).is_some() {
                return value;
            }
            self.spec.params.push(Param { value, ..sample.clone() });
        }
        format!(":{own_name}")
    }

    fn take_from_query(&mut self, name: &str) -> Option<String> {
        let is_named = |row: &Param| !row.is_path_param() && row.name == name;
        if self.samples.new.params.iter().any(is_named) {
            return None;
        }
        let url = WrittenUrl::split(self.rest);
        let mut pieces = Vec::from_iter(url.query.split('&'));
        let at = pieces.iter().position(|piece| piece.split_once('=').is_some_and(|(own, _)| own == name))?;
        let value = pieces.remove(at)[name.len() + 1..].to_owned();
        *self.rest = parts::with_query("", &pieces.join("&")) + url.fragment;
        self.spec.params.retain(|row| !(is_named(row) && row.value == value));
        Some(value)
    }

    /// Returns the index of the path param that `text` names, if it is of the form `:name`.
    fn row_of(&self, text: &str) -> Option<usize> {
        let name = text.strip_prefix(':')?;
        self.spec.params.iter().position(|row| row.is_path_param() && row.name == name)
    }
}

pub fn path_param<'a>(params: &'a [Param], name: &str) -> Option<&'a Param> {
    params.iter().find(|row| row.is_path_param() && row.name == name)
}
