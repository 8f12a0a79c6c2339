//! A part of a query that a reflection might answer.

use std::cell::OnceCell;

use planlab_plan::{AggregateCall, Column, ColumnSet, Expr, ExprKind, JoinKind, NamedExpr, NodeId, Op, Plan};

use super::block::{Attachment, Block, Grouping};
use super::facts::Facts;
use super::miss::{Miss, Role};

pub(super) struct Site {
    pub node: Plan,
    /// That of `node`, or of its input if it is an aggregate.
    pub block: Block,
    pub task: Task,
    /// The columns that are read, by what for.
    reads: [(Role, ColumnSet); 3],
    /// For each leaf: what is read of it outside aggregate calls, and with them.
    masks: Vec<[Mask; 2]>,
    facts: OnceCell<Facts>,
}

pub(super) enum Task {
    /// Each row, with these columns.
    Rows(Vec<NamedExpr>),
    Groups(Grouping),
}

/// Some columns of a table by their positions, for a first test that costs next to nothing. Positions wrap around,
/// which can only let too much pass.
#[derive(Clone, Copy)]
pub(super) struct Mask(u64);

impl Task {
    /// Its columns or keys, and its calls.
    fn parts(&self) -> (&[NamedExpr], &[(Column, AggregateCall)]) {
        match self {
            Task::Rows(items) => (items, &[]),
            Task::Groups(grouping) => (&grouping.keys, &grouping.calls),
        }
    }
}

impl Mask {
    pub fn of(leaf: &Plan, columns: &ColumnSet) -> Mask {
        let read = leaf.as_scan().into_iter().flat_map(|scan| &scan.columns);
        Mask(
            read.filter(|own| columns.contains(&own.column)).fold(0, |bits, own| bits | Mask::bit(own.index)),
        )
    }

    fn bit(index: usize) -> u64 {
        1 << (index % 64)
    }
}

impl Site {
    pub fn of_rows(node: &Plan, block: Block, needed: &ColumnSet) -> Site {
        let item = |column: &_| NamedExpr { expr: block.definition(column), column: column.clone() };
        let items = node.props().columns_in(needed).map(item).collect();
        Site::new(node, block, Task::Rows(items))
    }

    /// If repeats make no difference to the aggregate, its semi joins may be inner joins that a rule has changed.
    pub fn of_groups(node: &Plan, block: &Block) -> Vec<Site> {
        let Some(grouping) = block.grouping(node) else { return Vec::new() };
        let semi = block.attachments.iter().filter(|attachment| attachment.kind == JoinKind::Semi);
        let semi: Vec<NodeId> = semi.map(|attachment| attachment.node.id()).collect();
        let has_twin = !semi.is_empty() && grouping.calls.iter().all(|(_, call)| call.ignores_repeats());
        let twin = has_twin.then(|| Block::with_inner(node.op().inputs()[0], &semi));
        let site = |block| Site::new(node, block, Task::Groups(grouping.clone()));
        [block.clone()].into_iter().chain(twin).map(site).collect()
    }

    fn new(node: &Plan, block: Block, task: Task) -> Site {
        let read = |exprs: &mut dyn Iterator<Item = &Expr>| {
            exprs.fold(ColumnSet::new(), |all, own| all.union(own.columns()))
        };
        let (items, calls) = task.parts();
        let role = if matches!(task, Task::Rows(_)) { Role::Output } else { Role::Key };
        let reads = [
            (role, read(&mut items.iter().map(|item| &item.expr))),
            (
                Role::Filter,
                read(&mut block.exprs().chain(block.attachments.iter().flat_map(Attachment::exprs))),
            ),
            (Role::Argument, read(&mut calls.iter().flat_map(|(_, call)| call.exprs()))),
        ];
        let values = reads[0].1.union(&reads[1].1);
        let masks =
            block.leaves.iter().map(|leaf| [&values, &reads[2].1].map(|own| Mask::of(leaf, own))).collect();
        Site { node: node.clone(), block, task, reads, masks, facts: OnceCell::new() }
    }

    pub fn facts(&self) -> &Facts {
        self.facts
            .get_or_init(|| Facts::new(&Vec::from_iter(self.block.exprs().cloned()), &self.block.not_null()))
    }

    /// Whether some part of what it gives is computed for only some rows.
    pub fn has_shield(&self) -> bool {
        let (items, calls) = self.task.parts();
        let exprs =
            items.iter().map(|item| &item.expr).chain(calls.iter().flat_map(|(_, call)| call.exprs()));
        let is_lazy = |part: &Expr| {
            matches!(part.kind(), ExprKind::Case | ExprKind::Coalesce | ExprKind::And | ExprKind::Or)
        };
        calls.iter().any(|(_, call)| call.filter.is_some()) || exprs.flat_map(Expr::parts).any(is_lazy)
    }

    pub fn is_plain_aggregate(&self) -> bool {
        matches!(self.node.op(), Op::Aggregate(_))
    }

    /// Fails if a leaf is read for a column of which the reflection knows nothing.
    pub fn check_columns(&self, leaf: usize, known: [Mask; 2], is_grouped: bool) -> Result<(), Miss> {
        let lacking = [0, 1].map(|at| self.masks[leaf][at].0 & !known[at].0);
        let Some(scan) = self.block.leaves[leaf].as_scan().filter(|_| lacking != [0, 0]) else {
            return Ok(());
        };
        for (role, columns) in &self.reads {
            let lacking = lacking[usize::from(*role == Role::Argument)];
            let mut read = scan.columns.iter().filter(|own| columns.contains(&own.column));
            if let Some(own) = read.find(|own| lacking & Mask::bit(own.index) != 0) {
                return Err(Miss::Missing(Expr::column(&own.column), *role, is_grouped));
            }
        }
        Ok(())
    }
}
