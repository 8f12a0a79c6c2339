//! Sorting the files of a drop or a folder into tables, by their paths alone.

use std::collections::{BTreeMap, BTreeSet};

use planlab_protocol::{FileSource, ImportOptions, SourceFile};

use crate::naming::{Family, base_name, family, stem};
use crate::partitions::key_and_value;
use crate::table_log::log_of;

/// Spark and Dask leave these beside the parts that they wrote.
const MARKERS: [&str; 3] = ["_SUCCESS", "_metadata", "_common_metadata"];

/// A file that was given by itself is always a table. Of the files in folders, those that are named or placed
/// like the parts of one table make one, each other data file is a table, and the rest are left out.
pub fn group_files(mut files: Vec<SourceFile>) -> Vec<FileSource> {
    let loose = files.extract_if(.., |file| !file.path.contains('/'));
    let mut sources: Vec<FileSource> = loose.map(|file| source(file.path.clone(), vec![file])).collect();
    let clues = Clues::of(&files);
    let mut tables: BTreeMap<(String, Option<Family>), Vec<SourceFile>> = BTreeMap::new();
    for file in &files {
        if let Some(table) = clues.table_of(file) {
            tables.entry(table).or_default().push(file.clone());
        }
    }
    for ((mut name, _), parts) in tables {
        // Parts of two formats in one folder are two tables, and a name must not replace the other's.
        if sources.last().is_some_and(|last| last.name == name) {
            name = format!("{name}.{}", parts[0].path.rsplit('.').next().unwrap_or_default());
        }
        sources.push(source(name, parts));
    }
    sources
}

/// All data files of a folder as the parts of one table, whatever they are called.
pub fn as_one_table(folder: &str, files: Vec<SourceFile>) -> FileSource {
    let clues = Clues::of(&files);
    source(folder.to_owned(), files.iter().filter(|file| clues.table_of(file).is_some()).cloned().collect())
}

/// `part-10` comes after `part-9`.
fn source(name: String, mut files: Vec<SourceFile>) -> FileSource {
    let padded = |run: &[u8]| match run[0].is_ascii_digit() {
        true => [&vec![b'0'; 20_usize.saturating_sub(run.len())], run].concat(),
        false => run.to_vec(),
    };
    files.sort_by_cached_key(|file| -> Vec<u8> {
        file.path
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .flat_map(padded)
            .collect()
    });
    FileSource { name, files, options: ImportOptions::new() }
}

/// What the files together say of their folders.
#[derive(Default)]
struct Clues<'a> {
    /// How many leading folders all the files share. The user chose those, so they do not count as hidden.
    shared_depth: usize,
    with_log: BTreeSet<&'a str>,
    with_marker: BTreeSet<&'a str>,
    /// The folders with a `data_0` or a `0`, which shows that the numbers there count parts, and not years.
    counted_from_zero: BTreeSet<&'a str>,
}

impl<'a> Clues<'a> {
    fn of(files: &'a [SourceFile]) -> Clues<'a> {
        let mut clues = Clues { shared_depth: usize::MAX, ..Clues::default() };
        for SourceFile { path, .. } in files {
            let (folder, name) = (folder_of(path), base_name(path));
            let shared =
                folder.split('/').zip(folder_of(&files[0].path).split('/')).take_while(|(a, b)| a == b);
            clues.shared_depth = clues.shared_depth.min(shared.count());
            clues.with_log.extend(log_of(path).map(|(table, _)| table));
            clues.with_marker.extend(MARKERS.contains(&name).then_some(folder));
            let is_first = numbered(stem(name)).is_some_and(|(word, number)| {
                COUNTED_WORDS.contains(&word) && number.bytes().all(|digit| digit == b'0')
            });
            clues.counted_from_zero.extend(is_first.then_some(folder));
        }
        clues
    }

    /// The name of the file's table, and the family of its parts if it has any. None if it is to be left out.
    fn table_of(&self, file: &SourceFile) -> Option<(String, Option<Family>)> {
        let (path, folder, name) = (&*file.path, folder_of(&file.path), base_name(&file.path));
        let is_hidden = name.starts_with('.') || folder.split('/').skip(self.shared_depth).any(is_hidden);
        let mut outer = folder.match_indices('/').map(|(end, _)| &folder[..end]).chain([folder]);
        if let Some(table) = outer.clone().find(|outer| self.with_log.contains(outer)) {
            let is_part = !is_hidden && family(name) == Some(Family::Parquet);
            return (is_part || log_of(path).is_some()).then(|| (table.to_owned(), None));
        } else if is_hidden {
            return None;
        }
        let table = outer.find_map(|outer| match (key_and_value(base_name(outer)), folder_of(outer)) {
            (Some((key, _)), "") => Some(format!("by_{key}")),
            (Some(_), table) => Some(table.to_owned()),
            (None, _) => family(outer).map(|_| outer.to_owned()),
        });
        let table = table.or_else(|| self.table_by_name(folder, stem(name)));
        match (table, family(name)) {
            (Some(_), _) if name.starts_with('_') => None,
            (Some(table), Some(family)) if family != Family::Workbook => Some((table, Some(family))),
            // Hive and Trino give their parts no extension.
            (Some(table), None)
                if !name.contains('.') && file.bytes > 0 && name.contains(char::is_numeric) =>
            {
                Some((table, None))
            }
            (_, family) => family.map(|_| (path.to_owned(), None)),
        }
    }

    fn table_by_name(&self, folder: &str, stem: &str) -> Option<String> {
        if let Some(split) = shard_of(stem).filter(|split| !COUNTED_WORDS.contains(split)) {
            return Some(format!("{folder}/{split}"));
        }
        let is_counted = numbered(stem).is_some_and(|(word, number)| {
            (COUNTED_WORDS.contains(&word) && self.counted_from_zero.contains(folder))
                // As in `orders/orders.1.parquet`. Four digits are more likely a year.
                || (word == base_name(folder) && number.len() < 4)
        });
        (is_counted || is_named_like_part(stem) || self.with_marker.contains(folder))
            .then(|| folder.to_owned())
    }
}

/// What comes before the number in the names that DuckDB, polars and others give to parts.
const COUNTED_WORDS: [&str; 4] = ["", "data", "chunk", "part"];

/// `data_12` gives `data` and `12`.
fn numbered(stem: &str) -> Option<(&str, &str)> {
    let word = stem.trim_end_matches(|last: char| last.is_ascii_digit());
    (word.len() < stem.len()).then(|| (word.trim_end_matches(['-', '_', '.']), &stem[word.len()..]))
}

/// `train-00000-of-00003` gives `train`.
fn shard_of(stem: &str) -> Option<&str> {
    let (before, after) = stem.split_once("-of-")?;
    numbered(before).filter(|_| after.starts_with(char::is_numeric)).map(|(split, _)| split)
}

/// Spark's and Dask's `part-00000-…` and `part.0`, Hive's `000000_0`, and the names that hold a UUID.
fn is_named_like_part(stem: &str) -> bool {
    let words: Vec<&str> = stem.split(['-', '_', '.']).collect();
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|digit| digit.is_ascii_digit());
    let is_hex = |word: &&str| word.bytes().all(|digit| digit.is_ascii_hexdigit());
    match words[..] {
        ["part", "r" | "m", number, ..] | ["part", number, ..] if is_number(number) => true,
        [task, "0"] if task.len() == 6 && task.starts_with('0') && is_number(task) => true,
        ["data" | "part", ref id @ ..] | ref id => id.iter().all(is_hex) && id.concat().len() >= 32,
    }
}

fn is_hidden(folder: &str) -> bool {
    folder.starts_with(['.', '_']) && key_and_value(folder).is_none()
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
