//! Running a part of a plan by itself, with all that it reads from the operators above it.

use planlab_plan::{
    Column, DependentJoin, Expr, Ids, Join, JoinKind, NamedExpr, Op, Output, OutputColumn, Plan, Project,
    Result, SortKey, With, verify,
};

/// Whether input `index` of an operator can read rows or columns that the operator supplies.
pub(crate) fn supplies(op: &Op<Plan>, index: usize) -> bool {
    index == 1 && matches!(op, Op::With(_) | Op::DependentJoin(_) | Op::Recursive(_))
}

/// A whole plan that gives `columns` of `part`, once for each outer row. `suppliers` come outermost first.
pub(crate) fn probe(
    root: &Plan,
    suppliers: &[&Plan],
    part: Plan,
    columns: &[Column],
    order: &[SortKey],
    ids: &mut Ids,
) -> Result<Plan> {
    let input = suppliers.iter().rev().fold(part, |part, supplier| supplied(supplier, part, ids));
    let named = |column: &Column| OutputColumn { name: column.to_string(), column: column.clone() };
    let whole =
        root.with_op(Output { input, columns: columns.iter().map(named).collect(), order: order.to_vec() });
    verify(&whole).map(|()| whole)
}

fn supplied(supplier: &Plan, part: Plan, ids: &mut Ids) -> Plan {
    match supplier.op() {
        Op::DependentJoin(DependentJoin { join, guard }) => {
            let join = Join::new(JoinKind::Inner, join.left.clone(), part, Vec::new());
            supplier.with_op(DependentJoin { join, guard: guard.clone() })
        }
        // Each row of a recursive query is read by exactly one round, so the part gets them all at once.
        Op::Recursive(recursive) => {
            let (input, renaming) = supplier.copy(ids);
            let item =
                |old: &Column| NamedExpr { column: old.clone(), expr: Expr::column(&renaming.column(old)) };
            let definition =
                ids.node(Project { input, items: recursive.columns.iter().map(item).collect() }, None);
            let (id, name, columns) = (recursive.id, recursive.name.clone(), recursive.columns.clone());
            ids.node(With { id, name, definition, columns, body: part, is_materialized: true }, None)
        }
        _ => supplier.with_input(1, part),
    }
}
