//! Which rows are in each row's frame.

use std::cmp::Ordering;
use std::ops::Range;

use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{Bound, Exclusion, Frame, FrameUnit, Interval, Type, Value};
use planlab_storage::{Data, Vector};

use super::layout::{Layout, Place};
use crate::expr::float_key;

/// The rows of a frame in order: those before what is excluded, the row itself among excluded ties, and
/// those after. From row to row each of the three moves forward, but for a few steps back at the end of a month.
pub(super) type Pieces = [Range<usize>; 3];

/// The work of finding one frame.
pub(super) const FRAME_WORK: usize = 30;

pub(super) struct Frames<'a> {
    pub layout: &'a Layout<'a>,
    frame: &'a Frame,
}

impl<'a> Frames<'a> {
    pub fn new(layout: &'a Layout<'a>, frame: &'a Frame) -> Frames<'a> {
        Frames { layout, frame }
    }

    pub fn are_whole_partitions(&self) -> bool {
        self.frame.is_whole_partition() || (*self.frame == Frame::DEFAULT && self.layout.has_only_peers())
    }

    pub fn of(&self, place: &Place) -> Pieces {
        let start = self.edge(&self.frame.start, false, place);
        let end = self.edge(&self.frame.end, true, place).max(start);
        let within = |rows: &Range<usize>| rows.start.clamp(start, end)..rows.end.clamp(start, end);
        let own = within(&(place.row..place.row + 1));
        let excluded = match self.frame.exclude {
            Exclusion::NoOthers => end..end,
            Exclusion::CurrentRow => own.clone(),
            Exclusion::Group | Exclusion::Ties => within(&place.peers),
        };
        let spared = if self.frame.exclude == Exclusion::Ties { own } else { end..end };
        [start..excluded.start, spared, excluded.end..end]
    }

    /// The first row of the frame, or the first after it.
    fn edge(&self, bound: &Bound, is_end: bool, place: &Place) -> usize {
        let (distance, follows) = match bound {
            Bound::UnboundedPreceding => return place.partition.start,
            Bound::UnboundedFollowing => return place.partition.end,
            Bound::CurrentRow => (None, true),
            Bound::Preceding(distance) => (distance.as_literal(), false),
            Bound::Following(distance) => (distance.as_literal(), true),
        };
        let counted = |from: usize, limits: &Range<usize>| {
            let (steps, _) = distance.and_then(Value::as_exact).unwrap_or_default();
            let to = from as i128 + if follows { steps } else { -steps } + i128::from(is_end);
            to.clamp(limits.start as i128, limits.end as i128) as usize
        };
        let group = match (self.frame.unit, distance) {
            (FrameUnit::Rows, _) => return counted(place.row, &place.partition),
            (FrameUnit::Range, Some(distance)) => self.measured(distance, follows, is_end, place),
            _ => counted(place.group, &place.groups),
        };
        self.layout.group_start(group)
    }

    /// The first group whose value is at a distance from the row's own or, for an end, past that.
    fn measured(&self, distance: &Value, follows: bool, is_end: bool, place: &Place) -> usize {
        let own_peers = place.group + usize::from(is_end);
        let Some(key) = self.layout.range_key else { return own_peers };
        let (column, own) = self.layout.cell(key.position, place.group);
        if column.is_null(own) {
            return own_peers;
        }
        let adds = follows != key.descending;
        let target = moved(column, own, key.ty, distance, adds);
        let comes_before = |group: usize| {
            let (_, at) = self.layout.cell(key.position, group);
            let order = match target {
                _ if column.is_null(at) => return key.nulls_first,
                Some(target) => magnitude(column, at, key.ty).cmp(&target),
                None if adds => Ordering::Less,
                None => Ordering::Greater,
            };
            let order = if key.descending { order.reverse() } else { order };
            if is_end { order.is_le() } else { order.is_lt() }
        };
        first_failing(place.groups.clone(), place.group, comes_before)
    }
}

/// A binary search that first doubles its steps away from `near`, since most frames are narrow.
fn first_failing(range: Range<usize>, near: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (range.start, range.end);
    let (mut probe, mut stride) = (near, 1_usize);
    while low < high {
        if !(low..high).contains(&probe) {
            (probe, stride) = (low.midpoint(high), high);
        }
        if holds(probe) {
            (low, probe) = (probe + 1, probe.saturating_add(stride));
        } else {
            (high, probe) = (probe, probe.wrapping_sub(stride));
        }
        stride = stride.saturating_mul(2);
    }
    low
}

/// An integer that orders as the value does. For dates, times and intervals it counts microseconds.
fn magnitude(column: &Vector, row: usize, ty: Type) -> i128 {
    match (column.data(), ty) {
        (Data::Float(numbers), _) => float_key(numbers[row]).into(),
        (_, Type::Date) => column.integer(row) * i128::from(MICROS_PER_DAY),
        (_, Type::Interval) => planlab_plan::Interval::from_held(column.integer(row)).nominal_micros(),
        _ => column.integer(row),
    }
}

/// The magnitude of a value plus or minus a distance. None if that is beyond all values.
fn moved(column: &Vector, row: usize, ty: Type, distance: &Value, adds: bool) -> Option<i128> {
    let (own, sign) = (magnitude(column, row, ty), if adds { 1 } else { -1 });
    match (column.data(), distance) {
        (Data::Float(numbers), _) => {
            let target = numbers[row] + f64::from(sign) * distance.as_f64()?;
            let target = if ty == Type::Real { f64::from(target as f32) } else { target };
            // An infinite distance from an infinite value reaches everything.
            (numbers[row].is_nan() || !target.is_nan()).then(|| float_key(target).into())
        }
        (_, Value::Interval(span)) if span.months != 0 && matches!(ty, Type::Date | Type::Timestamp) => {
            let months = Interval { months: span.months.checked_mul(sign)?, ..Interval::default() };
            let rest = Interval { months: 0, ..*span }.nominal_micros();
            Some(i128::from(months.after(own.try_into().ok()?)?) + i128::from(sign) * rest)
        }
        (_, Value::Interval(span)) => Some(own + i128::from(sign) * span.nominal_micros()),
        _ => own.checked_add(i128::from(sign) * distance.as_exact()?.0),
    }
}
