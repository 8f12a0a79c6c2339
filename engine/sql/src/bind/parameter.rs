//! Parameters, and their types. One that has none yet binds like a bare NULL, and the cast that its context then
//! puts around it says which type is wanted.

use planlab_plan::{Catalog, Error, Expr, ExprKind, Result, Syntax, Type};

use super::{Binder, bind_with};
use crate::{Parameters, Query};

/// The query's parameters, with the types that their contexts give them, or else text. Without arguments, it can
/// get only as far as the first parameter whose value binding needs.
pub fn infer_parameters(query: &Query, catalog: &Catalog) -> Result<Parameters> {
    let mut parameters = query.parameters.clone();
    let typed = |parameters: &Parameters| parameters.list.iter().filter(|own| own.ty.is_some()).count();
    loop {
        let typed_before = typed(&parameters);
        let outcome = bind_with(query, catalog, &mut parameters);
        if let Err(Error { awaited: Some(index), .. }) = outcome {
            let awaited = &mut parameters.list[usize::from(index)];
            let is_news = !std::mem::replace(&mut awaited.is_inlined, true);
            if awaited.argument.is_none() {
                return Ok(parameters);
            } else if is_news {
                continue;
            }
        }
        // What a change leaves open is a value for a column, which converts it.
        if typed(&parameters) == typed_before && !parameters.are_of_change {
            for open in parameters.list.iter_mut().filter(|own| !own.is_inlined) {
                open.ty.get_or_insert(Type::Text);
            }
        }
        if typed(&parameters) == typed_before {
            return outcome.map(|_| Parameters { are_settled: true, ..parameters });
        }
    }
}

impl Binder<'_> {
    pub(super) fn parameter(&self, index: u16) -> Result<Expr> {
        match self.parameters.list.get(usize::from(index)) {
            Some(parameter) => parameter.bound(index),
            None => Err(Error::binding("a parameter can stand only in the statement of a PREPARE")),
        }
    }

    /// Notes the types that an expression asks of parameters that have none.
    pub(super) fn infer_from(&mut self, expr: &Expr) {
        if !expr.has_parameter() || self.parameters.are_settled {
            return;
        }
        self.infer_from_cast(expr, false);
        for (position, arg) in expr.args().iter().enumerate() {
            // `abs(NULL)` and `NULL + NULL` are integers only for want of anything better.
            let is_guess = matches!(expr.kind(), ExprKind::Call(function) if arg.ty() == Type::Integer
                && ((position == 0 && function.syntax() == Syntax::Call)
                    || expr.args().iter().all(|arg| cast_parameter(arg).is_some())));
            self.infer_from_cast(arg, is_guess);
            self.infer_from(arg);
        }
    }

    fn infer_from_cast(&mut self, cast: &Expr, is_guess: bool) {
        let Some(index) = cast_parameter(cast) else { return };
        let parameter = &mut self.parameters.list[index];
        if parameter.ty.is_none() {
            let is_implicit = *cast.kind() == ExprKind::Cast { implicit: true };
            parameter.ty = Some(cast.ty());
            parameter.widens = is_implicit && (is_guess || cast.ty().is_decimal());
        }
    }

    /// Whether a number of rows has to wait for EXECUTE. Any number will do for the rest of PREPARE.
    pub(super) fn defers_row_count(&mut self, count: &Expr) -> bool {
        let mut is_deferred = false;
        for index in count.parts().filter_map(Expr::as_parameter) {
            let parameter = &mut self.parameters.list[usize::from(index)];
            parameter.ty.get_or_insert(Type::BigInt);
            if parameter.argument.is_none() {
                (parameter.is_inlined, is_deferred) = (true, true);
            }
        }
        is_deferred
    }
}

/// The parameter without a type that this is a cast of.
fn cast_parameter(expr: &Expr) -> Option<usize> {
    let (ExprKind::Cast { .. }, [value]) = (expr.kind(), expr.args()) else { return None };
    value.as_parameter().filter(|_| value.ty() == Type::Null).map(usize::from)
}
