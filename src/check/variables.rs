//! Finds placeholders that no layer and no script fills.

use std::collections::{HashMap, HashSet};

use super::computed::ComputedNames;
use super::finding::{Findings, Rule, with_hint};
use super::resolver::{Fault, LevelId, Resolver};
use super::subject::Subject;
use super::suggestions::SuggestionBudget;
use super::templates::{Template, assertion_templates, auth_templates, header_templates, request_templates};
use crate::error::suggestion;
use crate::model::{AuthMode, Field, ScriptSlot};
use crate::run::{Lineage, enabled_variables};
use crate::variables::placeholders;
use crate::workspace::Item;

const PAST_LIMIT: &str = "the requests override too many different variables, so for some of them the check did not \
    follow inherited texts or the placeholders inside values";

/// Checks the requests in run order, and returns warnings about what could not be checked.
pub(super) fn check<'a>(
    subject: Subject<'a>,
    resolver: Resolver<'a>,
    computed: ComputedNames<'a>,
    findings: &'a mut Findings,
) -> Vec<String> {
    let (folder_levels, inherited, reported, suggestions) = Default::default();
    let mut checker = Checker { resolver, computed, folder_levels, inherited, reported, suggestions, findings };
    for item in subject.items {
        checker.check_request(Lineage { collection: subject.collection, item });
    }
    let mut warnings = checker.computed.warnings();
    if checker.resolver.is_past_limit() {
        warnings.push(PAST_LIMIT.to_owned());
    }
    warnings
}

struct Checker<'a> {
    resolver: Resolver<'a>,
    computed: ComputedNames<'a>,
    folder_levels: HashMap<&'a str, LevelId>,
    /// The key is a file, with the first of its headers or with its auth.
    inherited: HashMap<(&'a str, Field), InheritedText>,
    /// These findings are kept without their hints, which can differ between the requests that inherit one text.
    reported: HashSet<(&'a str, Option<u32>, String)>,
    suggestions: SuggestionBudget,
    findings: &'a mut Findings,
}

/// An inherited text is checked once in each context, not once for each request.
struct InheritedText {
    checked_contexts: HashSet<LevelId>,
    /// These are its placeholders whose faults can differ between contexts.
    varying: Vec<Use>,
}

struct Use {
    line: Option<u32>,
    placeholder: String,
}

impl<'a> Checker<'a> {
    fn check_request(&mut self, lineage: Lineage<'a>) {
        use ScriptSlot::*;
        let (item, request, spec) = (lineage.item, &lineage.item.request, lineage.spec());
        let level = self.folder_level(item);
        let level = self.resolver.add_level(level, lineage.request_variables());

        self.computed.run(item, &[PreRequest, BeforeCallStart, BeforeMessageSend]);
        for root in lineage.roots() {
            let templates = || header_templates(&root.value.request.headers, &root.lines);
            self.check_inherited(level, (&root.file, Field::Header(0)), templates);
        }
        self.check(level, &request.file, uses(header_templates(&spec.headers, &request.lines)));
        let auth = lineage.auth();
        if spec.auth.mode == AuthMode::Inherit {
            self.check_inherited(level, (auth.file, Field::Auth), || auth_templates(auth.value, auth.line));
        } else {
            self.check(level, auth.file, uses(auth_templates(auth.value, auth.line)));
        }
        self.check(level, &request.file, uses(request_templates(spec, &request.lines)));

        self.computed.run(item, &[PostResponse, AfterMessageReceive, AfterCallEnd]);
        self.check(level, &request.file, uses(assertion_templates(spec, &request.lines)));
        self.computed.run(item, &[Tests]);
    }

    fn folder_level(&mut self, item: &'a Item) -> LevelId {
        let mut level = LevelId::OUTERMOST;
        for folder in &item.folders {
            let add = || self.resolver.add_level(level, enabled_variables(&folder.value.request.vars.req));
            level = *self.folder_levels.entry(&folder.file).or_insert_with(add);
        }
        level
    }

    fn check_inherited(&mut self, level: LevelId, key: (&'a str, Field), templates: impl FnOnce() -> Vec<Template>) {
        let first = || InheritedText { checked_contexts: HashSet::new(), varying: uses(templates()) };
        let mut text = self.inherited.remove(&key).unwrap_or_else(first);
        let is_affordable = text.checked_contexts.is_empty() || !self.resolver.is_past_limit();
        if is_affordable && text.checked_contexts.insert(self.resolver.context(level)) {
            self.resolver.charge(text.varying.len());
            text.varying = self.check(level, key.0, text.varying);
        }
        self.inherited.insert(key, text);
    }

    /// Reports the faults of each use, and returns the uses whose faults can be different at another level.
    fn check(&mut self, level: LevelId, file: &'a str, mut uses: Vec<Use>) -> Vec<Use> {
        uses.retain(|Use { line, placeholder }| {
            let outcome = self.resolver.resolve(level, placeholder);
            for fault in &outcome.faults {
                let message = message(fault, placeholder);
                if !self.computed.hides(&fault.name) && self.reported.insert((file, *line, message.clone())) {
                    let message = with_hint(&message, self.near_match(level, fault).as_deref());
                    self.findings.add(Rule::UndefinedVariable, file, *line, message);
                }
            }
            outcome.can_vary
        });
        uses
    }

    fn near_match(&mut self, level: LevelId, fault: &Fault) -> Option<String> {
        if fault.is_cycle || self.suggestions.is_spent() {
            return None;
        }
        let names = || self.resolver.levels.visible_names(level);
        let (count, hint) = (names().count(), suggestion(&fault.name, names()));
        self.suggestions.charge(count);
        hint.filter(|hint| hint.starts_with("did you mean"))
    }
}

fn uses(templates: Vec<Template>) -> Vec<Use> {
    let mut uses = Vec::new();
    for Template { mut line, text } in templates {
        let mut counted = 0;
        for found in placeholders(&text) {
            line = line.map(|line| line + text[counted..found.span.start].matches('\n').count() as u32);
            counted = found.span.start;
            uses.push(Use { line, placeholder: found.name.to_owned() });
        }
    }
    uses
}

fn message(Fault { name, is_cycle }: &Fault, placeholder: &str) -> String {
    let through = if **name == *placeholder { String::new() } else { format!(", inside {{{{{placeholder}}}}},") };
    let fault =
        if *is_cycle { "has a value that leads back to itself" } else { "is defined by no layer and no script" };
    format!("{{{{{name}}}}}{through} {fault}")
}
