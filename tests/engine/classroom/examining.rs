//! The tables that a lesson begins with, and marking an answer.

use super::*;
use crate::page::one;

fn difference(page: &mut Page, answer: &str, solution: &str) -> String {
    let measures = vec![Measure::DifferenceFrom(solution.into())];
    match page.call(Request::Examine(Examination { sql: answer.into(), mistake: None, measures })) {
        Ok(Reply::Examined(mut values)) => values.remove(0).unwrap(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_lesson_gets_its_tables_back_and_they_survive_a_restart() {
    let mut page = Page::opened();
    page.change("CREATE TABLE t AS SELECT 7 AS n").unwrap();
    page.call(Request::KeepBase).unwrap();
    page.change("SET rules.fold_constants = off; DROP TABLE t; DELETE FROM bonus").unwrap();
    page.call(Request::BackToBase).unwrap();
    assert!(page.workspace.settings.is_empty());
    page.restart().unwrap();
    assert_eq!(page.answer("SELECT n + count(*) FROM t, bonus GROUP BY n"), one("10"));
}

#[test]
fn an_answer_is_marked_on_a_copy_of_those_tables() {
    let mut page = Page::opened();
    page.call(Request::KeepBase).unwrap();
    page.change("CREATE TABLE t (n INT)").unwrap();
    let workspace = page.workspace.clone();
    assert_eq!(
        difference(&mut page, "CREATE TABLE t AS SELECT 1 AS n; SELECT n FROM t", "SELECT n FROM t"),
        ""
    );
    assert_eq!(page.workspace, workspace);
}

#[test]
fn an_answer_must_be_right_on_all_data() {
    let solution = "SELECT name FROM dept d WHERE NOT EXISTS (SELECT 1 FROM emp WHERE dept_id = d.id)";
    let mut page = Page::opened();
    let mut marked = |answer| difference(&mut page, answer, solution);
    assert_eq!(
        marked("SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL"),
        ""
    );
    assert_eq!(
        marked("SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp)"),
        "it misses 1 row: (Lab)"
    );
    assert!(marked("SELECT 'Lab'").starts_with("it is right on this data, but not on all"));
    assert_eq!(marked("SELECT * FROM dept"), "the result should have 1 column, and not 3");
}

#[test]
fn a_solution_with_random_rows_does_not_let_every_answer_pass() {
    let solution = "SELECT name FROM emp WHERE random() < 2";
    let fault = difference(&mut Page::opened(), "SELECT 'a' FROM emp", solution);
    assert!(fault.contains("not determined. The query calls random()"), "{fault}");
}
