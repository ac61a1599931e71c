//! Text that debug output cannot show.

#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub const MIN_BYTES: usize = 16;

    pub(super) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Returns whether the secret is short enough to be guessed, or to occur in a text by chance.
    pub fn is_short(&self) -> bool {
        self.0.len() < Self::MIN_BYTES
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("********")
    }
}
