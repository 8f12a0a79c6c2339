//! A result's rows, fetched a page at a time and forgotten when far out of sight.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Cell, ResultInfo};

use crate::engine::Engine;

const PAGE_ROWS: u64 = 200;
const KEPT_PAGES: u64 = 8;

#[derive(Clone, Copy)]
pub struct Pages {
    pub result: StoredValue<Arc<ResultInfo>>,
    /// The worker that holds the result.
    generation: Option<u32>,
    /// A page that was asked for is empty until it arrives.
    pages: RwSignal<HashMap<u64, Vec<Vec<Cell>>>>,
    /// The engine no longer has the rows.
    pub lost: RwSignal<bool>,
}

impl Pages {
    pub fn new(result: Arc<ResultInfo>, generation: Option<u32>) -> Pages {
        Pages {
            result: StoredValue::new(result),
            generation,
            pages: RwSignal::default(),
            lost: RwSignal::default(),
        }
    }

    /// Some cells of a row, if it has arrived.
    pub fn cells(self, row: u64, columns: Range<usize>) -> Option<Vec<Cell>> {
        let (result, pages) = (self.result.get_value(), self.pages.read());
        let paged = || pages.get(&(row / PAGE_ROWS))?.get((row % PAGE_ROWS) as usize);
        let cells = usize::try_from(row).ok().and_then(|row| result.first_rows.get(row)).or_else(paged)?;
        cells.get(columns).map(<[Cell]>::to_vec)
    }

    pub fn fetch(self, engine: Engine, rows: Range<u64>) {
        let result = self.result.get_value();
        if rows.end <= result.first_rows.len() as u64 {
            return;
        }
        for page in rows.start / PAGE_ROWS..rows.end.div_ceil(PAGE_ROWS) {
            if self.pages.read_untracked().contains_key(&page) {
                continue;
            }
            // In another worker the same id would be another result.
            if self.generation != Some(engine.generation()) {
                return self.lost.set(true);
            }
            self.pages.update_untracked(|pages| {
                pages.retain(|other, _| other.abs_diff(page) <= KEPT_PAGES);
                pages.insert(page, Vec::new());
            });
            let id = result.id;
            spawn_local(async move {
                match engine.rows(id, page * PAGE_ROWS, PAGE_ROWS as u32).await {
                    Ok(rows) => _ = self.pages.try_update(|pages| pages.insert(page, rows)),
                    Err(_) => _ = self.lost.try_set(true),
                }
            });
        }
    }
}
