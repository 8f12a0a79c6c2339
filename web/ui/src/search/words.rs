//! Ratios, operators and edges as people read them.

use planlab_protocol::{GraphEdge, JoinBlock, PlanNode};

use crate::format::{estimate, title};

const MOST_TABLES_NAMED: usize = 4;

/// How a figure compares with the winner's: "same", "+12%", "×3.4". Empty if that is 0.
pub fn ratio(value: f64, winner: f64) -> String {
    let percent = (value / winner - 1.0) * 100.0;
    let sign = if percent < 0.0 { '−' } else { '+' };
    match percent.abs() {
        _ if value == winner => "same".to_owned(),
        _ if winner <= 0.0 => String::new(),
        ..1e-7 => "same".to_owned(),
        ..0.05 => format!("{sign}<0.1%"),
        size @ ..9.95 => format!("{sign}{size:.1}%"),
        size @ ..=100.0 => format!("{sign}{size:.0}%"),
        ..900.0 => format!("×{:.1}", value / winner),
        _ => format!("×{}", estimate(value / winner)),
    }
}

/// "HashJoin (a b) ⋈ c". Two orders have the same conditions, so a join is told by its inputs.
pub fn what_it_does(node: &PlanNode) -> String {
    match &node.children[..] {
        [left, right] if node.operator.contains("Join") => {
            format!("{} {} ⋈ {}", title(node), tables(left), tables(right))
        }
        _ => format!("{} {}", title(node), node.lines.first().map_or("", |line| &line.text)),
    }
}

fn tables(input: &PlanNode) -> String {
    let leaves = input.walk().filter(|(node, _)| node.children.is_empty());
    let aliases: Vec<&str> = leaves
        .map(|(leaf, _)| {
            leaf.subject.as_deref().and_then(|it| it.rsplit(' ').next()).unwrap_or(&leaf.operator)
        })
        .collect();
    match aliases.len() {
        1 => aliases.concat(),
        ..=MOST_TABLES_NAMED => format!("({})", aliases.join(" ")),
        many => format!("({many} tables)"),
    }
}

/// "e – d", "d → e, left", "{a, b} – c".
pub fn edge_title(block: &JoinBlock, edge: &GraphEdge) -> String {
    let [left, right] = edge.sides.each_ref().map(|side| {
        let names: Vec<&str> = side.iter().map(|table| block.tables[*table as usize].name.as_str()).collect();
        if names.len() == 1 { names.concat() } else { format!("{{{}}}", names.join(", ")) }
    });
    let link = if edge.is_directed { '→' } else { '–' };
    let kind = match edge.kind.as_str() {
        _ if edge.is_implied => ", implied".to_owned(),
        "" => String::new(),
        kind => format!(", {kind} join"),
    };
    format!("{left} {link} {right}{kind}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::node;
    use crate::search::fixtures::{block, edge};

    #[test]
    fn a_ratio_is_a_share_while_it_is_small() {
        let ratios = [100.0, 100.01, 101.5, 65.0, 200.0, 340.0, 5e6].map(|value| ratio(value, 100.0));
        assert_eq!(ratios, ["same", "+<0.1%", "+1.5%", "−35%", "+100%", "×3.4", "×50k"]);
        assert_eq!([ratio(0.0, 0.0), ratio(5.0, 0.0)], ["same", ""]);
    }

    #[test]
    fn a_join_is_told_by_its_inputs() {
        let scan = |id, subject: &str| PlanNode {
            subject: Some(subject.to_owned()),
            ..node(id, "TableScan", &[], vec![])
        };
        let lower =
            node(2, "HashJoin", &[(1, "e.dept_id = d.id")], vec![scan(3, "emp e"), scan(4, "dept d")]);
        let join = node(1, "HashJoin", &[(2, "emp_id = e.id")], vec![lower, scan(5, "bonus")]);
        assert_eq!(what_it_does(&join), "HashJoin (e d) ⋈ bonus");
    }

    #[test]
    fn an_edge_names_its_sides_and_its_kind() {
        let semi = GraphEdge { kind: "semi".to_owned(), is_directed: true, ..edge(&[0, 1], &[2]) };
        assert_eq!(edge_title(&block(3, []), &semi), "{t0, t1} → t2, semi join");
    }
}
