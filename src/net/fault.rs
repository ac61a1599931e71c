//! Turns the faults of sockets, TLS and HTTP into run errors that name the host and what would help.

use std::error::Error as StdError;
use std::io;

use rustls::{AlertDescription, CertificateError};
use url::Url;

use super::endpoint::Endpoint;
use super::proxy::Proxy;
use crate::error::{Code, Error};

pub type Cause = dyn StdError + 'static;

/// Explains why a connection to `url` failed after it was made. In TLS 1.3 that is also when a server
/// refuses the client's certificate.
pub fn broken(url: &Url, cause: &Cause) -> Error {
    Endpoint::of(url).map_or_else(|error| error, |target| lost(&target, cause))
}

pub fn lost(target: &Endpoint, cause: &Cause) -> Error {
    recognise(&target.to_string(), cause).unwrap_or_else(|| {
        if find::<hyper::Error>(cause).is_some_and(hyper::Error::is_parse) {
            return Error::new(Code::Connection, format!("{target} did not answer in HTTP/1: {}", root(cause)))
                .hint("check the URL's scheme and port");
        }
        Error::new(Code::Connection, format!("the connection to {target} was lost: {}", root(cause)))
    })
}

/// Explains why no connection to `target` could be made.
pub fn unreached(target: &Endpoint, proxy: Option<&Proxy>, cause: &Cause) -> Error {
    let (place, hint) = match proxy {
        None => (target.to_string(), "check that the server is running, and the URL's host and port"),
        Some(proxy) => (
            format!("{target} through the proxy {}", proxy.endpoint),
            "check the proxy's address and login; its bypass list, NO_PROXY or BRUNO_USE_PROXY=false go around it",
        ),
    };
    recognise(&place, cause).unwrap_or_else(|| {
        let timed_out = find::<io::Error>(cause).is_some_and(|error| error.kind() == io::ErrorKind::TimedOut);
        let code = if timed_out { Code::Timeout } else { Code::Connection };
        Error::new(code, format!("cannot connect to {place}: {}", root(cause))).hint(hint)
    })
}

/// One of our own errors that went through a library, or a fault of TLS.
fn recognise(place: &str, cause: &Cause) -> Option<Error> {
    find::<Error>(cause).cloned().or_else(|| find(cause).map(|fault| explain_tls(place, fault)))
}

fn explain_tls(place: &str, fault: &rustls::Error) -> Error {
    use AlertDescription::*;
    const TRUST: &str = "the operator can name its authority in BRUNO_CA_CERT, or set BRUNO_SSL_VERIFY=false";
    let (cause, hint) = match fault {
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => {
            ("its certificate is self-signed, or from an authority that is not trusted".to_owned(), TRUST)
        }
        rustls::Error::InvalidCertificate(CertificateError::Other(cause)) => {
            (format!("its certificate is not trusted ({cause})"), TRUST)
        }
        rustls::Error::InvalidCertificate(cause) => {
            (cause.to_string(), "the server needs a valid certificate for this host, unless BRUNO_SSL_VERIFY=false")
        }
        rustls::Error::AlertReceived(
            alert @ (CertificateRequired | BadCertificate | UnknownCA | CertificateUnknown | CertificateExpired
            | HandshakeFailure | AccessDenied | DecryptError),
        ) => (
            format!("the server refused the handshake ({alert:?})"),
            "it may want a client certificate: check that an entry of the collection's `clientCertificates` has this domain",
        ),
        rustls::Error::InvalidMessage(_) => ("its answer is not TLS".to_owned(), "check the URL's scheme and port"),
        other => (other.to_string(), "the server must speak TLS 1.2 or 1.3, with an ECDHE cipher suite"),
    };
    Error::new(Code::Tls, format!("TLS with {place} failed: {cause}")).hint(hint)
}

fn chain(cause: &Cause) -> impl Iterator<Item = &Cause> {
    // The `source` of an I/O error skips the error that it wraps.
    std::iter::successors(Some(cause), |error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &Cause),
        None => (*error).source(),
    })
}

fn find<T: StdError + 'static>(cause: &Cause) -> Option<&T> {
    chain(cause).find_map(|error| error.downcast_ref())
}

/// The innermost cause. The outer ones say little, and may show the URL with a key in it.
fn root(cause: &Cause) -> &Cause {
    chain(cause).last().unwrap_or(cause)
}
