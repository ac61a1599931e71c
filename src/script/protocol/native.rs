//! The calls from JavaScript to the Rust code of a safe worker. They stay inside the worker. Bytes are in base64.

use serde::{Deserialize, Serialize};

use super::to_worker::ErrorFields;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum NativeCall {
    RandomBytes(usize),
    Decode {
        label: String,
        data: String,
        fatal: bool,
        keep_bom: bool,
    },
    Hmac {
        key: String,
        hash: Hash,
        data: String,
    },
    /// The call computes a hash for crypto-js, or an HMAC if it has a key.
    Digest {
        hash: Hash,
        key: Option<Bytes>,
        data: Bytes,
    },
    /// The call describes this key in PEM.
    KeyInfo(String),
    Sign(Signing),
    /// The call checks this signature.
    Verify(Signing, String),
    /// The call orders two texts as `localeCompare` does.
    Compare(String, String),
}

/// The result of the `NativeCall` of the same name. Any call can give an `Error`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", content = "value", rename_all = "camelCase")]
pub enum NativeResult {
    Error(ErrorFields),
    RandomBytes(Vec<u8>),
    Decode {
        encoding: String,
        text: String,
    },
    Hmac(String),
    /// The digest as big-endian words.
    Digest(Vec<i32>),
    KeyInfo(KeyInfo),
    Sign(String),
    Verify(bool),
    Compare(i8),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Signing {
    /// The key in PEM.
    pub key: String,
    pub hash: Hash,
    pub pss: bool,
    pub data: String,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Hash {
    Md5,
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

/// The two forms in which crypto-js takes bytes.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Bytes {
    Text(String),
    /// Big-endian words, and the number of their bytes that count.
    Words(Vec<i32>, usize),
}

impl Bytes {
    pub fn into_vec(self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.into_bytes(),
            Self::Words(words, length) => words.into_iter().flat_map(i32::to_be_bytes).take(length).collect(),
        }
    }
}

/// What Node's `KeyObject` says about a key.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KeyInfo {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub details: KeyDetails,
    pub is_private: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct KeyDetails {
    pub modulus_length: Option<usize>,
    pub named_curve: Option<&'static str>,
}
