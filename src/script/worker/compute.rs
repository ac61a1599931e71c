//! What QuickJS lacks and a worker computes for it. `js/src/safe/native.ts` is the other side.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::Encoding;
use ring::hmac;
use serde::Deserialize;
use serde_json::{Value, json};

use super::keys::{Hash, Key};
use crate::error::{Code, Error, Result};
use crate::script::protocol::{Answer, from_base64};

/// As in browsers.
const MOST_RANDOM_BYTES: usize = 65_536;

/// Bytes are in base64.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    RandomBytes(usize),
    Decode { label: String, data: String, fatal: bool, keep_bom: bool },
    Hmac { key: String, hash: Hash, data: String },
    KeyInfo(String),
    Sign(Signing),
    Verify(Signing, String),
}

#[derive(Deserialize)]
struct Signing {
    /// PEM.
    key: String,
    hash: Hash,
    pss: bool,
    data: String,
}

pub fn answer(request: &str) -> String {
    let result = serde_json::from_str(request).map_err(refusal).and_then(compute);
    json!(Answer::from(result.map(Some))).to_string()
}

fn compute(request: Request) -> Result<Value> {
    Ok(match request {
        Request::RandomBytes(count) if count > MOST_RANDOM_BYTES => {
            return Err(refusal(format!("at most {MOST_RANDOM_BYTES} random bytes can be had at once")));
        }
        Request::RandomBytes(count) => rand::random_iter::<u8>().take(count).collect(),
        Request::Decode { label, data, fatal, keep_bom } => decode(&label, &from_base64(&data)?, fatal, keep_bom)?,
        Request::Hmac { key, hash, data } => {
            let algorithm = hash.choose(hmac::HMAC_SHA256, hmac::HMAC_SHA384, hmac::HMAC_SHA512);
            let key = hmac::Key::new(algorithm, &from_base64(&key)?);
            BASE64_STANDARD.encode(hmac::sign(&key, &from_base64(&data)?)).into()
        }
        Request::KeyInfo(pem) => Key::from_pem(&pem)?.describe(),
        Request::Sign(Signing { key, hash, pss, data }) => {
            BASE64_STANDARD.encode(Key::from_pem(&key)?.sign(hash, pss, &from_base64(&data)?)?).into()
        }
        Request::Verify(Signing { key, hash, pss, data }, signature) => {
            let signature = from_base64(&signature).unwrap_or_default();
            Key::from_pem(&key)?.verify(hash, pss, &from_base64(&data)?, &signature)?.into()
        }
    })
}

fn decode(label: &str, bytes: &[u8], fatal: bool, keep_bom: bool) -> Result<Value> {
    let encoding =
        Encoding::for_label(label.as_bytes()).ok_or_else(|| refusal(format!("there is no encoding `{label}`")))?;
    let (text, is_malformed) =
        if keep_bom { encoding.decode_without_bom_handling(bytes) } else { encoding.decode_with_bom_removal(bytes) };
    if fatal && is_malformed {
        return Err(refusal(format!("the data is not valid {}", encoding.name())));
    }
    Ok(json!({"encoding": encoding.name().to_lowercase(), "text": text}))
}

pub fn refusal(cause: impl ToString) -> Error {
    Error::new(Code::Script, cause.to_string())
}
