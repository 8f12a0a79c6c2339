//! Taking out of a subquery the conditions that tie it to the outer row.

use planlab_plan::{
    Aggregate, ColumnSet, Comparison, Conjunct, Expr, Ids, Join, JoinKind, NamedExpr, Op, Plan, Project,
    Risk, Side,
};

use crate::rule::{Guard, Miss, Stake, declined};
use crate::rules::wording::{brief, listed};
use crate::rules::{columns_read, pass_through, remedies, with_conjuncts};

const READ_AT_THE_TOP: &str = "Read the outer row only in a WHERE that stands above that operator.";

/// A subtree without some of its conditions. Filtering `plan` by them gives the old subtree's rows again.
pub(super) struct Lifted {
    pub plan: Plan,
    pub conditions: Vec<Conjunct>,
}

/// Lifts the conditions that read the columns of `outer`, the left side of a dependent join.
pub(super) struct Lifter<'a> {
    pub outer: &'a Plan,
    pub guard: Guard<'a>,
    pub ids: &'a mut Ids,
}

impl Lifter<'_> {
    /// Frees `plan` of the outer row entirely, or says what is in the way.
    pub fn lift(&mut self, plan: &Plan) -> Result<Lifted, Miss> {
        if !self.is_correlated(&plan.props().outer) {
            return Ok(Lifted { plan: plan.clone(), conditions: Vec::new() });
        }
        let lifted = match plan.op() {
            Op::Filter(_) => self.lift_through(plan, &[0], true)?,
            Op::Join(Join { kind: JoinKind::Inner, .. }) => self.lift_through(plan, &[0, 1], true)?,
            Op::Project(project) => self.lift_through_project(plan, project)?,
            Op::Aggregate(aggregate) if !aggregate.keys.is_empty() => {
                self.group_by_correlation(plan, aggregate)?
            }
            Op::Aggregate(aggregate) => {
                // The COUNT bug: an outer row without a group loses its count of 0.
                let remedy = "Add a GROUP BY, or use a rule that brings back the outer rows without a group.";
                self.guard.refuse(Stake::Rows, self.obstacle(plan), remedy)?;
                self.group_by_correlation(plan, aggregate)?
            }
            Op::Limit(_) | Op::Window(_) => {
                self.guard.refuse(Stake::Rows, self.obstacle(plan), READ_AT_THE_TOP)?;
                self.lift_through(plan, &[0], false)?
            }
            op if op.any_join().is_some_and(|join| !join.kind.pads(Side::Left)) => {
                self.lift_through(plan, &[0], false)?
            }
            _ => return declined(self.obstacle(plan), READ_AT_THE_TOP),
        };
        self.checked(lifted, plan)
    }

    /// Makes one run of the aggregate serve all outer rows: each `inner = outer` below it adds `inner` as a key.
    pub fn group_by_correlation(&mut self, plan: &Plan, aggregate: &Aggregate<Plan>) -> Result<Lifted, Miss> {
        let Lifted { plan: input, mut conditions } = self.lift(&aggregate.input)?;
        let inner = &input.props().column_set;
        let mut keys = aggregate.keys.clone();
        for conjunct in conditions.iter_mut().filter(|conjunct| conjunct.expr.columns().intersects(inner)) {
            let Some(value) = inner_side(&conjunct.expr, inner).cloned() else {
                let why = format!(
                    "{} is not an equality with the outer row, so no group key can stand for it.",
                    brief(&conjunct.expr)
                );
                return declined(why, "Tie the subquery to the outer row with = alone.");
            };
            let key = match keys.iter().find(|key| key.expr == value) {
                Some(key) => key.column.clone(),
                None => {
                    let column = value
                        .as_column()
                        .cloned()
                        .unwrap_or_else(|| self.ids.column("key", "key", value.ty()));
                    keys.push(NamedExpr { column: column.clone(), expr: value.clone() });
                    column
                }
            };
            conjunct.expr = conjunct.expr.replace(&mut |part| (*part == value).then(|| Expr::column(&key)));
        }
        let grouped = plan.with_op(Aggregate { input, keys, calls: aggregate.calls.clone() });
        self.checked(Lifted { plan: grouped, conditions }, plan)
    }

    /// Lifts from the listed inputs, and with `own` from the operator's own conditions too.
    fn lift_through(&mut self, plan: &Plan, inputs: &[usize], own: bool) -> Result<Lifted, Miss> {
        let mut result = Lifted { plan: plan.clone(), conditions: Vec::new() };
        for &index in inputs {
            let lifted = self.lift(plan.op().inputs()[index])?;
            result.plan = result.plan.with_input(index, lifted.plan);
            result.conditions.extend(lifted.conditions);
        }
        if own {
            let mut stayed = Vec::new();
            for conjunct in plan.op().conjuncts() {
                // One that can fail follows the conditions that came before it, so that it sees no more rows.
                let follows = conjunct.expr.risk() == Risk::BadValue && !result.conditions.is_empty();
                let leaves = follows || self.is_correlated(conjunct.expr.columns());
                if leaves { &mut result.conditions } else { &mut stayed }.push(conjunct.clone());
            }
            result.plan = with_conjuncts(&result.plan, stayed);
        }
        Ok(result)
    }

    fn lift_through_project(&mut self, plan: &Plan, project: &Project<Plan>) -> Result<Lifted, Miss> {
        let Lifted { plan: input, conditions } = self.lift(&project.input)?;
        let missing = columns_read(&conditions).difference(&plan.props().column_set);
        let items = [project.items.clone(), pass_through(&input, &missing)].concat();
        Ok(Lifted { plan: plan.with_op(Project { input, items }), conditions })
    }

    fn checked(&self, lifted: Lifted, original: &Plan) -> Result<Lifted, Miss> {
        if self.is_correlated(&lifted.plan.props().outer) {
            return declined(self.obstacle(&lifted.plan), READ_AT_THE_TOP);
        }
        if original.props().volatile {
            self.guard.refuse(
                Stake::Rows,
                "The subquery gives another answer each time, so it must run for each outer row.",
                remedies::VOLATILE,
            )?;
        }
        if lifted.plan.props().can_fail {
            let why = "The subquery can fail, and without its correlation it would run on rows that no outer row asks for.";
            self.guard.refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
        }
        Ok(lifted)
    }

    fn obstacle(&self, plan: &Plan) -> String {
        format!(
            "The subquery reads {} at or below its {}, and no condition can move up through that.",
            listed(self.outer.props().columns_in(&plan.props().outer)),
            plan.describe().operator
        )
    }

    fn is_correlated(&self, columns: &ColumnSet) -> bool {
        columns.intersects(&self.outer.props().column_set)
    }
}

/// For an equality of something that reads only `inner` with something that reads none of it, the former.
fn inner_side<'a>(condition: &'a Expr, inner: &ColumnSet) -> Option<&'a Expr> {
    let (Comparison::Equal | Comparison::NotDistinct, a, b) = condition.as_comparison()? else { return None };
    let splits =
        |(own, other): &(&Expr, &Expr)| own.columns().is_subset(inner) && !other.columns().intersects(inner);
    [(a, b), (b, a)].into_iter().find(splits).map(|(own, _)| own)
}
