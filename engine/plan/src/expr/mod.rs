//! Scalar expressions: immutable, shared and typed. They never hold plans.

mod access;
mod analysis;
mod build;
mod contents;
mod display;
mod eval;

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

pub use contents::Contents;
pub use display::Respell;

use crate::{Column, ColumnSet, Function, Risk, Span, Type, Value};

/// Cheap to clone. Equality ignores spans.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

#[derive(Clone)]
struct Node {
    kind: ExprKind,
    args: Vec<Expr>,
    ty: Type,
    span: Option<Span>,
    columns: ColumnSet,
    volatile: bool,
    risk: Risk,
    contents: Contents,
    fingerprint: u64,
}

/// What an expression does with its arguments. Arguments that are compared or mixed have one type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Column(Column),
    Literal(Value),
    /// `$1` of a prepared statement, counted from 0: one value for the whole query, unknown until it runs.
    Parameter(u16),
    /// Two or more arguments, from the left, each only where none before it was false.
    And,
    /// Two or more arguments, from the left, each only where none before it was true.
    Or,
    Not,
    Compare(Comparison),
    IsNull,
    IsNotNull,
    /// The value, then the list.
    InList,
    /// The value, the lower bound and the upper bound.
    Between,
    /// Pairs of a condition and its result, then the ELSE result. Only what is reached is evaluated.
    Case,
    /// The first argument that is not NULL. Those after it are not evaluated.
    Coalesce,
    /// Converts its argument to the expression's type. An implicit one is not shown to people.
    Cast {
        implicit: bool,
    },
    Call(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `IS DISTINCT FROM`, which is never NULL.
    Distinct,
    /// `IS NOT DISTINCT FROM`, which is never NULL.
    NotDistinct,
}

impl Expr {
    /// Puts an expression together from arguments that already have the right types.
    pub fn new(kind: ExprKind, args: Vec<Expr>, ty: Type) -> Expr {
        let mut columns = ColumnSet::new();
        if let ExprKind::Column(column) = &kind {
            columns.insert(column);
        }
        args.iter().for_each(|arg| columns.insert_all(arg.columns()));
        let volatile = matches!(kind, ExprKind::Call(function) if function.is_volatile())
            || args.iter().any(Expr::is_volatile);
        let risk = args.iter().map(Expr::risk).fold(analysis::own_risk(&kind, &args, ty), Risk::max);
        let contents = Contents::of(&kind, &args, columns.is_empty());
        let mut hasher = DefaultHasher::new();
        (&kind, &args, ty).hash(&mut hasher);
        Expr(Arc::new(Node {
            kind,
            args,
            ty,
            span: None,
            columns,
            volatile,
            risk,
            contents,
            fingerprint: hasher.finish(),
        }))
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    pub fn args(&self) -> &[Expr] {
        &self.0.args
    }

    pub fn ty(&self) -> Type {
        self.0.ty
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// The columns that it reads, at any depth.
    pub fn columns(&self) -> &ColumnSet {
        &self.0.columns
    }

    /// Whether two evaluations on one row may differ.
    pub fn is_volatile(&self) -> bool {
        self.0.volatile
    }

    /// The worst way in which it can fail, at any depth.
    pub fn risk(&self) -> Risk {
        self.0.risk
    }

    /// The sorts of part that it has, at any depth.
    pub fn contents(&self) -> Contents {
        self.0.contents
    }

    /// Equal expressions have the same one.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The same expression, from these words.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Expr {
        Arc::make_mut(&mut self.0).span = span.into();
        self
    }

    pub fn as_column(&self) -> Option<&Column> {
        match self.kind() {
            ExprKind::Column(column) => Some(column),
            _ => None,
        }
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match self.kind() {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_comparison(&self) -> Option<(Comparison, &Expr, &Expr)> {
        match (self.kind(), self.args()) {
            (ExprKind::Compare(comparison), [left, right]) => Some((*comparison, left, right)),
            _ => None,
        }
    }

    /// The same operation on other arguments of the same types.
    pub fn with_args(&self, args: Vec<Expr>) -> Expr {
        // A constant takes its type without a cast here too, as it does when it is first bound.
        if let (ExprKind::Cast { implicit: true }, [only]) = (self.kind(), args.as_slice())
            && let Ok(coerced) = only.clone().coerce(self.ty())
        {
            return coerced;
        }
        Expr::new(self.kind().clone(), args, self.ty()).at(self.span())
    }

    /// Replaces each outermost part for which `replacement` has an answer of the same type.
    pub fn replace(&self, replacement: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
        if let Some(replaced) = replacement(self) {
            return replaced;
        }
        let args: Vec<Expr> = self.args().iter().map(|arg| arg.replace(replacement)).collect();
        if args == self.args() { self.clone() } else { self.with_args(args) }
    }

    /// Replaces each column for which `replacement` has an answer of the same type.
    pub fn substitute(&self, mut replacement: impl FnMut(&Column) -> Option<Expr>) -> Expr {
        self.replace(&mut |part| part.as_column().and_then(&mut replacement))
    }

    /// The expression and all its parts, outermost first and from the left.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let part = waiting.pop()?;
            waiting.extend(part.args().iter().rev());
            Some(part)
        })
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        let (a, b) = (&self.0, &other.0);
        Arc::ptr_eq(a, b)
            || (a.fingerprint == b.fingerprint && (&a.kind, &a.args, a.ty) == (&b.kind, &b.args, b.ty))
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.fingerprint);
    }
}

impl Comparison {
    /// The comparison that says the same with its sides swapped.
    pub fn flipped(self) -> Comparison {
        match self {
            Comparison::Less => Comparison::Greater,
            Comparison::LessOrEqual => Comparison::GreaterOrEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterOrEqual => Comparison::LessOrEqual,
            symmetric => symmetric,
        }
    }

    /// The comparison that is true where this is false, and false where this is true.
    pub fn negated(self) -> Comparison {
        match self {
            Comparison::Equal => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
            Comparison::Distinct => Comparison::NotDistinct,
            Comparison::NotDistinct => Comparison::Distinct,
        }
    }

    /// Whether it treats NULL as an ordinary value.
    pub fn is_null_safe(self) -> bool {
        matches!(self, Comparison::Distinct | Comparison::NotDistinct)
    }

    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal | Comparison::NotDistinct => order.is_eq(),
            Comparison::NotEqual | Comparison::Distinct => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterOrEqual => order.is_ge(),
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "=",
            Comparison::NotEqual => "<>",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
            Comparison::Distinct => "IS DISTINCT FROM",
            Comparison::NotDistinct => "IS NOT DISTINCT FROM",
        }
    }
}
