//! Opens a client certificate and its key, from PEM or PKCS #12.

use p12_keystore::{KeyStore, Pkcs12ImportPolicy};
use pkcs8::{EncryptedPrivateKeyInfoRef, SecretDocument};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use super::tls::certificates;
use super::verifier::PROVIDER;
use crate::error::{Code, Error, Result};

/// A client certificate as its files hold it, so that a changed file is another identity.
/// `name` is what an error calls it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Identity {
    Pem { name: String, chain: Vec<u8>, key: Vec<u8>, passphrase: String },
    Pfx { name: String, archive: Vec<u8>, passphrase: String },
}

type Opened = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

impl Identity {
    pub fn open(&self) -> Result<CertifiedKey> {
        let (name, opened) = match self {
            Self::Pem { name, chain, key, passphrase } => (name, open_pem(chain, key, passphrase)),
            Self::Pfx { name, archive, passphrase } => (name, open_pfx(archive, passphrase)),
        };
        opened
            .and_then(pair)
            .map_err(|cause| Error::new(Code::Tls, format!("cannot use the client certificate `{name}`: {cause}")))
    }
}

fn pair((chain, key): Opened) -> Result<CertifiedKey, &'static str> {
    let key = PROVIDER.key_provider.load_private_key(key);
    let pair =
        CertifiedKey::new(chain, key.map_err(|_| "its key is not RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519")?);
    // Any other complaint is about a certificate too old for this check to read, which a server may still take.
    match pair.keys_match() {
        Err(rustls::Error::InconsistentKeys(rustls::InconsistentKeys::KeyMismatch)) => Err("the key is not its own"),
        _ => Ok(pair),
    }
}

fn open_pem(chain: &[u8], key: &[u8], passphrase: &str) -> Result<Opened, &'static str> {
    let chain = certificates(chain).ok_or("it holds no PEM certificate")?;
    let text = String::from_utf8_lossy(without_bom(key));
    if text.contains("DEK-Info:") {
        return Err("its key is encrypted in OpenSSL's old form; convert it with `openssl pkcs8 -topk8`");
    }
    let key = match encrypted_block(&text) {
        Some(block) => decrypt(block, passphrase).ok_or("the `passphrase` does not open its key")?,
        None => PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(|_| "its key file holds no PEM private key")?,
    };
    Ok((chain, key))
}

/// The file may hold certificates too.
fn encrypted_block(text: &str) -> Option<&str> {
    const END: &str = "-----END ENCRYPTED PRIVATE KEY-----";
    text.get(text.find("-----BEGIN ENCRYPTED PRIVATE KEY-----")?..text.find(END)? + END.len())
}

fn decrypt(block: &str, passphrase: &str) -> Option<PrivateKeyDer<'static>> {
    let (_, document) = SecretDocument::from_pem(block).ok()?;
    let key = EncryptedPrivateKeyInfoRef::try_from(document.as_bytes()).ok()?.decrypt(passphrase).ok()?;
    Some(PrivateKeyDer::Pkcs8(key.as_bytes().to_vec().into()))
}

fn open_pfx(archive: &[u8], passphrase: &str) -> Result<Opened, &'static str> {
    let store = KeyStore::from_pkcs12(archive, passphrase, Pkcs12ImportPolicy::Strict)
        .map_err(|_| "the `passphrase` is wrong, or it is no PKCS #12 file")?;
    let (_, entry) = store.private_key_chain().ok_or("it holds no key with a certificate")?;
    let chain = entry.certs().iter().map(|certificate| certificate.as_der().to_vec().into()).collect();
    Ok((chain, PrivateKeyDer::Pkcs8(entry.key().as_der().to_vec().into())))
}

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
