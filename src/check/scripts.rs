//! Reads the scripts and the modules that they require, to find their faults and the variables that they set.

use std::collections::{HashMap, HashSet};

use super::computed::{Effects, Source};
use super::finding::{Findings, Rule};
use super::globals::GlobalNames;
use super::subject::Subject;
use super::targets::Targets;
use crate::error::Code;
use crate::javascript::{Call, Origin, Outline, Pattern, Text, is_postman_module};
use crate::model::LineIndex;

const STRAY_EXPECT: &str =
    "this `expect` is outside `test`, so it is not recorded; wrap it in `test(\"name\", () => { … })`";

/// The variables that a collection's scripts set.
#[derive(Default)]
pub(super) struct SetByScripts<'a> {
    /// These names are written out in a setter.
    pub names: HashSet<String>,
    pub effects: HashMap<Source<'a>, Effects<'a>>,
}

pub(super) fn check<'a>(subject: Subject<'a>, findings: &mut Findings) -> SetByScripts<'a> {
    let (globals, set, pending_modules) = Default::default();
    let mut reader = Reader { subject, targets: Targets::new(subject), globals, set, pending_modules, findings };
    for file in subject.files {
        for &(slot, code) in &file.scripts {
            let first_line = file.line_in_script(slot, 1);
            reader.read(Source::Script(file.name, slot), code, Position { file: file.name, first_line, folder: "" });
        }
    }
    let mut read_modules = HashSet::new();
    while let Some(path) = reader.pending_modules.pop() {
        if read_modules.insert(path.clone()) {
            reader.read_module(path);
        }
    }
    reader.globals.report(reader.findings);
    reader.set
}

struct Reader<'a, 'f> {
    subject: Subject<'a>,
    targets: Targets<'a>,
    globals: GlobalNames,
    set: SetByScripts<'a>,
    pending_modules: Vec<String>,
    findings: &'f mut Findings,
}

/// Where some code is written.
#[derive(Clone, Copy)]
struct Position<'p> {
    file: &'p str,
    first_line: u32,
    /// The code's `require` resolves a path from this folder of the collection.
    folder: &'p str,
}

impl<'a> Reader<'a, '_> {
    fn read_module(&mut self, required: String) {
        let collection = self.subject.collection;
        let is_complete = required.ends_with(".js") || required.ends_with(".cjs");
        let endings: &[&str] = if is_complete { &[""] } else { &[".js", "/index.js"] };
        for ending in endings {
            let path = format!("{required}{ending}").trim_start_matches('/').to_owned();
            if let Ok(Some(code)) = collection.read_module(&path) {
                if is_postman_module(&code) {
                    return;
                }
                let file = if collection.path == "." { path.clone() } else { format!("{}/{path}", collection.path) };
                let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
                return self.read(Source::Module(required), &code, Position { file: &file, first_line: 1, folder });
            }
        }
    }

    fn read(&mut self, source: Source<'a>, code: &str, position: Position<'_>) {
        let origin = if matches!(source, Source::Module(_)) { Origin::Module } else { Origin::Script };
        let lines = LineIndex::new(code);
        let line_at = |offset| position.first_line + lines.line_at(offset) - 1;
        let mut effects = Effects::default();
        match Outline::of(code, origin) {
            Ok(outline) => {
                for call in &outline.calls {
                    let line = line_at(call.offset);
                    self.check_call(call, position.file, line);
                    self.note_effect(call, position, line, &mut effects);
                }
                self.globals.add(outline, origin, position.file, line_at);
            }
            // Code that is too large to read may still run, and set anything.
            Err(error) if error.code == Code::TooLarge => {
                effects.computed.push((Pattern::ANY, format!("{}:{}", position.file, position.first_line)));
            }
            // The engine checks the syntax, and code that does not parse sets nothing.
            Err(_) => {}
        }
        self.set.effects.insert(source, effects);
    }

    fn check_call(&mut self, call: &Call, file: &str, line: u32) {
        let missing_target = match (call.callee.as_str(), call.first_argument.literal()) {
            _ if call.is_guess => None,
            ("bru.setNextRequest" | "bru.runner.setNextRequest", Some(name)) => self.targets.check_name(name),
            ("bru.runRequest", Some(path)) if !call.is_in_try => self.targets.check_path(path),
            _ => None,
        };
        if let Some(message) = missing_target {
            self.findings.add(Rule::MissingTarget, file, Some(line), message);
        }
        if call.callee == "expect" && call.is_top_level {
            self.findings.add(Rule::ExpectOutsideTest, file, Some(line), STRAY_EXPECT);
        }
    }

    fn note_effect(&mut self, call: &Call, position: Position<'_>, line: u32, effects: &mut Effects<'a>) {
        match (call.callee.as_str(), &call.first_argument) {
            (_, Text::Literal { value, .. }) if call.sets_variable() => {
                self.set.names.insert(value.clone());
            }
            (_, Text::Computed(patterns)) if call.sets_variable() => {
                let place = format!("{}:{line}", position.file);
                effects.computed.extend(patterns.iter().map(|pattern| (pattern.clone(), place.clone())));
            }
            ("require", Text::Literal { value, .. }) if value.starts_with('.') => {
                if let Some(path) = module_path(position.folder, value) {
                    effects.modules.push(path.clone());
                    self.pending_modules.push(path);
                }
            }
            ("bru.runRequest", Text::Literal { value, .. }) => effects.requests.extend(self.targets.item(value)),
            _ => {}
        }
    }
}

/// Returns a module's path from the collection, or `None` if it lies outside.
fn module_path(folder: &str, required: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(required.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
