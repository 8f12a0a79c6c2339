//! UNION and VALUES, which bring each of their columns to one type.

use planlab_plan::{
    Column, Error, Expr, NamedExpr, Op, OutputColumn, Plan, Project, Result, Span, Union, UnionInput, Values,
};

use super::scope::Scope;
use super::{Binder, Request, Rows, counted};
use crate::syntax::{self, Body, Clause};
use crate::words::is_plain;

impl Binder<'_> {
    pub(super) fn union(&mut self, all: bool, bodies: &[Body], labels: &[&str], span: Span) -> Result<Rows> {
        let mut branches: Vec<Rows> = Vec::new();
        for body in bodies {
            let branch = self.body(body, &[], Request::input(&[]))?;
            let expected = branches.first().unwrap_or(&branch).columns.len();
            check_width("query of the UNION", branch.columns.len(), expected, body.span())?;
            branches.push(branch);
        }
        let mut columns = Vec::new();
        for (index, first) in branches[0].columns.iter().enumerate() {
            let values: Vec<Expr> = branches.iter().map(|branch| value_of(branch, index)).collect();
            let ty = Expr::common_type(&values, "in one column of a UNION with")
                .map_err(|error| error.at(span))?;
            let own_name = if is_plain(&first.name) { first.name.as_str() } else { first.column.name() };
            let name = labels.get(index).copied().unwrap_or(own_name);
            columns.push(OutputColumn { name: first.name.clone(), column: self.ids.column(name, name, ty) });
        }
        let own: Vec<Column> = columns.iter().map(|named| named.column.clone()).collect();
        let inputs =
            branches.into_iter().zip(bodies).map(|(branch, body)| self.converted(branch, &own, body.span()));
        let union = Union { inputs: inputs.collect::<Result<_>>()?, columns: own, all };
        Ok(Rows { plan: self.node(union, span)?, columns, order: Vec::new() })
    }

    /// Columns that need another type get it in the branch's own Project, or else in a new one.
    fn converted(&mut self, branch: Rows, targets: &[Column], span: Span) -> Result<UnionInput<Plan>> {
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

    pub(super) fn values(
        &mut self,
        written: &[Clause<Vec<syntax::Expr>>],
        labels: &[&str],
        span: Span,
    ) -> Result<Rows> {
        let width = written[0].content.len();
        let row = |this: &mut Self, row: &Clause<Vec<syntax::Expr>>| {
            check_width("row of VALUES", row.content.len(), width, row.span)?;
            this.exprs(&row.content)
        };
        let bind =
            |this: &mut Self| written.iter().map(|written| row(this, written)).collect::<Result<Vec<_>>>();
        let (mut rows, scope) = self.within(Scope::new(Vec::new(), Some("VALUES")), bind)?;
        if let Some(attachment) = scope.attachments.first() {
            return Err(Error::unsupported("a subquery in VALUES is not supported yet").at(attachment.span));
        }
        let mut columns = Vec::new();
        for index in 0..width {
            let values: Vec<Expr> = rows.iter().map(|row| row[index].clone()).collect();
            let ty =
                Expr::common_type(&values, "in one column of VALUES with").map_err(|error| error.at(span))?;
            for (row, value) in rows.iter_mut().zip(values) {
                row[index] = value.coerce(ty)?;
            }
            let name = format!("column{}", index + 1);
            let label = labels.get(index).copied().unwrap_or(&name);
            columns.push(OutputColumn { column: self.ids.column(label, label, ty), name });
        }
        let values = Values { columns: columns.iter().map(|named| named.column.clone()).collect(), rows };
        Ok(Rows { plan: self.node(values, span)?, columns, order: Vec::new() })
    }
}

/// The column, or the constant that was selected for it: quoted text may stand for any type.
fn value_of(branch: &Rows, index: usize) -> Expr {
    let column = &branch.columns[index].column;
    let items = if let Op::Project(project) = branch.plan.op() { project.items.as_slice() } else { &[] };
    let constant = items.iter().find(|item| item.column == *column && item.expr.as_literal().is_some());
    constant.map_or_else(|| Expr::column(column), |item| item.expr.clone())
}

fn check_width(what: &str, width: usize, expected: usize, span: Span) -> Result<()> {
    if width == expected {
        return Ok(());
    }
    Err(Error::binding(format!("this {what} has {}, but the first has {expected}", counted(width, "column")))
        .at(span))
}
