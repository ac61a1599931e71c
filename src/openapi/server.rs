//! The servers of a description, and the templates in their URLs and in paths.

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use crate::model::lenient::{LenientJson, first_non_blank};

#[derive(Clone, Debug, Default)]
pub struct Server {
    /// The URL is a template. It is relative only if the description was not fetched from a URL.
    pub url: String,
    pub label: String,
    pub variables: IndexMap<String, ServerVariable>,
}

#[derive(Clone, Debug)]
pub struct ServerVariable {
    pub default: String,
    pub choices: Vec<String>,
}

impl Server {
    /// Reads the `servers` of a description, a path item or an operation.
    pub(super) fn list(owner: &Value, base: Option<&Url>) -> Vec<Self> {
        let read = |server: &Value| {
            let variables = server["variables"].fields().map(|(name, value)| (name.to_owned(), read_variable(value)));
            let label = first_non_blank([server.text("name"), server.text("description")]).to_owned();
            Self { url: server.text("url").trim().to_owned(), label, variables: variables.collect() }.resolved(base)
        };
        owner.list("servers").iter().map(read).collect()
    }

    /// Builds the servers from Swagger's `host` and `basePath`. A description without any gets the server `/`.
    pub(super) fn implied(root: &Value, base: Option<&Url>) -> Vec<Self> {
        let (host, base_path) = (root.text("host"), root.text("basePath").trim_start_matches('/'));
        if host.is_empty() {
            return vec![Self { url: format!("/{base_path}"), ..Self::default() }.resolved(base)];
        }
        let is_listed = |scheme: &&str| root.list("schemes").iter().any(|listed| listed == scheme);
        let mut schemes: Vec<_> = ["https", "http"].into_iter().filter(is_listed).collect();
        if schemes.is_empty() {
            let is_local = host.starts_with("localhost") || host.starts_with("127.");
            schemes.push(base.map_or(if is_local { "http" } else { "https" }, Url::scheme));
        }
        let server = |scheme: &&str| Self {
            url: format!("{scheme}://{host}/{base_path}"),
            label: if schemes.len() > 1 { (*scheme).to_owned() } else { String::new() },
            ..Self::default()
        };
        schemes.iter().map(server).collect()
    }

    fn resolved(mut self, base: Option<&Url>) -> Self {
        if !self.default_url().contains("://")
            && let Some(mut url) = base.and_then(|base| base.join(&self.url).ok())
        {
            url.set_query(None);
            // These calls fail only for a URL that cannot hold credentials.
            url.set_username("").and_then(|()| url.set_password(None)).ok();
            self.url = url.as_str().replace("%7B", "{").replace("%7D", "}");
        }
        self
    }

    /// Returns the URL with each variable at its default.
    pub fn default_url(&self) -> String {
        self.url_with(|_, variable| &variable.default)
    }

    fn url_with<'a>(&'a self, value: impl Fn(&str, &'a ServerVariable) -> &'a str) -> String {
        fill_template(&self.url, |name| self.variables.get(name).map_or("", |found| value(name, found)).to_owned())
    }

    /// Returns the URL's path with the variables at their defaults, and then with each other choice of one variable.
    pub(super) fn base_paths(&self) -> impl Iterator<Item = String> {
        let others = self.variables.iter().flat_map(move |(varied, variable)| {
            let with = move |choice| self.url_with(|name, other| if name == varied { choice } else { &other.default });
            variable.choices.iter().map(String::as_str).map(with)
        });
        std::iter::once(self.default_url()).chain(others).map(|url| base_path(&url))
    }

    /// Returns the URL's path as a template, in which a variable that lists no choices stands for any text.
    pub(super) fn base_path_template(&self) -> String {
        base_path(&self.url_with(|_, variable| if variable.choices.is_empty() { "{}" } else { &variable.default }))
    }
}

fn read_variable(variable: &Value) -> ServerVariable {
    ServerVariable {
        default: variable.get("default").unwrap_or(&variable["enum"][0]).to_plain_text(),
        choices: variable.list("enum").iter().map(LenientJson::to_plain_text).collect(),
    }
}

fn base_path(url: &str) -> String {
    let path = match url.split_once("//") {
        Some((scheme, rest)) if !scheme.contains('/') => rest.split_once('/').map_or("", |(_, path)| path),
        _ => url,
    };
    let segments = path.split('/').filter(|segment| !matches!(*segment, "" | "." | ".."));
    segments.flat_map(|segment| ["/", segment]).collect()
}

/// Replaces each `{name}` in a template with the result of `fill`.
pub fn fill_template(template: &str, mut fill: impl FnMut(&str) -> String) -> String {
    let mut pieces = template.split('{');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| match piece.split_once('}') {
        Some((name, rest)) => text + &fill(name) + rest,
        None => text + "%7B" + piece,
    })
}
