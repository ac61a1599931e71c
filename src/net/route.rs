//! The proxy and the certificates that a collection and a request ask for.

use std::sync::Arc;

use super::bypass::Bypass;
use super::endpoint::Endpoint;
use super::proxy::Proxy;
use super::tls::{Identity, setup_failed};
use crate::error::{Code, Error, Result};
use crate::model::{
    BrunoConfig, CertificateFiles, ClientCertificate, CollectionFiles, ProxyConfig, Settings, TlsSettings,
};

type Fill<'a> = &'a dyn Fn(&str) -> Result<String>;

/// The proxy and the certificates that apply to one request. A route is cheap to make and to clone.
#[derive(Clone)]
pub struct Route {
    pub(super) collection_proxy: CollectionProxy,
    /// The request's `settings.proxy`.
    pub(super) own_proxy: Option<String>,
    /// The request's `settings.tls`.
    pub(super) own_tls: Option<TlsSettings>,
    certificates: Vec<ClientCertificate>,
    files: Arc<dyn CollectionFiles>,
}

#[derive(Clone)]
pub(super) enum CollectionProxy {
    Inherit,
    Disabled,
    /// A proxy that is written wrongly is an error only for a request that would use it.
    Own(Box<Result<Proxy>>, Bypass),
}

impl Route {
    /// `fill` interpolates the config's text fields. Certificate files are read only once a host matches.
    pub fn new(config: &BrunoConfig, settings: &Settings, files: Arc<dyn CollectionFiles>, fill: Fill) -> Result<Self> {
        let fill_some = |text: &Option<String>| text.as_deref().filter(|text| !text.is_empty()).map(fill).transpose();
        let fill_tls = |tls: &TlsSettings| -> Result<TlsSettings> {
            Ok(TlsSettings { ca: fill_some(&tls.ca)?, cert: fill_some(&tls.cert)?, key: fill_some(&tls.key)?, ..*tls })
        };
        let entries = config.client_certificates().into_iter().filter(|entry| entry.enabled);
        Ok(Self {
            collection_proxy: CollectionProxy::new(config.proxy(), fill)?,
            own_proxy: fill_some(&settings.proxy)?,
            own_tls: settings.tls.as_ref().map(fill_tls).transpose()?,
            certificates: entries.map(|entry| fill_certificate(entry, fill)).collect::<Result<_>>()?,
            files,
        })
    }

    /// Reads the client certificate of the first entry that matches `target`.
    pub(super) async fn identity_for(&self, target: &Endpoint) -> Result<Option<Identity>> {
        let Some(entry) = self.certificates.iter().find(|entry| domain_matches(&entry.domain, target)) else {
            return Ok(None);
        };
        let (entry, files, target) = (entry.clone(), self.files.clone(), target.clone());
        let reading = tokio::task::spawn_blocking(move || read_identity(entry, &*files, &target));
        reading.await.map_err(setup_failed)?.map(Some)
    }
}

fn read_identity(entry: ClientCertificate, files: &dyn CollectionFiles, target: &Endpoint) -> Result<Identity> {
    let read = |path: &str| {
        files.read(path).map_err(|cause| {
            Error::new(Code::Tls, format!("cannot read `{path}`, of the client certificate for {target}: {cause}"))
                .hint("paths in the collection's `clientCertificates` are relative to the collection")
        })
    };
    Identity::read(entry, read)
}

impl CollectionProxy {
    fn new(config: ProxyConfig, fill: Fill) -> Result<Self> {
        let server = match config {
            ProxyConfig::Inherit => return Ok(Self::Inherit),
            ProxyConfig::Disabled => return Ok(Self::Disabled),
            ProxyConfig::Server(server) => server,
        };
        let (username, password) = (fill(&server.username)?, fill(&server.password)?);
        let (protocol, hostname, port) = (fill(&server.protocol)?, fill(&server.hostname)?, fill(&server.port)?);
        let proxy = Proxy::from_parts(&protocol, &hostname, &port, username, password);
        Ok(Self::Own(Box::new(proxy), Bypass::new(&fill(&server.bypass)?)))
    }
}

fn fill_certificate(entry: ClientCertificate, fill: Fill) -> Result<ClientCertificate> {
    let files = match &entry.files {
        CertificateFiles::Pfx(archive) => CertificateFiles::Pfx(fill(archive)?),
        CertificateFiles::Pem { certificate, key } => {
            CertificateFiles::Pem { certificate: fill(certificate)?, key: fill(key)? }
        }
    };
    let domain = fill(&entry.domain)?.trim().to_lowercase();
    Ok(ClientCertificate { domain, files, passphrase: fill(&entry.passphrase)?, ..entry })
}

/// Whether `domain` covers the whole host, and the port if it names one.
fn domain_matches(domain: &str, target: &Endpoint) -> bool {
    let authority = domain.split_once("://").map_or(domain, |(_, rest)| rest).trim_end_matches('/');
    let names_port = authority.contains(':') && !authority.ends_with(']');
    let subject = if names_port { target.to_string() } else { target.host.to_string() };
    wildcard_matches(authority, &subject)
}

fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| rest.split_once(part).map(|(_, after)| after));
    rest.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::domain_matches;
    use crate::net::endpoint::endpoint;

    #[test]
    fn a_domain_must_cover_the_whole_host() {
        for (domain, url, matches) in [
            ("example.test", "https://example.test:8443", true),
            ("example.test", "https://example.test.other.test", false),
            ("example.test:443", "https://example.test", true),
            ("example.test:443", "https://example.test:4430", false),
            ("*.example.test", "https://a.b.example.test", true),
            ("*.example.test", "https://example.test", false),
            ("api-*.*.test:*", "https://api-2.eu.test:9", true),
            ("https://example.test/", "wss://example.test", true),
            ("[::1]", "https://[::1]:9", true),
            ("*", "https://example.test", true),
            ("", "https://example.test", false),
        ] {
            assert_eq!(domain_matches(domain, &endpoint(url)), matches, "{domain} for {url}");
        }
    }
}
