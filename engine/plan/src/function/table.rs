//! Every scalar function that a plan can hold: its names, its definition, and its entry in the reference.

use super::{
    Definition, arithmetic, calendar, choice, curves, documents, formats, integers, lists, maps, math,
    pattern, printf, regex, spans, strings, structs, temporal, text,
};
use crate::{Entry, Family};

macro_rules! functions {
    ($($family:ident {$(
        $function:ident => $definition:path, $names:literal, $usage:literal, $example:literal, $summary:literal;
    )*})*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($($function,)*)* }

        impl Function {
            pub const ALL: &[Function] = &[$($(Function::$function,)*)*];

            pub(super) fn definition(self) -> &'static Definition {
                static DEFINITIONS: &[Definition] = &[$($($definition,)*)*];
                &DEFINITIONS[self as usize]
            }

            /// Its name in an executable plan. Users keep those, so no variant may be renamed.
            pub fn identifier(self) -> &'static str {
                static IDENTIFIERS: &[&str] = &[$($(stringify!($function),)*)*];
                IDENTIFIERS[self as usize]
            }

            pub fn entry(self) -> &'static Entry {
                static ENTRIES: &[Entry] = &[$($(Entry {
                    family: Family::$family, names: $names, usage: $usage, summary: $summary, example: $example,
                },)*)*];
                &ENTRIES[self as usize]
            }
        }
    };
}

functions! {
    Operators {
        Add => arithmetic::ADD, "+", "number + number, date + days, or date + interval", "DATE '2024-02-28' + 2",
            "The sum. A date plus an interval or a time is a timestamp.";
        Subtract => arithmetic::SUBTRACT, "-", "number - number, date - date, date - days, or date - interval",
            "DATE '2024-03-01' - DATE '2024-02-01'", "The difference. That of two timestamps is an interval.";
        Multiply => arithmetic::MULTIPLY, "*", "number * number, or interval * number", "1.5 * 1.5",
            "The product, which is exact for decimals.";
        Divide => arithmetic::DIVIDE, "/", "number / number, or interval / number", "7 / 2",
            "The quotient: whole for integers, and DOUBLE for decimals.";
        Remainder => arithmetic::REMAINDER, "% mod", "number % number", "-7 % 2",
            "The remainder, with the sign of the first number.";
        Negate => arithmetic::NEGATE, "-", "-number, or -interval", "-(1 + 2)", "The opposite.";
        Append => text::APPEND, "||", "value || value", "'n' || 1", "Both as text, joined.";
        BitAnd => integers::AND, "&", "integer & integer", "12 & 10", "The bits that both have.";
        BitOr => integers::OR, "|", "integer | integer", "12 | 10", "The bits that either has.";
        ShiftLeft => integers::SHIFT_LEFT, "<<", "integer << count", "1 << 4",
            "The bits moved up. Unlike in PostgreSQL, a negative operand or an overflow is an error.";
        ShiftRight => integers::SHIFT_RIGHT, ">>", "integer >> count", "-16 >> 2",
            "The bits moved down. Unlike in PostgreSQL, 0 if the count is negative or past the type's width.";
    }
    Choice {
        NullIf => choice::NULLIF, "nullif", "nullif(value, value)", "nullif(0, 0)",
            "NULL if the two are equal, and else the first.";
        Least => choice::LEAST, "least", "least(value, …)", "least(3, NULL, 2)", "The least that is not NULL.";
        Greatest => choice::GREATEST, "greatest", "greatest(value, …)", "greatest('a', 'b')",
            "The greatest that is not NULL.";
        TryCast => choice::TRY_CAST, "TRY_CAST", "TRY_CAST(value AS type)", "TRY_CAST('n/a' AS INTEGER)",
            "Like CAST, but NULL where that would fail.";
    }
    Numbers {
        Abs => math::ABS, "abs", "abs(number)", "abs(-2.5)", "The absolute value.";
        Sign => math::SIGN, "sign", "sign(number)", "sign(-2.5)", "-1, 0 or 1.";
        Round => math::ROUND, "round", "round(number [, digits])", "round(2.345, 2)",
            "The nearest such number. Halves go away from zero, unlike PostgreSQL's for a DOUBLE.";
        Trunc => math::TRUNC, "trunc", "trunc(number [, digits])", "trunc(-2.78, 1)",
            "The number with further digits cut off.";
        Floor => math::FLOOR, "floor", "floor(number)", "floor(-2.5)", "The whole number at or below it.";
        Ceil => math::CEIL, "ceil ceiling", "ceil(number)", "ceil(-2.5)", "The whole number at or above it.";
        Sqrt => curves::SQRT, "sqrt", "sqrt(number)", "sqrt(6.25)", "The square root.";
        Cbrt => curves::CBRT, "cbrt", "cbrt(number)", "cbrt(-8)", "The cube root.";
        Power => curves::POWER, "power pow", "power(base, exponent)", "2 ^ 10", "The power, also written `^`.";
        Exp => curves::EXP, "exp", "exp(number)", "exp(1)", "e to that power.";
        Ln => curves::LN, "ln", "ln(number)", "ln(10)", "The natural logarithm.";
        Log10 => curves::LOG10, "log10", "log10(number)", "log10(1000)", "The logarithm to base 10.";
        Log2 => curves::LOG2, "log2", "log2(number)", "log2(1024)", "The logarithm to base 2.";
        Log => curves::LOG, "log", "log([base,] number)", "log(3, 81)", "The logarithm to a base, or else to 10.";
        Pi => curves::PI, "pi", "pi()", "pi()", "π.";
        Degrees => curves::DEGREES, "degrees", "degrees(radians)", "degrees(pi())", "The angle in degrees.";
        Radians => curves::RADIANS, "radians", "radians(degrees)", "radians(90)", "The angle in radians.";
        Sin => curves::SIN, "sin", "sin(radians)", "sin(1)", "The sine. NaN for infinity, where PostgreSQL fails.";
        Cos => curves::COS, "cos", "cos(radians)", "cos(1)", "The cosine.";
        Tan => curves::TAN, "tan", "tan(radians)", "tan(1)", "The tangent.";
        Cot => curves::COT, "cot", "cot(radians)", "cot(1)", "The cotangent.";
        Asin => curves::ASIN, "asin", "asin(number)", "asin(1)", "The inverse sine.";
        Acos => curves::ACOS, "acos", "acos(number)", "acos(0.5)", "The inverse cosine.";
        Atan => curves::ATAN, "atan", "atan(number)", "atan(1)", "The inverse tangent.";
        Atan2 => curves::ATAN2, "atan2", "atan2(y, x)", "atan2(1, -1)", "The angle of the point (x, y).";
        Sinh => curves::SINH, "sinh", "sinh(number)", "sinh(1)", "The hyperbolic sine.";
        Cosh => curves::COSH, "cosh", "cosh(number)", "cosh(1)", "The hyperbolic cosine.";
        Tanh => curves::TANH, "tanh", "tanh(number)", "tanh(1)", "The hyperbolic tangent.";
        Asinh => curves::ASINH, "asinh", "asinh(number)", "asinh(1)", "The inverse hyperbolic sine.";
        Acosh => curves::ACOSH, "acosh", "acosh(number)", "acosh(2)", "The inverse hyperbolic cosine.";
        Atanh => curves::ATANH, "atanh", "atanh(number)", "atanh(0.5)", "The inverse hyperbolic tangent.";
        IsNan => curves::IS_NAN, "isnan", "isnan(number)", "isnan('NaN'::DOUBLE)", "Whether it is NaN.";
        IsInfinite => curves::IS_INFINITE, "isinf", "isinf(number)", "isinf(1e308)", "Whether it is infinite.";
        IsFinite => curves::IS_FINITE, "isfinite", "isfinite(number)", "isfinite(1e308)",
            "Whether it is neither infinite nor NaN.";
        Gcd => integers::GCD, "gcd", "gcd(integer, integer)", "gcd(12, -18)", "The greatest common divisor.";
        Lcm => integers::LCM, "lcm", "lcm(integer, integer)", "lcm(4, 6)", "The least common multiple.";
        Factorial => integers::FACTORIAL, "factorial", "factorial(integer)", "factorial(20)",
            "1 × 2 × … × n, for n up to 33.";
        Xor => integers::XOR, "xor", "xor(integer, integer)", "xor(12, 10)",
            "The bits that only one has. `~x` is `xor(x, -1)`.";
        BitCount => integers::BIT_COUNT, "bit_count", "bit_count(integer)", "bit_count(255)",
            "How many of its 64 bits, as a BIGINT, are set.";
        WidthBucket => math::WIDTH_BUCKET, "width_bucket", "width_bucket(number, low, high, count)",
            "width_bucket(35, 0, 100, 10)", "Which of so many equal buckets holds it: 0 before them, count + 1 after.";
        Random => math::RANDOM, "random", "random()", "random() < 1", "A new number from 0 up to 1 for each row.";
    }
    Text {
        Length => text::LENGTH, "length char_length character_length len", "length(text)", "length('Köln')",
            "The number of characters.";
        OctetLength => strings::OCTET_LENGTH, "strlen octet_length", "strlen(text or blob)",
            "octet_length('Köln')", "The number of bytes.";
        Lower => text::LOWER, "lower lcase", "lower(text)", "lower('KÖLN')", "In small letters.";
        Upper => text::UPPER, "upper ucase", "upper(text)", "upper('Köln')", "In capitals.";
        InitCap => text::INITCAP, "initcap", "initcap(text)", "initcap('jean-luc PICARD')",
            "Each word with a capital and then small letters. DuckDB has no equivalent.";
        Concat => text::CONCAT, "concat", "concat(value, …)", "concat('a', NULL, 1)",
            "All that are not NULL, joined as text.";
        ConcatWith => text::CONCAT_WS, "concat_ws", "concat_ws(separator, value, …)", "concat_ws('-', 'a', NULL, 1)",
            "All that are not NULL, joined with a separator.";
        Substring => text::SUBSTRING, "substring substr", "substring(text, start [, length])",
            "substring('planlab' FROM 2 FOR 3)", "The characters from a position. Given a quoted pattern instead, its first group or match.";
        Left => text::LEFT, "left", "left(text, length)", "left('planlab', 4)",
            "The first characters, or for a negative length all but the last.";
        Right => text::RIGHT, "right", "right(text, length)", "right('planlab', -4)",
            "The last characters, or for a negative length all but the first.";
        Trim => text::TRIM, "trim btrim", "trim(text [, characters])", "trim(BOTH 'x' FROM 'xxaxx')",
            "Without spaces, or those characters, at either end.";
        LeftTrim => text::LTRIM, "ltrim", "ltrim(text [, characters])", "ltrim('007', '0')", "Like `trim`, at the start.";
        RightTrim => text::RTRIM, "rtrim", "rtrim(text [, characters])", "rtrim('1.500', '0')", "Like `trim`, at the end.";
        LeftPad => strings::LPAD, "lpad", "lpad(text, length [, filler])", "lpad('7', 3, '0')",
            "Filled from the left, or cut, to that length. Unlike in PostgreSQL, an empty filler is an error.";
        RightPad => strings::RPAD, "rpad", "rpad(text, length [, filler])", "rpad('ab', 5, '.')",
            "Like `lpad`, filled from the right.";
        Repeat => strings::REPEAT, "repeat", "repeat(text, count)", "repeat('ab', 3)", "So many copies.";
        Reverse => strings::REVERSE, "reverse", "reverse(text)", "reverse('Köln')",
            "The characters backwards. DuckDB keeps a combining accent behind its letter.";
        Replace => text::REPLACE, "replace", "replace(text, from, to)", "replace('banana', 'an', 'o')",
            "With each occurrence replaced.";
        Translate => strings::TRANSLATE, "translate", "translate(text, from, to)", "translate('12-34', '13-', 'ac')",
            "With each character of `from` replaced by that of `to`, or dropped if there is none.";
        Overlay => text::OVERLAY, "overlay", "overlay(text PLACING part FROM start [FOR length])",
            "overlay('planlab' PLACING 'X' FROM 2 FOR 3)", "With the characters at that place replaced.";
        SplitPart => strings::SPLIT_PART, "split_part", "split_part(text, separator, position)",
            "split_part('a,b,c', ',', -1)", "One field, counted from the end if negative. Empty if there is none.";
        Position => text::STRPOS, "strpos instr", "strpos(text, part)", "position('lab' IN 'planlab')",
            "Where the part first begins, or 0.";
        Contains => text::CONTAINS, "contains", "contains(text, part)", "contains('planlab', 'anl')",
            "Whether the part occurs.";
        StartsWith => text::STARTS_WITH, "starts_with prefix", "starts_with(text, prefix)",
            "starts_with('planlab', 'plan')", "Whether it begins so.";
        EndsWith => text::ENDS_WITH, "ends_with suffix", "ends_with(text, suffix)", "ends_with('planlab', 'plan')",
            "Whether it ends so.";
        Ascii => strings::ASCII, "ascii", "ascii(text)", "ascii('é')", "The code point of the first character, or 0.";
        Chr => strings::CHR, "chr", "chr(integer)", "chr(233)", "The character with that code point.";
        Hex => strings::HEX, "hex", "hex(integer or text or blob)", "hex(255)",
            "The 64 bits or the bytes in hexadecimal, with capitals.";
        Md5 => strings::MD5, "md5", "md5(text or blob)", "md5('abc')", "The MD5 digest, in hexadecimal.";
        Levenshtein => strings::LEVENSHTEIN, "levenshtein editdist3", "levenshtein(text, text)",
            "levenshtein('kitten', 'sitting')", "The fewest insertions, deletions and replacements between the two.";
        DamerauLevenshtein => strings::DAMERAU, "damerau_levenshtein", "damerau_levenshtein(text, text)",
            "damerau_levenshtein('form', 'from')", "Like `levenshtein`, where swapping two neighbours is one edit.";
        Printf => printf::PRINTF, "printf", "printf('format', value, …)", "printf('%03d: %.2f', 7, 2.5)",
            "The values as `%s`, `%d`, `%x` and `%f` ask, with the flags `-`, `+` and `0`, a width and a precision.";
    }
    Patterns {
        Like => pattern::LIKE, "LIKE", "text LIKE pattern [ESCAPE character]", "'planlab' LIKE 'p_an%'",
            "Whether all of it fits, where `%` is any text and `_` any character. Unlike in PostgreSQL, `\\` is ordinary.";
        ILike => pattern::ILIKE, "ILIKE", "text ILIKE pattern [ESCAPE character]", "'KÖLN' ILIKE 'kö%'",
            "Like LIKE, without regard to case.";
        RegexpMatches => regex::MATCHES, "regexp_matches regexp_like", "regexp_matches(text, pattern [, 'flags'])",
            "'planlab' ~ 'l.b$'", "Whether any part matches. Also written `~`, `~*` to ignore case, `!~` and `!~*`. PostgreSQL's `regexp_matches` gives rows instead.";
        RegexpFullMatch => regex::FULL_MATCH, "regexp_full_match", "regexp_full_match(text, pattern [, 'flags'])",
            "regexp_full_match('planlab', 'plan')", "Whether all of it matches.";
        RegexpExtract => regex::EXTRACT, "regexp_extract", "regexp_extract(text, pattern [, group [, 'flags']])",
            "regexp_extract('ann@example.org', '@(\\w+)', 1)", "The first match, or its group of a constant number up to 9. Empty if there is none.";
        RegexpReplace => regex::REPLACE, "regexp_replace", "regexp_replace(text, pattern, replacement [, 'flags'])",
            "regexp_replace('a1b22', '(\\d+)', '<\\1>', 'g')", "With the first match replaced, or with `g` all. `\\1` is a group, and `\\&` or `\\0` the match.";
    }
    Dates {
        Extract => temporal::EXTRACT, "EXTRACT date_part datepart", "EXTRACT(part FROM date), or date_part('part', date)",
            "EXTRACT(quarter FROM DATE '2024-05-17')", "One part of a date, time or interval. The `epoch` is a DOUBLE. The others are whole, unlike PostgreSQL's seconds.";
        DateTrunc => temporal::DATE_TRUNC, "date_trunc datetrunc", "date_trunc('part', date)",
            "date_trunc('week', DATE '2024-05-17')", "The start of its year, month, week or other unit.";
        TimeBucket => spans::TIME_BUCKET, "time_bucket", "time_bucket(interval, timestamp)",
            "time_bucket(INTERVAL '15 minutes', TIMESTAMP '2024-05-17 10:29:00')",
            "The start of its bucket. Buckets count from 2000-01-03, a Monday, or those of months from 2000-01-01.";
        DateDiff => spans::DATE_DIFF, "date_diff datediff", "date_diff('part', start, end)",
            "date_diff('month', DATE '2024-01-31', DATE '2024-02-01')", "How many boundaries of that unit lie between them. Weeks are whole sets of 7 days.";
        DateSub => spans::DATE_SUB, "date_sub datesub", "date_sub('part', start, end)",
            "date_sub('year', DATE '1990-06-01', DATE '2024-05-17')", "How many complete units lie between them.";
        Age => spans::AGE, "age", "age(end, start)", "age(DATE '2024-05-17', DATE '1990-06-01')",
            "The difference in years, months, days and time.";
        MakeDate => calendar::MAKE_DATE, "make_date", "make_date(year, month, day)", "make_date(2024, 2, 29)",
            "That date. Unlike in PostgreSQL, 1 BC is the year 0.";
        MakeTime => calendar::MAKE_TIME, "make_time", "make_time(hour, minute, seconds)", "make_time(9, 5, 1.5)",
            "That time of day.";
        MakeTimestamp => calendar::MAKE_TIMESTAMP, "make_timestamp",
            "make_timestamp(year, month, day, hour, minute, seconds), or make_timestamp(microseconds)",
            "make_timestamp(2024, 2, 29, 9, 5, 0)", "That moment, or the one so long after 1970 began.";
        LastDay => calendar::LAST_DAY, "last_day", "last_day(date)", "last_day(DATE '2024-02-10')",
            "The last day of its month.";
        DayName => calendar::DAY_NAME, "dayname", "dayname(date)", "dayname(DATE '2024-05-17')",
            "Its weekday, in English.";
        MonthName => calendar::MONTH_NAME, "monthname", "monthname(date)", "monthname(DATE '2024-05-17')",
            "Its month, in English.";
        EpochMicros => calendar::EPOCH_US, "epoch_us", "epoch_us(timestamp)", "epoch_us(DATE '1970-01-02')",
            "The microseconds since 1970 began.";
        Strftime => formats::STRFTIME, "strftime", "strftime(timestamp, 'format')",
            "strftime(DATE '2024-05-17', '%a %-d %B %Y')", "As text, in a format with `%` codes.";
        Strptime => formats::STRPTIME, "strptime", "strptime(text, 'format')", "strptime('17/5/24', '%d/%m/%y')",
            "The timestamp that the text gives in such a format. Missing parts are those of 1900-01-01.";
        TryStrptime => formats::TRY_STRPTIME, "try_strptime", "try_strptime(text, 'format')",
            "try_strptime('31/2/24', '%d/%m/%y')", "Like `strptime`, but NULL where that would fail.";
    }
    Nested {
        ListValue => lists::VALUE, "list_value", "[value, …], or ARRAY[value, …]", "[1, 2.5, NULL]",
            "A list of the values, in their common type.";
        ListExtract => lists::EXTRACT, "list_extract list_element array_extract", "list[position]", "[10, 20, 30][-1]",
            "The item there, counting from 1, or from the end if negative. NULL if there is none.";
        ListSlice => lists::SLICE, "list_slice array_slice", "list[first:last]", "[10, 20, 30][2:]",
            "The items from one position to another. Either may be left out.";
        ListLength => lists::LENGTH, "array_length cardinality", "array_length(list or map), or len(list or map)",
            "len([10, NULL])", "The number of items or keys.";
        ListContains => lists::CONTAINS, "list_contains list_has array_contains array_has", "list_contains(list, value)",
            "list_contains([1, NULL], 2)", "Whether an item equals the value.";
        EqualsAny => lists::EQUALS_ANY, "ANY", "value = ANY(list)", "'b' = ANY(string_split('a,b', ','))",
            "Like IN, and so NULL where only a NULL might be equal. Unlike in PostgreSQL, FALSE for a list that is NULL.";
        ListPosition => lists::POSITION, "list_position list_indexof array_position", "list_position(list, value)",
            "list_position([10, NULL, 20], 20)", "Where the value is first, counting from 1, or NULL. It can find a NULL.";
        ListAppend => lists::APPEND, "||", "list || list", "[1] || [2, 3]", "The items of both.";
        Split => lists::SPLIT, "string_split str_split split string_to_array", "string_split(text, separator)",
            "string_split('a,b,,c', ',')", "The parts between the separators. An empty separator gives the characters.";
        ListJoin => lists::JOIN, "array_to_string", "array_to_string(list, separator)",
            "array_to_string([1, NULL, 3], '-')", "The items that are not NULL, joined as text.";
        StructPack => structs::PACK, "STRUCT", "{'name': value, …}", "{'x': 1, 'tags': ['a']}", "A struct with these fields.";
        StructExtract => structs::EXTRACT, "struct_extract", "struct.name, or struct['name']", "{'x': 1, 'y': 2}.y",
            "One field.";
        Map => maps::MAP, "map", "map(keys, values), or MAP {key: value, …}", "map([1, 2], ['a', 'b'])",
            "A map from two lists. Keys must differ, and cannot be NULL.";
        MapExtract => maps::EXTRACT, "map_extract_value", "map[key]", "MAP {'a': 1}['a']", "The value of that key, or NULL.";
        MapContains => maps::CONTAINS, "map_contains", "map_contains(map, key)", "map_contains(MAP {'a': 1}, 'b')",
            "Whether it has the key.";
        MapKeys => maps::KEYS, "map_keys", "map_keys(map)", "map_keys(MAP {1: 'a', 2: 'b'})", "Its keys, as a list.";
        MapValues => maps::VALUES, "map_values", "map_values(map)", "map_values(MAP {1: 'a', 2: 'b'})",
            "Its values, as a list.";
        MapEntries => maps::ENTRIES, "map_entries", "map_entries(map)", "map_entries(MAP {1: 'a'})",
            "A list of structs with the fields `key` and `value`.";
        JsonExtract => documents::EXTRACT, "json_extract", "json_extract(json, path), or json -> path",
            "'{\"a\": [1, \"x\"]}' -> '$.a[1]'", "The JSON at a path, a name, or an index from 0. NULL if there is none.";
        JsonExtractString => documents::EXTRACT_STRING, "json_extract_string",
            "json_extract_string(json, path), or json ->> path", "'{\"a\": [1, \"x\"]}' ->> '$.a[1]'",
            "The same as text: a string loses its quotes, and JSON's null is NULL.";
        JsonArrayLength => documents::ARRAY_LENGTH, "json_array_length", "json_array_length(json)",
            "json_array_length('[1, [2, 3]]')", "The number of items of an array, or else 0.";
        JsonKeys => documents::KEYS, "json_keys", "json_keys(json)", "json_keys('{\"a\": 1, \"b\": 2}')",
            "The names of an object's members, as a list.";
        ToJson => documents::TO_JSON, "to_json", "to_json(value)", "to_json('a')",
            "The value as JSON. Text becomes a string, where a CAST would read it as JSON.";
    }
}
