//! The columns that some expressions read, with what is guessed of each.

use std::rc::Rc;

use planlab_plan::{Column, Expr, NodeId};

use super::domain::Domain;
use super::range::bare;

/// A column that is not here belongs to an outer query, and counts as a constant whose value is not known.
#[derive(Default)]
pub(super) struct Scope(Vec<(Column, Rc<Domain>)>);

impl Scope {
    pub fn gather(exprs: &[&Expr], find: &mut dyn FnMut(&Column) -> Option<Rc<Domain>>) -> Scope {
        let mut scope = Scope::default();
        for column in exprs.iter().flat_map(|expr| expr.parts()).filter_map(Expr::as_column) {
            if scope.get(column).is_none() {
                scope.0.extend(find(column).map(|domain| (column.clone(), domain)));
            }
        }
        scope
    }

    pub fn get(&self, column: &Column) -> Option<&Rc<Domain>> {
        self.0.iter().find(|(own, _)| own == column).map(|(_, domain)| domain)
    }

    /// If `expr` is no more than a column.
    pub fn of(&self, expr: &Expr) -> Option<&Rc<Domain>> {
        self.get(bare(expr).as_column()?)
    }

    pub fn columns(&self) -> impl Iterator<Item = (&Column, &Rc<Domain>)> {
        self.0.iter().map(|(column, domain)| (column, domain))
    }

    pub fn read_by<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = (&'a Column, &'a Rc<Domain>)> {
        self.columns().filter(|(column, _)| expr.columns().contains(column))
    }

    /// The column that alone decides the value of `expr`.
    pub fn only_column<'a>(&'a self, expr: &'a Expr) -> Option<(&'a Column, &'a Rc<Domain>)> {
        self.read_by(expr).next().filter(|_| expr.columns().len() == 1 && !expr.is_volatile())
    }

    /// The scan whose sample has all that `expr` reads.
    pub fn sampled_source(&self, expr: &Expr) -> Option<NodeId> {
        let source = self.read_by(expr).next()?.1.source;
        let sampled =
            self.read_by(expr).filter(|(_, domain)| domain.source == source && domain.sample.is_some());
        (sampled.count() == expr.columns().len() && !expr.is_volatile()).then_some(source)
    }
}

/// Gathers the items that have the same key, in the order of their first. One without a key stays alone.
pub(super) fn grouped<'a, K: PartialEq>(
    items: &[&'a Expr],
    key: impl Fn(&'a Expr) -> Option<K>,
) -> Vec<(Option<K>, Vec<&'a Expr>)> {
    let mut groups: Vec<(Option<K>, Vec<&Expr>)> = Vec::new();
    for item in items {
        let key = key(item);
        match groups.iter_mut().find(|(own, _)| key.is_some() && *own == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}
