//! Holds each release to the first stored format. `sample-v1.json` has every kind of entry, with every field set.
//!
//! The sample must never change. If a test here fails, give the new field a default, or keep the old name as an alias.

use base64::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cipher::Cipher;
use super::contexts::ContextEntry;
use super::keys::Keys;
use super::log::{Log, Replay};
use super::notices::Notice;
use super::runs::{RunEntry, RunLog};
use crate::caller::{Caller, Role};
use crate::state::{Context, EnvironmentKey, Key, RunInfo, Status};
use crate::variables::Layer;

#[derive(Deserialize)]
struct Sample {
    passphrase: String,
    prefix: String,
    context: Sealed,
    run: Sealed,
    run_info: Sealed,
    notices: Sealed,
    other_keys: Vec<String>,
}

#[derive(Deserialize)]
struct Sealed {
    name: String,
    frames: Vec<String>,
}

impl Sealed {
    fn frames(&self) -> impl Iterator<Item = Vec<u8>> {
        self.frames.iter().map(|frame| BASE64_STANDARD.decode(frame).unwrap())
    }

    fn assert_no_field_is_lost<T: Serialize + DeserializeOwned>(&self, cipher: &Cipher) {
        for frame in self.frames() {
            let stored: Value = cipher.open(&self.name, &frame).unwrap();
            let read: T = serde_json::from_str(&stored.to_string()).unwrap();
            assert_contains(&json!(read), &stored, "");
        }
    }

    fn replay<T: Replay>(&self, cipher: &Cipher) -> Log<T> {
        let mut log = Log::default();
        log.apply_entries(cipher, &self.name, &mut self.frames().flatten().collect());
        assert!(!log.has_unreadable_entry);
        log
    }
}

fn sample() -> Sample {
    serde_json::from_str(include_str!("sample-v1.json")).unwrap()
}

/// `read` may have further fields, which a later release has added.
fn assert_contains(read: &Value, stored: &Value, path: &str) {
    match stored {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_contains(&read[name], field, &format!("{path}/{name}"));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                assert_contains(&read[index], item, &format!("{path}/{index}"));
            }
        }
        _ => assert_eq!(read, stored, "{path}"),
    }
}

#[test]
fn the_keys_have_the_same_names() {
    let sample = sample();
    let keys = Keys::new(&sample.prefix, 0);
    let key = |name: &str| Key { owner: Caller::named("ann", Role::Run).unwrap().owner, name: name.into() };
    let (context, run) = (keys.context(&key("default")), keys.run(&key("nightly")));
    assert_eq!(
        [run.info_name(), run.log, context.log, keys.channel()],
        [sample.run_info.name, sample.run.name, sample.context.name, sample.notices.name]
    );
    assert_eq!(sample.other_keys, [context.by_use, run.index.fields, run.index.by_end, run.lease]);
}

#[test]
fn every_entry_opens_and_means_the_same() {
    let sample = sample();
    let cipher = Cipher::new(&sample.passphrase, &sample.prefix).unwrap();
    sample.context.assert_no_field_is_lost::<ContextEntry>(&cipher);
    sample.run.assert_no_field_is_lost::<RunEntry>(&cipher);
    sample.run_info.assert_no_field_is_lost::<RunInfo>(&cipher);
    sample.notices.assert_no_field_is_lost::<Notice>(&cipher);

    let context = sample.context.replay::<std::sync::Arc<Context>>(&cipher).value;
    assert_eq!(Vec::from_iter(context.cookies().map(|cookie| cookie.pair())), ["new=cookie-value"]);
    assert_eq!(
        context.secrets(),
        ["cookie-value", "secret-1", "secret-2", "access-1", "refresh-1", "access-3", "refresh-3"]
    );
    let dev = EnvironmentKey { collection_path: "shop".into(), environment: Some("dev".into()) };
    let variables = &context.environment(&dev).unwrap().variables;
    assert_eq!(Vec::from_iter(variables.in_layer(Layer::Runtime).map(|(name, _)| name)), ["kept", "added"]);
    assert!(variables.get(Layer::Environment, "outdated").is_none() && variables.is_tainted("second"));

    let log: RunLog = sample.run.replay(&cipher);
    let run = log.record().unwrap();
    assert_eq!((run.info.status, run.results.len()), (Status::Failed, 4));
    assert_eq!(run.secrets, ["secret-1", "secret-2"]);
    assert_eq!(run.results[0].response.as_ref().unwrap().body, "received");
}
