//! Chooses requests by their tags, for a run and for a bulk edit alike.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::model::{Request, Root};
use crate::workspace::disk::parsed_file::Saved;

/// Returns a request's own tags and then those of its folders, each once.
pub fn with_inherited_tags(request: &Request, folders: &[Arc<Saved<Root>>]) -> Vec<String> {
    let inherited = folders.iter().flat_map(|folder| &folder.value.meta).flat_map(|meta| &meta.tags);
    let tags: IndexSet<_> = request.tags.iter().chain(inherited).collect();
    tags.into_iter().cloned().collect()
}

/// A request needs one of the `wanted` tags, unless there are none, and may have none of the `excluded`.
pub fn has_wanted_tags(tags: &[String], wanted: &[String], excluded: &[String]) -> bool {
    let has_any = |listed: &[String]| listed.iter().any(|tag| tags.contains(tag));
    (wanted.is_empty() || has_any(wanted)) && !has_any(excluded)
}
