//! What GROUP BY asks for: its keys, and the sets of them to group by.

use std::collections::HashSet;

use planlab_plan::{ColumnSet, Error, Expr, NamedExpr, Result, Span};

use super::Binder;
use super::list::{Selected, named_item};
use super::lookup::find;
use super::scope::Relation;
use crate::limits;
use crate::syntax::{Clause, Form, GroupBy, Grouping, Item};

/// Positions among the keys.
type Set = Vec<usize>;

pub(super) struct Groups {
    pub keys: Vec<Key>,
    pub sets: Vec<Set>,
}

/// A key of GROUP BY, with the alias that the select list gives it.
pub(super) struct Key {
    pub expr: Expr,
    pub alias: Option<String>,
}

impl Groups {
    /// All rows in one group.
    pub fn whole() -> Groups {
        Groups { keys: Vec::new(), sets: vec![Vec::new()] }
    }

    fn position(&mut self, expr: Expr, items: &[Selected]) -> usize {
        self.keys.iter().position(|earlier| earlier.expr == expr).unwrap_or_else(|| {
            let alias = items.iter().filter(|item| item.expr == expr).find_map(|item| item.label.clone());
            self.keys.push(Key { expr, alias });
            self.keys.len() - 1
        })
    }
}

impl Binder<'_> {
    /// Two names for one column are two keys, which grouping sets pad separately. So each gets its own column.
    pub(super) fn separate_twins(
        &mut self,
        from: Relation,
        group: Option<&Clause<GroupBy>>,
    ) -> Result<Relation> {
        let Some(Clause { content: GroupBy::Listed(grouping), span }) = group else { return Ok(from) };
        if is_one_set(grouping) {
            return Ok(from);
        }
        let (mut fields, mut seen, mut copies) = (from.fields, ColumnSet::new(), Vec::new());
        for field in fields.iter_mut().filter(|field| !field.is_merged) {
            if field.value.as_column().is_some_and(|column| seen.contains(column)) {
                let column = self.ids.column(&field.name, &field.name, field.value.ty());
                let expr = std::mem::replace(&mut field.value, Expr::column(&column));
                copies.push(NamedExpr { column, expr });
            }
            seen.extend(field.value.as_column());
        }
        Ok(Relation { plan: self.extended(from.plan, copies, *span)?, fields, order: from.order })
    }

    /// Two items that both say `random()` are two values, and so two keys. The later one gets a column.
    pub(super) fn separate_draws(&mut self, items: &mut [Selected], span: Span) -> Result<()> {
        let mut seen = HashSet::new();
        for item in items.iter_mut().filter(|item| item.expr.is_volatile()) {
            if !seen.insert(item.expr.clone()) {
                item.expr = self.pin(item.expr.clone(), span)?;
            }
        }
        Ok(())
    }

    /// None if ALL finds no key.
    pub(super) fn groups(&mut self, written: &Clause<GroupBy>, items: &[Selected]) -> Result<Option<Groups>> {
        let mut groups = Groups::whole();
        let GroupBy::Listed(grouping) = &written.content else {
            for item in items.iter().filter(|item| self.is_key_of_all(&item.expr)) {
                groups.position(item.expr.clone(), items);
            }
            groups.sets = vec![(0..groups.keys.len()).collect()];
            return Ok(Some(groups).filter(|groups| !groups.keys.is_empty()));
        };
        self.scope.bars_aggregates = Some("GROUP BY");
        groups.sets = self.sets(grouping, &mut groups, items, written.span)?;
        self.scope.bars_aggregates = None;
        Ok(Some(groups))
    }

    /// GROUP BY ALL takes the items that differ from row to row, and hold no aggregate or window function.
    fn is_key_of_all(&self, item: &Expr) -> bool {
        let (scope, sources) = (&self.scope, self.scope.sources(item.columns()));
        scope.fields.iter().any(|field| field.value.columns().intersects(&sources))
            && !scope.reads_aggregate(&sources)
            && !scope.reads_window(&sources)
    }

    fn sets(
        &mut self,
        grouping: &Grouping,
        groups: &mut Groups,
        items: &[Selected],
        span: Span,
    ) -> Result<Vec<Set>> {
        let parts = match grouping {
            Grouping::Key(key) => return Ok(vec![vec![groups.position(self.group_key(key, items)?, items)]]),
            Grouping::Product(parts)
            | Grouping::Sets(parts)
            | Grouping::Rollup(parts)
            | Grouping::Cube(parts) => parts,
        };
        let mut sets: Vec<Set> =
            if matches!(grouping, Grouping::Sets(_)) { Vec::new() } else { vec![Vec::new()] };
        for part in parts {
            let mut own = self.sets(part, groups, items, span)?;
            match grouping {
                Grouping::Sets(_) => sets.extend(own),
                Grouping::Rollup(_) | Grouping::Cube(_) if own.len() > 1 => {
                    return Err(Error::binding(
                        "ROLLUP and CUBE take keys or lists of keys, and no other groupings",
                    )
                    .at(span));
                }
                Grouping::Rollup(_) => sets.insert(0, joined(sets[0].clone(), &own[0])),
                Grouping::Cube(_) => {
                    own.push(Vec::new());
                    sets = product(sets, &own, span)?;
                }
                Grouping::Product(_) | Grouping::Key(_) => sets = product(sets, &own, span)?,
            }
            check_size(sets.len(), sets.iter().map(Vec::len).sum(), span)?;
        }
        Ok(sets)
    }

    /// Here, unlike in ORDER BY, a column of FROM comes before a select item of the same name.
    fn group_key(&mut self, key: &Item, items: &[Selected]) -> Result<Expr> {
        let is_field = match &key.expr.form {
            Form::Column { table: None, name } => find(&self.scope.fields, None, name)?.is_some(),
            _ => false,
        };
        let expr = match if is_field { None } else { named_item(key, items, "GROUP BY")? } {
            Some(index) => items[index].expr.clone(),
            None => self.expr(&key.expr)?,
        };
        let what = match expr.columns() {
            read if self.scope.reads_aggregate(read) => "an aggregate",
            read if self.scope.reads_window(read) => "a window function",
            _ => return Ok(expr),
        };
        Err(Error::binding(format!("GROUP BY {} refers to {what}, which cannot be a key", key.text))
            .at(key.expr.span))
    }
}

fn is_one_set(grouping: &Grouping) -> bool {
    match grouping {
        Grouping::Key(_) => true,
        Grouping::Product(parts) => parts.iter().all(is_one_set),
        Grouping::Sets(_) | Grouping::Rollup(_) | Grouping::Cube(_) => false,
    }
}

fn joined(mut set: Set, more: &[usize]) -> Set {
    for key in more {
        if !set.contains(key) {
            set.push(*key);
        }
    }
    set
}

fn product(left: Vec<Set>, right: &[Set], span: Span) -> Result<Vec<Set>> {
    let entries = |sets: &[Set]| sets.iter().map(Vec::len).sum::<usize>();
    let most_entries = entries(&left) * right.len() + entries(right) * left.len();
    check_size(left.len() * right.len(), most_entries, span)?;
    Ok(left.iter().flat_map(|set| right.iter().map(|more| joined(set.clone(), more))).collect())
}

fn check_size(sets: usize, entries: usize, span: Span) -> Result<()> {
    limits::check(sets, limits::GROUPING_SETS, "grouping sets", span)?;
    limits::check(entries, limits::REPEATED_PARTS, "keys in all grouping sets together", span)
}
