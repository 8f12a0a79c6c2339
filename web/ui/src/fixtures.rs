//! Small plans and plan maps for tests.

use planlab_protocol::{
    AxisStop, Line, MapAxis, MapPoint, MapPoints, NodeKind, PlanNode, PlanShape, TextEdit, TextRange,
};

use crate::map::Sweep;

pub fn node(id: u32, operator: &str, conditions: &[(u32, &str)], children: Vec<PlanNode>) -> PlanNode {
    let line = |&(id, text): &(u32, &str)| Line { text: text.to_owned(), condition: Some(id), range: None };
    PlanNode {
        id,
        kind: if children.is_empty() { NodeKind::Scan } else { NodeKind::Join },
        operator: operator.to_owned(),
        subject: None,
        table: None,
        lines: conditions.iter().map(line).collect(),
        columns: Vec::new(),
        parameters: Vec::new(),
        range: None,
        made_by: None,
        fragment: None,
        estimated_rows: 1.0,
        children,
    }
}

pub fn scan(id: u32) -> PlanNode {
    node(id, "Scan", &[], Vec::new())
}

/// A filter of two conditions over a product, and the join that is left when the first sinks to a new
/// filter and the second becomes the join's.
pub fn pushdown() -> (PlanNode, PlanNode) {
    let (local, joining) = ((10, "d.name = 'Eng'"), (11, "e.dept_id = d.id"));
    let before = node(1, "Filter", &[local, joining], vec![node(2, "Product", &[], vec![scan(3), scan(4)])]);
    let after = node(2, "Join", &[joining], vec![scan(3), node(5, "Filter", &[local], vec![scan(4)])]);
    (before, after)
}

/// Each axis counts from 0, and has the query's own value there.
pub fn unswept(extent: &[usize]) -> Sweep {
    let stop = |index: usize| AxisStop {
        label: index.to_string(),
        edit: TextEdit { range: TextRange { from: 0, to: 0 }, text: index.to_string() },
    };
    let axis = |stops: &usize| MapAxis {
        subject: "x <".to_owned(),
        is_logarithmic: false,
        stops: (0..*stops).map(stop).collect(),
        own: Some(0.0),
    };
    Sweep::new(extent.iter().map(axis).collect())
}

/// Answers one batch as an engine would whose winner at a column and a row is `winner`.
pub fn sweep_batch(sweep: &mut Sweep, winner: fn(usize, usize) -> u64) {
    let ((points, rivals), mut batch) = (sweep.next_batch(), MapPoints::default());
    for edits in points {
        let [column, row] = [0, 1].map(|axis| edits.get(axis).map_or(0, |edit| edit.text.parse().unwrap()));
        let (key, cost) = (winner(column, row), column as f64);
        batch.points.push(MapPoint { shape: key, cost, rivals: vec![Some(cost); rivals.len()] });
        batch.shapes.push(PlanShape { key, operators: vec![format!("Scan {key}"), "Output".to_owned()] });
    }
    sweep.fill(batch);
}

pub fn swept(extent: &[usize], winner: fn(usize, usize) -> u64) -> Sweep {
    let mut sweep = unswept(extent);
    while !sweep.is_complete() {
        sweep_batch(&mut sweep, winner);
    }
    sweep
}
