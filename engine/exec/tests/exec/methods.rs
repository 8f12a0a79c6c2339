//! What sets the physical methods apart: what they hold, when they stop, and what the verifier refuses.

use planlab_exec::Budget;
use planlab_plan::{
    Aggregate, AggregateCall, Comparison, DependentJoin, ErrorKind, Expr, Function, Join, JoinKind, Limit,
    Method, Op, OrderedExpr, Output, Plan, Side, SortKey, Type, Value, With, WithColumn, WithRef, verify,
};

use crate::aggregates::every_call;
use crate::fixture::{AMPLE, Fixture, at, call, compare, counts, finish};
use crate::samples::{Random, TYPES, integers};

fn equal(left: &Plan, right: &Plan) -> Vec<Expr> {
    vec![compare(at(left, 0), Comparison::Equal, at(right, 0))]
}

fn streaming(fixture: &mut Fixture, input: &Plan, keys: Vec<Expr>, calls: Vec<AggregateCall>) -> Plan {
    let logical = fixture.aggregate(input, keys, calls);
    logical.implemented(logical.op().clone(), Method::StreamAggregate)
}

#[test]
fn a_sort_orders_by_expressions_of_any_width() {
    for spacing in [1, 1 << 20, 1 << 48] {
        let (mut random, mut fixture) = (Random(5), Fixture::default());
        let numbers = integers((0..9000).map(|_| (random.below(6000) as i128 - 3000) * spacing));
        let table = fixture.table(vec![(Type::BigInt, numbers), (Type::BigInt, integers(0..9000))]);
        let size =
            OrderedExpr { expr: call(Function::Abs, [at(&table, 0)]), descending: true, nulls_first: true };
        for first in [size, OrderedExpr::ascending(at(&table, 0))] {
            let plan = fixture.sort(&table, vec![first, OrderedExpr::ascending(at(&table, 1))]);
            fixture.check_with_order(&plan);
        }
    }
}

#[test]
fn a_sort_under_the_root_gives_the_result_and_is_counted() {
    let mut fixture = Fixture::default();
    let table = fixture.small_numbers(&mut Random(2), 5000, &[40, 900]);
    let order =
        vec![SortKey { column: table.props().columns[1].clone(), descending: true, nulls_first: false }];
    let sort = fixture.sort(&table, OrderedExpr::of_keys(&order));
    let logical = fixture.output(&table, order);
    let Op::Output(output) = logical.op() else { unreachable!() };
    let root = logical.implemented(Output { input: sort.clone(), ..output.clone() }, Method::InOrder);
    let mut execution = fixture.start(&root, AMPLE);
    assert!(finish(&mut execution) == fixture.model(&logical));
    assert_eq!([&root, &sort, &table].map(|node| counts(&execution, node)), [(5000, 1); 3]);
}

#[test]
fn a_streaming_aggregate_runs_every_call() {
    for (rows, groups) in [(0, 1), (1, 1), (30, 9), (9000, 1), (9000, 2500)] {
        let mut fixture = Fixture::default();
        let table = fixture.small_numbers(&mut Random(rows as u64), rows, &[3, 3, groups]);
        let input = fixture
            .sort(&table, vec![OrderedExpr { expr: at(&table, 2), descending: true, nulls_first: true }]);
        let plan =
            streaming(&mut fixture, &input, vec![at(&table, 2)], every_call(&at(&table, 0), &at(&table, 1)));
        // Calls that depend on the order of the rows see the same within a group, since the sort is stable.
        fixture.check_roughly(&plan).unwrap();
        let total = streaming(&mut fixture, &table, Vec::new(), vec![AggregateCall::count_rows()]);
        assert_eq!(fixture.check(&total).unwrap(), [integers([rows as i128])]);
    }
}

#[test]
fn a_streaming_aggregate_groups_by_keys_of_every_type() {
    for (seed, ty) in TYPES.iter().cycle().take(10 * TYPES.len()).enumerate() {
        let (mut random, mut fixture) = (Random((seed as u64) << 32), Fixture::default());
        let types = [*ty, random.pick(&TYPES)];
        let table = fixture.table(types.map(|ty| (ty, random.column(ty, 40))).into());
        let input = fixture.sort(&table, [1, 0].map(|key| OrderedExpr::ascending(at(&table, key))).into());
        let plan = streaming(
            &mut fixture,
            &input,
            vec![at(&table, 0), at(&table, 1)],
            vec![AggregateCall::count_rows()],
        );
        fixture.check_with_order(&plan);
    }
}

#[test]
fn merging_and_streaming_take_less_memory_than_hashing() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(150_000), fixture.numbers(150_000));
    let [left, right] = [left, right].map(|table| fixture.index_scan(&table, &[0], Vec::new(), false));
    let join = fixture.join(JoinKind::Inner, &left, &right, equal(&left, &right));
    let mut run = |joining, grouping| {
        let joined = fixture.physical(join.clone(), joining);
        let groups = streaming(&mut fixture, &joined, vec![at(&right, 0)], vec![AggregateCall::count_rows()]);
        let groups = groups.implemented(groups.op().clone(), grouping);
        let total = fixture.aggregate(&groups, Vec::new(), vec![AggregateCall::count_rows()]);
        fixture.run(&total, Budget { memory_bytes: 6 << 20, ..AMPLE }).map_err(|error| error.kind)
    };
    let merge = Method::MergeJoin { keys: join.merge_keys() };
    assert_eq!(run(merge.clone(), Method::StreamAggregate), Ok(vec![integers([150_000])]));
    assert_eq!(run(merge, Method::HashAggregate), Err(ErrorKind::Limit));
    assert_eq!(run(Method::HashJoin, Method::StreamAggregate), Err(ErrorKind::Limit));
}

#[test]
fn a_nested_loop_compares_all_pairs_even_for_an_equality() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(400), fixture.numbers(400));
    let join = fixture.join(JoinKind::Inner, &left, &right, equal(&left, &right));
    let succeeds = [Method::HashJoin, Method::NestedLoop].map(|method| {
        let plan = fixture.physical(join.clone(), method);
        fixture.run(&plan, Budget { rows: 100_000, ..AMPLE }).is_ok()
    });
    assert_eq!(succeeds, [true, false]);
}

#[test]
fn a_limit_stops_a_merge_join_and_its_index_scans() {
    let mut fixture = Fixture::default();
    let mut scan = || {
        let table = fixture.table(vec![(Type::BigInt, integers((0..50_000).rev()))]);
        fixture.index_scan(&table, &[0], Vec::new(), false)
    };
    let (left, right) = (scan(), scan());
    let join = fixture.join(JoinKind::Semi, &left, &right, equal(&left, &right));
    let input = fixture.physical(join.clone(), Method::MergeJoin { keys: join.merge_keys() });
    let order =
        vec![SortKey { column: left.props().columns[0].clone(), descending: false, nulls_first: false }];
    let limit =
        fixture.physical(Limit { input, order, offset: 2, fetch: Some(3), top_n: false }, Method::InOrder);
    let root = fixture.output(&limit, Vec::new());
    let mut execution = fixture.start(&root, AMPLE);
    assert_eq!(finish(&mut execution).unwrap().concat(), integers(2..5));
    assert!(counts(&execution, &left).0 + counts(&execution, &right).0 < 200);
    let partial: Vec<bool> = execution.node_rows().iter().map(|node| node.is_partial).collect();
    assert_eq!(partial, [false, false, true, true, true]);
}

#[test]
fn a_right_input_that_is_left_unfinished_starts_afresh() {
    let mut fixture = Fixture::default();
    let (outer, left, right) = (fixture.numbers(3), fixture.numbers(3), fixture.numbers(5000));
    let definition =
        fixture.filter(&right, vec![compare(at(&right, 0), Comparison::GreaterOrEqual, at(&outer, 0))]);
    let (id, source, column) =
        (fixture.ids.with_id(), right.props().columns[0].clone(), fixture.column(Type::BigInt));
    let read = vec![WithColumn { column, source: source.clone() }];
    let read = fixture.node(WithRef { id, name: "w".into(), alias: "w".into(), columns: read });
    let body = fixture.sort(&read, vec![OrderedExpr::ascending(at(&read, 0))]);
    let with = fixture.node(With {
        id,
        name: "w".into(),
        columns: vec![source],
        definition,
        body,
        is_materialized: false,
    });
    let left = fixture.sort(&left, vec![OrderedExpr::ascending(at(&left, 0))]);
    let join = fixture.join(JoinKind::Inner, &left, &with, equal(&left, &with));
    let merge = fixture.physical(join.clone(), Method::MergeJoin { keys: join.merge_keys() });
    let join = fixture.join(JoinKind::Inner, &outer, &merge, Vec::new());
    let plan = fixture.node(DependentJoin { join, guard: None });
    assert_eq!(fixture.check(&plan).unwrap().len(), 3 + 2 + 1);
}

#[test]
fn the_verifier_refuses_a_method_without_its_order_or_its_keys() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.table(vec![(Type::BigInt, vec![Value::Null; 2])]), fixture.numbers(2));
    let sorted = fixture.sort(&left, vec![OrderedExpr::ascending(at(&left, 0))]);
    let join = fixture.join(JoinKind::Left, &sorted, &right, equal(&left, &right));
    let held_left = fixture.physical(Join { build: Side::Left, ..join.clone() }, Method::HashJoin);
    let keys = fixture.named(vec![at(&left, 0)]);
    let faulty: [(Op<Plan>, Method, &str); 4] = [
        (join.clone().into(), Method::MergeJoin { keys: join.merge_keys() }, "not ordered"),
        (Join { on: Vec::new(), ..join.clone() }.into(), Method::HashJoin, "cannot run"),
        (join.clone().into(), Method::IndexJoin { path: 0, keys: join.merge_keys() }, "cannot run"),
        (
            Aggregate { input: held_left, keys, calls: Vec::new() }.into(),
            Method::StreamAggregate,
            "not ordered",
        ),
    ];
    for (op, method, fault) in faulty {
        let node = fixture.physical(op, method);
        assert!(verify(&fixture.output(&node, Vec::new())).unwrap_err().message.contains(fault), "{node}");
    }
}
