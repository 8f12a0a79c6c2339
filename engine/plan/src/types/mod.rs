//! SQL types, and which of them convert to which.

mod conversion;
mod name;
mod shape;

pub use shape::{Field, Shape, ShapeId};

use crate::decimal::MAX_PRECISION;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of a bare NULL, which converts to any other.
    Null,
    Boolean,
    TinyInt,
    SmallInt,
    Integer,
    BigInt,
    /// 128 bits: what a sum of integers gives.
    HugeInt,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Real,
    Double,
    Text,
    Blob,
    Date,
    Time,
    Timestamp,
    Interval,
    /// A value of no fixed shape, held as its JSON text.
    Json,
    /// A list, a struct or a map, held as the text that [`crate::json`] defines. See [`Type::shape`].
    Nested(ShapeId),
}

impl Type {
    /// A decimal with room for `whole` digits before the point, as far as 38 digits allow.
    pub fn decimal_with(whole: u8, scale: u8) -> Type {
        Type::Decimal { precision: whole.saturating_add(scale).clamp(1, MAX_PRECISION), scale }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::TinyInt | Type::SmallInt | Type::Integer | Type::BigInt | Type::HugeInt)
    }

    pub fn is_decimal(self) -> bool {
        matches!(self, Type::Decimal { .. })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Real | Type::Double)
    }

    pub fn is_numeric(self) -> bool {
        self.is_integer() || self.is_decimal() || self.is_float()
    }

    /// Whether it is a list, a struct or a map.
    pub fn is_nested(self) -> bool {
        matches!(self, Type::Nested(_))
    }

    /// Whether its values are JSON text: those of JSON itself, and of lists, structs and maps.
    pub fn holds_json(self) -> bool {
        matches!(self, Type::Json | Type::Nested(_))
    }

    /// Whether its values are strings of bytes, which a vector keeps in a pool.
    pub fn is_pooled(self) -> bool {
        matches!(self, Type::Text | Type::Blob | Type::Json | Type::Nested(_))
    }

    /// The digits after the point: 0 for all but decimals.
    pub fn scale(self) -> u8 {
        match self {
            Type::Decimal { scale, .. } => scale,
            _ => 0,
        }
    }

    /// The digits that an integer or a decimal can have before the point.
    pub fn whole_digits(self) -> Option<u8> {
        match self {
            Type::TinyInt => Some(3),
            Type::SmallInt => Some(5),
            Type::Integer => Some(10),
            Type::BigInt => Some(19),
            Type::HugeInt => Some(39),
            Type::Decimal { precision, scale } => Some(precision - scale),
            _ => None,
        }
    }

    /// The least and greatest integer, or count of a decimal's units, that the type holds.
    pub fn exact_range(self) -> Option<(i128, i128)> {
        match self {
            Type::TinyInt => Some((i8::MIN.into(), i8::MAX.into())),
            Type::SmallInt => Some((i16::MIN.into(), i16::MAX.into())),
            Type::Integer => Some((i32::MIN.into(), i32::MAX.into())),
            Type::BigInt => Some((i64::MIN.into(), i64::MAX.into())),
            Type::HugeInt => Some((i128::MIN, i128::MAX)),
            Type::Decimal { precision, .. } => {
                let most = crate::decimal::power_of_ten(precision) - 1;
                Some((-most, most))
            }
            _ => None,
        }
    }

    /// The type in which values of both can be compared or mixed, if there is one.
    pub fn common(self, other: Type) -> Option<Type> {
        match (self, other) {
            _ if self == other => Some(self),
            (Type::Null, ty) | (ty, Type::Null) => Some(ty),
            (Type::Date, Type::Timestamp) | (Type::Timestamp, Type::Date) => Some(Type::Timestamp),
            (Type::Json, Type::Text) | (Type::Text, Type::Json) => Some(Type::Text),
            (Type::Nested(_), Type::Nested(_)) => self.shape()?.common(other.shape()?),
            _ if !self.is_numeric() || !other.is_numeric() => None,
            (Type::Double, _) | (_, Type::Double) => Some(Type::Double),
            (Type::Real, _) | (_, Type::Real) => Some(Type::Real),
            _ if self.is_integer() && other.is_integer() => {
                Some(if self.whole_digits() > other.whole_digits() { self } else { other })
            }
            _ => Some(Type::decimal_with(
                self.whole_digits().max(other.whole_digits())?,
                self.scale().max(other.scale()),
            )),
        }
    }

    /// Whether `CAST` is allowed, although it may still fail on a value.
    pub fn can_cast_to(self, target: Type) -> bool {
        match (self, target) {
            _ if self == target => true,
            (_, Type::Null) => false,
            (Type::Null | Type::Text | Type::Json, _) | (_, Type::Text | Type::Json) => true,
            (Type::Nested(_), Type::Nested(_)) => self.all_parts(target, Type::can_cast_to),
            (Type::Date, Type::Timestamp) | (Type::Timestamp, Type::Date | Type::Time) => true,
            (Type::Boolean, ty) | (ty, Type::Boolean) => ty.is_numeric(),
            _ => self.is_numeric() && target.is_numeric(),
        }
    }

    /// Whether every value converts without failing, and keeps its order and its distinctness.
    pub fn widens_to(self, target: Type) -> bool {
        match (self, target) {
            _ if self == target => true,
            (Type::Null, _) | (Type::Date, Type::Timestamp) | (Type::Real, Type::Double) => true,
            (Type::TinyInt | Type::SmallInt | Type::Integer, Type::Double) => true,
            (Type::Decimal { .. }, _) if target.is_integer() => false,
            _ => match (self.whole_digits(), target.whole_digits()) {
                (Some(from), Some(to)) => from <= to && self.scale() <= target.scale(),
                _ => false,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRICE: Type = Type::Decimal { precision: 15, scale: 2 };

    #[test]
    fn the_common_type_holds_both() {
        assert_eq!(Type::Integer.common(Type::BigInt), Some(Type::BigInt));
        assert_eq!(PRICE.common(Type::BigInt), Some(Type::Decimal { precision: 21, scale: 2 }));
        assert_eq!(PRICE.common(Type::HugeInt), Some(Type::Decimal { precision: 38, scale: 2 }));
        assert_eq!(PRICE.common(Type::Double), Some(Type::Double));
        assert_eq!(Type::Text.common(Type::Integer), None);
    }

    #[test]
    fn only_lossless_casts_widen() {
        assert!(Type::Integer.widens_to(PRICE));
        assert!(!Type::BigInt.widens_to(PRICE));
        assert!(!Type::BigInt.widens_to(Type::Double));
        assert!(!Type::Timestamp.widens_to(Type::Date));
    }
}
