//! Aggregates at their edges, and what is declared of them.

use planlab_plan::{AggregateCall, AggregateFunction, Expr, Ids, OrderedExpr, Type, Value};

use super::check;

const ROWS: &str =
    "FROM (VALUES (1, NULL, 'a'), (2, 1, 'b'), (3, 2, NULL), (4, 2, 'd'), (5, 9, 'e')) AS t(id, x, s)";

#[test]
fn statistics() {
    check(
        ROWS,
        r"
        var_samp(x), var_pop(x), stddev_pop(DISTINCT x) => 13.6666667|10.25|3.55902608
        var_samp(x + 1e12) BETWEEN 13.666 AND 13.667 => true
        stddev(x) FILTER (WHERE id = 2), stddev_pop(x) FILTER (WHERE id = 2) => NULL|0
        skewness(DISTINCT x), kurtosis(x) FILTER (WHERE id < 5) => 1.63005916|NULL
        corr(x, 1), regr_slope(x, 1), regr_r2(1, x), regr_count(x, id), regr_slope(x, id) => NULL|NULL|1|4|2.4
        regr_count(x, id) FILTER (WHERE FALSE), count_if(x > 1), product(x) => 0|3|36
        stddev(s) => !needs a number",
    );
}

#[test]
fn ordered_values() {
    check(
        ROWS,
        r"
        median(x), median(s), median(id * 1.1), quantile_disc(x, 1), quantile_cont(id, -0.25) => 2|b|3.3|9|4
        percentile_disc(0) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY s DESC) => 9|d
        percentile_cont(0.125) WITHIN GROUP (ORDER BY id * 1.1), mode() WITHIN GROUP (ORDER BY s DESC) => 1.65|e
        quantile_cont(x, 2) => !from -1 to 1
        first(x ORDER BY id), any_value(x ORDER BY id), arg_max(s, -x), arg_min(s, x) => NULL|1|b|b
        string_agg(s, NULL ORDER BY id DESC), string_agg(x ORDER BY x), bit_xor(x), every(x > 0) => edba|1,2,2,9|8|true
        string_agg(s, s) => !must be a constant
        avg(id * INTERVAL '1 month' / 2) => 1 month 15 days",
    );
}

/// A call of each function on columns, and rows for it with a repeat and a NULL.
fn call_and_rows(function: AggregateFunction) -> (AggregateCall, Vec<Vec<Value>>) {
    let mut ids = Ids::new();
    let kinds = [
        (Type::Integer, ["7", "2", "9", "2", "14"]),
        (Type::Boolean, ["t", "f", "t", "f", "t"]),
        (Type::Interval, ["1 day", "2 days", "1 month", "2 days", "3 hours"]),
    ];
    let calls = kinds.into_iter().flat_map(|(ty, texts)| {
        let column = Expr::column(&ids.column("x", "x", ty));
        let half = Expr::literal(Value::Double(0.5), Type::Double);
        let lists = [vec![column.clone()], vec![column.clone(), column.clone()], vec![column, half]];
        lists.map(|args| (AggregateCall::new(function, args, false), ty, texts))
    });
    let (call, ty, texts) = { calls }.find_map(|(call, ty, texts)| Some((call.ok()?, ty, texts))).unwrap();
    let values = texts.map(|text| Value::parse(text, ty).unwrap()).into_iter().chain([Value::Null]);
    let row = |value: Value| call.args.iter().map(|arg| arg.eval(&|_| value.clone()).unwrap()).collect();
    (call.clone(), values.map(row).collect())
}

/// Adds the rows of each part to a state of its own, and merges those.
fn merged(call: &AggregateCall, parts: &[&[Vec<Value>]]) -> String {
    let mut total = call.accumulator();
    for rows in parts {
        let mut state = call.accumulator();
        rows.iter().for_each(|row| state.add(row).unwrap());
        total.merge(&state).unwrap();
    }
    match total.result().unwrap() {
        Value::Double(number) => format!("{number:.9}"),
        value => value.to_string(),
    }
}

#[test]
fn no_aggregate_does_what_its_entry_rules_out() {
    for function in AggregateFunction::ALL {
        let (call, rows) = call_and_rows(function);
        let whole = merged(&call, &[&rows]);
        for split in 0..=rows.len() {
            let (earlier, later) = rows.split_at(split);
            assert_eq!(merged(&call, &[earlier, later]), whole, "{call} in two parts");
            assert!(
                call.is_arbitrary() || merged(&call, &[later, earlier]) == whole,
                "{call} in another order"
            );
            assert!(
                !call.ignores_repeats() || merged(&call, &[&rows, earlier]) == whole,
                "{call} with repeats"
            );
        }
        assert_eq!(merged(&call, &[]), call.of_nothing().to_string(), "{call} of nothing");
        let (null, present) = rows.split_last().unwrap();
        let nulls = std::slice::from_ref(null);
        let skips = merged(&call, &[nulls, present, nulls]) == merged(&call, &[present]);
        assert_eq!(skips, call.skips_nulls(), "{call} with NULLs");
        let is_never_null = call.is_never_null(call.args[0].columns());
        assert_eq!(merged(&call, &[&rows[..1]]) != "NULL", is_never_null, "{call} of one row");
    }
}

#[test]
fn only_an_order_by_the_value_itself_settles_a_pick() {
    let mut ids = Ids::new();
    let [value, other] = ["value", "other"].map(|label| Expr::column(&ids.column(label, label, Type::Text)));
    let first = AggregateCall::new(AggregateFunction::First, vec![value.clone()], false).unwrap();
    let ordered_by = |expr| AggregateCall {
        order: vec![OrderedExpr { expr, descending: false, nulls_first: false }],
        ..first.clone()
    };
    assert_eq!(
        [&first, &ordered_by(other), &ordered_by(value)].map(AggregateCall::is_arbitrary),
        [true, true, false]
    );
}
