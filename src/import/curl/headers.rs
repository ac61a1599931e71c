//! Collects the headers that a command adds and removes.

use super::files::Files;
use super::options::Options;
use crate::import::parts::{self, add_header_unless_set};
use crate::import::warnings::Warnings;
use crate::model::Entry;

/// Bruno adds these headers unless `settings.omitHeaders` names them.
const BRUNO_DEFAULTS: [&str; 4] = ["Accept", "User-Agent", "Accept-Encoding", "Connection"];

#[derive(Default)]
pub struct Headers {
    entries: Vec<Entry>,
    /// A header that is given with no value keeps curl from adding its own.
    removed: Vec<String>,
}

impl Headers {
    pub fn read(options: &Options, files: Files, warnings: &mut Warnings) -> Self {
        let mut headers = Self::default();
        for value in options.all("header") {
            let Some(path) = value.strip_prefix('@') else {
                headers.add_line(value, warnings);
                continue;
            };
            for line in files.copy(path, warnings).unwrap_or_default().lines().filter(|line| !line.trim().is_empty()) {
                headers.add_line(line, warnings);
            }
        }
        headers.add_implied(options, warnings);
        if headers.entries.iter().any(|header| !header.value.is_ascii()) {
            warnings.add("a header's characters outside ASCII are sent in Latin-1, and curl sends them in UTF-8");
        }
        headers
    }

    fn add_line(&mut self, line: &str, warnings: &mut Warnings) {
        match line.split_once(':').map(|(name, value)| (name.trim(), value.trim())) {
            // An empty name is an HTTP/2 pseudo-header.
            Some(("", _)) => {}
            Some((name, "")) => self.removed.push(name.to_owned()),
            // A saved length would be wrong as soon as someone edits the body.
            Some((name, _)) if name.eq_ignore_ascii_case("content-length") => {}
            Some((name, value)) => self.entries.push(Entry::new(name, value)),
            None if let Some(name) = line.strip_suffix(';') => self.entries.push(Entry::new(name, "")),
            None => warnings.add("a header with no `:` is not carried over"),
        }
    }

    /// Adds the headers that other options stand for.
    fn add_implied(&mut self, options: &Options, warnings: &mut Warnings) {
        let (cookies, cookie_files): (Vec<_>, Vec<_>) = options.all("cookie").partition(|cookie| cookie.contains('='));
        if cookie_files.iter().any(|path| !path.is_empty()) {
            warnings.add("cookies from a file are not carried over");
        }
        let cookies = cookies.join("; ");
        let json = options.has("json").then_some("application/json");
        if options.last("user-agent") == Some("") {
            self.removed.push("User-Agent".to_owned());
        }
        if options.last("referer").is_some_and(|referer| referer.ends_with(";auto")) {
            warnings.add("`;auto` is not carried over, so a redirect does not get the earlier URL as its `Referer`");
        }
        let implied = [
            ("Cookie", Some(cookies.as_str())),
            ("User-Agent", options.last("user-agent")),
            ("Referer", options.last("referer").map(|referer| referer.trim_end_matches(";auto"))),
            ("Content-Type", json),
            // Bruno's default prefers JSON, which makes some servers answer differently.
            ("Accept", json.or(Some("*/*"))),
        ];
        for (name, value) in implied {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                self.add_default(name, value);
            }
        }
    }

    /// Adds a header unless the command gives or removes it.
    pub fn add_default(&mut self, name: &str, value: &str) {
        if !self.is_removed(name) {
            add_header_unless_set(&mut self.entries, name, value);
        }
    }

    /// Removes a header that the command gives, so that the request goes without it or with the one for its body.
    pub fn remove(&mut self, name: &str) {
        self.entries.retain(|header| !header.name.eq_ignore_ascii_case(name));
        self.removed.push(name.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        parts::header(&self.entries, name)
    }

    pub fn is_removed(&self, name: &str) -> bool {
        self.get(name).is_none() && self.removed.iter().any(|removed| removed.eq_ignore_ascii_case(name))
    }

    pub fn omitted_defaults(&self) -> Vec<String> {
        BRUNO_DEFAULTS.into_iter().filter(|name| self.is_removed(name)).map(str::to_owned).collect()
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries
    }
}
