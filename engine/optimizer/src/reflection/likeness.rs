//! Two blocks under operators that must be alike: which column is which, and what the query filters besides.

use planlab_plan::{AggregateCall, Column, Expr, Ids, NamedExpr};

use super::block::Block;
use super::facts::Facts;
use super::miss::Miss;
use super::overlay::{Judge, Layer, Overlay, Translation};
use crate::rules::lineage::equal_means_same;

/// Two blocks with the same leaves, of which the query's has no more rows.
struct Twins<'a> {
    view: &'a Block,
    query: &'a Block,
    context: &'a [Expr],
}

pub(super) struct Likeness {
    pub translation: Translation,
    /// The query's.
    pub facts: Facts,
    /// The query's conditions that the reflection lacks.
    pub extra: Vec<Expr>,
}

impl Judge for Twins<'_> {
    type Found = Likeness;

    fn check_scan(&self, _: usize, _: usize) -> Result<(), Miss> {
        Ok(())
    }

    fn check_optional(&self, _: usize) -> Result<(), Miss> {
        Err(Miss::Shape(self.view.leaves[0].clone()))
    }

    fn judge(
        &self,
        Overlay { mut translation, lifted, .. }: Overlay,
        ids: &mut Ids,
    ) -> Result<Likeness, Miss> {
        let own: Vec<Expr> = self.view.exprs().map(|condition| translation.expr(condition, ids)).collect();
        let mut extra: Vec<Expr> = lifted.into_iter().chain(self.query.exprs().cloned()).collect();
        let facts = Facts::new(&[&extra, self.context].concat(), &self.query.not_null());
        if !own.iter().all(|condition| facts.imply(condition)) {
            return Err(Miss::Shape(self.view.leaves[0].clone()));
        }
        let not_null: Vec<Column> =
            self.view.not_null().iter().map(|own| translation.column(own, ids)).collect();
        let known = Facts::new(&[&own, self.context].concat(), &not_null);
        extra.retain(|condition| !known.imply(condition));
        Ok(Likeness { translation, facts, extra })
    }
}

impl Likeness {
    pub fn of(
        view: &Block,
        query: &Block,
        context: &[Expr],
        start: &Translation,
        ids: &mut Ids,
    ) -> Option<Likeness> {
        let size = |block: &Block| (block.leaves.len(), block.attachments.len());
        let layer = Layer { view, query, context, judge: &Twins { view, query, context } };
        (size(view) == size(query)).then(|| layer.find(start.clone(), ids).ok())?
    }

    pub fn is_same(&mut self, own: &Expr, other: &Expr, ids: &mut Ids) -> bool {
        self.facts.are_same(&self.translation.expr(own, ids), other)
    }

    pub fn call(&mut self, own: &AggregateCall, ids: &mut Ids) -> AggregateCall {
        let mut call = own.clone();
        call.exprs_mut().for_each(|expr| *expr = self.translation.expr(expr, ids));
        call
    }

    /// Pairs the columns that two inputs hand on.
    pub fn pair_columns(
        &mut self,
        blocks: [&Block; 2],
        columns: [&[Column]; 2],
        outer: &mut Translation,
        ids: &mut Ids,
    ) {
        for own in columns[0] {
            let value = self.translation.expr(&blocks[0].definition(own), ids);
            let others = || columns[1].iter().map(|other| (other, blocks[1].definition(other)));
            let same = others().find(|(_, other)| *other == value);
            let same = same.or_else(|| others().find(|(_, other)| self.facts.are_same(&value, other)));
            same.into_iter().for_each(|(other, _)| outer.pair(own, other));
        }
    }

    /// The extra conditions in terms of `items`, if that is all they read.
    pub fn lifted(&self, items: &[NamedExpr]) -> Option<Vec<Expr>> {
        let as_item = |part: &Expr| {
            let mut exact =
                items.iter().filter(|item| equal_means_same(item.expr.ty()) && !item.expr.is_constant());
            exact
                .find(|item| Facts::default().are_same(&item.expr, part))
                .map(|item| Expr::column(&item.column))
        };
        let lift = |condition: &Expr| {
            let mut reads_more = false;
            let lifted = condition.replace(&mut |part| {
                let item = as_item(part);
                reads_more |= item.is_none() && part.as_column().is_some();
                item
            });
            (!reads_more).then_some(lifted)
        };
        self.extra.iter().map(lift).collect()
    }
}
