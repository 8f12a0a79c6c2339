//! GROUP BY, with GROUPING SETS, ROLLUP and CUBE.

use planlab_plan::Result;
use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, GroupByWithModifier};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::Lowering;
use crate::syntax::{Clause, GroupBy, Grouping};

impl Lowering<'_> {
    pub(super) fn group_by(&mut self, group: ast::GroupByExpr) -> Result<Option<Clause<GroupBy>>> {
        let (entries, modifiers) = match group {
            ast::GroupByExpr::All(modifiers) => {
                let all = self.clause(3, |_| Ok(GroupBy::All))?;
                return self.refuse_unknown(!modifiers.is_empty()).map(|()| Some(all));
            }
            ast::GroupByExpr::Expressions(entries, _) if entries.is_empty() => return Ok(None),
            ast::GroupByExpr::Expressions(entries, modifiers) => (entries, modifiers),
        };
        let lower = |this: &mut Self| {
            let parts = this.groupings(entries)?;
            let grouping = match modifiers.as_slice() {
                [] => Grouping::Product(parts),
                [GroupByWithModifier::Rollup] => Grouping::Rollup(parts),
                [GroupByWithModifier::Cube] => Grouping::Cube(parts),
                _ => return Err(this.unknown_syntax()),
            };
            this.cursor.skip(2 * modifiers.len());
            Ok(GroupBy::Listed(grouping))
        };
        self.clause(2, lower).map(Some)
    }

    fn groupings(&mut self, entries: Vec<ast::Expr>) -> Result<Vec<Grouping>> {
        self.check_keys(entries.len())?;
        self.list(entries, Self::grouping)
    }

    fn grouping(&mut self, entry: ast::Expr) -> Result<Grouping> {
        let kind = match self.cursor.keyword() {
            Keyword::ROLLUP => Some(Grouping::Rollup as fn(_) -> _),
            Keyword::CUBE => Some(Grouping::Cube as fn(_) -> _),
            _ => None,
        };
        match (entry, kind) {
            (ast::Expr::Tuple(keys), _) => {
                self.parenthesized(|this| this.groupings(keys)).map(Grouping::Product)
            }
            (ast::Expr::GroupingSets(sets), _) => self.key_lists(2, sets).map(Grouping::Sets),
            (ast::Expr::Rollup(lists) | ast::Expr::Cube(lists), Some(kind)) => {
                self.key_lists(1, lists).map(kind)
            }
            // Inside GROUPING SETS, sqlparser takes the two for calls.
            (
                ast::Expr::Function(ast::Function { args: ast::FunctionArguments::List(list), .. }),
                Some(kind),
            ) => {
                self.cursor.skip(1);
                let part = |this: &mut Self, arg| match arg {
                    FunctionArg::Unnamed(FunctionArgExpr::Expr(entry)) => this.grouping(entry),
                    _ => Err(this.unknown_syntax()),
                };
                self.parenthesized(|this| this.list(list.args, part)).map(kind)
            }
            (key, _) => self.item(key).map(Grouping::Key),
        }
    }

    /// `keywords` keywords, then `(a, (b, c), ())`.
    fn key_lists(&mut self, keywords: usize, lists: Vec<Vec<ast::Expr>>) -> Result<Vec<Grouping>> {
        self.cursor.skip(keywords);
        self.pass(&Token::LParen)?;
        let parts = self.list(lists, |this, keys| {
            this.perhaps_parenthesized(|this| this.groupings(keys)).map(Grouping::Product)
        })?;
        self.pass(&Token::RParen).map(|()| parts)
    }
}
