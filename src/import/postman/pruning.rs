//! Decides when a body is taken off a GET or its like. Postman does so after the scripts, which may have changed either.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::api::API;
use super::survey::{Event, scripts_of};
use crate::model::{BodyMode, RequestSpec};

static SETS_METHOD: LazyLock<Regex> = LazyLock::new(|| pattern(r"request\.(method *=[^=]|update\()"));
static SETS_BODY: LazyLock<Regex> = LazyLock::new(|| pattern(r"request\.(body(\.[a-z]+)? *=[^=]|(body\.)?update\()"));

/// What the pre-request scripts of a request, and of the folders around it, do with it.
#[derive(Clone, Copy, Default)]
pub struct RequestUse {
    pub reads_body: bool,
    sets_body: bool,
    sets_method: bool,
}

pub enum Pruning {
    Never,
    AtImport,
    AfterScripts,
}

impl RequestUse {
    pub fn with_scripts_of(mut self, owner: &Value) -> Self {
        for source in scripts_of(owner, Event::PreRequest).flatten() {
            self.reads_body |= source.contains("request.body") || source.contains("request.data");
            self.sets_body |= SETS_BODY.is_match(&source);
            self.sets_method |= SETS_METHOD.is_match(&source);
        }
        self
    }

    pub fn pruning(self, spec: &RequestSpec) -> Pruning {
        let is_bodyless = API.methods_without_body.contains(&spec.method.as_str());
        let has_body = spec.body.mode != BodyMode::None;
        let may_need_pruning = (is_bodyless || self.sets_method) && (has_body || self.sets_body);
        // A script can neither see nor remove a body of the mode `file`.
        let scripts_matter =
            (self.reads_body || self.sets_body || self.sets_method) && spec.body.mode != BodyMode::File;
        if may_need_pruning && scripts_matter {
            Pruning::AfterScripts
        } else if is_bodyless && has_body {
            Pruning::AtImport
        } else {
            Pruning::Never
        }
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
