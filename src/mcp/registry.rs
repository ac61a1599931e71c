//! Which tools the operator's settings offer. Listing and dispatch both ask here.

use indexmap::IndexMap;

use super::Tool;
use crate::config::{Config, Toolset};
use crate::error::{Code, Error, Result};

pub struct Registry {
    offered: IndexMap<&'static str, Tool>,
    /// The rest, each with the reason to give a caller.
    withheld: IndexMap<&'static str, Error>,
}

impl Registry {
    pub fn new(mut tools: Vec<Tool>, config: &Config) -> Result<Self> {
        let names = || tools.iter().map(|tool| tool.name);
        if let Some(unknown) = config.exclude_tools.iter().find(|name| !names().any(|known| known == *name)) {
            let message = format!("BRUNO_EXCLUDE_TOOLS takes names of tools, not {unknown:?}");
            return Err(Error::new(Code::InvalidArgument, message).suggest(unknown, names()));
        }
        // A client that takes only so many tools keeps those that find, read and run.
        tools.sort_by_key(|tool| (tool.toolset == Toolset::BrunoMcp, tool.effect.writes()));
        let mut registry = Self { offered: IndexMap::new(), withheld: IndexMap::new() };
        for tool in tools {
            match reason_to_withhold(&tool, config) {
                Some(reason) => drop(registry.withheld.insert(tool.name, reason)),
                None => drop(registry.offered.insert(tool.name, tool)),
            }
        }
        Ok(registry)
    }

    pub fn offered(&self) -> impl Iterator<Item = &Tool> {
        self.offered.values()
    }

    /// For a call that `find` refuses. A name of the caller's making would let the metrics grow without bound.
    pub fn label(&self, name: &str) -> &'static str {
        self.withheld.get_key_value(name).map_or("unknown", |(name, _)| name)
    }

    pub fn find(&self, name: &str) -> Result<&Tool> {
        self.offered.get(name).ok_or_else(|| {
            self.withheld.get(name).cloned().unwrap_or_else(|| {
                Error::new(Code::NotFound, format!("there is no tool `{name:.100}`")).suggest(name, self.offered.keys())
            })
        })
    }
}

fn reason_to_withhold(tool: &Tool, config: &Config) -> Option<Error> {
    let (code, cause) = if !config.toolsets.contains(&tool.toolset) {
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
