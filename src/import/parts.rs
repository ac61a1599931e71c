//! Builds the parts of a request, for all the readers.

pub use crate::model::variable_name;
use crate::model::{
    Auth, AuthMode, Bearer, Body, BodyFile, BodyMode, Entry, Login, MediaType, OAuth2, Param, ParamKind, Part,
    PartKind, PartValue, Request, RequestSpec, Settings, WrittenUrl,
};

pub const FORM: &str = "application/x-www-form-urlencoded";

/// Bruno gives every body a content type, and only a script can take it off.
pub const DELETE_CONTENT_TYPE: &str = "req.deleteHeader('content-type');";

/// Builds a request with `encodeUrl` off, because the URLs in sources are already encoded.
pub fn request(name: &str, spec: RequestSpec) -> Request {
    let settings =
        Settings { encode_url: Some(false), forward_authorization_header: Some(false), ..Settings::default() };
    Request { name: name.to_owned(), settings, request: spec, ..Request::default() }
}

pub fn param(Entry { name, value, enabled, description, annotations }: Entry, kind: ParamKind) -> Param {
    Param { name, value, kind: Some(kind), enabled, description, annotations }
}

/// Returns the pairs of a URL's query as they are written.
pub fn query_of(url: &str) -> impl Iterator<Item = Param> {
    WrittenUrl::split(url).pairs().into_iter().map(|(name, value)| param(Entry::new(name, value), ParamKind::Query))
}

pub fn with_query(url: &str, query: &str) -> String {
    match query {
        "" => url.to_owned(),
        _ => [url, if WrittenUrl::without_fragment(url).route != url { "&" } else { "?" }, query].concat(),
    }
}

pub fn header<'a>(headers: &'a [Entry], name: &str) -> Option<&'a str> {
    let found = headers.iter().find(|header| header.enabled && header.name.eq_ignore_ascii_case(name));
    found.map(|header| header.value.as_str())
}

pub fn add_header_unless_set(headers: &mut Vec<Entry>, name: &str, value: &str) {
    if header(headers, name).is_none() {
        headers.push(Entry::new(name, value));
    }
}

/// Returns the body mode that suits a media type.
pub fn body_mode(media_type: &str) -> BodyMode {
    match MediaType::parse(media_type) {
        parsed if parsed.is_form() => BodyMode::FormUrlEncoded,
        parsed if parsed.is_multipart() => BodyMode::MultipartForm,
        parsed if parsed.is_json() => BodyMode::Json,
        parsed if parsed.is_xml() => BodyMode::Xml,
        _ => BodyMode::Text,
    }
}

pub fn text_body(media_type: &str, text: String) -> Body {
    match body_mode(media_type) {
        BodyMode::Json => Body { mode: BodyMode::Json, json: Some(text), ..Body::default() },
        BodyMode::Xml => Body { mode: BodyMode::Xml, xml: Some(text), ..Body::default() },
        _ => Body { mode: BodyMode::Text, text: Some(text), ..Body::default() },
    }
}

/// Returns whether JSON has a comment, which Bruno removes from a body of the mode `json`.
pub fn has_comments(json: &str) -> bool {
    let (mut bytes, mut is_in_string) = (json.bytes().peekable(), false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' if is_in_string => _ = bytes.next(),
            b'/' if !is_in_string && matches!(bytes.peek(), Some(b'/' | b'*')) => return true,
            _ => {}
        }
    }
    false
}

pub fn form_body(fields: Vec<Entry>) -> Body {
    Body { mode: BodyMode::FormUrlEncoded, form_url_encoded: fields, ..Body::default() }
}

pub fn multipart_body(parts: Vec<Part>) -> Body {
    Body { mode: BodyMode::MultipartForm, multipart_form: parts, ..Body::default() }
}

pub fn file_body(path: &str, media_type: &str) -> Body {
    let (file_path, content_type) = (path.to_owned(), media_type.to_owned());
    let file = BodyFile { file_path, content_type, selected: true, description: None, annotations: Vec::new() };
    Body { mode: BodyMode::File, file: vec![file], ..Body::default() }
}

/// Builds a multipart field. For the kind `File`, the entry's value is the path.
pub fn part(Entry { name, value, enabled, description, annotations }: Entry, kind: PartKind, media_type: &str) -> Part {
    let value = if kind == PartKind::File { PartValue::Paths(vec![value]) } else { PartValue::Text(value) };
    Part { name, value, kind, content_type: non_blank(media_type), enabled, description, annotations }
}

pub fn auth(mode: AuthMode) -> Auth {
    Auth { mode, ..Auth::default() }
}

pub fn bearer(token: String) -> Auth {
    Auth { bearer: Some(Box::new(Bearer { token: Some(token) })), ..auth(AuthMode::Bearer) }
}

/// Builds digest auth if `mode` is `Digest`, and basic auth otherwise.
pub fn login(mode: &AuthMode, username: String, password: String) -> Auth {
    let login = Some(Box::new(Login { username: Some(username), password: Some(password) }));
    match mode {
        AuthMode::Digest => Auth { digest: login, ..auth(AuthMode::Digest) },
        _ => Auth { basic: login, ..auth(AuthMode::Basic) },
    }
}

/// Returns the defaults that Bruno's app fills in. Without them no token is fetched or sent.
pub fn oauth2_defaults() -> OAuth2 {
    OAuth2 {
        credentials_id: non_blank("credentials"),
        token_placement: non_blank("header"),
        token_header_prefix: non_blank("Bearer"),
        auto_fetch_token: Some(true),
        ..OAuth2::default()
    }
}

pub fn placeholder(name: &str) -> String {
    ["{{", name, "}}"].concat()
}

pub fn non_blank(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned)
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
