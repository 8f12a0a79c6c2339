//! Operators as JSON.

use serde_json::Value as Json;

use super::fields::{array, numbers, object, place, variant};
use super::{FORMAT, VERSION, Writer, tables};
use crate::{Column, Join, JoinKind, Op, OrderedExpr, Plan, Scan, SortKey};

type Members = Vec<(&'static str, Json)>;

impl Writer {
    /// A line for each table, column and operator. Inputs come before the operators that read them.
    pub(super) fn document(mut self, root: &Plan) -> String {
        let mut nodes: Vec<&Plan> = root.nodes().collect();
        nodes.reverse();
        let operators: Vec<Json> = nodes.into_iter().map(|node| self.operator(node)).collect();
        let tables: Vec<Json> =
            self.tables.iter().map(|table| tables::write(table, self.is_for_worker)).collect();
        let lines =
            |items: &[Json]| items.iter().map(|item| format!("\n    {item}")).collect::<Vec<_>>().join(",");
        format!(
            "{{\n  \"format\": \"{FORMAT}\",\n  \"version\": {VERSION},\n  \"tables\": [{}\n  ],\n  \"columns\": [{}\n  ],\n  \"operators\": [{}\n  ]\n}}",
            lines(&tables),
            lines(&self.columns),
            lines(&operators)
        )
    }

    fn operator(&mut self, node: &Plan) -> Json {
        let (name, mut members) = self.own_members(node.op());
        members.extend(self.method(node.method()));
        members.extend([
            ("id", node.id().0.into()),
            ("op", name.into()),
            ("inputs", array(&node.op().inputs(), |input| input.id().0.into())),
            ("estimated_rows", node.planned_rows().into()),
            ("at", place(node.span().filter(|_| self.is_for_worker))),
        ]);
        object(members)
    }

    fn own_members(&mut self, op: &Op<Plan>) -> (&'static str, Members) {
        match op {
            Op::Scan(scan) => ("Scan", self.scan(scan)),
            Op::Values(values) => {
                let rows = array(&values.rows, |row| self.exprs(row));
                ("Values", vec![("columns", self.column_list(&values.columns)), ("rows", rows)])
            }
            Op::Filter(filter) => ("Filter", vec![("conditions", self.conditions(&filter.conjuncts))]),
            Op::Project(project) => ("Project", vec![("items", self.items(&project.items))]),
            Op::Join(join) => ("Join", self.join(join)),
            Op::DependentJoin(dependent) => {
                let guard = ("guard", self.optional_expr(dependent.guard.as_ref()));
                ("DependentJoin", [self.join(&dependent.join), vec![guard]].concat())
            }
            Op::Aggregate(aggregate) => {
                let calls = self.aggregate_calls(&aggregate.calls);
                ("Aggregate", vec![("keys", self.items(&aggregate.keys)), ("calls", calls)])
            }
            Op::GroupingSets(grouping) => {
                let masks = array(&grouping.masks, |mask| {
                    object(vec![
                        ("column", self.column(&mask.column)),
                        ("keys", self.column_list(&mask.keys)),
                    ])
                });
                let sets = array(&grouping.sets, |set| self.column_list(set));
                let (keys, calls) = (self.items(&grouping.keys), self.aggregate_calls(&grouping.calls));
                ("GroupingSets", vec![("keys", keys), ("sets", sets), ("calls", calls), ("masks", masks)])
            }
            Op::Window(window) => {
                let (partition, calls) =
                    (self.column_list(&window.partition), self.window_calls(&window.calls));
                ("Window", vec![("partition", partition), self.sort_keys(&window.order), ("calls", calls)])
            }
            Op::Series(series) => {
                let [start, stop, step] =
                    [&series.start, &series.stop, &series.step].map(|own| self.expr(own));
                let column = self.column(&series.column);
                ("Series", vec![("column", column), ("start", start), ("stop", stop), ("step", step)])
            }
            Op::Unnest(unnest) => {
                let position = unnest.position.as_ref().map(|column| self.column(column));
                let (lists, pads) = (self.items(&unnest.lists), unnest.pads.into());
                ("Unnest", vec![("lists", lists), ("position", position.into()), ("pads", pads)])
            }
            Op::Union(union) => ("Union", self.branches(op, &union.columns, union.all)),
            Op::SetOperation(set) => (
                "SetOperation",
                [self.branches(op, &set.columns, set.all), vec![("kind", variant(set.kind))]].concat(),
            ),
            Op::Recursive(recursive) => {
                let named = vec![("with", recursive.id.0.into()), ("name", recursive.name.as_str().into())];
                ("Recursive", [self.branches(op, &recursive.columns, recursive.all), named].concat())
            }
            Op::Limit(limit) => {
                let (offset, fetch, top_n) = (limit.offset.into(), limit.fetch.into(), limit.top_n.into());
                (
                    "Limit",
                    vec![
                        self.sort_keys(&limit.order),
                        ("offset", offset),
                        ("fetch", fetch),
                        ("top_n", top_n),
                    ],
                )
            }
            Op::Sort(sort) => ("Sort", vec![("order", self.order(&sort.order))]),
            Op::Exchange(exchange) => {
                let phase = exchange.first_phase.map(variant).into();
                let sent = vec![("senders", exchange.senders.into()), ("first_phase", phase)];
                ("Exchange", [self.routing(&exchange.routing), sent].concat())
            }
            Op::With(with) => {
                let (name, columns) = (with.name.as_str().into(), self.column_list(&with.columns));
                let kept = ("materialized", with.is_materialized.into());
                ("With", vec![("with", with.id.0.into()), ("name", name), ("columns", columns), kept])
            }
            Op::WithRef(reference) => {
                let columns = array(&reference.columns, |read| {
                    object(vec![("column", self.column(&read.column)), ("source", self.column(&read.source))])
                });
                let (name, alias) = (reference.name.as_str().into(), reference.alias.as_str().into());
                (
                    "WithRef",
                    vec![
                        ("with", reference.id.0.into()),
                        ("name", name),
                        ("alias", alias),
                        ("columns", columns),
                    ],
                )
            }
            Op::Output(output) => {
                let columns = array(&output.columns, |named| {
                    object(vec![("name", named.name.as_str().into()), ("column", self.column(&named.column))])
                });
                ("Output", vec![("columns", columns), self.sort_keys(&output.order)])
            }
        }
    }

    fn scan(&mut self, scan: &Scan) -> Members {
        let table = self.tables.iter().position(|own| *own == scan.table).unwrap_or_else(|| {
            self.tables.push(scan.table.clone());
            self.tables.len() - 1
        });
        let columns = array(&scan.columns, |read| {
            object(vec![("column", self.column(&read.column)), ("position", read.index.into())])
        });
        vec![
            ("table", table.into()),
            ("alias", scan.alias.as_str().into()),
            ("columns", columns),
            ("conditions", self.conditions(&scan.filter)),
            ("beside_star", scan.beside_star.as_deref().map(numbers).into()),
        ]
    }

    fn join(&mut self, join: &Join<Plan>) -> Members {
        let mark =
            if let JoinKind::Mark { column, .. } = &join.kind { self.column(column) } else { Json::Null };
        vec![
            ("kind", join.kind.words().trim_end_matches(" join").into()),
            ("mark", mark),
            ("test", self.optional_expr(join.kind.test())),
            ("conditions", self.conditions(&join.on)),
            ("build", variant(join.build)),
        ]
    }

    fn branches(&mut self, op: &Op<Plan>, columns: &[Column], all: bool) -> Members {
        let sources = array(&op.branches(), |branch| self.column_list(&branch.columns));
        vec![("columns", self.column_list(columns)), ("sources", sources), ("all", all.into())]
    }

    fn sort_keys(&mut self, keys: &[SortKey]) -> (&'static str, Json) {
        ("order", self.order(&OrderedExpr::of_keys(keys)))
    }
}
