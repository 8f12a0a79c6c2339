//! What the name of a file says: whether it holds data, and what its table is called.

use std::collections::{HashMap, HashSet};

/// Files of one family can be the parts of one table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    Parquet,
    Csv,
    Json,
    Arrow,
    Workbook,
}

const EXTENSIONS: [(Family, &[&str]); 5] = [
    (Family::Parquet, &["parquet", "parq", "pq"]),
    (Family::Csv, &["csv", "tsv", "psv"]),
    (Family::Json, &["json", "jsonl", "ndjson"]),
    (Family::Arrow, &["arrow", "arrows", "feather"]),
    (Family::Workbook, &["xlsx", "xlsm", "xlsb", "xls", "ods"]),
];
/// As in `part-0.snappy.parquet`.
const CODEC_EXTENSIONS: [&str; 7] = ["snappy", "gz", "gzip", "zstd", "zst", "lz4", "brotli"];

/// None for a file that is hidden, or not named like data.
pub(crate) fn family(path: &str) -> Option<Family> {
    let name = Some(base_name(path)).filter(|name| !name.starts_with('.'))?;
    let name = without_extension(name, &CODEC_EXTENSIONS).unwrap_or(name);
    EXTENSIONS.iter().find(|(_, known)| without_extension(name, known).is_some()).map(|(family, _)| *family)
}

pub(crate) fn is_named_parquet(file_name: &str) -> bool {
    without_extension(file_name, EXTENSIONS[0].1).is_some()
}

/// Whether a file in a folder is to be loaded, going by its name.
pub fn is_data_file(file_name: &str) -> bool {
    family(file_name).is_some()
}

/// The file's name without the extensions of formats and codecs.
pub(crate) fn stem(path: &str) -> &str {
    let mut stem = base_name(path);
    let known = || EXTENSIONS.iter().map(|(_, known)| *known).chain([&CODEC_EXTENSIONS[..], &["txt"]]);
    while let Some(shorter) =
        known().find_map(|known| without_extension(stem, known).filter(|rest| !rest.is_empty()))
    {
        stem = shorter;
    }
    stem
}

/// The file's stem, made into an identifier: `rain.2023.csv` gives `rain_2023`.
pub fn table_name(file_name: &str) -> String {
    let mut name = String::new();
    let mut in_run = false;
    for character in stem(file_name).chars() {
        let kept = character.is_alphanumeric() || character == '_';
        if kept || !in_run {
            name.push(if kept { character } else { '_' });
        }
        in_run = !kept;
    }
    if name.chars().next().is_none_or(char::is_numeric) { format!("t_{name}") } else { name }
}

/// An empty name becomes `column3`, by its place. One that repeats gets `_2`, `_3` and so on.
pub fn unique_names(names: Vec<String>) -> Vec<String> {
    let written: HashSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
    let mut given = HashSet::new();
    let mut last_suffix = HashMap::new();
    let unique = |(position, own): (usize, String)| {
        let stem = if own.is_empty() { format!("column{}", position + 1) } else { own.clone() };
        let suffix = last_suffix.entry(stem.to_lowercase()).or_insert(1);
        let mut name = stem.clone();
        loop {
            let key = name.to_lowercase();
            if (name == own || !written.contains(&key)) && given.insert(key) {
                return name;
            }
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
    };
    names.into_iter().enumerate().map(unique).collect()
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn without_extension<'a>(name: &'a str, extensions: &[&str]) -> Option<&'a str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_named_after_its_file() {
        let files =
            ["rain.2023.csv", "a/2024 - Sales.CSV", "part-0.snappy.parquet", "données.tsv", "csv.csv"];
        assert_eq!(files.map(table_name), ["rain_2023", "t_2024_Sales", "part_0", "données", "csv"]);
    }

    #[test]
    fn hidden_and_foreign_files_are_not_data() {
        let files = ["a.parquet", "b.CSV", "._a.parquet", "SOURCE.txt", "csv"];
        assert_eq!(files.map(is_data_file), [true, true, false, false, false]);
    }
}
