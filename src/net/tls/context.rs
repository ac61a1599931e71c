//! Builds OpenSSL's contexts from the trusted authorities and a client certificate, and runs the handshake.

use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use openssl::error::ErrorStack;
use openssl::nid::Nid;
use openssl::ssl::{Ssl, SslContext, SslContextBuilder, SslMethod, SslMode, SslOptions, SslVersion};
use openssl::x509::store::X509StoreBuilder;
use openssl::x509::verify::X509VerifyFlags;
use openssl::x509::{X509, X509Ref, X509VerifyResult};
use tokio_openssl::SslStream;

use super::explain::{explain_handshake, setup_failed};
use super::identity::{CertifiedKey, Identity};
use super::{pem, verify};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::net::cache::Cache;
use crate::net::connection::Connection;
use crate::net::endpoint::Endpoint;

/// The suites of TLS 1.2. As in Node, they include CBC ciphers and RSA key exchange.
const CIPHERS: &str = "HIGH:!aNULL:!eNULL:!PSK:!SRP";
/// This is the security level of Node 20 and 22. It refuses keys under 1024 bits, and signatures with SHA-1 or MD5.
const SECURITY_LEVEL: u8 = 1;

/// The protocol that is spoken inside TLS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpn {
    Http1,
    Http2,
    /// The protocol has no name in ALPN.
    None,
}

/// Everything that makes one TLS context differ from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TlsSetup {
    pub verifies: bool,
    /// PEM text of the only authorities to trust, in place of the operator's and the system's.
    pub authorities: Option<String>,
    pub identity: Option<Identity>,
}

/// The operator's trust settings, and the contexts that have been built from them.
pub struct TlsContexts {
    operators_authorities: Arc<[X509]>,
    uses_system_store: bool,
    built: Cache<TlsSetup, TlsContext>,
}

impl TlsContexts {
    pub fn new(config: &Config) -> Result<Self> {
        let authorities = config.ca_cert.as_deref().map(read_authorities).transpose()?.unwrap_or_default();
        Ok(Self {
            operators_authorities: authorities.into(),
            uses_system_store: !config.ignore_truststore,
            built: Cache::default(),
        })
    }

    pub async fn get(&self, setup: &TlsSetup) -> Result<TlsContext> {
        self.built.get_or_build(setup, || self.build(setup.clone())).await
    }

    async fn build(&self, setup: TlsSetup) -> Result<TlsContext> {
        let (operators, uses_system_store) = (self.operators_authorities.clone(), self.uses_system_store);
        let building = tokio::task::spawn_blocking(move || {
            let (named, system) = match &setup.authorities {
                _ if !setup.verifies => (Arc::default(), &[][..]),
                Some(text) => (own_authorities(text)?.into(), &[][..]),
                None if uses_system_store => (operators, system_authorities()),
                None => (operators, &[][..]),
            };
            let mut builder = builder_trusting(named.iter().chain(system)).map_err(setup_failed)?;
            if let Some(identity) = &setup.identity {
                present(&mut builder, &identity.open()?).map_err(|cause| identity.unusable(&cause.to_string()))?;
            }
            let has_identity = setup.identity.is_some();
            Ok(TlsContext { context: builder.build(), verifies: setup.verifies, named, has_identity })
        });
        building.await.map_err(setup_failed)?
    }
}

#[derive(Clone)]
pub struct TlsContext {
    context: SslContext,
    verifies: bool,
    /// The trusted certificates that a person chose, as opposed to the system's.
    named: Arc<[X509]>,
    has_identity: bool,
}

impl TlsContext {
    /// Runs the handshake with `endpoint` over `connection`.
    pub async fn connect(
        &self,
        connection: Box<dyn Connection>,
        endpoint: &Endpoint,
        alpn: Alpn,
    ) -> Result<Box<dyn Connection>> {
        let stream = self.session(endpoint, alpn).and_then(|ssl| SslStream::new(ssl, connection));
        let mut stream =
            stream.map_err(|cause| Error::new(Code::Tls, format!("cannot start TLS with {endpoint}: {cause}")))?;
        match Pin::new(&mut stream).connect().await {
            Ok(()) => Ok(Box::new(stream)),
            Err(fault) => Err(explain_handshake(endpoint, &fault, stream.ssl(), self.has_identity)),
        }
    }

    fn session(&self, endpoint: &Endpoint, alpn: Alpn) -> Result<Ssl, ErrorStack> {
        let mut ssl = Ssl::new(&self.context)?;
        match alpn {
            Alpn::Http1 => ssl.set_alpn_protos(b"\x08http/1.1")?,
            Alpn::Http2 => ssl.set_alpn_protos(b"\x02h2")?,
            Alpn::None => {}
        }
        if endpoint.address().is_none() {
            ssl.set_hostname(&endpoint.server_name())?;
        }
        if self.verifies {
            verify::require_certificate(&mut ssl, endpoint, self.named.clone());
        }
        Ok(ssl)
    }
}

fn builder_trusting<'a>(authorities: impl Iterator<Item = &'a X509>) -> Result<SslContextBuilder, ErrorStack> {
    let mut builder = SslContextBuilder::new(SslMethod::tls_client())?;
    builder.set_min_proto_version(Some(SslVersion::TLS1_2))?;
    builder.set_cipher_list(CIPHERS)?;
    builder.set_security_level(SECURITY_LEVEL.into());
    // Many servers close without `close_notify`. HTTP's own framing still detects a body that was cut short.
    // Some old servers do not announce secure renegotiation, which OpenSSL would otherwise demand.
    let legacy_server_connect = SslOptions::from_bits_retain(openssl_sys::SSL_OP_LEGACY_SERVER_CONNECT);
    builder.set_options(SslOptions::ALL | SslOptions::IGNORE_UNEXPECTED_EOF | legacy_server_connect);
    // An async writer may retry with a buffer that has moved, and must be told of a partial write.
    builder.set_mode(SslMode::AUTO_RETRY | SslMode::ACCEPT_MOVING_WRITE_BUFFER | SslMode::ENABLE_PARTIAL_WRITE);
    builder.set_read_ahead(true);

    let mut store = X509StoreBuilder::new()?;
    for authority in authorities {
        store.add_cert(authority.clone())?;
    }
    builder.set_verify_cert_store(store.build())?;
    // With a partial chain, a trusted intermediate is enough, and its root need not be known.
    builder.verify_param_mut().set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
    builder.verify_param_mut().set_auth_level(SECURITY_LEVEL.into());
    Ok(builder)
}

/// Makes the context show this client certificate to a server that asks for one.
fn present(builder: &mut SslContextBuilder, identity: &CertifiedKey) -> Result<(), ErrorStack> {
    // OpenSSL applies the security level to our own certificates too, and would refuse one that is signed with SHA-1.
    // That is for the server to judge. The level for the server's certificate is set separately, and stays.
    let intermediates = identity.issuers.iter().filter(|issuer| issuer.issued(issuer) != X509VerifyResult::OK);
    if intermediates.chain([&identity.certificate]).any(|own| is_weak(own)) {
        builder.set_security_level(0);
    }
    builder.set_certificate(&identity.certificate)?;
    for issuer in &identity.issuers {
        builder.add_extra_chain_cert(issuer.clone())?;
    }
    // In TLS 1.3, a server that wants a certificate only for some paths asks for it after the handshake.
    // SAFETY: The pointer is valid while `builder` lives, and the call only sets a flag in the context.
    unsafe { openssl_sys::SSL_CTX_set_post_handshake_auth(builder.as_ptr(), 1) };
    builder.set_private_key(&identity.key)
}

fn is_weak(certificate: &X509Ref) -> bool {
    let algorithms = certificate.signature_algorithm().object().nid().signature_algorithms();
    algorithms.is_some_and(|algorithms| matches!(algorithms.digest, Nid::SHA1 | Nid::MD5))
}

/// Reads the system's authorities on first use, because that takes longer than the daemon's whole start.
fn system_authorities() -> &'static [X509] {
    static AUTHORITIES: OnceLock<Vec<X509>> = OnceLock::new();
    AUTHORITIES.get_or_init(|| {
        let found = rustls_native_certs::load_native_certs().certs;
        found.iter().filter_map(|certificate| X509::from_der(certificate).ok()).collect()
    })
}

fn own_authorities(text: &str) -> Result<Vec<X509>> {
    pem::certificates(text.as_bytes())
        .ok_or_else(|| Error::new(Code::Tls, "`settings.tls.ca` holds no PEM certificate"))
}

/// Reads the file that `BRUNO_CA_CERT` names.
pub fn read_authorities(path: &Path) -> Result<Vec<X509>> {
    let wrong = |cause: &dyn std::fmt::Display| {
        let message = format!("BRUNO_CA_CERT must name a file of PEM certificates: {}: {cause}", path.display());
        Error::new(Code::InvalidArgument, message)
    };
    pem::certificates(&std::fs::read(path).map_err(|cause| wrong(&cause))?).ok_or_else(|| wrong(&"it holds none"))
}
