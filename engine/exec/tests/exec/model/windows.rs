//! What window functions mean. Every frame is found by asking each row whether it is inside.

use std::cmp::Ordering;

use planlab_plan::{
    Bound, Error, Exclusion, Expr, Frame, FrameUnit, Function, Plan, Positional, Result, SortKey, Value,
    Window, WindowCall, WindowFunction,
};

use super::groups::fold;
use super::{Bindings, compare_by, compare_directed, eval, extended, get, grouped, sort};

struct Partition<'a> {
    rows: &'a [Bindings],
    order: &'a [SortKey],
    /// The number of each row's group of peers.
    groups: Vec<usize>,
}

pub fn window(window: &Window<Plan>, input: Vec<Bindings>) -> Result<Vec<Bindings>> {
    let keyed = |row: Bindings| (window.partition.iter().map(|column| get(&row, column)).collect(), row);
    let mut out = Vec::new();
    for (_, mut rows) in grouped(input.into_iter().map(keyed).collect()) {
        sort(&mut rows, &window.order);
        let peers = rows.chunk_by(|a, b| compare_by(a, b, &window.order).is_eq());
        let groups = peers.enumerate().flat_map(|(group, peers)| vec![group; peers.len()]).collect();
        let partition = Partition { rows: &rows, order: &window.order, groups };
        for (at, row) in rows.iter().enumerate() {
            let values =
                window.calls.iter().map(|(_, call)| partition.call(call, at)).collect::<Result<_>>()?;
            out.push(extended(row, window.calls.iter().map(|(column, _)| column), values));
        }
    }
    Ok(out)
}

impl Partition<'_> {
    fn call(&self, call: &WindowCall, at: usize) -> Result<Value> {
        let (size, own) = (self.rows.len(), &self.rows[at]);
        let frame: Vec<usize> = (0..size).filter(|&other| self.is_inside(&call.frame, at, other)).collect();
        let (function, args, ignore_nulls) = match &call.function {
            WindowFunction::Aggregate(call) => return fold(call, frame.iter().map(|&row| &self.rows[row])),
            WindowFunction::Positional { function, args, ignore_nulls, .. } => {
                (*function, args, *ignore_nulls)
            }
        };
        let count = args.get(usize::from(function != Positional::Ntile));
        let Value::Integer(count) = count.map_or(Ok(Value::Integer(1)), |count| eval(count, own))? else {
            return Ok(Value::Null);
        };
        let nth = |rows: Vec<usize>, place: i128| {
            let values =
                rows.iter().map(|&row| eval(&args[0], &self.rows[row])).collect::<Result<Vec<_>>>()?;
            let found =
                values.into_iter().filter(|value| !(ignore_nulls && value.is_null())).nth(place as usize - 1);
            found.map_or_else(|| args.get(2).map_or(Ok(Value::Null), |default| eval(default, own)), Ok)
        };
        let rows_below = |group: usize| self.groups.iter().filter(|&&other| other < group).count();
        let number = |number: usize| Ok(Value::Integer(number as i128 + 1));
        let share = |part: usize, whole: usize| Ok(Value::Double(part as f64 / whole.max(1) as f64));
        match function {
            Positional::RowNumber => number(at),
            Positional::Rank => number(rows_below(self.groups[at])),
            Positional::DenseRank => number(self.groups[at]),
            Positional::PercentRank => share(rows_below(self.groups[at]), size - 1),
            Positional::CumeDist => share(rows_below(self.groups[at] + 1), size),
            Positional::Ntile | Positional::NthValue if count < 1 => Err(Error::runtime("not positive")),
            Positional::Ntile => {
                let mut dealt: Vec<usize> = (0..size).map(|row| row % count as usize).collect();
                dealt.sort_unstable();
                number(dealt[at])
            }
            Positional::Lag | Positional::Lead if count == 0 => eval(&args[0], own),
            Positional::Lag | Positional::Lead if (function == Positional::Lag) == (count > 0) => {
                nth((0..at).rev().collect(), count.abs())
            }
            Positional::Lag | Positional::Lead => nth((at + 1..size).collect(), count.abs()),
            Positional::FirstValue | Positional::NthValue => nth(frame, count),
            Positional::LastValue => nth(frame.into_iter().rev().collect(), 1),
        }
    }

    fn is_inside(&self, frame: &Frame, at: usize, other: usize) -> bool {
        let is_peer = self.groups[at] == self.groups[other];
        let is_excluded = match frame.exclude {
            Exclusion::NoOthers => false,
            Exclusion::CurrentRow => at == other,
            Exclusion::Group => is_peer,
            Exclusion::Ties => is_peer && at != other,
        };
        !is_excluded
            && self.side_of(&frame.start, frame.unit, at, other).is_ge()
            && self.side_of(&frame.end, frame.unit, at, other).is_le()
    }

    /// Where `other` is, seen from a bound of the frame of `at`.
    fn side_of(&self, bound: &Bound, unit: FrameUnit, at: usize, other: usize) -> Ordering {
        let (distance, sign) = match bound {
            Bound::UnboundedPreceding => return Ordering::Greater,
            Bound::UnboundedFollowing => return Ordering::Less,
            Bound::CurrentRow => (None, 0),
            Bound::Preceding(distance) => (Some(distance), -1),
            Bound::Following(distance) => (Some(distance), 1),
        };
        let steps =
            sign * distance.and_then(|distance| distance.as_literal()?.as_exact()).map_or(0, |exact| exact.0);
        match (unit, distance) {
            (FrameUnit::Rows, _) => (other as i128).cmp(&(at as i128 + steps)),
            (FrameUnit::Range, Some(distance)) => {
                let key = &self.order[0];
                let function = if (sign > 0) == key.descending { Function::Subtract } else { Function::Add };
                let edge = Expr::call(function, vec![Expr::column(&key.column), distance.clone()]).unwrap();
                let value = get(&self.rows[other], &key.column).cast(edge.ty()).unwrap();
                compare_directed(
                    &value,
                    &eval(&edge, &self.rows[at]).unwrap(),
                    key.descending,
                    key.nulls_first,
                )
            }
            _ => (self.groups[other] as i128).cmp(&(self.groups[at] as i128 + steps)),
        }
    }
}
