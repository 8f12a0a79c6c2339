//! Joins. One side is held and indexed by its keys while the other streams by. Without keys all held
//! rows share one entry of the index, which makes it a block nested loop.

pub(crate) mod dependent;
mod index;
mod marks;
mod probe;

use planlab_plan::{self as plan, Column, Comparison, Expr, JoinKind, Plan, Result, Risk, Side};

use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{Conditions, Program};
use crate::node::{Node, Operator, Outlet, Task};
use marks::{Mark, Shape};
use probe::Prober;

/// Each equality of a row that is IN a subquery triples the searches, so any further ones are only tested.
const MOST_TEST_KEYS: usize = 3;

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
    let (test_keys, keys_settle_test) = split_test(join);
    let searches = Searches { compiler, left: &left.columns, right: &right.columns, held: join.build };
    let searches = searches.plan(keys, test_keys)?;
    let test =
        join.kind.test().filter(|_| !keys_settle_test).map(|test| compiler.program(test, &pair_columns));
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

/// The equalities of an IN subquery's comparison that are hashed, and whether they are all of it.
fn split_test(join: &plan::Join<Plan>) -> (Vec<Key<'_>>, bool) {
    let terms = join.kind.test().map_or(&[][..], Expr::and_terms);
    let unshielded = terms.iter().enumerate().filter(|(at, term)| *at == 0 || term.risk() != Risk::BadValue);
    let keys: Vec<Key> = unshielded.filter_map(|(_, term)| key_of(join, term)).take(MOST_TEST_KEYS).collect();
    let is_all = keys.len() == terms.len();
    (keys, is_all)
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

/// The pairs that one search finds: those with equal keys, where some other values are NULL.
#[derive(Clone, Default)]
struct Pattern<'a> {
    keys: Vec<Key<'a>>,
    null_left: Vec<&'a Expr>,
    null_right: Vec<&'a Expr>,
}

impl Searches<'_> {
    /// An IN subquery is true where its values are equal, and else unknown where each two are equal or have a NULL.
    fn plan(&self, keys: Vec<Key>, test_keys: Vec<Key>) -> Result<Vec<Search>> {
        let mut patterns = vec![Pattern { keys, ..Pattern::default() }];
        for key in test_keys {
            for at in 0..patterns.len() {
                let (mut on_left, mut on_right) = (patterns[at].clone(), patterns[at].clone());
                patterns[at].keys.push(key);
                if !key.null_safe {
                    on_left.null_left.push(key.left);
                    on_right.null_right.push(key.right);
                    patterns.extend([on_left, on_right]);
                }
            }
        }
        patterns.iter().map(|pattern| self.search(pattern)).collect()
    }

    fn search(&self, Pattern { keys, null_left, null_right }: &Pattern) -> Result<Search> {
        let left = self.side(keys.iter().map(|key| key.left).collect(), null_left, self.left)?;
        let right = self.side(keys.iter().map(|key| key.right).collect(), null_right, self.right)?;
        let (held, streamed) = if self.held == Side::Left { (left, right) } else { (right, left) };
        let mark = if null_left.is_empty() && null_right.is_empty() { Mark::Matched } else { Mark::Unknown };
        Ok(Search { held, streamed, null_safe: keys.iter().map(|key| key.null_safe).collect(), mark })
    }

    fn side(&self, keys: Vec<&Expr>, must_be_null: &[&Expr], columns: &[Column]) -> Result<SearchSide> {
        let tests: Vec<Expr> = must_be_null.iter().map(|&value| Expr::null_test(value.clone())).collect();
        let filter = Conditions::new(self.compiler.programs(&tests, columns)?);
        Ok(SearchSide { keys: self.compiler.programs(keys, columns)?, filter })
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
