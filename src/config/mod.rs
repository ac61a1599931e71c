//! The operator's settings, which are read once from flags and the environment.

pub mod credentials;
mod load;
mod oidc;
mod secret;
mod sources;
mod store_url;
#[cfg(test)]
mod tests;
mod tokens_file;

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::load::{is_own_secret, process_environment};
pub use self::oidc::{OidcSettings, OidcUrl, is_loopback};
pub use self::secret::Secret;
pub use self::sources::Flag;
pub use self::store_url::StoreUrl;
pub use self::tokens_file::{ListedCaller, TokensFile};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 3847);

/// Every setting of the daemon. `docs/settings.md` names the variable behind each.
#[derive(Clone, Debug)]
pub struct Config {
    /// The folder that is served.
    pub(crate) workspace: PathBuf,
    pub(crate) workspace_name: Option<String>,
    pub(crate) global_environment: Option<String>,
    pub(crate) transport: Transport,
    pub(crate) host: IpAddr,
    pub(crate) port: u16,
    pub(crate) token: Option<Secret>,
    pub(crate) tokens_file: Option<Arc<TokensFile>>,
    pub(crate) oidc: Option<OidcSettings>,
    /// Without a URL, contexts and runs are kept in memory.
    pub(crate) state_url: Option<StoreUrl>,
    pub(crate) state_prefix: String,
    pub(crate) state_ttl: Duration,
    pub(crate) allowed_origins: Vec<String>,
    pub(crate) toolsets: Vec<Toolset>,
    pub(crate) exclude_tools: Vec<String>,
    pub(crate) max_reply_bytes: usize,
    pub(crate) read_only: bool,
    pub(crate) sandbox: Sandbox,
    pub(crate) request_timeout: Duration,
    pub(crate) script_timeout: Duration,
    pub(crate) script_memory_mb: usize,
    pub(crate) memory_budget_mb: usize,
    pub(crate) max_response_bytes: usize,
    pub(crate) max_concurrent_runs: usize,
    pub(crate) max_request_files: usize,
    pub(crate) ssl_verify: bool,
    pub(crate) ca_cert: Option<PathBuf>,
    pub(crate) ignore_truststore: bool,
    pub(crate) store_cookies: bool,
    pub(crate) use_proxy: bool,
    pub(crate) ssrf_protection: SsrfProtection,
    pub(crate) ssrf_allowlist: Vec<String>,
    pub(crate) insecure_tls_hosts: Vec<String>,
    pub(crate) proxy_hosts: Vec<String>,
    pub(crate) upload_dirs: Vec<PathBuf>,
    /// A command may also reach these folders outside the workspace. No setting fills this list.
    pub(crate) outside_folders: Vec<PathBuf>,
    pub(crate) secrets_key: Option<Secret>,
    pub(crate) mask_secrets: bool,
    pub(crate) log_level: tracing::Level,
    /// These describe settings that are accepted, but are probably mistakes.
    pub(crate) warnings: Vec<String>,
    /// The variables that hold the credentials of secret managers.
    pub(crate) credentials: ProcessEnvironment,
    /// The process environment, without the daemon's own secret settings. No other module reads the real one.
    pub(crate) process_env: ProcessEnvironment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    Http,
    Stdio,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Toolset {
    Core,
    Suites,
    Assist,
    Workbench,
    /// A small choice from the toolsets above.
    Lean,
    BrunoMcp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    Safe,
    Developer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SsrfProtection {
    Metadata,
    Strict,
    Off,
}

/// Environment variables, which debug output does not show because any of them may hold a credential.
#[derive(Clone, Default)]
pub struct ProcessEnvironment(HashMap<String, String>);

impl ProcessEnvironment {
    pub fn to_map(&self) -> HashMap<String, String> {
        self.0.clone()
    }
}

impl std::ops::Deref for ProcessEnvironment {
    type Target = HashMap<String, String>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::fmt::Debug for ProcessEnvironment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("ProcessEnvironment").finish_non_exhaustive()
    }
}

impl Config {
    /// Returns the default settings for serving `workspace`.
    pub fn new(workspace: impl Into<PathBuf>) -> Self {
        Self {
            workspace: workspace.into(),
            workspace_name: None,
            global_environment: None,
            transport: Transport::Http,
            host: DEFAULT_ADDRESS.ip(),
            port: DEFAULT_ADDRESS.port(),
            token: None,
            tokens_file: None,
            oidc: None,
            state_url: None,
            state_prefix: "bruno-headless".to_owned(),
            state_ttl: Duration::from_hours(168),
            allowed_origins: Vec::new(),
            toolsets: vec![Toolset::Core, Toolset::Suites, Toolset::Assist, Toolset::Workbench],
            exclude_tools: Vec::new(),
            max_reply_bytes: 64 << 10,
            read_only: false,
            sandbox: Sandbox::Safe,
            request_timeout: Duration::from_secs(120),
            script_timeout: Duration::from_secs(5),
            script_memory_mb: 256,
            memory_budget_mb: 512,
            max_response_bytes: 64 << 20,
            max_concurrent_runs: 256,
            max_request_files: 20_000,
            ssl_verify: true,
            ca_cert: None,
            ignore_truststore: false,
            store_cookies: true,
            use_proxy: true,
            ssrf_protection: SsrfProtection::Metadata,
            ssrf_allowlist: Vec::new(),
            insecure_tls_hosts: Vec::new(),
            proxy_hosts: Vec::new(),
            upload_dirs: Vec::new(),
            outside_folders: Vec::new(),
            secrets_key: None,
            mask_secrets: true,
            log_level: tracing::Level::INFO,
            warnings: Vec::new(),
            credentials: ProcessEnvironment::default(),
            process_env: ProcessEnvironment::default(),
        }
    }
}
