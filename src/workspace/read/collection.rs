//! A collection as a run reads it: its settings, its requests, and the files that they name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::plan::{self, Item, Plan, RunPath};
use super::upload;
use crate::error::{Code, Error, Result};
use crate::model::limits::FILE_BYTES;
use crate::model::{BrunoConfig, CollectionFiles, Format, PayloadPart, Request, Root};
use crate::workspace::catalog::layout::{CollectionLayout, DefinitionFiles};
use crate::workspace::disk::boundary::Boundary;
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::Saved;

/// A collection as it was when it was opened.
pub struct Collection {
    /// The path from the workspace, which is `.` for the workspace itself.
    pub path: String,
    pub name: String,
    pub config: Saved<BrunoConfig>,
    /// What the requests inherit. It is empty for a `.bru` collection that has no `collection.bru`.
    pub root: Saved<Root>,
    pub(in crate::workspace) layout: CollectionLayout,
    directory: PathBuf,
    boundary: Arc<Boundary>,
    given_files: HashMap<String, Vec<u8>>,
}

/// Changes to a collection's settings that last for one run.
#[derive(Default)]
pub struct SettingOverrides {
    /// These entries follow the collection's own, and have the same form.
    pub client_certificates: Vec<Value>,
    /// The contents of the files that those entries name, by path. They may lie outside the boundary.
    pub certificate_files: HashMap<String, Vec<u8>>,
    pub disables_proxy: bool,
}

impl Collection {
    pub(in crate::workspace) fn open(layout: CollectionLayout, boundary: Arc<Boundary>) -> Result<Self> {
        let DefinitionFiles { marker, root_file } = layout.read_definition_files()?;
        let Saved { file, value, lines, notes } = marker.into_saved();
        let mut config = Saved { file, value: value.bruno_config, lines, notes };
        let root = match (layout.format, root_file) {
            (Format::Yml, _) => {
                // One file holds both parts, and its notes must be reported only once.
                let notes = std::mem::take(&mut config.notes);
                Saved { file: config.file.clone(), value: value.root, lines: config.lines.clone(), notes }
            }
            (Format::Bru, Some(root_file)) => {
                let Saved { file, value, lines, notes } = root_file.into_saved();
                Saved { file, value: value.root, lines, notes }
            }
            (Format::Bru, None) => Saved::default(),
        };
        Ok(Self {
            path: layout.folder.to_string(),
            name: layout.name().to_owned(),
            config,
            root,
            directory: layout.folder.absolute(),
            layout,
            boundary,
            given_files: HashMap::new(),
        })
    }

    pub fn override_settings(&mut self, overrides: SettingOverrides) {
        if !overrides.client_certificates.is_empty() {
            self.config.value.add_client_certificates(overrides.client_certificates);
        }
        if overrides.disables_proxy {
            self.config.value.disable_proxy();
        }
        self.given_files = overrides.certificate_files;
    }

    /// Turns a path from the collection into one from the workspace, without checking it.
    pub fn path_from_workspace(&self, path: &str) -> String {
        if self.path == "." { path.to_owned() } else { format!("{}/{path}", self.path) }
    }

    /// Reads one request. The extension is optional.
    pub fn item(&self, item_pathname: &str) -> Result<Item> {
        plan::item(&self.layout, item_pathname)
    }

    /// Places a request that has no file in a folder, whose settings it then inherits.
    pub fn unsaved_item(&self, folder_path: &str, request: Request) -> Result<Item> {
        plan::unsaved_item(&self.layout, folder_path, request)
    }

    /// Reads the folders and requests at `paths`, in the order given. With no paths, it reads them all.
    pub fn plan(&self, paths: &[RunPath]) -> Result<Plan> {
        plan::read(&self.layout, paths)
    }

    /// Returns the collection's absolute path, for `bru.cwd()` and `__dirname`.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Opens a file to upload. It must lie in the workspace or in `BRUNO_UPLOAD_DIRS`, and must not be hidden.
    pub fn open_upload(&self, path: &str) -> Result<PayloadPart> {
        upload::open(&self.find_upload(path)?, &self.boundary)
    }

    /// Checks that [`Self::open_upload`] would find the file, without reading it.
    pub fn check_upload(&self, path: &str) -> Result<()> {
        self.find_upload(path).map(drop)
    }

    /// Returns whether `path` is allowed but names no file. Unlike a failed read, this does not search for similar names.
    pub fn lacks_file(&self, path: &str) -> bool {
        self.boundary.resolve_upload(&self.layout.folder, path).is_ok_and(|file| !file.is_file())
    }

    fn find_upload(&self, path: &str) -> Result<Location> {
        let named = self.boundary.resolve_upload(&self.layout.folder, path)?;
        let file = named.resolved()?.filter(Location::is_file).ok_or_else(|| named.not_found_error())?;
        if named.is_hidden() || file.is_hidden() {
            let message = format!("`{path}` cannot be sent: a part of its path begins with a dot");
            return Err(Error::new(Code::OutsideWorkspace, message).hint("copy it to a name without the dot"));
        }
        Ok(file)
    }

    /// Returns the path and the code of the module that `require` loads for a path from the collection.
    pub fn find_module(&self, required: &str) -> Option<(String, String)> {
        let is_complete = required.ends_with(".js") || required.ends_with(".cjs");
        let endings: &[&str] = if is_complete { &[""] } else { &[".js", "/index.js"] };
        endings.iter().find_map(|ending| {
            let path = format!("{required}{ending}").trim_start_matches('/').to_owned();
            self.read_module(&path).ok()?.map(|code| (path, code))
        })
    }

    /// Reads a script module, which must lie inside this collection. Returns `None` if there is no such file.
    pub fn read_module(&self, path: &str) -> Result<Option<String>> {
        let folder = &self.layout.folder;
        let Some(file) = folder.join(path)?.resolved()? else { return Ok(None) };
        let is_inside = folder.resolved()?.is_some_and(|folder| file.below(&folder).is_some());
        if !is_inside {
            return Err(folder.outside_error(path));
        }
        let Some(code) = file.read_text()? else { return Ok(None) };
        self.boundary.refuse_daemon_secrets(&file, code.as_bytes())?;
        Ok(Some(code))
    }
}

/// Proto files, certificates, keys and data files may lie anywhere in the workspace but in `.git`.
impl CollectionFiles for Collection {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        if let Some(content) = self.given_files.get(path) {
            return Ok(content.clone());
        }
        let file = self.boundary.resolve_from(&self.layout.folder, path)?;
        let bytes = file.read_bytes(FILE_BYTES)?.ok_or_else(|| file.not_found_error())?;
        self.boundary.refuse_daemon_secrets(&file, &bytes)?;
        Ok(bytes)
    }
}
