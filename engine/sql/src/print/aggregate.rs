//! GROUP BY, grouping sets, aggregates and DISTINCT.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use planlab_plan::{
    Aggregate, AggregateCall, Column, ColumnSet, Expr, GroupingMask, GroupingSets, NamedExpr, Plan,
    comma_separated,
};

use super::block::{Block, Grouping};
use super::expr::{Definition, Shape};
use super::select::Item;
use super::{Printer, typing};

/// The keys and arguments that a derived table has computed, each with how it is written now.
type Computed<'a> = Vec<(&'a Expr, Definition)>;

impl Printer<'_> {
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
        let own = &aggregate.input.props().column_set;
        block = self.ungrouped(block);
        // A key is written again in the select list.
        let early =
            keys.iter().map(|key| &key.expr).filter(|key| is_foreign(key, own) || self.is_single_use(key));
        let early: Vec<&Expr> = early.chain(self.foreign_arguments(calls, own)).collect();
        let must_derive = !early.is_empty();
        // A column of the block becomes one of the derived table by itself.
        let early: Vec<&Expr> = early.into_iter().filter(|value| !is_own_column(value, own)).collect();
        let (block, computed) =
            if must_derive { self.compute_first(block, &early) } else { (block, Vec::new()) };
        let aggregates = self.define_calls(calls, &computed);
        let keys = keys.iter().map(|key| self.define_key(key, &computed)).collect();
        grouped(block, Grouping { keys, aggregates, ..Grouping::default() })
    }

    pub(super) fn grouping_sets(&mut self, block: Block, grouping: &GroupingSets<Plan>) -> Block {
        let GroupingSets { keys, sets, calls, masks, input } = grouping;
        let own = &input.props().column_set;
        let block = self.ungrouped(block);
        // SQL tells keys apart by their text, so each must be a column of its own.
        let mut taken = HashSet::new();
        let (passed, named): (Vec<_>, Vec<_>) = keys.iter().partition(|key| key.is_pass_through());
        let repeats =
            passed.into_iter().chain(named).filter(|key| !taken.insert(self.definition_of(&key.expr).text));
        let repeats: ColumnSet = repeats.map(|key| &key.column).collect();
        let is_repeat = |key: &NamedExpr| repeats.contains(&key.column);
        let early = keys.iter().filter(|key| !is_own_column(&key.expr, own) || is_repeat(key));
        let early: Vec<&Expr> =
            early.map(|key| &key.expr).chain(self.foreign_arguments(calls, own)).collect();
        let must_derive = !early.is_empty() || keys.iter().any(|key| self.is_single_use(&key.expr));
        let (block, computed) =
            if must_derive { self.compute_first(block, &early) } else { (block, Vec::new()) };
        let mut aggregates = self.define_calls(calls, &computed);

        let mut texts = HashMap::new();
        for key in keys {
            if sets.iter().any(|set| set.contains(&key.column)) {
                texts.insert(&key.column, self.define_key(key, &computed));
            } else {
                self.define(&key.column, self.definition_of(&Expr::null(key.column.ty())));
            }
        }
        for mask in masks {
            let text = mask_text(mask, &texts, self.target.is_foreign());
            self.define(&mask.column, Definition { text, ..Definition::default() });
            aggregates.insert(&mask.column);
        }
        let set = |set: &Vec<Column>| format!("({})", comma_separated(set.iter().map(|key| &texts[key])));
        let keys = vec![format!("GROUPING SETS ({})", comma_separated(sets.iter().map(set)))];
        grouped(block, Grouping { keys, aggregates, pads: true, having: Vec::new() })
    }

    /// An aggregate of outer columns would be read as the outer query's. Spark takes none among others either.
    fn foreign_arguments<'a>(&self, calls: &'a [(Column, AggregateCall)], own: &ColumnSet) -> Vec<&'a Expr> {
        let values =
            calls.iter().flat_map(|(_, call)| call.exprs()).filter(|value| !value.columns().is_subset(own));
        values.filter(|value| is_foreign(value, own) || self.target.is_spark()).collect()
    }

    fn ungrouped(&mut self, block: Block) -> Block {
        if block.takes_conditions() && block.grouping.is_none() { block } else { self.derive(block) }
    }

    fn compute_first<'a>(&mut self, block: Block, values: &[&'a Expr]) -> (Block, Computed<'a>) {
        // A subquery that one of the values reads is written there, and so is not selected as well.
        let is_spent = |column: &Column| {
            self.is_single_use(&Expr::column(column))
                && values.iter().any(|value| value.columns().contains(column))
        };
        let mut items = self.natural_items(&block);
        items.retain(|item| !item.value.as_column().is_some_and(is_spent));
        let mut computed = Vec::new();
        for &value in values {
            let name = self.names.new_column("computed");
            items.push(Item { value: as_operation(value), name: Some(name.clone()) });
            let text = self.target.name(&name);
            computed
                .push((value, Definition { text, shape: Shape::Reference(name), ..Definition::default() }));
        }
        (self.derive_with(block, items, ""), computed)
    }

    /// By address, because two equal volatile keys are two values.
    fn computed_definition(&self, value: &Expr, computed: &Computed) -> Definition {
        let early = computed.iter().find(|(early, _)| std::ptr::eq(*early, value));
        early.map_or_else(|| self.definition_of(value), |(_, definition)| definition.clone())
    }

    /// Gives the key's text.
    fn define_key(&mut self, key: &NamedExpr, computed: &Computed) -> String {
        let definition = self.computed_definition(&key.expr, computed);
        let text = definition.text.clone();
        if !key.is_pass_through() || computed.iter().any(|(early, _)| std::ptr::eq(*early, &key.expr)) {
            self.define(&key.column, definition);
        }
        text
    }

    fn define_calls(&mut self, calls: &[(Column, AggregateCall)], computed: &Computed) -> ColumnSet {
        for (column, call) in calls {
            let is_single_use = Cell::new(false);
            let text = self.aggregate_call(call, "", &|value| {
                // With DISTINCT, an ordering value must be spelled as the argument that it equals.
                let original = call.exprs().find(|own| *own == value).unwrap_or(value);
                let definition = self.computed_definition(original, computed);
                is_single_use.set(is_single_use.get() || definition.is_single_use);
                definition.text
            });
            let is_single_use = is_single_use.get();
            self.define(column, Definition { text, is_single_use, ..Definition::default() });
        }
        calls.iter().map(|(column, _)| column).collect()
    }

    /// `over` is empty, or the OVER clause after a space.
    pub(super) fn aggregate_call(
        &self,
        call: &AggregateCall,
        over: &str,
        spell: &dyn Fn(&Expr) -> String,
    ) -> String {
        let call = &self.target.shielded(call);
        let own = || super::calls::aggregate(call, without_constant_order(call).render(spell) + over);
        self.target.aggregate(call, over, spell).unwrap_or_else(own)
    }
}

fn grouped(block: Block, grouping: Grouping) -> Block {
    Block { grouping: Some(grouping), alias: None, star: None, shielded: ColumnSet::new(), ..block }
}

/// A constant key would be read as a position. `own` are the columns of the aggregate's input.
fn is_foreign(value: &Expr, own: &ColumnSet) -> bool {
    !value.columns().intersects(own)
}

fn is_own_column(value: &Expr, own: &ColumnSet) -> bool {
    value.as_column().is_some_and(|column| own.contains(column))
}

/// DuckDB refuses to order a call by a constant.
fn without_constant_order(call: &AggregateCall) -> AggregateCall {
    let mut call = call.clone();
    call.order.retain(|key| !key.expr.is_constant());
    call
}

/// `texts` has the keys that are in some set. GROUPING takes no others, and their bits are always set.
/// Spark's takes one key, and PostgreSQL's gives an INTEGER, so for them it is written `bit_by_bit`.
fn mask_text(mask: &GroupingMask, texts: &HashMap<&Column, String>, bit_by_bit: bool) -> String {
    let keys = mask.keys.iter().map(|key| texts.get(key)).collect::<Option<Vec<_>>>();
    if let Some(keys) = keys.filter(|_| !bit_by_bit) {
        return format!("GROUPING({})", comma_separated(keys));
    }
    let bit = |(place, key): (usize, &Column)| match texts.get(key) {
        Some(text) => format!("GROUPING({text}) * {}", 1_u64 << place),
        None => (1_u64 << place).to_string(),
    };
    format!("CAST({} AS BIGINT)", mask.keys.iter().rev().enumerate().map(bit).collect::<Vec<_>>().join(" + "))
}

/// An outer column is selected through a cast that changes nothing, so that it keeps its meaning outside.
fn as_operation(value: &Expr) -> Expr {
    if value.as_column().is_some() { typing::cast(value.clone(), value.ty()) } else { value.clone() }
}
