//! Makes an environment for each server, with its URL, its variables and the secret variables for credentials.

use url::{Position, Url};

use super::reader::Reader;
use crate::import::parts::{non_blank, placeholder, variable_name};
use crate::model::lenient::first_non_blank;
use crate::model::{Environment, EnvironmentVariable, shortened_to_chars};
use crate::openapi::{Server, fill_template};

pub const BASE_URL: &str = "baseUrl";
const UNKNOWN_ORIGIN: &str = "http://localhost";
const MAX_SERVERS: usize = 100;
/// A server's description is used as the environment's name only up to this length.
const NAME_CHARS: usize = 40;

pub fn read_environments(reader: &mut Reader) -> Vec<Environment> {
    let description = reader.description;
    if description.servers.len() > MAX_SERVERS {
        reader.warnings.add(format!("only the first {MAX_SERVERS} servers become environments"));
    }
    if !reader.secrets.is_empty() {
        let names = reader.secrets.iter().map(String::as_str).collect::<Vec<_>>().join("`, `");
        reader.warnings.add(format!("give these secret variables a value in the environment: `{names}`"));
    }
    description.servers.iter().take(MAX_SERVERS).map(|server| read_environment(reader, server)).collect()
}

/// Returns the URL of a server that only some operations use.
pub fn own_server(reader: &mut Reader, server: &Server) -> Option<String> {
    if reader.description.servers.iter().any(|shared| shared.url == server.url) {
        return None;
    }
    let url = server.default_url();
    if !url.contains("://") {
        reader.warnings.add("an operation's own server is relative, and is not carried over");
        return None;
    }
    reader.warnings.add(format!("an operation has its own server, so it sets `{BASE_URL}` in every environment"));
    Some(url.trim_end_matches('/').to_owned())
}

/// Returns an OAuth2 URL as a request holds it. A relative one is written after `{{baseUrl}}` if that is right for
/// every server, and is the variable `name` otherwise.
pub fn oauth2_url(reader: &mut Reader, url: &str, name: &str) -> Option<String> {
    let url = non_blank(url)?;
    if url.contains("://") || url.starts_with("{{") {
        return Some(url);
    }
    let mut resolved = reader.description.servers.iter().take(MAX_SERVERS).map(|server| resolve(server, &url));
    let first = resolved.next()?;
    if first.starts_with(&placeholder(BASE_URL)) && resolved.all(|other| other == first) {
        return Some(first);
    }
    reader.relative_urls.insert(name.to_owned(), url);
    Some(placeholder(name))
}

/// Resolves `relative` by RFC 3986, and keeps the environment's variables in the result.
fn resolve(server: &Server, relative: &str) -> String {
    let base = Url::parse(&with_origin(server, server.default_url()));
    let Some((base, url)) = base.ok().and_then(|base| Some((base.clone(), base.join(relative).ok()?))) else {
        return format!("{}/{}", placeholder(BASE_URL), relative.trim_start_matches('/'));
    };
    let (path, written) = (&url[Position::BeforePath..], base_url(server));
    let origin = written.split_once("://").map(|(scheme, rest)| (scheme, rest.split('/').next().unwrap_or(rest)));
    match (path.strip_prefix(base.path().trim_end_matches('/')), origin) {
        _ if url.origin() != base.origin() => url.to_string(),
        (Some(below), _) if below.starts_with('/') => placeholder(BASE_URL) + below,
        (_, Some((scheme, host))) => format!("{scheme}://{host}{path}"),
        (_, None) => url.to_string(),
    }
}

/// Returns the value of `baseUrl` in a server's environment.
pub fn base_url(server: &Server) -> String {
    let url = fill_template(&server.url, |name| placeholder(&own_name(name)));
    with_origin(server, url).trim_end_matches('/').to_owned()
}

/// Completes `url`, which is the server's own in some form, if the server is relative.
fn with_origin(server: &Server, url: String) -> String {
    if url.starts_with("//") {
        format!("https:{url}")
    } else if is_relative(server) {
        format!("{UNKNOWN_ORIGIN}/{}", url.trim_start_matches(['.', '/']))
    } else {
        url
    }
}

pub fn is_relative(server: &Server) -> bool {
    !server.url.starts_with("//") && !server.default_url().contains("://")
}

/// A server variable named `baseUrl` is renamed, because it would refer to itself.
fn own_name(name: &str) -> String {
    if name == BASE_URL { "serverBaseUrl".to_owned() } else { variable_name(name) }
}

fn read_environment(reader: &mut Reader, server: &Server) -> Environment {
    if is_relative(server) {
        let others: String = reader.relative_urls.keys().map(|name| format!(", and so does `{name}`")).collect();
        reader.warnings.add(format!(
            "a server is relative or missing, so `{BASE_URL}` begins `{UNKNOWN_ORIGIN}`{others}: set it in the \
             environment"
        ));
    }
    let mut variables = vec![EnvironmentVariable::new(BASE_URL, base_url(server).into())];
    for (name, variable) in &server.variables {
        variables.push(EnvironmentVariable::new(own_name(name), variable.default.clone().into()));
    }
    for (name, relative) in &reader.relative_urls {
        variables.push(EnvironmentVariable::new(name, resolve(server, relative).into()));
    }
    let secret = |name| EnvironmentVariable { secret: true, ..EnvironmentVariable::new(name, "".into()) };
    variables.extend(reader.secrets.iter().map(secret));

    let default_url = server.default_url();
    let label = if shortened_to_chars(&server.label, NAME_CHARS) == server.label { &server.label } else { "" };
    let host = default_url.split_once("//").and_then(|(_, rest)| rest.split(['/', ':']).next());
    let name = first_non_blank([label, host.unwrap_or_default(), "default"]);
    Environment { name: non_blank(name), variables, ..Environment::default() }
}
