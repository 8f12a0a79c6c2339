//! The difference between two plans as indented text.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::words::{ALIKE, CANDIDATES, Edit, Span, diff_words, likeness};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub edit: Edit,
    pub indent: usize,
    /// Marked only where the line has a close counterpart.
    pub spans: Vec<Span>,
}

/// Lines are compared without their indent, so that a subtree which only sank or rose is not a change.
pub fn diff_lines(old: &str, new: &str) -> Vec<DiffLine> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut lines = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &unindented(&old), &unindented(&new)) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let (old, new) = (&old[old_range], &new[new_range]);
        if tag == DiffTag::Equal {
            lines.extend(new.iter().map(|line| diff_line(line, Edit::Kept, &[])));
        } else {
            lines.extend(old.iter().map(|line| diff_line(line, Edit::Removed, new)));
            lines.extend(new.iter().map(|line| diff_line(line, Edit::Added, old)));
        }
    }
    lines
}

fn unindented<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    lines.iter().map(|line| line.trim_start()).collect()
}

fn diff_line(line: &str, edit: Edit, others: &[&str]) -> DiffLine {
    let text = line.trim_start();
    let operator = |line: &str| line.split_whitespace().next().map(str::to_owned);
    let score = |other: &str| likeness(text, other) + f64::from(operator(other) == operator(text));
    let scored = others.iter().take(CANDIDATES).map(|other| (score(other), other.trim_start()));
    let closest = scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0));
    let mut spans = match (closest, edit) {
        (Some((_, other)), Edit::Removed) => diff_words(text, other),
        (Some((_, other)), _) => diff_words(other, text),
        (None, _) => Span::kept(text),
    };
    spans.retain(|span| span.edit == Edit::Kept || span.edit == edit);
    DiffLine { edit, indent: line.len() - text.len(), spans }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtree_that_only_rose_is_kept() {
        let lines = diff_lines("Filter a\n  Scan t", "Scan t");
        let shape: Vec<_> = lines.iter().map(|line| (line.edit, line.indent)).collect();
        assert_eq!(shape, [(Edit::Removed, 0), (Edit::Kept, 0)]);
    }

    #[test]
    fn a_changed_line_marks_its_own_words() {
        let marked = |line: &DiffLine| -> Vec<String> {
            line.spans.iter().filter(|span| span.edit != Edit::Kept).map(|span| span.text.clone()).collect()
        };
        let lines = diff_lines("Left join a = b", "Semi join a = b");
        assert_eq!(lines.iter().map(marked).collect::<Vec<_>>(), [["Left"], ["Semi"]]);
    }
}
