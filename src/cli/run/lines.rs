//! Builds the styled lines that a run prints.

use anstyle::{AnsiColor, Style};

use crate::cli::output::printable;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Collects lines. Every text goes through [`printable`], so only these styles reach the terminal.
#[derive(Default)]
pub struct Lines(pub String);

impl Lines {
    /// Adds one line of the parts that are not empty, with a space between them.
    pub fn add(&mut self, indent: usize, parts: &[(Style, &str)]) {
        let parts = parts.iter().filter(|(_, text)| !text.is_empty());
        let parts = Vec::from_iter(parts.map(|(style, text)| format!("{style}{}{style:#}", printable(text))));
        self.0 += &format!("{:indent$}{}\n", "", parts.join(" "));
    }

    /// Adds text that may have several lines. Each later line begins with a bar, so that a CI system cannot take a
    /// server's text for one of its own commands.
    pub fn add_text(&mut self, indent: usize, style: Style, text: &str) {
        for (index, line) in text.lines().enumerate() {
            self.add(indent, &[(DIM, if index == 0 { "" } else { "|" }), (style, line)]);
        }
    }

    /// Says how many entries of a list were left out, if it has more than `most`.
    pub fn add_omitted(&mut self, count: usize, most: usize) {
        if count > most {
            self.add(0, &[(PLAIN, &format!("… and {} more", count - most))]);
        }
    }

    pub fn add_gap(&mut self) {
        self.0.push('\n');
    }
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.1} s", milliseconds / 1000.0),
    }
}

/// Returns the request's path without its extension, and its iteration counted from 1.
pub fn title(item_pathname: &str, iteration: Option<usize>) -> String {
    let path = item_pathname.rsplit_once('.').map_or(item_pathname, |(stem, _)| stem);
    match iteration {
        Some(index) => format!("{path} #{}", index + 1),
        None => path.to_owned(),
    }
}
