//! The verifier: the invariants of a well-formed plan, which tests check after every step.

use std::collections::HashSet;

use crate::method::{check_fragments, check_method};
use crate::{
    Column, ColumnSet, ConjunctId, Error, Expr, ExprKind, GroupingSets, JoinKind, NamedExpr, NodeId, Op,
    Plan, Recursive, Result, SetOperation, Type, With, WithId,
};

pub fn verify(plan: &Plan) -> Result<()> {
    check(plan).map_err(|fault| Error::internal(format!("malformed plan: {fault}\n{plan}")))
}

pub(crate) fn check(plan: &Plan) -> Checked {
    Verifier::default().node(plan, &ColumnSet::new(), true)?;
    check_fragments(plan)
}

pub(crate) type Checked = std::result::Result<(), String>;

pub(crate) fn require(holds: bool, fault: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(fault()) }
}

#[derive(Default)]
struct Verifier<'a> {
    nodes: HashSet<NodeId>,
    conjuncts: HashSet<ConjunctId>,
    defined: ColumnSet,
    /// Each with the columns that a reference may read.
    withs_in_scope: Vec<(WithId, &'a [Column])>,
}

impl<'a> Verifier<'a> {
    /// `outer` holds the columns that enclosing dependent joins supply.
    fn node(&mut self, plan: &'a Plan, outer: &ColumnSet, is_root: bool) -> Checked {
        self.inputs(plan, outer)?;
        self.operator(plan, outer, is_root).map_err(|fault| format!("at {}: {fault}", plan.describe()))
    }

    fn inputs(&mut self, plan: &'a Plan, outer: &ColumnSet) -> Checked {
        match plan.op() {
            Op::DependentJoin(dependent) => {
                self.node(&dependent.join.left, outer, false)?;
                self.node(&dependent.join.right, &outer.union(&dependent.join.left.props().column_set), false)
            }
            op @ (Op::With(With { id, columns, .. }) | Op::Recursive(Recursive { id, columns, .. })) => {
                self.node(op.inputs()[0], outer, false)?;
                self.withs_in_scope.push((*id, columns));
                self.node(op.inputs()[1], outer, false)?;
                self.withs_in_scope.pop();
                Ok(())
            }
            op => op.inputs().into_iter().try_for_each(|input| self.node(input, outer, false)),
        }
    }

    fn operator(&mut self, plan: &Plan, outer: &ColumnSet, is_root: bool) -> Checked {
        let (op, props) = (plan.op(), plan.props());
        require(matches!(op, Op::Output(_)) == is_root, || {
            "Output must be the root, and only the root".into()
        })?;
        require(self.nodes.insert(plan.id()), || "its id is used twice".into())?;
        require(props.columns.len() == props.column_set.len(), || "it has a column twice".into())?;
        require(props.outer.is_subset(outer), || "it reads a column that nothing supplies".into())?;
        for conjunct in op.conjuncts() {
            require(self.conjuncts.insert(conjunct.id), || {
                format!("the id of {} is used twice", conjunct.expr)
            })?;
            require(conjunct.expr.ty() == Type::Boolean, || format!("{} is not boolean", conjunct.expr))?;
        }
        op.exprs().into_iter().flat_map(Expr::parts).try_for_each(well_typed)?;
        check_method(plan)?;
        self.own_columns(op)
    }

    fn own_columns(&mut self, op: &Op<Plan>) -> Checked {
        match op {
            Op::Scan(scan) => {
                require(scan.filter.iter().all(|c| !c.expr.is_volatile()), || {
                    "its filter is volatile".into()
                })?;
                scan.columns
                    .iter()
                    .try_for_each(|read| self.define(&read.column, scan.table.columns[read.index].ty))
            }
            Op::Values(values) => {
                let types = || values.columns.iter().map(Column::ty);
                require(values.rows.iter().all(|row| row.iter().map(Expr::ty).eq(types())), || {
                    "a row does not fit".into()
                })?;
                values.columns.iter().try_for_each(|column| self.define(column, column.ty()))
            }
            Op::Filter(filter) => require(!filter.conjuncts.is_empty(), || "it has no condition".into()),
            Op::Project(project) => self.define_items(&project.items, &project.input),
            Op::Join(join) => self.define_mark(&join.kind),
            Op::DependentJoin(dependent) => {
                let kind = &dependent.join.kind;
                require(!matches!(kind, JoinKind::Right | JoinKind::Full), || "it keeps right rows".into())?;
                let right = &dependent.join.right.props().column_set;
                require(dependent.guard.iter().all(|g| !g.columns().intersects(right)), || {
                    "its guard reads the right".into()
                })?;
                self.define_mark(kind)
            }
            Op::Aggregate(aggregate) => {
                self.define_items(&aggregate.keys, &aggregate.input)?;
                aggregate.calls.iter().try_for_each(|(column, call)| self.define(column, call.ty))
            }
            Op::Union(union) => {
                require(union.inputs.len() > 1, || "it has fewer than two inputs".into())?;
                self.define_from_branches(op, &union.columns)
            }
            Op::SetOperation(SetOperation { columns, .. }) | Op::Recursive(Recursive { columns, .. }) => {
                self.define_from_branches(op, columns)
            }
            Op::GroupingSets(grouping) => self.grouping_sets(grouping),
            Op::Window(window) => {
                require(!window.calls.is_empty(), || "it has no call".into())?;
                supplied(
                    window.partition.iter().chain(window.order.iter().map(|key| &key.column)),
                    &window.input,
                )?;
                window.calls.iter().try_for_each(|(column, call)| self.define(column, call.ty()))
            }
            Op::Series(series) => {
                let types = (series.start.ty(), series.stop.ty(), series.step.ty());
                let fits = matches!(
                    types,
                    (Type::BigInt, Type::BigInt, Type::BigInt)
                        | (Type::Timestamp, Type::Timestamp, Type::Interval)
                );
                require(fits, || "its bounds have the wrong types".into())?;
                self.define(&series.column, types.0)
            }
            Op::Unnest(unnest) => {
                let most = if unnest.position.is_some() { 1 } else { usize::MAX };
                require((1..=most).contains(&unnest.lists.len()), || {
                    "it has too few or too many lists".into()
                })?;
                for list in &unnest.lists {
                    let item = list.expr.ty().item();
                    require(item.is_some(), || format!("{} is no list", list.expr))?;
                    self.define(&list.column, item.unwrap_or(Type::Null))?;
                }
                unnest.position.iter().try_for_each(|position| self.define(position, Type::BigInt))
            }
            Op::Limit(limit) => {
                let bounded = limit.fetch.is_some() && !limit.order.is_empty();
                require(bounded || !limit.top_n, || "a top-N needs an order and a count".into())?;
                supplied(limit.order.iter().map(|key| &key.column), &limit.input)
            }
            Op::With(with) => supplied(&with.columns, &with.definition),
            Op::WithRef(reference) => {
                let with = self.withs_in_scope.iter().find(|(id, _)| *id == reference.id).copied();
                let (_, kept) = with.ok_or("its WITH query is not in scope")?;
                reference.columns.iter().try_for_each(|read| {
                    require(kept.contains(&read.source), || format!("{} is not kept", read.source))?;
                    self.define(&read.column, read.source.ty())
                })
            }
            Op::Sort(_) | Op::Exchange(_) | Op::Output(_) => Ok(()),
        }
    }

    fn define_from_branches(&mut self, op: &Op<Plan>, columns: &[Column]) -> Checked {
        for branch in op.branches() {
            let fits = branch.columns.iter().map(Column::ty).eq(columns.iter().map(Column::ty));
            require(fits, || "an input has other types".into())?;
            supplied(&branch.columns, &branch.input)?;
        }
        columns.iter().try_for_each(|column| self.define(column, column.ty()))
    }

    fn grouping_sets(&mut self, grouping: &GroupingSets<Plan>) -> Checked {
        require(!grouping.sets.is_empty(), || "it has no set".into())?;
        for column in grouping.sets.iter().flatten().chain(grouping.masks.iter().flat_map(|mask| &mask.keys))
        {
            require(grouping.keys.iter().any(|key| key.column == *column), || {
                format!("{column} is not a key")
            })?;
        }
        self.define_items(&grouping.keys, &grouping.input)?;
        grouping.calls.iter().try_for_each(|(column, call)| self.define(column, call.ty))?;
        grouping.masks.iter().try_for_each(|mask| self.define(&mask.column, Type::BigInt))
    }

    fn define_items(&mut self, items: &[NamedExpr], input: &Plan) -> Checked {
        items.iter().try_for_each(|item| match item.is_pass_through() {
            true => supplied([&item.column], input),
            false => self.define(&item.column, item.expr.ty()),
        })
    }

    fn define_mark(&mut self, kind: &JoinKind) -> Checked {
        match kind {
            JoinKind::Mark { column, .. } => self.define(column, Type::Boolean),
            _ => Ok(()),
        }
    }

    fn define(&mut self, column: &Column, ty: Type) -> Checked {
        require(!self.defined.contains(column), || format!("{column} is defined twice"))?;
        self.defined.insert(column);
        require(column.ty() == ty, || format!("{column} is {}, but gets {ty}", column.ty()))
    }
}

/// For columns that must come from the input itself, and not from an outer query.
fn supplied<'a>(columns: impl IntoIterator<Item = &'a Column>, input: &Plan) -> Checked {
    columns.into_iter().try_for_each(|column| {
        require(input.props().column_set.contains(column), || format!("its input lacks {column}"))
    })
}

fn well_typed(expr: &Expr) -> Checked {
    let args = expr.args();
    let all = |ty: Type| args.iter().all(|arg| arg.ty() == ty);
    let holds = match expr.kind() {
        ExprKind::Column(column) => column.ty() == expr.ty(),
        ExprKind::Literal(value) => value.cast(expr.ty()).as_ref() == Ok(value),
        ExprKind::And | ExprKind::Or => args.len() > 1 && all(Type::Boolean),
        ExprKind::Not => all(Type::Boolean),
        ExprKind::Compare(_) | ExprKind::InList | ExprKind::Between => all(args[0].ty()),
        ExprKind::Coalesce => all(expr.ty()),
        ExprKind::Case => args.chunks(2).all(|branch| match branch {
            [condition, result] => condition.ty() == Type::Boolean && result.ty() == expr.ty(),
            _ => branch[0].ty() == expr.ty(),
        }),
        ExprKind::Cast { .. } => args[0].ty().can_cast_to(expr.ty()),
        ExprKind::Parameter(_) | ExprKind::IsNull | ExprKind::IsNotNull | ExprKind::Call(_) => true,
    };
    require(holds, || format!("{expr} is badly typed"))
}
