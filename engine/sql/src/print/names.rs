//! Names for tables and columns that nothing else in the statement can capture.

use std::collections::HashMap;

use planlab_plan::{Column, ColumnSet, JoinKind, NamedExpr, NodeId, Op, Plan, UniqueNames};

use crate::words::is_plain;

/// What is worked out from the whole plan before any of it is printed.
#[derive(Default)]
pub(super) struct Names {
    aliases: UniqueNames,
    scan_aliases: HashMap<NodeId, String>,
    /// The tables that are read, and the WITH queries so far, which would hide a table of their name.
    tables: UniqueNames,
    /// For each column name in lower case, how many different things go by it.
    meanings: HashMap<String, usize>,

    /// What the references to a WITH query call its columns.
    with_columns: HashMap<Column, String>,
    uses: HashMap<Column, usize>,
}

impl Names {
    pub fn new(plan: &Plan) -> Names {
        let mut names = Names::default();
        let mut sorted_only = Vec::new();
        for node in plan.nodes() {
            names.note_names(node);
            used_columns(node.op())
                .into_iter()
                .for_each(|column| *names.uses.entry(column.clone()).or_default() += 1);
            match node.op() {
                Op::Limit(limit) => sorted_only.extend(&limit.order),
                Op::Output(output) => sorted_only.extend(&output.order),
                _ => {}
            }
        }
        // ORDER BY refers to a selected column without repeating it.
        let mut counted: ColumnSet = used_columns(plan.op()).into_iter().collect();
        for key in sorted_only {
            *names.uses.entry(key.column.clone()).or_default() += usize::from(!counted.contains(&key.column));
            counted.insert(&key.column);
        }
        names
    }

    fn note_names(&mut self, node: &Plan) {
        match node.op() {
            Op::Scan(scan) => {
                self.note_alias(node, &scan.alias);
                let behind = scan.table.reflection.iter().flat_map(|reflected| &reflected.tables);
                for table in behind.chain([&scan.table.name]) {
                    if !self.tables.is_taken(table) {
                        self.tables.take(table);
                    }
                }
                scan.table.columns.iter().for_each(|column| self.note_meaning(&column.name));
            }
            Op::WithRef(reference) => {
                self.note_alias(node, &reference.alias);
                for read in &reference.columns {
                    // Twice, because other references to the query have the column too, even if they do not read it.
                    (0..2).for_each(|_| self.note_meaning(read.column.name()));

                    self.with_columns
                        .entry(read.source.clone())
                        .or_insert_with(|| read.column.name().to_owned());
                }
            }
            Op::Output(output) => {
                let renamed = output.columns.iter().filter(|named| named.name != named.column.name());
                renamed.for_each(|named| self.note_meaning(&named.name));
            }
            op => computed_columns(op).into_iter().for_each(|column| self.note_meaning(column.name())),
        }
    }

    fn note_alias(&mut self, node: &Plan, alias: &str) {
        let last_part = alias.rsplit('.').next().filter(|part| is_plain(part));
        self.scan_aliases.insert(node.id(), self.aliases.take(last_part.unwrap_or(alias)));
    }

    fn note_meaning(&mut self, name: &str) {
        *self.meanings.entry(name.to_lowercase()).or_default() += 1;
    }

    /// The alias of a scan, or of a reference to a WITH query.
    pub fn alias_of(&self, node: &Plan) -> String {
        self.scan_aliases.get(&node.id()).cloned().unwrap_or_default()
    }

    /// Never the name of a column, because DuckDB would read `t.a` as a field of that column.
    pub fn new_alias(&mut self) -> String {
        let mut alias = self.aliases.take("t");
        while self.meanings.contains_key(&alias) {
            alias = self.aliases.take("t");
        }
        alias
    }

    pub fn new_with_name(&mut self, wanted: &str) -> String {
        self.tables.take(wanted)
    }

    /// Whether the plan shows the column as `name` alone, and that can mean nothing else in the statement.
    pub fn needs_no_table(&self, column: &Column, name: &str) -> bool {
        name == column.name() && name == column.label() && self.meanings.get(&name.to_lowercase()) == Some(&1)
    }

    /// How often the column's definition would be written out.
    pub fn uses(&self, column: &Column) -> usize {
        self.uses.get(column).copied().unwrap_or(0)
    }

    pub fn with_column<'a>(&'a self, column: &'a Column) -> &'a str {
        self.with_columns.get(column).map_or(column.name(), String::as_str)
    }

    /// Different names for the columns of one derived table. One that is made up means nothing elsewhere.
    pub fn distinct<'a>(&self, wanted: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let mut taken = UniqueNames::default();
        let name = |wanted: &str| loop {
            let name = taken.take(if wanted.is_empty() { "column" } else { wanted });
            if name == wanted || !self.meanings.contains_key(&name.to_lowercase()) {
                return name;
            }
        };
        wanted.into_iter().map(name).collect()
    }

    /// A name for a value that the plan has no column for.
    pub fn new_column(&mut self, wanted: &str) -> String {
        let mut taken = UniqueNames::default();
        let mut name = taken.take(wanted);
        while self.meanings.contains_key(&name) {
            name = taken.take(wanted);
        }
        self.note_meaning(&name);
        name
    }
}

fn computed_columns(op: &Op<Plan>) -> Vec<&Column> {
    let new = |item: &&NamedExpr| !item.is_pass_through();
    match op {
        Op::Values(values) => values.columns.iter().collect(),
        Op::Union(union) => union.columns.iter().collect(),
        Op::SetOperation(set) => set.columns.iter().collect(),
        Op::Recursive(recursive) => recursive.columns.iter().collect(),
        Op::Series(series) => vec![&series.column],
        Op::Unnest(unnest) => unnest.columns().collect(),
        Op::Window(window) => window.calls.iter().map(|(column, _)| column).collect(),
        Op::GroupingSets(grouping) => {
            let keys = grouping.keys.iter().filter(new).map(|key| &key.column);
            let calls = grouping.calls.iter().map(|(column, _)| column);
            keys.chain(calls).chain(grouping.masks.iter().map(|mask| &mask.column)).collect()
        }
        Op::Project(project) => project.items.iter().filter(new).map(|item| &item.column).collect(),
        Op::Aggregate(aggregate) => {
            let keys = aggregate.keys.iter().filter(new).map(|key| &key.column);
            keys.chain(aggregate.calls.iter().map(|(column, _)| column)).collect()
        }
        _ => match op.any_join().map(|join| &join.kind) {
            Some(JoinKind::Mark { column, .. }) => vec![column],
            _ => Vec::new(),
        },
    }
}

/// Each mention of a column, apart from a Project passing it through and sorting by it.
fn used_columns(op: &Op<Plan>) -> Vec<&Column> {
    let exprs = match op {
        Op::Union(_) | Op::SetOperation(_) | Op::Recursive(_) => {
            return op.branches().into_iter().flat_map(|branch| &branch.columns).collect();
        }
        Op::Window(window) => {
            let place = window.partition.iter().chain(window.order.iter().map(|key| &key.column));
            let parts = op.exprs().into_iter().flat_map(|expr| expr.parts());
            return place.chain(parts.filter_map(|part| part.as_column())).collect();
        }
        Op::With(with) => return with.columns.iter().collect(),
        Op::Output(output) => return output.columns.iter().map(|named| &named.column).collect(),
        Op::Project(project) => {
            project.items.iter().filter(|item| !item.is_pass_through()).map(|item| &item.expr).collect()
        }
        _ => op.exprs(),
    };
    exprs.into_iter().flat_map(|expr| expr.parts()).filter_map(|part| part.as_column()).collect()
}
