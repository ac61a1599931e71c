//! Builds one request from a command's options.

use super::files::Files;
use super::headers::Headers;
use super::options::Options;
use super::{body, url};
use crate::import::parts::{self, non_blank};
use crate::import::warnings::Warnings;
use crate::model::{Auth, AuthMode, AwsV4, BodyMode, Ntlm, Request, RequestSpec, Settings, Timeout, TlsSettings};

/// curl follows this many redirects unless `--max-redirs` is given.
const CURL_MAX_REDIRECTS: u64 = 50;

/// `upload` is the file of the `--upload-file` that belongs to this URL.
pub fn build(url: &str, upload: Option<&str>, options: &Options, files: Files, warnings: &mut Warnings) -> Request {
    let url = url::build(url, upload, options, files, warnings);
    let mut headers = Headers::read(options, files, warnings);
    let body = body::build(upload, options, &mut headers, files, warnings);
    let method = method(options, upload.is_some(), body.mode != BodyMode::None, warnings);
    if let Some(range) = options.last("range") {
        if body.mode == BodyMode::None {
            headers.add_default("Range", &format!("bytes={range}"));
        } else {
            warnings.add("`--range` with a body is not carried over; curl sends it as `Content-Range`");
        }
    }
    let name = format!("{method} {}", url::subject(&url));
    let has_own_header = headers.get("authorization").is_some() || headers.is_removed("authorization");
    let auth = if has_own_header { Auth::default() } else { auth(options, warnings) };

    let mut spec =
        RequestSpec { params: parts::query_of(&url).collect(), method, url, auth, body, ..RequestSpec::default() };
    if !matches!(spec.body.mode, BodyMode::None | BodyMode::MultipartForm) && headers.is_removed("content-type") {
        parts::DELETE_CONTENT_TYPE.clone_into(&mut spec.script.req);
    }
    let omit_headers = headers.omitted_defaults();
    spec.headers = headers.into_entries();
    let request = parts::request(&name, spec);
    Request { settings: Settings { omit_headers, ..settings(options, request.settings) }, ..request }
}

fn method(options: &Options, is_upload: bool, has_body: bool, warnings: &mut Warnings) -> String {
    let implied = if options.has("head") {
        "HEAD"
    } else if is_upload {
        "PUT"
    } else if has_body {
        "POST"
    } else {
        "GET"
    };
    let written = options.last("request").unwrap_or(implied);
    let method = written.to_uppercase();
    if method != written {
        warnings.add("the method is sent in upper case, and curl sends it as written");
    }
    let curl_keeps_method = is_upload || options.has("request");
    if follows_redirects(options) && curl_keeps_method && !matches!(&*method, "GET" | "HEAD") {
        warnings.add(
            "a redirect with the status 301 or 302 is followed with GET, and curl keeps the method of `-X` or `-T`",
        );
    }
    method
}

fn follows_redirects(options: &Options) -> bool {
    options.has("location") || options.has("location-trusted")
}

fn auth(options: &Options, warnings: &mut Warnings) -> Auth {
    let Some(user) = options.last("user") else {
        return options.last("oauth2-bearer").map(|token| parts::bearer(token.to_owned())).unwrap_or_default();
    };
    let (name, password) = user.split_once(':').unwrap_or_else(|| {
        warnings.add("curl would ask for the password of `--user`, and the request has an empty one");
        (user, "")
    });
    if let Some(signer) = options.last("aws-sigv4") {
        let mut scope = signer.split(':').skip(2).map(str::to_owned);
        let (access_key_id, secret_access_key) = (non_blank(name), non_blank(password));
        let keys =
            AwsV4 { access_key_id, secret_access_key, region: scope.next(), service: scope.next(), ..AwsV4::default() };
        if keys.service.is_none() {
            warnings.add("curl takes the region and service of `--aws-sigv4` from the host; fill them in under auth");
        }
        return Auth { awsv4: Some(Box::new(keys)), ..parts::auth(AuthMode::Awsv4) };
    }
    if options.has("ntlm") {
        let (domain, name) = name.split_once('\\').unwrap_or(("", name));
        let login = Ntlm { username: non_blank(name), password: non_blank(password), domain: non_blank(domain) };
        return Auth { ntlm: Some(Box::new(login)), ..parts::auth(AuthMode::Ntlm) };
    }
    let mode = if options.has("digest") { AuthMode::Digest } else { AuthMode::Basic };
    parts::login(&mode, name.to_owned(), password.to_owned())
}

fn settings(options: &Options, defaults: Settings) -> Settings {
    let seconds = options.last("max-time").and_then(|seconds| seconds.parse::<f64>().ok());
    let with_scheme = |proxy: &str| if proxy.contains("://") { proxy.to_owned() } else { format!("http://{proxy}") };
    let max_redirects = options.last("max-redirs").and_then(|count| count.parse().ok());
    Settings {
        follow_redirects: Some(follows_redirects(options)),
        forward_authorization_header: Some(options.has("location-trusted")),
        max_redirects: max_redirects.or(follows_redirects(options).then_some(CURL_MAX_REDIRECTS)),
        timeout: seconds.map(|seconds| Timeout::Millis((seconds * 1000.0) as u64)),
        proxy: options.last("proxy").map(with_scheme),
        tls: options
            .has("insecure")
            .then(|| TlsSettings { reject_unauthorized: Some(false), ..TlsSettings::default() }),
        ..defaults
    }
}
