//! Renders the HTML report, which has no scripts and fetches nothing. The templates escape every value.
//!
//! Each result is rendered once with `entry.html`. `page.html` then places it, by its index, in one of its groups.

mod chart;
mod entry;
mod groups;

use minijinja::value::{Serde, Value};
use minijinja::{Environment, context};

use self::chart::Chart;
use self::entry::Entry;
use self::groups::{CauseGroup, RequestGroup};
use super::contents::{Contents, describe};
use crate::run::{ResultView, RunView};

/// `results` are the run's results in their order, with the bodies that the page should show.
pub(super) fn render(run: &RunView, results: &[ResultView]) -> Result<String, minijinja::Error> {
    let contents = Contents::new(run);
    // The `.html` extension of a template's name is what turns escaping on.
    let templates = Environment::new();
    let entry_template = templates.template_from_named_str("entry.html", include_str!("entry.html"))?;
    let mut entries = Vec::new();
    for (index, result) in results.iter().enumerate() {
        let html = entry_template.render(context! { entry => Serde(Entry::of(index, result)) })?;
        entries.push(Value::from_safe_string(html));
    }

    let faults: Vec<_> = contents.error.iter().chain(contents.parse_failures).map(describe).collect();
    let (mut flaky, others): (Vec<_>, Vec<_>) = (0..results.len())
        .filter(|index| !results[*index].status.is_failure())
        .partition(|index| results[*index].flaky);
    flaky.sort_by_key(|index| &results[*index].item_pathname);
    let page = context! {
        name => contents.name,
        run_id => contents.run_id,
        environment => Serde(contents.environment),
        started_at => contents.started_at.as_str(),
        status => Serde(contents.status),
        summary => Serde(contents.summary),
        warnings => Serde(&contents.warnings),
        coverage => Serde(&contents.coverage),
        operations => Serde(contents.coverage.as_ref().map(|coverage| &coverage.rows)),
        faults => Serde(faults),
        chart => Serde(Chart::of(results)),
        causes => Serde(CauseGroup::all(run.causes())),
        requests => Serde(RequestGroup::all(&contents.stats, results)),
        flaky => Serde(flaky),
        others => Serde(others),
        entries => Value::from(entries),
    };
    templates.render_named_str("page.html", include_str!("page.html"), page)
}
