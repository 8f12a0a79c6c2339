//! What the name of a file says: whether it holds data, and what its table is called.

use std::collections::{HashMap, HashSet};

const PARQUET_EXTENSIONS: [&str; 3] = ["parquet", "parq", "pq"];
const OTHER_EXTENSIONS: [&str; 14] = [
    "csv", "tsv", "psv", "json", "jsonl", "ndjson", "arrow", "arrows", "feather", "xlsx", "xlsm", "xlsb",
    "xls", "ods",
];
/// As in `part-0.snappy.parquet`.
const CODEC_EXTENSIONS: [&str; 7] = ["snappy", "gz", "gzip", "zstd", "zst", "lz4", "brotli"];

pub(crate) fn is_named_parquet(file_name: &str) -> bool {
    without_extension(file_name, &PARQUET_EXTENSIONS).is_some()
}

/// Whether a file in a folder is to be loaded, going by its name.
pub fn is_data_file(file_name: &str) -> bool {
    let name = base_name(file_name);
    let name = without_extension(name, &CODEC_EXTENSIONS).unwrap_or(name);
    let named = |extensions| without_extension(name, extensions).is_some();
    !name.starts_with('.') && (named(&PARQUET_EXTENSIONS) || named(&OTHER_EXTENSIONS))
}

/// The file's name without format extensions, made into an identifier: `rain.2023.csv` gives `rain_2023`.
pub fn table_name(file_name: &str) -> String {
    let mut stem = base_name(file_name);
    let formats = [&PARQUET_EXTENSIONS[..], &OTHER_EXTENSIONS, &CODEC_EXTENSIONS, &["txt"]].concat();
    while let Some(shorter) = without_extension(stem, &formats).filter(|shorter| !shorter.is_empty()) {
        stem = shorter;
    }
    let mut name = String::new();
    let mut in_run = false;
    for character in stem.chars() {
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

fn base_name(path: &str) -> &str {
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
