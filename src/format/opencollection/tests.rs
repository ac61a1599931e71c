use proptest::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::manifest;
use crate::error::Result;
use crate::format::yaml::tests::{awkward_text, seeded};
use crate::format::{Document, Written, same};
use crate::model::{
    CollectionDefinition, Environment, Field, Format, ManifestEntry, Parsed, Request, Root, ScriptSlot, Timeout,
};

const MINIMAL: &str = "info:\n  name: Ping\n  type: http\n\nhttp:\n  method: GET\n  url: /ping\n";

const BY_HAND: &str = "\
# Owned by billing
info: {type: http, name: Pay}
http:
    url: {{endpoint}}
    method: POST
    headers:
    - name: Version # pinned
      value: &version 1.10
      description: {content: Of the API, type: text/markdown}
    - {name: Agent, value: 007, disabled: true}
    body:
        type: json
        data: |
            {\"sum\": 1}
runtime:
    auth: {type: bearer, token: abc}
    variables:
    - name: version
      value: *version
    actions:
    - type: log
    - type: set-variable
      phase: after-response
      selector: {expression: res.body.id}
      variable: {name: id}
    scripts:
    - type: tests
      code: shadowed()
    - type: tests
      code: |-

        check()
    - type: before-request
      code: sign()
    assertions:
    - {expression: res.status, operator: equals, value: 200}
    asserts: []
x-owner: billing
";

const ENVIRONMENT: &str =
    "name: dev\nvariables:\n  - secret: true\n    name: key\n    value: hunter2\n  - name: host\n    value: here\n";

fn read<T: Document>(text: &str) -> Parsed<T> {
    T::read(Format::Yml, text).unwrap().unwrap()
}

fn definition<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn with<T: Serialize + DeserializeOwned>(old: &T, path: &str, value: Value) -> T {
    let mut new = json!(old);
    *path.split('.').fold(&mut new, |part, step| match step.parse::<usize>() {
        Ok(index) => &mut part[index],
        Err(_) => &mut part[step],
    }) = value;
    definition(new)
}

fn set<T: Document + Serialize + DeserializeOwned>(text: &str, path: &str, value: Value) -> Result<Written> {
    with(&read::<T>(text).value, path, value).edit(Format::Yml, text)
}

/// Checks edits. Each case is a field, its new value, the only text that may change, and what that text becomes.
fn assert_edits<T: Document + Serialize + DeserializeOwned>(text: &str, cases: &[(&str, Value, &str, &str)]) {
    for (path, value, before, after) in cases {
        assert!(text.contains(before), "{path}");
        assert_eq!(set::<T>(text, path, value.clone()).unwrap().text, text.replacen(before, after, 1), "{path}");
    }
}

#[test]
fn a_file_written_by_hand_reads_as_it_was_meant() {
    let Parsed { value: Request { request, settings, .. }, lines, notes } = read(BY_HAND);
    assert_eq!((request.url.as_str(), request.tests.as_str()), ("{{endpoint}}", "\ncheck()"));
    assert_eq!(request.headers.iter().map(|header| &header.value).collect::<Vec<_>>(), ["1.10", "007"]);
    assert_eq!(json!(request.auth), json!({ "mode": "bearer", "bearer": { "token": "abc" } }));
    assert_eq!(settings.encode_url, None);
    for (field, line) in [
        (Field::Url, 4),
        (Field::Header(1), 10),
        (Field::Body, 14),
        (Field::Auth, 16),
        (Field::Variable(0), 18),
        (Field::PostResponseVariable(0), 22),
        (Field::Script(ScriptSlot::Tests), 31),
        (Field::Script(ScriptSlot::PreRequest), 34),
        (Field::Assertion(0), 36),
    ] {
        assert_eq!(lines.of(field), Some(line), "{field:?}");
    }
    assert_eq!(notes.iter().map(|note| note.line).collect::<Vec<_>>(), [4, 21, 29, 37]);
    assert_eq!(notes[3].message, "the key `asserts` has no effect here; did you mean `assertions`?");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let (clean, saved) =
        (read::<Request>(BY_HAND), read::<Request>(&format!("\u{feff}{}", BY_HAND.replace('\n', "\r\n"))));
    assert_eq!(format!("{saved:?}"), format!("{clean:?}"));
}

#[test]
fn other_yaml_is_no_request_and_a_broken_request_is_an_error() {
    for text in ["", "- a\n", "openapi: 3.1.0\ninfo: {title: x}\n", "kind: A\n---\nkind: B\n", "info: {type: app}\n"] {
        assert!(Request::read(Format::Yml, text).unwrap().is_none(), "{text}");
    }
    let error = |text| Request::read(Format::Yml, text).map(|_| ()).unwrap_err();
    assert_eq!(error("info: {name: x}\ngrpc: {}\n").hint.unwrap(), "add `type: grpc` under `info`");
    assert_eq!(error("info:\n  type: htp\n").hint.unwrap(), "did you mean `http`?");
}

#[test]
fn forwarding_credentials_is_on_only_where_the_file_says_so() {
    let silent = format!("{MINIMAL}settings:\n  timeout: 5\n");
    let Parsed { value: Request { settings, .. }, .. } = read(&silent);
    assert_eq!((settings.encode_url, settings.timeout), (Some(true), Some(Timeout::Millis(5))));
    assert_eq!(settings.forward_authorization_header, None);

    let said = set::<Request>(&silent, "settings.forwardAuthorizationHeader", json!(true)).unwrap().text;
    assert_eq!(read::<Request>(&said).value.settings.forward_authorization_header, Some(true));
}

#[test]
fn a_new_request_has_brunos_layout() {
    let request: Request = definition(json!({
        "name": "Ping",
        "settings": { "encodeUrl": false },
        "request": { "url": "/ping", "tests": "check()", "assertions": [{ "name": "res.status", "value": "200" }] },
    }));
    let rest = "
runtime:
  scripts:
    - type: tests
      code: check()
  assertions:
    - expression: res.status
      operator: eq
      value: \"200\"

settings:
  encodeUrl: false
  timeout: 0
  followRedirects: true
  maxRedirects: 5
  forwardAuthorizationHeader: false
";
    let written = request.create(Format::Yml).unwrap();
    assert_eq!((written.text, written.warnings), (format!("{MINIMAL}{rest}"), vec![]));
}

#[test]
fn an_edit_follows_the_shape_of_the_file() {
    let hook = "    - type: after-response\n      code: keep()\n    - type: tests\n      code: shadowed()";
    let both_tests =
        "    - type: tests\n      code: shadowed()\n    - type: tests\n      code: |-\n\n        check()\n";
    assert_edits::<Request>(
        BY_HAND,
        &[
            ("name", json!("Pay, twice"), "name: Pay", "name: \"Pay, twice\""),
            ("request.headers.0.description", json!("Ours"), "Of the API", "Ours"),
            ("request.headers.1.enabled", json!(true), ", disabled: true", ""),
            ("request.auth.bearer.token", json!("xyz"), "abc", "xyz"),
            ("request.vars.req.0.value", json!("2"), "*version", "\"2\""),
            ("request.vars.res.0.name", json!("key"), "name: id", "name: key"),
            ("request.script.req", json!("seal()"), "sign()", "seal()"),
            ("request.script.res", json!("keep()"), "    - type: tests\n      code: shadowed()", hook),
            ("request.tests", json!(""), both_tests, ""),
            ("request.assertions.0.value", json!("eq 200"), "equals", "eq"),
        ],
    );
}

#[test]
fn a_block_of_settings_never_turns_encoding_on_by_itself() {
    let with_block = "/ping\n\nsettings:\n  encodeUrl: false\n  timeout: 900\n";
    assert_edits::<Request>(MINIMAL, &[("settings.timeout", json!(900), "/ping\n", with_block)]);
    let with_unknown_key = format!("{MINIMAL}settings:\n  timeout: 900\n  x-why: slow\n");
    assert_edits::<Request>(&with_unknown_key, &[("settings", json!({}), "timeout: 900", "encodeUrl: false")]);
}

#[test]
fn another_scheme_takes_the_place_of_the_old_one() {
    let basic = "type: basic\n    username: \"\"\n    password: p";
    let oauth2 = json!({ "mode": "oauth2", "oauth2": { "grantType": "authorization_code", "pkce": true } });
    let flow = "type: oauth2\n    flow: authorization_code\n    pkce: {}\n    tokenConfig:\n      source: access_token";
    assert_edits::<Request>(
        &format!("{MINIMAL}  auth:\n    {basic}\n"),
        &[
            (
                "request.auth",
                json!({ "mode": "bearer", "bearer": { "token": "t" } }),
                basic,
                "type: bearer\n    token: t",
            ),
            ("request.auth", oauth2, basic, flow),
            ("request.auth", json!({ "mode": "inherit" }), &format!("\n    {basic}"), " inherit"),
        ],
    );
}

#[test]
fn what_the_format_cannot_hold_is_named() {
    let warnings = set::<Request>(MINIMAL, "request.body.xml", json!("<a/>")).unwrap().warnings;
    assert_eq!(warnings, ["`request.body.xml` is not saved: .yml holds only the body that is in use"]);
    for (path, value, field) in [
        ("request.body.mode", json!("graphql"), "`request.body.mode`"),
        ("request.auth", json!({ "mode": "apikey", "apikey": { "placement": "query" } }), "`auth.apikey.placement`"),
        ("request.auth", json!({ "mode": "oauth2", "oauth2": { "grantType": "device" } }), "`auth.oauth2.grantType`"),
    ] {
        assert!(set::<Request>(MINIMAL, path, value).unwrap_err().message.starts_with(field), "{field}");
    }
}

#[test]
fn a_secrets_value_is_never_shown_or_written() {
    let environment = read::<Environment>(ENVIRONMENT).value;
    assert_eq!(environment.variables[0].exposed_value, Some(json!("hunter2")));
    assert!(!json!(environment).to_string().contains("hunter2"));
    let (secret, plain) = ("secret: true\n    name: key\n    value: hunter2", "name: host\n    value: here");
    assert_edits::<Environment>(
        ENVIRONMENT,
        &[
            ("variables.0.value", json!("swordfish"), "", ""),
            ("variables.0.name", json!("token"), "key", "token"),
            ("variables.0.secret", json!(false), secret, "name: key\n    value: \"\""),
            ("variables.1.secret", json!(true), plain, "secret: true\n    name: host"),
        ],
    );
}

#[test]
fn a_root_gains_only_what_changed() {
    let text = "opencollection: 1.0.0\ninfo:\n  name: Shop\ndocs: Plain\n";
    let certificate = json!({ "certs": [{ "domain": "a.test", "type": "pfx", "pfxFilePath": "a.pfx" }] });
    let config =
        "Shop\nconfig:\n  clientCertificates:\n    - domain: a.test\n      type: pkcs12\n      pkcs12FilePath: a.pfx\n";
    assert_edits::<CollectionDefinition>(
        text,
        &[
            ("root.docs", json!("Simple"), "Plain", "Simple"),
            ("brunoConfig.clientCertificates", certificate, "Shop\n", config),
            (
                "brunoConfig.ignore",
                json!(["old"]),
                "Plain\n",
                "Plain\nextensions:\n  bruno:\n    ignore:\n      - old\n",
            ),
        ],
    );
    let info = "# To do\ninfo:\n  name: Untitled Folder\n  type: folder\n  seq: 2\n";
    assert_edits::<Root>("# To do\n", &[("meta.seq", json!(2), "# To do\n", info)]);
}

#[test]
fn the_workspace_lists_its_collections_in_quotes() {
    let empty = "opencollection: 1.0.0\ninfo:\n  name: \"Team\"\n\ncollections:\n\nspecs:\n\ndocs: ''\n";
    let shop = [ManifestEntry { name: "Shop".into(), path: "shop".into(), remote: None }];
    let listed = manifest::edit(empty, &shop).unwrap();
    assert_eq!(listed, empty.replace("collections:\n", "collections:\n  - name: \"Shop\"\n    path: \"shop\"\n"));
    assert_eq!(manifest::edit(&listed, &[]).unwrap(), empty);
}

/// These are the fields of `BY_HAND` that hold any text, and some fields that it lacks.
const TEXT_FIELDS: &[&str] = &[
    "name",
    "description",
    "request.url",
    "request.headers.0.value",
    "request.headers.1.name",
    "request.auth.bearer.token",
    "request.body.json",
    "request.vars.req.0.value",
    "request.vars.res.0.value",
    "request.script.res",
    "request.tests",
    "request.assertions.0.name",
    "request.docs",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_new_request_reads_back(kind in 0..4usize, texts in prop::array::uniform3(awkward_text())) {
        let [name, value, content] = texts;
        let (kind, body) = [
            ("http-request", json!({ "mode": "multipartForm", "multipartForm": [{ "name": name, "value": content }] })),
            ("graphql-request", json!({ "mode": "graphql", "graphql": { "query": format!("q{content}") } })),
            ("grpc-request", json!({ "mode": "grpc", "grpc": [{ "name": name, "content": content }] })),
            ("ws-request", json!({ "mode": "ws", "ws": [{ "name": format!("m{name}"), "type": "text", "content": content }] })),
        ][kind].clone();
        let request: Request = definition(json!({ "type": kind, "request": {
            "url": value,
            "headers": [{ "name": name, "value": value, "enabled": false }],
            "auth": { "mode": "basic", "basic": { "username": name, "password": value } },
            "vars": { "req": [{ "name": name, "value": { "text": content }, "dataType": "object" }] },
            "body": body,
        }}));
        let mut found = read::<Request>(&request.create(Format::Yml)?.text).value.request;
        found.method.clear();
        prop_assert_eq!(found, request.request);
    }

    #[test]
    fn an_edit_changes_only_its_field(
        field in prop::sample::select(TEXT_FIELDS),
        text in awkward_text().prop_filter("blank", |text| !text.trim().is_empty()),
        line_break in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let file = BY_HAND.replace('\n', line_break);
        let new = with(&read::<Request>(&file).value, field, text.into());
        let Written { text, warnings, .. } = new.edit(Format::Yml, &file)?;
        prop_assert!(warnings.is_empty() && same(&read::<Request>(&text).value, &new), "{text}");
        // The largest change is an anchor with its alias, or a block with its header.
        prop_assert!(file.split_inclusive('\n').filter(|line| !text.contains(line)).count() <= 2, "{text}");
        prop_assert!(["# Owned by billing", "# pinned", "asserts: []"].iter().all(|kept| text.contains(kept)));
    }

    #[test]
    fn no_damage_causes_a_panic(at in 0..BY_HAND.len(), length in 0..12usize, damage in awkward_text()) {
        let text = [&BY_HAND[..at], &damage, BY_HAND.get(at + length..).unwrap_or_default()].concat();
        let _ = read::<Request>(MINIMAL).value.edit(Format::Yml, &text);
        let _ = read::<Request>(BY_HAND).value.edit(Format::Yml, &text);
    }
}
