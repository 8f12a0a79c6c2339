//! Row values. No value is a row: a test of rows is spelled out column by column, as the standard defines it.

use planlab_plan::{Comparison, Error, Expr, Function, Result, Span, Type, Value, counted};

use super::Binder;
use super::expr::null_test;
use crate::syntax::{self, Form};

impl Binder<'_> {
    /// A row, or an operation with one among its arguments.
    pub(super) fn row_test(&mut self, written: &syntax::Expr) -> Result<Expr> {
        let (args, span) = (written.args.as_slice(), written.span);
        match (&written.form, args) {
            (Form::Compare(comparison), [left, right]) => {
                let width = width(left).max(width(right));
                let (left, right) = (self.row_of(left, width)?, self.row_of(right, width)?);
                self.compare_rows(*comparison, &left, &right, span)
            }
            (Form::InList, [value, list @ ..]) => {
                let value = self.row(value)?;
                let tests = list.iter().map(|item| self.compare_with(Comparison::Equal, &value, item));
                tests.collect::<Result<_>>().map(Expr::or)
            }
            (Form::Between, [value, low, high]) => {
                let value = self.row(value)?;
                let above = self.compare_with(Comparison::GreaterOrEqual, &value, low)?;
                Ok(Expr::and(vec![above, self.compare_with(Comparison::LessOrEqual, &value, high)?]))
            }
            (Form::IsNull { negated }, [value]) => {
                let tests = self.row(value)?.into_iter().map(|value| null_test(value, *negated).at(span));
                Ok(Expr::and(tests.collect()))
            }
            _ => {
                let row = [written].into_iter().chain(args).find(|part| matches!(part.form, Form::Row));
                let message =
                    "a row of several values can only be compared, or tested with IN, BETWEEN or IS NULL";
                Err(Error::unsupported(message).at(row.map(|row| row.span)))
            }
        }
    }

    /// The values of a row, each of which can be read again and again. Anything else is a row of one.
    pub(super) fn row(&mut self, written: &syntax::Expr) -> Result<Vec<Expr>> {
        let values =
            if matches!(written.form, Form::Row) { &written.args } else { std::slice::from_ref(written) };
        values.iter().map(|value| self.pinned_expr(value)).collect()
    }

    /// Text that two rows share only if they are not distinct, for `count(DISTINCT (a, b))`.
    pub(super) fn row_as_text(&mut self, row: &syntax::Expr) -> Result<Expr> {
        let mut parts = Vec::new();
        for value in self.row(row)? {
            // Equal values of these types can be spelled differently, as 0 and -0 are.
            if value.ty().is_float() || value.ty() == Type::Interval {
                let message = format!(
                    "a row with a {} cannot be counted yet; count the rows of a SELECT DISTINCT",
                    value.ty()
                );
                return Err(Error::unsupported(message).at(value.span()));
            }
            self.repeat(&value, row.span)?;
            let text = Expr::cast(value, Type::Text)?;
            parts.extend([
                Expr::call(Function::Length, vec![text.clone()])?,
                Expr::literal(Value::text(":"), Type::Text),
                text,
            ]);
        }
        Ok(Expr::call(Function::Concat, parts)?.at(row.span))
    }

    fn row_of(&mut self, written: &syntax::Expr, wanted: usize) -> Result<Vec<Expr>> {
        match &written.form {
            Form::Scalar(query) => self.row_subquery(query, wanted, None, written.span),
            _ if width(written) == wanted => self.row(written),
            _ => {
                let (has, wanted) = (counted(width(written), "value"), counted(wanted, "value"));
                Err(Error::binding(format!("this has {has}, but is compared with {wanted}")).at(written.span))
            }
        }
    }

    fn compare_with(
        &mut self,
        comparison: Comparison,
        values: &[Expr],
        other: &syntax::Expr,
    ) -> Result<Expr> {
        values.iter().try_for_each(|value| self.repeat(value, other.span))?;
        let others = self.row_of(other, values.len())?;
        let test = self.compare_rows(comparison, values, &others, other.span);
        test.map(|test| test.at(other.span)).map_err(|error| error.at(other.span))
    }

    /// Rows of one length. Their order is that of the first values that differ.
    pub(super) fn compare_rows(
        &mut self,
        comparison: Comparison,
        left: &[Expr],
        right: &[Expr],
        span: Span,
    ) -> Result<Expr> {
        use Comparison::*;
        let pair = |comparison, index: usize| {
            Expr::compare(comparison, left[index].clone(), right[index].clone()).map(|test| test.at(span))
        };
        let pairs =
            |comparison, count| (0..count).map(|index| pair(comparison, index)).collect::<Result<Vec<_>>>();
        let strict = match comparison {
            Equal | NotDistinct => return pairs(comparison, left.len()).map(Expr::and),
            NotEqual | Distinct => return pairs(comparison, left.len()).map(Expr::or),
            Less | LessOrEqual => Less,
            Greater | GreaterOrEqual => Greater,
        };
        let mut cases = Vec::new();
        for index in 0..left.len() {
            let mut terms = pairs(Equal, index)?;
            terms.iter().try_for_each(|term| self.repeat(term, span))?;
            terms.push(pair(if index + 1 == left.len() { comparison } else { strict }, index)?);
            cases.push(Expr::and(terms).at(span));
        }
        Ok(Expr::or(cases))
    }
}

fn width(written: &syntax::Expr) -> usize {
    if matches!(written.form, Form::Row) { written.args.len() } else { 1 }
}
