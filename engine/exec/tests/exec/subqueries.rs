//! Dependent joins, and WITH queries in and around them.

use planlab_plan::{
    AggregateCall, Comparison, DependentJoin, Expr, Function, JoinKind, Limit, Plan, Type, Values, With,
    WithColumn, WithId, WithRef,
};

use crate::fixture::{AMPLE, Fixture, at, call, compare, counts, finish, integer};

pub fn dependent(
    fixture: &mut Fixture,
    kind: JoinKind,
    left: &Plan,
    right: &Plan,
    guard: Option<Expr>,
) -> Plan {
    let join = fixture.join(kind, left, right, Vec::new());
    fixture.node(DependentJoin { join, guard })
}

/// The numbers below `rows` that are less than `bound`.
pub fn less_than(fixture: &mut Fixture, rows: i128, bound: Expr) -> Plan {
    let table = fixture.numbers(rows);
    fixture.filter(&table, vec![compare(at(&table, 0), Comparison::Less, bound)])
}

pub fn read(fixture: &mut Fixture, id: WithId, definition: &Plan) -> Plan {
    let source = definition.props().columns[0].clone();
    let columns = vec![WithColumn { column: fixture.column(source.ty()), source }];
    fixture.node(WithRef { id, name: "w".into(), alias: "w".into(), columns })
}

pub fn with(fixture: &mut Fixture, id: WithId, definition: &Plan, body: Plan) -> Plan {
    let columns = definition.props().columns.clone();
    fixture.node(With {
        id,
        name: "w".into(),
        definition: definition.clone(),
        columns,
        body,
        is_materialized: false,
    })
}

#[test]
fn the_right_side_runs_once_for_each_row_that_passes_the_guard() {
    let mut fixture = Fixture::default();
    let left = fixture.numbers(5);
    let columns = vec![fixture.column(Type::BigInt)];
    let right = fixture
        .node(Values { columns, rows: vec![vec![call(Function::Divide, [integer(12), at(&left, 0)])]] });
    let guard = compare(at(&left, 0), Comparison::NotEqual, integer(0));
    let plan = dependent(&mut fixture, JoinKind::Single, &left, &right, Some(guard));
    assert_eq!(fixture.check(&plan).unwrap().len(), 5);
    let root = fixture.output(&plan, Vec::new());
    let mut execution = fixture.start(&root, AMPLE);
    finish(&mut execution).unwrap();
    assert_eq!(counts(&execution, &right), (4, 4));
}

#[test]
fn a_subquery_reads_columns_from_two_levels_up() {
    let mut fixture = Fixture::default();
    let top = fixture.numbers(6);
    let middle = less_than(&mut fixture, 5, at(&top, 0));
    let bottom = less_than(&mut fixture, 9, call(Function::Add, [at(&top, 0), at(&middle, 0)]));
    let count = fixture.aggregate(&bottom, Vec::new(), vec![AggregateCall::count_rows()]);
    let inner = dependent(&mut fixture, JoinKind::Single, &middle, &count, None);
    let plan = dependent(&mut fixture, JoinKind::Left, &top, &inner, None);
    assert_eq!(fixture.check(&plan).unwrap().len(), 16);
}

#[test]
fn two_subqueries_in_one_pipeline_keep_their_own_parameters() {
    let mut fixture = Fixture::default();
    let top = fixture.numbers(3);
    let many = less_than(&mut fixture, 9000, call(Function::Multiply, [at(&top, 0), integer(4400)]));
    let first = dependent(&mut fixture, JoinKind::Inner, &top, &many, None);
    let few = less_than(&mut fixture, 2, at(&top, 0));
    let plan = dependent(&mut fixture, JoinKind::Inner, &first, &few, None);
    assert_eq!(fixture.check(&plan).unwrap().len(), 4400 + 2 * 8800);
}

#[test]
fn a_limit_in_a_subquery_stops_only_that_run() {
    let mut fixture = Fixture::default();
    let top = fixture.numbers(5);
    let input = less_than(&mut fixture, 9, at(&top, 0));
    let limit = fixture.node(Limit { input, order: Vec::new(), offset: 1, fetch: Some(2), top_n: false });
    for (kind, rows) in [(JoinKind::Inner, 5), (JoinKind::Semi, 3)] {
        let plan = dependent(&mut fixture, kind, &top, &limit, None);
        assert_eq!(fixture.check(&plan).unwrap().len(), rows);
    }
}

#[test]
fn a_correlated_with_query_is_computed_once_for_each_outer_row() {
    let mut fixture = Fixture::default();
    let (top, id) = (fixture.numbers(4), fixture.ids.with_id());
    let definition = less_than(&mut fixture, 9, at(&top, 0));
    let (a, b) = (read(&mut fixture, id, &definition), read(&mut fixture, id, &definition));
    let body = dependent(&mut fixture, JoinKind::Inner, &a, &b, None);
    let right = with(&mut fixture, id, &definition, body);
    let plan = dependent(&mut fixture, JoinKind::Inner, &top, &right, None);
    let root = fixture.output(&plan, Vec::new());
    let mut execution = fixture.start(&root, AMPLE);
    assert_eq!(finish(&mut execution), fixture.model(&root));
    assert_eq!(counts(&execution, &definition), (6, 4));
}

#[test]
fn a_with_query_that_is_never_read_cannot_fail() {
    let mut fixture = Fixture::default();
    let (table, body, id) = (fixture.numbers(1), fixture.numbers(2), fixture.ids.with_id());
    let definition = fixture.project(&table, vec![call(Function::Divide, [integer(1), at(&table, 0)])]);
    let plan = with(&mut fixture, id, &definition, body);
    assert_eq!(fixture.run(&plan, AMPLE).unwrap().len(), 2);
}
