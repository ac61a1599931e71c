//! Decides, from the operator's settings and a request's route, how one host is reached.

use url::Host;

use super::endpoint::{Endpoint, parse_host};
use super::identity::Identity;
use super::proxy::{EnvironmentProxies, Proxy};
use super::route::{CollectionProxy, Route};
use super::tls::TlsSetup;
use crate::config::{Config, SsrfProtection};
use crate::error::{Code, Error, Result};
use crate::model::TlsSettings;

/// How to reach a host. Requests with equal paths may share connections.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Path {
    pub proxy: Option<Proxy>,
    /// `None` where neither the host nor the proxy speaks TLS.
    pub tls: Option<TlsSetup>,
}

/// What the operator lets a route do.
pub struct Policy {
    /// `None` where no proxy is used at all.
    environment: Option<EnvironmentProxies>,
    is_strict: bool,
    verifies: bool,
    proxy_hosts: Vec<Host>,
    tls_hosts: Vec<Host>,
}

impl Policy {
    pub fn new(config: &Config) -> Self {
        Self {
            environment: config.use_proxy.then(|| EnvironmentProxies::new(&config.process_env)),
            is_strict: config.ssrf_protection == SsrfProtection::Strict,
            verifies: config.ssl_verify,
            proxy_hosts: exact_hosts(&config.proxy_hosts, "BRUNO_PROXY_HOSTS"),
            tls_hosts: exact_hosts(&config.insecure_tls_hosts, "BRUNO_INSECURE_TLS_HOSTS"),
        }
    }

    pub fn path(&self, target: &Endpoint, route: &Route, warnings: &mut Vec<String>) -> Result<Path> {
        let proxy = self.proxy(target, route, warnings)?;
        let tls = if target.secure {
            Some(self.tls(target, route, warnings)?)
        } else {
            proxy.as_ref().filter(|proxy| proxy.endpoint.secure).map(|_| self.usual_tls())
        };
        Ok(Path { proxy, tls })
    }

    fn proxy(&self, target: &Endpoint, route: &Route, warnings: &mut Vec<String>) -> Result<Option<Proxy>> {
        let is_listed = self.proxy_hosts.contains(&target.host);
        match (&route.own_proxy, &self.environment) {
            (Some(url), Some(_)) if is_listed => return Proxy::parse(url, "`settings.proxy`").map(Some),
            (Some(_), Some(_)) => ignored("proxy", target, "BRUNO_PROXY_HOSTS does not list it", warnings),
            (Some(_), None) => ignored("proxy", target, "BRUNO_USE_PROXY is false", warnings),
            (None, _) => {}
        }
        let Some(environment) = &self.environment else { return Ok(None) };
        match &route.collection_proxy {
            CollectionProxy::Inherit => environment.for_target(target),
            CollectionProxy::Disabled => Ok(None),
            CollectionProxy::Own(_, bypass) if bypass.covers(target) => Ok(None),
            CollectionProxy::Own(..) if self.is_strict && !is_listed => Err(proxy_blocked(&target.host)),
            CollectionProxy::Own(proxy, _) => (**proxy).clone().map(Some),
        }
    }

    fn usual_tls(&self) -> TlsSetup {
        TlsSetup { verifies: self.verifies, authorities: None, identity: None }
    }

    fn tls(&self, target: &Endpoint, route: &Route, warnings: &mut Vec<String>) -> Result<TlsSetup> {
        let mut setup = self.usual_tls();
        match &route.own_tls {
            Some(own) if self.tls_hosts.contains(&target.host) => {
                setup.verifies = own.reject_unauthorized.unwrap_or(self.verifies);
                setup.authorities.clone_from(&own.ca);
                setup.identity = own_identity(own);
            }
            Some(own) => {
                setup.verifies |= own.reject_unauthorized == Some(true);
                if own.reject_unauthorized == Some(false) || own.ca.is_some() || own_identity(own).is_some() {
                    ignored("tls", target, "BRUNO_INSECURE_TLS_HOSTS does not list it", warnings);
                }
            }
            None => {}
        }
        if setup.identity.is_none() {
            setup.identity = route.identity_for(target)?;
        }
        Ok(setup)
    }
}

fn own_identity(own: &TlsSettings) -> Option<Identity> {
    let bytes = |pem: &Option<String>| pem.clone().unwrap_or_default().into_bytes();
    (own.cert.is_some() || own.key.is_some()).then(|| Identity::Pem {
        name: "settings.tls".to_owned(),
        chain: bytes(&own.cert),
        key: bytes(&own.key),
        passphrase: String::new(),
    })
}

fn exact_hosts(entries: &[String], setting: &str) -> Vec<Host> {
    let parse = |entry: &String| {
        let host = parse_host(entry);
        if host.is_none() {
            tracing::warn!(entry, "ignored an entry of {setting} that is no exact host name");
        }
        host
    };
    entries.iter().filter_map(parse).collect()
}

fn ignored(setting: &str, target: &Endpoint, reason: &str, warnings: &mut Vec<String>) {
    let warning = format!("`settings.{setting}` was ignored for {}: {reason}", target.host);
    if !warnings.contains(&warning) {
        warnings.push(warning);
    }
}

fn proxy_blocked(host: &Host) -> Error {
    let message = format!("SSRF blocked: the collection's proxy may not carry a request to {host}");
    Error::new(Code::Blocked, message).hint("the operator can add that host to BRUNO_PROXY_HOSTS")
}
