//! The walk over the plan, and what the simple operators add to a block.

use planlab_plan::{
    Column, ColumnSet, Conjunct, Expr, ExprKind, Limit, Op, Output, Plan, Project, Scan, Series, SortKey,
    Type, Value, Values, comma_separated,
};

use super::block::{Block, From};
use super::dialects::Call;
use super::expr::Term;
use super::join::joined;
use super::select::Item;
use super::{Printer, layout};

impl Printer<'_> {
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
            Op::Union(union) => self.set_operation(plan, "UNION", union.all, &below),
            Op::SetOperation(set) => self.set_operation(plan, set.kind.keyword(), set.all, &below),
            Op::Recursive(recursive) => self.recursive(plan, recursive),
            Op::With(with) => self.with(with, &below),
            op => {
                let input = self.block(op.inputs()[0], &below[0]);
                self.apply(op, input)
            }
        };
        block.needed = plan.props().columns_in(needed).cloned().collect();
        block.columns.clone_from(&plan.props().column_set);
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
            Op::GroupingSets(grouping) => self.grouping_sets(input, grouping),
            Op::Window(window) => self.window(input, window, &op.reads()),
            Op::Series(series) => self.series(input, series),
            Op::Unnest(unnest) => self.unnest(input, unnest),
            Op::Limit(limit) => self.limit(input, limit),
            _ => input,
        }
    }

    pub(super) fn output(&mut self, output: &Output<Plan>, needed: &ColumnSet) -> String {
        let mut block = self.block(&output.input, needed);
        if !output.order.is_empty() && output.order != block.order {
            block = self.sortable(block, &output.order);
            block.order.clone_from(&output.order);
        }
        let name = |name: &str| if name.is_empty() { "column".to_owned() } else { name.to_owned() };
        let items: Vec<Item> =
            output.columns.iter().map(|named| Item::new(&named.column, name(&named.name))).collect();
        self.select(block, &items)
    }

    /// A block that reads one named table, whose columns are there under these names.
    pub(super) fn table(
        &mut self,
        table: String,
        alias: String,
        columns: Vec<(Column, String)>,
        is_whole: bool,
    ) -> Block {
        columns.iter().for_each(|(column, name)| self.refer(column, &alias, name));
        let quoted = self.target.name(&alias);
        let from = From::Table(if table == quoted { table } else { format!("{table} AS {quoted}") });
        Block { from: Some(from), alias: Some(alias), star: is_whole.then_some(columns), ..Block::default() }
    }

    fn scan(&mut self, scan: &Scan, node: &Plan) -> Block {
        let named = scan
            .columns
            .iter()
            .map(|read| (read.column.clone(), scan.table.columns[read.index].name.clone()));
        let is_whole = scan.columns.iter().map(|read| read.index).eq(0..scan.table.columns.len());
        let source = match &scan.table.reflection {
            // No other database has it, and no query here can name it.
            Some(reflected) => {
                layout::parenthesized(&format!("/* stored as a reflection */\n{}", reflected.sql))
            }
            None => self.target.table_name(&scan.table.name),
        };
        let table = self.table(source, self.names.alias_of(node), named.collect(), is_whole);
        Block { filter: self.terms(&scan.filter), ..table }
    }

    /// The bounds may read the tables before it in FROM.
    fn series(&mut self, input: Block, series: &Series<Plan>) -> Block {
        let input = (!input.is_one_bare_row()).then(|| self.as_table(input));
        let bound = |bound: &Expr| match bound.as_literal() {
            Some(Value::Integer(number)) => number.to_string(),
            _ => self.text(bound),
        };
        let bounds = [&series.start, &series.stop, &series.step].map(Expr::clone);
        let call = self
            .table_function("Series", "generate_series", &bounds, input.is_some())
            .unwrap_or_else(|| format!("generate_series({})", comma_separated(bounds.iter().map(bound))));
        let values = self.table_with_column_list(call, std::slice::from_ref(&series.column));
        match input {
            Some(input) => joined(input, "JOIN", values, Vec::new()),
            None => values,
        }
    }

    /// Its call in FROM, if the target has its own way to write that.
    pub(super) fn table_function(
        &self,
        key: &str,
        shown: &str,
        args: &[Expr],
        is_lateral: bool,
    ) -> Option<String> {
        let spell = |arg: &Expr| self.text(arg);
        let call = self
            .target
            .is_foreign()
            .then(|| self.target.phrased(&Call::new(key, shown, args, Type::Null, &spell)))??;
        Some(if is_lateral && self.target.is_spark() { format!("LATERAL {call}") } else { call })
    }

    pub(super) fn table_with_column_list(&mut self, table: String, columns: &[Column]) -> Block {
        let names = self.names.distinct(columns.iter().map(Column::name));
        let list = comma_separated(names.iter().map(|name| self.target.name(name)));
        let alias = self.names.new_alias();
        let mut block =
            self.table(table, alias, columns.iter().cloned().zip(names).collect(), !list.is_empty());
        if let Some(From::Table(table)) = block.from.as_mut().filter(|_| !list.is_empty()) {
            *table += &format!(" ({list})");
        }
        block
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
                // Spark's VALUES takes only what it can compute while it plans.
                let is_simple = |cell: &Expr| {
                    cell.parts().all(|part| !matches!(part.kind(), ExprKind::Column(_) | ExprKind::Call(_)))
                };
                let query = if self.target.is_spark() && !rows.iter().flatten().all(is_simple) {
                    rows.iter()
                        .map(|row| format!("SELECT {}", cells(row)))
                        .collect::<Vec<_>>()
                        .join("\nUNION ALL\n")
                } else {
                    layout::listed("VALUES", &rows.iter().map(row).collect::<Vec<_>>())
                };
                self.table_with_column_list(layout::parenthesized(&query), &values.columns)
            }
        }
    }

    pub(super) fn filter(&mut self, mut block: Block, conjuncts: &[Conjunct]) -> Block {
        // Spark cannot always resolve a HAVING of grouping sets.
        let is_awkward_having = (self.target.is_spark()
            && block.grouping.as_ref().is_some_and(|own| own.pads))
            || conjuncts.iter().any(|conjunct| self.must_follow_grouping(&block, &conjunct.expr));
        // A subquery in WHERE runs for every row, also for those that an earlier condition is there to stop.
        if !block.takes_conditions()
            || is_awkward_having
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
        if project.items.iter().any(|item| self.must_follow_grouping(&block, &item.expr)) {
            block = self.derive(block);
        } else if !only_narrows || block.distinct || block.union.is_some() {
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

    /// Spark takes no outer query's column in the clauses that come after GROUP BY.
    pub(super) fn must_follow_grouping(&self, block: &Block, expr: &Expr) -> bool {
        self.target.is_spark() && block.grouping.is_some() && !expr.columns().is_subset(&block.columns)
    }

    fn limit(&mut self, block: Block, limit: &Limit<Plan>) -> Block {
        let block = self.sortable(block, &limit.order);
        Block { order: limit.order.clone(), limit: Some((limit.offset, limit.fetch)), ..block }
    }

    /// A block that can take this ORDER BY. Spark takes no correlated subquery there, and after HAVING no new aggregate.
    fn sortable(&mut self, block: Block, order: &[SortKey]) -> Block {
        let has_subquery = |key: &SortKey| self.is_single_use(&Expr::column(&key.column));
        let follows_having = |key: &SortKey| {
            block
                .grouping
                .as_ref()
                .is_some_and(|own| !own.having.is_empty() && own.aggregates.contains(&key.column))
        };
        let is_awkward =
            self.target.is_spark() && order.iter().any(|key| has_subquery(key) || follows_having(key));
        if block.limit.is_some() || is_awkward { self.derive(block) } else { block }
    }
}
