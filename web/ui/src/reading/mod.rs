//! What the page makes of import reports and options. It knows no option by name but the protocol's own.

mod options;
mod pasted;
mod report;

pub use options::{only_listed, pinned, with_choice};
pub use pasted::{free_name, looks_like_rows, name_fault};
pub use report::{Doubt, detected, doubts, file_of, has_sql_changes, is_parquet, is_type, replaced_tables};

#[cfg(test)]
mod fixtures {
    use planlab_protocol::{Choice, ImportOptions, ImportReport, Offer};

    pub fn options(pairs: &[(&str, &str)]) -> ImportOptions {
        pairs.iter().map(|(option, value)| (option.to_string(), value.to_string())).collect()
    }

    /// Each choice offers "usual", "rare" and its value.
    pub fn report(pairs: &[(&str, &str)]) -> ImportReport {
        let offer = |value: &str| Offer { value: value.to_owned(), label: value.to_uppercase() };
        let choice = |(option, value): &(&str, &str)| Choice {
            option: option.to_string(),
            label: option.to_string(),
            value: value.to_string(),
            offers: vec![offer("usual"), offer("rare"), offer(value)],
            takes_others: false,
        };
        ImportReport { choices: pairs.iter().map(choice).collect(), ..ImportReport::default() }
    }
}
