//! What a chart is called, and what it says that it left out.

use planlab_protocol::{ChartData, ChartKind, ChartSpec, ResultColumn};

use crate::format::{count, counted};

#[derive(Clone)]
pub struct Titles {
    pub x: String,
    pub y: String,
}

impl Titles {
    pub fn new(spec: &ChartSpec, columns: &[ResultColumn]) -> Titles {
        let name = |column: &u32| columns[*column as usize].name.as_str();
        let ys: Vec<&str> = spec.ys.iter().map(name).collect();
        Titles { x: spec.x.as_ref().map_or("Row number", name).to_owned(), y: ys.join(", ") }
    }

    pub fn of_chart(&self, kind: ChartKind) -> String {
        format!("{kind:?} chart of {} by {}", self.y, self.x)
    }
}

/// Empty if each value of the result is a point or a bar.
pub fn notes(data: &ChartData, spec: &ChartSpec) -> String {
    let counts = data.counts;
    let values = |number: u64| counted(number, if spec.ys.len() == 1 { "row" } else { "value" });
    let points: u64 = data.series.iter().map(|series| series.points.len() as u64).sum();
    let mut notes = Vec::new();
    if points < counts.used {
        let (used, kept) = (values(counts.used), count(points));
        notes.push(match spec.kind {
            ChartKind::Bar => format!("{used} are added up into {}.", counted(points, "bar")),
            ChartKind::Line => format!("{used} are thinned to {kept} points, keeping the highs and lows."),
            ChartKind::Scatter => {
                format!("{used} are thinned to {kept} points, one for those that lie close.")
            }
        });
    }
    for (number, cause) in [
        (counts.missing, "with NULL, NaN or infinity".to_owned()),
        (
            counts.beyond_categories,
            format!("beyond the first {} categories", count(data.categories.len() as u64)),
        ),
        (counts.beyond_series, format!("beyond the first {} series", data.series.len())),
    ] {
        if number > 0 {
            notes.push(format!("Left out: {} {cause}.", values(number)));
        }
    }
    notes.join(" ")
}
