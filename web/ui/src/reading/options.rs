//! The options that the import panel sends.

use planlab_protocol::{FORMAT_OPTION, ImportOptions, ImportReport, SHEET_OPTION};

use super::is_type;

/// Without a value, the option is left to the reader. Another format or sheet is another table, so the other
/// options go.
pub fn with_choice(mut options: ImportOptions, option: &str, value: Option<String>) -> ImportOptions {
    match option {
        FORMAT_OPTION => options.clear(),
        SHEET_OPTION => options.retain(|other, _| other == FORMAT_OPTION),
        _ => _ = options.remove(option),
    }
    options.extend(value.map(|value| (option.to_owned(), value)));
    options
}

/// Leaves out what the report does not list, such as the type of a column that a new separator did away with.
pub fn only_listed(options: &ImportOptions, report: &ImportReport, kept: &str) -> ImportOptions {
    let mut listed = options.clone();
    listed.retain(|option, _| option == kept || report.choices.iter().any(|choice| choice.option == *option));
    listed
}

/// `wanted`, with all that the whole file told when it was loaded under `given`. A preview reads only the first
/// rows, and might detect something else. None if the file is now read differently, so that none of it holds.
pub fn pinned(given: &ImportOptions, report: &ImportReport, wanted: &ImportOptions) -> Option<ImportOptions> {
    let mut known = report.as_options();
    let differs = wanted.iter().any(|(option, value)| !is_type(option) && known.get(option) != Some(value));
    for released in given.keys().filter(|option| !wanted.contains_key(*option)) {
        if !is_type(released) {
            return None;
        }
        known.remove(released);
    }
    known.extend(wanted.clone());
    (!differs).then_some(known)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{options, report};
    use super::*;

    #[test]
    fn another_format_or_sheet_starts_afresh() {
        let given = options(&[("format", "excel"), ("header", "no"), ("sheet", "A")]);
        let chosen = |option, value: Option<&str>| with_choice(given.clone(), option, value.map(Into::into));
        assert_eq!(chosen("format", Some("csv")), options(&[("format", "csv")]));
        assert_eq!(chosen("sheet", Some("B")), options(&[("format", "excel"), ("sheet", "B")]));
        assert_eq!(chosen("header", None), options(&[("format", "excel"), ("sheet", "A")]));
    }

    #[test]
    fn the_types_of_columns_that_are_gone_are_dropped() {
        let given = options(&[("separator", ";"), ("type.a", "DATE"), ("type.b", "DATE")]);
        let listed = only_listed(&given, &report(&[("type.b", "DATE")]), "separator");
        assert_eq!(listed, options(&[("separator", ";"), ("type.b", "DATE")]));
    }

    #[test]
    fn the_whole_files_types_hold_while_it_is_read_the_same_way() {
        let loaded = report(&[("separator", ","), ("type.a", "VARCHAR"), ("type.b", "DATE")]);
        let given = options(&[("type.b", "DATE")]);
        assert_eq!(pinned(&given, &loaded, &given), Some(loaded.as_options()));
        let released = pinned(&given, &loaded, &options(&[]));
        assert_eq!(released, Some(options(&[("separator", ","), ("type.a", "VARCHAR")])));
        assert_eq!(pinned(&given, &loaded, &options(&[("separator", ";")])), None);
        assert_eq!(pinned(&options(&[("separator", ",")]), &loaded, &options(&[])), None);
    }
}
