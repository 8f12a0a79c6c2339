//! Operators that are not taken apart, such as unions and outer joins. They match only where they give the same rows.

use planlab_plan::{
    AggregateCall, AggregateFunction, ColumnSet, Expr, Ids, Join, JoinKind, NamedExpr, Op, Plan, SortKey,
    Window, WindowCall,
};

use super::block::{Attachment, Block};
use super::facts::Facts;
use super::likeness::Likeness;
use super::overlay::Translation;
use super::roll_up::{keys_of, same_call};

/// Pairs the columns of two operators of one kind. Gives the conditions that make the first's rows the second's.
pub(super) fn alike(own: &Plan, other: &Plan, outer: &mut Translation, ids: &mut Ids) -> Option<Vec<Expr>> {
    if let Some(renaming) = own.as_twin_of(other) {
        own.props().columns.iter().for_each(|column| outer.pair(column, &renaming.column(column)));
        return Some(Vec::new());
    }
    let inputs = own.op().inputs().into_iter().zip(other.op().inputs());
    let blocks: Vec<[Block; 2]> = inputs.map(|(own, other)| [own, other].map(Block::of)).collect();
    let likeness = |[view, query]: &[Block; 2]| Likeness::of(view, query, &[], &Translation::default(), ids);
    let mut likenesses: Vec<Likeness> = blocks.iter().map(likeness).collect::<Option<_>>()?;
    match (own.op(), other.op()) {
        (Op::Aggregate(_), _) => aggregates(own, other, &blocks[0], &mut likenesses[0], outer, ids),
        (Op::Window(own), Op::Window(other)) => {
            windows(own, other, &blocks[0], &mut likenesses[0], outer, ids)
        }
        (Op::Join(own), Op::Join(other)) => full_joins([own, other], &blocks, &mut likenesses, outer, ids),
        (Op::Union(a), Op::Union(b)) if (a.all, a.inputs.len()) == (b.all, b.inputs.len()) => {
            branches([own, other], a.all, &blocks, &mut likenesses, outer, ids)
        }
        (Op::SetOperation(a), Op::SetOperation(b)) if (a.kind, a.all) == (b.kind, b.all) => {
            branches([own, other], false, &blocks, &mut likenesses, outer, ids)
        }
        _ => None,
    }
}

/// The translation with the columns of the attachments, if both find the same matches for each row.
pub(super) fn attached_alike(
    own: &Attachment,
    other: &Attachment,
    context: &[Expr],
    outer: &Translation,
    ids: &mut Ids,
) -> Option<Translation> {
    if std::mem::discriminant(&own.kind) != std::mem::discriminant(&other.kind) {
        return None;
    }
    let (view, query, mut outer) = (own.block(), other.block(), outer.clone());
    // The stand-ins that its conditions need must be those of the block around.
    let around = own.exprs().flat_map(Expr::parts).filter_map(Expr::as_column);
    for column in around.filter(|column| !own.side.props().column_set.contains(column)) {
        outer.column(column, ids);
    }
    let mut likeness =
        Likeness::of(&view, &query, context, &outer, ids).filter(|own| own.extra.is_empty())?;
    match (own.kind.test(), other.kind.test()) {
        (None, None) => {}
        (Some(a), Some(b)) if likeness.is_same(&view.inline(a), &query.inline(b), ids) => {}
        _ => return None,
    }
    match own.kind {
        JoinKind::Mark { .. } => outer.pair(&own.columns()[0], &other.columns()[0]),
        _ => likeness.pair_columns([&view, &query], [own.columns(), other.columns()], &mut outer, ids),
    }
    Some(outer)
}

fn aggregates(
    own: &Plan,
    other: &Plan,
    [view, query]: &[Block; 2],
    likeness: &mut Likeness,
    outer: &mut Translation,
    ids: &mut Ids,
) -> Option<Vec<Expr>> {
    let (own, other) = (view.grouping(own)?, query.grouping(other)?);
    let (wanted, table_keys) = (Vec::from_iter(other.keys.iter().map(|key| &key.expr)), keys_of(query));
    let mut keys = Vec::new();
    for key in &own.keys {
        let (expr, facts) = (likeness.translation.expr(&key.expr, ids), &likeness.facts);
        // A rule turns a key that the others determine into its min().
        let picks_it = |call: &AggregateCall| {
            call.function == AggregateFunction::Min
                && call.filter.is_none()
                && facts.are_same(&call.args[0], &expr)
        };
        let same = other.keys.iter().find(|other| other.expr == expr);
        let same = same.or_else(|| other.keys.iter().find(|other| facts.are_same(&other.expr, &expr)));
        let picked = other.calls.iter().find(|(_, call)| picks_it(call)).map(|(column, _)| column);
        let same = same.map(|other| &other.column).or(picked);
        // Two keys that only the query's conditions make equal must stay apart, for those conditions to be tested.
        let same = same.filter(|same| keys.iter().all(|key: &NamedExpr| key.column != **same));
        same.into_iter().for_each(|same| outer.pair(&key.column, same));
        facts.determine(&wanted, &table_keys, &expr).then_some(())?;
        keys.push(NamedExpr { column: outer.column(&key.column, ids), expr });
    }
    let is_kept = |wanted: &NamedExpr| keys.iter().any(|key| key.column == wanted.column);
    if own.keys.is_empty() != other.keys.is_empty() || !other.keys.iter().all(is_kept) {
        return None;
    }
    for (column, call) in &own.calls {
        let call = likeness.call(call, ids);
        let same = other.calls.iter().find(|(_, other)| same_call(&likeness.facts, &call, other));
        same.into_iter().for_each(|(other, _)| outer.pair(column, other));
    }
    // Without keys there is a row even where a constant condition leaves none.
    likeness.lifted(&keys).filter(|lifted| lifted.is_empty() || !keys.is_empty())
}

fn windows(
    own: &Window<Plan>,
    other: &Window<Plan>,
    [view, query]: &[Block; 2],
    likeness: &mut Likeness,
    outer: &mut Translation,
    ids: &mut Ids,
) -> Option<Vec<Expr>> {
    let own_partition: Vec<Expr> =
        own.partition.iter().map(|key| likeness.translation.expr(&view.definition(key), ids)).collect();
    let partition: Vec<Expr> = other.partition.iter().map(|key| query.definition(key)).collect();
    // A rule drops a key that the query's filter leaves one value.
    let determine =
        |a: &[Expr], b: &[Expr]| b.iter().all(|key| likeness.facts.determine(&Vec::from_iter(a), &[], key));
    let is_alike = determine(&own_partition, &partition) && determine(&partition, &own_partition);
    let is_same_key = |(a, b): (&SortKey, &SortKey)| {
        (a.descending, a.nulls_first) == (b.descending, b.nulls_first)
            && likeness.is_same(&view.definition(&a.column), &query.definition(&b.column), ids)
    };
    (is_alike && own.order.len() == other.order.len() && own.order.iter().zip(&other.order).all(is_same_key))
        .then_some(())?;
    let columns = [&own.input, &other.input].map(|input| &input.props().columns[..]);
    likeness.pair_columns([view, query], columns, outer, ids);
    for (column, call) in &own.calls {
        let mut call = call.clone();
        for expr in call.exprs_mut() {
            *expr = likeness.facts.canonical(&likeness.translation.expr(&view.inline(expr), ids));
        }
        let is_same = |other: &WindowCall| {
            let mut other = other.clone();
            other
                .exprs_mut()
                .into_iter()
                .for_each(|expr| *expr = likeness.facts.canonical(&query.inline(expr)));
            other == call
        };
        other
            .calls
            .iter()
            .filter(|(_, other)| is_same(other))
            .take(1)
            .for_each(|(other, _)| outer.pair(column, other));
    }
    let item = |(column, expr)| NamedExpr { column: outer.column(column, ids), expr };
    let partition: Vec<NamedExpr> = own.partition.iter().zip(own_partition).map(item).collect();
    are_distinct(&partition).then(|| likeness.lifted(&partition))?
}

fn full_joins(
    joins: [&Join<Plan>; 2],
    blocks: &[[Block; 2]],
    likenesses: &mut [Likeness],
    outer: &mut Translation,
    ids: &mut Ids,
) -> Option<Vec<Expr>> {
    if joins.iter().any(|join| join.kind != JoinKind::Full)
        || likenesses.iter().any(|own| !own.extra.is_empty())
    {
        return None;
    }
    let sides = [joins.map(|join| &join.left), joins.map(|join| &join.right)];
    for ((likeness, [view, query]), inputs) in likenesses.iter_mut().zip(blocks).zip(sides) {
        likeness.pair_columns([view, query], inputs.map(|input| &input.props().columns[..]), outer, ids);
    }
    let own: Vec<Expr> = joins[0].on.iter().map(|conjunct| outer.expr(&conjunct.expr, ids)).collect();
    let other: Vec<Expr> = joins[1].on.iter().map(|conjunct| conjunct.expr.clone()).collect();
    let implies = |a: &[Expr], b: &[Expr]| b.iter().all(|condition| Facts::new(a, &[]).imply(condition));
    (implies(&own, &other) && implies(&other, &own)).then(Vec::new)
}

/// Only UNION ALL has the same rows whichever of its columns are left out.
fn branches(
    nodes: [&Plan; 2],
    may_differ: bool,
    blocks: &[[Block; 2]],
    likenesses: &mut [Likeness],
    outer: &mut Translation,
    ids: &mut Ids,
) -> Option<Vec<Expr>> {
    let ([own, other], [columns, wanted]) =
        (nodes.map(|node| node.op().branches()), nodes.map(|node| &node.props().columns));
    let mut items: Vec<Vec<NamedExpr>> = vec![Vec::new(); blocks.len()];
    for (position, column) in columns.iter().enumerate() {
        let value = |(branch, likeness): (usize, &mut Likeness)| {
            likeness.translation.expr(&blocks[branch][0].definition(&own[branch].columns[position]), ids)
        };
        let values: Vec<Expr> = likenesses.iter_mut().enumerate().map(value).collect();
        let is_same = |place: &usize| {
            let theirs = |branch: usize| blocks[branch][1].definition(&other[branch].columns[*place]);
            (may_differ || *place == position)
                && (0..blocks.len())
                    .all(|branch| likenesses[branch].facts.are_same(&values[branch], &theirs(branch)))
        };
        match (0..wanted.len()).find(is_same) {
            Some(place) => outer.pair(column, &wanted[place]),
            None if may_differ => {}
            None => return None,
        }
        let column = outer.column(column, ids);
        items
            .iter_mut()
            .zip(values)
            .for_each(|(items, expr)| items.push(NamedExpr { column: column.clone(), expr }));
    }
    let each = likenesses.iter().zip(&items).map(|(likeness, items)| likeness.lifted(items));
    let mut each: Vec<Vec<Expr>> = each.collect::<Option<_>>()?;
    let agree =
        each.iter().all(|lifted| *lifted == each[0]) && (each[0].is_empty() || are_distinct(&items[0]));
    (agree && (may_differ || columns.len() == wanted.len())).then(|| each.swap_remove(0))
}

/// If two share a column, a condition that told them apart could not be tested any more.
fn are_distinct(items: &[NamedExpr]) -> bool {
    items.iter().map(|item| &item.column).collect::<ColumnSet>().len() == items.len()
}
