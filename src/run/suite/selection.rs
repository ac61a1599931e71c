//! Chooses the requests and the rows of data of a run.

use indexmap::IndexSet;

use super::rows;
use crate::error::{Code, Error, Result};
use crate::javascript::has_tests;
use crate::model::limits::REQUESTS_PER_RUN;
use crate::run::inherit::Lineage;
use crate::run::options::{DataSource, Filter, Grouping, Schedule, Shard, SuiteOptions};
use crate::variables::Variables;
use crate::workspace::{Collection, Item, has_wanted_tags};

#[derive(Default)]
pub struct Selection {
    pub(super) items: Vec<Item>,
    /// The index and the row of each iteration to run. Without data, the rows are empty.
    pub(super) rows: Vec<(usize, Variables)>,
    /// This count includes the iterations of other shards.
    pub(super) total_iterations: usize,
    /// Requests were selected, but they all belong to other shards.
    pub(super) is_empty_shard: bool,
    pub(super) schedule: Schedule,
    pub(super) is_single_request: bool,
    /// No file holds the single request.
    pub(super) is_unsaved: bool,
    pub(super) parse_failures: Vec<Error>,
    pub(super) warnings: Vec<String>,
}

impl Selection {
    pub fn single(item: Item, is_unsaved: bool) -> Self {
        Self {
            items: vec![item],
            rows: vec![(0, Variables::new())],
            total_iterations: 1,
            is_single_request: true,
            is_unsaved,
            ..Self::default()
        }
    }

    /// Reads the requests and the data file. This function blocks.
    pub fn read(collection: &Collection, options: SuiteOptions) -> Result<Self> {
        let plan = collection.plan(&options.paths)?;
        let mut items = plan.items;
        items.retain(|item| passes(&options.filter, Lineage { collection, item }));
        let rows = match options.data {
            None => {
                let count = options.iterations.unwrap_or(1);
                check_size(items.len(), count)?;
                vec![Variables::new(); count]
            }
            Some(DataSource::Rows(rows)) => rows,
            Some(DataSource::File(path)) => rows::read(collection, &path)?,
        };
        check_size(items.len(), rows.len())?;

        let mut warnings = Vec::new();
        if let Some(count) = options.iterations.filter(|count| *count != rows.len()) {
            warnings.push(format!(
                "{count} iterations were asked for, but the number of rows of data decides: {}",
                rows.len()
            ));
        }
        let mut schedule = options.schedule;
        // A single lane needs no copy of the variables, and so can save them.
        if matches!(schedule.parallel, Some(Grouping::Iteration)) && rows.len() == 1 {
            schedule.parallel = None;
        }
        let mut selection = Self {
            items,
            total_iterations: rows.len(),
            rows: rows.into_iter().enumerate().collect(),
            schedule,
            parse_failures: plan.parse_failures,
            warnings,
            ..Self::default()
        };
        if let Some(shard) = options.shard
            && !selection.items.is_empty()
        {
            selection.keep_shard(shard);
        }
        Ok(selection)
    }

    /// Deals out the iterations if there are several. Otherwise it deals out the top-level folders, because a folder's
    /// requests often depend on each other.
    fn keep_shard(&mut self, shard: Shard) {
        if self.rows.len() > 1 {
            self.rows.retain(|(index, _)| index % shard.count == shard.index);
        } else {
            let mut folders = IndexSet::new();
            self.items.retain(|item| {
                let folder = item.pathname.split_once('/').map_or("", |(folder, _)| folder);
                folders.insert_full(folder.to_owned()).0 % shard.count == shard.index
            });
        }
        self.is_empty_shard = self.items.is_empty() || self.rows.is_empty();
    }
}

fn passes(filter: &Filter, lineage: Lineage<'_>) -> bool {
    has_wanted_tags(&lineage.tags(), &filter.tags, &filter.exclude_tags)
        && (!filter.tests_only || has_tests(lineage.spec()))
}

fn check_size(requests: usize, iterations: usize) -> Result<()> {
    if requests.max(1).saturating_mul(iterations) <= REQUESTS_PER_RUN {
        return Ok(());
    }
    let message =
        format!("{iterations} iterations of {requests} requests pass the limit of {REQUESTS_PER_RUN} in one run");
    Err(Error::new(Code::TooLarge, message).hint("run fewer at a time"))
}
