//! From a plan to its iterators, and to what the page needs to write their code out.

use std::cell::RefCell;
use std::fmt::Display;

use planlab_plan::{Error, Expr, Method, NamedExpr, Op, OrderedExpr, Plan, SortKey};
use planlab_protocol::{IteratorInfo, IteratorKind};

use super::aggregate::{Groups, HashAggregate, StreamAggregate};
use super::cursor::{Context, Cursor, Operator};
use super::join::{Join, alone};
use super::log::Log;
use super::sort::Sort;
use super::streaming::{Filter, Limit, Project, Source, Supply, Union, Values};

pub(super) fn kind_of(plan: &Plan) -> IteratorKind {
    let order = order_of(plan);
    match (plan.op(), plan.method()) {
        (Op::Scan(_), Method::IndexScan { .. }) => IteratorKind::IndexScan,
        (Op::Scan(_), _) => IteratorKind::Scan,
        (Op::Values(_), _) => IteratorKind::Values,
        (Op::Filter(_), _) => IteratorKind::Filter,
        (Op::Project(_), _) => IteratorKind::Project,
        (Op::Join(join), Method::HashJoin | Method::NestedLoop | Method::Unchosen) => IteratorKind::Join {
            hands_up_pairs: join.kind.outputs_right(),
            alone: [alone(&join.kind, join.build), alone(&join.kind, join.build.other())],
        },
        (Op::Aggregate(aggregate), method)
            if aggregate.calls.iter().all(|(_, call)| call.order.is_empty()) =>
        {
            let streams = *method == Method::StreamAggregate && !aggregate.keys.is_empty();
            if streams { IteratorKind::StreamAggregate } else { IteratorKind::HashAggregate }
        }
        (Op::Union(union), _) if union.all => IteratorKind::UnionAll,
        (Op::Union(_), _) => IteratorKind::Union,
        // Only the executor knows the order of nested values.
        _ if order.iter().any(|key| key.expr.ty().is_nested()) => IteratorKind::Whole,
        (Op::Limit(limit), _) if limit.top_n && !order.is_empty() => IteratorKind::TopN,
        _ if !order.is_empty() => IteratorKind::Sort,
        (Op::Limit(_), _) => IteratorKind::Limit,
        (Op::Output(_), _) => IteratorKind::Output,
        _ => IteratorKind::Whole,
    }
}

/// Those that it calls. A join has the side that it holds first.
pub(super) fn inputs_of(plan: &Plan) -> Vec<&Plan> {
    match plan.op() {
        _ if kind_of(plan) == IteratorKind::Whole => Vec::new(),
        Op::Join(join) => vec![join.input(join.build), join.input(join.build.other())],
        op => op.inputs().into_iter().collect(),
    }
}

/// What the operator itself sorts by.
fn order_of(plan: &Plan) -> Vec<OrderedExpr> {
    let keys: &[SortKey] = match plan.op() {
        Op::Sort(sort) => return sort.order.clone(),
        _ if *plan.method() == Method::InOrder => &[],
        Op::Limit(limit) => &limit.order,
        Op::Output(output) => &output.order,
        _ => &[],
    };
    let ordered = |&SortKey { ref column, descending, nulls_first }: &SortKey| OrderedExpr {
        expr: Expr::column(column),
        descending,
        nulls_first,
    };
    keys.iter().map(ordered).collect()
}

pub(super) struct Builder<'a> {
    pub log: &'a RefCell<Log>,
    /// For the leaves that the executor supplies, the last one's first.
    pub supplies: Vec<Supply>,
    pub infos: Vec<IteratorInfo>,
}

impl<'a> Builder<'a> {
    pub fn cursor(&mut self, plan: &Plan) -> Cursor<'a> {
        let (node, inputs) = (plan.id().0, inputs_of(plan));
        let mut info = IteratorInfo { node, kind: kind_of(plan), ..IteratorInfo::default() };
        let mut columns = plan.props().columns.clone();
        info.inputs = inputs.iter().map(|input| input.id().0).collect();
        info.columns = texts(&columns);
        if let Op::Output(output) = plan.op() {
            columns = output.columns.iter().map(|named| named.column.clone()).collect();
            info.columns = output.columns.iter().map(|named| named.name.clone()).collect();
        }
        let operator = self.operator(plan, &mut info);
        self.infos.push(info);
        let inputs = inputs.into_iter().map(|input| self.cursor(input)).collect();
        Cursor::new(operator, Context { node, columns, inputs, log: self.log })
    }

    fn operator(&mut self, plan: &Plan, info: &mut IteratorInfo) -> Box<dyn Operator> {
        let conditions: Vec<Expr> = plan.op().conjuncts().iter().map(|own| own.expr.clone()).collect();
        info.conditions = texts(&conditions);
        if let Op::Limit(limit) = plan.op() {
            (info.offset, info.fetch) = (limit.offset, limit.fetch);
        }
        let columns_of_first_input = || texts(&inputs_of(plan)[0].props().columns);
        match (info.kind, plan.op()) {
            (IteratorKind::Filter | IteratorKind::Output, _) => Box::new(Filter(conditions)),
            (IteratorKind::Limit, _) => {
                Box::new(Limit { to_skip: info.offset, wanted: info.fetch.unwrap_or(u64::MAX) })
            }
            (IteratorKind::Sort | IteratorKind::TopN, _) => {
                let order = order_of(plan);
                let words =
                    |key: &OrderedExpr| format!("{}{}", key.expr, if key.descending { " DESC" } else { "" });
                (info.keys, info.held_columns) =
                    (order.iter().map(words).collect(), columns_of_first_input());
                Box::new(Sort::new(order, info.offset, info.fetch, info.kind == IteratorKind::TopN))
            }
            (IteratorKind::Join { .. }, Op::Join(planned)) => {
                let join = Join::new(planned, plan.method());
                info.conditions = texts(&join.conditions);
                info.conditions.extend(planned.kind.test().map(ToString::to_string));
                info.keys = texts(&join.keys_of(planned.build));
                info.items = texts(&join.keys_of(planned.build.other()));
                info.held_columns = [info.keys.clone(), columns_of_first_input()].concat();
                Box::new(join)
            }
            (IteratorKind::HashAggregate | IteratorKind::StreamAggregate, Op::Aggregate(aggregate)) => {
                let keys = exprs_of(&aggregate.keys);
                let calls: Vec<_> = aggregate.calls.iter().map(|(_, call)| call.clone()).collect();
                (info.keys, info.items, info.held_columns) =
                    (texts(&keys), texts(&calls), info.columns.clone());
                let groups = Groups::new(keys, calls);
                match info.kind {
                    IteratorKind::HashAggregate => Box::new(HashAggregate { groups, handed_up: 0 }),
                    _ => Box::new(StreamAggregate { groups, ahead: None, has_ended: false }),
                }
            }
            (_, Op::Values(values)) => Box::new(Values(values.rows.clone().into_iter())),
            (_, Op::Project(project)) => {
                let items = exprs_of(&project.items);
                info.items = texts(&items);
                Box::new(Project(items))
            }
            (_, Op::Union(union)) => {
                if !union.all {
                    info.held_columns = info.columns.clone();
                }
                let columns = union.inputs.iter().map(|input| input.columns.clone()).collect();
                Box::new(Union { columns, seen: (!union.all).then(Vec::new), current: 0 })
            }
            (kind, _) => {
                let supply =
                    self.supplies.pop().unwrap_or_else(|| Err(Error::internal("a leaf has no rows")));
                let conditions = if kind == IteratorKind::Scan { conditions } else { Vec::new() };
                Box::new(Source { supply, conditions, read: 0 })
            }
        }
    }
}

fn exprs_of(items: &[NamedExpr]) -> Vec<Expr> {
    items.iter().map(|item| item.expr.clone()).collect()
}

fn texts(items: &[impl Display]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
