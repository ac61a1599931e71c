//! Reads Postman's auth, whose fields are a list of rows in format 2.1 and an object in 2.0.

use serde_json::Value;

use super::fields::is_enabled;
use super::placeholders::warn_if_nested;
use crate::import::lenient::{LenientJson, first_non_blank};
use crate::import::parts::{self, auth, non_blank};
use crate::import::warnings::Warnings;
use crate::model::{ApiKey, Auth, AuthMode, AwsV4, EdgeGrid, Ntlm, OAuth1, OAuth2, OAuth2Extra, OAuth2Extras, SendIn};

pub fn read(given: &Value, warnings: &mut Warnings) -> Auth {
    let kind = given.text("type");
    let fields = &match &given[kind] {
        Value::Array(rows) => rows.iter().map(|row| (row.text("key"), row["value"].clone())).collect(),
        fields => fields.clone(),
    };
    if kind != "bearer" {
        warn_if_nested(&fields.to_string(), warnings);
    }
    let text = |key: &str| fields[key].to_plain_text();
    let field = |key: &str| non_blank(&text(key));
    match kind {
        "" | "inherit" => auth(AuthMode::Inherit),
        "noauth" => auth(AuthMode::None),
        "basic" => parts::login(&AuthMode::Basic, text("username"), text("password")),
        "digest" => parts::login(&AuthMode::Digest, text("username"), text("password")),
        "bearer" if text("token").is_empty() => auth(AuthMode::None),
        "bearer" => parts::bearer(text("token")),
        "apikey" => api_key(&text("key"), &text("value"), fields["in"] == "query"),
        "ntlm" => {
            let login = Ntlm { username: field("username"), password: field("password"), domain: field("domain") };
            Auth { ntlm: Some(Box::new(login)), ..auth(AuthMode::Ntlm) }
        }
        "awsv4" => Auth { awsv4: Some(Box::new(aws(field))), ..auth(AuthMode::Awsv4) },
        "edgegrid" => Auth { akamai_edgegrid: Some(Box::new(edge_grid(field))), ..auth(AuthMode::AkamaiEdgegrid) },
        "oauth1" => Auth { oauth1: Some(Box::new(oauth1(fields, field))), ..auth(AuthMode::Oauth1) },
        "oauth2" if sends_stored_token(fields, warnings) => stored_token(fields),
        "oauth2" => Auth { oauth2: Some(Box::new(oauth2(fields, field))), ..auth(AuthMode::Oauth2) },
        other => {
            warnings.add(format!("Bruno has no `{other}` auth, so none is sent"));
            auth(AuthMode::None)
        }
    }
}

fn api_key(key: &str, value: &str, in_query: bool) -> Auth {
    let placement = non_blank(if in_query { "queryparams" } else { "header" });
    let key = ApiKey { key: non_blank(key), value: non_blank(value), placement };
    Auth { apikey: Some(Box::new(key)), ..auth(AuthMode::Apikey) }
}

/// Decides between OAuth2's stored token, which is all that newman sends, and the settings with which Bruno fetches one.
fn sends_stored_token(fields: &Value, warnings: &mut Warnings) -> bool {
    let token = fields["accessToken"].to_plain_text();
    if first_non_blank([fields.text("accessTokenUrl"), fields.text("authUrl")]).is_empty() {
        return true;
    }
    if token.is_empty() {
        return false;
    }
    // A token that is written out in an export has usually expired, and these grants get a new one with no person's help.
    if !token.contains("{{") && matches!(fields.text("grant_type"), "client_credentials" | "password_credentials") {
        warnings.add("OAuth2 fetches a new token, and the stored one that newman would send is left out");
        return false;
    }
    warnings.add("OAuth2's stored token is sent, as newman does, and the settings for fetching a new one are left out");
    true
}

fn stored_token(fields: &Value) -> Auth {
    let token = fields["accessToken"].to_plain_text();
    match fields["headerPrefix"].as_str().map_or("Bearer", str::trim) {
        _ if token.is_empty() => auth(AuthMode::None),
        _ if fields["addTokenTo"] == "queryParams" => api_key("access_token", &token, true),
        "Bearer" => parts::bearer(token),
        prefix => api_key("Authorization", &format!("{prefix} {token}"), false),
    }
}

fn aws(field: impl Fn(&str) -> Option<String>) -> AwsV4 {
    AwsV4 {
        access_key_id: field("accessKey"),
        secret_access_key: field("secretKey"),
        session_token: field("sessionToken"),
        service: field("service"),
        region: field("region"),
        profile_name: None,
    }
}

fn edge_grid(field: impl Fn(&str) -> Option<String>) -> EdgeGrid {
    EdgeGrid {
        access_token: field("accessToken"),
        client_token: field("clientToken"),
        client_secret: field("clientSecret"),
        nonce: field("nonce"),
        timestamp: field("timestamp"),
        base_url: field("baseURL"),
        headers_to_sign: field("headersToSign"),
        max_body_size: field("maxBodySize").and_then(|size| size.parse().ok()),
    }
}

fn oauth1(fields: &Value, field: impl Fn(&str) -> Option<String>) -> OAuth1 {
    OAuth1 {
        consumer_key: field("consumerKey"),
        consumer_secret: field("consumerSecret"),
        access_token: field("token"),
        access_token_secret: field("tokenSecret"),
        callback_url: field("callback"),
        verifier: field("verifier"),
        signature_method: field("signatureMethod").or(non_blank("HMAC-SHA1")),
        private_key_type: field("privateKey").and(non_blank("text")),
        private_key: field("privateKey"),
        timestamp: field("timestamp"),
        nonce: field("nonce"),
        version: field("version"),
        realm: field("realm"),
        placement: non_blank(if fields["addParamsToHeader"] == false { "query" } else { "header" }),
        include_body_hash: Some(fields.is_on("includeBodyHash")),
    }
}

fn oauth2(fields: &Value, field: impl Fn(&str) -> Option<String>) -> OAuth2 {
    let grant = match fields.text("grant_type") {
        same @ ("client_credentials" | "implicit") => same,
        "password_credentials" => "password",
        _ => "authorization_code",
    };
    let when = |grants: &[&str], key| if grants.contains(&grant) { field(key) } else { None };
    let (with_browser, with_token_call) =
        (["authorization_code", "implicit"], ["authorization_code", "client_credentials", "password"]);
    let credentials_placement = if fields["client_authentication"] == "body" { "body" } else { "basic_auth_header" };
    let in_query = fields["addTokenTo"] == "queryParams";
    let extras_when =
        |grants: &[&str], key, place| if grants.contains(&grant) { extras(fields, key, place) } else { Vec::new() };
    let additional = OAuth2Extras {
        authorization: extras_when(&with_browser, "authRequestParams", SendIn::Queryparams),
        token: extras_when(&with_token_call, "tokenRequestParams", SendIn::Body),
        refresh: extras_when(&with_token_call, "refreshRequestParams", SendIn::Body),
    };
    OAuth2 {
        additional_parameters: (additional != OAuth2Extras::default()).then_some(additional),
        grant_type: non_blank(grant),
        callback_url: when(&with_browser, "redirect_uri"),
        authorization_url: when(&with_browser, "authUrl"),
        state: when(&with_browser, "state"),
        access_token_url: when(&with_token_call, "accessTokenUrl"),
        refresh_token_url: when(&with_token_call, "refreshTokenUrl"),
        client_secret: when(&with_token_call, "clientSecret"),
        credentials_placement: if grant == "implicit" { None } else { non_blank(credentials_placement) },
        username: when(&["password"], "username"),
        password: when(&["password"], "password"),
        client_id: field("clientId"),
        scope: field("scope"),
        pkce: (fields["grant_type"] == "authorization_code_with_pkce").then_some(true),
        token_placement: non_blank(if in_query { "url" } else { "header" }),
        token_query_key: if in_query { non_blank("access_token") } else { None },
        token_header_prefix: if in_query {
            None
        } else {
            non_blank(first_non_blank([fields.text("headerPrefix"), "Bearer"]))
        },
        ..parts::oauth2_defaults()
    }
}

/// Reads the extra parameters of one of OAuth2's calls. Those that name no place are sent in `usual_place`.
/// Disabled ones are left out, because a `.yml` file cannot hold them.
fn extras(fields: &Value, key: &str, usual_place: SendIn) -> Vec<OAuth2Extra> {
    let listed = fields.list(key).iter().filter(|row| is_enabled(row)).map(|row| OAuth2Extra {
        name: row["key"].to_plain_text(),
        value: row["value"].to_plain_text(),
        enabled: true,
        send_in: match row.text("send_as") {
            "request_header" => SendIn::Headers,
            "request_url" => SendIn::Queryparams,
            "request_body" => SendIn::Body,
            _ => usual_place,
        },
    });
    // Older exports have fields of their own for these two. Each is a text, or an object whose values are texts.
    let older = ["audience", "resource"].into_iter().filter(|_| key != "refreshRequestParams").flat_map(|name| {
        let values = fields[name].fields().map(|(_, value)| value).chain([&fields[name]]);
        let texts = values.filter_map(|value| non_blank(value.as_str()?));
        texts.map(move |value| OAuth2Extra { name: name.to_owned(), value, enabled: true, send_in: usual_place })
    });
    listed.filter(|extra| !extra.name.trim().is_empty()).chain(older).collect()
}
