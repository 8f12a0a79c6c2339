//! The `default` profile's costs: about how many nanoseconds the executor takes. `docs/costs.md` explains the
//! formulas, and how the constants are measured.

use planlab_plan::Side;

use super::{AggregateWork, Cost, CostModel, Delivery, ExchangeWork, Flow, JoinWork, Operation, Work};
use crate::formula::{Sheet, Term};

/// Nanoseconds for each thing that an operator does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibrated {
    /// Handing on a row.
    pub pass: f64,
    /// Testing a condition, or computing an expression, on a row.
    pub test: f64,
    /// Holding one value.
    pub hold: f64,
    /// Putting a key into a hash table.
    pub insert: f64,
    /// Looking a key up in a hash table.
    pub probe: f64,
    /// What either takes more when the table is far larger than the processor's cache.
    pub miss: f64,
    /// A pair that a join has found.
    pub pair: f64,
    /// Copying a value out of rows that are held.
    pub gather: f64,
    /// A pair that a nested loop forms.
    pub compare: f64,
    /// A merge join's walking past a key.
    pub step: f64,
    /// Comparing a key with that of the row before.
    pub change: f64,
    /// A row in a sort, each time that the rows double.
    pub sort: f64,
    /// One halving in the search of an index.
    pub seek: f64,
    /// Fetching a value by its row's number.
    pub fetch: f64,
    /// The same, where the rows follow each other in the table.
    pub follow: f64,
    /// Adding a row to an aggregate.
    pub call: f64,
    /// Starting the right side of a dependent join.
    pub start: f64,
}

/// The entries of a hash table at which half of the accesses miss the cache.
const CACHED_ENTRIES: f64 = 200_000.0;
/// An index is built once and then kept. Each query pays this share, whether or not it finds the index built.
const QUERIES_PER_BUILD: f64 = 1000.0;

/// A nested loop over an equality is costed as if each side had this many rows. It would gain next to nothing
/// where an estimate of fewer is right, and take quadratic time where it is wrong.
const FEWEST_TRUSTED_ROWS: f64 = 100.0;

/// Starting the fragment below an exchange, and waiting for its last rows.
const EXCHANGE_START: f64 = 400_000.0;
/// Packing a value for another worker, and unpacking it there.
const SHIP: f64 = 6.0;
/// Finding the receiver of a row, for each key.
const ROUTE: f64 = 6.0;

/// Passing a row from one fragment to the next on its own worker, where it needs no routing.
const HAND_OVER: f64 = 2.0;

impl Calibrated {
    pub const MEASURED: Calibrated = Calibrated {
        pass: 0.3,
        test: 1.0,
        hold: 6.2,
        insert: 7.2,
        probe: 1.9,
        miss: 14.7,
        pair: 0.3,
        gather: 0.3,
        compare: 2.3,
        step: 6.4,
        change: 0.3,
        sort: 1.6,
        seek: 14.2,
        fetch: 12.6,
        follow: 1.4,
        call: 0.6,
        start: 802.8,
    };
}

impl CostModel for Calibrated {
    fn cost(&self, operation: &Operation, sheet: &mut Sheet) -> Cost {
        let time = self.time(operation, sheet);
        Cost { cpu: sheet.line("cpu", time).value, ..Cost::default() }
    }

    fn total(&self, cost: &Cost) -> f64 {
        cost.cpu
    }

    fn unit(&self) -> &'static str {
        "nanoseconds"
    }

    fn stops_early(&self) -> bool {
        true
    }

    fn counts_time(&self) -> bool {
        true
    }
}

impl Calibrated {
    fn time(&self, Operation { work, output, .. }: &Operation, sheet: &mut Sheet) -> Term {
        let out = sheet.term("out", output.rows);
        let rows = |input: &Flow| sheet.term("rows", input.rows);
        match work {
            Work::Scan { table, conditions } | Work::Filter { input: table, conditions } => {
                rows(table) * self.tested(*conditions, sheet)
            }
            Work::IndexScan { table, fetched, conditions, is_clustered } => {
                let index = self.index_use(table, sheet.term("look-ups", 1.0), sheet);
                let each = if *is_clustered { self.follow } else { self.fetch };
                index + self.fetching(*fetched, each, output.columns, *conditions, sheet)
            }
            Work::Project { computed } => out * (self.pass + self.test * sheet.term("computed", *computed)),
            Work::HashJoin { join, build } => self.hash_join(join, *build, output, sheet),
            Work::NestedLoop { join, build } => self.nested_loop(join, *build, output, sheet),
            Work::MergeJoin { join, tested } => self.merge_join(join, *tested, output, sheet),
            Work::IndexJoin { join, table, fetched } => {
                self.index_use(table, sheet.term("L", join.left.rows), sheet)
                    + self.fetching(*fetched, self.fetch, join.right.columns, join.conditions, sheet)
                    + self.pairing(output, 0.0, sheet)
            }
            Work::DependentJoin { join } => {
                sheet.term("L", join.left.rows) * self.start + self.pairing(output, join.conditions, sheet)
            }
            Work::HashAggregate(work) => self.hash_aggregate(work, output, sheet),
            Work::StreamAggregate(work) => {
                let grouping = rows(&work.input) * sheet.term("keys", work.keys) * self.change;
                sheet.line("group", grouping) + self.calls(work, sheet) + self.holding(output, sheet)
            }
            Work::Sort { input, keys } => {
                let gathering = out * sheet.term("columns", input.columns) * self.gather;
                self.holding(input, sheet)
                    + self.sorting(input.rows, *keys, sheet)
                    + sheet.line("emit", gathering)
            }
            Work::TopN { input, keys, kept } => {
                let best = Flow { rows: input.rows.min(*kept), ..*input };
                rows(input) * self.test + self.holding(&best, sheet) + self.sorting(best.rows, *keys, sheet)
            }
            Work::Window { input, keys, calls } => {
                let computing = rows(input) * sheet.term("calls", *calls) * self.fetch;
                self.holding(input, sheet) + self.sorting(input.rows, *keys, sheet) + computing
            }
            Work::Exchange(work) => self.exchange(work, sheet),
            Work::Share { input } => self.holding(input, sheet),
            Work::Other { input } => (rows(input) + out) * self.pass,
            Work::Limit { .. } | Work::Output { .. } => out * self.pass,
        }
    }

    fn hash_join(&self, join: &JoinWork, build: Side, output: &Flow, sheet: &mut Sheet) -> Term {
        let (streamed, held) = join.streamed_and_held(build);
        let (entries, keys) = (sheet.term("held", held.rows), sheet.term("keys", join.keys));
        let holding = self.holding(&held, sheet);
        let miss = self.missing(&entries, sheet);
        let building = sheet.line("build", entries * (keys.clone() * self.insert + miss.clone()));
        let probing = sheet.line("probe", sheet.term("streamed", streamed.rows) * (keys * self.probe + miss));
        holding + building + probing + self.pairing(output, join.conditions, sheet)
    }

    fn merge_join(&self, join: &JoinWork, tested: f64, output: &Flow, sheet: &mut Sheet) -> Term {
        let both = sheet.term("L", join.left.rows) + sheet.term("R", join.right.rows);
        let mut time = sheet.line("merge", both * sheet.term("keys", join.keys) * self.step);
        if tested > 0.0 {
            let each = self.compare + self.test * sheet.term("conditions", join.conditions);
            time = time + sheet.line("loop", sheet.term("pairs with equal keys", tested) * each);
        }
        time + self.pairing(output, join.conditions, sheet)
    }

    fn nested_loop(&self, join: &JoinWork, build: Side, output: &Flow, sheet: &mut Sheet) -> Term {
        let side = |name, flow: Flow| match sheet.term(name, flow.rows) {
            rows if join.keys > 0.0 => rows.max(FEWEST_TRUSTED_ROWS),
            rows => rows,
        };
        let pairs = side("L", join.left) * side("R", join.right);
        let each = self.compare + self.test * sheet.term("conditions", join.keys + join.conditions);
        self.holding(&join.streamed_and_held(build).1, sheet)
            + sheet.line("loop", pairs * each)
            + self.pairing(output, 0.0, sheet)
    }

    fn hash_aggregate(&self, work: &AggregateWork, output: &Flow, sheet: &mut Sheet) -> Term {
        let (groups, keys) = (sheet.term("groups", output.rows), sheet.term("keys", work.keys));
        let miss = self.missing(&groups, sheet);
        let finding = sheet.term("rows", work.input.rows) * (keys.clone() * self.probe + miss);
        sheet.line("group", finding + groups * keys * self.insert)
            + self.calls(work, sheet)
            + self.holding(output, sheet)
    }

    /// The time of the busiest worker. Rows that stay on their worker are not packed.
    fn exchange(&self, work: &ExchangeWork, sheet: &mut Sheet) -> Term {
        let (rows, keys) = (sheet.term("rows", work.rows.rows), sheet.term("keys", work.keys));
        let (senders, receivers) =
            (sheet.term("senders", work.senders), sheet.term("receivers", work.receivers));
        if work.is_in_place {
            return sheet.term("start", EXCHANGE_START) + sheet.line("hand over", rows / senders * HAND_OVER);
        }
        let shipped = match work.delivery {
            Delivery::Union | Delivery::Merge => rows.clone() * (senders.clone() - 1.0) / senders.clone(),
            Delivery::Hash | Delivery::RoundRobin => {
                rows.clone() * (receivers.clone() - 1.0) / receivers / senders.clone()
            }
            Delivery::Broadcast => rows.clone(),
        };
        let shipped = sheet.line("shipped", shipped);
        let time = sheet.term("start", EXCHANGE_START)
            + sheet.line("ship", shipped * sheet.term("columns", work.rows.columns) * SHIP);
        match work.delivery {
            Delivery::Merge => time + sheet.line("merge", rows * keys * self.step),
            Delivery::Hash => time + sheet.line("route", rows / senders * keys * ROUTE),
            _ => time,
        }
    }

    fn calls(&self, work: &AggregateWork, sheet: &mut Sheet) -> Term {
        sheet.line("add", sheet.term("rows", work.input.rows) * sheet.term("calls", work.calls) * self.call)
    }

    fn tested(&self, conditions: f64, sheet: &Sheet) -> Term {
        self.pass + self.test * sheet.term("conditions", conditions)
    }

    fn missing(&self, entries: &Term, sheet: &mut Sheet) -> Term {
        sheet.line("miss", self.miss * entries.clone() / (entries.clone() + CACHED_ENTRIES))
    }

    fn holding(&self, held: &Flow, sheet: &mut Sheet) -> Term {
        sheet.line(
            "hold",
            sheet.term("held", held.rows) * sheet.term("columns", held.columns.max(1.0)) * self.hold,
        )
    }

    fn pairing(&self, output: &Flow, conditions: f64, sheet: &mut Sheet) -> Term {
        let mut each = self.pair + sheet.term("out columns", output.columns) * self.gather;
        if conditions > 0.0 {
            each = each + sheet.term("conditions", conditions) * self.test;
        }
        sheet.line("emit", sheet.term("out", output.rows) * each)
    }

    /// Later keys only break ties, so each counts as one more doubling.
    fn sorting(&self, rows: f64, keys: f64, sheet: &mut Sheet) -> Term {
        let rows = sheet.term("sorted", rows);
        sheet.line("sort", rows.clone() * (rows.max(2.0).log2() + sheet.term("keys", keys)) * self.sort)
    }

    fn index_use(&self, table: &Flow, lookups: Term, sheet: &mut Sheet) -> Term {
        let rows = sheet.term("table", table.rows);
        let depth = sheet.line("depth", rows.clone().max(2.0).log2());
        let share = rows * depth.clone() * self.sort / sheet.term("queries", QUERIES_PER_BUILD);
        sheet.line("build share", share) + sheet.line("seek", lookups * depth * self.seek)
    }

    fn fetching(&self, rows: f64, per_value: f64, columns: f64, conditions: f64, sheet: &mut Sheet) -> Term {
        let each = sheet.term("columns", columns.max(1.0)) * per_value
            + self.test * sheet.term("conditions", conditions);
        sheet.line("fetch", sheet.term("fetched", rows) * each)
    }
}
