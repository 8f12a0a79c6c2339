//! The share of rows that conditions keep if values are uniform and columns independent: Selinger's formulas.

use planlab_plan::{Column, Comparison, Expr, ExprKind, Value};

use super::domain::{Domain, GUESSED_VALUES};
use super::range::{Brief, Range, bare, is_bound, step};
use super::scope::{Scope, grouped};
use super::{product, terms_of};
use crate::formula::{Sheet, Term};

const GUESSED_NULLS: f64 = 0.05;

/// Two bounds on one column make one range. All other conditions are taken one by one.
pub(super) fn share(conditions: &[&Expr], scope: &Scope, sheet: &mut Sheet) -> Term {
    let bounded = |condition| {
        let (column, domain) = scope.only_column(condition)?;
        Some(column).filter(|_| is_bound(condition, column) && domain.bounds().is_some())
    };
    let shares = grouped(conditions, bounded).into_iter().map(|(column, group)| {
        let share = match column.and_then(|column| range_share(&group, column, scope, sheet)) {
            Some(share) => share,
            None => lone_share(group[0], scope, sheet, &mut |terms, sheet| share(terms, scope, sheet)),
        };
        sheet.line(format_args!("share({})", Brief(&group, " AND ")), share)
    });
    product(shares.collect())
}

fn range_share(conditions: &[&Expr], column: &Column, scope: &Scope, sheet: &mut Sheet) -> Option<Term> {
    let domain = scope.get(column)?;
    let bounds = domain.bounds()?;
    let inside = bounds.meet(Range::allowed_by_all(conditions, column));
    let whole = if step(column.ty()) == 1.0 { "max − min + 1" } else { "max − min" };
    let width = match domain.sources() {
        Some(sources) => sheet.term(format_args!("{whole} ({})", sources.max), bounds.width()),
        None => sheet.term(whole, bounds.width()),
    };
    let width = sheet.line(format_args!("width({column})"), width);
    Some(sheet.term("width of the range", inside.width()) / width)
}

/// For a condition that no finer statistic answers. `of_terms` gives the share of the parts of an OR or a NOT.
pub(super) fn lone_share(
    condition: &Expr,
    scope: &Scope,
    sheet: &mut Sheet,
    of_terms: &mut dyn FnMut(&[&Expr], &mut Sheet) -> Term,
) -> Term {
    match (condition.kind(), condition.args()) {
        _ if condition.is_constant() && !condition.has_parameter() => {
            f64::from(u8::from(condition.constant_value() == Some(Value::Boolean(true)))).into()
        }
        (ExprKind::Or, terms) => {
            1.0 - product(terms.iter().map(|term| 1.0 - of_terms(&terms_of(term), sheet)).collect())
        }
        (ExprKind::Not, [term]) => 1.0 - of_terms(&terms_of(term), sheet),
        (ExprKind::IsNull, [value]) => nulls(value, scope.of(value).map(|domain| &**domain), sheet),
        (ExprKind::IsNotNull, [value]) => 1.0 - nulls(value, scope.of(value).map(|domain| &**domain), sheet),
        (ExprKind::InList, [value, list @ ..]) => {
            let share = sheet.term("values listed", list.len() as f64) / choices(value, scope, sheet);
            if share.value > 1.0 { share.min(1.0) } else { share }
        }
        (ExprKind::Compare(Comparison::Equal | Comparison::NotDistinct), [a, b]) => equal(a, b, scope, sheet),
        (ExprKind::Compare(Comparison::NotEqual | Comparison::Distinct), [a, b]) => {
            1.0 - equal(a, b, scope, sheet)
        }
        (ExprKind::Compare(_), _) => sheet.term("a guess for an inequality", 1.0 / 3.0),
        (ExprKind::Column(_), _) => sheet.term("a guess for a truth value", 0.5),
        _ => sheet.term("a guess", 0.25),
    }
}

fn equal(a: &Expr, b: &Expr, scope: &Scope, sheet: &mut Sheet) -> Term {
    let varies = |side: &&Expr| scope.read_by(side).next().is_some();
    let counts = [a, b].into_iter().filter(varies).map(|side| choices(side, scope, sheet));
    1.0 / counts.reduce(Term::max).unwrap_or_else(|| sheet.term("a guess", GUESSED_VALUES))
}

fn choices(value: &Expr, scope: &Scope, sheet: &mut Sheet) -> Term {
    match scope.of(value) {
        Some(domain) => domain.cite(bare(value), domain.choices(), sheet),
        None => sheet.term("a guess", GUESSED_VALUES),
    }
}

pub(super) fn nulls(value: &Expr, domain: Option<&Domain>, sheet: &mut Sheet) -> Term {
    let share = match domain
        .filter(|domain| domain.knows_nulls)
        .map(|domain| (domain.nulls, domain.sources()))
    {
        Some((share, Some(sources))) => sheet.term(format_args!("NULLs / rows ({})", sources.nulls), share),
        Some((share, None)) => sheet.term("estimated from the operators below", share),
        None => sheet.term("a guess", GUESSED_NULLS),
    };
    sheet.line(format_args!("null_share({})", Brief(&[value], "")), share)
}
