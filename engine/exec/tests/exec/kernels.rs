//! Expressions give the reference evaluator's values, and fail exactly when it does.

use planlab_plan::{Comparison, Expr, Function, Plan, Span, Type, Value};

use crate::fixture::{AMPLE, Fixture, at, call, compare, integer};
use crate::samples::{Random, TYPES, edge_values, integers};

const COMPARISONS: [Comparison; 8] = [
    Comparison::Equal,
    Comparison::NotEqual,
    Comparison::Less,
    Comparison::LessOrEqual,
    Comparison::Greater,
    Comparison::GreaterOrEqual,
    Comparison::Distinct,
    Comparison::NotDistinct,
];
const ARITHMETIC: [Function; 5] =
    [Function::Add, Function::Subtract, Function::Multiply, Function::Divide, Function::Remainder];

fn text(text: &str) -> Expr {
    Expr::literal(Value::text(text), Type::Text)
}

/// Checks whatever `build` makes of a column of each type, of a second column, and of constants.
fn check_all(
    types: &[Type],
    seed: u64,
    build: impl Fn(&mut Random, &[Expr]) -> Vec<planlab_plan::Result<Expr>>,
) {
    let mut random = Random(seed << 32);
    let mut fixture = Fixture::default();
    let rows = random.pick(&[1, 3, 12]);
    let table = fixture.table(types.iter().map(|ty| (*ty, random.column(*ty, rows))).collect());
    let operand = |(position, ty): (usize, &Type)| match random.below(3) {
        0 => Expr::literal(random.pick(&edge_values(*ty)), *ty),
        _ => at(&table, position),
    };
    let operands: Vec<Expr> = types.iter().enumerate().map(operand).collect();
    for expr in build(&mut random, &operands).into_iter().flatten() {
        check(&mut fixture, &table, expr);
    }
}

fn check(fixture: &mut Fixture, table: &Plan, expr: Expr) {
    let inputs = (0..table.props().columns.len()).map(|position| at(table, position));
    let plan = fixture.project(table, inputs.chain([expr]).collect());
    fixture.check(&plan);
}

#[test]
fn arithmetic_on_every_pair_of_types() {
    for (a, b, seed) in
        TYPES.iter().flat_map(|a| TYPES.iter().flat_map(move |b| (0..25).map(move |n| (*a, *b, n))))
    {
        check_all(&[a, b], seed, |_, args| {
            ARITHMETIC.map(|function| Expr::call(function, args.to_vec())).into()
        });
    }
}

#[test]
fn casts_and_functions_of_one_value() {
    let parts = ["year", "month", "day", "dow", "hour", "epoch"];
    for (ty, seed) in TYPES.iter().flat_map(|ty| (0..40).map(move |seed| (*ty, seed))) {
        check_all(&[ty], seed, |random, args| {
            let value = || args[0].clone();
            let calls = [Function::Negate, Function::Length, Function::Upper, Function::Lower]
                .map(|f| Expr::call(f, vec![value()]));
            let extract = Expr::call(Function::Extract, vec![text(random.pick(&parts)), value()]);
            let tests = [Ok(Expr::null_test(value())), Ok(Expr::not_null_test(value())), extract];
            TYPES.iter().map(|to| Expr::cast(value(), *to)).chain(calls).chain(tests).collect()
        });
    }
}

#[test]
fn comparisons_and_lists_of_every_type() {
    for (ty, seed) in TYPES.iter().flat_map(|ty| (0..60).map(move |seed| (*ty, seed))) {
        check_all(&[ty; 3], seed, |random, args| {
            let [a, b, c] = [0, 1, 2].map(|position| args[position].clone());
            let constants = random.column(ty, 4).into_iter().map(|value| Expr::literal(value, ty)).collect();
            let others = [
                Expr::between(a.clone(), b.clone(), c.clone()),
                Expr::in_list(a.clone(), constants),
                Expr::in_list(a.clone(), vec![b.clone(), c.clone()]),
                Expr::coalesce(args.to_vec()),
                Expr::call(Function::Append, args[..2].to_vec()),
                Expr::call(Function::Concat, args.to_vec()),
                Expr::case(vec![(Expr::comparison(Comparison::Less, a.clone(), b.clone()), c)], b.clone()),
            ];
            COMPARISONS.iter().map(|test| Expr::compare(*test, a.clone(), b.clone())).chain(others).collect()
        });
    }
}

fn condition(random: &mut Random, numbers: &[Expr], depth: usize) -> Expr {
    let terms = |random: &mut Random| (0..3).map(|_| condition(random, numbers, depth - 1)).collect();
    match if depth == 0 { 3 } else { random.below(4) } {
        0 => Expr::and(terms(random)),
        1 => Expr::or(terms(random)),
        2 => Expr::negation(condition(random, numbers, depth - 1)),
        _ => compare(number(random, numbers, depth), random.pick(&COMPARISONS), random.pick(numbers)),
    }
}

fn number(random: &mut Random, numbers: &[Expr], depth: usize) -> Expr {
    let inner = |random: &mut Random| number(random, numbers, depth - 1);
    match if depth == 0 { 3 + random.below(5) } else { random.below(5) } {
        0 => Expr::coalesce(vec![inner(random), inner(random), inner(random)]).unwrap(),
        1 | 2 => {
            let branches = (0..2).map(|_| (condition(random, numbers, depth - 1), inner(random))).collect();
            Expr::case(branches, inner(random)).unwrap()
        }
        3 => call(Function::Divide, [integer(6), random.pick(numbers)]),
        _ => random.pick(numbers),
    }
}

#[test]
fn only_rows_that_reach_a_division_can_fail_in_it() {
    let values = [integers(0..4), vec![Value::Null]].concat();
    let mut failures = 0;
    for seed in 0..1500 {
        let (mut random, mut fixture) = (Random(seed << 32), Fixture::default());
        let table = fixture
            .table((0..3).map(|_| (Type::BigInt, (0..5).map(|_| random.pick(&values)).collect())).collect());
        let numbers = [at(&table, 0), at(&table, 1), at(&table, 2), integer(2)];
        check(&mut fixture, &table, number(&mut random, &numbers, 3));
        check(&mut fixture, &table, condition(&mut random, &numbers, 2));
        let filter =
            fixture.filter(&table, (0..4).map(|depth| condition(&mut random, &numbers, depth % 2)).collect());
        failures += usize::from(fixture.check(&filter).is_none());
    }
    assert!((100..1400).contains(&failures), "{failures}");
}

#[test]
fn patterns_and_substrings() {
    let pieces = ["%", "%", "_", "a", "b", "ab", "A", "é", "本", "!", "h"];
    for seed in 0..1500 {
        let (mut random, mut fixture) = (Random(seed << 32), Fixture::default());
        let pattern: String = (0..random.below(5)).map(|_| random.pick(&pieces)).collect();
        let texts = edge_values(Type::Text);
        let patterns = vec![Value::text(&pattern); texts.len()];
        let table = fixture.table(vec![(Type::Text, texts), (Type::Text, patterns)]);
        check(&mut fixture, &table, call(Function::Like, [at(&table, 0), at(&table, 1)]));
        let like = [at(&table, 0), text(&pattern), text("!")];
        let function = random.pick(&[Function::Like, Function::ILike]);
        check(&mut fixture, &table, call(function, &like[..2 + random.below(2)]));
        let substring =
            [at(&table, 0), integer(random.below(8) as i128 - 2), integer(random.below(6) as i128 - 1)];
        check(&mut fixture, &table, call(Function::Substring, &substring[..2 + random.below(2)]));
    }
}

#[test]
fn a_list_of_ten_thousand_sparse_items() {
    let mut fixture = Fixture::default();
    let table = fixture.numbers(50_000);
    let list = Expr::in_list(at(&table, 0), (0..10_000).map(|item| integer(item * 100)).collect()).unwrap();
    let plan = fixture.filter(&table, vec![list]);
    assert_eq!(fixture.run(&plan, AMPLE).unwrap().concat(), integers((0..500).map(|item| item * 100)));
}

#[test]
fn an_error_points_at_its_expression() {
    let mut fixture = Fixture::default();
    let table = fixture.numbers(3);
    let span = Span { start: 7, end: 12 };
    let quotient = call(Function::Divide, [integer(1), at(&table, 0)]).at(span);
    let plan = fixture
        .project(&table, vec![call(Function::Add, [quotient, integer(1)]).at(Span { start: 7, end: 16 })]);
    let error = fixture.run(&plan, AMPLE).unwrap_err();
    assert_eq!((error.message.as_str(), error.span), ("division by zero", Some(span)));
}
