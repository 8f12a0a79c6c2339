//! A subtree with its join order, its projections and the places of its filters taken away.

use planlab_plan::{
    Aggregate, AggregateCall, Column, ColumnSet, Conjunct, Expr, GroupingSets, Join, JoinKind, NamedExpr,
    NodeId, Op, Plan, Side,
};

/// Putting definitions in place of names can double an expression at each level.
const MOST_PARTS: usize = 400;

/// The product of the leaves, then the attachments in order, and then all conditions.
#[derive(Clone, Default)]
pub(super) struct Block {
    /// Scans, and operators that are not taken apart.
    pub leaves: Vec<Plan>,
    pub attachments: Vec<Attachment>,
    /// In the order in which they run.
    pub conditions: Vec<Condition>,
    definitions: Vec<NamedExpr>,
}

/// A left, semi, anti, single or mark join. Filters and inner joins on its left side commute with it.
#[derive(Clone)]
pub(super) struct Attachment {
    pub node: Plan,
    pub kind: JoinKind,
    pub side: Plan,
    pub on: Vec<Conjunct>,
}

#[derive(Clone)]
pub(super) struct Condition {
    /// It reads only the columns of leaves and attachments, and outer ones.
    pub conjunct: Conjunct,
    /// The leaf whose scan applies it.
    pub in_scan: Option<usize>,
    /// How many attachments run before it.
    pub after: usize,
}

/// The keys and calls of an aggregate, over the columns of the leaves below it.
#[derive(Clone)]
pub(super) struct Grouping {
    pub keys: Vec<NamedExpr>,
    pub calls: Vec<(Column, AggregateCall)>,
}

impl Block {
    pub fn of(top: &Plan) -> Block {
        Block::with_inner(top, &[])
    }

    /// Reads these left or semi joins as if they were inner joins.
    pub fn with_inner(top: &Plan, inner: &[NodeId]) -> Block {
        let mut block = Block::default();
        block.read(top, inner);
        block
    }

    /// The expression in terms of the leaves.
    pub fn inline(&self, expr: &Expr) -> Expr {
        if self.definitions.is_empty() {
            return expr.clone();
        }
        expr.substitute(|column| {
            self.definitions.iter().find(|item| item.column == *column).map(|item| item.expr.clone())
        })
    }

    pub fn definition(&self, column: &Column) -> Expr {
        self.inline(&Expr::column(column))
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.conditions.iter().map(|condition| &condition.conjunct.expr)
    }

    /// The columns of its leaves that are never NULL, whatever its conditions say.
    pub fn not_null(&self) -> Vec<Column> {
        let of_leaf = |leaf: &Plan| -> Vec<Column> {
            match leaf.as_scan() {
                Some(scan) => {
                    let declared = scan.columns.iter().filter(|read| scan.table.columns[read.index].not_null);
                    declared.map(|read| read.column.clone()).collect()
                }
                None => leaf.props().columns_in(&leaf.props().not_null).cloned().collect(),
            }
        };
        self.leaves.iter().flat_map(of_leaf).collect()
    }

    pub fn attached_columns(&self) -> ColumnSet {
        self.attachments.iter().flat_map(Attachment::columns).collect()
    }

    /// The keys and calls of `node`, whose input this is. None unless it is a repeatable aggregate.
    pub fn grouping(&self, node: &Plan) -> Option<Grouping> {
        let (Op::Aggregate(Aggregate { keys, calls, .. })
        | Op::GroupingSets(GroupingSets { keys, calls, .. })) = node.op()
        else {
            return None;
        };
        let (mut keys, mut calls) = (keys.clone(), calls.clone());
        let arguments = calls.iter_mut().flat_map(|(_, call)| call.exprs_mut());
        for expr in keys.iter_mut().map(|key| &mut key.expr).chain(arguments) {
            *expr = Some(self.inline(expr)).filter(|inlined| !inlined.is_volatile())?;
        }
        Some(Grouping { keys, calls })
    }

    /// Adds conditions that run last.
    pub fn restrict(&mut self, conjuncts: &[Conjunct], in_scan: Option<usize>) {
        for conjunct in conjuncts {
            for term in self.inline(&conjunct.expr).and_terms() {
                let (conjunct, after) = (conjunct.with_expr(term.clone()), self.attachments.len());
                self.conditions.push(Condition { conjunct, in_scan, after });
            }
        }
    }

    fn read(&mut self, node: &Plan, inner: &[NodeId]) {
        let is_steady = || !node.op().exprs().into_iter().any(Expr::is_volatile);
        match node.op() {
            Op::Scan(scan) => {
                self.restrict(&scan.filter, Some(self.leaves.len()));
                self.leaves.push(node.clone());
            }
            Op::Filter(filter) if is_steady() => {
                self.read(&filter.input, inner);
                self.restrict(&filter.conjuncts, None);
            }
            Op::Project(project)
                if is_steady() && self.read_project(&project.input, &project.items, inner) => {}
            Op::Join(join) if join.kind != JoinKind::Full && is_steady() => self.read_join(node, join, inner),
            _ => self.leaves.push(node.clone()),
        }
    }

    /// Changes nothing if a definition would grow too large.
    fn read_project(&mut self, input: &Plan, items: &[NamedExpr], inner: &[NodeId]) -> bool {
        let before =
            [self.leaves.len(), self.attachments.len(), self.conditions.len(), self.definitions.len()];
        self.read(input, inner);
        let computed = items.iter().filter(|item| !item.is_pass_through());
        let inlined: Vec<NamedExpr> = computed
            .map(|item| NamedExpr { column: item.column.clone(), expr: self.inline(&item.expr) })
            .collect();
        let fits = inlined.iter().all(|item| item.expr.parts().nth(MOST_PARTS).is_none());
        self.definitions.extend(inlined);
        if !fits {
            self.leaves.truncate(before[0]);
            self.attachments.truncate(before[1]);
            self.conditions.truncate(before[2]);
            self.definitions.truncate(before[3]);
        }
        fits
    }

    fn read_join(&mut self, node: &Plan, join: &Join<Plan>, inner: &[NodeId]) {
        let kept = if join.kind == JoinKind::Right { Side::Right } else { Side::Left };
        self.read(join.input(kept), inner);
        let side = join.input(kept.other());
        if join.kind == JoinKind::Inner || inner.contains(&node.id()) {
            self.read(side, inner);
            return self.restrict(&join.on, None);
        }
        let kind = match &join.kind {
            JoinKind::Right => JoinKind::Left,
            JoinKind::Mark { column, test } => {
                JoinKind::Mark { column: column.clone(), test: test.as_ref().map(|test| self.inline(test)) }
            }
            other => other.clone(),
        };
        let on = join.on.iter().map(|conjunct| conjunct.with_expr(self.inline(&conjunct.expr))).collect();
        self.attachments.push(Attachment { node: node.clone(), kind, side: side.clone(), on });
    }
}

impl Attachment {
    /// Those that it adds to a row.
    pub fn columns(&self) -> &[Column] {
        match &self.kind {
            JoinKind::Mark { column, .. } => std::slice::from_ref(column),
            kind if kind.outputs_right() => &self.side.props().columns,
            _ => &[],
        }
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.on.iter().map(|conjunct| &conjunct.expr).chain(self.kind.test())
    }

    /// Its right side, under its conditions.
    pub fn block(&self) -> Block {
        let mut block = Block::of(&self.side);
        block.restrict(&self.on, None);
        block
    }
}
