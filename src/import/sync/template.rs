//! Takes apart a path template such as `/pets/{id}`, and pairs the parameters of two versions of one.

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::openapi::fill_template;

pub struct Template<'a> {
    pub segments: Vec<&'a str>,
    pub ends_with_slash: bool,
}

struct Parameter<'a> {
    name: String,
    /// This is the nearest segment before the parameter that holds none, such as `pets`.
    after: &'a str,
}

/// A rule says whether an old parameter and a new one are the same.
type Rule<'r> = &'r dyn Fn(&Parameter, &Parameter) -> bool;

impl<'a> Template<'a> {
    pub fn parse(path: &'a str) -> Self {
        let path = path.split(['?', '#']).next().unwrap_or_default();
        Self { segments: path.trim_matches('/').split_terminator('/').collect(), ends_with_slash: path.ends_with('/') }
    }

    /// Returns the path without the names of its parameters and without a slash at its end.
    pub fn shape(&self) -> String {
        fill_template(&self.segments.join("/"), |_| "{}".to_owned())
    }

    pub fn names(&self) -> Vec<String> {
        self.segments.iter().flat_map(|segment| names_in(segment)).collect()
    }

    /// Returns the old and the new name of each parameter that both templates have.
    pub fn pair_parameters(&self, new: &Self) -> Vec<(String, String)> {
        let (old_names, new_names) = (self.names(), new.names());
        if self.shape() == new.shape() && !old_names.iter().all(|name| new_names.contains(name)) {
            return old_names.into_iter().zip(new_names).collect();
        }
        let rules: [Rule; 3] = [
            &|old, new| old.name == new.name && old.after == new.after,
            &|old, new| old.after == new.after && !old_names.contains(&new.name),
            &|old, new| old.name == new.name,
        ];
        let (mut old_rest, mut new_rest, mut pairs) = (self.parameters(), new.parameters(), Vec::new());
        for is_pair in rules {
            old_rest.retain(|old| {
                let partner = new_rest.iter().position(|new| is_pair(old, new));
                pairs.extend(partner.map(|at| (old.name.clone(), new_rest.remove(at).name)));
                partner.is_none()
            });
        }
        if old_rest.len() == new_rest.len() {
            pairs.extend(old_rest.into_iter().zip(new_rest).map(|(old, new)| (old.name, new.name)));
        }
        pairs
    }

    fn parameters(&self) -> Vec<Parameter<'a>> {
        let (mut parameters, mut after) = (Vec::new(), "");
        for segment in &self.segments {
            let names = names_in(segment);
            if names.is_empty() {
                after = segment;
            }
            parameters.extend(names.into_iter().map(|name| Parameter { name, after }));
        }
        parameters
    }

    /// Returns each parameter's name with the text that fills it in `written`, which are the segments of a URL.
    pub fn values_in(&self, written: &[&str]) -> Vec<(String, String)> {
        let mut values = Vec::new();
        for (segment, text) in self.segments.iter().zip(written) {
            let names = names_in(segment);
            if is_one_parameter(segment) {
                values.extend(names.into_iter().map(|name| (name, (*text).to_owned())));
            } else if !names.is_empty() {
                let decoded = || captures(segment, &percent_decode_str(text).decode_utf8_lossy());
                values.extend(names.into_iter().zip(captures(segment, text).or_else(decoded).unwrap_or_default()));
            }
        }
        values
    }
}

/// Returns whether a parameter takes the whole segment, unlike in `{name}.json`.
pub fn is_one_parameter(segment: &str) -> bool {
    fill_template(segment, |_| "{}".to_owned()) == "{}"
}

fn names_in(segment: &str) -> Vec<String> {
    let mut names = Vec::new();
    fill_template(segment, |name| {
        names.push(name.to_owned());
        String::new()
    });
    names
}

fn captures(segment: &str, text: &str) -> Option<Vec<String>> {
    let marked = fill_template(segment, |_| "\0".to_owned());
    let pattern = Vec::from_iter(marked.split('\0').map(regex::escape)).join("(.+?)");
    let found = Regex::new(&format!("^{pattern}$")).ok()?.captures(text)?;
    Some(found.iter().skip(1).flatten().map(|value| value.as_str().to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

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
            let pairs = Template::parse(old).pair_parameters(&Template::parse(new));
            assert_eq!(Vec::from_iter(pairs.iter().map(|(old, new)| format!("{old}={new}"))).join(" "), expected);
        }
    }
}
