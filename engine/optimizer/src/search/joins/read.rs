//! From a tree of joins to its hypergraph.

use planlab_plan::{ColumnSet, Comparison, Conjunct, Expr, Join, JoinKind, Op, Plan, Risk, Side};

use super::conflicts::{Algebra, Written, with_consequences};
use super::{Conflict, Edge, JoinBlock, Leaf, LeafSet, Role};
use crate::rules::wording::{brief, tables};

impl JoinBlock {
    /// The block that has `top` at its top: any join, or a filter that waits for an outer or mark join.
    /// A leaf is a join again where that cannot move, or where a [`LeafSet`] has no more room.
    pub fn of(top: &Plan) -> Option<JoinBlock> {
        let algebra = algebra(top);
        let room = match top.op() {
            Op::Join(_) if algebra.is_none() => 0,
            Op::Join(_) => LeafSet::CAPACITY - 2,
            Op::Filter(filter) if algebra.is_some() && waits_for(top, &filter.input) => LeafSet::CAPACITY - 2,
            _ => return None,
        };
        let mut reader = Reader { block: JoinBlock::default(), room };
        let parts = reader.operator(top, algebra.unwrap_or(Algebra::Probe));
        reader.connect(parts);
        Some(reader.block)
    }

    /// A mark is there once its join is done.
    pub(super) fn leaves_read(&self, columns: &ColumnSet) -> LeafSet {
        let mut read = LeafSet::EMPTY;
        for (index, leaf) in self.leaves.iter().enumerate() {
            if leaf.plan.as_ref().is_some_and(|plan| plan.props().column_set.intersects(columns)) {
                read |= LeafSet::single(index);
            }
        }
        for edge in &self.edges {
            if matches!(&edge.kind, JoinKind::Mark { column, .. } if columns.contains(column)) {
                read |= edge.needs();
            }
        }
        read
    }
}

/// None for an operator that must see the very inputs that it has.
fn algebra(plan: &Plan) -> Option<Algebra> {
    let fails = |expr: &Expr| expr.risk() == Risk::BadValue;
    let is_steady = || !plan.op().exprs().into_iter().any(Expr::is_volatile);
    let join = match plan.op() {
        Op::Filter(filter) if matches!(filter.input.op(), Op::Join(_)) && is_steady() => {
            return Some(Algebra::Probe);
        }
        Op::Join(join) if is_steady() => join,
        _ => return None,
    };
    let mut failing = join.on.iter().map(|conjunct| &conjunct.expr).filter(|expr| fails(expr));
    match join.kind {
        // A key is computed for every row of an input, whatever the other conditions say.
        JoinKind::Inner => (!failing.any(is_equality)).then_some(Algebra::Inner),
        JoinKind::Full => failing.next().is_none().then_some(Algebra::Full),
        JoinKind::Left | JoinKind::Right if failing.next().is_none() => Some(Algebra::Outer),
        _ => Some(Algebra::Probe),
    }
}

fn is_equality(condition: &Expr) -> bool {
    matches!(condition.as_comparison(), Some((Comparison::Equal | Comparison::NotDistinct, ..)))
}

/// Whether the filter reads what the join below it pads or marks.
fn waits_for(filter: &Plan, below: &Plan) -> bool {
    let (Op::Join(join), read) = (below.op(), filter.op().reads()) else { return false };
    let reads_padded = |side| join.kind.pads(side) && read.intersects(&join.input(side).props().column_set);
    matches!(&join.kind, JoinKind::Mark { column, .. } if read.contains(column))
        || reads_padded(Side::Left)
        || reads_padded(Side::Right)
}

/// Whether the operator itself can fail, by a condition or by a second match.
fn can_fail(plan: &Plan) -> bool {
    plan.op().exprs().iter().any(|expr| expr.risk() == Risk::BadValue)
        || matches!(plan.op(), Op::Join(join) if join.kind == JoinKind::Single && !join.matches_at_most_one(Side::Right))
}

fn union(sets: &[LeafSet]) -> LeafSet {
    sets.iter().fold(LeafSet::EMPTY, |all, set| all | *set)
}

struct Reader {
    block: JoinBlock,
    /// How many more operators the block can take.
    room: usize,
}

impl Reader {
    /// Hands back what the inner joins at the top of `plan` put together, or else all of it as one part.
    fn subtree(&mut self, plan: &Plan) -> Vec<LeafSet> {
        match algebra(plan).filter(|_| self.room > 0) {
            Some(algebra) => {
                self.room -= 1;
                self.operator(plan, algebra)
            }
            None => self.leaf(leaf_name(plan), Some(plan.clone())),
        }
    }

    fn leaf(&mut self, name: String, plan: Option<Plan>) -> Vec<LeafSet> {
        self.block.leaves.push(Leaf { name, plan });
        vec![LeafSet::single(self.block.leaves.len() - 1)]
    }

    fn operator(&mut self, plan: &Plan, algebra: Algebra) -> Vec<LeafSet> {
        let inputs = plan.op().inputs();
        let left = self.subtree(inputs[0]);
        let right = match inputs.get(1) {
            Some(input) => self.subtree(input),
            None => self.leaf("filter".to_owned(), None),
        };
        let mut written = Written {
            plan: plan.clone(),
            algebra,
            left: union(&left),
            right: union(&right),
            needs: LeafSet::EMPTY,
        };
        let parts = if algebra == Algebra::Inner {
            let conjuncts = plan.op().conjuncts().iter();
            let needs = conjuncts.fold(LeafSet::EMPTY, |needs, own| needs | self.condition(own, &written));
            written.needs = on_both_sides(needs, &written);
            [left, right].concat()
        } else {
            self.connect(left);
            self.connect(right);
            written.needs = self.whole(&written);
            vec![written.set()]
        };
        self.block.written.push(written);
        parts
    }

    /// Adds the edge for one condition of an inner join, and says which leaves it needs.
    fn condition(&mut self, conjunct: &Conjunct, join: &Written) -> LeafSet {
        let condition = &conjunct.expr;
        let reads = self.block.leaves_read(condition.columns());
        let below =
            self.block.written.iter().enumerate().filter(|(_, lower)| lower.set().is_subset(join.set()));
        let rule = |(with, lower): (usize, &Written)| Conflict {
            when: union(&lower.closed_sides()),
            then: lower.needs,
            with,
        };
        let mut conflicts: Vec<Conflict> = below.map(rule).collect();
        let is_late = condition.risk() == Risk::BadValue;
        let needs =
            with_consequences(if is_late { join.set() } else { on_both_sides(reads, join) }, &conflicts);
        conflicts.retain(|conflict| conflict.when.intersects(needs));
        let operands = is_equality(condition)
            .then(|| [0, 1].map(|operand| self.block.leaves_read(condition.args()[operand].columns())))
            .filter(|operands| !operands.contains(&LeafSet::EMPTY));
        let role = match (condition.as_comparison(), operands) {
            _ if is_late => Role::Late,
            (Some((Comparison::Equal, a, b)), Some([x, y]))
                if needs.len() == 2 && x | y == needs && a.as_column().and(b.as_column()).is_some() =>
            {
                self.block.add_equality(conjunct, needs);
                Role::Equality
            }
            _ => Role::Condition(operands),
        };
        let conditions = vec![conjunct.clone()];
        let (left, right, source) = (needs & join.left, needs & join.right, self.block.written.len());
        self.block.edges.push(Edge {
            kind: JoinKind::Inner,
            conditions,
            left,
            right,
            reads,
            conflicts,
            role,
            source,
        });
        needs
    }

    /// Adds the edge for an operator that moves as one piece, and says which leaves it needs.
    fn whole(&mut self, written: &Written) -> LeafSet {
        let op = written.plan.op();
        let (reads, conflicts) =
            (self.block.leaves_read(&op.reads()), written.conflicts(&self.block.written));
        let least = if can_fail(&written.plan) { written.set() } else { on_both_sides(reads, written) };
        let needs = with_consequences(least, &conflicts);
        let keys = |join: &Join<Plan>| join.on.iter().filter(|own| join.equated(&own.expr).is_some()).count();
        self.block.edges.push(Edge {
            kind: op.any_join().map_or(JoinKind::Semi, |join| join.kind.clone()),
            conditions: op.conjuncts().to_vec(),
            left: needs & written.left,
            right: needs & written.right,
            reads,
            conflicts,
            role: Role::Whole { keys: op.any_join().map_or(0, keys) as u16 },
            source: self.block.written.len(),
        });
        needs
    }

    /// Allows the products without which these parts of some inner joins cannot be put together.
    fn connect(&mut self, mut parts: Vec<LeafSet>) {
        let all = union(&parts);
        let links_two = |needs: &LeafSet, parts: &[LeafSet]| {
            needs.is_subset(all) && parts.iter().filter(|part| part.intersects(*needs)).count() == 2
        };
        while let Some(link) = self.block.edges.iter().map(Edge::needs).find(|needs| links_two(needs, &parts))
        {
            let linked: Vec<LeafSet> = parts.extract_if(.., |part| part.intersects(link)).collect();
            parts.push(union(&linked));
        }
        if parts.len() > 1 {
            self.block.islands.push(parts);
        }
    }
}

/// A condition that names nothing of one side needs all of that side.
fn on_both_sides(leaves: LeafSet, operator: &Written) -> LeafSet {
    let unnamed = [operator.left, operator.right].into_iter().filter(|side| !side.intersects(leaves));
    unnamed.fold(leaves, |leaves, side| leaves | side)
}

/// A table by its alias, and anything else by what it does to which tables.
fn leaf_name(mut plan: &Plan) -> String {
    while let Op::Filter(_) | Op::Project(_) = plan.op() {
        plan = plan.op().inputs()[0];
    }
    match plan.op() {
        Op::Scan(_) | Op::WithRef(_) | Op::Values(_) => tables(plan),
        Op::Aggregate(_) | Op::GroupingSets(_) => brief(format!("groups({})", tables(plan))),
        Op::Series(series) => series.column.to_string(),
        _ => brief(format!("({})", tables(plan))),
    }
}
