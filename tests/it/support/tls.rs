//! A certificate [`Authority`], and a [`TlsFront`] that puts TLS before any other test server.
//!
//! ```text
//! let authority = Authority::new();
//! let front = TlsFront::start(api.address, &authority.issue("127.0.0.1"), None).await;
//! let daemon = Daemon::start_with(&workspace, &[authority.trusted()]).await;
//! // Now request `front.url("https", "/ping")`.
//! ```

use std::net::SocketAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType, IsCa, KeyPair};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tempfile::NamedTempFile;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    file: NamedTempFile,
}

/// A certificate with its key.
pub struct Identity {
    pub certificate: rcgen::Certificate,
    pub key: KeyPair,
}

impl Authority {
    pub fn new() -> Self {
        let issuer = CertifiedIssuer::self_signed(authority("Test authority"), KeyPair::generate().unwrap()).unwrap();
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, issuer.pem()).unwrap();
        Self { issuer, file }
    }

    /// For a server or a client of that name.
    pub fn issue(&self, name: &str) -> Identity {
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.distinguished_name = common_name(name);
        let key = KeyPair::generate().unwrap();
        Identity { certificate: params.signed_by(&key, &self.issuer).unwrap(), key }
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    /// The setting that makes a daemon trust it.
    pub fn trusted(&self) -> (&'static str, &str) {
        ("BRUNO_CA_CERT", self.file.path().to_str().unwrap())
    }
}

impl Identity {
    /// As `openssl req -x509` makes one: marked as an authority, with only a common name.
    pub fn self_signed(name: &str) -> Self {
        let key = KeyPair::generate().unwrap();
        Self { certificate: authority(name).self_signed(&key).unwrap(), key }
    }
}

fn authority(name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name = common_name(name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
}

fn common_name(name: &str) -> DistinguishedName {
    let mut subject = DistinguishedName::new();
    subject.push(DnType::CommonName, name);
    subject
}

/// Ends TLS, and passes the bytes on to its backend.
pub struct TlsFront {
    pub address: SocketAddr,
    clients: Arc<Mutex<Vec<String>>>,
}

impl TlsFront {
    /// With `clients`, it admits only those that show a certificate from that authority.
    pub async fn start(backend: SocketAddr, identity: &Identity, clients: Option<&Authority>) -> Self {
        let acceptor = TlsAcceptor::from(Arc::new(server_config(identity, clients)));
        let clients = Arc::<Mutex<Vec<String>>>::default();
        let admitted = clients.clone();
        let address = super::serve_sockets(move |socket| {
            let (accepting, admitted) = (acceptor.accept(socket), admitted.clone());
            async move {
                let mut client = accepting.await?;
                admitted.lock().push(client.get_ref().1.peer_certificates().map_or("anonymous".into(), subject));
                copy_bidirectional(&mut client, &mut TcpStream::connect(backend).await?).await.map(drop)
            }
        });
        Self { address: address.await, clients }
    }

    pub fn url(&self, scheme: &str, target: &str) -> String {
        format!("{scheme}://{}{target}", self.address)
    }

    /// Takes who connected since this was last asked: `CN=name`, or `anonymous`.
    pub fn clients(&self) -> Vec<String> {
        std::mem::take(&mut self.clients.lock())
    }
}

fn subject(chain: &[CertificateDer<'_>]) -> String {
    p12_keystore::Certificate::from_der(&chain[0]).unwrap().subject().to_owned()
}

fn server_config(identity: &Identity, clients: Option<&Authority>) -> ServerConfig {
    #[expect(deprecated, reason = "the daemon has no other provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |authority| {
        let mut roots = RootCertStore::empty();
        roots.add(authority.issuer.der().clone()).unwrap();
        WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap()
    });
    let key = PrivateKeyDer::Pkcs8(identity.key.serialize_der().into());
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let builder = builder.with_client_cert_verifier(verifier);
    let mut config = builder.with_single_cert(vec![identity.certificate.der().clone()], key).unwrap();
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    config
}
