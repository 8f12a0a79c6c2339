//! Which scans a join's key comes from unchanged, so that dropping a row there drops only rows that the join would.

use std::rc::Rc;

use planlab_plan::{Column, Join, JoinKey, JoinKind, NamedExpr, NodeId, Op, Plan, Risk, Side};

use super::{JoinFilter, Route};
use crate::compile::Compiler;

/// A scan, its column, and the operators on the way.
type Target<'a> = (&'a Plan, Column, Vec<NodeId>);

/// Gives the filters for the join to fill, each with the position of its key.
pub(crate) fn lay_routes(
    compiler: &mut Compiler,
    node: NodeId,
    join: &Join<Plan>,
    keys: &[JoinKey],
) -> Vec<(usize, Rc<JoinFilter>)> {
    let (streamed, mut filters) = (join.build.other(), Vec::new());
    // A subquery would make its filters anew for every outer row.
    if join.kind.keeps_unmatched(streamed) || !compiler.parameters.is_empty() {
        return filters;
    }
    for (position, key) in keys.iter().enumerate() {
        let held = key.side(join.build);
        let is_usable = !key.null_safe && held.risk() == Risk::Never;
        let Some(column) = key.side(streamed).integer_column().filter(|_| is_usable) else { continue };
        let mut targets = Vec::new();
        let may_fail = keys.iter().any(|key| key.side(streamed).risk() == Risk::BadValue);
        descend(join.input(streamed), column, may_fail, &mut Vec::new(), &mut targets);
        let rows = |(scan, ..): &Target| {
            // The table may be on another worker.
            scan.as_scan()
                .map_or(0, |scan| compiler.table(scan).map_or(scan.table.rows, |table| table.rows()))
        };
        targets.retain(|target| compiler.join_filters.apply_to(rows(target)));
        let Some(most_scanned) = targets.iter().map(rows).max() else { continue };
        let filter =
            Rc::new(JoinFilter { join: node, key: position, most_scanned, keys: Default::default() });
        for (scan, column, between) in targets {
            let (filter, has_dropped_rows) = (filter.clone(), Default::default());
            compiler.books.routes.push(Rc::new(Route {
                scan: scan.id(),
                column,
                filter,
                between,
                has_dropped_rows,
            }));
        }
        filters.push((position, filter));
    }
    filters
}

/// `may_fail` says that something on the way can fail on a bad value.
fn descend<'a>(
    plan: &'a Plan,
    column: &Column,
    may_fail: bool,
    way: &mut Vec<NodeId>,
    targets: &mut Vec<Target<'a>>,
) {
    if plan.as_scan().is_some() {
        return targets.push((plan, column.clone(), way.clone()));
    }
    way.push(plan.id());
    let may_fail_here = may_fail || plan.op().exprs().iter().any(|expr| expr.risk() == Risk::BadValue);
    for (input, column) in sources(plan, column, may_fail) {
        if input.props().column_set.contains(&column) {
            descend(input, &column, may_fail_here, way, targets);
        }
    }
    way.pop();
}

/// The inputs, with a column of each, whose rows matter only for the rows where `column` has the same value.
///
/// A filter need not drop every such row. So a group may be left with some of its rows, or a row without its match, until
/// the join drops it. What `may_fail` must never see such a made-up row.
fn sources<'a>(plan: &'a Plan, column: &Column, may_fail: bool) -> Vec<(&'a Plan, Column)> {
    let through = |input: &'a Plan, items: &[NamedExpr]| {
        let item = items.iter().find(|item| item.column == *column);
        Vec::from_iter(item.and_then(|item| Some((input, item.expr.integer_column()?.clone()))))
    };
    match plan.op() {
        Op::Filter(filter) => vec![(&filter.input, column.clone())],
        Op::Sort(sort) => vec![(&sort.input, column.clone())],
        Op::Exchange(exchange) => vec![(&exchange.input, column.clone())],
        Op::Project(project) => through(&project.input, &project.items),
        Op::Aggregate(aggregate) if !may_fail => through(&aggregate.input, &aggregate.keys),
        Op::Union(union) => {
            let position = union.columns.iter().position(|own| own == column);
            union
                .inputs
                .iter()
                .filter_map(|branch| Some((&branch.input, branch.columns[position?].clone())))
                .collect()
        }
        Op::Join(join) => {
            let own = if join.left.props().column_set.contains(column) { Side::Left } else { Side::Right };
            if join.kind.pads(own) || join.kind == JoinKind::Single {
                return Vec::new();
            }
            let mut sources = vec![(join.input(own), column.clone())];
            if may_fail && join.kind.keeps_unmatched(own) {
                return sources;
            }
            for key in join.condition_keys().filter(|key| key.side(own).integer_column() == Some(column)) {
                sources.extend(
                    key.side(own.other())
                        .integer_column()
                        .map(|other| (join.input(own.other()), other.clone())),
                );
            }
            sources
        }
        _ => Vec::new(),
    }
}
