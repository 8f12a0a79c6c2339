//! The truth values that a comparison can take on rows of which only a summary is known.

use std::cmp::Ordering;

use planlab_plan::{Comparison, Value};
use planlab_storage::{Summary, ValueRange};

/// What some row may make of a condition. Each is false only if that is certain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Outcomes {
    pub may_pass: bool,
    pub may_be_false: bool,
    pub may_be_null: bool,
}

impl Outcomes {
    pub const ANY: Outcomes = Outcomes { may_pass: true, may_be_false: true, may_be_null: true };

    pub fn may_be_rejected(self) -> bool {
        self.may_be_false || self.may_be_null
    }

    pub fn allow(&mut self, truth: Option<bool>) {
        match truth {
            Some(true) => self.may_pass = true,
            Some(false) => self.may_be_false = true,
            None => self.may_be_null = true,
        }
    }

    pub fn negated(self) -> Outcomes {
        Outcomes { may_pass: self.may_be_false, may_be_false: self.may_pass, ..self }
    }

    pub fn of_all(terms: &mut dyn Iterator<Item = Outcomes>) -> Outcomes {
        terms.fold(Outcomes { may_pass: true, ..Outcomes::default() }, |all, term| Outcomes {
            may_pass: all.may_pass && term.may_pass,
            may_be_false: all.may_be_false || term.may_be_false,
            may_be_null: all.may_be_null || term.may_be_null,
        })
    }
}

pub(super) fn compared(summary: &Summary, comparison: Comparison, constant: &Value) -> Outcomes {
    let mut outcomes = Outcomes::default();
    if summary.may_be_null {
        outcomes.allow(comparison.eval(&Value::Null, constant));
    }
    let mut allow = |order: Ordering| match constant {
        Value::Null => outcomes.allow(comparison.is_null_safe().then(|| comparison == Comparison::Distinct)),
        _ => outcomes.allow(Some(comparison.holds(order))),
    };
    if summary.may_be_nan {
        allow(if constant.as_f64().is_some_and(f64::is_nan) { Ordering::Equal } else { Ordering::Greater });
    }
    if let Some(ValueRange { low, high }) = &summary.range {
        let least = low.as_ref().map_or(Ordering::Less, |low| low.compare(constant));
        let greatest = match high {
            Some(high) if !(summary.high_is_prefix && begins(constant.as_bytes(), high.as_bytes())) => {
                high.compare(constant)
            }
            _ => Ordering::Greater,
        };
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        orders.into_iter().filter(|order| (least..=greatest).contains(order)).for_each(allow);
    }
    outcomes
}

fn begins(text: Option<&[u8]>, prefix: Option<&[u8]>) -> bool {
    text.zip(prefix).is_some_and(|(text, prefix)| text.starts_with(prefix))
}

pub(super) fn begins_with(summary: &Summary, prefix: &str, is_enough: bool) -> Outcomes {
    let mut outcomes = Outcomes { may_be_null: summary.may_be_null, ..Outcomes::default() };
    if let Some(ValueRange { low, high }) = &summary.range {
        let [low, high] = [low, high].map(|bound| bound.as_ref().and_then(Value::as_bytes));
        let prefix = Some(prefix.as_bytes());
        let reaches_down = low <= prefix || begins(low, prefix);
        let reaches_up = high.is_none() || high >= prefix || summary.high_is_prefix && begins(prefix, high);
        outcomes.may_pass = reaches_down && reaches_up;
        outcomes.may_be_false = !(is_enough && begins(low, prefix) && begins(high, prefix));
    }
    outcomes
}
