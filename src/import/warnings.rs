//! Collects what an import does not carry over, as one line for each kind of loss however often it occurs.

use indexmap::IndexMap;

use crate::model::shortened_to_chars;

const MAX_KINDS: usize = 60;
const PLACES_SHOWN: usize = 3;
const MESSAGE_CHARS: usize = 300;
const PLACE_CHARS: usize = 120;

#[derive(Default)]
pub struct Warnings {
    kinds: IndexMap<String, Places>,
    unlisted: usize,
    /// This names the item that is being read or written.
    place: String,
}

#[derive(Default)]
struct Places {
    shown: Vec<String>,
    latest: String,
    count: usize,
}

impl Warnings {
    /// Sets the item that the following warnings are about. Empty text means the source as a whole.
    pub fn enter(&mut self, place: &str) {
        self.place = shortened_to_chars(place, PLACE_CHARS);
    }

    pub fn add(&mut self, message: impl AsRef<str>) {
        let place = self.place.clone();
        self.add_for(&place, message);
    }

    /// Adds `subject` to the items that `message` is about.
    pub fn add_for(&mut self, subject: &str, message: impl AsRef<str>) {
        let message = shortened_to_chars(message.as_ref(), MESSAGE_CHARS);
        let subject = shortened_to_chars(subject, PLACE_CHARS);
        if self.kinds.len() >= MAX_KINDS && !self.kinds.contains_key(&message) {
            self.unlisted += 1;
            return;
        }
        let places = self.kinds.entry(message).or_default();
        if subject.is_empty() || subject == places.latest || places.shown.contains(&subject) {
            return;
        }
        if places.shown.len() < PLACES_SHOWN {
            places.shown.push(subject.clone());
        }
        places.count += 1;
        places.latest = subject;
    }

    pub fn into_lines(self) -> Vec<String> {
        let lines = self.kinds.into_iter().map(|(message, Places { shown, count, .. })| match count - shown.len() {
            _ if shown.is_empty() => message,
            0 => format!("{message} (`{}`)", shown.join("`, `")),
            more => format!("{message} (`{}` and {more} more)", shown.join("`, `")),
        });
        lines.chain((self.unlisted > 0).then(|| format!("{} more warnings are not listed", self.unlisted))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_are_grouped_and_bounded() {
        let mut warnings = Warnings::default();
        for number in 0..100 {
            warnings.enter(&format!("r{number}"));
            warnings.add("lost");
            warnings.add("lost");
            warnings.add(format!("kind {number}"));
        }
        let lines = warnings.into_lines();
        assert_eq!(lines[..2], ["lost (`r0`, `r1`, `r2` and 97 more)", "kind 0 (`r0`)"]);
        assert_eq!(lines[MAX_KINDS..], ["41 more warnings are not listed"]);
    }
}
