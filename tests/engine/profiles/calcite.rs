//! The plans and figures of the article on Calcite.

use super::{figures, lab, operators, text};

const JOIN: &str = "SELECT emps.empno, depts.name FROM calcite.emps JOIN calcite.depts ON emps.name = depts.name \
    WHERE depts.deptno = 2";

#[test]
fn the_logical_plan_has_the_published_figures() {
    assert_eq!(
        figures(&operators(&mut lab("calcite"), "WITHOUT IMPLEMENTATION", JOIN), &["rows", "cpu"]),
        [
            "LogicalProject 225 (2250, 2352)",
            "LogicalFilter 225 (2025, 1902)",
            "LogicalJoin 1500 (1800, 402)",
            "LogicalProject 100 (200, 301)",
            "CsvTableScan 100 (100, 101)",
            "CsvTableScan 100 (100, 101)",
        ]
    );
}

#[test]
fn a_union_has_half_the_rows_of_its_inputs() {
    let union = "SELECT name FROM calcite.emps UNION SELECT name FROM calcite.depts";
    let lines = figures(&operators(&mut lab("calcite"), "", union), &["rows"]);
    assert!(lines.iter().any(|line| line.starts_with("EnumerableUnion 100 ")), "{lines:?}");
}

#[test]
fn the_search_finds_the_published_plan() {
    assert_eq!(
        figures(&operators(&mut lab("calcite"), "", JOIN), &["rows", "cpu"]),
        [
            "EnumerableProject 225 (739.954, 684.667)",
            "EnumerableHashJoin 225 (514.954, 234.667)",
            "EnumerableFilter 15 (115, 201)",
            "CsvTableScan 100 (100, 101)",
            "CsvTableScan 100 (33.333, 33.667)",
        ]
    );
    let plan = text(&mut lab("calcite"), JOIN);
    for part in
        ["(empno=[$2], name=[$1])", "(condition=[=($1, $3)], joinType=[inner])", "(condition=[=($0, 2)])"]
    {
        assert!(plan.contains(part), "{plan}");
    }
    assert!(plan.contains("{739.9540863498665 rows, 684.6666666666666 cpu, 0.0 io}"), "{plan}");
    assert!(!plan.contains("IS NOT NULL"), "{plan}");
}

#[test]
fn a_filterable_table_takes_the_filter_and_keeps_its_estimate() {
    let mut lab = lab("calcite; SET planner.filterable_tables = on");
    let plan = operators(&mut lab, "", "SELECT * FROM calcite.emps WHERE name = 'John'");
    assert_eq!(
        figures(&plan, &["rows", "cpu"]),
        ["EnumerableInterpreter 100 (50, 50)", "BindableTableScan 100 (0.5, 0.505)"]
    );
    assert_eq!(plan[1]["details"][1], "filters=[[=($1, 'John')]]");
}

#[test]
fn only_a_csv_file_counts_a_hundred_rows() {
    let mut lab = lab("calcite");
    lab.load("t.csv", "a,b\n1,2\n3,4\n");
    lab.load("u.json", "[{\"a\": 1}, {\"a\": 2}]");
    let rows = ["t", "u"].map(|table| operators(&mut lab, "", &format!("FROM {table}"))[0]["rows"].clone());
    assert_eq!(rows, [100.0, 2.0]);
}

#[test]
fn each_form_of_condition_has_its_guess() {
    let guesses = [
        ("age = 1", 15.0),
        ("age <> 1", 50.0),
        ("age IS NOT NULL", 90.0),
        ("age IS NULL", 25.0),
        ("age > 1 AND empid = 2", 7.5),
    ];
    for (condition, rows) in guesses {
        let plan = operators(&mut lab("calcite"), "", &format!("FROM calcite.emps WHERE {condition}"));
        assert_eq!(plan[0]["rows"], rows, "{condition}");
    }
}
