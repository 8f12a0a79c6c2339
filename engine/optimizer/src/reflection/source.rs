//! A reflection's stored columns in a query's terms, and the query's expressions in theirs.

use planlab_plan::{AggregateCall, Column, ColumnSet, DatePart, Expr, ExprKind, Ids, ScanColumn, TableDef};

use super::facts::Facts;
use super::form::Stored;
use super::miss::{Miss, Role};
use super::roll_up::same_call;
use super::time_units::{as_cut, as_year, in_years, steady_argument};
use crate::rules::lineage::equal_means_same;

pub(super) struct Source<'a> {
    pub table: &'a TableDef,
    pub stored: Vec<Stored>,
    /// What is certain of its rows.
    pub facts: Facts,
    /// The query's columns that only it can give.
    pub covered: ColumnSet,
    pub is_grouped: bool,
    /// What is grouped by nothing has a row even where it stands for none.
    pub may_have_empty_group: bool,
    /// Those that were asked for so far.
    pub columns: Vec<ScanColumn>,
    /// The stored times that stood in for finer ones.
    pub coarsened: Vec<Expr>,
    pub ids: &'a mut Ids,
}

impl Source<'_> {
    /// The stored columns that are read so far.
    pub fn column_set(&self) -> ColumnSet {
        self.columns.iter().map(|own| &own.column).collect()
    }

    /// The same value from stored columns, and from the query's other tables.
    pub fn express(&mut self, expr: &Expr, role: Role) -> Result<Expr, Miss> {
        self.express_part(expr, true).map_err(|lacking| Miss::Missing(lacking, role, self.is_grouped))
    }

    /// The column of a measure.
    pub fn measure(&mut self, call: &AggregateCall) -> Option<Expr> {
        let is_it =
            |stored: &Stored| matches!(stored, Stored::Call(own) if same_call(&self.facts, own, call));
        Some(self.column(self.stored.iter().position(is_it)?))
    }

    /// One that is a column of the query's stays that column, so that conditions on it read as they did.
    pub fn column(&mut self, index: usize) -> Expr {
        if let Some(known) = self.columns.iter().find(|own| own.index == index) {
            return Expr::column(&known.column);
        }
        let is_first = |own: &&Column| self.position(&|value| value.as_column() == Some(own)) == Some(index);
        let same = self.value(index).and_then(Expr::as_column).filter(|own| self.covered.contains(own));
        let same = same.filter(is_first).cloned();
        let (table, own) = (&self.table.name, &self.table.columns[index]);
        let column = same.unwrap_or_else(|| {
            self.ids.tentative_column(own.name.clone(), format!("{table}.{}", own.name), own.ty)
        });
        self.columns.push(ScanColumn { column: column.clone(), index });
        Expr::column(&column)
    }

    pub fn value(&self, index: usize) -> Option<&Expr> {
        if let Stored::Value(value) = &self.stored[index] { Some(value) } else { None }
    }

    fn position(&self, is_it: &dyn Fn(&Expr) -> bool) -> Option<usize> {
        (0..self.stored.len()).find(|index| self.value(*index).is_some_and(is_it))
    }

    /// A group keeps only one of 0 and -0, so such a key may be compared and grouped by, and not computed with.
    fn express_part(&mut self, expr: &Expr, is_compared: bool) -> Result<Expr, Expr> {
        if !expr.columns().intersects(&self.covered) {
            return Ok(expr.clone());
        }
        if is_compared || !self.is_grouped || equal_means_same(expr.ty()) {
            let found = self.position(&|value| value == expr);
            if let Some(index) = found.or_else(|| self.position(&|value| self.facts.are_same(value, expr))) {
                return Ok(self.column(index).at(expr.span()));
            }
        }
        if let Some(constant) = self.facts.constant(expr) {
            return Ok(constant.clone());
        }
        if expr.as_column().is_some() {
            return Err(expr.clone());
        }
        use ExprKind::{Between, Compare, InList, IsNotNull, IsNull};
        let compares = matches!(expr.kind(), Compare(_) | Between | InList | IsNull | IsNotNull);
        match expr.args().iter().map(|arg| self.express_part(arg, compares)).collect() {
            Ok(args) => Ok(expr.with_args(args)),
            Err(_) if as_cut(expr).is_some() => self.by_cut_time(expr).ok_or_else(|| expr.clone()),
            Err(lacking) => self.by_cut_time(expr).or_else(|| self.by_year(expr)).ok_or(lacking),
        }
    }

    fn by_cut_time(&mut self, expr: &Expr) -> Option<Expr> {
        let place = |value: &Expr| {
            let (time, unit) = as_cut(value)?;
            steady_argument(expr, unit).filter(|at| self.facts.are_same(expr.args()[*at].unwidened(), time))
        };
        let index = self.position(&|value| place(value).is_some())?;
        let (value, mut args) = (self.value(index)?.clone(), expr.args().to_vec());
        let at = place(&value)?;
        args[at] = self.column(index).coerce(args[at].ty()).ok()?;
        self.coarsened.push(value);
        Some(expr.with_args(args))
    }

    /// A rule turns a test of the year into a range of days, and this turns it back.
    fn by_year(&mut self, test: &Expr) -> Option<Expr> {
        let time =
            test.args().first().filter(|_| steady_argument(test, DatePart::Year) == Some(0))?.unwidened();
        let index =
            self.position(&|value| as_year(value).is_some_and(|own| self.facts.are_same(own, time)))?;
        in_years(test, &self.column(index))
    }
}
