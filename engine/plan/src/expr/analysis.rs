//! What is certain of an expression without evaluating it: how it treats NULL, and whether it can fail.

use super::{Expr, ExprKind};
use crate::{Column, ColumnSet, Risk, Type, Value};

impl Expr {
    /// Whether it is certainly NULL on a row where all of `nulls` are NULL.
    pub fn is_null_when(&self, nulls: &ColumnSet) -> bool {
        let null = |arg: &Expr| arg.is_null_when(nulls);
        let args = self.args();
        match self.kind() {
            ExprKind::Column(column) => nulls.contains(column),
            ExprKind::Literal(value) => value.is_null(),
            ExprKind::Parameter(_) | ExprKind::IsNull | ExprKind::IsNotNull => false,
            ExprKind::And | ExprKind::Or | ExprKind::Coalesce => args.iter().all(null),
            ExprKind::Case => self.case_results().all(null),
            ExprKind::InList | ExprKind::Between => null(&args[0]) || args[1..].iter().all(null),
            ExprKind::Compare(comparison) => !comparison.is_null_safe() && args.iter().any(null),
            ExprKind::Not | ExprKind::Cast { .. } => args.iter().any(null),
            ExprKind::Call(function) => function.is_strict() && args.iter().any(null),
        }
    }

    /// Whether this condition is certainly not true on a row where all of `nulls` are NULL.
    pub fn rejects_nulls(&self, nulls: &ColumnSet) -> bool {
        match (self.kind(), self.args()) {
            (ExprKind::And, terms) => terms.iter().any(|term| term.rejects_nulls(nulls)),
            (ExprKind::Or, terms) => terms.iter().all(|term| term.rejects_nulls(nulls)),
            (ExprKind::IsNotNull, [value]) => value.is_null_when(nulls),
            (ExprKind::Between, args) => args.iter().any(|arg| arg.is_null_when(nulls)),
            (ExprKind::Literal(value), _) => *value != Value::Boolean(true),
            _ => self.is_null_when(nulls),
        }
    }

    /// Whether it is certainly not NULL on a row where none of `not_null` is NULL.
    pub fn is_never_null(&self, not_null: &ColumnSet) -> bool {
        let present = |arg: &Expr| arg.is_never_null(not_null);
        match self.kind() {
            ExprKind::Column(column) => not_null.contains(column),
            ExprKind::Literal(value) => !value.is_null(),
            ExprKind::Parameter(_) => false,
            ExprKind::IsNull | ExprKind::IsNotNull => true,
            ExprKind::Compare(comparison) if comparison.is_null_safe() => true,
            ExprKind::Coalesce => self.args().iter().any(present),
            ExprKind::Case => self.case_results().all(present),
            ExprKind::Call(function) if function.makes_nulls() => false,
            // JSON has a null of its own.
            ExprKind::Cast { .. } if self.reads_json() => false,
            _ => self.args().iter().all(present),
        }
    }

    /// Whether it is a cast that takes JSON for the value that it stands for.
    fn reads_json(&self) -> bool {
        match self.args()[0].ty() {
            Type::Json => self.ty() != Type::Text,
            from => from == Type::Text && self.ty().is_nested(),
        }
    }

    /// The THEN and ELSE parts of a CASE.
    fn case_results(&self) -> impl Iterator<Item = &Expr> {
        self.args().chunks(2).filter_map(<[Expr]>::last)
    }

    /// The terms of an AND, or else the expression itself.
    pub fn and_terms(&self) -> &[Expr] {
        if *self.kind() == ExprKind::And { self.args() } else { std::slice::from_ref(self) }
    }

    /// Without the casts around it that keep both order and distinctness.
    pub fn unwidened(&self) -> &Expr {
        match (self.kind(), self.args()) {
            (ExprKind::Cast { .. }, [value]) if value.ty().widens_to(self.ty()) => value.unwidened(),
            _ => self,
        }
    }

    /// The column, if the expression is one that is held as the very same integers.
    pub fn integer_column(&self) -> Option<&Column> {
        let column = self.unwidened().as_column()?;
        let (from, to) = (column.ty(), self.ty());
        let is_exact = from.exact_range().and(to.exact_range()).is_some() && from.scale() == to.scale();
        (is_exact || (from == to && matches!(to, Type::Date | Type::Time | Type::Timestamp)))
            .then_some(column)
    }

    /// Whether it has one value for the whole query.
    pub fn is_constant(&self) -> bool {
        self.columns().is_empty() && !self.is_volatile()
    }
}

/// How the outermost operation alone can fail.
pub(super) fn own_risk(kind: &ExprKind, args: &[Expr], ty: Type) -> Risk {
    match (kind, args) {
        (ExprKind::Call(function), _) => function.risk(args),
        (ExprKind::Cast { .. }, [value]) if ty.holds_json() || value.ty().holds_json() => {
            let converts = |constant: &Value| constant.cast_from(value.ty(), ty).is_ok();
            let safe = always_converts(value.ty(), ty) || value.as_literal().is_some_and(converts);
            if safe { Risk::Never } else { Risk::BadValue }
        }
        (ExprKind::Cast { implicit }, [value]) => {
            let from = value.ty();
            let safe = from.widens_to(ty)
                || ty == Type::Text
                || from == Type::Timestamp
                || (from.is_numeric() && matches!(ty, Type::Double | Type::Boolean))
                || value.as_literal().is_some_and(|constant| constant.cast(ty).is_ok());
            match (safe, implicit) {
                (true, _) => Risk::Never,
                (false, true) => Risk::Overflow,
                (false, false) => Risk::BadValue,
            }
        }
        _ => Risk::Never,
    }
}

fn always_converts(from: Type, to: Type) -> bool {
    from.widens_to(to)
        || to == Type::Text
        || (to == Type::Json && from != Type::Text)
        || from.all_parts(to, always_converts)
}
