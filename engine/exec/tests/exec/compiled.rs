//! Generated code. `Fixture::check` holds it to the interpreter in every test. These are the cases that only it has.

use planlab_exec::JoinFilters;
use planlab_plan::{
    AggregateCall, AggregateFunction, Comparison, Expr, Function, Join, JoinKind, Plan, Side, Type, Value,
};
use planlab_protocol::{CodeLine, ExecMode, PipelineRun};

use crate::fixture::{AMPLE, Fixture, Row, at, call, compare, finish, integer, tactics};
use crate::samples::{CENTS, Random, TYPES, edge_values, integers};

/// Several morsels, the last of which ends within a block of the mask.
const MANY: i128 = 70_003;

/// Holds a compiled run to an interpreted one, counts and order included, and gives its pipelines.
#[track_caller]
pub fn agree(fixture: &mut Fixture, plan: &Plan) -> Vec<PipelineRun> {
    let root = fixture.output(plan, Vec::new());
    let [interpreted, compiled] = [ExecMode::Interpreted, ExecMode::Compiled].map(|mode| {
        let mut execution = fixture.start_with(&root, AMPLE, tactics(mode, JoinFilters::Off));
        (finish(&mut execution), execution)
    });
    let spelled = |outcome: &planlab_plan::Result<Vec<Row>>| format!("{outcome:?}");
    assert_eq!(spelled(&compiled.0), spelled(&interpreted.0), "{plan}");
    let counts = |execution: &planlab_exec::Execution| {
        execution
            .node_rows()
            .iter()
            .map(|node| (node.node, (!node.is_partial).then_some(node.rows)))
            .collect::<Vec<_>>()
    };
    if compiled.0.is_ok() {
        assert_eq!(counts(&compiled.1), counts(&interpreted.1), "{plan}");
    }
    assert!(interpreted.1.pipelines().iter().all(|pipeline| pipeline.routines.is_empty()));
    let pipelines = compiled.1.pipelines();
    // The text that is shown assembles to a module that the cache has, which finds it by its very bytes.
    for routine in pipelines.iter().flat_map(|pipeline| &pipeline.routines) {
        let assembled = wat::parse_str(text_of(&routine.wasm_text)).unwrap();
        assert!(planlab_runtime::load(&assembled[..routine.wasm_bytes as usize]).unwrap().1, "{plan}");
    }
    pipelines
}

fn all_compiled(pipeline: &PipelineRun) -> bool {
    pipeline.compiled_rows == pipeline.source_rows && pipeline.remarks.is_empty()
}

fn modulo(value: Expr, divisor: i128) -> Expr {
    call(Function::Remainder, [value, integer(divisor)])
}

fn aggregate(function: AggregateFunction, value: Expr) -> AggregateCall {
    AggregateCall::new(function, vec![value], false).unwrap()
}

fn listing(pipeline: &PipelineRun) -> String {
    pipeline.routines.iter().map(|routine| text_of(&routine.listing)).collect()
}

fn text_of(lines: &[CodeLine]) -> String {
    lines.iter().map(|line| format!("{}\n", line.text)).collect()
}

#[test]
fn tame_values_of_every_plain_type_are_never_handed_back() {
    let mut compiled = 0;
    for ty in TYPES.into_iter().filter(|ty| ty.is_numeric()) {
        let mut fixture = Fixture::default();
        let column = |numbers: [i128; 3]| {
            (
                ty,
                integers(numbers).iter().chain([&Value::Null]).map(|value| value.cast(ty).unwrap()).collect(),
            )
        };
        let table = fixture.table(vec![column([7, -9, 0]), column([2, 4, -3])]);
        let [a, b] = [at(&table, 0), at(&table, 1)];
        let binary = [Function::Add, Function::Subtract, Function::Multiply, Function::Divide];
        let mut exprs: Vec<Expr> = binary.map(|function| call(function, [a.clone(), b.clone()])).into();
        exprs.extend([Function::Negate, Function::Abs].map(|function| call(function, [a.clone()])));
        exprs.extend(
            [Type::Integer, Type::Double, Type::Boolean].map(|to| Expr::cast(a.clone(), to).unwrap()),
        );
        exprs.push(Expr::case(vec![(compare(a.clone(), Comparison::Less, b.clone()), a)], b).unwrap());
        let plan = fixture.project(&table, exprs);
        let pipeline = &agree(&mut fixture, &plan)[0];
        assert!(all_compiled(pipeline) && !listing(pipeline).contains("interpreter"), "{ty}: {pipeline:?}");
        compiled += 1;
    }
    assert_eq!(compiled, 9);
}

#[test]
fn every_day_of_eight_centuries_and_the_ends_of_time_come_apart() {
    let mut fixture = Fixture::default();
    let days = (-150_000..150_000).step_by(3).chain([-89_999_999, -719_529, -719_528, 89_999_999]);
    let table = fixture.table(vec![(Type::Date, days.map(Value::Date).collect())]);
    let part = |name| call(Function::Extract, [Expr::literal(Value::text(name), Type::Text), at(&table, 0)]);
    let plan = fixture.project(&table, ["year", "quarter", "month", "day"].map(part).into());
    let pipeline = &agree(&mut fixture, &plan)[0];
    assert!(all_compiled(pipeline) && listing(pipeline).contains("day_of_era"));
}

#[test]
fn checks_are_there_only_where_the_ranges_allow_an_overflow() {
    let mut fixture = Fixture::default();
    let table =
        fixture.table(vec![(Type::BigInt, integers([1, 200])), (Type::BigInt, integers([1, 1 << 61]))]);
    for (position, is_checked) in [(0, false), (1, true)] {
        let plan =
            fixture.project(&table, vec![call(Function::Multiply, [at(&table, position), integer(3)])]);
        let code = listing(&agree(&mut fixture, &plan)[0]);
        assert_eq!(code.contains("hand_back"), is_checked, "{code}");
        assert!(!code.contains("is_null"), "{code}");
    }
}

#[test]
fn later_morsels_may_be_wider_have_nulls_or_pass_64_bits() {
    let mut fixture = Fixture::default();
    let value = |row: i128| match row / 32_768 {
        0 => Value::Integer(row % 7),
        1 if row % 5 == 0 => Value::Null,
        1 => Value::Integer(-row),
        2 => Value::Integer(row << 24),
        3 if row % 32_768 == 5000 => Value::Integer(1 << 100),
        _ => Value::Integer(3),
    };
    let table = fixture.table(vec![(Type::HugeInt, (0..5 * 32_768).map(value).collect())]);
    let plan = fixture.filter(&table, vec![compare(at(&table, 0), Comparison::NotEqual, integer(2))]);
    let plan = fixture.aggregate(&plan, Vec::new(), vec![aggregate(AggregateFunction::Sum, at(&table, 0))]);
    let pipeline = &agree(&mut fixture, &plan)[0];
    assert!(pipeline.routines.len() >= 3);
    assert!((4 * 32_768..5 * 32_768).contains(&pipeline.compiled_rows), "{}", pipeline.compiled_rows);
}

#[test]
fn simd_tests_see_every_row_and_no_null() {
    for rows in [1, 15, 63, 64, 65, 4097, MANY as usize] {
        let mut fixture = Fixture::default();
        let table = fixture.small_numbers(&mut Random(rows as u64), rows, &[9, 9]);
        let [a, b] = [at(&table, 0), at(&table, 1)];
        let between = Expr::between(a.clone(), integer(1), b.clone()).unwrap();
        let listed = Expr::in_list(b.clone(), [2, 3, 5, 8].map(integer).into()).unwrap();
        let either = Expr::or(vec![
            compare(a, Comparison::Less, integer(4)),
            compare(b, Comparison::Greater, integer(6)),
        ]);
        for (conditions, is_simd) in [(vec![between, listed], true), (vec![either], false)] {
            let plan = fixture.filter(&table, conditions);
            let pipeline = &agree(&mut fixture, &plan)[0];
            assert!(all_compiled(pipeline) && (rows < 63 || listing(pipeline).contains("simd") == is_simd));
        }
    }
}

#[test]
fn groups_are_merged_across_morsels_however_many_there_are() {
    let mut fixture = Fixture::default();
    let text =
        |row: i128| if row % 11 == 0 { Value::Null } else { Value::text(format!("k{}", row * row % 13)) };
    let cents = |row: i128| {
        if row % 3 == 0 { Value::Null } else { Value::Decimal { units: row * 7 % 1000 - 500, scale: 2 } }
    };
    let table = fixture.table(vec![
        (Type::BigInt, integers(0..MANY)),
        (Type::Text, (0..MANY).map(text).collect()),
        (CENTS, (0..MANY).map(cents).collect()),
        (Type::Double, (0..MANY).map(|row| Value::Double((row % 9) as f64 / 4.0)).collect()),
    ]);
    let [id, name, price, ratio] = [0, 1, 2, 3].map(|position| at(&table, position));
    let mut calls = vec![AggregateCall::count_rows(), aggregate(AggregateFunction::Count, name.clone())];
    for function in
        [AggregateFunction::Sum, AggregateFunction::Avg, AggregateFunction::Min, AggregateFunction::Max]
    {
        calls.extend([&price, &ratio].map(|value| aggregate(function, value.clone())));
    }
    let is_odd = compare(modulo(id.clone(), 2), Comparison::Equal, integer(1));
    calls.push(AggregateCall { filter: Some(is_odd), ..aggregate(AggregateFunction::Max, id.clone()) });
    let spread = call(Function::Multiply, [id.clone(), integer(1 << 44)]);
    for keys in
        [vec![], vec![name.clone()], vec![modulo(id.clone(), 3), ratio], vec![id], vec![spread, name, price]]
    {
        let plan = fixture.aggregate(&table, keys, calls.clone());
        assert!(all_compiled(&agree(&mut fixture, &plan)[0]), "{plan}");
    }
}

#[test]
fn joins_that_multiply_rows_make_room_or_shrink_their_morsels() {
    for (streamed, held) in [(MANY, 60), (9000, 240), (40, 3000)] {
        let mut fixture = Fixture::default();
        let (left, right) = (fixture.numbers(streamed), fixture.numbers(held));
        let on = vec![
            compare(modulo(at(&left, 0), 5), Comparison::Equal, modulo(at(&right, 0), 4)),
            compare(modulo(at(&left, 0), 7), Comparison::Less, at(&right, 0)),
        ];
        for kind in [JoinKind::Inner, JoinKind::Full, JoinKind::Anti] {
            let join = fixture.join(kind, &left, &right, on.clone());
            let join = fixture.node(join);
            let sums = join
                .props()
                .columns
                .iter()
                .map(|column| aggregate(AggregateFunction::Sum, Expr::column(column)));
            // The generator lacks DISTINCT, so the rows themselves come out.
            let distinct =
                AggregateCall { distinct: true, ..aggregate(AggregateFunction::Count, at(&join, 0)) };
            let plan = fixture.aggregate(&join, Vec::new(), sums.chain([distinct]).collect());
            assert!(
                agree(&mut fixture, &plan)
                    .iter()
                    .all(|pipeline| pipeline.compiled_rows == pipeline.source_rows),
                "{plan}"
            );
        }
    }
}

#[test]
fn keys_of_every_type_are_built_and_probed_by_generated_code() {
    for (ty, comparison) in
        TYPES.into_iter().flat_map(|ty| [(ty, Comparison::Equal), (ty, Comparison::NotDistinct)])
    {
        let mut built = 0;
        for seed in 0..12 {
            let (mut fixture, mut random) = (Fixture::default(), Random(seed << 32));
            let [left, right] = [(); 2].map(|()| fixture.table(vec![(ty, random.column(ty, 9))]));
            let join = fixture.join(
                JoinKind::Full,
                &left,
                &right,
                vec![compare(at(&left, 0), comparison, at(&right, 0))],
            );
            let plan = fixture.node(join);
            fixture.check(&plan);
            let routines = agree(&mut fixture, &plan).into_iter().flat_map(|pipeline| pipeline.routines);
            built += routines.filter(|routine| routine.title.starts_with("build")).count();
        }
        assert!(built > 0 || edge_values(ty).len() == 1, "{ty}");
    }
}

#[test]
fn a_join_filter_drops_only_rows_that_the_join_would() {
    use JoinKind::{Anti, Inner, Left, Right, Semi};
    for (spacing, kind) in [(1, Inner), (1 << 40, Semi), (1, Right), (1, Left), (1, Anti)] {
        let mut fixture = Fixture::default();
        let key = |row: i128| if row % 50 == 0 { Value::Null } else { Value::Integer(row % 9000 * spacing) };
        let facts = fixture.table(vec![(Type::BigInt, (0..MANY).map(key).collect())]);
        let wanted = fixture.table(vec![(Type::BigInt, (0..9000).step_by(25).map(key).collect())]);
        let grouped = fixture.aggregate(&facts, vec![at(&facts, 0)], vec![AggregateCall::count_rows()]);
        let on = vec![compare(at(&grouped, 0), Comparison::Equal, at(&wanted, 0))];
        let join = fixture.join(kind.clone(), &grouped, &wanted, on);
        let plan = fixture.node(join);
        let (root, expected) = (fixture.output(&plan, Vec::new()), fixture.run(&plan, AMPLE).unwrap());
        for mode in [ExecMode::Interpreted, ExecMode::Compiled] {
            let mut execution = fixture.start_with(&root, AMPLE, tactics(mode, JoinFilters::Always));
            assert_eq!(finish(&mut execution).unwrap(), expected);
            let nodes = execution.node_rows();
            let of = |plan: &Plan| nodes.iter().find(|node| node.node == plan.id().0).unwrap();
            let filters = !kind.keeps_unmatched(Side::Left);
            assert_eq!(of(&facts).sifted > MANY as u64 * 9 / 10, filters, "{plan}");
            assert_eq!(
                (of(&facts).rows, of(&grouped).is_partial, of(&plan).is_partial),
                (MANY as u64, filters, false)
            );
        }
    }
}

#[test]
fn other_constants_hit_the_cache_and_no_text_is_in_the_code() {
    let mut fixture = Fixture::default();
    let table = fixture
        .table(vec![(Type::BigInt, integers(0..3)), (Type::Text, ["a", "b", "c"].map(Value::text).into())]);
    let mut run = |number, text: &str| {
        let text = Expr::literal(Value::text(text), Type::Text);
        let tests = vec![
            compare(at(&table, 0), Comparison::Less, integer(number)),
            compare(at(&table, 1), Comparison::Greater, text),
        ];
        let plan = fixture.filter(&table, tests);
        agree(&mut fixture, &plan).remove(0).routines.remove(0)
    };
    let (first, second) = (run(2, "a"), run(9000, "\") (unreachable) (;"));
    assert_eq!((first.is_cache_hit, second.is_cache_hit), (false, true));
    assert_eq!(text_of(&first.wasm_text), text_of(&second.wasm_text));
    assert_eq!(second.parameters[0], ("p1".to_owned(), "9000".to_owned()));
}

#[test]
fn a_table_that_the_interpreter_left_without_keys_is_not_probed() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(5), fixture.table(vec![(Type::BigInt, vec![Value::Null; 2])]));
    let may_fail = call(Function::Divide, [integer(1), at(&right, 0)]);
    let join =
        fixture.join(JoinKind::Left, &left, &right, vec![compare(at(&left, 0), Comparison::Equal, may_fail)]);
    let plan = fixture.node(join);
    assert_eq!(fixture.check(&plan).unwrap().len(), 5);
}

#[test]
fn more_held_rows_than_a_call_may_pair_are_all_marked() {
    let mut fixture = Fixture::default();
    let (left, right) = (fixture.numbers(1_100_000), fixture.numbers(9000));
    let on = vec![compare(modulo(at(&left, 0), 999), Comparison::Equal, at(&right, 0))];
    let join = Join { build: Side::Left, ..fixture.join(JoinKind::Semi, &left, &right, on) };
    let semi = fixture.node(join);
    let plan = fixture.aggregate(&semi, Vec::new(), vec![AggregateCall::count_rows()]);
    assert!(agree(&mut fixture, &plan).iter().all(all_compiled));
}
