//! A summary of what an expression holds, so that a search can pass it by without a look inside.

use super::{Expr, ExprKind};
use crate::{Function, Value};

/// A set of sorts of part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contents(u16);

impl Contents {
    /// AND or OR.
    pub const CONNECTIVE: Contents = Contents(1);
    pub const NOT: Contents = Contents(1 << 1);
    pub const COMPARISON: Contents = Contents(1 << 2);
    pub const DISTINCT_FROM: Contents = Contents(1 << 3);
    pub const NULL_TEST: Contents = Contents(1 << 4);
    pub const IN_LIST: Contents = Contents(1 << 5);
    pub const CASE: Contents = Contents(1 << 6);
    pub const COALESCE: Contents = Contents(1 << 7);
    pub const CAST: Contents = Contents(1 << 8);
    /// One of + - * /.
    pub const ARITHMETIC: Contents = Contents(1 << 9);
    pub const LIKE: Contents = Contents(1 << 10);
    pub const EXTRACT: Contents = Contents(1 << 11);
    /// The literal NULL.
    pub const NULL: Contents = Contents(1 << 12);
    /// The literal TRUE or FALSE.
    pub const TRUTH_VALUE: Contents = Contents(1 << 13);
    /// An operation that reads no column.
    pub const CONSTANT_WORK: Contents = Contents(1 << 14);
    pub const PARAMETER: Contents = Contents(1 << 15);

    pub fn has(self, sort: Contents) -> bool {
        self.0 & sort.0 != 0
    }

    pub(crate) fn of_all<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Contents {
        Contents(exprs.into_iter().fold(0, |sorts, expr| sorts | expr.contents().0))
    }

    pub(super) fn of(kind: &ExprKind, args: &[Expr], reads_no_column: bool) -> Contents {
        use Function::{Add, Divide, Multiply, Subtract};
        let own = match kind {
            ExprKind::And | ExprKind::Or => Contents::CONNECTIVE,
            ExprKind::Not => Contents::NOT,
            ExprKind::Compare(comparison) if comparison.is_null_safe() => {
                Contents(Contents::COMPARISON.0 | Contents::DISTINCT_FROM.0)
            }
            ExprKind::Compare(_) => Contents::COMPARISON,
            ExprKind::IsNull | ExprKind::IsNotNull => Contents::NULL_TEST,
            ExprKind::InList => Contents::IN_LIST,
            ExprKind::Case => Contents::CASE,
            ExprKind::Coalesce => Contents::COALESCE,
            ExprKind::Cast { .. } => Contents::CAST,
            ExprKind::Call(Add | Subtract | Multiply | Divide) => Contents::ARITHMETIC,
            ExprKind::Call(Function::Like) => Contents::LIKE,
            ExprKind::Call(Function::Extract) => Contents::EXTRACT,
            ExprKind::Literal(Value::Null) => return Contents::NULL,
            ExprKind::Literal(Value::Boolean(_)) => return Contents::TRUTH_VALUE,
            ExprKind::Literal(_) => return Contents::default(),
            ExprKind::Parameter(_) => return Contents::PARAMETER,
            ExprKind::Column(_) | ExprKind::Between | ExprKind::Call(_) => Contents::default(),
        };
        let work = if reads_no_column { Contents::CONSTANT_WORK } else { Contents::default() };
        Contents(own.0 | work.0 | Contents::of_all(args).0)
    }
}
