//! What a subplan computes, as a set of hashes that its node ids, methods and join order do not change.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use planlab_plan::{
    Aggregate, Arrange, Column, ColumnId, Comparison, Expr, ExprKind, GroupingSets, Join, JoinKind,
    NamedExpr, Op, Plan, SetOperation, Side, SortKey, Union, WindowCall, WithId,
};

use super::{address, conditions_of};

#[derive(Clone, Default)]
pub(super) struct Signature {
    /// One for each input of its joins, each condition, and each pair of equal columns. Sorted.
    pub parts: Vec<u64>,
    classes: Vec<Vec<u64>>,
    pub is_join: bool,
}

#[derive(Default)]
pub(super) struct Signatures {
    known: HashMap<usize, (Plan, Rc<Signature>)>,
    columns: HashMap<ColumnId, u64>,
    definitions: HashMap<WithId, u64>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Of hashes whose order means nothing.
fn unordered(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, u64::wrapping_add)
}

fn expression(expr: &Expr, column: &dyn Fn(&Column) -> u64) -> u64 {
    match expr.kind() {
        ExprKind::Column(own) => column(own),
        kind => {
            expr.args().iter().fold(hash((kind, expr.ty())), |all, arg| hash([all, expression(arg, column)]))
        }
    }
}

/// The same for the same conditions on any scan of a table.
pub(super) fn filter_mark(conditions: &[&Expr]) -> u64 {
    let selective = conditions.iter().filter(|condition| *condition.kind() != ExprKind::IsNotNull);
    unordered(selective.map(|condition| expression(condition, &|column| hash(column.name()))))
}

impl Signatures {
    /// Ask about a root before its subtrees.
    pub fn of(&mut self, plan: &Plan) -> Rc<Signature> {
        if let Some((_, known)) = self.known.get(&address(plan)) {
            return known.clone();
        }
        let mut inputs = Vec::new();
        for input in plan.op().inputs() {
            inputs.push(self.of(input));
            if let (Op::With(with), [definition]) = (plan.op(), &inputs[..]) {
                self.definitions.insert(with.id, hash(&definition.parts));
            }
        }
        let mut signature = self.derive(plan, &inputs);
        signature.parts.arrange();
        signature.parts.dedup();
        let signature = Rc::new(signature);
        self.known.insert(address(plan), (plan.clone(), signature.clone()));
        signature
    }

    fn column(&self, column: &Column) -> u64 {
        self.columns.get(&column.id()).copied().unwrap_or_else(|| hash(column.label()))
    }

    fn expr(&self, expr: &Expr) -> u64 {
        expression(expr, &|column| self.column(column))
    }

    fn order(&self, keys: &[SortKey]) -> u64 {
        keys.iter().fold(0, |all, key| {
            hash([all, self.column(&key.column), key.descending.into(), key.nulls_first.into()])
        })
    }

    fn derive(&mut self, plan: &Plan, inputs: &[Rc<Signature>]) -> Signature {
        let op = plan.op();
        if let Some(join) = op.any_join() {
            return self.of_join(op, join, inputs);
        }
        let below = inputs.iter().fold(0, |all, input| hash([all, hash(&input.parts)]));
        let own = match op {
            Op::Scan(scan) => {
                let table = hash((scan.table.id, scan.table.version, &scan.alias));
                self.columns.extend(
                    scan.columns.iter().map(|read| (read.column.id(), hash([table, read.index as u64]))),
                );
                return self.restricted(Signature { parts: vec![table], ..Signature::default() }, op);
            }
            Op::Filter(_)
            | Op::Project(_)
            | Op::Sort(_)
            | Op::Exchange(_)
            | Op::With(_)
            | Op::Output(_)
            | Op::Window(_) => {
                self.name_columns(op, below);
                return self.restricted(Signature::clone(&inputs[inputs.len() - 1]), op);
            }
            Op::Aggregate(aggregate) => unordered(aggregate.keys.iter().map(|key| self.expr(&key.expr))),
            Op::Limit(limit) => {
                hash([limit.offset, limit.fetch.unwrap_or(u64::MAX), self.order(&limit.order)])
            }
            Op::WithRef(reference) => {
                hash([self.definitions.get(&reference.id).copied().unwrap_or(0), hash(&reference.alias)])
            }
            Op::Union(union) if union.all => 0,
            _ => {
                let columns = op
                    .branches()
                    .into_iter()
                    .flat_map(|branch| &branch.columns)
                    .map(|column| self.column(column));
                let exprs = op.exprs().into_iter().map(|expr| self.expr(expr));
                columns.chain(exprs).fold(hash(plan.describe().to_string()), |all, part| hash([all, part]))
            }
        };
        let own = hash((std::mem::discriminant(op), below, own));
        self.name_columns(op, own);
        Signature { parts: vec![own], ..Signature::default() }
    }

    /// Gives each column that the operator makes a hash of how it is made.
    fn name_columns(&mut self, op: &Op<Plan>, maker: u64) {
        let all = |exprs: &mut dyn Iterator<Item = &Expr>| {
            exprs.fold(maker, |all, expr| hash([all, self.expr(expr)]))
        };
        let items = |items: &[NamedExpr]| {
            items.iter().map(|item| (item.column.id(), self.expr(&item.expr))).collect::<Vec<_>>()
        };
        let named: Vec<(ColumnId, u64)> = match op {
            Op::Project(project) => items(&project.items),
            Op::Aggregate(Aggregate { keys, calls, .. })
            | Op::GroupingSets(GroupingSets { keys, calls, .. }) => {
                let calls = calls.iter().map(|(column, call)| {
                    (column.id(), hash((call.function, call.distinct, all(&mut call.exprs()))))
                });
                calls.chain(items(keys)).collect()
            }
            Op::Window(window) => {
                let frame = hash([
                    unordered(window.partition.iter().map(|column| self.column(column))),
                    self.order(&window.order),
                ]);
                let named = |(column, call): &(Column, WindowCall)| {
                    (column.id(), hash((call.to_string(), frame, all(&mut call.exprs().into_iter()))))
                };
                window.calls.iter().map(named).collect()
            }
            Op::WithRef(reference) => reference
                .columns
                .iter()
                .map(|read| (read.column.id(), hash([maker, self.column(&read.source)])))
                .collect(),
            Op::Union(Union { columns, .. }) | Op::SetOperation(SetOperation { columns, .. }) => {
                let sources = |index: usize| {
                    op.branches()
                        .iter()
                        .fold(maker, |all, branch| hash([all, self.column(&branch.columns[index])]))
                };
                columns.iter().enumerate().map(|(index, column)| (column.id(), sources(index))).collect()
            }
            _ => Vec::new(),
        };
        self.columns.extend(named);
    }

    /// A join that is not inner is one more part of the side that it keeps, so it may change places with others.
    fn of_join(&mut self, op: &Op<Plan>, join: &Join<Plan>, inputs: &[Rc<Signature>]) -> Signature {
        let side = if join.kind == JoinKind::Right { Side::Right } else { Side::Left };
        let (kept, other) =
            if side == Side::Left { (&inputs[0], &inputs[1]) } else { (&inputs[1], &inputs[0]) };
        let mut signature = Signature { is_join: true, ..Signature::clone(kept) };
        if join.kind == JoinKind::Inner {
            signature.parts.extend(&other.parts);
            signature.classes.extend(other.classes.iter().cloned());
            return self.restricted(signature, op);
        }
        let on = unordered(op.exprs().into_iter().flat_map(Expr::and_terms).map(|condition| {
            match self.equated(condition) {
                Some(sides) => hash(unordered(sides.into_iter())),
                None => self.expr(condition),
            }
        }));
        let kind = std::mem::discriminant(if side == Side::Right { &JoinKind::Left } else { &join.kind });
        let part = hash((kind, on, &other.parts));
        match &join.kind {
            JoinKind::Mark { column, .. } => drop(self.columns.insert(column.id(), part)),
            JoinKind::Full => {
                let part = hash([on, hash(&kept.parts).wrapping_add(hash(&other.parts))]);
                return Signature { parts: vec![part], ..Signature::default() };
            }
            _ => {}
        }
        signature.parts.push(part);
        signature
    }

    fn equated(&self, condition: &Expr) -> Option<[u64; 2]> {
        let (Comparison::Equal, a, b) = condition.as_comparison()? else { return None };
        (!a.is_constant() && !b.is_constant()).then(|| [self.expr(a), self.expr(b)])
    }

    /// With the operator's conditions.
    fn restricted(&self, mut signature: Signature, op: &Op<Plan>) -> Signature {
        for condition in conditions_of(op.conjuncts()) {
            let Some(sides) = self.equated(condition) else {
                signature.parts.push(self.expr(condition));
                continue;
            };
            let mut class: Vec<u64> = signature
                .classes
                .extract_if(.., |class| sides.iter().any(|side| class.contains(side)))
                .flatten()
                .collect();
            class.extend(sides);
            class.arrange();
            class.dedup();
            for (index, a) in class.iter().enumerate() {
                signature.parts.extend(class[..index].iter().map(|b| hash([*a, *b])));
            }
            signature.classes.push(class);
        }
        signature
    }
}
