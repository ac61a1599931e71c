//! Finds the file that sets each variable. A request's file is read for this only once while it stays the same.

use std::collections::{HashMap, HashSet};

use super::collection::Collection;
use crate::javascript::{CodeOrigin, Setters, folder_of};
use crate::model::{Root, ScriptSlot, Variable};
use crate::workspace::catalog::index::RequestSummary;
use crate::workspace::catalog::tree;
use crate::workspace::disk::parallel;

/// Maps each variable to the file that sets it, itself or through a module, by its path from the collection. The first
/// request in run order is preferred to later ones, and to the files of folders and of the collection.
pub fn files_by_variable_set(collection: &Collection) -> HashMap<String, String> {
    let layout = &collection.layout;
    let top = tree::scan_all(layout).top;
    let requests = Vec::from_iter(top.all_requests());
    let read = |request: &RequestSummary| {
        let saved = layout.read_request(layout.folder.child_unchecked(layout.pathname_of(request)));
        let spec = saved.map(|saved| saved.value.request).unwrap_or_default();
        setters_in(&spec.vars.res, ScriptSlot::ALL.map(|slot| spec.script_in(slot)))
    };
    let of_requests = parallel::map(&requests, |&request| request.setters.get_or_init(|| read(request)));

    let mut found = Found { collection, files: HashMap::new(), read_modules: HashSet::new() };
    for (request, setters) in requests.iter().zip(of_requests) {
        found.add(layout.pathname_of(request), setters);
    }
    for folder in top.all_folders().skip(1) {
        if let Ok(Some(parsed)) = layout.read_folder_file(&folder.location) {
            found.add(layout.pathname(&parsed.file), &setters_of_root(&parsed.value));
        }
    }
    let root = &collection.root;
    found.add(root.file.rsplit('/').next().unwrap_or_default(), &setters_of_root(&root.value));
    found.files
}

struct Found<'a> {
    collection: &'a Collection,
    files: HashMap<String, String>,
    read_modules: HashSet<String>,
}

impl Found<'_> {
    fn add(&mut self, pathname: &str, own: &Setters) {
        let mut all = Setters { names: own.names.clone(), modules: own.modules.clone() };
        while let Some(required) = all.modules.pop() {
            if self.read_modules.insert(required.clone())
                && let Some((path, code)) = self.collection.find_module(&required)
            {
                all.add(&code, CodeOrigin::Module, folder_of(&path));
            }
        }
        for name in all.names {
            self.files.entry(name).or_insert_with(|| pathname.to_owned());
        }
    }
}

fn setters_of_root(root: &Root) -> Setters {
    setters_in(&root.request.vars.res, ScriptSlot::ALL.map(|slot| root.request.script_in(slot)))
}

fn setters_in<'a>(after_response: &[Variable], scripts: impl IntoIterator<Item = &'a str>) -> Setters {
    let enabled = after_response.iter().filter(|variable| variable.enabled);
    let mut setters = Setters { names: enabled.map(|variable| variable.name.clone()).collect(), modules: Vec::new() };
    for code in scripts {
        setters.add(code, CodeOrigin::Script, "");
    }
    setters
}
