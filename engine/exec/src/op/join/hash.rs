//! The hash join and the nested loop. One side is held, and the other streams by. A nested loop has no keys, so
//! every streamed row meets every held one.

use std::rc::Rc;

use planlab_plan::{Column, Expr, Join, JoinKey, JoinKind, Method, Plan, Result, Side};

use super::marks::Mark;
use super::matcher::Pairing;
use super::probe::Prober;
use super::table::SearchSide;
use crate::compile::{Compiler, Demand, Staged};
use crate::expr::Conditions;
use crate::join_filter::{self, JoinFilter};
use crate::meter::Account;
use crate::node::{Flow, Node};
use crate::pipeline::Stage;

/// Each equality of a row that is IN a subquery triples the searches, so any further ones are only tested.
const MOST_TEST_KEYS: usize = 3;

pub(crate) struct HashJoin {
    pub(super) pairing: Pairing,
    pub held: Node,
    pub(super) searches: Vec<Search>,
    /// For a product that will run to its end: the fewest rows that the held and the streamed side can have.
    certain_rows: Option<(u64, u64)>,
    /// Each with the position of its key.
    filters: Vec<(usize, Rc<JoinFilter>)>,
}

/// One way in which rows find each other. Only an IN subquery has more than one.
pub(super) struct Search {
    pub held: SearchSide,
    pub streamed: SearchSide,
    /// For each key, whether NULL matches NULL.
    pub null_safe: Vec<bool>,
    /// What a pair that passes the residual conditions means.
    pub mark: Mark,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    plan: &Plan,
    join: &Join<Plan>,
    of_left: Demand,
    of_right: Demand,
) -> Result<Staged> {
    let hashes = *plan.method() != Method::NestedLoop;
    let keys: Vec<JoinKey> = join.condition_keys().filter(|_| hashes).collect();
    let filters = join_filter::lay_routes(compiler, plan.id(), join, &keys);
    let is_whole_product = join.kind == JoinKind::Inner && join.on.is_empty() && of_left.all_rows;
    let certain = |side| compiler.certain_rows(join.input(side));
    let certain_rows = is_whole_product.then(|| (certain(join.build), certain(join.build.other())));
    let left =
        compiler.node(&join.left, if join.build == Side::Left { of_left.in_full() } else { of_left })?;
    let right =
        compiler.node(&join.right, if join.build == Side::Right { of_right.in_full() } else { of_right })?;
    let test_keys: Vec<JoinKey> = join.test_keys().filter(|_| hashes).take(MOST_TEST_KEYS).collect();
    let test = join.kind.test().filter(|test| test.and_terms().len() > test_keys.len());
    let (pairing, columns) =
        Pairing::new(compiler, join, &keys, test, join.build, [&left.columns, &right.columns])?;
    let searches = Searches { compiler, left: &left.columns, right: &right.columns, held: join.build };
    let searches = searches.plan(&keys, &test_keys)?;
    let (held, streamed) = if join.build == Side::Left { (left, right) } else { (right, left) };
    Ok((
        streamed,
        Stage::Join(Box::new(HashJoin { pairing, held, searches, certain_rows, filters })),
        columns,
    ))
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
    keys: Vec<&'a JoinKey>,
    null_left: Vec<&'a Expr>,
    null_right: Vec<&'a Expr>,
}

impl Searches<'_> {
    /// An IN subquery is true where its values are equal, and else unknown where each two are equal or have a NULL.
    fn plan(&self, keys: &[JoinKey], test_keys: &[JoinKey]) -> Result<Vec<Search>> {
        let mut patterns = vec![Pattern { keys: keys.iter().collect(), ..Pattern::default() }];
        for key in test_keys {
            for at in 0..patterns.len() {
                let (mut on_left, mut on_right) = (patterns[at].clone(), patterns[at].clone());
                patterns[at].keys.push(key);
                if !key.null_safe {
                    on_left.null_left.push(&key.left);
                    on_right.null_right.push(&key.right);
                    patterns.extend([on_left, on_right]);
                }
            }
        }
        patterns.iter().map(|pattern| self.search(pattern)).collect()
    }

    fn search(&self, Pattern { keys, null_left, null_right }: &Pattern) -> Result<Search> {
        let left = self.side(keys.iter().map(|key| &key.left).collect(), null_left, self.left)?;
        let right = self.side(keys.iter().map(|key| &key.right).collect(), null_right, self.right)?;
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

impl HashJoin {
    /// Runs the held side, and makes the filters for the scans of the other.
    pub async fn hold<'a>(&'a self, account: Account<'a>) -> Flow<Prober<'a>> {
        let (least_held, least_streamed) = self.certain_rows.unwrap_or_default();
        account.foresee(least_held.saturating_mul(least_streamed))?;
        let held = self.held.collect(account).await?;
        account.foresee(least_streamed.saturating_mul(held.rows.rows() as u64))?;
        for (key, filter) in &self.filters {
            filter.fill(&self.searches[0].held.keys[*key], &held.rows, account).await?;
        }
        Ok(Prober::new(self, held, account)?)
    }
}
