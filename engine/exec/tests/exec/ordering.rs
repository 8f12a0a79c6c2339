//! Sorting, limits and top-N.

use planlab_plan::{Limit, Plan, SortKey, Type, Value};

use crate::fixture::{AMPLE, Fixture, counts, finish};
use crate::samples::{Random, TYPES, integers};

/// By all columns but the last, which shows whether ties kept their order.
fn random_order(table: &Plan, random: &mut Random) -> Vec<SortKey> {
    let key = |column: &planlab_plan::Column| SortKey {
        column: column.clone(),
        descending: random.below(2) == 0,
        nulls_first: random.below(2) == 0,
    };
    table.props().columns.split_last().unwrap().1.iter().map(key).collect()
}

fn check_order(fixture: &mut Fixture, input: &Plan, order: Vec<SortKey>) {
    let root = fixture.output(input, order);
    assert!(finish(&mut fixture.start(&root, AMPLE)) == fixture.model(&root), "{root}");
}

#[test]
fn the_sort_is_stable_on_every_type() {
    for (seed, ty) in TYPES.iter().cycle().take(30 * TYPES.len()).enumerate() {
        let (mut random, mut fixture) = (Random((seed as u64) << 32), Fixture::default());
        let (rows, second) = (random.pick(&[0, 1, 40, 40]), random.pick(&TYPES));
        let positions = (Type::BigInt, integers(0..rows as i128));
        let table = fixture.table(vec![
            (*ty, random.column(*ty, rows)),
            (second, random.column(second, rows)),
            positions,
        ]);
        check_order(&mut fixture, &table, random_order(&table, &mut random));
    }
}

#[test]
fn long_inputs_are_merged_and_cut() {
    let (mut random, mut fixture) = (Random(3), Fixture::default());
    let rows = 0..50_000;
    let mut number =
        |_| if random.below(4000) == 0 { Value::Null } else { Value::Integer(random.below(900) as i128) };
    let numbers = rows.clone().map(&mut number).collect();
    let names = rows.clone().map(|_| Value::text(format!("a long prefix {}", random.below(30)))).collect();
    let table =
        fixture.table(vec![(Type::BigInt, numbers), (Type::Text, names), (Type::BigInt, integers(rows))]);
    let cuts = [
        (0, Some(1), true),
        (5, Some(30), true),
        (0, Some(30), true),
        (9, Some(9000), true),
        (49_990, None, false),
    ];
    for (offset, fetch, top_n) in cuts {
        let order = random_order(&table, &mut random);
        let limit = fixture.node(Limit { input: table.clone(), order: order.clone(), offset, fetch, top_n });
        check_order(&mut fixture, &limit, order);
    }
}

#[test]
fn a_limit_without_an_order_stops_its_input() {
    let mut fixture = Fixture::default();
    let table = fixture.numbers(100_000);
    let mut limit = |input: &Plan, offset, fetch| {
        fixture.node(Limit {
            input: input.clone(),
            order: Vec::new(),
            offset,
            fetch: Some(fetch),
            top_n: false,
        })
    };
    let inner = limit(&table, 4000, 50_000);
    let outer = limit(&inner, 90, 10);
    let root = fixture.output(&outer, Vec::new());
    let mut execution = fixture.start(&root, AMPLE);
    assert_eq!(finish(&mut execution).unwrap().concat(), integers(4090..4100));
    assert!(counts(&execution, &table).0 < 10_000);
}
