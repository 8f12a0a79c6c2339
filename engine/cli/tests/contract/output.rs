//! Results as files, and in the formats for other programs.

use crate::{folder, planlab};

#[test]
fn output_takes_the_last_result_in_the_format_of_its_extension() {
    let folder = folder("output", &[]);
    for name in ["t.csv", "t.json", "t.parquet", "t.arrow"] {
        let path = folder.join(name).display().to_string();
        let written = planlab(&["query", "--output", &path], "SELECT 1; SELECT -2 AS n, '=x' AS s");
        assert_eq!((written.code, written.out.as_str()), (0, ""), "{}", written.err);
        let read = planlab(&["query", "--data", &path, "--format", "spreadsheet-csv"], "SELECT * FROM t");
        assert_eq!(read.out, "\u{feff}n,s\r\n-2,'=x\r\n");
    }
    assert_eq!(
        planlab(&["query", "--format", "markdown", "SELECT 1 AS n"], "").out,
        "| n |\n| ---: |\n| 1 |\n"
    );
    assert_eq!(planlab(&["query", "--output", "t.xyz", "SELECT 1"], "").code, 2);
}

#[test]
fn a_failed_export_leaves_the_earlier_file_and_no_other() {
    let folder = folder("failed-output", &[("t.parquet", "earlier")]);
    let path = folder.join("t.parquet").display().to_string();
    for script in ["SELECT INTERVAL '-1 day'", "SELECT 1; SELECT 1 / 0", "SET exec.row_limit = 99"] {
        assert_eq!(planlab(&["query", "--output", &path], script).code, 1);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }
}
