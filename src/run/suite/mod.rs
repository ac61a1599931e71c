//! Executes a run: its requests, its iterations, and the lanes in which they take turns. A single request is a suite
//! of one.

mod control;
mod csv;
mod lane;
mod plan;
mod rows;
mod selection;

pub use self::plan::Plan;
pub use self::rows::{merge_rows, rows_from_csv, rows_from_json, rows_of_data_file};
pub use self::selection::Selection;
