//! Creates, updates, duplicates and deletes requests.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::deleted::{self, Deleted};
use super::names;
use crate::error::{Code, Error, Result};
use crate::format::Document;
use crate::model::{Body, BodyMode, Request, RequestKind, SavedMessage};
use crate::workspace::catalog::RequestChoice;
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::catalog::tree::next_request_seq;
use crate::workspace::definition::{Definition as _, Edit, decode, fill_in, with_implied_modes};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::{Uid, revision_of};
use crate::workspace::read::details::{self, RequestDetails};
use crate::workspace::transaction::{Changed, Previous, Transaction};

#[derive(Clone, Default)]
pub struct NewRequest {
    pub name: String,
    /// The folder is made if it is missing.
    pub folder_path: Option<String>,
    /// By default the file is named after the request.
    pub filename: Option<String>,
    pub kind: Option<Protocol>,
    pub method: Option<String>,
    pub url: Option<String>,
    /// By default the request goes last in its folder.
    pub seq: Option<usize>,
    /// The JSON of a [`Request`], for its headers, auth, body, tests and other fields.
    pub definition: Option<Map<String, Value>>,
}

#[derive(Clone, Copy)]
pub enum Protocol {
    Http,
    Graphql,
    Ws,
    Grpc,
}

#[derive(Default)]
pub struct Duplicate {
    pub name: Option<String>,
    pub filename: Option<String>,
    pub folder_path: Option<String>,
}

/// Where a request is after a change.
#[derive(Serialize)]
pub struct SavedRequest {
    pub collection_path: String,
    pub item_pathname: String,
    pub uid: Uid,
    pub revision: String,
}

pub fn create(mut transaction: Transaction, collection_path: &str, new: &NewRequest) -> Result<RequestDetails> {
    let layout = transaction.catalog.layout(collection_path)?;
    let folder = names::target_folder(&layout, new.folder_path.as_deref())?;
    let mut request = new.build()?;
    request.seq.get_or_insert_with(|| next_request_seq(&layout, &folder).into());
    let file = new.location(&layout, &folder)?;
    transaction.create(&file, &request, layout.format)?;
    commit_and_read(transaction, &layout, file)
}

/// Applies the edit that `edit_for` makes from the saved request, and moves its file to `new_item_pathname`.
pub fn update(
    mut transaction: Transaction,
    choice: &RequestChoice,
    new_item_pathname: Option<&str>,
    edit_for: impl FnOnce(&Request) -> Result<Edit>,
) -> Result<Changed<SavedRequest>> {
    let (layout, file) = transaction.catalog.find_request(choice)?;
    let old = layout.read_request(file)?;
    transaction.check_revision(&old.file, &old.revision())?;
    let new = edit_for(&old.value)?.apply(&old.value)?;
    let text = transaction.save(&old, &new, layout.format)?;
    let file = match new_item_pathname {
        Some(pathname) => renamed_location(&layout, &old.file, pathname)?,
        None => old.file.clone(),
    };
    transaction.rename(&old.file, &file)?;
    transaction.commit(SavedRequest {
        collection_path: layout.folder.to_string(),
        item_pathname: layout.pathname(&file).to_owned(),
        uid: layout.index.uid_for(&file),
        revision: revision_of(&text),
    })
}

/// The copy keeps the original's text, comments included. Only its name and `seq` differ.
pub fn duplicate(mut transaction: Transaction, choice: &RequestChoice, copy: &Duplicate) -> Result<RequestDetails> {
    let (layout, file) = transaction.catalog.find_request(choice)?;
    let original = layout.read_request(file)?;
    let folder = match &copy.folder_path {
        Some(path) => names::target_folder(&layout, Some(path))?,
        None => original.file.parent().unwrap_or_else(|| layout.folder.clone()),
    };
    let (name, file) = name_copy(&transaction, &layout, &folder, &original.value.name, copy)?;
    let edit = Edit::default().setting("name", Some(name)).setting("seq", Some(next_request_seq(&layout, &folder)));
    let text = transaction.take_text(&file, edit.apply(&original.value)?.edit(layout.format, &original.text))?;
    transaction.create_text(&file, &text)?;
    commit_and_read(transaction, &layout, file)
}

/// A file that does not parse can be deleted. One that holds something other than a request cannot.
pub fn delete(mut transaction: Transaction, choice: &RequestChoice) -> Result<Changed<Deleted>> {
    let (layout, file) = transaction.catalog.find_request(choice)?;
    refuse_other_documents(&layout, &file)?;
    remove(&mut transaction, &file)?;
    deleted::commit(transaction, &file)
}

pub fn remove(transaction: &mut Transaction, file: &Location) -> Result<()> {
    let text = file.read_text().ok().flatten();
    transaction.check_revision(file, &revision_of(text.as_deref().unwrap_or_default()))?;
    transaction.remove_file(file, text.as_deref().map_or(Previous::Unreadable, Previous::Text))
}

fn commit_and_read(transaction: Transaction, layout: &CollectionLayout, file: Location) -> Result<RequestDetails> {
    let warnings = transaction.commit(())?.warnings;
    let mut request = details::request(layout, file)?;
    request.warnings.extend(warnings);
    Ok(request)
}

/// Returns the name and the file of a copy. If the caller chose neither, both get a number where one is needed.
fn name_copy(
    transaction: &Transaction,
    layout: &CollectionLayout,
    folder: &Location,
    original: &str,
    copy: &Duplicate,
) -> Result<(String, Location)> {
    let name = copy.name.clone().unwrap_or_else(|| format!("{original} copy"));
    let usual = names::for_file(copy.filename.as_deref(), &name, layout.format, layout.format.extension())?;
    if copy.name.is_some() || copy.filename.is_some() {
        return Ok((name, names::request_location(layout, folder, &usual)?));
    }
    let file = names::free_request_location(transaction, layout, folder, &name)?;
    let stems = layout.format.stem(file.name()).zip(layout.format.stem(&usual));
    let number = stems.and_then(|(free, usual)| free.strip_prefix(usual)).unwrap_or_default();
    Ok((name + number, file))
}

/// Resolves `item_pathname` as the new location of the request in `file`.
fn renamed_location(layout: &CollectionLayout, file: &Location, item_pathname: &str) -> Result<Location> {
    let named = layout.item_location(item_pathname)?;
    match named.parent() {
        Some(folder) if !named.is_folder() && !item_pathname.ends_with('/') => {
            names::check_missing_folders(&folder)?;
            moved_location(layout, file, &folder, named.name())
        }
        _ => Err(Error::new(Code::InvalidArgument, format!("`{item_pathname}` is a folder"))
            .hint("end the path with the file's name")),
    }
}

/// Returns the location that the request in `file` gets when it moves to `folder` under `filename`.
pub(super) fn moved_location(
    layout: &CollectionLayout,
    file: &Location,
    folder: &Location,
    filename: &str,
) -> Result<Location> {
    let name = if filename == file.name() {
        filename.to_owned()
    } else {
        names::for_file(Some(filename), "", layout.format, names::extension_of(file, layout.format))?
    };
    names::request_location(layout, folder, &name)
}

/// Refuses a file that holds something other than a request, such as a CI workflow.
pub(super) fn refuse_other_documents(layout: &CollectionLayout, file: &Location) -> Result<()> {
    match layout.read_request(file.clone()) {
        Err(error) if error.code == Code::NotFound => Err(error),
        _ => Ok(()),
    }
}

impl NewRequest {
    /// Describes a request that is sent without being saved. It inherits its auth, unless it names its own.
    pub fn unsaved(mut definition: Map<String, Value>) -> Self {
        let name = definition.get("name").and_then(Value::as_str).unwrap_or("Unsaved request").to_owned();
        if let Some(Value::Object(request)) = definition.get_mut("request")
            && request.get("auth").is_none_or(|auth| auth.is_null() || *auth == json!({}))
        {
            request.insert("auth".into(), json!({"mode": "inherit"}));
        }
        Self { name, definition: Some(definition), ..Self::default() }
    }

    /// Builds the request that this describes. It has no `seq` unless one was given.
    pub fn build(&self) -> Result<Request> {
        let app_defaults = || json!({"settings": Self::usual_settings(), "request": {"auth": {"mode": "inherit"}}});
        let kind = self.kind.map(RequestKind::from);
        let mut json = json!({"name": self.name, "type": kind, "seq": self.seq});
        fill_in(
            &mut json,
            self.definition.as_ref().map_or_else(app_defaults, |given| with_implied_modes(given, &Value::Null).into()),
        );
        let mut request: Request = decode(&json)?;
        request.request.method = self.method.clone().unwrap_or(request.request.method);
        request.request.url = self.url.clone().unwrap_or(request.request.url);
        self.apply_type_defaults(&mut request);
        // Only changed fields are validated, so the baseline needs a name for an empty one to be refused.
        request.validate(&Request { name: "unnamed".into(), ..Request::default() })?;
        Ok(request)
    }

    /// Returns the settings that Bruno's app gives a new HTTP request.
    pub(super) fn usual_settings() -> Value {
        json!({"encodeUrl": true, "forwardAuthorizationHeader": false})
    }

    pub(super) fn location(&self, layout: &CollectionLayout, folder: &Location) -> Result<Location> {
        let name = names::for_file(self.filename.as_deref(), &self.name, layout.format, layout.format.extension())?;
        names::request_location(layout, folder, &name)
    }

    /// Sets the method and the body mode that the request's type implies, unless the caller gave them.
    fn apply_type_defaults(&self, request: &mut Request) {
        let (method, body_mode) = match request.kind {
            RequestKind::Http => ("GET", BodyMode::None),
            RequestKind::Graphql => ("POST", BodyMode::Graphql),
            RequestKind::WebSocket => ("", BodyMode::Ws),
            RequestKind::Grpc => ("", BodyMode::Grpc),
        };
        let is_given =
            |field| self.definition.as_ref().and_then(|given| given.get("request")?.pointer(field)).is_some();
        if self.method.is_none() && !is_given("/method") {
            request.request.method = method.into();
        }
        if !is_given("/body/mode") && request.request.body.mode == BodyMode::None {
            request.request.body.mode = body_mode.clone();
        }
        if !request.kind.is_http() {
            move_text_to_message(&mut request.request.body, body_mode);
        }
        if self.definition.is_none() && !request.kind.is_http() {
            request.settings = Default::default();
        }
    }
}

/// A WebSocket or a gRPC call sends only messages, so a body of JSON or text is taken as its one message.
fn move_text_to_message(body: &mut Body, mode: BodyMode) {
    let messages = if mode == BodyMode::Grpc { &mut body.grpc } else { &mut body.ws };
    let text = match body.mode {
        BodyMode::Json => &mut body.json,
        BodyMode::Text => &mut body.text,
        _ => return,
    };
    if messages.is_empty()
        && let Some(content) = text.take()
    {
        messages.push(SavedMessage { name: "message 1".into(), content, ..SavedMessage::default() });
        body.mode = mode;
    }
}

impl From<Protocol> for RequestKind {
    fn from(protocol: Protocol) -> Self {
        match protocol {
            Protocol::Http => Self::Http,
            Protocol::Graphql => Self::Graphql,
            Protocol::Ws => Self::WebSocket,
            Protocol::Grpc => Self::Grpc,
        }
    }
}
