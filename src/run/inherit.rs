//! Merges a request with what its collection and its folders hand down.

use indexmap::IndexMap;

use crate::model::{
    Auth, AuthMode, BodyMode, Entry, Field, Lines, RequestKind, RequestSpec, Root, ScriptFlow, ScriptSlot, Variable,
};
use crate::variables::Variables;
use crate::workspace::{Collection, Item, Saved, with_inherited_tags};

/// A request, with all that lies above it.
#[derive(Clone, Copy)]
pub struct Lineage<'a> {
    pub collection: &'a Collection,
    pub item: &'a Item,
}

/// A part of a request, and where it was written.
#[derive(Clone, Copy)]
pub struct Sourced<'a, T: ?Sized> {
    pub value: &'a T,
    pub file: &'a str,
    pub line: Option<u32>,
}

impl<'a> Lineage<'a> {
    pub fn spec(self) -> &'a RequestSpec {
        &self.item.request.value.request
    }

    /// An HTTP request with a GraphQL body counts as one too.
    pub fn is_graphql(self) -> bool {
        self.item.request.value.kind == RequestKind::Graphql || self.spec().body.mode == BodyMode::Graphql
    }

    /// A later header replaces one of the very same name, and keeps its place. A disabled one hides no enabled one.
    pub fn headers(self) -> Vec<Entry> {
        let inherited = self.roots().flat_map(|root| &root.value.request.headers);
        let written = inherited.chain(&self.spec().headers).filter(|header| !header.name.is_empty());
        let (enabled, disabled): (Vec<_>, Vec<_>) = written.partition(|header| header.enabled);
        let disabled: IndexMap<_, _> = disabled.into_iter().map(|header| (&header.name, header.clone())).collect();
        let mut merged = IndexMap::<&str, String>::new();
        for header in enabled {
            let adds_up = self.item.request.value.kind == RequestKind::WebSocket
                && header.name.eq_ignore_ascii_case("sec-websocket-protocol");
            let value = merged.entry(if adds_up { "Sec-WebSocket-Protocol" } else { &header.name }).or_default();
            *value =
                if adds_up && !value.is_empty() { format!("{value}, {}", header.value) } else { header.value.clone() };
        }
        merged.into_iter().map(|(name, value)| Entry::new(name, value)).chain(disabled.into_values()).collect()
    }

    pub fn folder_variables(self) -> Variables {
        self.item.folders.iter().flat_map(|folder| enabled_variables(&folder.value.request.vars.req)).collect()
    }

    pub fn request_variables(self) -> Variables {
        enabled_variables(&self.spec().vars.req)
    }

    /// An inner one replaces an outer one's expression, and keeps its place.
    pub fn post_response_variables(self) -> Vec<Sourced<'a, Variable>> {
        let request = &self.item.request;
        let levels = self.roots().map(|root| (&root.value.request.vars.res, &root.file, &root.lines));
        let mut merged = IndexMap::new();
        for (variables, file, lines) in levels.chain([(&self.spec().vars.res, &request.file, &request.lines)]) {
            for (index, variable) in variables.iter().enumerate().filter(|(_, variable)| variable.enabled) {
                merged.insert(&variable.name, sourced(variable, file, lines, Field::PostResponseVariable(index)));
            }
        }
        merged.into_values().filter(|variable| !variable.value.name.is_empty()).collect()
    }

    /// The request's own, unless it inherits: then the nearest folder's that has one, else the collection's.
    pub fn auth(self) -> Sourced<'a, Auth> {
        if self.spec().auth.mode != AuthMode::Inherit {
            return sourced(&self.spec().auth, &self.item.request.file, &self.item.request.lines, Field::Auth);
        }
        let has_auth =
            |root: &&Saved<Root>| !matches!(root.value.request.auth.mode, AuthMode::None | AuthMode::Inherit);
        let root = self.roots().rev().find(has_auth).unwrap_or(&self.collection.root);
        sourced(&root.value.request.auth, &root.file, &root.lines, Field::Auth)
    }

    /// The scripts of every level that has one, in the order in which they run.
    pub fn scripts(self, slot: ScriptSlot) -> Vec<Sourced<'a, str>> {
        let (field, request) = (Field::Script(slot), &self.item.request);
        let mut scripts: Vec<_> = self
            .roots()
            .map(|root| sourced(root.value.request.script_in(slot), &root.file, &root.lines, field))
            .chain([sourced(self.spec().script_in(slot), &request.file, &request.lines, field)])
            .filter(|script| !script.value.trim().is_empty())
            .collect();
        let is_sequential = self.collection.config.value.scripts().flow == ScriptFlow::Sequential;
        if slot != ScriptSlot::PreRequest && !is_sequential {
            scripts.reverse();
        }
        scripts
    }

    pub fn tags(self) -> Vec<String> {
        with_inherited_tags(&self.item.request.value, &self.item.folders)
    }

    /// The collection's root, then the folders from the outside in.
    pub fn roots(self) -> impl DoubleEndedIterator<Item = &'a Saved<Root>> {
        std::iter::once(&self.collection.root).chain(self.item.folders.iter().map(|folder| &**folder))
    }
}

fn sourced<'a, T: ?Sized>(value: &'a T, file: &'a str, lines: &Lines, field: Field) -> Sourced<'a, T> {
    Sourced { value, file, line: lines.of(field) }
}

pub fn enabled_variables(variables: &[Variable]) -> Variables {
    let enabled = variables.iter().filter(|variable| variable.enabled);
    enabled.map(|variable| (variable.name.clone(), variable.value.clone())).collect()
}
