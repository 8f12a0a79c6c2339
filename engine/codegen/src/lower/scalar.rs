//! A term as a value and a flag for NULL. Where no NULL can come, the flag is a constant and leaves no code.

use planlab_plan::{Expr, ExprKind, Type};

use super::{Lowered, Lowering, arithmetic, compare, dates};
use crate::ir::{Ty, Val};
use crate::terms::TermId;
use crate::{Lack, Status};

/// The parts of an expression that is lowered by recursion, or handed to the interpreter whole.
const LARGEST_TERM: u32 = 500;

#[derive(Clone)]
pub(super) struct Scalar {
    /// Exact numbers, dates and times are 64-bit integers. Under a NULL it may be anything.
    pub value: Val,
    pub null: Val,
}

impl Scalar {
    pub fn type_of(ty: Type) -> Ty {
        match ty {
            Type::Boolean => Ty::I32,
            Type::Real | Type::Double => Ty::F64,
            _ => Ty::I64,
        }
    }

    pub fn of(value: Val) -> Scalar {
        Scalar { value, null: Val::truth(false) }
    }

    pub fn null(ty: Type) -> Scalar {
        Scalar { value: Val::constant(Scalar::type_of(ty), 0), null: Val::truth(true) }
    }

    pub fn is_true(&self) -> Val {
        self.value.and(&self.null.not())
    }

    pub fn or_zero(&self) -> Val {
        self.null.select(&Val::constant(self.value.ty(), 0), &self.value)
    }
}

/// Whether its values fit in a variable.
pub(super) fn is_plain(ty: Type) -> bool {
    !ty.is_pooled() && ty != Type::Interval
}

impl Lowering<'_> {
    pub(super) fn recall(&self, term: TermId) -> Option<Scalar> {
        let is_visible = |(own, scope, _): &&(TermId, _, _)| {
            *own == term && Option::is_none_or(*scope, |scope| self.code.sees(scope))
        };
        self.known.iter().rfind(is_visible).map(|(_, _, scalar)| scalar.clone())
    }

    pub(super) fn is_small(&self, term: TermId) -> bool {
        self.terms[term].size <= LARGEST_TERM
    }

    pub(super) fn spelled(&self, term: TermId) -> String {
        if self.is_small(term) {
            self.terms[term].expr.to_string()
        } else {
            "so long an expression".to_owned()
        }
    }

    pub(super) fn truth(&mut self, term: TermId) -> Lowered<Val> {
        Ok(self.scalar(term)?.is_true())
    }

    pub(super) fn scalar(&mut self, term: TermId) -> Lowered<Scalar> {
        if let Some(known) = self.recall(term) {
            return Ok(known);
        }
        let (expr, node) = (self.terms[term].expr.clone(), self.terms[term].node);
        if !self.is_small(term) {
            return Err(Lack { node, what: self.spelled(term) });
        }
        if self.is_constant(term) {
            return Ok(self.constant(term)?.unwrap_or_else(|| {
                self.code.stop_if(Val::truth(true), Status::Declined, "a constant fails");
                Scalar::null(expr.ty())
            }));
        }
        // A column is loaded for whoever reads it, and anything else is computed for the operator that has it.
        let reader = self.code.node;
        if expr.as_column().is_none() {
            self.code.node = node;
        }
        let Scalar { value, null } = self.compute(term, &expr)?;
        let name = format!("t{term}");
        let value = if value.is_truth() {
            self.code.name_if_large(&name, value)
        } else {
            self.code.name(&name, value)
        };
        let scalar = Scalar { value, null: self.code.name_if_large(&format!("{name}.is_null"), null) };
        self.code.node = reader;
        self.known.push((term, Some(self.code.scope()), scalar.clone()));
        Ok(scalar)
    }

    fn compute(&mut self, term: TermId, expr: &Expr) -> Lowered<Scalar> {
        if let Some(column) = expr.as_column() {
            let mark =
                self.marks.iter().find(|(own, _)| own == column).map(|(_, mark)| Scalar::of(mark.clone()));
            let input = self.place_of(column).filter(|_| column.ty() != Type::Interval);
            let read = mark.or_else(|| self.read(input?.0, expr, None));
            return read.ok_or_else(|| self.lack(&format!("{column}, whose values take more than 64 bits")));
        }
        let is_native = self.is_native(term);
        let beforehand = self
            .sole_input(term)
            .filter(|_| is_plain(expr.ty()) && (!is_native || self.is_of_dictionary(expr)));
        match beforehand.and_then(|input| self.read(input, expr, None)) {
            Some(scalar) => Ok(scalar),
            None if is_native => self.operation(term, expr),
            None => Err(self.lack(&expr.to_string())),
        }
    }

    /// Whether all that it reads is one text column with few distinct values.
    fn is_of_dictionary(&self, expr: &Expr) -> bool {
        let column = expr.parts().find_map(Expr::as_column).filter(|column| column.ty() == Type::Text);
        let place = column.filter(|_| expr.columns().len() == 1).and_then(|column| self.place_of(column));
        place.is_some_and(|(input, position)| self.data.is_dictionary(input, position))
    }

    /// Whether there is code for its outermost operation.
    fn is_native(&self, term: TermId) -> bool {
        let (expr, args) = (&self.terms[term].expr, &self.terms[term].args);
        let is_comparable = |&arg: &TermId| {
            let expr = &self.terms[arg].expr;
            is_plain(expr.ty())
                || matches!(expr.ty(), Type::Text | Type::Blob)
                    && (expr.as_column().is_some() || self.is_constant(arg))
        };
        match expr.kind() {
            ExprKind::Compare(_) | ExprKind::Between | ExprKind::IsNull | ExprKind::IsNotNull => {
                args.iter().all(is_comparable)
            }
            ExprKind::InList => compare::is_short(expr) && args.iter().all(is_comparable),
            ExprKind::Cast { .. } | ExprKind::Call(_) => arithmetic::covers(expr) || dates::covers(expr),
            _ => is_plain(expr.ty()),
        }
    }

    fn operation(&mut self, term: TermId, expr: &Expr) -> Lowered<Scalar> {
        let args = self.terms[term].args.clone();
        match expr.kind() {
            ExprKind::And | ExprKind::Or => self.connective(*expr.kind() == ExprKind::Or, &args),
            ExprKind::Not => self.scalar(args[0]).map(|term| Scalar { value: term.value.not(), ..term }),
            ExprKind::IsNull => Ok(Scalar::of(self.scalar(args[0])?.null)),
            ExprKind::IsNotNull => Ok(Scalar::of(self.scalar(args[0])?.null.not())),
            ExprKind::Compare(comparison) => self.compare(*comparison, args[0], args[1]),
            ExprKind::Between => self.between(&args),
            ExprKind::InList => self.in_list(&args),
            ExprKind::Case | ExprKind::Coalesce => self.choice(term),
            _ if arithmetic::covers(expr) => self.arithmetic(term),
            _ => self.of_dates(term),
        }
    }
}
