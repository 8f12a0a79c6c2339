//! General unnesting, after Neumann and Kemper's "Unnesting Arbitrary Queries".
//!
//! The *domain* of a subquery is the set of distinct outer values that it reads. A *domain join* is an inner
//! dependent join with a domain on its left. Since no row of a domain repeats, the domain's columns tell the runs
//! of the subquery apart, and the join can move below any operator that is told to keep those runs apart.

mod groups;
mod introduce;
mod joins;
mod recursion;
mod rows;
mod sets;
mod substitute;
mod with;

pub(crate) use groups::*;
pub(crate) use introduce::*;
pub(crate) use joins::*;
use planlab_plan::{
    Aggregate, Column, ColumnSet, Comparison, Conjunct, DependentJoin, Expr, Ids, Join, JoinKind, NamedExpr,
    Op, Plan, Renaming,
};
pub(crate) use recursion::*;
pub(crate) use rows::*;
pub(crate) use sets::*;
pub(crate) use substitute::*;
pub(crate) use with::*;

use super::decorrelate::is_correlated;
use super::source::Source;
use crate::rule::Miss;
use crate::rules::remedies;
use crate::rules::wording::{listed, tables};

/// A domain join whose right side still reads the domain.
struct Descent<'a> {
    node: &'a Plan,
    domain: &'a Plan,
    /// The right side, whose top operator is to be passed.
    below: &'a Plan,
}

/// A second domain join, on a copy of the domain.
struct Twin {
    plan: Plan,
    /// What the copy calls the domain's columns.
    renaming: Renaming,
}

impl<'a> Descent<'a> {
    fn of(node: &'a Plan) -> Result<Descent<'a>, Miss> {
        match node.op() {
            Op::DependentJoin(DependentJoin {
                join: join @ Join { kind: JoinKind::Inner, .. },
                guard: None,
            }) if join.on.is_empty()
                && is_correlated(join)
                && is_domain(&join.left)
                && obstacle(join).is_none() =>
            {
                Ok(Descent { node, domain: &join.left, below: &join.right })
            }
            _ => Err(Miss::NoMatch),
        }
    }

    fn columns(&self) -> &'a [Column] {
        &self.domain.props().columns
    }

    /// The domain's columns, for a reason.
    fn named(&self) -> String {
        listed(self.columns())
    }

    /// Items or group keys that hand on the domain's columns, followed by `own`.
    fn before(&self, own: &[NamedExpr]) -> Vec<NamedExpr> {
        self.columns().iter().map(NamedExpr::pass_through).chain(own.iter().cloned()).collect()
    }

    fn is_read_by(&self, plan: &Plan) -> bool {
        plan.props().outer.intersects(&self.domain.props().column_set)
    }

    /// The same join, with `input` as its right side.
    fn onto(&self, input: &Plan) -> Plan {
        self.node.with_input(1, input.clone())
    }

    /// The operator that is passed, with the join on one of its inputs.
    fn under(&self, index: usize) -> Plan {
        self.below.with_input(index, self.onto(self.below.op().inputs()[index]))
    }

    fn twin_onto(&self, input: &Plan, ids: &mut Ids) -> Twin {
        let (domain, renaming) = self.domain.copy(ids);
        let plan = ids.node(domain_join(domain, renaming.plan(input)), self.node.span());
        Twin { plan, renaming }
    }

    /// What a copy calls the domain's columns, in their order.
    fn columns_in(&self, renaming: &Renaming) -> Vec<Column> {
        self.columns().iter().map(|column| renaming.column(column)).collect()
    }

    /// The conditions that pair a row of the domain with the same row of a copy.
    fn same_run(&self, renaming: &Renaming, ids: &mut Ids) -> Vec<Conjunct> {
        same_values(self.columns(), renaming, &self.domain.props().not_null, ids)
    }
}

pub(super) fn is_domain(plan: &Plan) -> bool {
    domain_source(plan).is_some()
}

pub(super) fn is_domain_join(node: &Plan) -> bool {
    Descent::of(node).is_ok()
}

fn domain_join(domain: Plan, right: Plan) -> DependentJoin<Plan> {
    DependentJoin { join: Join::new(JoinKind::Inner, domain, right, Vec::new()), guard: None }
}

fn distinct(input: Plan, columns: &[Column], ids: &mut Ids) -> Plan {
    let (keys, span) = (columns.iter().map(NamedExpr::pass_through).collect(), input.span());
    ids.node(Aggregate { input, keys, calls: Vec::new() }, span)
}

/// If `plan` can serve as a domain, what it takes its values from. Each copy of it has the same rows.
fn domain_source(plan: &Plan) -> Option<Source<'_>> {
    match plan.op() {
        Op::Aggregate(distinct)
            if distinct.calls.is_empty() && distinct.keys.iter().all(NamedExpr::is_pass_through) =>
        {
            Source::of(&distinct.input)
        }
        _ => None,
    }
}

/// Why the right side must run for one outer row at a time, if it must.
fn obstacle(join: &Join<Plan>) -> Option<Miss> {
    let (outer, right) = (&join.left.props().column_set, &join.right);
    if !right.props().volatile && !right.props().can_fail {
        return None;
    }
    // A domain never gets below an operator that does not read it.
    let is_shared_draw = |node: &&Plan| {
        node.op().exprs().into_iter().any(Expr::is_volatile) && !node.props().outer.intersects(outer)
    };
    if let Some(draw) = right.nodes().find(is_shared_draw) {
        let why = format!(
            "The {} over {} calls random() but reads no outer column, so all outer rows would share one draw.",
            draw.describe().operator,
            tables(draw)
        );
        return Some(Miss::declined(why, remedies::VOLATILE));
    }
    let stops_early =
        right.nodes().any(|node| matches!(node.op(), Op::Limit(limit) if limit.order.is_empty()));
    right.nodes().find_map(|node| match node.op() {
        Op::Recursive(recursive) if stops_early => {
            let why = format!(
                "Perhaps only the LIMIT ends {}, and a row number would wait for all its rows.",
                recursive.name
            );
            Some(Miss::declined(why, "End the recursion with a WHERE, and give the LIMIT an ORDER BY."))
        }
        _ => None,
    })
}

/// Each column has the value of its twin. NULL is an outer value like any other, so it must match itself.
fn same_values(columns: &[Column], twins: &Renaming, not_null: &ColumnSet, ids: &mut Ids) -> Vec<Conjunct> {
    let same = |column: &Column| {
        let comparison = if not_null.contains(column) { Comparison::Equal } else { Comparison::NotDistinct };
        ids.conjunct(Expr::comparison(comparison, Expr::column(column), Expr::column(&twins.column(column))))
    };
    columns.iter().map(same).collect()
}
