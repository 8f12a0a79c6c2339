//! A look at one column for its distinct count, common values and histogram. What it finds depends on the
//! table's rows alone, and stays with the table.

use std::sync::{Arc, Mutex};

use planlab_plan::{ColumnStats, Result, Source, Sources, Type};

use super::coverage::{FEW_ROWS, Window, spread, whole_piece};
use super::distinct::{Sketch, extrapolate};
use super::distribution::{Distribution, Seen};
use super::picking::{Picker, Tally};
use super::survey::Survey;
use crate::{ColumnReader, Share, Table, Vector};

/// The rows of [`ColumnStats::sample`].
const SAMPLE_ROWS: u64 = 1024;
/// How far off a distinct count from the smallest sketch, or from windows, may be.
const ROUGH_MARGIN: f64 = 0.06;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Bounded work, however large the table.
    Sample,
    AllRows,
}

impl Depth {
    /// The rows that make a histogram where there are too many values to count each, and the hashes of a sketch.
    fn size(self) -> usize {
        match self {
            Depth::Sample => 8 * 1024,
            Depth::AllRows => 32 * 1024,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Findings(Arc<Mutex<Vec<(usize, Depth, ColumnStats)>>>);

pub struct Study<'a> {
    table: &'a Table,
    column: usize,
    depth: Depth,
    /// Those after the next, last first. None if all rows are looked at.
    later: Option<Vec<Window>>,
    next: Option<Window>,
    reader: Option<(usize, ColumnReader<'a>)>,
    rows_seen: u64,
    rows_to_see: u64,
    /// None where the one that was made as the rows entered memory will do.
    survey: Option<Survey>,
    /// One for each window, unless all rows are looked at.
    sketches: Vec<Sketch>,
    tally: Option<Tally>,
    picked: Picker,
    sample: Picker,
}

impl Table {
    /// What a study has found, if one has ended.
    pub fn findings(&self, column: usize, depth: Depth) -> Option<ColumnStats> {
        let found = self.findings.0.lock().ok()?;
        found.iter().find(|own| (own.0, own.1) == (column, depth)).map(|(_, _, stats)| stats.clone())
    }

    pub fn keep_findings(&self, column: usize, depth: Depth, stats: ColumnStats) {
        if let Ok(mut found) = self.findings.0.lock()
            && found.iter().all(|own| (own.0, own.1) != (column, depth))
        {
            found.push((column, depth, stats));
        }
    }

    pub fn study(&self, column: usize, depth: Depth) -> Study<'_> {
        let is_in_places = depth == Depth::Sample && self.is_sampled_in_places();
        let mut later = is_in_places.then(|| spread(self).into_iter().rev().collect::<Vec<_>>());
        let rows_to_see =
            later.as_ref().map_or(self.rows(), |all| all.iter().map(|window| window.rows.len() as u64).sum());
        let may_count = !is_in_places && (depth == Depth::AllRows || rows_to_see <= FEW_ROWS);
        Study {
            table: self,
            column,
            depth,
            next: later.as_mut().map_or_else(|| whole_piece(self, 0, 0), Vec::pop),
            later,
            reader: None,
            rows_seen: 0,
            rows_to_see,
            survey: match depth {
                _ if is_in_places => Some(Survey::default()),
                Depth::Sample if !self.is_in_file() => None,
                _ => Some(Survey::keeping(2 * depth.size())),
            },
            sketches: Vec::new(),
            tally: (may_count && rows_to_see > depth.size() as u64).then(Tally::default),
            picked: Picker::new(rows_to_see, depth.size() as u64),
            sample: Picker::new(rows_to_see, SAMPLE_ROWS),
        }
    }
}

impl Study<'_> {
    /// Works for a few milliseconds, and tells whether there is more to do before [`Study::finish`].
    pub fn advance(&mut self) -> Result<bool> {
        let Some(window) = self.next.clone() else { return Ok(false) };
        let Some(piece) = self.read(&window)? else { return Ok(true) };
        let (vector, ty) = (piece.slice(window.rows.start, window.rows.len()), self.ty());
        if let Some(survey) = &mut self.survey {
            survey.add(&vector, ty);
            self.sketches.extend(self.later.is_some().then(|| survey.take_sketch()));
        }
        self.tally = self.tally.take().and_then(|tally| tally.add(&vector, ty));
        self.picked.add(&vector, ty);
        self.sample.add(&vector, ty);
        self.rows_seen += vector.len() as u64;
        self.next = match &mut self.later {
            Some(later) => later.pop(),
            None => whole_piece(self.table, window.group, window.piece + 1),
        };
        Ok(self.next.is_some())
    }

    pub fn fraction(&self) -> f64 {
        self.rows_seen as f64 / self.rows_to_see.max(1) as f64
    }

    /// Leaves its findings with the table. One that did not reach its end has found only what was known before.
    pub fn finish(self) {
        let (table, column, depth) = (self.table, self.column, self.depth);
        let stats = if self.next.is_none() { self.conclude() } else { table.columns[column].stats.clone() };
        table.keep_findings(column, depth, stats);
    }

    fn ty(&self) -> Type {
        self.table.columns[self.column].ty
    }

    fn read(&mut self, window: &Window) -> Result<Option<Vector>> {
        self.reader.take_if(|(group, _)| *group != window.group);
        let (_, reader) = self
            .reader
            .get_or_insert_with(|| (window.group, self.table.reader_aside(window.group, self.column)));
        let share = Share {
            read_ahead_bytes: if self.later.is_some() { 0 } else { 4 << 20 },
            page_bytes: if self.depth == Depth::Sample { 32 << 20 } else { 1 << 30 },
            may_cache: false,
        };
        reader.decode(&[window.wanted(self.table)], share)
    }

    fn conclude(self) -> ColumnStats {
        let (rows, ty, mut stats) = (self.table.rows(), self.ty(), self.counts_and_bounds());
        let present = rows.saturating_sub(stats.nulls.unwrap_or(0));
        let sampled = Source::Sample(self.rows_to_see.min(self.depth.size() as u64) as u32);
        let is_all_picked = self.later.is_none() && rows <= self.depth.size() as u64;
        stats.width = fixed_width(ty).or_else(|| self.picked.width());
        stats.sources.width = if is_all_picked || !ty.is_pooled() { Source::AllRows } else { sampled };

        let picked = self.picked.finish();
        let is_exact = self.tally.is_some() || (is_all_picked && picked.len() as u64 == rows);
        let each_once = || picked.iter().map(|value| (value.clone(), 1)).collect();
        let distribution = Distribution::new(self.tally.map_or_else(each_once, Tally::finish));
        let seen = match self.sketches.len() {
            _ if is_exact => Seen::All,
            windows if windows > 0 && distribution.is_clustered(&picked, windows) => Seen::Clusters(windows),
            _ => Seen::Scattered,
        };
        if is_exact {
            (stats.distinct, stats.sources.distinct) = (Some(distribution.distinct()), Source::AllRows);
        } else if let Some(estimate) = stats.distinct {
            // Where a sketch cannot tell the count from the most that it could be, that is the likelier one.
            let most = stats.possible_values().unwrap_or(u64::MAX).min(present);
            let margin = match stats.sources.distinct {
                Source::Metadata | Source::AllRows => 0.0,
                _ if most == present && distribution.has_repeats() => 0.0,
                _ => {
                    self.survey.as_ref().filter(|_| self.later.is_none()).map_or(ROUGH_MARGIN, Survey::margin)
                }
            };
            let count = if estimate as f64 >= most as f64 * (1.0 - margin) { most } else { estimate };
            stats.distinct = Some(count.max(distribution.distinct()));
        }
        distribution.describe(&mut stats, present as f64 / rows.max(1) as f64, seen);
        stats.sources.common = if is_exact { Source::AllRows } else { sampled };
        stats.sources.histogram = stats.sources.common;
        // A condition would pass all of a cluster or none of it.
        if !matches!(seen, Seen::Clusters(_)) {
            stats.sample = self.sample.shuffled().into();
        }
        stats
    }

    fn counts_and_bounds(&self) -> ColumnStats {
        let mut stats = self.table.columns[self.column].stats.clone();
        let Some(surveyed) = self.survey.as_ref().map(Survey::stats) else { return stats };
        if self.later.is_none() {
            return surveyed;
        }
        let share = self.rows_seen as f64 / self.table.rows().max(1) as f64;
        let source =
            |is_stated| if is_stated { Source::Metadata } else { Source::Sample(self.rows_seen as u32) };
        stats.sources = Sources {
            min: source(stats.min.is_some()),
            max: source(stats.max.is_some()),
            nulls: source(stats.nulls.is_some()),
            distinct: source(stats.distinct.is_some()),
            ..stats.sources
        };
        stats.is_ascending = surveyed.is_ascending;
        stats.min = stats.min.or(surveyed.min);
        stats.max = stats.max.or(surveyed.max);
        stats.nulls = stats.nulls.or(surveyed.nulls.map(|nulls| (nulls as f64 / share).round() as u64));
        stats.distinct = stats.distinct.or_else(|| Some(extrapolate(&self.sketches, share).round() as u64));
        stats
    }
}

fn fixed_width(ty: Type) -> Option<f64> {
    match ty {
        _ if ty.is_pooled() => None,
        Type::Boolean | Type::TinyInt => Some(1.0),
        Type::SmallInt => Some(2.0),
        Type::Integer | Type::Real | Type::Date => Some(4.0),
        Type::HugeInt | Type::Interval => Some(16.0),
        _ => Some(8.0),
    }
}
