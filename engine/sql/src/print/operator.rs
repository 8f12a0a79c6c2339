//! What each operator but joins and aggregates adds to a block.

use planlab_plan::{
    Column, ColumnSet, Conjunct, Expr, Limit, Op, Output, Plan, Project, Scan, Union, Values, With, WithRef,
    comma_separated,
};

use super::block::{Block, Branches, From};
use super::expr::Term;
use super::select::Item;
use super::{Printer, layout};
use crate::words::{identifier, table_identifier};

impl Printer {
    /// `needed` holds the columns of `plan` that the operators above it read.
    pub(super) fn block(&mut self, plan: &Plan, needed: &ColumnSet) -> Block {
        let below = plan.op().needed_from_inputs(needed);
        let mut block = match plan.op() {
            Op::Scan(scan) => self.scan(scan, plan),
            Op::Values(values) => self.values(values),
            Op::WithRef(reference) => self.with_reference(reference, plan),
            Op::Join(join) => self.join(join, None, needed, &below),
            Op::DependentJoin(dependent) => {
                self.join(&dependent.join, dependent.guard.as_ref(), needed, &below)
            }
            Op::Union(union) => self.union_block(union, &below),
            Op::With(with) => self.with(with, &below),
            op => {
                let input = self.block(op.inputs()[0], &below[0]);
                self.apply(op, input)
            }
        };
        block.needed = plan.props().columns_in(needed).cloned().collect();
        let is_repeated = |column: &Column| {
            self.names.uses(column) > 1 && self.definitions.get(column).is_some_and(|own| own.is_single_use)
        };
        if block.is_open() && block.needed.iter().any(is_repeated) { self.derive(block) } else { block }
    }

    fn apply(&mut self, op: &Op<Plan>, input: Block) -> Block {
        match op {
            Op::Filter(filter) => self.filter(input, &filter.conjuncts),
            Op::Project(project) => self.project(input, project),
            Op::Aggregate(aggregate) => self.aggregate(input, aggregate),
            Op::Limit(limit) => self.limit(input, limit),
            _ => input,
        }
    }

    pub(super) fn output(&mut self, output: &Output<Plan>, needed: &ColumnSet) -> String {
        let mut block = self.block(&output.input, needed);
        if !output.order.is_empty() && output.order != block.order {
            if block.limit.is_some() {
                block = self.derive(block);
            }
            block.order.clone_from(&output.order);
        }
        let name = |name: &str| if name.is_empty() { "column".to_owned() } else { name.to_owned() };
        let items: Vec<Item> =
            output.columns.iter().map(|named| Item::new(&named.column, name(&named.name))).collect();
        self.select(block, &items)
    }

    /// A block that reads one named table, whose columns are there under these names.
    fn table(
        &mut self,
        table: String,
        alias: String,
        columns: Vec<(Column, String)>,
        is_whole: bool,
    ) -> Block {
        columns.iter().for_each(|(column, name)| self.refer(column, &alias, name));
        let quoted = identifier(&alias);
        let from = From::Table(if table == quoted { table } else { format!("{table} AS {quoted}") });
        Block { from: Some(from), alias: Some(alias), star: is_whole.then_some(columns), ..Block::default() }
    }

    fn scan(&mut self, scan: &Scan, node: &Plan) -> Block {
        let named = scan
            .columns
            .iter()
            .map(|read| (read.column.clone(), scan.table.columns[read.index].name.clone()));
        let is_whole = scan.columns.iter().map(|read| read.index).eq(0..scan.table.columns.len());
        let table = self.table(
            table_identifier(&scan.table.name),
            self.names.alias_of(node),
            named.collect(),
            is_whole,
        );
        Block { filter: self.terms(&scan.filter), ..table }
    }

    fn with_reference(&mut self, reference: &WithRef, node: &Plan) -> Block {
        let (table, names) = self.with_tables.get(&reference.id).cloned().unwrap_or_default();
        let name = |source| names.get(source).cloned().unwrap_or_default();
        let named = reference.columns.iter().map(|read| (read.column.clone(), name(&read.source)));
        self.table(identifier(&table), self.names.alias_of(node), named.collect(), false)
    }

    fn values(&mut self, values: &Values) -> Block {
        match values.rows.as_slice() {
            [] => {
                for column in &values.columns {
                    self.define(column, self.definition_of(&Expr::null(column.ty())));
                }
                let filter = vec![Term::simple("FALSE".to_owned())];
                Block { filter, listed: Some(values.columns.clone()), ..Block::default() }
            }
            [only] if only.is_empty() => Block::default(),
            rows => {
                let cells = |row: &Vec<Expr>| comma_separated(row.iter().map(|cell| self.text(cell)));
                let row = |row: &Vec<Expr>| {
                    if row.is_empty() { "(1)".to_owned() } else { format!("({})", cells(row)) }
                };
                let rows = layout::parenthesized(&layout::listed(
                    "VALUES",
                    &rows.iter().map(row).collect::<Vec<_>>(),
                ));
                let names = self.names.distinct(values.columns.iter().map(Column::name));
                let list = comma_separated(names.iter().map(|name| identifier(name)));
                let (alias, columns) =
                    (self.names.new_alias(), values.columns.iter().cloned().zip(names).collect());
                let mut block = self.table(rows, alias, columns, !list.is_empty());
                if let Some(From::Table(table)) = block.from.as_mut().filter(|_| !list.is_empty()) {
                    *table += &format!(" ({list})");
                }
                block
            }
        }
    }

    pub(super) fn filter(&mut self, mut block: Block, conjuncts: &[Conjunct]) -> Block {
        // A subquery in WHERE runs for every row, also for those that an earlier condition is there to stop.
        if !block.is_open()
            || conjuncts.iter().any(|conjunct| conjunct.expr.columns().intersects(&block.shielded))
        {
            block = self.derive(block);
        }
        let terms = self.terms(conjuncts);
        block.conditions().extend(terms);
        block
    }

    fn project(&mut self, mut block: Block, project: &Project<Plan>) -> Block {
        let only_narrows = project.items.iter().all(|item| item.is_pass_through());
        if !only_narrows || block.distinct || block.union.is_some() {
            block = self.opened(block);
        }
        for item in project.items.iter().filter(|item| !item.is_pass_through()) {
            if let Some(grouping) =
                block.grouping.as_mut().filter(|own| item.expr.columns().intersects(&own.aggregates))
            {
                grouping.aggregates.insert(&item.column);
            }
            self.define(&item.column, self.definition_of(&item.expr));
        }
        Block { listed: Some(project.items.iter().map(|item| item.column.clone()).collect()), ..block }
    }

    fn limit(&mut self, block: Block, limit: &Limit<Plan>) -> Block {
        let block = if block.limit.is_some() { self.derive(block) } else { block };
        Block { order: limit.order.clone(), limit: Some((limit.offset, limit.fetch)), ..block }
    }

    fn union_block(&mut self, union: &Union<Plan>, below: &[ColumnSet]) -> Block {
        let inputs = union.inputs.iter().zip(below);
        let blocks =
            inputs.map(|(input, needed)| (self.block(&input.input, needed), input.columns.clone())).collect();
        Block {
            union: Some(Branches { all: union.all, blocks }),
            listed: Some(union.columns.clone()),
            ..Block::default()
        }
    }

    fn with(&mut self, with: &With<Plan>, below: &[ColumnSet]) -> Block {
        let definition = self.block(&with.definition, &below[0]);
        let names = self.names.distinct(with.columns.iter().map(|column| self.names.with_column(column)));
        let items: Vec<Item> =
            with.columns.iter().zip(&names).map(|(column, name)| Item::new(column, name.clone())).collect();
        let query = layout::parenthesized(&self.select(definition, &items));
        let name = self.names.new_with_name(&with.name);
        let once = if with.definition.props().volatile { "MATERIALIZED " } else { "" };
        let text = format!("{} AS {once}{query}", identifier(&name));
        self.with_tables.insert(with.id, (name, with.columns.iter().cloned().zip(names).collect()));
        let mut body = self.block(&with.body, &below[1]);
        body.with.insert(0, text);
        body
    }
}
