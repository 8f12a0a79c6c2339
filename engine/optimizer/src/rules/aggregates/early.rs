//! Early aggregation: grouping a part of the input first, so that fewer rows travel.

use planlab_plan::{
    Aggregate, ColumnSet, Expr, JoinKind, NamedExpr, NodeId, Op, Plan, Renaming, Side, Union, UnionInput,
};

use super::stages::{Stages, combiner};
use super::{Call, as_aggregate, key_columns, same_keys};
use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::lineage::equal_means_same;
use crate::rules::rebuild::{check_movable, check_repeatable, named, twin, union_of};
use crate::rules::wording::{brief, listed, tables};
use crate::rules::{pass_through, remedies};

pub(crate) const PUSH_AGGREGATE_BELOW_JOIN: Rule = Rule {
    name: "push_aggregate_below_join",
    title: "Aggregate before a join",
    family: Family::Aggregates,
    summary: "Groups one side of a join by the columns that are read from it, and combines those groups after the join.",
    conditions: &[
        "the join is inner, and reads a column of that side",
        "the calls on that side are count, sum, min or max, and cannot fail",
        "the calls on the other side ignore repeated rows",
    ],
    gain: "The join sees one row for each group, which pays if the groups are large.",
    example: "SET rules.push_aggregate_below_join = on;\nSELECT e.name, sum(b.amt) FROM emp e JOIN bonus b ON b.emp_id = e.id GROUP BY e.name",
    counter_example: "SET rules.push_aggregate_below_join = on;\nSELECT sum(e.sal), sum(b.amt) FROM emp e JOIN bonus b ON b.emp_id = e.id",
    apply: push_aggregate_below_join,
};

fn push_aggregate_below_join(node: &Plan, context: &mut Context) -> Attempt {
    let aggregate = as_aggregate(node)?;
    let Op::Join(join) = aggregate.input.op() else { return NO_MATCH };
    if join.kind != JoinKind::Inner {
        let why =
            format!("The input is a {}, and only an inner join just multiplies rows.", join.kind.words());
        context.guard().refuse(Stake::Rows, why, remedies::INNER_JOIN)?;
    }
    on_either_side(context.guard(), |side| {
        let stage = EarlyStage::of(aggregate, &[side], context.guard())?;
        let reason = format!(
            "Rows of {} that agree on {} have the same matches and fall into the same groups, so they can be combined first.",
            tables(stage.input),
            listed(stage.keys.iter().map(|key| &key.column))
        );
        fired(stage.apply(node, context)?.0, reason)
    })
}

/// A lower stage that an aggregate may have, somewhere below the joins and filters of its input.
pub(crate) struct EarlyStage<'a> {
    pub input: &'a Plan,
    /// All that is read of `input` on the way up.
    pub keys: Vec<NamedExpr>,
    aggregate: &'a Aggregate<Plan>,
    /// The operators on the way down, each with the input to take.
    passed: Vec<(&'a Plan, Side)>,
    /// The calls that read `input` alone, and the rest.
    own: Vec<&'a Call>,
    others: Vec<&'a Call>,
}

impl<'a> EarlyStage<'a> {
    /// `path` must not lead into a side whose rows a join only looks at, or counts.
    pub fn of(aggregate: &'a Aggregate<Plan>, path: &[Side], guard: Guard) -> Result<EarlyStage<'a>, Miss> {
        let (mut input, mut passed) = (&aggregate.input, Vec::new());
        for side in path {
            passed.push((input, *side));
            input = input.op().inputs()[*side as usize];
        }
        let props = input.props();
        let is_own = |expr: &Expr| expr.columns().is_subset(&props.column_set);
        let (own, others): (Vec<_>, Vec<_>) =
            aggregate.calls.iter().partition(|(_, call)| call.exprs().all(is_own));
        let mut later: Vec<&Expr> = aggregate.keys.iter().map(|key| &key.expr).collect();
        later.extend(others.iter().flat_map(|(_, call)| call.exprs()));
        later.extend(passed.iter().flat_map(|(node, _)| node.op().exprs()));
        check_repeatable(later.iter().copied(), guard)?;
        let keys = pass_through(
            input,
            &later.iter().fold(ColumnSet::new(), |read, expr| read.union(expr.columns())),
        );
        if props.is_unique_on(&key_columns(&keys)) {
            return Err(Miss::NoMatch);
        }
        let stage = EarlyStage { input, keys, aggregate, passed, own, others };
        stage.check(guard)?;
        Ok(stage)
    }

    fn check(&self, guard: Guard) -> Result<(), Miss> {
        if self.keys.is_empty() {
            let why =
                format!("Grouped by nothing, {} would give a row even if it has none.", tables(self.input));
            guard.refuse(Stake::Rows, why, "Join on a column of that side, or group by one.")?;
        }
        if let Some((_, call)) = self.others.iter().find(|(_, call)| !call.ignores_repeats()) {
            let why = format!(
                "{} takes a value once for each match in {}, and grouping would leave fewer matches.",
                brief(call),
                tables(self.input)
            );
            guard.refuse(
                Stake::Rows,
                why,
                "Aggregate only one side, or use min, max or DISTINCT calls on the other.",
            )?;
        }
        check_movable(self.own.iter().flat_map(|(_, call)| call.exprs()), guard)?;
        // Rows that are equal on the keys must also be alike to whatever reads them.
        if let Some(key) = self.keys.iter().find(|key| !equal_means_same(key.column.ty())) {
            let why = format!("{} is {}, whose equal values can still differ.", key.column, key.column.ty());
            guard.refuse(Stake::Rows, why, remedies::LOOSELY_EQUAL)?;
        }
        let pads =
            |(node, side): &(&Plan, Side)| node.op().any_join().is_some_and(|join| join.kind.pads(*side));
        let is_padded = self.passed.iter().any(pads);
        for (_, call) in &self.own {
            combiner(call, guard)?;
            let is_null = |value: &Expr| value.is_null_when(&self.input.props().column_set);
            if is_padded && !call.args.first().is_some_and(is_null) {
                let why = format!("{} also counts the rows that are padded with NULLs.", brief(call));
                guard.refuse(
                    Stake::Rows,
                    why,
                    "Aggregate a column of the padded side, as in count(e.id) instead of count(*).",
                )?;
            }
        }
        Ok(())
    }

    /// `node`, which is the aggregate, in two stages. Also says which operator is the lower one.
    pub fn apply(self, node: &Plan, context: &mut Context) -> Result<(Plan, NodeId), Miss> {
        let mut stages = Stages::default();
        self.own.into_iter().try_for_each(|call| stages.split(call, context))?;
        stages.upper.extend(self.others.into_iter().cloned());
        let lower = Aggregate { input: self.input.clone(), keys: self.keys, calls: stages.lower.clone() };
        let lower = context.ids.node(lower, node.span());
        let id = lower.id();
        let joined = self
            .passed
            .iter()
            .rev()
            .fold(lower, |below, (above, side)| above.with_input(*side as usize, below));
        Ok((stages.finish(node, joined, self.aggregate.keys.clone(), context), id))
    }
}

pub(crate) const PUSH_AGGREGATE_BELOW_UNION: Rule = Rule {
    name: "push_aggregate_below_union",
    title: "Aggregate before a union",
    family: Family::Aggregates,
    summary: "Groups each input of a UNION ALL by itself, and then combines the groups. Counts are added up.",
    conditions: &["the union keeps repeated rows", "the calls are count, sum, min or max, without DISTINCT"],
    gain: "The union hands on one row for each group of each input.",
    example: "SET rules.push_aggregate_below_union = on;\nSELECT id, count(*) FROM (SELECT dept_id AS id FROM emp UNION ALL SELECT emp_id FROM bonus) t GROUP BY id",
    counter_example: "SET rules.push_aggregate_below_union = on;\nSELECT count(DISTINCT id) FROM (SELECT dept_id AS id FROM emp UNION ALL SELECT emp_id FROM bonus) t",
    apply: push_aggregate_below_union,
};

fn push_aggregate_below_union(node: &Plan, context: &mut Context) -> Attempt {
    let aggregate = as_aggregate(node)?;
    let Op::Union(union @ Union { all: true, .. }) = aggregate.input.op() else { return NO_MATCH };
    let grouped = key_columns(&aggregate.keys);
    let is_grouped = |branch: &UnionInput<Plan>| {
        let own = union.columns.iter().zip(&branch.columns).filter(|(column, _)| grouped.contains(column));
        branch.input.props().is_unique_on(&own.map(|(_, own)| own).collect::<ColumnSet>())
    };
    if union.inputs.iter().all(is_grouped) || (aggregate.keys.is_empty() && aggregate.calls.is_empty()) {
        return NO_MATCH;
    }
    check_repeatable(node.op().exprs(), context.guard())?;
    let mut stages = Stages::default();
    aggregate.calls.iter().try_for_each(|call| stages.split(call, context))?;
    let keys = aggregate.keys.iter().map(|key| &key.column);
    let columns: Vec<_> = keys.chain(stages.lower.iter().map(|(part, _)| part)).cloned().collect();
    let mut branches = Vec::new();
    for branch in &union.inputs {
        let (mut read, mut made) = (Renaming::default(), Renaming::default());
        union.columns.iter().zip(&branch.columns).for_each(|(column, own)| read.insert(column, own.clone()));
        columns.iter().for_each(|column| made.insert(column, twin(column, context.ids)));
        let keys =
            aggregate.keys.iter().map(|key| named(&made.column(&key.column), read.expr(&key.expr))).collect();
        let mut calls = stages.lower.clone();
        for (part, call) in &mut calls {
            *part = made.column(part);
            call.exprs_mut().for_each(|expr| *expr = read.expr(expr));
        }
        branches.push((
            context.ids.node(Aggregate { input: branch.input.clone(), keys, calls }, node.span()),
            made,
        ));
    }
    let reason = format!(
        "Each row comes from one input, so a group's result can be put together from its results in {}.",
        tables(&aggregate.input)
    );
    let parts = union_of(&aggregate.input, columns, branches, context.ids);
    fired(stages.finish(node, parts, same_keys(&aggregate.keys), context), reason)
}
