//! Finds the names that a script reads without declaring them, and the globals that it creates.

use std::collections::HashSet;
use std::ops::Range;

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, UnaryOperator};

use super::callee::global_path;
use super::{CodeOrigin, Script};

/// A name that is read, and that no scope of the script declares.
#[derive(Debug)]
pub struct FreeName {
    pub name: String,
    pub span: Range<usize>,
    /// The script expects that the name may be missing: it asks for its `typeof`, or reads it inside `try` or `with`.
    pub is_guarded: bool,
    /// The name is also a key, as in `{ name }`.
    pub is_shorthand: bool,
}

pub(super) fn free_names(script: &Script<'_>) -> Vec<FreeName> {
    let (nodes, scoping) = (script.semantic.nodes(), script.semantic.scoping());
    let (mut names, mut tested) = (Vec::new(), HashSet::new());
    for node in nodes.iter() {
        let AstKind::IdentifierReference(name) = node.kind() else { continue };
        let reference = scoping.get_reference(name.reference_id());
        if reference.symbol_id().is_some() || !reference.is_read() {
            continue;
        }
        let parent = nodes.parent_kind(node.id());
        if matches!(parent, AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Typeof) {
            tested.insert(name.name.as_str());
        }
        let is_in_with = script.enclosing(node.id()).any(|outer| matches!(outer.kind(), AstKind::WithStatement(_)));
        names.push(FreeName {
            name: name.name.to_string(),
            span: name.span.start as usize..name.span.end as usize,
            is_guarded: is_in_with || script.is_in_try(node.id()),
            is_shorthand: matches!(parent, AstKind::ObjectProperty(property) if property.shorthand),
        });
    }
    for free in &mut names {
        free.is_guarded |= tested.contains(free.name.as_str());
    }
    names
}

/// Finds `name = …` without a declaration, `globalThis.name = …`, and `Object.assign(globalThis, { name })`.
pub(super) fn created_globals<'a>(script: &Script<'a>, origin: CodeOrigin) -> Vec<String> {
    let is_global_object = |value: &Expression<'a>| {
        matches!(value, Expression::ThisExpression(_)) || global_path(script, origin, value) == Some(Vec::new())
    };
    let mut names = Vec::new();
    for node in script.semantic.nodes().iter() {
        match node.kind() {
            AstKind::IdentifierReference(name) => {
                let reference = script.semantic.scoping().get_reference(name.reference_id());
                if reference.symbol_id().is_none() && reference.is_write() {
                    names.push(name.name.to_string());
                }
            }
            AstKind::AssignmentExpression(assignment) => {
                if let Some(member) = assignment.left.as_member_expression()
                    && is_global_object(member.object())
                {
                    names.extend(member.static_property_name().map(str::to_owned));
                }
            }
            AstKind::CallExpression(call) if call.callee.is_specific_member_access("Object", "assign") => {
                let mut arguments = call.arguments.iter().filter_map(|argument| argument.as_expression());
                if arguments.next().is_some_and(is_global_object)
                    && let Some(Expression::ObjectExpression(object)) = arguments.next()
                {
                    let keys = object.properties.iter().filter_map(|field| field.as_property()?.key.static_name());
                    names.extend(keys.map(String::from));
                }
            }
            _ => {}
        }
    }
    names
}
