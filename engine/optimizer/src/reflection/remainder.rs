//! The rows that a reflection's filter left out, from the base tables, in a union with those that it has.

use planlab_plan::{
    Aggregate, Column, ColumnSet, Comparison, Expr, ExprKind, Ids, NamedExpr, Plan, Project, Renaming, Risk,
    Scan, ScanColumn, Union, UnionInput,
};

use super::assemble::joined;
use super::facts::Facts;
use super::form::Stored;

pub(super) struct Remainder {
    /// With all columns that the query or the reflection reads.
    pub scans: Vec<Scan>,
    /// What its rows must pass.
    pub conditions: Vec<Expr>,
    pub is_grouped: bool,
}

/// True where the conditions are not all true. NOT alone would lose the rows on which one is NULL.
pub(super) fn opposite(conditions: &[Expr], facts: &Facts) -> Expr {
    let of_one = |condition: &Expr| match condition.as_comparison() {
        Some((comparison, value, constant))
            if !comparison.is_null_safe() && constant.as_literal().is_some_and(|own| !own.is_null()) =>
        {
            let null = (!facts.is_never_null(value)).then(|| Expr::null_test(value.clone()));
            [Expr::comparison(comparison.negated(), value.clone(), constant.clone())]
                .into_iter()
                .chain(null)
                .collect()
        }
        _ if *condition.kind() == ExprKind::IsNotNull => vec![Expr::null_test(condition.args()[0].clone())],
        _ => vec![Expr::comparison(Comparison::Distinct, condition.clone(), Expr::boolean(true))],
    };
    Expr::or(conditions.iter().flat_map(of_one).collect())
}

impl Remainder {
    /// `stored` is the scan of the reflection, and `wanted` are those of its columns that are read above.
    /// None if it would compute what can fail on rows that the query might not give it.
    pub fn union(self, stored: &Plan, wanted: &[(Column, &Stored)], ids: &mut Ids) -> Option<Plan> {
        let (mut keys, mut calls) = (Vec::new(), Vec::new());
        for (column, definition) in wanted {
            match definition {
                Stored::Value(expr) => keys.push(NamedExpr { column: column.clone(), expr: expr.clone() }),
                Stored::Call(call) => calls.push((column.clone(), call.clone())),
                Stored::Unusable => return None,
            }
        }
        let arguments = calls.iter().flat_map(|(_, call)| call.exprs());
        let mut read = ColumnSet::new();
        for expr in keys.iter().map(|key| &key.expr).chain(arguments).chain(&self.conditions) {
            read.insert_all(Some(expr).filter(|own| own.risk() != Risk::BadValue)?.columns());
        }
        let leaf = |scan: Scan| {
            let columns: Vec<ScanColumn> =
                scan.columns.into_iter().filter(|own| read.contains(&own.column)).collect();
            ids.node(Scan { columns, filter: Vec::new(), beside_star: None, ..scan }, None)
        };
        let leaves = self.scans.into_iter().map(leaf).collect();
        let conditions = self.conditions.into_iter().map(|condition| ids.conjunct(condition)).collect();
        let input = joined(leaves, conditions, ids);
        let rest = match self.is_grouped {
            true => ids.node(Aggregate { input, keys, calls }, None),
            false if keys.iter().all(NamedExpr::is_pass_through) => input,
            false => ids.node(Project { input, items: keys }, None),
        };
        let columns: Vec<Column> = wanted.iter().map(|(column, _)| column.clone()).collect();
        let branch = |(input, renaming): (Plan, Renaming)| UnionInput {
            input,
            columns: columns.iter().map(|column| renaming.column(column)).collect(),
        };
        let inputs = [released(stored, ids), rest.copy(ids)].map(branch).into();
        Some(ids.node(Union { inputs, columns, all: true }, None))
    }
}

/// The scan with columns of its own, so that the union can define those that it had.
fn released(stored: &Plan, ids: &mut Ids) -> (Plan, Renaming) {
    let mut renaming = Renaming::default();
    for Scan { table, columns, .. } in stored.scans() {
        for read in columns {
            let name = &table.columns[read.index].name;
            let label = format!("{}.{name}", table.name);
            renaming.insert(&read.column, ids.tentative_column(name.clone(), label, read.column.ty()));
        }
    }
    (renaming.plan(stored), renaming)
}
