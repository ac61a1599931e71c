//! Computes the bars of the chart of response times.

use serde::Serialize;

use crate::run::{ResponseTimes, ResultView};

/// With more bars than this, each would be too thin to see on a phone.
const MAX_BARS: usize = 100;

#[derive(Serialize)]
pub struct Chart {
    bars: Vec<Bar>,
    responses: usize,
    responses_per_bar: usize,
    times: ResponseTimes,
}

/// A bar stands for consecutive responses. It shows the slowest, and links to the first that failed.
#[derive(Serialize)]
struct Bar {
    index: usize,
    percent: f64,
    is_failed: bool,
    /// The slowest passed and another failed, which is marked below the bar so that it does not seem to be the slow one.
    hides_failure: bool,
    label: String,
}

struct Timed<'a> {
    index: usize,
    result: &'a ResultView,
    duration_ms: f64,
}

impl Chart {
    /// Returns `None` if no response came.
    pub fn of(results: &[ResultView]) -> Option<Self> {
        let timed = Vec::from_iter(results.iter().enumerate().filter_map(|(index, result)| {
            Some(Timed { index, result, duration_ms: result.response.as_ref()?.duration_ms })
        }));
        let times = ResponseTimes::of(timed.iter().map(|each| each.duration_ms).collect())?;
        let responses_per_bar = timed.len().div_ceil(MAX_BARS);
        let bars = timed.chunks(responses_per_bar).filter_map(|group| Bar::of(group, times.max_ms)).collect();
        Some(Self { bars, responses: timed.len(), responses_per_bar, times })
    }
}

impl Bar {
    fn of(group: &[Timed<'_>], max_ms: f64) -> Option<Self> {
        let slowest = group.iter().max_by(|a, b| a.duration_ms.total_cmp(&b.duration_ms))?;
        let first_failure = group.iter().find(|each| each.result.status.is_failure());
        let (shown, is_failed) = (first_failure.unwrap_or(slowest), slowest.result.status.is_failure());
        Some(Self {
            index: shown.index,
            percent: (slowest.duration_ms / max_ms.max(f64::MIN_POSITIVE) * 1000.0).round() / 10.0,
            is_failed,
            hides_failure: first_failure.is_some() && !is_failed,
            label: format!("{}: {:.1} ms", shown.result.name, shown.duration_ms),
        })
    }
}
