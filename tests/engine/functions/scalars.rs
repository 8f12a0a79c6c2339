//! Scalar functions at their edges. The answers are PostgreSQL's by its manual, or DuckDB's for its own functions.

use planlab_session::Session;
use planlab_tests::lab::Lab;

use super::check;

#[test]
fn numbers() {
    check(
        "",
        r"
        trunc(-1.999, 2), trunc(1299, -2), div(-7, 2) => -1.99|1200|-3
        round(2.675e0, 2), round(-0.125e0, 2), round(2.675, 2) => 2.67|-0.13|2.68
        gcd(0, 0), lcm(-4, 6), lcm(0, 5), factorial(0) => 0|12|0|1
        factorial(34) => !overflow
        asin(2) => !beyond ±1
        log(1, 8) => !base
        width_bucket(-1, 0, 10, 5), width_bucket(10, 0, 10, 5), width_bucket(9, 10, 0, 5) => 0|6|1
        width_bucket(1, 2, 2, 5) => !two different finite bounds
        ~5 & 7, 1 | 2 << 1, -8 >> 1, bit_count(-1) => 2|6|-4|64
        1 << 31 => !overflow
        TRY_CAST('1.5' AS INTEGER), TRY_CAST(' 7 ' AS INTEGER), TRY_CAST(300 AS TINYINT) => NULL|7|NULL
        TRY_CAST(TRUE AS DATE) => !cannot be cast
        if(1 > 2, 1 / 0, 3), nvl(NULL, 'a') => 3|a
        nvl(1) => !nvl cannot take 1 argument
        regexp_replce('a', 'b', 'c') => !did you mean regexp_replace?",
    );
}

#[test]
fn text() {
    check(
        "",
        r"
        lpad('Köln', 2), lpad('a', 4, 'xy'), rpad('a', -1), repeat('a', -1) => Kö|xyxa||
        split_part('a,b', ',', 3), split_part('a,,b', ',', -2), translate('abca', 'aab', 'xyz') => ||xzcx
        split_part('a', ',', 0) => !not 0
        concat_ws(NULL, 'a'), concat_ws('-', NULL, 1, NULL, 2), initcap('élan 1st o''neil') => NULL|1-2|Élan 1st O'Neil
        md5(''), to_hex(-1), hex('é'), octet_length('é'::BLOB) => d41d8cd98f00b204e9800998ecf8427e|ffffffff|C3A9|2
        chr(55296) => !no character
        format('%2$s %1$s %s|%L|%3s|%%', 'a', 'b', NULL, 'x') => b a b|NULL|  x|%
        format('{1} {0:.1f} {{}}', 2, 'x'), format('{}', NULL) => x 2.0 {}|NULL
        format('%s %s', 1) => !more places than values
        printf('%-3d|%+04d|%5.1f|%.2s', 1, 2, -2.26, 'Köln') => 1  |+002| -2.3|Kö
        printf('%d') => !places for 1 values",
    );
}

#[test]
fn nothing_grows_without_bound() {
    check(
        "",
        r"
        repeat('ab', 9223372036854775807) => !at most 16 MB
        length(repeat('', 9223372036854775807)) => 0
        lpad('a', 2147483647) => !at most 16 MB
        replace(repeat('a', 10000), 'a', repeat('b', 10000)) => !at most 16 MB
        regexp_replace(repeat('a', 10000), 'a', repeat('b', 10000), 'g') => !at most 16 MB
        levenshtein(repeat('a', 100000), repeat('b', 100000)) => !too long
        repeat('a', 1000000) ~ '(a{1,50}){1,20}b' => !too long
        'a' ~ '((a{1000}){1000}){1000}' => !not a valid regular expression
        repeat('a', 100) ~ '(a*)*b' => false
        regexp_substr(random() || '', '1') => !compute it in a subquery",
    );
}

#[test]
fn patterns() {
    check(
        "",
        r"
        'abc' ~ 'B', 'abc' ~* 'B', 'abc' !~ 'B', 'abc' !~* 'B' => false|true|true|false
        'KÖLN' ~* 'köln', 'É' ~* '^[à-ÿ]$', 'É' ~* '[^é]' => true|true|false
        'a' || chr(10) || 'b' ~ 'a.b', regexp_like('a' || chr(10) || 'b', '^b', 'n') => true|true
        regexp_replace('abc', 'b*', '-', 'g'), regexp_replace('abb', '(b)', '[\&\1\\]') => -a-c-|a[bb\]b
        regexp_replace('abc', 'b', '\2') => !the number of a group
        regexp_extract('abc', 'x'), regexp_substr('abc', 'x'), substring('foobar' FROM 'o(.)b') => |NULL|o
        regexp_full_match('ab', 'a|ab'), regexp_count('aaa', 'aa') => true|1
        'abc' SIMILAR TO 'a', 'abc' SIMILAR TO '%(b|d)%', 'abc' NOT SIMILAR TO 'a.c' => false|true|true
        '5%' SIMILAR TO '[[:digit:]]+!%' ESCAPE '!', 'a' SIMILAR TO NULL => true|NULL
        'a' ~ '(' => !not a valid regular expression
        regexp_like('a', 'a', 'q') => !no flag 'q'",
    );
}

#[test]
fn dates() {
    check(
        "",
        r#"
        date_trunc('century', DATE '2000-12-31'), century(DATE '2000-12-31') => 1901-01-01 00:00:00|20
        date_trunc('month', '2024-05-17'), isoyear(DATE '2021-01-01') => 2024-05-01 00:00:00|2020
        date_trunc('dow', DATE '2024-05-17') => !not a unit
        datediff(day, '2024-02-28 23:00', '2024-03-01'), dateadd(month, -1, DATE '2024-03-31') => 2|2024-02-29 00:00:00
        date_sub('month', DATE '2020-01-31', DATE '2020-02-29') => 1
        age(DATE '1957-06-13', DATE '2001-04-10') => -43 years -9 months -27 days
        DATE '2024-05-17' + make_time(1, 2, 3.5), to_timestamp(-0.5) => 2024-05-17 01:02:03.5|1969-12-31 23:59:59.5
        make_date(2023, 2, 29) => !no date
        time_bucket(INTERVAL '5 months', DATE '2024-01-04') => 2023-10-01
        strftime('%F %-I%p', TIMESTAMP '2024-03-05 00:07:09') => 2024-03-05 12AM
        strptime('12 am 69', '%I %p %y'), strptime('10 +02:30', '%H %z') => 1969-01-01 00:00:00|1900-01-01 07:30:00
        strptime('2024x', '%Y') => !not a date or time
        to_char(TIMESTAMP '2024-05-07 15:04:05', 'MONTH|FMdd|"Q"Q|D|HH12:MI am') => MAY      |7|Q2|3|03:04 pm
        to_char(DATE '2024-05-07', 'DDth') => !TH is not supported
        to_date('20240229', 'YYYYMMDD') => 2024-02-29
        to_char(-1234.567, '99,999.99'), to_char(0.5, '9.99'), to_char(7, '000') => ` -1,234.57|  .50| 007`
        to_char(1234567.5, 'FM$9,999,990.099'), to_char(1000, '99.9'), to_char(0, '99') => $1,234,567.5| ##.#|  0"#,
    );
}

#[test]
fn now_is_one_constant_that_comes_from_the_session() {
    let mut lab = Lab(Session::new(|| 1_700_000_000_500.0));
    let proof = lab.prove("SELECT now(), current_date, current_time, (SELECT current_timestamp) = now()");
    assert_eq!(proof.rows, ["2023-11-14 22:13:20.5|2023-11-14|22:13:20.5|true"]);
}

/// A constant goes through the reference evaluator, and a column through a kernel.
#[test]
fn kernels_agree_with_the_reference() {
    let cases = [
        (
            "VARCHAR",
            "''| ' a, b '|'Köln,𝄞'|'aXb'|NULL",
            "trim(#);ltrim(#);rtrim(#);left(#, 2);right(#, 2);right(#, 0);split_part(#, ',', 2);contains(#, 'ö');\
             starts_with(#, 'a');ends_with(#, 'b');# ~ 'a.b';# ~* 'ö';regexp_full_match(#, 'a.*');contains(#, NULL)",
        ),
        (
            "DECIMAL(5,2)",
            "0|-1.25|999.99|NULL",
            "abs(#);round(#);round(#, 1);round(#, 3);round(#, -1);floor(#)",
        ),
        ("INTEGER", "0|-15|NULL", "abs(#);round(#, 1);round(#, -1)"),
        ("DOUBLE", "0.5|-2.55|NULL", "abs(#);round(#, 1);floor(#);ceil(#);sin(#);exp(#)"),
        ("DOUBLE", "1e308|'NaN'|'inf'", "round(#, 2);sqrt(#);ln(#);cos(#)"),
        (
            "TIMESTAMP",
            "'1969-12-31 23:59:59.5'|'2024-05-17'|NULL",
            "date_trunc('week', #);date_trunc('second', #)",
        ),
    ];
    let mut lab = Lab::empty();
    for (ty, values, exprs) in cases {
        let values: Vec<String> = values.split('|').map(|value| format!("CAST({value} AS {ty})")).collect();
        let list = exprs.replace(';', ", ");
        let alone =
            |value: &String| lab.rows(&format!("SELECT {}", list.replace('#', value))).unwrap().remove(0);
        let wanted: Vec<String> = values.iter().map(alone).collect();
        let query =
            format!("SELECT {} FROM (VALUES ({})) AS t(x)", list.replace('#', "x"), values.join("), ("));
        assert_eq!(lab.rows(&query).unwrap(), wanted, "{query}");
    }
}
