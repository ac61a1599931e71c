//! A path template such as `/pets/{id}`: its parts, the paths that fill it, and its parameters in another version.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

pub struct PathTemplate {
    pub segments: Vec<Segment>,
    pub ends_with_slash: bool,
    /// Some descriptions tell the operations of one path apart by a query, as in `/report?mode=short`.
    query: String,
}

/// A parameter lies between each two literals. `{name}.json` has the literals `` and `.json`.
#[derive(PartialEq)]
pub struct Segment {
    literals: Vec<String>,
    decoded_literals: Vec<String>,
    names: Vec<String>,
}

struct PathParameter<'a> {
    name: &'a str,
    /// This is the nearest segment before the parameter that holds none, such as `pets`.
    after: &'a str,
}

/// A rule says whether an old parameter and a new one are the same.
type Rule<'r> = &'r dyn Fn(&PathParameter, &PathParameter) -> bool;

impl PathTemplate {
    pub fn parse(template: &str) -> Self {
        // The `?` of an optional parameter, as in `{id?}`, begins no query.
        let is_end = |at: &usize| !template[at + 1..].starts_with('}');
        let end = template.match_indices(['?', '#']).map(|(at, _)| at).find(is_end).unwrap_or(template.len());
        let (path, rest) = template.split_at(end);
        let query = rest.strip_prefix('?').and_then(|query| query.split('#').next()).unwrap_or_default().to_owned();
        Self { segments: segments(path).map(Segment::parse).collect(), ends_with_slash: path.ends_with('/'), query }
    }

    /// Returns the path without the names of its parameters and without a slash at its end.
    pub fn shape(&self) -> String {
        Vec::from_iter(self.segments.iter().map(|segment| segment.literals.join("{}"))).join("/")
    }

    pub fn names(&self) -> Vec<String> {
        self.segments.iter().flat_map(|segment| segment.names.clone()).collect()
    }

    /// `sent` are the decoded segments of a path.
    pub(super) fn matches(&self, sent: &[Cow<'_, str>]) -> bool {
        let fits = |(own, sent): (&Segment, &Cow<'_, str>)| captures(&own.decoded_literals, sent).is_some();
        self.segments.len() == sent.len() && self.segments.iter().zip(sent).all(fits)
    }

    /// Counts the pairs of the template's query that `sent` has, less those that it lacks.
    pub(super) fn query_agreement(&self, sent: &str) -> i32 {
        let pairs = url::form_urlencoded::parse;
        let agreement = pairs(self.query.as_bytes()).map(|(name, value)| {
            let takes_any = value.contains('{');
            if pairs(sent.as_bytes()).any(|pair| pair.0 == name && (takes_any || pair.1 == value)) { 1 } else { -1 }
        });
        agreement.sum()
    }

    /// Returns the old and the new name of each parameter that both templates have.
    pub fn pair_parameters(&self, new: &Self) -> Vec<(String, String)> {
        let (old_names, new_names) = (self.names(), new.names());
        if self.shape() == new.shape() && !old_names.iter().all(|name| new_names.contains(name)) {
            return old_names.into_iter().zip(new_names).collect();
        }
        let rules: [Rule; 3] = [
            &|old, new| old.name == new.name && old.after == new.after,
            &|old, new| old.after == new.after && old_names.iter().all(|name| name != new.name),
            &|old, new| old.name == new.name,
        ];
        let (mut old_rest, mut new_rest, mut pairs) = (self.parameters(), new.parameters(), Vec::new());
        for is_pair in rules {
            old_rest.retain(|old| {
                let partner = new_rest.iter().position(|new| is_pair(old, new));
                pairs.extend(partner.map(|at| (old.name.to_owned(), new_rest.remove(at).name.to_owned())));
                partner.is_none()
            });
        }
        if old_rest.len() == new_rest.len() {
            pairs.extend(
                old_rest.into_iter().zip(new_rest).map(|(old, new)| (old.name.to_owned(), new.name.to_owned())),
            );
        }
        pairs
    }

    fn parameters(&self) -> Vec<PathParameter<'_>> {
        let (mut parameters, mut after) = (Vec::new(), "");
        for segment in &self.segments {
            if let [literal] = &segment.literals[..] {
                after = literal;
            }
            parameters.extend(segment.names.iter().map(|name| PathParameter { name, after }));
        }
        parameters
    }

    /// Returns each parameter's name with the text that fills it in `written`, which are the segments of a URL.
    pub fn values_in(&self, written: &[&str]) -> Vec<(String, String)> {
        let mut values = Vec::new();
        for (segment, text) in self.segments.iter().zip(written) {
            let decoded = decoded(text);
            let texts = captures(&segment.literals, text).or_else(|| captures(&segment.decoded_literals, &decoded));
            values.extend(segment.names.iter().cloned().zip(texts.into_iter().flatten().map(str::to_owned)));
        }
        values
    }
}

impl Segment {
    fn parse(text: &str) -> Self {
        let (mut literals, mut names, mut rest) = (Vec::new(), Vec::new(), text);
        while let Some((literal, opened)) = rest.split_once('{')
            && let Some((name, after)) = opened.split_once('}')
        {
            literals.push(literal.to_owned());
            names.push(name.to_owned());
            rest = after;
        }
        literals.push(rest.replace('{', "%7B"));
        let decoded_literals = literals.iter().map(|literal| decoded(literal).into_owned()).collect();
        Self { literals, decoded_literals, names }
    }

    /// Returns whether a parameter takes the whole segment, unlike in `{name}.json`.
    pub fn is_one_parameter(&self) -> bool {
        self.literals == ["", ""]
    }

    /// Returns whether the parameters stand in brackets, as in OData's `Pets({id})`.
    pub fn is_odata(&self) -> bool {
        self.literals.last().is_some_and(|literal| literal.ends_with(')'))
    }

    /// Replaces each parameter with the result of `value_of` for its name.
    pub fn fill(&self, mut value_of: impl FnMut(&str) -> String) -> String {
        let rest = self.names.iter().zip(&self.literals[1..]);
        rest.fold(self.literals[0].clone(), |text, (name, literal)| text + &value_of(name) + literal)
    }

    /// A literal segment ranks highest, and among the others the one with the most literal text does.
    pub(super) fn rank(&self) -> (bool, usize) {
        (self.names.is_empty(), self.decoded_literals.iter().map(String::len).sum())
    }
}

/// Returns the texts between the literals, if `text` has them all. A parameter takes at least one character.
fn captures<'t>(literals: &[String], text: &'t str) -> Option<Vec<&'t str>> {
    let [first, middle @ .., last] = literals else { return (literals == [text]).then(Vec::new) };
    let (mut rest, mut values) = (text.strip_prefix(first.as_str())?.strip_suffix(last.as_str())?, Vec::new());
    for literal in middle {
        let least = rest.chars().next()?.len_utf8();
        let end = least + rest[least..].find(literal.as_str())?;
        values.push(&rest[..end]);
        rest = &rest[end + literal.len()..];
    }
    values.push(rest);
    if rest.is_empty() { None } else { Some(values) }
}

pub(super) fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.trim_matches('/').split_terminator('/')
}

pub(super) fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_template_matches_itself_filled_and_no_longer_path(
            text in r"(/(a|é|\.|-|\{x\}){1,5}){1,4}",
            value in r"(a|é|\.|-|%2F){1,4}",
        ) {
            let template = PathTemplate::parse(&text);
            let matches = |path: &str| template.matches(&Vec::from_iter(segments(path).map(decoded)));
            let filled = text.replace("{x}", &value);
            let longer = format!("{filled}/a");
            prop_assert!(matches(&filled) && !matches(&longer));

            let mut values = template.values_in(&Vec::from_iter(segments(&filled))).into_iter();
            let again = template.segments.iter().map(|segment| segment.fill(|_| values.next().unwrap().1));
            prop_assert_eq!(Vec::from_iter(again).join("/"), &filled[1..]);
        }
    }

    #[test]
    fn parameters_pair_by_name_and_by_what_they_follow() {
        for (old, new, expected) in [
            ("/pets/{id}", "/pets/{petId}", "id=petId"),
            ("/pets/{id}", "/animals/{key}", "id=key"),
            ("/pets/{id}", "/owners/{id}/pets/{petId}", "id=petId"),
            ("/a/{x}/{y}", "/a/{y}/{x}", "x=x y=y"),
            ("/repos/{owner}/{repo}", "/repos/{repo}/all", "repo=repo"),
            ("/pets/{id}", "/pets", ""),
        ] {
            let pairs = PathTemplate::parse(old).pair_parameters(&PathTemplate::parse(new));
            assert_eq!(Vec::from_iter(pairs.iter().map(|(old, new)| format!("{old}={new}"))).join(" "), expected);
        }
    }
}
