//! Places for the tables of a query graph. Each takes a cell of a grid whose rows are staggered like bricks, so
//! none can cover another. Annealing then looks for short edges that cross nothing.

use planlab_protocol::JoinBlock;

use crate::scene::Point;

/// From row to row, where columns are 1 apart. Slanted edges come out shortest, and have room for a label.
pub const RISE: f64 = 0.7;
/// An edge that comes closer to a table seems to end there.
const CLEARANCE: f64 = 0.45;
const STRAIN_OF_CROSSING: f64 = 2.0;
const STRAIN_OF_TOUCHING: f64 = 6.0;
const PULL_TO_MIDDLE: f64 = 0.08;
const TRIES_PER_TABLE: usize = 400;
/// Bounds the pairs of edges that are looked at, so that a dense graph is drawn worse instead of later.
const MOST_WORK: usize = 1_500_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    columns: usize,
    rows: usize,
}

impl Grid {
    /// With about two cells for each table. `across` is how many of the widest would fit side by side.
    pub fn fitting(tables: usize, across: f64) -> Grid {
        let cells = 2 * tables + 1;
        let columns = ((cells as f64 * RISE).sqrt().ceil() as usize).min((across - 0.5) as usize).max(1);
        Grid { columns, rows: cells.div_ceil(columns) }
    }

    /// Where each table stands. The same graph always gets the same places.
    pub fn place(self, block: &JoinBlock) -> Vec<Point> {
        let mut board = Board::new(self, block);
        let (tables, links) = (block.tables.len(), board.links.len());
        let work_of_try = 4 * links.div_ceil(tables.max(1)) * (links + tables) + 1;
        let tries = (TRIES_PER_TABLE * tables).min(MOST_WORK / work_of_try);
        let mut dice = Dice(1);
        for attempt in 0..tries {
            let heat = 3.0 * (1.0 - attempt as f64 / tries as f64).powi(2);
            let (one, other) = (dice.below(tables), dice.below(board.cells.len()));
            let before = board.strain(one) + board.strain(other);
            board.cells.swap(one, other);
            let allowed = heat * dice.below(1000) as f64 / 500.0;
            if board.strain(one) + board.strain(other) > before + allowed {
                board.cells.swap(one, other);
            }
        }
        board.cells.truncate(tables);
        board.cells
    }
}

struct Board {
    /// First those of the tables, then the free ones.
    cells: Vec<Point>,
    tables: usize,
    links: Vec<[usize; 2]>,
    middle: Point,
}

impl Board {
    fn new(Grid { columns, rows }: Grid, block: &JoinBlock) -> Board {
        let cell = |index: usize| {
            let row = index / columns;
            Point { x: (index % columns) as f64 + (row % 2) as f64 / 2.0, y: row as f64 * RISE }
        };
        let mut links = Vec::new();
        for [left, right] in block.edges.iter().map(|edge| &edge.sides) {
            links.extend(left.iter().flat_map(|a| right.iter().map(move |b| [*a as usize, *b as usize])));
        }
        let middle = Point { x: (columns as f64 - 0.5) / 2.0, y: (rows - 1) as f64 * RISE / 2.0 };
        Board { cells: (0..columns * rows).map(cell).collect(), tables: block.tables.len(), links, middle }
    }

    /// How much of the picture's untidiness is due to one table.
    fn strain(&self, table: usize) -> f64 {
        if table >= self.tables {
            return 0.0;
        }
        let ends = |[a, b]: [usize; 2]| [self.cells[a], self.cells[b]];
        let mut strain = PULL_TO_MIDDLE * squared_distance(self.cells[table], self.middle);
        for &link in &self.links {
            let line = ends(link);
            if link[0] != table && link[1] != table {
                strain += STRAIN_OF_TOUCHING * f64::from(touches(line, self.cells[table]));
                continue;
            }
            let others = (0..self.tables).filter(|other| *other != link[0] && *other != link[1]);
            let touched = others.filter(|other| touches(line, self.cells[*other])).count();
            let crossed = self.links.iter().filter(|other| crosses(line, ends(**other))).count();
            strain += squared_distance(line[0], line[1])
                + STRAIN_OF_TOUCHING * touched as f64
                + STRAIN_OF_CROSSING * crossed as f64;
        }
        strain
    }
}

fn squared_distance(a: Point, b: Point) -> f64 {
    (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)
}

fn touches([from, to]: [Point; 2], point: Point) -> bool {
    let along = (point.x - from.x) * (to.x - from.x) + (point.y - from.y) * (to.y - from.y);
    let share = along / squared_distance(from, to);
    share > 0.0 && share < 1.0 && squared_distance(from.towards(to, share), point) < CLEARANCE * CLEARANCE
}

/// Lines that only share an end do not cross.
fn crosses([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let side = |from: Point, to: Point, point: Point| {
        (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x)
    };
    side(a, b, c) * side(a, b, d) < -1e-9 && side(c, d, a) * side(c, d, b) < -1e-9
}

/// A linear congruential generator.
struct Dice(u32);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 12) as usize % bound
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::fixtures::{block, snowflake};

    /// The crossings, and the times that an edge runs through a table.
    fn faults(block: &JoinBlock) -> (usize, usize) {
        let places = Grid::fitting(block.tables.len(), 7.0).place(block);
        let lines: Vec<_> =
            block.edges.iter().map(|edge| [0, 1].map(|side| places[edge.sides[side][0] as usize])).collect();
        let crossings = lines.iter().flat_map(|a| lines.iter().filter(move |b| crosses(*a, **b)));
        let touched = lines.iter().flat_map(|line| places.iter().filter(move |at| touches(*line, **at)));
        (crossings.count() / 2, touched.count())
    }

    #[test]
    fn chains_stars_and_rings_are_drawn_without_a_fault() {
        assert_eq!(faults(&block(17, (1..17).map(|table| (table - 1, table)))), (0, 0));
        assert_eq!(faults(&block(7, (1..7).map(|table| (3, (3 + table) % 7)))), (0, 0));
        assert_eq!(faults(&block(6, (0..6).map(|table| (table, (table + 1) % 6)))), (0, 0));
    }

    #[test]
    fn a_dense_graph_of_17_tables_has_few_faults() {
        let (crossings, touched) = faults(&snowflake());
        assert!(crossings <= 8 && touched <= 6, "{crossings} crossings, {touched} tables touched");
    }

    #[test]
    fn a_pane_too_narrow_for_two_tables_gets_one_column() {
        assert_eq!(Grid::fitting(3, 0.2), Grid { columns: 1, rows: 7 });
    }
}
