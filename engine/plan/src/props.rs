//! What is certain of an operator's rows, whatever the data. Rewrites rest on this, never on estimates.

use crate::{
    Aggregate, Column, ColumnSet, Comparison, Conjunct, Expr, GroupingSets, Join, JoinKind, Limit, NamedExpr,
    Op, Positional, Recursive, Risk, Scan, Series, SetKind, SetOperation, Side, Union, Value, Values, Window,
};

/// Keeps the keys of a join of many tables from multiplying.
const MAX_KEYS: usize = 6;

pub trait HasProps {
    fn props(&self) -> &Props;
}

#[derive(Clone, Debug, Default)]
pub struct Props {
    pub columns: Vec<Column>,
    pub column_set: ColumnSet,
    /// The columns of enclosing queries that the subtree reads.
    pub outer: ColumnSet,
    pub not_null: ColumnSet,
    /// Sets of columns on which no two rows agree, counting NULLs as equal.
    pub keys: Vec<ColumnSet>,
    /// Disjoint classes of columns that are equal, and not NULL, in every row.
    pub equivalences: Vec<ColumnSet>,
    pub min_rows: u64,
    pub max_rows: Option<u64>,
    /// Whether two runs of the subtree may differ because of a volatile function.
    pub volatile: bool,
    /// Whether ordinary values can make the subtree fail.
    pub can_fail: bool,
    /// Whether SQL leaves some of its rows open, as a LIMIT does among ties. Two copies may then differ.
    pub arbitrary: bool,
}

impl Props {
    pub fn of<C: HasProps>(op: &Op<C>) -> Props {
        let mut props = match op {
            Op::Scan(scan) => of_scan(scan),
            Op::Values(values) => of_values(values),
            Op::Filter(filter) => filter.input.props().clone().filtered(&filter.conjuncts),
            Op::Project(project) => project.input.props().projected(&project.items),
            Op::Join(join) => of_join(join, false, true),
            Op::DependentJoin(dependent) => of_join(&dependent.join, true, dependent.guard.is_none()),
            Op::Aggregate(aggregate) => of_aggregate(aggregate),
            Op::GroupingSets(grouping) => of_grouping_sets(grouping),
            Op::Window(window) => of_window(window),
            Op::Series(series) => of_series(series),
            Op::Union(union) => of_union(union),
            Op::SetOperation(set) => of_set_operation(set),
            Op::Recursive(recursive) => of_recursive(recursive),
            Op::Limit(limit) => of_limit(limit),
            Op::With(with) => with.body.props().clone(),
            Op::WithRef(reference) => Props::with_columns(reference.columns.iter().map(|c| c.column.clone())),
            Op::Output(output) => output.input.props().clone(),
        };
        props.add_effects(op);
        props
    }

    /// Whether no two rows agree on all of `columns`.
    pub fn is_unique_on(&self, columns: &ColumnSet) -> bool {
        let mut implied = columns.clone();
        self.equivalences
            .iter()
            .filter(|class| class.intersects(columns))
            .for_each(|class| implied.insert_all(class));
        self.has_at_most_one_row() || self.keys.iter().any(|key| key.is_subset(&implied))
    }

    pub fn has_at_most_one_row(&self) -> bool {
        self.max_rows.is_some_and(|rows| rows <= 1)
    }

    pub fn has_exactly_one_row(&self) -> bool {
        self.min_rows == 1 && self.has_at_most_one_row()
    }

    /// The members of `set` that are columns here, in order.
    pub fn columns_in<'a>(&'a self, set: &'a ColumnSet) -> impl Iterator<Item = &'a Column> {
        self.columns.iter().filter(|column| set.contains(column))
    }

    fn with_columns(columns: impl IntoIterator<Item = Column>) -> Props {
        let mut props = Props::default();
        columns.into_iter().for_each(|column| props.add_column(column, false));
        props
    }

    fn add_column(&mut self, column: Column, not_null: bool) {
        self.column_set.insert(&column);
        if not_null {
            self.not_null.insert(&column);
        }
        self.columns.push(column);
    }

    /// Works out what the subtree reads from outside, and whether it is volatile or can fail.
    fn add_effects<C: HasProps>(&mut self, op: &Op<C>) {
        let exprs = op.exprs();
        self.outer = op.reads();
        self.volatile = exprs.iter().any(|expr| expr.is_volatile());
        self.can_fail = exprs.iter().any(|expr| expr.risk() == Risk::BadValue) || fails_by_itself(op);
        self.arbitrary = makes_a_choice(op);
        let mut own = if matches!(op, Op::Scan(_)) { self.column_set.clone() } else { ColumnSet::new() };
        for input in op.inputs() {
            let input = input.props();
            own.insert_all(&input.column_set);
            self.outer.insert_all(&input.outer);
            self.volatile |= input.volatile;
            self.can_fail |= input.can_fail;
            self.arbitrary |= input.arbitrary;
        }
        self.outer = self.outer.difference(&own);
    }

    fn filtered(mut self, conjuncts: &[Conjunct]) -> Props {
        let mut fixed = ColumnSet::new();
        for term in conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()) {
            self.min_rows = 0;
            for column in self.columns.iter().filter(|column| term.columns().contains(column)) {
                if term.rejects_nulls(&ColumnSet::from_iter([column])) {
                    self.not_null.insert(column);
                }
            }
            let Some((Comparison::Equal, a, b)) = term.as_comparison().filter(|_| !term.is_volatile()) else {
                continue;
            };
            let own = |expr: &Expr| expr.as_column().is_some_and(|column| self.column_set.contains(column));
            let steady = |expr: &Expr| !expr.columns().intersects(&self.column_set);
            if own(a) && own(b) {
                self.equate(term.columns().clone());
            } else if let Some((column, _)) = [(a, b), (b, a)].into_iter().find(|(a, b)| own(a) && steady(b))
            {
                fixed.insert_all(column.columns());
            }
        }
        if !fixed.is_empty() && self.is_unique_on(&fixed) {
            self.max_rows = Some(self.max_rows.unwrap_or(1).min(1));
        }
        self
    }

    fn equate(&mut self, mut class: ColumnSet) {
        self.equivalences.retain(|other| {
            let overlaps = other.intersects(&class);
            if overlaps {
                class.insert_all(other);
            }
            !overlaps
        });
        self.equivalences.push(class);
    }

    fn projected(&self, items: &[NamedExpr]) -> Props {
        let mut props = Props { min_rows: self.min_rows, max_rows: self.max_rows, ..Props::default() };
        for item in items {
            props.add_column(item.column.clone(), item.expr.is_never_null(&self.not_null));
        }
        let copy_of = |source: &Column| items.iter().find(|item| item.expr.as_column() == Some(source));
        let renamed =
            |key: &ColumnSet| self.columns_in(key).map(|source| Some(&copy_of(source)?.column)).collect();
        props.keys = self.keys.iter().filter_map(renamed).collect();
        let copies = |class: &ColumnSet| -> ColumnSet {
            let copied =
                |item: &&NamedExpr| item.expr.as_column().is_some_and(|source| class.contains(source));
            items.iter().filter(copied).map(|item| &item.column).collect()
        };
        props.equivalences = self.equivalences.iter().map(copies).filter(|class| class.len() > 1).collect();
        props
    }
}

impl<C: HasProps> Join<C> {
    /// Whether a row of the other side can match no more than one row of `side`.
    pub fn matches_at_most_one(&self, side: Side) -> bool {
        let equated = self.on.iter().filter_map(|conjunct| self.equated(&conjunct.expr));
        let own = equated.map(|(left, right)| if side == Side::Left { left } else { right });
        self.input(side).props().is_unique_on(&own.filter_map(Expr::as_column).collect())
    }
}

fn fails_by_itself<C: HasProps>(op: &Op<C>) -> bool {
    match op {
        Op::Window(window) => window.calls.iter().any(|(_, call)| call.can_fail()),
        Op::Series(series) => match series.step.as_literal() {
            Some(Value::Interval(step)) => step.nominal_micros() == 0,
            Some(step) => *step == Value::Integer(0),
            None => true,
        },
        // It may not end.
        Op::Recursive(_) => true,
        _ => op
            .any_join()
            .is_some_and(|join| join.kind == JoinKind::Single && !join.matches_at_most_one(Side::Right)),
    }
}

fn makes_a_choice<C: HasProps>(op: &Op<C>) -> bool {
    match op {
        Op::Limit(limit) => {
            !limit.input.props().is_unique_on(&limit.order.iter().map(|key| &key.column).collect())
        }
        Op::Window(window) => {
            let place = window.partition.iter().chain(window.order.iter().map(|key| &key.column)).collect();
            window.calls.iter().any(|(_, call)| call.tells_peers_apart())
                && !window.input.props().is_unique_on(&place)
        }
        Op::Aggregate(Aggregate { calls, .. }) | Op::GroupingSets(GroupingSets { calls, .. }) => {
            calls.iter().any(|(_, call)| call.is_arbitrary())
        }
        _ => false,
    }
}

fn of_scan(scan: &Scan) -> Props {
    let mut props = Props::default();
    for read in &scan.columns {
        props.add_column(read.column.clone(), scan.table.columns[read.index].not_null);
    }
    let column_at =
        |index: &usize| scan.columns.iter().find(|read| read.index == *index).map(|read| &read.column);
    let never_null = |key: &&Vec<usize>| key.iter().all(|&index| scan.table.columns[index].not_null);
    props.keys = scan
        .table
        .keys
        .iter()
        .filter(never_null)
        .filter_map(|key| key.iter().map(column_at).collect())
        .collect();
    props.filtered(&scan.filter)
}

fn of_values(values: &Values) -> Props {
    let rows = values.rows.len() as u64;
    let mut props = Props { min_rows: rows, max_rows: Some(rows), ..Props::default() };
    for (index, column) in values.columns.iter().enumerate() {
        let not_null = values.rows.iter().all(|row| row[index].is_never_null(&ColumnSet::new()));
        props.add_column(column.clone(), not_null);
    }
    props
}

/// `always_runs` is false under a guard, where the right side may count as empty.
fn of_join<C: HasProps>(join: &Join<C>, dependent: bool, always_runs: bool) -> Props {
    let (left, right) = (join.left.props(), join.right.props());
    let mut props = left.clone();
    match &join.kind {
        JoinKind::Semi | JoinKind::Anti => props.min_rows = 0,
        JoinKind::Mark { column, test } => {
            let not_null = left.not_null.union(&right.not_null);
            props.add_column(column.clone(), test.as_ref().is_none_or(|test| test.is_never_null(&not_null)));
        }
        kind => {
            props = Props::with_columns(left.columns.iter().chain(&right.columns).cloned());
            for (side, input) in [(Side::Left, left), (Side::Right, right)] {
                if !kind.pads(side) {
                    props.not_null.insert_all(&input.not_null);
                    props.equivalences.extend(input.equivalences.iter().cloned());
                }
            }
            props.keys = join_keys(join, dependent);
            (props.min_rows, props.max_rows) = join_rows(join, always_runs);
            if *kind == JoinKind::Inner {
                props = props.filtered(&join.on);
            }
        }
    }
    props
}

fn join_keys<C: HasProps>(join: &Join<C>, dependent: bool) -> Vec<ColumnSet> {
    let (left, right) = (join.left.props(), join.right.props());
    let mut keys = Vec::new();
    // Padding repeats NULL, so a padded side's key is no longer one.
    if !join.kind.pads(Side::Left) && (join.kind == JoinKind::Single || join.matches_at_most_one(Side::Right))
    {
        keys.extend(left.keys.iter().cloned());
    }
    if !join.kind.pads(Side::Right) && !dependent && join.matches_at_most_one(Side::Left) {
        keys.extend(right.keys.iter().cloned());
    }
    if keys.is_empty() && join.kind != JoinKind::Full {
        keys.extend(left.keys.iter().flat_map(|a| right.keys.iter().map(|b| a.union(b))));
    }
    keys.truncate(MAX_KEYS);
    keys
}

fn join_rows<C: HasProps>(join: &Join<C>, always_runs: bool) -> (u64, Option<u64>) {
    let (left, right) = (join.left.props(), join.right.props());
    let times = |a: Option<u64>, b: Option<u64>| a?.checked_mul(b?);
    let at_least_one = |rows: Option<u64>| rows.map(|rows| rows.max(1));
    match join.kind {
        JoinKind::Single => (left.min_rows, left.max_rows),
        JoinKind::Left => (left.min_rows, times(left.max_rows, at_least_one(right.max_rows))),
        JoinKind::Right => (right.min_rows, times(at_least_one(left.max_rows), right.max_rows)),
        JoinKind::Full => (left.min_rows.max(right.min_rows), None),
        _ if always_runs => {
            (left.min_rows.saturating_mul(right.min_rows), times(left.max_rows, right.max_rows))
        }
        _ => (0, times(left.max_rows, right.max_rows)),
    }
}

fn of_aggregate<C: HasProps>(aggregate: &Aggregate<C>) -> Props {
    let input = aggregate.input.props();
    let mut props = input.projected(&aggregate.keys);
    let grouped = !aggregate.keys.is_empty();
    if grouped {
        props.min_rows = props.min_rows.min(1);
        props.keys.push(props.column_set.clone());
    } else {
        (props.min_rows, props.max_rows) = (1, Some(1));
    }
    for (column, call) in &aggregate.calls {
        let not_null =
            if grouped { call.is_never_null(&input.not_null) } else { !call.of_nothing().is_null() };
        props.add_column(column.clone(), not_null);
    }
    props
}

fn of_grouping_sets<C: HasProps>(grouping: &GroupingSets<C>) -> Props {
    let input = grouping.input.props();
    let totals = grouping.sets.iter().filter(|set| set.is_empty()).count();
    let mut props = Props { min_rows: totals as u64, ..Props::default() };
    for key in &grouping.keys {
        let is_never_padded = grouping.sets.iter().all(|set| set.contains(&key.column));
        props.add_column(key.column.clone(), is_never_padded && key.expr.is_never_null(&input.not_null));
    }
    for (column, call) in &grouping.calls {
        props.add_column(column.clone(), !call.of_nothing().is_null());
    }
    grouping.masks.iter().for_each(|mask| props.add_column(mask.column.clone(), true));
    props
}

fn of_window<C: HasProps>(window: &Window<C>) -> Props {
    let mut props = window.input.props().clone();
    for (column, call) in &window.calls {
        props.add_column(column.clone(), call.is_never_null());
        if call.as_positional() == Some(Positional::RowNumber) {
            props.keys.push(window.partition.iter().chain([column]).collect());
        }
    }
    props
}

fn of_series<C: HasProps>(series: &Series<C>) -> Props {
    let input = series.input.props();
    let mut props = Props { min_rows: 0, max_rows: None, ..input.clone() };
    props.add_column(series.column.clone(), true);
    if input.has_at_most_one_row() {
        props.keys = vec![ColumnSet::new()];
    }
    props.keys.iter_mut().for_each(|key| key.insert(&series.column));
    props
}

fn of_set_operation<C: HasProps>(set: &SetOperation<C>) -> Props {
    let (left, right) = (set.left.input.props(), set.right.input.props());
    let mut props = Props { max_rows: left.max_rows, ..Props::default() };
    for (index, column) in set.columns.iter().enumerate() {
        let not_null = left.not_null.contains(&set.left.columns[index])
            || (set.kind == SetKind::Intersect && right.not_null.contains(&set.right.columns[index]));
        props.add_column(column.clone(), not_null);
    }
    if !set.all {
        props.keys.push(props.column_set.clone());
    }
    props
}

fn of_recursive<C: HasProps>(recursive: &Recursive<C>) -> Props {
    let mut props = Props::with_columns(recursive.columns.iter().cloned());
    if !recursive.all {
        props.keys.push(props.column_set.clone());
    }
    props
}

fn of_union<C: HasProps>(union: &Union<C>) -> Props {
    let inputs = || union.inputs.iter().map(|branch| branch.input.props());
    let mut props = Props {
        min_rows: inputs().fold(0, |rows, input| rows.saturating_add(input.min_rows)),
        max_rows: inputs().try_fold(0_u64, |rows, input| rows.checked_add(input.max_rows?)),
        ..Props::default()
    };
    for (index, column) in union.columns.iter().enumerate() {
        let not_null =
            union.inputs.iter().all(|branch| branch.input.props().not_null.contains(&branch.columns[index]));
        props.add_column(column.clone(), not_null);
    }
    if !union.all {
        props.min_rows = props.min_rows.min(1);
        props.keys.push(props.column_set.clone());
    }
    props
}

fn of_limit<C: HasProps>(limit: &Limit<C>) -> Props {
    let mut props = limit.input.props().clone();
    let kept = |rows: u64| rows.saturating_sub(limit.offset).min(limit.fetch.unwrap_or(u64::MAX));
    (props.min_rows, props.max_rows) = (kept(props.min_rows), props.max_rows.map(kept).or(limit.fetch));
    props
}
