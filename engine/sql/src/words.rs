//! Which words are reserved, and how a name is written so that it is read as a name.

/// DuckDB's functions, which are taken here as other ways to write a file's path.
pub(crate) const FILE_READERS: [&str; 7] =
    ["read_parquet", "read_csv", "read_csv_auto", "read_json", "read_json_auto", "read_ndjson", "read_xlsx"];

/// Words that begin or continue a clause. No expression starts with one.
const CLAUSE_WORDS: &str = "all and as asc desc distinct else end except fetch for from group having in \
    intersect into is limit offset on or order qualify select then union using when where window with";

/// Words that have a meaning of their own inside an expression.
const EXPRESSION_WORDS: &str =
    "any between case cast collate exists false ilike like not null similar some true";

/// Words that may follow a table, and so are not its alias.
const JOIN_WORDS: &str =
    "anti asof cross full inner join lateral left natural outer pivot right semi tablesample unpivot";

/// Words that planlab can read as names, but that DuckDB, PostgreSQL or some context cannot.
const RISKY_WORDS: &str = "analyse analyze array asymmetric at authorization binary both by check collation \
    column columns concurrently constraint create cube current_catalog current_date current_role \
    current_schema current_time current_timestamp current_user default deferrable describe do foreign freeze \
    generated glob grant grouping initially interval isnull lambda leading localtime localtimestamp map minus \
    notnull only overlaps pivot_longer pivot_wider placing positional primary recursive references returning \
    rollup row session_user show struct summarize symmetric system_user table to top trailing try_cast \
    tuple unique unpack user values variadic verbose";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(crate) fn is_clause_word(word: &str) -> bool {
    lists(CLAUSE_WORDS, word)
}

/// Whether the word cannot be a column's name without quotes.
pub(crate) fn is_reserved(word: &str) -> bool {
    is_clause_word(word) || lists(EXPRESSION_WORDS, word)
}

/// Whether the word cannot be a table's name without quotes.
pub(crate) fn is_reserved_in_from(word: &str) -> bool {
    is_reserved(word) || lists(JOIN_WORDS, word)
}

/// Whether the name is made of letters, digits and `_` only, as one written without quotes is.
pub(crate) fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// The name as SQL, in double quotes if it needs them.
pub fn identifier(name: &str) -> String {
    if is_plain(name) && !is_reserved_in_from(name) && !lists(RISKY_WORDS, name) {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Like [`identifier`], for a table's name, whose dots separate a schema: `sys.options`.
pub(crate) fn table_identifier(name: &str) -> String {
    if !name.split('.').all(is_plain) {
        return identifier(name);
    }
    name.split('.').map(identifier).collect::<Vec<_>>().join(".")
}
