//! GROUP BY, aggregates and DISTINCT.

use planlab_plan::{Aggregate, Column, ColumnSet, Expr, NamedExpr, Plan};

use super::block::{Block, Grouping};
use super::expr::{Definition, Shape};
use super::select::Item;
use super::{Printer, typing};
use crate::words::identifier;

/// The keys and arguments that a derived table has computed, each with how it is written now.
type Computed<'a> = Vec<(&'a Expr, Definition)>;

impl Printer {
    pub(super) fn aggregate(&mut self, mut block: Block, aggregate: &Aggregate<Plan>) -> Block {
        let Aggregate { keys, calls, .. } = aggregate;
        let is_distinct = calls.is_empty() && !keys.is_empty() && keys.iter().all(NamedExpr::is_pass_through);
        if is_distinct && block.ends_with_list() {
            return Block {
                distinct: true,
                listed: Some(keys.iter().map(|key| key.column.clone()).collect()),
                ..block
            };
        }
        if !block.is_open() || block.grouping.is_some() {
            block = self.derive(block);
        }
        let own = &aggregate.input.props().column_set;
        let (block, computed) = self.compute_first(block, &self.misread_in_place(aggregate, own), own);
        let grouping = Some(self.grouping(aggregate, &computed));
        Block { grouping, alias: None, star: None, shielded: ColumnSet::new(), ..block }
    }

    /// A constant key would be read as a position, and an aggregate of outer columns as the outer query's.
    /// A key is also written again in the select list. `own` are the columns of the aggregate's input.
    fn misread_in_place<'a>(&self, aggregate: &'a Aggregate<Plan>, own: &ColumnSet) -> Vec<&'a Expr> {
        let is_foreign = |expr: &Expr| !expr.columns().intersects(own);
        let keys = aggregate.keys.iter().map(|key| &key.expr);
        let arguments = aggregate.calls.iter().flat_map(|(_, call)| call.exprs());
        keys.filter(|key| is_foreign(key) || self.is_single_use(key))
            .chain(arguments.filter(|value| is_foreign(value) && !value.columns().is_empty()))
            .collect()
    }

    fn compute_first<'a>(
        &mut self,
        block: Block,
        values: &[&'a Expr],
        own: &ColumnSet,
    ) -> (Block, Computed<'a>) {
        if values.is_empty() {
            return (block, Vec::new());
        }
        // A column of the block becomes one of the derived table by itself.
        let is_kept = |value: &Expr| value.as_column().is_some_and(|column| own.contains(column));
        let values: Vec<&Expr> = values.iter().copied().filter(|value| !is_kept(value)).collect();
        // A subquery that one of the values reads is written there, and so is not selected as well.
        let is_spent = |column: &Column| {
            self.is_single_use(&Expr::column(column))
                && values.iter().any(|value| value.columns().contains(column))
        };
        let mut items = self.natural_items(&block);
        items.retain(|item| !item.value.as_column().is_some_and(is_spent));
        let mut computed = Vec::new();
        for value in values {
            let name = self.names.new_column("computed");
            items.push(Item { value: as_operation(value), name: Some(name.clone()) });
            let text = identifier(&name);
            computed
                .push((value, Definition { text, shape: Shape::Reference(name), ..Definition::default() }));
        }
        (self.derive_with(block, items, ""), computed)
    }

    fn grouping(&mut self, aggregate: &Aggregate<Plan>, computed: &Computed) -> Grouping {
        // By address, because two equal volatile keys are two values.
        let definition =
            |this: &Self, expr: &Expr| match computed.iter().find(|(early, _)| std::ptr::eq(*early, expr)) {
                Some((_, definition)) => definition.clone(),
                None => this.definition_of(expr),
            };
        let mut grouping = Grouping { keys: Vec::new(), having: Vec::new(), aggregates: ColumnSet::new() };
        for key in &aggregate.keys {
            let definition = definition(self, &key.expr);
            grouping.keys.push(definition.text.clone());
            if !key.is_pass_through() {
                self.define(&key.column, definition);
            }
        }
        for (column, call) in &aggregate.calls {
            let is_single_use = call.exprs().any(|value| definition(self, value).is_single_use);
            let text = call.render(|value| definition(self, value).text);
            self.define(column, Definition { text, is_single_use, ..Definition::default() });
            grouping.aggregates.insert(column);
        }
        grouping
    }
}

/// An outer column is selected through a cast that changes nothing, so that it keeps its meaning outside.
fn as_operation(value: &Expr) -> Expr {
    if value.as_column().is_some() { typing::cast(value.clone(), value.ty()) } else { value.clone() }
}
