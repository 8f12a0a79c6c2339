//! A column that is read as the type that its values so far suggest, and that notices when that was wrong.

use std::collections::VecDeque;

use planlab_plan::{Result, Type, Value};
use planlab_storage::{Data, Vector};

use super::slots::{Cells, Slots};
use crate::typing::{Evidence, Parser, fits_double, misfit};

pub(super) struct Column {
    pub name: String,
    pub evidence: Evidence,
    parser: Parser,
    slots: Slots,
    pieces: VecDeque<Vector>,
    /// The bytes of the pieces.
    pub memory: u64,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It holds all values so far.
    Current,
    /// It read some with the wrong parser, so it only gathers evidence now.
    Stale,
    /// Its parser is final, and the file is being read again for it.
    Rereading,
    Complete,
}

impl Column {
    pub fn new(name: String, evidence: Evidence) -> Column {
        let parser = evidence.guess();
        let (slots, pieces) = (Slots::new(parser.ty), VecDeque::new());
        Column { name, evidence, parser, slots, pieces, memory: 0, state: State::Current }
    }

    pub fn push(&mut self, cells: Cells) -> Result<()> {
        match self.state {
            State::Complete => Ok(()),
            State::Rereading => self.push_all(cells),
            State::Current | State::Stale => {
                let rest = self.push_usual(cells);
                if rest.batch.rows.is_empty() {
                    return Ok(());
                }
                let (had_values, was_two_way) = (self.evidence.has_values(), self.evidence.is_two_way());
                rest.texts().for_each(|(text, line)| self.evidence.see(text, line));
                self.switch_to(self.evidence.guess(), had_values, was_two_way);
                self.push_all(rest)
            }
        }
    }

    pub fn end_piece(&mut self) {
        let slots = std::mem::replace(&mut self.slots, Slots::new(self.parser.ty));
        if matches!(self.state, State::Current | State::Rereading) {
            let vector = slots.finish();
            self.memory += vector.memory() as u64;
            self.pieces.push_back(vector);
        }
    }

    /// Takes its final parser, and says whether it must see the file again.
    pub fn settle(&mut self, parser: Parser) -> bool {
        self.switch_to(parser, self.evidence.has_values(), self.evidence.is_two_way());
        self.state = if self.state == State::Stale { State::Rereading } else { State::Complete };
        self.state == State::Rereading
    }

    pub fn ty(&self) -> Type {
        self.parser.ty
    }

    pub fn is_all_null(&self) -> bool {
        let is_null = |piece: &Vector| piece.nulls().is_some_and(|nulls| nulls.null_count() == piece.len());
        !self.pieces.is_empty() && self.pieces.iter().all(is_null)
    }

    pub fn take_piece(&mut self) -> Option<Vector> {
        let piece = self.pieces.pop_front()?;
        Some(match piece.bounds().filter(|_| self.parser.ty == Type::Double).and_then(|_| piece.to_i64()) {
            Some(integers) => piece.with_data(Data::Float(integers.iter().map(|&n| n as f64).collect())),
            None => piece,
        })
    }

    /// Takes cells for as long as they say nothing new of the type, and gives the rest.
    fn push_usual<'a>(&mut self, mut cells: Cells<'a>) -> Cells<'a> {
        let is_settled = self.evidence.is_settled();
        let is_two_way = self.parser.ty == Type::Double
            && self.evidence.is_two_way()
            && self.evidence.parsers().count() > 1;
        let trusts_plain = match self.parser.ty {
            Type::Text => self.evidence.is_closed(),
            // 1.5 rules out the decimal comma, while 15 and 2024-01-31 rule out nothing.
            Type::Double => is_settled || is_two_way,
            _ => self.evidence.has_values(),
        };
        if !trusts_plain {
            return cells;
        }
        let mut values = 0;
        loop {
            let (taken, present) = match is_two_way {
                true => self.slots.push_two_way(cells),
                false => self.slots.push_plain(cells, self.parser),
            };
            (cells, values) = (cells.after(taken), values + present as u64);
            let Some((text, _)) = cells.texts().next() else { break };
            match self.parser.read(text, cells.conventions) {
                Some(Value::Null) if self.evidence.has_missing_words() || text.trim().is_empty() => {
                    self.slots.push(&Value::Null);
                }
                Some(Value::Integer(integer)) if !fits_double(integer) => break,
                Some(value) if is_settled && !value.is_null() => {
                    self.slots.push(&value);
                    values += 1;
                }
                _ => break,
            }
            cells = cells.after(1);
        }
        self.evidence.count_usual(values);
        cells
    }

    fn push_all(&mut self, mut cells: Cells) -> Result<()> {
        loop {
            cells = cells.after(self.slots.push_plain(cells, self.parser).0);
            let Some((text, line)) = cells.texts().next() else { return Ok(()) };
            let value = self.parser.read(text, cells.conventions);
            if value.is_none() {
                let may_fit = |other: Parser| other.read(text, cells.conventions).is_some();
                if self.state == State::Rereading || !self.evidence.parsers().any(may_fit) {
                    return Err(misfit(&format!("line {line}"), &self.name, text, self.parser.ty));
                }
                self.give_up();
            }
            self.slots.push(&value.unwrap_or(Value::Null));
            cells = cells.after(1);
        }
    }

    /// Keeps the values so far if they are the same for the new parser. The flags describe those values.
    fn switch_to(&mut self, parser: Parser, has_values: bool, is_two_way: bool) {
        let old = std::mem::replace(&mut self.parser, parser);
        let reads_alike =
            old.spelling == parser.spelling || (old.spelling.is_akin(parser.spelling) && !is_two_way);
        if reads_alike && old.ty == parser.ty {
            return;
        }
        if reads_alike && (old.ty, parser.ty) == (Type::BigInt, Type::Double) {
            return self.slots.make_floats();
        }
        let rows = std::mem::replace(&mut self.slots, Slots::new(parser.ty)).rows();
        if has_values {
            return self.give_up();
        }
        (0..rows).for_each(|_| self.slots.push(&Value::Null));
        self.pieces
            .iter_mut()
            .for_each(|piece| *piece = Vector::repeat(&Value::Null, parser.ty, piece.len()));
    }

    fn give_up(&mut self) {
        (self.state, self.memory) = (State::Stale, 0);
        self.pieces.clear();
    }
}
