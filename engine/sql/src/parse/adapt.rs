//! Fits the tokens to sqlparser's grammar where it lacks a form. Each token keeps its place, and lowering
//! walks the tokens as they were written, so it finds what has been left out here.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tokens::keyword_of;

/// How far a query has come, inside one pair of parentheses.
#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    Start,
    BeganWithFrom,
    Other,
}

/// Leaves out a frame's EXCLUDE, gives `FROM t WHERE …` its `SELECT *`, and `EXISTS (SELECT FROM …)` its star.
pub(super) fn adapted(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    use Keyword::*;
    let mut fitted = Vec::with_capacity(tokens.len());
    let (mut progress, mut enclosing) = (Progress::Start, Vec::new());
    let mut rest = tokens.into_iter();
    while let Some(mut next) = rest.next() {
        // sqlparser reads `E'…'` in any dialect, but takes it for a value only in its own.
        if let Token::EscapedStringLiteral(text) = next.token {
            next.token = Token::SingleQuotedString(text);
        }
        let before = fitted.last().map_or(NoKeyword, |last: &TokenWithSpan| keyword_of(&last.token));
        match (&next.token, keyword_of(&next.token)) {
            (Token::LParen, _) => enclosing.push(std::mem::take(&mut progress)),
            (Token::RParen, _) => progress = enclosing.pop().unwrap_or_default(),
            // Neither an alias nor `* EXCEPT (…)` begins anything.
            (_, UNION | INTERSECT | EXCEPT) if before == AS => {}
            (_, EXCEPT) if fitted.last().is_some_and(|last| last.token == Token::Mul) => {}
            (_, UNION | INTERSECT | EXCEPT) => progress = Progress::Start,
            (_, SELECT | UPDATE | DELETE) => progress = Progress::Other,
            (_, FROM) if before == SELECT && is_after_exists(&fitted) => {
                fitted.push(TokenWithSpan::new(Token::Mul, next.span))
            }
            (_, FROM) if progress == Progress::Start && before != DISTINCT => {
                progress = Progress::BeganWithFrom
            }
            (_, WHERE | GROUP | HAVING | WINDOW | QUALIFY) if progress == Progress::BeganWithFrom => {
                let select = [Token::make_keyword("SELECT"), Token::Mul];
                fitted.extend(select.map(|token| TokenWithSpan::new(token, next.span)));
                progress = Progress::Other;
            }
            (_, EXCLUDE) if matches!(before, PRECEDING | FOLLOWING | ROW) => {
                if let Some(length) = exclusion_length(rest.as_slice()) {
                    rest.nth(length - 1);
                    continue;
                }
            }
            _ => {}
        }
        fitted.push(next);
    }
    fitted
}

fn is_after_exists(fitted: &[TokenWithSpan]) -> bool {
    matches!(fitted, [.., exists, _, _] if keyword_of(&exists.token) == Keyword::EXISTS)
}

/// How many words after EXCLUDE say what it excludes.
fn exclusion_length(after: &[TokenWithSpan]) -> Option<usize> {
    let length = after.iter().take(3).position(|next| next.token == Token::RParen)?;
    let words: Vec<String> =
        after[..length].iter().map(|next| next.token.to_string().to_uppercase()).collect();
    matches!(words.join(" ").as_str(), "CURRENT ROW" | "GROUP" | "TIES" | "NO OTHERS").then_some(length)
}
