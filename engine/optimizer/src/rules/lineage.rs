//! Facts about columns that few rules ask for, and that are therefore found by a walk instead of being kept
//! in each node's properties: where a column comes from, its one value, and what determines it.

use planlab_plan::{
    Aggregate, Column, ColumnSet, Comparison, Expr, JoinKind, NamedExpr, NodeId, Op, Plan, Project, Scan,
    Side, Type,
};

/// Whether equal values of the type are alike in every way. 0 equals -0, and a month equals 30 days.
pub(crate) fn equal_means_same(ty: Type) -> bool {
    !ty.is_float() && ty != Type::Interval
}

/// A column of a table. In one row of a plan, the columns from one `node` are of one table row, or all padding.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub node: NodeId,
    pub scan: &'a Scan,
    pub index: usize,
}

/// The table column that `column` is a copy of.
pub(super) fn source<'a>(plan: &'a Plan, column: &Column) -> Option<Source<'a>> {
    if let Op::Scan(scan) = plan.op() {
        let read = scan.columns.iter().find(|read| read.column == *column)?;
        return Some(Source { node: plan.id(), scan, index: read.index });
    }
    match items(plan) {
        Some((input, items)) => source(input, definition(items, column)?.as_column()?),
        None => source(supplier(plan, column)?.0, column),
    }
}

/// The constant that `column` equals in every row.
pub(super) fn constant<'a>(plan: &'a Plan, column: &Column) -> Option<&'a Expr> {
    let mut sides = equalities(plan).flat_map(|(a, b)| [(a, b), (b, a)]);
    if let Some((_, value)) = sides.find(|(a, b)| a.as_column() == Some(column) && b.as_literal().is_some()) {
        return equal_means_same(column.ty()).then_some(value);
    }
    match items(plan) {
        Some((input, items)) => match definition(items, column)? {
            value if value.as_literal().is_some() => Some(value),
            value => constant(input, value.as_column()?),
        },
        None => constant(supplier(plan, column).filter(|(_, is_padded)| !is_padded)?.0, column),
    }
}

/// Functional dependencies, counting NULLs as equal. They may lead through columns that the plan has dropped.
#[derive(Default)]
pub(super) struct Dependencies(Vec<Dependency>);

struct Dependency {
    from: ColumnSet,
    to: ColumnSet,
    /// Whether `to` is NULL wherever all of `from` is, so that a row of NULLs does not break it.
    survives_padding: bool,
}

impl Dependencies {
    pub fn of(plan: &Plan) -> Dependencies {
        let mut found = Dependencies::default();
        found.add(plan, false);
        found
    }

    /// The columns on which rows agree if they agree on `known`.
    pub fn closure(&self, mut known: ColumnSet) -> ColumnSet {
        loop {
            let before = known.len();
            for dependency in &self.0 {
                if dependency.from.is_subset(&known) {
                    known.insert_all(&dependency.to);
                }
            }
            if known.len() == before {
                return known;
            }
        }
    }

    fn add(&mut self, plan: &Plan, is_padded: bool) {
        let props = plan.props();
        let by_keys = props.keys.iter().map(|key| Dependency {
            from: key.clone(),
            to: props.column_set.clone(),
            survives_padding: key.intersects(&props.not_null),
        });
        let copies =
            items(plan).into_iter().flat_map(|(_, items)| items).filter(|item| !item.is_pass_through());
        let same = equalities(plan)
            .filter_map(|(a, b)| a.as_column().zip(b.as_column()))
            .filter(|(a, b)| props.column_set.contains(a) && props.column_set.contains(b))
            .chain(copies.filter_map(|item| Some((&item.column, item.expr.as_column()?))));
        let by_equality = same.flat_map(|(a, b)| [(a, b), (b, a)]).map(|(from, to)| Dependency {
            from: ColumnSet::from_iter([from]),
            to: ColumnSet::from_iter([to]),
            survives_padding: !props.outer.contains(from) && !props.outer.contains(to),
        });
        self.0.extend(by_keys.chain(by_equality).filter(|found| found.survives_padding || !is_padded));
        match plan.op() {
            Op::Join(join) if join.kind.outputs_right() => {
                self.add(&join.left, is_padded || join.kind.pads(Side::Left));
                self.add(&join.right, is_padded || join.kind.pads(Side::Right));
            }
            // Its one row is not one of its input's.
            Op::Aggregate(aggregate) if aggregate.keys.is_empty() => {}
            op if hands_on_columns(op) || items(plan).is_some() => self.add(op.inputs()[0], is_padded),
            _ => {}
        }
    }
}

/// The two sides of each equality that this operator requires of its rows.
fn equalities(plan: &Plan) -> impl Iterator<Item = (&Expr, &Expr)> {
    let is_required = plan.op().any_join().is_none_or(|join| join.kind == JoinKind::Inner);
    let conjuncts = if is_required { plan.op().conjuncts() } else { &[] };
    conjuncts.iter().filter_map(|conjunct| match conjunct.expr.as_comparison()? {
        (Comparison::Equal, a, b) => Some((a, b)),
        _ => None,
    })
}

fn items(plan: &Plan) -> Option<(&Plan, &[NamedExpr])> {
    match plan.op() {
        Op::Project(Project { input, items }) | Op::Aggregate(Aggregate { input, keys: items, .. }) => {
            Some((input, items))
        }
        _ => None,
    }
}

fn definition<'a>(items: &'a [NamedExpr], column: &Column) -> Option<&'a Expr> {
    items.iter().find(|item| item.column == *column).map(|item| &item.expr)
}

fn hands_on_columns(op: &Op<Plan>) -> bool {
    matches!(op, Op::Filter(_) | Op::Limit(_) | Op::Window(_) | Op::Series(_) | Op::Unnest(_))
        || op.any_join().is_some()
}

/// The input whose `column` the operator hands on, and whether it may pad it.
fn supplier<'a>(plan: &'a Plan, column: &Column) -> Option<(&'a Plan, bool)> {
    let op = Some(plan.op()).filter(|op| hands_on_columns(op))?;
    let mut inputs = op.inputs().into_iter().zip([Side::Left, Side::Right]);
    let (input, side) = inputs.find(|(input, _)| input.props().column_set.contains(column))?;
    Some((input, op.any_join().is_some_and(|join| join.kind.pads(side))))
}
