//! The options of the CSV reader.

use planlab_plan::{Error, Result};
use planlab_protocol::{AUTO, Choice, ImportOptions};

use super::records::Dialect;
use crate::choices::{Setting, YES_OR_NO, refuse_unknown};
pub(super) use crate::columns::HEADER;
use crate::text::ENCODING;
use crate::typing::{DATE_ORDER, DECIMAL, MISSING};

const NONE: &str = "none";
const NO_LINES: &[(&str, &str)] = &[("0", "None")];

pub(super) const SEPARATOR: Setting = Setting {
    option: "separator",
    label: "Separator",
    offers: &[(",", "Comma"), (";", "Semicolon"), ("tab", "Tab"), ("|", "Bar"), ("space", "Space")],
    takes_others: true,
};
pub(super) const QUOTE: Setting = Setting {
    option: "quote",
    label: "Quote",
    offers: &[("\"", "Double quote"), ("'", "Single quote"), (NONE, "None")],
    takes_others: false,
};
const ESCAPE: Setting = Setting {
    option: "escape",
    label: "Quote within quotes",
    offers: &[("doubled", "Doubled: \"\""), ("backslash", "After a backslash: \\\"")],
    takes_others: false,
};
const EMPTY_QUOTES: Setting = Setting {
    option: "empty_quotes",
    label: "Empty quotes",
    offers: &[("text", "Empty text"), ("null", "NULL")],
    takes_others: false,
};
const COMMENT: Setting = Setting {
    option: "comment",
    label: "Comment lines",
    offers: &[(NONE, "None"), ("#", "Begin with #")],
    takes_others: true,
};
const TRIM: Setting =
    Setting { option: "trim", label: "Trim spaces", offers: YES_OR_NO, takes_others: false };
pub(super) const SKIP: Setting =
    Setting { option: "skip", label: "Lines to skip at the top", offers: NO_LINES, takes_others: true };
pub(super) const HEADER_TYPES: Setting =
    Setting { option: "header_types", label: "Names are NAME:type", offers: YES_OR_NO, takes_others: false };
pub(super) const FOOTER: Setting =
    Setting { option: "footer", label: "Rows to skip at the end", offers: NO_LINES, takes_others: true };
const BLANK_ROWS: Setting = Setting {
    option: "blank_rows",
    label: "Rows without values",
    offers: &[("skip", "Leave out"), ("keep", "Keep as NULLs")],
    takes_others: false,
};
const RAGGED_ROWS: Setting = Setting {
    option: "ragged_rows",
    label: "Rows of the wrong length",
    offers: &[("refuse", "Refuse the file"), ("fill", "Fill short rows with NULLs"), ("skip", "Leave out")],
    takes_others: false,
};

/// In the order of the report.
const ALL: [&Setting; 16] = [
    &ENCODING,
    &SEPARATOR,
    &HEADER,
    &HEADER_TYPES,
    &SKIP,
    &FOOTER,
    &DECIMAL,
    &DATE_ORDER,
    &MISSING,
    &RAGGED_ROWS,
    &BLANK_ROWS,
    &QUOTE,
    &ESCAPE,
    &EMPTY_QUOTES,
    &COMMENT,
    &TRIM,
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ragged {
    Refuse,
    Fill,
    Skip,
}

/// What the options say. Whatever is None is to be detected.
#[derive(Clone)]
pub(super) struct Given {
    pub separator: Option<u8>,
    pub quote: Option<Option<u8>>,
    pub has_backslashes: Option<bool>,
    pub has_empty_text: Option<bool>,
    pub comment: Option<Option<u8>>,
    pub trims: Option<bool>,
    pub skip: Option<u64>,
    pub has_header: Option<bool>,
    pub has_header_types: Option<bool>,
    pub footer: Option<u64>,
    pub keeps_blank_rows: Option<bool>,
    pub ragged: Ragged,
}

/// What holds for all files of a table.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub dialect: Dialect,
    /// The lines before the table.
    pub skip: u64,
    pub has_header: bool,
    /// Whether the header lacks the first column, as when R writes the names of rows.
    pub has_row_names: bool,
    pub keeps_blank_rows: bool,
    /// A row has at least `least_fields`, and no value beyond `width`.
    pub least_fields: usize,
    pub width: usize,
}

impl Given {
    pub fn read(options: &ImportOptions) -> Result<Given> {
        refuse_unknown(options, &ALL)?;
        let is =
            |setting: &Setting, value: &str| Ok::<_, Error>(setting.given(options)?.map(|own| own == value));
        let optional = |setting: &Setting| match setting.given(options)? {
            Some(NONE) => Ok(Some(None)),
            value => value.map(|value| mark_named(setting, value).map(Some)).transpose(),
        };
        Ok(Given {
            separator: SEPARATOR.given(options)?.map(|value| mark_named(&SEPARATOR, value)).transpose()?,
            quote: optional(&QUOTE)?,
            has_backslashes: is(&ESCAPE, "backslash")?,
            has_empty_text: is(&EMPTY_QUOTES, "text")?,
            comment: optional(&COMMENT)?,
            trims: TRIM.flag(options)?,
            skip: SKIP.count(options)?,
            has_header: HEADER.flag(options)?,
            has_header_types: HEADER_TYPES.flag(options)?,
            footer: FOOTER.count(options)?,
            keeps_blank_rows: is(&BLANK_ROWS, "keep")?,
            ragged: match RAGGED_ROWS.given(options)? {
                Some("fill") => Ragged::Fill,
                Some("skip") => Ragged::Skip,
                _ => Ragged::Refuse,
            },
        })
    }
}

/// The choices before anything is detected, so that a refused file can be tried in another way.
pub(super) fn first_choices(options: &ImportOptions) -> Vec<Choice> {
    let choice = |setting: &&Setting| match options.get(setting.option) {
        Some(value) => Some(setting.choice(value)),
        None if setting.option == HEADER_TYPES.option => None,
        None if setting.option == RAGGED_ROWS.option => Some(setting.choice("refuse")),
        None => Some(setting.choice(AUTO)),
    };
    ALL.iter().filter_map(choice).collect()
}

impl Layout {
    pub fn choices(&self) -> [Choice; 9] {
        let dialect = self.dialect;
        [
            SEPARATOR.choice(mark_name(Some(dialect.separator))),
            QUOTE.choice(mark_name(dialect.quote)),
            ESCAPE.choice(if dialect.has_backslashes { "backslash" } else { "doubled" }),
            EMPTY_QUOTES.choice(if dialect.has_empty_text { "text" } else { "null" }),
            COMMENT.choice(mark_name(dialect.comment)),
            TRIM.choice(dialect.trims),
            SKIP.choice(self.skip),
            HEADER.choice(self.has_header),
            BLANK_ROWS.choice(if self.keeps_blank_rows { "keep" } else { "skip" }),
        ]
    }
}

fn mark_named(setting: &Setting, name: &str) -> Result<u8> {
    match name.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"\\x01" => Ok(1),
        &[mark] if setting.option == QUOTE.option || is_mark(mark) => Ok(mark),
        _ => {
            Err(setting.refuse(name, "tab, space or one punctuation mark that is not a quote or a backslash"))
        }
    }
}

pub(super) fn is_mark(byte: u8) -> bool {
    (byte.is_ascii_punctuation() && !b"\"'\\".contains(&byte)) || b"\t \x01".contains(&byte)
}

fn mark_name(mark: Option<u8>) -> String {
    match mark {
        None => NONE.to_owned(),
        Some(b'\t') => "tab".to_owned(),
        Some(b' ') => "space".to_owned(),
        Some(1) => "\\x01".to_owned(),
        Some(mark) => char::from(mark).to_string(),
    }
}
