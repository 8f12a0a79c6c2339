//! Uniform access to the inputs, conditions and expressions of any operator.

use smallvec::{SmallVec, smallvec};

use super::{Aggregate, Conjunct, DependentJoin, GroupingSets, Join, JoinKind, Op, UnionInput};
use crate::{ColumnSet, Expr, HasProps};

impl<C> Op<C> {
    pub fn inputs(&self) -> SmallVec<[&C; 2]> {
        match self {
            Op::Scan(_) | Op::Values(_) | Op::WithRef(_) => SmallVec::new(),
            Op::Filter(filter) => smallvec![&filter.input],
            Op::Project(project) => smallvec![&project.input],
            Op::Aggregate(aggregate) => smallvec![&aggregate.input],
            Op::GroupingSets(grouping) => smallvec![&grouping.input],
            Op::Window(window) => smallvec![&window.input],
            Op::Series(series) => smallvec![&series.input],
            Op::Unnest(unnest) => smallvec![&unnest.input],
            Op::Limit(limit) => smallvec![&limit.input],
            Op::Sort(sort) => smallvec![&sort.input],
            Op::Exchange(exchange) => smallvec![&exchange.input],
            Op::Output(output) => smallvec![&output.input],
            Op::Join(join) | Op::DependentJoin(DependentJoin { join, .. }) => {
                smallvec![&join.left, &join.right]
            }
            Op::Union(_) | Op::SetOperation(_) | Op::Recursive(_) => {
                self.branches().into_iter().map(|branch| &branch.input).collect()
            }
            Op::With(with) => smallvec![&with.definition, &with.body],
        }
    }

    pub fn inputs_mut(&mut self) -> SmallVec<[&mut C; 2]> {
        match self {
            Op::Scan(_) | Op::Values(_) | Op::WithRef(_) => SmallVec::new(),
            Op::Filter(filter) => smallvec![&mut filter.input],
            Op::Project(project) => smallvec![&mut project.input],
            Op::Aggregate(aggregate) => smallvec![&mut aggregate.input],
            Op::GroupingSets(grouping) => smallvec![&mut grouping.input],
            Op::Window(window) => smallvec![&mut window.input],
            Op::Series(series) => smallvec![&mut series.input],
            Op::Unnest(unnest) => smallvec![&mut unnest.input],
            Op::Limit(limit) => smallvec![&mut limit.input],
            Op::Sort(sort) => smallvec![&mut sort.input],
            Op::Exchange(exchange) => smallvec![&mut exchange.input],
            Op::Output(output) => smallvec![&mut output.input],
            Op::Join(join) | Op::DependentJoin(DependentJoin { join, .. }) => {
                smallvec![&mut join.left, &mut join.right]
            }
            Op::Union(_) | Op::SetOperation(_) | Op::Recursive(_) => {
                self.branches_mut().into_iter().map(|branch| &mut branch.input).collect()
            }
            Op::With(with) => smallvec![&mut with.definition, &mut with.body],
        }
    }

    /// The inputs of an operator that lines up their columns by position.
    pub fn branches(&self) -> SmallVec<[&UnionInput<C>; 2]> {
        match self {
            Op::Union(union) => union.inputs.iter().collect(),
            Op::SetOperation(set) => smallvec![&set.left, &set.right],
            Op::Recursive(recursive) => smallvec![&recursive.anchor, &recursive.step],
            _ => SmallVec::new(),
        }
    }

    pub fn branches_mut(&mut self) -> SmallVec<[&mut UnionInput<C>; 2]> {
        match self {
            Op::Union(union) => union.inputs.iter_mut().collect(),
            Op::SetOperation(set) => smallvec![&mut set.left, &mut set.right],
            Op::Recursive(recursive) => smallvec![&mut recursive.anchor, &mut recursive.step],
            _ => SmallVec::new(),
        }
    }

    /// The join, whether it is dependent or not.
    pub fn any_join(&self) -> Option<&Join<C>> {
        match self {
            Op::Join(join) | Op::DependentJoin(DependentJoin { join, .. }) => Some(join),
            _ => None,
        }
    }

    pub fn any_join_mut(&mut self) -> Option<&mut Join<C>> {
        match self {
            Op::Join(join) | Op::DependentJoin(DependentJoin { join, .. }) => Some(join),
            _ => None,
        }
    }

    /// The conditions of a filter, a join or a scan.
    pub fn conjuncts(&self) -> &[Conjunct] {
        match self {
            Op::Scan(scan) => &scan.filter,
            Op::Filter(filter) => &filter.conjuncts,
            _ => self.any_join().map_or(&[], |join| &join.on),
        }
    }

    pub fn conjuncts_mut(&mut self) -> Option<&mut Vec<Conjunct>> {
        match self {
            Op::Scan(scan) => Some(&mut scan.filter),
            Op::Filter(filter) => Some(&mut filter.conjuncts),
            _ => self.any_join_mut().map(|join| &mut join.on),
        }
    }

    /// Every expression of this operator alone, its conditions first.
    pub fn exprs(&self) -> Vec<&Expr> {
        let mut exprs = Vec::new();
        self.for_each_expr(&mut |expr| exprs.push(expr));
        exprs
    }

    /// [`Op::exprs`] without the list, for what the driver does at every node.
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.conjuncts().iter().for_each(|conjunct| visit(&conjunct.expr));
        match self {
            Op::Values(values) => values.rows.iter().flatten().for_each(visit),
            Op::Project(project) => project.items.iter().for_each(|item| visit(&item.expr)),
            Op::Join(join) => join.kind.test().into_iter().for_each(visit),
            Op::DependentJoin(dependent) => {
                dependent.join.kind.test().into_iter().chain(&dependent.guard).for_each(visit)
            }
            Op::Aggregate(Aggregate { keys, calls, .. })
            | Op::GroupingSets(GroupingSets { keys, calls, .. }) => {
                keys.iter().for_each(|key| visit(&key.expr));
                calls.iter().flat_map(|(_, call)| call.exprs()).for_each(visit);
            }
            Op::Window(window) => window.calls.iter().flat_map(|(_, call)| call.exprs()).for_each(visit),
            Op::Series(series) => [&series.start, &series.stop, &series.step].into_iter().for_each(visit),
            Op::Unnest(unnest) => unnest.lists.iter().for_each(|list| visit(&list.expr)),
            Op::Sort(sort) => sort.order.iter().for_each(|key| visit(&key.expr)),
            Op::Exchange(exchange) => exchange.routing.keys().into_iter().for_each(visit),
            _ => {}
        }
    }

    /// The same expressions as [`Op::exprs`], in the same order.
    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Op::Scan(scan) => conditions(&mut scan.filter).collect(),
            Op::Filter(filter) => conditions(&mut filter.conjuncts).collect(),
            Op::Values(values) => values.rows.iter_mut().flatten().collect(),
            Op::Project(project) => project.items.iter_mut().map(|item| &mut item.expr).collect(),
            Op::Join(join) => join_exprs(join).collect(),
            Op::DependentJoin(dependent) => {
                join_exprs(&mut dependent.join).chain(&mut dependent.guard).collect()
            }
            Op::Aggregate(Aggregate { keys, calls, .. })
            | Op::GroupingSets(GroupingSets { keys, calls, .. }) => {
                let arguments = calls.iter_mut().flat_map(|(_, call)| call.exprs_mut());
                keys.iter_mut().map(|key| &mut key.expr).chain(arguments).collect()
            }
            Op::Window(window) => window.calls.iter_mut().flat_map(|(_, call)| call.exprs_mut()).collect(),
            Op::Series(series) => vec![&mut series.start, &mut series.stop, &mut series.step],
            Op::Unnest(unnest) => unnest.lists.iter_mut().map(|list| &mut list.expr).collect(),
            Op::Sort(sort) => sort.order.iter_mut().map(|key| &mut key.expr).collect(),
            Op::Exchange(exchange) => exchange.routing.keys_mut(),
            Op::Union(_)
            | Op::SetOperation(_)
            | Op::Recursive(_)
            | Op::Limit(_)
            | Op::With(_)
            | Op::WithRef(_)
            | Op::Output(_) => Vec::new(),
        }
    }

    /// The columns that this operator itself reads, from its inputs or from an outer query.
    pub fn reads(&self) -> ColumnSet {
        let mut read = ColumnSet::new();
        self.for_each_expr(&mut |expr| read.insert_all(expr.columns()));
        read.extend(self.branches().into_iter().flat_map(|branch| &branch.columns));
        match self {
            Op::Window(window) => {
                read.extend(window.partition.iter().chain(window.order.iter().map(|key| &key.column)))
            }
            Op::Limit(limit) => read.extend(limit.order.iter().map(|key| &key.column)),
            Op::With(with) => read.extend(&with.columns),
            Op::Output(output) => {
                read.extend(output.columns.iter().map(|named| &named.column));
                read.extend(output.order.iter().map(|key| &key.column));
            }
            _ => {}
        }
        read
    }
}

impl<C: HasProps> Op<C> {
    /// For each input, which of its columns matter when only `needed` of this operator's do.
    /// An expression that is in the plan is computed, so what it reads always matters.
    pub fn needed_from_inputs(&self, needed: &ColumnSet) -> SmallVec<[ColumnSet; 2]> {
        let mut wanted = self.reads();
        let lists_its_columns =
            matches!(self, Op::Project(_) | Op::Aggregate(_) | Op::GroupingSets(_) | Op::Output(_));
        if !lists_its_columns && self.branches().is_empty() {
            wanted.insert_all(needed);
        }
        if let Op::DependentJoin(dependent) = self {
            wanted.insert_all(&dependent.join.right.props().outer);
        }
        self.inputs().iter().map(|input| wanted.intersection(&input.props().column_set)).collect()
    }
}

fn conditions(conjuncts: &mut [Conjunct]) -> impl Iterator<Item = &mut Expr> {
    conjuncts.iter_mut().map(|conjunct| &mut conjunct.expr)
}

fn join_exprs<C>(join: &mut Join<C>) -> impl Iterator<Item = &mut Expr> {
    let test = match &mut join.kind {
        JoinKind::Mark { test, .. } => test.as_mut(),
        _ => None,
    };
    conditions(&mut join.on).chain(test)
}
