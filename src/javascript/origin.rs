//! Where some code is written, which decides what names it can use.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeOrigin {
    /// The code is written in one of Bruno's files.
    Script,
    /// The code is a file that scripts can require.
    Module,
}
