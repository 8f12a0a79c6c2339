//! The sqlparser dialect: PostgreSQL's precedence and reserved words, with backticks.

use std::any::TypeId;
use std::cell::Cell;

use sqlparser::ast;
use sqlparser::dialect::{Dialect, DuckDbDialect, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::adapt::adapted;
use super::tokens::{group_length, keyword_of};
use crate::{limits, words};

/// sqlparser counts up to four calls for a level of parentheses, and one for each NOT or sign.
const RECURSION: usize = 4 * limits::NESTING + 10;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Power {
    NotAnOperator,
    Or,
    And,
    Not,
    Is,
    Comparison,
    Pattern,
    Other,
    Sum,
    Product,
    Exponent,
    Sign,
    Cast,
}

/// The power of `token` after an operand. `next` is the token that follows it.
pub(super) fn power(token: &Token, next: &Token) -> Power {
    use Keyword::{BETWEEN, ILIKE, IN, LIKE, REGEXP, RLIKE, SIMILAR};
    let is_pattern = |keyword| matches!(keyword, BETWEEN | ILIKE | IN | LIKE | REGEXP | RLIKE | SIMILAR);
    match token {
        Token::Word(word) => match (word.keyword, keyword_of(next)) {
            (Keyword::OR, _) => Power::Or,
            (Keyword::AND, _) => Power::And,
            (Keyword::IS, _) => Power::Is,
            (Keyword::NOT, keyword) | (keyword, _) if is_pattern(keyword) => Power::Pattern,
            (Keyword::AT, Keyword::TIME) | (Keyword::COLLATE, _) => Power::Exponent,
            _ => Power::NotAnOperator,
        },
        Token::Eq | Token::DoubleEq | Token::Neq | Token::Spaceship => Power::Comparison,
        Token::Lt | Token::LtEq | Token::Gt | Token::GtEq => Power::Comparison,
        Token::StringConcat | Token::Pipe | Token::Ampersand | Token::ShiftLeft | Token::ShiftRight => {
            Power::Other
        }
        Token::Arrow | Token::LongArrow | Token::Tilde | Token::TildeAsterisk => Power::Other,
        Token::ExclamationMarkTilde | Token::ExclamationMarkTildeAsterisk | Token::DoubleTilde => {
            Power::Other
        }
        Token::Plus | Token::Minus => Power::Sum,
        Token::Mul | Token::Div | Token::Mod => Power::Product,
        Token::Caret => Power::Exponent,
        Token::DoubleColon => Power::Cast,
        _ => Power::NotAnOperator,
    }
}

/// Parses tokens that are one whole query.
pub(super) fn parse(tokens: Vec<TokenWithSpan>) -> Result<Box<ast::Query>, ParserError> {
    let dialect = Planlab { has_tokens: true, ..Planlab::default() };
    let mut parser =
        Parser::new(&dialect).with_recursion_limit(RECURSION).with_tokens_with_locations(adapted(tokens));
    let query = parser.parse_query()?;
    match parser.peek_token_ref() {
        next if next.token == Token::EOF => Ok(query),
        next => parser.expected_ref("end of statement", next),
    }
}

#[derive(Debug, Default)]
pub(super) struct Planlab {
    /// Where the second term of an AND or an OR is about to be read.
    second_term: Cell<Option<usize>>,
    /// Whether it serves the parser, and not the tokenizer.
    has_tokens: bool,
}

/// Reads all further terms of an AND or an OR into a flat list, where sqlparser would build a tree as deep as
/// the chain is long. The list travels as a ROLLUP, which cannot otherwise stand inside an expression.
fn further_terms(parser: &mut Parser) -> Result<ast::Expr, ParserError> {
    let connective = parser.get_current_token().token.clone();
    let mut terms = Vec::new();
    while terms.is_empty() || parser.parse_keyword(keyword_of(&connective)) {
        terms.push(parser.parse_subexpr(power(&connective, &Token::EOF) as u8)?);
    }
    Ok(ast::Expr::Rollup(vec![terms]))
}

/// Whether a query begins at `start` with FROM, with VALUES, or as `(SELECT 1) UNION SELECT 2` does.
fn begins_unusual_query(parser: &Parser, start: usize) -> bool {
    use Keyword::{EXCEPT, FETCH, FROM, INTERSECT, LIMIT, OFFSET, ORDER, UNION, VALUES};
    match keyword_of(&parser.token_at(start).token) {
        FROM => return true,
        VALUES => return parser.token_at(start + 1).token == Token::LParen,
        _ => {}
    }
    let tokens = (start..).map(|index| &parser.token_at(index).token);
    let after = keyword_of(&parser.token_at(start + group_length(tokens)).token);
    parser.token_at(start).token == Token::LParen
        && matches!(after, EXCEPT | FETCH | INTERSECT | LIMIT | OFFSET | ORDER | UNION)
}

/// Inside an expression, sqlparser knows a subquery only by a SELECT or WITH right after its parenthesis.
fn unusual_subquery(parser: &mut Parser) -> Option<Result<ast::Expr, ParserError>> {
    let index = parser.index();
    let opens = |index: usize| parser.token_at(index).token == Token::LParen;
    let before = keyword_of(&parser.token_at(index.wrapping_sub(2)).token);
    // After ANY it has already passed the parenthesis, and will pass the closing one itself.
    if matches!(before, Keyword::ALL | Keyword::ANY | Keyword::SOME)
        && opens(index - 1)
        && begins_unusual_query(parser, index)
    {
        return Some(parser.parse_query().map(ast::Expr::Subquery));
    }
    (opens(index) && begins_unusual_query(parser, index + 1)).then(|| {
        parser.advance_token();
        let query = parser.parse_query()?;
        parser.expect_token(&Token::RParen).map(|_| ast::Expr::Subquery(query))
    })
}

/// What follows a GROUPING SETS that stands inside another.
fn inner_grouping_sets(parser: &mut Parser) -> Result<ast::Expr, ParserError> {
    parser.expect_token(&Token::LParen)?;
    let sets = parser.parse_comma_separated(|parser| {
        if !parser.consume_token(&Token::LParen) {
            return Ok(vec![parser.parse_expr()?]);
        }
        let keys = parser.parse_comma_separated0(Parser::parse_expr, Token::RParen)?;
        parser.expect_token(&Token::RParen).map(|_| keys)
    })?;
    parser.expect_token(&Token::RParen).map(|_| ast::Expr::GroupingSets(sets))
}

/// Whether the token is a keyword that `is_listed` knows.
fn is_keyword(token: &TokenWithSpan, is_listed: fn(&str) -> bool) -> bool {
    matches!(&token.token, Token::Word(word) if word.keyword != Keyword::NoKeyword && is_listed(&word.value))
}

/// The hooks that only switch a piece of grammar on or off. Some is on so that it can be refused by name.
macro_rules! switches {
    ($($hook:ident: $answer:expr,)*) => {$(
        fn $hook(&self) -> bool {
            $answer
        }
    )*};
}

impl Dialect for Planlab {
    switches! {
        allow_extract_custom: true,
        allow_extract_single_quotes: true,
        support_map_literal_syntax: true,
        supports_array_typedef_with_brackets: true,
        supports_bitwise_shift_operators: true,
        supports_comma_separated_trim: true,
        supports_cte_materialization: true,
        supports_dictionary_syntax: true,
        supports_filter_during_aggregation: true,
        supports_from_first_select: true,
        supports_group_by_expr: true,
        supports_group_by_with_modifier: true,
        supports_left_associative_joins_without_parens: false,
        supports_limit_comma: true,
        supports_map_typedef_with_parentheses: true,
        supports_nested_comments: true,
        supports_numeric_literal_underscores: true,
        supports_order_by_all: true,
        supports_select_wildcard_except: true,
        supports_select_wildcard_exclude: true,
        supports_select_wildcard_rename: true,
        supports_select_wildcard_replace: true,
        supports_string_escape_constant: true,
        supports_values_as_table_factor: true,
        supports_window_function_null_treatment_arg: true,
    }

    /// The parser reads the type `STRUCT(…)` only for DuckDB, and treats it no differently in the rest of a query.
    fn dialect(&self) -> TypeId {
        if self.has_tokens { TypeId::of::<DuckDbDialect>() } else { TypeId::of::<Planlab>() }
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic() || character == '_'
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric() || character == '_' || character == '$'
    }

    fn supports_string_literal_column_alias(&self, after_as: bool) -> bool {
        after_as
    }

    fn supports_string_literal_table_alias(&self, after_as: bool) -> bool {
        after_as
    }

    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        matches!(keyword, Keyword::CASE | Keyword::CAST | Keyword::EXISTS | Keyword::INTERVAL | Keyword::NOT)
    }

    fn is_column_alias(&self, _: &Keyword, parser: &mut Parser) -> bool {
        !is_keyword(parser.get_current_token(), words::is_reserved)
    }

    fn is_table_factor(&self, _: &Keyword, parser: &mut Parser) -> bool {
        !is_keyword(parser.get_current_token(), words::is_reserved_in_from)
    }

    fn is_table_alias(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        *keyword != Keyword::MINUS && self.is_table_factor(keyword, parser)
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        Some(Ok(power(&parser.peek_token_ref().token, &parser.peek_nth_token_ref(1).token) as u8))
    }

    /// sqlparser asks this only for the operands of signs, `~`, NOT, BETWEEN and LIKE.
    fn prec_value(&self, precedence: Precedence) -> u8 {
        match precedence {
            Precedence::MulDivModOp => Power::Sign as u8,
            Precedence::PlusMinus => Power::Other as u8,
            Precedence::UnaryNot => Power::Not as u8,
            _ => Power::Pattern as u8,
        }
    }

    fn parse_infix(
        &self,
        parser: &mut Parser,
        _: &ast::Expr,
        _: u8,
    ) -> Option<Result<ast::Expr, ParserError>> {
        if parser.peek_keyword(Keyword::AND) || parser.peek_keyword(Keyword::OR) {
            self.second_term.set(Some(parser.index() + 1));
        }
        None
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<ast::Expr, ParserError>> {
        if self.second_term.take() == Some(parser.index()) {
            return Some(further_terms(parser));
        }
        if parser.parse_keywords(&[Keyword::GROUPING, Keyword::SETS]) {
            return Some(inner_grouping_sets(parser));
        }
        let next = parser.peek_token_ref();
        if is_keyword(next, words::is_clause_word) {
            return Some(parser.expected_ref("an expression", next));
        }
        unusual_subquery(parser)
    }
}
