//! The reflections that some queries suggest. Whether one pays is for planning those queries with it to say.

use std::sync::Arc;

use planlab_plan::AggregateFunction::{self, Avg, Count, Max, Min, Sum};
use planlab_plan::{
    Aggregate, Column, ColumnSet, ColumnStats, Expr, Ids, NamedExpr, Output, OutputColumn, Plan, Project,
    Scan, ScanColumn, TableDef, UniqueNames,
};

use super::assemble::joined;
use super::block::{Block, Grouping};
use super::facts::Facts;
use super::points::as_test;
use super::sketch::{Sketch, Use, dimensions_for, name_of};
use crate::Estimator;

/// A view, and the reflection to put on it.
pub struct Candidate {
    /// The view's. It has one column for each of `columns`.
    pub plan: Plan,
    /// The table, if the view would only pick some of its columns.
    pub table: Option<String>,
    /// The largest table that it reads.
    pub subject: String,
    pub columns: Vec<(String, Use, ColumnStats)>,
    pub is_grouped: bool,
    /// Estimated, of the reflection.
    pub rows: f64,
}

/// Each query has ids of its own, so it brings them all onto the same scans.
#[derive(Default)]
struct Advisor {
    tables: Vec<Arc<TableDef>>,
    scans: Vec<Scan>,
    sketches: Vec<Sketch>,
    ids: Ids,
    estimator: Estimator,
}

/// From a query's columns to those of the advisor's scans, unless the expression reads others too.
type Bring = Box<dyn Fn(&Expr) -> Option<Expr>>;

/// For rewritten plans.
pub fn candidates(queries: &[&Plan]) -> Vec<Candidate> {
    let mut advisor = Advisor::default();
    queries.iter().flat_map(|query| query.scans()).for_each(|scan| advisor.learn(&scan.table));
    queries.iter().for_each(|query| advisor.visit(query, &query.props().column_set));
    std::mem::take(&mut advisor.sketches).iter().map(|sketch| advisor.candidate(sketch)).collect()
}

impl Advisor {
    /// A query has the statistics of only the columns that it weighs.
    fn learn(&mut self, table: &Arc<TableDef>) {
        let Some(known) = self.tables.iter_mut().find(|known| *known == table) else {
            return self.tables.push(table.clone());
        };
        for (own, other) in Arc::make_mut(known).columns.iter_mut().zip(&table.columns) {
            if own.stats.sample.is_empty() {
                own.stats = other.stats.clone();
            }
        }
    }

    fn visit(&mut self, node: &Plan, needed: &ColumnSet) {
        let is_plain = |block: &Block| {
            block.attachments.is_empty() && block.leaves.iter().all(|leaf| leaf.as_scan().is_some())
        };
        let below = node.op().inputs().first().map(|input| Block::of(input)).filter(is_plain);
        let grouped = below.and_then(|block| self.of_groups(&block, &block.grouping(node)?));
        let of_rows =
            || Some(Block::of(node)).filter(is_plain).and_then(|block| self.of_rows(&block, node, needed));
        if let Some(sketch) = grouped.or_else(of_rows) {
            return self.keep(sketch);
        }
        for (input, needed) in node.op().inputs().into_iter().zip(node.op().needed_from_inputs(needed)) {
            self.visit(input, &needed);
        }
    }

    /// Gives the sketch with the block's joins, and its filters.
    fn begin(&mut self, block: &Block) -> Option<(Sketch, Vec<Expr>, Bring)> {
        let (mut sketch, mut pairs) = (Sketch::default(), Vec::<(Column, Column)>::new());
        for scan in block.leaves.iter().filter_map(Plan::as_scan) {
            let is_free = |at: &usize| self.scans[*at].table == scan.table && !sketch.scans.contains(at);
            let at = (0..self.scans.len()).find(is_free).or_else(|| self.add_scan(&scan.table))?;
            sketch.scans.insert(sketch.scans.partition_point(|earlier| *earlier < at), at);
            let own = &self.scans[at].columns;
            pairs.extend(
                scan.columns.iter().map(|read| (read.column.clone(), own[read.index].column.clone())),
            );
        }
        let known: ColumnSet = pairs.iter().map(|(column, _)| column).collect();
        let bring = move |expr: &Expr| {
            let shared = |column: &Column| {
                pairs.iter().find(|(own, _)| own == column).map(|(_, own)| Expr::column(own))
            };
            expr.columns().is_subset(&known).then(|| expr.substitute(shared))
        };
        let conditions: Vec<Expr> = block.exprs().map(&bring).collect::<Option<_>>()?;
        let reads = |condition: &Expr, scan: &Scan| {
            scan.columns.iter().any(|own| condition.columns().contains(&own.column))
        };
        let is_join = |condition: &Expr| self.scans.iter().filter(|scan| reads(condition, scan)).count() > 1;
        let (joins, filters) = conditions.into_iter().partition(is_join);
        Some((Sketch { fixed: joins, ..sketch }, filters, Box::new(bring)))
    }

    fn add_scan(&mut self, table: &Arc<TableDef>) -> Option<usize> {
        let table = self.tables.iter().find(|known| *known == table)?.clone();
        let alias = self.ids.alias(&table.name);
        let columns = table.columns.iter().enumerate().map(|(index, own)| ScanColumn {
            column: self.ids.column(&own.name, format!("{alias}.{}", own.name), own.ty),
            index,
        });
        let columns = columns.collect();
        self.scans.push(Scan { table, alias, columns, filter: Vec::new(), beside_star: None });
        Some(self.scans.len() - 1)
    }

    /// A filter's column becomes a dimension where that leaves few groups, so that other constants match too.
    fn of_groups(&mut self, block: &Block, grouping: &Grouping) -> Option<Sketch> {
        let (mut sketch, mut filters, bring) = self.begin(block)?;
        sketch.is_grouped = true;
        for key in &grouping.keys {
            sketch.column(bring(&key.expr)?).is_shown = true;
        }
        for (_, call) in &grouping.calls {
            let measures: &[AggregateFunction] = match call.function {
                _ if call.distinct => &[],
                Avg => &[Sum, Count],
                Count | Sum | Min | Max => std::slice::from_ref(&call.function),
                _ => return None,
            };
            for argument in &call.args {
                sketch.column(bring(argument)?).add(&Use {
                    is_shown: call.distinct,
                    is_sorted: false,
                    measures: measures.to_vec(),
                });
            }
            for dimension in call.filter.iter().filter_map(&bring).flat_map(|filter| dimensions_for(&filter))
            {
                sketch.column(dimension).is_shown = true;
            }
        }
        while !filters.is_empty() {
            let widened: Vec<(Sketch, f64)> =
                filters.iter().map(|filter| self.with_dimensions(&sketch, filter)).collect();
            let best = (0..filters.len()).min_by(|a, b| widened[*a].1.total_cmp(&widened[*b].1))?;
            if widened[best].1 > self.most_groups(&sketch) {
                break;
            }
            sketch = widened[best].0.clone();
            filters.remove(best);
        }
        sketch.fixed.extend(filters);
        Some(sketch)
    }

    fn with_dimensions(&mut self, sketch: &Sketch, filter: &Expr) -> (Sketch, f64) {
        let mut wider = sketch.clone();
        dimensions_for(filter).into_iter().for_each(|dimension| wider.column(dimension).is_shown = true);
        let rows = self.rows(&wider);
        (wider, rows)
    }

    /// Sorted by the column of the filter that leaves the fewest rows.
    fn of_rows(&mut self, block: &Block, node: &Plan, needed: &ColumnSet) -> Option<Sketch> {
        let (mut sketch, filters, bring) = self.begin(block)?;
        let outputs = node.props().columns_in(needed).map(|column| bring(&block.definition(column)));
        for expr in outputs.collect::<Option<Vec<_>>>()?.iter().chain(&filters) {
            expr.parts()
                .filter(|part| part.as_column().is_some())
                .for_each(|own| sketch.column(own.clone()).is_shown = true);
        }
        let mut best: Option<(f64, &Expr)> = None;
        for term in
            filters.iter().filter_map(as_test).map(|(term, _)| term).filter(|term| term.as_column().is_some())
        {
            let own = filters.iter().filter(|filter| filter.columns() == term.columns());
            let rows = self
                .rows(&Sketch { fixed: sketch.fixed.iter().chain(own).cloned().collect(), ..sketch.clone() });
            best = best.filter(|(least, _)| *least <= rows).or(Some((rows, term)));
        }
        best.into_iter().for_each(|(_, term)| sketch.column(term.clone()).is_sorted = true);
        (!sketch.columns.is_empty() && (best.is_some() || sketch.scans.len() > 1)).then_some(sketch)
    }

    /// Joins it with an earlier one, if one reflection can serve both and stay small.
    fn keep(&mut self, sketch: Sketch) {
        let implies = |a: &Sketch, b: &Sketch| {
            b.fixed.iter().all(|condition| Facts::new(&a.fixed, &[]).imply(condition))
        };
        for at in 0..self.sketches.len() {
            let mut both = self.sketches[at].clone();
            let is_alike = (&both.scans, both.is_grouped, both.sorted())
                == (&sketch.scans, sketch.is_grouped, sketch.sorted());
            if is_alike && implies(&both, &sketch) && implies(&sketch, &both) {
                sketch.columns.iter().for_each(|(expr, own)| both.column(expr.clone()).add(own));
                let larger = self.rows(&sketch).max(self.rows(&self.sketches[at].clone()));
                if self.rows(&both) <= (self.most_groups(&both) / 4.0).max(1.5 * larger) {
                    self.sketches[at] = both;
                    return;
                }
            }
        }
        self.sketches.push(sketch);
    }

    fn largest(&self, sketch: &Sketch) -> &TableDef {
        let tables = sketch.scans.iter().map(|at| &self.scans[*at].table);
        tables.max_by_key(|table| table.rows).unwrap_or(&self.tables[0])
    }

    /// A hundredth of the rows, or a tenth of few.
    fn most_groups(&self, sketch: &Sketch) -> f64 {
        let rows = self.largest(sketch).rows as f64;
        (rows / 100.0).max((rows / 10.0).min(2000.0))
    }

    fn joined(&mut self, sketch: &Sketch) -> Plan {
        let leaves = sketch.scans.iter().map(|at| self.ids.node(self.scans[*at].clone(), None)).collect();
        let conditions = sketch.fixed.iter().map(|condition| self.ids.conjunct(condition.clone())).collect();
        joined(leaves, conditions, &mut self.ids)
    }

    fn rows(&mut self, sketch: &Sketch) -> f64 {
        let mut plan = self.joined(sketch);
        if sketch.is_grouped {
            let shown = sketch.columns.iter().filter(|(_, own)| own.is_shown);
            let keys = shown.map(|(expr, _)| self.item(expr, "key")).collect();
            plan = self.ids.node(Aggregate { input: plan, keys, calls: Vec::new() }, None);
        }
        self.estimator.rows(&plan)
    }

    fn item(&mut self, expr: &Expr, name: &str) -> NamedExpr {
        let column = expr.as_column().cloned();
        let column =
            column.unwrap_or_else(|| self.ids.tentative_column(name.to_owned(), name.to_owned(), expr.ty()));
        NamedExpr { column, expr: expr.clone() }
    }

    fn candidate(&mut self, sketch: &Sketch) -> Candidate {
        let (mut names, mut items, mut columns) = (UniqueNames::default(), Vec::new(), Vec::new());
        for (expr, own) in &sketch.columns {
            let name = names.take(&name_of(expr));
            let read = self.scans.iter().find_map(|scan| {
                Some(
                    &scan.table.columns
                        [scan.columns.iter().position(|own| Some(&own.column) == expr.as_column())?],
                )
            });
            let stats =
                read.map(|read| ColumnStats { sample: Arc::default(), nulls: None, ..read.stats.clone() });
            items.push(self.item(expr, &name));
            columns.push((name, own.clone(), stats.unwrap_or_default()));
        }
        let is_table = sketch.scans.len() == 1
            && sketch.fixed.is_empty()
            && items.iter().all(NamedExpr::is_pass_through);
        let named = |(item, (name, ..)): (&NamedExpr, &(String, Use, ColumnStats))| OutputColumn {
            name: name.clone(),
            column: item.column.clone(),
        };
        let (shown, input) = (items.iter().zip(&columns).map(named).collect(), self.joined(sketch));
        let input = self.ids.node(Project { input, items }, None);
        let subject = self.largest(sketch).name.clone();
        Candidate {
            plan: self.ids.node(Output { input, columns: shown, order: Vec::new() }, None),
            table: is_table.then(|| subject.clone()),
            subject,
            columns,
            is_grouped: sketch.is_grouped,
            rows: self.rows(sketch),
        }
    }
}
