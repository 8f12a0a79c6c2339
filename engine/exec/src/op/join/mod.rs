//! Joins. One side is held and indexed by its keys while the other streams by. Without keys all held
//! rows share one entry of the index, which makes it a block nested loop.

pub(crate) mod dependent;
mod index;
mod marks;
mod probe;

use planlab_plan::{self as plan, Column, Comparison, Expr, JoinKind, Plan, Result, Side};

use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{Conditions, Program};
use crate::node::{Node, Operator, Outlet, Task};
use marks::{Mark, Shape};
use probe::Prober;

struct Join {
    shape: Shape,
    held_side: Side,
    held: Node,
    streamed: Node,
    searches: Vec<Search>,
    /// The conditions that are not keys, for pairs of a left and a right row.
    residual: Conditions,
    /// The comparison of an IN subquery, unless the searches settle it.
    test: Option<Program>,
    /// For a product that will run to its end: the fewest rows that the held and the streamed side can have.
    certain_rows: Option<(u64, u64)>,
}

/// One way in which rows find each other. Only an IN subquery has more than one.
struct Search {
    held: SearchSide,
    streamed: SearchSide,
    /// For each key, whether NULL matches NULL.
    null_safe: Vec<bool>,
    /// What a pair that passes the residual conditions means.
    mark: Mark,
}

struct SearchSide {
    keys: Vec<Program>,
    /// Which rows take part.
    filter: Conditions,
}

#[derive(Clone, Copy)]
struct Key<'a> {
    left: &'a Expr,
    right: &'a Expr,
    null_safe: bool,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    join: &plan::Join<Plan>,
    of_left: Demand,
    of_right: Demand,
) -> Result<Compiled> {
    let is_whole_product = join.kind == JoinKind::Inner && join.on.is_empty() && of_left.all_rows;
    let certain = |side| compiler.certain_rows(join.input(side));
    let certain_rows = is_whole_product.then(|| (certain(join.build), certain(join.build.other())));
    let left =
        compiler.node(&join.left, if join.build == Side::Left { of_left.in_full() } else { of_left })?;
    let right =
        compiler.node(&join.right, if join.build == Side::Right { of_right.in_full() } else { of_right })?;
    let pair_columns = [left.columns.as_slice(), &right.columns].concat();
    let (keys, residual) = split_conditions(join);
    let test_key = join.kind.test().and_then(|test| key_of(join, test));
    let searches = Searches { compiler, left: &left.columns, right: &right.columns, held: join.build };
    let searches = searches.plan(keys, test_key)?;
    let test =
        join.kind.test().filter(|_| test_key.is_none()).map(|test| compiler.program(test, &pair_columns));
    let residual = Conditions::new(compiler.programs(residual, &pair_columns)?);
    let (shape, columns) = Shape::new(&join.kind, &left, &right);
    let (held, streamed) = if join.build == Side::Left { (left, right) } else { (right, left) };
    let (held_side, test) = (join.build, test.transpose()?);
    Ok((Box::new(Join { shape, held_side, held, streamed, searches, residual, test, certain_rows }), columns))
}

fn split_conditions(join: &plan::Join<Plan>) -> (Vec<Key<'_>>, Vec<&Expr>) {
    let (mut keys, mut residual) = (Vec::new(), Vec::new());
    for conjunct in &join.on {
        match key_of(join, &conjunct.expr) {
            Some(key) => keys.push(key),
            None => residual.extend(conjunct.expr.and_terms()),
        }
    }
    (keys, residual)
}

fn key_of<'a>(join: &plan::Join<Plan>, condition: &'a Expr) -> Option<Key<'a>> {
    let (left, right) = join.equated(condition)?;
    Some(Key { left, right, null_safe: condition.as_comparison()?.0 == Comparison::NotDistinct })
}

struct Searches<'a> {
    compiler: &'a Compiler<'a>,
    left: &'a [Column],
    right: &'a [Column],
    held: Side,
}

impl Searches<'_> {
    /// An IN subquery is true where its two values are equal, and else unknown where either is NULL.
    fn plan(&self, keys: Vec<Key>, test: Option<Key>) -> Result<Vec<Search>> {
        let all_keys: Vec<Key> = keys.iter().copied().chain(test).collect();
        let mut searches = vec![self.search(&all_keys, None, None, Mark::Matched)?];
        if let Some(test) = test.filter(|test| !test.null_safe) {
            searches.push(self.search(&keys, Some(test.left), None, Mark::Unknown)?);
            searches.push(self.search(&keys, None, Some(test.right), Mark::Unknown)?);
        }
        Ok(searches)
    }

    fn search(
        &self,
        keys: &[Key],
        null_left: Option<&Expr>,
        null_right: Option<&Expr>,
        mark: Mark,
    ) -> Result<Search> {
        let left = self.side(keys.iter().map(|key| key.left).collect(), null_left, self.left)?;
        let right = self.side(keys.iter().map(|key| key.right).collect(), null_right, self.right)?;
        let (held, streamed) = if self.held == Side::Left { (left, right) } else { (right, left) };
        Ok(Search { held, streamed, null_safe: keys.iter().map(|key| key.null_safe).collect(), mark })
    }

    fn side(&self, keys: Vec<&Expr>, must_be_null: Option<&Expr>, columns: &[Column]) -> Result<SearchSide> {
        let filter = self.compiler.programs(&must_be_null.cloned().map(Expr::null_test), columns)?;
        Ok(SearchSide { keys: self.compiler.programs(keys, columns)?, filter: Conditions::new(filter) })
    }
}

impl Operator for Join {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let (least_held, least_streamed) = self.certain_rows.unwrap_or_default();
            account.foresee(least_held.saturating_mul(least_streamed))?;
            let held = self.held.collect(account).await?;
            account.foresee(least_streamed.saturating_mul(held.rows.rows() as u64))?;
            let mut prober = Prober::new(self, &held.rows, account)?;
            self.streamed.run(account.meter, &mut async |batch| prober.probe(&batch, &mut out).await).await?;
            prober.finish(&mut out).await
        })
    }
}
