//! The metrics from which an operator learns that callers cannot get in.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::config::Config;

#[derive(Default)]
pub struct AuthMetrics {
    pub(super) tokens_refused: Counter,
    pub(super) tokens_file_valid: Gauge,
    pub(super) issuer_available: Gauge,
}

impl AuthMetrics {
    /// A gauge is left out if what it describes is not set up.
    pub fn register(config: &Config, registry: &mut Registry) -> Self {
        let metrics = Self::default();
        registry.register("tokens_refused", "Requests whose bearer token was refused", metrics.tokens_refused.clone());
        if config.tokens_file.is_some() {
            let help = "Whether the tokens file is in use as it is now";
            registry.register("tokens_file_valid", help, metrics.tokens_file_valid.clone());
        }
        if config.oidc.is_some() {
            let help = "Whether the last fetch of the issuer's keys succeeded";
            registry.register("issuer_available", help, metrics.issuer_available.clone());
        }
        metrics
    }
}
