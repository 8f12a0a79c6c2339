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
        let is_marked = self.with_marker.contains(folder) && stem.contains(char::is_numeric);
        (is_counted || is_marked || is_named_like_part(stem)).then(|| folder.to_owned())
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each table as its name and the number of its files.
    fn tables(paths: &str) -> Vec<String> {
        let file = |path: &str| SourceFile { id: 0, path: path.to_owned(), bytes: 1 };
        let sources = group_files(paths.split_whitespace().map(file).collect());
        sources.iter().map(|source| format!("{} {}", source.name, source.files.len())).collect()
    }

    #[test]
    fn the_parts_that_tools_write_make_one_table() {
        let folders = [
            "t/part-00000-3f2a.c000.snappy.parquet t/part-00001-3f2a.c000.snappy.parquet t/.part-00000.crc",
            "t/part.0.parquet t/part.1.parquet t/_metadata t/_temporary/0/part.2.parquet",
            "t/data_0.csv t/data_1.csv",
            "t/00000000.parquet t/00000001.parquet",
            "t/t.1.parquet t/t.2.parquet",
            "t/000000_0 t/000001_0",
            "t/d81922c030ae47b092f50bc83fd6a628-0.parquet t/d81922c030ae47b092f50bc83fd6a628-1.parquet",
            "t/run1.json t/run2.json t/_SUCCESS",
            "t/y=1/m=1/a.parquet t/y=2/m=1/b.parquet t/y=2/notes.txt",
            "t/_delta_log/00000000000000000000.json t/a.parquet t/_change_data/b.parquet",
        ];
        for folder in folders {
            assert_eq!(tables(folder), ["t 2"], "{folder}");
        }
        assert_eq!(tables("t.parquet/a.parquet t.parquet/b.parquet"), ["t.parquet 2"]);
        assert_eq!(tables("y=1/a.csv y=2/a.csv"), ["by_y 2"]);
    }

    #[test]
    fn different_tables_stay_apart() {
        assert_eq!(
            tables("notes.txt part-0.csv part-1.csv"),
            ["notes.txt 1", "part-0.csv 1", "part-1.csv 1"]
        );
        assert_eq!(
            tables("d/part.parquet d/partsupp.csv d/a.txt d/_SUCCESS"),
            ["d/part.parquet 1", "d/partsupp.csv 1"]
        );
        assert_eq!(tables("d/data_2023.csv d/data_2024.csv"), ["d/data_2023.csv 1", "d/data_2024.csv 1"]);
        assert_eq!(
            tables("d/a/part-0.csv d/a/part-1.csv d/b/k=1/x.csv d/c.csv"),
            ["d/a 2", "d/b 1", "d/c.csv 1"]
        );
        assert_eq!(tables("d/test-0-of-1.pq d/train-0-of-2.pq d/train-1-of-2.pq"), ["d/test 1", "d/train 2"]);
        assert_eq!(tables("d/part-0.parquet d/part-0.csv"), ["d 1", "d.csv 1"]);
    }

    #[test]
    fn parts_come_in_the_order_of_their_numbers() {
        let files =
            ["t/part-10.csv", "t/part-9.csv"].map(|path| SourceFile { id: 0, path: path.into(), bytes: 1 });
        assert_eq!(as_one_table("t", files.into()).files[0].path, "t/part-9.csv");
    }
}
