//! Joins that add nothing, because a key shows that each row has one match.

use planlab_plan::{Column, ColumnSet, Conjunct, Expr, Join, JoinKind, Op, Plan, Side};

use super::table_side::{Pair, TableSide, others};
use crate::rule::{
    Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, declined, fired, on_either_side,
};
use crate::rules::lineage::{equal_means_same, source};
use crate::rules::rebuild::{check_repeatable, define, named};
use crate::rules::wording::{brief, listed, tables};
use crate::rules::{columns_read, inline, remedies};

pub(crate) const REMOVE_UNUSED_OUTER_JOIN: Rule = Rule {
    name: "remove_unused_outer_join",
    title: "Remove an unused outer join",
    family: Family::Joins,
    summary: "Removes a left or right join whose padded side nothing reads, if that side cannot repeat a row.",
    conditions: &["nothing above reads the padded side", "the condition equates a key of that side"],
    gain: "A whole table is not read. Views that join many optional tables rely on this.",
    example: "SELECT e.name FROM emp e LEFT JOIN dept d ON e.dept_id = d.id",
    counter_example: "SELECT e.name FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id",
    apply: remove_unused_outer_join,
};

fn remove_unused_outer_join(node: &Plan, context: &mut Context) -> Attempt {
    let Some((join, side)) = unused_padded_side(node, context.needed) else { return NO_MATCH };
    let (kept, unused) = (join.input(side.other()), join.input(side));
    if !join.matches_at_most_one(side) {
        let why = format!(
            "Nothing reads {}, but no key shows that it has at most one match, and each further match repeats a row of {}.",
            tables(unused),
            tables(kept)
        );
        context.guard().refuse(Stake::Rows, why, remedies::AT_MOST_ONE_MATCH)?;
    }
    let reason = format!(
        "Nothing reads {}, and a row of {} has at most one match there. With a match or without, it comes out once.",
        tables(unused),
        tables(kept)
    );
    fired(kept.clone(), reason)
}

/// A left or right join and its padded side, if none of that side's columns is needed.
pub(super) fn unused_padded_side<'a>(node: &'a Plan, needed: &ColumnSet) -> Option<(&'a Join<Plan>, Side)> {
    one_sided_outer_join(node)
        .filter(|(join, side)| !needed.intersects(&join.input(*side).props().column_set))
}

/// A left or right join, and the side that it pads.
pub(super) fn one_sided_outer_join(node: &Plan) -> Option<(&Join<Plan>, Side)> {
    match node.op() {
        Op::Join(join @ Join { kind: JoinKind::Left, .. }) => Some((join, Side::Right)),
        Op::Join(join @ Join { kind: JoinKind::Right, .. }) => Some((join, Side::Left)),
        _ => None,
    }
}

/// What is left of the equalities once the match is certain: a NULL still has none.
fn null_tests(pairs: &[&Pair], kept: &Plan, context: &mut Context) -> Vec<Conjunct> {
    let nullable = pairs.iter().filter(|pair| !kept.props().not_null.contains(pair.other));
    nullable.map(|pair| context.ids.conjunct(Expr::not_null_test(Expr::column(pair.other)))).collect()
}

/// Tries each side of an inner join, or the right side of a semi join, if it is one table.
fn on_droppable_table(
    node: &Plan,
    guard: Guard,
    mut attempt: impl FnMut(&Join<Plan>, Side, TableSide) -> Attempt,
) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Inner | JoinKind::Semi, .. }) = node.op() else {
        return NO_MATCH;
    };
    on_either_side(guard, |side| {
        // The right side first, so that of two uses of one table the first stays.
        let side = side.other();
        let may_go = side == Side::Right || join.kind == JoinKind::Inner;
        may_go
            .then(|| TableSide::of(join, side))
            .flatten()
            .map_or(NO_MATCH, |table| attempt(join, side, table))
    })
}

pub(crate) const REMOVE_FOREIGN_KEY_JOIN: Rule = Rule {
    name: "remove_foreign_key_join",
    title: "Remove a join along a foreign key",
    family: Family::Joins,
    summary: "Removes an inner or semi join to a table that a foreign key refers to, if only that key is read.",
    conditions: &[
        "the condition is a declared foreign key, and nothing else",
        "the table that it refers to is not filtered, and only its key is read",
        "a key that is read is no float or interval, whose equal values can differ",
        "rows with a NULL in the foreign key are still removed",
    ],
    gain: "A whole table is not read.",
    example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id",
    counter_example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE d.quota > 1",
    apply: |node, context| {
        on_droppable_table(node, context.guard(), |join, side, table| {
            follow_foreign_key(join, side, &table, context)
        })
    },
};

fn follow_foreign_key(join: &Join<Plan>, side: Side, table: &TableSide, context: &mut Context) -> Attempt {
    let Some(key) = table.foreign_key() else { return NO_MATCH };
    let (kept, alias) = (join.input(side.other()), &table.scan.alias);
    let beyond_key = context.needed.difference(&key.iter().map(|pair| pair.own).collect());
    if let Some(column) = join.input(side).props().columns_in(&beyond_key).next() {
        let why = format!("{column} is read above, and only {alias} has it.");
        return declined(why, "Read nothing of that table but the key that the foreign key refers to.");
    }
    table.check_nothing_but(&key, join, context.guard())?;
    let differs = |pair: &&&Pair| context.needed.contains(pair.own) && !equal_means_same(pair.own.ty());
    if let Some(Pair { own, other, .. }) = key.iter().find(differs) {
        let why = format!(
            "{own} is read above, and {other} cannot stand in for it: equal values of {} can still differ.",
            own.ty()
        );
        context.guard().refuse(Stake::Rows, why, remedies::LOOSELY_EQUAL)?;
    }
    let tests = null_tests(&key, kept, context);
    let reason = format!(
        "By the foreign key on {}, each row has exactly one match in {alias}{}. Nothing but that key is read from {alias}.",
        listed(key.iter().map(|pair| pair.other)),
        if tests.is_empty() { "" } else { " unless it has a NULL there, which a filter now tests" }
    );
    let copies = key.iter().map(|pair| named(pair.own, Expr::column(pair.other))).collect();
    fired(define(context.filter(kept.clone(), tests), copies, context), reason)
}

pub(crate) const FOREIGN_KEY_JOIN_TO_INNER: Rule = Rule {
    name: "foreign_key_join_to_inner",
    title: "Make a foreign key's outer join inner",
    family: Family::Joins,
    summary: "Turns an outer join into an inner join when a foreign key promises each row a match.",
    conditions: &[
        "the condition is a declared foreign key, and nothing else",
        "the foreign key cannot be NULL, and the table that it refers to is not filtered",
    ],
    gain: "The join can be reordered, and its columns are known not to be padded.",
    example: "SELECT b.amt, e.name FROM bonus b LEFT JOIN emp e ON b.emp_id = e.id",
    counter_example: "SELECT e.name, d.name FROM emp e LEFT JOIN dept d ON e.dept_id = d.id",
    apply: foreign_key_join_to_inner,
};

fn foreign_key_join_to_inner(node: &Plan, context: &mut Context) -> Attempt {
    let Some((join, side)) = one_sided_outer_join(node) else { return NO_MATCH };
    let Some(table) = TableSide::of(join, side) else { return NO_MATCH };
    let Some(key) = table.foreign_key() else { return NO_MATCH };
    table.check_nothing_but(&key, join, context.guard())?;
    if let Some(pair) =
        key.iter().find(|pair| !join.input(side.other()).props().not_null.contains(pair.other))
    {
        let why = format!("{} can be NULL, and such a row has no match.", pair.other);
        context.guard().refuse(
            Stake::Rows,
            why,
            "Declare the foreign key NOT NULL, or filter out its NULLs before the join.",
        )?;
    }
    let reason = format!(
        "The foreign key on {} is never NULL, so each row has a match in {} and none is padded.",
        listed(key.iter().map(|pair| pair.other)),
        table.scan.alias
    );
    fired(node.with_op(Join { kind: JoinKind::Inner, ..join.clone() }), reason)
}

pub(crate) const REMOVE_SELF_JOIN: Rule = Rule {
    name: "remove_self_join",
    title: "Remove a self join",
    family: Family::Joins,
    summary: "Removes a table's join with itself on a key, since each row meets only itself.",
    conditions: &[
        "the condition equates a key of a table with the same key of the same table",
        "the side that stays has every column that is read from the other",
    ],
    gain: "The table is read once, and not joined.",
    example: "SELECT a.name, b.sal FROM emp a JOIN emp b ON a.id = b.id",
    counter_example: "SELECT a.name, b.sal FROM emp a JOIN emp b ON a.dept_id = b.dept_id",
    apply: |node, context| {
        on_droppable_table(node, context.guard(), |join, side, table| {
            merge_twins(join, side, &table, context)
        })
    },
};

fn merge_twins(join: &Join<Plan>, side: Side, table: &TableSide, context: &mut Context) -> Attempt {
    let (kept, dropped, scan) = (join.input(side.other()), join.input(side), table.scan);
    let twins = || table.pairs.iter().filter(|pair| pair.source.scan.table == scan.table);
    let on_key = twins().find_map(|pair| {
        let mut keys = scan.table.keys.iter();
        Some((
            pair.source,
            keys.find_map(|key| table.pairs_for(pair.source, key.iter().map(|&at| (at, at))))?,
        ))
    });
    let (twin, key) = match on_key {
        Some(found) => found,
        None => {
            let pair = twins().next().ok_or(Miss::NoMatch)?;
            let why = format!(
                "{} does not equate a whole key of {} with itself, so a row can meet other rows.",
                brief(&pair.conjunct.expr),
                scan.table.name
            );
            context.guard().refuse(
                Stake::Rows,
                why,
                "Equate each column of a PRIMARY KEY or UNIQUE key with the same column.",
            )?;
            (pair.source, vec![pair])
        }
    };
    let rest: Vec<&Conjunct> = table.filter.iter().chain(others(join, &key)).collect();
    check_repeatable(rest.iter().map(|conjunct| &conjunct.expr), context.guard())?;
    let read = context.needed.union(&columns_read(rest.iter().copied()));
    let mut copies = Vec::new();
    for own in scan.columns.iter().filter(|own| read.contains(&own.column)) {
        let is_same = |column: &&Column| {
            source(kept, column).is_some_and(|found| (found.node, found.index) == (twin.node, own.index))
        };
        let Some(same) = kept.props().columns.iter().find(is_same) else {
            let why =
                format!("{} is read, and {} does not hand on that column.", own.column, twin.scan.alias);
            return declined(why, "Select that column on the side that stays, too.");
        };
        copies.push(named(&own.column, Expr::column(same)));
    }
    let mut conditions = null_tests(&key, kept, context);
    for conjunct in rest {
        conditions.push(conjunct.with_expr(inline(&conjunct.expr, &copies, context.guard())?));
    }
    let reason = format!(
        "{} and {} are both {}, joined on its key ({}), so a row can meet only itself.",
        twin.scan.alias,
        tables(dropped),
        scan.table.name,
        listed(key.iter().map(|pair| pair.own.name()))
    );
    fired(define(context.filter(kept.clone(), conditions), copies, context), reason)
}
