//! `bruno_search_content` and `bruno_rename_variable`.

mod content;
mod rename;

use crate::support::*;

const SECRET: &str = "made-up-value-7f3a91";
const KEY_BODY: &str = "bWFkZSB1cCBmb3IgYSB0ZXN0LCBhbmQgbm90IGEga2V5IGF0IGFsbA";

/// `NAME` marks each place of the variable `token`. Every `token` that is written out is something else.
const SCRIPT: &str = r#"// bru.getVar("token") {{token}}
const token = bru.getEnvVar('NAME'), { setVar: put } = bru;
put(`NAME`, token);
if (bru.hasVar("NAME")) bru.deleteVar("NAME");
req.setUrl(`${base}/{{NAME.id}}`);
[store].forEach((bru) => bru.getVar("token"));
bru.getVar("token.id"), bru.getProcessEnv("token"), /{{token}}/;"#;

fn bru_files() -> Vec<(&'static str, String)> {
    let request = bru("POST", "{{base}}/token/{{NAME}}?a={{tokens}}&b={{token.kind}}")
        .block("headers", "token: {{NAME[0]}}\n~{{NAME}}: {{process.env.token}}")
        .body("json", "{\"token\": {\"a\":{{NAME}}}}")
        .block("vars:pre-request", "@description('For {{NAME}}')\n~NAME: token\ntoken.kind: a")
        .block("vars:post-response", "@NAME: res.body.token + NAME;")
        .block("assert", "res.body.token: eq token\n~res.body.map((token) => token)[NAME]: eq a${NAME}{{NAME}}")
        .block("script:pre-request", SCRIPT)
        .block("docs", "The token is {{NAME}}.");
    vec![
        ("bruno.json", r#"{"version": "1", "name": "token", "proxy": {"hostname": "{{NAME}}"}}"#.into()),
        ("collection.bru", "auth:bearer {\n  token:   {{NAME}}\n}\n".into()),
        ("environments/dev.bru", "vars {\n  my_token: {{NAME}}\n}\nvars:secret [\n  tokens, NAME\n]\n".into()),
        ("f/folder.bru", "vars:pre-request {\n  \"NAME\": '''\n    {{NAME}}\n  '''\n}\n".into()),
        ("f/r.bru", String::from_utf8(request.as_ref().to_vec()).unwrap()),
        ("lib/a.js", "module.exports = (bru) => bru.setEnvVar('NAME', 1);\n".into()),
    ]
}

const YML_REQUEST: &str = r#"# {{token}}
info: {name: token, type: http}
http:
  url: {{NAME}}
  headers:
    - name: token # {{token}}
      value: 'it''s {{NAME}}'
    - {name: a, value: &shared "\ttoken\u00e9 \
        {{NAME.id}}"}
    - {name: b, value: *shared}
runtime:
  variables:
    - name: NAME
      value: token
  actions:
    - type: set-variable
      phase: after-response
      selector: {expression: "res.body.token ?? NAME"}
      variable: {name: 'NAME'}
  assertions:
    - {expression: NAME.id, operator: eq, value: token}
  scripts:
    - type: after-response
      code: "f(\"token\");\nbru.getVar(\"NAME\");"
    - type: tests
      code: >- # {{token}}
        bru.getVar(
          "NAME")
    - type: before-request
      code: |-
"#;

fn yml_files() -> Vec<(&'static str, String)> {
    let script: String = SCRIPT.lines().map(|line| format!("        {line}\n")).collect();
    let root = "opencollection: 1.0.0\ninfo:\n  name: c\nrequest:\n  variables:\n    - name: NAME\n";
    vec![
        ("api.yml", "openapi: 3.0.0\nservers:\n  - url: '{{token}}'\n".into()),
        ("environments/dev.yml", "name: token\nvariables:\n  - secret: true\n    name: NAME # token\n".into()),
        ("opencollection.yml", root.into()),
        ("r.yml", format!("{YML_REQUEST}{script}")),
    ]
}

fn workspace_with(files: &[(&str, String)]) -> Workspace {
    let add = |workspace: Workspace, (path, text): &(&str, String)| {
        workspace.file(&format!("c/{path}"), text.replace("NAME", "token"))
    };
    files.iter().fold(Workspace::new(), add)
}

/// Returns each match as `file:line`, followed by its role if it has one.
async fn found(daemon: &Daemon, arguments: Value) -> Vec<String> {
    let reply = daemon.call("bruno_search_content", arguments).await;
    let shown = |found: &Value| {
        let [file, role] = ["file", "role"].map(|key| found[key].as_str().unwrap_or_default());
        format!("{file}:{} {role}", found["line"]).trim_end().to_owned()
    };
    reply["matches"].as_array().unwrap().iter().map(shown).collect()
}
