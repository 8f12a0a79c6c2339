//! Comparisons of integers, floats and text.

use planlab_plan::{Comparison, Expr};

use super::inputs::Text;
use super::logic::Verdict;
use super::{Lowered, Lowering, Scalar};
use crate::ir::{Binary, Cell, Ty, Val};
use crate::terms::TermId;

/// The items of a list that are compared one by one. The interpreter hashes a longer one.
const MOST_ITEMS: usize = 24;

pub(super) fn is_short(in_list: &Expr) -> bool {
    in_list.args().len() <= 1 + MOST_ITEMS
}

pub(super) fn operation(comparison: Comparison) -> Binary {
    match comparison {
        Comparison::Equal | Comparison::NotDistinct => Binary::Equal,
        Comparison::NotEqual | Comparison::Distinct => Binary::NotEqual,
        Comparison::Less => Binary::Less,
        Comparison::LessOrEqual => Binary::LessOrEqual,
        Comparison::Greater => Binary::Greater,
        Comparison::GreaterOrEqual => Binary::GreaterOrEqual,
    }
}

/// As SQL orders numbers: NaN equals itself, and is above all others.
pub(super) fn ordered(a: &Val, op: Binary, b: &Val) -> Val {
    let is_nan = |number: &Val| number.binary(Binary::NotEqual, number);
    match op {
        _ if a.ty() != Ty::F64 => a.binary(op, b),
        Binary::Equal => a.binary(op, b).or(&is_nan(a).and(&is_nan(b))),
        Binary::NotEqual => ordered(a, Binary::Equal, b).not(),
        Binary::LessOrEqual => a.binary(op, b).or(&is_nan(b)),
        Binary::GreaterOrEqual => a.binary(op, b).or(&is_nan(a)),
        Binary::Less => ordered(a, Binary::GreaterOrEqual, b).not(),
        _ => ordered(a, Binary::LessOrEqual, b).not(),
    }
}

impl Lowering<'_> {
    pub(super) fn compare(&mut self, comparison: Comparison, a: TermId, b: TermId) -> Lowered<Scalar> {
        let op = operation(comparison);
        let (holds, a_null, b_null) = if self.terms[a].expr.ty().is_pooled() {
            let (a, b) = (self.text(a)?, self.text(b)?);
            (self.text_order(&a, &b, op).with(op, 0), a.null, b.null)
        } else {
            let (a, b) = (self.scalar(a)?, self.scalar(b)?);
            (ordered(&a.value, op, &b.value), a.null, b.null)
        };
        let null = a_null.or(&b_null);
        Ok(match comparison.is_null_safe() {
            true => Scalar::of(null.select(&a_null.binary(op, &b_null), &holds)),
            false => Scalar { value: holds, null },
        })
    }

    pub(super) fn between(&mut self, args: &[TermId]) -> Lowered<Scalar> {
        let mut verdict = Verdict::new(false);
        verdict.add(&self.compare(Comparison::GreaterOrEqual, args[0], args[1])?);
        verdict.add(&self.compare(Comparison::LessOrEqual, args[0], args[2])?);
        Ok(self.conclude(verdict))
    }

    pub(super) fn in_list(&mut self, args: &[TermId]) -> Lowered<Scalar> {
        let mut verdict = Verdict::new(true);
        for &item in &args[1..] {
            verdict.add(&self.compare(Comparison::Equal, args[0], item)?);
        }
        Ok(self.conclude(verdict))
    }

    /// Below, at or above zero, as `a` is to `b` by their bytes.
    fn text_order(&mut self, a: &Text, b: &Text, op: Binary) -> Val {
        let (depth, longer_by) = (self.code.depth(), a.length.minus(&b.length));
        let order = self.code.mutable("order", longer_by);
        let common = match op {
            // Texts of different lengths differ, whatever their bytes.
            Binary::Equal | Binary::NotEqual => order.value.not().select(&a.length, &Val::int(0)),
            _ => order.value.with(Binary::Less, 0).select(&a.length, &b.length),
        };
        let common = self.code.name("common", common);
        let (at, bytes) = self.code.open_count("at", Val::int(0), common, 1);
        let byte = |text: &Text| text.address.at(Cell::Byte, &at).load();
        let difference = self.code.name("difference", byte(a).minus(&byte(b)));
        self.code.open_if(difference.with(Binary::NotEqual, 0));
        self.code.set(&order, difference);
        self.code.leave_if(Val::truth(true), bytes);
        self.code.close_to(depth);
        order.value
    }
}
