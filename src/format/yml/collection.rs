//! `opencollection.yml`, whose settings are given the shape of `bruno.json`.

use serde_json::{Value, json};

use super::reader::{Fields, Slot, read_file};
use super::{Mapping, folder};
use crate::error::Result;
use crate::format::yaml::{self, Node};
use crate::model::{BrunoConfig, CollectionDefinition, Field, Parsed};

const UNTITLED: &str = "Untitled Collection";
const FORMAT_VERSION: &str = "1.0.0";
const FLOWS: [(&str, &str); 2] = [("sandwich", "sandwich"), ("sequential", "sequential")];

/// A type of certificate as `bruno.json` calls it, and the keys of its files: here, and there.
type CertificateType = (&'static str, &'static [(&'static str, &'static str)]);
const CERTIFICATE_TYPES: [(&str, CertificateType); 2] = [
    ("pem", ("cert", &[("certificateFilePath", "certFilePath"), ("privateKeyFilePath", "keyFilePath")])),
    ("pkcs12", ("pfx", &[("pkcs12FilePath", "pfxFilePath")])),
];

impl Mapping for CollectionDefinition {
    fn read(documents: Vec<Node>) -> Result<Option<Parsed<Self>>> {
        let read = |file: &Fields| Self { bruno_config: read_config(file), root: folder::read_root(file) };
        read_file(&yaml::only_document(documents)?, read).map(Some)
    }
}

fn read_config(file: &Fields) -> BrunoConfig {
    let info = file.allow(&["bundled"]).get("info").fields();
    let config = file.get("config").fields();
    let bruno = file.get("extensions").fields().open().get("bruno").fields();
    let certs = config.get("clientCertificates").marked_rows(Field::ClientCertificate, read_certificate);
    let mut value = json!({
        "opencollection": file.get("opencollection").filled().as_deref().unwrap_or(FORMAT_VERSION),
        "name": info.allow(&["summary", "description", "authors"]).get("name").text().as_deref().unwrap_or(UNTITLED),
        "type": "collection",
        "ignore": bruno.get("ignore").items().filter_map(Slot::text).collect::<Value>(),
        "version": info.get("version").filled(),
        "presets": bruno.get("presets").map(read_presets),
        "scripts": bruno.get("scripts").map(read_scripts),
        "openapi": list(bruno.get("openapi").rows(read_openapi)),
        "protobuf": config.get("protobuf").map(read_protobuf),
        "proxy": read_proxy(config.get("proxy")).unwrap_or_else(default_proxy),
        "clientCertificates": (!certs.is_empty()).then(|| json!({ "certs": certs })),
    });
    remove_nulls(&mut value);
    BrunoConfig(value.as_object_mut().map(std::mem::take).unwrap_or_default())
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}

fn list<T: Into<Value>>(items: Vec<T>) -> Value {
    if items.is_empty() { Value::Null } else { items.into() }
}

fn read_presets(presets: &Fields) -> Value {
    let request = presets.get("request").fields();
    json!({
        "requestType": request.get("type").string(),
        "requestUrl": request.get("url").string(),
        "defaultEnvironment": presets.get("defaultEnvironment").filled(),
    })
}

fn read_scripts(scripts: &Fields) -> Value {
    json!({
        "additionalContextRoots": list(scripts.get("additionalContextRoots").items().filter_map(Slot::text).collect()),
        "flow": scripts.get("flow").choice(&FLOWS),
    })
}

fn read_openapi(source: &Fields) -> Option<Value> {
    Some(json!({
        "sourceUrl": source.get("sourceUrl").text(),
        "groupBy": source.get("groupBy").filled(),
        "lastSyncDate": source.get("lastSyncDate").filled(),
        "specHash": source.get("specHash").filled(),
        "autoCheck": source.get("autoCheck").flag().unwrap_or(true),
        "autoCheckInterval": source.get("autoCheckInterval").number().unwrap_or_else(|| 5.into()),
    }))
}

fn read_protobuf(protobuf: &Fields) -> Value {
    let file = |file: &Fields| Some(json!({ "path": file.allow(&["type"]).get("path").text() }));
    let import = |import: &Fields| Some(json!({ "path": import.get("path").text(), "enabled": import.is_enabled() }));
    json!({
        "protoFiles": protobuf.get("protoFiles").rows(file),
        "importPaths": protobuf.get("importPaths").rows(import),
    })
}

/// None unless it has both `inherit` and `config`.
fn read_proxy(slot: Slot) -> Option<Value> {
    let proxy = slot.fields();
    let (inherit, config, is_enabled) = (proxy.get("inherit").flag(), proxy.get("config"), proxy.is_enabled());
    if slot.is_map() && (inherit.is_none() || !config.is_map()) {
        slot.note(|| "the proxy has no effect; it needs both `inherit` and `config`".into());
    }
    let config = config.map(|config| {
        let auth = config.get("auth").fields();
        json!({
            "protocol": config.get("protocol").filled().as_deref().unwrap_or("http"),
            "hostname": config.get("hostname").string(),
            "port": config.get("port").node().map_or_else(|| "".into(), Node::to_json),
            "auth": {
                "username": auth.get("username").string(),
                "password": auth.get("password").string(),
                "disabled": (!auth.is_enabled()).then_some(true),
            },
            "bypassProxy": config.get("bypassProxy").string(),
        })
    });
    Some(json!({ "inherit": inherit?, "config": config?, "disabled": (!is_enabled).then_some(true) }))
}

fn default_proxy() -> Value {
    let auth = json!({ "username": "", "password": "" });
    json!({ "inherit": true, "config": { "protocol": "http", "hostname": "", "port": "", "auth": auth, "bypassProxy": "" } })
}

fn read_certificate(row: &Fields) -> Option<Value> {
    let (kind, files) = row.get("type").choice(&CERTIFICATE_TYPES)?;
    let mut certificate = json!({ "domain": row.get("domain").text(), "type": kind });
    for (key, field) in files {
        certificate[field] = row.get(key).text().into();
    }
    certificate["passphrase"] = row.get("passphrase").string().into();
    certificate["disabled"] = (!row.is_enabled()).then_some(true).into();
    Some(certificate)
}
