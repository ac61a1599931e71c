//! Finds the expressions that a declared name stands for.

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, CallExpression, Expression, IdentifierReference};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;

use super::Script;

/// A name with more values than this counts as unknown, which keeps the work for one name constant.
const MAX_VALUES: usize = 64;

/// The declaration of a name.
pub(super) enum Binding<'a> {
    /// No scope of the script declares the name.
    Global,
    /// The name holds one of `values`, or the property at `keys` of one if it comes from a destructuring pattern.
    Known {
        values: Vec<&'a Expression<'a>>,
        keys: Vec<String>,
    },
    /// The name is a parameter of a function whose callers are not known.
    Parameter,
    Unknown,
}

impl<'a> Script<'a> {
    pub(super) fn binding(&self, name: &IdentifierReference<'a>) -> Binding<'a> {
        let scoping = self.semantic.scoping();
        let Some(symbol) = scoping.get_reference(name.reference_id()).symbol_id() else { return Binding::Global };
        let nodes = self.semantic.nodes();
        let declaration = scoping.symbol_declaration(symbol);
        let (values, pattern) = match nodes.kind(declaration) {
            _ if self.reassigned.contains(&symbol) => return Binding::Unknown,
            AstKind::VariableDeclarator(declarator) => match &declarator.init {
                Some(value) => (Some(vec![value]), &declarator.id),
                None => (self.loop_values(declaration), &declarator.id),
            },
            AstKind::FormalParameter(parameter) => match self.arguments_for(declaration) {
                Some(values) => (Some(values), &parameter.pattern),
                None => return Binding::Parameter,
            },
            _ => return Binding::Unknown,
        };
        match (values, keys_to(pattern, symbol)) {
            (Some(values), Some(keys)) => Binding::Known { values, keys },
            _ => Binding::Unknown,
        }
    }

    /// Returns the values of the variable in `for (const name of [a, b])`.
    fn loop_values(&self, declarator: NodeId) -> Option<Vec<&'a Expression<'a>>> {
        match self.semantic.nodes().ancestor_kinds(declarator).nth(1)? {
            AstKind::ForOfStatement(statement) => elements(&statement.right),
            _ => None,
        }
    }

    /// Returns what each caller passes for a parameter, if the script itself makes every call of the function.
    fn arguments_for(&self, parameter: NodeId) -> Option<Vec<&'a Expression<'a>>> {
        let nodes = self.semantic.nodes();
        let list = nodes.parent_id(parameter);
        let (AstKind::FormalParameters(parameters), span) = (nodes.kind(list), nodes.kind(parameter).span()) else {
            return None;
        };
        let position = parameters.items.iter().take(MAX_VALUES).position(|item| item.span == span)?;
        let function = nodes.parent_id(list);
        let calls = match (nodes.kind(function), nodes.parent_kind(function)) {
            (_, AstKind::VariableDeclarator(named)) => self.calls_of(named.id.get_binding_identifier()?.symbol_id())?,
            (_, AstKind::ParenthesizedExpression(_)) => vec![self.call_at(nodes.parent_id(function))?],
            (_, AstKind::CallExpression(call)) => {
                let method = call.callee.get_member_expr()?;
                let is_item = position == 0 && method.static_property_name() == Some("forEach");
                return if is_item { elements(method.object()) } else { None };
            }
            (AstKind::Function(declared), _) if declared.is_declaration() => {
                self.calls_of(declared.id.as_ref()?.symbol_id())?
            }
            _ => return None,
        };
        calls.into_iter().map(|call| call.arguments.get(position)?.as_expression()).collect()
    }

    /// Returns the calls of a function, unless it has none or is also passed on as a value.
    fn calls_of(&self, function: SymbolId) -> Option<Vec<&'a CallExpression<'a>>> {
        let scoping = self.semantic.scoping();
        if !(1..=MAX_VALUES).contains(&scoping.get_resolved_reference_ids(function).len()) {
            return None;
        }
        scoping.get_resolved_references(function).map(|reference| self.call_at(reference.node_id())).collect()
    }

    fn call_at(&self, callee: NodeId) -> Option<&'a CallExpression<'a>> {
        let nodes = self.semantic.nodes();
        match nodes.parent_kind(callee) {
            AstKind::CallExpression(call) if call.callee.span() == nodes.kind(callee).span() => Some(call),
            _ => None,
        }
    }
}

fn elements<'a>(list: &'a Expression<'a>) -> Option<Vec<&'a Expression<'a>>> {
    match list.without_parentheses() {
        Expression::ArrayExpression(list) if list.elements.len() <= MAX_VALUES => {
            list.elements.iter().map(|element| element.as_expression()).collect()
        }
        _ => None,
    }
}

/// Returns the keys that lead from the top of a pattern to a name, such as `a` and `b` for `c` in `{ a: { b: c } }`.
fn keys_to(pattern: &BindingPattern<'_>, symbol: SymbolId) -> Option<Vec<String>> {
    match pattern {
        BindingPattern::BindingIdentifier(name) => (name.symbol_id() == symbol).then(Vec::new),
        BindingPattern::ObjectPattern(object) => object.properties.iter().take(MAX_VALUES).find_map(|property| {
            let mut keys = keys_to(&property.value, symbol)?;
            keys.insert(0, property.key.static_name()?.into_owned());
            Some(keys)
        }),
        BindingPattern::AssignmentPattern(with_default) => keys_to(&with_default.left, symbol),
        BindingPattern::ArrayPattern(_) => None,
    }
}
