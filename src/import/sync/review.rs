//! Lists the lines of a request, its folders and its collection that rely on a response as it no longer is.

use super::field_lines::FieldLines;
use super::report::Review;
use crate::javascript::{Read, Step, find_response_reads};
use crate::model::{Field, Request, Root, ScriptSlot, Vars};
use crate::openapi::{Described, Direction, ResponseSpec, Schema};
use crate::workspace::Saved;

const SLOTS: [ScriptSlot; 2] = [ScriptSlot::PostResponse, ScriptSlot::Tests];

/// The responses of an operation, before and after.
pub struct Responses<'a> {
    pub old: Described<'a>,
    pub new: Described<'a>,
    pub is_breaking: bool,
}

/// A script or an expression, with the field of the file that holds it.
type Code<'a> = (Field, &'a str);

impl Responses<'_> {
    pub fn review_request(&self, saved: &Saved<Request>, text: &str) -> Vec<Review> {
        let spec = &saved.value.request;
        let assertions = || spec.assertions.iter().enumerate().filter(|(_, assertion)| assertion.enabled);
        let expressions = assertions().map(|(at, assertion)| (Field::Assertion(at), assertion.name.as_str()));
        let scripts = SLOTS.map(|slot| (Field::Script(slot), spec.script_in(slot)));
        let mut review = self.review(saved, text, expressions.chain(variables(&spec.vars)).chain(scripts));
        for (at, assertion) in assertions().filter(|(_, assertion)| assertion.name.trim() == "res.status") {
            if let Some(status) = self.unlisted_status(&assertion.value) {
                let message = format!("expects the status {status}, which the operation no longer lists");
                let line = saved.lines.of(Field::Assertion(at)).unwrap_or(1);
                review.push(Review { file: saved.file.clone(), line, message });
            }
        }
        review
    }

    /// Reviews what a folder or a collection passes on to its requests.
    pub fn review_inherited(&self, saved: &Saved<Root>, text: &str) -> Vec<Review> {
        let shared = &saved.value.request;
        let scripts = SLOTS.map(|slot| (Field::Script(slot), shared.script_in(slot)));
        self.review(saved, text, variables(&shared.vars).chain(scripts))
    }

    /// `text` is that of the whole file.
    fn review<'c, T>(&self, saved: &Saved<T>, text: &str, code: impl Iterator<Item = Code<'c>>) -> Vec<Review> {
        let mut review = Vec::new();
        for (field, source) in code.filter(|(_, source)| self.is_breaking && source.contains("res")) {
            let lines = FieldLines::new(saved, text, field, source);
            let mut add = |line, message| review.push(Review { file: saved.file.clone(), line, message });
            let reads = find_response_reads(source).unwrap_or_else(|error| {
                add(lines.first_line, format!("the response changed, and this code cannot be read: {}", error.message));
                Vec::new()
            });
            for Read { path, offset, is_certain } in reads.iter().filter(|read| self.is_lost(&read.path)) {
                let verb = if *is_certain { "reads" } else { "may read" };
                add(lines.line_at(*offset), format!("{verb} `{}`, which the response no longer has", shown(path)));
            }
        }
        review
    }

    /// Returns whether the path's last key is the first of its keys that is gone.
    fn is_lost(&self, path: &[Step]) -> bool {
        let is_success = |response: &ResponseSpec| response.status.class() == Some(2);
        let is_gone = |path: &[Step]| {
            // Code that reads a property of a successful response gains nothing from an error that still has it.
            let groups: [&dyn Fn(&ResponseSpec) -> bool; 2] = [&is_success, &|_| true];
            groups.into_iter().any(|group| has_path(self.old, group, path) && !has_path(self.new, group, path))
        };
        let previous_key = path[..path.len() - 1].iter().rposition(|step| matches!(step, Step::Key(_)));
        is_gone(path) && previous_key.is_none_or(|at| !is_gone(&path[..=at]))
    }

    /// Returns the status of an assertion such as `eq 200`, if only the old version lists it.
    fn unlisted_status(&self, test: &str) -> Option<u16> {
        let code = test.trim().trim_start_matches("eq").trim().parse().ok()?;
        let lists = |version: Described| version.operation.listed_response(code).is_some();
        if lists(self.old) && !lists(self.new) { Some(code) } else { None }
    }
}

fn variables(vars: &Vars) -> impl Iterator<Item = Code<'_>> {
    let enabled = vars.res.iter().enumerate().filter(|(_, variable)| variable.enabled);
    enabled.filter_map(|(at, variable)| Some((Field::PostResponseVariable(at), variable.value.as_str()?)))
}

fn has_path(version: Described, is_in_group: &dyn Fn(&ResponseSpec) -> bool, path: &[Step]) -> bool {
    let mut responses = version.operation.responses.iter().filter(|response| is_in_group(response));
    responses.any(|response| {
        let body = version.schema_of(&response.content).with_all_branches();
        let Some((last, way)) = path.split_last() else { return true };
        // A key on the way that names no property is one of a map.
        let parent = way.iter().try_fold(body, |schema, step| take_step(&schema, step).or_else(|| map_value(&schema)));
        parent.and_then(|schema| take_step(&schema, last)).is_some()
    })
}

fn take_step<'a>(schema: &Schema<'a>, step: &Step) -> Option<Schema<'a>> {
    let inner = match step {
        Step::Key(key) if schema.has_property(key) => schema.property(key),
        Step::Item | Step::ItemOrSelf if !schema.get("items").is_null() => schema.items(),
        Step::ItemOrSelf => schema.clone(),
        Step::Item => map_value(schema)?,
        Step::Key(_) => return None,
    };
    if inner.is_hidden(Direction::Response) { None } else { Some(inner) }
}

fn map_value<'a>(schema: &Schema<'a>) -> Option<Schema<'a>> {
    let values = schema.get("additionalProperties");
    values.is_object().then(|| schema.inner(values))
}

fn shown(path: &[Step]) -> String {
    let pieces = path.iter().map(|step| match step {
        Step::Key(key) => format!(".{key}"),
        Step::Item => "[]".to_owned(),
        Step::ItemOrSelf => String::new(),
    });
    String::from_iter(pieces).trim_start_matches('.').to_owned()
}
