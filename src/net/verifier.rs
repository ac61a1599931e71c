//! Judges a server's certificate.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but needs no cmake to build")]
pub static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| Arc::new(crypto::ring::default_provider()));

#[derive(Debug)]
pub enum Verifier {
    /// Verification is off.
    Anyone,
    /// No authority is known.
    Nobody,
    Authorities {
        chains: Arc<WebPkiServerVerifier>,
        /// Those that a person chose, which a server may also present as its own certificate.
        named: Vec<CertificateDer<'static>>,
    },
}

impl Verifier {
    pub fn new(named: Vec<CertificateDer<'static>>, system: Vec<CertificateDer<'static>>) -> Arc<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(named.iter().cloned().chain(system));
        let chains = WebPkiServerVerifier::builder_with_provider(roots.into(), PROVIDER.clone()).build();
        Arc::new(chains.map_or(Self::Nobody, |chains| Self::Authorities { chains, named }))
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let (chains, named) = match self {
            Self::Anyone => return Ok(ServerCertVerified::assertion()),
            Self::Nobody => return Err(CertificateError::UnknownIssuer.into()),
            Self::Authorities { chains, named } => (chains, named),
        };
        match chains.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // `openssl req -x509` marks a server's certificate as an authority, and gives it only a common
            // name. The dates have been checked before either is objected to.
            Err(Error::InvalidCertificate(
                CertificateError::Other(_) | CertificateError::NotValidForNameContext { .. },
            )) if named.contains(certificate) => verify_own_name(certificate, name),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls12_signature(
                message,
                certificate,
                signed,
                &PROVIDER.signature_verification_algorithms,
            ),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => crypto::verify_tls13_signature(
                message,
                certificate,
                signed,
                &PROVIDER.signature_verification_algorithms,
            ),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

/// The name must be among the certificate's alternative names, or with none, its common name.
fn verify_own_name(certificate: &CertificateDer<'_>, name: &ServerName<'_>) -> Result<ServerCertVerified, Error> {
    let is_common_name = || {
        let wanted = format!("CN={}", name.to_str());
        p12_keystore::Certificate::from_der(certificate)
            .is_ok_and(|parsed| parsed.subject().split(',').any(|part| part.eq_ignore_ascii_case(&wanted)))
    };
    match verify_server_name(&ParsedCertificate::try_from(certificate)?, name) {
        Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. }))
            if presented.is_empty() && is_common_name() => {}
        verdict => verdict?,
    }
    Ok(ServerCertVerified::assertion())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair, date_time_ymd};

    use super::*;

    #[test]
    fn a_named_self_signed_certificate_holds_only_within_its_dates() {
        let mut params = CertificateParams::new(["api.test".to_owned()]).unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        (params.not_before, params.not_after) = (date_time_ymd(1980, 1, 1), date_time_ymd(1990, 1, 1));
        let certificate = params.self_signed(&KeyPair::generate().unwrap()).unwrap().der().clone();
        let verifier = Verifier::new(vec![certificate.clone()], Vec::new());
        let verdicts = [1975, 1985, 1995].map(|year: u64| {
            let now = UnixTime::since_unix_epoch(Duration::from_hours((year - 1970) * 365 * 24));
            verifier.verify_server_cert(&certificate, &[], &"api.test".try_into().unwrap(), &[], now).is_ok()
        });
        assert_eq!(verdicts, [false, true, false]);
    }
}
