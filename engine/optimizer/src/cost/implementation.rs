//! From an operator and its method to the numbers that a cost model sees. The search and [`super::price`] both
//! come this way, which is why they agree.

use planlab_plan::{
    AggregateCall, AggregateFunction, Column, Expr, Join, JoinKey, JoinKind, Method, Op, Plan, Scan, Side,
};

use super::{AggregateWork, Flow, JoinWork, Operation, Work};
use crate::Estimator;
use crate::reflection::share_read;

/// How often the step of a recursive query is taken to run.
const ROUNDS: f64 = 10.0;
/// The distinct values of an indexed column that has no statistics.
const UNKNOWN_DISTINCT: f64 = 10.0;

/// How an operator runs, with all that its cost needs besides the sizes of its inputs and its output.
#[derive(Clone)]
pub(crate) struct Implementation {
    pub method: Method,
    pub build: Side,
    pub top_n: bool,
    /// The equalities of a join.
    keys: usize,
    /// What an index scan fetches, or an index join for each left row.
    fetched: f64,
    /// The share of all pairs that a merge join tests, if it leaves an equality out of its keys. Else 0.
    tested_share: f64,
    /// All of the table that a scan or an index join reads.
    table: Flow,
}

/// What an operator asks of one input, each time that it runs.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    /// The share of the input's rows that is read.
    pub share: f64,
    pub runs: f64,
    pub reading: Reading,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Row by row, for as long as the operator's own rows are wanted.
    Streams,
    /// Only until the operator has enough.
    Stops,
    /// To its end.
    Drains,
    /// Not as an input: an index join looks its rows up.
    LooksUp,
}

impl Flow {
    pub(crate) fn of(plan: &Plan, rows: f64) -> Flow {
        let columns = match plan.op() {
            Op::Output(output) => output.columns.len(),
            Op::Scan(scan) => scan.fields().count(),
            Op::Exchange(exchange) => return Flow::of(&exchange.input, rows),
            _ => plan.props().columns.len(),
        };
        Flow { rows, columns: columns as f64 }
    }

    pub(crate) fn part(self, share: f64) -> Flow {
        Flow { rows: self.rows * share, ..self }
    }
}

impl Implementation {
    /// As the node says.
    pub fn of(node: &Plan, estimator: &mut Estimator) -> Implementation {
        let build = node.op().any_join().map_or(Side::Right, |join| join.build);
        let top_n = matches!(node.op(), Op::Limit(limit) if limit.top_n);
        Implementation { build, top_n, ..Implementation::new(node, node.method().clone(), estimator) }
    }

    pub fn new(node: &Plan, method: Method, estimator: &mut Estimator) -> Implementation {
        let scanned = node.op().any_join().map_or(node, |join| &join.right);
        let table = match scanned.op() {
            Op::Scan(scan @ Scan { table, .. }) => Flow {
                rows: estimator.profile().table_rows(table) * share_read(scanned, scan, estimator),
                columns: table.columns.len() as f64,
            },
            _ => Flow::default(),
        };
        let (keys, fetched) = match (node.op(), &method) {
            (Op::Scan(scan), Method::IndexScan { path, .. }) => {
                let range = scan.seek(*path).conditions;
                (0, table.rows * estimator.scan_share(node, &range.iter().collect::<Vec<_>>()))
            }
            (_, Method::MergeJoin { keys }) => (keys.len(), 0.0),
            (Op::Join(join), Method::IndexJoin { keys, .. }) => match join.right.op() {
                Op::Scan(scan) => (keys.len(), rows_per_key(scan, keys)),
                _ => (keys.len(), 1.0),
            },
            (Op::Join(join), _) => (equalities(join), 0.0),
            _ => (0, 0.0),
        };
        let tested_share = match (node.op(), &method) {
            (Op::Join(join), Method::MergeJoin { keys }) if keys.len() < equalities(join) => {
                let conditions: Vec<Expr> = keys.iter().map(JoinKey::condition).collect();
                estimator.pair_share(&join.left, &join.right, &conditions.iter().collect::<Vec<_>>())
            }
            _ => 0.0,
        };
        Implementation { method, build: Side::Right, top_n: false, keys, fetched, tested_share, table }
    }

    pub fn has_keys(&self) -> bool {
        self.keys > 0
    }

    /// Whether it is a merge join that tests an equality pair by pair, which a hash join would hash.
    pub fn leaves_an_equality(&self) -> bool {
        self.tested_share > 0.0
    }

    /// The same join by a hash table or a nested loop.
    pub fn holding(&self, method: Method, build: Side) -> Implementation {
        Implementation { method, build, ..*self }
    }

    /// `node`, with `op` for its operator, run in this way.
    pub fn apply(&self, node: &Plan, mut op: Op<Plan>) -> Plan {
        match &mut op {
            Op::Join(join) => join.build = self.build,
            Op::Limit(limit) => limit.top_n = self.top_n,
            _ => {}
        }
        node.implemented(op, self.method.clone())
    }

    /// Of the input with this number, when `share` of the operator's own rows are read. `inputs` are whole.
    pub fn demand(&self, op: &Op<Plan>, input: usize, inputs: &[Flow], share: f64) -> Demand {
        let streams = Demand { share, runs: 1.0, reading: Reading::Streams };
        let drains = Demand { share: 1.0, runs: 1.0, reading: Reading::Drains };
        let stops = |rows: f64| Demand {
            share: if rows < inputs[input].rows { rows / inputs[input].rows } else { 1.0 },
            runs: 1.0,
            reading: Reading::Stops,
        };
        let is_sorting = |order: &[_]| !order.is_empty() && self.method != Method::InOrder;
        match (op, &self.method) {
            (Op::Join(_), Method::MergeJoin { .. }) => streams,
            (Op::Join(_), Method::IndexJoin { .. }) if input == 1 => {
                Demand { share: 1.0, runs: 0.0, reading: Reading::LooksUp }
            }
            // A join that holds the rows that it judges can emit none before the other side has ended.
            (Op::Join(join), _) if self.build == Side::Left && !join.kind.outputs_right() => drains,
            (Op::Join(_), _) if input == self.build as usize => drains,
            (Op::DependentJoin(dependent), _) if input == 1 => {
                let each = if ends_at_first_row(&dependent.join) { stops(1.0) } else { drains };
                Demand { runs: inputs[0].rows * share, ..each }
            }
            (Op::Aggregate(aggregate), Method::StreamAggregate) if !aggregate.keys.is_empty() => streams,
            (Op::Aggregate(_) | Op::GroupingSets(_) | Op::Window(_) | Op::Sort(_), _) => drains,
            (Op::SetOperation(_), _) if input == 1 => drains,
            (Op::Recursive(_), _) => {
                Demand { share: 1.0, runs: if input == 1 { ROUNDS } else { 1.0 }, ..streams }
            }
            (Op::With(_), _) if input == 0 => Demand { share: 1.0, ..streams },
            (Op::Limit(limit), _) if is_sorting(&limit.order) => drains,
            (Op::Output(output), _) if is_sorting(&output.order) => drains,
            (Op::Limit(limit), _) => match limit.fetch {
                Some(fetch) => stops(limit.offset as f64 + (fetch as f64).min(inputs[0].rows) * share),
                None => streams,
            },
            _ => streams,
        }
    }

    /// `inputs` and `output` are the rows that are really read, and `share` is their part of all output.
    pub fn operation(&self, op: &Op<Plan>, inputs: &[Flow], output: Flow, share: f64) -> Operation {
        let conditions = op.conjuncts().len() as f64;
        let input = inputs.first().copied().unwrap_or_default();
        let sorts = self.method != Method::InOrder;
        let work = match op {
            Op::Scan(scan) => match self.method {
                Method::IndexScan { path, .. } => {
                    let first =
                        scan.table.access_paths().nth(path).map(|path| &scan.table.columns[path.columns[0]]);
                    let is_clustered = first.is_some_and(|column| column.stats.is_ascending);
                    Work::IndexScan {
                        table: self.table,
                        fetched: self.fetched * share,
                        conditions,
                        is_clustered,
                    }
                }
                _ => Work::Scan { table: self.table.part(share), conditions },
            },
            Op::Filter(_) => Work::Filter { input, conditions },
            Op::Project(project) => {
                let computed = project.items.iter().filter(|item| item.expr.as_column().is_none());
                Work::Project { computed: computed.count() as f64 }
            }
            Op::Join(join) => self.join_work(join, inputs, output),
            Op::DependentJoin(dependent) => Work::DependentJoin { join: self.sizes(&dependent.join, inputs) },
            Op::Aggregate(aggregate) => {
                let work = aggregate_work(input, aggregate.keys.len(), &aggregate.calls);
                match self.method {
                    Method::StreamAggregate => Work::StreamAggregate(work),
                    _ => Work::HashAggregate(work),
                }
            }
            Op::GroupingSets(grouping) => {
                let for_each_set = input.part(grouping.sets.len() as f64);
                Work::HashAggregate(aggregate_work(for_each_set, grouping.keys.len(), &grouping.calls))
            }
            Op::Window(window) => {
                let keys = (window.partition.len() + window.order.len()) as f64;
                Work::Window { input, keys, calls: window.calls.len() as f64 }
            }
            Op::Sort(sort) => Work::Sort { input, keys: sort.order.len() as f64 },
            Op::Limit(limit) if self.top_n => {
                let kept = limit.offset as f64 + limit.fetch.unwrap_or(0) as f64;
                Work::TopN { input, keys: limit.order.len() as f64, kept }
            }
            Op::Limit(limit) if sorts && !limit.order.is_empty() => {
                Work::Sort { input, keys: limit.order.len() as f64 }
            }
            Op::Limit(_) => Work::Limit { input },
            Op::Output(root) if sorts && !root.order.is_empty() => {
                Work::Sort { input, keys: root.order.len() as f64 }
            }
            Op::Output(_) => Work::Output { input },
            Op::With(with) => Work::Share { input: Flow { columns: with.columns.len() as f64, ..input } },
            _ => Work::Other {
                input: Flow { rows: inputs.iter().fold(0.0, |sum, input| sum + input.rows), ..output },
            },
        };
        Operation { work, output, is_logical: self.method == Method::Unchosen }
    }

    fn join_work(&self, join: &Join<Plan>, inputs: &[Flow], output: Flow) -> Work {
        let (sizes, build) = (self.sizes(join, inputs), self.build);
        match (&self.method, join.right.op()) {
            (Method::MergeJoin { .. }, _) => Work::MergeJoin {
                join: sizes,
                tested: (self.tested_share * sizes.left.rows * sizes.right.rows).min(f64::MAX),
            },
            (Method::IndexJoin { .. }, Op::Scan(scan)) => {
                let found = if join.kind == JoinKind::Inner { output.rows } else { 0.0 };
                Work::IndexJoin {
                    join: JoinWork { conditions: sizes.conditions + scan.filter.len() as f64, ..sizes },
                    table: self.table,
                    fetched: (sizes.left.rows * self.fetched).max(found).min(f64::MAX),
                }
            }
            (Method::HashJoin | Method::Unchosen, _) if self.has_keys() => {
                Work::HashJoin { join: sizes, build }
            }
            _ => Work::NestedLoop { join: sizes, build },
        }
    }

    fn sizes(&self, join: &Join<Plan>, inputs: &[Flow]) -> JoinWork {
        let all = join.on.len() + join.kind.test().map_or(0, |test| test.and_terms().len());
        let conditions = all.saturating_sub(self.keys) as f64;
        JoinWork { left: inputs[0], right: inputs[1], keys: self.keys as f64, conditions }
    }
}

fn equalities(join: &Join<Plan>) -> usize {
    join.on.iter().filter(|conjunct| join.equated(&conjunct.expr).is_some()).count()
        + join.test_keys().count()
}

/// An EXISTS whose conditions are all inside its subquery.
fn ends_at_first_row(join: &Join<Plan>) -> bool {
    !join.kind.outputs_right() && join.on.is_empty() && join.kind.test().is_none()
}

/// The rows of a table that have one value of the keys.
fn rows_per_key(scan: &Scan, keys: &[JoinKey]) -> f64 {
    let position = |key: &Expr| scan.columns.iter().find(|read| key.columns().contains(&read.column));
    let columns: Vec<usize> = keys.iter().filter_map(|key| Some(position(&key.right)?.index)).collect();
    if scan.table.keys.iter().any(|key| key.iter().all(|column| columns.contains(column))) {
        return 1.0;
    }
    let distinct = |column: &usize| {
        scan.table.columns[*column].stats.distinct.map_or(UNKNOWN_DISTINCT, |values| values.max(1) as f64)
    };
    (scan.table.rows as f64 / columns.iter().map(distinct).product::<f64>()).max(1.0)
}

fn aggregate_work(input: Flow, keys: usize, calls: &[(Column, AggregateCall)]) -> AggregateWork {
    let sums = calls.iter().filter(|(_, call)| call.function == AggregateFunction::Sum).count();
    AggregateWork { input, keys: keys as f64, calls: calls.len() as f64, sums: sums as f64 }
}
