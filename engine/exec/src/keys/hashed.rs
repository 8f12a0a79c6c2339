//! Placing keys by their hashes, with linear probing. Each key is `width` words.

use planlab_plan::key_layout::mix;

use super::{Found, Inserted};

/// Below this many keys, room is cheaper than collisions and growing often.
const FEW_KEYS: usize = 32 * 1024;

/// Calls `$work` with a constant width where that is common, so that its loops over words unroll.
macro_rules! with_width {
    ($width:expr, $work:ident($($argument:expr),*)) => {
        match $width {
            1 => $work($($argument,)* 1),
            2 => $work($($argument,)* 2),
            other => $work($($argument,)* other),
        }
    };
}

pub(super) fn has_room(places: &[u32], keys: usize) -> bool {
    2 * keys < places.len()
}

/// Makes places for `room` keys, with these keys in them.
pub(super) fn lay_out(words: &[i64], width: usize, room: usize) -> Vec<u32> {
    let spare = if room < FEW_KEYS { 4 } else { 2 };
    let mut places = vec![0; (spare * room + 2).next_power_of_two()];
    for (key, number) in words.chunks_exact(width).zip(1..) {
        let mut place = home(&places, key);
        while places[place] != 0 {
            place = (place + 1) & (places.len() - 1);
        }
        places[place] = number;
    }
    places
}

pub(super) fn insert(places: &mut [u32], words: &mut Vec<i64>, incoming: &[i64], width: usize) -> Inserted {
    with_width!(width, insert_each(places, words, incoming))
}

pub(super) fn find(places: &[u32], words: &[i64], wanted: &[i64], width: usize) -> Found {
    with_width!(width, find_each(places, words, wanted))
}

#[inline(always)]
fn insert_each(places: &mut [u32], words: &mut Vec<i64>, incoming: &[i64], width: usize) -> Inserted {
    let len = words.len() / width;
    let mut ids = vec![0; incoming.len() / width];
    let mut fresh = Vec::with_capacity(ids.len());
    for (row, (key, id)) in incoming.chunks_exact(width).zip(&mut ids).enumerate() {
        let place = locate(places, words, key);
        if places[place] == 0 {
            words.extend(key.iter().copied());
            fresh.push(row as u32);
            places[place] = (len + fresh.len()) as u32;
        }
        *id = places[place] - 1;
    }
    Inserted { ids, fresh }
}

#[inline(always)]
fn find_each(places: &[u32], words: &[i64], wanted: &[i64], width: usize) -> Found {
    let rows = wanted.len() / width;
    let mut found = Found { rows: Vec::with_capacity(rows), ids: Vec::with_capacity(rows) };
    for (row, key) in wanted.chunks_exact(width).enumerate() {
        if let Some(id) = places[locate(places, words, key)].checked_sub(1) {
            found.rows.push(row as u32);
            found.ids.push(id);
        }
    }
    found
}

/// The place that holds the key, or the empty one where it belongs.
#[inline(always)]
fn locate(places: &[u32], words: &[i64], key: &[i64]) -> usize {
    let mut place = home(places, key);
    while let Some(id) = places[place].checked_sub(1) {
        let held = &words[id as usize * key.len()..][..key.len()];
        if held.iter().zip(key).all(|(a, b)| a == b) {
            break;
        }
        place = (place + 1) & (places.len() - 1);
    }
    place
}

#[inline(always)]
fn home(places: &[u32], key: &[i64]) -> usize {
    (key.iter().fold(0, |hash, &word| mix(hash, word as u64)) >> 32) as usize & (places.len() - 1)
}
