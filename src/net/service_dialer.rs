//! Connects to a service that the operator names, for a protocol other than HTTP.
//!
//! Users' requests never use it: it has no SSRF guard, and uses no proxy.

use tokio::net::lookup_host;
use url::Host;

use super::connection::Connection;
use super::dial::first_to_answer;
use super::endpoint::Endpoint;
use super::tls::{Alpn, TlsContexts, TlsSetup};
use crate::config::Config;
use crate::error::{Error, NextStep, Result};

pub struct ServiceDialer {
    endpoint: Endpoint,
    tls: TlsContexts,
}

/// Each cause is in words. It never names the address, which may be part of a secret.
pub enum DialError {
    Socket(String),
    Tls(String),
}

impl ServiceDialer {
    pub fn new(host: Host, port: u16, uses_tls: bool, config: &Config) -> Result<Self> {
        Ok(Self { endpoint: Endpoint { host, port, secure: uses_tls }, tls: TlsContexts::new(config)? })
    }

    pub async fn connect(&self) -> Result<Box<dyn Connection>, DialError> {
        let addresses = lookup_host((self.endpoint.bare_host(), self.endpoint.port)).await;
        let addresses = Vec::from_iter(addresses.map_err(|cause| DialError::Socket(cause.to_string()))?);
        let socket = Box::new(first_to_answer(&addresses).await.map_err(|cause| DialError::Socket(cause.to_string()))?);
        if !self.endpoint.secure {
            return Ok(socket);
        }
        let setup = TlsSetup { verifies: true, authorities: None, identity: None };
        let tls = self.tls.get(&setup).await.map_err(|error| DialError::Tls(self.describe(&error)))?;
        tls.connect(socket, &self.endpoint, Alpn::None).await.map_err(|error| DialError::Tls(self.describe(&error)))
    }

    fn describe(&self, error: &Error) -> String {
        let cause = error.message.replace(&self.endpoint.to_string(), "the server");
        let cause = cause.replace(&format!("for {},", self.endpoint.bare_host()), "for its host name,");
        if error.has_next_step(&NextStep::TrustCertificate) {
            return format!("{cause}; BRUNO_CA_CERT can name its authority");
        }
        cause
    }
}
