//! Reduces a result of any size to the points of a chart, and counts what it leaves out.

mod reading;
mod reducing;

use planlab_plan::{Error, Result, Type, Value};
use planlab_protocol::{ChartData, ChartPoint, ChartSeries, ChartSpec};
use reading::{Reader, Sample};
use reducing::{Extent, Reducer};

use crate::Rows;
use crate::task::Monitor;

/// Reads the rows twice: for the extent of the values, and then for the points that stand for them.
pub(crate) async fn chart(rows: &Rows, spec: &ChartSpec, monitor: &Monitor) -> Result<ChartData> {
    let (mut reader, mut extent) = (Reader::new(rows, spec)?, Extent::default());
    reader.read(monitor, &mut |sample| extent.include(sample)).await;
    let mut reducer = Reducer::new(spec.kind, extent, reader.series_names().len(), reader.counts.used);
    reader.read(monitor, &mut |sample| reducer.add(sample)).await;

    let categories = reader.categories();
    let named = |name| ChartSeries { name, points: Vec::new() };
    let mut series: Vec<_> = reader.series_names().into_iter().map(named).collect();
    for Sample { series: index, x, y, x_value, y_value } in reducer.finish() {
        if !y.is_finite() {
            return Err(Error::overflow(Type::Double));
        }
        let x_text = label(&x_value);
        series[index].points.push(ChartPoint { x, y, x_text, y_text: y_value.to_string() });
    }
    Ok(ChartData { axis: reader.axis, categories, series, counts: reader.counts })
}

/// The start of a value's text.
fn label(value: &Value) -> String {
    const MOST_CHARACTERS: usize = 120;
    let text = value.to_string();
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
