//! SET and RESET, read straight from their tokens.

use planlab_plan::Result;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use crate::{Statement, Word};

pub(super) fn set(mut cursor: Cursor) -> Result<Statement> {
    let name = name(&mut cursor)?;
    if !cursor.eat_token(&Token::Eq) && !cursor.eat(Keyword::TO) {
        return Err(cursor.expected("= or TO after the option's name"));
    }
    let value = value(&mut cursor)?;
    finish(cursor, Statement::Set { name, value })
}

pub(super) fn reset(mut cursor: Cursor) -> Result<Statement> {
    let name = if cursor.eat(Keyword::ALL) { None } else { Some(name(&mut cursor)?) };
    finish(cursor, Statement::Reset { name })
}

fn name(cursor: &mut Cursor) -> Result<Word> {
    let start = cursor.index();
    let mut parts = Vec::new();
    while parts.is_empty() || cursor.eat_token(&Token::Period) {
        parts.push(cursor.word().ok_or_else(|| cursor.expected("an option's name"))?.text);
    }
    Ok(Word { text: parts.join("."), span: cursor.since(start) })
}

/// A word, quoted text, or a number with its sign and unit, as in `512MB`.
fn value(cursor: &mut Cursor) -> Result<Word> {
    if let Some(word) = cursor.word() {
        return Ok(word);
    }
    let start = cursor.index();
    cursor.eat_token(&Token::Minus);
    if !matches!(cursor.token(), Token::Number(..)) {
        return Err(cursor.expected("a value for the option"));
    }
    cursor.skip(1);
    cursor.skip(matches!(cursor.token(), Token::Word(_)).into());
    Ok(Word { text: cursor.text_since(start), span: cursor.since(start) })
}

fn finish(cursor: Cursor, statement: Statement) -> Result<Statement> {
    if *cursor.token() == Token::EOF { Ok(statement) } else { Err(cursor.expected("a semicolon")) }
}
