//! The work of each step, a second trace, and the program as a list.

use super::*;

const JOIN: &str = "SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND d.name = 'Eng'";

fn phases(page: &mut Page) -> Vec<Phase> {
    match page.call(Request::Program) {
        Ok(Reply::Program(phases)) => phases,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_chart_has_the_figures_of_the_steps() {
    let mut page = Page::opened();
    let trace = page.submit(JOIN);
    let each = (0..trace.steps.len() as u32).map(|step| page.step(&trace, step).estimated_work).collect();
    assert_eq!(page.find(&trace, Experiment::EstimatedWork), Ok(Finding::EstimatedWork(each)));
    let Ok(Finding::Effort(effort)) = page.find(&trace, Experiment::Effort { step: 0 }) else {
        panic!("it runs")
    };
    assert_eq!(effort.rows_handled, page.run(&trace, 0).rows_handled);
}

#[test]
fn a_trace_aside_has_its_own_settings_and_changes_nothing() {
    let mut page = Page::opened();
    let latest = page.submit(&format!("SET rules.push_filter_into_scan = off; {JOIN}"));
    let workspace = page.workspace.clone();
    let sql = format!("DELETE FROM bonus; SET rules.prune_scan_columns = off; {JOIN}");
    let settings = vec![Setting { name: "rules.remove_project".into(), value: "off".into() }];
    let [given, aside] = [Some(settings), None].map(|settings| {
        match page.call(Request::TraceAside { sql: sql.clone(), settings }) {
            Ok(Reply::Traced(trace)) => trace,
            other => panic!("{other:?}"),
        }
    });
    let fires = |trace: &Trace| {
        ["push_filter_into_scan", "prune_scan_columns", "remove_project"]
            .map(|rule| Moment::After(rule.into()).in_trace(trace).is_some())
    };
    assert_eq!(
        [&latest, &given, &aside].map(fires),
        [[false, true, true], [true, true, false], [false, false, true]]
    );
    assert_ne!(page.step(&latest, latest.last_rewrite).text, page.step(&aside, aside.last_rewrite).text);
    assert_eq!(page.workspace, workspace);
}

#[test]
fn the_program_as_a_list_is_the_same_program_under_each_profile() {
    for profile in ["default", "textbook", "calcite", "drill"] {
        let mut page = Page::opened();
        let standard = page.submit(&format!("SET planner.profile = '{profile}'; {JOIN}"));
        let (listed, flipped) = (phases(&mut page), page.workspace.flipped_rules.clone());
        assert_eq!(
            page.set("planner.program", &Phase::program_text(&listed)).steps,
            standard.steps,
            "{profile}"
        );
        assert_eq!((phases(&mut page), page.workspace.flipped_rules), (listed, flipped), "{profile}");
    }
}

#[test]
fn phases_in_another_order_make_another_trace() {
    let mut page = Page::opened();
    let (standard, mut listed) = (page.submit(JOIN), phases(&mut page));
    listed.reverse();
    let reversed = page.set("planner.program", &Phase::program_text(&listed));
    assert_ne!(reversed.steps[1].rule, standard.steps[1].rule);
}
