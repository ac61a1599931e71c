//! Merges a table of named rows: params, headers, cookies or form fields.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::notes::{MergeNotes, ReviewPlace};
use crate::model::{Entry, Param, Part};
use crate::openapi::ParameterLocation;

pub trait Row: Clone {
    fn name(&self) -> &str;
    fn is_enabled(&self) -> bool;
    fn set_enabled(&mut self, enabled: bool);
    fn has_value_of(&self, other: &Self) -> bool;
    fn copy_value_of(&mut self, other: &Self);

    /// The table of params also holds path params, which are merged with the path.
    fn is_path_param(&self) -> bool {
        false
    }
}

macro_rules! row {
    ($Row:ty { $($more:item)* }) => {
        impl Row for $Row {
            fn name(&self) -> &str {
                &self.name
            }

            fn is_enabled(&self) -> bool {
                self.enabled
            }

            fn set_enabled(&mut self, enabled: bool) {
                self.enabled = enabled;
            }

            fn has_value_of(&self, other: &Self) -> bool {
                self.value == other.value
            }

            fn copy_value_of(&mut self, other: &Self) {
                self.value.clone_from(&other.value);
            }

            $($more)*
        }
    };
}

row!(Entry {});
row!(Part {});
row!(Param {
    fn is_path_param(&self) -> bool {
        self.is_path()
    }
});

/// The rows that import writes for one version of an operation.
pub struct Table<R> {
    rows: IndexMap<String, Vec<R>>,
    required: HashSet<String>,
}

impl<R: Row> Table<R> {
    pub fn new(
        location: ParameterLocation,
        rows: impl IntoIterator<Item = R>,
        is_required: impl Fn(&R) -> bool,
    ) -> Self {
        let mut table = Self { rows: IndexMap::new(), required: HashSet::new() };
        for row in rows.into_iter().filter(|row| !row.is_path_param()) {
            let key = location.key(row.name());
            if is_required(&row) {
                table.required.insert(key.clone());
            }
            table.rows.entry(key).or_default().push(row);
        }
        table
    }

    /// Import enables a parameter if it is required.
    pub fn of_parameters(location: ParameterLocation, rows: impl IntoIterator<Item = R>) -> Self {
        Self::new(location, rows, Row::is_enabled)
    }

    fn get(&self, key: &str) -> &[R] {
        self.rows.get(key).map_or(&[], Vec::as_slice)
    }
}

pub struct RowMerge<R> {
    pub location: ParameterLocation,
    /// Without an old version, only the required rows are added.
    pub old: Option<Table<R>>,
    pub new: Table<R>,
    /// This is false if the user wrote the rows, so that none is removed or gets another value.
    pub follows_samples: bool,
    /// The request sends these names by other means, so no row is added or enabled for them.
    pub provided: HashSet<String>,
}

impl<R: Row> RowMerge<R> {
    pub fn apply(&self, rows: &mut Vec<R>, notes: &mut MergeNotes) {
        let mut places = HashMap::<_, Vec<_>>::new();
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_path_param()) {
            places.entry(self.location.key(row.name())).or_default().push(at);
        }
        // Each of the user's rows is replaced by any number of rows, and new names go into one more slot at the end.
        let mut slots = Vec::from_iter(std::mem::take(rows).into_iter().map(|row| vec![row]));
        slots.push(Vec::new());
        let old_keys = self.old.iter().flat_map(|old| old.rows.keys());
        for key in IndexSet::<&String>::from_iter(self.new.rows.keys().chain(old_keys)) {
            let own = places.get(key).map_or(&[][..], Vec::as_slice);
            let mut named = Vec::from_iter(own.iter().flat_map(|at| std::mem::take(&mut slots[*at])));
            self.merge_name(key, &mut named, notes);
            let (mut named, last) = (named.into_iter(), own.last().copied().unwrap_or(slots.len() - 1));
            for at in own {
                slots[*at].extend(named.next());
            }
            slots[last].extend(named);
        }
        *rows = slots.concat();
    }

    /// Merges the rows that have one name.
    fn merge_name(&self, key: &str, rows: &mut Vec<R>, notes: &mut MergeNotes) {
        let (before, after) = (self.old.as_ref().map_or(&[][..], |old| old.get(key)), self.new.get(key));
        let was_required = self.old.as_ref().is_some_and(|old| old.required.contains(key));
        let is_needed = self.new.required.contains(key) && !was_required && !self.provided.contains(key);
        let was_enabled = rows.iter().any(Row::is_enabled);
        let is_untouched = self.follows_samples && !rows.is_empty() && has_same_values(rows, before);

        if after.is_empty() {
            if is_untouched && (!was_enabled || before.iter().any(Row::is_enabled)) {
                rows.clear();
            } else if let Some(row) = rows.first() {
                let message = format!("has {}, which the operation no longer takes", self.location.subject(row.name()));
                notes.review(ReviewPlace::Row(self.location, key.to_owned()), message);
            }
            return;
        }
        let is_new = self.old.is_some() && before.is_empty() && !self.provided.contains(key);
        if rows.is_empty() && (is_needed || is_new) {
            rows.extend_from_slice(after);
            rows.iter_mut().for_each(|row| row.set_enabled(is_needed));
        } else if is_untouched && !has_same_values(before, after) {
            let last = rows[rows.len() - 1].clone();
            rows.resize(after.len(), last);
            rows.iter_mut().zip(after).for_each(|(row, sample)| row.copy_value_of(sample));
            notes.edits.add(format!("the example of {} changed", self.location.subject(after[0].name())), false);
        }
        if is_needed && !was_enabled {
            let count = if is_untouched { rows.len() } else { 1 };
            rows.iter_mut().take(count).for_each(|row| row.set_enabled(true));
            let subject = self.location.subject(after[0].name());
            notes.edits.add(format!("{subject} is required, and was missing"), true);
        }
    }
}

fn has_same_values<R: Row>(rows: &[R], others: &[R]) -> bool {
    rows.len() == others.len() && rows.iter().zip(others).all(|(row, other)| row.has_value_of(other))
}
