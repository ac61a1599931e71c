//! The few primitives that signing schemes share.

pub use ring::hmac::{HMAC_SHA1_FOR_LEGACY_USE_ONLY as SHA1, HMAC_SHA256 as SHA256, HMAC_SHA512 as SHA512};
use ring::{digest, hmac};

pub fn hash(algorithm: hmac::Algorithm, data: impl AsRef<[u8]>) -> digest::Digest {
    digest::digest(algorithm.digest_algorithm(), data.as_ref())
}

pub fn mac(algorithm: hmac::Algorithm, key: impl AsRef<[u8]>, data: impl AsRef<[u8]>) -> hmac::Tag {
    hmac::sign(&hmac::Key::new(algorithm, key.as_ref()), data.as_ref())
}

/// `BYTES` fresh bytes, which nobody can guess, in hex.
pub fn random_hex<const BYTES: usize>() -> String {
    hex::encode(rand::random::<[u8; BYTES]>())
}

/// A header's value as signatures cover it: trimmed, with one space for each run of them.
pub fn collapse_spaces(value: &str) -> String {
    value.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
