//! Another engine, as the printer sees it: how it spells things, and what it cannot say.
//!
//! All SQL is first written with standard quotes, which the layout relies on. [`Target::finished`] changes them.

mod aggregates;
mod casts;
mod constants;
mod formats;
mod limits;
mod phrases;
mod quoting;
mod regex;
mod template;
mod types;

use std::cell::RefCell;

use planlab_plan::{Expr, ExprKind, Function};

use super::Dialect;
pub(super) use casts::explicit;
use phrases::Phrase;
pub(super) use template::Call;

/// Something that a script does not do as planlab does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub what: String,
    pub why: String,
    /// Whether the script cannot give the same rows. Otherwise only some values tell the engines apart.
    pub is_blocking: bool,
}

pub(super) type Spell<'a> = &'a dyn Fn(&Expr) -> String;

pub(crate) struct Target {
    pub dialect: Dialect,
    phrases: Vec<Phrase>,
    gaps: RefCell<Vec<Gap>>,
}

impl Target {
    pub fn new(dialect: Dialect) -> Target {
        Target { dialect, phrases: phrases::of(dialect), gaps: RefCell::default() }
    }

    /// Whether its types and constants are not those of planlab.
    pub fn is_foreign(&self) -> bool {
        matches!(self.dialect, Dialect::Postgres | Dialect::Spark)
    }

    pub fn is_spark(&self) -> bool {
        self.dialect == Dialect::Spark
    }

    pub fn lacks(&self, what: &str, why: &str) {
        self.note(Gap { what: what.to_owned(), why: why.to_owned(), is_blocking: true });
    }

    pub fn may_differ(&self, what: &str, why: &str) {
        self.note(Gap { what: what.to_owned(), why: why.to_owned(), is_blocking: false });
    }

    pub fn note(&self, gap: Gap) {
        let mut gaps = self.gaps.borrow_mut();
        if !gaps.contains(&gap) {
            gaps.push(gap);
        }
    }

    /// The blocking ones first.
    pub fn gaps(&self) -> Vec<Gap> {
        let gaps = self.gaps.borrow();
        let of_kind = |is_blocking| gaps.iter().filter(move |gap| gap.is_blocking == is_blocking);
        of_kind(true).chain(of_kind(false)).cloned().collect()
    }

    pub(super) fn direction(&self, descending: bool, nulls_first: bool) -> &'static str {
        // Spark sorts NULL as the smallest value.
        match (descending, nulls_first, self.is_spark()) {
            (false, false, false) | (false, true, true) => "",
            (false, false, true) => " NULLS LAST",
            (false, true, false) => " NULLS FIRST",
            (true, true, false) | (true, false, true) => " DESC",
            (true, true, true) => " DESC NULLS FIRST",
            (true, false, false) => " DESC NULLS LAST",
        }
    }

    /// The text of one part of an expression. None where that is planlab's own.
    pub(super) fn part(&self, expr: &Expr, spell: Spell) -> Option<String> {
        if self.dialect == Dialect::Portable {
            return None;
        }
        let (args, ty) = (expr.args(), expr.ty());
        self.check_type(ty);
        let between_types = |key: &str, word: &str| {
            let shown = format!("{word} from {} to {ty}", args[0].ty());
            self.translate(&Call::new(key, &shown, &[args[0].clone(), Expr::null(ty)], ty, spell))
        };
        match expr.kind() {
            ExprKind::Literal(value) if self.is_foreign() => Some(self.literal(value, ty)),
            ExprKind::Literal(value) => {
                self.check_text(value.as_text()?);
                None
            }
            ExprKind::Cast { .. } => between_types("Cast", "CAST"),
            ExprKind::Call(Function::TryCast) => between_types("TryCast", "TRY_CAST"),
            ExprKind::Call(function) => {
                self.translate(&Call::new(&format!("{function:?}"), function.name(), args, ty, spell))
            }
            ExprKind::Compare(_) | ExprKind::InList => {
                self.translate(&Call::new("Compare", "A comparison", args, ty, spell))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
