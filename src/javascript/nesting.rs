//! Keeps deeply nested scripts from overflowing the stack. The parser recurses, and has no limit of its own.

use oxc_ast::ast::{Expression, Program, Statement};
use oxc_ast_visit::{Visit, walk};

/// The limit for open brackets. It is generous, because those in strings and comments are counted too.
const MAX_BRACKETS: usize = 500;
/// The limit for expressions and statements inside each other. Each `+` of a long sum is one level.
const MAX_DEPTH: usize = 2_000;

/// The stack that one level of recursion may take. A bracket leads through more functions than any other token.
const STACK_PER_BRACKET: usize = 8 << 10;
const STACK_PER_TOKEN: usize = 2 << 10;

pub(super) fn has_too_many_open_brackets(source: &str) -> bool {
    let mut open = 0_usize;
    source.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => open += 1,
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        open > MAX_BRACKETS
    })
}

/// Returns the most stack that reading a script can take, since each level of recursion consumes at least one token.
pub(super) fn stack_needed(source: &str) -> usize {
    let (mut bytes, mut in_word) = (0, false);
    for byte in source.bytes() {
        let continues_word = std::mem::replace(&mut in_word, byte.is_ascii_alphabetic()) && in_word;
        bytes += match byte {
            b'(' | b'[' | b'{' => STACK_PER_BRACKET,
            b')' | b']' | b'}' | b';' | b',' | b'"' | b'\'' => 0,
            _ if continues_word || byte.is_ascii_whitespace() || !byte.is_ascii() => 0,
            _ => STACK_PER_TOKEN,
        };
    }
    bytes
}

pub(super) fn is_too_deep(program: &Program<'_>) -> bool {
    let mut gauge = Gauge::default();
    gauge.visit_program(program);
    gauge.is_too_deep
}

#[derive(Default)]
struct Gauge {
    depth: usize,
    is_too_deep: bool,
}

impl Gauge {
    fn descend(&mut self, visit_children: impl FnOnce(&mut Self)) {
        self.depth += 1;
        self.is_too_deep |= self.depth > MAX_DEPTH;
        if !self.is_too_deep {
            visit_children(self);
        }
        self.depth -= 1;
    }
}

impl<'a> Visit<'a> for Gauge {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.descend(|gauge| walk::walk_expression(gauge, expression));
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.descend(|gauge| walk::walk_statement(gauge, statement));
    }
}
