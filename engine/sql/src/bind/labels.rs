//! What people read in a plan: the aliases of tables and the labels of columns.

use std::collections::{HashMap, HashSet};

use planlab_plan::{Catalog, Column, Expr, ExprKind, Ids, Syntax, Type, UniqueNames};

use crate::Query;
use crate::words::is_plain;

/// A computed column is labelled with its own text up to this many characters.
const SHORT_TEXT: usize = 32;

pub(super) struct Labels {
    /// In lower case, the column names that two different tables of the query have.
    shared_names: HashSet<String>,
    texts: HashSet<String>,
    pub with_names: UniqueNames,
}

impl Labels {
    pub fn new(query: &Query, catalog: &Catalog) -> Labels {
        let tables: HashSet<_> = query.tables.iter().filter_map(|name| catalog.table(name)).collect();
        let mut uses: HashMap<String, usize> = HashMap::new();
        for column in tables.iter().flat_map(|table| &table.columns) {
            *uses.entry(column.name.to_lowercase()).or_default() += 1;
        }
        Labels {
            shared_names: uses.into_iter().filter(|(_, uses)| *uses > 1).map(|(name, _)| name).collect(),
            texts: HashSet::new(),
            with_names: UniqueNames::default(),
        }
    }

    pub fn is_shared(&self, column_name: &str) -> bool {
        self.shared_names.contains(&column_name.to_lowercase())
    }

    /// A column for `expr`. `is_final` says that no other expression will ever read it.
    pub fn computed(&mut self, ids: &mut Ids, expr: &Expr, alias: Option<&str>, is_final: bool) -> Column {
        let (name, needs_parentheses) = match expr.kind() {
            ExprKind::Column(column) => (column.name(), false),
            ExprKind::Cast { implicit: true } => ("value", true),
            ExprKind::Cast { .. } => ("converted", false),
            ExprKind::Coalesce => ("coalesce", false),
            ExprKind::Case => ("choice", false),
            ExprKind::Call(function) if function.syntax() == Syntax::Call => (function.name(), false),
            ExprKind::Call(function) if function.syntax() == Syntax::Extract => {
                (expr.args()[0].as_literal().and_then(|part| part.as_text()).unwrap_or("part"), false)
            }
            ExprKind::Call(function) if function.syntax() == Syntax::Subscript => {
                let key = expr.args()[1].as_literal().and_then(|key| key.as_text());
                (key.filter(|key| is_plain(key)).unwrap_or("item"), false)
            }
            _ if expr.ty() == Type::Boolean => ("condition", true),
            _ => ("value", true),
        };
        // A label that looked like a constant or another column would be misread where it is used.
        let is_bare = expr.args().is_empty() && !expr.is_volatile();
        let text = match is_final {
            _ if expr.parts().nth(SHORT_TEXT).is_some() => None,
            true => Some(expr.to_string()),
            false if is_bare => None,
            false if needs_parentheses => Some(format!("({expr})")),
            false => Some(expr.to_string()),
        };
        self.column(ids, &name.to_lowercase(), text, alias, expr.ty())
    }

    /// Labelled with the user's alias, or else its `text` if that is short and new, or else its `name`.
    pub fn column(
        &mut self,
        ids: &mut Ids,
        name: &str,
        text: Option<String>,
        alias: Option<&str>,
        ty: Type,
    ) -> Column {
        if let Some(alias) = alias {
            return ids.column(alias, alias, ty);
        }
        let text =
            text.filter(|text| text.chars().count() <= SHORT_TEXT && self.texts.insert(text.to_lowercase()));
        ids.column(name, text.as_deref().unwrap_or(name), ty)
    }
}
