//! Reads the scripts and the modules that they require, to find their faults and the variables that they set.

use std::collections::{HashMap, HashSet};

use super::computed::{Effects, Source};
use super::finding::{Findings, Rule};
use super::globals::GlobalNames;
use super::subject::Subject;
use super::targets::Targets;
use crate::error::Code;
use crate::javascript::{Call, CodeOrigin, Outline, Pattern, Text, folder_of, is_postman_module, required_paths};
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

impl SetByScripts<'_> {
    /// Returns the computed names that say something about the name. One that could be any name is left out.
    pub fn narrow_patterns(&self) -> HashSet<&Pattern> {
        let patterns = self.effects.values().flat_map(|effects| &effects.computed).map(|(pattern, _)| pattern);
        patterns.filter(|pattern| **pattern != Pattern::ANY).collect()
    }
}

pub(super) fn check<'a>(subject: Subject<'a>, findings: &mut Findings) -> SetByScripts<'a> {
    let (globals, set, pending_modules, existing_modules) = Default::default();
    let mut reader =
        Reader { subject, targets: Targets::new(subject), globals, set, pending_modules, existing_modules, findings };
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
    existing_modules: HashMap<String, bool>,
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
        let Some((path, code)) = collection.find_module(&required) else { return };
        if !is_postman_module(&code) {
            let file = collection.path_from_workspace(&path);
            self.read(
                Source::Module(required),
                &code,
                Position { file: &file, first_line: 1, folder: folder_of(&path) },
            );
        }
    }

    fn read(&mut self, source: Source<'a>, code: &str, position: Position<'_>) {
        let origin = if matches!(source, Source::Module(_)) { CodeOrigin::Module } else { CodeOrigin::Script };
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
            Err(error) if origin == CodeOrigin::Module => {
                self.findings.add(Rule::ScriptSyntax, position.file, error.line, error.message);
            }
            // The engine checks a script's syntax, and code that does not parse sets nothing.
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
            ("require", argument) => {
                let paths = required_paths(call, position.folder);
                let is_open = matches!(argument, Text::Computed(patterns) if patterns.iter().any(|pattern| pattern.exact_text().is_none()));
                // A module that cannot be told from the call may set anything.
                if is_open && !paths.iter().any(|path| self.has_module(path)) {
                    effects.computed.push((Pattern::ANY, format!("{}:{line}", position.file)));
                }
                effects.modules.extend(paths.iter().cloned());
                self.pending_modules.extend(paths);
            }
            ("bru.runRequest", Text::Literal { value, .. }) => effects.requests.extend(self.targets.item(value)),
            _ => {}
        }
    }

    fn has_module(&mut self, required: &str) -> bool {
        let find = || self.subject.collection.find_module(required).is_some();
        *self.existing_modules.entry(required.to_owned()).or_insert_with(find)
    }
}
