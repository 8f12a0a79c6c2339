//! Text to statements. sqlparser reads the grammar of queries; this module adds exact places and plain errors.

mod adapt;
mod cursor;
mod diagnose;
mod dialect;
mod lower;
mod option;
mod size;
mod split;
mod statement;
mod tokens;

use planlab_plan::{Error, Result, Span};
use sqlparser::keywords::Keyword;

use crate::{Query, Statement};
use cursor::Cursor;
pub use statement::{parse_reflection, parse_statistic_value};
use tokens::Tokens;

const QUERY_WORDS: [&str; 5] = ["SELECT", "WITH", "VALUES", "FROM", "TABLE"];

const STATEMENT_WORDS: [&str; 16] = [
    "ANALYZE",
    "EXPLAIN",
    "SET",
    "RESET",
    "CREATE",
    "ALTER",
    "DROP",
    "INSERT",
    "UPDATE",
    "DELETE",
    "TRUNCATE",
    "DESCRIBE",
    "SHOW",
    "PREPARE",
    "EXECUTE",
    "DEALLOCATE",
];

const OTHER_STATEMENTS: &str = "ALTER ANALYZE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT COPY CREATE \
    DEALLOCATE DECLARE DELETE DESC DESCRIBE DETACH DROP EXECUTE EXPORT GRANT IMPORT INSERT INSTALL LOAD MERGE \
    PIVOT PRAGMA PREPARE RELEASE REVOKE ROLLBACK SAVEPOINT SHOW START SUMMARIZE TRUNCATE UNPIVOT UPDATE \
    USE VACUUM";

/// One entry for each statement that is not empty. Spans count bytes from the start of `script`.
pub fn parse_script(script: &str) -> Vec<Result<Statement>> {
    statements(script).collect()
}

/// The query of a view, with every part placed at the words that use it.
pub(crate) fn parse_view(sql: &str, place: Span) -> Result<Query> {
    let whole = split::statements(sql).next().ok_or_else(|| Error::syntax("it has no query"))?;
    query(Cursor::new(&Tokens::read(sql, whole)?.placed_at(place)), &[])
}

/// Like [`parse_script`], a statement at a time.
pub fn statements(script: &str) -> impl Iterator<Item = Result<Statement>> {
    statements_with_text(script).map(|(_, statement)| statement)
}

pub fn statements_with_text(script: &str) -> impl Iterator<Item = (&str, Result<Statement>)> {
    // No SQL begins with a brace.
    let is_plan = script.trim_start_matches('\u{feff}').trim_start().starts_with('{');
    let plan = is_plan.then(|| (script, Ok(Statement::Plan(script.trim_start_matches('\u{feff}').into()))));
    let parsed = move |span: Span| {
        (
            &script[span.start..span.end],
            Tokens::read(script, span).and_then(|tokens| statement(script, &tokens)),
        )
    };
    plan.into_iter().chain(split::statements(if is_plan { "" } else { script }).map(parsed))
}

/// Parses only the last statement of a script.
pub fn parse_last(script: &str) -> Option<Result<Statement>> {
    let span = split::statements(script).last()?;
    Some(Tokens::read(script, span).and_then(|tokens| statement(script, &tokens)))
}

/// The text of a script's last statement.
pub fn last_statement(script: &str) -> &str {
    split::statements(script).last().map_or("", |span| &script[span.start..span.end])
}

/// Parses a text that is one query, without a semicolon.
pub fn parse_query(sql: &str) -> Result<Query> {
    query(Cursor::new(&Tokens::read(sql, Span { start: 0, end: sql.len() })?), &[])
}

fn statement(script: &str, tokens: &Tokens) -> Result<Statement> {
    let mut cursor = Cursor::new(tokens);
    // One session is all the system that there is.
    _ = cursor.eat_all(&[Keyword::ALTER, Keyword::SESSION])
        || cursor.eat_all(&[Keyword::ALTER, Keyword::SYSTEM]);
    if cursor.eat(Keyword::SET) {
        return option::set(cursor);
    }
    if cursor.eat(Keyword::RESET) {
        return option::reset(cursor);
    }
    if cursor.index() > 0 {
        return Err(cursor.expected("SET or RESET"));
    }
    match statement::read(script, cursor)? {
        Some(statement) => Ok(statement),
        None => query(cursor, &STATEMENT_WORDS).map(Statement::Query),
    }
}

/// `other_starts` are the words that could stand here besides those that begin a query.
fn query(cursor: Cursor, other_starts: &[&'static str]) -> Result<Query> {
    let first = cursor.text().to_uppercase();
    if first != "(" && !QUERY_WORDS.contains(&first.as_str()) {
        return Err(not_a_query(&cursor, &first, other_starts));
    }
    size::check(cursor.tokens())?;
    let tree = dialect::parse(cursor.tokens().from(cursor.index()))
        .map_err(|fault| diagnose::explain(fault, cursor.tokens(), cursor.index()))?;
    lower::query(*tree, cursor)
}

fn not_a_query(cursor: &Cursor, first: &str, other_starts: &[&'static str]) -> Error {
    if !OTHER_STATEMENTS.split(' ').any(|word| word == first) {
        let starts = QUERY_WORDS.iter().chain(other_starts).copied();
        return cursor.expected("a statement such as SELECT").did_you_mean(first, starts);
    }
    // Statements that run reach this only where a query must stand, as after EXPLAIN.
    if STATEMENT_WORDS.contains(&first) {
        return cursor.unsupported(&format!("{first} in place of a query"), 1);
    }
    cursor.unsupported(first, 1)
}
