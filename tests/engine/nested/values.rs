//! Nested values as wholes: made, cast, compared, sorted and stored.

use super::{check, lab, refused, value};

#[test]
fn parts_take_their_common_type() {
    value(
        1,
        "[id, 2.5, NULL], ARRAY['a'], {'a': id, b: [who.name]}, xs || [1.5]",
        r#"[1.0,2.5,null]|["a"]|{"a":1,"b":["Ann"]}|[10.0,9.0,10.0,1.5]"#,
    );
    value(3, "coalesce(xs, []), [], typeof([xs, [1e0]])", "[]|[]|DOUBLE[][]");
    check("SELECT {'a': 1, 'b': 2} UNION SELECT {'B': 2.0, 'a': 1}", r#"{"a":1,"b":2.0}"#);
    refused("SELECT [id, who] FROM t", "cannot be in one list with");
    refused("SELECT MAP {id: 1, 1: 2} FROM t", "has the key 1 twice");
}

#[test]
fn casts_go_by_the_type_that_a_value_has() {
    value(
        1,
        "xs::VARCHAR, xs::VARCHAR[], xs::JSON, who::STRUCT(name VARCHAR, n INT)",
        r#"[10,9,10]|["10","9","10"]|[10,9,10]|{"name":"Ann","n":null}"#,
    );
    value(2, "j::DOUBLE[], (j -> 0)::INT + 1, to_json(who.name), id::JSON", r#"[7.0,8.0]|8|"null"|2"#);
    value(4, "j::VARCHAR, TRY_CAST(j AS INT), TRY_CAST(who.name AS INT[])", r#""text"|NULL|NULL"#);
    check("SELECT id FROM t WHERE id > 4 AND j IS NOT NULL AND j::INT IS NULL", "5");
    refused("SELECT j::INT[] FROM t", "is not a valid INTEGER[]");
    refused("SELECT xs::DATE FROM t", "cannot be cast to DATE");
}

#[test]
fn no_leaf_loses_anything() {
    for leaf in [
        "170141183460469231731687303715884105727",
        "1234567890123456789.0123456789012345678",
        "'NaN'::DOUBLE",
        "0.1::REAL",
        r"'\x00\x22'::BLOB",
        "TIMESTAMP '1969-12-31 23:59:59.000001'",
        "INTERVAL '-1 month 2 days'",
        "E'\\n\"]'",
    ] {
        let own = format!("CASE WHEN id = 1 THEN {leaf} END");
        value(1, &format!("[{own}][1] = {leaf}, map_keys(MAP {{{own}: 0}}) = [{leaf}]"), "true|true");
    }
}

#[test]
fn equal_values_group_and_join() {
    check("SELECT xs, count(*) FROM t GROUP BY xs", "NULL|1 [10,9,10]|2 [2,null]|1 []|1");
    check("SELECT a.id, b.id FROM t a JOIN t b ON a.xs = b.xs AND a.id < b.id", "1|5");
    check("SELECT id FROM t WHERE xs IN ([2.0, NULL], '[ ]')", "2 4");
    check("SELECT count(DISTINCT xs), list(xs[1] ORDER BY id DESC) FROM t", "3|[10,2,null,null,10]");
    check(
        "SELECT (SELECT list(b.id ORDER BY b.id) FROM t b WHERE b.xs = a.xs) FROM t a",
        "NULL [1,5] [1,5] [2] [4]",
    );
}

#[test]
fn the_order_is_that_of_the_parts() {
    assert_eq!(lab().prove("SELECT id FROM t ORDER BY xs, id").rows, ["2", "4", "1", "5", "3"]);
    check("SELECT id, rank() OVER (ORDER BY xs DESC) FROM t", "1|2 2|5 3|1 4|4 5|2");
    let top = "SELECT [n] AS l FROM generate_series(1, 10000) s(n) ORDER BY l DESC LIMIT 2";
    assert_eq!(lab().rows(top).unwrap(), ["[10000]", "[9999]"]);
    for expr in ["xs < [1]", "max(xs)", "greatest(who, who)", "arg_min(id, m)", "j BETWEEN '1' AND '2'"] {
        refused(&format!("SELECT {expr} FROM t"), "compared only for equality");
    }
}

#[test]
fn tables_keep_the_types() {
    let mut lab = lab();
    lab.rows("CREATE TABLE v (a INT[2][] DEFAULT [[1], []], b JSON DEFAULT {'x': 1, 'y': 2}, c INT)")
        .unwrap();
    assert_eq!(lab.rows("INSERT INTO v (c) VALUES (0); FROM v").unwrap(), [r#"[[1],[]]|{"x":1,"y":2}|0"#]);
    let script = "CREATE TABLE u AS SELECT xs, who.home, j FROM t WHERE id = 1;
        INSERT INTO u (xs) SELECT j FROM t WHERE id = 2;
        UPDATE u SET xs = xs || [0], j = {'a': 1, 'b': 2} WHERE home IS NULL;
        SELECT xs, j, typeof(home) FROM u WHERE xs[1] = 7";
    assert_eq!(lab.rows(script).unwrap(), [r#"[7,8,0]|{"a":1,"b":2}|STRUCT(city VARCHAR, order DATE)"#]);
}
