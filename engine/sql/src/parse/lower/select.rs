//! One SELECT: its clauses, and its list with the stars.

use planlab_plan::{Error, Result};
use sqlparser::ast;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::Lowering;
use crate::Word;
use crate::syntax::{Change, Clause, Expr, Item, Select, SelectItem, Star, StarChange};

impl Lowering<'_> {
    pub(super) fn select(&mut self, select: ast::Select) -> Result<Select> {
        let ast::Select {
            select_token: _,
            optimizer_hints: _,
            distinct,
            select_modifiers,
            top,
            top_before_distinct: _,
            projection,
            exclude,
            into,
            from,
            lateral_views,
            prewhere,
            selection,
            connect_by,
            group_by,
            cluster_by,
            distribute_by,
            sort_by,
            having,
            named_window,
            qualify,
            window_before_qualify,
            value_table_mode,
            flavor: _,
        } = select;
        let start = self.cursor.index();
        let begins_with_from = self.cursor.eat(Keyword::FROM);
        let (early, late) = if begins_with_from { (from, Vec::new()) } else { (Vec::new(), from) };
        let mut select = Select::all_of(self.list(early, Self::joined_table)?, self.cursor.since(start));
        let list_start = self.cursor.index();
        if self.cursor.eat(Keyword::SELECT) {
            self.refuse_unknown(select_modifiers.is_some() || value_table_mode.is_some())?;
            select.distinct = self.distinct(distinct)?;
            if top.is_some() {
                return Err(self.cursor.unsupported_spelling("TOP", 1, "LIMIT"));
            }
            if !self.cursor.is_at(Keyword::FROM) {
                select.items.content = self.list(projection, Self::select_item)?;
            }
            select.items.span = self.cursor.since(list_start);
        }
        self.refuse(into.is_some(), "SELECT INTO", 1)?;
        if !late.is_empty() {
            select.from = self.clause(1, |this| this.list(late, Self::joined_table))?.content;
        }
        self.refuse_unknown(exclude.is_some() || !lateral_views.is_empty() || prewhere.is_some())?;
        select.filter = self.condition(selection)?;
        self.refuse(!connect_by.is_empty(), "CONNECT BY", 2)?;
        select.group = self.group_by(group_by)?;
        self.refuse_unknown(!(cluster_by.is_empty() && distribute_by.is_empty() && sort_by.is_empty()))?;
        select.having = self.condition(having)?;
        if window_before_qualify {
            (select.windows, select.qualify) = (self.named_windows(named_window)?, self.condition(qualify)?);
        } else {
            (select.qualify, select.windows) = (self.condition(qualify)?, self.named_windows(named_window)?);
        }
        Ok(Select { span: self.cursor.since(start), ..select })
    }

    fn distinct(&mut self, distinct: Option<ast::Distinct>) -> Result<Option<Clause<Vec<Item>>>> {
        match distinct {
            Some(ast::Distinct::On(keys)) if keys.is_empty() => {
                Err(Error::syntax("DISTINCT ON needs a value in its parentheses").at(self.cursor.here()))
            }
            Some(ast::Distinct::On(keys)) => {
                self.check_keys(keys.len())?;
                self.clause(2, |this| this.parenthesized(|this| this.list(keys, Self::item))).map(Some)
            }
            Some(ast::Distinct::Distinct) => self.clause(1, |_| Ok(Vec::new())).map(Some),
            Some(ast::Distinct::All) | None => {
                self.cursor.eat(Keyword::ALL);
                Ok(None)
            }
        }
    }

    fn condition(&mut self, condition: Option<ast::Expr>) -> Result<Option<Clause<Expr>>> {
        condition.map(|condition| self.clause(1, |this| this.expr(condition))).transpose()
    }

    fn select_item(&mut self, item: ast::SelectItem) -> Result<SelectItem> {
        use ast::SelectItemQualifiedWildcardKind::ObjectName;
        let start = self.cursor.index();
        let (owner, options) = match item {
            ast::SelectItem::UnnamedExpr(expr) => {
                return Ok(SelectItem::Value { item: self.item(expr)?, alias: None });
            }
            ast::SelectItem::ExprWithAlias { expr, alias } => {
                let item = self.item(expr)?;
                self.cursor.eat(Keyword::AS);
                return Ok(SelectItem::Value { item, alias: Some(self.word(&alias)?) });
            }
            ast::SelectItem::Wildcard(options) => (Vec::new(), options),
            ast::SelectItem::QualifiedWildcard(ObjectName(name), options) => {
                (self.path(name.0.iter().map(ast::ObjectNamePart::as_ident))?, options)
            }
            _ => return Err(self.unknown_syntax()),
        };
        self.cursor.eat_token(&Token::Period);
        self.pass(&Token::Mul)?;
        let changes = self.star_changes(options)?;
        Ok(SelectItem::Star(Star { owner, changes, span: self.cursor.since(start) }))
    }

    fn star_changes(&mut self, options: ast::WildcardAdditionalOptions) -> Result<Vec<StarChange>> {
        let ast::WildcardAdditionalOptions {
            wildcard_token: _,
            opt_ilike,
            opt_exclude,
            opt_except,
            opt_replace,
            opt_rename,
            opt_alias,
        } = options;
        self.refuse_unknown(opt_ilike.is_some() || opt_alias.is_some())?;
        let of_any_table = |column: Word, change| StarChange { table: None, column, change };
        let excluded = opt_exclude.map(|exclude| match exclude {
            ast::ExcludeSelectItem::Single(name) => vec![name],
            ast::ExcludeSelectItem::Multiple(names) => names,
        });
        let mut changes = self.changes(excluded, |this, name| {
            let parts: Vec<_> = name.0.iter().filter_map(|part| part.as_ident().cloned()).collect();
            let (table, column) = this.column_name(&parts)?;
            Ok(StarChange { table, column, change: Change::Exclude })
        })?;
        let excepted =
            opt_except.map(|except| [vec![except.first_element], except.additional_elements].concat());
        changes.extend(
            self.changes(excepted, |this, name| Ok(of_any_table(this.word(&name)?, Change::Exclude)))?,
        );
        changes.extend(self.changes(opt_replace.map(|replace| replace.items), |this, item| {
            let value = this.expr(item.expr)?;
            this.cursor.eat(Keyword::AS);
            Ok(of_any_table(this.word(&item.column_name)?, Change::Replace(value)))
        })?);
        let renamed = opt_rename.map(|rename| match rename {
            ast::RenameSelectItem::Single(item) => vec![item],
            ast::RenameSelectItem::Multiple(items) => items,
        });
        changes.extend(self.changes(renamed, |this, item| {
            let column = this.word(&item.ident)?;
            this.cursor.eat(Keyword::AS);
            Ok(of_any_table(column, Change::Rename(this.word(&item.alias)?)))
        })?);
        Ok(changes)
    }

    /// A keyword and its list, which needs no parentheses if it has one entry.
    fn changes<T>(
        &mut self,
        entries: Option<Vec<T>>,
        lower: impl FnMut(&mut Self, T) -> Result<StarChange>,
    ) -> Result<Vec<StarChange>> {
        let Some(entries) = entries else { return Ok(Vec::new()) };
        self.cursor.skip(1);
        self.perhaps_parenthesized(|this| this.list(entries, lower))
    }

    pub(super) fn item(&mut self, expr: ast::Expr) -> Result<Item> {
        let start = self.cursor.index();
        let expr = self.expr(expr)?;
        Ok(Item { expr, text: self.cursor.text_since(start) })
    }
}
