//! Reads an issuer's public keys (RFC 7517), and checks signatures with them (RFC 7518).

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD_INDIFFERENT;
use openssl::bn::BigNum;
use openssl::ec::{EcGroup, EcKey};
use openssl::ecdsa::EcdsaSig;
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Public};
use openssl::rsa::{Padding, Rsa};
use openssl::sign::{RsaPssSaltlen, Verifier};
use serde::Deserialize;
use serde_json::Value;

use super::jwt::{Algorithm, Jwt};

const MIN_RSA_BITS: u32 = 2048;
/// An ES256 signature is two numbers of this size.
const P256_BYTES: usize = 32;

pub struct PublicKey {
    id: Option<String>,
    algorithms: Vec<Algorithm>,
    key: PKey<Public>,
}

#[derive(Deserialize)]
struct Jwk {
    kty: String,
    kid: Option<String>,
    alg: Option<String>,
    #[serde(rename = "use")]
    purpose: Option<String>,
    crv: Option<String>,
    n: Option<String>,
    e: Option<String>,
    x: Option<String>,
    y: Option<String>,
}

impl PublicKey {
    /// Returns `None` for a key that cannot check a token. Issuers publish such keys beside the others.
    pub fn from_jwk(jwk: Value) -> Option<Self> {
        let jwk: Jwk = serde_json::from_value(jwk).ok()?;
        if jwk.purpose.as_ref().is_some_and(|purpose| purpose != "sig") {
            return None;
        }
        let (key, mut algorithms) = match (jwk.kty.as_str(), jwk.crv.as_deref()) {
            ("RSA", _) => (rsa_key(&jwk.n?, &jwk.e?)?, vec![Algorithm::Rs256, Algorithm::Ps256]),
            ("EC", Some("P-256")) => (p256_key(&jwk.x?, &jwk.y?)?, vec![Algorithm::Es256]),
            _ => return None,
        };
        if let Some(name) = &jwk.alg {
            algorithms.retain(|algorithm| Algorithm::named(name) == Some(*algorithm));
        }
        Some(Self { id: jwk.kid, algorithms, key })
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
    }

    /// A token that names no key may have been signed by any.
    pub fn has_signed(&self, jwt: &Jwt) -> bool {
        jwt.key_id.as_deref().is_none_or(|id| self.has_id(id))
            && self.algorithms.contains(&jwt.algorithm)
            && self.verify(jwt).unwrap_or(false)
    }

    fn verify(&self, jwt: &Jwt) -> Result<bool, ErrorStack> {
        let mut verifier = Verifier::new(MessageDigest::sha256(), &self.key)?;
        match jwt.algorithm {
            Algorithm::Rs256 => verifier.verify_oneshot(&jwt.signature, jwt.signed),
            Algorithm::Ps256 => {
                verifier.set_rsa_padding(Padding::PKCS1_PSS)?;
                verifier.set_rsa_pss_saltlen(RsaPssSaltlen::DIGEST_LENGTH)?;
                verifier.verify_oneshot(&jwt.signature, jwt.signed)
            }
            Algorithm::Es256 if jwt.signature.len() != 2 * P256_BYTES => Ok(false),
            Algorithm::Es256 => {
                let (r, s) = jwt.signature.split_at(P256_BYTES);
                let signature = EcdsaSig::from_private_components(BigNum::from_slice(r)?, BigNum::from_slice(s)?)?;
                verifier.verify_oneshot(&signature.to_der()?, jwt.signed)
            }
        }
    }
}

fn rsa_key(modulus: &str, exponent: &str) -> Option<PKey<Public>> {
    let key = PKey::from_rsa(Rsa::from_public_components(number(modulus)?, number(exponent)?).ok()?).ok()?;
    (key.bits() >= MIN_RSA_BITS).then_some(key)
}

fn p256_key(x: &str, y: &str) -> Option<PKey<Public>> {
    let (curve, x, y) = (EcGroup::from_curve_name(Nid::X9_62_PRIME256V1).ok()?, number(x)?, number(y)?);
    PKey::from_ec_key(EcKey::from_public_key_affine_coordinates(&curve, &x, &y).ok()?).ok()
}

fn number(encoded: &str) -> Option<BigNum> {
    BigNum::from_slice(&URL_SAFE_NO_PAD_INDIFFERENT.decode(encoded).ok()?).ok()
}
