//! Finding the types of columns of text, and reading their values. When in doubt, text stays text.
//!
//! Each column's [`Evidence`] sees all of its values. The [`Verdict`] on the columns together then gives each
//! a [`Parser`].

mod cause;
mod evidence;
mod moments;
mod numbers;
mod parser;
mod verdict;

use planlab_plan::{Error, Result, Type};
use planlab_protocol::{AUTO, ImportOptions, TYPE_OPTION_PREFIX};

use crate::choices::Setting;

pub(crate) use evidence::Evidence;
pub(crate) use moments::{DateOrder, plain_date, plain_timestamp};
pub(crate) use numbers::{DecimalMark, fits_double, may_be_thousands, plain_float, plain_integer};
pub(crate) use parser::{Parser, Spelling};
pub(crate) use verdict::Verdict;

pub(crate) const DECIMAL: Setting = Setting {
    option: "decimal",
    label: "Decimal mark",
    offers: &[(AUTO, "Detect"), ("point", "Point: 1,234.5"), ("comma", "Comma: 1.234,5")],
    takes_others: false,
};

pub(crate) const DATE_ORDER: Setting = Setting {
    option: "date_order",
    label: "Date order",
    offers: &[
        (AUTO, "Detect"),
        ("dmy", "Day first: 31/01/2024"),
        ("mdy", "Month first: 01/31/2024"),
        ("ymd", "Year first: 24/01/31"),
    ],
    takes_others: false,
};

pub(crate) const MISSING: Setting = Setting {
    option: "missing",
    label: "Missing values",
    offers: &[
        (AUTO, "NA, NULL and the like, except in text"),
        ("none", "Only empty fields"),
        ("NA", "NA in text too"),
        ("NULL", "NULL in text too"),
        ("\\N", "\\N in text too"),
    ],
    takes_others: true,
};

/// In any case of letters.
pub(crate) const MISSING_WORDS: [&str; 17] = [
    "NA", "N/A", "#N/A", "#NA", "<NA>", "n.a.", "NULL", "(null)", "\\N", "None", "NaT", "-", "--", "–", "—",
    ".", "?",
];

/// How a file spells its values, as far as that is known before they are read.
#[derive(Clone, Default)]
pub(crate) struct Conventions {
    decimal: Option<DecimalMark>,
    date_order: Option<DateOrder>,
    /// Settles numbers such as 1.234, if no value in the file does.
    pub likely_decimal: Option<DecimalMark>,
    /// Words that are missing values in text columns too.
    missing: Vec<String>,
    has_no_missing_words: bool,
}

impl Conventions {
    pub fn given(options: &ImportOptions) -> Result<Conventions> {
        let decimal = match options.get(DECIMAL.option).map(String::as_str) {
            Some(".") => Some("point"),
            Some(",") => Some("comma"),
            _ => DECIMAL.given(options)?,
        };
        let order = DATE_ORDER.given(options)?;
        let missing = options.get(MISSING.option).map(String::as_str).filter(|words| *words != AUTO);
        let words = missing.filter(|words| *words != "none").unwrap_or_default().split(',').map(str::trim);
        Ok(Conventions {
            decimal: DecimalMark::ALL.into_iter().find(|mark| Some(mark.name()) == decimal),
            date_order: DateOrder::ALL.into_iter().find(|known| Some(known.name()) == order),
            likely_decimal: None,
            missing: words.filter(|word| !word.is_empty()).map(str::to_owned).collect(),
            has_no_missing_words: missing == Some("none"),
        })
    }

    /// Whether trimmed text is NULL in a column of another type than text.
    pub fn is_missing(&self, text: &str) -> bool {
        let is_usual = || MISSING_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
        text.is_empty() || self.is_missing_text(text.as_bytes()) || (!self.has_no_missing_words && is_usual())
    }

    #[inline]
    pub fn is_missing_text(&self, text: &[u8]) -> bool {
        self.missing.iter().any(|word| word.as_bytes() == text)
    }
}

/// The refusal of a value that is not of the type that was set. `place` is such as "line 3".
pub(crate) fn misfit(place: &str, column: &str, text: &str, ty: Type) -> Error {
    Error::data(format!(
        "{place} has {} in column {column}, which is not a valid {ty}; correct it, or set \
         {TYPE_OPTION_PREFIX}{column} to another type",
        shown(text)
    ))
}

/// In quotes, on one line, and cut short if it is long.
pub(crate) fn shown(text: &str) -> String {
    const MOST_CHARACTERS: usize = 60;
    let visible = |character: char| if character.is_control() { ' ' } else { character };
    let start: String = text.chars().take(MOST_CHARACTERS).map(visible).collect();
    format!("'{start}{}'", if text.chars().nth(MOST_CHARACTERS).is_some() { "…" } else { "" })
}
