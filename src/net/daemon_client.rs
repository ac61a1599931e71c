//! The HTTP client for the daemon's own calls, to services that the operator names.
//!
//! Users' requests never use it: it has no SSRF guard, and cannot send a request exactly as it was written.

use std::error::Error as _;
use std::path::Path;

use reqwest::{Certificate, ClientBuilder};

use super::tls::{read_authorities, setup_failed};
use crate::error::Result;

/// Starts a client that trusts the system's authorities and those in `ca_cert`, the file of `BRUNO_CA_CERT`.
///
/// It uses the environment's proxies, and follows no redirect, because its calls carry credentials. The caller sets
/// a timeout. This function and `build` both read files, so build the client once and off the async threads.
pub fn daemon_client(ca_cert: Option<&Path>) -> Result<ClientBuilder> {
    let mut authorities = Vec::new();
    if let Some(path) = ca_cert {
        for certificate in read_authorities(path)? {
            authorities
                .push(Certificate::from_der(&certificate.to_der().map_err(setup_failed)?).map_err(setup_failed)?);
        }
    }
    Ok(reqwest::Client::builder()
        .user_agent(concat!("bruno-headless/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .tls_certs_merge(authorities))
}

/// Returns why a call failed. The outer causes say little, and hold the whole URL.
pub fn innermost_cause(error: &reqwest::Error) -> String {
    match std::iter::successors(error.source(), |cause| (*cause).source()).last() {
        Some(cause) => cause.to_string(),
        None => "the connection was lost".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use openssl::asn1::Asn1Time;
    use openssl::hash::MessageDigest;
    use openssl::pkey::PKey;
    use openssl::ssl::{SslAcceptor, SslMethod};
    use openssl::x509::extension::SubjectAlternativeName;
    use openssl::x509::{X509, X509Name};

    use super::*;

    /// Starts a server with a self-signed certificate, and returns its URL and that certificate.
    fn self_signed_server() -> Result<(String, X509), Box<dyn std::error::Error>> {
        let key = PKey::ec_gen("prime256v1")?;
        let mut name = X509Name::builder()?;
        name.append_entry_by_text("CN", "service")?;
        let (name, mut certificate) = (name.build(), X509::builder()?);
        certificate.set_version(2)?;
        certificate.set_subject_name(&name)?;
        certificate.set_issuer_name(&name)?;
        certificate.set_pubkey(&key)?;
        certificate.set_not_before(&*Asn1Time::from_unix(0)?)?;
        certificate.set_not_after(&*Asn1Time::days_from_now(1)?)?;
        let address = SubjectAlternativeName::new().ip("127.0.0.1").build(&certificate.x509v3_context(None, None))?;
        certificate.append_extension(address)?;
        certificate.sign(&key, MessageDigest::sha256())?;
        let certificate = certificate.build();

        let mut acceptor = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls())?;
        acceptor.set_certificate(&certificate)?;
        acceptor.set_private_key(&key)?;
        let (acceptor, listener) = (acceptor.build(), TcpListener::bind("127.0.0.1:0")?);
        let url = format!("https://{}/", listener.local_addr()?);
        std::thread::spawn(move || {
            for mut client in listener.incoming().take(2).filter_map(|socket| acceptor.accept(socket.ok()?).ok()) {
                BufReader::new(&mut client).lines().map_while(Result::ok).find(String::is_empty);
                client.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
            }
        });
        Ok((url, certificate))
    }

    #[tokio::test]
    async fn the_operators_authorities_are_trusted() {
        let (url, certificate) = self_signed_server().unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, certificate.to_pem().unwrap()).unwrap();
        let get = async |ca_cert| daemon_client(ca_cert).unwrap().no_proxy().build().unwrap().get(&url).send().await;
        assert!(get(None).await.unwrap_err().is_connect());
        assert_eq!(get(Some(file.path())).await.unwrap().status(), 204);
    }
}
