//! Statistics of Parquet columns, collected on several workers. The session works through the columns from the first,
//! and the helpers from the last. It never waits for them, and the findings are the same whoever makes them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use planlab_storage::{Depth, Table, pack_findings, unpack_findings};

use super::Pool;
use super::letters::{Kind, Task};
use super::shift::{Heard, Shift};
use crate::statistics::{Need, study};
use crate::tables::Entry;
use crate::task::{Clock, Monitor};

/// Helpers that study columns. Drop it to stop them.
pub(crate) struct Studies {
    shift: Shift,
    tables: Vec<Rc<Entry>>,
}

impl Studies {
    /// None unless there are columns to share.
    pub fn begin(pool: &Rc<Pool>, workers: usize, needs: &[Need], clock: Clock) -> Option<Studies> {
        // Those that get no column can load meanwhile.
        (1..workers).for_each(|helper| pool.enlist(helper, clock()));
        let (mut tables, mut columns) = (Vec::<Rc<Entry>>::new(), Vec::new());
        for Need { table, columns: needed } in needs.iter().filter(|need| need.table.shareable().is_some()) {
            let data = table.data.as_ref()?;
            let is_due =
                |own: &&(usize, Depth)| own.1 == Depth::Sample && data.findings(own.0, own.1).is_none();
            let before = columns.len();
            columns.extend(needed.iter().filter(is_due).map(|(column, _)| (table.def.id.0, *column)));
            tables.extend((columns.len() > before).then(|| table.clone()));
        }
        let helpers = workers.min(columns.len()).checked_sub(1).filter(|helpers| *helpers > 0)?;
        let task =
            |first| Task::Study(columns[1..].iter().rev().skip(first).step_by(helpers).copied().collect());
        let entries: Vec<&Entry> = tables.iter().map(|table| &**table).collect();
        let shift = Shift::begin(pool, &entries, (0..helpers).map(task).collect(), None, clock)?;
        Some(Studies { shift, tables })
    }

    /// Leaves what has been found since with the tables. What a helper fails at is simply left to the session.
    pub fn gather(&mut self) {
        while let Some(heard) = self.shift.hear() {
            if let Heard::Letter(letter) = heard
                && letter.kind == Kind::Findings
            {
                self.adopt(&letter.body);
            }
        }
    }

    fn adopt(&self, body: &[u8]) -> Option<()> {
        let (table, rest) = body.split_first_chunk()?;
        let (column, packed) = rest.split_first_chunk()?;
        let entry = self.tables.iter().find(|own| own.def.id.0 == u32::from_le_bytes(*table))?;
        let (data, column) = (entry.data.as_ref()?, u32::from_le_bytes(*column) as usize);
        data.keep_findings(column, Depth::Sample, unpack_findings(packed, data.columns().get(column)?.ty)?);
        Some(())
    }
}

/// A helper's part: each column with its table and that table's id. It leaves a letter's body for each in `found`.
pub(super) async fn study_all(columns: Vec<(u32, Arc<Table>, usize)>, found: Rc<RefCell<Vec<Vec<u8>>>>) {
    for (id, table, column) in columns {
        // A column that cannot be read has no findings to send.
        _ = study(&table, "", &[(column, Depth::Sample)], &Monitor::default(), true).await;
        if let Some(stats) = table.findings(column, Depth::Sample) {
            let packed = pack_findings(&stats, table.columns()[column].ty);
            found
                .borrow_mut()
                .push([&id.to_le_bytes()[..], &(column as u32).to_le_bytes(), &packed].concat());
        }
    }
}
