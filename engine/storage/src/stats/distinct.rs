//! Counting distinct values: in all the rows that were seen, and in a table of which only some windows were.

use hashbrown::HashTable;

/// Counts a few values exactly, and many by keeping only the hashes that begin with `level` zeros.
#[derive(Clone)]
pub(super) struct Sketch {
    hashes: HashTable<u64>,
    level: u32,
    most_kept: usize,
}

impl Default for Sketch {
    fn default() -> Sketch {
        Sketch::keeping(4096)
    }
}

impl Sketch {
    pub fn keeping(most_kept: usize) -> Sketch {
        Sketch { hashes: HashTable::new(), level: 0, most_kept }
    }

    #[inline]
    pub fn keeps(&self, hash: u64) -> bool {
        hash.leading_zeros() >= self.level
    }

    pub fn add(&mut self, hash: u64) {
        if !self.keeps(hash) {
            return;
        }
        self.hashes.entry(place(hash), |kept| *kept == hash, |kept| place(*kept)).or_insert(hash);
        if self.hashes.len() > self.most_kept {
            self.level += 1;
            self.hashes.retain(|hash| hash.leading_zeros() >= self.level);
        }
    }

    pub fn is_exact(&self) -> bool {
        self.level == 0
    }

    pub fn estimate(&self) -> u64 {
        (self.hashes.len() as u64) << self.level
    }

    /// Three standard errors of the estimate, as a share of it.
    pub fn margin(&self) -> f64 {
        if self.is_exact() { 0.0 } else { 3.0 / (self.hashes.len().max(1) as f64).sqrt() }
    }
}

/// The leading bits of the hashes that are kept are all alike.
fn place(hash: u64) -> u64 {
    hash.rotate_left(32)
}

/// The distinct values of a table, from those of some windows that have this `share` of its rows.
///
/// This is Haas and Stokes's first-order jackknife, d / (1 - (1 - share) f1 / n). A value counts once in each
/// window, so one that repeats only because the rows are sorted or clustered still counts as rare.
pub(super) fn extrapolate(windows: &[Sketch], share: f64) -> f64 {
    let level = windows.iter().map(|window| window.level).max().unwrap_or(0);
    let all = windows.iter().flat_map(|window| &window.hashes);
    let mut hashes: Vec<u64> = all.copied().filter(|hash| hash.leading_zeros() >= level).collect();
    hashes.sort_unstable();
    let (mut frequent, mut rare, mut single, mut sightings) = (0.0, 0.0, 0.0, 0.0);
    let weight = (1_u64 << level) as f64;
    for seen_in in hashes.chunk_by(|a, b| a == b).map(<[u64]>::len) {
        // A few values that are everywhere would hide a long tail of rare ones.
        if seen_in > 1 && 2 * seen_in > windows.len() {
            frequent += weight;
        } else {
            rare += weight;
            single += if seen_in == 1 { weight } else { 0.0 };
            sightings += weight * seen_in as f64;
        }
    }
    if single == 0.0 {
        return frequent + rare;
    }
    let unseen = rare / (1.0 - (1.0 - share) * single / sightings) - rare;
    // A window of sorted rows has a value however few there are: only its further ones tell of others.
    let telling =
        (1.0 - (windows.len() as f64 - 0.5) / (sightings + frequent * windows.len() as f64)).max(0.0);
    frequent + rare + unseen * telling
}
