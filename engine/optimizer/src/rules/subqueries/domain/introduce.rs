//! Turning any dependent join into an ordinary join with a domain join.

use planlab_plan::{
    Column, ColumnSet, Conjunct, DependentJoin, Expr, ExprKind, Ids, Join, NamedExpr, Op, Plan, Risk, With,
    WithColumn, WithRef,
};

use super::groups::numbered;
use super::{distinct, domain_join, is_domain_join, obstacle, same_values};
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::lineage::equal_means_same;
use crate::rules::subqueries::DRAWS_FOR_EACH_ROW;
use crate::rules::subqueries::decorrelate::is_correlated;
use crate::rules::subqueries::source::{Source, origin_of};
use crate::rules::wording::{brief, listed, rows, tables};
use crate::rules::{columns_read, pass_through};

/// A window over this many rows comes close to the default limit on memory.
const MOST_ROWS_HELD: f64 = 2e7;

pub(crate) const INTRODUCE_DOMAIN: Rule = Rule {
    name: "introduce_domain",
    title: "Run once for each distinct value",
    family: Family::Subqueries,
    summary: "Runs a subquery for its domain, the distinct outer values that it reads, and joins the answers back to the outer rows.",
    conditions: &[
        "outer rows with the same values get the same answer, or a key tells them apart",
        "the join back matches NULL with NULL",
        "no CASE guards the subquery",
        "no window is estimated to need the rows of too many runs in memory at once",
    ],
    gain: "No value of the domain repeats, so its dependent join can move below any operator until nothing reads it.",
    example: "SELECT name, (SELECT count(*) FROM emp other WHERE other.sal > e.sal) FROM emp e",
    counter_example: DRAWS_FOR_EACH_ROW,
    apply: introduce_domain,
};

fn introduce_domain(node: &Plan, context: &mut Context) -> Attempt {
    let join = awaiting_domain(node, context)?;
    let Join { left, right, .. } = join;
    let mut values = right.props().outer.intersection(&left.props().column_set);
    let mut reason =
        format!("The subquery reads only {} of the outer row", listed(left.props().columns_in(&values)));
    match repeats_matter(join) {
        Some(why) => match left.props().keys.iter().min_by_key(|key| key.difference(&values).len()) {
            Some(key) => {
                values.insert_all(key);
                reason += &format!(
                    ". {why}, so the key {} keeps the outer rows apart.",
                    listed(left.props().columns_in(key))
                );
            }
            None => {
                let why = format!("{why}, and no key tells the outer rows apart.");
                context.guard().refuse(
                    Stake::Rows,
                    why,
                    "Declare a primary key on the outer table, or let the outer rows be numbered.",
                )?;
                reason += ".";
            }
        },
        None => reason += ", so rows that agree on that get the same answer.",
    }
    fits_in_memory(join, &values, context)?;
    let columns: Vec<Column> = left.props().columns_in(&values).cloned().collect();
    // An outer row that fails one of these has no match, whatever the subquery gives.
    let askers: Vec<&Conjunct> = join.on.iter().filter(|conjunct| is_test_of(&conjunct.expr, left)).collect();
    let read = values.union(&columns_read(askers.iter().copied()));

    let origin = origin_of(left, &read);
    let shared = (!can_be_read_twice(origin, context.around.root())).then(|| {
        let needed = node.op().needed_from_inputs(context.needed)[0].union(&read);
        share(left, &needed, context.ids)
    });
    let (source, twins) = shared.as_ref().map_or(origin, |with| &with.body).copy(context.ids);
    let conditions = askers.iter().map(|asker| context.ids.conjunct(twins.expr(&asker.expr))).collect();
    let input = context.filter(source, conditions);
    let own: Vec<Column> = columns.iter().map(|column| twins.column(column)).collect();
    let domain = distinct(input, &own, context.ids);

    let answers = node.with_op(domain_join(domain, twins.plan(right)));
    let on = [same_values(&columns, &twins, &left.props().not_null, context.ids), join.on.clone()].concat();
    if !values.is_subset(&left.props().not_null) {
        reason += " NULL is such a value too, so the join back uses IS NOT DISTINCT FROM.";
    }
    let left = shared.as_ref().map_or(left, |with| &with.body).clone();
    let body = context.ids.node(Join::new(join.kind.clone(), left, answers, on), node.span());
    let Some(with) = shared else { return fired(body, reason) };
    reason += &format!(" The outer rows are needed twice, so they are computed once as {}.", with.name);
    fired(context.ids.node(With { body, ..with }, node.span()), reason)
}

pub(crate) const NUMBER_OUTER_ROWS: Rule = Rule {
    name: "number_outer_rows",
    title: "Number the outer rows",
    family: Family::Subqueries,
    summary: "Gives the outer rows a key, where rows with equal values may not share one run of the subquery.",
    conditions: &[
        "the subquery calls random(), or can tell equal values apart, such as 0.0 and -0.0",
        "the outer rows have no key",
    ],
    gain: "With the number in its domain, the subquery can be unnested and still answer each outer row by itself.",
    example: "SELECT amt, (SELECT count(*) FROM emp e WHERE e.id > b.emp_id + random()) FROM bonus b",
    counter_example: "SET rules.introduce_domain = off;\nSELECT name, (SELECT count(*) FROM emp e WHERE e.id > d.id + random()) FROM dept d",
    apply: number_outer_rows,
};

fn number_outer_rows(node: &Plan, context: &mut Context) -> Attempt {
    let join = awaiting_domain(node, context)?;
    let Some(why) = repeats_matter(join) else { return NO_MATCH };
    if let Some(key) = join.left.props().keys.first() {
        let why =
            format!("{} already tells the outer rows apart.", listed(join.left.props().columns_in(key)));
        context.guard().refuse(
            Stake::Work,
            why,
            "Use an outer table without a key: one that has a key needs no numbers.",
        )?;
    }
    let (window, number) = numbered(join.left.clone(), Vec::new(), Vec::new(), "outer_row", context.ids);
    let left = context.ids.node(window, join.left.span());
    let reason = format!(
        "{why}. The new column {number} tells the rows of {} apart, and changes none of them.",
        tables(&join.left)
    );
    fired(node.with_input(0, left), reason)
}

/// The join of a correlated subquery that can be given a domain, and has none yet.
fn awaiting_domain<'a>(node: &'a Plan, context: &Context) -> Result<&'a Join<Plan>, Miss> {
    let Op::DependentJoin(DependentJoin { join, guard }) = node.op() else { return Err(Miss::NoMatch) };
    if !is_correlated(join) || is_domain_join(node) {
        return Err(Miss::NoMatch);
    }
    if let Some(miss) = obstacle(join) {
        return Err(miss);
    }
    if let Some(guard) = guard {
        let why = format!("The subquery may run only for rows where {}.", brief(guard));
        context.guard().refuse(
            Stake::Errors,
            why,
            "Move the subquery out of the CASE, or let a rule remove its guard first.",
        )?;
    }
    Ok(join)
}

/// A limit or a window holds the rows of one run. Unnested, it holds those of all runs, which can be all pairs.
fn fits_in_memory(join: &Join<Plan>, values: &ColumnSet, context: &mut Context) -> Result<(), Miss> {
    let holds_rows = |node: &&Plan| {
        matches!(node.op(), Op::Limit(_) | Op::Window(_)) && node.props().outer.intersects(values)
    };
    for holder in join.right.nodes().filter(holds_rows) {
        let columns: Vec<Column> = join.left.props().columns_in(values).cloned().collect();
        let domain = distinct(join.left.clone(), &columns, context.ids);
        let estimator = context.estimator();
        let held = estimator.rows(&domain) * estimator.rows(holder.op().inputs()[0]);
        let largest_input = holder.nodes().map(|node| estimator.rows(node)).fold(0.0, f64::max);
        // Where an equality shares the rows out among the runs, the window is no larger than its table.
        if held > MOST_ROWS_HELD && held > 10.0 * largest_input {
            let why = format!(
                "For all values of {} at once, the {} would hold an estimated {} in memory.",
                listed(&columns),
                holder.describe().operator,
                rows(held)
            );
            context.guard().refuse(
                Stake::Work,
                why,
                "Tie the subquery to the outer row with =, or filter the outer rows.",
            )?;
        }
    }
    Ok(())
}

/// Why two outer rows with equal values may get different answers, if they may.
fn repeats_matter(join: &Join<Plan>) -> Option<String> {
    let (left, right) = (join.left.props(), join.right.props());
    if left.has_at_most_one_row() {
        return None;
    }
    if right.volatile {
        return Some("Each outer row needs its own draw of random()".to_owned());
    }
    let is_inspected = |column: &&Column| {
        !equal_means_same(column.ty())
            && join
                .right
                .nodes()
                .flat_map(|node| node.op().exprs())
                .any(|expr| does_more_than_compare(expr, column))
    };
    let column = left.columns_in(&right.outer).find(is_inspected)?;
    Some(format!("Values of {column} that count as equal can still differ in what is computed from them"))
}

fn does_more_than_compare(expr: &Expr, column: &Column) -> bool {
    use ExprKind::{Between, Compare, InList, IsNotNull, IsNull};
    let compares = matches!(expr.kind(), Compare(_) | Between | InList | IsNull | IsNotNull);
    let inspects =
        |arg: &Expr| !(compares && arg.as_column().is_some()) && does_more_than_compare(arg, column);
    expr.columns().contains(column) && (expr.args().is_empty() || expr.args().iter().any(inspects))
}

fn is_test_of(condition: &Expr, rows: &Plan) -> bool {
    condition.columns().is_subset(&rows.props().column_set)
        && condition.risk() == Risk::Never
        && !condition.is_volatile()
}

/// SQL lets the step of a recursive query read the round before only once.
fn can_be_read_twice(plan: &Plan, root: &Plan) -> bool {
    Source::of(plan).is_some_and(|source| match source.leaf.op() {
        Op::WithRef(reference) => {
            root.nodes().any(|node| matches!(node.op(), Op::With(with) if with.id == reference.id))
        }
        _ => true,
    })
}

/// A WITH query for `rows`, whose body is a reference that has their `needed` columns.
fn share(rows: &Plan, needed: &ColumnSet, ids: &mut Ids) -> With<Plan> {
    let (definition, twins) = rows.copy(ids);
    let (id, name) = (ids.with_id(), ids.alias("outer_rows"));
    let read = |item: NamedExpr| WithColumn { source: twins.column(&item.column), column: item.column };
    let reads: Vec<WithColumn> = pass_through(rows, needed).into_iter().map(read).collect();
    let columns = reads.iter().map(|read| read.source.clone()).collect();
    let body = ids.node(WithRef { id, name: name.clone(), alias: name.clone(), columns: reads }, rows.span());
    With { id, name, definition, columns, body, is_materialized: false }
}
