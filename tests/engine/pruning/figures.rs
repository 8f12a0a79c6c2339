//! What a scan says that it read and skipped, against what its files were asked for.

use parquet::file::properties::{EnabledStatistics, WriterPropertiesBuilder};
use planlab_tests::lab::Lab;

use super::{Reads, layout, numbered_notes, open, open_one};

fn without_index(group_rows: usize, page_rows: usize) -> WriterPropertiesBuilder {
    layout(group_rows, page_rows)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
}

struct Said {
    line: String,
    calls: u64,
    bytes: u64,
}

impl Said {
    #[track_caller]
    fn has(&self, words: &str) -> &Said {
        assert!(self.line.contains(words), "{words} is not in {}", self.line);
        self
    }

    /// Read, cached and skipped together.
    fn all_bytes(&self) -> u64 {
        let amounts = self.line.rsplit("bytes: ").next().unwrap().split(", ");
        amounts.map(|amount| amount.split(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    }
}

#[track_caller]
fn analyze(lab: &mut Lab, reads: &Reads, query: &str) -> Said {
    let line = lab.rows(&format!("EXPLAIN ANALYZE {query}")).unwrap().pop().unwrap();
    let (calls, bytes) = reads.take();
    let said = Said { line, calls, bytes };
    said.has(&format!("bytes: {bytes} read"));
    said
}

#[test]
fn a_range_reads_one_page_of_each_column_and_comes_to_read_nothing() {
    let file = numbered_notes(40_000, layout(10_000, 1000));
    let size = file.len() as u64;
    let (mut lab, reads) = open_one(file);
    let query = "SELECT note FROM t WHERE id BETWEEN 12100 AND 12199";
    let first = analyze(&mut lab, &reads, query);
    first.has("actual rows: 100,").has("; row groups: 1 read, 3 skipped by statistics");
    first.has("pages: 2 read, 18 skipped by the page index").has("skipped in unused columns");
    assert!(first.bytes < size / 30 && first.calls == 5, "{} calls: {}", first.calls, first.line);
    assert!(first.all_bytes().abs_diff(size) < size / 100);

    analyze(&mut lab, &reads, query).has("pages: 20 read");
    analyze(&mut lab, &reads, query).has("row groups: 0 read, 1 in memory").has("bytes: 0 read");
}

#[test]
fn other_columns_are_read_only_where_rows_pass() {
    let (mut lab, reads) = open_one(numbered_notes(40_000, layout(20_000, 1000)));
    let said = analyze(&mut lab, &reads, "SELECT note FROM t WHERE id % 100000 = 4567");
    said.has("row groups: 2 read; pages: 41 read, 19 skipped as no row passed");
    assert!(said.calls == 4 && said.bytes < 40_000 * 9, "{} calls: {}", said.calls, said.line);
}

#[test]
fn pages_are_passed_over_without_an_index_too() {
    let (mut lab, reads) = open_one(numbered_notes(40_000, without_index(40_000, 2000)));
    let said = analyze(&mut lab, &reads, "SELECT note FROM t WHERE id = 30001");
    said.has("actual rows: 1,").has("pages: 21 read").has("skipped as no row passed");
    assert!(said.bytes < 40_000 * 11, "{}", said.line);
}

#[test]
fn a_long_row_group_without_an_index_is_read_selectively_to_its_end() {
    let (mut lab, reads) = open_one(numbered_notes(500_000, without_index(usize::MAX, 2000)));
    // Under so small a limit no piece waits for the next, and each needs a decoder of its own.
    lab.rows("SET exec.memory_limit = '1MB'").unwrap();
    let query = "SELECT sum(CAST(substr(note, 6) AS INTEGER) - id), count(*) FROM t WHERE id % 40000 = 9";
    analyze(&mut lab, &reads, query).has("pages: 263 read, 237 skipped as no row passed");
    assert_eq!(lab.rows(query).unwrap(), ["0|13"]);
}

#[test]
fn each_kind_of_condition_skips_row_groups() {
    let (mut lab, reads) = open_one(numbered_notes(4000, layout(1000, 1000)));
    for (condition, skipped) in [
        ("id IN (5, 3500)", 2),
        ("id < 10 OR id > 3990", 2),
        ("NOT (id BETWEEN 1000 AND 3999)", 3),
        ("id IS NOT DISTINCT FROM 7", 3),
        ("id > 2999.5", 3),
        ("CAST(id AS DOUBLE) < 5", 3),
        ("note LIKE 'note 00000000000000002%'", 3),
        ("note NOT LIKE 'note%'", 4),
    ] {
        let said = analyze(&mut lab, &reads, &format!("SELECT * FROM t WHERE {condition}"));
        said.has(&format!("{skipped} skipped by statistics;"));
    }
}

#[test]
fn a_bloom_filter_skips_a_row_group_whose_range_has_the_value() {
    let (mut lab, reads) = open_one(numbered_notes(4000, layout(1000, 1000).set_bloom_filter_fpp(0.0001)));
    analyze(&mut lab, &reads, "SELECT * FROM t WHERE scattered IN (4001, 4003)")
        .has("4 skipped by Bloom filter");
    analyze(&mut lab, &reads, "SELECT * FROM t WHERE scattered = 4002")
        .has("actual rows: 1,")
        .has("; row groups: 1 read");
}

#[test]
fn any_condition_on_partition_columns_skips_files() {
    let paths = ["t/year=2021/a.parquet", "t/year=2022/a.parquet", "t/year=2023/a.parquet"];
    let (mut lab, reads) = open(paths.map(|path| (path, numbered_notes(200, layout(100, 100)))).into());
    let said = analyze(&mut lab, &reads, "SELECT note FROM t WHERE year % 2 = 0");
    said.has("files: 1 read, 2 skipped by partition; row groups: 2 read, 4 skipped by partition");
    assert_eq!(
        lab.rows("SELECT count(*) FROM t WHERE year <> 2022 AND 4 / (year - 2022) > 0").unwrap(),
        ["200"]
    );
    assert_eq!(reads.take(), (0, 0));
    assert!(lab.rows("SELECT count(*) FROM t WHERE 4 / (year - 2022) > 0").is_err());
}

#[test]
fn counting_reads_nothing_and_a_limit_reads_little() {
    let (mut lab, reads) = open_one(numbered_notes(120_000, layout(100_000, 4096)));
    analyze(&mut lab, &reads, "SELECT count(*) FROM t").has("actual rows: 120000").has("bytes: 0 read");
    let said = analyze(&mut lab, &reads, "SELECT * FROM t LIMIT 3");
    said.has("row groups: 1 read, 1 skipped after enough rows");
    assert!(said.bytes < said.all_bytes() / 3, "{}", said.line);
    // The row that fails is in the piece that has the answer, but in a later batch.
    let (mut lab, _) = open_one(numbered_notes(10_000, layout(10_000, 1000)));
    assert_eq!(lab.rows("SELECT length(note) FROM t WHERE 10 / (9000 - id) >= 0 LIMIT 1").unwrap(), ["25"]);
}

#[test]
fn pieces_in_memory_are_skipped_by_their_bounds() {
    let mut lab = Lab::empty();
    lab.rows("CREATE TABLE t AS SELECT n FROM generate_series(1, 100000) AS s(n)").unwrap();
    let line = lab.rows("EXPLAIN ANALYZE SELECT n FROM t WHERE n = 5").unwrap().pop().unwrap();
    assert!(
        line.contains("actual rows: 1,")
            && line.contains("; row groups: 0 read, 1 in memory")
            && line.contains("by statistics"),
        "{line}"
    );
}
