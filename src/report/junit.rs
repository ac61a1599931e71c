//! Renders JUnit XML, with a suite for each request and a case for each of its tests and assertions.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::contents::{Check, Contents, describe, flaky_note};
use crate::error::Error;
use crate::run::ResultView;
use crate::state::Status;

struct Suite {
    name: String,
    seconds: f64,
    cases: Vec<Case>,
    output: String,
    is_flaky: bool,
}

struct Case {
    name: String,
    /// A case that did not pass has the name of the element that says why, and that element's text.
    problem: Option<(&'static str, String)>,
}

pub(super) fn render(contents: &Contents<'_>, results: &[ResultView]) -> io::Result<String> {
    let unparsed = contents
        .parse_failures
        .iter()
        .map(|error| Suite::of_error(error.file.as_deref().unwrap_or_default(), describe(error)));
    // A run that did not finish must not look green to a CI system, whatever its requests did.
    let unfinished = match contents.status {
        Status::Running => Some("the run has not ended".to_owned()),
        Status::Cancelled => Some("the run was cancelled".to_owned()),
        _ => contents.error.as_ref().map(describe),
    };
    let unfinished = unfinished.map(|cause| Suite::of_error(contents.name, cause));
    let suites: Vec<_> = results.iter().map(Suite::of).chain(unparsed).chain(unfinished).collect();

    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let totals =
        attributes(contents.name, contents.summary.duration_ms / 1000.0, suites.iter().flat_map(|suite| &suite.cases));
    writer
        .create_element("testsuites")
        .with_attributes(totals.iter().map(|(name, value)| (*name, value.as_str())))
        .write_inner_content(|writer| suites.iter().try_for_each(|suite| suite.write(writer, contents)))?;
    String::from_utf8(writer.into_inner()).map_err(io::Error::other)
}

/// Writes a suite's `properties`, which name the environment and mark a request that passed only on a retry.
pub(super) fn write_properties(
    writer: &mut Writer<Vec<u8>>,
    environment: Option<&str>,
    is_flaky: bool,
) -> io::Result<()> {
    let mut properties = Vec::from_iter(environment.map(|name| ("environment", xml_safe(name))));
    if is_flaky {
        properties.push(("flaky", "true".to_owned()));
    }
    if properties.is_empty() {
        return Ok(());
    }
    writer.create_element("properties").write_inner_content(|writer| {
        for (name, value) in &properties {
            writer.create_element("property").with_attributes([("name", *name), ("value", value)]).write_empty()?;
        }
        Ok(())
    })?;
    Ok(())
}

impl Suite {
    fn of(result: &ResultView) -> Self {
        let checks = Check::all_of(result).into_iter().map(|Check { name, failure, place }| Case {
            name,
            problem: failure.map(|failure| ("failure", format!("{failure}\n{place}"))),
        });
        let mut cases: Vec<_> = checks.collect();
        let problem = match result.status {
            Status::Skipped | Status::Cancelled => {
                Some(("skipped", "the request was not sent, or not waited for".to_owned()))
            }
            _ => result.error.as_ref().map(|error: &Error| ("error", describe(error))),
        };
        if problem.is_some() || cases.is_empty() {
            cases.push(Case { name: result.name.clone(), problem });
        }
        let status = result.response.as_ref().map(|response| format!(" -> {}", response.status)).unwrap_or_default();
        let exchange = result.request.iter().map(|request| format!("{} {}{status}", request.method, request.url));
        let notes = result.warnings.iter().map(|warning| format!("warning: {warning}"));
        let output: Vec<_> = exchange
            .chain(flaky_note(result))
            .chain(notes)
            .chain(result.logs.iter().map(|line| line.message.clone()))
            .collect();
        let iteration = result.iteration.map(|iteration| format!(" (iteration {iteration})")).unwrap_or_default();
        Self {
            name: format!("{}{iteration}", result.item_pathname),
            seconds: result.duration_ms / 1000.0,
            cases,
            output: output.join("\n"),
            is_flaky: result.flaky,
        }
    }

    fn of_error(name: &str, cause: String) -> Self {
        let case = Case { name: name.to_owned(), problem: Some(("error", cause)) };
        Self { name: name.to_owned(), seconds: 0.0, cases: vec![case], output: String::new(), is_flaky: false }
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>, contents: &Contents<'_>) -> io::Result<()> {
        let totals = attributes(&self.name, self.seconds, self.cases.iter());
        let element = writer
            .create_element("testsuite")
            .with_attributes(totals.iter().map(|(name, value)| (*name, value.as_str())));
        let element = element.with_attribute(("timestamp", contents.started_at.trim_end_matches('Z')));
        element.write_inner_content(|writer| {
            write_properties(writer, contents.environment, self.is_flaky)?;
            self.cases.iter().try_for_each(|case| self.write_case(case, writer))?;
            if !self.output.is_empty() {
                writer.create_element("system-out").write_text_content(BytesText::new(&xml_safe(&self.output)))?;
            }
            Ok(())
        })?;
        Ok(())
    }

    fn write_case(&self, case: &Case, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let time = format!("{:.3}", self.seconds / self.cases.len() as f64);
        let (name, class) = (xml_safe(&case.name), xml_safe(&self.name));
        let element = writer.create_element("testcase").with_attributes([
            ("name", &*name),
            ("classname", &class),
            ("time", &time),
        ]);
        let Some((kind, text)) = &case.problem else { return element.write_empty().map(drop) };
        let text = xml_safe(text);
        element.write_inner_content(|writer| {
            let problem =
                writer.create_element(*kind).with_attribute(("message", text.lines().next().unwrap_or_default()));
            problem.write_text_content(BytesText::new(&text)).map(drop)
        })?;
        Ok(())
    }
}

fn attributes<'a>(
    name: &str,
    seconds: f64,
    cases: impl Iterator<Item = &'a Case> + Clone,
) -> [(&'static str, String); 6] {
    let count = |kind| {
        cases.clone().filter(|case| case.problem.as_ref().is_some_and(|(its, _)| *its == kind)).count().to_string()
    };
    [
        ("name", xml_safe(name)),
        ("tests", cases.clone().count().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", format!("{seconds:.3}")),
    ]
}

/// Replaces the control characters that XML 1.0 cannot hold, even when they are escaped.
pub(super) fn xml_safe(text: &str) -> String {
    text.replace(
        |each| matches!(each, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
