//! Handing rows on. Only what was computed is written out. A column of an input is just a row number until it is read.

use planlab_plan::{Column, Expr, NodeId};

use super::scalar::is_plain;
use super::{Lowered, Lowering};
use crate::ir::{Binary, Cell, Ty, Val};
use crate::terms::TermId;
use crate::{Count, Lack, Output, Slot, Status};

impl Lowering<'_> {
    pub(super) fn hand_on(&mut self, node: NodeId, columns: &[Column]) -> Lowered {
        self.code.node = node;
        let terms =
            columns.iter().map(|column| self.term(&Expr::column(column))).collect::<Lowered<Vec<_>>>()?;
        let is_ready = |&term: &TermId| {
            let column = self.terms[term].expr.as_column();
            column.and_then(|column| self.place_of(column)).is_some() || self.constant_value(term).is_some()
        };
        if self.walk.is_sifting() && self.is_in_step() && terms.iter().all(is_ready) {
            self.code.remark("every row goes on as it is, so there is no loop");
        } else {
            self.at_node(node);
        }
        if self.is_in_step() {
            self.counts.push((Count::Made, self.walk.rows.clone()));
            return self.write_row(&terms, &self.inputs[0].row.clone(), true);
        }
        let made = self.new_counter(Count::Made, "made");
        if self.multiplies {
            self.stop_if_full(&made.value);
        }
        self.write_row(&terms, &made.value, false)?;
        self.code.add_to(&made, &Val::int(1));
        Ok(())
    }

    pub(super) fn stop_if_full(&mut self, made: &Val) {
        let is_full = made.binary(Binary::Equal, &self.slot(Slot::Capacity, "capacity"));
        self.code.stop_if(is_full, Status::Full, "the output is full");
    }

    /// Writes row `at` of the output.
    pub(super) fn write_row(&mut self, terms: &[TermId], at: &Val, is_in_step: bool) -> Lowered {
        let mut noted = if is_in_step { vec![0] } else { Vec::new() };
        for &term in terms {
            let expr = self.terms[term].expr.clone();
            let constant = self.constant_value(term);
            let output = match (expr.as_column().and_then(|column| self.place_of(column)), constant) {
                (Some((input, position)), _) => {
                    let (row, is_present) =
                        (self.inputs[input].row.clone(), self.inputs[input].is_present.clone());
                    if !noted.contains(&input) {
                        noted.push(input);
                        let rows = self
                            .slot(Slot::RowsOf(input), if input == 0 { "out.rows" } else { "out.held_rows" });
                        self.code.store(rows.at(Cell::I32, at), is_present.select(&row, &Val::int(-1)));
                    }
                    Output::Input { input, position, is_padded: !is_present.is(1) }
                }
                (None, Some(value)) => Output::Constant(value, expr.ty()),
                (None, None) if is_plain(expr.ty()) => self.write_computed(term, at)?,
                (None, None) => return Err(Lack { node: self.terms[term].node, what: self.spelled(term) }),
            };
            self.outputs.push(output);
        }
        Ok(())
    }

    fn write_computed(&mut self, term: TermId, at: &Val) -> Lowered<Output> {
        let (scalar, number) = (self.scalar(term)?, self.outputs.len());
        let (is_float, is_nullable) = (scalar.value.ty() == Ty::F64, !scalar.null.is(0));
        let values = self.slot(Slot::Computed(number), &format!("out.t{term}"));
        match is_float {
            true => self.code.store(values.at(Cell::F64, at), scalar.or_zero()),
            false => self.code.store(values.at(Cell::I64, at), scalar.or_zero().wide()),
        }
        if is_nullable {
            let nulls = self.slot(Slot::IsNull(number), &format!("out.t{term}.is_null"));
            self.code.store(nulls.at(Cell::Byte, at), scalar.null);
        }
        Ok(Output::Computed { is_float, is_nullable })
    }
}
