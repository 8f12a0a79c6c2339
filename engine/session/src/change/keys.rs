//! The keys that a table holds, as a set that lasts from one INSERT to the next.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use planlab_plan::{Interval, Result, Type};
use planlab_storage::{Data, Interner, PIECE_ROWS, Table};

use super::Work;
use super::scan::{Chunk, Scanner};

/// A larger set is made again when it is needed.
const MOST_BYTES_KEPT: usize = 64 << 20;

/// Each belongs to one version of a table's rows, and so is never stale. Copies share them.
#[derive(Clone, Default)]
pub(crate) struct KeySets(Rc<RefCell<Vec<KeySet>>>);

struct KeySet {
    table: Weak<Table>,
    columns: Vec<usize>,
    keys: Rc<Interner>,
}

impl KeySets {
    /// Frees the sets of rows that are gone.
    pub fn tidy(&self) {
        self.0.borrow_mut().retain(|set| set.table.strong_count() > 0);
    }

    pub(super) fn keep(&self, table: &Arc<Table>, columns: &[usize], keys: Rc<Interner>) {
        if keys.memory() <= MOST_BYTES_KEPT {
            self.take(table, columns);
            self.0.borrow_mut().push(KeySet {
                table: Arc::downgrade(table),
                columns: columns.to_vec(),
                keys,
            });
        }
    }

    fn take(&self, table: &Arc<Table>, columns: &[usize]) -> Option<Rc<Interner>> {
        let mut sets = self.0.borrow_mut();
        let index =
            sets.iter().position(|set| set.table.as_ptr() == Arc::as_ptr(table) && set.columns == columns)?;
        Some(sets.swap_remove(index).keys)
    }
}

impl Work<'_> {
    /// The keys without a NULL that `columns` hold, as [`Chunk::key`] writes them.
    pub(super) async fn key_set(&self, table: &Arc<Table>, columns: &[usize]) -> Result<Rc<Interner>> {
        let keys = match self.session.key_sets.take(table, columns) {
            Some(keys) => keys,
            None => {
                let (mut keys, mut key) = (Interner::default(), Vec::new());
                let mut scanner = Scanner::new(table, columns, 0);
                while let Some(chunk) = scanner.next(self).await? {
                    for row in 0..chunk.rows {
                        chunk.key(row, &mut key).map(|key| keys.intern(key));
                    }
                }
                Rc::new(keys)
            }
        };
        self.session.key_sets.keep(table, columns, keys.clone());
        Ok(keys)
    }

    /// Hands a set on from a table to the one that has a few more rows, with the keys of those.
    pub(super) fn extend_key_set(&self, [old, new]: [&Arc<Table>; 2], columns: &[usize], added: &Interner) {
        let sets = &self.session.key_sets;
        if added.pool().len() <= PIECE_ROWS
            && let Some(mut keys) = sets.take(old, columns).and_then(Rc::into_inner)
        {
            for code in 0..added.pool().len() as u32 {
                keys.intern(added.pool().get(code));
            }
            sets.keep(new, columns, Rc::new(keys));
        }
    }
}

impl Chunk {
    /// Bytes that are the same exactly if `=` holds between two rows of [`comparable`] types. None if one of
    /// its values is NULL.
    pub fn key<'a>(&self, row: usize, out: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        out.clear();
        for (vector, ty) in &self.columns {
            match (vector.data(), ty) {
                _ if vector.is_null(row) => return None,
                (Data::Text(..), _) => {
                    write_number(vector.bytes(row).len() as i128, out);
                    out.extend(vector.bytes(row));
                }
                (Data::Float(values), _) => {
                    // Adding zero makes one of the two zeros.
                    out.extend(if values[row].is_nan() { f64::NAN } else { values[row] + 0.0 }.to_le_bytes());
                }
                (_, Type::Interval) => {
                    write_number(Interval::from_held(vector.integer(row)).nominal_micros(), out)
                }
                _ => {
                    let (mut units, mut scale) = (vector.integer(row), ty.scale());
                    while scale > 0 && units % 10 == 0 {
                        (units, scale) = (units / 10, scale - 1);
                    }
                    write_number(units, out);
                    out.push(scale);
                }
            }
        }
        Some(out)
    }
}

/// Whether values of the two types compare without rounding, as those of a foreign key must.
pub(super) fn comparable(a: Type, b: Type) -> bool {
    let is_exact = |ty: Type| ty.is_integer() || ty.is_decimal();
    a == b || (is_exact(a) && is_exact(b)) || (a.is_float() && b.is_float())
}

/// Seven bits to a byte, so that small numbers take little room.
fn write_number(number: i128, out: &mut Vec<u8>) {
    let mut bits = ((number << 1) ^ (number >> 127)) as u128;
    while bits >= 0x80 {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    out.push(bits as u8);
}
