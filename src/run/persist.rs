//! Saves what scripts set to the files that it belongs in.

use super::stage::Stage;
use crate::error::Result;

/// Returns warnings.
pub fn save(stage: &Stage) -> Result<Vec<String>> {
    Ok(Vec::new())
}
