//! Names the variable behind each setting, and builds a [`Config`] from them.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::credentials::is_credential;
use super::oidc::{OidcSettings, OidcUrl, is_loopback};
use super::secret::Secret;
use super::sources::{Flag, Sources, invalid};
use super::store_url::StoreUrl;
use super::tokens_file::TokensFile;
use super::{Config, DEFAULT_ADDRESS, ProcessEnvironment, SsrfProtection, Toolset, Transport};
use crate::error::Result;

const TOKEN: &str = "BRUNO_MCP_TOKEN";
const TOKENS_FILE: &str = "BRUNO_MCP_TOKENS_FILE";
const STATE_URL: &str = "BRUNO_STATE_URL";
const SECRETS_KEY: &str = "BRUNO_SECRETS_KEY";

impl Config {
    /// Reads the settings from the process environment. An error names the variable at fault.
    pub fn from_env() -> Result<Self> {
        Self::for_daemon(process_environment(), &[])
    }

    /// Returns the address on which a daemon with this environment listens. No other setting is read.
    pub(crate) fn address_from_env() -> Result<SocketAddr> {
        address(&Sources::new(&process_environment(), &[]))
    }

    /// Reads every setting. A flag takes precedence over its variable.
    pub(crate) fn for_daemon(environment: HashMap<String, String>, flags: &[Flag]) -> Result<Self> {
        let set = Sources::new(&environment, flags);
        let transport = set.choice("BRUNO_MCP_TRANSPORT")?.unwrap_or(Transport::Http);
        let mut workspace = workspace(&set)?;
        if workspace.is_none() && transport == Transport::Stdio {
            workspace = desktop_workspace(&environment);
        }
        let Some(workspace) = workspace else {
            return Err(invalid("BRUNO_WORKSPACE is not set: give it the folder that holds your collections"));
        };
        let address = address(&set)?;
        let token = set.secret(TOKEN)?;
        if token.as_ref().is_some_and(|token| token.reveal().contains('\n')) {
            return Err(invalid(format!(
                "{TOKEN} has several lines, so no client can send it; did you mean {TOKENS_FILE}?"
            )));
        }
        let tokens_file = set.text(TOKENS_FILE).map(|path| TokensFile::open(path.into(), token.clone())).transpose()?;
        let default = Self::new(workspace);
        let daemon = Self {
            transport,
            host: address.ip(),
            port: address.port(),
            token,
            tokens_file: tokens_file.map(Arc::new),
            oidc: oidc(&set)?,
            state_url: set.secret(STATE_URL)?.map(StoreUrl::parse).transpose()?,
            state_prefix: set.text("BRUNO_STATE_PREFIX").unwrap_or(default.state_prefix),
            state_ttl: set.number("BRUNO_STATE_TTL_HOURS", 1..=87_600)?.map_or(default.state_ttl, Duration::from_hours),
            allowed_origins: set.list("BRUNO_MCP_ALLOWED_ORIGINS"),
            ..default
        };
        let mut config = Self::with_common_settings(daemon, &set, environment)?;
        config.warnings.extend(doubtful_settings(&config, &set));
        Ok(config)
    }

    /// Reads the settings of a command that serves nothing, so a missing or wrong token, address or transport does
    /// not matter. Without a workspace among the flags or the variables, it is the current folder.
    pub(crate) fn for_command(environment: HashMap<String, String>, flags: &[Flag]) -> Result<Self> {
        let set = Sources::new(&environment, flags);
        let workspace = match workspace(&set)? {
            Some(folder) => folder,
            None => open_folder("the current folder", ".")?,
        };
        Self::with_common_settings(Self::new(workspace), &set, environment)
    }

    /// Adds to `default` the settings that the daemon and the commands share.
    fn with_common_settings(default: Self, set: &Sources, mut environment: HashMap<String, String>) -> Result<Self> {
        let toolsets = set.choices("BRUNO_TOOLSETS")?.unwrap_or(default.toolsets);
        let ssrf_allowlist = set.list("BRUNO_SSRF_ALLOWLIST");
        let expects_strict = !ssrf_allowlist.is_empty() || toolsets == [Toolset::BrunoMcp];
        let ssrf_default = if expects_strict { SsrfProtection::Strict } else { default.ssrf_protection };
        let count = |name| set.number(name, 1..=u32::MAX as usize);
        let duration = |name| set.number(name, 1..=u32::MAX.into()).map(|ms| ms.map(Duration::from_millis));
        let credentials = environment.extract_if(|name, _| is_credential(name)).collect();
        environment.retain(|name, _| !is_own_secret(name));

        Ok(Self {
            workspace_name: set.text("BRUNO_WORKSPACE_NAME"),
            global_environment: set.text("BRUNO_GLOBAL_ENVIRONMENT"),
            toolsets,
            exclude_tools: set.list("BRUNO_EXCLUDE_TOOLS"),
            max_reply_bytes: count("BRUNO_MAX_REPLY_BYTES")?.unwrap_or(default.max_reply_bytes),
            read_only: set.flag("BRUNO_READ_ONLY")?.unwrap_or(default.read_only),
            sandbox: set.choice("BRUNO_SANDBOX")?.unwrap_or(default.sandbox),
            request_timeout: duration("BRUNO_REQUEST_TIMEOUT_MS")?.unwrap_or(default.request_timeout),
            script_timeout: duration("BRUNO_SCRIPT_TIMEOUT_MS")?.unwrap_or(default.script_timeout),
            script_memory_mb: set.number("BRUNO_SCRIPT_MEMORY_MB", 8..=65_536)?.unwrap_or(default.script_memory_mb),
            memory_budget_mb: set.number("BRUNO_MEMORY_BUDGET_MB", 16..=1_048_576)?.unwrap_or(default.memory_budget_mb),
            max_response_bytes: count("BRUNO_MAX_RESPONSE_BYTES")?.unwrap_or(default.max_response_bytes),
            max_concurrent_runs: count("BRUNO_MAX_CONCURRENT_RUNS")?.unwrap_or(default.max_concurrent_runs),
            max_request_files: count("BRUNO_MAX_REQUEST_FILES")?.unwrap_or(default.max_request_files),
            ssl_verify: set.flag("BRUNO_SSL_VERIFY")?.unwrap_or(default.ssl_verify),
            ca_cert: set.text("BRUNO_CA_CERT").map(PathBuf::from),
            ignore_truststore: set.flag("BRUNO_IGNORE_TRUSTSTORE")?.unwrap_or(default.ignore_truststore),
            store_cookies: set.flag("BRUNO_STORE_COOKIES")?.unwrap_or(default.store_cookies),
            use_proxy: set.flag("BRUNO_USE_PROXY")?.unwrap_or(default.use_proxy),
            ssrf_protection: set.choice("BRUNO_SSRF_PROTECTION")?.unwrap_or(ssrf_default),
            ssrf_allowlist,
            insecure_tls_hosts: set.list("BRUNO_INSECURE_TLS_HOSTS"),
            proxy_hosts: set.list("BRUNO_PROXY_HOSTS"),
            upload_dirs: set.list("BRUNO_UPLOAD_DIRS").into_iter().map(PathBuf::from).collect(),
            secrets_key: set.secret(SECRETS_KEY)?,
            mask_secrets: set.flag("BRUNO_MASK_SECRETS")?.unwrap_or(default.mask_secrets),
            log_level: set
                .parsed("BRUNO_LOG_LEVEL", "one of `error`, `warn`, `info`, `debug`", |level| level.parse().ok())?
                .unwrap_or(default.log_level),
            warnings: environment.keys().filter_map(|name| misspelling(set, name)).chain(default.warnings).collect(),
            credentials: ProcessEnvironment(credentials),
            process_env: ProcessEnvironment(environment),
            ..default
        })
    }
}

/// Returns whether a variable of this name gives the daemon a token, its key, or its login to another service.
pub fn is_own_secret(name: &str) -> bool {
    [TOKEN, SECRETS_KEY, STATE_URL].contains(&name.trim_end_matches("_FILE"))
        || name == TOKENS_FILE
        || is_credential(name)
}

pub fn process_environment() -> HashMap<String, String> {
    std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into())).collect()
}

fn misspelling(set: &Sources, name: &str) -> Option<String> {
    Some(format!("{name} is no setting and has no effect; did you mean {}?", set.similar_setting(name)?))
}

/// Returns a warning for each setting of callers and replicas that is unlikely to do what the operator wants.
fn doubtful_settings(config: &Config, set: &Sources) -> Vec<String> {
    let mut warnings = Vec::new();
    if config.token.as_ref().is_some_and(|token| token.reveal().split_whitespace().count() == 3) {
        warnings.push(format!("all three words of {TOKEN} count as the token; did you mean {TOKENS_FILE}?"));
    }
    if config.state_url.is_some() && config.secrets_key.as_ref().is_some_and(Secret::is_short) {
        warnings.push(format!("{SECRETS_KEY} has fewer than {} characters, so it is easy to guess", Secret::MIN_BYTES));
    }
    match config.oidc.as_ref().map(|oidc| oidc.public_url.parsed.path()) {
        None if set.text("BRUNO_PUBLIC_URL").is_some() => {
            warnings.push("BRUNO_PUBLIC_URL has no effect without BRUNO_OIDC_ISSUER".to_owned());
        }
        Some(path) if path != "/" && path.ends_with('/') => {
            warnings
                .push("BRUNO_PUBLIC_URL ends in `/`, so a client whose URL does not will refuse to sign in".to_owned());
        }
        _ => {}
    }
    warnings
}

fn address(set: &Sources) -> Result<SocketAddr> {
    let host = set.parsed("BRUNO_MCP_HOST", "an IP address, such as 127.0.0.1 or 0.0.0.0", |host| match host {
        "localhost" => Some(IpAddr::V4(Ipv4Addr::LOCALHOST)),
        _ => host.trim_matches(['[', ']']).parse().ok(),
    })?;
    let port = set.number("BRUNO_MCP_PORT", 0..=u16::MAX)?;
    Ok(SocketAddr::new(host.unwrap_or(DEFAULT_ADDRESS.ip()), port.unwrap_or(DEFAULT_ADDRESS.port())))
}

fn oidc(set: &Sources) -> Result<Option<OidcSettings>> {
    let issuer = set.parsed("BRUNO_OIDC_ISSUER", "an https URL, or an http URL on loopback", |text| {
        OidcUrl::parse(text).filter(|url| url.parsed.scheme() == "https" || is_loopback(&url.parsed))
    })?;
    let public_url = set.parsed("BRUNO_PUBLIC_URL", "a URL such as https://bruno.example.com/mcp", OidcUrl::parse)?;
    let audience = set.text("BRUNO_OIDC_AUDIENCE");
    let Some(issuer) = issuer else { return Ok(None) };
    let Some(public_url) = public_url else {
        return Err(invalid("BRUNO_OIDC_ISSUER needs BRUNO_PUBLIC_URL: give it the MCP address that clients use"));
    };
    Ok(Some(OidcSettings { issuer, audience: audience.unwrap_or_else(|| public_url.text.clone()), public_url }))
}

fn workspace(set: &Sources) -> Result<Option<PathBuf>> {
    let given = ["BRUNO_WORKSPACE", "BRUNO_WORKSPACE_PATH"].map(|name| (name, set.text(name)));
    for (name, path) in given {
        if let Some(path) = path {
            return open_folder(set.origin(name), &path).map(Some);
        }
    }
    Ok(None)
}

/// Returns the absolute path of the folder that `path` names, directly or through its `workspace.yml`.
///
/// Links are not resolved, because callers will spell paths as the operator did.
fn open_folder(origin: &str, path: &str) -> Result<PathBuf> {
    let cannot_open = |cause| invalid(format!("{origin}: cannot open {path:?}: {cause}"));
    let mut folder = std::path::absolute(path).map_err(cannot_open)?;
    if folder.is_file() && folder.extension().is_some_and(|extension| extension == "yml") {
        folder.pop();
    }
    folder.read_dir().map_err(cannot_open)?;
    Ok(folder)
}

/// Returns the default workspace of Bruno's desktop app, if there is one.
fn desktop_workspace(environment: &HashMap<String, String>) -> Option<PathBuf> {
    let folder = |name: &str| environment.get(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let app_data = match std::env::consts::OS {
        "windows" => folder("APPDATA")?,
        "macos" => folder("HOME")?.join("Library/Application Support"),
        _ => folder("XDG_CONFIG_HOME").or_else(|| Some(folder("HOME")?.join(".config")))?,
    };
    app_data.join("bruno/default-workspace").canonicalize().ok()
}
