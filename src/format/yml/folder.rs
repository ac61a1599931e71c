//! `folder.yml`, and the `request` and `docs` that `opencollection.yml` has in common with it.

use indexmap::IndexSet;

use super::reader::{Fields, read_file};
use super::{Mapping, auth, entries, scripts};
use crate::error::Result;
use crate::format::yaml::{self, Node};
use crate::model::{Inherited, Parsed, RequestKind, Root, RootMeta, Vars};

const UNTITLED: &str = "Untitled Folder";

impl Mapping for Root {
    fn read(documents: Vec<Node>) -> Result<Option<Parsed<Self>>> {
        read_file(&yaml::only_document(documents)?, |file| Root { meta: Some(read_meta(file)), ..read_root(file) })
            .map(Some)
    }
}

fn read_meta(file: &Fields) -> RootMeta {
    let info = file.get("info").fields();
    let tags: IndexSet<_> = info.get("tags").items().map(|tag| tag.string().trim().to_owned()).collect();
    RootMeta {
        name: info.allow(&["type", "description"]).get("name").text().or_else(|| Some(UNTITLED.into())),
        seq: info.get("seq").number(),
        tags: tags.into_iter().filter(|tag| !tag.is_empty()).collect(),
    }
}

pub fn read_root(file: &Fields) -> Root {
    let request = file.get("request").fields();
    let (script, tests) = scripts::read(request.get("scripts"), RequestKind::Http);
    let request = Inherited {
        headers: entries::read_headers(request.get("headers")),
        auth: auth::read(request.get("auth")),
        vars: Vars {
            req: entries::read_variables(request.get("variables")),
            res: entries::read_actions(request.get("actions")),
        },
        script,
        tests,
    };
    Root { meta: None, request, docs: file.get("docs").prose().unwrap_or_default() }
}
