//! Which requests a run takes: by tag, and by whether they test anything.

use crate::run::Filter;
use crate::run::inherit::Lineage;

pub(super) fn keeps(filter: &Filter, lineage: Lineage<'_>) -> bool {
    let tags = lineage.tags();
    let has_any = |wanted: &[String]| wanted.iter().any(|tag| tags.contains(tag));
    (filter.tags.is_empty() || has_any(&filter.tags))
        && !has_any(&filter.exclude_tags)
        && (!filter.tests_only || lineage.spec().has_tests())
}
