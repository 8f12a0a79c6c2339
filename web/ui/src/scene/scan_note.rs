//! The line on a Scan's lower edge that says how much it read.

use planlab_protocol::{ScanFigures, Tally};

use crate::format::{bytes, count};

/// On average, in the font that `plan.css` gives it.
const CHARACTER_WIDTH: f64 = 5.1;
const PADDING: f64 = 8.0;

/// The fullest wording that fits a box of this width, and the width that it takes. It is drawn over the edge,
/// so that a run moves nothing.
pub fn scan_note(scan: &ScanFigures, room: f64) -> Option<(String, f64)> {
    let needed = |tally: &Tally| tally.total() - tally.skipped();
    let (groups, all_groups) = (count(needed(&scan.row_groups)), count(scan.row_groups.total()));
    let mut wordings = Vec::new();
    if scan.bytes.total() > 0 {
        let (size, whole) = (bytes(needed(&scan.bytes)), bytes(scan.bytes.total()));
        wordings.extend([
            format!("read {groups} of {all_groups} row groups · {size} of {whole}"),
            format!("{groups} of {all_groups} row groups · {size} of {whole}"),
            format!("{groups}/{all_groups} groups · {size} of {whole}"),
            format!("{groups}/{all_groups} groups · {size}"),
        ]);
    }
    wordings
        .extend([format!("{groups} of {all_groups} row groups"), format!("{groups}/{all_groups} groups")]);
    let measured = |text: String| {
        let width = text.chars().count() as f64 * CHARACTER_WIDTH + PADDING;
        (width <= room).then_some((text, width))
    };
    wordings.into_iter().find_map(measured)
}

#[cfg(test)]
mod tests {
    use planlab_protocol::{Fate, Skip};

    use super::*;

    #[test]
    fn a_narrow_box_gets_fewer_words() {
        let mut scan = ScanFigures::default();
        for (fate, groups) in [(Fate::Read, 1), (Fate::Cached, 1), (Fate::Skipped(Skip::Statistics), 38)] {
            scan.row_groups.add(fate, groups);
            scan.bytes.add(fate, groups * 600_000);
        }
        let words = |room| scan_note(&scan, room).map(|(text, _)| text);
        assert_eq!(words(300.0).unwrap(), "read 2 of 40 row groups · 1.2 MB of 24 MB");
        assert_eq!(words(130.0).unwrap(), "2/40 groups · 1.2 MB");
        assert_eq!(words(20.0), None);
    }
}
