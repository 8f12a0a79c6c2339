//! Expressions as SQL text, with only the parentheses that PostgreSQL's precedence or a reader needs.

use std::fmt;

use super::{Expr, ExprKind};
use crate::{Syntax, comma_separated};

/// Lets a caller spell some parts its own way. The text that it gives is never put in parentheses.
pub type Respell<'a> = &'a dyn Fn(&Expr) -> Option<String>;

/// How tightly an operation binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Connective,
    Not,
    Predicate,
    Concat,
    Sum,
    Product,
    Sign,
    Atom,
}

impl Expr {
    pub fn render(&self, respell: Respell) -> String {
        Writer { respell }.spell(self).0
    }

    /// Like [`Expr::render`], in parentheses if it would not survive as one term of an AND.
    pub fn render_term(&self, respell: Respell) -> String {
        Writer { respell }.operand(self, Binding::Not)
    }

    /// Like [`Expr::render`], in parentheses if it would not survive as one side of a comparison.
    pub fn render_operand(&self, respell: Respell) -> String {
        Writer { respell }.operand(self, Binding::Concat)
    }
}

struct Writer<'a> {
    respell: Respell<'a>,
}

impl Writer<'_> {
    fn spell(&self, expr: &Expr) -> (String, Binding) {
        if let Some(text) = (self.respell)(expr) {
            return atom(text);
        }
        if let Some(text) = self.predicate(expr, "") {
            return (text, Binding::Predicate);
        }
        let args = expr.args();
        match expr.kind() {
            ExprKind::Column(column) => (column.to_string(), Binding::Atom),
            ExprKind::Literal(value) => atom(value.to_literal()),
            ExprKind::Parameter(index) => atom(format!("${}", index + 1)),
            ExprKind::And => (self.joined(args, " AND "), Binding::Connective),
            ExprKind::Or => (self.joined(args, " OR "), Binding::Connective),
            ExprKind::Not => self.negation(&args[0]),
            ExprKind::Case => (self.case(args), Binding::Atom),
            ExprKind::Cast { implicit: true } => self.spell(&args[0]),
            ExprKind::Cast { implicit: false } => atom(format!("CAST({} AS {})", self.list(args), expr.ty())),
            ExprKind::Call(function) => self.call(function.name(), function.syntax(), args),
            _ => self.call("coalesce", Syntax::Call, args),
        }
    }

    /// Comparisons and their kin, with `not` where SQL puts it, as in `a NOT IN (…)`.
    fn predicate(&self, expr: &Expr, not: &str) -> Option<String> {
        let side = |index: usize| self.operand(&expr.args()[index], Binding::Concat);
        Some(match expr.kind() {
            ExprKind::InList => format!("{} {not}IN ({})", side(0), self.list(&expr.args()[1..])),
            ExprKind::Between => format!("{} {not}BETWEEN {} AND {}", side(0), side(1), side(2)),
            ExprKind::Call(function) if function.syntax() == Syntax::Pattern => {
                let escape =
                    if expr.args().len() > 2 { format!(" ESCAPE {}", side(2)) } else { String::new() };
                format!("{} {not}{} {}{escape}", side(0), function.name(), side(1))
            }
            _ if !not.is_empty() => return None,
            ExprKind::Compare(comparison) => format!("{} {} {}", side(0), comparison.symbol(), side(1)),
            ExprKind::IsNull => format!("{} IS NULL", side(0)),
            ExprKind::IsNotNull => format!("{} IS NOT NULL", side(0)),
            _ => return None,
        })
    }

    fn negation(&self, term: &Expr) -> (String, Binding) {
        if let Some(text) = (self.respell)(term) {
            return (format!("NOT {text}"), Binding::Not);
        }
        match self.predicate(term, "NOT ") {
            Some(text) => (text, Binding::Predicate),
            None => (format!("NOT {}", self.operand(term, Binding::Concat)), Binding::Not),
        }
    }

    fn call(&self, name: &str, syntax: Syntax, args: &[Expr]) -> (String, Binding) {
        let infix = |binding: Binding, left: Binding, right: Binding| {
            (format!("{} {name} {}", self.operand(&args[0], left), self.operand(&args[1], right)), binding)
        };
        match syntax {
            Syntax::Concat => infix(Binding::Concat, Binding::Concat, Binding::Product),
            Syntax::Sum => infix(Binding::Sum, Binding::Sum, Binding::Product),
            Syntax::Product => infix(Binding::Product, Binding::Product, Binding::Sign),
            // Parentheses keep the negation of a constant apart from a negative constant.
            Syntax::Sign if args[0].as_literal().is_some() => {
                (format!("{name}({})", self.list(args)), Binding::Sign)
            }
            Syntax::Sign => (format!("{name}{}", self.operand(&args[0], Binding::Atom)), Binding::Sign),
            Syntax::Extract => {
                let part = args[0].as_literal().map(ToString::to_string).unwrap_or_default();
                atom(format!("EXTRACT({part} FROM {})", self.list(&args[1..])))
            }
            Syntax::Overlay => {
                let parts = ["", " PLACING ", " FROM ", " FOR "].into_iter().zip(args);
                let parts = parts.map(|(word, arg)| format!("{word}{}", self.operand(arg, Binding::Concat)));
                atom(format!("{name}({})", parts.collect::<String>()))
            }
            Syntax::TryCast => atom(format!("{name}({} AS {})", self.list(&args[..1]), args[1].ty())),
            Syntax::Subscript => {
                let keys: Vec<String> =
                    args[1..].iter().map(|key| self.operand(key, Binding::Concat)).collect();
                (format!("{}[{}]", self.subscripted(&args[0]), keys.join(":")), Binding::Atom)
            }
            Syntax::List => atom(format!("[{}]", self.list(args))),
            Syntax::Struct => {
                let field = |pair: &[Expr]| format!("{}: {}", pair[0], self.list(&pair[1..]));
                atom(format!("{{{}}}", comma_separated(args.chunks(2).map(field))))
            }
            Syntax::Any => {
                let value = self.operand(&args[1], Binding::Concat);
                (format!("{value} = {name}({})", self.list(&args[..1])), Binding::Predicate)
            }
            Syntax::Call | Syntax::Pattern => atom(format!("{name}({})", self.list(args))),
        }
    }

    fn subscripted(&self, whole: &Expr) -> String {
        let text = self.operand(whole, Binding::Atom);
        if whole.as_literal().is_some() || text.starts_with("CASE ") { format!("({text})") } else { text }
    }

    fn case(&self, args: &[Expr]) -> String {
        let mut text = "CASE".to_owned();
        for branch in args.chunks(2) {
            match branch {
                [when, then] => text += &format!(" WHEN {} THEN {}", self.spell(when).0, self.spell(then).0),
                _ if branch[0].as_literal().is_some_and(crate::Value::is_null) => {}
                _ => text += &format!(" ELSE {}", self.list(branch)),
            }
        }
        text + " END"
    }

    fn operand(&self, expr: &Expr, at_least: Binding) -> String {
        match self.spell(expr) {
            (text, binding) if binding >= at_least => text,
            (text, _) => format!("({text})"),
        }
    }

    fn joined(&self, terms: &[Expr], separator: &str) -> String {
        terms.iter().map(|term| self.operand(term, Binding::Not)).collect::<Vec<_>>().join(separator)
    }

    fn list(&self, exprs: &[Expr]) -> String {
        comma_separated(exprs.iter().map(|expr| self.spell(expr).0))
    }
}

/// A negative number needs parentheses after a minus, where `--` would begin a comment.
fn atom(text: String) -> (String, Binding) {
    let binding = if text.starts_with('-') { Binding::Sign } else { Binding::Atom };
    (text, binding)
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&|_| None))
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}: {}", self.ty())
    }
}
