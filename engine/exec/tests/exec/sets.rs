//! INTERSECT and EXCEPT, series and recursion.

use planlab_exec::Budget;
use planlab_plan::{
    Comparison, Expr, Function, JoinKind, Limit, Plan, Recursive, Series, SetKind, SetOperation, Type,
    UnionInput, WithColumn, WithRef,
};

use crate::budgets::{MILLION_ROWS, refusal};
use crate::fixture::{AMPLE, Fixture, at, call, compare, counts, finish, integer};
use crate::samples::{Random, TYPES, integers};
use crate::subqueries::{dependent, less_than, read, with};

fn branch(input: &Plan) -> UnionInput<Plan> {
    UnionInput { input: input.clone(), columns: input.props().columns.to_vec() }
}

fn set_operations(fixture: &mut Fixture, left: &Plan, right: &Plan) -> [Plan; 4] {
    use SetKind::{Except, Intersect};
    [(Intersect, false), (Intersect, true), (Except, false), (Except, true)].map(|(kind, all)| {
        let columns = left.props().columns.iter().map(|column| fixture.column(column.ty())).collect();
        fixture.node(SetOperation { kind, left: branch(left), right: branch(right), columns, all })
    })
}

fn series(fixture: &mut Fixture, input: &Plan, [start, stop, step]: [Expr; 3]) -> Plan {
    let column = fixture.column(Type::BigInt);
    fixture.node(Series { input: input.clone(), column, start, stop, step })
}

/// A recursion over one column, whose step is made from the reference to the round before.
fn recursion(
    fixture: &mut Fixture,
    anchor: &Plan,
    all: bool,
    step: impl Fn(&mut Fixture, &Plan) -> Plan,
) -> Plan {
    let (id, source) = (fixture.ids.with_id(), fixture.column(Type::BigInt));
    let columns = vec![WithColumn { column: fixture.column(Type::BigInt), source: source.clone() }];
    let latest = fixture.node(WithRef { id, name: "r".into(), alias: "r".into(), columns });
    let step = branch(&step(fixture, &latest));
    fixture.node(Recursive { id, name: "r".into(), anchor: branch(anchor), step, columns: vec![source], all })
}

fn successor(fixture: &mut Fixture, input: &Plan) -> Plan {
    fixture.project(input, vec![call(Function::Add, [at(input, 0), integer(1)])])
}

fn first_five(fixture: &mut Fixture, input: Plan) -> Plan {
    fixture.node(Limit { input, order: Vec::new(), offset: 0, fetch: Some(5), top_n: false })
}

#[test]
fn set_operations_on_every_type() {
    for (seed, ty) in TYPES.iter().cycle().take(8 * TYPES.len()).enumerate() {
        let (mut random, mut fixture) = (Random((seed as u64) << 32), Fixture::default());
        let pool = random.column(*ty, 6);
        let [left, right] = [(); 2].map(|()| {
            let rows = random.pick(&[0, 3, 9]);
            fixture.table(vec![(*ty, (0..rows).map(|_| random.pick(&pool)).collect())])
        });
        for plan in set_operations(&mut fixture, &left, &right) {
            fixture.check(&plan).unwrap();
        }
    }
}

#[test]
fn set_operations_count_copies_across_batches() {
    let (mut random, mut fixture) = (Random(1), Fixture::default());
    let [left, right] = [9000, 4500].map(|rows| fixture.small_numbers(&mut random, rows, &[40, 30]));
    for plan in set_operations(&mut fixture, &left, &right) {
        assert!(!fixture.check(&plan).unwrap().is_empty());
    }
}

#[test]
fn series_rise_fall_and_end_at_the_edge_of_their_type() {
    let mut fixture = Fixture::default();
    let table = fixture.small_numbers(&mut Random(1), 40, &[3, 6]);
    let far = call(Function::Multiply, [at(&table, 1), integer(700)]);
    let (least, most) = (i64::MIN.into(), i64::MAX.into());
    for bounds in [
        [at(&table, 0), far.clone(), integer(3)],
        [at(&table, 1), at(&table, 0), integer(-2)],
        [integer(most - 3), integer(most), integer(2)],
        [integer(most), integer(least), integer(least)],
    ] {
        let plan = series(&mut fixture, &table, bounds);
        assert!(!fixture.check(&plan).unwrap().is_empty());
    }
    let standing_still = series(&mut fixture, &table, [integer(1), far, at(&table, 0)]);
    assert_eq!(fixture.check(&standing_still), None);
}

#[test]
fn a_huge_series_ends_under_a_limit_and_is_refused_without_one() {
    let mut fixture = Fixture::default();
    let one = fixture.numbers(1);
    let huge = series(&mut fixture, &one, [integer(1), integer(i64::MAX.into()), integer(1)]);
    assert!(refusal(&mut fixture, &huge, MILLION_ROWS).contains("would make at least"));
    let plan = first_five(&mut fixture, huge);
    assert_eq!(fixture.run(&plan, MILLION_ROWS).unwrap().len(), 5);
}

#[test]
fn recursion_follows_edges_and_union_ends_their_cycles() {
    for (seed, all) in (0..20).zip([true, false].into_iter().cycle()) {
        let (mut random, mut fixture) = (Random(seed << 32), Fixture::default());
        let anchor = fixture.small_numbers(&mut random, seed as usize % 5, &[4]);
        let edges = fixture.small_numbers(&mut random, 25, &[8, 8]);
        let plan = recursion(&mut fixture, &anchor, all, |fixture, latest| {
            let mut on = vec![compare(at(latest, 0), Comparison::Equal, at(&edges, 0))];
            on.extend(all.then(|| compare(at(&edges, 0), Comparison::Less, at(&edges, 1))));
            let join = fixture.join(JoinKind::Inner, latest, &edges, on);
            let join = fixture.node(join);
            fixture.project(&join, vec![at(&edges, 1)])
        });
        fixture.check(&plan).unwrap();
    }
}

#[test]
fn an_endless_recursion_ends_by_a_limit_or_a_budget() {
    let mut fixture = Fixture::default();
    let (one, id) = (fixture.numbers(1), fixture.ids.with_id());
    let endless = recursion(&mut fixture, &one, true, successor);
    let wanted = format!("{} went over the budget of 1,000,000 rows", endless.describe().title());
    assert_eq!(refusal(&mut fixture, &endless, MILLION_ROWS), wanted);

    let reference = read(&mut fixture, id, &endless);
    let body = first_five(&mut fixture, reference);
    let plan = with(&mut fixture, id, &endless, body);
    let root = fixture.output(&plan, Vec::new());
    let mut execution = fixture.start(&root, MILLION_ROWS);
    assert_eq!(finish(&mut execution).unwrap().concat(), integers(0..5));
    assert_eq!(counts(&execution, &endless), (5, 1));
}

#[test]
fn a_round_gives_its_memory_back() {
    let mut fixture = Fixture::default();
    let anchor = fixture.numbers(1000);
    let rounds = recursion(&mut fixture, &anchor, true, |fixture, latest| {
        let small = fixture.filter(latest, vec![compare(at(latest, 0), Comparison::Less, integer(1500))]);
        successor(fixture, &small)
    });
    let plan = fixture.aggregate(&rounds, Vec::new(), vec![planlab_plan::AggregateCall::count_rows()]);
    let rows = fixture.run(&plan, Budget { memory_bytes: 100_000, ..AMPLE }).unwrap();
    assert_eq!(rows, [integers([(502..=1501).sum()])]);
}

#[test]
fn each_starts_afresh_for_each_outer_row() {
    let mut fixture = Fixture::default();
    let top = fixture.numbers(6);
    let (some, three) = (less_than(&mut fixture, 9, at(&top, 0)), fixture.numbers(3));
    let mut rights = set_operations(&mut fixture, &some, &three).to_vec();
    rights.push(series(&mut fixture, &three, [at(&three, 0), at(&top, 0), integer(2)]));
    rights.push(recursion(&mut fixture, &three, false, |fixture, latest| {
        let small = fixture.filter(latest, vec![compare(at(latest, 0), Comparison::Less, at(&top, 0))]);
        successor(fixture, &small)
    }));
    for (right, kind) in rights.iter().flat_map(|right| [(right, JoinKind::Left), (right, JoinKind::Semi)]) {
        let plan = dependent(&mut fixture, kind, &top, right, None);
        assert!(!fixture.check(&plan).unwrap().is_empty());
    }
}
