//! An OAuth issuer on loopback, which signs whatever a test asks for.

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::StatusCode;
use openssl::ec::{EcGroup, EcKey};
use openssl::ecdsa::EcdsaSig;
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::rsa::{Padding, Rsa};
use openssl::sign::{RsaPssSaltlen, Signer};
use parking_lot::Mutex;

use crate::support::*;

/// Only a name: nothing connects to it.
pub const PUBLIC_URL: &str = "https://bruno.example.test/team/mcp";

pub struct Issuer {
    pub api: Api,
    pub url: String,
    /// The discovery document, and the published keys. While `keys` is null, the issuer answers 500.
    pub documents: Arc<Mutex<Value>>,
}

#[derive(Clone)]
pub struct Key {
    pub header: Value,
    pub jwk: Value,
    private: PKey<Private>,
}

impl Issuer {
    pub async fn start(keys: &[&Key]) -> Self {
        Self::with_discovery_at("/realm/.well-known/openid-configuration", keys).await
    }

    pub async fn with_discovery_at(path: &str, keys: &[&Key]) -> Self {
        let documents = Arc::new(Mutex::new(Value::Null));
        let serve = |name: &'static str| {
            let documents = documents.clone();
            get(async move || match documents.lock()[name].clone() {
                Value::Null => Err(StatusCode::INTERNAL_SERVER_ERROR),
                document => Ok(Json(document)),
            })
        };
        let routes = Router::new().route(path, serve("discovery")).route("/keys", serve("keys"));
        let api = Api::with(routes.route("/{*other}", get(StatusCode::NOT_FOUND))).await;
        let url = api.url("/realm");
        documents.lock()["discovery"] = json!({"issuer": url, "jwks_uri": api.url("/keys")});
        let issuer = Self { api, url, documents };
        issuer.publish(keys);
        issuer
    }

    pub fn publish(&self, keys: &[&Key]) {
        self.documents.lock()["keys"] = json!({"keys": Vec::from_iter(keys.iter().map(|key| &key.jwk))});
    }

    pub fn settings(&self) -> [(&str, &str); 2] {
        [("BRUNO_OIDC_ISSUER", &self.url), ("BRUNO_PUBLIC_URL", PUBLIC_URL)]
    }

    /// Returns a valid token for `ann` with the role `run`, apart from `changes`. A null removes a claim.
    pub fn token(&self, key: &Key, changes: Value) -> String {
        let mut claims =
            json!({"iss": self.url, "aud": PUBLIC_URL, "sub": "ann", "scope": "bruno:run", "exp": now() + 600});
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        let signed = [&key.header, &claims].map(|part| encode(part.to_string())).join(".");
        format!("{signed}.{}", encode(key.sign(signed.as_bytes())))
    }
}

impl Key {
    pub fn rsa(algorithm: &str, id: &str, bits: u32) -> Self {
        let rsa = Rsa::generate(bits).unwrap();
        let jwk = json!({"kty": "RSA", "kid": id, "n": encode(rsa.n().to_vec()), "e": encode(rsa.e().to_vec())});
        Self { header: json!({"alg": algorithm, "kid": id}), jwk, private: PKey::from_rsa(rsa).unwrap() }
    }

    pub fn p256(id: &str) -> Self {
        let key = EcKey::generate(&EcGroup::from_curve_name(Nid::X9_62_PRIME256V1).unwrap()).unwrap();
        // The encoded public key ends with its two coordinates.
        let encoded = key.public_key_to_der().unwrap();
        let (x, y) = encoded[encoded.len() - 64..].split_at(32);
        let jwk = json!({"kty": "EC", "crv": "P-256", "kid": id, "x": encode(x), "y": encode(y)});
        Self { header: json!({"alg": "ES256", "kid": id}), jwk, private: PKey::from_ec_key(key).unwrap() }
    }

    pub fn with_header(&self, header: Value) -> Self {
        Self { header, ..self.clone() }
    }

    fn sign(&self, text: &[u8]) -> Vec<u8> {
        let mut signer = Signer::new(MessageDigest::sha256(), &self.private).unwrap();
        match self.header["alg"].as_str().unwrap() {
            "none" => Vec::new(),
            "HS256" => {
                let public = PKey::hmac(&self.private.public_key_to_pem().unwrap()).unwrap();
                Signer::new(MessageDigest::sha256(), &public).unwrap().sign_oneshot_to_vec(text).unwrap()
            }
            "ES256" => {
                let signature = EcdsaSig::from_der(&signer.sign_oneshot_to_vec(text).unwrap()).unwrap();
                [signature.r(), signature.s()].map(|number| number.to_vec_padded(32).unwrap()).concat()
            }
            "PS256" => {
                signer.set_rsa_padding(Padding::PKCS1_PSS).unwrap();
                signer.set_rsa_pss_saltlen(RsaPssSaltlen::DIGEST_LENGTH).unwrap();
                signer.sign_oneshot_to_vec(text).unwrap()
            }
            _ => signer.sign_oneshot_to_vec(text).unwrap(),
        }
    }
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn encode(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}
