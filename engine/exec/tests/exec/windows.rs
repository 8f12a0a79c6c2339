//! Every window function over every kind of frame.

use planlab_plan::{
    AggregateCall, AggregateFunction, Bound, Exclusion, Expr, Frame, FrameUnit, Function, Interval, JoinKind,
    Plan, Positional, SortKey, Type, Value, Window, WindowCall, WindowFunction,
};

use crate::aggregates::every_call;
use crate::fixture::{AMPLE, Fixture, at, call, integer};
use crate::samples::{CENTS, Random, TYPES};
use crate::subqueries::{dependent, less_than};

const UNITS: [FrameUnit; 3] = [FrameUnit::Rows, FrameUnit::Range, FrameUnit::Groups];
const EXCLUSIONS: [Exclusion; 4] =
    [Exclusion::NoOthers, Exclusion::CurrentRow, Exclusion::Group, Exclusion::Ties];

fn window(
    fixture: &mut Fixture,
    input: &Plan,
    partition: &[usize],
    order: Vec<SortKey>,
    calls: Vec<WindowCall>,
) -> Plan {
    let partition = partition.iter().map(|&at| input.props().columns[at].clone()).collect();
    let calls = calls.into_iter().map(|call| (fixture.column(call.ty()), call)).collect();
    fixture.node(Window { input: input.clone(), partition, order, calls })
}

fn key(input: &Plan, position: usize, random: &mut Random) -> SortKey {
    let (descending, nulls_first) = (random.below(2) == 0, random.below(2) == 0);
    SortKey { column: input.props().columns[position].clone(), descending, nulls_first }
}

fn frame(random: &mut Random, unit: FrameUnit, distances: &[Expr]) -> Frame {
    let mut bound = |unbounded: Bound| match random.below(6) {
        0 => unbounded,
        1 => Bound::CurrentRow,
        2 | 3 => Bound::Preceding(random.pick(distances)),
        _ => Bound::Following(random.pick(distances)),
    };
    let (start, end) = (bound(Bound::UnboundedPreceding), bound(Bound::UnboundedFollowing));
    Frame { unit, start, end, exclude: random.pick(&EXCLUSIONS) }
}

fn aggregate(function: AggregateFunction, argument: Expr, distinct: bool, frame: &Frame) -> WindowCall {
    let function = WindowFunction::Aggregate(AggregateCall::new(function, vec![argument], distinct).unwrap());
    WindowCall { function, frame: frame.clone() }
}

/// `count` is NULL or not negative.
fn every_positional(value: &Expr, count: &Expr, frame: &Frame) -> Vec<WindowCall> {
    let plus = |amount| call(Function::Add, [count.clone(), integer(amount)]);
    let (value, mut calls) = (|| value.clone(), Vec::new());
    for function in Positional::ALL {
        let mut shapes = vec![vec![], vec![value(), plus(1)], vec![value(), plus(-2), value()]];
        shapes.push(vec![if function == Positional::Ntile { plus(1) } else { value() }]);
        for (args, ignore_nulls) in
            shapes.iter().flat_map(|args| [(args, false), (args, function.picks_a_value())])
        {
            let frame = if function.reads_frame() { frame.clone() } else { Frame::DEFAULT };
            let function = WindowFunction::positional(function, args.clone(), ignore_nulls);
            calls.extend(function.ok().map(|function| WindowCall { function, frame }));
        }
    }
    calls
}

/// Which of several equally frequent values is the mode, only an order by the value settles.
fn is_settled(call: &AggregateCall) -> bool {
    call.function != AggregateFunction::Mode || call.distinct
}

#[test]
fn every_function_over_random_frames() {
    let distances = [0, 1, 2, 5, 100].map(integer);
    for seed in 0..300 {
        let (mut random, mut fixture) = (Random(seed << 32), Fixture::default());
        let rows = random.pick(&[0, 1, 8, 16, 16]);
        let table = fixture.small_numbers(&mut random, rows, &[1, 7, 4, 3]);
        let unit = random.pick(&UNITS);
        let frame = if seed % 10 == 0 { Frame::DEFAULT } else { frame(&mut random, unit, &distances) };
        let order = if seed % 20 == 0 { Vec::new() } else { vec![key(&table, 1, &mut random)] };
        let mut aggregates = every_call(&at(&table, 2), &at(&table, 3));
        let mode =
            aggregates.iter().find(|call| call.function == AggregateFunction::Mode && call.distinct).cloned();
        aggregates.retain(is_settled);
        aggregates.extend(mode.map(|mode| AggregateCall { distinct: false, ..mode }));
        let over_frame =
            |call| WindowCall { function: WindowFunction::Aggregate(call), frame: frame.clone() };
        let mut calls: Vec<WindowCall> = aggregates.into_iter().map(over_frame).collect();
        calls.extend(every_positional(&at(&table, 2), &at(&table, 3), &frame));
        let plan = window(&mut fixture, &table, &[0][..random.below(2)], order, calls);
        fixture.check_roughly(&plan).unwrap();
    }
}

#[test]
fn partitions_orders_and_values_of_every_type() {
    for (seed, ty) in TYPES.iter().cycle().take(10 * TYPES.len()).enumerate() {
        let (mut random, mut fixture) = (Random((seed as u64) << 32), Fixture::default());
        let types = [random.pick(&TYPES), random.pick(&TYPES), random.pick(&TYPES), *ty];
        let table = fixture.table(types.map(|ty| (ty, random.column(ty, 14))).into());
        let frame = frame(&mut random, FrameUnit::Groups, &[integer(1)]);
        let mut calls = every_positional(&at(&table, 3), &integer(1), &frame);
        calls.push(aggregate(AggregateFunction::Min, at(&table, 3), false, &frame));
        calls.push(aggregate(AggregateFunction::Count, at(&table, 3), true, &frame));
        let order = vec![key(&table, 1, &mut random), key(&table, 2, &mut random)];
        let plan = window(&mut fixture, &table, &[0], order, calls);
        fixture.check(&plan).unwrap();
    }
}

#[test]
fn range_measures_numbers_dates_and_times() {
    const HOUR: i64 = 3_600_000_000;
    let span = |months, days, micros| {
        Expr::literal(Value::Interval(Interval { months, days, micros }), Type::Interval)
    };
    let spans = vec![span(1, 0, 0), span(0, 1, 0), span(0, 0, 30 * HOUR), span(1, 1, HOUR)];
    let cents = |units| Value::Decimal { units, scale: 2 };
    // From January 29 to March 2 of 2023, where a month ends early.
    let days = [19_386, 19_387, 19_388, 19_415, 19_416, 19_417, 19_418];
    let moments = days
        .iter()
        .flat_map(|&day| [1, 23].map(|hour| Value::Timestamp((24 * i64::from(day) + hour) * HOUR)));
    let doubles = [f64::NEG_INFINITY, -0.5, -0.0, 0.0, 0.25, 1.0, f64::INFINITY, f64::NAN].map(Value::Double);
    let cases = [
        (Type::Date, days.map(Value::Date).to_vec(), spans.clone()),
        (Type::Timestamp, moments.collect(), spans),
        (Type::Double, doubles.to_vec(), vec![Expr::literal(Value::Double(0.75), Type::Double)]),
        (CENTS, [-5, 0, 5, 6, 11].map(cents).to_vec(), vec![Expr::literal(cents(5), CENTS)]),
    ];
    for (seed, (ty, values, distances)) in cases.iter().cycle().take(400).enumerate() {
        let (mut random, mut fixture) = (Random((seed as u64) << 32), Fixture::default());
        let values = [values.as_slice(), &[Value::Null]].concat();
        let table = fixture.table(vec![(*ty, (0..20).map(|_| random.pick(&values)).collect())]);
        let frame = frame(&mut random, FrameUnit::Range, distances);
        let calls = [
            (AggregateFunction::Count, false),
            (AggregateFunction::Count, true),
            (AggregateFunction::Max, false),
        ];
        let calls = calls.map(|(function, distinct)| aggregate(function, at(&table, 0), distinct, &frame));
        let order = vec![key(&table, 0, &mut random)];
        let plan = window(&mut fixture, &table, &[], order, calls.into());
        fixture.check(&plan).unwrap();
    }
}

#[test]
fn partitions_that_cross_batches() {
    let (mut random, mut fixture) = (Random(1), Fixture::default());
    let table = fixture.small_numbers(&mut random, 9000, &[1500, 4, 9]);
    let sliding = Frame { start: Bound::Preceding(integer(1)), ..Frame::DEFAULT };
    let whole = Frame { end: Bound::UnboundedFollowing, ..Frame::DEFAULT };
    let mut calls = every_positional(&at(&table, 2), &at(&table, 1), &sliding);
    for function in [AggregateFunction::Sum, AggregateFunction::Max, AggregateFunction::Median] {
        calls.extend([&sliding, &whole].map(|frame| aggregate(function, at(&table, 2), false, frame)));
    }
    let order = vec![key(&table, 1, &mut random)];
    let plan = window(&mut fixture, &table, &[0], order, calls);
    fixture.check(&plan).unwrap();
}

#[test]
fn a_window_in_a_subquery_reads_the_outer_row() {
    let mut fixture = Fixture::default();
    let top = fixture.numbers(5);
    let input = less_than(&mut fixture, 9, at(&top, 0));
    let mut calls = every_positional(&at(&input, 0), &at(&top, 0), &Frame::DEFAULT);
    calls.push(aggregate(AggregateFunction::Sum, at(&top, 0), false, &Frame::DEFAULT));
    let order = vec![key(&input, 0, &mut Random(0))];
    let right = window(&mut fixture, &input, &[], order, calls);
    let plan = dependent(&mut fixture, JoinKind::Left, &top, &right, None);
    assert_eq!(fixture.check(&plan).unwrap().len(), 11);
}

/// A turn is a fixed amount of work, so the number of turns shows how the work grows.
#[test]
fn wide_frames_take_work_in_proportion_to_the_rows() {
    use AggregateFunction::{Count, Max, Median, Mode, Sum};
    let turns = |rows: i128| {
        let mut fixture = Fixture::default();
        let table = fixture.numbers(rows);
        let (back, ahead) = (Bound::Preceding(integer(rows / 4)), Bound::Following(integer(rows / 4)));
        let frames = [
            Frame::DEFAULT,
            Frame { start: Bound::CurrentRow, end: Bound::UnboundedFollowing, ..Frame::DEFAULT },
            Frame { start: back, end: ahead, exclude: Exclusion::Ties, ..Frame::DEFAULT },
        ];
        let mut calls = Vec::new();
        for (function, distinct) in
            [(Sum, false), (Sum, true), (Count, true), (Max, false), (Median, false), (Mode, false)]
        {
            calls.extend(frames.iter().map(|frame| aggregate(function, at(&table, 0), distinct, frame)));
        }
        let order = vec![key(&table, 0, &mut Random(0))];
        let plan = window(&mut fixture, &table, &[], order, calls);
        let root = fixture.output(&plan, Vec::new());
        let mut execution = fixture.start(&root, AMPLE);
        std::iter::repeat_with(|| execution.advance().unwrap()).take_while(Option::is_none).count()
    };
    let (small, large) = (turns(2000), turns(8000));
    assert!(small > 4 && large < 6 * small, "{small} and {large} turns");
}
