//! Where rows are when an operator runs in several copies, and what that asks of its inputs. The search and the
//! verifier both go by this.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use crate::{
    Column, Expr, HasProps, Join, JoinKey, JoinKind, Method, NamedExpr, Op, Risk, Side, comma_separated,
};

/// How the rows of an operator lie among the minor fragments that run it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Distribution {
    /// All in one.
    #[default]
    Singleton,
    /// Each in one of several, and it does not matter which.
    Random,
    /// Each in the one that a hash of these picks, so rows that agree on them are together.
    Hash(Vec<Expr>),
    /// All in each.
    Broadcast,
}

/// A distribution for each input.
pub type Spread = SmallVec<[Distribution; 2]>;

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Distribution::Singleton => f.write_str("in one fragment"),
            Distribution::Random => f.write_str("spread in any way"),
            Distribution::Hash(keys) => write!(f, "hashed by {}", comma_separated(keys)),
            Distribution::Broadcast => f.write_str("broadcast"),
        }
    }
}

impl Distribution {
    /// The same of an input that has the columns. A key is computed for all rows there, so it must not fail.
    fn passed_to(&self, input: &impl HasProps) -> Option<Distribution> {
        let Distribution::Hash(keys) = self else { return Some(self.clone()) };
        let fits = |key: &Expr| key.columns().is_subset(&input.props().column_set) && can_be_hashed(key);
        keys.iter().all(fits).then(|| self.clone())
    }

    /// For an operator that needs the rows together which agree on `keys`: each column with what it is made of.
    fn grouping<'a>(&self, keys: impl Iterator<Item = (&'a Column, Expr)>) -> Option<Distribution> {
        let keys: Vec<_> = keys.filter(|(_, expr)| !expr.is_volatile()).collect();
        let source =
            |own: &Expr| Some(keys.iter().find(|(column, _)| own.as_column() == Some(column))?.1.clone());
        let hashed: Vec<Expr> = match self {
            Distribution::Hash(wanted) => wanted.iter().map(source).collect::<Option<_>>()?,
            _ => keys.into_iter().map(|(_, expr)| expr).collect(),
        };
        (!hashed.is_empty()).then_some(Distribution::Hash(hashed))
    }

    fn below_items(&self, items: &[NamedExpr]) -> Distribution {
        let Distribution::Hash(keys) = self else { return self.clone() };
        let item = |column: &Column| Some(items.iter().find(|item| item.column == *column)?.expr.clone());
        Distribution::Hash(keys.iter().map(|key| key.substitute(item)).collect())
    }
}

fn can_be_hashed(key: &Expr) -> bool {
    key.risk() != Risk::BadValue && !key.is_volatile()
}

impl<C: HasProps> Op<C> {
    /// The ways in which copies of the operator together make its rows, and leave them as `wanted`, which is
    /// neither singleton nor broadcast. A scan has no input, and each copy reads some row groups.
    pub fn spreads(&self, method: &Method, wanted: &Distribution) -> Vec<Spread> {
        let is_any = *wanted == Distribution::Random;
        let only = match self {
            Op::Scan(_) if is_any && matches!(method, Method::Plain | Method::Unchosen) => {
                return vec![Spread::new()];
            }
            Op::Join(_) if matches!(method, Method::IndexJoin { .. }) => None,
            Op::Join(join) => return join.spreads(method, wanted),
            // It drops no row, so even a key that can fail sees the same rows below it.
            Op::Sort(_) => Some(wanted.clone()),
            Op::Filter(_) | Op::Series(_) | Op::Unnest(_) => wanted.passed_to(self.inputs()[0]),
            Op::Project(project) => wanted.below_items(&project.items).passed_to(&project.input),
            Op::Aggregate(aggregate) => {
                wanted.grouping(aggregate.keys.iter().map(|key| (&key.column, key.expr.clone())))
            }
            Op::Window(window) => {
                wanted.grouping(window.partition.iter().map(|key| (key, Expr::column(key))))
            }
            Op::Union(union) if is_any && union.all => {
                return vec![smallvec![Distribution::Random; union.inputs.len()]];
            }
            Op::Union(_) | Op::SetOperation(_) if is_any && !self.branches()[0].columns.is_empty() => {
                let hashed =
                    |columns: &[Column]| Distribution::Hash(columns.iter().map(Expr::column).collect());
                return vec![self.branches().iter().map(|branch| hashed(&branch.columns)).collect()];
            }
            _ => None,
        };
        only.into_iter().map(|input| smallvec![input]).collect()
    }
}

impl<C: HasProps> Join<C> {
    fn spreads(&self, method: &Method, wanted: &Distribution) -> Vec<Spread> {
        let mut spreads = Vec::new();
        for copied in [Side::Right, Side::Left] {
            // Each copy of a row would be found to lack a match, or would be kept, by itself.
            let is_only_looked_at = match copied {
                Side::Right => !self.kind.keeps_unmatched(Side::Right),
                Side::Left => matches!(self.kind, JoinKind::Inner | JoinKind::Right),
            };
            if is_only_looked_at
                && !matches!(method, Method::MergeJoin { .. })
                && let Some(kept) = wanted.passed_to(self.input(copied.other()))
            {
                let mut spread: Spread = smallvec![Distribution::Broadcast; 2];
                spread[copied.other() as usize] = kept;
                spreads.push(spread);
            }
        }
        spreads.extend(self.partitioned(wanted));
        spreads
    }

    /// Both sides hashed by the two sides of some equalities, so that rows which match meet.
    fn partitioned(&self, wanted: &Distribution) -> Option<Spread> {
        let all: Vec<JoinKey> = self
            .condition_keys()
            .filter(|key| can_be_hashed(&key.left) && can_be_hashed(&key.right))
            .collect();
        let stays = |key: &JoinKey, own: &Expr| {
            [Side::Left, Side::Right].into_iter().any(|side| key.side(side) == own && !self.kind.pads(side))
        };
        let keys: Vec<&JoinKey> = match wanted {
            Distribution::Hash(own) => {
                own.iter().map(|own| all.iter().find(|key| stays(key, own))).collect::<Option<_>>()?
            }
            _ => all.iter().collect(),
        };
        let hashed = |side| Distribution::Hash(keys.iter().map(|key| key.side(side).clone()).collect());
        (!keys.is_empty()).then(|| smallvec![hashed(Side::Left), hashed(Side::Right)])
    }
}
