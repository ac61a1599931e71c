//! The JUnit report: a suite for each request that was run, and a case for each of its assertions and tests.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::shape::{Check, Outcome, RequestReport, SkipReason, without_extension};
use crate::model::Verdict;
use crate::report::contents::describe;
use crate::report::junit::{write_properties, xml_safe};
use crate::run::RunView;
use crate::state::Status;

/// A request that has an error gets one case of this name.
const ERROR_CASE: &str = "Test suite has no errors";

#[derive(Default)]
struct Suite<'a> {
    name: &'a str,
    file: &'a str,
    seconds: f64,
    cases: Vec<Case>,
    skip_message: Option<&'static str>,
    is_flaky: bool,
}

struct Case {
    name: String,
    problem: Option<Problem>,
}

struct Problem {
    /// The element is `failure` or `error`.
    element: &'static str,
    message: String,
    details: String,
}

pub fn render(run: &RunView, results: Vec<RequestReport>) -> io::Result<Vec<u8>> {
    let mut suites = Vec::from_iter(results.iter().map(Suite::of));
    // A run that broke off must not look green to a CI system, whatever its requests did.
    let broken_off = match run.error() {
        Some(error) => Some(Case::error(&error.message, describe(&error))),
        None if run.info().status == Status::Cancelled => Some(Case::error("the run was interrupted", String::new())),
        None => None,
    };
    if let Some(case) = broken_off {
        suites.push(Suite { name: &run.info().subject.name, cases: vec![case], ..Suite::default() });
    }

    let timestamp = format!("{:.3}", run.info().started_at());
    let environment = run.info().subject.environment.as_deref();
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").write_inner_content(|writer| {
        suites.iter().try_for_each(|suite| suite.write(writer, timestamp.trim_end_matches('Z'), environment))
    })?;
    Ok(writer.into_inner())
}

impl<'a> Suite<'a> {
    fn of(result: &'a RequestReport) -> Self {
        let assertions = result.assertion_results.iter();
        let assertions = assertions.map(|each| Case::of(format!("{} {}", each.lhs_expr, each.rhs_expr), &each.check));
        let tests = result.tests().map(|test| Case::of(test.description.clone(), &test.check));
        let cases = match &result.error {
            Some(message) => vec![Case::error(message, result.explanation.clone())],
            None => assertions.chain(tests).collect(),
        };
        let skip_message = match (result.status, result.skip_reason) {
            (Outcome::Skipped, Some(SkipReason::Bail)) => Some("Request skipped due to bail"),
            (Outcome::Skipped, _) => Some("Request Skipped"),
            _ => None,
        };
        Self {
            name: &result.name,
            file: &result.test.filename,
            seconds: result.run_duration,
            cases,
            skip_message,
            is_flaky: result.flaky,
        }
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>, timestamp: &str, environment: Option<&str>) -> io::Result<()> {
        let problems = self.cases.iter().filter_map(|case| case.problem.as_ref());
        let count = |element| problems.clone().filter(|problem| problem.element == element).count().to_string();
        let attributes = [
            ("name", xml_safe(self.name)),
            ("file", xml_safe(self.file)),
            ("errors", count("error")),
            ("failures", count("failure")),
            ("skipped", self.skip_message.iter().count().to_string()),
            ("tests", self.cases.len().to_string()),
            ("timestamp", timestamp.to_owned()),
            ("time", format!("{:.3}", self.seconds)),
        ];
        let suite = writer.create_element("testsuite");
        let suite = suite.with_attributes(attributes.iter().map(|(name, value)| (*name, value.as_str())));
        suite.write_inner_content(|writer| {
            write_properties(writer, environment, self.is_flaky)?;
            for case in &self.cases {
                self.write_case(case, writer)?;
            }
            if let Some(message) = self.skip_message {
                writer.create_element("skipped").with_attribute(("message", message)).write_empty()?;
            }
            Ok(())
        })?;
        Ok(())
    }

    fn write_case(&self, case: &Case, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let element = writer.create_element("testcase").with_attributes([
            ("name", xml_safe(&case.name).as_str()),
            ("status", if case.problem.is_some() { "fail" } else { "pass" }),
            ("classname", &xml_safe(without_extension(self.file))),
            ("time", &format!("{:.3}", self.seconds / self.cases.len() as f64)),
        ]);
        let Some(problem) = &case.problem else { return element.write_empty().map(drop) };
        element.write_inner_content(|writer| {
            let attributes = [("type", problem.element), ("message", &xml_safe(&problem.message))];
            let element = writer.create_element(problem.element).with_attributes(attributes);
            element.write_text_content(BytesText::new(&xml_safe(&problem.details))).map(drop)
        })?;
        Ok(())
    }
}

impl Case {
    fn of(name: String, check: &Check) -> Self {
        if check.status == Verdict::Pass {
            return Self { name, problem: None };
        }
        let message = check.error.clone().unwrap_or_default();
        let details = format!("{message}\n{}", check.location).trim().to_owned();
        Self { name, problem: Some(Problem { element: "failure", message, details }) }
    }

    fn error(message: &str, details: String) -> Self {
        let problem = Problem { element: "error", message: message.to_owned(), details };
        Self { name: ERROR_CASE.to_owned(), problem: Some(problem) }
    }
}
