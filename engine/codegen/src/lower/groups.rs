//! Aggregating one morsel into a small table of its own, which the executor then merges into the operator's groups.
//!
//! That table may keep equal keys apart, so a text is just its code and a float its bits.

use planlab_plan::Type;

use super::arithmetic::Checks;
use super::compare::ordered;
use super::keys::Found;
use super::{Lowered, Lowering, Scalar};
use crate::ir::{Binary, Cell, Mutable, Place, Ty, Unary, Val};
use crate::terms::TermId;
use crate::{Count, Fold, GroupState, Grouping, MOST_PAIRS, MOST_ROWS, Measure, Slot};

/// Keys with no more combinations than this index an array.
const MOST_GRID_PLACES: i128 = 1 << 14;
const MOST_PACKED: i128 = 1 << 62;

/// A cell of a group's record. Those of the only group are variables.
enum State {
    Variable(Mutable),
    Stored(Place),
}

/// The record of the row's group.
struct Record {
    /// The address of the table and the first cell. None if there are no keys.
    stored: Option<(Val, Val)>,
    variables: Vec<Mutable>,
}

impl State {
    fn value(&self) -> Val {
        match self {
            State::Variable(variable) => variable.value.clone(),
            State::Stored(place) => place.load(),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn group(&mut self, grouping: &Grouping) -> Lowered {
        self.at_node(grouping.node);
        let keys = grouping.keys.iter().map(|key| self.term(key)).collect::<Lowered<Vec<_>>>()?;
        let mut record = Record { stored: None, variables: Vec::new() };
        if keys.is_empty() {
            self.counts.push((Count::Made, Val::int(1)));
        } else {
            let group = self.group_of_row(&keys)?;
            // The size of a record is known only once all measures have taken their cells.
            let cells = self.slot(Slot::RecordCells, "cells");
            let first = self.code.name("record", group.binary(Binary::Multiply, &cells));
            record.stored = Some((self.slot(Slot::States, "states"), first));
        }
        let size = self.state(&mut record, "size", Ty::I64);
        for measure in &grouping.measures {
            self.measure(measure, &mut record, &size)?;
        }
        self.update(&size, size.value().with(Binary::Add, 1));
        self.code.close_to(0);
        for (cell, variable) in record.variables.into_iter().enumerate() {
            let states = self.slot(Slot::States, "states");
            self.code.store(states.at(cell_of(variable.value.ty()), &Val::int(cell as i32)), variable.value);
        }
        Ok(())
    }

    fn group_of_row(&mut self, keys: &[TermId]) -> Lowered<Val> {
        let (mut words, mut packed, mut combinations) = (Vec::new(), Val::long(0), 1);
        for &term in keys {
            let expr = &self.terms[term].expr;
            if expr.ty() == Type::Interval && !self.is_constant(term) {
                return Err(self.lack("a key that is an interval"));
            }
            let Scalar { value, null } =
                if self.constant_value(term).is_some() { continue } else { self.scalar(term)? };
            let value = if value.ty() == Ty::F64 { value.unary(Unary::Bits) } else { value.wide() };
            let (min, max) = value.range();
            let steps = max - min + 1 + i128::from(!null.is(0));
            if steps > MOST_PACKED {
                words.push(self.word(&Scalar { value, null }));
                continue;
            }
            if combinations * steps > MOST_PACKED {
                words.push(self.code.name("key", std::mem::replace(&mut packed, Val::long(0))));
                combinations = 1;
            }
            let step = null.select(&Val::long(steps as i64 - 1), &value.with(Binary::Subtract, min as i64));
            packed = packed.with(Binary::Multiply, steps as i64).plus(&step);
            combinations *= steps;
        }
        let found = self.find_group(words, packed, combinations);
        let groups = self.new_counter(Count::Made, "groups");
        let depth = self.code.open_if(found.number.value.with(Binary::Equal, 0));
        self.stop_if_full(&groups.value);
        self.write_row(keys, &groups.value, false)?;
        self.insert(&found, &groups);
        self.code.close_to(depth);
        Ok(found.number.value.with(Binary::Subtract, 1))
    }

    fn find_group(&mut self, mut words: Vec<Val>, packed: Val, combinations: i128) -> Found {
        let places = self.slot(Slot::OwnPlaces, "groups.places");
        if words.is_empty() && combinations <= MOST_GRID_PLACES {
            self.states.grid_places = Some(combinations as usize);
            return self.find_at(&places, packed.narrow());
        }
        words.extend((combinations > 1).then(|| self.code.name("key", packed)));
        self.states.words = words.len();
        let last = self.slot(Slot::LastPlace, "last_place");
        self.find_hashed(words, &places, &last, Slot::OwnWords)
    }

    fn state(&mut self, record: &mut Record, name: &str, ty: Ty) -> State {
        self.states.cells += 1;
        match &record.stored {
            Some((states, first)) => State::Stored(states.at(cell_of(ty), first).plus(self.states.cells - 1)),
            None => {
                record.variables.push(self.code.declare(name, ty, ty.range()));
                State::Variable(record.variables[record.variables.len() - 1].clone())
            }
        }
    }

    fn update(&mut self, state: &State, value: Val) {
        match state {
            State::Variable(variable) => self.code.set(variable, value),
            State::Stored(place) => self.code.store(place.clone(), value),
        }
    }

    fn measure(&mut self, measure: &Measure, record: &mut Record, size: &State) -> Lowered {
        let depth = self.code.depth();
        for condition in &measure.filter {
            let term = self.term(condition)?;
            let holds = self.truth(term)?;
            self.code.open_if(holds);
        }
        let argument = match &measure.argument {
            Some(argument) => self.term(argument).and_then(|term| self.scalar(term))?,
            None => Scalar::of(Val::long(0)),
        };
        let skips_rows = self.code.depth() > depth || !argument.null.is(0);
        let own_count = skips_rows.then(|| self.state(record, "counted", Ty::I64));
        let counted = if skips_rows { self.states.cells - 1 } else { 0 };
        let (first, is_float) = (self.states.cells, argument.value.ty() == Ty::F64);
        match measure.fold {
            Fold::Count => {}
            Fold::Sum if is_float => self.add_float(record, &argument),
            Fold::Sum => self.add_exact(record, &argument),
            Fold::Least | Fold::Greatest => {
                let new = if argument.value.ty() == Ty::I32 {
                    argument.value.wide()
                } else {
                    argument.value.clone()
                };
                let best = self.state(record, "best", new.ty());
                let old = self.code.name("best", best.value());
                let op = if measure.fold == Fold::Least { Binary::Less } else { Binary::Greater };
                let is_first = own_count.as_ref().unwrap_or(size).value().with(Binary::Equal, 0);
                let wins = is_first.or(&ordered(&new, op, &old)).and(&argument.null.not());
                self.update(&best, wins.select(&new, &old));
            }
        }
        self.states.measures.push(GroupState { counted, values: first..self.states.cells, is_float });
        if let Some(count) = own_count {
            self.update(&count, count.value().plus(&argument.null.not().wide()));
        }
        self.code.close_to(depth);
        Ok(())
    }

    fn add_exact(&mut self, record: &mut Record, argument: &Scalar) {
        let (sum, more) = (self.state(record, "sum", Ty::I64), argument.or_zero());
        let most_rows = (MOST_ROWS + if self.multiplies { MOST_PAIRS } else { 0 }) as i128;
        let (min, max) = more.range();
        let total = if most_rows * max.max(-min) <= i64::MAX.into() {
            sum.value().plus(&more)
        } else {
            let (old, more) = (self.code.name("sum", sum.value()), self.code.name("more", more));
            Checks { lowering: self, null: &Val::truth(false), name: "total" }.narrow(
                Binary::Add,
                &old,
                &more,
            )
        };
        self.update(&sum, total);
    }

    /// Knuth's two-sum, as in the interpreter.
    fn add_float(&mut self, record: &mut Record, argument: &Scalar) {
        let (sum, lost) = (self.state(record, "sum", Ty::F64), self.state(record, "lost", Ty::F64));
        let (old, more) = (self.code.name("sum", sum.value()), self.code.name("more", argument.or_zero()));
        let total = self.code.name("total", old.plus(&more));
        let taken = self.code.name("taken", total.minus(&old));
        self.update(&lost, lost.value().plus(&old.minus(&total.minus(&taken)).plus(&more.minus(&taken))));
        self.update(&sum, total);
    }
}

fn cell_of(ty: Ty) -> Cell {
    if ty == Ty::F64 { Cell::F64 } else { Cell::I64 }
}
