//! Expressions as Calcite and Drill write them: `=($1, $3)`, where `$1` is the input's second field.

use planlab_plan::{Column, Comparison, Expr, ExprKind, OrderedExpr, comma_separated};

use super::entry::Field;

/// The fields that expressions read.
#[derive(Clone, Copy)]
pub(super) struct Rex<'a>(pub &'a [Field]);

impl Rex<'_> {
    pub fn position(self, column: &Column) -> Option<usize> {
        self.0.iter().position(|field| field.column == *column)
    }

    pub fn column(self, column: &Column) -> String {
        self.position(column).map_or_else(|| format!("$cor0.{}", column.name()), |at| format!("${at}"))
    }

    pub fn expr(self, expr: &Expr) -> String {
        let mut args: Vec<&Expr> = expr.args().iter().collect();
        let operator = match expr.kind() {
            ExprKind::Column(column) => return self.column(column),
            ExprKind::Literal(value) => return value.to_literal(),
            ExprKind::Parameter(index) => return format!("?{index}"),
            ExprKind::Cast { implicit: true } => return self.expr(args[0]),
            ExprKind::Cast { .. } => return format!("CAST({}):{}", self.expr(args[0]), expr.ty()),
            ExprKind::Compare(comparison) => {
                let at = |side: &Expr| self.position(side.as_column()?);
                if *comparison == Comparison::Equal && at(args[1]).is_some_and(|b| at(args[0]) > Some(b)) {
                    args.reverse();
                }
                comparison.symbol()
            }
            ExprKind::And => "AND",
            ExprKind::Or => "OR",
            ExprKind::Not => "NOT",
            ExprKind::IsNull => "IS NULL",
            ExprKind::IsNotNull => "IS NOT NULL",
            ExprKind::InList => "IN",
            ExprKind::Between => "BETWEEN",
            ExprKind::Case => "CASE",
            ExprKind::Coalesce => "COALESCE",
            ExprKind::Call(function) => function.name(),
        };
        self.call(&operator.to_uppercase(), &args)
    }

    pub fn conjunction(self, conditions: &[&Expr]) -> String {
        match conditions {
            [] => "true".to_owned(),
            [only] => self.expr(only),
            _ => self.call("AND", conditions),
        }
    }

    /// `sort0=[$1], dir0=[DESC]`
    pub fn order(self, order: &[OrderedExpr]) -> Vec<String> {
        let keys =
            order.iter().enumerate().map(|(index, key)| format!("sort{index}=[{}]", self.expr(&key.expr)));
        let directions = order.iter().enumerate().map(|(index, key)| {
            let direction = match (key.descending, key.nulls_first) {
                (false, false) => "ASC",
                (false, true) => "ASC-nulls-first",
                (true, true) => "DESC",
                (true, false) => "DESC-nulls-last",
            };
            format!("dir{index}=[{direction}]")
        });
        keys.chain(directions).collect()
    }

    fn call(self, operator: &str, args: &[&Expr]) -> String {
        format!("{operator}({})", comma_separated(args.iter().map(|arg| self.expr(arg))))
    }
}
