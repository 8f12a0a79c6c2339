//! Looking a row up in the table of a hash join, for each kind of join.

use planlab_plan::{Expr, JoinKind, Side};

use super::inputs::Input;
use super::scalar::is_plain;
use super::{Lowered, Lowering, Scalar};
use crate::ir::{Binary, Cell, Label, Mutable, Val};
use crate::{Count, MOST_PAIRS, Probe, Slot, Status};

/// One probe, once the row's key has been looked up.
struct Lookup<'a, 'b> {
    probe: &'b Probe<'a>,
    input: usize,
    /// The key's number plus one, or zero.
    number: Val,
    rejected: Option<Mutable>,
}

impl<'a> Lowering<'a> {
    /// Says whether rows go on from here. They do not if the join only marks the rows that it holds.
    pub(super) fn probe(&mut self, probe: &Probe<'a>) -> Lowered<bool> {
        self.at_node(probe.node);
        let input = self.inputs.len();
        let number = self.look_up(probe, input)?;
        let rejected =
            (!probe.residual.is_empty()).then(|| self.new_counter(Count::Rejected(probe.node), "rejected"));
        self.inputs.push(Input::new(probe.held, Val::int(0)));
        let lookup = Lookup { probe, input, number, rejected };
        match (probe.kind, probe.held_side) {
            (JoinKind::Single, Side::Left) => {
                return Err(self.lack("a scalar subquery whose outer rows are held"));
            }
            (kind, side) if kind.pads(side) => self.pair_or_pad(&lookup)?,
            (kind, _) if kind.outputs_right() => self.pair(&lookup)?,
            (_, Side::Left) => return self.mark_held(&lookup).map(|()| false),
            (kind, Side::Right) => {
                let exists = self.exists(&lookup)?;
                match kind {
                    JoinKind::Mark { column, .. } => self.marks.push((column.clone(), exists)),
                    JoinKind::Semi => self.drop_row_if(exists.not()),
                    _ => self.drop_row_if(exists),
                }
            }
        }
        self.count(Count::Rows(probe.node));
        Ok(true)
    }

    fn look_up(&mut self, probe: &Probe, input: usize) -> Lowered<Val> {
        let keys = probe.keys.iter().enumerate().map(|(position, (expr, _))| self.key(expr, input, position));
        let keys = keys.collect::<Lowered<Vec<Scalar>>>()?;
        // A NULL that matches nothing is looked up like any key, since the table has none.
        let places = self.slot(Slot::Places(input), "places");
        Ok(self.find(&keys, &probe.placing, &places, Slot::Words(input)).number.value)
    }

    /// Text and floats become words through the table's own numbering.
    fn key(&mut self, expr: &Expr, input: usize, position: usize) -> Lowered<Scalar> {
        let term = self.term(expr)?;
        if is_plain(expr.ty()) && !expr.ty().is_float() {
            return self.scalar(term);
        }
        let whole = self.terms[term].expr.clone();
        let word = self.sole_input(term).and_then(|own| self.read(own, &whole, Some((input, position))));
        word.ok_or_else(|| self.lack(&format!("the key {expr}")))
    }

    fn pair(&mut self, lookup: &Lookup) -> Lowered {
        self.drop_row_if(lookup.number.with(Binary::Equal, 0));
        if lookup.probe.has_lists {
            self.walk.row_loop = Some(self.open_list(lookup, false));
            self.multiplies = true;
        } else {
            self.inputs[lookup.input].row =
                self.code.name("held_row", lookup.number.with(Binary::Subtract, 1));
        }
        self.reject(lookup, self.walk.innermost())?;
        self.note_match(lookup);
        self.counter = None;
        Ok(())
    }

    fn pair_or_pad(&mut self, lookup: &Lookup) -> Lowered {
        let is_found = lookup.number.with(Binary::NotEqual, 0);
        if !lookup.probe.has_lists && lookup.probe.residual.is_empty() {
            let is_present = self.code.name("is_present", is_found);
            self.inputs[lookup.input].row = self.code.name("held_row", lookup.number.minus(&is_present));
            let depth = self.code.open_if(is_present.clone());
            self.note_match(lookup);
            self.code.close_to(depth);
            self.inputs[lookup.input].is_present = is_present;
            return Ok(());
        }
        // One more round than there are candidates, for the row that no pair was made of.
        let (first, end) = self.list(lookup);
        let (matched, row) =
            (self.code.flag("matched", Val::truth(false)), self.code.mutable("held_row", Val::int(0)));
        self.spend(&end.minus(&first));
        let (at, candidates) = self.code.open_count("candidate", first, end.with(Binary::Add, 1), 1);
        let is_present = self.code.name("is_present", at.binary(Binary::Less, &end));
        let depth = self.code.open_if(is_present.clone());
        let listed = self.listed(lookup, &at);
        self.code.set(&row, listed);
        self.inputs[lookup.input].row = row.value;
        self.reject(lookup, candidates)?;
        if *lookup.probe.kind == JoinKind::Single {
            self.code.stop_if(matched.value.clone(), Status::Declined, "more than one row");
        }
        self.code.set(&matched, Val::truth(true));
        self.note_match(lookup);
        self.code.otherwise();
        self.code.leave_if(matched.value, candidates);
        self.code.close_to(depth);
        self.inputs[lookup.input].is_present = is_present;
        (self.walk.row_loop, self.counter, self.multiplies) = (Some(candidates), None, true);
        Ok(())
    }

    fn exists(&mut self, lookup: &Lookup) -> Lowered<Val> {
        let is_found = lookup.number.with(Binary::NotEqual, 0);
        if lookup.probe.residual.is_empty() {
            return Ok(is_found);
        }
        let exists = self.code.flag("exists", Val::truth(false));
        let depth = self.code.open_if(is_found);
        let candidates = self.open_list(lookup, true);
        self.reject(lookup, candidates)?;
        self.code.set(&exists, Val::truth(true));
        self.code.leave_if(Val::truth(true), candidates);
        self.code.close_to(depth);
        Ok(exists.value)
    }

    fn mark_held(&mut self, lookup: &Lookup) -> Lowered {
        self.drop_row_if(lookup.number.with(Binary::Equal, 0));
        let candidates = self.open_list(lookup, true);
        let mark =
            self.slot(Slot::Marks(lookup.input), "marks").at(Cell::Byte, &self.inputs[lookup.input].row);
        let is_marked = mark.load().with(Binary::Equal, Slot::MATCHED.into());
        // Where the key decides, its rows are marked together.
        match lookup.probe.residual.is_empty() {
            true => self.code.leave_if(is_marked, candidates),
            false => self.code.skip_if(is_marked, candidates),
        }
        self.reject(lookup, candidates)?;
        self.code.store(mark, Val::int(Slot::MATCHED.into()));
        Ok(())
    }

    /// Where the candidates begin and end. The key need not have been found.
    fn list(&mut self, lookup: &Lookup) -> (Val, Val) {
        let (first, end) =
            (self.code.mutable("first_candidate", Val::int(0)), self.code.mutable("end", Val::int(0)));
        let depth = self.code.open_if(lookup.number.with(Binary::NotEqual, 0));
        let (own_first, own_end) = self.list_of_found(lookup);
        self.code.set(&first, own_first);
        self.code.set(&end, own_end);
        self.code.close_to(depth);
        (first.value, end.value)
    }

    fn list_of_found(&mut self, lookup: &Lookup) -> (Val, Val) {
        let key = lookup.number.with(Binary::Subtract, 1);
        if !lookup.probe.has_lists {
            return (key, lookup.number.clone());
        }
        let range =
            self.slot(Slot::Ranges(lookup.input), "ranges").at(Cell::I32, &key.with(Binary::Multiply, 2));
        (range.load(), range.plus(1).load())
    }

    fn listed(&mut self, lookup: &Lookup, at: &Val) -> Val {
        match lookup.probe.has_lists {
            true => self.slot(Slot::Lists(lookup.input), "lists").at(Cell::I32, at).load(),
            false => at.clone(),
        }
    }

    /// Opens a loop over the held rows of a key that was found.
    fn open_list(&mut self, lookup: &Lookup, may_end_early: bool) -> Label {
        let (first, end) = self.list_of_found(lookup);
        let (first, end) = (self.code.name("first_candidate", first), self.code.name("end", end));
        if !may_end_early {
            self.spend(&end.minus(&first));
        }
        let (at, label) = self.code.open_count("candidate", first, end, 1);
        // Without other conditions a list is marked once and whole, so no call may stop halfway through it.
        if may_end_early && lookup.probe.has_lists && !lookup.probe.residual.is_empty() {
            self.spend(&Val::int(1));
        }
        let row = self.listed(lookup, &at);
        self.inputs[lookup.input].row = self.code.name("held_row", row);
        label
    }

    fn spend(&mut self, more: &Val) {
        let pairs = self.pairs.clone().unwrap_or_else(|| self.new_counter(Count::Pairs, "pairs"));
        self.code.add_to(&pairs, more);
        let is_spent = Val::int(MOST_PAIRS as i32).binary(Binary::LessUnsigned, &pairs.value);
        self.code.stop_if(is_spent, Status::Tired, "too many pairs for one call");
        self.pairs = Some(pairs);
    }

    /// Goes on with the loop's next round unless the pair passes the join's other conditions.
    fn reject(&mut self, lookup: &Lookup, label: Label) -> Lowered {
        let Some(rejected) = &lookup.rejected else { return Ok(()) };
        for condition in &lookup.probe.residual {
            let term = self.term(condition)?;
            let holds = self.truth(term)?;
            if !holds.is(1) {
                let depth = self.code.open_if(holds.not());
                self.code.add_to(rejected, &Val::int(1));
                self.code.skip_if(Val::truth(true), label);
                self.code.close_to(depth);
            }
        }
        Ok(())
    }

    /// An outer join emits the held rows that are left unmarked at the end.
    fn note_match(&mut self, lookup: &Lookup) {
        if lookup.probe.kind.keeps_unmatched(lookup.probe.held_side) {
            let marks = self.slot(Slot::Marks(lookup.input), "marks");
            self.code
                .store(marks.at(Cell::Byte, &self.inputs[lookup.input].row), Val::int(Slot::MATCHED.into()));
        }
    }
}
