//! Blocks of joins as graphs, and groups as sets of their tables.

use planlab_optimizer::search::joins::{Edge, LeafSet};
use planlab_optimizer::search::{Form, GroupId, MemberId, Memo};
use planlab_plan::{JoinKind, Op, Plan};
use planlab_protocol::{GraphEdge, GraphTable, JoinBlock};

use super::SearchView;

const MOST_NAMED: usize = 6;
const LONGEST_HALF: usize = 3;
const MOST_REFUSALS: usize = 8;

/// Which of a block's tables a group joins, if it belongs to that block.
pub(super) fn tables_of(memo: &Memo, block: usize, group: GroupId) -> Option<LeafSet> {
    match memo[group].subset {
        Some(subset) if subset.block == block => Some(subset.leaves),
        _ => memo.blocks[block].leaves.iter().position(|leaf| *leaf == Some(group)).map(LeafSet::single),
    }
}

fn positions(set: LeafSet) -> Vec<u32> {
    set.iter().map(|leaf| leaf as u32).collect()
}

pub(super) fn describe(memo: &Memo, block: usize) -> JoinBlock {
    let (groups, graph) = (&memo.blocks[block].leaves, &memo.blocks[block].graph);
    let tables = graph.leaves.iter().zip(groups).map(|(leaf, group)| GraphTable {
        name: leaf.name.clone(),
        table: leaf.plan.as_ref().and_then(base_table),
        rows: group.map(|group| memo[group].rows),
    });
    let mut edges: Vec<GraphEdge> = Vec::new();
    let implied = graph.implied_edges().into_iter().map(|(left, right, condition)| GraphEdge {
        sides: [left, right].map(positions),
        kind: String::new(),
        is_directed: false,
        is_implied: true,
        conditions: vec![condition.to_string()],
    });
    for edge in graph.edges.iter().filter_map(graph_edge).chain(implied) {
        let [left, right] = &edge.sides;
        let is_parallel = |other: &&mut GraphEdge| {
            other.kind.is_empty()
                && edge.kind.is_empty()
                && other.sides.contains(left)
                && other.sides.contains(right)
        };
        match edges.iter_mut().find(is_parallel) {
            Some(other) => other.conditions.extend(edge.conditions),
            None => edges.push(edge),
        }
    }
    let refusals = graph.refusals().into_iter().take(MOST_REFUSALS).map(|refusal| refusal.reason);
    JoinBlock { tables: tables.collect(), edges, refusals: refusals.collect() }
}

fn base_table(plan: &Plan) -> Option<String> {
    match (plan.op(), plan.op().inputs().as_slice()) {
        (Op::Scan(scan), _) => Some(scan.table.name.clone()),
        (_, [input]) => base_table(input),
        _ => None,
    }
}

fn graph_edge(edge: &Edge) -> Option<GraphEdge> {
    let kind = match edge.kind {
        JoinKind::Inner => "",
        JoinKind::Left | JoinKind::Right => "left",
        JoinKind::Full => "full",
        JoinKind::Semi => "semi",
        JoinKind::Anti => "anti",
        JoinKind::Single => "single",
        JoinKind::Mark { .. } => "mark",
    };
    let sides = if edge.kind == JoinKind::Right { [edge.right, edge.left] } else { [edge.left, edge.right] };
    let conditions = edge.conditions.iter().map(|conjunct| &conjunct.expr).chain(edge.kind.test());
    sides.iter().all(|side| !side.is_empty()).then(|| GraphEdge {
        sides: sides.map(positions),
        kind: kind.to_owned(),
        is_directed: !matches!(edge.kind, JoinKind::Inner | JoinKind::Full),
        is_implied: false,
        conditions: conditions.map(ToString::to_string).collect(),
    })
}

impl SearchView<'_> {
    /// Empty without a block, and for a group outside it.
    pub(super) fn tables(&self, block: Option<u32>, group: GroupId) -> Vec<u32> {
        block.and_then(|block| tables_of(self.memo, block as usize, group)).map(positions).unwrap_or_default()
    }

    fn table_names(&self, block: u32, tables: &[u32], between: &str) -> String {
        let all = &self.index.blocks[block as usize].tables;
        tables.iter().map(|table| all[*table as usize].name.as_str()).collect::<Vec<_>>().join(between)
    }

    /// Large sets are told apart by what they lack: "all but d, e".
    pub(super) fn set_name(&self, block: u32, tables: &[u32], between: &str) -> String {
        let all = 0..self.index.blocks[block as usize].tables.len() as u32;
        let lacking: Vec<u32> = all.filter(|table| !tables.contains(table)).collect();
        match lacking.len() {
            others if tables.len() <= MOST_NAMED || others >= tables.len() => {
                self.table_names(block, tables, between)
            }
            0 => format!("all {} tables", tables.len()),
            _ => format!("all but {}", self.table_names(block, &lacking, between)),
        }
    }

    /// "(a b) ⋈ c". A large half is "the rest" of its subset.
    pub(super) fn split_name(&self, block: u32, halves: &[Vec<u32>; 2]) -> String {
        let larger = usize::from(halves[1].len() >= halves[0].len());
        let name = |side: usize| match (halves[side].len(), self.table_names(block, &halves[side], " ")) {
            (1, name) => name,
            (size, _) if side == larger && size > LONGEST_HALF => "the rest".to_owned(),
            (_, names) => format!("({names})"),
        };
        format!("{} ⋈ {}", name(0), name(1))
    }

    /// "e", "{d, e}", "Aggregate of d, e".
    pub(super) fn name(&self, group: GroupId) -> String {
        let Some(block) = self.memo[group].subset.map(|subset| subset.block as u32) else {
            return self.searched.label(group);
        };
        let tables = self.tables(Some(block), group);
        let name = self.set_name(block, &tables, ", ");
        if tables.len() == 1 { name } else { format!("{{{name}}}") }
    }

    /// The groups that a member reads. An index join asks nothing of its table's group, but joins it all the same.
    pub(super) fn inputs(&self, member: MemberId) -> Vec<GroupId> {
        match (&self.memo[member].form, self.memo[member].source) {
            (Form::Logical(logical), _) => logical.inputs.to_vec(),
            (Form::Physical(_), Some(source)) => self.inputs(source),
            (Form::Physical(physical), None) => {
                physical.inputs.iter().map(|input| self.memo[input.goal].group).collect()
            }
        }
    }

    /// The tables on each side of a join. The second is empty for another member.
    pub(super) fn halves(&self, block: Option<u32>, member: MemberId) -> [Vec<u32>; 2] {
        let first = self.inputs(member).first().map(|input| self.tables(block, *input)).unwrap_or_default();
        let mut second = self.tables(block, self.memo[member].group);
        second.retain(|table| !first.is_empty() && !first.contains(table));
        [first, second]
    }

    pub(super) fn why_no_subset(&self, block: usize, tables: LeafSet) -> String {
        let block = &self.memo.blocks[block];
        let reason = |one: LeafSet| block.graph.why_not(tables - one, one).filter(|_| one != tables);
        let reasons: Option<Vec<String>> =
            tables.iter().map(|table| reason(LeafSet::single(table))).collect();
        let why = match reasons.and_then(|mut reasons| reasons.pop()) {
            Some(reason) => reason,
            None if block.fell_back => "The budget ran out, and greedy ordering did not try it.".to_owned(),
            None => "The strategy tried no plan that joins just these.".to_owned(),
        };
        format!("There is no group for {}. {why}", block.graph.names(tables))
    }
}
