//! A physical operator in numbers: all that a cost model may know of it. The search costs many thousands of
//! these without building a plan for any.

use planlab_plan::{Exchange, Expr, Plan, Routing, Side, Source};

/// A shorter file seldom has enough row groups to share them out evenly.
const FEWEST_ROWS_IN_PLACE: u64 = 500_000;

/// Rows of some width.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flow {
    pub rows: f64,
    pub columns: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operation {
    pub work: Work,
    pub output: Flow,
    /// Whether no method is chosen yet. `work` is then what the executor would do.
    pub is_logical: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    /// `table` is all of the table, and the output has the columns that are read.
    Scan {
        table: Flow,
        conditions: f64,
    },
    /// `fetched` are the rows in the index's range, which the conditions then test.
    IndexScan {
        table: Flow,
        fetched: f64,
        conditions: f64,
        /// Whether the table is stored in the order of the index's first column.
        is_clustered: bool,
    },
    Filter {
        input: Flow,
        conditions: f64,
    },
    /// `computed` counts the items that are more than a column.
    Project {
        computed: f64,
    },
    HashJoin {
        join: JoinWork,
        build: Side,
    },
    NestedLoop {
        join: JoinWork,
        build: Side,
    },
    MergeJoin {
        join: JoinWork,
        /// The pairs that agree on its keys, if it leaves an equality to be tested on each of them. Else 0.
        tested: f64,
    },
    /// It includes the reading of its right input, which is not costed apart.
    IndexJoin {
        join: JoinWork,
        table: Flow,
        fetched: f64,
    },
    /// The right input's cost counts once for each left row.
    DependentJoin {
        join: JoinWork,
    },
    HashAggregate(AggregateWork),
    StreamAggregate(AggregateWork),
    Sort {
        input: Flow,
        keys: f64,
    },
    TopN {
        input: Flow,
        keys: f64,
        kept: f64,
    },
    Limit {
        input: Flow,
    },
    Window {
        input: Flow,
        keys: f64,
        calls: f64,
    },
    /// Keeping the rows of a WITH query.
    Share {
        input: Flow,
    },
    /// Union, Values, Series, a reference to a WITH query and the like. `input` sums their inputs.
    Other {
        input: Flow,
    },
    Exchange(ExchangeWork),
    /// It picks the result's columns from those of its input.
    Output {
        input: Flow,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JoinWork {
    pub left: Flow,
    pub right: Flow,
    /// The equalities that the method uses. For a nested loop, those that a hash join would use.
    pub keys: f64,
    /// Its other conditions.
    pub conditions: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AggregateWork {
    pub input: Flow,
    pub keys: f64,
    pub calls: f64,
    /// How many of the calls are SUM.
    pub sums: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExchangeWork {
    /// Of all senders together.
    pub rows: Flow,
    pub delivery: Delivery,
    pub keys: f64,
    pub senders: f64,
    pub receivers: f64,
    /// Whether it hashes by the column that a Parquet table is stored by, so that the rows are where they belong.
    pub is_in_place: bool,
}

/// A [`Routing`] without its keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    Union,
    Merge,
    Hash,
    Broadcast,
    RoundRobin,
}

impl Operation {
    /// `input` is any plan for the rows that it sends.
    pub(crate) fn of_exchange<C>(
        exchange: &Exchange<C>,
        input: &Plan,
        rows: Flow,
        receivers: u32,
    ) -> Operation {
        let delivery = match exchange.routing {
            Routing::Union => Delivery::Union,
            Routing::Merge(_) => Delivery::Merge,
            Routing::Hash(_) => Delivery::Hash,
            Routing::Broadcast => Delivery::Broadcast,
            Routing::RoundRobin => Delivery::RoundRobin,
        };
        let (keys, senders) = (exchange.routing.keys().len() as f64, exchange.senders.into());
        let is_in_place = exchange.senders == receivers
            && exchange.routing.only_hashed_key().is_some_and(|key| is_order_of_file(key, input));
        let work = ExchangeWork { rows, delivery, keys, senders, receivers: receivers.into(), is_in_place };
        Operation { work: Work::Exchange(work), output: rows, is_logical: false }
    }
}

fn is_order_of_file(key: &Expr, input: &Plan) -> bool {
    let Some(column) = key.integer_column() else { return false };
    input
        .scans()
        .filter(|scan| scan.table.rows_source == Source::Metadata && scan.table.rows >= FEWEST_ROWS_IN_PLACE)
        .any(|scan| {
            scan.columns
                .iter()
                .any(|read| read.column == *column && scan.table.columns[read.index].stats.is_ascending)
        })
}

impl JoinWork {
    pub fn streamed_and_held(&self, build: Side) -> (Flow, Flow) {
        match build {
            Side::Left => (self.right, self.left),
            Side::Right => (self.left, self.right),
        }
    }
}
