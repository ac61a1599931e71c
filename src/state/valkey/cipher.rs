//! Encrypts and authenticates each value that goes to the store.
//!
//! A sealed value is a frame: a byte for the format's version, the length of the rest in four bytes, a random salt, the
//! value's JSON under AES-256-GCM, and the tag. Frames can be joined and split again without the key.

use openssl::cipher_ctx::CipherCtx;
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::pkcs5::pbkdf2_hmac;
use openssl::pkey::{PKey, Private};
use openssl::sign::Signer;
use openssl::symm::{self, decrypt_aead};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::deep_json::from_deep_json;
use super::fault::{Fault, StoreResult};

const VERSION: u8 = 1;
const HEADER_BYTES: usize = 5;
const ROUNDS: usize = 600_000;
/// Each frame has a key of its own, so one nonce serves them all, however many frames a store has seen.
const NONCE: [u8; 12] = [0; 12];

type Salt = [u8; 16];
type Tag = [u8; 16];

pub struct Cipher {
    master_key: PKey<Private>,
}

/// Why a frame counts as absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it has the format version {0}, and this release reads {VERSION}")]
    Version(u8),
    #[error("it was written under another BRUNO_SECRETS_KEY, or it is damaged")]
    Key,
    #[error("it was written by a release whose data this one cannot read")]
    Content,
}

impl Cipher {
    /// This is slow on purpose, because the passphrase may be one that a person chose.
    pub fn new(passphrase: &str, prefix: &str) -> StoreResult<Self> {
        let (salt, mut key) = (format!("bruno-headless state {prefix}"), [0; 32]);
        pbkdf2_hmac(passphrase.as_bytes(), salt.as_bytes(), ROUNDS, MessageDigest::sha256(), &mut key)?;
        Ok(Self { master_key: PKey::hmac(&key)? })
    }

    /// The frame opens only under the same `name`, so a value cannot be copied to another caller's key.
    pub fn seal(&self, name: &str, value: &impl Serialize) -> StoreResult<Vec<u8>> {
        let (salt, mut tag): (Salt, Tag) = (rand::random(), Tag::default());
        let mut frame = [&[VERSION, 0, 0, 0, 0][..], &salt].concat();
        serde_json::to_writer(&mut frame, value).map_err(|_| Fault::Encryption)?;
        let length = i32::try_from(frame.len() - HEADER_BYTES + tag.len()).map_err(|_| Fault::TooLarge)?;
        frame[1..HEADER_BYTES].copy_from_slice(&length.to_be_bytes());

        // The JSON is encrypted in place, so that a large value is not copied.
        let mut cipher = CipherCtx::new()?;
        let key = self.sign(&[&salt, name.as_bytes()])?;
        cipher.encrypt_init(Some(openssl::cipher::Cipher::aes_256_gcm()), Some(&key), Some(&NONCE))?;
        cipher.cipher_update(&[VERSION], None)?;
        let json = &mut frame[HEADER_BYTES + salt.len()..];
        cipher.cipher_update_inplace(json, json.len())?;
        cipher.cipher_final(&mut [])?;
        cipher.tag(&mut tag)?;
        frame.extend(tag);
        Ok(frame)
    }

    pub fn open<T: DeserializeOwned>(&self, name: &str, frame: &[u8]) -> Result<T, Unreadable> {
        match frame.first() {
            Some(&version) if version != VERSION => Err(Unreadable::Version(version)),
            _ => {
                let json = self.decrypt(name, frame).ok_or(Unreadable::Key)?;
                from_deep_json(&json).map_err(|_| Unreadable::Content)
            }
        }
    }

    /// Returns a name for `value` from which nobody without the key can tell or guess it.
    pub fn digest(&self, value: &impl Serialize) -> StoreResult<String> {
        let json = serde_json::to_vec(value).map_err(|_| Fault::Encryption)?;
        Ok(hex::encode(self.sign(&[&json])?))
    }

    fn decrypt(&self, name: &str, frame: &[u8]) -> Option<Vec<u8>> {
        let (salt, rest): (&Salt, _) = frame.get(HEADER_BYTES..)?.split_first_chunk()?;
        let (encrypted, tag): (_, &Tag) = rest.split_last_chunk()?;
        let key = self.sign(&[salt, name.as_bytes()]).ok()?;
        decrypt_aead(symm::Cipher::aes_256_gcm(), &key, Some(&NONCE), &[VERSION], encrypted, tag).ok()
    }

    fn sign(&self, parts: &[&[u8]]) -> Result<Vec<u8>, ErrorStack> {
        Signer::new(MessageDigest::sha256(), &self.master_key)?.sign_oneshot_to_vec(&parts.concat())
    }
}

/// Splits off the first frame. Returns `None` if `bytes` end before that frame does.
pub fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_be_bytes(bytes.get(1..HEADER_BYTES)?.try_into().ok()?);
    bytes.split_at_checked(HEADER_BYTES + length as usize)
}

impl Unreadable {
    pub fn log(&self, name: &str) {
        tracing::warn!(key = name, "a value in the shared store counts as absent: {self}");
    }
}

impl From<ErrorStack> for Fault {
    fn from(_: ErrorStack) -> Self {
        Self::Encryption
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_opens_only_unchanged_and_under_its_own_key_and_name() {
        let [cipher, other] = ["one", "other"].map(|passphrase| Cipher::new(passphrase, "prefix").unwrap());
        let frame = cipher.seal("name", &"hunter2").unwrap();
        assert_eq!(cipher.open("name", &frame), Ok("hunter2".to_owned()));
        assert_eq!(cipher.open::<u8>("name", &frame), Err(Unreadable::Content));
        assert_eq!(cipher.open::<String>("another name", &frame), Err(Unreadable::Key));
        assert_eq!(other.open::<String>("name", &frame), Err(Unreadable::Key));
        assert_eq!(cipher.open::<String>("name", &[&[2], &frame[1..]].concat()), Err(Unreadable::Version(2)));
        for index in HEADER_BYTES..frame.len() {
            let mut changed = frame.clone();
            changed[index] ^= 1;
            assert_eq!(cipher.open::<String>("name", &changed), Err(Unreadable::Key), "byte {index}");
        }
        for length in 0..frame.len() {
            assert_eq!(split_frame(&frame[..length]), None);
            assert_eq!(cipher.open::<String>("name", &frame[..length]), Err(Unreadable::Key));
        }
        assert_eq!(split_frame(&[&frame[..], b"next"].concat()), Some((&frame[..], &b"next"[..])));
    }
}
