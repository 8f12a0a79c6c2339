//! A WITH query that is read several times, with a copy for each reader in its place.

use planlab_plan::{
    Aggregate, AggregateFunction, Expr, GroupingSets, Ids, NamedExpr, Op, Output, OutputColumn, Plan,
    Project, With,
};

use super::Explorer;
use crate::rule::Guard;
use crate::rules::joins::OUTER_JOIN_TO_INNER;
use crate::rules::sets::{check_inlinable, references, with_reference_replaced};
use crate::{Estimator, Family, MatchOrder, Program, Rule, Settings, optimize};

impl Explorer<'_> {
    pub(super) fn inlined(
        &mut self,
        with: &With<Plan>,
        estimator: &Estimator,
        ids: &mut Ids,
    ) -> Option<Plan> {
        let readers: Vec<_> = references(&with.body, with.id).collect();
        if readers.len() < 2
            || check_inlinable(with, Guard::default()).is_err()
            || !copies_agree(&with.definition)
        {
            return None;
        }
        self.spend(with.body.size() + with.definition.size().saturating_mul(readers.len()))?;
        let mut body = with.body.clone();
        for (place, reference) in readers {
            let (copy, renaming) = with.definition.copy(ids);
            body = with_reference_replaced(&body, place, reference, copy, &renaming)?;
        }
        self.rewritten(body, estimator, ids)
    }

    /// Lets each reader's filters and choice of columns reach its copy, by the rules that are on for the query.
    fn rewritten(&self, body: Plan, estimator: &Estimator, ids: &mut Ids) -> Option<Plan> {
        let enabled = |rule: &Rule| {
            let helps =
                matches!(rule.family, Family::Expressions | Family::Filters | Family::Columns | Family::Sets);
            (helps || *rule == OUTER_JOIN_TO_INNER) && self.options.rewrites.contains(&rule.name)
        };
        let program = Program::standard();
        let settings = Settings {
            program: &program,
            enabled: &enabled,
            order: MatchOrder::TopDown,
            limit: None,
            estimator,
        };
        // A root tells the rules that every column is needed.
        let wanted = body.props().columns.clone();
        let columns = wanted
            .iter()
            .map(|column| OutputColumn { name: column.name().to_owned(), column: column.clone() });
        let root = ids.node(Output { input: body, columns: columns.collect(), order: Vec::new() }, None);
        let mut trace = optimize(root, std::mem::take(ids), &settings);
        *ids = std::mem::take(&mut trace.ids);
        let Op::Output(Output { input, columns, .. }) = trace.last_plan().op() else { return None };
        let item =
            |(column, given): (_, &OutputColumn)| NamedExpr { column, expr: Expr::column(&given.column) };
        let items: Vec<NamedExpr> = wanted.into_iter().zip(columns).map(item).collect();
        if items.iter().all(NamedExpr::is_pass_through) {
            return Some(input.clone());
        }
        // The root has taken over a projection that only renamed.
        Some(ids.node(Project { input: input.clone(), items }, None))
    }
}

/// Whether two copies are certain to give the same rows.
///
/// A sum of floats depends on the order of its rows, which two copies need not share. A query that compares
/// one reader's total with another's would then lose rows.
fn copies_agree(definition: &Plan) -> bool {
    !definition.props().arbitrary
        && definition.nodes().all(|node| match node.op() {
            Op::Aggregate(Aggregate { calls, .. }) | Op::GroupingSets(GroupingSets { calls, .. }) => {
                calls.iter().all(|(_, call)| {
                    !call.ty.is_float()
                        || matches!(call.function, AggregateFunction::Min | AggregateFunction::Max)
                })
            }
            Op::Window(window) => window.calls.iter().all(|(column, _)| !column.ty().is_float()),
            Op::Recursive(_) => false,
            _ => true,
        })
}
