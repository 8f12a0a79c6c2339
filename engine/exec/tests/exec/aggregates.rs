//! Grouping, aggregate calls and UNION.

use planlab_plan::AggregateFunction::{self, Avg, AvgInterval, Count, Max, Min, Sum, SumInterval};
use planlab_plan::{
    AggregateCall, Comparison, Expr, Function, GroupingMask, GroupingSets, OrderedExpr, Plan, Type, Union,
    UnionInput, Value,
};

use crate::fixture::{AMPLE, Fixture, at, call, compare, integer};
use crate::samples::{Random, TYPES, integers};

/// They take no numbers, and overflow on the extreme intervals of the samples.
const ADD_INTERVALS: [AggregateFunction; 2] = [SumInterval, AvgInterval];

fn calls(argument: &Expr, distinct: bool) -> Vec<AggregateCall> {
    let call = |function| AggregateCall::new(function, vec![argument.clone()], distinct).ok();
    [Max, Min, Avg, Sum, Count]
        .into_iter()
        .filter_map(call)
        .filter(|call| !ADD_INTERVALS.contains(&call.function))
        .chain([AggregateCall::count_rows()])
        .collect()
}

/// Each function of two columns `a` and `b`, plain, DISTINCT, filtered and ordered.
pub fn every_call(a: &Expr, b: &Expr) -> Vec<AggregateCall> {
    let positive = compare(b.clone(), Comparison::Greater, integer(0));
    let third = Expr::literal(Value::Double(0.3), Type::Double);
    let shapes =
        [vec![a.clone()], vec![a.clone(), b.clone()], vec![a.clone(), third], vec![positive.clone()]];
    let key =
        |expr: &Expr, descending| OrderedExpr { expr: expr.clone(), descending, nulls_first: descending };
    let mut calls = vec![AggregateCall { filter: Some(positive.clone()), ..AggregateCall::count_rows() }];
    for function in AggregateFunction::ALL.into_iter().filter(|function| !ADD_INTERVALS.contains(function)) {
        let typed = |args: &Vec<Expr>| AggregateCall::new(function, args.clone(), false).ok();
        let plain =
            shapes.iter().find_map(typed).unwrap_or_else(|| panic!("{function:?} takes none of them"));
        let by_value = plain.args.iter().map(|arg| key(arg, true)).collect();
        calls.extend([
            AggregateCall { filter: Some(positive.clone()), ..plain.clone() },
            AggregateCall { distinct: true, order: by_value, ..plain.clone() },
            AggregateCall { order: vec![key(b, true), key(a, false)], ..plain.clone() },
            plain,
        ]);
    }
    calls
}

#[test]
fn every_function_with_distinct_filter_and_order() {
    for (seed, rows) in [0, 1, 7, 30, 30, 9000].into_iter().enumerate() {
        let mut fixture = Fixture::default();
        let table = fixture.small_numbers(&mut Random((seed as u64) << 32), rows, &[3, 3, 1 + rows * 2 / 3]);
        for keys in [Vec::new(), vec![at(&table, 2)]] {
            let plan = fixture.aggregate(&table, keys, every_call(&at(&table, 0), &at(&table, 1)));
            fixture.check_roughly(&plan).unwrap();
        }
    }
}

#[test]
fn a_filter_shields_the_arguments() {
    let mut fixture = Fixture::default();
    let table = fixture.numbers(4);
    let quotient = call(Function::Divide, [integer(6), at(&table, 0)]);
    let filter = Some(compare(at(&table, 0), Comparison::NotEqual, integer(0)));
    let shielded = AggregateCall { filter, ..AggregateCall::new(Sum, vec![quotient], false).unwrap() };
    let plan = fixture.aggregate(&table, Vec::new(), vec![shielded]);
    assert_eq!(fixture.check(&plan).unwrap(), [integers([11])]);
}

#[test]
fn grouping_sets_that_repeat_overlap_or_are_empty() {
    for rows in [0, 1, 40, 9000] {
        let mut fixture = Fixture::default();
        let table = fixture.small_numbers(&mut Random(7), rows, &[3, 2, 5000]);
        let keys = fixture.named((0..3).map(|position| at(&table, position)).collect());
        let columns = |picked: &[usize]| picked.iter().map(|&at| keys[at].column.clone()).collect();
        let sets = [&[2, 0, 1][..], &[1], &[], &[0, 1], &[1], &[]].map(columns).into();
        let masks = vec![GroupingMask { column: fixture.column(Type::BigInt), keys: columns(&[2, 0]) }];
        let calls = [calls(&at(&table, 0), false), calls(&at(&table, 2), true)].concat();
        let calls = calls.into_iter().map(|call| (fixture.column(call.ty), call)).collect();
        let plan = fixture.node(GroupingSets { input: table, keys, sets, calls, masks });
        assert!(fixture.check(&plan).unwrap().len() >= 2);
    }
}

fn sum(fixture: &mut Fixture, ty: Type, values: Vec<Value>) -> planlab_plan::Result<Value> {
    let table = fixture.table(vec![(ty, values)]);
    let plan =
        fixture.aggregate(&table, Vec::new(), vec![AggregateCall::new(Sum, vec![at(&table, 0)], false)?]);
    Ok(fixture.run(&plan, AMPLE)?[0][0].clone())
}

#[test]
fn every_call_on_every_type_by_keys_of_every_type() {
    for (seed, ty) in TYPES.iter().cycle().take(60 * TYPES.len()).enumerate() {
        let (mut random, mut fixture) = (Random((seed as u64) << 32), Fixture::default());
        let rows = random.pick(&[0, 1, 20]);
        let types = [*ty, random.pick(&TYPES), random.pick(&TYPES), random.pick(&TYPES)];
        let mut columns: Vec<_> = types.map(|ty| (ty, random.column(ty, rows))).into();
        // Whether a sum that passes through its type's limit overflows depends on the order of its terms.
        let huge = |value: &&mut Value| value.as_f64().is_some_and(|x| x.is_finite() && x.abs() > 1e30);
        columns[0].1.iter_mut().filter(huge).for_each(|value| *value = Value::Null);
        let table = fixture.table(columns);
        let keys: Vec<Expr> = (1..=random.below(4)).map(|position| at(&table, position)).collect();
        for calls in [calls(&at(&table, 0), false), calls(&at(&table, 0), true), Vec::new()] {
            let plan = fixture.aggregate(&table, keys.clone(), calls);
            fixture.check(&plan).unwrap();
        }
    }
}

#[test]
fn keys_whose_range_keeps_growing() {
    let spreads: [fn(i128) -> i128; 3] =
        [|n| n / 3, |n| -n / 2, |n| if n < 40_000 { n % 50 } else { n * n * n }];
    for spread in spreads {
        let mut fixture = Fixture::default();
        let rows = 0..70_000;
        let names =
            rows.clone().map(|n| if n % 11 == 0 { Value::Null } else { Value::text((n / 9000).to_string()) });
        let table =
            fixture.table(vec![(Type::BigInt, integers(rows.map(spread))), (Type::Text, names.collect())]);
        for keys in [vec![at(&table, 0)], vec![at(&table, 1), at(&table, 0)]] {
            let plan = fixture.aggregate(&table, keys, calls(&at(&table, 1), false));
            fixture.check(&plan).unwrap();
        }
    }
}

#[test]
fn sums_widen_and_then_overflow() {
    let mut fixture = Fixture::default();
    let large = i128::from(i64::MAX) / 5000;
    assert_eq!(
        sum(&mut fixture, Type::BigInt, integers(vec![large; 20_000])),
        Ok(Value::Integer(large * 20_000))
    );
    let nines = Value::Decimal { units: 10_i128.pow(38) - 1, scale: 0 };
    let too_large = [
        (Type::HugeInt, integers([i128::MAX, 1])),
        (Type::Decimal { precision: 38, scale: 0 }, vec![nines, Value::Decimal { units: 1, scale: 0 }]),
        (Type::Double, vec![Value::Double(1e308); 2]),
    ];
    for (ty, values) in too_large {
        assert!(sum(&mut fixture, ty, values).unwrap_err().message.starts_with("overflow"), "{ty}");
    }
}

#[test]
fn a_float_sum_keeps_small_terms() {
    let values = [1e16, 1.0, 1.0, -1e16].map(Value::Double).into();
    assert_eq!(sum(&mut Fixture::default(), Type::Double, values), Ok(Value::Double(2.0)));
}

#[test]
fn unions_with_and_without_repeats() {
    for (seed, ty) in TYPES.iter().enumerate() {
        let (mut random, mut fixture) = (Random(seed as u64), Fixture::default());
        let tables: [Plan; 3] = [9, 0, 9].map(|rows| fixture.table(vec![(*ty, random.column(*ty, rows))]));
        for (all, width) in [(true, 2), (false, 2), (false, 0)] {
            let branch =
                |input: Plan| UnionInput { columns: vec![input.props().columns[0].clone(); width], input };
            let columns = (0..width).map(|_| fixture.column(*ty)).collect();
            let plan = fixture.node(Union { inputs: tables.clone().map(branch).into(), columns, all });
            fixture.check(&plan).unwrap();
        }
    }
}
