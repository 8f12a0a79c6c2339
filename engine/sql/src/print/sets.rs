//! Set operations and WITH queries.

use planlab_plan::{Column, ColumnSet, Op, Plan, Recursive, With, WithId, WithRef};

use super::block::{Block, Branches, WithQuery};
use super::select::Item;
use super::{Printer, layout};

impl Printer<'_> {
    pub(super) fn set_operation(
        &mut self,
        node: &Plan,
        keyword: &'static str,
        all: bool,
        below: &[ColumnSet],
    ) -> Block {
        let branches = node.op().branches().into_iter().zip(below);
        let blocks = branches
            .map(|(branch, needed)| (self.block(&branch.input, needed), branch.columns.clone()))
            .collect();
        Block {
            union: Some(Branches { keyword, all, blocks }),
            listed: Some(node.props().columns.clone()),
            ..Block::default()
        }
    }

    pub(super) fn with(&mut self, with: &With<Plan>, below: &[ColumnSet]) -> Block {
        let query = match with.definition.op() {
            // One name serves both the rounds and the references in the body.
            Op::Recursive(recursive) => {
                let query = self.recursive_query(&with.definition, recursive);
                self.with_tables.insert(with.id, self.with_tables[&recursive.id].clone());
                query
            }
            _ => {
                let definition = self.block(&with.definition, &below[0]);
                let (name, items) = self.declare(with.id, &with.name, &with.columns);
                let query = layout::parenthesized(&self.select(definition, &items));
                let props = with.definition.props();
                let once = self.materialized(with.is_materialized || props.volatile || props.arbitrary);
                WithQuery { text: format!("{name} AS {once}{query}"), is_recursive: false }
            }
        };
        let mut body = self.block(&with.body, &below[1]);
        body.with.insert(0, query);
        body
    }

    /// Spark has no such word, and computes a query once by itself if it calls `random()`.
    pub(super) fn materialized(&self, is_wanted: bool) -> &'static str {
        if is_wanted && !self.target.is_spark() { "MATERIALIZED " } else { "" }
    }

    pub(super) fn recursive(&mut self, node: &Plan, recursive: &Recursive<Plan>) -> Block {
        let query = self.recursive_query(node, recursive);
        let (table, names) = self.with_tables[&recursive.id].clone();
        let columns =
            recursive.columns.iter().map(|column| (column.clone(), names[column].clone())).collect();
        let alias = self.names.new_alias();
        Block { with: vec![query], ..self.table(self.target.name(&table), alias, columns, true) }
    }

    fn recursive_query(&mut self, node: &Plan, recursive: &Recursive<Plan>) -> WithQuery {
        let (name, items) = self.declare(recursive.id, &recursive.name, &recursive.columns);
        let below = node.op().needed_from_inputs(&ColumnSet::new());
        let mut rounds = self.set_operation(node, "UNION", recursive.all, &below);
        if let Some(union) = rounds.union.as_mut().filter(|_| self.target.is_foreign()) {
            union.blocks.iter_mut().for_each(|(block, _)| block.casts_numbers = true);
        }
        let query = layout::parenthesized(&self.select(rounds, &items));
        WithQuery { text: format!("{name} AS {query}"), is_recursive: true }
    }

    /// Names a WITH query and its columns. Gives that name as SQL, and the query's select list.
    fn declare(&mut self, id: WithId, wanted: &str, columns: &[Column]) -> (String, Vec<Item>) {
        let names = self.names.distinct(columns.iter().map(|column| self.names.with_column(column)));
        let items =
            columns.iter().zip(&names).map(|(column, name)| Item::new(column, name.clone())).collect();
        let name = self.names.new_with_name(wanted);
        let quoted = self.target.name(&name);
        self.with_tables.insert(id, (name, columns.iter().cloned().zip(names).collect()));
        (quoted, items)
    }

    pub(super) fn with_reference(&mut self, reference: &WithRef, node: &Plan) -> Block {
        // A subtree may read a WITH query that is defined above it.
        let known = self.with_tables.get(&reference.id).cloned();
        let (table, names) = known.unwrap_or_else(|| (reference.name.clone(), Default::default()));
        let name = |source: &Column| names.get(source).map_or(source.name(), String::as_str).to_owned();
        let named = reference.columns.iter().map(|read| (read.column.clone(), name(&read.source)));
        self.table(self.target.name(&table), self.names.alias_of(node), named.collect(), false)
    }
}
