//! Security schemes as auth, with a secret variable for each credential.

use serde_json::Value;

use super::Reader;
use super::servers::BASE_URL;
use crate::import::loose::Loose;
use crate::import::parts::{self, auth, filled, placeholder, variable_name};
use crate::model::{ApiKey, Auth, AuthMode, Entry, OAuth2};

/// Those that need no browser come first. Each has its names in OpenAPI, in Swagger and in Bruno.
const FLOWS: [(&str, &str, &str); 4] = [
    ("clientCredentials", "application", "client_credentials"),
    ("password", "password", "password"),
    ("authorizationCode", "accessCode", "authorization_code"),
    ("implicit", "implicit", "implicit"),
];

/// A request has one auth, so further API keys travel as rows.
#[derive(Default)]
pub struct Credentials {
    pub auth: Auth,
    pub headers: Vec<Entry>,
    pub query: Vec<Entry>,
}

impl<'a> Reader<'a> {
    /// Any one of the `requirements` will do, and needs all of the schemes that it names.
    pub(super) fn credentials(&mut self, requirements: &'a [Value]) -> Credentials {
        let is_oauth = |(name, _): (&str, _)| matches!(self.scheme(name).text("type"), "oauth2" | "openIdConnect");
        let named = requirements.iter().filter(|requirement| requirement.fields().next().is_some());
        let simplest = named.min_by_key(|requirement| requirement.fields().any(is_oauth));
        let mut schemes: Vec<_> = simplest.into_iter().flat_map(Loose::fields).collect();
        schemes.sort_by_key(|(name, _)| self.scheme(name)["type"] == "apiKey");

        let mut credentials = Credentials::default();
        for (name, scopes) in schemes {
            let (scheme, is_first) = (self.scheme(name), credentials.auth.mode == AuthMode::None);
            if scheme["type"] == "apiKey" {
                let key = Entry::new(scheme.text("name"), self.secret(name, ""));
                credentials.add_key(key, scheme.text("in"));
            } else if let Some(auth) = is_first.then(|| self.auth(name, scheme, scopes)).flatten() {
                credentials.auth = auth;
            } else {
                self.warnings.add(format!("the security scheme `{name}` is not carried over"));
            }
        }
        credentials
    }

    fn scheme(&self, name: &str) -> &'a Value {
        let schemes = self.root.get("securityDefinitions").unwrap_or(&self.root["components"]["securitySchemes"]);
        self.documents.resolve(&self.documents.resolve(schemes)[name])
    }

    fn auth(&mut self, name: &str, scheme: &Value, scopes: &Value) -> Option<Auth> {
        let mut login = |mode| parts::login(&mode, self.secret(name, "Username"), self.secret(name, "Password"));
        Some(match (scheme.text("type"), scheme.text("scheme").to_lowercase().as_str()) {
            ("basic", _) | ("http", "basic") => login(AuthMode::Basic),
            ("http", "digest") => login(AuthMode::Digest),
            ("http", "bearer") => parts::bearer(self.secret(name, "")),
            ("oauth2", _) => {
                Auth { oauth2: Some(Box::new(self.oauth2(name, scheme, scopes)?)), ..auth(AuthMode::Oauth2) }
            }
            ("openIdConnect", _) => {
                self.warnings.add_for(name, "OpenID Connect discovery is not done, so the scheme takes a bearer token");
                parts::bearer(self.secret(name, ""))
            }
            _ => return None,
        })
    }

    fn oauth2(&mut self, name: &str, scheme: &Value, scopes: &Value) -> Option<OAuth2> {
        let (flow, grant) = FLOWS.iter().find_map(|(openapi, swagger, grant)| {
            Some((scheme["flows"].get(openapi).or((scheme["flow"] == *swagger).then_some(scheme))?, *grant))
        })?;
        let url = |key| {
            let base = if flow.text(key).starts_with('/') { placeholder(BASE_URL) } else { String::new() };
            filled(&(base + flow.text(key)))
        };
        let scopes: Vec<_> = scopes.as_array().into_iter().flatten().map(Loose::spelled).collect();
        let (has_browser, has_token_call) = (matches!(grant, "authorization_code" | "implicit"), grant != "implicit");
        if has_browser {
            self.warnings.add_for(name, "this OAuth2 flow needs a sign-in in a browser, and your `callbackUrl`");
        }
        Some(OAuth2 {
            grant_type: filled(grant),
            authorization_url: url("authorizationUrl").filter(|_| has_browser),
            access_token_url: url("tokenUrl").filter(|_| has_token_call),
            refresh_token_url: url("refreshUrl").filter(|_| has_token_call),
            client_id: Some(self.secret(name, "ClientId")),
            client_secret: has_token_call.then(|| self.secret(name, "ClientSecret")),
            username: (grant == "password").then(|| self.secret(name, "Username")),
            password: (grant == "password").then(|| self.secret(name, "Password")),
            scope: filled(&scopes.join(" ")),
            ..parts::oauth2_defaults()
        })
    }

    /// The placeholder of a new secret variable.
    pub(super) fn secret(&mut self, scheme_name: &str, part: &str) -> String {
        let name = variable_name(scheme_name) + part;
        self.secrets.insert(name.clone());
        placeholder(&name)
    }
}

impl Credentials {
    fn add_key(&mut self, key: Entry, place: &str) {
        match place {
            "cookie" => self.headers.push(Entry::new("Cookie", format!("{}={}", key.name, key.value))),
            _ if self.auth.mode == AuthMode::None => {
                let placement = filled(if place == "query" { "queryparams" } else { "header" });
                let key = ApiKey { key: Some(key.name), value: Some(key.value), placement };
                self.auth = Auth { apikey: Some(Box::new(key)), ..auth(AuthMode::Apikey) };
            }
            "query" => self.query.push(key),
            _ => self.headers.push(key),
        }
    }
}
