//! Reads OpenAPI 3 and Swagger 2: a request for each operation, in a folder for its first tag.

mod body;
mod documents;
mod operation;
mod parameters;
mod sample;
mod scalar;
mod schema;
mod security;
mod servers;
#[cfg(test)]
mod tests;
mod xml;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use self::documents::Documents;
pub use self::documents::Neighbours;
use super::Tally;
use super::loose::{Loose, first_filled};
use super::outline::{Folder, Outline};
use super::warnings::Warnings;
use crate::error::{Code, Error, Result};
use crate::model::{Auth, AuthMode, Request};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

struct Reader<'a> {
    documents: &'a Documents,
    root: &'a Value,
    warnings: &'a mut Warnings,
    /// The auth of the description as a whole.
    shared_auth: Auth,
    /// The variables that hold credentials.
    secrets: IndexSet<String>,
    uses_sample_file: bool,
}

pub fn read(description: Value, neighbours: Option<Neighbours>, warnings: &mut Warnings) -> Result<Outline> {
    let version = first_filled([&*description["openapi"].spelled(), &description["swagger"].spelled()]).to_owned();
    if !version.starts_with(['2', '3']) {
        return Err(Error::new(Code::InvalidArgument, format!("version `{version:.20}` of OpenAPI is not supported"))
            .hint("use OpenAPI 3.0 or 3.1, or Swagger 2.0"));
    }
    let documents = &Documents::gather(description, neighbours, warnings);
    let (root, shared_auth, secrets) = (documents.root(), Auth::default(), IndexSet::new());
    let mut reader = Reader { documents, root, warnings, shared_auth, secrets, uses_sample_file: false };
    reader.shared_auth = reader.credentials(root.list("security")).auth;

    let mut top = reader.arrange()?;
    if reader.shared_auth.mode != AuthMode::None {
        top.shared.auth = reader.shared_auth.clone();
    }
    reader.warnings.enter("");
    for (name, _) in root["webhooks"].fields().chain(root["x-webhooks"].fields()) {
        reader.warnings.add_for(name, "webhooks are requests that the API sends, and are not imported");
    }
    let environments = reader.environments();
    Ok(Outline {
        top,
        environments,
        is_one_unit: true,
        uses_sample_file: reader.uses_sample_file,
        ..Outline::default()
    })
}

impl Reader<'_> {
    /// Folders come in the order of the description's `tags`, and then of first use.
    fn arrange(&mut self) -> Result<Folder> {
        let info = &self.root["info"];
        let mut top = Folder { docs: info.text("description").to_owned(), ..Folder::named(&info["title"].spelled()) };
        let declared = self.root.list("tags").iter().map(|tag| (tag["name"].spelled(), tag.text("description")));
        let mut folders: IndexMap<_, _> = declared
            .map(|(name, docs)| (name.clone(), Folder { docs: docs.to_owned(), ..Folder::named(&name) }))
            .collect();
        for request in self.requests()? {
            match request.tags.first() {
                Some(tag) => folders.entry(tag.clone()).or_insert_with(|| Folder::named(tag)).requests.push(request),
                None => top.requests.push(request),
            }
        }
        top.folders = folders.into_values().filter(|folder| !folder.requests.is_empty()).collect();
        Ok(top)
    }

    fn requests(&mut self) -> Result<Vec<Request>> {
        let (mut requests, mut tally) = (Vec::new(), Tally::default());
        for (path, item) in self.root["paths"].fields().filter(|(path, _)| !path.starts_with("x-")) {
            let item = self.documents.resolve(item);
            for (method, operation) in item.fields().filter(|(key, _)| METHODS.contains(&&*key.to_lowercase())) {
                let request = self.request(method, path, item, self.documents.resolve(operation));
                tally.count(&request)?;
                requests.push(request);
            }
        }
        Ok(requests)
    }
}
