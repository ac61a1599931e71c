//! Carries Postman's scripts over. A script is translated if Bruno has an exact form for everything that it uses. Any
//! other stays as it was written, and runs over the module that `js/src/postman` builds.

mod assertion;
mod chain;
mod exact;
mod globals;
mod limits;
mod module;
mod survey;
#[cfg(test)]
mod tests;

use serde_json::Value;

use self::chain::Chain;
use self::module::Module;
use self::survey::Survey;
pub use self::survey::{Event, scripts_of};
use crate::error::Code;
use crate::import::outline::SupportFile;
use crate::import::warnings::Warnings;
use crate::javascript::{self, Script};

/// Converts the scripts of one collection.
pub struct Converter {
    pub survey: Survey,
    module: Module,
}

/// Where a script stands.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub event: Event,
    /// The name of the collection, folder or request that holds the script.
    pub owner: &'a str,
    /// No other script has the same owner and event. Scripts that share a place each need a scope of their own.
    pub is_alone: bool,
}

impl Converter {
    /// `is_nested` is true if the collection becomes a folder of another one.
    pub fn new(export: &Value, is_nested: bool) -> Self {
        Self { survey: Survey::of(export, is_nested), module: Module::new(export, is_nested) }
    }

    pub fn convert(&mut self, source: &str, place: Place<'_>, warnings: &mut Warnings) -> String {
        let source = source.trim();
        match javascript::parse(source, |script| self.convert_parsed(script, source, place, warnings)) {
            Ok(code) => code,
            Err(error) if error.code == Code::ParseError => {
                let line = error.line.unwrap_or(1);
                let event = place.event.label();
                warnings.add(format!(
                    "a {event} script does not parse, and is kept as written: {}, in line {line}",
                    error.message
                ));
                source.to_owned()
            }
            Err(_) => self.module.wrap(source, &globals::WITH_EVAL, None),
        }
    }

    /// Returns the line with which a request has the module fill the placeholders that Bruno would leave.
    pub fn fill_request(&mut self) -> String {
        self.module.fill_request()
    }

    /// Returns the module's file, if any script needs it.
    pub fn finish(self) -> Option<SupportFile> {
        self.module.into_file(&self.survey)
    }

    fn convert_parsed(
        &mut self,
        script: &Script<'_>,
        source: &str,
        place: Place<'_>,
        warnings: &mut Warnings,
    ) -> String {
        let chains = Chain::all_in(script);
        for target in chains.iter().filter_map(Chain::next_request) {
            self.module.note_next_request(target, &self.survey, warnings);
        }
        limits::warn(script, &chains, warnings);
        if place.is_alone
            && let Some(code) = exact::translate(script, source, &chains, place.event, &self.survey)
        {
            return code;
        }
        let owner = self.survey.reads_location.then_some(place.owner);
        let names = globals::used_by(script, &chains, place.event);
        if script.semantic.nodes().program().directives.is_empty() {
            return self.module.wrap(source, &names, owner);
        }
        self.module.wrap(&format!("; // In Postman, \"use strict\" has no effect here.\n{source}"), &names, owner)
    }
}
