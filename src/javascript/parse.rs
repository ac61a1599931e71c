//! Parses a script, and resolves each name in it to its declaration.

use std::collections::HashSet;
use std::ops::Range;
use std::thread;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::IdentifierReference;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{AstNode, NodeId, Semantic, SemanticBuilder, SymbolId};
use oxc_span::SourceType;

use super::nesting;
use crate::error::{Code, Error, Result};
use crate::model::{LineIndex, limits};

/// Every thread has this much stack to spare. A script that may need more is read on a thread of its own.
const SPARE_STACK: usize = 768 << 10;

/// A script that parsed. Its spans are byte offsets into the source.
pub struct Script<'a> {
    /// This holds the scopes, the references and every node with its parent.
    pub semantic: Semantic<'a>,
    /// These names are given another value after their declaration.
    pub(super) reassigned: HashSet<SymbolId>,
}

impl<'a> Script<'a> {
    /// Returns the nodes around a node, the innermost first. Real code never reaches the limit.
    pub fn enclosing(&self, node: NodeId) -> impl Iterator<Item = &AstNode<'a>> {
        self.semantic.nodes().ancestors(node).take(200)
    }

    /// Returns whether no scope of the script declares the name.
    pub fn is_global(&self, name: &IdentifierReference<'_>) -> bool {
        self.semantic.scoping().get_reference(name.reference_id()).symbol_id().is_none()
    }

    /// Finds the syntax errors that the parser leaves, such as a stray `break`, an `import` or a name declared twice.
    pub fn check_as_function_body(&self) -> Result<()> {
        let allocator = Allocator::default();
        // The semicolon keeps a "use strict" in the script from taking effect.
        let function = format!("async function script() {{;{}\n}}", self.semantic.source_text());
        let parsed = Parser::new(&allocator, &function, SourceType::script()).parse();
        let checked = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program);
        match parsed.diagnostics.first().or(checked.diagnostics.first()) {
            Some(fault) => {
                Err(syntax_error(&fault.message, &function, fault.labels.last().map(|label| label.offset())))
            }
            None => Ok(()),
        }
    }

    pub(super) fn is_in_try(&self, node: NodeId) -> bool {
        let nodes = self.semantic.nodes();
        self.enclosing(node).any(|outer| match (outer.kind(), nodes.parent_kind(outer.id())) {
            (AstKind::BlockStatement(block), AstKind::TryStatement(statement)) => statement.block.span == block.span,
            _ => false,
        })
    }
}

/// Parses a script and calls `read` with it, on a stack that is large enough to walk its tree by recursion.
///
/// As in a sandbox, `await` and `return` may stand at the top level. A syntax error is a `ParseError` with its line in
/// the script. A script that is too long or nested too deeply is `TooLarge`.
pub fn parse<T: Send>(source: &str, read: impl for<'a> FnOnce(&Script<'a>) -> T + Send) -> Result<T> {
    if source.len() > limits::SCRIPT_BYTES {
        return Err(Error::new(Code::TooLarge, "the script is longer than 1 MiB"));
    }
    if nesting::has_too_many_open_brackets(source) {
        return Err(too_deep());
    }
    let needed = nesting::stack_needed(source);
    if needed <= SPARE_STACK {
        return parse_on_this_thread(source, read);
    }
    // The system gives memory only to the part of a stack that is used.
    let builder = thread::Builder::new().stack_size(needed + SPARE_STACK);
    thread::scope(|scope| match builder.spawn_scoped(scope, || parse_on_this_thread(source, read)) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(cause) => Err(Error::new(Code::TooLarge, format!("the script is too long to read here: {cause}"))),
    })
}

/// Returns the spans of a script's comments in their order, and none if it cannot be read.
pub fn comments(source: &str) -> Vec<Range<usize>> {
    let spans = parse(source, |script| Vec::from_iter(script.semantic.comments().iter().map(|comment| comment.span)));
    spans.unwrap_or_default().into_iter().map(|span| span.start as usize..span.end as usize).collect()
}

fn parse_on_this_thread<T>(source: &str, read: impl for<'a> FnOnce(&Script<'a>) -> T) -> Result<T> {
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    // Only a module may `await` at its top level. The parser does not hold it to the rules of strict mode.
    let parsed = Parser::new(&allocator, source, SourceType::mjs()).with_options(options).parse();
    if let Some(fault) = parsed.diagnostics.first() {
        return Err(syntax_error(&fault.message, source, fault.labels.first().map(|label| label.offset())));
    }
    let program = &parsed.program;
    if nesting::is_too_deep(program) {
        return Err(too_deep());
    }
    let semantic = SemanticBuilder::new().with_build_nodes(true).build(program).semantic;
    let scoping = semantic.scoping();
    let is_reassigned =
        |symbol: &SymbolId| scoping.symbol_is_mutated(*symbol) || !scoping.symbol_redeclarations(*symbol).is_empty();
    let reassigned = scoping.symbol_ids().filter(is_reassigned).collect();
    Ok(read(&Script { semantic, reassigned }))
}

fn syntax_error(message: &str, source: &str, offset: Option<u32>) -> Error {
    Error::new(Code::ParseError, message).at_line(LineIndex::new(source).line_at(offset.unwrap_or(0) as usize))
}

fn too_deep() -> Error {
    Error::new(Code::TooLarge, "the script is nested too deeply to be read")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(source: &str) -> Option<(Code, Option<u32>)> {
        parse(source, |_| ()).err().map(|error| (error.code, error.line))
    }

    #[test]
    fn a_script_may_await_and_return_and_need_not_be_strict() {
        assert_eq!(fault("await (f());\nwith (a) { b = 010 }\nvar public = 1;\nreturn;"), None);
        assert_eq!(fault("f();\nconst = 1;"), Some((Code::ParseError, Some(2))));
    }

    #[test]
    fn no_kind_of_nesting_overflows_the_stack() {
        for level in ["(", "[", "(/*)*/", "[/*]*/", "{/*}*/", "`${/*}*/", "!", "a=", "a=>", "a?a:", "new ", "do ", "a+"]
        {
            for depth in [50, 90, 350, 20_000] {
                let _ = fault(&format!("{}a", level.repeat(depth)));
            }
            assert!(fault(&format!("{}a", level.repeat(20_000))).is_some(), "{level}");
        }
        assert_eq!(fault(&format!("{}a{}", "(".repeat(400), ")".repeat(400))), None);
    }
}
