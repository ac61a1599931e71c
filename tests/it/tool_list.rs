//! The tool list is an API: its shape, its snapshot, and the reference page made from it.
//!
//! After changing a tool, run `INSTA_UPDATE=always cargo test tool_list` and review the difference.

use std::fmt::Write;

use rmcp::model::ReadResourceRequestParams;

use crate::support::*;

const TOOLSETS: [&str; 5] = ["core", "suites", "assist", "workbench", "bruno-mcp"];
const REFERENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md");
const MARKER: &str = "<!-- The rest is generated: INSTA_UPDATE=always cargo test tool_list -->\n";

async fn tools(settings: &[(&str, &str)]) -> Vec<Value> {
    let workspace = Workspace::new();
    let daemon = Daemon::start_with(&workspace, settings).await;
    daemon.client.list_all_tools().await.unwrap().iter().map(|tool| json!(tool)).collect()
}

#[tokio::test]
async fn the_default_list_is_small() {
    let bytes = json!(tools(&[]).await).to_string().len();
    assert!(bytes <= 48_000, "{bytes} bytes");
}

#[tokio::test]
async fn the_lean_list_is_smaller() {
    let lean = tools(&[("BRUNO_TOOLSETS", "lean")]).await;
    let bytes = json!(lean).to_string().len();
    assert!(lean.len() == 20 && bytes <= 20_000, "{} tools in {bytes} bytes", lean.len());
}

#[tokio::test]
async fn instructions_descriptions_and_hints_name_only_tools_that_are_on_offer() {
    let api = Api::start().await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/environments/dev.bru", "vars:secret [\n  key\n]\n")
        .file("c/r.bru", bru("GET", &api.url("/{{key}}")));
    for (setting, is_secret_settable) in [
        (("BRUNO_READ_ONLY", "false"), true),
        (("BRUNO_TOOLSETS", "lean"), true),
        (("BRUNO_TOOLSETS", "core"), false),
        (("BRUNO_READ_ONLY", "true"), false),
        (("BRUNO_EXCLUDE_TOOLS", "bruno_list_requests,bruno_get_request_run,bruno_list_request_runs"), true),
    ] {
        let daemon = Daemon::start_with(&workspace, &[setting]).await;
        let request = |name| json!({"collection_path": "c", "item_pathname": name, "environment_name": "dev"});
        let warnings = daemon.call("bruno_run_request", request("r.bru")).await["warnings"].to_string();
        assert!(warnings.contains("the secret `key` has no value"), "{warnings}");
        assert_eq!(warnings.contains("bruno_set_environment_variables"), is_secret_settable, "{setting:?}");

        let listed = daemon.client.list_all_tools().await.unwrap();
        let absent_run =
            daemon.client.read_resource(ReadResourceRequestParams::new("bruno://request-run/absent")).await;
        let texts = [
            daemon.client.peer_info().unwrap().instructions.clone().unwrap(),
            json!(listed).to_string(),
            daemon.error("bruno_run_request", request("nothing-like-it.bru")).await.to_string(),
            absent_run.unwrap_err().to_string(),
        ];
        let (texts, offered) = (texts.join(" "), daemon.tool_names().await);
        for word in texts.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_') {
            let is_tool = word.starts_with("bruno_") && word != "bruno_config";
            assert!(!is_tool || offered.iter().any(|name| name == word), "{setting:?} names {word}");
        }
    }
}

#[tokio::test]
async fn the_instructions_teach_finding_and_reading_with_few_tools_too() {
    let workspace = Workspace::new();
    for setting in [("BRUNO_TOOLSETS", "lean"), ("BRUNO_READ_ONLY", "true")] {
        let daemon = Daemon::start_with(&workspace, &[setting]).await;
        let instructions = daemon.client.peer_info().unwrap().instructions.clone().unwrap();
        for tool in ["bruno_list_collections", "bruno_list_requests", "bruno_list_environments", "bruno_get_file"] {
            assert!(instructions.contains(tool), "{setting:?} lacks {tool}");
        }
    }
}

#[tokio::test]
async fn every_schema_is_plain_and_as_it_was() {
    let mut snapshot = String::new();
    for tool in tools(&[("BRUNO_TOOLSETS", &TOOLSETS.join(","))]).await {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        assert!(schema["type"] == "object" && schema["properties"].is_object(), "{name}");
        assert_plain(schema, name);
        writeln!(snapshot, "{name} {} required {}", tool["annotations"], schema["required"]).unwrap();
        properties(schema).for_each(|(name, property)| writeln!(snapshot, "  {name} {property}").unwrap());
    }
    insta::assert_snapshot!(snapshot);
}

#[tokio::test]
async fn the_reference_page_is_current() {
    let page = std::fs::read_to_string(REFERENCE).unwrap();
    let mut current = page.split_inclusive(MARKER).next().unwrap().to_owned();
    for toolset in TOOLSETS {
        let allowed = tools(&[("BRUNO_TOOLSETS", toolset), ("BRUNO_READ_ONLY", "true")]).await;
        writeln!(current, "\n## Toolset `{toolset}`").unwrap();
        for tool in tools(&[("BRUNO_TOOLSETS", toolset)]).await {
            current += &section(&tool, !allowed.contains(&tool));
        }
    }
    current += "\n## Toolset `lean`\n\nThis is a choice from the toolsets above.\n\n";
    for tool in tools(&[("BRUNO_TOOLSETS", "lean")]).await {
        writeln!(current, "- [`{name}`](#{name})", name = tool["name"].as_str().unwrap()).unwrap();
    }
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(REFERENCE, current).unwrap();
    } else {
        assert!(page == current, "docs/tools.md is stale: run `INSTA_UPDATE=always cargo test tool_list`");
    }
}

fn assert_plain(schema: &Value, place: &str) {
    for keyword in ["$ref", "$defs", "oneOf", "allOf", "format"] {
        assert!(schema.get(keyword).is_none(), "{place} has {keyword}");
    }
    match schema["anyOf"].as_array() {
        Some(choices) => choices.iter().for_each(|choice| assert_plain(choice, place)),
        None if schema["type"] == "array" => assert_plain(&schema["items"], place),
        None => assert!(schema["type"].is_string(), "{place} has no single type"),
    }
    properties(schema).for_each(|(name, property)| assert_plain(property, &format!("{place}.{name}")));
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn section(tool: &Value, writes: bool) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mark = if writes { " *Writes.*" } else { "" };
    let mut section = format!("\n### `{}`\n\n{}{mark}\n", text(&tool["name"]), text(&tool["description"]));
    let schema = &tool["inputSchema"];
    if properties(schema).next().is_some() {
        section += "\n| Argument | Type | |\n| --- | --- | --- |\n";
    }
    for (name, property) in properties(schema) {
        let description = text(&property["description"]).replace('|', "\\|");
        writeln!(section, "| `{}` | {} | {description} |", argument(name, schema), type_of(property)).unwrap();
    }
    section
}

fn argument(name: &str, object: &Value) -> String {
    let is_required = object["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
    if is_required { name.to_owned() } else { format!("{name}?") }
}

fn type_of(schema: &Value) -> String {
    let fields: Vec<_> = properties(schema).map(|(name, _)| argument(name, schema)).collect();
    let choices: Vec<_> = match (&schema["anyOf"], &schema["enum"]) {
        (Value::Array(choices), _) => choices.iter().map(type_of).collect(),
        (_, Value::Array(words)) => words.iter().map(|word| format!("`{}`", word.as_str().unwrap())).collect(),
        _ if schema["type"] == "array" => vec![format!("list of {}", type_of(&schema["items"]))],
        _ if !fields.is_empty() => vec![format!("`{{{}}}`", fields.join(", "))],
        _ => vec![schema["type"].as_str().unwrap().to_owned()],
    };
    if schema["anyOf"].is_array() && choices.len() > 4 { "any JSON".to_owned() } else { choices.join(", ") }
}
