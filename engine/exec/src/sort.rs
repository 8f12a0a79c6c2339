//! A stable sort that can be suspended.
//!
//! Each key is read as a series of 64-bit words that order as the key does. All rows are sorted by the
//! first word, then each run of ties by the next, so no comparison ever looks at a type.

use std::cmp::Ordering;
use std::ops::Range;

use planlab_plan::{Result, SortKey, Type};
use planlab_storage::{Data, Vector};

use crate::batch::Batch;
use crate::expr::{comparable, sort_keys};
use crate::meter::{Account, Reservation};
use crate::node::Node;

/// The rows that are handled without a pause.
const RUN_ROWS: usize = 16 * 1024;
/// A pass of the radix sort places entries by this many bits.
const DIGIT_BITS: u32 = 11;
/// Fewer entries than this are quicker to sort by comparing them.
const FEW_ENTRIES: usize = 1024;
/// The entries, room to move them, the result, and the ties that wait their turn.
const BYTES_PER_ROW: u64 = 48;
/// A word of text has this many bytes of it, and then how many are left, up to one more.
const TEXT_BYTES: usize = 7;

pub(crate) struct Order(Vec<OrderKey>);

#[derive(Clone, Copy)]
pub(crate) struct OrderKey {
    pub position: usize,
    pub ty: Type,
    pub descending: bool,
    pub nulls_first: bool,
}

impl OrderKey {
    pub fn ascending(position: usize, ty: Type) -> OrderKey {
        OrderKey { position, ty, descending: false, nulls_first: false }
    }
}

/// A row's current word, and its number. No two are equal, so ties keep their order.
type Entry = (u64, u32);

/// Which word is being compared: of which key, and how far into it. Depth 0 tells NULLs apart.
#[derive(Clone, Copy)]
struct Level {
    key: usize,
    depth: usize,
}

impl Order {
    pub fn new(keys: &[SortKey], input: &Node) -> Result<Order> {
        let placed = |SortKey { column, descending, nulls_first }: &SortKey| {
            let position = input.position(column)?;
            Ok(OrderKey { position, ty: column.ty(), descending: *descending, nulls_first: *nulls_first })
        };
        keys.iter().map(placed).collect::<Result<_>>().map(Order)
    }

    pub fn by(keys: Vec<OrderKey>) -> Order {
        Order(keys)
    }

    /// By all columns of rows that have these types.
    pub fn ascending(types: &[Type]) -> Order {
        Order(types.iter().enumerate().map(|(position, ty)| OrderKey::ascending(position, *ty)).collect())
    }

    pub fn keys(&self) -> &[OrderKey] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn first(&self) -> OrderKey {
        self.0[0]
    }

    /// The numbers of all the rows, in order.
    pub async fn sort(&self, rows: &Batch, account: Account<'_>) -> Result<Vec<u32>> {
        if self.is_empty() {
            return Ok((0..rows.rows() as u32).collect());
        }
        let converted = self.0.iter().filter(|key| key.ty.is_float() || key.ty == Type::Interval).count();
        let mut reservation = account.reservation();
        reservation.resize(rows.rows() as u64 * (BYTES_PER_ROW + 16 * converted as u64))?;
        let mut keys = Vec::new();
        for key in &self.0 {
            let vector = orderable(rows.column(key.position), key.ty, &mut reservation, account).await?;
            keys.push(Words { vector, key: *key });
        }
        let mut entries: Vec<Entry> = (0..rows.rows() as u32).map(|row| (0, row)).collect();
        let mut ties = vec![(0..entries.len(), Level { key: 0, depth: keys[0].first_depth() })];
        while let Some((range, level)) = ties.pop() {
            let tied = &mut entries[range.clone()];
            for run in tied.chunks_mut(RUN_ROWS) {
                run.iter_mut()
                    .for_each(|entry| entry.0 = keys[level.key].word(entry.1 as usize, level.depth));
                account.pause_after(8 * run.len()).await;
            }
            if !tied.is_sorted() {
                sort_entries(tied, account).await;
            }
            note_ties(tied, range.start, |row| next_level(&keys, level, row), &mut ties);
        }
        Ok(entries.iter().map(|entry| entry.1).collect())
    }
}

fn note_ties(
    sorted: &[Entry],
    mut start: usize,
    next_level: impl Fn(usize) -> Option<Level>,
    ties: &mut Vec<(Range<usize>, Level)>,
) {
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        if same.len() > 1 {
            ties.extend(next_level(same[0].1 as usize).map(|level| (start..start + same.len(), level)));
        }
        start += same.len();
    }
}

/// What decides among the rows that tie with `row` at this level, if anything does.
fn next_level(keys: &[Words], Level { key, depth }: Level, row: usize) -> Option<Level> {
    if keys[key].goes_beyond(row, depth) {
        return Some(Level { key, depth: depth + 1 });
    }
    Some(Level { key: key + 1, depth: keys.get(key + 1)?.first_depth() })
}

/// Many entries are radix-sorted by their leading bits, which leaves only small groups to sort by the others.
async fn sort_entries(entries: &mut [Entry], account: Account<'_>) {
    if entries.len() < FEW_ENTRIES {
        account.work(24 * entries.len());
        return entries.sort_unstable();
    }
    let mut waiting = vec![entries];
    while let Some(entries) = waiting.pop() {
        let least = entries.iter().map(|entry| entry.0).min().unwrap_or(0);
        let varying = entries.iter().fold(0u64, |bits, entry| bits | (entry.0 - least));
        let bits = u64::BITS - varying.leading_zeros();
        let lowest = bits.saturating_sub(2 * DIGIT_BITS);
        radix_sort(entries, least, lowest..bits, account).await;
        if varying.trailing_zeros() >= lowest {
            continue;
        }
        for group in entries.chunk_by_mut(|a, b| (a.0 - least) >> lowest == (b.0 - least) >> lowest) {
            if group.len() >= FEW_ENTRIES {
                waiting.push(group);
            } else {
                group.sort_unstable();
                account.pause_after(16 * group.len()).await;
            }
        }
    }
}

/// Sorts by these bits of each word's distance from `least`, and keeps ties in their order.
async fn radix_sort(entries: &mut [Entry], least: u64, bits: Range<u32>, account: Account<'_>) {
    let digit = |word: u64, shift: u32| (word >> shift) as usize % (1 << DIGIT_BITS);
    let mut spare = vec![(0, 0); entries.len()];
    let (mut from, mut to, mut is_in_spare) = (entries, spare.as_mut_slice(), false);
    for shift in bits.step_by(DIGIT_BITS as usize) {
        let mut places = vec![0u32; 1 << DIGIT_BITS];
        for run in from.chunks(RUN_ROWS) {
            run.iter().for_each(|entry| places[digit(entry.0 - least, shift)] += 1);
            account.pause_after(run.len()).await;
        }
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        for run in from.chunks(RUN_ROWS) {
            for entry in run {
                let place = &mut places[digit(entry.0 - least, shift)];
                to[*place as usize] = *entry;
                *place += 1;
            }
            account.pause_after(6 * run.len()).await;
        }
        (from, to, is_in_spare) = (to, from, !is_in_spare);
    }
    if is_in_spare {
        to.copy_from_slice(from);
    }
}

/// Integers or bytes that order as the values do. The memory of those for nested values is added to `reservation`.
pub(crate) async fn orderable(
    values: &Vector,
    ty: Type,
    reservation: &mut Reservation<'_>,
    account: Account<'_>,
) -> Result<Vector> {
    if ty.is_nested() {
        sort_keys(values, ty, reservation, account).await
    } else {
        Ok(comparable(values, ty))
    }
}

/// Compares two rows of [`orderable`] vectors. NULL is the largest value.
#[inline]
pub(crate) fn compare_slots(a: &Vector, row: usize, b: &Vector, other: usize) -> Ordering {
    match (a.is_null(row), b.is_null(other), a.data(), b.data()) {
        (false, false, Data::Int32(a, _), Data::Int32(b, _)) => a[row].cmp(&b[other]),
        (false, false, Data::Text(..), _) => a.bytes(row).cmp(b.bytes(other)),
        (false, false, ..) => a.integer(row).cmp(&b.integer(other)),
        (a, b, ..) => a.cmp(&b),
    }
}

struct Words {
    vector: Vector,
    key: OrderKey,
}

impl Words {
    fn first_depth(&self) -> usize {
        usize::from(self.vector.nulls().is_none())
    }

    fn goes_beyond(&self, row: usize, depth: usize) -> bool {
        match self.vector.data() {
            _ if depth == 0 => !self.vector.is_null(row),
            Data::Text(..) => self.vector.bytes(row).len() > depth * TEXT_BYTES,
            Data::Int128(_) => depth == 1,
            _ => false,
        }
    }

    #[inline]
    fn word(&self, row: usize, depth: usize) -> u64 {
        let unsigned = |signed: i64| signed as u64 ^ (1 << 63);
        let word = match self.vector.data() {
            _ if depth == 0 => return (self.vector.is_null(row) != self.key.nulls_first).into(),
            Data::Text(..) => {
                let rest = &self.vector.bytes(row)[(depth - 1) * TEXT_BYTES..];
                let mut word = [0; 8];
                word.iter_mut().zip(rest).for_each(|(to, from)| *to = *from);
                word[TEXT_BYTES] = rest.len().min(TEXT_BYTES + 1) as u8;
                u64::from_be_bytes(word)
            }
            Data::Int128(values) if depth == 1 => unsigned((values[row] >> 64) as i64),
            Data::Int128(values) => values[row] as u64,
            _ => unsigned(self.vector.integer(row) as i64),
        };
        if self.key.descending { !word } else { word }
    }
}
