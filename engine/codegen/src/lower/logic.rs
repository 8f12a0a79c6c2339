//! AND, OR, CASE and COALESCE. What can fail is computed only in the rows that reach it. All else is computed in
//! every row and picked without a branch.

use planlab_plan::ExprKind;

use super::{Lowered, Lowering, Scalar};
use crate::ir::{Range, Statement, Val};
use crate::terms::TermId;

/// An OR so far if `is_or`, and else an AND.
pub(super) struct Verdict {
    is_or: bool,
    /// Whether any term is true, or no term is false.
    holds: Val,
    has_null: Val,
}

/// When a branch is taken.
#[derive(Clone, Copy)]
enum Guard {
    IsTrue(TermId),
    IsNotNull(TermId),
    Always,
}

impl Verdict {
    pub fn new(is_or: bool) -> Verdict {
        Verdict { is_or, holds: Val::truth(!is_or), has_null: Val::truth(false) }
    }

    pub fn add(&mut self, term: &Scalar) {
        self.holds = match self.is_or {
            true => self.holds.or(&term.is_true()),
            false => self.holds.and(&term.value.or(&term.null)),
        };
        self.has_null = self.has_null.or(&term.null);
    }

    fn is_open(&self) -> Val {
        if self.is_or { self.holds.not() } else { self.holds.clone() }
    }
}

impl Lowering<'_> {
    pub(super) fn conclude(&mut self, mut verdict: Verdict) -> Scalar {
        if !verdict.has_null.is(0) {
            verdict.holds = self.code.name("holds", verdict.holds);
        }
        Scalar { null: verdict.has_null.and(&verdict.is_open()), value: verdict.holds }
    }

    pub(super) fn connective(&mut self, is_or: bool, terms: &[TermId]) -> Lowered<Scalar> {
        let mut verdict = Verdict::new(is_or);
        for &term in terms {
            if !self.can_fail(term) || verdict.is_open().is(1) {
                verdict.add(&self.scalar(term)?);
                continue;
            }
            let (holds, has_null) =
                (self.code.flag("holds", verdict.holds), self.code.flag("has_null", verdict.has_null));
            verdict = Verdict { is_or, holds: holds.value.clone(), has_null: has_null.value.clone() };
            let depth = self.code.open_if(verdict.is_open());
            verdict.add(&self.scalar(term)?);
            self.code.set(&holds, verdict.holds);
            self.code.set(&has_null, verdict.has_null);
            self.code.close_to(depth);
            verdict = Verdict { is_or, holds: holds.value, has_null: has_null.value };
        }
        Ok(self.conclude(verdict))
    }

    pub(super) fn choice(&mut self, term: TermId) -> Lowered<Scalar> {
        let args = &self.terms[term].args;
        let (last, earlier) = (args[args.len() - 1], &args[..args.len() - 1]);
        let mut branches: Vec<(Guard, TermId)> = match self.terms[term].expr.kind() {
            ExprKind::Case => earlier.chunks(2).map(|pair| (Guard::IsTrue(pair[0]), pair[1])).collect(),
            _ => earlier.iter().map(|&arg| (Guard::IsNotNull(arg), arg)).collect(),
        };
        if args[1..].iter().any(|&arg| self.can_fail(arg)) {
            branches.push((Guard::Always, last));
            return self.lazy_choice(term, &branches);
        }
        let mut rest = self.scalar(last)?;
        for &(guard, result) in branches.iter().rev() {
            let taken = self.guard(guard)?;
            let own = self.branch(guard, result)?;
            let taken = if own.null == rest.null { taken } else { self.code.name("taken", taken) };
            let value = self.code.name_if_large("choice", taken.select(&own.value, &rest.value));
            rest = Scalar { value, null: taken.select(&own.null, &rest.null) };
        }
        Ok(rest)
    }

    fn lazy_choice(&mut self, term: TermId, branches: &[(Guard, TermId)]) -> Lowered<Scalar> {
        let ty = Scalar::type_of(self.terms[term].expr.ty());
        let value = self.code.declare(&format!("t{term}"), ty, ty.range());
        let null = self.code.declare(&format!("t{term}.is_null"), Val::truth(true).ty(), (0, 1));
        let (depth, mut is_nullable) = (self.code.depth(), false);
        let mut range: Range = (i128::MAX, i128::MIN);
        for &(guard, result) in branches {
            let taken = self.guard(guard)?;
            if taken.is(0) {
                continue;
            }
            self.code.open_if(taken.clone());
            let own = self.branch(guard, result)?;
            range = (range.0.min(own.value.range().0), range.1.max(own.value.range().1));
            is_nullable |= !own.null.is(0);
            self.code.set(&value, own.value);
            self.code.set(&null, own.null);
            if taken.is(1) {
                break;
            }
            self.code.otherwise();
        }
        self.code.close_to(depth);
        if !is_nullable {
            self.code
                .function
                .body
                .retain(|(_, statement)| !matches!(statement, Statement::Set(var, _) if *var == null.var));
        }
        Ok(Scalar { value: Val::var(value.var, ty, range), null: null.value.and(&Val::truth(is_nullable)) })
    }

    fn guard(&mut self, guard: Guard) -> Lowered<Val> {
        match guard {
            Guard::IsTrue(term) => self.truth(term),
            Guard::IsNotNull(term) => Ok(self.scalar(term)?.null.not()),
            Guard::Always => Ok(Val::truth(true)),
        }
    }

    /// The result, where its guard holds.
    fn branch(&mut self, guard: Guard, result: TermId) -> Lowered<Scalar> {
        let result = self.scalar(result)?;
        Ok(if matches!(guard, Guard::IsNotNull(_)) { Scalar::of(result.value) } else { result })
    }
}
