//! Finding and adding keys in a table that is laid out as `planlab_plan::key_layout` says.

use planlab_plan::NodeId;
use planlab_plan::key_layout::{Axis, FIRST_PLAIN_WORD, MIX_FACTORS, MIX_ROTATION, NULL_WORD, Placing};

use super::arithmetic::Checks;
use super::{Lowered, Lowering, Scalar};
use crate::ir::{Binary, Cell, Mutable, Place, Repeat, Ty, Val};
use crate::{Count, Slot};

/// Where a key is, or belongs.
pub(super) struct Found {
    pub place: Place,
    /// The key's number plus one, or zero.
    pub number: Mutable,
    /// The words to keep for a new key. A grid needs none.
    words: Vec<Val>,
}

impl Lowering<'_> {
    pub(super) fn hash(&mut self, words: &[Val]) -> Val {
        let mut hash = Val::long(0);
        for word in words {
            let mixed = hash.with(Binary::RotateLeft, MIX_ROTATION.into()).binary(Binary::Xor, word);
            let stirred = self.code.name("hash", mixed.with(Binary::Multiply, MIX_FACTORS[0] as i64));
            let folded = stirred.binary(Binary::Xor, &stirred.with(Binary::ShiftRightUnsigned, 32));
            hash = self.code.name("hash", folded.with(Binary::Multiply, MIX_FACTORS[1] as i64));
        }
        hash.with(Binary::ShiftRightUnsigned, 32).narrow()
    }

    pub(super) fn step(&mut self, word: &Val, null: &Val, axis: Axis) -> Val {
        let (min, span) =
            (self.passed_in("min", Ty::I64, axis.min), self.passed_in("span", Ty::I64, axis.span.into()));
        let offset = self.code.name("offset", word.minus(&min));
        let step = offset.binary(Binary::LessUnsigned, &span).select(&offset, &span);
        null.select(&span.with(Binary::Add, 1), &step).narrow()
    }

    /// The lowest integers have no word of their own, so they are left to the interpreter.
    pub(super) fn word(&mut self, key: &Scalar) -> Val {
        let mut checks = Checks { lowering: self, null: &key.null, name: "word" };
        let plain = checks.within(key.value.wide(), (FIRST_PLAIN_WORD.into(), i64::MAX.into()));
        self.code.name("word", key.null.select(&Val::long(NULL_WORD), &plain))
    }

    /// `words` is the slot of the table's keys.
    pub(super) fn find(&mut self, keys: &[Scalar], placing: &Placing, places: &Val, words: Slot) -> Found {
        match placing {
            Placing::Grid(axes) => {
                let mut place = Val::int(0);
                for (key, &axis) in keys.iter().zip(axes) {
                    if !place.is(0) {
                        place = place
                            .binary(Binary::Multiply, &self.passed_in("steps", Ty::I32, axis.steps().into()));
                    }
                    place = place.plus(&self.step(&key.value.wide(), &key.null, axis));
                }
                self.find_at(places, place)
            }
            Placing::Hashed { places: count } => {
                let last = self.passed_in("last_place", Ty::I32, (count - 1).into());
                let key = keys.iter().map(|key| self.word(key)).collect();
                self.find_hashed(key, places, &last, words)
            }
        }
    }

    pub(super) fn find_at(&mut self, places: &Val, place: Val) -> Found {
        let place = places.at(Cell::I32, &self.code.name("place", place));
        Found { number: self.code.mutable("number", place.load()), place, words: Vec::new() }
    }

    pub(super) fn find_hashed(&mut self, key: Vec<Val>, places: &Val, last: &Val, words: Slot) -> Found {
        let (depth, words) = (self.code.depth(), self.slot(words, "keys"));
        let home = self.hash(&key).and(last);
        let (at, number) =
            (self.code.mutable("place", home), self.code.declare("number", Ty::I32, Ty::I32.range()));
        let (place, search) = (places.at(Cell::I32, &at.value), self.code.open_loop(Repeat::Forever));
        self.code.set(&number, place.load());
        self.code.leave_if(number.value.with(Binary::Equal, 0), search);
        let first = number.value.with(Binary::Subtract, 1).with(Binary::Multiply, key.len() as i64);
        let first = if key.len() > 1 { self.code.name("held", first) } else { first };
        let same = key.iter().enumerate().map(|(column, word)| {
            words.at(Cell::I64, &first).plus(column).load().binary(Binary::Equal, word)
        });
        self.code.leave_if(same.fold(Val::truth(true), |all, same| all.and(&same)), search);
        self.code.set(&at, at.value.with(Binary::Add, 1).and(last));
        self.code.close_to(depth);
        Found { place, number, words: key }
    }

    /// Gives the key that was not found the next number.
    pub(super) fn insert(&mut self, found: &Found, keys: &Mutable) {
        for (column, word) in found.words.iter().enumerate() {
            let first = keys.value.with(Binary::Multiply, found.words.len() as i64);
            let place = self.slot(Slot::OwnWords, "keys").at(Cell::I64, &first).plus(column);
            self.code.store(place, word.clone());
        }
        self.code.add_to(keys, &Val::int(1));
        self.code.set(&found.number, keys.value.clone());
        self.code.store(found.place.clone(), keys.value.clone());
    }

    /// The build of a hash join. The table has room for all of its rows.
    pub(super) fn index(&mut self, node: NodeId, placing: &Placing, null_safe: &[bool]) -> Lowered {
        let (keys, before) =
            (self.new_counter(Count::Made, "key_count"), self.slot(Slot::KeyCount, "keys_before"));
        self.code.set(&keys, before);
        self.at_node(node);
        let own = self.slot(Slot::KeyNumbers, "key_of_row").at(Cell::I32, &self.inputs[0].row);
        let mut key = Vec::new();
        for (position, &is_null_safe) in null_safe.iter().enumerate() {
            let column = planlab_plan::Expr::column(&self.inputs[0].columns[position]);
            let mut word = self.read(0, &column, None).ok_or_else(|| self.lack("this key"))?;
            if !is_null_safe && !word.null.is(0) {
                self.code.store(own.clone(), Val::int(-1));
                self.drop_row_if(std::mem::replace(&mut word.null, Val::truth(false)));
            }
            key.push(word);
        }
        let places = self.slot(Slot::OwnPlaces, "places");
        let found = self.find(&key, placing, &places, Slot::OwnWords);
        let depth = self.code.open_if(found.number.value.with(Binary::Equal, 0));
        self.insert(&found, &keys);
        self.code.close_to(depth);
        self.code.store(own, found.number.value.with(Binary::Subtract, 1));
        Ok(())
    }
}
