//! The frame of a window: which bounds go together, and the types of their distances.

use planlab_plan::{Bound, Error, Expr, Frame, FrameUnit, Interval, OrderedExpr, Result, Type, Value};

use super::Binder;
use crate::syntax;

impl Binder<'_> {
    /// Widens the key of `order` if a distance of RANGE does not fit its type.
    pub(super) fn frame(&mut self, written: &syntax::Frame, order: &mut [OrderedExpr]) -> Result<Frame> {
        let (mut start, mut end) = (self.bound(&written.start)?, self.bound(&written.end)?);
        check_bounds(&start, &end)?;
        let mut distances: Vec<&mut Expr> =
            [&mut start, &mut end].into_iter().filter_map(distance_of).collect();
        let ty = match (written.unit, order) {
            (FrameUnit::Groups, []) => return Err(Error::binding("a frame of GROUPS needs an ORDER BY")),
            (FrameUnit::Range, [key]) if !distances.is_empty() => range_type(&mut key.expr, &distances)?,
            (FrameUnit::Range, _) if !distances.is_empty() => {
                return Err(Error::binding("a RANGE with a distance needs an ORDER BY with exactly one key"));
            }
            _ => Type::BigInt,
        };
        for distance in &mut distances {
            let span = distance.span();
            **distance = checked_distance(distance, ty).map_err(|error| error.at(span))?.at(span);
        }
        Ok(Frame { unit: written.unit, start, end, exclude: written.exclude })
    }

    fn bound(&mut self, written: &syntax::Bound) -> Result<Bound> {
        Ok(match written {
            syntax::Bound::Preceding(None) => Bound::UnboundedPreceding,
            syntax::Bound::Preceding(Some(distance)) => {
                Bound::Preceding(self.distance(distance, "PRECEDING")?)
            }
            syntax::Bound::CurrentRow => Bound::CurrentRow,
            syntax::Bound::Following(Some(distance)) => {
                Bound::Following(self.distance(distance, "FOLLOWING")?)
            }
            syntax::Bound::Following(None) => Bound::UnboundedFollowing,
        })
    }

    fn distance(&mut self, written: &syntax::Expr, keyword: &'static str) -> Result<Expr> {
        let distance = self.constant(written, keyword)?;
        Ok(Expr::literal(distance.eval(&|_| Value::Null)?, distance.ty()).at(written.span))
    }
}

fn distance_of(bound: &mut Bound) -> Option<&mut Expr> {
    match bound {
        Bound::Preceding(distance) | Bound::Following(distance) => Some(distance),
        _ => None,
    }
}

fn check_bounds(start: &Bound, end: &Bound) -> Result<()> {
    let fault = match (start, end) {
        (Bound::UnboundedFollowing, _) => "a frame cannot start at UNBOUNDED FOLLOWING",
        (_, Bound::UnboundedPreceding) => "a frame cannot end at UNBOUNDED PRECEDING",
        (Bound::CurrentRow | Bound::Following(_), Bound::Preceding(_))
        | (Bound::Following(_), Bound::CurrentRow) => "this frame ends before it starts",
        _ => return Ok(()),
    };
    Err(Error::binding(fault))
}

/// The type of a distance between values of `key`.
fn range_type(key: &mut Expr, distances: &[&mut Expr]) -> Result<Type> {
    if matches!(key.ty(), Type::Date | Type::Time | Type::Timestamp) {
        return Ok(Type::Interval);
    }
    if !key.ty().is_numeric() {
        let message = format!(
            "a RANGE with a distance needs an order by a number, a date or a time, but {key} is {}",
            key.ty()
        );
        return Err(Error::binding(message));
    }
    for distance in distances.iter().filter(|distance| distance.ty().is_numeric()) {
        // A comparison casts the key only where its own type does not hold the constant.
        *key = Expr::compare(planlab_plan::Comparison::Equal, key.clone(), (**distance).clone())?.args()[0]
            .clone();
    }
    Ok(key.ty())
}

fn checked_distance(distance: &Expr, ty: Type) -> Result<Expr> {
    let fits = match distance.ty() {
        Type::Text => true,
        given if ty.is_integer() => given.is_integer() || (given.is_decimal() && given.scale() == 0),
        given => given.common(ty).is_some(),
    };
    let typed = fits.then(|| distance.clone().coerce(ty)).transpose()?;
    let is_sound = |typed: &Expr| match typed.as_literal() {
        Some(Value::Interval(length)) => Interval::nominal_micros(*length) >= 0,
        value => value.and_then(Value::as_f64).is_some_and(|number| number >= 0.0),
    };
    typed.filter(is_sound).ok_or_else(|| {
        let kind = match ty {
            Type::Interval => "an interval",
            _ if ty.is_integer() => "a whole number",
            _ => "a number",
        };
        Error::binding(format!("this distance must be {kind} that is not negative, but it is {distance}"))
    })
}
