//! Turns sqlparser's complaint into an error in plain words, at the token that caused it.

use planlab_plan::Error;
use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::Token;

use super::dialect;
use super::tokens::{Tokens, index_at};
use crate::{limits, words};

/// The keywords that are offered for a misspelt word, commonest first.
const KEYWORDS: &str = "SELECT FROM WHERE GROUP ORDER BY HAVING LIMIT OFFSET JOIN LEFT RIGHT INNER OUTER FULL \
    CROSS ON USING AND OR NOT AS IN IS NULL LIKE BETWEEN EXISTS DISTINCT UNION ALL CASE WHEN THEN ELSE END \
    DESC ASC NULLS FIRST LAST WITH INTERVAL OVER PARTITION ROWS RANGE UNBOUNDED PRECEDING FOLLOWING CURRENT \
    RECURSIVE INTERSECT EXCEPT QUALIFY WINDOW FILTER LATERAL";

/// How many tokens before the fault a misspelt keyword is looked for: it may have passed for an alias.
const LOOK_BACK: usize = 2;

/// Each candidate costs one more parse, so only this many are tried for a word.
const ATTEMPTS: usize = 3;

/// And none in a statement of more tokens than this.
const MOST_TOKENS: usize = 20_000;

struct Fault {
    index: usize,
    /// sqlparser's words for what should stand there.
    expected: Option<String>,
}

/// `start` is the first token of the query that failed to parse.
pub(super) fn explain(complaint: ParserError, tokens: &Tokens, start: usize) -> Error {
    let Some(fault) = innermost(complaint, tokens, start, None) else {
        let message = format!("too many levels of nesting: the limit is {}", limits::NESTING);
        return Error::limit(message).at(tokens.span(start).to(tokens.span(tokens.end())));
    };
    let suspects = (fault.index.saturating_sub(LOOK_BACK).max(start)..=fault.index).rev();
    let mut respelt = suspects.filter_map(|suspect| misspelt_keyword(tokens, start, suspect, fault.index));
    respelt.next().unwrap_or_else(|| describe(&fault, tokens))
}

/// When a subquery fails to parse, sqlparser tries to read something else there and blames its first word.
/// The subquery is then parsed alone, to find the real fault. None if the nesting is too deep.
fn innermost(
    mut complaint: ParserError,
    tokens: &Tokens,
    mut start: usize,
    edit: Option<(usize, &str)>,
) -> Option<Fault> {
    loop {
        let ParserError::ParserError(message) = &complaint else { return None };
        let fault = read_complaint(message, tokens);
        let first_word = edit.filter(|(index, _)| *index == fault.index).map(|(_, word)| word);
        let begins_subquery = fault.index > start
            && *tokens.token(fault.index - 1) == Token::LParen
            && (matches!(tokens.keyword(fault.index), Keyword::SELECT | Keyword::WITH)
                || first_word == Some("SELECT"));
        if !begins_subquery {
            return Some(fault);
        }
        start = fault.index;
        complaint = match parse_edited(tokens, start, edit) {
            Some(inner) => inner,
            None => return Some(Fault { index: tokens.end(), expected: Some(")".to_owned()) }),
        };
        if matches!(&complaint, ParserError::ParserError(message) if ends_subquery(message)) {
            return Some(fault);
        }
    }
}

/// Whether a subquery was sound up to its closing parenthesis, so that the fault is that it stands there.
fn ends_subquery(message: &str) -> bool {
    message.starts_with("Expected: end of statement, found: ) ")
}

/// Parses from `start` with one token replaced by a keyword, and gives the complaint if there is one.
fn parse_edited(tokens: &Tokens, start: usize, edit: Option<(usize, &str)>) -> Option<ParserError> {
    let mut edited = tokens.from(start);
    if let Some((index, keyword)) = edit.filter(|(index, _)| *index >= start) {
        edited[index - start].token = Token::make_keyword(keyword);
    }
    dialect::parse(edited).err()
}

/// Reads "Expected: …, found: … at Line: 1, Column: 7". A few complaints have neither part.
fn read_complaint(message: &str, tokens: &Tokens) -> Fault {
    let column = message.rsplit_once(", Column: ").and_then(|(_, column)| column.parse().ok());
    let expected = message.strip_prefix("Expected: ").and_then(|rest| rest.split_once(", found: "));
    match column {
        Some(column) => {
            Fault { index: index_at(column), expected: expected.map(|(expected, _)| expected.to_owned()) }
        }
        None => unplaced(message, tokens).unwrap_or(Fault { index: tokens.end(), expected: None }),
    }
}

/// The fault behind those complaints that sqlparser gives no place.
fn unplaced(message: &str, tokens: &Tokens) -> Option<Fault> {
    use Keyword::{ANTI, EXTRACT, FROM, JOIN, LEFT, OUTER, RIGHT, SEMI};
    let lacks = |index: usize, allowed: &[Keyword], expected: &str| {
        let is_fault = message.contains(expected) && !allowed.contains(&tokens.keyword(index));
        is_fault.then(|| Fault { index, expected: Some(expected.to_owned()) })
    };
    (0..tokens.end()).find_map(|index| match tokens.keyword(index) {
        LEFT | RIGHT if *tokens.token(index + 1) != Token::LParen => {
            lacks(index + 1, &[ANTI, JOIN, OUTER, SEMI], "JOIN")
        }
        EXTRACT => lacks(index + 3, &[FROM], "FROM"),
        _ => None,
    })
}

/// Suggests a keyword for the word at `suspect` only if parsing then gets past the fault.
fn misspelt_keyword(tokens: &Tokens, start: usize, suspect: usize, fault: usize) -> Option<Error> {
    let written = tokens.text(suspect);
    if !words::is_plain(written)
        || words::is_reserved(written)
        || written.len() < 2
        || tokens.end() > MOST_TOKENS
    {
        return None;
    }
    let mut candidates: Vec<&str> = KEYWORDS.split(' ').collect();
    for _ in 0..ATTEMPTS {
        let error = Error::syntax(format!("unexpected word {written}")).at(tokens.span(suspect));
        let error = error.did_you_mean(written, candidates.iter().copied());
        let keyword = error.suggestion.clone()?;
        let edit = Some((suspect, keyword.as_str()));
        let next_fault =
            parse_edited(tokens, start, edit).and_then(|next| innermost(next, tokens, start, edit));
        if next_fault.is_none_or(|next| next.index > fault + 1) {
            return Some(error);
        }
        candidates.retain(|candidate| *candidate != keyword);
    }
    None
}

fn describe(fault: &Fault, tokens: &Tokens) -> Error {
    let Fault { index, expected } = fault;
    let unexpected = |advice: &str| {
        Error::syntax(format!("unexpected {}{advice}", tokens.shown(*index))).at(tokens.span(*index))
    };
    match (tokens.token(*index), expected.as_deref()) {
        (Token::Char('‘' | '’' | '“' | '”'), _) => {
            unexpected("; SQL needs straight quotes (' or \")")
        }
        (Token::RParen, Some("end of statement")) => unexpected(", which closes nothing"),
        (Token::EOF, None) => {
            Error::syntax("the statement is incomplete or malformed").at(tokens.span(*index))
        }
        (_, Some("end of statement")) => {
            after_complete_query(tokens, *index).unwrap_or_else(|| unexpected(""))
        }
        (_, None) => unexpected(""),
        (_, Some("an expression")) if tokens.keyword(*index) == Keyword::SELECT => {
            unexpected("; a subquery needs parentheses of its own")
        }
        (_, Some(expected)) => {
            let mut error = tokens.expected(&in_plain_words(expected), *index);
            if matches!(expected, "an expression" | "table name") && stands_for_name(tokens, *index) {
                error.message += &format!("; if it is a name, write \"{}\"", tokens.text(*index));
            }
            error
        }
    }
}

/// The usual reasons why something is left over after a query.
fn after_complete_query(tokens: &Tokens, index: usize) -> Option<Error> {
    use Keyword::{BY, FROM, GROUP, HAVING, LIMIT, ORDER, SELECT, WHERE};
    let advice = match tokens.keyword(index) {
        GROUP | ORDER if tokens.keyword(index + 1) != BY => return Some(tokens.expected("BY", index + 1)),
        FROM | WHERE | GROUP | HAVING | ORDER | LIMIT => {
            "clauses come once each, in the order SELECT, FROM, WHERE, GROUP BY, HAVING, ORDER BY, LIMIT"
        }
        SELECT => "put a semicolon between two statements",
        _ if matches!(tokens.token(index), Token::Word(_) | Token::Period) => {
            "is a comma or a keyword missing before it?"
        }
        _ => return None,
    };
    Some(Error::syntax(format!("unexpected {}; {advice}", tokens.shown(index))).at(tokens.span(index)))
}

/// Whether a keyword is followed by what would follow a name.
fn stands_for_name(tokens: &Tokens, index: usize) -> bool {
    matches!(tokens.token(index), Token::Word(_))
        && (matches!(tokens.token(index + 1), Token::Comma | Token::Eq | Token::RParen | Token::EOF)
            || matches!(tokens.keyword(index + 1), Keyword::FROM | Keyword::WHERE))
}

fn in_plain_words(expected: &str) -> String {
    match expected {
        "(" | ")" | "," => format!("\"{expected}\""),
        "identifier" | "an identifier after AS" | "an identifier or a '*' after '.'" => "a name".to_owned(),
        "table name" => "a table".to_owned(),
        "a concrete value" | "a value" | "literal int" => "a number".to_owned(),
        "joined table" | "JOIN or APPLY after CROSS" => "JOIN".to_owned(),
        "a data type name" => "a type".to_owned(),
        "date/time field" => "a unit such as DAY".to_owned(),
        "ROWS, RANGE, GROUPS" => "PARTITION BY, ORDER BY, ROWS, RANGE, GROUPS or \")\"".to_owned(),
        _ if expected.starts_with("SELECT, VALUES") => "SELECT".to_owned(),
        _ if expected.ends_with("after IS") => "NULL, TRUE, FALSE or DISTINCT FROM after IS".to_owned(),
        _ => expected.to_owned(),
    }
}
