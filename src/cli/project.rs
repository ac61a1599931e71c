//! Works out which workspace a path on the command line belongs to, and opens it.

use std::path::{Component, Path, PathBuf};

use super::exit::{Exit, Failure};
use super::output;
use crate::config::{Config, Flag, process_environment};
use crate::error::near_matches;
use crate::workspace::local::{boundary_around, collections_below, nearest_workspace};

const COLLECTIONS_NAMED: usize = 10;

/// A folder that a command works on, with the workspace around it. All paths are absolute and have no links.
#[derive(Clone)]
pub struct Project {
    pub folder: PathBuf,
    /// The folder of the `workspace.yml`, if there is one.
    pub workspace: Option<PathBuf>,
    current_folder: PathBuf,
}

impl Project {
    /// Uses the nearest workspace around `folder`.
    pub fn around(folder: &Path) -> Result<Self, Failure> {
        let folder = real_path(folder)?;
        let workspace = nearest_workspace(&folder).map(Path::to_owned);
        Ok(Self { folder, workspace, current_folder: absolute(Path::new("."))? })
    }

    /// Returns the folder that the application opens, and that the files in its results are relative to.
    pub fn root(&self) -> &Path {
        self.workspace.as_deref().unwrap_or(&self.folder)
    }

    /// Returns the path by which the application finds the project's folder.
    pub fn path(&self) -> String {
        self.folder.to_string_lossy().into_owned()
    }

    /// Reads the settings, over which `flags` take precedence.
    pub fn config(&self, mut flags: Vec<Flag>) -> Result<Config, Failure> {
        let root = self.root().to_string_lossy().into_owned();
        flags.push(Flag { name: "the folder", variable: "BRUNO_WORKSPACE", value: root });
        let mut config = config(&flags)?;
        // A checkout only widens the boundary. As the root, its `.env` would override the process's variables.
        if !self.workspace.as_ref().is_some_and(|workspace| self.folder.starts_with(workspace)) {
            config.outside_folders.push(boundary_around(&self.folder).to_owned());
        }
        Ok(config)
    }

    /// Turns the path of a file in a result into one from the current folder, which an editor or a terminal can open.
    pub fn shown(&self, file: &str) -> String {
        relative(&self.root().join(file), &self.current_folder).to_string_lossy().into_owned()
    }

    /// Returns `failure` with its file shown from the current folder.
    pub fn located(&self, mut failure: Failure) -> Failure {
        failure.error.file = failure.error.file.as_deref().map(|file| self.shown(file));
        failure
    }
}

/// Reads the settings of a command, and warns of variables that look like misspelt settings.
pub fn config(flags: &[Flag]) -> Result<Config, Failure> {
    let config = Config::for_command(process_environment(), flags)?;
    for warning in &config.warnings {
        output::print_warning(warning);
    }
    Ok(config)
}

/// Resolves `path` from the current folder. As in a shell, `..` undoes the name before it even if that is a link.
pub fn absolute(path: &Path) -> Result<PathBuf, Failure> {
    let current = std::env::current_dir()
        .map_err(|cause| Failure::new(Exit::Failed, format!("the current folder cannot be opened: {cause}")))?;
    let mut plain = PathBuf::new();
    for component in current.join(path).components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    Ok(plain)
}

pub fn real_path(path: &Path) -> Result<PathBuf, Failure> {
    let cannot_open = |cause| Failure::new(Exit::Failed, format!("`{}` cannot be opened: {cause}", path.display()));
    path.canonicalize().map_err(cannot_open)
}

/// Explains that `given` lies in no collection, and names the collections below it.
pub fn no_collection(given: &Path) -> Failure {
    let names = |folder: &Path| {
        let (collections, _) = collections_below(folder);
        Vec::from_iter(collections.iter().map(|path| path.strip_prefix(".").unwrap_or(path).display().to_string()))
    };
    if !given.exists() {
        let mut failure = Failure::new(Exit::PathNotFound, format!("`{}` does not exist", given.display()));
        failure.error.hint = near_matches(&given.to_string_lossy(), names(Path::new(".")));
        return failure;
    }
    let place =
        if given == Path::new(".") { "the current folder".to_owned() } else { format!("`{}`", given.display()) };
    let failure = Failure::new(Exit::NoCollection, format!("{place} is not in a collection"));
    let below = names(given);
    if below.is_empty() {
        return failure.hint("a collection is a folder with an opencollection.yml or a bruno.json");
    }
    let more = if below.len() > COLLECTIONS_NAMED { ", …" } else { "" };
    let named = below[..below.len().min(COLLECTIONS_NAMED)].join("`, `");
    failure.hint(format!("name one of those below it: `{named}`{more}"))
}

/// Both paths must be absolute. A path that shares only the file system's root with `base` stays absolute.
fn relative(path: &Path, base: &Path) -> PathBuf {
    let mut relative = PathBuf::new();
    for ancestor in base.ancestors().filter(|ancestor| ancestor.parent().is_some()) {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            relative.extend(rest);
            return if relative.as_os_str().is_empty() { ".".into() } else { relative };
        }
        relative.push("..");
    }
    path.to_owned()
}
