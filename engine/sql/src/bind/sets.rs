//! UNION, INTERSECT and EXCEPT, which bring each of their columns to one type.

use std::collections::{HashMap, HashSet};

use planlab_plan::{
    Column, Error, Expr, NamedExpr, Op, OutputColumn, Plan, Project, Result, SetKind, SetOperation, Span,
    Type, Union, UnionInput, counted,
};

use super::{Binder, Request, Rows};
use crate::syntax::{Body, Combination};
use crate::words::is_plain;

/// A bound input of a set operation, and where it was written.
pub(super) type Branch = (Rows, Span);

impl Binder<'_> {
    pub(super) fn combination(&mut self, written: &Combination, labels: &[&str]) -> Result<Rows> {
        let mut branches = self.branches(&written.inputs)?;
        if written.by_name {
            self.line_up_by_name(&mut branches)?;
        }
        self.combine(written, branches, labels)
    }

    /// Gives each branch the columns of all, in the order in which their names first appear. Those it lacks are NULL.
    fn line_up_by_name(&mut self, branches: &mut [Branch]) -> Result<()> {
        let mut seen = HashSet::new();
        let all = branches.iter().flat_map(|(rows, _)| &rows.columns).map(|named| named.name.clone());
        let names: Vec<String> = all.filter(|name| seen.insert(name.to_lowercase())).collect();
        for (rows, span) in branches {
            let mut own = HashMap::new();
            for OutputColumn { name, column } in rows.columns.drain(..) {
                if own.insert(name.to_lowercase(), column).is_some() {
                    return Err(Error::binding(format!(
                        "BY NAME needs names that differ, but this query has {name} twice"
                    ))
                    .at(*span));
                }
            }
            let mut nulls = Vec::new();
            for name in &names {
                let column = own.remove(&name.to_lowercase()).unwrap_or_else(|| {
                    let column = self.ids.column(name, name, Type::Null);
                    nulls.push(NamedExpr { column: column.clone(), expr: Expr::null(Type::Null).at(*span) });
                    column
                });
                rows.columns.push(OutputColumn { name: name.clone(), column });
            }
            rows.plan = self.extended(rows.plan.clone(), nulls, *span)?;
        }
        Ok(())
    }

    pub(super) fn branches(&mut self, bodies: &[Body]) -> Result<Vec<Branch>> {
        let mut branches = Vec::new();
        for body in bodies {
            branches.push((self.nested(|this| this.body(body, &[], Request::input(&[])))?, body.span()));
        }
        Ok(branches)
    }

    #[inline(never)] // Its locals would otherwise be on the stack once for each operation of a chain.
    pub(super) fn combine(
        &mut self,
        written: &Combination,
        branches: Vec<Branch>,
        labels: &[&str],
    ) -> Result<Rows> {
        let Combination { kind, all, span, .. } = *written;
        let keyword = kind.map_or("UNION", SetKind::keyword);
        let first = &branches[0].0.columns;
        for (branch, span) in &branches {
            check_width(&format!("query of the {keyword}"), branch.columns.len(), first.len(), *span)?;
        }
        let relation = format!("in one column of {} {keyword} with", if kind.is_none() { "a" } else { "an" });
        let mut columns = Vec::new();
        for (index, named) in first.iter().enumerate() {
            let values: Vec<Expr> = branches.iter().map(|(branch, _)| value_of(branch, index)).collect();
            let ty = Expr::common_type(&values, &relation).map_err(|error| error.at(span))?;
            columns.push(self.combined_column(named, labels.get(index).copied(), ty));
        }
        let own: Vec<Column> = columns.iter().map(|named| named.column.clone()).collect();
        let inputs = branches.into_iter().map(|(branch, span)| self.converted(branch, &own, span));
        let mut inputs = inputs.collect::<Result<Vec<_>>>()?;
        let op: Op<Plan> = match kind {
            None => Union { inputs, columns: own, all }.into(),
            Some(kind) => {
                SetOperation { kind, left: inputs.remove(0), right: inputs.remove(0), columns: own, all }
                    .into()
            }
        };
        Ok(Rows { plan: self.node(op, span)?, columns, order: Vec::new() })
    }

    /// A column of the result, named after that of the `first` input.
    pub(super) fn combined_column(
        &mut self,
        first: &OutputColumn,
        label: Option<&str>,
        ty: Type,
    ) -> OutputColumn {
        let name =
            label.unwrap_or(if is_plain(&first.name) { first.name.as_str() } else { first.column.name() });
        OutputColumn { name: first.name.clone(), column: self.ids.column(name, name, ty) }
    }

    /// Columns that need another type get it in the branch's own Project, or else in a new one.
    pub(super) fn converted(
        &mut self,
        branch: Rows,
        targets: &[Column],
        span: Span,
    ) -> Result<UnionInput<Plan>> {
        let mut columns: Vec<Column> = branch.columns.into_iter().map(|named| named.column).collect();
        if columns.iter().map(Column::ty).eq(targets.iter().map(Column::ty)) {
            return Ok(UnionInput { input: branch.plan, columns });
        }
        // A volatile item stays where it is, because it may be selected twice.
        let (input, defined) = match branch.plan.op() {
            Op::Project(own) if !branch.plan.props().volatile => (own.input.clone(), own.items.as_slice()),
            _ => (branch.plan.clone(), [].as_slice()),
        };
        let mut items = Vec::new();
        for (column, target) in columns.iter_mut().zip(targets) {
            let own = defined.iter().find(|item| item.column == *column);
            let mut item = own.cloned().unwrap_or_else(|| NamedExpr::pass_through(column));
            if column.ty() != target.ty() {
                *column = self.ids.column(column.name(), format!("{column}::{}", target.ty()), target.ty());
                let value = item.expr.coerce(target.ty()).map_err(|error| error.at(span))?;
                item = NamedExpr { column: column.clone(), expr: value };
            }
            if !items.contains(&item) {
                items.push(item);
            }
        }
        let span = branch.plan.span().filter(|_| !defined.is_empty()).unwrap_or(span);
        Ok(UnionInput { input: self.node(Project { input, items }, span)?, columns })
    }
}

/// The column, or the constant that was selected for it: quoted text may stand for any type.
pub(super) fn value_of(branch: &Rows, index: usize) -> Expr {
    let column = &branch.columns[index].column;
    let items = if let Op::Project(project) = branch.plan.op() { project.items.as_slice() } else { &[] };
    let constant = items.iter().find(|item| item.column == *column && item.expr.as_literal().is_some());
    constant.map_or_else(|| Expr::column(column), |item| item.expr.clone())
}

pub(super) fn check_width(what: &str, width: usize, expected: usize, span: Span) -> Result<()> {
    if width == expected {
        return Ok(());
    }
    Err(Error::binding(format!("this {what} has {}, but the first has {expected}", counted(width, "column")))
        .at(span))
}
