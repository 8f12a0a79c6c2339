//! A program from its text: `[Title:] rule, family, … [ORDER order] [LIMIT count]; …`.

use planlab_plan::{Error, Result};

use super::{MAX_PHASES, MatchOrder, Phase, Program, all_rules};
use crate::Rule;

/// As a phase by itself, it stands for all phases of the profile's program.
const STANDARD: &str = "standard";

impl Program {
    pub fn parse(text: &str) -> Result<Program> {
        Program::standard().customized(text)
    }

    /// The program of a text in which `standard` stands for this one.
    pub fn customized(&self, text: &str) -> Result<Program> {
        let mut program = Parsed::default();
        for (number, phase) in (1..).zip(text.split(';').map(str::trim).filter(|phase| !phase.is_empty())) {
            if phase.eq_ignore_ascii_case(STANDARD) {
                program.phases.extend_from_slice(&self.phases);
                program.named.extend(&self.named);
            } else {
                // A suggestion would replace the whole text.
                let placed = |error: Error| {
                    Error::binding(format!("in phase {number} of the program, {}", error.message))
                };
                program.add_phase(number, phase).map_err(placed)?;
            }
            if program.phases.len() > MAX_PHASES {
                return Err(Error::limit(format!("a program has at most {MAX_PHASES} phases")));
            }
        }
        Ok(Program::new(program.phases, program.named))
    }
}

/// What has been read of a program so far.
#[derive(Default)]
struct Parsed {
    phases: Vec<Phase>,
    named: Vec<&'static Rule>,
}

impl Parsed {
    fn add_phase(&mut self, number: usize, text: &str) -> Result<()> {
        let (title, text) = text.split_once(':').unwrap_or(("", text));
        let title = if title.trim().is_empty() { format!("Phase {number}") } else { title.trim().to_owned() };
        let mut phase = Phase { title: title.into(), rules: Vec::new(), order: None, limit: None };
        let mut words = text
            .split(|letter: char| letter == ',' || letter.is_whitespace())
            .filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            match word.to_lowercase().as_str() {
                "order" => phase.order = Some(MatchOrder::named(words.next().unwrap_or(""))?),
                "limit" => {
                    let count = words.next().and_then(|count| count.parse().ok());
                    phase.limit =
                        Some(count.ok_or_else(|| Error::binding("LIMIT needs a number of firings"))?);
                }
                name => self.add_rules(name, &mut phase)?,
            }
        }
        if phase.rules.is_empty() {
            return Err(Error::binding("no rule is named"));
        }
        self.phases.push(phase);
        Ok(())
    }

    fn add_rules(&mut self, name: &str, phase: &mut Phase) -> Result<()> {
        let mut found: Vec<_> = all_rules()
            .iter()
            .copied()
            .filter(|rule| rule.name == name || rule.family.name() == name)
            .collect();
        if found.is_empty() {
            let known = all_rules().iter().flat_map(|rule| [rule.name, rule.family.name()]);
            return Err(
                Error::binding(format!("there is no rule or family {name}")).did_you_mean(name, known)
            );
        }
        self.named.extend(found.iter().filter(|rule| rule.name == name));
        found.retain(|rule| !phase.rules.contains(rule));
        phase.rules.extend(found);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phase_has_a_title_rules_an_order_and_a_limit() {
        let program =
            Program::parse("Split: split_conjunction, filters ORDER bottom_up LIMIT 3;\n merge_filters;")
                .unwrap();
        let [first, second] = program.phases.as_slice() else { panic!("two phases") };
        assert_eq!((&*first.title, first.order, first.limit), ("Split", Some(MatchOrder::BottomUp), Some(3)));
        assert_eq!(first.rules.iter().filter(|rule| rule.name == "split_conjunction").count(), 1);
        assert!(first.rules.len() > 5);
        assert_eq!((&*second.title, second.order, second.rules.len()), ("Phase 2", None, 1));
    }

    #[test]
    fn a_fault_is_named_with_its_phase() {
        let fault = |text| Program::parse(text).err().unwrap().message;
        assert!(
            fault("standard; merge_filter")
                .starts_with("in phase 2 of the program, there is no rule or family merge_filter")
        );
        assert!(fault("merge_filter").contains("merge_filters"));
        assert!(fault("filters ORDER sideways").contains("top_down, bottom_up"));
        assert!(fault("filters LIMIT many").contains("needs a number"));
        assert!(fault("Empty: LIMIT 1").contains("no rule is named"));
        assert!(fault(&"standard;".repeat(50)).contains("at most"));
    }
}
