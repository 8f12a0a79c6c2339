//! Computing a call in two stages: for parts of a group, and then over the parts.

use planlab_plan::{Aggregate, AggregateCall, AggregateFunction, Expr, NamedExpr, NodeId, Plan, Value};

use super::{Call, as_aggregate, ill_typed, same_keys};
use crate::rule::{Context, Guard, Miss, Stake};
use crate::rules::rebuild::{define, named};
use crate::rules::wording::brief;

#[derive(Default)]
pub(super) struct Stages {
    pub lower: Vec<Call>,
    pub upper: Vec<Call>,
    /// Counts, from the sums of their parts.
    repairs: Vec<NamedExpr>,
}

/// The function that makes the result of `call` from its results for parts of the rows.
pub(super) fn combiner(call: &AggregateCall, guard: Guard) -> Result<AggregateFunction, Miss> {
    match call.function {
        AggregateFunction::Min | AggregateFunction::Max => Ok(call.function),
        AggregateFunction::Count | AggregateFunction::Sum if !call.distinct => Ok(AggregateFunction::Sum),
        _ => {
            let why =
                format!("{} cannot be put together from its results for parts of a group.", brief(call));
            guard.refuse(
                Stake::Rows,
                why,
                "Use count, sum, min or max without DISTINCT: write avg as a sum over a count.",
            )?;
            let adds_up = matches!(call.function, AggregateFunction::Count | AggregateFunction::Sum);
            Ok(if adds_up { AggregateFunction::Sum } else { call.function })
        }
    }
}

/// An aggregate above another with the same keys, and which operator that lower one is.
pub(crate) fn in_two_stages(node: &Plan, context: &mut Context) -> Result<(Plan, NodeId), Miss> {
    let (aggregate, mut stages) = (as_aggregate(node)?, Stages::default());
    aggregate.calls.iter().try_for_each(|call| stages.split(call, context))?;
    let lower = context.ids.node(Aggregate { calls: stages.lower.clone(), ..aggregate.clone() }, node.span());
    let id = lower.id();
    Ok((stages.finish(node, lower, same_keys(&aggregate.keys), context), id))
}

impl Stages {
    pub fn split(&mut self, (column, call): &Call, context: &mut Context) -> Result<(), Miss> {
        let (function, name) = (combiner(call, context.guard())?, format!("part_{}", call.function.name()));
        let part = context.ids.column(&name, &name, call.ty);
        let combined = AggregateCall::new(function, vec![Expr::column(&part)], false).map_err(ill_typed)?;
        self.lower.push((part, call.clone()));
        if call.function != AggregateFunction::Count {
            self.upper.push((column.clone(), combined));
            return Ok(());
        }
        // The sum of no parts is NULL, where the count of no rows is 0.
        let total = context.ids.column("total", combined.to_string(), combined.ty);
        let count = Expr::coalesce(vec![Expr::column(&total), Expr::literal(Value::Integer(0), total.ty())]);
        self.repairs.push(named(column, count.and_then(|count| count.coerce(call.ty)).map_err(ill_typed)?));
        self.upper.push((total, combined));
        Ok(())
    }

    /// `node` as the upper stage, over an input that has the columns of the lower one.
    pub fn finish(self, node: &Plan, input: Plan, keys: Vec<NamedExpr>, context: &mut Context) -> Plan {
        define(node.with_op(Aggregate { input, keys, calls: self.upper }), self.repairs, context)
    }
}
