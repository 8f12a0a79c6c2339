//! Calls of aggregate and window functions as JSON.

use serde_json::Value as Json;

use super::fields::{Fields, Read, array, each, items, object, variant};
use super::{Reader, Writer};
use crate::{
    AggregateCall, AggregateFunction, Bound, Column, Exclusion, Expr, Frame, FrameUnit, Positional, SortKey,
    Type, Value, WindowCall, WindowFunction,
};

const UNITS: [FrameUnit; 3] = [FrameUnit::Rows, FrameUnit::Range, FrameUnit::Groups];
const EXCLUSIONS: [Exclusion; 4] =
    [Exclusion::NoOthers, Exclusion::CurrentRow, Exclusion::Group, Exclusion::Ties];

impl Writer {
    pub(super) fn aggregate_calls(&mut self, calls: &[(Column, AggregateCall)]) -> Json {
        array(calls, |(column, call)| object(self.aggregate_call(column, call)))
    }

    fn aggregate_call(&mut self, column: &Column, call: &AggregateCall) -> Vec<(&'static str, Json)> {
        vec![
            ("column", self.column(column)),
            ("aggregate", variant(call.function)),
            ("args", self.exprs(&call.args)),
            ("distinct", call.distinct.into()),
            ("filter", self.optional_expr(call.filter.as_ref())),
            ("order", self.order(&call.order)),
        ]
    }

    pub(super) fn window_calls(&mut self, calls: &[(Column, WindowCall)]) -> Json {
        array(calls, |(column, WindowCall { function, frame })| {
            let mut fields = match function {
                WindowFunction::Aggregate(call) => self.aggregate_call(column, call),
                WindowFunction::Positional { function, args, ignore_nulls, .. } => vec![
                    ("column", self.column(column)),
                    ("positional", variant(function)),
                    ("args", self.exprs(args)),
                    ("ignore_nulls", (*ignore_nulls).into()),
                ],
            };
            fields.extend([
                ("unit", variant(frame.unit)),
                ("start", self.bound(&frame.start)),
                ("end", self.bound(&frame.end)),
                ("exclude", variant(frame.exclude)),
            ]);
            object(fields)
        })
    }

    fn bound(&mut self, bound: &Bound) -> Json {
        match bound {
            Bound::Preceding(distance) => object(vec![("preceding", self.expr(distance))]),
            Bound::Following(distance) => object(vec![("following", self.expr(distance))]),
            Bound::UnboundedPreceding => "UnboundedPreceding".into(),
            Bound::CurrentRow => "CurrentRow".into(),
            Bound::UnboundedFollowing => "UnboundedFollowing".into(),
        }
    }
}

impl Reader {
    pub(super) fn aggregate_calls(&self, list: &Json) -> Read<Vec<(Column, AggregateCall)>> {
        each(items(list)?, |call| {
            let column = self.column(call.field("column"))?;
            Ok((column.clone(), self.aggregate_call(call, column.ty())?))
        })
    }

    fn aggregate_call(&self, written: &Json, ty: Type) -> Read<AggregateCall> {
        let call = AggregateCall {
            function: written.variant("aggregate", &AggregateFunction::ALL)?,
            args: self.exprs(written.field("args"))?,
            distinct: written.flag("distinct")?,
            filter: self.optional_condition(written, "filter")?,
            order: self.order(written.field("order"))?,
            ty,
        };
        let is_as_bound = || {
            let bound = match call.args.is_empty() {
                true => Ok(AggregateCall::count_rows()),
                false => AggregateCall::new(call.function, call.args.clone(), call.distinct),
            };
            bound.is_ok_and(|own| (own.function, &own.args, own.ty) == (call.function, &call.args, ty))
                && !(call.args.is_empty() && call.distinct)
        };
        if self.is_trusted || is_as_bound() { Ok(call) } else { Err(format!("{call} cannot give {ty}")) }
    }

    pub(super) fn window_calls(&self, list: &Json, order: &[SortKey]) -> Read<Vec<(Column, WindowCall)>> {
        each(items(list)?, |call| {
            let column = self.column(call.field("column"))?;
            let frame = Frame {
                unit: call.variant("unit", &UNITS)?,
                start: self.bound(call.field("start"))?,
                end: self.bound(call.field("end"))?,
                exclude: call.variant("exclude", &EXCLUSIONS)?,
            };
            if !self.is_trusted && !is_sound(&frame, order) {
                return Err(format!("{} is no frame for this order", frame.render(Expr::to_string)));
            }
            Ok((column.clone(), WindowCall { function: self.window_function(call, column.ty())?, frame }))
        })
    }

    fn window_function(&self, call: &Json, ty: Type) -> Read<WindowFunction> {
        if call.optional("aggregate").is_some() {
            return self.aggregate_call(call, ty).map(WindowFunction::Aggregate);
        }
        let (function, args) =
            (call.variant("positional", &Positional::ALL)?, self.exprs(call.field("args"))?);
        let ignore_nulls = call.flag("ignore_nulls")?;
        let written = WindowFunction::Positional { function, args: args.clone(), ignore_nulls, ty };
        match self.is_trusted
            || WindowFunction::positional(function, args, ignore_nulls).as_ref() == Ok(&written)
        {
            true => Ok(written),
            false => Err(format!("{} cannot give {ty}", written.render(Expr::to_string))),
        }
    }

    fn bound(&self, bound: &Json) -> Read<Bound> {
        Ok(match (bound.as_str(), bound.optional("preceding"), bound.optional("following")) {
            (Some("UnboundedPreceding"), ..) => Bound::UnboundedPreceding,
            (Some("CurrentRow"), ..) => Bound::CurrentRow,
            (Some("UnboundedFollowing"), ..) => Bound::UnboundedFollowing,
            (_, Some(distance), _) => Bound::Preceding(self.expr(distance)?),
            (_, _, Some(distance)) => Bound::Following(self.expr(distance)?),
            _ => return Err(format!("{bound} is no bound of a frame")),
        })
    }
}

/// Whether its distances are what [`Bound`] says that they are.
fn is_sound(frame: &Frame, order: &[SortKey]) -> bool {
    let expected = match (frame.unit, order) {
        (FrameUnit::Range, [key]) if key.column.ty().is_numeric() => Some(key.column.ty()),
        (FrameUnit::Range, [key]) => {
            matches!(key.column.ty(), Type::Date | Type::Time | Type::Timestamp | Type::Interval)
                .then_some(Type::Interval)
        }
        (FrameUnit::Range, _) => None,
        _ => Some(Type::BigInt),
    };
    let is_distance = |value: &Value| match value {
        Value::Interval(length) => length.nominal_micros() >= 0,
        number => number.as_f64().is_some_and(|number| number >= 0.0),
    };
    let fits = |bound: &Bound| match bound {
        Bound::Preceding(distance) | Bound::Following(distance) => {
            Some(distance.ty()) == expected && distance.as_literal().is_some_and(is_distance)
        }
        _ => true,
    };
    frame.start != Bound::UnboundedFollowing
        && frame.end != Bound::UnboundedPreceding
        && fits(&frame.start)
        && fits(&frame.end)
}
