//! The parts of a run's summary that show how reliable its requests were: over iterations, and over retries.

use super::lines::{BOLD, DIM, GREEN, Lines, PLAIN, RED, YELLOW, duration, title};
use crate::model::shortened;
use crate::run::{BodyWindow, RequestStats, RunView};

const MAX_ROWS: usize = 50;
const MAX_MESSAGE_BYTES: usize = 200;

/// Adds a table of each request's pass rate and response times, if the run has several iterations.
pub fn add_iterations(lines: &mut Lines, run: &RunView) {
    let mut stats = run.stats();
    stats.retain(|request| request.runs > 0);
    if stats.is_empty() {
        return;
    }
    if stats.len() > MAX_ROWS {
        // The rows that are left out should be those without failures.
        stats.sort_by_key(|request| request.passed == request.runs);
    }
    lines.add_gap();
    lines.add(0, &[(BOLD, &format!("{:>11} {:>8} {:>8} {:>8}  Request", "Passed", "p50", "p95", "Slowest"))]);
    for RequestStats { item_pathname, runs, passed, times, .. } in stats.iter().take(MAX_ROWS) {
        let rate = format!("{:>11}", format!("{passed}/{runs}"));
        let [p50, p95, max] = match times {
            Some(times) => [times.p50_ms, times.p95_ms, times.max_ms].map(duration),
            None => ["-"; 3].map(str::to_owned),
        };
        let rest = format!("{p50:>8} {p95:>8} {max:>8}  {}", title(item_pathname, None));
        lines.add(0, &[(if passed == runs { GREEN } else { RED }, &rate), (PLAIN, &rest)]);
    }
    lines.add_omitted(stats.len(), MAX_ROWS);
}

/// Lists the requests that passed only on a retry, each with the reason why it had failed.
pub fn add_flaky(lines: &mut Lines, run: &RunView) {
    let flaky = run.flaky();
    if flaky.is_empty() {
        return;
    }
    lines.add_gap();
    lines.add(0, &[(BOLD, "Flaky: passed only on a retry")]);
    for request in flaky.iter().take(MAX_ROWS) {
        let failure = run.result(request.index, BodyWindow::first(0)).earlier_failure.unwrap_or_default();
        let failure = shortened(failure.lines().next().unwrap_or_default().to_owned(), MAX_MESSAGE_BYTES);
        let name = title(&request.item_pathname, request.iteration);
        lines.add(0, &[(YELLOW, "!"), (PLAIN, &name), (DIM, &format!("({failure})"))]);
    }
    lines.add_omitted(flaky.len(), MAX_ROWS);
}
