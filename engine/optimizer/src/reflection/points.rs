//! Comparisons of one term with constants, decided by trying each stretch that the constants cut its values into.

use std::cmp::Ordering;

use planlab_plan::{Comparison, Expr, ExprKind, Value};

/// Trying each of them on each condition takes time by their square.
const MOST_CONSTANTS: usize = 2000;

/// Stands for all values of a term that compare alike with every constant.
#[derive(Clone, Copy)]
pub(super) enum Point<'a> {
    Null,
    Least,
    At(&'a Value),
    JustAbove(&'a Value),
}

/// What a condition may come to.
#[derive(Clone, Copy)]
pub(super) struct Outcomes {
    pub passes: bool,
    is_false: bool,
    is_null: bool,
}

impl Outcomes {
    const ANY: Outcomes = Outcomes { passes: true, is_false: true, is_null: true };

    fn only(truth: Option<bool>) -> Outcomes {
        Outcomes { passes: truth == Some(true), is_false: truth == Some(false), is_null: truth.is_none() }
    }

    pub fn must_pass(self) -> bool {
        !self.is_false && !self.is_null
    }

    fn negated(self) -> Outcomes {
        Outcomes { passes: self.is_false, is_false: self.passes, ..self }
    }

    fn and(self, other: Outcomes) -> Outcomes {
        let is_open = |own: Outcomes| own.passes || own.is_null;
        Outcomes {
            passes: self.passes && other.passes,
            is_false: self.is_false || other.is_false,
            is_null: (self.is_null && is_open(other)) || (other.is_null && is_open(self)),
        }
    }
}

/// What the condition tests, and the constants, if it is such a comparison or a test for NULL.
pub(super) fn as_test(condition: &Expr) -> Option<(&Expr, &[Expr])> {
    use ExprKind::{Between, Compare, InList, IsNotNull, IsNull};
    let (Compare(_) | Between | InList | IsNull | IsNotNull, [term, constants @ ..]) =
        (condition.kind(), condition.args())
    else {
        return None;
    };
    let is_plain =
        !term.ty().holds_json() && constants.iter().all(|constant| constant.as_literal().is_some());
    is_plain.then_some((term, constants))
}

/// Adds the tests that the condition's AND, OR and NOT are made of.
pub(super) fn add_tests<'a>(condition: &'a Expr, tests: &mut Vec<(&'a Expr, &'a [Expr])>) {
    match condition.kind() {
        ExprKind::And | ExprKind::Or | ExprKind::Not => {
            condition.args().iter().for_each(|term| add_tests(term, tests))
        }
        _ => tests.extend(as_test(condition)),
    }
}

/// One for each stretch. None if the tests of `term` have too many constants.
pub(super) fn points<'a>(term: &Expr, tests: &[(&'a Expr, &'a [Expr])]) -> Option<Vec<Point<'a>>> {
    let constants = tests.iter().filter(|(own, _)| *own == term).flat_map(|(_, constants)| *constants);
    let values: Vec<&Value> = constants.filter_map(Expr::as_literal).filter(|own| !own.is_null()).collect();
    if values.len() > MOST_CONSTANTS {
        return None;
    }
    let mut points = vec![Point::Null, Point::Least];
    for value in &values {
        points.push(Point::At(value));
        // No integer lies between 5 and 6.
        if !successor(value).is_some_and(|next| values.contains(&&next)) {
            points.push(Point::JustAbove(value));
        }
    }
    Some(points)
}

pub(super) fn successor(value: &Value) -> Option<Value> {
    Some(match *value {
        Value::Integer(number) => Value::Integer(number.checked_add(1)?),
        Value::Decimal { units, scale } => Value::Decimal { units: units.checked_add(1)?, scale },
        Value::Date(days) => Value::Date(days.checked_add(1)?),
        Value::Timestamp(micros) => Value::Timestamp(micros.checked_add(1)?),
        _ => return None,
    })
}

impl Point<'_> {
    /// Where `term` is at this point, and nothing else is known.
    pub fn outcomes(self, term: &Expr, condition: &Expr) -> Outcomes {
        let all =
            |each: &mut dyn Iterator<Item = Outcomes>| each.fold(Outcomes::only(Some(true)), Outcomes::and);
        let mut inner = condition.args().iter().map(|own| self.outcomes(term, own));
        let constants = match (condition.kind(), as_test(condition)) {
            (ExprKind::And, _) => return all(&mut inner),
            (ExprKind::Not, _) => return all(&mut inner).negated(),
            (ExprKind::Or, _) => return all(&mut inner.map(Outcomes::negated)).negated(),
            (_, Some((own, constants))) if own == term => constants,
            _ => return Outcomes::ANY,
        };
        let compared = |comparison, constant: &Expr| {
            constant
                .as_literal()
                .map_or(Outcomes::ANY, |value| Outcomes::only(self.compare(comparison, value)))
        };
        match condition.kind() {
            ExprKind::Compare(comparison) => compared(*comparison, &constants[0]),
            ExprKind::Between => compared(Comparison::GreaterOrEqual, &constants[0])
                .and(compared(Comparison::LessOrEqual, &constants[1])),
            ExprKind::InList => {
                all(&mut constants.iter().map(|own| compared(Comparison::NotEqual, own))).negated()
            }
            kind => Outcomes::only(Some(matches!(self, Point::Null) == (*kind == ExprKind::IsNull))),
        }
    }

    fn compare(self, comparison: Comparison, constant: &Value) -> Option<bool> {
        let order = match self {
            Point::Null => return comparison.eval(&Value::Null, constant),
            _ if constant.is_null() => return comparison.eval(&Value::Boolean(true), constant),
            Point::Least => Ordering::Less,
            Point::At(value) => value.compare(constant),
            Point::JustAbove(value) => value.compare(constant).then(Ordering::Greater),
        };
        Some(comparison.holds(order))
    }
}
