//! What is certain of an operator's rows, whatever the data. Rewrites rest on this, never on estimates.

mod effects;
mod joins;
mod operators;
mod rows;

use joins::of_join;
use operators::*;

use crate::{Column, ColumnSet, Contents, Op};

pub trait HasProps {
    fn props(&self) -> &Props;
}

#[derive(Clone, Debug, Default)]
pub struct Props {
    pub columns: Vec<Column>,
    pub column_set: ColumnSet,
    /// The columns of enclosing queries that the subtree reads.
    pub outer: ColumnSet,
    pub not_null: ColumnSet,
    /// Sets of columns on which no two rows agree, counting NULLs as equal.
    pub keys: Vec<ColumnSet>,
    /// Sets of columns on which no two rows agree unless they have a NULL there, as after UNIQUE or padding.
    pub nullable_keys: Vec<ColumnSet>,
    /// Disjoint classes of columns that are equal, and not NULL, in every row.
    pub equivalences: Vec<ColumnSet>,
    pub min_rows: u64,
    pub max_rows: Option<u64>,
    /// Whether two runs of the subtree may differ because of a volatile function.
    pub volatile: bool,
    /// Whether ordinary values can make the subtree fail.
    pub can_fail: bool,
    /// Whether SQL leaves some of its rows open, as a LIMIT does among ties. Two copies may then differ.
    pub arbitrary: bool,
    /// What the expressions of this operator alone hold.
    pub contents: Contents,
}

impl Props {
    pub fn of<C: HasProps>(op: &Op<C>) -> Props {
        let mut props = match op {
            Op::Scan(scan) => of_scan(scan),
            Op::Values(values) => of_values(values),
            Op::Filter(filter) => filter.input.props().clone().filtered(&filter.conjuncts),
            Op::Project(project) => project.input.props().projected(&project.items),
            Op::Join(join) => of_join(join, false, true),
            Op::DependentJoin(dependent) => of_join(&dependent.join, true, dependent.guard.is_none()),
            Op::Aggregate(aggregate) => of_aggregate(aggregate),
            Op::GroupingSets(grouping) => of_grouping_sets(grouping),
            Op::Window(window) => of_window(window),
            Op::Series(series) => of_series(series),
            Op::Unnest(unnest) => of_unnest(unnest),
            Op::Union(union) => of_union(union),
            Op::SetOperation(set) => of_set_operation(set),
            Op::Recursive(recursive) => of_recursive(recursive),
            Op::Limit(limit) => of_limit(limit),
            Op::Sort(sort) => sort.input.props().clone(),
            Op::Exchange(exchange) => of_exchange(exchange),
            Op::With(with) => with.body.props().clone(),
            Op::WithRef(reference) => Props::with_columns(reference.columns.iter().map(|c| c.column.clone())),
            Op::Output(output) => output.input.props().clone(),
        };
        if props.keys.iter().any(ColumnSet::is_empty) {
            props.max_rows = Some(props.max_rows.unwrap_or(1).min(1));
        }
        props.add_effects(op);
        props
    }

    /// Whether no two rows agree on all of `columns`.
    pub fn is_unique_on(&self, columns: &ColumnSet) -> bool {
        self.has_at_most_one_row() || self.covers(&self.keys, columns)
    }

    /// The same, for the rows that have no NULL in `columns`.
    pub fn is_unique_without_nulls(&self, columns: &ColumnSet) -> bool {
        self.is_unique_on(columns) || self.covers(&self.nullable_keys, columns)
    }

    pub fn has_at_most_one_row(&self) -> bool {
        self.max_rows.is_some_and(|rows| rows <= 1)
    }

    pub fn has_exactly_one_row(&self) -> bool {
        self.min_rows == 1 && self.has_at_most_one_row()
    }

    /// The members of `set` that are columns here, in order.
    pub fn columns_in<'a>(&'a self, set: &'a ColumnSet) -> impl Iterator<Item = &'a Column> {
        self.columns.iter().filter(|column| set.contains(column))
    }

    /// `columns`, and those that equal one of them in every row.
    pub fn with_equals(&self, columns: &ColumnSet) -> ColumnSet {
        let classes = self.equivalences.iter().filter(|class| class.intersects(columns));
        classes.fold(columns.clone(), |all, class| all.union(class))
    }

    fn covers(&self, keys: &[ColumnSet], columns: &ColumnSet) -> bool {
        !keys.is_empty() && {
            let implied = self.with_equals(columns);
            keys.iter().any(|key| key.is_subset(&implied))
        }
    }

    fn with_columns(columns: impl IntoIterator<Item = Column>) -> Props {
        let mut props = Props::default();
        columns.into_iter().for_each(|column| props.add_column(column, false));
        props
    }

    fn add_column(&mut self, column: Column, not_null: bool) {
        self.column_set.insert(&column);
        if not_null {
            self.not_null.insert(&column);
        }
        self.columns.push(column);
    }
}
