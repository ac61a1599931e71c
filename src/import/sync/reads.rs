//! Finds the properties of a response's body that a script reads, also through variables, loops and callbacks.

use std::collections::HashSet;

use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, AssignmentTarget, BindingPattern, CallExpression, Expression, ForStatementLeft};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};

use crate::error::Result;
use crate::javascript::{self, Script};
use crate::model::limits::NESTING;

/// These methods of a list call their first argument with each item.
const ITERATES: [&str; 9] = ["forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "some", "every"];
const GIVES_ITEM: [&str; 5] = ["find", "findLast", "at", "pop", "shift"];
const GIVES_LIST: [&str; 6] = ["filter", "slice", "sort", "toSorted", "reverse", "concat"];
/// These assertions of Chai name the properties of their subject.
const NAMES_PROPERTIES: [&str; 5] = ["property", "ownProperty", "haveOwnProperty", "keys", "key"];

#[derive(Clone, Debug, PartialEq, Eq)]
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
}

/// What an expression evaluates to.
#[derive(Clone)]
enum Held {
    Postman,
    Response,
    Body(Vec<Step>),
}

pub fn find_reads(source: &str) -> Result<Vec<Read>> {
    javascript::parse(source, |script| {
        let mut finder = Finder { script, pending: Vec::new(), bound: HashSet::new(), reads: Vec::new() };
        let scoping = script.semantic.scoping();
        for (node, own) in script.semantic.nodes().iter_enumerated() {
            let AstKind::IdentifierReference(name) = own.kind() else { continue };
            match name.name.as_str() {
                "res" if scoping.get_reference(name.reference_id()).symbol_id().is_none() => {
                    finder.pending.push((node, Held::Response));
                }
                // A script that was imported from Postman gets `pm` as a parameter.
                "pm" => finder.pending.push((node, Held::Postman)),
                _ => {}
            }
        }
        while let Some((node, held)) = finder.pending.pop() {
            finder.follow(node, held);
        }
        finder.reads
    })
}

struct Finder<'s, 'a> {
    script: &'s Script<'a>,
    /// These expressions are known to hold the response or a part of it.
    pending: Vec<(NodeId, Held)>,
    bound: HashSet<SymbolId>,
    reads: Vec<Read>,
}

impl<'a> Finder<'_, 'a> {
    /// Looks at what the code around `node` does with its value.
    fn follow(&mut self, node: NodeId, held: Held) {
        let nodes = self.script.semantic.nodes();
        let (span, parent) = (nodes.kind(node).span(), nodes.parent_id(node));
        match nodes.kind(parent) {
            AstKind::StaticMemberExpression(member) => match nodes.parent_kind(parent) {
                AstKind::CallExpression(call) if call.callee.span() == member.span => {
                    self.call_method(nodes.parent_id(parent), call, member.property.name.as_str(), held);
                }
                _ => self.enter(parent, &held, Step::Key(member.property.name.to_string()), member.property.span),
            },
            AstKind::ComputedMemberExpression(member) if member.object.span() == span => {
                let step = member.static_property_name().map_or(Step::Item, |name| Step::Key(name.to_string()));
                self.enter(parent, &held, step, member.expression.span());
            }
            AstKind::CallExpression(call) if call.callee.span() == span => {
                if let (Held::Response, Some(Argument::StringLiteral(query))) = (held, call.arguments.first()) {
                    let held = self.read_path(Vec::new(), query.value.as_str(), query.span);
                    self.pending.push((parent, held));
                }
            }
            AstKind::CallExpression(call) if call.callee_name() == Some("expect") => self.expect(parent, &held),
            AstKind::VariableDeclarator(declarator) => self.bind(&declarator.id, held),
            AstKind::AssignmentExpression(assignment) if assignment.right.span() == span => {
                if let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left
                    && let Some(symbol) = self.script.semantic.scoping().get_reference(name.reference_id()).symbol_id()
                {
                    self.bind_symbol(symbol, &held);
                }
            }
            AstKind::ForOfStatement(each) if each.right.span() == span => {
                if let ForStatementLeft::VariableDeclaration(declaration) = &each.left
                    && let Some(declarator) = declaration.declarations.first()
                {
                    self.bind_step(&declarator.id, &held, Step::Item, span);
                }
            }
            AstKind::ChainExpression(_)
            | AstKind::ParenthesizedExpression(_)
            | AstKind::AwaitExpression(_)
            | AstKind::LogicalExpression(_) => self.pending.push((parent, held)),
            _ => {}
        }
    }

    /// Takes one step from a value, and records it if it reads a property of the body.
    fn step(&mut self, held: &Held, step: Step, span: Span) -> Option<Held> {
        match (held, &step) {
            (Held::Postman, Step::Key(key)) if key == "response" => Some(Held::Response),
            (Held::Response, Step::Key(key)) if key == "body" || key == "data" => Some(Held::Body(Vec::new())),
            (Held::Body(path), _) if path.len() < NESTING => {
                let path = [&path[..], std::slice::from_ref(&step)].concat();
                if matches!(step, Step::Key(_)) {
                    self.reads.push(Read { path: path.clone(), offset: span.start as usize });
                }
                Some(Held::Body(path))
            }
            _ => None,
        }
    }

    fn enter(&mut self, node: NodeId, held: &Held, step: Step, span: Span) {
        let inner = self.step(held, step, span);
        self.pending.extend(inner.map(|inner| (node, inner)));
    }

    /// Follows a path that is written as text, such as `pets[0].name`.
    fn read_path(&mut self, start: Vec<Step>, text: &str, span: Span) -> Held {
        let keys = text.split('.').map(|piece| piece.split('[').next().unwrap_or(piece)).filter(|key| !key.is_empty());
        let steps = keys.flat_map(|key| [Step::ItemOrSelf, Step::Key(key.to_owned())]);
        steps.fold(Held::Body(start), |held, step| self.step(&held, step, span).unwrap_or(held))
    }

    fn call_method(&mut self, node: NodeId, call: &CallExpression<'a>, method: &str, held: Held) {
        if matches!((&held, method), (Held::Response, "getBody" | "json")) {
            return self.pending.push((node, Held::Body(Vec::new())));
        }
        if let ("hasOwnProperty", Some(Argument::StringLiteral(name))) = (method, call.arguments.first()) {
            self.step(&held, Step::Key(name.value.to_string()), name.span);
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
            self.bind_step(&parameter.pattern, &held, Step::Item, call.span);
        }
        if GIVES_ITEM.contains(&method) {
            self.enter(node, &held, Step::Item, call.span);
        } else if GIVES_LIST.contains(&method) {
            self.pending.push((node, held));
        }
    }

    /// Reads a chain such as `expect(body).to.have.property("name")`, from the call of `expect` on.
    fn expect(&mut self, call: NodeId, held: &Held) {
        let Held::Body(path) = held else { return };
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
            let names_properties = words.last().is_some_and(|word| NAMES_PROPERTIES.contains(word));
            if !names_properties || words.contains(&"not") {
                continue;
            }
            // The second argument of `property` is the expected value.
            let count = if words.last() == Some(&"keys") { call.arguments.len() } else { 1 };
            for argument in call.arguments.iter().take(count) {
                match argument {
                    Argument::StringLiteral(name) if words.contains(&"nested") => {
                        self.read_path(path.clone(), name.value.as_str(), name.span);
                    }
                    Argument::StringLiteral(name) => {
                        drop(self.step(held, Step::Key(name.value.to_string()), name.span))
                    }
                    _ => {}
                }
            }
            return;
        }
    }

    fn bind(&mut self, pattern: &BindingPattern<'a>, held: Held) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.bind_symbol(name.symbol_id(), &held),
            BindingPattern::AssignmentPattern(with_default) => self.bind(&with_default.left, held),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let step = property.key.static_name().map_or(Step::Item, |name| Step::Key(name.into_owned()));
                    self.bind_step(&property.value, &held, step, property.span);
                }
            }
            BindingPattern::ArrayPattern(list) => {
                for element in list.elements.iter().flatten() {
                    self.bind_step(element, &held, Step::Item, list.span);
                }
            }
        }
    }

    fn bind_step(&mut self, pattern: &BindingPattern<'a>, held: &Held, step: Step, span: Span) {
        if let Some(inner) = self.step(held, step, span) {
            self.bind(pattern, inner);
        }
    }

    fn bind_symbol(&mut self, symbol: SymbolId, held: &Held) {
        if self.bound.insert(symbol) {
            let uses = self.script.semantic.symbol_references(symbol).filter(|reference| reference.is_read());
            self.pending.extend(uses.map(|reference| (reference.node_id(), held.clone())));
        }
    }
}
