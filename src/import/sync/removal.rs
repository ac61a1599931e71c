//! Lists, and deletes if asked, the requests whose operations are gone.

use indexmap::IndexMap;

use super::members::Members;
use super::report::Removed;
use super::routes::SavedUrl;
use crate::error::Result;
use crate::import::kept::RemovedOperation;
use crate::workspace::operations::requests;
use crate::workspace::{CollectionLayout, Item, Transaction};

pub fn list_removed(members: &Members, deleted: bool) -> Vec<Removed> {
    let removed = |(operation, items): (&RemovedOperation, &Vec<&Item>)| Removed {
        operation: format!("{} {}", operation.method, operation.path),
        item_pathnames: items.iter().map(|item| item.pathname.clone()).collect(),
        deleted: deleted && !items.is_empty(),
    };
    members.removed.iter().map(removed).collect()
}

/// Lists the requests that match no operation, under their own method and path.
pub fn list_unmatched(members: &Members) -> Vec<Removed> {
    let mut by_name = IndexMap::<_, Vec<_>>::new();
    for item in &members.unmatched {
        let spec = &item.request.value.request;
        let name = format!("{} /{}", spec.method.to_uppercase(), SavedUrl::parse(&spec.url).segments.join("/"));
        by_name.entry(name).or_default().push(item.pathname.clone());
    }
    by_name
        .into_iter()
        .map(|(operation, item_pathnames)| Removed { operation, item_pathnames, deleted: false })
        .collect()
}

pub fn delete(members: &Members, transaction: &mut Transaction, layout: &CollectionLayout) -> Result<()> {
    let mut items = members.removed.values().flatten();
    items.try_for_each(|item| requests::remove(transaction, &layout.item_location(&item.pathname)?))
}

/// Returns the removed operations that a later sync must still know. One whose path another operation has taken over
/// can no longer be told from that one.
pub fn still_removed(members: &Members) -> Vec<RemovedOperation> {
    let with_requests = members.removed.iter().filter(|(_, items)| !items.is_empty()).map(|(operation, _)| operation);
    let mut removed = Vec::from_iter(with_requests.filter(|each| !members.is_taken_over(each)).cloned());
    removed.sort();
    removed
}
