//! Operators from JSON. What the verifier would trip over is checked here, and the rest is left to it.

use serde_json::Value as Json;

use super::fields::{Fields, Read, each, items, position};
use super::{FindTable, Reader, tables};
use crate::{
    Aggregate, Column, DependentJoin, Exchange, Filter, FirstPhase, GroupingMask, GroupingSets, Ids, Join,
    JoinKind, Limit, NodeId, Op, Origin, Output, OutputColumn, Plan, Project, Recursive, Scan, ScanColumn,
    Series, SetKind, SetOperation, Side, Sort, Union, UnionInput, Unnest, Values, Window, With, WithColumn,
    WithId, WithRef,
};

/// Somewhat more than a query can come to.
const MOST_DEPTH: usize = 400;
const MOST_COLUMNS: usize = 100_000;

impl Reader {
    /// Without `find_table`, the plan is trusted.
    pub(super) fn document(document: &Json, find_table: Option<FindTable>) -> Read<(Plan, Ids)> {
        let (mut ids, listed) = (Ids::new(), document.list("columns")?);
        if listed.len() > MOST_COLUMNS && find_table.is_some() {
            return Err("it has too many columns".to_owned());
        }
        let columns = each(listed, |column| {
            Ok(ids.tentative_column(
                column.text("name")?.to_owned(),
                column.text("label")?.to_owned(),
                column.ty()?,
            ))
        })?;
        let tables = each(document.list("tables")?, |table| tables::read(table, find_table))?;
        let mut reader =
            Reader { is_trusted: find_table.is_none(), ids, columns, tables, unread: Vec::new() };
        for operator in document.list("operators")? {
            let id = operator.small("id").map_err(|fault| format!("in an operator, {fault}"))?;
            let node = reader
                .operator(operator, NodeId(id))
                .map_err(|fault| format!("at operator {id}: {fault}"))?;
            reader.unread.push(node);
        }
        let root = reader.unread.pop().ok_or("it has no operator")?;
        match reader.unread.first() {
            Some(stray) => Err(format!("operator {} is nobody's input", stray.id().0)),
            None => Ok((root, reader.ids)),
        }
    }

    fn operator(&mut self, written: &Json, id: NodeId) -> Read<Plan> {
        let inputs = each(written.list("inputs")?, |input| {
            let at = self.unread.iter().rposition(|own| input.as_u64() == Some(own.id().0.into()));
            let at =
                at.ok_or_else(|| format!("its input {input} does not come before it, or is read twice"))?;
            Ok(self.unread.remove(at))
        })?;
        let (op, span) = (self.op(written, inputs)?, written.span().filter(|_| self.is_trusted));
        self.ids.pass(id);
        let mut node = Plan::new(id, Origin::Query, span, op, self.method(written)?);
        if node.depth() > MOST_DEPTH && !self.is_trusted {
            return Err(format!("the plan is more than {MOST_DEPTH} operators deep"));
        }
        if let Some(rows) = written.field("estimated_rows").as_f64() {
            node = node.planned_for(rows.max(0.0));
        }
        Ok(node)
    }

    fn op(&mut self, op: &Json, mut inputs: Vec<Plan>) -> Read<Op<Plan>> {
        let name = op.text("op")?;
        Ok(match (name, inputs.len()) {
            ("Scan", 0) => self.scan(op)?.into(),
            ("Values", 0) => {
                let columns = self.column_list(op.field("columns"))?;
                let rows = each(op.list("rows")?, |row| self.exprs(row))?;
                if rows.iter().any(|row| row.len() != columns.len()) {
                    return Err("a row does not have a value for each column".to_owned());
                }
                Values { columns, rows }.into()
            }
            ("WithRef", 0) => {
                let columns = each(op.list("columns")?, |read| {
                    Ok(WithColumn {
                        column: self.column(read.field("column"))?,
                        source: self.column(read.field("source"))?,
                    })
                })?;
                let (name, alias) = (op.text("name")?.to_owned(), op.text("alias")?.to_owned());
                WithRef { id: WithId(op.small("with")?), name, alias, columns }.into()
            }
            ("Union", 2..) => {
                let (columns, inputs) = self.branches(op, inputs)?;
                Union { inputs, columns, all: op.flag("all")? }.into()
            }
            ("SetOperation" | "Recursive", 2) => self.two_branches(op, inputs)?,
            ("With", 2) => {
                let (definition, body) = (inputs.remove(0), inputs.remove(0));
                let (id, name) = (WithId(op.small("with")?), op.text("name")?.to_owned());
                let (columns, is_materialized) =
                    (self.column_list(op.field("columns"))?, op.flag("materialized")?);
                With { id, name, definition, columns, body, is_materialized }.into()
            }
            ("Join", 2) => self.join(op, inputs)?.into(),
            ("DependentJoin", 2) => {
                DependentJoin { join: self.join(op, inputs)?, guard: self.optional_condition(op, "guard")? }
                    .into()
            }
            (_, 1) => self.above(op, inputs.remove(0))?,
            (_, count) => return Err(format!("there is no operator {name} with {count} inputs")),
        })
    }

    fn above(&mut self, op: &Json, input: Plan) -> Read<Op<Plan>> {
        let field = |name| op.field(name);
        Ok(match op.text("op")? {
            "Filter" => Filter { input, conjuncts: self.conditions(field("conditions"))? }.into(),
            "Project" => Project { input, items: self.items(field("items"))? }.into(),
            "Aggregate" => Aggregate {
                input,
                keys: self.items(field("keys"))?,
                calls: self.aggregate_calls(field("calls"))?,
            }
            .into(),
            "GroupingSets" => {
                let masks = each(op.list("masks")?, |mask| {
                    Ok(GroupingMask {
                        column: self.column(mask.field("column"))?,
                        keys: self.column_list(mask.field("keys"))?,
                    })
                })?;
                let sets = each(op.list("sets")?, |set| self.column_list(set))?;
                let (keys, calls) = (self.items(field("keys"))?, self.aggregate_calls(field("calls"))?);
                GroupingSets { input, keys, sets, calls, masks }.into()
            }
            "Window" => {
                let (partition, order) =
                    (self.column_list(field("partition"))?, self.sort_keys(field("order"))?);
                Window { input, partition, calls: self.window_calls(field("calls"), &order)?, order }.into()
            }
            "Series" => {
                let [start, stop, step] = ["start", "stop", "step"].map(|name| self.expr(field(name)));
                Series {
                    input,
                    column: self.column(field("column"))?,
                    start: start?,
                    stop: stop?,
                    step: step?,
                }
                .into()
            }
            "Unnest" => {
                let position = op.optional("position").map(|column| self.column(column)).transpose()?;
                Unnest { input, lists: self.items(field("lists"))?, position, pads: op.flag("pads")? }.into()
            }
            "Limit" => {
                let fetch = op.optional("fetch").map(|_| op.number("fetch")).transpose()?;
                let (order, offset) = (self.sort_keys(field("order"))?, op.number("offset")?);
                Limit { input, order, offset, fetch, top_n: op.flag("top_n")? }.into()
            }
            "Sort" => Sort { input, order: self.order(field("order"))? }.into(),
            "Exchange" => {
                let phases = [FirstPhase::Aggregate, FirstPhase::Limit];
                let first_phase =
                    op.optional("first_phase").map(|_| op.variant("first_phase", &phases)).transpose()?;
                Exchange { input, routing: self.routing(op)?, senders: op.small("senders")?, first_phase }
                    .into()
            }
            "Output" => {
                let columns = each(op.list("columns")?, |named| {
                    Ok(OutputColumn {
                        name: named.text("name")?.to_owned(),
                        column: self.column(named.field("column"))?,
                    })
                })?;
                Output { input, columns, order: self.sort_keys(field("order"))? }.into()
            }
            name => return Err(format!("there is no operator {name} with one input")),
        })
    }

    fn scan(&mut self, op: &Json) -> Read<Scan> {
        let table = self.tables.get(op.small("table")? as usize).ok_or("its table is not listed")?.clone();
        let within = |at: &Json| {
            let index = position(at).ok().filter(|index| *index < table.columns.len());
            index.ok_or_else(|| format!("{} has no column at position {at}", table.name))
        };
        let columns = each(op.list("columns")?, |read| {
            Ok(ScanColumn {
                column: self.column(read.field("column"))?,
                index: within(read.field("position"))?,
            })
        })?;
        let beside_star = op.optional("beside_star").map(|named| each(items(named)?, within)).transpose()?;
        let (alias, filter) = (op.text("alias")?.to_owned(), self.conditions(op.field("conditions"))?);
        Ok(Scan { table, alias, columns, filter, beside_star })
    }

    fn join(&mut self, op: &Json, mut inputs: Vec<Plan>) -> Read<Join<Plan>> {
        use JoinKind::{Anti, Full, Inner, Left, Mark, Right, Semi, Single};
        let kind = match op.text("kind")? {
            "mark" => {
                Mark { column: self.column(op.field("mark"))?, test: self.optional_condition(op, "test")? }
            }
            name => [Inner, Left, Right, Full, Semi, Anti, Single]
                .into_iter()
                .find(|kind| kind.words().strip_suffix(" join") == Some(name))
                .ok_or_else(|| format!("there is no {name} join"))?,
        };
        let (on, build) =
            (self.conditions(op.field("conditions"))?, op.variant("build", &[Side::Left, Side::Right])?);
        Ok(Join { kind, left: inputs.remove(0), right: inputs.remove(0), on, build })
    }

    fn two_branches(&self, op: &Json, inputs: Vec<Plan>) -> Read<Op<Plan>> {
        let (columns, mut branches) = self.branches(op, inputs)?;
        let (left, right, all) = (branches.remove(0), branches.remove(0), op.flag("all")?);
        if op.text("op")? == "Recursive" {
            let (id, name) = (WithId(op.small("with")?), op.text("name")?.to_owned());
            return Ok(Recursive { id, name, anchor: left, step: right, columns, all }.into());
        }
        let kind = op.variant("kind", &[SetKind::Intersect, SetKind::Except])?;
        Ok(SetOperation { kind, left, right, columns, all }.into())
    }

    fn branches(&self, op: &Json, inputs: Vec<Plan>) -> Read<(Vec<Column>, Vec<UnionInput<Plan>>)> {
        let columns = self.column_list(op.field("columns"))?;
        let sources = each(op.list("sources")?, |own| self.column_list(own))?;
        if sources.len() != inputs.len() || sources.iter().any(|own| own.len() != columns.len()) {
            return Err("it needs a source in each input for each of its columns".to_owned());
        }
        let branches = inputs.into_iter().zip(sources).map(|(input, columns)| UnionInput { input, columns });
        Ok((columns, branches.collect()))
    }
}
