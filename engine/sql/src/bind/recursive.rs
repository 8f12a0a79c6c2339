//! A WITH query that reads itself.

use planlab_plan::{Column, Error, Expr, Op, OutputColumn, Recursive, Result, Span, Type, WithId};

use super::query::{WithTable, rename};
use super::round_types::widen;
use super::sets::{Branch, check_width, value_of};
use super::{Binder, Request, Rows};
use crate::syntax::{Body, Combination, QueryExpr, WithQuery};

impl Binder<'_> {
    /// The last part of its UNION is the step, and the parts before it are the first round.
    pub(super) fn recursive(&mut self, with: &WithQuery, unique_name: &str) -> Result<Rows> {
        let place = self.with_tables.len();
        self.with_tables.push(WithTable {
            id: self.ids.with_id(),
            written_name: with.alias.name.text.clone(),
            unique_name: unique_name.to_owned(),
            columns: Vec::new(),
            order: Vec::new(),
            is_readable: false,
        });
        let query = without_parentheses(&with.query);
        let rows = match &query.body {
            Body::Combined(union @ Combination { kind: None, by_name: false, .. }) => {
                if let Some(span) = query
                    .order
                    .as_ref()
                    .map(|order| order.span)
                    .or(query.limit.as_ref().map(|limit| limit.span))
                {
                    let message = "a recursive query cannot have ORDER BY or LIMIT; put them in the query that reads it";
                    return Err(Error::binding(message).at(span));
                }
                self.under_with(query, |this| this.rounds(with, union, place))?
            }
            _ => self.query(query, Request::input(&with.alias.column_names()))?,
        };
        self.with_tables.truncate(place);
        Ok(rows)
    }

    /// `place` is that of the query's own name among the WITH queries in reach.
    fn rounds(&mut self, with: &WithQuery, union: &Combination, place: usize) -> Result<Rows> {
        let (first, last) = union.inputs.split_at(union.inputs.len() - 1);
        let mut first = self.branches(first)?;
        let anchor = match first.len() {
            1 => first.remove(0),
            _ => (self.combine(union, first, &[])?, union.span),
        };
        let mut types: Vec<Type> = anchor.0.columns.iter().map(|named| named.column.ty()).collect();
        let (columns, step) = loop {
            let columns = self.round_columns(with, &anchor.0, &types, place)?;
            let step = self.branches(last)?.remove(0);
            check_width("query of the UNION", step.0.columns.len(), types.len(), step.1)?;
            if !widen(&mut types, &anchor.0, &step.0) {
                break (columns, step);
            }
        };
        let WithTable { id, unique_name: name, .. } = self.with_tables[place].clone();
        // The name may turn out to be that of an inner WITH query.
        if !reads(&step, id) {
            return self.combine(union, vec![anchor, step], &with.alias.column_names());
        }
        for (index, named) in columns.iter().enumerate() {
            check_type(named, &value_of(&step.0, index), step.1)?;
        }
        let own: Vec<Column> = columns.iter().map(|named| named.column.clone()).collect();
        let (anchor, step) =
            (self.converted(anchor.0, &own, anchor.1)?, self.converted(step.0, &own, step.1)?);
        let recursive = Recursive { id, name, anchor, step, columns: own, all: union.all };
        Ok(Rows { plan: self.node(recursive, union.span)?, columns, order: Vec::new() })
    }

    /// Makes the columns of a round, and lets the step read them.
    fn round_columns(
        &mut self,
        with: &WithQuery,
        anchor: &Rows,
        types: &[Type],
        place: usize,
    ) -> Result<Vec<OutputColumn>> {
        let mut labels = with.alias.column_names().into_iter();
        let typed = anchor.columns.iter().zip(types);
        let mut columns: Vec<_> =
            typed.map(|(named, ty)| self.combined_column(named, labels.next(), *ty)).collect();
        rename(columns.iter_mut().map(|named| &mut named.name).collect(), &with.alias)?;
        let table = &mut self.with_tables[place];
        (table.columns, table.is_readable) = (columns.clone(), true);
        Ok(columns)
    }
}

fn without_parentheses(mut query: &QueryExpr) -> &QueryExpr {
    while let (Body::Parenthesized(inner), true) = (&query.body, query.has_only_a_body()) {
        query = inner;
    }
    query
}

fn reads((step, _): &Branch, id: WithId) -> bool {
    step.plan.nodes().any(|node| matches!(node.op(), Op::WithRef(reference) if reference.id == id))
}

/// The step's values are converted to the column's type, but a fraction is never rounded to an integer.
fn check_type(named: &OutputColumn, later: &Expr, span: Span) -> Result<()> {
    let ty = named.column.ty();
    let common = Expr::common_type(&[Expr::column(&named.column), later.clone()], "mixed with");
    if common.is_ok_and(|common| !(ty.is_integer() && (common.is_float() || common.scale() > 0))) {
        return Ok(());
    }
    let message = format!(
        "{} is {ty} in the first part of the recursive query, but {} in this one; add a CAST to the first",
        named.name,
        later.ty()
    );
    Err(Error::binding(message).at(span))
}
