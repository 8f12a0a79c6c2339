//! Turning a key column of any type into 64-bit words that are equal where the keys are.

use arrow_buffer::{Buffer, ScalarBuffer};
use planlab_plan::Type;
use planlab_plan::key_layout::{FIRST_PLAIN_WORD, NULL_WORD};
use planlab_storage::{Bounds, Data, Interner, Recoder, Vector};

use crate::expr::comparable;

pub(super) struct Encoder {
    ty: Type,
    /// Numbers strings, and the bytes of outsize integers.
    interner: Interner,
    recoder: Recoder,
}

impl Encoder {
    pub fn new(ty: Type) -> Encoder {
        Encoder { ty, interner: Interner::default(), recoder: Recoder::default() }
    }

    pub fn memory(&self) -> usize {
        self.interner.memory()
    }

    /// Gives a vector that has bounds. Unless `inserting`, unknown values get a word that no key has.
    pub fn encode(&mut self, key: &Vector, inserting: bool) -> Vector {
        let key = comparable(key, self.ty);
        if key.bounds().is_some_and(|bounds| bounds.min >= FIRST_PLAIN_WORD) {
            return key;
        }
        let mut number = |bytes: &[u8]| match inserting {
            true => self.interner.intern(bytes) + 1,
            false => self.interner.find(bytes).map_or(0, |code| code + 1),
        };
        if let Data::Text(codes, pool) = key.data() {
            let mut numbers = Vec::with_capacity(codes.len());
            self.recoder.recode(codes, pool, &mut numbers, &mut number);
            let bounds = Bounds { min: inserting.into(), max: self.interner.pool().len() as i64 };
            return key.with_data(Data::Int32(ScalarBuffer::from(Buffer::from_vec(numbers)), bounds));
        }
        let word = |row| match (key.integer(row), i64::try_from(key.integer(row))) {
            (_, Ok(word @ FIRST_PLAIN_WORD..)) => word,
            (outsize, _) => NULL_WORD + 1 + i64::from(number(&outsize.to_le_bytes())),
        };
        key.with_data(Data::from_i64((0..key.len()).map(word).collect()))
    }
}
