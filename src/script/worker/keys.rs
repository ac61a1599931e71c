//! Hashes, HMAC, and RSA and elliptic-curve keys, for crypto-js and JSON Web Tokens.

use std::sync::Once;

use openssl::hash::MessageDigest;
use openssl::pkey::{HasPublic, Id, PKey, PKeyRef, Private, Public};
use openssl::rsa::Padding;
use openssl::sign::{RsaPssSaltlen, Signer, Verifier};

use crate::error::{Code, Error, Result};
use crate::net::pem;
use crate::script::protocol::{Hash, KeyDetails, KeyInfo};

pub fn hash_of(hash: Hash, data: &[u8]) -> Result<Vec<u8>> {
    start_openssl();
    Ok(openssl::hash::hash(digest(hash), data).map_err(script_error)?.to_vec())
}

pub fn hmac(hash: Hash, key: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    start_openssl();
    // OpenSSL refuses an empty key. HMAC pads a key with zeros, so one zero byte gives the same result.
    let key = PKey::hmac(if key.is_empty() { &[0] } else { key }).map_err(script_error)?;
    Signer::new(digest(hash), &key).and_then(|mut signer| signer.sign_oneshot_to_vec(data)).map_err(script_error)
}

pub enum Key {
    Private(PKey<Private>),
    Public(PKey<Public>),
}

impl Key {
    /// Reads a private key that is not encrypted, a public key or a certificate.
    pub fn from_pem(text: &str) -> Result<Self> {
        // jsonwebtoken tries every HMAC secret as a key first, and those need not pay for OpenSSL's decoders.
        if !text.contains("-----BEGIN ") {
            return Err(unsupported_key());
        }
        start_openssl();
        match pem::private_key(text.as_bytes(), "") {
            Ok(key) => Ok(Self::Private(key)),
            Err(_) => pem::public_key(text.as_bytes()).map(Self::Public).map_err(|_| unsupported_key()),
        }
    }

    pub fn describe(&self) -> Result<KeyInfo> {
        match self {
            Self::Private(key) => describe(key, true),
            Self::Public(key) => describe(key, false),
        }
    }

    pub fn sign(&self, hash: Hash, pss: bool, data: &[u8]) -> Result<Vec<u8>> {
        let Self::Private(key) = self else { return Err(script_error("signing needs a private key")) };
        let signed = Signer::new(digest(hash), key).and_then(|mut signer| {
            if pss {
                signer.set_rsa_padding(Padding::PKCS1_PSS)?;
                signer.set_rsa_pss_saltlen(RsaPssSaltlen::DIGEST_LENGTH)?;
            }
            signer.sign_oneshot_to_vec(data)
        });
        signed.map_err(|cause| script_error(format!("the key cannot be used: {cause}")))
    }

    /// A signature that is malformed, or is for another kind of key, is simply not valid.
    pub fn verify(&self, hash: Hash, pss: bool, data: &[u8], signature: &[u8]) -> bool {
        let verifier = match self {
            Self::Private(key) => Verifier::new(digest(hash), key),
            Self::Public(key) => Verifier::new(digest(hash), key),
        };
        let verified = verifier.and_then(|mut verifier| {
            if pss {
                verifier.set_rsa_padding(Padding::PKCS1_PSS)?;
                verifier.set_rsa_pss_saltlen(RsaPssSaltlen::DIGEST_LENGTH)?;
            }
            verifier.verify_oneshot(signature, data)
        });
        verified.unwrap_or(false)
    }
}

fn describe(key: &PKeyRef<impl HasPublic>, is_private: bool) -> Result<KeyInfo> {
    let (kind, details) = match key.id() {
        Id::RSA => ("rsa", KeyDetails { modulus_length: Some(key.bits() as usize), named_curve: None }),
        Id::EC => {
            let curve = key.ec_key().map_err(script_error)?.group().curve_name();
            ("ec", KeyDetails { modulus_length: None, named_curve: curve.and_then(|curve| curve.short_name().ok()) })
        }
        _ => return Err(unsupported_key()),
    };
    Ok(KeyInfo { kind, details, is_private })
}

fn digest(hash: Hash) -> MessageDigest {
    match hash {
        Hash::Md5 => MessageDigest::md5(),
        Hash::Sha1 => MessageDigest::sha1(),
        Hash::Sha256 => MessageDigest::sha256(),
        Hash::Sha384 => MessageDigest::sha384(),
        Hash::Sha512 => MessageDigest::sha512(),
    }
}

/// Starts OpenSSL without its configuration file, because a worker must not open files.
fn start_openssl() {
    const OPENSSL_INIT_NO_LOAD_CONFIG: u64 = 0x80;
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // SAFETY: OpenSSL accepts null settings, and this function may be called from any thread.
        unsafe { openssl_sys::OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, std::ptr::null()) };
    });
}

fn unsupported_key() -> Error {
    script_error("this is not an RSA or EC key in PEM")
}

pub fn script_error(cause: impl ToString) -> Error {
    Error::new(Code::Script, cause.to_string())
}
