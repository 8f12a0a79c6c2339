//! Row estimates, from table sizes and the bounds of columns. They steer choices and never justify a rewrite.

mod domain;
mod selectivity;

use std::collections::{BTreeMap, HashMap};

use domain::Domain;
use planlab_plan::{
    Aggregate, Column, ColumnId, ColumnSet, Comparison, Conjunct, Expr, Join, JoinKind, NamedExpr, NodeId,
    Op, Plan, Scan, Series, SetKind, Side, WithId,
};

use crate::Profile;
use crate::formula::{Formula, Sheet, Term};

/// The formulas of a profile that estimates as another system does.
pub trait RowModel {
    /// A node's rows, given those of its inputs, with any lines that lead to them. They are taken as they are:
    /// nothing is rounded or bounded afterwards. None leaves the node to the textbook's formulas.
    fn rows(&self, plan: &Plan, inputs: &[f64], sheet: &mut Sheet) -> Option<Term>;

    /// The share of a table's rows that these conditions keep.
    fn share(&self, conditions: &[&Expr]) -> f64;
}

/// The share of rows that is taken to have a match, where a join has no equality to go by.
const UNKNOWN_MATCH_SHARE: f64 = 0.5;
const UNKNOWN_SERIES_LENGTH: f64 = 100.0;
const UNKNOWN_LIST_LENGTH: f64 = 5.0;
const UNKNOWN_ROUNDS: f64 = 10.0;

/// Remembers what it has worked out, so one serves a whole trace. Ask it about a root before its subtrees.
#[derive(Default)]
pub struct Estimator {
    profile: Profile,
    rows: HashMap<NodeId, (Plan, f64)>,
    domains: HashMap<ColumnId, Domain>,
    with_rows: HashMap<WithId, f64>,
}

impl Estimator {
    pub fn new(profile: Profile) -> Estimator {
        Estimator { profile, ..Estimator::default() }
    }

    pub(crate) fn profile(&self) -> Profile {
        self.profile
    }

    /// One that estimates in the same way, and remembers nothing yet.
    pub fn fresh(&self) -> Estimator {
        Estimator::new(self.profile)
    }

    /// The working of the node's estimate. The last line is its rows.
    pub fn explain(&mut self, plan: &Plan) -> Vec<Formula> {
        let mut sheet = Sheet::written();
        let rows = self.modelled(plan, &mut sheet).unwrap_or_else(|| self.rows(plan).into());
        sheet.line("rows", rows);
        sheet.into_lines()
    }

    /// The share of the rows of a Scan's table that `conditions` keep, whatever the scan's own filter.
    pub fn scan_share(&mut self, scan: &Plan, conditions: &[&Expr]) -> f64 {
        self.rows(scan);
        match self.profile.row_model() {
            Some(model) => model.share(conditions),
            None => self.selectivity(conditions, &[]),
        }
    }

    /// Takes `rows` for this very node. Call it before asking about the nodes above.
    pub fn assume(&mut self, plan: &Plan, rows: f64, _why: &str) {
        self.rows(plan);
        self.rows.insert(plan.id(), (plan.clone(), rows));
    }

    fn modelled(&mut self, plan: &Plan, sheet: &mut Sheet) -> Option<Term> {
        let model = self.profile.row_model()?;
        let inputs: Vec<f64> = plan.op().inputs().into_iter().map(|input| self.rows(input)).collect();
        model.rows(plan, &inputs, sheet)
    }

    /// The rows that one run of the subtree produces.
    pub fn rows(&mut self, plan: &Plan) -> f64 {
        if let Some((known, rows)) = self.rows.get(&plan.id())
            && known.is(plan)
        {
            return *rows;
        }
        let most = plan.props().max_rows.map_or(f64::MAX, |rows| rows as f64);
        let rows = self.derive(plan).max(1.0).min(most);
        let rows = self.modelled(plan, &mut Sheet::silent()).map_or(rows, |rows| rows.value);
        self.rows.insert(plan.id(), (plan.clone(), rows));
        rows
    }

    /// The sum of the rows that all operators produce, over all their runs.
    pub fn work(&mut self, plan: &Plan) -> f64 {
        let own = self.rows(plan);
        let below = match plan.op() {
            Op::DependentJoin(dependent) => {
                let Join { left, right, .. } = &dependent.join;
                self.work(left) + self.rows(left) * self.work(right)
            }
            op => op.inputs().into_iter().map(|input| self.work(input)).sum(),
        };
        (own + below).min(f64::MAX)
    }

    fn derive(&mut self, plan: &Plan) -> f64 {
        match plan.op() {
            Op::Scan(scan) => self.scan_rows(plan.id(), scan),
            Op::Values(values) => values.rows.len() as f64,
            Op::Filter(filter) => {
                self.rows(&filter.input) * self.selectivity(&exprs(&filter.conjuncts), &[&filter.input])
            }
            Op::Project(project) => {
                let rows = self.rows(&project.input);
                self.learn_items(plan.id(), &project.items, rows);
                rows
            }
            Op::Join(join) => self.join_rows(join),
            Op::DependentJoin(dependent) => self.join_rows(&dependent.join),
            Op::Aggregate(aggregate) => self.group_count(plan.id(), aggregate),
            Op::GroupingSets(grouping) => {
                let input = self.rows(&grouping.input);
                self.learn_items(plan.id(), &grouping.keys, input);
                let groups = |set: &Vec<Column>| {
                    let keys = grouping.keys.iter().filter(|key| set.contains(&key.column));
                    self.combinations(keys.map(|key| &key.expr), &grouping.input).min(input)
                };
                let rows = grouping.sets.iter().map(groups).sum();
                self.learn_nothing(plan, grouping.calls.iter().map(|(column, _)| column), rows)
            }
            Op::Window(window) => {
                let rows = self.rows(&window.input);
                self.learn_nothing(plan, window.calls.iter().map(|(column, _)| column), rows)
            }
            Op::Series(series) => {
                let rows = self.rows(&series.input) * series_length(series).unwrap_or(UNKNOWN_SERIES_LENGTH);
                self.learn_nothing(plan, [&series.column], rows)
            }
            Op::Unnest(unnest) => {
                let longest = unnest.lists.iter().map(|list| list_length(&list.expr)).fold(1.0, f64::max);
                let rows = self.rows(&unnest.input) * longest;
                self.learn_nothing(plan, unnest.columns(), rows)
            }
            Op::Union(union) => {
                let rows = union.inputs.iter().map(|branch| self.rows(&branch.input)).sum();
                self.learn_branches(plan, &union.columns, rows)
            }
            Op::SetOperation(set) => {
                let (left, right) = (self.rows(&set.left.input), self.rows(&set.right.input));
                let most = if set.kind == SetKind::Intersect { left.min(right) } else { left };
                self.learn_branches(plan, &set.columns, most * UNKNOWN_MATCH_SHARE)
            }
            Op::Recursive(recursive) => {
                let first = self.rows(&recursive.anchor.input);
                self.with_rows.insert(recursive.id, first);
                let rows = first + self.rows(&recursive.step.input) * UNKNOWN_ROUNDS;
                self.learn_nothing(plan, &recursive.columns, rows)
            }
            Op::Limit(limit) => self.rows(&limit.input) - limit.offset as f64,
            Op::With(with) => {
                let rows = self.rows(&with.definition);
                self.with_rows.insert(with.id, rows);
                self.rows(&with.body)
            }
            Op::WithRef(reference) => {
                let rows = self.with_rows.get(&reference.id).copied().unwrap_or(1.0);
                reference
                    .columns
                    .iter()
                    .for_each(|read| self.learn_copy(&read.column, Some(&read.source), plan.id(), rows));
                rows
            }
            Op::Sort(sort) => self.rows(&sort.input),
            Op::Output(output) => self.rows(&output.input),
        }
    }

    fn scan_rows(&mut self, node: NodeId, scan: &Scan) -> f64 {
        let rows = scan.table.rows as f64;
        for read in &scan.columns {
            self.domains.insert(read.column.id(), Domain::of(&scan.table.columns[read.index], node, rows));
        }
        rows * self.selectivity(&exprs(&scan.filter), &[])
    }

    /// Notes that nothing is known of `columns` but the number of rows, which it hands back.
    fn learn_nothing<'a>(
        &mut self,
        plan: &Plan,
        columns: impl IntoIterator<Item = &'a Column>,
        rows: f64,
    ) -> f64 {
        self.domains
            .extend(columns.into_iter().map(|column| (column.id(), Domain::unknown(plan.id(), rows))));
        rows
    }

    /// Notes that `columns` have the values of the operator's branches, and hands back its `rows`.
    fn learn_branches(&mut self, plan: &Plan, columns: &[Column], rows: f64) -> f64 {
        let (branches, unknown) = (plan.op().branches(), Domain::unknown(plan.id(), rows));
        for (index, column) in columns.iter().enumerate() {
            let own = branches
                .iter()
                .map(|branch| *self.domains.get(&branch.columns[index].id()).unwrap_or(&unknown));
            let merged = own.reduce(Domain::merged).unwrap_or(unknown);
            self.domains.insert(column.id(), merged.copied_to(plan.id(), rows));
        }
        rows
    }

    /// How many different rows `keys` make. Those from one table make no more than that table has left.
    fn combinations<'a>(&self, keys: impl Iterator<Item = &'a Expr>, input: &Plan) -> f64 {
        let mut by_source: BTreeMap<Option<NodeId>, f64> = BTreeMap::new();
        for key in keys {
            let source = self.domain(key).map(|domain| domain.source);
            let most = if source.is_some() { self.fewest_rows(key, &[input]) } else { f64::MAX };
            let values = by_source.entry(source).or_insert(1.0);
            *values = (*values * self.distinct(key)).min(most);
        }
        by_source.values().product()
    }

    fn learn_items(&mut self, node: NodeId, items: &[NamedExpr], rows: f64) {
        for item in items.iter().filter(|item| !item.is_pass_through()) {
            self.learn_copy(&item.column, item.expr.as_column(), node, rows);
        }
    }

    fn learn_copy(&mut self, column: &Column, original: Option<&Column>, node: NodeId, rows: f64) {
        let known = original.and_then(|original| self.domains.get(&original.id()));
        let domain = known.map_or(Domain::unknown(node, rows), |known| known.copied_to(node, rows));
        self.domains.insert(column.id(), domain);
    }

    fn group_count(&mut self, node: NodeId, aggregate: &Aggregate<Plan>) -> f64 {
        let input = self.rows(&aggregate.input);
        self.learn_items(node, &aggregate.keys, input);
        let groups =
            self.combinations(aggregate.keys.iter().map(|key| &key.expr), &aggregate.input).min(input);
        self.domains
            .extend(aggregate.calls.iter().map(|(column, _)| (column.id(), Domain::unknown(node, groups))));
        groups
    }

    fn join_rows(&mut self, join: &Join<Plan>) -> f64 {
        let (left, right) = (self.rows(&join.left), self.rows(&join.right));
        let pairs = self.pair_count(&join.left, &join.right, &exprs(&join.on));
        let has_keys = join.on.iter().any(|conjunct| join.equated(&conjunct.expr).is_some());
        let matched = if has_keys { pairs.min(left) } else { left * UNKNOWN_MATCH_SHARE };
        match join.kind {
            JoinKind::Inner => pairs,
            JoinKind::Left if join.matches_at_most_one(Side::Right) => left,
            JoinKind::Left => pairs.max(left),
            JoinKind::Right => pairs.max(right),
            JoinKind::Full => pairs.max(left).max(right),
            JoinKind::Semi => matched,
            // People seldom ask for the rows without a match when there are none.
            JoinKind::Anti => (left - matched).max(left * 0.1),
            JoinKind::Single | JoinKind::Mark { .. } => left,
        }
    }

    /// The pairs of rows that meet the conditions of a join.
    pub(crate) fn pair_count(&mut self, left: &Plan, right: &Plan, conditions: &[&Expr]) -> f64 {
        let (left_rows, right_rows) = (self.rows(left), self.rows(right));
        let share = |conditions: &[&Expr]| self.selectivity(conditions, &[left, right]);
        let mut counted = conditions.to_vec();
        // After `a = b` on one side, `a = c` and `b = c` remove the rows that either does. The one that is
        // counted is the one that leaves more, since that one completes a foreign key if any does.
        while let Some(twins) = twin_equalities(left, right, &counted) {
            let [first, second] =
                twins.map(|dropped| [&counted[..dropped], &counted[dropped + 1..]].concat());
            counted = if share(&first) > share(&second) { first } else { second };
        }
        let equalities = conditions.iter().filter(|condition| {
            matches!(condition.as_comparison(), Some((Comparison::Equal | Comparison::NotDistinct, ..)))
        });
        let equated = equalities.fold(ColumnSet::new(), |read, equality| read.union(equality.columns()));
        // A side that is joined on its key repeats no row of the other.
        let bounds = [(left, right_rows), (right, left_rows)].into_iter();
        let most = bounds
            .filter(|(side, _)| side.props().is_unique_without_nulls(&equated))
            .fold(f64::MAX, |most, (_, rows)| most.min(rows));
        (left_rows * share(&counted) * right_rows).min(most).max(1.0)
    }
}

fn series_length(series: &Series<Plan>) -> Option<f64> {
    let number = |bound: &Expr| Some(bound.as_literal()?.as_exact()?.0 as f64);
    Some((number(&series.stop)? - number(&series.start)?) / number(&series.step)? + 1.0)
}

fn list_length(list: &Expr) -> f64 {
    let text = list.as_literal().and_then(|value| value.as_text());
    text.map_or(UNKNOWN_LIST_LENGTH, |text| planlab_plan::json::items(text).count() as f64)
}

fn exprs(conjuncts: &[Conjunct]) -> Vec<&Expr> {
    conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()).collect()
}

/// The positions of two equalities that link the same two classes of columns.
fn twin_equalities(left: &Plan, right: &Plan, conditions: &[&Expr]) -> Option<[usize; 2]> {
    let classes = || left.props().equivalences.iter().chain(&right.props().equivalences);
    let mut seen = HashMap::new();
    conditions.iter().enumerate().find_map(|(index, condition)| {
        let (Comparison::Equal, a, b) = condition.as_comparison()? else { return None };
        a.as_column().and(b.as_column())?;
        let touched = classes().filter(|class| class.intersects(condition.columns()));
        let linked = touched.fold(condition.columns().clone(), |linked, class| linked.union(class));
        Some([seen.insert(linked, index)?, index])
    })
}
