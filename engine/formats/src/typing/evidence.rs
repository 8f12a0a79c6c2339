//! What the values of one column say of its type.

use std::net::Ipv4Addr;

use planlab_plan::{Type, Value};

use super::moments::read_moment;
use super::numbers::{fits_double, is_like_code};
use super::{Conventions, DateOrder, DecimalMark, Parser, Spelling};

/// A spelling is given up once it fails this many values, and a twentieth of all.
const PATIENCE: u64 = 16;

#[derive(Clone)]
pub(super) struct Example {
    pub line: u64,
    pub text: String,
}

pub(crate) struct Evidence {
    pub conventions: Conventions,
    pub(super) forced: Option<Type>,
    pub(super) tallies: Vec<Tally>,
    /// How many values were not missing.
    pub(super) values: u64,
    /// The first value that two spellings read differently, while both still read all.
    pub(super) two_way: Option<Example>,
    pub(super) missing_word: Option<Example>,
    pub(super) short_year: Option<Example>,
    pub(super) offset: Option<Example>,
    /// The first value, if it has spaces as thousands and telephone numbers do.
    pub(super) spaced: Option<Example>,
    /// A value such as 12E3, if no fraction came before it.
    pub(super) coded: Option<Example>,
    /// How many values had a comma, among those that were seen.
    pub(super) commas: u64,
}

/// How one spelling has fared.
pub(super) struct Tally {
    pub spelling: Spelling,
    pub fits: u64,
    pub first_misfit: Option<Example>,
    /// Whether a value had a fraction, or a time of day.
    is_wide: bool,
    /// Whether an integer had more digits than a double keeps.
    is_long: bool,
    is_given_up: bool,
}

impl Evidence {
    /// With a `forced` type, only the spelling is left to find.
    pub fn new(conventions: &Conventions, forced: Option<Type>) -> Evidence {
        let marks =
            DecimalMark::ALL.into_iter().filter(|mark| conventions.decimal.is_none_or(|d| d == *mark));
        let numbers = marks.map(Spelling::Number);
        let orders =
            DateOrder::ALL.into_iter().filter(|order| conventions.date_order.is_none_or(|o| o == *order));
        let moments = orders.map(Spelling::Moment);
        let spellings: Vec<Spelling> = match forced {
            None => numbers.chain(moments).chain([Spelling::Boolean, Spelling::Time]).collect(),
            Some(Type::Text) => Vec::new(),
            Some(Type::Boolean) => vec![Spelling::Boolean],
            Some(Type::Time) => vec![Spelling::Time],
            Some(Type::Date | Type::Timestamp) => moments.collect(),
            Some(ty) if ty.is_numeric() => numbers.collect(),
            Some(_) => vec![Spelling::Cast],
        };
        Evidence {
            conventions: conventions.clone(),
            forced,
            tallies: spellings.into_iter().map(Tally::new).collect(),
            values: 0,
            two_way: None,
            missing_word: None,
            short_year: None,
            offset: None,
            spaced: None,
            coded: None,
            commas: 0,
        }
    }

    /// For text that can only be dates, times or text.
    pub fn of_dates(conventions: &Conventions) -> Evidence {
        let mut evidence = Evidence::new(conventions, None);
        evidence.tallies.retain(|tally| matches!(tally.spelling, Spelling::Moment(_) | Spelling::Time));
        evidence
    }

    pub fn see(&mut self, text: &str, line: u64) {
        let text = text.trim();
        if text.is_empty() || self.is_closed() {
            return;
        }
        let example = || Example { line, text: text.chars().take(100).collect() };
        if self.conventions.is_missing(text) {
            self.missing_word.get_or_insert_with(example);
            return;
        }
        self.values += 1;
        self.commas += u64::from(text.contains(','));
        if self.values == 1 && self.forced.is_none() {
            self.spaced = text.contains(' ').then(example);
            // 192.168.100.200 would pass for a number with points between its thousands.
            if text.parse::<Ipv4Addr>().is_ok() {
                self.tallies.clear();
            }
        }
        if self.coded.is_none() && !self.tallies.iter().any(|tally| tally.is_wide) && is_like_code(text) {
            self.coded = Some(example());
        }
        let mut earlier: Option<Value> = None;
        for tally in self.tallies.iter_mut().filter(|tally| !tally.is_given_up) {
            let is_forced = self.forced.is_some();
            let value = tally.spelling.read(text, is_forced).filter(|value| tally.admit(value, is_forced));
            let value = value.filter(|_| self.conventions.date_order.is_some() || tally.is_usual(text));
            let Some(value) = value else {
                tally.first_misfit.get_or_insert_with(example);
                tally.is_given_up = self.values - tally.fits > PATIENCE.max(self.values / 20);
                continue;
            };
            tally.fits += 1;
            if let (Spelling::Moment(order), 1) = (tally.spelling, tally.fits)
                && let Some(moment) = read_moment(text, order)
            {
                self.short_year = self.short_year.take().or(moment.has_short_year.then(example));
                self.offset = self.offset.take().or(moment.has_offset.then(example));
            }
            if tally.first_misfit.is_none() && earlier.replace(value.clone()).is_some_and(|own| own != value)
            {
                self.two_way.get_or_insert_with(example);
            }
        }
    }

    /// Counts values that the parser of [`Evidence::guess`] has read, and that would have shown nothing new.
    pub fn count_usual(&mut self, values: u64) {
        self.values += values;
        for tally in self.tallies.iter_mut().filter(|tally| tally.first_misfit.is_none()) {
            tally.fits += values;
        }
    }

    /// Whether a word was taken for a missing value, so that the next shows nothing new.
    pub fn has_missing_words(&self) -> bool {
        self.missing_word.is_some()
    }

    /// Whether the spellings that read all values so far differ on one of them.
    pub fn is_two_way(&self) -> bool {
        self.two_way.is_some()
    }

    /// Whether the column is text, and further values can change nothing.
    pub fn is_closed(&self) -> bool {
        self.tallies.iter().all(|tally| tally.is_given_up)
    }

    pub fn has_values(&self) -> bool {
        self.values > 0
    }

    /// Whether a value shows nothing new if the parser of [`Evidence::guess`] reads it, be it no long integer.
    pub fn is_settled(&self) -> bool {
        self.has_values() && self.parsers().count() == 1 && !self.may_be_lists()
    }

    /// Whether it has numbers such as 2,5 in a file that is unlikely to have decimal commas.
    pub(super) fn may_be_lists(&self) -> bool {
        self.conventions.likely_decimal == Some(DecimalMark::Point)
            && self.conventions.decimal.is_none()
            && self.parsers().map(|parser| parser.spelling).eq([Spelling::Number(DecimalMark::Comma)])
    }

    /// The likeliest parser so far.
    pub fn guess(&self) -> Parser {
        let first = || Some(self.parser(self.tallies.first().filter(|_| self.forced.is_some())?));
        self.parsers().next().or_else(first).unwrap_or(Parser::TEXT)
    }

    /// Those that read every value so far.
    pub fn parsers(&self) -> impl Iterator<Item = Parser> {
        let is_typed = self.has_values() || self.forced.is_some();
        let fitting = self.tallies.iter().filter(move |tally| is_typed && tally.first_misfit.is_none());
        fitting.map(|tally| self.parser(tally))
    }

    fn parser(&self, tally: &Tally) -> Parser {
        let found = match (tally.spelling, tally.is_wide) {
            (Spelling::Boolean, _) => Type::Boolean,
            (Spelling::Number(_), false) => Type::BigInt,
            (Spelling::Number(_), true) => Type::Double,
            (Spelling::Moment(_), false) => Type::Date,
            (Spelling::Moment(_), true) => Type::Timestamp,
            (Spelling::Time, _) => Type::Time,
            (Spelling::Cast, _) => Type::Text,
        };
        Parser {
            ty: self.forced.unwrap_or(found),
            spelling: tally.spelling,
            is_forced: self.forced.is_some(),
        }
    }
}

impl Tally {
    fn new(spelling: Spelling) -> Tally {
        Tally { spelling, fits: 0, first_misfit: None, is_wide: false, is_long: false, is_given_up: false }
    }

    /// Widens the type for the value, unless no type would hold all.
    fn admit(&mut self, value: &Value, is_forced: bool) -> bool {
        let is_wide = self.is_wide || matches!(value, Value::Double(_) | Value::Timestamp(_));
        let is_long = self.is_long || matches!(value, Value::Integer(integer) if !fits_double(*integer));
        let holds_all = is_forced || !(is_wide && is_long);
        if holds_all {
            (self.is_wide, self.is_long) = (is_wide, is_long);
        }
        holds_all
    }

    /// Outside East Asia, only dashes follow a leading year of two digits.
    fn is_usual(&self, text: &str) -> bool {
        let is_short = matches!(text.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'/' | b'.', b'0'..=b'9', ..]);
        self.spelling != Spelling::Moment(DateOrder::YearMonthDay) || !is_short
    }
}
