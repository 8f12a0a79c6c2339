//! Values. Each knows the range of its integers, and the constructors use that to fold what is already certain.

use std::rc::Rc;

use super::{Cell, Place, Ty, Var};

/// The least and the greatest value. Wider than any type, so that an overflow can be seen coming.
pub(crate) type Range = (i128, i128);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Val(Rc<Node>);

#[derive(Debug, PartialEq)]
struct Node {
    kind: Kind,
    ty: Ty,
    range: Range,
    size: u32,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Kind {
    /// A float is its bits.
    Const(i64),
    Var(Var),
    Load(Place),
    Unary(Unary, Val),
    Binary(Binary, Val, Val),
    /// Computes both values, and takes the first if the condition holds. There is no branch to mispredict.
    Select(Val, Val, Val),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Widen,
    Narrow,
    ToFloat,
    /// Rounds halves to even, and saturates.
    ToInteger,
    /// Rounds a double to single precision.
    ToReal,
    Bits,
    Abs,
    Negate,
    CountBits,
}

/// Integers wrap around, and are signed unless the name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightUnsigned,
    RotateLeft,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LessUnsigned,
}

impl Ty {
    pub fn range(self) -> Range {
        match self {
            Ty::I32 => (i32::MIN.into(), i32::MAX.into()),
            Ty::I64 | Ty::F64 => (i64::MIN.into(), i64::MAX.into()),
        }
    }
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        self as u8 >= Binary::Equal as u8
    }

    /// The range of the exact results, if it is one of the operations that can overflow.
    pub fn exact_range(self, (a, b): Range, (c, d): Range) -> Option<Range> {
        let corners = match self {
            Binary::Add => [a + c, b + d, a + c, b + d],
            Binary::Subtract => [a - d, b - c, a - d, b - c],
            Binary::Multiply => [a * c, a * d, b * c, b * d],
            _ => return None,
        };
        Some(corners.into_iter().fold((i128::MAX, i128::MIN), |(min, max), x| (min.min(x), max.max(x))))
    }

    /// The outcome of a comparison, if the ranges settle it.
    fn settled(self, (a, b): Range, (c, d): Range) -> Option<bool> {
        let (always, never) = match self {
            Binary::Equal => (a == d && b == c, b < c || d < a),
            Binary::Less => (b < c, a >= d),
            Binary::LessOrEqual => (b <= c, a > d),
            Binary::LessUnsigned if a >= 0 && c >= 0 => (b < c, a >= d),
            _ => return self.negated()?.settled((a, b), (c, d)).map(|holds| !holds),
        };
        (always || never).then_some(always)
    }

    /// For integers.
    fn negated(self) -> Option<Binary> {
        let pairs = [
            (Binary::Equal, Binary::NotEqual),
            (Binary::Less, Binary::GreaterOrEqual),
            (Binary::LessOrEqual, Binary::Greater),
        ];
        pairs.into_iter().find_map(|(a, b)| (self == a).then_some(b).or((self == b).then_some(a)))
    }
}

impl Val {
    fn new(kind: Kind, ty: Ty, range: Range) -> Val {
        let size = 1 + match &kind {
            Kind::Const(_) | Kind::Var(_) => 0,
            Kind::Load(place) => place.index.size(),
            Kind::Unary(_, a) => a.size(),
            Kind::Binary(_, a, b) => a.size() + b.size(),
            Kind::Select(test, a, b) => test.size() + a.size() + b.size(),
        };
        let fits = ty != Ty::F64 && range.0 >= ty.range().0 && range.1 <= ty.range().1;
        Val(Rc::new(Node { kind, ty, range: if fits { range } else { ty.range() }, size }))
    }

    pub fn constant(ty: Ty, bits: i64) -> Val {
        Val::new(Kind::Const(bits), ty, (bits.into(), bits.into()))
    }

    pub fn int(value: i32) -> Val {
        Val::constant(Ty::I32, value.into())
    }

    pub fn long(value: i64) -> Val {
        Val::constant(Ty::I64, value)
    }

    pub fn float(value: f64) -> Val {
        Val::constant(Ty::F64, value.to_bits() as i64)
    }

    pub fn truth(truth: bool) -> Val {
        Val::int(truth.into())
    }

    pub fn var(var: Var, ty: Ty, range: Range) -> Val {
        Val::new(Kind::Var(var), ty, range)
    }

    /// A cell of the buffer at this address.
    pub fn at(&self, cell: Cell, index: &Val) -> Place {
        Place { buffer: self.clone(), cell, index: index.clone(), offset: 0 }
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn ty(&self) -> Ty {
        self.0.ty
    }

    pub fn range(&self) -> Range {
        self.0.range
    }

    pub fn size(&self) -> u32 {
        self.0.size
    }

    pub fn is(&self, value: i64) -> bool {
        self.ty() != Ty::F64 && *self.kind() == Kind::Const(value)
    }

    pub fn is_truth(&self) -> bool {
        self.ty() == Ty::I32 && self.range().0 >= 0 && self.range().1 <= 1
    }

    pub fn unary(&self, op: Unary) -> Val {
        let (ty, range) = match op {
            Unary::Not => (Ty::I32, (0, 1)),
            Unary::Widen => (Ty::I64, self.range()),
            Unary::Narrow => (Ty::I32, self.range()),
            Unary::CountBits => (Ty::I64, (0, 64)),
            Unary::ToInteger | Unary::Bits => (Ty::I64, Ty::I64.range()),
            Unary::ToFloat | Unary::ToReal | Unary::Abs | Unary::Negate => (Ty::F64, Ty::F64.range()),
        };
        match (op, self.kind()) {
            (Unary::Widen | Unary::Narrow, _) if self.ty() == ty => self.clone(),
            (Unary::Widen, Kind::Const(value)) => Val::long(*value),
            (Unary::Narrow, Kind::Const(value)) => Val::int(*value as i32),
            (Unary::Narrow, Kind::Unary(Unary::Widen, narrow)) => narrow.clone(),
            (Unary::Not, Kind::Const(value)) => Val::truth(*value == 0),
            (Unary::Not, Kind::Unary(Unary::Not, truth)) if truth.is_truth() => truth.clone(),
            (Unary::Not, Kind::Binary(test, a, b)) if a.ty() != Ty::F64 && test.negated().is_some() => {
                a.binary(test.negated().unwrap_or(*test), b)
            }
            _ => Val::new(Kind::Unary(op, self.clone()), ty, range),
        }
    }

    pub fn binary(&self, op: Binary, other: &Val) -> Val {
        debug_assert_eq!(self.ty(), other.ty(), "{op:?}");
        let (ty, a, b) = (self.ty(), self.range(), other.range());
        let plain = |ty, range| Val::new(Kind::Binary(op, self.clone(), other.clone()), ty, range);
        if op.is_comparison() {
            return op
                .settled(a, b)
                .filter(|_| ty != Ty::F64)
                .map_or_else(|| plain(Ty::I32, (0, 1)), Val::truth);
        }
        if let Some(simpler) = self.identity(op, other) {
            return simpler;
        }
        let range = op.exact_range(a, b).unwrap_or(match op {
            _ if self.is_truth() && other.is_truth() && matches!(op, Binary::Or | Binary::Xor) => (0, 1),
            Binary::And if b.0 >= 0 => (0, b.1),
            Binary::Divide if b.0 == b.1 && b.0 > 0 => (a.0 / b.0, a.1 / b.0),
            Binary::Remainder if b.0 > 0 => (a.0.clamp(1 - b.1, 0), a.1.clamp(0, b.1 - 1)),
            Binary::Divide | Binary::Remainder => (-a.1.max(-a.0), a.1.max(-a.0)),
            _ => ty.range(),
        });
        let result = plain(ty, range);
        if result.range().0 == result.range().1 { Val::constant(ty, range.0 as i64) } else { result }
    }

    /// `x + 0`, `x * 1`, `true AND x` and their like.
    fn identity(&self, op: Binary, other: &Val) -> Option<Val> {
        use Binary::{
            Add, And, Divide, Multiply, Or, RotateLeft, ShiftLeft, ShiftRightUnsigned, Subtract, Xor,
        };
        let commutes = matches!(op, Add | Multiply | And | Or | Xor);
        let simpler = |a: &Val, b: &Val| match op {
            Add | Subtract | Or | Xor | ShiftLeft | ShiftRightUnsigned if b.is(0) => Some(a.clone()),
            Multiply | Divide if b.is(1) => Some(a.clone()),
            And | Multiply if b.is(0) => Some(b.clone()),
            RotateLeft if a.is(0) => Some(a.clone()),
            And if b.is(1) && a.is_truth() => Some(a.clone()),
            Or if b.is(1) && a.is_truth() => Some(b.clone()),
            And | Or if a == b => Some(a.clone()),
            _ => None,
        };
        simpler(self, other).or_else(|| simpler(other, self).filter(|_| commutes))
    }

    pub fn select(&self, yes: &Val, no: &Val) -> Val {
        match self.kind() {
            Kind::Const(0) => no.clone(),
            Kind::Const(_) => yes.clone(),
            _ if yes == no => yes.clone(),
            _ if self.is_truth() && yes.is_truth() && no.is(0) => self.and(yes),
            _ if self.is_truth() && no.is_truth() && yes.is(0) => self.not().and(no),
            _ => {
                let range = (yes.range().0.min(no.range().0), yes.range().1.max(no.range().1));
                Val::new(Kind::Select(self.clone(), yes.clone(), no.clone()), yes.ty(), range)
            }
        }
    }

    /// With a constant of its own type.
    pub fn with(&self, op: Binary, constant: i64) -> Val {
        self.binary(op, &Val::constant(self.ty(), constant))
    }

    pub fn plus(&self, other: &Val) -> Val {
        self.binary(Binary::Add, other)
    }

    pub fn minus(&self, other: &Val) -> Val {
        self.binary(Binary::Subtract, other)
    }

    pub fn and(&self, other: &Val) -> Val {
        self.binary(Binary::And, other)
    }

    pub fn or(&self, other: &Val) -> Val {
        self.binary(Binary::Or, other)
    }

    pub fn not(&self) -> Val {
        self.unary(Unary::Not)
    }

    pub fn wide(&self) -> Val {
        self.unary(Unary::Widen)
    }

    pub fn narrow(&self) -> Val {
        self.unary(Unary::Narrow)
    }

    /// This bit of the bitmap at its address.
    pub fn bit(&self, index: &Val) -> Val {
        let byte = self.at(Cell::Byte, &index.with(Binary::ShiftRightUnsigned, 3)).load();
        byte.binary(Binary::ShiftRightUnsigned, &index.with(Binary::And, 7)).with(Binary::And, 1)
    }
}

impl Place {
    pub fn plus(self, offset: usize) -> Place {
        Place { offset: offset as u32, ..self }
    }

    pub fn load(&self) -> Val {
        self.load_within(Ty::I64.range())
    }

    pub fn load_within(&self, range: Range) -> Val {
        let ty = match self.cell {
            Cell::Byte | Cell::I32 => Ty::I32,
            Cell::I64 => Ty::I64,
            Cell::F64 => Ty::F64,
        };
        Val::new(Kind::Load(self.clone()), ty, range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn within(min: i128, max: i128) -> Val {
        Val::var(Var(0), Ty::I64, (min, max))
    }

    #[test]
    fn what_ranges_settle_is_folded() {
        let small = within(0, 100);
        assert_eq!(small.with(Binary::Multiply, -3).with(Binary::Add, 1).range(), (-299, 1));
        assert!(small.with(Binary::Greater, 100).is(0));
        assert!(small.with(Binary::NotEqual, 101).is(1));
        assert!(!small.with(Binary::Less, 100).is(1));
        assert!(Val::long(6).with(Binary::Multiply, 7).is(42));
    }

    #[test]
    fn a_result_that_may_wrap_may_be_anything() {
        assert_eq!(within(0, 1 << 62).with(Binary::Multiply, 4).range(), Ty::I64.range());
        assert_eq!(within(0, 1 << 40).narrow().range(), Ty::I32.range());
    }

    #[test]
    fn identities_leave_the_other_operand() {
        let test = within(0, 9).with(Binary::Less, 5);
        assert_eq!(Val::truth(true).and(&test), test);
        assert_eq!(test.not().not(), test);
        assert!(test.or(&Val::truth(true)).is(1));
        assert_eq!(within(0, 9).with(Binary::Add, 0), within(0, 9));
        // Zero times infinity is not zero.
        let float = Val::var(Var(1), Ty::F64, Ty::F64.range());
        assert_eq!(float.binary(Binary::Multiply, &Val::float(0.0)).size(), 3);
    }
}
