//! Columns of text that spell dates, in formats whose other values have types of their own.

use planlab_plan::{Result, Type, Value};
use planlab_protocol::ImportOptions;

use crate::task::Outlet;
use crate::typing::{Conventions, DATE_ORDER, Evidence, Parser, Verdict};

/// Columns go by any number that the caller likes, so long as it is small.
pub(crate) struct TextDates {
    conventions: Conventions,
    evidence: Vec<Evidence>,
    parsers: Vec<Option<Parser>>,
    is_order_given: bool,
}

impl TextDates {
    pub fn new(options: &ImportOptions) -> Result<TextDates> {
        let (conventions, is_order_given) =
            (Conventions::given(options)?, options.contains_key(DATE_ORDER.option));
        Ok(TextDates { conventions, evidence: Vec::new(), parsers: Vec::new(), is_order_given })
    }

    pub fn see(&mut self, column: usize, text: &str, row: u64) {
        if column >= self.evidence.len() {
            self.evidence.resize_with(column + 1, || Evidence::of_dates(&self.conventions));
        }
        self.evidence[column].see(text, row);
    }

    /// Finds which of these columns of text hold dates, and reports the order of day and month.
    pub fn decide(&mut self, mut columns: Vec<(usize, &str)>, outlet: &Outlet) -> Result<()> {
        let is_date = |parser: &Parser| matches!(parser.ty, Type::Date | Type::Timestamp);
        columns.retain(|(column, _)| {
            self.evidence.get(*column).is_some_and(|it| it.parsers().any(|it| is_date(&it)))
        });
        let named: Vec<_> = columns.iter().map(|(column, name)| (*name, &self.evidence[*column])).collect();
        let verdict = Verdict::of(&self.conventions, &named, "row")?;
        self.parsers = vec![None; self.evidence.len()];
        for ((column, _), parser) in columns.iter().zip(verdict.parsers) {
            self.parsers[*column] = Some(parser).filter(is_date);
        }
        if self.is_order_given || !columns.is_empty() {
            outlet.choose(DATE_ORDER.choice(verdict.date_order));
        }
        verdict.remarks.into_iter().for_each(|remark| outlet.remark(remark));
        Ok(())
    }

    /// None unless the column holds dates.
    pub fn ty(&self, column: usize) -> Option<Type> {
        Some(self.parsers.get(column)?.as_ref()?.ty)
    }

    /// None unless the column holds dates, and `ty` is a type for them.
    pub fn read(&self, column: usize, text: &str, ty: Type) -> Option<Value> {
        let parser = self.parsers.get(column)?.filter(|_| matches!(ty, Type::Date | Type::Timestamp))?;
        parser.read(text, &self.conventions)?.cast(ty).ok()
    }
}
