//! Following a column down to the operator that decides its values.

use std::rc::Rc;

use planlab_plan::{
    Aggregate, Column, Expr, GroupingSets, Join, JoinKind, NamedExpr, Op, Plan, Positional, Scan,
    SetOperation, Side, Union, UnionInput, Value,
};

use super::computed::{numbered, united, written_out};
use super::domain::{Basis, Domain, NOTHING};
use super::scope::Scope;
use super::{Estimator, conditions_of};
use crate::formula::Sheet;

impl Estimator {
    /// The columns that `exprs` read, as they enter the joins of `inputs`.
    pub(super) fn scope(&mut self, inputs: &[&Plan], exprs: &[&Expr]) -> Scope {
        Scope::gather(exprs, &mut |column| self.find(inputs, column))
    }

    /// The same, as they leave `input`.
    pub(super) fn final_scope(&mut self, input: &Plan, exprs: &[&Expr]) -> Scope {
        Scope::gather(exprs, &mut |column| has(input, column).then(|| self.leaving(input, column)))
    }

    /// The same, as they are in a scan's table.
    pub(super) fn table_scope(&mut self, plan: &Plan, scan: &Scan, exprs: &[&Expr]) -> Scope {
        Scope::gather(exprs, &mut |column| self.stored(plan, scan, column))
    }

    pub(super) fn find(&mut self, inputs: &[&Plan], column: &Column) -> Option<Rc<Domain>> {
        inputs.iter().find(|input| has(input, column)).map(|input| self.entering(input, column))
    }

    /// A column as it enters the joins at the top of `plan`, which is the same in any order of them.
    pub(super) fn entering(&mut self, mut plan: &Plan, column: &Column) -> Rc<Domain> {
        while let Some(input) = self.passed_on_from(plan, column) {
            plan = input;
        }
        let estimate = self.estimate(plan);
        if let Some((_, known)) = estimate.columns.borrow().iter().find(|(id, _)| *id == column.id()) {
            return known.clone();
        }
        let (rows, memory) = (estimate.unrounded.max(1.0), self.memory.clone());
        let mut make = || Rc::new(self.make(plan, column, rows));
        let domain = match plan.op() {
            Op::Scan(scan) => {
                let conditions = scan.filter.iter().map(|conjunct| conjunct.expr.clone()).collect();
                memory.columns.get((plan.id(), column.id(), conditions, rows.to_bits()), make)
            }
            _ => make(),
        };
        estimate.columns.borrow_mut().push((column.id(), domain.clone()));
        domain
    }

    /// A column as it leaves `plan`. The textbook takes it that joins lose no value.
    pub(super) fn leaving(&mut self, plan: &Plan, column: &Column) -> Rc<Domain> {
        let (domain, block) = (self.entering(plan, column), self.block(plan));
        match block.is_join && !self.is_textbook() {
            true => block.leaving(&Expr::column(column), &domain, self.rows(plan)).into(),
            false => domain,
        }
    }

    fn passed_on_from<'a>(&mut self, plan: &'a Plan, column: &Column) -> Option<&'a Plan> {
        let input = match plan.op() {
            Op::Filter(filter) => Some(&filter.input).filter(|input| self.block(input).is_join)?,
            Op::Project(project) => &project.input,
            Op::Window(window) => &window.input,
            Op::Sort(sort) => &sort.input,
            Op::Exchange(exchange) => &exchange.input,
            Op::Output(output) => &output.input,
            Op::With(with) => &with.body,
            op => {
                let join = op.any_join()?;
                let side = side_of(join, column);
                Some(join.input(side)).filter(|_| !join.kind.pads(side))?
            }
        };
        has(input, column).then_some(input)
    }

    fn stored(&mut self, plan: &Plan, scan: &Scan, column: &Column) -> Option<Rc<Domain>> {
        let read = scan.columns.iter().find(|read| read.column == *column)?;
        Some(self.memory.columns.get((plan.id(), column.id(), Vec::new(), 0), || {
            let domain = Domain::of(&scan.table, read.index, plan.id());
            Rc::new(if self.is_textbook() { domain.uniform() } else { domain })
        }))
    }

    pub(super) fn make(&mut self, plan: &Plan, column: &Column, rows: f64) -> Domain {
        let (node, blank) = (plan.id(), Domain::unknown(plan.id(), rows));
        let conditions = conditions_of(plan.op().conjuncts());
        let item = |items: &[NamedExpr]| {
            items.iter().find(|item| item.column == *column).map(|item| item.expr.clone())
        };
        match plan.op() {
            Op::Scan(scan) => {
                let (scope, before) =
                    (self.table_scope(plan, scan, &conditions), self.stored(plan, scan, column));
                self.filtered(column, &conditions, &scope, before.as_deref().unwrap_or(&blank), rows)
            }
            Op::Filter(filter) => {
                let (scope, before) =
                    (self.scope(&[&filter.input], &conditions), self.find(&[&filter.input], column));
                self.filtered(column, &conditions, &scope, before.as_deref().unwrap_or(&blank), rows)
            }
            Op::Values(values) => match values.columns.iter().position(|own| own == column) {
                Some(index) => written_out(blank, &mut values.rows.iter().map(|row| &row[index])),
                None => blank,
            },
            Op::Project(project) => self.computed(&project.input, item(&project.items), blank),
            Op::Aggregate(Aggregate { input, keys, calls })
            | Op::GroupingSets(GroupingSets { input, keys, calls, .. }) => {
                if let Some((_, call)) = calls.iter().find(|(own, _)| own == column) {
                    let scope = self.final_scope(input, &call.args.iter().collect::<Vec<_>>());
                    let size = (self.rows(input) / rows).max(1.0);
                    return self.aggregated(call, &scope, size, blank);
                }
                self.computed(input, item(keys), blank).grouped().moved(node, rows).cut_by(node.0.into())
            }
            Op::Window(window) => {
                let call =
                    window.calls.iter().find(|(own, _)| own == column).map(|(_, call)| call.as_positional());
                let Some(Some(Positional::RowNumber | Positional::Rank | Positional::DenseRank)) = call
                else {
                    return blank;
                };
                let keys: Vec<Expr> = window.partition.iter().map(Expr::column).collect();
                let partitions =
                    self.groups(&window.input, &keys.iter().collect::<Vec<_>>(), &mut Sheet::silent());
                numbered(blank, 1.0, rows / partitions.value.max(1.0))
            }
            Op::Series(series) if series.column == *column => {
                let length = rows / self.rows(&series.input).max(1.0);
                match [&series.start, &series.step]
                    .map(|bound| bound.constant_value().and_then(|value| value.as_f64()))
                {
                    [Some(first), Some(1.0)] => numbered(blank, first, length),
                    _ => blank.with_values(length, Basis::Derived),
                }
            }
            Op::Union(Union { columns, .. }) | Op::SetOperation(SetOperation { columns, .. }) => {
                let Some(index) = columns.iter().position(|own| own == column) else { return blank };
                let mut branches = plan.op().branches();
                if matches!(plan.op(), Op::SetOperation(_)) {
                    branches.truncate(1);
                }
                let all = branches.iter().map(|branch| self.rows(&branch.input)).sum::<f64>().max(1.0);
                let weighed = |b: &UnionInput<Plan>| {
                    (self.leaving(&b.input, &b.columns[index]), self.rows(&b.input) / all)
                };
                united(&branches.into_iter().map(weighed).collect::<Vec<_>>(), column, node, rows)
            }
            Op::WithRef(reference) => {
                let source =
                    reference.columns.iter().find(|read| read.column == *column).map(|read| &read.source);
                match self
                    .definitions
                    .get(&reference.id)
                    .map(|(plan, _)| plan.clone())
                    .zip(source)
                    .filter(|(plan, source)| has(plan, source))
                {
                    Some((definition, source)) => Domain::clone(&self.leaving(&definition, source))
                        .cut_by(definition.id().0.into())
                        .moved(node, rows),
                    None => blank,
                }
            }
            Op::Limit(limit) => {
                Domain::clone(&self.leaving(&limit.input, column)).thinned(rows).moved(node, rows)
            }
            op => match (op.any_join(), op.inputs().first()) {
                (Some(join), _) => self.joined(join, column, blank),
                (None, Some(input)) if has(input, column) => {
                    Domain::clone(&self.leaving(input, column)).moved(node, rows)
                }
                _ => blank,
            },
        }
    }

    fn computed(&mut self, input: &Plan, expr: Option<Expr>, blank: Domain) -> Domain {
        let Some(expr) = expr else { return blank };
        if let Some(value) = expr.as_literal() {
            return blank.listing([(value.clone(), 1.0)]);
        }
        let scope = self.final_scope(input, &[&expr]);
        self.expression(&expr, &scope)
            .filter(|_| !expr.is_volatile())
            .map_or(blank, |domain| Domain::clone(&domain))
    }

    /// A join's mark, or a column that it pads with NULLs.
    fn joined(&mut self, join: &Join<Plan>, column: &Column, blank: Domain) -> Domain {
        let side = side_of(join, column);
        if matches!(join.kind, JoinKind::Mark { .. }) {
            let chance = self.matches(join, Side::Left, &mut Sheet::silent()).chance.value.clamp(0.0, 0.95);
            return blank.listing([(Value::Boolean(true), chance), (Value::Boolean(false), 1.0 - chance)]);
        }
        let matches = self.matches(join, side.other(), &mut Sheet::silent());
        let unmatched = (1.0 - matches.chance.value).max(0.0);
        let padded = unmatched / (unmatched + matches.count.value).max(NOTHING);
        let domain = self.leaving(join.input(side), column);
        Domain {
            nulls: padded + domain.nulls * (1.0 - padded),
            knows_nulls: true,
            common: domain
                .common
                .iter()
                .map(|(value, share)| (value.clone(), share * (1.0 - padded)))
                .collect(),
            stored: None,
            sample: None,
            ..Domain::clone(&domain)
        }
    }
}

fn has(plan: &Plan, column: &Column) -> bool {
    plan.props().column_set.contains(column)
}

fn side_of(join: &Join<Plan>, column: &Column) -> Side {
    if has(&join.right, column) { Side::Right } else { Side::Left }
}
