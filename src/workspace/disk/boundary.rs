//! The folders that the daemon may reach: the workspace, collections outside it, and folders for uploads.

use std::path::Path;

use super::daemon_secrets::DaemonSecrets;
use super::errors::read_error;
use super::file_names::has_marker;
use super::location::Location;
use super::manifest::ManifestFile;
use crate::config::{Config, Transport};
use crate::error::{Code, Error, Result};

pub struct Boundary {
    pub root: Location,
    /// The collections outside the workspace that `workspace.yml` listed at start-up. Only stdio serves them.
    pub external_collections: Vec<Location>,
    /// The command line opens these folders, such as the git checkout around a collection.
    outside_folders: Vec<Location>,
    /// Requests may upload files from these folders. Nothing else may be done there.
    upload_folders: Vec<Location>,
    pub daemon_secrets: DaemonSecrets,
}

impl Boundary {
    pub fn open(config: &Config) -> Result<Self> {
        let unusable_workspace = |cause| unusable("BRUNO_WORKSPACE", &config.workspace, &cause);
        let root = Location::workspace(&config.workspace).map_err(unusable_workspace)?;
        root.handle().entries().map_err(unusable_workspace)?;
        let upload_folders = (config.upload_dirs.iter())
            .map(|path| Location::external(path).map_err(|cause| unusable("BRUNO_UPLOAD_DIRS", path, &cause)))
            .collect::<Result<_>>()?;
        let outside_folders = (config.outside_folders.iter())
            .map(|path| Location::external(path).map_err(|cause| read_error(&path.display(), &cause)))
            .collect::<Result<_>>()?;
        let external_collections =
            if config.transport == Transport::Stdio { external_collections(&root) } else { Vec::new() };
        let daemon_secrets = DaemonSecrets::of(config);
        Ok(Self { root, external_collections, outside_folders, upload_folders, daemon_secrets })
    }

    /// Resolves a path that is absolute or relative to the workspace.
    pub fn resolve(&self, given: &str) -> Result<Location> {
        self.resolve_from(&self.root, given)
    }

    /// Resolves a path that is absolute or relative to the folder `base`. It may lead anywhere that is served.
    pub fn resolve_from(&self, base: &Location, given: &str) -> Result<Location> {
        self.find(&[], base, given)?.ok_or_else(|| self.root.outside_error(given))
    }

    /// Resolves the path of a file to upload, which may also lie in one of the upload folders.
    pub fn resolve_upload(&self, base: &Location, given: &str) -> Result<Location> {
        self.find(&self.upload_folders, base, given)?.ok_or_else(|| {
            self.root.outside_error(given).hint("move the file into the workspace, or its folder to BRUNO_UPLOAD_DIRS")
        })
    }

    fn find(&self, extra_folders: &[Location], base: &Location, given: &str) -> Result<Option<Location>> {
        let absolute = base.absolute_path_of(given)?;
        let mut folders =
            extra_folders.iter().chain([&self.root]).chain(&self.external_collections).chain(&self.outside_folders);
        folders.find_map(|folder| folder.descendant_at(&absolute)).transpose()
    }

    /// Refuses the `content` of `file` if it holds one of the daemon's own secrets, or if it is a dotenv file.
    pub fn refuse_daemon_secrets(&self, file: &Location, content: &[u8]) -> Result<()> {
        self.daemon_secrets.refuse(file, content)?;
        refuse_dotenv(file)
    }
}

/// Only the role `write` may read a dotenv file, so no caller may have one read as data, as code or as a key.
fn refuse_dotenv(file: &Location) -> Result<()> {
    let target = file.resolved_if_link()?;
    if [file].into_iter().chain(&target).any(|each| is_dotenv(each.name())) {
        let message = format!("`{file}` is a dotenv file, whose values only `{{{{process.env.NAME}}}}` can use");
        return Err(Error::new(Code::OutsideWorkspace, message));
    }
    Ok(())
}

/// A name such as `.env.json` says that the file has another format.
fn is_dotenv(name: &str) -> bool {
    const OTHER_FORMATS: [&str; 6] = [".js", ".cjs", ".json", ".csv", ".yml", ".yaml"];
    let name = name.to_lowercase();
    name == ".env" || (name.starts_with(".env.") && !OTHER_FORMATS.iter().any(|ending| name.ends_with(ending)))
}

/// A `workspace.yml` that does not parse lists nothing here. Listing the collections reports its error.
fn external_collections(root: &Location) -> Vec<Location> {
    let Ok(Some(manifest)) = ManifestFile::read(root) else { return Vec::new() };
    (manifest.value.collections.iter().filter_map(|entry| root.absolute_path_of(&entry.path).ok()))
        .filter(|path| root.descendant_at(path).is_none())
        .filter_map(|path| Location::external(&path).ok())
        .filter(has_marker)
        .collect()
}

fn unusable(setting: &str, path: &Path, cause: &std::io::Error) -> Error {
    Error::new(Code::IoError, format!("{setting}: the folder `{}` cannot be opened: {cause}", path.display()))
}
