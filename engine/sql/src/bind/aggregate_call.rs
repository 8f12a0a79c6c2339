//! Calls of aggregates and of GROUPING. Each leaves a column in its place, and waits for the grouping.

use planlab_plan::{AggregateCall, AggregateFunction, Column, Error, Expr, OrderedExpr, Result, Span, Type};

use super::Binder;
use super::expr::needs_guard;
use super::scope::Scope;
use super::subquery::columns_of;
use crate::limits;
use crate::syntax::{self, Form, OrderItem};

/// The bits of a BIGINT that is not negative.
const MASK_BITS: usize = 63;

/// An aggregate that the select list, HAVING, QUALIFY or ORDER BY has called.
pub(super) struct Call {
    pub column: Column,
    pub call: AggregateCall,
    pub span: Span,
}

/// A call of GROUPING.
pub(super) struct Mask {
    pub column: Column,
    pub keys: Vec<Expr>,
}

impl Scope {
    fn admit(&self, what: &str) -> Result<()> {
        let Some(clause) = self.bars_aggregates else { return Ok(()) };
        let advice = if clause == "WHERE" { "; to filter groups, use HAVING" } else { "" };
        Err(Error::binding(format!("{what} cannot be used in {clause}{advice}")))
    }
}

impl Binder<'_> {
    /// The column that will hold the aggregate.
    pub(super) fn aggregate_call(
        &mut self,
        function: AggregateFunction,
        written: &syntax::Call,
        args: &[syntax::Expr],
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        let call = self.unguarded(|this| this.aggregate_of(function, written, args))?;
        let read = columns_of(call.exprs());
        if self.scope.reads_window(&read) {
            return Err(Error::binding(
                "a window function cannot be used inside an aggregate; compute it in a subquery",
            ));
        }
        // As the standard has it, an aggregate of an outer query's columns belongs to that query.
        let reads_own = self.scope.columns.intersects(&read);
        let outer =
            self.enclosing.iter_mut().rev().find(|scope| !reads_own && scope.columns.intersects(&read));
        let owner = outer.unwrap_or(&mut self.scope);
        owner.admit(&format!("the aggregate {}", function.name()))?;
        if owner.reads_aggregate(&read) {
            let message = "an aggregate cannot be used inside another; compute the inner one in a subquery";
            return Err(Error::binding(message));
        }
        if let Some(earlier) = owner.calls.iter().find(|earlier| earlier.call == call) {
            return Ok(Expr::column(&earlier.column));
        }
        let column =
            self.labels.column(&mut self.ids, function.name(), Some(call.to_string()), alias, call.ty);
        owner.calls.push(Call { column: column.clone(), call, span });
        limits::check(owner.calls.len(), limits::LIST, "aggregates", span)?;
        Ok(Expr::column(&column))
    }

    /// For what is computed for every row, whichever group it joins and whichever branch of a CASE is taken.
    pub(super) fn unguarded<T>(&mut self, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let around = (std::mem::take(&mut self.scope.guard), self.scope.grouped.take());
        let admits_unnest = std::mem::take(&mut self.scope.admits_unnest);
        let bound = bind(self);
        self.scope.admits_unnest = admits_unnest;
        (self.scope.guard, self.scope.grouped) = around;
        bound
    }

    /// The call itself, with or without OVER. To be bound [`Binder::unguarded`].
    pub(super) fn aggregate_of(
        &mut self,
        function: AggregateFunction,
        written: &syntax::Call,
        args: &[syntax::Expr],
    ) -> Result<AggregateCall> {
        let mut filter =
            written.filter.as_ref().map(|filter| self.condition(filter, "FILTER")).transpose()?;
        if let Some((condition, place)) = filter.as_mut().zip(written.filter.as_ref())
            && args.iter().any(needs_guard)
        {
            *condition = self.pin(condition.clone(), place.span)?;
            self.scope.guard.push(condition.clone());
        }
        let is_count = function == AggregateFunction::Count;
        let args = match args {
            [row @ syntax::Expr { form: Form::Row, .. }] if is_count && written.distinct => {
                vec![self.row_as_text(row)?]
            }
            _ => self.exprs(args)?,
        };
        let order = self.ordered_exprs(&written.order)?;
        let call = if is_count && args.is_empty() && !written.distinct && !written.within_group {
            AggregateCall::count_rows()
        } else if written.star {
            let message = if is_count {
                "count(*) takes neither DISTINCT nor WITHIN GROUP"
            } else {
                "only count takes *"
            };
            return Err(Error::binding(message));
        } else if written.within_group {
            within_group(function, args, order, written.distinct)?
        } else {
            AggregateCall { order, ..AggregateCall::new(function, args, written.distinct)? }
        };
        if written.ignore_nulls && !call.skips_nulls() {
            return Err(Error::binding(format!("{} takes no IGNORE NULLS; use FILTER", function.name())));
        }
        Ok(AggregateCall { filter, ..call })
    }

    /// The ORDER BY of a call or a window, where a number is a constant and not a position.
    pub(super) fn ordered_exprs(&mut self, order: &[OrderItem]) -> Result<Vec<OrderedExpr>> {
        let mut keys = Vec::new();
        for OrderItem { key, descending, nulls_first, .. } in order {
            if let Some(key) = key {
                keys.push(OrderedExpr {
                    expr: self.expr(&key.expr)?,
                    descending: *descending,
                    nulls_first: *nulls_first,
                });
            }
        }
        Ok(keys)
    }

    /// The column that will hold `GROUPING(args)`.
    pub(super) fn mask(&mut self, args: &[syntax::Expr], alias: Option<&str>, span: Span) -> Result<Expr> {
        self.scope.admit("GROUPING")?;
        if !(1..=MASK_BITS).contains(&args.len()) {
            return Err(Error::binding(format!("GROUPING takes 1 to {MASK_BITS} keys of the GROUP BY")));
        }
        let keys = self.exprs(args)?;
        let read = columns_of(&keys);
        if !self.scope.columns.intersects(&read)
            && self.enclosing.iter().any(|scope| scope.columns.intersects(&read))
        {
            let message =
                "GROUPING of an outer query's keys is not supported yet; call it outside the subquery";
            return Err(Error::unsupported(message));
        }
        if let Some(earlier) = self.scope.masks.iter().find(|earlier| earlier.keys == keys) {
            return Ok(Expr::column(&earlier.column));
        }
        let text = format!("grouping({})", planlab_plan::comma_separated(&keys));
        let column = self.labels.column(&mut self.ids, "grouping", Some(text), alias, Type::BigInt);
        self.scope.masks.push(Mask { column: column.clone(), keys });
        limits::check(self.scope.masks.len(), limits::LIST, "calls of GROUPING", span)?;
        Ok(Expr::column(&column))
    }
}

fn within_group(
    function: AggregateFunction,
    args: Vec<Expr>,
    order: Vec<OrderedExpr>,
    distinct: bool,
) -> Result<AggregateCall> {
    match (function, order.as_slice()) {
        (AggregateFunction::StringAgg, _) => {
            Ok(AggregateCall { order, ..AggregateCall::new(function, args, distinct)? })
        }
        (_, [key]) if !distinct => AggregateCall::within_group(function, args, key.clone()),
        _ => {
            Err(Error::binding(format!("{} takes one key in WITHIN GROUP, and no DISTINCT", function.name())))
        }
    }
}
