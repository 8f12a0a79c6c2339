//! Asking statistics which rows a scan's conditions rule out.

use std::ops::Range;

use planlab_plan::{Arrange, Column, Comparison, Expr, ExprKind, Function, Type, Value};
use planlab_storage::{Summary, ValueRange};

use super::outcomes::{Outcomes, begins_with, compared};
use crate::meter::Account;

/// The work of one comparison with a summary.
const COMPARISON_WORK: usize = 50;

/// A condition, in the terms that a summary can answer.
pub(super) enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    IsNull(Operand),
    Compare(Operand, Comparison, Value),
    /// `is_enough` if all text that begins so passes.
    BeginsWith {
        operand: Operand,
        prefix: String,
        is_enough: bool,
    },
    /// Known only where all of its columns are constant.
    Other(Expr, Vec<(Column, usize)>),
}

/// A column, after casts that keep its order.
pub(super) struct Operand {
    column: usize,
    casts: Vec<Type>,
}

impl Test {
    /// It will be asked with a summary for each of `columns`.
    pub fn all<'e>(conditions: impl IntoIterator<Item = &'e Expr>, columns: &[Column]) -> Test {
        Test::All(
            conditions.into_iter().flat_map(Expr::and_terms).map(|term| Test::of(term, columns)).collect(),
        )
    }

    fn of(condition: &Expr, columns: &[Column]) -> Test {
        Test::of_known_shape(condition, columns).unwrap_or_else(|| {
            let read =
                columns.iter().cloned().zip(0..).filter(|(column, _)| condition.columns().contains(column));
            Test::Other(condition.clone(), read.collect())
        })
    }

    fn of_known_shape(condition: &Expr, columns: &[Column]) -> Option<Test> {
        let operand = |value: &Expr| Operand::of(value, columns);
        let compare = |value: &Expr, comparison: Comparison, other: &Expr| {
            Some(Test::Compare(operand(value)?, comparison, other.constant_value()?))
        };
        Some(match (condition.kind(), condition.args()) {
            (ExprKind::And, terms) => Test::all(terms, columns),
            (ExprKind::Or, terms) => Test::Any(terms.iter().map(|term| Test::of(term, columns)).collect()),
            (ExprKind::Not, [term]) => Test::Not(Test::of(term, columns).into()),
            (ExprKind::IsNull, [value]) => Test::IsNull(operand(value)?),
            (ExprKind::IsNotNull, [value]) => Test::Not(Test::IsNull(operand(value)?).into()),
            (ExprKind::Column(_), _) => {
                Test::Compare(operand(condition)?, Comparison::Equal, Value::Boolean(true))
            }
            (ExprKind::Compare(comparison), [a, b]) => {
                compare(a, *comparison, b).or_else(|| compare(b, comparison.flipped(), a))?
            }
            (ExprKind::Between, [value, low, high]) => Test::All(vec![
                compare(value, Comparison::GreaterOrEqual, low)?,
                compare(value, Comparison::LessOrEqual, high)?,
            ]),
            (ExprKind::InList, [value, list @ ..]) => Test::Any(
                list.iter().map(|item| compare(value, Comparison::Equal, item)).collect::<Option<_>>()?,
            ),
            (ExprKind::Call(function @ (Function::Like | Function::StartsWith)), [value, pattern]) => {
                let pattern = pattern.constant_value()?;
                let pattern = pattern.as_text()?;
                let is_like = *function == Function::Like;
                let wildcard = pattern.find(['%', '_']).filter(|_| is_like);
                let (prefix, rest) = pattern.split_at(wildcard.unwrap_or(pattern.len()));
                let is_enough = !is_like || rest == "%";
                Test::BeginsWith { operand: operand(value)?, prefix: prefix.to_owned(), is_enough }
            }
            _ => return None,
        })
    }

    pub fn outcomes(&self, summaries: &[Summary]) -> Outcomes {
        match self {
            Test::All(terms) => Outcomes::of_all(&mut terms.iter().map(|term| term.outcomes(summaries))),
            Test::Any(terms) => {
                Outcomes::of_all(&mut terms.iter().map(|term| term.outcomes(summaries).negated())).negated()
            }
            Test::Not(term) => term.outcomes(summaries).negated(),
            Test::IsNull(operand) => {
                let Summary { range, may_be_null, may_be_nan, .. } = &summaries[operand.column];
                Outcomes {
                    may_pass: *may_be_null,
                    may_be_false: range.is_some() || *may_be_nan,
                    may_be_null: false,
                }
            }
            Test::Compare(operand, comparison, constant) if operand.casts.is_empty() => {
                compared(&summaries[operand.column], *comparison, constant)
            }
            Test::Compare(operand, comparison, constant) => {
                compared(&operand.cast(summaries), *comparison, constant)
            }
            Test::BeginsWith { operand, prefix, is_enough } => {
                begins_with(&summaries[operand.column], prefix, *is_enough)
            }
            Test::Other(condition, columns) => {
                evaluated(condition, columns, summaries).unwrap_or(Outcomes::ANY)
            }
        }
    }

    /// The rows of a group of `rows` rows that may pass, in order. Each page comes with its first row and
    /// its column, and `summaries` hold for the columns that have none.
    pub async fn candidates(
        &self,
        mut summaries: Vec<Summary>,
        mut pages: Vec<(u64, usize, Summary)>,
        rows: u64,
        account: Account<'_>,
    ) -> Vec<Range<u64>> {
        let (mut candidates, work) = (Vec::<Range<u64>>::new(), self.work());
        pages.arrange_by_key(|(first_row, ..)| *first_row);
        let mut pages = pages.into_iter().peekable();
        while let Some((start, column, summary)) = pages.next() {
            summaries[column] = summary;
            let end = pages.peek().map_or(rows, |(next, ..)| *next);
            if start < end && self.outcomes(&summaries).may_pass {
                let start = candidates.pop_if(|last| last.end == start).map_or(start, |last| last.start);
                candidates.push(start..end);
            }
            account.pause_after(work).await;
        }
        candidates
    }

    /// Whether bounds of this column have any say.
    pub fn is_bounded_by(&self, column: usize) -> bool {
        match self {
            Test::All(terms) | Test::Any(terms) => terms.iter().any(|term| term.is_bounded_by(column)),
            Test::Not(term) => term.is_bounded_by(column),
            Test::BeginsWith { operand, prefix, .. } => operand.column == column && !prefix.is_empty(),
            Test::IsNull(operand) | Test::Compare(operand, ..) => operand.column == column,
            Test::Other(..) => false,
        }
    }

    /// Columns that must have one of a few values for a row to pass.
    pub fn required_values(&self) -> Vec<(usize, Vec<Value>)> {
        match self {
            Test::All(terms) => terms.iter().flat_map(Test::required_values).collect(),
            Test::Compare(operand, Comparison::Equal, value) if operand.casts.is_empty() => {
                vec![(operand.column, vec![value.clone()])]
            }
            Test::Any(terms) => {
                let mut each = terms.iter().map(|term| term.required_values().pop());
                let first = each.next().flatten();
                let joined = each.fold(first, |all, term| {
                    let ((column, mut values), (other, more)) = all.zip(term)?;
                    values.extend(more);
                    (column == other).then_some((column, values))
                });
                joined.into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Of one call of [`Test::outcomes`].
    pub fn work(&self) -> usize {
        match self {
            Test::All(terms) | Test::Any(terms) => terms.iter().map(Test::work).sum(),
            Test::Not(term) => term.work(),
            _ => COMPARISON_WORK,
        }
    }
}

impl Operand {
    fn of(value: &Expr, columns: &[Column]) -> Option<Operand> {
        let is_moment = |ty| matches!(ty, Type::Date | Type::Timestamp);
        let keeps_order =
            |from: Type, to: Type| from.is_numeric() && to.is_numeric() || is_moment(from) && is_moment(to);
        match (value.kind(), value.args()) {
            (ExprKind::Column(column), _) if !value.ty().holds_json() => {
                Some(Operand { column: columns.iter().position(|own| own == column)?, casts: Vec::new() })
            }
            (ExprKind::Cast { .. }, [inner]) if keeps_order(inner.ty(), value.ty()) => {
                let mut operand = Operand::of(inner, columns)?;
                operand.casts.push(value.ty());
                Some(operand)
            }
            _ => None,
        }
    }

    /// A bound that does not survive the casts is no bound.
    fn cast(&self, summaries: &[Summary]) -> Summary {
        let cast =
            |bound: Option<Value>| self.casts.iter().try_fold(bound?, |value, ty| value.cast(*ty).ok());
        let mut summary = summaries[self.column].clone();
        summary.range =
            summary.range.map(|range| ValueRange { low: cast(range.low), high: cast(range.high) });
        summary
    }
}

/// None also if it fails, which is for the rows themselves to show.
fn evaluated(condition: &Expr, columns: &[(Column, usize)], summaries: &[Summary]) -> Option<Outcomes> {
    let is_known = |(_, at): &(Column, usize)| summaries[*at].constant.is_some();
    let are_all_own = condition.columns().len() == columns.len();
    if condition.is_volatile() || !are_all_own || !columns.iter().all(is_known) {
        return None;
    }
    let value = |column: &Column| {
        let found = columns.iter().find(|(own, _)| own == column);
        found.and_then(|(_, at)| summaries[*at].constant.clone()).unwrap_or(Value::Null)
    };
    let mut outcomes = Outcomes::default();
    outcomes.allow(condition.eval(&value).ok()?.as_bool());
    Some(outcomes)
}
