//! What there is to say of a table that was made of a file.

use planlab_protocol::{
    Choice, FORMAT_OPTION, FileSource, ImportOptions, ImportReport, SHEET_OPTION, TYPE_OPTION_PREFIX,
    TableInfo, TableSource,
};

/// A question that only the user can answer, by making a choice.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub text: String,
    pub choice: Option<Choice>,
}

pub fn is_type(option: &str) -> bool {
    option.starts_with(TYPE_OPTION_PREFIX)
}

pub fn is_parquet(report: &ImportReport) -> bool {
    report.choices.iter().any(|choice| choice.option == FORMAT_OPTION && choice.value == "parquet")
}

pub fn file_of(table: &TableInfo) -> Option<(&FileSource, &ImportReport)> {
    match &table.source {
        TableSource::File { source, report } => Some((source, report)),
        _ => None,
    }
}

/// Whether reading the file again would lose something.
pub fn has_sql_changes(table: &TableInfo) -> bool {
    table.version > 1
        || table.parts.is_some()
        || !table.constraints.is_empty()
        || !table.statistics.edits.is_empty()
}

/// Those that the given options do not settle. Remarks that one choice answers make one doubt.
pub fn doubts(report: &ImportReport, given: &ImportOptions) -> Vec<Doubt> {
    let mut open: Vec<Doubt> = Vec::new();
    for remark in &report.remarks {
        let Some(option) = remark.doubt.as_ref().filter(|option| !given.contains_key(*option)) else {
            continue;
        };
        let choice = report.choices.iter().find(|choice| choice.option == *option).cloned();
        match open.iter_mut().find(|other| other.choice == choice) {
            Some(other) => other.text = format!("{}\n{}", other.text, remark.text),
            None => open.push(Doubt { text: remark.text.clone(), choice }),
        }
    }
    open
}

/// The format, the sheet, and each choice among several that is not the first offer: "CSV · Separator: Tab".
pub fn detected(report: &ImportReport) -> String {
    let part = |choice: &Choice| {
        let place = choice.offers.iter().position(|offer| offer.value == choice.value);
        let value = place.map_or(&choice.value, |place| &choice.offers[place].label);
        let is_telling = place != Some(0) && choice.offers.len() > 2 && !is_type(&choice.option);
        match choice.option.as_str() {
            FORMAT_OPTION => Some(value.clone()),
            option => (is_telling || option == SHEET_OPTION).then(|| format!("{}: {value}", choice.label)),
        }
    };
    report.choices.iter().filter_map(part).collect::<Vec<_>>().join(" · ")
}

/// The tables whose rows an import has replaced, or has taken away along with their sheet.
pub fn replaced_tables(before: &[TableInfo], after: &[TableInfo]) -> Vec<String> {
    let is_replaced = |old: &&TableInfo| match after.iter().find(|new| new.name == old.name) {
        Some(new) => file_of(new).is_some_and(|(source, report)| {
            let is_same = |(old_source, old_report): (&FileSource, &ImportReport)| {
                old_source.files == source.files && old_report.as_options() == report.as_options()
            };
            new.version < old.version || !file_of(old).is_some_and(is_same)
        }),
        None => file_of(old).is_some_and(|(gone, _)| {
            let mut sources = after.iter().filter_map(file_of);
            sources.any(|(source, _)| source.name == gone.name && source.files != gone.files)
        }),
    };
    before.iter().filter(is_replaced).map(|table| table.name.clone()).collect()
}

#[cfg(test)]
mod tests {
    use planlab_protocol::{Remark, SourceFile};

    use super::super::fixtures::{options, report};
    use super::*;

    fn table(name: &str, file: u32, sheet: &str) -> TableInfo {
        let files = vec![SourceFile { id: file, path: "book.xlsx".to_owned(), bytes: 1 }];
        let source = FileSource { name: "book.xlsx".to_owned(), files, ..FileSource::default() };
        TableInfo {
            name: name.to_owned(),
            source: TableSource::File { source, report: report(&[("sheet", sheet)]) },
            rows: 1,
            columns: Vec::new(),
            constraints: Vec::new(),
            version: 1,
            stamp: 0,
            parts: None,
            statistics: Default::default(),
        }
    }

    #[test]
    fn only_what_is_unusual_is_told() {
        let read = report(&[("format", "csv"), ("quote", "usual"), ("separator", "tab"), ("type.a", "DATE")]);
        assert_eq!(detected(&read), "CSV · separator: TAB");
    }

    #[test]
    fn a_doubt_is_settled_by_giving_its_option() {
        let mut read = report(&[("dates", "dmy")]);
        let doubted = [Some("dates".to_owned()), None, Some("dates".to_owned())];
        read.remarks = doubted.map(|doubt| Remark { text: "?".into(), doubt }).into();
        let doubt = Doubt { text: "?\n?".into(), choice: read.choices.first().cloned() };
        assert_eq!(doubts(&read, &options(&[])), [doubt]);
        assert_eq!(doubts(&read, &options(&[("dates", "dmy")])), []);
    }

    #[test]
    fn another_file_or_choice_replaces_a_table_and_a_new_name_does_not() {
        let before = [table("a", 0, "A"), table("b", 0, "B")];
        assert_eq!(replaced_tables(&before, &[table("a", 1, "A")]), ["a", "b"]);
        assert_eq!(replaced_tables(&before, &[table("a", 0, "A"), table("b", 0, "C")]), ["b"]);
        assert!(replaced_tables(&before, &[table("a", 0, "A"), table("renamed", 0, "B")]).is_empty());
    }
}
