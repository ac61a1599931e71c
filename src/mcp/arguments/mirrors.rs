//! The JSON form and the schema of the application's input types, which know neither.
//!
//! Each mirror is a serde `remote` definition, so it deserialises straight into the application's type, and the
//! compiler checks that both have the same fields. A doc comment on a field is its description in the tool's schema.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::import::{Kind, Source, SyncOptions, Target};
use crate::model::Format;
use crate::report::Report;
use crate::workspace::{
    CrudRequests, Dependency, Destination, DotenvContent, Duplicate, Edit, EnvironmentNaming, Move, NewCollection,
    NewEnvironment, NewFolder, NewRequest, Position, Protocol, Replacement, RequestSelection, ScriptMode, TestSuite,
    VariableEdits, WriteOptions,
};

/// Lets a handler take each `$Type` as an argument, in the form that its `$Mirror` describes.
macro_rules! mirrored {
    ($($Type:ty: $Mirror:ty,)*) => {$(
        impl<'de> serde::Deserialize<'de> for $Type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$Mirror>::deserialize(deserializer)
            }
        }

        impl schemars::JsonSchema for $Type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                <$Mirror>::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                <$Mirror>::json_schema(generator)
            }
        }
    )*};
}
pub(crate) use mirrored;

mirrored! {
    WriteOptions: WriteOptionsMirror,
    Edit: EditMirror,
    Replacement: ReplacementMirror,
    RequestSelection: RequestSelectionMirror,
    NewRequest: NewRequestMirror,
    Protocol: ProtocolMirror,
    Duplicate: DuplicateMirror,
    ScriptMode: ScriptModeMirror,
    CrudRequests: CrudRequestsMirror,
    TestSuite: TestSuiteMirror,
    Dependency: DependencyMirror,
    NewFolder: NewFolderMirror,
    Move: MoveMirror,
    Position: PositionMirror,
    NewCollection: NewCollectionMirror,
    Destination: DestinationMirror,
    NewEnvironment: NewEnvironmentMirror,
    EnvironmentNaming: EnvironmentNamingMirror,
    VariableEdits: VariableEditsMirror,
    DotenvContent: DotenvContentMirror,
    Source: SourceMirror,
    SyncOptions: SyncOptionsMirror,
    Kind: KindMirror,
    Target: TargetMirror,
    Report: ReportMirror,
}

type Object = Map<String, Value>;

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "WriteOptions")]
struct WriteOptionsMirror {
    expected_revision: Option<String>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Edit")]
struct EditMirror {
    /// Replaces the whole definition
    definition: Option<Object>,
    /// Deep merge; lists are replaced
    changes: Option<Object>,
    /// {"a.b[0].c": value}
    set: Option<Object>,
    /// Paths to remove
    unset: Option<Vec<String>>,
    /// {"a.list": [entry], "a.script": text}
    append: Option<Object>,
    #[serde(skip)]
    replace: Option<Replacement>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Replacement")]
struct ReplacementMirror {
    from: String,
    to: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "RequestSelection")]
struct RequestSelectionMirror {
    /// Folders and requests; default: all
    #[serde(default)]
    paths: Vec<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    exclude_tags: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "NewRequest")]
struct NewRequestMirror {
    name: String,
    /// Made if missing
    folder_path: Option<String>,
    /// Default: from the name
    filename: Option<String>,
    #[serde(rename = "type")]
    kind: Option<Protocol>,
    method: Option<String>,
    url: Option<String>,
    /// Default: last
    #[schemars(range(min = 1))]
    seq: Option<usize>,
    /// Headers, auth, body, tests and the rest
    definition: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Protocol", rename_all = "lowercase")]
enum ProtocolMirror {
    Http,
    Graphql,
    Ws,
    Grpc,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Duplicate")]
struct DuplicateMirror {
    name: Option<String>,
    filename: Option<String>,
    folder_path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "ScriptMode", rename_all = "lowercase")]
enum ScriptModeMirror {
    Replace,
    Append,
    Remove,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "CrudRequests")]
struct CrudRequestsMirror {
    /// Such as Users; in lower case it is the URL's path
    entity_name: String,
    base_url: String,
    folder_path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "TestSuite")]
struct TestSuiteMirror {
    name: String,
    requests: Vec<NewRequest>,
    /// Names of requests; `from` runs before `to`
    dependencies: Option<Vec<Dependency>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Dependency")]
struct DependencyMirror {
    from: String,
    to: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "NewFolder")]
struct NewFolderMirror {
    folder_name: String,
    parent_path: Option<String>,
    /// Default: folder_name
    name: Option<String>,
    #[schemars(range(min = 1))]
    seq: Option<usize>,
    /// {request: {headers, auth, vars, script, tests}, docs}
    definition: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Move")]
struct MoveMirror {
    source_path: String,
    /// Default: the collection's top
    target_folder: Option<String>,
    new_filename: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Position")]
struct PositionMirror {
    path: String,
    #[schemars(range(min = 1))]
    seq: usize,
    expected_revision: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "NewCollection")]
struct NewCollectionMirror {
    name: String,
    /// Parent folder; default: the workspace
    location: Option<String>,
    /// Default: from the name
    folder_name: Option<String>,
    /// Default yml
    #[schemars(with = "Option<String>", extend("enum" = [Format::Yml, Format::Bru]))]
    format: Option<Format>,
    bruno_config: Option<Object>,
    /// {request: {headers, auth, vars, script, tests}, docs}
    root: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Destination")]
struct DestinationMirror {
    /// Parent folder; default: the same
    target_location: Option<String>,
    folder_name: Option<String>,
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "NewEnvironment")]
struct NewEnvironmentMirror {
    name: String,
    filename: Option<String>,
    /// {variables: [{name, value, secret?, enabled?}], extends?}
    definition: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "EnvironmentNaming")]
struct EnvironmentNamingMirror {
    /// Never renames the file
    name: Option<String>,
    /// Renames the file, which is the name that Bruno shows
    new_filename: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "VariableEdits")]
struct VariableEditsMirror {
    /// {name: value}, or [{name, value?, enabled?, secret?}]
    #[schemars(with = "Option<VariableTable>")]
    variables: Option<Value>,
    /// Names
    remove: Option<Vec<String>>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes an argument")]
enum VariableTable {
    ByName(Object),
    Rows(Vec<Object>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "DotenvContent")]
struct DotenvContentMirror {
    /// The file's text
    content: Option<String>,
    /// Instead: {NAME: value}
    variables: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Source")]
struct SourceMirror {
    /// The text itself
    source: Option<String>,
    /// Or a file in the workspace
    source_path: Option<String>,
    /// Or a URL to fetch
    source_url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "SyncOptions")]
struct SyncOptionsMirror {
    collection_path: String,
    /// The kept description, if there are several
    openapi_path: Option<String>,
    /// Delete the requests of removed operations
    #[serde(default)]
    delete_removed: bool,
    #[serde(default)]
    dry_run: bool,
    #[serde(skip)]
    shown_bytes: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Kind", rename_all = "lowercase")]
enum KindMirror {
    Openapi,
    Postman,
    Curl,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Target")]
struct TargetMirror {
    /// Add to this collection
    collection_path: Option<String>,
    /// Or make a new one; default: the source's title
    name: Option<String>,
    location: Option<String>,
    #[serde(skip)]
    folder_name: Option<String>,
    /// Of the files; default `yml`
    #[schemars(with = "Option<String>", extend("enum" = [Format::Yml, Format::Bru]))]
    format: Option<Format>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(remote = "Report", rename_all = "lowercase")]
enum ReportMirror {
    Junit,
    Html,
    Json,
}
