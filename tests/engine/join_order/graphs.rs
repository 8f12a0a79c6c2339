//! Random join graphs over tables that have statistics and no rows, and all their trees by brute force.

use fastrand::Rng;

/// What the textbook estimates for a comparison that is no equality.
const INEQUALITY: f64 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Chain,
    Star,
    Cycle,
    Clique,
    /// A tree with some more edges.
    Sparse,
    /// Some of its conditions read three tables.
    Hyper,
}

pub const SHAPES: [Shape; 6] =
    [Shape::Chain, Shape::Star, Shape::Cycle, Shape::Clique, Shape::Sparse, Shape::Hyper];

/// Each edge has a column of its own in each of its tables, so that none implies another.
struct Edge {
    tables: Vec<usize>,
    distinct: u32,
}

pub struct Graph {
    rows: Vec<u32>,
    edges: Vec<Edge>,
}

impl Edge {
    fn bits(&self) -> u32 {
        self.tables.iter().map(|table| 1 << table).sum()
    }

    fn links(&self, a: u32, b: u32) -> bool {
        self.bits() & !(a | b) == 0 && self.bits() & a != 0 && self.bits() & b != 0
    }

    fn condition(&self, index: usize) -> String {
        match self.tables[..] {
            [a, b, c] => format!("t{a}.c{index} + t{b}.c{index} < t{c}.c{index}"),
            _ => format!("t{}.c{index} = t{}.c{index}", self.tables[0], self.tables[1]),
        }
    }
}

impl Graph {
    pub fn random(shape: Shape, count: usize, random: &mut Rng) -> Graph {
        let rows: Vec<u32> = (0..count).map(|_| random.u32(2..10) * 10_u32.pow(random.u32(1..5))).collect();
        let mut links: Vec<Vec<usize>> = Vec::new();
        for table in 1..count {
            match shape {
                Shape::Chain | Shape::Cycle => links.push(vec![table - 1, table]),
                Shape::Star => links.push(vec![0, table]),
                Shape::Clique => links.extend((0..table).map(|other| vec![other, table])),
                Shape::Hyper if table > 1 && random.bool() => {
                    links.push(vec![random.usize(..table - 1), table - 1, table]);
                }
                Shape::Sparse | Shape::Hyper => links.push(vec![random.usize(..table), table]),
            }
            if shape == Shape::Sparse && table > 2 && random.bool() {
                links.push(vec![random.usize(..table), table]);
            }
        }
        links.extend((shape == Shape::Cycle).then(|| vec![0, count - 1]));
        links.dedup();
        let edge = |tables: Vec<usize>| {
            let smallest = tables.iter().map(|table| rows[*table]).min().unwrap();
            // Many selective edges would leave no rows, and then any order is as good as another.
            let most = if shape == Shape::Clique { 12 } else { smallest };
            Edge { tables, distinct: random.u32(2..most) }
        };
        Graph { edges: links.into_iter().map(edge).collect(), rows }
    }

    pub fn all(&self) -> u32 {
        (1 << self.rows.len()) - 1
    }

    pub fn schema(&self, indexes: &mut dyn FnMut() -> bool) -> String {
        let mut script = String::new();
        for (table, rows) in self.rows.iter().enumerate() {
            let own = || self.edges.iter().enumerate().filter(|(_, edge)| edge.tables.contains(&table));
            let columns: Vec<_> = own().map(|(index, _)| format!("c{index} INT NOT NULL")).collect();
            let figures: Vec<_> =
                own().map(|(index, edge)| format!("c{index}.distinct = {}", edge.distinct)).collect();
            let (columns, figures) = (columns.join(", "), figures.join(", "));
            script +=
                &format!("CREATE TABLE t{table} ({columns}) WITH STATISTICS (rows = {rows}, {figures});");
            script.extend(
                own().filter(|_| indexes()).map(|(index, _)| format!("CREATE INDEX ON t{table} (c{index});")),
            );
        }
        script
    }

    pub fn query(&self) -> String {
        let tables: Vec<_> = (0..self.rows.len()).map(|table| format!("t{table}")).collect();
        let conditions: Vec<_> =
            self.edges.iter().enumerate().map(|(index, edge)| edge.condition(index)).collect();
        format!("SELECT * FROM {} WHERE {}", tables.join(", "), conditions.join(" AND "))
    }

    /// The ways to cut a set in two that a condition links, each once.
    fn splits(&self, set: u32) -> impl Iterator<Item = (u32, u32)> {
        let halves = (1..set).filter(move |a| a & !set == 0 && *a < set - a).map(move |a| (a, set - a));
        halves.filter(|(a, b)| self.edges.iter().any(|edge| edge.links(*a, *b)))
    }

    /// The least sum of join outputs of any tree without a product, worked out here and not by the engine.
    pub fn least_output(&self, set: u32, is_left_deep: bool) -> f64 {
        if set.is_power_of_two() {
            return 0.0;
        }
        let tables = (0..self.rows.len()).filter(|table| set & (1 << table) != 0);
        let share =
            |edge: &Edge| if edge.tables.len() > 2 { INEQUALITY } else { 1.0 / f64::from(edge.distinct) };
        let shares = self.edges.iter().filter(|edge| edge.bits() & !set == 0).map(share);
        let output: f64 = tables.map(|table| f64::from(self.rows[table])).chain(shares).product();
        let splits =
            self.splits(set).filter(|(a, b)| !is_left_deep || a.is_power_of_two() || b.is_power_of_two());
        let inputs =
            splits.map(|(a, b)| self.least_output(a, is_left_deep) + self.least_output(b, is_left_deep));
        output + inputs.fold(f64::INFINITY, f64::min)
    }

    /// Every tree without a product, as a FROM clause.
    pub fn trees(&self, set: u32) -> Vec<String> {
        if set.is_power_of_two() {
            return vec![format!("t{}", set.trailing_zeros())];
        }
        let mut trees = Vec::new();
        for (a, b) in self.splits(set) {
            let due = self.edges.iter().enumerate().filter(|(_, edge)| edge.links(a, b));
            let on = due.map(|(index, edge)| edge.condition(index)).collect::<Vec<_>>().join(" AND ");
            for left in self.trees(a) {
                trees.extend(self.trees(b).iter().map(|right| format!("({left} JOIN {right} ON {on})")));
            }
        }
        trees
    }
}
