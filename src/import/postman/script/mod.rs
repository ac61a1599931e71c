//! Carries Postman's scripts over. A script is translated if Bruno has an exact form for everything that it uses. Any
//! other stays as it was written, and runs over the module that `js/src/postman` builds.

mod assertion;
mod chain;
mod differences;
mod exact;
mod globals;
mod module;
#[cfg(test)]
mod tests;

use serde_json::Value;

use self::chain::Chain;
use self::module::Module;
use super::survey::{Event, Survey};
use crate::error::{Code, Result};
use crate::import::outline::SupportFile;
use crate::import::warnings::Warnings;
use crate::javascript::{self, Script};

/// Converts the scripts of one collection.
pub struct Converter<'a> {
    survey: &'a Survey,
    module: Module,
}

/// Tells which item a script belongs to, and when it runs.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub event: Event,
    /// The name of the collection, folder or request that holds the script.
    pub owner: &'a str,
    /// No other script has the same owner and event. Scripts that share a place each need a scope of their own.
    pub is_alone: bool,
}

impl<'a> Converter<'a> {
    pub fn new(export: &Value, survey: &'a Survey, warnings: &mut Warnings) -> Self {
        warnings.enter("code in a variable");
        for code in &survey.stored_code {
            // A value that does not parse is not code.
            _ = javascript::parse(code, |script| {
                differences::warn(script, &Chain::all_in(script), Event::Test, warnings)
            });
        }
        Self { survey, module: Module::new(export, survey.is_nested) }
    }

    pub fn convert(&mut self, source: &str, place: Place<'_>, warnings: &mut Warnings) -> String {
        let source = source.trim();
        match javascript::parse(source, |script| self.convert_parsed(script, source, place, warnings)).flatten() {
            Ok(code) => code,
            Err(error) if error.code == Code::ParseError => {
                let (event, line) = (place.event.label(), error.line.unwrap_or(1));
                let effect = if place.event == Event::PreRequest { "is not sent" } else { "fails" };
                warnings.add(format!(
                    "a {event} script does not parse, and is kept as written, so each request that runs it {effect}: {}, in line {line}",
                    error.message
                ));
                source.to_owned()
            }
            Err(too_large) => {
                warnings.add(format!("a script is kept without a look at what it uses: {}", too_large.message));
                self.module.wrap(source, &globals::WITH_EVAL, None)
            }
        }
    }

    /// Returns the line with which a script calls one of the module's functions.
    pub fn call(&mut self, function: &str) -> String {
        self.module.call(function)
    }

    /// Returns the module's file, if any script needs it.
    pub fn finish(self) -> Option<SupportFile> {
        self.module.into_file(self.survey)
    }

    fn convert_parsed(
        &mut self,
        script: &Script<'_>,
        source: &str,
        place: Place<'_>,
        warnings: &mut Warnings,
    ) -> Result<String> {
        script.check_as_function_body()?;
        let chains = Chain::all_in(script);
        differences::warn(script, &chains, place.event, warnings);
        if place.is_alone
            && let Some(code) = exact::translate(script, source, &chains, place.event, self.survey)
        {
            return Ok(code);
        }
        let owner = self.survey.reads_location.then_some(place.owner);
        let names = globals::used_by(script, &chains, place.event);
        if script.semantic.nodes().program().directives.is_empty() {
            return Ok(self.module.wrap(source, &names, owner));
        }
        Ok(self.module.wrap(&format!("; // In Postman, \"use strict\" has no effect here.\n{source}"), &names, owner))
    }
}
