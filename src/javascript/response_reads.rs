//! Finds the properties of a response's body that a script reads, also through variables, loops and callbacks.

use std::collections::HashSet;

use indexmap::IndexSet;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, AssignmentTarget, BindingPattern, CallExpression, Expression, ForStatementLeft, ObjectPropertyKind,
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};

use super::parse::{Script, parse};
use crate::error::Result;
use crate::model::limits::NESTING;

/// These methods of a list call their first argument with each item.
const ITERATES: [&str; 9] = ["forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "some", "every"];
const GIVES_ITEM: [&str; 5] = ["find", "findLast", "at", "pop", "shift"];
const GIVES_LIST: [&str; 6] = ["filter", "slice", "sort", "toSorted", "reverse", "concat"];
/// These assertions of Chai name the properties of their subject.
const NAMES_PROPERTIES: [&str; 5] = ["property", "ownProperty", "haveOwnProperty", "keys", "key"];
/// These assertions of Chai compare their subject with an object, or with a part of one.
const COMPARES: [&str; 10] =
    ["include", "includes", "contain", "contains", "equal", "equals", "eq", "eql", "eqls", "members"];
/// These functions take a value as a whole, and rely on none of its properties.
const TAKES_WHOLE: [&str; 9] = ["log", "info", "warn", "error", "debug", "stringify", "isArray", "setVar", "setEnvVar"];
/// Each value that is handed to an unknown function multiplies the possible reads.
const MAX_HANDED_ON: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    /// This is any item of a list, or any value of a map.
    Item,
    /// A query such as `res("pets.name")` enters the items of each list that it meets.
    ItemOrSelf,
}

/// The way from the body to a property, with the place in the script that names its last step.
pub struct Read {
    pub path: Vec<Step>,
    pub offset: usize,
    /// This is false if the script hands the body to a function, and reads the property of what may be that value.
    pub is_certain: bool,
}

/// What an expression evaluates to.
#[derive(Clone)]
enum Tracked {
    Postman,
    Response,
    /// This is the body before it is parsed.
    Text,
    Body(Vec<Step>),
}

pub fn find_response_reads(source: &str) -> Result<Vec<Read>> {
    parse(source, |script| {
        let mut finder =
            Finder { script, pending: Vec::new(), bound: HashSet::new(), reads: Vec::new(), calls: Vec::new() };
        for (node, own) in script.semantic.nodes().iter_enumerated() {
            let AstKind::IdentifierReference(name) = own.kind() else { continue };
            match name.name.as_str() {
                "res" if script.is_global(name) => {
                    finder.pending.push((node, Tracked::Response));
                }
                // A script that was imported from Postman gets `pm` as a parameter.
                "pm" => finder.pending.push((node, Tracked::Postman)),
                "responseBody" => finder.pending.push((node, Tracked::Text)),
                _ => {}
            }
        }
        let mut reads = finder.follow_all();
        reads.extend(finder.possible_reads());
        reads
    })
}

struct Finder<'s, 'a> {
    script: &'s Script<'a>,
    /// These expressions are known to hold the response or a part of it.
    pending: Vec<(NodeId, Tracked)>,
    bound: HashSet<SymbolId>,
    reads: Vec<Read>,
    /// These calls are not followed, and get the part of the body at this path as an argument.
    calls: Vec<(NodeId, Vec<Step>)>,
}

impl<'a> Finder<'_, 'a> {
    fn follow_all(&mut self) -> Vec<Read> {
        while let Some((node, value)) = self.pending.pop() {
            self.follow(node, value);
        }
        std::mem::take(&mut self.reads)
    }

    /// A value that was handed to a function may be any parameter in the script, or the call's result. A further
    /// argument may name its properties, as in `_.get(body, "name")`.
    fn possible_reads(&mut self) -> Vec<Read> {
        let (nodes, calls) = (self.script.semantic.nodes(), std::mem::take(&mut self.calls));
        if calls.is_empty() {
            return Vec::new();
        }
        for (node, _) in &calls {
            let AstKind::CallExpression(call) = nodes.kind(*node) else { continue };
            self.pending.push((*node, Tracked::Body(Vec::new())));
            for (text, span) in call.arguments.iter().skip(1).filter_map(Argument::as_expression).flat_map(strings_in) {
                self.read_path(Vec::new(), text, span);
            }
        }
        for node in nodes.iter() {
            if let AstKind::FormalParameter(parameter) = node.kind() {
                self.bind(&parameter.pattern, Tracked::Body(Vec::new()));
            }
        }
        let relative = self.follow_all();
        let starts = IndexSet::<_>::from_iter(calls.into_iter().map(|(_, path)| path));
        let from = |start: &[Step], read: &Read| Read {
            path: [start, &[Step::ItemOrSelf], &read.path].concat(),
            offset: read.offset,
            is_certain: false,
        };
        starts.iter().take(MAX_HANDED_ON).flat_map(|start| relative.iter().map(move |read| from(start, read))).collect()
    }

    /// Looks at what the code around `node` does with its value.
    fn follow(&mut self, node: NodeId, value: Tracked) {
        let nodes = self.script.semantic.nodes();
        let (span, parent) = (nodes.kind(node).span(), nodes.parent_id(node));
        match nodes.kind(parent) {
            AstKind::StaticMemberExpression(member) => match nodes.parent_kind(parent) {
                AstKind::CallExpression(call) if call.callee.span() == member.span => {
                    self.call_method(nodes.parent_id(parent), call, member.property.name.as_str(), value);
                }
                _ => self.enter(parent, &value, Step::Key(member.property.name.to_string()), member.property.span),
            },
            AstKind::ComputedMemberExpression(member) if member.object.span() == span => {
                let step = member.static_property_name().map_or(Step::Item, |name| Step::Key(name.to_string()));
                self.enter(parent, &value, step, member.expression.span());
            }
            AstKind::CallExpression(call) if call.callee.span() == span => {
                if let (Tracked::Response, Some(Argument::StringLiteral(query))) = (value, call.arguments.first()) {
                    let value = self.read_path(Vec::new(), query.value.as_str(), query.span);
                    self.pending.push((parent, value));
                }
            }
            AstKind::CallExpression(call) if call.callee_name() == Some("expect") => self.expect(parent, &value),
            AstKind::CallExpression(call) => match (value, call.callee_name()) {
                (Tracked::Text, Some("parse")) => self.pending.push((parent, Tracked::Body(Vec::new()))),
                (Tracked::Body(path), name) if !name.is_some_and(|name| TAKES_WHOLE.contains(&name)) => {
                    self.calls.push((parent, path));
                }
                _ => {}
            },
            AstKind::BinaryExpression(binary) if binary.operator.is_in() => {
                if let Expression::StringLiteral(name) = &binary.left {
                    self.step(&value, Step::Key(name.value.to_string()), name.span);
                }
            }
            AstKind::ConditionalExpression(choice) if choice.test.span() != span => self.pending.push((parent, value)),
            AstKind::SpreadElement(_) => self.pending.push((nodes.parent_id(parent), value)),
            AstKind::VariableDeclarator(declarator) => self.bind(&declarator.id, value),
            AstKind::AssignmentExpression(assignment) if assignment.right.span() == span => {
                if let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left
                    && let Some(symbol) = self.script.semantic.scoping().get_reference(name.reference_id()).symbol_id()
                {
                    self.bind_symbol(symbol, &value);
                }
            }
            AstKind::ForOfStatement(each) if each.right.span() == span => {
                if let ForStatementLeft::VariableDeclaration(declaration) = &each.left
                    && let Some(declarator) = declaration.declarations.first()
                {
                    self.bind_step(&declarator.id, &value, Step::Item, span);
                }
            }
            AstKind::ChainExpression(_)
            | AstKind::ParenthesizedExpression(_)
            | AstKind::AwaitExpression(_)
            | AstKind::LogicalExpression(_) => self.pending.push((parent, value)),
            _ => {}
        }
    }

    /// Takes one step from a value, and records it if it reads a property of the body.
    fn step(&mut self, value: &Tracked, step: Step, span: Span) -> Option<Tracked> {
        match (value, &step) {
            (Tracked::Postman, Step::Key(key)) if key == "response" => Some(Tracked::Response),
            (Tracked::Response, Step::Key(key)) if key == "body" || key == "data" => Some(Tracked::Body(Vec::new())),
            (Tracked::Body(path), _) if path.len() < NESTING => {
                let path = [&path[..], std::slice::from_ref(&step)].concat();
                if matches!(step, Step::Key(_)) {
                    self.reads.push(Read { path: path.clone(), offset: span.start as usize, is_certain: true });
                }
                Some(Tracked::Body(path))
            }
            _ => None,
        }
    }

    fn enter(&mut self, node: NodeId, value: &Tracked, step: Step, span: Span) {
        let inner = self.step(value, step, span);
        self.pending.extend(inner.map(|inner| (node, inner)));
    }

    /// Follows a path that is written as text, such as `pets[0].name`.
    fn read_path(&mut self, start: Vec<Step>, text: &str, span: Span) -> Tracked {
        let keys = text.split('.').map(|piece| piece.split('[').next().unwrap_or(piece)).filter(|key| !key.is_empty());
        let steps = keys.flat_map(|key| [Step::ItemOrSelf, Step::Key(key.to_owned())]);
        steps.fold(Tracked::Body(start), |value, step| self.step(&value, step, span).unwrap_or(value))
    }

    fn call_method(&mut self, node: NodeId, call: &CallExpression<'a>, method: &str, value: Tracked) {
        if matches!((&value, method), (Tracked::Response, "getBody" | "json")) {
            return self.pending.push((node, Tracked::Body(Vec::new())));
        }
        if matches!((&value, method), (Tracked::Response, "text")) {
            return self.pending.push((node, Tracked::Text));
        }
        if let ("hasOwnProperty", Some(Argument::StringLiteral(name))) = (method, call.arguments.first()) {
            self.step(&value, Step::Key(name.value.to_string()), name.span);
        }
        let parameters = match call.arguments.first().and_then(Argument::as_expression) {
            Some(Expression::ArrowFunctionExpression(function)) => &function.params.items[..],
            Some(Expression::FunctionExpression(function)) => &function.params.items[..],
            _ => &[],
        };
        let items = match method {
            "sort" | "toSorted" => 0..2,
            "reduce" => 1..2,
            _ if ITERATES.contains(&method) => 0..1,
            _ => 0..0,
        };
        for parameter in items.filter_map(|at| parameters.get(at)) {
            self.bind_step(&parameter.pattern, &value, Step::Item, call.span);
        }
        if GIVES_ITEM.contains(&method) {
            self.enter(node, &value, Step::Item, call.span);
        } else if GIVES_LIST.contains(&method) {
            self.pending.push((node, value));
        }
    }

    /// Reads a chain such as `expect(body).to.have.property("name")`, from the call of `expect` on.
    fn expect(&mut self, call: NodeId, value: &Tracked) {
        let Tracked::Body(path) = value else { return };
        let mut words = Vec::new();
        for outer in self.script.semantic.nodes().ancestor_kinds(call) {
            let call = match outer {
                AstKind::StaticMemberExpression(member) => {
                    words.push(member.property.name.as_str());
                    continue;
                }
                AstKind::CallExpression(call) => call,
                _ => return,
            };
            let word = if words.contains(&"not") { "" } else { words.last().copied().unwrap_or_default() };
            let mut arguments = call.arguments.iter().filter_map(Argument::as_expression);
            if COMPARES.contains(&word) {
                arguments.next().into_iter().for_each(|expected| self.read_like(value, expected));
            } else if NAMES_PROPERTIES.contains(&word) {
                // The second argument of `property` is the expected value.
                let count = if word == "keys" { call.arguments.len() } else { 1 };
                for (name, span) in arguments.take(count).flat_map(strings_in) {
                    if words.contains(&"nested") {
                        self.read_path(path.clone(), name, span);
                    } else {
                        self.step(value, Step::Key(name.to_owned()), span);
                    }
                }
                // After `property`, the chain is about that property's value.
                if word != "keys" {
                    return;
                }
            }
        }
    }

    /// Reads each key of a literal that a value is compared with.
    fn read_like(&mut self, value: &Tracked, expected: &Expression<'a>) {
        match expected {
            Expression::ObjectExpression(object) => {
                let Some(whole) = self.step(value, Step::ItemOrSelf, object.span) else { return };
                for property in &object.properties {
                    if let ObjectPropertyKind::ObjectProperty(property) = property
                        && let Some(name) = property.key.static_name()
                        && let Some(inner) = self.step(&whole, Step::Key(name.into_owned()), property.span)
                    {
                        self.read_like(&inner, &property.value);
                    }
                }
            }
            Expression::ArrayExpression(list) => {
                let Some(inner) = self.step(value, Step::Item, list.span) else { return };
                list.elements
                    .iter()
                    .filter_map(|item| item.as_expression())
                    .for_each(|item| self.read_like(&inner, item));
            }
            _ => {}
        }
    }

    fn bind(&mut self, pattern: &BindingPattern<'a>, value: Tracked) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.bind_symbol(name.symbol_id(), &value),
            BindingPattern::AssignmentPattern(with_default) => self.bind(&with_default.left, value),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let step = property.key.static_name().map_or(Step::Item, |name| Step::Key(name.into_owned()));
                    self.bind_step(&property.value, &value, step, property.span);
                }
            }
            BindingPattern::ArrayPattern(list) => {
                for element in list.elements.iter().flatten() {
                    self.bind_step(element, &value, Step::Item, list.span);
                }
            }
        }
    }

    fn bind_step(&mut self, pattern: &BindingPattern<'a>, value: &Tracked, step: Step, span: Span) {
        if let Some(inner) = self.step(value, step, span) {
            self.bind(pattern, inner);
        }
    }

    fn bind_symbol(&mut self, symbol: SymbolId, value: &Tracked) {
        if self.bound.insert(symbol) {
            let uses = self.script.semantic.symbol_references(symbol).filter(|reference| reference.is_read());
            self.pending.extend(uses.map(|reference| (reference.node_id(), value.clone())));
        }
    }
}

/// Returns a string literal, or those of a list.
fn strings_in<'e>(expression: &'e Expression<'_>) -> Vec<(&'e str, Span)> {
    match expression {
        Expression::StringLiteral(text) => vec![(text.value.as_str(), text.span)],
        Expression::ArrayExpression(list) => {
            list.elements.iter().filter_map(|item| item.as_expression()).flat_map(strings_in).collect()
        }
        _ => Vec::new(),
    }
}
