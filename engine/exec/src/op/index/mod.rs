//! Reaching a table's rows through an ordered index: what the index scan and the index join share.

mod build;
mod fetch;
pub(crate) mod scan;
mod search;
mod walk;

use std::cell::OnceCell;
use std::sync::Arc;

use planlab_plan::{self as plan, Column, ColumnSet, Error, Result, ScanColumn};
use planlab_storage::{IndexPart, Table};

use crate::batch::{Batch, Picks, compose};
use crate::collect::Held;
use crate::compile::Compiler;
use crate::expr::Conditions;
use crate::meter::Account;
use fetch::fetch;
pub(crate) use search::KeyColumn;
pub(crate) use walk::Walk;

/// A Scan and one of its table's access paths.
pub(crate) struct Access {
    table: Arc<Table>,
    /// Positions in the table, like `tested` and `others`.
    key: Vec<usize>,
    /// What the conditions read is fetched first, and the rest only for the rows that pass.
    tested: Vec<usize>,
    others: Vec<usize>,
    conditions: Conditions,
    /// Opened on first use, and then held until the query ends.
    parts: OnceCell<Vec<IndexPart>>,
}

/// The rows that pass a scan's conditions, of those that an index named.
pub(crate) struct Fetched<'a> {
    pub rows: Batch,
    /// Which they are. None if all passed.
    pub passed: Option<Picks>,
    _held: [Held<'a>; 2],
}

impl Access {
    /// Also gives the columns that it fetches.
    pub fn new(
        compiler: &Compiler,
        scan: &plan::Scan,
        path: usize,
        wanted: &ColumnSet,
    ) -> Result<(Access, Vec<Column>)> {
        let path =
            scan.table.access_paths().nth(path).ok_or_else(|| Error::internal("a scan lacks its index"))?;
        let (tested, mut others) = super::scan::tested_and_others(scan);
        others.retain(|read| wanted.contains(&read.column));
        let columns: Vec<Column> = tested.iter().chain(&others).map(|read| read.column.clone()).collect();
        let positions = |reads: &[&ScanColumn]| reads.iter().map(|read| read.index).collect();
        let access = Access {
            table: compiler.table(scan)?,
            key: path.columns.to_vec(),
            conditions: compiler.conditions(&scan.filter, &columns[..tested.len()])?,
            tested: positions(&tested),
            others: positions(&others),
            parts: OnceCell::new(),
        };
        Ok((access, columns))
    }

    pub fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    pub async fn parts(&self, account: Account<'_>) -> Result<&[IndexPart]> {
        if let Some(parts) = self.parts.get() {
            return Ok(parts);
        }
        let parts = build::open(&self.table, &self.key, account).await?;
        Ok(self.parts.get_or_init(|| parts))
    }

    /// Takes the numbers of some rows of the table, in any order and with repeats.
    pub async fn fetch<'a>(&self, rows: &[u32], account: Account<'a>) -> Result<Fetched<'a>> {
        let tested = fetch(&self.table, &self.tested, rows, account).await?;
        let passed = self.conditions.select(&tested.rows, account)?;
        let kept = passed.as_ref().map(|passed| compose(rows, passed));
        let others = fetch(&self.table, &self.others, kept.as_deref().unwrap_or(rows), account).await?;
        let rows = tested.rows.keep(passed.as_ref()).beside(others.rows.clone());
        Ok(Fetched { rows, passed, _held: [tested, others] })
    }
}
