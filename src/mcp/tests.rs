//! Tests what all tools share, on tools that are made for the purpose.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::Progress;
use super::registry::Registry;
use super::*;
use crate::app::App;
use crate::config::Config;
use crate::config::Toolset::{BrunoMcp, Core, Suites};
use crate::error::{Code, Result};

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema)]
struct Order {
    /// Who it
    /// is for
    name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lines: Vec<Line>,
    speed: Option<Speed>,
    labels: Option<BTreeMap<String, Value>>,
    count: Option<u8>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Line {
    item: String,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Speed {
    /// Documented variants make schemars write `oneOf`.
    Fast,
    Slow,
}

#[derive(Deserialize, JsonSchema)]
struct Extra {
    extra: Option<Value>,
}

fn echo() -> Tool {
    async fn handler(_: Call, order: Order, extra: Extra) -> Result<Value> {
        Ok(json!({"order": order, "extra": extra.extra}))
    }
    Tool::new(Core, Effect::Read, "echo", "Echoes.", handler)
}

async fn call(tool: &Tool, arguments: Value) -> Result<Value> {
    let folder = tempfile::tempdir().unwrap();
    let app = Arc::new(App::open(Config::new(folder.path()))?);
    let call = Call { app, progress: Progress(None), cancelled: Default::default() };
    tool.call(call, arguments.as_object().unwrap().clone()).await
}

#[test]
fn groups_merge_into_one_plain_schema() {
    insta::assert_snapshot!(format!("{:#}", echo().listing().schema_as_json_value()));
}

#[tokio::test]
async fn nulls_and_json_text_are_read_as_meant() {
    let sent =
        json!({"name": "{}", "speed": null, "lines": r#"[{"item": "a"}]"#, "labels": r#"{"a": null}"#, "count": 2.0});
    let order = json!({"name": "{}", "lines": [{"item": "a"}], "labels": {"a": null}, "count": 2});
    assert_eq!(call(&echo(), sent).await.unwrap()["order"], order);
}

#[tokio::test]
async fn big_integers_keep_their_digits() {
    let sent = serde_json::from_str(r#"{"name": "", "extra": [123456789012345678901234567890]}"#).unwrap();
    assert_eq!(call(&echo(), sent).await.unwrap()["extra"].to_string(), "[123456789012345678901234567890]");
}

#[tokio::test]
async fn a_wrong_argument_is_named_with_its_path() {
    for (arguments, message, hint) in [
        (json!({}), "`name` is required", None),
        (json!({"nmae": "a"}), "unknown argument `nmae`", Some("did you mean `name`?")),
        (json!({"name": 1}), "`name` must be text, not 1", None),
        (
            json!({"lines": [{"item": "a"}, {"itme": "b"}]}),
            "unknown argument `lines[1].itme`",
            Some("did you mean `item`?"),
        ),
        (json!({"lines": "hunter2"}), "`lines` must be a list, not text", None),
        (
            json!({"labels": "{"}),
            "`labels` is text that is not valid JSON: EOF while parsing an object at line 1 column 1",
            None,
        ),
        (json!({"speed": "warp"}), "`speed` cannot be `warp`", Some("use one of `slow`, `fast`")),
        (json!({"count": 1.5}), "`count` must be a whole number, not 1.5", None),
        (json!({"count": -1}), "`count` must be at least 0", None),
        (json!({"count": 256}), "`count` must be at most 255", None),
    ] {
        let error = call(&echo(), arguments).await.unwrap_err();
        assert_eq!((error.code, error.message.as_str(), error.hint.as_deref()), (Code::InvalidArgument, message, hint));
    }
}

#[tokio::test]
async fn nesting_is_limited() {
    let deep = (0..129).fold(json!(1), |inner, _| json!([inner]));
    for arguments in [json!({"name": "", "extra": deep}), json!({"name": "", "lines": "[".repeat(100_000)})] {
        assert_eq!(call(&echo(), arguments).await.unwrap_err().code, Code::TooLarge);
    }
}

#[tokio::test]
async fn a_panic_becomes_an_error() {
    struct Unwritable;
    impl reply::Reply for Unwritable {
        fn into_json(self, _: reply::Limit) -> Result<Value> {
            panic!("boom")
        }
    }
    let in_handler = Tool::new(Core, Effect::Read, "a", "", async |_: Call| -> Result<Value> { panic!("boom") });
    let in_reply = Tool::new(Core, Effect::Read, "b", "", async |_: Call| Ok(Unwritable));
    for tool in [in_handler, in_reply] {
        assert_eq!(call(&tool, json!({})).await.unwrap_err().code, Code::Internal);
    }
}

#[test]
fn settings_decide_what_is_offered_and_a_caller_is_told_which() {
    let registry = |config: Config| {
        let tools = [
            (Core, Effect::Delete, "delete"),
            (Core, Effect::Read, "get"),
            (BrunoMcp, Effect::Read, "legacy"),
            (Suites, Effect::Send, "run"),
        ];
        let tools =
            tools.map(|(toolset, effect, name)| Tool::new(toolset, effect, name, "", async |_: Call| Ok(Value::Null)));
        Registry::new(tools.into(), &config).unwrap()
    };
    let names = |registry: &Registry| registry.offered().map(|tool| tool.name).collect::<Vec<_>>();
    assert_eq!(names(&registry(Config::new("."))), ["get", "run", "delete"]);

    let narrow = registry(Config { read_only: true, exclude_tools: vec!["get".into()], ..Config::new(".") });
    assert_eq!(names(&narrow), ["run"]);
    for (tool, setting) in [("delete", "BRUNO_READ_ONLY"), ("get", "BRUNO_EXCLUDE_TOOLS"), ("legacy", "BRUNO_TOOLSETS")]
    {
        assert!(narrow.find(tool, &Default::default()).err().unwrap().message.contains(setting), "{tool}");
    }
}
