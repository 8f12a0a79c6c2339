//! Why a rule does not fire, forcing it, and the search for a counter-example.

use super::*;

const OUTER: &str = "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL";
const TO_INNER: &str = "outer_join_to_inner";

fn first_chance(rule: &str) -> Breach {
    Breach::FirstChance { rule: rule.into(), from_step: 0 }
}

fn broken(page: &mut Page, trace: &Trace, breach: Breach) -> Broken {
    match page.find(trace, Experiment::Break(breach)) {
        Ok(Finding::Break(broken)) => broken,
        other => panic!("{other:?}"),
    }
}

fn hunted(page: &mut Page, sql: &str, breach: Breach) -> Hunt {
    let trace = page.submit(sql);
    assert!(matches!(broken(page, &trace, breach.clone()).contrast, Contrast::Same(_)), "the data hides it");
    match page.find(&trace, Experiment::Hunt(breach)) {
        Ok(Finding::Hunt(hunt)) => hunt,
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_operator_is_told_of_the_rules_that_decline_above_it_with_a_remedy() {
    let mut page = Page::opened();
    let trace = page.submit(OUTER);
    let plan = page.step(&trace, 0).plan;
    let answers = page.why_not(&trace, Situation::Step(0), aim_at(&plan, "Left join"));
    let answer = answers.iter().find(|answer| answer.rule == TO_INNER).unwrap();
    assert_eq!(answer.aim.node, aim_at(&plan, "Filter").node);
    assert!(answer.reason.contains("e.id IS NULL"), "{answer:?}");
    let obstacle = answer.obstacle.as_ref().unwrap();
    assert!(obstacle.remedy.ends_with('.') && obstacle.stake == Some(Stake::Rows), "{answer:?}");
}

#[test]
fn each_condition_has_its_own_answer() {
    let mut page = Page::opened();
    let trace = page.submit(&format!("{OUTER} AND d.quota < 2"));
    let filter =
        page.step(&trace, 1).plan.walk().find(|(node, _)| node.operator == "Filter").unwrap().0.clone();
    let fires = |line: &Line| {
        let answers =
            page.why_not(&trace, Situation::Step(1), Aim { node: filter.id, condition: line.condition });
        answers
            .iter()
            .find(|answer| answer.rule == "push_filter_below_outer_join")
            .unwrap()
            .obstacle
            .is_none()
    };
    assert_eq!(filter.lines.iter().map(fires).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_forced_rule_shows_the_rows_lost_and_changes_no_query() {
    let mut page = Page::opened();
    page.call(Request::SetOption(Setting { name: "planner.true_counts".into(), value: "on".into() }))
        .unwrap();
    let trace = page.submit(OUTER);
    let (workspace, before) = (page.workspace.clone(), page.step(&trace, 0));
    let Broken { contrast: Contrast::Differs(changes), stake, .. } =
        broken(&mut page, &trace, first_chance(TO_INNER))
    else {
        panic!("the rows differ")
    };
    assert_eq!(
        (stake, lines(&changes.lost.first_rows), changes.gained.count),
        (Stake::Rows, vec!["Lab".into()], 0)
    );
    let again = page.submit(OUTER);
    assert_eq!((&page.workspace.clone(), page.step(&again, 0)), (&workspace, before), "not even an estimate");
    assert_eq!(lines(&page.answer(OUTER)), ["Lab"]);
}

#[test]
fn a_fault_that_the_data_hides_is_found_on_the_fewest_rows() {
    let mut page = Page::opened();
    page.change("DELETE FROM dept WHERE name = 'Lab'").unwrap();
    let found = hunted(&mut page, OUTER, first_chance(TO_INNER)).found.unwrap();
    let sizes: Vec<_> = found.tables.iter().map(|table| (table.name.as_str(), table.rows.len())).collect();
    assert_eq!(sizes, [("dept", 1), ("emp", 0)]);
    assert!(matches!(found.contrast, Contrast::Differs(RowChanges { lost: RowSample { count: 1, .. }, .. })));
}

#[test]
fn the_search_tries_the_constants_of_the_query() {
    let wrong = Breach::Query("SELECT name FROM emp WHERE sal >= 7315".into());
    let found = hunted(&mut Page::opened(), "SELECT name FROM emp WHERE sal > 7315", wrong).found.unwrap();
    assert!(lines(&found.tables[0].rows)[0].ends_with("|7315"), "{found:?}");
}

#[test]
fn made_up_tables_keep_every_constraint() {
    let mut page = Page::opened();
    let tables = "CREATE TABLE p (id INT PRIMARY KEY, n INT NOT NULL CHECK (n > 5));
                  CREATE TABLE c (p INT NOT NULL REFERENCES p, u INT UNIQUE)";
    page.change(tables).unwrap();
    let only_equal_by_a_constraint = [
        ("SELECT u FROM c JOIN p ON p = id", "SELECT u FROM c"),
        ("SELECT id FROM p", "SELECT DISTINCT id FROM p"),
        ("SELECT id FROM p WHERE n > 5", "SELECT id FROM p"),
        ("SELECT count(*) FROM p", "SELECT count(n) FROM p"),
    ];
    for (sql, other) in only_equal_by_a_constraint {
        let hunt = hunted(&mut page, sql, Breach::Query(other.into()));
        assert!(hunt.found.is_none() && hunt.tries > 100, "{sql}: {hunt:?}");
    }
    let nulls_repeat = hunted(&mut page, "SELECT u FROM c", Breach::Query("SELECT DISTINCT u FROM c".into()));
    assert_eq!(lines(&nulls_repeat.found.unwrap().tables[0].rows), ["NULL", "NULL"]);
}

#[test]
fn a_tie_at_a_limit_is_no_counter_example() {
    let first = |order| format!("SELECT name FROM emp WHERE id < 2 OR id > 4 ORDER BY sal{order} LIMIT 1");
    assert_eq!(hunted(&mut Page::opened(), &first(""), Breach::Query(first(", id DESC"))).found, None);
}

#[test]
fn a_rule_that_does_not_decline_cannot_be_broken() {
    let mut page = Page::opened();
    let trace = page.submit("SELECT name FROM emp");
    let failure = page.find(&trace, Experiment::Break(first_chance(TO_INNER))).unwrap_err();
    assert!(failure.message.contains("cannot be forced"), "{failure:?}");
}
