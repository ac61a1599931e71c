//! Edits a URL's query, and leaves the pairs that it does not touch as they were written.

use url::{Url, form_urlencoded};

/// Replaces every pair of that name.
pub fn set(url: &mut Url, name: &str, value: &str) {
    remove(url, |other| other == name);
    url.query_pairs_mut().append_pair(name, value);
}

pub fn remove(url: &mut Url, is_unwanted: impl Fn(&str) -> bool) {
    let is_kept =
        |pair: &&str| form_urlencoded::parse(pair.as_bytes()).next().is_none_or(|(name, _)| !is_unwanted(&name));
    let kept = url.query().map(|query| query.split('&').filter(is_kept).collect::<Vec<_>>().join("&"));
    url.set_query(kept.as_deref());
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pair_is_replaced_and_the_others_keep_their_spelling() {
        let mut url = "http://a.test/?flag&api%5Fkey=old&q=a%20b".parse().unwrap();
        super::set(&mut url, "api_key", "a&b");
        assert_eq!(url.query(), Some("flag&q=a%20b&api_key=a%26b"));
    }
}
