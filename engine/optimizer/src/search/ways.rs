//! The implementation rules: the ways in which a logical member can run, whatever is required of it.

use planlab_plan::{Aggregate, Expr, Join, JoinKey, Method, Op, OrderedExpr, Plan, Scan, Side};

use super::rules::*;
use super::{Logical, SearchOptions, SearchRule};
use crate::cost::Implementation;
use crate::{Estimator, Profile};

#[derive(Clone)]
pub(super) struct Way {
    pub rule: &'static SearchRule,
    pub how: Implementation,
    /// The order in which a streaming aggregate asks for its keys, unless its own order is prescribed.
    pub sequence: Vec<OrderedExpr>,
    /// Whether the user switched it off.
    pub is_off: bool,
}

/// What the rules look at.
pub(super) struct Site<'a> {
    pub logical: &'a Logical,
    pub is_commuted: bool,
    /// The estimates of a join's inputs.
    pub sides: [f64; 2],
    /// Whether an input may never end. Which one is held is then no matter of size.
    pub is_endless: bool,
    /// As the user set them.
    pub options: &'a SearchOptions,
    /// As the profile leaves them.
    pub narrowed: &'a SearchOptions,
    pub estimator: &'a mut Estimator,
}

impl Way {
    fn new(rule: &'static SearchRule, how: Implementation) -> Way {
        Way { rule, how, sequence: Vec::new(), is_off: false }
    }

    /// Its name for people, and whether `options` allow it.
    pub fn switch(&self, options: &SearchOptions) -> (&'static str, bool) {
        match self.how.method {
            Method::HashJoin => ("Hash join", options.hash_join),
            Method::MergeJoin { .. } => ("Merge join", options.merge_join),
            Method::NestedLoop => ("Nested loop join", options.nested_loop),
            Method::IndexJoin { .. } => ("Index join", options.index_join),
            Method::IndexScan { .. } => ("Index scan", options.index_scan),
            Method::HashAggregate => ("Hash aggregate", options.hash_aggregate),
            Method::StreamAggregate => ("Streaming aggregate", options.stream_aggregate),
            _ => ("Top-N", options.top_n || !self.how.top_n),
        }
    }
}

impl Site<'_> {
    /// The likeliest winner comes first, since its cost bounds the others.
    pub fn ways(&mut self) -> Vec<Way> {
        let mut ways = self.all_ways();
        let allows_one = |options: &&SearchOptions| ways.iter().any(|way| way.switch(options).1);
        match [self.narrowed, self.options].into_iter().find(allows_one) {
            Some(options) => ways.retain(|way| way.switch(options).1),
            None => ways.iter_mut().for_each(|way| way.is_off = true),
        }
        // A merge join treats its inputs alike.
        ways.retain(|way| match way.how.method {
            Method::MergeJoin { .. } => !self.is_commuted,
            Method::HashJoin => !self.is_commuted || self.options.hash_join_swap,
            _ => true,
        });
        ways
    }

    fn all_ways(&mut self) -> Vec<Way> {
        match self.logical.node.op() {
            Op::Scan(scan) => self.scans(scan),
            Op::Join(join) => self.joins(join),
            Op::Aggregate(aggregate) => self.aggregates(aggregate),
            Op::GroupingSets(_) => vec![self.way(&HASH_AGGREGATE, Method::HashAggregate)],
            Op::Limit(limit) if !limit.order.is_empty() => {
                let mut top_n = self.way(&TOP_N, Method::Plain);
                top_n.how.top_n = true;
                limit.fetch.map(|_| top_n).into_iter().chain([self.way(&IN_ORDER, Method::InOrder)]).collect()
            }
            Op::Output(output) if !output.order.is_empty() => vec![self.way(&IN_ORDER, Method::InOrder)],
            _ => vec![self.way(&PLAIN, Method::Plain)],
        }
    }

    fn way(&mut self, rule: &'static SearchRule, method: Method) -> Way {
        Way::new(rule, Implementation::new(&self.logical.node, method, self.estimator))
    }

    fn scans(&mut self, scan: &Scan) -> Vec<Way> {
        let mut ways = vec![self.way(&TABLE_SCAN, Method::Plain)];
        for path in usable_paths(scan) {
            let forward = self.way(&INDEX_SCAN, Method::IndexScan { path, backward: false });
            let mut backward = forward.clone();
            backward.how.method = Method::IndexScan { path, backward: true };
            ways.extend([forward, backward]);
        }
        ways
    }

    fn joins(&mut self, join: &Join<Plan>) -> Vec<Way> {
        let looped = self.way(&NESTED_LOOP, Method::NestedLoop).how;
        let prescribed = self.options.profile.held_side(&join.kind, self.sides[0], self.sides[1]);
        let held: &[Side] = match prescribed.filter(|_| !self.is_endless) {
            Some(Side::Left) => &[Side::Left],
            None if !self.logical.commutes => &[Side::Right, Side::Left],
            _ => &[Side::Right],
        };
        let mut ways = Vec::new();
        if looped.has_keys() {
            for &build in if self.options.hash_join_swap { held } else { &[Side::Right] } {
                let rule = if build == Side::Left { &HASH_JOIN_BUILD_LEFT } else { &HASH_JOIN };
                ways.push(Way::new(rule, looped.holding(Method::HashJoin, build)));
            }
            if let Op::Scan(scan) = join.right.op() {
                for path in usable_paths(scan) {
                    let keys = join.index_keys(scan, path);
                    if !keys.is_empty() {
                        ways.push(self.way(&INDEX_JOIN, Method::IndexJoin { path, keys }));
                    }
                }
            }
            for keys in merge_sequences(join) {
                let way = self.way(&MERGE_JOIN, Method::MergeJoin { keys });
                // Only the default costs know how slow that can be.
                let is_a_trap = way.how.leaves_an_equality() && self.options.profile != Profile::Default;
                ways.extend((!is_a_trap || !self.options.hash_join).then_some(way));
            }
        }
        ways.extend(
            held.iter().map(|&build| Way::new(&NESTED_LOOP, looped.holding(Method::NestedLoop, build))),
        );
        ways
    }

    fn aggregates(&mut self, aggregate: &Aggregate<Plan>) -> Vec<Way> {
        let keys: Vec<OrderedExpr> =
            aggregate.keys.iter().map(|key| OrderedExpr::ascending(key.expr.clone())).collect();
        let mut ways = Vec::new();
        if !keys.is_empty() || !self.options.stream_aggregate {
            ways.push(self.way(&HASH_AGGREGATE, Method::HashAggregate));
        }
        if keys.iter().any(|key| key.expr.is_volatile()) {
            return ways;
        }
        let mut sequences = vec![keys.clone()];
        for mut sequence in index_sequences(&aggregate.input, &keys, |key| &key.expr) {
            let rest: Vec<_> = keys.iter().filter(|key| !sequence.contains(key)).cloned().collect();
            sequence.extend(rest);
            push_new(&mut sequences, sequence);
        }
        let streaming = self.way(&STREAM_AGGREGATE, Method::StreamAggregate);
        ways.extend(sequences.into_iter().map(|sequence| Way { sequence, ..streaming.clone() }));
        ways
    }
}

/// Those whose first column the scan reads.
fn usable_paths(scan: &Scan) -> impl Iterator<Item = usize> {
    (0..scan.table.access_paths().count()).filter(|path| scan.path_columns(*path).next().is_some())
}

/// All keys as they are written, and those that an index of either input has, in the sequence of that index.
fn merge_sequences(join: &Join<Plan>) -> Vec<Vec<JoinKey>> {
    let keys = join.merge_keys();
    if keys.len() < 2 {
        return if keys.is_empty() { Vec::new() } else { vec![keys] };
    }
    let mut sequences = vec![keys.clone()];
    for side in [Side::Left, Side::Right] {
        for sequence in index_sequences(join.input(side), &keys, |key| key.side(side)) {
            push_new(&mut sequences, sequence);
        }
    }
    sequences
}

/// For each index of a scanned table, the `items` that stand for its first columns, if there are any.
fn index_sequences<T: Clone>(input: &Plan, items: &[T], expr: impl Fn(&T) -> &Expr) -> Vec<Vec<T>> {
    let Op::Scan(scan) = input.op() else { return Vec::new() };
    let item = |column| items.iter().find(|item| expr(item).unwidened().as_column() == Some(column)).cloned();
    let sequences =
        usable_paths(scan).map(|path| scan.path_columns(path).map_while(item).collect::<Vec<T>>());
    sequences.filter(|sequence| !sequence.is_empty()).collect()
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
