//! A grid of values that is planned coarse to fine, so that there is a whole picture from the start.

use planlab_protocol::{AxisStop, MapAxis, MapPoints, PlanShape, TextEdit};

const LARGEST_BATCH: usize = 64;
/// The plans whose cost is followed along the whole axis of a map of one constant.
pub const MOST_RIVALS: usize = 6;
/// The first points are planned before the rivals are known, and so once more at the end.
const REPEATED: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// A position among the sweep's plans.
    pub plan: usize,
    pub cost: f64,
    /// The costs here of the first plans, as far as those were known by then.
    pub rivals: Vec<Option<f64>>,
}

/// Cells are counted along the first axis, and then row by row along the second.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub axes: Vec<MapAxis>,
    /// In the order in which they first won.
    pub plans: Vec<PlanShape>,
    pub points: Vec<Option<Point>>,
    order: Vec<usize>,
    done: usize,
}

impl Sweep {
    pub fn new(axes: Vec<MapAxis>) -> Sweep {
        let mut sweep = Sweep { axes, plans: Vec::new(), points: Vec::new(), order: Vec::new(), done: 0 };
        let [columns, rows] = sweep.extent();
        sweep.points.resize(columns * rows, None);
        let mut is_listed = vec![false; columns * rows];
        for stride in sweep.strides().rev() {
            for (cell, is_listed) in is_listed.iter_mut().enumerate() {
                if sweep.snapped(cell, stride) == cell && !std::mem::replace(is_listed, true) {
                    sweep.order.push(cell);
                }
            }
        }
        if sweep.is_line() {
            sweep.order.extend_from_within(..REPEATED.min(columns));
        }
        sweep
    }

    pub fn is_line(&self) -> bool {
        self.axes.len() == 1
    }

    /// The columns and the rows.
    pub fn extent(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.axes.get(axis).map_or(1, |axis| axis.stops.len()))
    }

    pub fn place(&self, cell: usize) -> [usize; 2] {
        let [columns, _] = self.extent();
        [cell % columns, cell / columns]
    }

    /// The cell nearest to a place, which may lie outside.
    pub fn cell_at(&self, place: [f64; 2]) -> usize {
        let extent = self.extent();
        let [column, row] = [0, 1].map(|axis| (place[axis].round() as usize).min(extent[axis] - 1));
        row * extent[0] + column
    }

    /// Where the query's own values are, if the map holds them.
    pub fn own_place(&self) -> Option<[f64; 2]> {
        Some([self.axes[0].own?, self.axes.get(1).map_or(Some(0.0), |axis| axis.own)?])
    }

    pub fn stops(&self, cell: usize) -> impl Iterator<Item = (&MapAxis, &AxisStop)> {
        self.axes
            .iter()
            .zip(self.place(cell))
            .filter_map(|(axis, index)| Some((axis, axis.stops.get(index)?)))
    }

    pub fn edits(&self, cell: usize) -> Vec<TextEdit> {
        self.stops(cell).map(|(_, stop)| stop.edit.clone()).collect()
    }

    /// "o.day < DATE '2024-03-01'", for each axis.
    pub fn conditions(&self, cell: usize) -> Vec<String> {
        self.stops(cell).map(|(axis, stop)| format!("{} {}", axis.subject, stop.edit.text.trim())).collect()
    }

    pub fn planned(&self) -> usize {
        self.done.min(self.points.len())
    }

    pub fn is_complete(&self) -> bool {
        self.done == self.order.len()
    }

    /// The points to plan next, and the rivals to price there. Batches start small, as each may bring a new rival.
    pub fn next_batch(&self) -> (Vec<Vec<TextEdit>>, Vec<u64>) {
        let cells = self.order[self.done..].iter().take(self.done.clamp(2, LARGEST_BATCH));
        let rivals = self.plans.iter().take(if self.is_line() { MOST_RIVALS } else { 0 });
        (cells.map(|cell| self.edits(*cell)).collect(), rivals.map(|plan| plan.key).collect())
    }

    /// Takes the answer to the latest batch.
    pub fn fill(&mut self, MapPoints { points, shapes }: MapPoints) {
        for shape in shapes {
            if self.plan_of(shape.key).is_none() {
                self.plans.push(shape);
            }
        }
        for point in points {
            let known = |plan| Point { plan, cost: point.cost, rivals: point.rivals };
            self.points[self.order[self.done]] = self.plan_of(point.shape).map(known);
            self.done += 1;
        }
    }

    pub fn plan_of(&self, key: u64) -> Option<usize> {
        self.plans.iter().position(|plan| plan.key == key)
    }

    /// For each cell its plan, or, until it has been planned, that of the nearest coarser point.
    pub fn colours(&self) -> Vec<Option<usize>> {
        let nearest =
            |cell| self.strides().find_map(|stride| self.points[self.snapped(cell, stride)].as_ref());
        (0..self.points.len()).map(|cell| nearest(cell).map(|point| point.plan)).collect()
    }

    /// From 1 up to one that leaves only the corners.
    fn strides(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let [columns, rows] = self.extent();
        (0..=(columns.max(rows) - 1).next_power_of_two().ilog2()).map(|level| 1 << level)
    }

    /// The nearest cell on a coarser grid, which also has the last column and the last row.
    fn snapped(&self, cell: usize, stride: usize) -> usize {
        let (place, extent) = (self.place(cell), self.extent());
        self.cell_at([0, 1].map(|axis| {
            let below = place[axis] / stride * stride;
            let above = (below + stride).min(extent[axis] - 1);
            (if above - place[axis] < place[axis] - below { above } else { below }) as f64
        }))
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{sweep_batch, swept, unswept};

    #[test]
    fn the_corners_come_first_and_each_cell_once() {
        for (columns, rows) in [(33, 33), (12, 5), (1, 7), (1, 1)] {
            let mut order = unswept(&[columns, rows]).order;
            if columns > 1 {
                assert_eq!(order[..4], [0, columns - 1, columns * (rows - 1), columns * rows - 1]);
            }
            order.sort_unstable();
            assert_eq!(order, (0..columns * rows).collect::<Vec<_>>());
        }
    }

    #[test]
    fn the_picture_is_whole_long_before_it_is_fine() {
        let mut sweep = unswept(&[33, 33]);
        (0..2).for_each(|_| sweep_batch(&mut sweep, |column, _| u64::from(column > 20)));
        assert_eq!(sweep.planned(), 4);
        assert!(sweep.colours().iter().all(Option::is_some));
        assert_eq!([0, 32].map(|cell| sweep.colours()[cell]), [Some(0), Some(1)]);
    }

    #[test]
    fn both_ends_of_a_line_learn_what_all_rivals_cost() {
        let sweep = swept(&[129], |column, _| column as u64 / 50);
        assert_eq!([0, 128].map(|cell| sweep.points[cell].as_ref().unwrap().rivals.len()), [3, 3]);
    }
}
