//! Pairing an operator's plain lines with those that it had before. Unlike conditions, they have no ids.

use std::collections::{HashMap, HashSet, VecDeque};

use planlab_protocol::Line;

use super::words::{ALIKE, CANDIDATES, likeness};

pub struct Pairing<'a> {
    /// For each new line, the plain line that it stands for.
    pub sources: Vec<Option<&'a Line>>,
    /// The plain lines that nothing stands for any more.
    pub dropped: Vec<&'a Line>,
}

impl<'a> Pairing<'a> {
    /// Pairs equal lines, and then each other line with the most alike of those that are left.
    pub fn new(old: &'a [Line], new: &[Line]) -> Self {
        let plain = || old.iter().filter(|line| line.condition.is_none());
        let by_text: HashMap<&str, &Line> = plain().map(|line| (line.text.as_str(), line)).collect();
        let kept: HashSet<&str> = new.iter().map(|line| line.text.as_str()).collect();
        let mut left: VecDeque<_> = plain().filter(|line| !kept.contains(line.text.as_str())).collect();
        let source = |line: &Line| match line.condition {
            Some(_) => None,
            None => by_text.get(line.text.as_str()).copied().or_else(|| take_closest(&mut left, line)),
        };
        Pairing { sources: new.iter().map(source).collect(), dropped: left.into() }
    }
}

fn take_closest<'a>(lines: &mut VecDeque<&'a Line>, like: &Line) -> Option<&'a Line> {
    let scores = lines.iter().take(CANDIDATES).map(|line| likeness(&line.text, &like.text)).enumerate();
    let (index, _) = scores.filter(|(_, score)| *score >= ALIKE).min_by(|a, b| b.1.total_cmp(&a.1))?;
    lines.remove(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(texts: &[&str]) -> Vec<Line> {
        texts.iter().map(|text| Line { text: (*text).to_owned(), condition: None, range: None }).collect()
    }

    #[test]
    fn lines_are_paired_by_their_words_and_the_rest_are_dropped() {
        let old = lines(&["keep 5", "a + 1 * 2 AS x", "sum(b)"]);
        let pairing = Pairing::new(&old, &lines(&["a + 2 AS x", "keep 5", "order by c"]));
        assert_eq!(pairing.sources, [Some(&old[1]), Some(&old[0]), None]);
        assert_eq!(pairing.dropped, [&old[2]]);
    }
}
