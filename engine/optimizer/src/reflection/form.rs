//! A reflection's plan, made ready for matching.

use std::rc::Rc;

use planlab_plan::{
    AggregateCall, Column, ColumnSet, Expr, Ids, JoinKind, NamedExpr, NodeId, Op, Plan, Risk, TableDef,
};

use super::block::{Attachment, Block};
use super::site::Mask;
use super::starflake::{JoinDependency, JoinPair, Joins, pairs_of};
use crate::rules::aggregates::*;
use crate::rules::filters::{INFER_FILTER_FROM_OR, INFER_TRANSITIVE_FILTER};
use crate::rules::joins::*;
use crate::{Estimator, MatchOrder, Program, Rule, Settings, optimize};

/// Each may be read as an inner join or not, so each doubles the forms.
const MOST_OPTIONAL_JOINS: usize = 3;

/// They would hide a dimension or a join that a query may need, or only choose an order.
const LEFT_OUT: [&Rule; 8] = [
    &REMOVE_AGGREGATE_ON_KEY,
    &REMOVE_CONSTANT_GROUP_KEY,
    &REMOVE_DERIVED_GROUP_KEY,
    &REMOVE_DEPENDENT_GROUP_KEY,
    &JOIN_UNDER_DISTINCT_TO_SEMI,
    &INFER_TRANSITIVE_FILTER,
    &INFER_FILTER_FROM_OR,
    &ORDER_JOINS_GREEDILY,
];

/// Rewritten as queries are, so that both spell a condition alike.
pub struct Normalized {
    pub(super) plan: Plan,
}

/// One way to read a reflection's rows.
pub(super) struct Form {
    pub block: Block,
    /// If its rows are groups of the block's.
    pub keys: Option<Vec<Expr>>,
    /// For each column of its table.
    pub stored: Vec<Stored>,
    /// For each left join that is read as inner, the stored columns that are NULL where a row was padded.
    pub padded: Vec<(Plan, Vec<usize>)>,
    pub not_null: Vec<Column>,
    /// For each leaf: the columns that it knows anything of, outside aggregate calls and with them.
    pub masks: Vec<[Mask; 2]>,
    pub joins: Rc<Joins>,
}

#[derive(Clone)]
pub(super) enum Stored {
    Value(Expr),
    Call(AggregateCall),
    Unusable,
}

impl Stored {
    pub fn can_fail(&self) -> bool {
        match self {
            Stored::Value(value) => value.risk() != Risk::Never,
            Stored::Call(call) => call.exprs().any(|expr| expr.risk() != Risk::Never),
            Stored::Unusable => false,
        }
    }
}

/// Why no reflection may hold the rows of this bound plan.
pub fn obstacle(plan: &Plan) -> Option<&'static str> {
    if plan.props().volatile {
        Some("it calls a function that gives another value each time")
    } else if plan.nodes().any(|node| matches!(node.op(), Op::Limit(_))) {
        Some("it has a LIMIT")
    } else if plan.scans().next().is_none() {
        Some("it reads no table")
    } else {
        plan.props().arbitrary.then_some("SQL leaves open which rows it has")
    }
}

impl Normalized {
    pub fn new(plan: Plan, ids: Ids) -> Normalized {
        let settings = Settings {
            program: &Program::standard(),
            enabled: &|rule| rule.is_on_by_default() && !LEFT_OUT.contains(&rule),
            order: MatchOrder::TopDown,
            limit: None,
            estimator: &Estimator::default(),
        };
        Normalized { plan: optimize(plan, ids, &settings).last_plan().clone() }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The joins that a query could do without, if they keep each row exactly once. No key says so yet.
    pub fn joins_to_measure(&self) -> Vec<JoinPair> {
        let top = Block::of(self.plan.op().inputs()[0]);
        let below = aggregate_of(&top).map(|aggregate| Block::of(aggregate.op().inputs()[0]));
        pairs_of(below.as_ref().unwrap_or(&top))
    }

    pub(super) fn forms(&self, table: &TableDef, joins: &[JoinDependency]) -> Vec<Form> {
        let Op::Output(output) = self.plan.op() else { return Vec::new() };
        let top = Block::of(&output.input);
        let columns = output.columns.iter().zip(&table.columns);
        let values: Vec<Option<Expr>> = columns
            .map(|(named, own)| (own.ty == named.column.ty()).then(|| Expr::column(&named.column)))
            .collect();
        let mut forms = Vec::new();
        let aggregate = aggregate_of(&top).filter(|_| top.conditions.is_empty());
        if let Some(aggregate) = aggregate {
            let columns: Vec<_> =
                values.iter().map(|value| top.inline(value.as_ref()?).as_column().cloned()).collect();
            forms.extend(readings(aggregate.op().inputs()[0], joins, &|block| {
                of_groups(block, aggregate, &columns)
            }));
            let is_stored = |key: &NamedExpr| columns.contains(&Some(key.column.clone()));
            let has_all_keys = matches!(aggregate.op(), Op::Aggregate(own) if own.keys.iter().all(is_stored));
            if has_all_keys && columns.iter().all(Option::is_some) {
                return forms;
            }
        }
        forms.extend(readings(&output.input, joins, &|block| {
            let stored = |value: &Option<Expr>| {
                value.as_ref().map_or(Stored::Unusable, |own| Stored::Value(block.inline(own)))
            };
            (None, values.iter().map(stored).collect())
        }));
        forms
    }
}

fn aggregate_of(block: &Block) -> Option<&Plan> {
    let [only] = &block.leaves[..] else { return None };
    (matches!(only.op(), Op::Aggregate(_)) && block.attachments.is_empty()).then_some(only)
}

type Contents = (Option<Vec<Expr>>, Vec<Stored>);

/// `columns` are those of the aggregate that the table has, in its order.
fn of_groups(block: &Block, aggregate: &Plan, columns: &[Option<Column>]) -> Contents {
    let Some(grouping) = block.grouping(aggregate) else { return (Some(Vec::new()), Vec::new()) };
    let stored = |column: &Option<Column>| {
        let key = grouping.keys.iter().find(|key| Some(&key.column) == column.as_ref());
        let call = grouping.calls.iter().find(|(own, _)| Some(own) == column.as_ref());
        let key = key.map(|key| Stored::Value(key.expr.clone()));
        key.or(call.map(|(_, call)| Stored::Call(call.clone()))).unwrap_or(Stored::Unusable)
    };
    (Some(grouping.keys.iter().map(|key| key.expr.clone()).collect()), columns.iter().map(stored).collect())
}

/// As it is written, and with some of its left joins as inner joins: a query's filter may have made them so.
fn readings(top: &Plan, dependencies: &[JoinDependency], contents: &dyn Fn(&Block) -> Contents) -> Vec<Form> {
    let written = Block::of(top);
    let (_, as_written) = contents(&written);
    let witnesses = |attachment: &Attachment| {
        let is_padded = |stored: &Stored| matches!(stored, Stored::Value(value) if value.as_column().is_some_and(|own| attachment.columns().contains(own)));
        let positions: Vec<usize> = (0..as_written.len()).filter(|at| is_padded(&as_written[*at])).collect();
        (attachment.kind == JoinKind::Left && !positions.is_empty())
            .then(|| (attachment.node.clone(), positions))
    };
    let optional: Vec<_> = written.attachments.iter().filter_map(witnesses).collect();
    let free = optional.len().min(MOST_OPTIONAL_JOINS);
    let form = |choice: usize| {
        let padded: Vec<_> =
            (0..free).filter(|at| choice >> at & 1 == 1).map(|at| optional[at].clone()).collect();
        let block =
            Block::with_inner(top, &padded.iter().map(|(node, _)| node.id()).collect::<Vec<NodeId>>());
        let (keys, stored) = contents(&block);
        let (masks, joins) = (masks(&block, &stored), Joins::of(&block, dependencies).into());
        Form { not_null: block.not_null(), block, keys, stored, padded, masks, joins }
    };
    (0..1 << free).map(form).collect()
}

fn masks(block: &Block, stored: &[Stored]) -> Vec<[Mask; 2]> {
    let (mut values, mut arguments) = (ColumnSet::new(), ColumnSet::new());
    let conditions = block.exprs().chain(block.attachments.iter().flat_map(Attachment::exprs));
    conditions.for_each(|condition| values.insert_all(condition.columns()));
    for column in stored {
        match column {
            Stored::Value(value) => values.insert_all(value.columns()),
            Stored::Call(call) => call.exprs().for_each(|expr| arguments.insert_all(expr.columns())),
            Stored::Unusable => {}
        }
    }
    arguments.insert_all(&values);
    block.leaves.iter().map(|leaf| [&values, &arguments].map(|columns| Mask::of(leaf, columns))).collect()
}
