//! What an aggregate reads of its input, wherever it is called: its filter, arguments and order.

use planlab_codegen::Fold;
use planlab_plan::{AggregateCall, AggregateFunction, Column, Expr, Result, Type, Value};

use crate::batch::{Batch, Picks, compose};
use crate::compile::Compiler;
use crate::expr::{Conditions, Program, eval_all};
use crate::meter::Account;
use crate::sort::OrderKey;

/// The work of one step of the reference accumulator.
pub(crate) const ACCUMULATOR_WORK: usize = 40;

pub(crate) struct Measure {
    /// The first call that needs it.
    pub call: AggregateCall,
    pub method: Method,
    filter: Conditions,
    /// The arguments, then the keys of the order.
    values: Vec<Program>,
}

/// How an aggregate is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    Count,
    /// `sum` and `avg` of integers and decimals.
    ExactSum,
    FloatSum,
    Least,
    Greatest,
    Mode,
    /// Variances and standard deviations.
    Spread,
    /// From the sorted values.
    Quantile,
    /// By the reference accumulator, a row at a time.
    General,
}

/// The rows of a batch that count for a measure.
pub(crate) struct Reading {
    /// None if all do.
    pub picks: Option<Picks>,
    /// Their values. It lacks columns if it has no rows.
    pub values: Batch,
}

impl Method {
    fn of(call: &AggregateCall) -> Method {
        use AggregateFunction::{Avg, Count, Max, Min, Mode, Sum};
        match (call.function, call.args.as_slice()) {
            (Count, [] | [_]) => Method::Count,
            (Sum | Avg, [value]) if value.ty().is_float() => Method::FloatSum,
            (Sum | Avg, [value]) if value.ty().is_numeric() => Method::ExactSum,
            (Min, [_]) => Method::Least,
            (Max, [_]) => Method::Greatest,
            (Mode, [_]) => Method::Mode,
            (function, _) if function.is_spread() => Method::Spread,
            _ if call.quantile().is_some() => Method::Quantile,
            _ => Method::General,
        }
    }
}

impl Measure {
    pub fn compile(compiler: &Compiler, call: &AggregateCall, columns: &[Column]) -> Result<Measure> {
        let filter = compiler.programs(call.filter.iter().flat_map(Expr::and_terms), columns)?;
        let values =
            compiler.programs(call.args.iter().chain(call.order.iter().map(|key| &key.expr)), columns)?;
        Ok(Measure { call: call.clone(), method: Method::of(call), filter: Conditions::new(filter), values })
    }

    pub fn for_generator(&self) -> Option<planlab_codegen::Measure> {
        let argument = self.call.args.first().cloned();
        let is_plain =
            argument.as_ref().is_some_and(|value| !value.ty().is_pooled() && value.ty() != Type::Interval);
        let fold = match self.method {
            _ if self.call.distinct || !self.call.order.is_empty() => return None,
            Method::Count => Fold::Count,
            Method::ExactSum | Method::FloatSum => Fold::Sum,
            Method::Least if is_plain => Fold::Least,
            Method::Greatest if is_plain => Fold::Greatest,
            _ => return None,
        };
        Some(planlab_codegen::Measure { fold, argument, filter: self.filter.exprs().cloned().collect() })
    }

    /// Whether its state also answers `call`.
    pub fn serves(&self, call: &AggregateCall) -> bool {
        let own = &self.call;
        let same_values = (&own.args, own.distinct, &own.filter, &own.order, own.skips_nulls())
            == (&call.args, call.distinct, &call.filter, &call.order, call.skips_nulls())
            && !call.exprs().any(Expr::is_volatile);
        same_values
            && match Method::of(call) {
                Method::Count => true,
                Method::Spread | Method::General => own == call,
                method => method == self.method,
            }
    }

    /// Of the values of a reading.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.values.iter().map(Program::ty)
    }

    /// The order in which it needs its values, if any.
    pub fn order(&self) -> Vec<OrderKey> {
        let first = self.call.args.len();
        match self.method {
            Method::Quantile => vec![OrderKey::ascending(0, self.values[0].ty())],
            _ if self.call.function.depends_on_order() => (self.call.order.iter().enumerate())
                .map(|(at, key)| OrderKey {
                    position: first + at,
                    ty: key.expr.ty(),
                    descending: key.descending,
                    nulls_first: key.nulls_first,
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Leaves out the rows that fail the filter, whose arguments it never computes, and those that are NULL.
    pub fn read(&self, batch: &Batch, account: Account) -> Result<Reading> {
        let picks = self.filter.select(batch, account)?;
        let passed = batch.keep(picks.as_ref());
        if passed.rows() == 0 {
            return Ok(Reading { picks, values: Batch::without_columns(0) });
        }
        let values = eval_all(&self.values, &passed, account)?;
        let skipped =
            self.call.args.first().filter(|_| self.call.skips_nulls()).and_then(|_| values[0].nulls());
        let present = skipped.map(|nulls| nulls.inner().set_indices_u32().collect::<Picks>());
        let values = Batch::new(values, passed.rows()).keep(present.as_ref());
        let picks = match (picks, present) {
            (Some(picks), Some(present)) => Some(compose(&picks, &present).into()),
            (picks, present) => picks.or(present),
        };
        Ok(Reading { picks, values })
    }

    /// Puts the arguments of one row of a reading into `out`.
    pub fn arguments(&self, values: &Batch, row: usize, out: &mut Vec<Value>) {
        out.clear();
        out.extend(values.columns().zip(&self.call.args).map(|(column, arg)| column.value(row, arg.ty())));
    }
}
