//! Decides which tools the operator's settings offer, and to whom. Both the tool list and the dispatch of calls use it.

use indexmap::IndexMap;

use super::Tool;
use crate::caller::Caller;
use crate::config::{Config, Toolset};
use crate::error::{Code, Error, Result};

/// The toolset `lean`, for clients that take few tools. These are enough for every usual job.
const LEAN: [&str; 20] = [
    "bruno_list_collections",
    "bruno_list_requests",
    "bruno_search_content",
    "bruno_get_request",
    "bruno_get_file",
    "bruno_list_environments",
    "bruno_prepare_request",
    "bruno_run_request",
    "bruno_run_collection",
    "bruno_get_request_run",
    "bruno_compare_runs",
    "bruno_check_collection",
    "bruno_create_collection",
    "bruno_create_request",
    "bruno_create_environment",
    "bruno_update_request",
    "bruno_set_environment_variables",
    "bruno_set_file",
    "bruno_delete_file",
    "bruno_import",
];

pub struct Registry {
    offered: IndexMap<&'static str, Tool>,
    /// The tools that are turned off, each with the error that a caller gets.
    withheld: IndexMap<&'static str, Error>,
}

impl Registry {
    pub fn new(mut tools: Vec<Tool>, config: &Config) -> Result<Self> {
        let names = || tools.iter().map(|tool| tool.name);
        if let Some(unknown) = config.exclude_tools.iter().find(|name| !names().any(|known| known == *name)) {
            let message = format!("BRUNO_EXCLUDE_TOOLS takes names of tools, not {unknown:?}");
            return Err(Error::new(Code::InvalidArgument, message).suggest(unknown, names()));
        }
        // Tools that write go last, so that a client which cuts the list keeps those that find, read and run.
        tools.sort_by_key(|tool| (tool.toolset == Toolset::BrunoMcp, tool.effect.writes()));
        let mut registry = Self { offered: IndexMap::new(), withheld: IndexMap::new() };
        for tool in tools {
            if let Some(reason) = reason_to_withhold(&tool, config) {
                registry.withheld.insert(tool.name, reason);
            } else {
                registry.offered.insert(tool.name, tool);
            }
        }
        Ok(registry)
    }

    pub fn offered(&self) -> impl Iterator<Item = &Tool> {
        self.offered.values()
    }

    pub fn offered_to<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a Tool> {
        self.offered().filter(|tool| tool.role <= caller.role)
    }

    /// Returns whether a tool has this name, even one that is turned off.
    pub fn knows(&self, name: &str) -> bool {
        self.offered.contains_key(name) || self.withheld.contains_key(name)
    }

    /// Returns the metrics label for a call that `find` refuses. Unknown names share one label, or the metrics could
    /// grow without bound.
    pub fn label(&self, name: &str) -> &'static str {
        self.offered.keys().chain(self.withheld.keys()).find(|known| **known == name).unwrap_or(&"unknown")
    }

    pub fn find(&self, name: &str, caller: &Caller) -> Result<&Tool> {
        if let Some(tool) = self.offered.get(name) {
            caller.require(tool.role, format_args!("`{name}`"))?;
            return Ok(tool);
        }
        if let Some(reason) = self.withheld.get(name) {
            return Err(reason.clone());
        }
        let known = self.offered_to(caller).map(|tool| tool.name);
        Err(Error::new(Code::NotFound, format!("there is no tool `{name:.100}`")).suggest(name, known))
    }
}

fn reason_to_withhold(tool: &Tool, config: &Config) -> Option<Error> {
    let is_in_lean = config.toolsets.contains(&Toolset::Lean) && LEAN.contains(&tool.name);
    let (code, cause) = if !config.toolsets.contains(&tool.toolset) && !is_in_lean {
        (Code::NotFound, "BRUNO_TOOLSETS does not name its toolset")
    } else if config.exclude_tools.iter().any(|name| name == tool.name) {
        (Code::NotFound, "BRUNO_EXCLUDE_TOOLS names it")
    } else if config.read_only && tool.effect.writes() {
        (Code::ReadOnly, "it writes, and BRUNO_READ_ONLY is set")
    } else {
        return None;
    };
    let refusal = Error::new(code, format!("`{}` is turned off: {cause}", tool.name));
    Some(refusal.hint("only the operator can change that setting"))
}
