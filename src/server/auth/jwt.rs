//! Splits a JSON Web Token into its parts. Nothing here is verified.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::rejection::Rejection;

/// `none` and HMAC are left out on purpose: with either, anyone could make a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Rs256,
    Ps256,
    Es256,
}

pub struct Jwt<'a> {
    pub algorithm: Algorithm,
    pub key_id: Option<String>,
    /// The encoded header and payload, which the signature covers.
    pub signed: &'a [u8],
    pub signature: Vec<u8>,
    pub payload: Vec<u8>,
}

/// Keys and addresses of keys in a header are ignored, because whoever made the token chose them.
#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
    crit: Option<IgnoredAny>,
}

impl Algorithm {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "RS256" => Some(Self::Rs256),
            "PS256" => Some(Self::Ps256),
            "ES256" => Some(Self::Es256),
            _ => None,
        }
    }
}

impl<'a> Jwt<'a> {
    pub fn parse(token: &'a [u8]) -> Result<Self, Rejection> {
        let parts = Vec::from_iter(token.splitn(4, |byte| *byte == b'.'));
        let [header, payload, signature] = parts[..] else { return Err(Rejection::UnknownToken) };
        let signed = &token[..header.len() + 1 + payload.len()];
        let decode = |part: &[u8]| URL_SAFE_NO_PAD.decode(part).map_err(|_| Rejection::UnknownToken);
        let header: Header = serde_json::from_slice(&decode(header)?).map_err(|_| Rejection::UnknownToken)?;
        if header.crit.is_some() {
            return Err(Rejection::InvalidJwt("its header demands an extension in `crit`"));
        }
        let algorithm =
            Algorithm::named(&header.alg).ok_or(Rejection::InvalidJwt("its `alg` must be RS256, PS256 or ES256"))?;
        Ok(Self { algorithm, key_id: header.kid, signed, signature: decode(signature)?, payload: decode(payload)? })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_parts_come_back_as_they_were_encoded(payload: Vec<u8>, signature: Vec<u8>) {
            let signed = [br#"{"alg":"ES256"}"#, &payload[..]].map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
            let token = format!("{signed}.{}", URL_SAFE_NO_PAD.encode(&signature));
            let jwt = Jwt::parse(token.as_bytes()).unwrap();
            prop_assert_eq!((jwt.signed, jwt.payload, jwt.signature), (signed.as_bytes(), payload, signature));
        }

        #[test]
        fn other_text_is_an_unknown_token(token in "[a-c=.é ]{0,24}") {
            prop_assert_eq!(Jwt::parse(token.as_bytes()).err(), Some(Rejection::UnknownToken));
        }
    }
}
