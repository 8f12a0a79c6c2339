//! Deciding the types of a table's columns, each of which may settle what another leaves open.

use planlab_plan::{Error, Result, Type};
use planlab_protocol::{AUTO, Remark, TYPE_OPTION_PREFIX};

use super::cause::cause_of_text;
use super::evidence::Example;
use super::moments::FIRST_SHORT_YEAR;
use super::{Conventions, DATE_ORDER, DECIMAL, DateOrder, DecimalMark, Evidence, Parser, Spelling, shown};
use crate::choices::{listed, remark};

/// Remarks on single columns beyond this many are left out, but for doubts.
const MOST_REMARKS: usize = 12;

pub(crate) struct Verdict {
    /// One for each column.
    pub parsers: Vec<Parser>,
    pub remarks: Vec<Remark>,
    /// The values of [`DECIMAL`] and [`DATE_ORDER`] that make the same table.
    pub decimal: &'static str,
    pub date_order: &'static str,
}

impl Verdict {
    /// `unit` is what the evidence's lines are called, such as "line" or "row".
    pub fn of(conventions: &Conventions, columns: &[(&str, &Evidence)], unit: &str) -> Result<Verdict> {
        let proven = proven_spellings(columns);
        let mut judge = Judge { conventions, unit, proven, used: Vec::new(), remarks: Vec::new() };
        let parsers = columns.iter().map(|(name, evidence)| judge.decide(name, evidence));
        let parsers: Vec<Parser> = parsers.collect::<Result<_>>()?;
        let typed = columns.iter().zip(&parsers).filter(|(_, parser)| parser.spelling != Spelling::Cast);
        judge.remark_on_typed(&typed.map(|(column, _)| *column).collect::<Vec<_>>());
        let marks = judge.used.iter().filter_map(|spelling| match spelling {
            Spelling::Number(mark) => Some(*mark),
            _ => None,
        });
        let orders = judge.used.iter().filter_map(|spelling| match spelling {
            Spelling::Moment(order) => Some(*order),
            _ => None,
        });
        Ok(Verdict {
            parsers,
            decimal: conventions.decimal.or_else(|| sole(marks)).map_or(AUTO, |mark| mark.name()),
            date_order: conventions.date_order.or_else(|| sole(orders)).map_or(AUTO, |order| order.name()),
            remarks: judge.remarks,
        })
    }
}

struct Judge<'a> {
    conventions: &'a Conventions,
    unit: &'a str,
    /// The spellings that alone read some column, with its name.
    proven: Vec<(&'a str, Spelling)>,
    /// The spellings of the columns for which the choice matters.
    used: Vec<Spelling>,
    remarks: Vec<Remark>,
}

impl Judge<'_> {
    fn decide(&mut self, name: &str, evidence: &Evidence) -> Result<Parser> {
        let fitting: Vec<Parser> = evidence.parsers().collect();
        let parser = match (&fitting[..], &evidence.two_way) {
            ([], _) => {
                self.explain_text(name, evidence);
                return Ok(evidence.guess());
            }
            ([_, _, ..], Some(example)) => match self.settle(name, &fitting, example) {
                Some(parser) => parser,
                None => return self.leave_open(name, &fitting, example),
            },
            ([only], _)
                if evidence.may_be_lists() && !only.is_forced && !self.takes_commas(name, evidence) =>
            {
                return Ok(Parser::TEXT);
            }
            ([first, ..], _) => *first,
        };
        let code = match parser.ty {
            Type::BigInt => evidence.spaced.as_ref(),
            Type::Double if !parser.is_forced => evidence.coded.as_ref(),
            _ => None,
        };
        if let Some(example) = code {
            let cited = self.cite(example);
            self.remarks.push(remark(format!(
                "In column {name}, {cited} is read as one number. If it is a code, set {TYPE_OPTION_PREFIX}{name} to VARCHAR."
            )));
        }
        let akin = evidence.tallies.iter().filter(|tally| tally.spelling.is_akin(parser.spelling));
        if evidence.two_way.is_some() || akin.count() > fitting.len() {
            self.used.push(parser.spelling);
        }
        Ok(parser)
    }

    /// Whether values such as 2,5 are numbers, in a file where they may as well be lists.
    fn takes_commas(&mut self, name: &str, evidence: &Evidence) -> bool {
        let are_numbers = self.proven.iter().any(|(_, known)| *known == Spelling::Number(DecimalMark::Comma));
        let example = evidence.tallies.first().and_then(|points| points.first_misfit.as_ref());
        let cited = example.map(|example| self.cite(example)).unwrap_or_default();
        let text = match are_numbers {
            true => format!("In column {name}, {cited} is read as one number, with a decimal comma."),
            false => format!("Column {name} stays text, because {cited} can be a number or a list."),
        };
        self.remarks.push(Remark { text, doubt: Some(DECIMAL.option.to_owned()) });
        are_numbers
    }

    /// Picks among parsers that all read the column, by the rest of the file.
    fn settle(&mut self, name: &str, fitting: &[Parser], example: &Example) -> Option<Parser> {
        let spelled = |spelling| fitting.iter().copied().find(|parser| parser.spelling == spelling);
        let akin = self.proven.iter().copied().filter(|(_, known)| known.is_akin(fitting[0].spelling));
        let witness = akin.clone().next().map(|(witness, _)| witness);
        let is_dotted = example.text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
        let day_first = Spelling::Moment(DateOrder::DayMonthYear);
        if let Some((witness, spelling)) = witness.zip(sole(akin.map(|(_, known)| known))) {
            let parser = spelled(spelling)?;
            // These would be read in the same way without the other column.
            let is_usual = is_dotted
                && (spelling == day_first
                    || Some(spelling) == self.conventions.likely_decimal.map(Spelling::Number));
            if !is_usual && self.remarks.len() < MOST_REMARKS {
                let value =
                    spelling.read(&example.text, true).map(|value| value.to_string()).unwrap_or_default();
                let what = if spelling.is_akin(day_first) { "date order" } else { "decimal mark" };
                let cited = self.cite(example);
                self.remarks.push(remark(format!(
                    "In column {name}, {cited} has two meanings. It is read as {value}, with the {what} of column {witness}."
                )));
            }
            return Some(parser);
        }
        if is_dotted && let Some(parser) = spelled(day_first) {
            return Some(parser);
        }
        let mark = self.conventions.likely_decimal.filter(|_| witness.is_none())?;
        let parser = spelled(Spelling::Number(mark))?;
        if !example.text.contains(char::from(mark.byte())) {
            let cited = self.cite(example);
            let text =
                format!("In column {name}, {cited} is read as thousands, but may have a decimal comma.");
            self.remarks.push(Remark { text, doubt: Some(DECIMAL.option.to_owned()) });
        }
        Some(parser)
    }

    /// Keeps the column as text, and asks.
    fn leave_open(&mut self, name: &str, fitting: &[Parser], example: &Example) -> Result<Parser> {
        let (mut readings, mut values) = (Vec::new(), Vec::new());
        for parser in fitting {
            let (value, meaning) = match parser.spelling {
                Spelling::Moment(order) => (order.name(), ["day", "month", "year"][order as usize]),
                Spelling::Number(mark) => (mark.name(), ""),
                _ => continue,
            };
            let reading = parser.spelling.read(&example.text, true).map(|value| value.to_string());
            let note = if meaning.is_empty() { String::new() } else { format!(" ({meaning} first)") };
            readings.push(reading.unwrap_or_default() + &note);
            values.push(value);
        }
        let is_number = matches!(fitting[0].spelling, Spelling::Number(_));
        let option = if is_number { DECIMAL.option } else { DATE_ORDER.option };
        let readings = listed(readings.iter().map(String::as_str), "or");
        let (doubt, values) = (format!("{} can mean {readings}", self.cite(example)), listed(values, "or"));
        if fitting[0].is_forced {
            return Err(Error::data(format!(
                "in column {name}, {doubt}; set the option {option} to {values}"
            )));
        }
        let text = format!("Column {name} stays text, because {doubt}.");
        self.remarks.push(Remark { text, doubt: Some(option.to_owned()) });
        Ok(Parser::TEXT)
    }

    /// Names the value that kept a column from having a type, if most others would have one.
    fn explain_text(&mut self, name: &str, evidence: &Evidence) {
        let best = evidence.tallies.iter().rev().max_by_key(|tally| tally.fits);
        let Some((best, misfit)) = best.and_then(|best| Some((best, best.first_misfit.as_ref()?))) else {
            return;
        };
        if evidence.forced.is_some() || self.remarks.len() >= MOST_REMARKS {
            return;
        }
        let cause = cause_of_text(
            name,
            best.spelling,
            &misfit.text,
            &self.cite(misfit),
            2 * best.fits >= evidence.values,
        );
        self.remarks.extend(cause.map(remark));
    }

    fn remark_on_typed(&mut self, columns: &[(&str, &Evidence)]) {
        let first = |example: fn(&Evidence) -> &Option<Example>| {
            columns.iter().find_map(|(name, evidence)| Some((*name, self.cite(example(evidence).as_ref()?))))
        };
        let missing = first(|evidence| &evidence.missing_word).map(|(name, cited)| {
            format!("Words such as {cited} of column {name} are read as NULL, except in columns of text.")
        });
        let short = first(|evidence| &evidence.short_year).map(|(name, cited)| {
            let (from, to) = (FIRST_SHORT_YEAR, FIRST_SHORT_YEAR + 99);
            format!(
                "Years of two digits, as in {cited} of column {name}, are taken to be from {from} to {to}."
            )
        });
        let moved = first(|evidence| &evidence.offset).map(|(name, cited)| {
            format!("Times with an offset, such as {cited} of column {name}, are moved to UTC.")
        });
        self.remarks.extend(missing.filter(|_| self.conventions.missing.is_empty()).map(remark));
        self.remarks.extend(short.into_iter().chain(moved).map(remark));
    }

    fn cite(&self, example: &Example) -> String {
        format!("{} in {} {}", shown(&example.text), self.unit, example.line)
    }
}

fn proven_spellings<'a>(columns: &[(&'a str, &Evidence)]) -> Vec<(&'a str, Spelling)> {
    let settled = columns.iter().filter(|(_, evidence)| evidence.is_settled());
    let mut proven: Vec<_> = settled.map(|(name, evidence)| (*name, evidence.guess().spelling)).collect();
    let with_commas = columns
        .iter()
        .find(|(_, evidence)| evidence.may_be_lists() && 2 * evidence.commas >= evidence.values);
    if !proven.iter().any(|(_, spelling)| *spelling == Spelling::Number(DecimalMark::Point)) {
        proven.extend(with_commas.map(|(name, _)| (*name, Spelling::Number(DecimalMark::Comma))));
    }
    proven
}

/// The item that all are equal to.
fn sole<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
