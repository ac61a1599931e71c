//! Whom TLS trusts, and the client configurations built on that.

use std::path::Path;
use std::sync::Arc;

use rustls::client::WantsClientCert;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::SingleCertAndKey;
use rustls::{ClientConfig, ConfigBuilder};
use tokio::sync::OnceCell;

use super::cache::Cache;
use super::identity::{Identity, without_bom};
use super::verifier::{PROVIDER, Verifier};
use crate::config::Config;
use crate::error::{Code, Error, Result};

/// What is to be spoken inside TLS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpn {
    Http1,
    Http2,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TlsSetup {
    pub verifies: bool,
    /// PEM text of the only authorities to trust, in place of the operator's.
    pub authorities: Option<String>,
    pub identity: Option<Identity>,
}

pub struct Trust {
    extra_authorities: Vec<CertificateDer<'static>>,
    uses_system_store: bool,
    /// Made on first use: reading the system's store takes longer than the whole start.
    verifier: OnceCell<Arc<Verifier>>,
    configs: Cache<TlsSetup, ClientConfig>,
}

impl Trust {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            extra_authorities: config.ca_cert.as_deref().map(read_bundle).transpose()?.unwrap_or_default(),
            uses_system_store: !config.ignore_truststore,
            verifier: OnceCell::new(),
            configs: Cache::default(),
        })
    }

    /// With no setup, the configuration trusts nobody.
    pub async fn config(&self, setup: Option<&TlsSetup>, alpn: Alpn) -> Result<ClientConfig> {
        let mut config = match setup {
            Some(setup) => self.configs.get_or_build(setup, || self.build(setup)).await?,
            None => trusting(Verifier::new(Vec::new(), Vec::new()))?.with_no_client_auth(),
        };
        config.alpn_protocols = vec![if alpn == Alpn::Http2 { b"h2".to_vec() } else { b"http/1.1".to_vec() }];
        Ok(config)
    }

    async fn build(&self, setup: &TlsSetup) -> Result<ClientConfig> {
        let verifier = match &setup.authorities {
            _ if !setup.verifies => Arc::new(Verifier::Anyone),
            Some(pem) => {
                let none = || Error::new(Code::Tls, "`settings.tls.ca` holds no PEM certificate");
                Verifier::new(certificates(pem.as_bytes()).ok_or_else(none)?, Vec::new())
            }
            None => self.verifier.get_or_init(|| self.operators_verifier()).await.clone(),
        };
        let builder = trusting(verifier)?;
        let Some(identity) = setup.identity.clone() else { return Ok(builder.with_no_client_auth()) };
        // A passphrase is stretched for as long as its file asks.
        let opened = tokio::task::spawn_blocking(move || identity.open()).await.map_err(unusable)??;
        Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(opened))))
    }

    async fn operators_verifier(&self) -> Arc<Verifier> {
        let mut system = Vec::new();
        if self.uses_system_store {
            system = tokio::task::spawn_blocking(|| rustls_native_certs::load_native_certs().certs)
                .await
                .unwrap_or_default();
        }
        Verifier::new(self.extra_authorities.clone(), system)
    }
}

fn trusting(verifier: Arc<Verifier>) -> Result<ConfigBuilder<ClientConfig, WantsClientCert>> {
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions();
    Ok(builder.map_err(unusable)?.dangerous().with_custom_certificate_verifier(verifier))
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Internal, format!("cannot set up TLS: {cause}"))
}

fn read_bundle(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let wrong = |cause: &dyn std::fmt::Display| {
        let message = format!("BRUNO_CA_CERT must name a file of PEM certificates: {}: {cause}", path.display());
        Error::new(Code::InvalidArgument, message)
    };
    certificates(&std::fs::read(path).map_err(|cause| wrong(&cause))?).ok_or_else(|| wrong(&"it holds none"))
}

/// The certificates in PEM text, if it is sound and has any.
pub fn certificates(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(without_bom(pem)).collect::<Result<_, _>>().ok()?;
    (!found.is_empty()).then_some(found)
}
