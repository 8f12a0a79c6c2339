//! The two axes: their scales, and the room that their labels take.

use planlab_protocol::{ChartAxis, ChartData, ChartKind, ChartPoint};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::ticks::Scale;
use super::time::time_scale;
use crate::format::shortened;

/// Of an average character in a label, in pixels.
const CHARACTER_WIDTH: f64 = 6.4;
pub const LINE_HEIGHT: f64 = 14.0;
/// In degrees, and its sine and cosine.
pub const SLANT: f64 = 35.0;
const RISE: f64 = 0.574;
const RUN: f64 = 0.819;
const LONGEST_SLANTED: f64 = 150.0;

pub struct XAxis {
    pub scale: Scale,
    pub is_slanted: bool,
    /// What its labels take below the plot.
    pub height: f64,
}

pub fn text_width(text: &str) -> f64 {
    text.width() as f64 * CHARACTER_WIDTH
}

/// On one line, and cut to this many pixels. The middle goes, as names often differ only at their ends.
pub fn fitted(text: &str, width: f64) -> String {
    let text = shortened(text, usize::MAX);
    if text_width(&text) <= width {
        return text;
    }
    let end: Vec<char> = within(text.chars().rev(), width / 3.0).collect();
    within(text.chars(), width * 2.0 / 3.0 - CHARACTER_WIDTH)
        .chain(['…'])
        .chain(end.into_iter().rev())
        .collect()
}

fn within(characters: impl Iterator<Item = char>, mut width: f64) -> impl Iterator<Item = char> {
    characters.take_while(move |c| {
        width -= c.width().unwrap_or(0) as f64 * CHARACTER_WIDTH;
        width >= 0.0
    })
}

/// The least and the greatest value, and whether all are whole.
fn extent(data: &ChartData, value: fn(&ChartPoint) -> f64) -> (f64, f64, bool) {
    let values = data.series.iter().flat_map(|series| &series.points).map(value);
    values.fold((f64::MAX, f64::MIN, true), |(least, most, whole), value| {
        (least.min(value), most.max(value), whole && value.fract() == 0.0)
    })
}

/// Bars stand on zero, or their lengths would mislead.
pub fn y_scale(data: &ChartData, kind: ChartKind, height: f64) -> Scale {
    let (least, most, whole) = extent(data, |point| point.y);
    let (least, most) = if kind == ChartKind::Bar { (least.min(0.0), most.max(0.0)) } else { (least, most) };
    Scale::of_numbers(least, most, height / 36.0, whole)
}

/// Its labels take at most `room` below a plot of this width.
pub fn x_axis(data: &ChartData, width: f64, room: f64) -> XAxis {
    let (least, most, whole) = extent(data, |point| point.x);
    let scale = match data.axis {
        ChartAxis::Categories => return category_axis(&data.categories, width, room),
        ChartAxis::Numbers => Scale::of_numbers(least, most, width / 90.0, whole),
        axis => time_scale(least, most, width / 100.0, axis),
    };
    XAxis { scale, is_slanted: false, height: LINE_HEIGHT }
}

/// Labels lie flat if they fit or are very short, and slant if not. Where they would touch, some are skipped.
fn category_axis(categories: &[String], width: f64, room: f64) -> XAxis {
    let slot = width / categories.len() as f64;
    let longest = categories.iter().map(|text| text_width(text)).fold(0.0, f64::max) + CHARACTER_WIDTH;
    let is_slanted = longest > slot && slot < LONGEST_SLANTED && longest > 5.5 * CHARACTER_WIDTH;
    let (length, spacing) = match is_slanted {
        true => (longest.min(LONGEST_SLANTED).min(room / RISE), LINE_HEIGHT / RISE),
        false => (longest.min(slot.max(LONGEST_SLANTED)), longest.min(LONGEST_SLANTED)),
    };
    let shown = categories.iter().enumerate().step_by(((spacing / slot).ceil() as usize).max(1));
    let ticks = shown.map(|(place, text)| (place as f64, fitted(text, length))).collect();
    let scale = Scale { low: -0.5, high: categories.len() as f64 - 0.5, ticks };
    XAxis {
        scale,
        is_slanted,
        height: if is_slanted { length * RISE + LINE_HEIGHT / 2.0 } else { LINE_HEIGHT },
    }
}

impl XAxis {
    /// How far its labels reach beyond the left and the right end of a plot of this width.
    pub fn overhang(&self, width: f64) -> (f64, f64) {
        let (before, after) = if self.is_slanted { (RUN, 0.0) } else { (0.5, 0.5) };
        self.scale.ticks.iter().fold((0.0, 0.0), |(left, right): (f64, f64), (place, text)| {
            let (x, length) = (self.scale.fraction(*place) * width, text_width(text));
            (left.max(length * before - x), right.max(x + length * after - width))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(count: usize, text: &str) -> XAxis {
        category_axis(&vec![text.to_owned(); count], 600.0, 70.0)
    }

    #[test]
    fn labels_slant_shorten_and_thin_out_only_as_needed() {
        let (few, long, many) = (axis(4, "Engineering"), axis(12, &"long ".repeat(20)), axis(100, "42"));
        assert!(!few.is_slanted && few.scale.ticks[3].1 == "Engineering");
        assert!(long.is_slanted && long.height < 80.0 && long.scale.ticks[11].1.contains('…'));
        assert!(!many.is_slanted && many.scale.ticks.len() == 25);
    }
}
