//! Runaway queries end with a clear error, and hand control back all along.

use planlab_exec::Budget;
use planlab_plan::{
    AggregateCall, AggregateFunction, Comparison, DependentJoin, ErrorKind, Function, JoinKind, Limit, Plan,
    SortKey, Type, Value,
};

use crate::fixture::{AMPLE, Fixture, at, call, compare, finish, integer};

pub const MILLION_ROWS: Budget = Budget { rows: 1_000_000, ..AMPLE };

fn product(fixture: &mut Fixture, left: &Plan, right: &Plan) -> Plan {
    let join = fixture.join(JoinKind::Inner, left, right, Vec::new());
    fixture.node(join)
}

#[track_caller]
pub fn refusal(fixture: &mut Fixture, plan: &Plan, budget: Budget) -> String {
    let error = fixture.run(plan, budget).map(|rows| rows.len()).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Limit);
    error.message
}

#[test]
fn a_product_that_is_sure_to_be_too_large_fails_before_any_work() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(2000), fixture.numbers(3000));
    let pairs = product(&mut fixture, &left, &right);
    let root = fixture.output(&pairs, Vec::new());
    let mut execution = fixture.start(&root, MILLION_ROWS);
    let message = "Product would make at least 6,000,000 rows, and the budget is 1,000,000 rows";
    assert_eq!((execution.advance().unwrap_err().message.as_str(), execution.rows_handled()), (message, 0));

    let limit =
        fixture.node(Limit { input: pairs, order: Vec::new(), offset: 0, fetch: Some(5), top_n: false });
    assert_eq!(fixture.run(&limit, MILLION_ROWS).unwrap().len(), 5);
}

#[test]
fn work_that_gives_no_rows_is_bounded_too() {
    let mut fixture = Fixture::default();
    let (left, right, empty) = (fixture.numbers(20_000), fixture.numbers(2000), fixture.numbers(0));
    let never = compare(call(Function::Add, [at(&left, 0), at(&right, 0)]), Comparison::Less, integer(0));
    let mut plans = Vec::new();
    for kind in [JoinKind::Inner, JoinKind::Semi] {
        let join = fixture.join(kind, &left, &right, vec![never.clone()]);
        plans.push(fixture.node(join));
    }
    let join = fixture.join(JoinKind::Semi, &left, &empty, Vec::new());
    plans.push(fixture.node(DependentJoin { join, guard: None }));
    for plan in plans {
        let wanted = format!("{} went over the budget of 1,000,000 rows", plan.describe().title());
        assert_eq!(refusal(&mut fixture, &plan, MILLION_ROWS), wanted);
    }
}

#[test]
fn whatever_holds_rows_is_named_when_memory_runs_out() {
    let mut fixture = Fixture::default();
    let (left, right, small) = (fixture.numbers(1000), fixture.numbers(1000), fixture.numbers(1));
    let pairs = product(&mut fixture, &left, &right);
    let order =
        vec![SortKey { column: left.props().columns[0].clone(), descending: true, nulls_first: false }];
    let limit =
        |top_n| Limit { input: pairs.clone(), order: order.clone(), offset: 0, fetch: Some(5), top_n };
    let holders = [
        fixture.node(limit(false)),
        fixture.aggregate(&pairs, vec![at(&left, 0), at(&right, 0)], Vec::new()),
        product(&mut fixture, &small, &pairs),
    ];
    let budget = Budget { memory_bytes: 2 << 20, ..AMPLE };
    for plan in holders {
        let wanted = format!("{} went over the memory limit of 2 MB", plan.describe().title());
        assert_eq!(refusal(&mut fixture, &plan, budget), wanted);
    }
    assert!(refusal(&mut fixture, &pairs, budget).contains("memory limit"));
    let top_n = fixture.node(limit(true));
    assert_eq!(fixture.run(&top_n, budget).unwrap().len(), 5);
}

#[test]
fn text_that_a_function_makes_counts_as_memory() {
    let mut fixture = Fixture::default();
    let (long, many) =
        (fixture.table(vec![(Type::Text, vec![Value::text("x".repeat(100_000))])]), fixture.numbers(4000));
    let pairs = product(&mut fixture, &many, &long);
    let plan = fixture.project(&pairs, vec![call(Function::Concat, [at(&long, 0), at(&many, 0)])]);
    let budget = Budget { memory_bytes: 2 << 20, ..AMPLE };
    assert!(refusal(&mut fixture, &plan, budget).starts_with("Project"));
    let joined = AggregateCall::new(AggregateFunction::StringAgg, vec![at(&long, 0)], false).unwrap();
    let plan = fixture.aggregate(&pairs, Vec::new(), vec![joined]);
    assert!(refusal(&mut fixture, &plan, budget).starts_with("Aggregate"));
}

#[test]
fn each_turn_handles_a_bounded_number_of_rows_and_progress_rises() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(20_000), fixture.numbers(1000));
    let pairs = product(&mut fixture, &left, &right);
    let count = fixture.aggregate(&pairs, Vec::new(), vec![AggregateCall::count_rows()]);
    let root = fixture.output(&count, Vec::new());
    let mut execution = fixture.start(&root, AMPLE);
    let mut fractions = Vec::new();
    while execution.rows_handled() < 18_000_000 {
        let before = execution.rows_handled();
        assert!(execution.advance().unwrap().is_none());
        assert!(execution.rows_handled() - before < 1_000_000);
        fractions.extend(execution.fraction());
    }
    assert!(fractions.is_sorted() && fractions[0] < 0.1 && fractions[fractions.len() - 1] > 0.7);
    assert_eq!(finish(&mut execution).unwrap(), [[Value::Integer(20_000_000)]]);
}
