//! Tests how settings are read, and that the manual lists them all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::sources::Flag;
use super::*;
use crate::error::Result;

fn environment(variables: &[(&str, &str)]) -> HashMap<String, String> {
    variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn load(variables: &[(&str, &str)]) -> Result<Config> {
    Config::for_daemon(environment(&[&[("BRUNO_WORKSPACE", "/")], variables].concat()), &[])
}

fn flag(name: &'static str, variable: &'static str, value: &str) -> Flag {
    Flag { name, variable, value: value.to_owned() }
}

#[test]
fn a_flag_beats_its_variable_and_leaves_the_others() {
    let variables =
        environment(&[("BRUNO_SANDBOX", "wrong"), ("BRUNO_WORKSPACE", "/gone"), ("BRUNO_READ_ONLY", "true")]);
    let flags = [flag("--sandbox", "BRUNO_SANDBOX", "developer"), flag("FOLDER", "BRUNO_WORKSPACE", "/")];
    for build in [Config::for_daemon, Config::for_command] {
        let config = build(variables.clone(), &flags).unwrap();
        assert_eq!((config.sandbox, config.read_only, config.workspace), (Sandbox::Developer, true, "/".into()));
    }
}

#[test]
fn a_bad_flag_is_named_and_not_its_variable() {
    for (flag, message) in [
        (flag("--sandbox", "BRUNO_SANDBOX", "node"), "--sandbox takes one of `safe`, `developer`, not \"node\""),
        (flag("--verify", "BRUNO_SSL_VERIFY", "maybe"), "--verify takes `true` or `false`, not \"maybe\""),
        (flag("FOLDER", "BRUNO_WORKSPACE", "/gone"), "FOLDER: cannot open \"/gone\": "),
    ] {
        let error = Config::for_command(environment(&[("BRUNO_SANDBOX", "safe")]), &[flag]).unwrap_err();
        assert!(error.message.starts_with(message), "{error}");
    }
}

#[test]
fn a_command_needs_no_workspace_token_or_port() {
    let variables =
        environment(&[("BRUNO_MCP_PORT", "none"), ("BRUNO_MCP_TOKEN_FILE", "/gone"), ("BRUNO_USE_PROXY", "0")]);
    let config = Config::for_command(variables, &[]).unwrap();
    assert_eq!((config.workspace, config.use_proxy), (std::env::current_dir().unwrap(), false));
    assert!(!config.process_env.contains_key("BRUNO_MCP_TOKEN_FILE"));
}

#[test]
fn debug_output_hides_the_process_environment() {
    let config = load(&[("DATABASE_URL", "postgres://admin:hunter2@db")]).unwrap();
    assert_eq!(config.process_env["DATABASE_URL"], "postgres://admin:hunter2@db");
    let shown = format!("{config:?} {config:#?}");
    assert!(!shown.contains("hunter2") && !shown.contains("DATABASE_URL"), "{shown}");
}

#[test]
fn values_are_read_as_people_type_them() {
    let config = load(&[
        ("BRUNO_MCP_TOKEN", "007"),
        ("BRUNO_WORKSPACE_NAME", "[2024]"),
        ("BRUNO_MCP_PORT", " 80\r"),
        ("BRUNO_MCP_HOST", "[::1]"),
        ("BRUNO_READ_ONLY", "1"),
        ("BRUNO_SSL_VERIFY", "False"),
        ("BRUNO_SANDBOX", "Developer"),
        ("BRUNO_TOOLSETS", "core, bruno-mcp,"),
        ("BRUNO_SCRIPT_TIMEOUT_MS", ""),
    ])
    .unwrap();
    assert_eq!(config.token.unwrap().reveal(), "007");
    assert_eq!(config.workspace_name.unwrap(), "[2024]");
    assert_eq!(SocketAddr::new(config.host, config.port).to_string(), "[::1]:80");
    assert_eq!((config.read_only, config.ssl_verify, config.sandbox), (true, false, Sandbox::Developer));
    assert_eq!(config.toolsets, [Toolset::Core, Toolset::BrunoMcp]);
    assert_eq!(config.script_timeout, Duration::from_secs(5));
}

#[test]
fn a_bad_value_names_its_variable_and_what_it_takes() {
    for (name, value, takes) in [
        ("BRUNO_MCP_PORT", "abc", "a whole number from 0 to 65535"),
        ("BRUNO_MCP_PORT", "65536", "a whole number from 0 to 65535"),
        ("BRUNO_SCRIPT_TIMEOUT_MS", "0", "a whole number from 1 to 4294967295"),
        ("BRUNO_REQUEST_TIMEOUT_MS", "1.5", "a whole number from 1 to 4294967295"),
        ("BRUNO_MAX_REPLY_BYTES", "-1", "a whole number from 1 to 4294967295"),
        ("BRUNO_READ_ONLY", "ture", "`true` or `false`"),
        ("BRUNO_SANDBOX", "node", "one of `safe`, `developer`"),
        ("BRUNO_TOOLSETS", "all", "one of `core`, `suites`, `assist`, `workbench`, `lean`, `bruno-mcp`"),
        ("BRUNO_LOG_LEVEL", "loud", "one of `error`, `warn`, `info`, `debug`"),
        ("BRUNO_MCP_HOST", "example.test", "an IP address, such as 127.0.0.1 or 0.0.0.0"),
    ] {
        assert_eq!(load(&[(name, value)]).unwrap_err().message, format!("{name} takes {takes}, not {value:?}"));
    }
}

#[test]
fn the_guard_is_strict_where_the_other_settings_expect_it() {
    for (variables, expected) in [
        (&[("BRUNO_TOOLSETS", "core,bruno-mcp")][..], SsrfProtection::Metadata),
        (&[("BRUNO_TOOLSETS", "bruno-mcp")], SsrfProtection::Strict),
        (&[("BRUNO_SSRF_ALLOWLIST", "10.0.0.0/8")], SsrfProtection::Strict),
        (&[("BRUNO_SSRF_ALLOWLIST", "10.0.0.0/8"), ("BRUNO_SSRF_PROTECTION", "off")], SsrfProtection::Off),
    ] {
        assert_eq!(load(variables).unwrap().ssrf_protection, expected, "{variables:?}");
    }
}

#[test]
fn a_secret_may_come_from_a_file_and_never_reaches_requests() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let from_file = ("BRUNO_MCP_TOKEN_FILE", file.path().to_str().unwrap());
    assert!(load(&[from_file]).unwrap_err().message.ends_with("is empty"));

    fs::write(&file, "\u{feff}hunter2\r\n").unwrap();
    let config = load(&[from_file, ("BRUNO_SECRETS_KEY", "hunter3"), ("API", "x")]).unwrap();
    assert_eq!(config.token.as_ref().unwrap().reveal(), "hunter2");
    assert_eq!(
        config.process_env.keys().map(String::as_str).collect::<BTreeSet<_>>(),
        ["API", "BRUNO_WORKSPACE"].into()
    );
    assert!(!format!("{config:?}").contains("hunter"));
    assert!(load(&[from_file, ("BRUNO_MCP_TOKEN", "x")]).unwrap_err().message.contains("both set"));
}

#[test]
#[cfg(target_os = "linux")]
fn only_stdio_falls_back_on_the_desktop_workspace() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().canonicalize().unwrap().join(".config/bruno/default-workspace");
    fs::create_dir_all(&folder).unwrap();
    let manifest = folder.join("workspace.yml");
    fs::write(&manifest, "").unwrap();
    let served = |setting| load(&[("BRUNO_WORKSPACE", ""), ("HOME", home.path().to_str().unwrap()), setting]);

    assert_eq!(served(("BRUNO_MCP_TRANSPORT", "stdio")).unwrap().workspace, folder);
    assert_eq!(served(("BRUNO_WORKSPACE_PATH", manifest.to_str().unwrap())).unwrap().workspace, folder);
    assert!(served(("BRUNO_MCP_TRANSPORT", "http")).unwrap_err().message.starts_with("BRUNO_WORKSPACE is not set"));
}

#[test]
fn the_manual_and_the_example_name_every_setting_with_its_default() {
    let example = include_str!("../../.env.example").lines().filter_map(|line| line.strip_prefix('#')?.split_once('='));
    let example: BTreeMap<_, _> = example.filter(|(name, _)| name.starts_with("BRUNO_")).collect();
    let rows = include_str!("../../docs/settings.md").lines().filter(|line| line.starts_with("| `BRUNO_"));
    let cells = rows.map(|row| row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect::<Vec<_>>());
    assert_eq!(cells.map(|cells| (cells[1], cells[2])).collect::<BTreeMap<_, _>>(), example);

    let is_name = |text: &&str| text.starts_with("BRUNO_") && !text.contains(' ');
    let read: BTreeSet<_> = include_str!("load.rs").split('"').filter(is_name).collect();
    let without_file = |name: &&'static str| name.trim_end_matches("_FILE");
    assert_eq!(BTreeSet::from_iter(example.keys().map(without_file)), read.iter().map(without_file).collect());

    let defaults: Vec<_> = example.into_iter().filter(|(_, default)| !default.is_empty()).collect();
    let documented = load(&defaults).unwrap();
    assert_eq!(format!("{documented:#?}"), format!("{:#?}", Config::new("/")));
}

#[test]
fn a_name_that_is_nearly_a_setting_is_noted() {
    let config = load(&[("BRUNO_READONLY", "true"), ("BRUNO_API_KEY", "ours"), ("BRUNO_MCP_PORT", "1")]).unwrap();
    assert_eq!(config.warnings, ["BRUNO_READONLY is no setting and has no effect; did you mean BRUNO_READ_ONLY?"]);
}

#[test]
fn a_likely_slip_in_the_settings_of_a_team_is_noted() {
    let issuer = ("BRUNO_OIDC_ISSUER", "https://login.test");
    for (variables, warning) in [
        (&[("BRUNO_MCP_TOKEN", "ann write hunter2")][..], "did you mean BRUNO_MCP_TOKENS_FILE?"),
        (&[("BRUNO_STATE_URL", "redis://store"), ("BRUNO_SECRETS_KEY", "hunter2")], "easy to guess"),
        (&[("BRUNO_PUBLIC_URL", "https://bruno.test/mcp")], "no effect without BRUNO_OIDC_ISSUER"),
        (&[issuer, ("BRUNO_PUBLIC_URL", "https://bruno.test/mcp/")], "ends in `/`"),
    ] {
        let warnings = load(variables).unwrap().warnings.join("\n");
        assert!(warnings.contains(warning) && !warnings.contains("hunter2"), "{warnings}");
    }
    assert_eq!(load(&[issuer, ("BRUNO_PUBLIC_URL", "https://bruno.test")]).unwrap().warnings, [""; 0]);
    let error = load(&[("BRUNO_MCP_TOKEN", "ann run a\nbob run b")]).unwrap_err();
    assert!(error.message.ends_with("did you mean BRUNO_MCP_TOKENS_FILE?"), "{error}");
}
