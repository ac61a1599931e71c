//! The keys of each auth block, in Bruno's order, with the field that each one fills.
//! Reading and writing both go through these tables.

use crate::model::{Auth, OAuth1, OAuth2, OAuth2Extra, OAuth2Extras, SendIn};

pub enum Slot<'a> {
    Text(&'a mut Option<String>),
    /// With the text that an empty value stands for.
    TextOr(&'a mut Option<String>, &'static str),
    /// With its default.
    Flag(&'a mut Option<bool>, bool),
    Number(&'a mut Option<u64>),
    /// Text, or `@file(path)`.
    Key {
        text: &'a mut Option<String>,
        kind: &'a mut Option<String>,
    },
}

pub type Keys<'a> = Vec<(&'static str, Slot<'a>)>;

/// Whether a scheme that `auth` lacks is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absent {
    Make,
    Skip,
}

/// `None` for a block that is not a scheme's, or whose scheme is absent and skipped.
pub fn keys<'a>(auth: &'a mut Auth, block: &str, absent: Absent) -> Option<Keys<'a>> {
    macro_rules! scheme {
        ($field:ident) => {
            if absent == Absent::Make { auth.$field.get_or_insert_default() } else { auth.$field.as_mut()? }
        };
    }
    macro_rules! texts {
        ($scheme:ident: $($key:literal $field:ident),* $(; $last:literal $number:ident)?) => {{
            let scheme = scheme!($scheme);
            vec![$(($key, Slot::Text(&mut scheme.$field)),)* $(($last, Slot::Number(&mut scheme.$number)))?]
        }};
    }
    Some(match block {
        "auth:basic" => texts!(basic: "username" username, "password" password),
        "auth:digest" => texts!(digest: "username" username, "password" password),
        "auth:wsse" => texts!(wsse: "username" username, "password" password),
        "auth:ntlm" => texts!(ntlm: "username" username, "password" password, "domain" domain),
        "auth:bearer" => texts!(bearer: "token" token),
        "auth:apikey" => texts!(apikey: "key" key, "value" value, "placement" placement),
        "auth:awsv4" => texts!(awsv4:
            "accessKeyId" access_key_id, "secretAccessKey" secret_access_key, "sessionToken" session_token,
            "service" service, "region" region, "profileName" profile_name
        ),
        "auth:akamai-edgegrid" => texts!(akamai_edgegrid:
            "accessToken" access_token, "clientToken" client_token, "clientSecret" client_secret, "nonce" nonce,
            "timestamp" timestamp, "baseURL" base_url, "headersToSign" headers_to_sign; "maxBodySize" max_body_size
        ),
        "auth:oauth1" => oauth1(scheme!(oauth1)),
        "auth:oauth2" => oauth2(scheme!(oauth2)),
        _ => return None,
    })
}

fn oauth1(scheme: &mut OAuth1) -> Keys<'_> {
    vec![
        ("consumer_key", Slot::Text(&mut scheme.consumer_key)),
        ("consumer_secret", Slot::Text(&mut scheme.consumer_secret)),
        ("access_token", Slot::Text(&mut scheme.access_token)),
        ("token_secret", Slot::Text(&mut scheme.access_token_secret)),
        ("callback_url", Slot::Text(&mut scheme.callback_url)),
        ("verifier", Slot::Text(&mut scheme.verifier)),
        ("signature_method", Slot::Text(&mut scheme.signature_method)),
        ("private_key", Slot::Key { text: &mut scheme.private_key, kind: &mut scheme.private_key_type }),
        ("timestamp", Slot::Text(&mut scheme.timestamp)),
        ("nonce", Slot::Text(&mut scheme.nonce)),
        ("version", Slot::Text(&mut scheme.version)),
        ("realm", Slot::Text(&mut scheme.realm)),
        ("placement", Slot::Text(&mut scheme.placement)),
        ("include_body_hash", Slot::Flag(&mut scheme.include_body_hash, false)),
    ]
}

fn oauth2(scheme: &mut OAuth2) -> Keys<'_> {
    vec![
        ("grant_type", Slot::Text(&mut scheme.grant_type)),
        ("callback_url", Slot::Text(&mut scheme.callback_url)),
        ("authorization_url", Slot::Text(&mut scheme.authorization_url)),
        ("access_token_url", Slot::Text(&mut scheme.access_token_url)),
        ("refresh_token_url", Slot::Text(&mut scheme.refresh_token_url)),
        ("username", Slot::Text(&mut scheme.username)),
        ("password", Slot::Text(&mut scheme.password)),
        ("client_id", Slot::Text(&mut scheme.client_id)),
        ("client_secret", Slot::Text(&mut scheme.client_secret)),
        ("scope", Slot::Text(&mut scheme.scope)),
        ("state", Slot::Text(&mut scheme.state)),
        ("pkce", Slot::Flag(&mut scheme.pkce, false)),
        ("credentials_placement", Slot::TextOr(&mut scheme.credentials_placement, "body")),
        ("credentials_id", Slot::TextOr(&mut scheme.credentials_id, "credentials")),
        ("token_source", Slot::TextOr(&mut scheme.token_source, "access_token")),
        ("token_placement", Slot::TextOr(&mut scheme.token_placement, "header")),
        ("token_header_prefix", Slot::Text(&mut scheme.token_header_prefix)),
        ("token_query_key", Slot::TextOr(&mut scheme.token_query_key, "access_token")),
        ("auto_fetch_token", Slot::Flag(&mut scheme.auto_fetch_token, true)),
        ("auto_refresh_token", Slot::Flag(&mut scheme.auto_refresh_token, false)),
    ]
}

/// Whether an OAuth2 grant has a key. One that Bruno does not know has none.
pub fn grant_has(grant: &str, key: &str) -> bool {
    match key {
        _ if !OAuth2::GRANTS.contains(&grant) => false,
        "callback_url" | "authorization_url" | "state" => matches!(grant, "authorization_code" | "implicit"),
        "username" | "password" => grant == "password",
        "pkce" => grant == "authorization_code",
        "access_token_url" | "refresh_token_url" | "client_secret" | "credentials_placement" | "auto_refresh_token" => {
            grant != "implicit"
        }
        _ => true,
    }
}

/// The list that a block of extra parameters belongs to, and where they are sent.
/// `None` where the grant never makes that call.
pub fn extras<'a>(all: &'a mut OAuth2Extras, grant: &str, block: &str) -> Option<(&'a mut Vec<OAuth2Extra>, SendIn)> {
    let mut steps = block.rsplit(':');
    let send_in = match steps.next()? {
        "headers" => SendIn::Headers,
        "queryparams" => SendIn::Queryparams,
        _ => SendIn::Body,
    };
    let (list, url_key) = match steps.next()? {
        "auth_req" => (&mut all.authorization, "authorization_url"),
        "access_token_req" => (&mut all.token, "access_token_url"),
        _ => (&mut all.refresh, "refresh_token_url"),
    };
    grant_has(grant, url_key).then_some((list, send_in))
}
