//! Pieces of the sentences in which rules give their reasons.

use std::fmt::Display;

use planlab_plan::{Conjunct, Op, Plan};

const MAX_CHARACTERS: usize = 90;
const MAX_LISTED: usize = 4;

/// The text, cut short if it would swamp a sentence.
pub(crate) fn brief(item: impl Display) -> String {
    let text = item.to_string();
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text,
    }
}

/// "a", "a and b", "a, b and c", or "a, b, c and 9 more".
pub(crate) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let shown = if items.len() > MAX_LISTED { MAX_LISTED - 1 } else { items.len() };
    let mut texts: Vec<String> = items[..shown].iter().map(brief).collect();
    if shown < items.len() {
        texts.push(format!("{} more", items.len() - shown));
    }
    match texts.pop() {
        Some(last) if !texts.is_empty() => format!("{} and {last}", texts.join(", ")),
        last => last.unwrap_or_else(|| "nothing".to_owned()),
    }
}

/// The conditions, and the form of the verb that agrees with them.
pub(super) fn conditions_that(conjuncts: &[Conjunct], singular: &str, plural: &str) -> String {
    let verb = if conjuncts.len() == 1 { singular } else { plural };
    format!("{} {verb}", listed(conjuncts.iter().map(|conjunct| &conjunct.expr)))
}

/// What follows the first of `changes` changes that one step makes.
pub(super) fn likewise(changes: usize) -> String {
    if changes > 1 { format!(", and likewise for {} more", changes - 1) } else { String::new() }
}

/// A subtree by the tables that it reads: "e and d".
pub(crate) fn tables(plan: &Plan) -> String {
    let aliases: Vec<&str> = plan
        .nodes()
        .filter_map(|node| match node.op() {
            Op::Scan(scan) => Some(scan.alias.as_str()),
            Op::WithRef(reference) => Some(reference.alias.as_str()),
            _ => None,
        })
        .collect();
    if aliases.is_empty() { "constant rows".to_owned() } else { listed(aliases) }
}

/// An estimate, to about two digits: "1 row", "1,500 rows".
pub(crate) fn rows(estimate: f64) -> String {
    if estimate >= 1e12 {
        return format!("{estimate:.1e} rows");
    }
    let unit = 10_f64.powf((estimate.max(1.0).log10().floor() - 1.0).max(0.0));
    let mut digits = format!("{:.0}", (estimate / unit).round() * unit);
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    if digits == "1" { "1 row".to_owned() } else { format!("{digits} rows") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english() {
        assert_eq!(
            [1, 2, 3, 9].map(|count| listed(1..=count)),
            ["1", "1 and 2", "1, 2 and 3", "1, 2, 3 and 6 more"]
        );
    }

    #[test]
    fn estimates_claim_two_digits() {
        assert_eq!(
            [1.2, 149.0, 1_234_567.0, 3e20].map(rows),
            ["1 row", "150 rows", "1,200,000 rows", "3.0e20 rows"]
        );
    }
}
