//! An environment for each server, which holds its URL, its variables and the names of the credentials.

use serde_json::{Value, json};

use super::Reader;
use super::parameters::fill_template;
use crate::import::loose::{Loose, first_filled};
use crate::import::parts::{clipped, filled, placeholder, variable_name};
use crate::model::{Environment, EnvironmentVariable};

pub const BASE_URL: &str = "baseUrl";
const UNKNOWN_ORIGIN: &str = "http://localhost";
const MOST_SERVERS: usize = 100;
/// A longer description is a sentence, not a name.
const NAME_CHARS: usize = 40;

impl Reader<'_> {
    pub(super) fn environments(&mut self) -> Vec<Environment> {
        let from_swagger = self.swagger_servers();
        let servers = Some(self.root.list("servers")).filter(|listed| !listed.is_empty()).unwrap_or(&from_swagger);
        if servers.len() > MOST_SERVERS {
            self.warnings.add(format!("only the first {MOST_SERVERS} servers become environments"));
        }
        if !self.secrets.is_empty() {
            let names = self.secrets.iter().map(String::as_str).collect::<Vec<_>>().join("`, `");
            self.warnings.add(format!("give these secret variables a value in the environment: `{names}`"));
        }
        servers.iter().take(MOST_SERVERS).map(|server| self.environment(server)).collect()
    }

    /// The URL of a server that only some operations use.
    pub(super) fn own_server(&mut self, server: &Value) -> Option<String> {
        if self.root.list("servers").iter().any(|shared| shared["url"] == server["url"]) {
            return None;
        }
        let url = with_defaults(server);
        if !url.contains("://") {
            self.warnings.add("an operation's own server is relative, and is not carried over");
            return None;
        }
        self.warnings.add(format!("an operation has its own server, so it sets `{BASE_URL}` in every environment"));
        Some(url.trim_end_matches('/').to_owned())
    }

    /// Also the one server of a description that names none.
    fn swagger_servers(&self) -> Vec<Value> {
        let (host, base_path) = (self.root.text("host"), self.root.text("basePath"));
        let mut schemes: Vec<_> =
            ["https", "http"].into_iter().filter(|scheme| self.root.list("schemes").contains(&json!(scheme))).collect();
        if host.is_empty() {
            return vec![json!({"url": base_path})];
        } else if schemes.is_empty() {
            let is_local = host.starts_with("localhost") || host.starts_with("127.");
            schemes.push(if is_local { "http" } else { "https" });
        }
        let label = |scheme| if schemes.len() > 1 { scheme } else { "" };
        let server = |scheme| json!({"url": format!("{scheme}://{host}{base_path}"), "description": label(scheme)});
        schemes.iter().copied().map(server).collect()
    }

    fn environment(&mut self, server: &Value) -> Environment {
        // A variable of the server's that is called `baseUrl` would refer to itself.
        let own_name = |name: &str| if name == BASE_URL { "serverBaseUrl".to_owned() } else { variable_name(name) };
        let mut url = fill_template(server.text("url").trim(), |name| placeholder(&own_name(name)));
        let usual = with_defaults(server);
        if url.starts_with("//") {
            url.insert_str(0, "https:");
        } else if !usual.contains("://") {
            self.warnings.add(format!(
                "a server is relative or missing, so `{BASE_URL}` begins `{UNKNOWN_ORIGIN}`: set it in the environment"
            ));
            url = format!("{UNKNOWN_ORIGIN}/{}", url.trim_start_matches(['.', '/']));
        }
        let mut variables = vec![EnvironmentVariable::new(BASE_URL, url.trim_end_matches('/').into())];
        for (name, variable) in server["variables"].fields() {
            variables.push(EnvironmentVariable::new(own_name(name), default_of(variable).into()));
        }
        let secret = |name| EnvironmentVariable { secret: true, ..EnvironmentVariable::new(name, "".into()) };
        variables.extend(self.secrets.iter().map(secret));

        let label = Some(server.text("description")).filter(|label| clipped(label, NAME_CHARS) == *label);
        let host = usual.split_once("//").and_then(|(_, rest)| rest.split(['/', ':']).next());
        let name = first_filled([label, host, Some("default")].into_iter().flatten());
        Environment { name: filled(name), variables, ..Environment::default() }
    }
}

fn with_defaults(server: &Value) -> String {
    fill_template(server.text("url").trim(), |name| default_of(&server["variables"][name]))
}

fn default_of(variable: &Value) -> String {
    variable.get("default").unwrap_or(&variable["enum"][0]).spelled()
}
