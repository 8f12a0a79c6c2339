//! What the page is told of estimates, of the chosen plan, and of planning with true counts.

use planlab_protocol::*;

use crate::page::Page;

const JOIN: &str =
    "SELECT o.id, o.day, i.quantity FROM shop_orders o JOIN shop_items i ON i.order_id = o.id ORDER BY o.id";

fn physical(page: &mut Page, trace: &Trace) -> PhysicalPlan {
    let Ok(Answer::Physical(physical)) = page.ask(trace, Question::Physical) else {
        panic!("no physical plan")
    };
    physical
}

fn hindsight(page: &mut Page, trace: &Trace) -> Option<Hindsight> {
    let Ok(Answer::Hindsight(hindsight)) = page.ask(trace, Question::Hindsight) else { panic!("no answer") };
    hindsight
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-3 * b.abs() + 1e-9
}

#[test]
fn each_estimate_of_each_step_is_the_result_of_its_formula() {
    let mut page = Page::opened();
    let trace = page.submit(
        "WITH paid AS (SELECT * FROM emp WHERE sal > 50) SELECT d.name FROM dept d, paid p
         WHERE p.dept_id = d.id AND d.quota >= (SELECT count(*) FROM paid q WHERE q.dept_id = d.id)",
    );
    for step in 0..trace.steps.len() as u32 {
        let Ok(Reply::Step(shown)) = page.call(Request::Step { trace: trace.id, step }) else {
            panic!("no step")
        };
        for (node, _) in shown.plan.walk() {
            let Ok(Answer::Estimate(lines)) = page.ask(&trace, Question::Estimate { step, node: node.id })
            else {
                panic!("no formula")
            };
            assert!(
                is_near(lines.last().unwrap().value.parse().unwrap(), node.estimated_rows),
                "{step}: {lines:?}"
            );
        }
    }
    assert!(page.ask(&trace, Question::Estimate { step: 0, node: u32::MAX }).is_err());
}

#[test]
fn the_own_costs_add_up_to_the_cost_of_the_plan() {
    let mut page = Page::opened();
    let dependent = "SET planner.program = 'Only: split_conjunction';
        SELECT name FROM dept d WHERE quota = (SELECT count(*) FROM emp e WHERE e.dept_id = d.id)";
    for sql in [JOIN, &format!("{JOIN} LIMIT 3"), dependent] {
        let trace = page.submit(sql);
        let PricedPlan { cost, nodes, .. } = physical(&mut page, &trace).priced;
        assert!(cost > 0.0 && is_near(nodes[0].cumulative, cost), "{sql}");
        assert!(is_near(nodes.iter().map(|node| node.own).sum(), cost), "{sql}");
        assert_eq!(nodes.iter().any(|node| node.runs == 3.0), sql == dependent);
    }
}

#[test]
fn an_operator_is_listed_before_the_dearer_ones_that_it_beat() {
    let mut page = Page::opened();
    let trace = page.submit(JOIN);
    let priced = physical(&mut page, &trace).priced;
    assert_eq!(priced.nodes[0].order, "o.id");
    let ((join, _), cost) =
        priced.plan.walk().zip(&priced.nodes).find(|((node, _), _)| node.kind == NodeKind::Join).unwrap();
    let Ok(Answer::Operator(choice)) = page.ask(&trace, Question::Operator { node: join.id }) else {
        panic!("no choice")
    };
    let (chosen, others) = choice.candidates.split_first().unwrap();
    assert!(chosen.operator == join.operator && is_near(chosen.cost, cost.cumulative), "{choice:?}");
    assert!(!others.is_empty() && others.iter().all(|other| other.is_pruned || other.cost >= chosen.cost));
    assert!(is_near(choice.working.last().unwrap().value.parse().unwrap(), cost.own));
}

#[test]
fn a_switch_changes_the_plan_and_without_the_search_there_is_advice() {
    let mut page = Page::opened();
    let trace = page.submit("SELECT * FROM shop_orders WHERE id = 7");
    let scan = |physical: &PhysicalPlan| physical.priced.plan.walk().last().unwrap().0.operator.clone();
    assert_eq!(scan(&physical(&mut page, &trace)), "IndexScan");
    let trace = page.set("planner.enable_indexscan", "off");
    let without = physical(&mut page, &trace);
    assert_eq!(scan(&without), "TableScan");
    assert!(
        without
            .options
            .iter()
            .any(|option| option.name == "planner.enable_indexscan" && option.value == "off")
    );
    let trace = page.set("rules.choose_cheapest_plan", "off");
    assert!(!trace.is_search(trace.steps.len() as u32 - 1));
    assert!(page.ask(&trace, Question::Physical).unwrap_err().message.contains("the search is off"));
}

#[test]
fn what_a_limit_cut_short_is_marked() {
    let mut page = Page::opened();
    let trace = page.submit("SELECT id FROM shop_orders LIMIT 3");
    let nodes = page.run(&trace, 0).nodes;
    assert!(nodes.iter().any(|node| node.is_partial && node.rows < 24_000), "{nodes:?}");
    assert!(nodes.iter().any(|node| !node.is_partial && node.rows == 3), "{nodes:?}");
}

#[test]
fn true_counts_say_what_the_earlier_plan_really_costs_until_they_are_undone() {
    let mut page = Page::opened();
    let trace = page.submit(
        "SET planner.profile = 'textbook';
         SELECT * FROM lesson.addr a JOIN lesson.addr b ON a.city = b.city WHERE a.city = 7 AND a.country = 0",
    );
    let believed = physical(&mut page, &trace).priced.cost;
    let rows = page.run(&trace, trace.steps.len() - 1).result.rows;
    assert_eq!(hindsight(&mut page, &trace), None);
    let trace = page.set("planner.true_counts", "on");
    let found = hindsight(&mut page, &trace).unwrap();
    assert_eq!((found.believed_cost, found.true_cost), (believed, rows as f64));
    assert!(found.believed_cost < found.cost && found.cost <= found.true_cost);
    let trace = page.set("planner.true_counts", "off");
    assert_eq!((hindsight(&mut page, &trace), physical(&mut page, &trace).priced.cost), (None, believed));
}
