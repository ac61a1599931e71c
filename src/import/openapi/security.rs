//! Converts security schemes to auth, with a secret variable for each credential.

use serde_json::Value;

use super::reader::Reader;
use super::servers::oauth2_url;
use crate::import::parts::{self, auth, non_blank, variable_name};
use crate::model::lenient::LenientJson;
use crate::model::{ApiKey, Auth, AuthMode, Entry, OAuth2};

/// Each flow has its names in OpenAPI, in Swagger and in Bruno. The flows that need no browser come first.
const FLOWS: [(&str, &str, &str); 4] = [
    ("clientCredentials", "application", "client_credentials"),
    ("password", "password", "password"),
    ("authorizationCode", "accessCode", "authorization_code"),
    ("implicit", "implicit", "implicit"),
];

/// The credentials of a request. It can have only one auth, so further API keys become headers or query params.
#[derive(Default)]
pub struct Credentials {
    pub auth: Auth,
    pub headers: Vec<Entry>,
    pub query: Vec<Entry>,
}

/// Returns the auth of the description as a whole.
pub fn read_shared_auth(reader: &mut Reader) -> Auth {
    let requirements = reader.description.root().list("security");
    read_credentials(reader, requirements).auth
}

/// Builds the credentials for the simplest of the alternative `requirements`, with every scheme that it names.
pub fn read_credentials<'a>(reader: &mut Reader<'a>, requirements: &'a [Value]) -> Credentials {
    let is_oauth = |(name, _): (&str, _)| matches!(find_scheme(reader, name).text("type"), "oauth2" | "openIdConnect");
    let named = requirements.iter().filter(|requirement| requirement.fields().next().is_some());
    let simplest = named.min_by_key(|requirement| requirement.fields().any(is_oauth));
    let mut schemes: Vec<_> = simplest.into_iter().flat_map(LenientJson::fields).collect();
    schemes.sort_by_key(|(name, _)| find_scheme(reader, name)["type"] == "apiKey");

    let mut credentials = Credentials::default();
    for (name, scopes) in schemes {
        let (scheme, is_first) = (find_scheme(reader, name), credentials.auth.mode == AuthMode::None);
        if scheme["type"] == "apiKey" {
            let key = Entry::new(scheme.text("name"), reader.secret(name, ""));
            credentials.add_key(key, scheme.text("in"));
        } else if is_first && let Some(auth) = read_auth(reader, name, scheme, scopes) {
            credentials.auth = auth;
        } else {
            reader.warnings.add(format!("the security scheme `{name}` is not carried over"));
        }
    }
    credentials
}

fn find_scheme<'a>(reader: &Reader<'a>, name: &str) -> &'a Value {
    let root = reader.description.root();
    let schemes = root.get("securityDefinitions").unwrap_or(&root["components"]["securitySchemes"]);
    reader.description.resolve(&reader.description.resolve(schemes)[name])
}

fn read_auth(reader: &mut Reader, name: &str, scheme: &Value, scopes: &Value) -> Option<Auth> {
    let mut login = |mode| parts::login(&mode, reader.secret(name, "Username"), reader.secret(name, "Password"));
    Some(match (scheme.text("type"), scheme.text("scheme").to_lowercase().as_str()) {
        ("basic", _) | ("http", "basic") => login(AuthMode::Basic),
        ("http", "digest") => login(AuthMode::Digest),
        ("http", "bearer") => parts::bearer(reader.secret(name, "")),
        ("oauth2", _) => {
            Auth { oauth2: Some(Box::new(read_oauth2(reader, name, scheme, scopes)?)), ..auth(AuthMode::Oauth2) }
        }
        ("openIdConnect", _) => {
            reader.warnings.add_for(name, "OpenID Connect discovery is not done, so the scheme takes a bearer token");
            parts::bearer(reader.secret(name, ""))
        }
        _ => return None,
    })
}

fn read_oauth2(reader: &mut Reader, name: &str, scheme: &Value, scopes: &Value) -> Option<OAuth2> {
    let (flow, grant) = FLOWS.iter().find_map(|(openapi, swagger, grant)| {
        Some((scheme["flows"].get(openapi).or((scheme["flow"] == *swagger).then_some(scheme))?, *grant))
    })?;
    let scopes: Vec<_> = scopes.as_array().into_iter().flatten().map(LenientJson::to_plain_text).collect();
    let (has_browser, has_token_call) = (matches!(grant, "authorization_code" | "implicit"), grant != "implicit");
    if has_browser {
        reader.warnings.add_for(name, "this OAuth2 flow needs a sign-in in a browser, and your `callbackUrl`");
    }
    if scheme.get("oauth2MetadataUrl").is_some() {
        reader.warnings.add_for(name, "`oauth2MetadataUrl` is not downloaded, so the flow's own URLs are used");
    }
    let mut url = |key, part: &str| oauth2_url(reader, flow.text(key), &(variable_name(name) + part));
    Some(OAuth2 {
        grant_type: non_blank(grant),
        authorization_url: if has_browser { url("authorizationUrl", "AuthorizationUrl") } else { None },
        access_token_url: if has_token_call { url("tokenUrl", "TokenUrl") } else { None },
        refresh_token_url: if has_token_call { url("refreshUrl", "RefreshUrl") } else { None },
        client_id: Some(reader.secret(name, "ClientId")),
        client_secret: has_token_call.then(|| reader.secret(name, "ClientSecret")),
        username: (grant == "password").then(|| reader.secret(name, "Username")),
        password: (grant == "password").then(|| reader.secret(name, "Password")),
        scope: non_blank(&scopes.join(" ")),
        ..parts::oauth2_defaults()
    })
}

impl Credentials {
    fn add_key(&mut self, key: Entry, place: &str) {
        match place {
            "cookie" => self.headers.push(Entry::new("Cookie", format!("{}={}", key.name, key.value))),
            _ if self.auth.mode == AuthMode::None => {
                let placement = non_blank(if place == "query" { "queryparams" } else { "header" });
                let key = ApiKey { key: Some(key.name), value: Some(key.value), placement };
                self.auth = Auth { apikey: Some(Box::new(key)), ..auth(AuthMode::Apikey) };
            }
            "query" => self.query.push(key),
            _ => self.headers.push(key),
        }
    }
}
