//! Fields, items, keys and paths.

use super::{check, lab, refused, value};

#[test]
fn fields_are_reached_by_dots_and_by_brackets() {
    value(
        1,
        "who.name, t.who.home.city, (who).HOME.order + 1, who['home']['city']",
        "Ann|Köln|2024-02-01|Köln",
    );
    value(1, "items[1].sizes[2] * 2, t.items[-1].sku, typeof(who.home.order)", "4|q|DATE");
    check("SELECT who.name IS NULL, who.home.city FROM t WHERE id IN (2, 3)", "false|NULL true|NULL");
    value(1, "who.home.*, who.* EXCLUDE (home)", "Köln|2024-01-31|Ann");
    value(1, "unnest(who.home), id", "Köln|2024-01-31|1");
    check("SELECT name FROM (SELECT who.name, t.who.home.city FROM t) s WHERE city > ''", "Ann");
    check("SELECT who.name, count(*) FROM t GROUP BY who.name", "Ann|2 NULL|2 null|1");
}

#[test]
fn a_table_comes_before_a_column_of_its_name() {
    check("SELECT who.id, who.name FROM t AS who WHERE id = 1", "1|Ann");
}

#[test]
fn items_count_from_one_or_from_the_end() {
    value(1, "xs[0], xs[1], xs[2], xs[4], xs[-2], xs[-4], xs[NULL]", "NULL|10|9|NULL|9|NULL|NULL");
    check("SELECT xs[id - 3] FROM t", "2 9 9 NULL NULL");
    value(1, "xs[2:], xs[:-2], xs[0:1], xs[-9:9], xs[3:1]", "[9,10]|[10,9]|[10]|[10,9,10]|[]");
    check("SELECT len(xs), cardinality(m) FROM t", "0|0 2|1 3|2 3|NULL NULL|NULL");
}

#[test]
fn keys_of_any_type_find_their_values() {
    value(
        1,
        r#"m['a'], m['b"'], m.a, m['A'], map_keys(m), map_values(m)"#,
        r#"1.50|2.00|1.50|NULL|["a","b\""]|[1.50,2.00]"#,
    );
    value(4, "m['a'], map_contains(m, 'a'), map_entries(m)", r#"NULL|true|[{"key":"a","value":null}]"#);
    value(
        1,
        "MAP {1: 'x'}[id], MAP {1: 'x'}[5000000000], MAP {1: 'x'}[1.0], MAP {[id]: 2}[[1]]",
        "x|NULL|x|2",
    );
    value(1, "MAP {who.home.order: id}['2024-01-31'], map_keys(MAP {id: 0})", "1|[1]");
}

#[test]
fn any_is_unknown_where_only_a_null_might_be_equal() {
    check(
        "SELECT id, 9 = ANY(xs), 9 <> ALL(xs), list_contains(xs, 9), list_position(xs, NULL) FROM t WHERE id < 5",
        "1|true|false|true|NULL 2|false|true|false|NULL 3|false|true|NULL|NULL 4|NULL|NULL|false|2",
    );
    check("SELECT a.id, b.id FROM t a JOIN t b ON a.id = ANY(b.xs)", "2|4");
    value(
        1,
        "contains(xs, 9.0), list_contains([-0e0 * id], 0), list_contains(['1'], '[1]')",
        "true|true|false",
    );
}

#[test]
fn arrows_read_json_text_and_nested_values() {
    value(
        1,
        "j -> 'a', j -> 'a' -> -1 ->> 'b', j ->> '$.a[#-1].b', j -> '/a/0', j.a[1].b",
        r#"[1,{"b":"x"}]|x|x|1|"x""#,
    );
    value(
        1,
        "j -> 'n', j ->> 'n', j -> 'missing', json_keys(j), json_array_length(j.a)",
        r#"null|NULL|NULL|["a","n"]|2"#,
    );
    value(1, "who ->> '$.home.city', xs -> 0, CAST(j AS VARCHAR) ->> '$.\"a\"[0]'", "Köln|10|1");
    check("SELECT j ->> '$' FROM t WHERE id > 1", "NULL NULL [7,8] text");
    refused("SELECT j -> '$.a[*]' FROM t", "not a valid JSON path");
    refused("SELECT who.name -> 'a' FROM t", "'Ann' is not a valid JSON");
}

#[test]
fn an_unknown_field_is_marked_and_corrected() {
    for (query, marked, suggestion) in [
        ("SELECT who.nmae FROM t", "nmae", "name"),
        ("SELECT t.who.home.odrer FROM t", "odrer", "\"order\""),
        ("SELECT items[1]['skus'] FROM t", "'skus'", "'sku'"),
    ] {
        let error = lab().rows(query).unwrap_err();
        let span = error.span.unwrap();
        assert_eq!((&query[span.start..span.end], error.suggestion.as_deref()), (marked, Some(suggestion)));
    }
    refused("SELECT who.salary FROM t", "its fields are name, home");
    refused("SELECT items.sku FROM t", "all of them with UNNEST");
    refused("SELECT items['sku'] FROM t", "all of them with UNNEST");
    refused("SELECT id[1] FROM t", "id is INTEGER, which has no items");
}

#[test]
fn deep_text_is_refused_before_it_is_a_tree() {
    refused(&format!("SELECT {}1{}", "[1, ".repeat(5000), "]".repeat(5000)), "levels of nesting");
    refused(&format!("SELECT j{} FROM t", ".a".repeat(5000)), "operators chained");
    refused(&format!("SELECT {}1{}", "[".repeat(33), "]".repeat(33)), "nested more than 32 deep");
    let doubled = (0..30)
        .fold("SELECT 1 AS s".to_owned(), |inner, _| format!("SELECT {{a: s, b: s}} AS s FROM ({inner}) t"));
    refused(&doubled, "so many fields");
    let deep = "repeat('[', 100000) || repeat(']', 100000)";
    assert_eq!(lab().rows(&format!("SELECT length(({deep}) ->> 0)")).unwrap(), ["199998"]);
}
