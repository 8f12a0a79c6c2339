//! A query's groups from a reflection's: as they are, or put together from finer ones.

use planlab_plan::AggregateFunction::{self, *};
use planlab_plan::{
    Aggregate, AggregateCall, Column, ColumnSet, Comparison, Expr, ExprKind, Function, GroupingSets, Ids,
    NamedExpr, Op, Plan, Project, Type, Value,
};

use super::block::{Block, Grouping};
use super::facts::Facts;
use super::miss::{Miss, Role};
use super::source::Source;
use crate::rules::wording::{brief, listed};

/// What stands above the stored rows and the tables that are joined back.
pub(super) struct RollUp<'s, 'a> {
    source: &'s mut Source<'a>,
    /// Whether no group of the query has more than one stored row.
    is_single: bool,
    /// Whether the stored rows are the query's groups, so that nothing is aggregated.
    is_exact: bool,
    notes: Vec<String>,
    top: Top,
}

#[derive(Default)]
pub(super) struct Top {
    /// None if the rows are only projected.
    pub grouping: Option<Grouping>,
    pub items: Vec<NamedExpr>,
}

/// The function that makes the result of `call` from its results for parts of the rows.
pub(super) fn combiner(call: &AggregateCall) -> Option<AggregateFunction> {
    match call.function {
        Min | Max | BoolAnd | BoolOr | BitAnd | BitOr => Some(call.function),
        _ if call.distinct => None,
        Count | CountIf | Sum | SumInterval => Some(Sum),
        BitXor => Some(BitXor),
        _ => None,
    }
}

pub(super) fn same_call(facts: &Facts, a: &AggregateCall, b: &AggregateCall) -> bool {
    let plain = |call: &AggregateCall| {
        let mut call = call.clone();
        call.exprs_mut().for_each(|expr| *expr = facts.canonical(expr));
        if call.function == Count && !call.distinct && call.args.iter().all(|arg| facts.is_never_null(arg)) {
            call.args.clear();
        }
        call
    };
    (a.function, a.distinct, a.ty) == (b.function, b.distinct, b.ty) && plain(a) == plain(b)
}

/// The keys of a block's leaves, each with the columns that it determines.
pub(super) fn keys_of(block: &Block) -> Vec<(&ColumnSet, &[Column])> {
    let leaves = block.leaves.iter().map(Plan::props);
    leaves.flat_map(|props| props.keys.iter().map(|key| (key, &props.columns[..]))).collect()
}

impl<'s, 'a> RollUp<'s, 'a> {
    pub fn new(source: &'s mut Source<'a>, is_single: bool, is_exact: bool) -> RollUp<'s, 'a> {
        RollUp { source, is_single, is_exact, notes: Vec::new(), top: Top::default() }
    }

    /// Also says what it does.
    pub fn of(mut self, wanted: &Grouping) -> Result<(Top, Vec<String>), Miss> {
        let mut keys = wanted.keys.clone();
        for key in &mut keys {
            key.expr = self.source.express(&key.expr, Role::Key)?;
        }
        if self.is_exact {
            self.top.items = keys;
        } else {
            let by = listed(wanted.keys.iter().map(|key| &key.column));
            self.notes.push(match keys.is_empty() {
                true => "Its groups are rolled up into one.".to_owned(),
                false => format!("Its groups are rolled up by {by}."),
            });
            self.top.items = keys.iter().map(|key| NamedExpr::pass_through(&key.column)).collect();
            self.top.grouping = Some(Grouping { keys, calls: Vec::new() });
        }
        for (column, call) in &wanted.calls {
            let value = self.value_of(call).ok_or_else(|| self.miss_of(call))?;
            let expr = value.coerce(call.ty).map_err(|_| Miss::NoMeasure(call.clone()))?;
            self.top.define(column, expr);
        }
        Ok((self.top, self.notes))
    }

    fn value_of(&mut self, call: &AggregateCall) -> Option<Expr> {
        let stored = self.source.measure(call);
        match (stored, combiner(call)) {
            (Some(stored), _) if self.is_exact => Some(stored),
            (Some(stored), Some(function)) => self.combined(call, function, stored, None),
            (Some(stored), None) if self.is_single => self.combined(call, Max, stored, None),
            _ if call.function == Avg => self.average(call),
            (_, Some(function)) => {
                let filter = call.filter.as_ref().map(|filter| self.source.express(filter, Role::Argument));
                let part = self.part(call, call.args.first())?;
                self.combined(call, function, part, filter.transpose().ok()?)
            }
            _ if call.ignores_repeats() || call.function == AnyValue => self.over_dimensions(call),
            _ => None,
        }
    }

    /// What one stored row adds to the call, if that took `argument` and had no FILTER.
    fn part(&mut self, call: &AggregateCall, argument: Option<&Expr>) -> Option<Expr> {
        let Some(argument) = argument else { return self.source.measure(&AggregateCall::count_rows()) };
        let of = |argument: &Expr| AggregateCall::new(call.function, vec![argument.clone()], false).ok();
        let is_exact = !argument.ty().is_float() && !call.ty.is_float();
        let mut spellings = [argument, argument.unwidened()].into_iter().take(1 + usize::from(is_exact));
        let part = match spellings.find_map(|own| self.source.measure(&of(own)?)) {
            Some(measure) => measure,
            None => match self.source.express(argument, Role::Argument) {
                Ok(value) => self.weighted(call, value)?,
                Err(_) if *argument.kind() == ExprKind::Case => self.by_cases(call, argument)?,
                Err(_) if call.function == Count => {
                    let is_there =
                        self.source.express(&Expr::not_null_test(argument.clone()), Role::Argument);
                    self.weighted(&AggregateCall { function: CountIf, ..call.clone() }, is_there.ok()?)?
                }
                Err(_) => return None,
            },
        };
        part.coerce(call.ty).ok()
    }

    /// `value` is the same in all rows that a stored row stands for.
    fn weighted(&mut self, call: &AggregateCall, mut value: Expr) -> Option<Expr> {
        if self.source.may_have_empty_group && value.columns().is_empty() {
            let rows = self.source.measure(&AggregateCall::count_rows())?;
            let (none, nothing) = (Expr::literal(Value::Integer(0), rows.ty()), Expr::null(value.ty()));
            value =
                Expr::case(vec![(Expr::comparison(Comparison::Greater, rows, none), value)], nothing).ok()?;
        }
        if call.ignores_repeats() {
            return Some(value);
        }
        let rows = self.source.measure(&AggregateCall::count_rows())?;
        let zero = Expr::literal(Value::Integer(0), rows.ty());
        let weighted = match call.function {
            Count => Expr::case(vec![(Expr::not_null_test(value), rows)], zero).ok()?,
            CountIf => Expr::case(vec![(value, rows)], zero).ok()?,
            Sum => {
                let wide = if value.ty().is_decimal() { value } else { value.coerce(call.ty).ok()? };
                Expr::call(Function::Multiply, vec![wide, rows]).ok()?
            }
            _ => return None,
        };
        Some(weighted)
    }

    /// The rows of a stored group all take the same branch.
    fn by_cases(&mut self, call: &AggregateCall, case: &Expr) -> Option<Expr> {
        let mut args = Vec::new();
        for branch in case.args().chunks(2) {
            if let [condition, _] = branch {
                args.push(self.source.express(condition, Role::Argument).ok()?);
            }
            args.push(self.part(call, branch.last())?);
        }
        Some(Expr::new(ExprKind::Case, args, call.ty))
    }

    fn combined(
        &mut self,
        call: &AggregateCall,
        function: AggregateFunction,
        part: Expr,
        filter: Option<Expr>,
    ) -> Option<Expr> {
        let nothing = Expr::literal(call.of_nothing(), call.ty);
        if self.is_exact {
            return filter
                .map_or(Some(part.clone()), |filter| Expr::case(vec![(filter, part)], nothing).ok());
        }
        let upper = AggregateCall { filter, ..AggregateCall::new(function, vec![part], false).ok()? };
        let total = self.aggregate(upper)?;
        if call.of_nothing().is_null() {
            return Some(total);
        }
        self.notes.push(format!("{} is a sum of stored counts, and 0 where there are none.", brief(call)));
        Expr::coalesce(vec![total, nothing]).ok()
    }

    fn average(&mut self, call: &AggregateCall) -> Option<Expr> {
        let (known, mut sides) = (self.notes.len(), Vec::new());
        for function in [Sum, Count] {
            let part = AggregateCall::new(function, call.args.clone(), call.distinct).ok()?;
            let value = self.value_of(&AggregateCall { filter: call.filter.clone(), ..part })?;
            sides.push(value.coerce(Type::Double).ok()?);
        }
        self.notes.truncate(known);
        self.notes.push(format!("{} is a sum over a count, never an average of averages.", brief(call)));
        Expr::call(Function::Divide, sides).ok()
    }

    /// Repeats make no difference to the call, so each stored row can stand for all of its own.
    fn over_dimensions(&mut self, call: &AggregateCall) -> Option<Expr> {
        let mut upper = call.clone();
        for expr in upper.exprs_mut() {
            *expr = self.source.express(expr, Role::Argument).ok()?;
        }
        let is_constant = upper.exprs().all(|expr| expr.columns().is_empty());
        if self.source.may_have_empty_group && is_constant { None } else { self.aggregate(upper) }
    }

    fn aggregate(&mut self, upper: AggregateCall) -> Option<Expr> {
        let calls = &mut self.top.grouping.as_mut()?.calls;
        if let Some((column, _)) = calls.iter().find(|(_, own)| *own == upper) {
            return Some(Expr::column(column));
        }
        let column =
            self.source.ids.tentative_column(upper.function.name().to_owned(), upper.to_string(), upper.ty);
        calls.push((column.clone(), upper));
        Some(Expr::column(&column))
    }

    fn miss_of(&mut self, call: &AggregateCall) -> Miss {
        let is_on_dimensions = call.exprs().all(|expr| self.source.express(expr, Role::Argument).is_ok());
        let has_count = self.source.measure(&AggregateCall::count_rows()).is_some();
        match self.source.measure(call) {
            Some(_) => Miss::NoRollUp(call.clone()),
            None if is_on_dimensions && !has_count => Miss::NoCount(call.clone()),
            None => Miss::NoMeasure(call.clone()),
        }
    }
}

impl Top {
    /// A call that needs no repair gives its column directly.
    fn define(&mut self, column: &Column, expr: Expr) {
        let is_read = |own: &Column| self.items.iter().any(|item| item.expr.columns().contains(own));
        let mut calls = self.grouping.iter_mut().flat_map(|grouping| &mut grouping.calls);
        match calls.find(|(own, _)| Some(own) == expr.as_column() && !is_read(own)) {
            Some((own, _)) => {
                *own = column.clone();
                self.items.push(NamedExpr::pass_through(column));
            }
            None => self.items.push(NamedExpr { column: column.clone(), expr }),
        }
    }

    /// The expressions that read its input.
    pub fn reads(&self) -> ColumnSet {
        let (items, calls) =
            self.grouping.as_ref().map_or((&self.items, &[][..]), |own| (&own.keys, &own.calls));
        let exprs =
            items.iter().map(|item| &item.expr).chain(calls.iter().flat_map(|(_, call)| call.exprs()));
        exprs.fold(ColumnSet::new(), |read, expr| read.union(expr.columns()))
    }

    /// `node` is the query's, and lends its identity to an aggregate.
    pub fn over(self, mut input: Plan, node: &Plan, ids: &mut Ids) -> Plan {
        let mut items = self.items;
        if let Some(Grouping { keys, calls }) = self.grouping {
            input = match node.op() {
                Op::GroupingSets(sets) => {
                    items.extend(sets.masks.iter().map(|mask| NamedExpr::pass_through(&mask.column)));
                    node.with_op(GroupingSets { input, keys, calls, ..sets.clone() })
                }
                _ => node.with_op(Aggregate { input, keys, calls }),
            };
        }
        if items.iter().all(NamedExpr::is_pass_through) {
            input
        } else {
            ids.node(Project { input, items }, node.span())
        }
    }
}
