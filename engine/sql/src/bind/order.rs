//! ORDER BY and DISTINCT ON, which may need more than the select list has.

use planlab_plan::{Column, Error, Expr, OrderedExpr, Result, SortKey};

use super::list::{Selected, named_item};
use super::scope::{Field, Scope};
use super::unnest::unnested_name;
use super::{Binder, Purpose, Rows};
use crate::syntax::{Body, Item, OrderItem, SelectItem};

/// The select list, followed by what only ORDER BY and DISTINCT ON need.
pub(super) struct Selection {
    pub items: Vec<Selected>,
    pub visible: usize,
    sorted_by: Vec<SortedBy>,
    /// The item for each key of DISTINCT ON.
    pub distinct_on: Vec<usize>,
}

struct SortedBy {
    item: usize,
    descending: bool,
    nulls_first: bool,
}

impl Selection {
    /// Whether rows that agree on the select list agree on this item too.
    fn follows_from_visible(&self, item: usize) -> bool {
        let is_selected = |part: &Expr| {
            !part.is_volatile() && self.items[..self.visible].iter().any(|own| own.expr == *part)
        };
        item < self.visible
            || self.items[item]
                .expr
                .replace(&mut |part| is_selected(part).then(|| Expr::null(part.ty())))
                .is_constant()
    }

    /// Sorts by `order`, unless there is an ORDER BY.
    pub fn sort_by_default(&mut self, order: &[OrderedExpr]) {
        if !self.sorted_by.is_empty() {
            return;
        }
        for &OrderedExpr { ref expr, descending, nulls_first } in order {
            let item = self.item_of(expr.clone(), "");
            self.sorted_by.push(SortedBy { item, descending, nulls_first });
        }
    }

    /// The position of the item with this value, which is added if there is none.
    fn item_of(&mut self, expr: Expr, text: &str) -> usize {
        self.items.iter().position(|item| item.expr == expr).unwrap_or_else(|| {
            self.items.push(Selected::unlabelled(expr, text, text));
            self.items.len() - 1
        })
    }

    /// `columns` has one for each item.
    pub fn sort_keys(&self, columns: &[Column]) -> Vec<SortKey> {
        let key = |&SortedBy { item, descending, nulls_first }| SortKey {
            column: columns[item].clone(),
            descending,
            nulls_first,
        };
        self.sorted_by.iter().map(key).collect()
    }
}

impl Binder<'_> {
    /// ORDER BY after a UNION, VALUES or a query in parentheses, where only the result's columns are in sight.
    pub(super) fn sorted(
        &mut self,
        rows: Rows,
        body: &Body,
        order: &[OrderItem],
        purpose: Purpose,
    ) -> Result<Rows> {
        let Some((first, last)) = order.first().zip(order.last()) else { return Ok(rows) };
        let span = first.span.to(last.span);
        let fields: Vec<Field> =
            rows.columns.iter().map(|named| Field::new(None, &named.name, &named.column)).collect();
        let mut items: Vec<_> = fields.iter().map(|field| Selected::of_field(field, span)).collect();
        items.iter_mut().zip(first_texts(body)).for_each(|(item, text)| item.text.clone_from(text));
        let sort = |this: &mut Self| {
            let selection = this.selection(items, order, None, purpose)?;
            if selection.items.len() > selection.visible {
                return Ok(this.project(rows.plan, selection, purpose, span)?.0);
            }
            let columns: Vec<Column> = rows.columns.iter().map(|named| named.column.clone()).collect();
            Ok(Rows { order: selection.sort_keys(&columns), ..rows })
        };
        Ok(self.within(Scope::new(fields, Some("this ORDER BY")), sort)?.0)
    }

    /// `distinct` has the keys of DISTINCT ON, or none for plain DISTINCT.
    pub(super) fn selection(
        &mut self,
        items: Vec<Selected>,
        order: &[OrderItem],
        distinct: Option<&[Item]>,
        purpose: Purpose,
    ) -> Result<Selection> {
        let visible = items.len();
        let mut selection = Selection { items, visible, sorted_by: Vec::new(), distinct_on: Vec::new() };
        for key in distinct.unwrap_or_default() {
            let item = self.item_for(key, &mut selection, "DISTINCT ON")?;
            selection.distinct_on.push(item);
        }
        for &OrderItem { ref key, descending, nulls_first, .. } in order {
            let Some(key) = key else {
                selection.sorted_by.extend((0..visible).map(|item| SortedBy {
                    item,
                    descending,
                    nulls_first,
                }));
                continue;
            };
            let item = self.item_for(key, &mut selection, "ORDER BY")?;
            if distinct.is_some_and(<[Item]>::is_empty) && !selection.follows_from_visible(item) {
                let message =
                    format!("with DISTINCT, ORDER BY can use only what is selected, and {} is not", key.text);
                return Err(Error::binding(message).at(key.expr.span));
            }
            selection.sorted_by.push(SortedBy { item, descending, nulls_first });
        }
        if purpose == Purpose::Input && selection.distinct_on.is_empty() {
            selection.items.truncate(visible);
            selection.sorted_by.clear();
        }
        Ok(selection)
    }

    /// The position of the item that `key` stands for, which is added if there is none.
    fn item_for(&mut self, key: &Item, selection: &mut Selection, clause: &str) -> Result<usize> {
        if let Some(index) = named_item(key, &selection.items[..selection.visible], clause)? {
            return Ok(index);
        }
        Ok(selection.item_of(self.expr(&key.expr)?, &key.text))
    }
}

/// The texts of the first select list up to what may be several columns, which ORDER BY may repeat to name the result's columns.
fn first_texts(mut body: &Body) -> Vec<&String> {
    loop {
        body = match body {
            Body::Combined(combination) => &combination.inputs[0],
            Body::Parenthesized(query) => &query.body,
            Body::Values(..) => return Vec::new(),
            Body::Select(select) => {
                let texts = select.items.content.iter().map_while(|item| match item {
                    SelectItem::Value { item: own, .. } if unnested_name(item).is_none() => Some(&own.text),
                    _ => None,
                });
                return texts.collect();
            }
        }
    }
}
