//! Small plans for tests.

use planlab_protocol::{Line, NodeKind, PlanNode};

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
