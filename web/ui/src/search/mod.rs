//! The pure parts of the Search tab: where a query graph's tables stand, and how ratios and edges are worded.

mod graph;
mod grid;
mod words;

pub use graph::{Drawing, Light, label_of, lit_edge, lit_table, widest_table};
pub use grid::Grid;
pub use words::{edge_title, ratio, what_it_does};

#[cfg(test)]
mod fixtures {
    use planlab_protocol::{GraphEdge, GraphTable, JoinBlock};

    pub fn edge(left: &[u32], right: &[u32]) -> GraphEdge {
        GraphEdge {
            sides: [left.to_vec(), right.to_vec()],
            kind: String::new(),
            is_directed: false,
            is_implied: false,
            conditions: vec!["a.x = b.x".to_owned()],
        }
    }

    pub fn block(tables: u32, pairs: impl IntoIterator<Item = (u32, u32)>) -> JoinBlock {
        let table = |index| GraphTable { name: format!("t{index}"), table: None, rows: None };
        JoinBlock {
            tables: (0..tables).map(table).collect(),
            edges: pairs.into_iter().map(|(left, right)| edge(&[left], &[right])).collect(),
            refusals: Vec::new(),
        }
    }

    /// Two cliques that share a table, with small tables hanging from them: 17 in all.
    pub fn snowflake() -> JoinBlock {
        let clique = |from: u32, to: u32| (from..to).flat_map(move |a| (a + 1..=to).map(move |b| (a, b)));
        block(17, clique(0, 5).chain(clique(5, 8)).chain((9..17).map(|leaf| (leaf - 9, leaf))))
    }
}
