//! Every kind of join, by every method.

use planlab_exec::Budget;
use planlab_plan::{
    Comparison, DependentJoin, Expr, Function, Join, JoinKind, Method, OrderedExpr, Plan, Side, Type, Value,
};

use crate::fixture::{AMPLE, Fixture, at, call, compare, counts, finish, integer};
use crate::samples::{Random, TYPES, integers};

fn kinds(fixture: &mut Fixture, left: &Plan, right: &Plan) -> Vec<JoinKind> {
    use JoinKind::{Anti, Full, Inner, Left, Right, Semi, Single};
    let tests = [Comparison::Equal, Comparison::NotDistinct, Comparison::Less];
    let tests = tests.map(|test| Some(compare(at(left, 1), test, at(right, 1))));
    let marks = tests
        .into_iter()
        .chain([None])
        .map(|test| JoinKind::Mark { column: fixture.column(Type::Boolean), test });
    [Inner, Left, Right, Full, Semi, Anti, Single].into_iter().chain(marks).collect()
}

/// Checks each kind of join in each way that it can run. IN compares the second columns.
fn check_every_way(fixture: &mut Fixture, left: &Plan, right: &Plan, on: &[Expr]) {
    for kind in kinds(fixture, left, right) {
        let join = fixture.join(kind, left, right, on.to_vec());
        let mut plans =
            [Side::Left, Side::Right].map(|build| fixture.node(Join { build, ..join.clone() })).to_vec();
        plans.extend(physical_plans(fixture, &join));
        if !join.kind.keeps_unmatched(Side::Right) {
            plans.push(fixture.node(DependentJoin { join, guard: None }));
        }
        for plan in plans {
            fixture.check_with_order(&plan);
        }
    }
}

/// Their inputs have an order, so that a method which promises to keep it is held to that.
fn physical_plans(fixture: &mut Fixture, join: &Join<Plan>) -> Vec<Plan> {
    let [left, right] =
        [&join.left, &join.right].map(|side| fixture.sort(side, vec![OrderedExpr::ascending(at(side, 2))]));
    let ordered = Join { left: left.clone(), right, ..join.clone() };
    let mut plans = Vec::new();
    for build in [Side::Left, Side::Right] {
        plans.push(fixture.physical(Join { build, ..ordered.clone() }, Method::NestedLoop));
        if !join.hash_keys().is_empty() {
            plans.push(fixture.physical(Join { build, ..ordered.clone() }, Method::HashJoin));
        }
    }
    let keys = join.merge_keys();
    plans.extend((0..keys.len()).map(|skipped| fixture.merge_join(join, keys[skipped..].to_vec())));
    let present = Expr::not_null_test(at(&join.right, 1));
    for (columns, filter) in [(&[0, 2][..], Vec::new()), (&[0], vec![present])] {
        plans.extend(fixture.index_join(&Join { left: left.clone(), ..join.clone() }, columns, filter));
    }
    plans
}

fn conditions(left: &Plan, right: &Plan) -> Vec<Vec<Expr>> {
    let on = |position, comparison| compare(at(left, position), comparison, at(right, position));
    vec![
        vec![],
        vec![on(0, Comparison::Equal)],
        vec![on(0, Comparison::NotDistinct)],
        vec![on(2, Comparison::Less)],
        vec![on(2, Comparison::NotEqual), on(0, Comparison::Equal)],
        vec![on(0, Comparison::Equal), on(2, Comparison::NotDistinct)],
        vec![on(0, Comparison::NotDistinct), on(1, Comparison::Equal), on(2, Comparison::Equal)],
    ]
}

#[test]
fn small_tables_with_keys_of_every_type() {
    for (index, key) in TYPES.iter().cycle().take(6 * TYPES.len()).enumerate() {
        let (mut random, mut fixture) = (Random((index as u64) << 32), Fixture::default());
        let types = [*key, random.pick(&TYPES), Type::Integer];
        let pool = types.map(|ty| [random.column(ty, 6), vec![Value::Null]].concat());
        let [left, right] = [(); 2].map(|()| {
            let rows = random.pick(&[0, 1, 2, 9, 9, 9]);
            let column =
                |(ty, pool): (&Type, &Vec<Value>)| (*ty, (0..rows).map(|_| random.pick(pool)).collect());
            fixture.table(types.iter().zip(&pool).map(column).collect())
        });
        for on in conditions(&left, &right) {
            check_every_way(&mut fixture, &left, &right, &on);
        }
    }
}

#[test]
fn skewed_and_sparse_keys_over_several_batches() {
    let (mut random, mut fixture) = (Random(1), Fixture::default());
    let mut table = |rows: usize| {
        let mut column = |values: &[i128]| {
            let values = [integers(values.to_vec()), vec![Value::Null]].concat();
            (Type::BigInt, (0..rows).map(|_| random.pick(&values)).collect())
        };
        let skewed = [vec![5; 90], vec![70_000, 900_000]].concat();
        fixture.table(vec![column(&skewed), column(&[1, 2, 1 << 40]), column(&[1, 2, 3])])
    };
    let (large, small) = (table(4700), table(3));
    for (left, right) in [(&large, &small), (&small, &large)] {
        for on in &conditions(left, right)[3..6] {
            check_every_way(&mut fixture, left, right, on);
        }
    }
}

#[test]
fn runs_of_equal_keys_across_many_batches() {
    let mut fixture = Fixture::default();
    let keys = |runs: &[(i128, usize)]| {
        let keys = runs.iter().flat_map(|&(key, rows)| vec![Value::Integer(key); rows]);
        let keys: Vec<Value> = keys.chain([Value::Null]).collect();
        vec![(Type::BigInt, keys.clone()), (Type::BigInt, integers(0..keys.len() as i128))]
    };
    let long = fixture.table(keys(&[(1, 4096), (2, 1), (4, 8300), (6, 2), (8, 4000)]));
    let short = fixture.table(keys(&[(0, 1), (4, 2), (5, 1), (6, 1), (9, 1)]));
    for (left, right) in [(&long, &short), (&short, &long)] {
        let twice = |side| call(Function::Add, [at(side, 0), at(side, 0)]);
        for kind in [JoinKind::Left, JoinKind::Full, JoinKind::Anti] {
            let join =
                fixture.join(kind, left, right, vec![compare(twice(left), Comparison::Equal, twice(right))]);
            let plan = fixture.merge_join(&join, join.merge_keys());
            fixture.check_with_order(&plan);
        }
    }
}

#[test]
fn many_distinct_keys_at_any_spacing() {
    for spacing in [1, 40, 1 << 40] {
        let mut fixture = Fixture::default();
        let multiples = |step: i128| vec![(Type::BigInt, integers((0..40_000).map(|n| n * step * spacing)))];
        let (twos, threes) = (fixture.table(multiples(2)), fixture.table(multiples(3)));
        let join = fixture.join(
            JoinKind::Semi,
            &twos,
            &threes,
            vec![compare(at(&twos, 0), Comparison::Equal, at(&threes, 0))],
        );
        let plan = fixture.node(join);
        assert_eq!(
            fixture.run(&plan, AMPLE).unwrap().concat(),
            integers((0..13_334).map(|n| n * 6 * spacing))
        );
    }
}

/// `(a, b, …) IN (…)` over the first `width` columns.
fn row_in(fixture: &mut Fixture, left: &Plan, right: &Plan, width: usize, on: Vec<Expr>) -> [Plan; 2] {
    let equal = |position| compare(at(left, position), Comparison::Equal, at(right, position));
    let test = Some(Expr::and((0..width).map(equal).collect()));
    let column = fixture.column(Type::Boolean);
    let join = fixture.join(JoinKind::Mark { column, test }, left, right, on);
    [Side::Left, Side::Right].map(|build| fixture.node(Join { build, ..join.clone() }))
}

#[test]
fn rows_of_several_values_in_a_subquery() {
    for seed in 0..60 {
        let (mut random, mut fixture) = (Random(seed << 32), Fixture::default());
        let [left, right] =
            [20, 1 + seed as usize % 6].map(|rows| fixture.small_numbers(&mut random, rows, &[3; 5]));
        for comparison in [None, Some(Comparison::NotDistinct), Some(Comparison::Less)] {
            let on = comparison.map(|comparison| compare(at(&left, 4), comparison, at(&right, 4)));
            for plan in row_in(&mut fixture, &left, &right, 2 + seed as usize % 3, on.into_iter().collect()) {
                fixture.check(&plan).unwrap();
            }
        }
    }
}

#[test]
fn in_with_nulls_never_compares_all_pairs() {
    let (mut random, mut fixture) = (Random(3), Fixture::default());
    let mut table = || {
        let mut value = |_| {
            if random.below(20) == 0 { Value::Null } else { Value::Integer(random.below(1 << 20) as i128) }
        };
        let columns = (0..3).map(|_| (Type::BigInt, (0..30_000).map(&mut value).collect())).collect();
        fixture.table(columns)
    };
    let (left, right) = (table(), table());
    let correlated = compare(at(&left, 2), Comparison::NotDistinct, at(&right, 2));
    for (width, on) in [(1, vec![]), (2, vec![]), (3, vec![]), (2, vec![correlated])] {
        for plan in row_in(&mut fixture, &left, &right, width, on) {
            assert_eq!(fixture.run(&plan, Budget { rows: 200_000, ..AMPLE }).unwrap().len(), 30_000);
        }
    }
}

#[test]
fn an_earlier_condition_shields_a_key() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(4), fixture.numbers(7));
    let quotient = call(Function::Divide, [integer(6), at(&left, 0)]);
    let on = vec![
        compare(at(&left, 0), Comparison::NotEqual, integer(0)),
        compare(quotient, Comparison::Equal, at(&right, 0)),
    ];
    let join = fixture.join(JoinKind::Inner, &left, &right, on);
    let plan = fixture.node(join);
    assert_eq!(fixture.check(&plan).unwrap().len(), 3);
}

#[test]
fn a_second_match_of_a_single_join_is_an_error() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(1), fixture.numbers(2));
    let join = fixture.join(JoinKind::Single, &left, &right, Vec::new());
    let plan = fixture.node(join);
    assert!(fixture.run(&plan, AMPLE).unwrap_err().message.contains("more than one row"));
}

#[test]
fn a_product_under_a_filter_really_makes_its_pairs() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(300), fixture.numbers(200));
    let product = fixture.join(JoinKind::Inner, &left, &right, Vec::new());
    let product = fixture.node(product);
    let filter = fixture.filter(&product, vec![compare(at(&left, 0), Comparison::Equal, at(&right, 0))]);
    let root = fixture.output(&filter, Vec::new());
    let mut execution = fixture.start(&root, AMPLE);
    finish(&mut execution).unwrap();
    assert_eq!(
        [&left, &product, &filter].map(|node| counts(&execution, node)),
        [(300, 1), (60_000, 1), (200, 1)]
    );
    assert_eq!(execution.rows_handled(), 300 + 200 + 60_000 + 200 + 200);
}
