//! The chart that a result gets until the user picks its columns.

use std::collections::HashSet;

use planlab_protocol::{ChartKind, ChartSpec, MOST_SERIES, ResultColumn, ResultInfo};

/// With more rows than these, bars over numbers are a worse picture than a line.
const FEW_ROWS: u64 = 24;

/// None if no column has numbers.
pub fn default_spec(result: &ResultInfo) -> Option<ChartSpec> {
    let those = |test: fn(&ResultColumn) -> bool| -> Vec<usize> {
        (0..result.columns.len()).filter(|column| test(&result.columns[*column])).collect()
    };
    let (numbers, moments) = (those(|column| column.numeric), those(is_moment));
    let labels = those(|column| !column.numeric && !is_moment(column));
    let first_number = numbers.first().filter(|_| numbers.len() > 1);
    // A moment that comes after the measures is seldom what they are listed by.
    let leading_moment = moments.first().filter(|moment| Some(*moment) < numbers.last());
    let leading_number = first_number.filter(|number| **number == 0 && !is_key(&result.columns[0]));
    let x =
        leading_moment.or(leading_number).or(labels.first()).or(moments.first()).or(first_number).copied();

    let others = || numbers.iter().copied().filter(|column| Some(*column) != x);
    let y = others().find(|column| !is_key(&result.columns[*column])).or(others().next())?;
    let repeats = x.is_some_and(|x| distinct(result, x) < result.first_rows.len());
    let has_more = result.rows > result.first_rows.len() as u64;
    let is_series = |column: &usize| match distinct(result, *column) {
        _ if Some(*column) == x => false,
        // Rows that are sorted by their series begin with just one.
        1 => has_more && Some(*column) < x,
        values => repeats && (2..=MOST_SERIES).contains(&values),
    };
    let series = labels.iter().copied().find(is_series);
    let kind = match x {
        _ if result.rows < 2 => ChartKind::Bar,
        Some(x) if labels.contains(&x) => ChartKind::Bar,
        Some(x) if moments.contains(&x) => ChartKind::Line,
        Some(x) if series.is_none() && !ascends(result, x) => ChartKind::Scatter,
        _ if result.rows <= FEW_ROWS => ChartKind::Bar,
        _ => ChartKind::Line,
    };
    Some(ChartSpec {
        kind,
        x: x.map(|x| x as u32),
        ys: vec![y as u32],
        series: series.map(|column| column as u32),
    })
}

fn is_moment(column: &ResultColumn) -> bool {
    matches!(column.type_name.as_str(), "DATE" | "TIMESTAMP" | "TIME")
}

/// Whether its name says that it identifies rows, and measures nothing.
fn is_key(column: &ResultColumn) -> bool {
    let name = column.name.to_ascii_lowercase();
    name == "id" || name.ends_with("_id") || name.ends_with("key")
}

/// Among the first rows.
fn distinct(result: &ResultInfo, column: usize) -> usize {
    result.first_rows.iter().map(|row| &row[column]).collect::<HashSet<_>>().len()
}

fn ascends(result: &ResultInfo, column: usize) -> bool {
    let numbers = result.first_rows.iter().filter_map(|row| row[column].as_ref()?.parse::<f64>().ok());
    numbers.is_sorted_by(|a, b| a < b)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(columns: &str, rows: &[&str]) -> Option<(ChartKind, Option<u32>, u32, Option<u32>)> {
        let column = |text: &str| {
            let (name, ty) = text.split_once(' ').unwrap();
            ResultColumn { name: name.into(), type_name: ty.into(), numeric: ty == "INT" }
        };
        let cells = |row: &&str| row.split(' ').map(|cell| Some(cell.to_owned())).collect();
        let (columns, first_rows) =
            (columns.split(", ").map(column).collect(), rows.iter().map(cells).collect());
        let spec = default_spec(&ResultInfo { id: 1, columns, rows: rows.len() as u64, first_rows })?;
        Some((spec.kind, spec.x, spec.ys[0], spec.series))
    }

    #[test]
    fn the_columns_suggest_the_chart() {
        use ChartKind::*;
        assert_eq!(chosen("id INT, name TEXT, pay INT", &["1 a 5", "2 b 6"]), Some((Bar, Some(1), 2, None)));
        let cities = ["d a 1", "d b 2", "e a 3"];
        assert_eq!(chosen("day DATE, city TEXT, n INT", &cities), Some((Line, Some(0), 2, Some(1))));
        assert_eq!(chosen("x INT, y INT", &["3 1", "1 2"]), Some((Scatter, Some(0), 1, None)));
        assert_eq!(chosen("n INT", &["7"]), Some((Bar, None, 0, None)));
        assert_eq!(chosen("name TEXT, day DATE", &["a d"]), None);
    }
}
