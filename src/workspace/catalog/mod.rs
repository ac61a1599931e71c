//! Finds collections and their items, and lists them in run order.

pub mod bruno_file;
pub mod discovery;
pub mod enclosing;
pub mod index;
pub mod layout;
pub mod listing;
pub mod lookup;
pub mod order;
pub mod parsed_requests;
mod query;
pub mod requests;
pub mod tree;

use std::sync::Arc;

use self::discovery::ListedCollection;
use self::index::Index;
use self::layout::CollectionLayout;
use self::listing::Listing;
use self::requests::ListedRequest;
use super::disk::boundary::Boundary;
use super::disk::file_names::{FileRole, has_marker};
use super::disk::location::Location;
use super::disk::parsed_file::Uid;
use crate::error::{Code, Error, NextStep, Result};

/// Finds the collections and requests that callers name.
#[derive(Clone)]
pub struct Catalog {
    pub boundary: Arc<Boundary>,
    pub index: Arc<Index>,
    /// If this is set, a folder that has no marker counts as a `.yml` collection.
    pub accepts_bare_folders: bool,
}

/// The two ways to name a request.
#[derive(Clone, Debug)]
pub enum RequestChoice {
    /// If a `uid` is given beside the paths, it must be that of the same request.
    Path {
        collection_path: String,
        item_pathname: String,
        uid: Option<String>,
    },
    Uid(String),
}

impl Catalog {
    pub fn layout(&self, collection_path: &str) -> Result<CollectionLayout> {
        let folder = self.boundary.resolve(collection_path)?;
        match CollectionLayout::open(&folder, &self.index) {
            Some(layout) => Ok(layout),
            None if self.accepts_bare_folders && folder.is_folder() => Ok(CollectionLayout::bare(folder, &self.index)),
            None => Err(self.no_such_collection(&folder)),
        }
    }

    /// Returns the folder of a collection, or the workspace's own folder if no collection is named.
    pub fn collection_or_root(&self, collection_path: Option<&str>) -> Result<Location> {
        match collection_path {
            Some(path) => Ok(self.layout(path)?.folder),
            None => Ok(self.boundary.root.clone()),
        }
    }

    pub fn list_collections(&self, query: &str) -> Listing<ListedCollection> {
        discovery::list(&self.boundary, &self.index, query)
    }

    /// Lists the requests of one collection, or of all, in run order.
    pub fn list_requests(&self, collection_path: Option<&str>) -> Result<Listing<ListedRequest>> {
        match collection_path {
            Some(path) => Ok(requests::in_collection(&self.layout(path)?)),
            None => Ok(requests::in_workspace(&self.boundary, &self.index)),
        }
    }

    /// Returns a request's collection and its file, which need not parse.
    pub fn find_request(&self, choice: &RequestChoice) -> Result<(CollectionLayout, Location)> {
        match choice {
            RequestChoice::Uid(uid) => self.request_with_uid(uid).ok_or_else(|| {
                Error::new(Code::NotFound, format!("no request has the uid `{uid:.64}`"))
                    .hint("a uid changes when its file moves")
                    .next_step(NextStep::FindRequestUid)
            }),
            RequestChoice::Path { collection_path, item_pathname, uid } => {
                let layout = self.layout(collection_path)?;
                let file = lookup::request_file(&layout, item_pathname)?;
                if uid.as_deref().is_some_and(|uid| Uid::parse(uid) != Some(Uid::of(&file.shown()))) {
                    return Err(Error::new(Code::InvalidArgument, format!("`request_uid` is not the uid of `{file}`"))
                        .hint("give the paths or the uid"));
                }
                Ok((layout, file))
            }
        }
    }

    /// The workspace is scanned only for a uid that the index has not seen.
    fn request_with_uid(&self, uid: &str) -> Option<(CollectionLayout, Location)> {
        let uid = Uid::parse(uid)?;
        let path = self.index.file_with(uid).or_else(|| {
            let all = requests::in_workspace(&self.boundary, &self.index).entries;
            all.into_iter().find(|request| request.summary.uid == uid).map(|request| request.summary.file.clone())
        })?;
        let file = self.boundary.resolve(&path).ok().filter(Location::is_file)?;
        let owner =
            (file.ancestors().filter_map(|folder| CollectionLayout::open(&folder, &self.index))).find(|layout| {
                layout.format.role(file.name()) == Some(FileRole::Request)
                    && layout.why_hidden(layout.pathname(&file)).is_none()
            })?;
        Some((owner, file))
    }

    fn no_such_collection(&self, folder: &Location) -> Error {
        let error = Error::new(Code::NotFound, format!("there is no collection at `{folder}`"));
        if folder.exists()
            && let Some(outer) = folder.ancestors().find(has_marker)
        {
            return error.hint(format!("that path lies inside the collection `{outer}`: give that one"));
        }
        let mut served = self.list_collections("").entries;
        served.retain(|collection| collection.served);
        match served.iter().find(|collection| collection.name.eq_ignore_ascii_case(&folder.shown())) {
            Some(named) => error.hint(format!("the collection of that name is at `{}`", named.collection_path)),
            None => error
                .hint("a collection is a folder with an opencollection.yml or a bruno.json; this workspace has none")
                .suggest(&folder.shown(), served.iter().map(|collection| &collection.collection_path)),
        }
    }
}
