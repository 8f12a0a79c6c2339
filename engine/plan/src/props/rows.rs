//! What conditions and projections make of the properties of the rows that pass through them.

use super::Props;
use crate::{Column, ColumnSet, Comparison, Conjunct, Expr, NamedExpr};

impl Props {
    pub(super) fn filtered(mut self, conjuncts: &[Conjunct]) -> Props {
        let mut fixed = ColumnSet::new();
        for term in conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()) {
            self.min_rows = 0;
            let Some((Comparison::Equal, a, b)) = term.as_comparison().filter(|_| !term.is_volatile()) else {
                continue;
            };
            let own = |expr: &Expr| expr.as_column().is_some_and(|column| self.column_set.contains(column));
            let steady = |expr: &Expr| !expr.columns().intersects(&self.column_set);
            if own(a) && own(b) {
                self.equate(term.columns().clone());
            } else if let Some((value, _)) = [(a, b), (b, a)].into_iter().find(|(_, b)| steady(b)) {
                fixed.extend(told_apart_by(value));
            }
        }
        self.reject_nulls(conjuncts);
        if !fixed.is_empty() {
            // A column that has one value does not help to tell rows apart.
            let fixed = self.with_equals(&fixed);
            self.keys.iter_mut().for_each(|key| *key = key.difference(&fixed));
        }
        self
    }

    /// Notes the columns that cannot be NULL in a row that meets the conditions.
    pub(super) fn reject_nulls(&mut self, conjuncts: &[Conjunct]) {
        for term in conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()) {
            let open = term.columns().difference(&self.not_null);
            for column in self.columns.iter().filter(|column| open.contains(column)) {
                if term.rejects_nulls(&ColumnSet::from_iter([column])) {
                    self.not_null.insert(column);
                }
            }
        }
        self.keys.extend(self.nullable_keys.extract_if(.., |key| key.is_subset(&self.not_null)));
    }

    fn equate(&mut self, mut class: ColumnSet) {
        self.equivalences.retain(|other| {
            let overlaps = other.intersects(&class);
            if overlaps {
                class.insert_all(other);
            }
            !overlaps
        });
        self.equivalences.push(class);
    }

    pub(super) fn projected(&self, items: &[NamedExpr]) -> Props {
        let mut props = Props { min_rows: self.min_rows, max_rows: self.max_rows, ..Props::default() };
        for item in items {
            props.add_column(item.column.clone(), item.expr.is_never_null(&self.not_null));
        }
        let copy_among = |sources: &ColumnSet| {
            items.iter().find(|item| told_apart_by(&item.expr).is_some_and(|source| sources.contains(source)))
        };
        let copy_of = |source: &Column| {
            let source = ColumnSet::from_iter([source]);
            Some(&copy_among(&source).or_else(|| copy_among(&self.with_equals(&source)))?.column)
        };
        let renamed = |key: &ColumnSet| self.columns_in(key).map(copy_of).collect();
        props.keys = self.keys.iter().filter_map(renamed).collect();
        props.nullable_keys = self.nullable_keys.iter().filter_map(renamed).collect();
        let copies = |class: &ColumnSet| -> ColumnSet {
            let copied =
                |item: &&NamedExpr| item.expr.as_column().is_some_and(|source| class.contains(source));
            items.iter().filter(copied).map(|item| &item.column).collect()
        };
        props.equivalences = self.equivalences.iter().map(copies).filter(|class| class.len() > 1).collect();
        props
    }
}

/// The column whose different values all give different values of `expr`: itself, or one that is only widened.
pub(super) fn told_apart_by(expr: &Expr) -> Option<&Column> {
    expr.unwidened().as_column()
}
