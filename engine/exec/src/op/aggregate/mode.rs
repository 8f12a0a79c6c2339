//! The most frequent value of each group. Of several, it is the one that came first.

use std::cmp::Reverse;
use std::ops::Range;

use planlab_plan::{Result, Type, Value};
use planlab_storage::Vector;

use crate::keys::MeteredKeys;
use crate::meter::Account;

pub(super) struct Modes<'a> {
    ty: Type,
    /// Numbers the pairs of a value and a group as they come, and counts the rows of each.
    pairs: MeteredKeys<'a>,
    copies: Vec<u64>,
    /// For each group, the pair that leads and its value.
    leaders: Vec<(Option<u32>, Value)>,
    text_bytes: usize,
}

impl<'a> Modes<'a> {
    pub fn new(ty: Type, account: Account<'a>) -> Modes<'a> {
        let pairs = MeteredKeys::new([ty, Type::Integer], 0, account);
        Modes { ty, pairs, copies: Vec::new(), leaders: Vec::new(), text_bytes: 0 }
    }

    pub fn resize(&mut self, groups: usize) {
        self.leaders.resize(groups, (None, Value::Null));
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.copies.as_slice()) + size_of_val(self.leaders.as_slice()) + self.text_bytes
    }

    /// Takes values that are not NULL, and the group of each.
    pub fn add(&mut self, ids: &Vector, values: &Vector) -> Result<()> {
        let pairs = self.pairs.insert(&[values.clone(), ids.clone()], values.len())?.ids;
        self.copies.resize(self.pairs.len(), 0);
        for (row, pair) in pairs.into_iter().enumerate() {
            self.copies[pair as usize] += 1;
            let standing = |pair: u32| (self.copies[pair as usize], Reverse(pair));
            let (leader, value) = &mut self.leaders[ids.integer(row) as usize];
            if leader.is_none_or(|leader| standing(pair) > standing(leader)) {
                self.text_bytes += values.bytes(row).len();
                self.text_bytes -= super::extreme::bytes_of(value).map_or(0, <[u8]>::len);
                (*leader, *value) = (Some(pair), values.value(row, self.ty));
            }
        }
        Ok(())
    }

    pub fn results(&self, groups: Range<usize>) -> Vector {
        Vector::from_values(self.leaders[groups].iter().map(|(_, value)| value), self.ty)
    }
}
