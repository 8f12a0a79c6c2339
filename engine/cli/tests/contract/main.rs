//! The command line's contract: formats, exit codes and messages.

mod export;
mod files;
mod lessons;
mod output;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

struct Outcome {
    code: i32,
    out: String,
    err: String,
}

impl Outcome {
    fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn planlab(args: &[&str], input: &str) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planlab"));
    let mut child = command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn folder(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    for (file, text) in files {
        let path = folder.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn json_has_one_line_for_each_statement_even_after_failures() {
    let script = "SET exec.row_limit = 99; SELEC 1; SELECT nope; SELECT 1 AS n, CAST(NULL AS DATE) AS d";
    let outcome = planlab(&["query", "--format", "json", "--keep-going"], script);
    let lines = outcome.json_lines();
    assert_eq!((outcome.code, lines.len()), (1, 4));
    assert_eq!(lines[0], json!({"columns": [], "rows": []}));
    assert_eq!([&lines[1]["error"]["kind"], &lines[2]["error"]["kind"]], ["syntax", "binding"]);
    let columns = json!([{"name": "n", "type": "INTEGER"}, {"name": "d", "type": "DATE"}]);
    assert_eq!(lines[3], json!({"columns": columns, "rows": [["1", null]]}));
}

#[test]
fn a_failure_stops_the_script_and_shows_its_place() {
    let outcome = planlab(&["query", "--sample", "-- pay\nSELECT nmae FROM emp; SELECT 1"], "");
    assert_eq!((outcome.code, outcome.out.as_str()), (1, ""));
    assert!(outcome.err.starts_with("error: line 2, column 8: "), "{}", outcome.err);
    assert!(
        outcome.err.contains("did you mean name?") && outcome.err.ends_with("\n         ^^^^\n"),
        "{}",
        outcome.err
    );
}

#[test]
fn csv_and_table_tell_null_from_empty_text() {
    let sql = "SELECT 10 AS n, '' AS e, NULL AS z, 'a,\"b' AS t";
    assert_eq!(planlab(&["query", "--format", "csv", sql], "").out, "n,e,z,t\n10,\"\",,\"a,\"\"b\"\n");
    assert_eq!(
        planlab(&["query", sql], "").out,
        " n | e | z    | t\n---+---+------+-----\n10 |   | NULL | a,\"b\n(1 row)\n"
    );
}

#[test]
fn data_takes_folders_and_named_files() {
    let data = folder("year=2023", &[("rain.2023.csv", "mm\n5\n"), ("notes.md", "not data")]);
    let named = format!("again={}", data.join("rain.2023.csv").display());
    let sql = "SELECT a.mm + b.mm AS mm FROM rain_2023 a, again b";
    assert_eq!(
        planlab(&["query", "--format", "csv", "--data", &named, "--data", data.to_str().unwrap(), sql], "")
            .out,
        "mm\n10\n"
    );
}

#[test]
fn a_bad_file_exits_with_1_and_bad_usage_with_2() {
    let fake = folder("fake", &[("fake.parquet", "just some text, and no Parquet")]).join("fake.parquet");
    for file in [fake.to_str().unwrap(), "missing.csv"] {
        let outcome = planlab(&["query", "--data", file, "SELECT 1"], "");
        assert!(outcome.code == 1 && outcome.err.contains(file), "{}", outcome.err);
    }
    assert_eq!(planlab(&["query", "--smaple"], "").code, 2);
    assert_eq!(planlab(&["query", "--format", "xml", "SELECT 1"], "").code, 2);
}

#[test]
fn a_checked_trace_says_which_steps_ran() {
    let sql = "SELECT count(*) FROM shop_items i, shop_orders o WHERE i.order_id = o.id";
    let trace =
        planlab(&["trace", "--sample", "--check", "--format", "json", sql], "").json_lines().remove(0);
    let steps = trace["steps"].as_array().unwrap();
    assert_eq!((&steps[0]["rule"], &steps[0]["check"]), (&Value::Null, &json!("over-budget")));
    assert_eq!(steps[1]["rule"], "filter_into_join");
    assert!(steps[2..].iter().all(|step| step["check"] == "same" && step["sql"].is_string()), "{trace}");
    assert!(trace["declined"].is_array());
}

#[test]
fn explain_gives_the_last_plan_with_estimates() {
    let out = planlab(
        &["query", "--sample", "EXPLAIN SELECT d.name FROM emp e, dept d WHERE e.dept_id = d.id"],
        "",
    )
    .out;
    assert!(
        out.contains("Join: e.dept_id = d.id;") && out.contains("[rows: ") && !out.contains("Product"),
        "{out}"
    );
}

#[test]
fn rules_are_listed_with_examples() {
    let rules = planlab(&["rules", "--format", "json"], "").json_lines().remove(0);
    let rules = rules.as_array().unwrap();
    assert!(rules.len() >= 25);
    assert!(
        rules
            .iter()
            .all(|rule| ["name", "family", "summary", "example"].iter().all(|key| rule[key].is_string()))
    );
}

#[test]
fn a_path_in_the_sql_is_loaded_once_and_leaves_the_plain_name_free() {
    let folder = folder("named", &[("rain.csv", "mm\n5\n7\n")]);
    let path = folder.join("rain.csv").display().to_string();
    let copy = format!("CREATE TABLE rain AS SELECT * FROM '{path}'; DELETE FROM rain WHERE mm = 5");
    assert_eq!(
        planlab(&["query", &copy], "").out,
        "Table rain created with 2 rows\n1 row deleted from rain\n"
    );

    let same_file = format!("DELETE FROM rain WHERE mm = 5; SELECT * FROM '{}/./rain.csv'", folder.display());
    assert_eq!(planlab(&["query", "--format", "csv", "--data", &path, &same_file], "").out, "mm\n7\n");
}

#[test]
fn code_shows_the_listing_or_the_webassembly_of_each_pipeline() {
    let query = "SELECT sum(sal * 12) FROM emp WHERE id > 2";
    let (listing, wasm) =
        (planlab(&["code", "--sample", query], ""), planlab(&["code", "--sample", "--wasm", query], ""));
    assert_eq!((listing.code, wasm.code), (0, 0));
    for part in ["Pipeline 1: TableScan emp", "filter_to_calc", "= 12", "simd("] {
        assert!(listing.out.contains(part), "{part}: {}", listing.out);
    }
    assert!(wasm.out.contains("i32x4.gt_s") && !listing.out.contains("i32x4"), "{}", wasm.out);
    assert_eq!(planlab(&["code", "SELECT 1 / 0"], "").code, 1);
}

#[test]
fn a_printed_plan_runs_in_place_of_its_sql() {
    let query = "SET exec.workers = 2; SET planner.slice_target = 1; SELECT sum(sal) AS total FROM emp";
    let plan = planlab(&["plan", "--sample", query], "").out;
    assert!(plan.contains("UnionExchange"), "{plan}");
    let answer = |script: &str| planlab(&["query", "--sample", "--format", "csv", script], "").out;
    assert!(answer(query).starts_with("total\n"));
    assert_eq!(answer(&plan), answer(query));
    let refused = planlab(&["query", &plan], "");
    assert!(refused.code == 1 && refused.err.contains("emp"), "{}", refused.err);
}
