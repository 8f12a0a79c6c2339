//! Arithmetic and casts on numbers. A check for overflow is left out where the ranges of the operands rule it out.

use planlab_plan::{Expr, ExprKind, Function, Type, decimal};

use super::{Lowered, Lowering, Scalar};
use crate::Status;
use crate::ir::{Binary, Range, Ty, Unary, Val};
use crate::terms::TermId;

/// A double below this is certainly within 64 bits, however it was rounded.
const SURELY_NARROW: f64 = 9.2e18;
/// Ten to this power still fits in 64 bits.
const MOST_DIGITS: u8 = 18;

pub(super) fn covers(expr: &Expr) -> bool {
    let (to, args) = (expr.ty(), expr.args());
    let is_number = |ty: Type| ty.is_numeric() || ty == Type::Boolean;
    match expr.kind() {
        ExprKind::Cast { .. } => {
            let from = args[0].ty();
            is_number(from)
                && is_number(to)
                && !(from.is_float() && to.is_decimal())
                && (to.is_float() || from.scale().abs_diff(to.scale()) <= MOST_DIGITS)
        }
        ExprKind::Call(function) if to.is_numeric() && args.iter().all(|arg| arg.ty().is_numeric()) => {
            match function {
                Function::Remainder => !to.is_float(),
                Function::Add | Function::Subtract | Function::Multiply | Function::Divide => true,
                Function::Negate | Function::Abs => true,
                _ => false,
            }
        }
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn arithmetic(&mut self, term: TermId) -> Lowered<Scalar> {
        let (expr, args) = (self.terms[term].expr.clone(), self.terms[term].args.clone());
        let (a, b) = (self.scalar(args[0])?, self.scalar(args[args.len() - 1])?);
        let (ty, name, null) = (expr.ty(), format!("t{term}"), a.null.or(&b.null));
        let mut checks = Checks { lowering: self, null: &null, name: &name };
        let (a, b) = (&a.value, &b.value);
        let value = match (expr.kind(), ty.exact_range()) {
            (ExprKind::Call(function), Some(range)) => {
                let result = checks.exact(*function, a, b);
                checks.within(result, range)
            }
            (ExprKind::Call(function), None) => checks.float(*function, a, b, ty),
            _ => checks.cast(a, expr.args()[0].ty(), ty),
        };
        Ok(Scalar { value, null })
    }
}

/// Operations that hand the morsel back if they fail in a row that is not NULL.
pub(super) struct Checks<'a, 'b> {
    pub lowering: &'a mut Lowering<'b>,
    pub null: &'a Val,
    /// Of the result.
    pub name: &'a str,
}

impl Checks<'_, '_> {
    fn fail_if(&mut self, test: Val, why: &'static str) {
        self.lowering.code.stop_if(test.and(&self.null.not()), Status::Declined, why);
    }

    pub fn within(&mut self, value: Val, (least, most): Range) -> Val {
        let (least, most) = (least.max(i64::MIN.into()), most.min(i64::MAX.into()));
        let (value, (min, max)) = (self.lowering.code.name(self.name, value.clone()), value.range());
        self.fail_if(
            value.with(Binary::Less, least as i64).or(&value.with(Binary::Greater, most as i64)),
            "out of range",
        );
        self.lowering.code.name_within(self.name, (min.clamp(least, most), max.clamp(least, most)), value)
    }

    /// A sum, a difference or a product that fits in 64 bits.
    pub fn narrow(&mut self, op: Binary, a: &Val, b: &Val) -> Val {
        let result = a.binary(op, b);
        if op.exact_range(a.range(), b.range()) == Some(result.range()) {
            return result;
        }
        let result = self.lowering.code.name(self.name, result);
        let differ = |x: &Val, y: &Val| x.binary(Binary::Xor, y);
        let overflows = match op {
            Binary::Add => differ(a, &result).and(&differ(b, &result)).with(Binary::Less, 0),
            Binary::Subtract => differ(a, b).and(&differ(a, &result)).with(Binary::Less, 0),
            _ => {
                let rough = a.unary(Unary::ToFloat).binary(op, &b.unary(Unary::ToFloat));
                rough.unary(Unary::Abs).binary(Binary::Greater, &Val::float(SURELY_NARROW))
            }
        };
        self.fail_if(overflows, "more than 64 bits");
        result
    }

    fn exact(&mut self, function: Function, a: &Val, b: &Val) -> Val {
        match function {
            Function::Add => self.narrow(Binary::Add, a, b),
            Function::Subtract => self.narrow(Binary::Subtract, a, b),
            Function::Multiply => self.narrow(Binary::Multiply, a, b),
            Function::Negate => self.narrow(Binary::Subtract, &Val::long(0), a),
            Function::Abs => {
                let negated = self.narrow(Binary::Subtract, &Val::long(0), a);
                a.with(Binary::Less, 0).select(&negated, a)
            }
            _ => {
                self.fail_if(b.with(Binary::Equal, 0), "division by zero");
                self.fail_if(a.with(Binary::Equal, i64::MIN), "more than 64 bits");
                // What lies under a NULL must not make the division trap.
                let divisor = self.null.select(&Val::long(1), b);
                a.binary(
                    if function == Function::Divide { Binary::Divide } else { Binary::Remainder },
                    &divisor,
                )
            }
        }
    }

    fn float(&mut self, function: Function, a: &Val, b: &Val, ty: Type) -> Val {
        let op = match function {
            Function::Negate => return a.unary(Unary::Negate),
            Function::Abs => return a.unary(Unary::Abs),
            Function::Add => Binary::Add,
            Function::Subtract => Binary::Subtract,
            Function::Multiply => Binary::Multiply,
            _ => Binary::Divide,
        };
        if op == Binary::Divide {
            self.fail_if(b.binary(Binary::Equal, &Val::float(0.0)), "division by zero");
        }
        self.finite(a.binary(op, b), ty, [a, b])
    }

    /// An infinite result is an overflow unless an argument was infinite.
    fn finite(&mut self, result: Val, ty: Type, [a, b]: [&Val; 2]) -> Val {
        let is_infinite = |x: &Val| x.unary(Unary::Abs).binary(Binary::Equal, &Val::float(f64::INFINITY));
        let result = self
            .lowering
            .code
            .name(self.name, if ty == Type::Real { result.unary(Unary::ToReal) } else { result });
        let depth = self.lowering.code.open_if(is_infinite(&result));
        self.fail_if(is_infinite(a).or(&is_infinite(b)).not(), "overflow");
        self.lowering.code.close_to(depth);
        result
    }

    fn cast(&mut self, value: &Val, from: Type, to: Type) -> Val {
        let value = &if from == Type::Boolean { value.wide() } else { value.clone() };
        let power = |digits: u8| decimal::power_of_ten(digits);
        match (value.ty(), to.exact_range()) {
            _ if to == Type::Boolean => value.with(Binary::NotEqual, 0),
            (Ty::F64, None) if to == Type::Real => self.finite(value.clone(), to, [value; 2]),
            (Ty::F64, None) => value.clone(),
            (Ty::F64, Some(range)) => {
                self.fail_if(
                    value.unary(Unary::Abs).binary(Binary::Less, &Val::float(SURELY_NARROW)).not(),
                    "more than 64 bits",
                );
                self.within(value.unary(Unary::ToInteger), range)
            }
            (_, None) => {
                let mut number = value.unary(Unary::ToFloat);
                if from.scale() > 0 {
                    number = number.binary(Binary::Divide, &Val::float(power(from.scale()) as f64));
                }
                if to == Type::Real { number.unary(Unary::ToReal) } else { number }
            }
            (_, Some(range)) if to.scale() >= from.scale() => {
                let factor = Val::long(power(to.scale() - from.scale()) as i64);
                let scaled = self.narrow(Binary::Multiply, value, &factor);
                self.within(scaled, range)
            }
            (_, Some(range)) => {
                let unit = power(from.scale() - to.scale()) as i64;
                let half = value.with(Binary::Less, 0).select(&Val::long(-unit / 2), &Val::long(unit / 2));
                let away_from_zero = self.narrow(Binary::Add, value, &half);
                self.within(away_from_zero.with(Binary::Divide, unit), range)
            }
        }
    }
}
