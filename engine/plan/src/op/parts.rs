//! Uniform access to the inputs, conditions and expressions of any operator.

use smallvec::{SmallVec, smallvec};

use super::{Conjunct, DependentJoin, Join, JoinKind, Op};
use crate::{ColumnSet, Expr, HasProps};

impl<C> Op<C> {
    pub fn inputs(&self) -> SmallVec<[&C; 2]> {
        match self {
            Op::Scan(_) | Op::Values(_) | Op::WithRef(_) => SmallVec::new(),
            Op::Filter(filter) => smallvec![&filter.input],
            Op::Project(project) => smallvec![&project.input],
            Op::Aggregate(aggregate) => smallvec![&aggregate.input],
            Op::Limit(limit) => smallvec![&limit.input],
            Op::Output(output) => smallvec![&output.input],
            Op::Join(join) | Op::DependentJoin(DependentJoin { join, .. }) => {
                smallvec![&join.left, &join.right]
            }
            Op::Union(union) => union.inputs.iter().map(|branch| &branch.input).collect(),
            Op::With(with) => smallvec![&with.definition, &with.body],
        }
    }

    pub fn inputs_mut(&mut self) -> SmallVec<[&mut C; 2]> {
        match self {
            Op::Scan(_) | Op::Values(_) | Op::WithRef(_) => SmallVec::new(),
            Op::Filter(filter) => smallvec![&mut filter.input],
            Op::Project(project) => smallvec![&mut project.input],
            Op::Aggregate(aggregate) => smallvec![&mut aggregate.input],
            Op::Limit(limit) => smallvec![&mut limit.input],
            Op::Output(output) => smallvec![&mut output.input],
            Op::Join(join) | Op::DependentJoin(DependentJoin { join, .. }) => {
                smallvec![&mut join.left, &mut join.right]
            }
            Op::Union(union) => union.inputs.iter_mut().map(|branch| &mut branch.input).collect(),
            Op::With(with) => smallvec![&mut with.definition, &mut with.body],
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
        let mut exprs: Vec<&Expr> = self.conjuncts().iter().map(|conjunct| &conjunct.expr).collect();
        match self {
            Op::Values(values) => exprs.extend(values.rows.iter().flatten()),
            Op::Project(project) => exprs.extend(project.items.iter().map(|item| &item.expr)),
            Op::Join(join) => exprs.extend(join.kind.test()),
            Op::DependentJoin(dependent) => {
                exprs.extend(dependent.join.kind.test().into_iter().chain(&dependent.guard))
            }
            Op::Aggregate(aggregate) => {
                exprs.extend(aggregate.keys.iter().map(|key| &key.expr));
                exprs.extend(aggregate.calls.iter().filter_map(|(_, call)| call.argument.as_ref()));
            }
            _ => {}
        }
        exprs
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
            Op::Aggregate(aggregate) => {
                let arguments = aggregate.calls.iter_mut().filter_map(|(_, call)| call.argument.as_mut());
                aggregate.keys.iter_mut().map(|key| &mut key.expr).chain(arguments).collect()
            }
            Op::Union(_) | Op::Limit(_) | Op::With(_) | Op::WithRef(_) | Op::Output(_) => Vec::new(),
        }
    }

    /// The columns that this operator itself reads, from its inputs or from an outer query.
    pub fn reads(&self) -> ColumnSet {
        let mut read = ColumnSet::new();
        self.exprs().into_iter().for_each(|expr| read.insert_all(expr.columns()));
        match self {
            Op::Union(union) => read.extend(union.inputs.iter().flat_map(|branch| &branch.columns)),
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
        if !matches!(self, Op::Project(_) | Op::Aggregate(_) | Op::Union(_) | Op::Output(_)) {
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
