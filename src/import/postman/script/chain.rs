//! Finds each use of a global in a script, with the members and calls that follow it.

use oxc_ast::AstKind;
use oxc_ast::ast::{CallExpression, Expression};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};

use crate::javascript::Script;

/// An expression such as `pm.expect(a).to.equal(1)`, whose first name the script does not declare.
pub struct Chain<'a> {
    /// These are the global and its members, with `()` for each call.
    pub words: Vec<&'a str>,
    pub calls: Vec<&'a CallExpression<'a>>,
    pub span: Span,
    pub node: NodeId,
    /// This is what the whole chain is a part of.
    pub parent: AstKind<'a>,
}

/// The text in `span` is replaced.
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl<'a> Chain<'a> {
    pub fn all_in(script: &Script<'a>) -> Vec<Self> {
        let nodes = script.semantic.nodes();
        let free = nodes.iter().filter_map(|node| match node.kind() {
            AstKind::IdentifierReference(name) if script.is_global(name) => {
                let (words, parent) = (vec![name.name.as_str()], nodes.parent_kind(node.id()));
                Some(Self { words, calls: Vec::new(), span: name.span, node: node.id(), parent })
            }
            _ => None,
        });
        free.map(|chain| chain.extended(script)).collect()
    }

    pub fn global(&self) -> &'a str {
        self.words[0]
    }

    /// Returns the arguments of the last call. Returns `None` if there is no call, or if an argument is spread.
    pub fn arguments(&self) -> Option<Vec<&'a Expression<'a>>> {
        self.calls.last()?.arguments.iter().map(|argument| argument.as_expression()).collect()
    }

    /// Returns the first argument of the first call, if that is a plain string.
    pub fn first_text(&self) -> Option<&'a str> {
        literal_text(self.calls.first()?.arguments.first()?.as_expression()?)
    }

    /// Returns whether nothing uses the chain's value, except perhaps the caller of an arrow function.
    pub fn is_statement(&self) -> bool {
        matches!(self.parent, AstKind::ExpressionStatement(_) | AstKind::ArrowFunctionExpression(_))
    }

    /// Replaces everything before the arguments of the first call, which the chain must have.
    pub fn with_callee(&self, callee: &str) -> Edit {
        Edit { span: self.calls[0].callee.span(), text: callee.to_owned() }
    }

    fn extended(mut self, script: &Script<'a>) -> Self {
        let nodes = script.semantic.nodes();
        loop {
            match self.parent {
                AstKind::StaticMemberExpression(member) => self.words.push(member.property.name.as_str()),
                AstKind::CallExpression(call) if call.callee.span() == self.span => {
                    self.words.push("()");
                    self.calls.push(call);
                }
                _ => return self,
            }
            (self.span, self.node) = (self.parent.span(), nodes.parent_id(self.node));
            self.parent = nodes.parent_kind(self.node);
        }
    }
}

pub fn literal_text<'a>(value: &'a Expression<'a>) -> Option<&'a str> {
    match value {
        Expression::StringLiteral(text) => Some(text.value.as_str()),
        _ => None,
    }
}
