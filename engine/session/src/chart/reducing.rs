//! Keeping the few samples that draw the same picture as all of them.

use planlab_plan::{Arrange, Value};
use planlab_protocol::ChartKind;

use super::reading::Sample;

/// Up to here, every value is a point of its own.
const MOST_UNTHINNED: u64 = 5000;
/// A line keeps its first, last, lowest and highest point in each of these slices of x.
const LINE_SLICES: usize = 400;
/// A scatter keeps one point in each cell of a grid with this many rows, and twice as many columns.
const GRID_ROWS: f64 = 90.0;

/// The least and the greatest x, and the same for y.
#[derive(Clone, Copy)]
pub(super) struct Extent([(f64, f64); 2]);

impl Default for Extent {
    fn default() -> Extent {
        Extent([(f64::INFINITY, f64::NEG_INFINITY); 2])
    }
}

impl Extent {
    pub fn include(&mut self, sample: Sample) {
        for ((least, most), place) in self.0.iter_mut().zip([sample.x, sample.y]) {
            (*least, *most) = (least.min(place), most.max(place));
        }
    }

    /// In which of these many slices of each axis a sample lies.
    fn cell(&self, sample: &Sample, slices: [usize; 2]) -> usize {
        let slice = |axis: usize, place: f64| {
            let (least, most) = self.0[axis];
            // Halves cannot overflow.
            let fraction = (place / 2.0 - least / 2.0) / (most / 2.0 - least / 2.0);
            ((fraction * slices[axis] as f64) as usize).min(slices[axis] - 1)
        };
        slice(0, sample.x) * slices[1] + slice(1, sample.y)
    }
}

#[derive(Clone, Copy)]
enum Method {
    KeepAll,
    AddUp,
    Outline,
    Grid { rows: usize },
}

pub(super) struct Reducer {
    method: Method,
    extent: Extent,
    series: usize,
    /// What is kept in each cell, for each series.
    cells: Vec<Vec<Sample>>,
}

impl Reducer {
    pub fn new(kind: ChartKind, extent: Extent, series: usize, samples: u64) -> Reducer {
        let method = match kind {
            ChartKind::Bar => Method::AddUp,
            _ if samples <= MOST_UNTHINNED => Method::KeepAll,
            ChartKind::Line => Method::Outline,
            ChartKind::Scatter => Method::Grid { rows: (GRID_ROWS / (series as f64).sqrt()) as usize },
        };
        Reducer { method, extent, series, cells: Vec::new() }
    }

    pub fn add(&mut self, sample: Sample) {
        let cell = match self.method {
            Method::KeepAll => 0,
            Method::AddUp => sample.x as usize,
            Method::Outline => self.extent.cell(&sample, [LINE_SLICES, 1]),
            Method::Grid { rows } => self.extent.cell(&sample, [2 * rows, rows]),
        };
        let index = cell * self.series + sample.series;
        if self.cells.len() <= index {
            self.cells.resize(index + 1, Vec::new());
        }
        let kept = &mut self.cells[index];
        match (self.method, kept.as_mut_slice()) {
            (Method::AddUp, [bar]) => add_to(bar, &sample),
            (Method::Outline, [first, lowest, highest, last]) => {
                let wins =
                    [sample.x < first.x, sample.y < lowest.y, sample.y > highest.y, sample.x >= last.x];
                kept.iter_mut()
                    .zip(wins)
                    .filter(|(_, wins)| *wins)
                    .for_each(|(kept, _)| *kept = sample.clone());
            }
            (Method::Outline, _) => kept.resize(4, sample),
            (Method::Grid { .. }, [_]) => {}
            _ => kept.push(sample),
        }
    }

    /// The samples of each line are in the order of x.
    pub fn finish(self) -> Vec<Sample> {
        let mut samples = Vec::new();
        for mut kept in self.cells {
            kept.arrange_by(|a, b| a.x.total_cmp(&b.x));
            if matches!(self.method, Method::Outline) {
                kept.dedup_by(|a, b| (a.x, a.y) == (b.x, b.y));
            }
            samples.append(&mut kept);
        }
        samples
    }
}

/// Integers and decimals add up exactly, as long as they can.
fn add_to(bar: &mut Sample, sample: &Sample) {
    let exact = bar.y_value.as_exact().zip(sample.y_value.as_exact());
    bar.y_value = match exact.and_then(|((sum, scale), (units, _))| Some((sum.checked_add(units)?, scale))) {
        Some((units, scale)) => Value::Decimal { units, scale },
        None => Value::Double(bar.y + sample.y),
    };
    bar.y = bar.y_value.as_f64().unwrap_or(bar.y);
}
