//! The value of a `Content-Type` header, or any other media type. This is the only place that parses one.

use mime::Mime;

use super::exchange::{Headers, header};

/// A parsed media type. An absent or empty one matches nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MediaType {
    /// The type and the subtype, in lower case.
    essence: String,
    parameters: Vec<(String, String)>,
}

impl MediaType {
    /// Never fails, because people and servers write values that the grammar forbids, and Bruno accepts them.
    pub fn parse(text: &str) -> Self {
        let Ok(mime) = text.trim().parse::<Mime>() else { return Self::parse_untidy(text) };
        let parameters = mime.params().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Self { essence: mime.essence_str().to_owned(), parameters }
    }

    /// Reads a value such as `text/html ; charset = utf-8`, or one with an unquoted `=` in its boundary.
    fn parse_untidy(text: &str) -> Self {
        let mut parts = text.split(';');
        let essence = parts.next().unwrap_or_default().trim().to_ascii_lowercase();
        let parameters = parts
            .filter_map(|part| part.split_once('='))
            .map(|(name, value)| (name.trim().to_owned(), value.trim().trim_matches('"').to_owned()))
            .collect();
        Self { essence, parameters }
    }

    /// The media type in the first `Content-Type` of `headers`.
    pub fn of(headers: &Headers) -> Self {
        Self::parse(header(headers, "content-type").unwrap_or_default())
    }

    /// The type and the subtype in lower case, such as `text/html`.
    pub fn essence(&self) -> &str {
        &self.essence
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        header(&self.parameters, name)
    }

    pub fn parameters(&self) -> &[(String, String)] {
        &self.parameters
    }

    pub fn is_json(&self) -> bool {
        self.essence.ends_with("/json") || self.essence.ends_with("+json")
    }

    /// Bruno's looser test for JSON, which also covers types such as `application/x-ndjson`.
    pub fn mentions_json(&self) -> bool {
        self.essence.contains("json")
    }

    pub fn is_xml(&self) -> bool {
        self.essence.ends_with("/xml") || self.essence.ends_with("+xml")
    }

    pub fn is_form(&self) -> bool {
        self.essence == mime::APPLICATION_WWW_FORM_URLENCODED.essence_str()
    }

    pub fn is_multipart(&self) -> bool {
        self.essence.starts_with("multipart/")
    }

    pub fn is_form_data(&self) -> bool {
        self.essence == mime::MULTIPART_FORM_DATA.essence_str()
    }

    pub fn is_event_stream(&self) -> bool {
        self.essence == mime::TEXT_EVENT_STREAM.essence_str()
    }

    /// Whether the top-level type is `text`.
    pub fn is_text(&self) -> bool {
        self.essence.starts_with("text/")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn tidy_and_untidy_values_give_their_essence_and_parameters() {
        for (text, essence, name, value) in [
            ("Text/HTML; Charset=\"utf-8\"", "text/html", "charset", Some("utf-8")),
            (" text/html ; charset = utf-8 ;", "text/html", "charset", Some("utf-8")),
            ("text/html;;junk;charset=utf-8", "text/html", "charset", Some("utf-8")),
            ("multipart/mixed; boundary=\"a;B\"", "multipart/mixed", "boundary", Some("a;B")),
            ("multipart/mixed; boundary=--=_Part/1", "multipart/mixed", "boundary", Some("--=_Part/1")),
            ("application/problem+JSON", "application/problem+json", "charset", None),
            ("JSON", "json", "charset", None),
            ("", "", "charset", None),
        ] {
            let media_type = MediaType::parse(text);
            assert_eq!((media_type.essence(), media_type.parameter(name)), (essence, value), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_parameter_hides_the_essence(rest in "( |;|=|\"|a|é|charset|utf-8){0,12}") {
            let text = format!("application/JSON;{rest}");
            prop_assert!(MediaType::parse(&text).is_json());
        }
    }
}
