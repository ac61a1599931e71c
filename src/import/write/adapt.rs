//! Adapts a reader's output to what a file format can hold. Anything that cannot be adapted is left out with a warning.

use std::collections::HashMap;

use crate::error::Result;
use crate::format::Document;
use crate::import::outline::SAMPLE_FILE;
use crate::import::parts::one_line;
use crate::import::warnings::Warnings;
use crate::model::{Auth, Entry, Environment, Format, PartValue, Request, RequestKind, Root, shortened_to_chars};

const TITLE_CHARS: usize = 200;

pub struct Adapter<'a> {
    pub format: Format,
    pub warnings: &'a mut Warnings,
}

impl Adapter<'_> {
    pub fn title(name: &str) -> String {
        shortened_to_chars(&one_line(name), TITLE_CHARS)
    }

    /// Returns the text of the request's file.
    pub fn request(&mut self, mut request: Request) -> Result<String> {
        self.adapt_tags(&mut request.tags);
        self.note_uploads(&request);
        let spec = &mut request.request;
        merge_repeated(&mut spec.headers);
        if self.format == Format::Bru {
            // A `.bru` file stores disabled rows last. Sorting them here avoids a warning about a harmless change.
            spec.params.sort_by_key(|row| !row.enabled);
            spec.headers.sort_by_key(|row| !row.enabled);
            spec.body.form_url_encoded.sort_by_key(|row| !row.enabled);
            spec.body.multipart_form.sort_by_key(|row| !row.enabled);
        }
        spec.docs = tidy(&spec.docs);
        for text in [&mut spec.body.json, &mut spec.body.xml].into_iter().flatten() {
            *text = tidy(text);
        }
        if self.format == Format::Bru
            && (request.settings.tls.take().is_some() | request.settings.proxy.take().is_some())
        {
            self.warnings
                .add("a .bru request has no TLS or proxy settings, so `--insecure` and `--proxy` are left out");
        }
        let written = request.create(self.format).or_else(|_| {
            self.drop_unsupported(&mut request);
            request.create(self.format)
        })?;
        for warning in written.warnings {
            self.warnings.add(without_indexes(&warning));
        }
        Ok(written.text)
    }

    pub fn root(&mut self, root: &mut Root) {
        root.docs = tidy(&root.docs);
        if root.create(self.format).is_err() {
            let blank = Root { meta: root.meta.clone(), ..Root::default() };
            self.retain_supported("a variable", root, &blank, |root| &mut root.request.vars.req);
            self.reset_unsupported_auth(root, &blank, |root| &mut root.request.auth);
        }
    }

    pub fn environment(&mut self, environment: &mut Environment) {
        if environment.create(self.format).is_err() {
            self.retain_supported("a variable", environment, &Environment::default(), |environment| {
                &mut environment.variables
            });
        }
    }

    fn adapt_tags(&mut self, tags: &mut [String]) {
        if self.format != Format::Bru {
            return;
        }
        for tag in tags {
            let words =
                tag.split(|letter: char| !letter.is_alphabetic() && !letter.is_ascii_digit() && !"_-".contains(letter));
            let adapted = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
            if adapted != *tag {
                self.warnings
                    .add_for(tag, "a tag in a .bru file has only letters, digits, `_` and `-`, so it is respelled");
                *tag = if adapted.is_empty() { "_".to_owned() } else { adapted };
            }
        }
    }

    fn note_uploads(&mut self, request: &Request) {
        let body = &request.request.body;
        let in_form = body.multipart_form.iter().flat_map(|part| match &part.value {
            PartValue::Paths(paths) => paths.as_slice(),
            PartValue::Text(_) => &[],
        });
        for path in in_form.chain(body.file.iter().map(|file| &file.file_path)).filter(|path| *path != SAMPLE_FILE) {
            self.warnings.add_for(path, "a request uploads a file, which must be at that path from the collection");
        }
    }

    fn drop_unsupported(&mut self, request: &mut Request) {
        let mut blank = Request { kind: request.kind, name: request.name.clone(), ..Request::default() };
        blank.request.method = "POST".to_owned();
        blank.request.body.mode = request.request.body.mode.clone();
        if request.kind == RequestKind::Graphql {
            blank.request.body.graphql = Some(Default::default());
        }
        request.request.url = one_line(&request.request.url);
        request.request.method = one_line(&request.request.method);
        self.retain_supported("an example", request, &blank, |request| &mut request.examples);
        self.retain_supported("a tag", request, &blank, |request| &mut request.tags);
        self.retain_supported("a header", request, &blank, |request| &mut request.request.headers);
        self.retain_supported("a param", request, &blank, |request| &mut request.request.params);
        self.retain_supported("a variable", request, &blank, |request| &mut request.request.vars.req);
        self.retain_supported("a form field", request, &blank, |request| &mut request.request.body.form_url_encoded);
        self.retain_supported("a form field", request, &blank, |request| &mut request.request.body.multipart_form);
        self.retain_supported("a file", request, &blank, |request| &mut request.request.body.file);
        self.retain_supported("a setting", request, &blank, |request| &mut request.settings.omit_headers);
        self.reset_unsupported_auth(request, &blank, |request| &mut request.request.auth);
    }

    /// Removes the items of a list that the format cannot hold, by trying each one alone in a `blank` file.
    fn retain_supported<D: Document + Clone, T: Clone>(
        &mut self,
        what: &str,
        whole: &mut D,
        blank: &D,
        list: fn(&mut D) -> &mut Vec<T>,
    ) {
        list(whole).retain(|item| {
            let mut trial = blank.clone();
            list(&mut trial).push(item.clone());
            self.is_supported(what, &trial)
        });
    }

    fn reset_unsupported_auth<D: Document + Clone>(&mut self, whole: &mut D, blank: &D, auth: fn(&mut D) -> &mut Auth) {
        let mut trial = blank.clone();
        *auth(&mut trial) = auth(whole).clone();
        if !self.is_supported("the auth", &trial) {
            *auth(whole) = Auth::default();
        }
    }

    fn is_supported(&mut self, what: &str, trial: &impl Document) -> bool {
        let refusal = trial.create(self.format).err();
        if let Some(error) = &refusal {
            self.warnings.add(format!("{what} is left out: {}", error.hint.as_ref().unwrap_or(&error.message)));
        }
        refusal.is_none()
    }
}

/// Merges headers that share a name, because Bruno would send only the last of them.
fn merge_repeated(headers: &mut Vec<Entry>) {
    let mut places = HashMap::new();
    for header in std::mem::take(headers) {
        if !header.enabled {
            headers.push(header);
            continue;
        }
        let name = header.name.to_lowercase();
        match places.get(&name).and_then(|at| headers.get_mut::<usize>(*at)) {
            Some(first) if matches!(name.as_str(), "content-type" | "authorization") => first.value = header.value,
            Some(first) => first.value.extend([if name == "cookie" { "; " } else { ", " }, &header.value]),
            None => {
                places.insert(name, headers.len());
                headers.push(header);
            }
        }
    }
}

fn tidy(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

/// Removes the list indices from a warning, so that the same loss in many rows is reported once.
fn without_indexes(warning: &str) -> String {
    let mut pieces = warning.split('[');
    let first = pieces.next().into_iter();
    first
        .chain(pieces.map(|piece| piece.trim_start_matches(|letter: char| letter.is_ascii_digit())))
        .collect::<Vec<_>>()
        .join("[")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_index_loses_its_digits() {
        assert_eq!(super::without_indexes("`auth.oauth2.token[12].value`"), "`auth.oauth2.token[].value`");
    }
}
