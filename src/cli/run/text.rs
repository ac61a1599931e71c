//! Writes a run's results and its summary as styled text for a person.

use serde_json::{Map, Value};

use super::lines::{BOLD, DIM, GREEN, Lines, PLAIN, RED, YELLOW, duration, title};
use super::reliability;
use crate::cli::output::counted;
use crate::cli::project::Project;
use crate::error::Error;
use crate::model::json::to_text;
use crate::model::{TestResult, Verdict, shortened};
use crate::run::{BodyView, BodyWindow, Coverage, ResultView, RunView, Shard};
use crate::state::{Detail, Status, StopCause, Summary};

const FAILURE_BODY_BYTES: usize = 600;
const VERBOSE_BODY_BYTES: usize = 10 << 10;
/// A URL or a message is cut to this length, unless the output is verbose.
const MAX_TEXT_BYTES: usize = 600;
const MAX_REPEATED_FAILURES: usize = 50;

#[derive(Clone)]
pub struct Formatter {
    pub project: Project,
    pub is_verbose: bool,
}

/// A failed assertion or test, a response's violations, or an error.
struct Problem<'a> {
    /// The assertion or the test's description. An error has no title.
    title: Option<String>,
    message: String,
    /// These are a response's violations after the first.
    more: Vec<String>,
    place: Option<String>,
    hint: Option<&'a str>,
}

impl Formatter {
    /// Returns how much of a result's bodies [`Self::request`] shows.
    pub fn window(&self, status: Status) -> BodyWindow {
        BodyWindow::first(match status {
            _ if self.is_verbose => VERBOSE_BODY_BYTES,
            Status::Failed | Status::Error => FAILURE_BODY_BYTES,
            _ => 0,
        })
    }

    pub fn request(&self, result: &ResultView) -> String {
        let mut lines = Lines::default();
        let (style, mark) = match result.status {
            Status::Passed => (GREEN, "✓"),
            Status::Failed | Status::Error => (RED, "✗"),
            _ => (YELLOW, "-"),
        };
        let name = title(&result.item_pathname, result.iteration);
        lines.add(0, &[(style, mark), (PLAIN, &name), (DIM, &format!("({})", facts(result).join(", ")))]);
        for log in &result.logs {
            lines.add_text(4, DIM, &format!("{}: {}", log.level, log.message));
        }
        if self.is_verbose {
            for (title, _) in checks(result).filter(|(_, verdict)| *verdict == Verdict::Pass) {
                lines.add(4, &[(GREEN, "✓"), (DIM, &title)]);
            }
        }
        for problem in self.problems(result) {
            self.add_problem(&mut lines, 4, &problem);
        }
        for warning in &result.warnings {
            lines.add(4, &[(YELLOW, "warning:"), (PLAIN, warning)]);
        }
        if self.is_verbose || result.status.is_failure() {
            self.add_exchange(&mut lines, result);
        }
        lines.0
    }

    /// Repeats the failures in brief, and gives the counts and the verdict.
    pub fn summary(&self, run: &RunView, shard: Option<Shard>) -> String {
        let mut lines = Lines::default();
        let (status, summary, error) = (run.info().status, run.info().summary(), run.error());
        if let (Some(shard), Status::Skipped, 0) = (shard, status, summary.total) {
            let (part, count) = (shard.index + 1, shard.count);
            lines.add(0, &[(PLAIN, &format!("Shard {part}/{count} is empty: the other shards run all the requests."))]);
            return lines.0;
        }
        reliability::add_iterations(&mut lines, run);
        reliability::add_flaky(&mut lines, run);
        self.add_failures(&mut lines, run, summary.failed + summary.errors);
        for error in run.parse_failures().iter().chain(&error) {
            lines.add_gap();
            self.add_problem(&mut lines, 0, &self.problem_of(error));
        }
        lines.add_gap();
        if let Some(environment) = &run.info().subject.environment {
            lines.add(0, &[(PLAIN, "Environment:"), (BOLD, environment)]);
        }
        add_counts(&mut lines, &summary);
        if let Some(Coverage { operations, statuses, .. }) = run.coverage() {
            for (counts, noun) in [(operations, "operations"), (statuses, "statuses")] {
                lines.add(0, &[(PLAIN, &format!("{} of {} {noun} covered", counts.covered, counts.total))]);
            }
        }

        let (style, verdict) = match status {
            Status::Passed => (GREEN, "PASSED"),
            Status::Cancelled => (YELLOW, "INTERRUPTED"),
            Status::Skipped => (YELLOW, "SKIPPED"),
            _ => (RED, "FAILED"),
        };
        let last = run.result_count().checked_sub(1).map(|index| run.result(index, BodyWindow::first(0)));
        let cause = match last.and_then(|result| result.stop_cause) {
            Some(StopCause::Bail) => "; --bail skipped the rest",
            Some(StopCause::Script) => "; a script stopped the run",
            _ => "",
        };
        lines.add(0, &[(style.bold(), verdict), (PLAIN, &format!("in {}{cause}", duration(summary.duration_ms)))]);
        if summary.total == 0 { lines.0.trim_start().to_owned() } else { lines.0 }
    }

    fn add_failures(&self, lines: &mut Lines, run: &RunView, count: usize) {
        if count == 0 {
            return;
        }
        lines.add_gap();
        lines.add(0, &[(BOLD, "Failures")]);
        for index in run.indexes(Detail::Failures).into_iter().take(count.min(MAX_REPEATED_FAILURES)) {
            let result = run.result(index, BodyWindow::first(0));
            lines.add(0, &[(RED, "✗"), (PLAIN, &title(&result.item_pathname, result.iteration))]);
            for Problem { title, message, place, .. } in self.problems(&result) {
                let message = self.shortened(message.lines().next().unwrap_or_default());
                let title = title.map(|title| format!("{title}:")).unwrap_or_default();
                let place = place.map(|place| format!("({place})")).unwrap_or_default();
                lines.add(4, &[(PLAIN, &title), (RED, &message), (DIM, &place)]);
            }
        }
        lines.add_omitted(count, MAX_REPEATED_FAILURES);
    }

    fn problems<'a>(&self, result: &'a ResultView) -> Vec<Problem<'a>> {
        let mut problems = Vec::from_iter(result.error.iter().map(|error| self.problem_of(error)));
        let failed_check = |title, error: &'a Option<String>, file, line| {
            let message = error.as_deref().unwrap_or("failed").to_owned();
            Problem { title: Some(title), message, more: Vec::new(), place: self.place(file, line), hint: None }
        };
        for each in result.assertions.iter().filter(|assertion| assertion.status == Verdict::Fail) {
            problems.push(failed_check(format!("{} {}", each.name, each.value), &each.error, &each.file, each.line));
        }
        for TestResult { description, status, error, file, line, .. } in &result.tests {
            if *status == Verdict::Fail {
                problems.push(failed_check(description.clone(), error, file, *line));
            }
        }
        if let Some(contract) = &result.contract
            && let [first, more @ ..] = &contract.lines()[..]
        {
            let (message, more) = (first.clone(), more.to_vec());
            problems.push(Problem { title: Some(contract.title()), message, more, place: None, hint: None });
        }
        problems
    }

    fn problem_of<'a>(&self, error: &'a Error) -> Problem<'a> {
        Problem {
            title: None,
            message: error.message.clone(),
            more: Vec::new(),
            place: self.place(&error.file, error.line),
            hint: error.hint.as_deref(),
        }
    }

    fn place(&self, file: &Option<String>, line: Option<u32>) -> Option<String> {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        Some(self.project.shown(file.as_deref()?) + &line)
    }

    fn add_problem(&self, lines: &mut Lines, indent: usize, problem: &Problem<'_>) {
        let message = self.shortened(&problem.message);
        match &problem.title {
            Some(title) => {
                lines.add(indent, &[(RED, "✗"), (PLAIN, title)]);
                lines.add_text(indent + 2, RED, &message);
            }
            None => lines.add_text(indent, RED, &format!("✗ {message}")),
        }
        for line in &problem.more {
            lines.add(indent + 2, &[(RED, &self.shortened(line))]);
        }
        if let Some(place) = &problem.place {
            lines.add(indent + 2, &[(DIM, "at"), (PLAIN, place)]);
        }
        if let Some(hint) = problem.hint {
            lines.add(indent + 2, &[(DIM, "hint:"), (PLAIN, hint)]);
        }
    }

    /// Adds the URL and the start of the response. Verbose output has the headers and the request's body too.
    fn add_exchange(&self, lines: &mut Lines, result: &ResultView) {
        if let Some(request) = &result.request {
            lines.add(4, &[(DIM, ">"), (PLAIN, &request.method), (PLAIN, &self.shortened(&request.url))]);
            if self.is_verbose {
                add_headers(lines, ">", &request.headers);
                add_body(lines, ">", &request.body);
            }
        }
        if let Some(response) = &result.response {
            if self.is_verbose {
                lines.add(4, &[(DIM, "<"), (PLAIN, &response.status.to_string()), (PLAIN, &response.status_text)]);
                add_headers(lines, "<", &response.headers);
            }
            add_body(lines, "<", &response.body);
        }
    }

    fn shortened(&self, text: &str) -> String {
        if self.is_verbose { text.to_owned() } else { shortened(text.to_owned(), MAX_TEXT_BYTES) }
    }
}

/// Writes a warning about the run as a whole.
pub fn warning(warning: &str) -> String {
    let mut lines = Lines::default();
    lines.add(0, &[(YELLOW, "warning:"), (PLAIN, warning)]);
    lines.0
}

fn facts(result: &ResultView) -> Vec<String> {
    let mut facts = match (&result.response, result.status) {
        (Some(response), _) => {
            let status = format!("{} {}", response.status, response.status_text);
            vec![status.trim_end().to_owned(), duration(response.duration_ms)]
        }
        (None, Status::Cancelled) => vec!["interrupted".to_owned()],
        (None, Status::Skipped | Status::Failed) => vec!["skipped by a script".to_owned()],
        (None, _) if result.request.is_none() => vec!["not sent".to_owned()],
        (None, _) => vec!["no response".to_owned(), duration(result.duration_ms)],
    };
    let total = checks(result).count();
    if total > 0 {
        facts.push(format!(
            "{}/{total} passed",
            checks(result).filter(|(_, verdict)| *verdict == Verdict::Pass).count()
        ));
    }
    if let Some(attempts @ 2..) = result.attempts {
        facts.push(format!("{attempts} attempts"));
    }
    facts
}

/// Returns the title and the verdict of each assertion and test, and of the check against the description.
fn checks(result: &ResultView) -> impl Iterator<Item = (String, Verdict)> {
    let assertions = result.assertions.iter().map(|each| (format!("{} {}", each.name, each.value), each.status));
    let tests = result.tests.iter().map(|test| (test.description.clone(), test.status));
    assertions.chain(tests).chain(result.contract.iter().map(|contract| (contract.title(), contract.verdict())))
}

fn add_headers(lines: &mut Lines, direction: &str, headers: &Map<String, Value>) {
    for (name, value) in headers {
        for each in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            lines.add(4, &[(DIM, &format!("{direction} {name}: {}", to_text(each)))]);
        }
    }
}

fn add_body(lines: &mut Lines, direction: &str, body: &BodyView) {
    if body.body_encoding.is_some() {
        return lines.add(4, &[(DIM, direction), (DIM, "(a binary body)")]);
    }
    let text = format!("{}{}", to_text(&body.body).trim_end(), if body.truncated { "…" } else { "" });
    for line in text.lines() {
        lines.add(4, &[(DIM, direction), (DIM, line)]);
    }
}

fn add_counts(lines: &mut Lines, summary: &Summary) {
    let contract = summary.contract.unwrap_or_default();
    for (noun, passed, failed, skipped) in [
        ("request", summary.passed, summary.failed + summary.errors, summary.skipped),
        ("assertion", summary.assertions.passed, summary.assertions.failed, 0),
        ("test", summary.tests.passed, summary.tests.failed, 0),
        ("contract check", contract.checked - contract.violated, contract.violated, 0),
    ] {
        let counts = [(passed, "passed"), (failed, "failed"), (skipped, "skipped")];
        let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}"));
        let counts = Vec::from_iter(counts).join(", ");
        if !counts.is_empty() {
            lines.add(0, &[(PLAIN, &format!("{}: {counts}", counted(passed + failed + skipped, noun)))]);
        }
    }
    let unchecked = (summary.passed + summary.failed).saturating_sub(contract.checked);
    if summary.contract.is_some() && unchecked > 0 {
        lines.add(0, &[(YELLOW, &format!("{} not checked against the description", counted(unchecked, "request")))]);
    }
}
