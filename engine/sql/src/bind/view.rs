//! Views. Each use parses and binds the view's query anew, as if it were written there.

use std::mem::take;

use planlab_plan::{Error, Result, Span, ViewDef, same_name};

use super::query::rename;
use super::scope::Relation;
use super::{Binder, Request};
use crate::parse::parse_view;
use crate::syntax::Alias;
use crate::{Query, Word, limits};

pub(super) struct Views {
    /// Those that are being bound, outermost first. After an error, the last is the one that has it.
    open: Vec<String>,
    /// What the statement has come to with all uses of views so far.
    bytes: usize,
    tables: usize,
}

impl Views {
    pub fn new(query: &Query) -> Views {
        Views { open: Vec::new(), bytes: 0, tables: query.tables.len() }
    }
}

impl Binder<'_> {
    pub(super) fn view(&mut self, view: &ViewDef, span: Span) -> Result<Relation> {
        if let Some(first) = self.views.open.iter().position(|open| same_name(open, &view.name)) {
            let circle = self.views.open[first..].join(" → ");
            return Err(Error::binding(format!("a view cannot read itself: {circle} → {}", view.name)));
        }
        self.views.open.push(view.name.clone());
        let is_outermost = self.views.open.len() == 1;
        // It sees nothing of the query that uses it.
        let scope = take(&mut self.scope);
        let (enclosing, with_tables) = (take(&mut self.enclosing), take(&mut self.with_tables));
        let relation = self.expand(view, span);
        (self.scope, self.enclosing, self.with_tables) = (scope, enclosing, with_tables);
        match (relation, self.views.open.last()) {
            (Ok(relation), _) => {
                self.views.open.pop();
                Ok(relation)
            }
            (Err(error), Some(faulty)) if is_outermost => {
                Err(Error::new(error.kind, format!("in the view {faulty}: {error}")).at(span))
            }
            (Err(error), _) => Err(error),
        }
    }

    fn expand(&mut self, view: &ViewDef, span: Span) -> Result<Relation> {
        self.views.bytes += view.sql.len();
        limits::check(self.views.open.len(), limits::VIEWS, "views inside one another", span)?;
        limits::check(self.nesting, limits::AROUND_A_VIEW, "levels of nesting around a view", span)?;
        limits::check(self.views.bytes, limits::LENGTH, "bytes in the views of one statement", span)?;
        let query = parse_view(&view.sql, span)?;
        self.views.tables += query.tables.len();
        limits::check(self.views.tables, limits::TABLES, "tables", span)?;
        let word = |text: &String| Word { text: text.clone(), span };
        let names = Alias { name: word(&view.name), columns: view.columns.iter().map(word).collect() };
        let mut relation = Relation::from(self.query(&query.root, Request::ordered(&names.column_names()))?);
        rename(relation.fields.iter_mut().map(|field| &mut field.name).collect(), &names)?;
        Ok(relation)
    }
}
