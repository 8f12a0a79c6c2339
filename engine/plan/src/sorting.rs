//! One sort for all lists that are not on a hot path. The standard library's is compiled anew for each type and
//! comparison, which costs the site over a kilobyte of its download each time.

use std::cmp::Ordering;

/// All of these are stable.
pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|a, b| key(a).cmp(&key(b)));
    }

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (at, other) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])).into_iter().enumerate() {
            self.swap(at, other);
        }
    }
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut order: Vec<usize> = (0..len).collect();
    order.sort_by(|a, b| compare(*a, *b));
    // Where each item is by now, and which is in each place.
    let (mut place_of, mut item_at): (Vec<usize>, Vec<usize>) = (0..len).map(|at| (at, at)).unzip();
    for (at, wanted) in order.iter_mut().enumerate() {
        *wanted = place_of[*wanted];
        (place_of[item_at[at]], item_at[*wanted]) = (*wanted, item_at[at]);
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key_layout::mix;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for len in 0..200 {
            let mut own: Vec<_> = (0..len).map(|at| (mix(len, at) >> 60, at)).collect();
            let mut expected = own.clone();
            own.arrange_by_key(|item| item.0);
            expected.sort_by_key(|item| item.0);
            assert_eq!(own, expected);
        }
    }
}
