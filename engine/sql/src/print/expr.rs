//! Expressions and conditions, with each column replaced by its definition in the current SELECT.

use planlab_plan::{Column, ColumnSet, Comparison, Conjunct, Expr, ExprKind, Function, Syntax, Value};

use super::{Printer, dialects, layout, nested, typing};

/// How a column is written.
#[derive(Clone, Default)]
pub(super) struct Definition {
    pub text: String,
    pub shape: Shape,
    /// Whether it holds a subquery or a volatile function, and so must be written only once.
    pub is_single_use: bool,
    pub is_constant: bool,
    /// For a subquery under CASE: the guard, and the shorter text for a place that only the guard reaches.
    pub unguarded: Option<(Expr, String)>,
    /// Shorter texts for it and for its opposite, which will do where FALSE and NULL both drop the row.
    pub as_condition: Option<[String; 2]>,
}

#[derive(Clone, Default)]
pub(super) enum Shape {
    /// A column of something in FROM, with the name that it has there.
    Reference(String),
    /// Needs no parentheses anywhere.
    #[default]
    Atom,
    /// IN or ANY, with the text for its opposite.
    Predicate {
        negated: String,
    },
    Operation,
}

/// One of the conditions of WHERE, ON or HAVING.
pub(super) struct Term {
    text: String,
    /// Whether it is an AND or an OR, which needs parentheses beside another condition.
    is_compound: bool,
}

impl Term {
    pub fn simple(text: String) -> Term {
        Term { text, is_compound: false }
    }

    fn enclosed(&self) -> String {
        match self.is_compound {
            true if self.text.contains('\n') => format!("(\n  {}\n)", layout::hanging(&self.text)),
            true => format!("({})", self.text),
            false => self.text.clone(),
        }
    }
}

/// A keyword and its conditions, one on a line.
pub(super) fn conjunction(keyword: &str, terms: &[Term]) -> String {
    match terms {
        [] => format!("{keyword} TRUE"),
        [only] if only.is_compound => format!("{keyword} {}", layout::hanging(&only.text)),
        [only] => format!("{keyword} {}", only.text),
        _ => {
            let terms: Vec<String> = terms.iter().map(Term::enclosed).collect();
            format!("{keyword} {}", layout::hanging(&terms.join("\nAND ")))
        }
    }
}

impl Printer<'_> {
    /// Makes `column` the column `name` of the table `alias`.
    pub(super) fn refer(&mut self, column: &Column, alias: &str, name: &str) {
        let text = match self.names.needs_no_table(column, name) {
            true => self.target.name(name),
            false => format!("{}.{}", self.target.name(alias), self.target.name(name)),
        };
        self.define(
            column,
            Definition { text, shape: Shape::Reference(name.to_owned()), ..Definition::default() },
        );
    }

    pub(super) fn define(&mut self, column: &Column, definition: Definition) {
        self.definitions.insert(column.clone(), definition);
    }

    /// The name under which FROM has the column, unless the current SELECT computes it.
    pub(super) fn name_in_from(&self, column: &Column) -> Option<&str> {
        match &self.definitions.get(column)?.shape {
            Shape::Reference(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn is_single_use(&self, expr: &Expr) -> bool {
        let is_once = |column| self.definitions.get(column).is_some_and(|own: &Definition| own.is_single_use);
        expr.is_volatile() || expr.parts().filter_map(Expr::as_column).any(is_once)
    }

    pub(super) fn definition_of(&self, expr: &Expr) -> Definition {
        let written = self.written(expr);
        let shape = match written.kind() {
            ExprKind::Case | ExprKind::Coalesce | ExprKind::Cast { .. } => Shape::Atom,
            ExprKind::Call(function)
                if matches!(
                    function.syntax(),
                    Syntax::Call | Syntax::Extract | Syntax::TryCast | Syntax::Overlay | Syntax::Subscript
                ) =>
            {
                Shape::Atom
            }
            _ => Shape::Operation,
        };
        let constant = |column| self.definitions.get(column).is_some_and(|own: &Definition| own.is_constant);
        Definition {
            text: self.text(expr),
            shape,
            is_single_use: self.is_single_use(expr),
            is_constant: expr.is_constant() || expr.as_column().is_some_and(constant),
            ..Definition::default()
        }
    }

    fn written(&self, expr: &Expr) -> Expr {
        match self.target.is_foreign() {
            true => dialects::explicit(expr, self.target.dialect),
            false => typing::written(expr, &|part| !self.is_single_use(part)),
        }
    }

    /// SQL that has the value and the type of `expr`.
    pub(super) fn text(&self, expr: &Expr) -> String {
        self.speller(expr).whole(&self.written(expr))
    }

    /// The same, fit to be one side of a comparison.
    pub(super) fn operand(&self, expr: &Expr) -> String {
        let speller = self.speller(expr);
        self.written(expr).render_operand(&|part| speller.part(part))
    }

    pub(super) fn terms(&self, conjuncts: &[Conjunct]) -> Vec<Term> {
        conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()).map(|term| self.term(term)).collect()
    }

    pub(super) fn term(&self, condition: &Expr) -> Term {
        let is_negated = *condition.kind() == ExprKind::Not;
        let tested = if is_negated { &condition.args()[0] } else { condition };
        match tested.as_column().and_then(|column| self.definitions.get(column)?.as_condition.as_ref()) {
            Some(texts) => Term::simple(texts[usize::from(is_negated)].clone()),
            None => self.speller(condition).term(&self.written(condition)),
        }
    }

    fn speller(&self, expr: &Expr) -> Speller<'_> {
        let is_reached_only_if_guarded = |column: &&Column| {
            let guard = self.definitions.get(column).and_then(|own| own.unguarded.as_ref());
            guard.is_some_and(|(guard, _)| implies_guard(expr, column, guard))
        };
        let already_guarded =
            expr.parts().filter_map(Expr::as_column).filter(is_reached_only_if_guarded).collect();
        Speller { printer: self, already_guarded }
    }
}

/// Spells the parts of one expression.
struct Speller<'a> {
    printer: &'a Printer<'a>,
    already_guarded: ColumnSet,
}

impl Speller<'_> {
    fn definition(&self, expr: &Expr) -> Option<&Definition> {
        self.printer.definitions.get(expr.as_column()?)
    }

    fn whole(&self, expr: &Expr) -> String {
        self.definition(expr).map_or_else(|| self.term(expr).text, |definition| definition.text.clone())
    }

    fn term(&self, expr: &Expr) -> Term {
        let shape = |expr| self.definition(expr).map(|definition| &definition.shape);
        let connective = match (expr.kind(), expr.args().first().and_then(shape)) {
            (ExprKind::And, _) => "AND ",
            (ExprKind::Or, _) => "OR ",
            (ExprKind::Not, Some(Shape::Predicate { negated })) => return Term::simple(negated.clone()),
            _ if matches!(shape(expr), Some(Shape::Predicate { .. })) => {
                return Term::simple(self.whole(expr));
            }
            _ => return Term::simple(expr.render(&|part| self.part(part))),
        };
        let terms: Vec<String> = expr.args().iter().map(|term| self.term(term).enclosed()).collect();
        let gap = if layout::fit_one_line(&terms) { ' ' } else { '\n' };
        Term { text: terms.join(&format!("{gap}{connective}")), is_compound: true }
    }

    fn part(&self, expr: &Expr) -> Option<String> {
        let spell = |arg: &Expr| arg.render(&|part| self.part(part));
        if let Some(text) = self.printer.target.part(expr, &spell) {
            return Some(text);
        }
        if let Some(Value::Double(_)) = expr.as_literal() {
            let text = expr.to_string();
            return Some(if text.contains('e') { text } else { text + "e0" });
        }
        let cast = match expr.kind() {
            ExprKind::Cast { .. } => Some("CAST"),
            ExprKind::Call(Function::TryCast) => Some("TRY_CAST"),
            _ => None,
        };
        if let Some(cast) = cast.filter(|_| expr.ty().is_nested()) {
            return Some(format!("{cast}({} AS {})", spell(&expr.args()[0]), nested::type_name(expr.ty())));
        }
        let (column, definition) = expr.as_column().zip(self.definition(expr))?;
        Some(match (&definition.unguarded, &definition.shape) {
            (Some((_, text)), _) if self.already_guarded.contains(column) => text.clone(),
            (_, Shape::Reference(_) | Shape::Atom) => definition.text.clone(),
            _ => format!("({})", definition.text),
        })
    }
}

/// Whether the CASEs and COALESCEs of `expr` reach its one use of `column` only where `guard` is true.
fn implies_guard(mut expr: &Expr, column: &Column, guard: &Expr) -> bool {
    let is_true =
        |comparison, condition: &Expr| Expr::comparison(comparison, condition.clone(), Expr::boolean(true));
    let mut known = Vec::new();
    while let Some(index) = expr.args().iter().position(|arg| arg.columns().contains(column)) {
        let earlier = &expr.args()[..index];
        match expr.kind() {
            ExprKind::Coalesce => known.extend(earlier.iter().cloned().map(Expr::null_test)),
            ExprKind::Case => known.extend(earlier.chunks(2).flat_map(|branch| match branch {
                [taken] => {
                    [taken.and_terms(), &[taken.clone(), is_true(Comparison::NotDistinct, taken)]].concat()
                }
                _ => vec![is_true(Comparison::Distinct, &branch[0])],
            })),
            _ => {}
        }
        expr = &expr.args()[index];
    }
    guard.and_terms().iter().all(|term| known.contains(term))
}
