//! Index scans and index joins, also while the table changes.

use planlab_exec::Budget;
use planlab_plan::{Comparison, DependentJoin, Expr, Function, JoinKind, Plan, Type, Value};
use planlab_storage::{Draft, PIECE_ROWS, Piece, Table, Vector};

use crate::fixture::{AMPLE, Fixture, at, call, compare, counts, finish, integer};
use crate::samples::{CENTS, Random, TYPES, edge_values, integers};

const COMPARISONS: [Comparison; 6] = [
    Comparison::Equal,
    Comparison::NotDistinct,
    Comparison::Less,
    Comparison::LessOrEqual,
    Comparison::Greater,
    Comparison::GreaterOrEqual,
];

fn bound(random: &mut Random, column: Expr, values: &[Value], ty: Type) -> Expr {
    let [a, b, c] = [(); 3].map(|()| Expr::literal(random.pick(values), ty));
    match random.below(6) {
        0 => Expr::in_list(column, vec![a, b, c]).unwrap(),
        1 => Expr::between(column, a, b).unwrap(),
        2 => Expr::null_test(column),
        3 => compare(a, random.pick(&COMPARISONS), column),
        _ => compare(column, random.pick(&COMPARISONS), a),
    }
}

#[test]
fn ranges_on_columns_of_every_type() {
    for (seed, ty) in TYPES.iter().cycle().take(60 * TYPES.len()).enumerate() {
        let (mut random, mut fixture) = (Random((seed as u64) << 32), Fixture::default());
        let (types, rows) = ([*ty, random.pick(&TYPES)], random.pick(&[0, 1, 30, 30, 30]));
        let columns = types.map(|ty| (ty, random.column(ty, rows)));
        let table = fixture.table(columns.to_vec());
        let mut on = |position: usize| {
            let (ty, values) = &columns[position];
            bound(&mut random, at(&table, position), &[values.clone(), edge_values(*ty)].concat(), *ty)
        };
        for filter in [vec![], vec![on(0)], vec![on(0), on(0)], vec![on(1), on(0)], vec![on(1)]] {
            let plan = fixture.index_scan(&table, &[0, 1], filter, seed % 3 == 0);
            fixture.check_with_order(&plan);
        }
    }
}

#[test]
fn a_column_is_found_by_values_of_a_wider_type() {
    let mills = Type::Decimal { precision: 20, scale: 3 };
    let pairs = [
        (Type::Integer, Type::HugeInt),
        (Type::SmallInt, CENTS),
        (CENTS, mills),
        (Type::Integer, Type::Double),
        (Type::Real, Type::Double),
    ];
    for (narrow, wide) in pairs {
        let mut fixture = Fixture::default();
        let widened = edge_values(narrow).iter().map(|value| value.cast(wide).unwrap()).collect();
        let left = fixture.table(vec![(wide, [widened, edge_values(wide)].concat())]);
        let right = fixture.table(vec![(narrow, edge_values(narrow))]);
        let on = |comparison| vec![compare(at(&right, 0), comparison, at(&left, 0))];
        let join = fixture.join(JoinKind::Left, &left, &right, on(Comparison::Equal));
        for plan in [
            fixture.index_join(&join, &[0], Vec::new()).unwrap(),
            fixture.merge_join(&join, join.merge_keys()),
        ] {
            fixture.check_with_order(&plan);
        }
        for comparison in COMPARISONS {
            let scan = fixture.index_scan(&right, &[0], on(comparison), false);
            let join = fixture.join(JoinKind::Inner, &left, &scan, Vec::new());
            let plan = fixture.node(DependentJoin { join, guard: None });
            fixture.check(&plan).unwrap();
        }
    }
}

#[test]
fn only_the_rows_in_range_are_read() {
    let mut fixture = Fixture::default();
    let table = fixture
        .table(vec![(Type::BigInt, integers((0..100).map(|n| n % 10))), (Type::BigInt, integers(0..100))]);
    let fails_at = |position, number| {
        let difference = call(Function::Subtract, [at(&table, position), integer(number)]);
        compare(call(Function::Divide, [integer(0), difference]), Comparison::Equal, integer(0))
    };
    let filter = vec![
        fails_at(0, 4),
        fails_at(1, 73),
        Expr::in_list(at(&table, 0), [5, 3, 5].map(integer).into()).unwrap(),
        compare(at(&table, 1), Comparison::Greater, integer(73)),
    ];
    let plan = fixture.index_scan(&table, &[0, 1], filter, false);
    assert_eq!(fixture.run(&plan, AMPLE).unwrap().concat(), integers([3, 83, 3, 93, 5, 75, 5, 85, 5, 95]));
}

#[test]
fn an_index_join_counts_its_look_ups_and_uses_the_scans_constants() {
    let mut fixture = Fixture::default();
    let left = fixture.numbers(7);
    let right =
        fixture.table([2, 5].map(|values| (Type::BigInt, integers((0..100).map(|n| n % values)))).into());
    let join = fixture.join(
        JoinKind::Inner,
        &left,
        &right,
        vec![compare(at(&left, 0), Comparison::Equal, at(&right, 1))],
    );
    assert!(fixture.index_join(&join, &[0, 1], Vec::new()).is_none());
    let plan = fixture
        .index_join(&join, &[0, 1], vec![compare(at(&right, 0), Comparison::Equal, integer(1))])
        .unwrap();
    fixture.check(&plan).unwrap();
    let root = fixture.output(&plan, Vec::new());
    let mut execution = fixture.start(&root, AMPLE);
    finish(&mut execution).unwrap();
    assert_eq!(counts(&execution, plan.op().inputs()[1]), (50, 7));
}

fn piece(columns: &[Vec<Value>]) -> Piece {
    Piece::new(
        columns[0].len(),
        columns.iter().map(|values| Vector::from_values(values, Type::BigInt)).collect(),
    )
}

#[test]
fn an_index_follows_any_change_and_keeps_equal_keys_in_row_order() {
    let (mut random, mut fixture) = (Random(11), Fixture::default());
    let (left, right) = (fixture.numbers(6), fixture.small_numbers(&mut random, 0, &[1, 1]));
    let join = fixture.join(
        JoinKind::Left,
        &left,
        &right,
        vec![compare(at(&left, 0), Comparison::Equal, at(&right, 0))],
    );
    let lookups = fixture.index_join(&join, &[0], Vec::new()).unwrap();
    let scans = [false, true].map(|backward| fixture.index_scan(&right, &[0], Vec::new(), backward));
    for round in 0..60 {
        let rows = if round % 20 == 0 { 300 } else { 1 + random.below(12) };
        let added =
            piece(&[5, 1 << 20].map(|bound| integers((0..rows).map(|_| random.below(bound) as i128))));
        let (mut added, dropped) = (Some(added), random.below(12));
        fixture.change(&right, |table: &Table| {
            let mut draft = Draft::instead_of(table);
            for group in 0..table.row_groups().len() {
                match added.take_if(|_| group == dropped) {
                    Some(changed) => draft.push_apart(changed.into()),
                    None => draft.keep(table, group),
                }
            }
            added.into_iter().for_each(|added| draft.push_apart(added.into()));
            draft
        });
        let mut wanted = fixture.model(&right).unwrap();
        wanted.sort_by(|a, b| a[0].compare(&b[0]));
        assert_eq!(fixture.run(&scans[0], AMPLE).unwrap(), wanted);
        wanted.reverse();
        assert_eq!(fixture.run(&scans[1], AMPLE).unwrap(), wanted);
        assert_eq!(fixture.run(&lookups, AMPLE), fixture.model(&lookups));
    }
}

/// The turns that it takes to find one row.
fn turns(fixture: &mut Fixture, plan: &Plan, budget: Budget) -> usize {
    let root = fixture.output(plan, Vec::new());
    let mut execution = fixture.start(&root, budget);
    let turns =
        std::iter::repeat_with(|| execution.advance().unwrap()).position(|result| result.is_some()).unwrap();
    assert_eq!(counts(&execution, plan).0, 1);
    turns + 1
}

fn point_query(fixture: &mut Fixture) -> (Plan, Plan) {
    let table = fixture.table(vec![(Type::BigInt, integers((0..6 * PIECE_ROWS as i128).rev()))]);
    let plan =
        fixture.index_scan(&table, &[0], vec![compare(at(&table, 0), Comparison::Equal, integer(7))], false);
    (table, plan)
}

#[test]
fn an_insert_does_not_sort_the_table_again() {
    let mut fixture = Fixture::default();
    let (table, plan) = point_query(&mut fixture);
    assert!(turns(&mut fixture, &plan, AMPLE) > 3);
    for number in 0..20 {
        fixture.replace(&table, |table| {
            let mut draft = Draft::after(table);
            draft.push(piece(&[integers([-number - 1])]));
            draft
        });
        assert_eq!(turns(&mut fixture, &plan, AMPLE), 1);
    }
}

#[test]
fn an_index_counts_against_the_memory_limit() {
    let mut fixture = Fixture::default();
    let (_, plan) = point_query(&mut fixture);
    // Too little to sort all rows at once.
    turns(&mut fixture, &plan, Budget { memory_bytes: 5 << 20, ..AMPLE });
    let error = fixture.run(&plan, Budget { memory_bytes: 1 << 20, ..AMPLE }).unwrap_err();
    assert!(error.message.starts_with("IndexScan t t0 went over the memory limit"), "{}", error.message);
}
