//! A join's side that is one table, and which of its declared keys the condition follows.

use planlab_plan::{Column, Comparison, Conjunct, Filter, Join, Op, Plan, Scan, Side};

use crate::rule::{Guard, Miss, Stake};
use crate::rules::lineage::{Source, source};
use crate::rules::wording::brief;

/// An equality of a table's column with a column of the join's other side, which is a copy of `source`.
pub(super) struct Pair<'a> {
    pub conjunct: &'a Conjunct,
    pub own: &'a Column,
    pub index: usize,
    pub other: &'a Column,
    pub source: Source<'a>,
}

/// One side of a join that is a single table, perhaps filtered, and its equalities with the other side.
pub(super) struct TableSide<'a> {
    pub scan: &'a Scan,
    pub filter: Vec<Conjunct>,
    pub pairs: Vec<Pair<'a>>,
}

impl<'a> TableSide<'a> {
    pub fn of(join: &'a Join<Plan>, side: Side) -> Option<TableSide<'a>> {
        let input = join.input(side);
        let (below, filter) = match input.op() {
            Op::Filter(Filter { input, conjuncts }) => (input, &conjuncts[..]),
            _ => (input, &[][..]),
        };
        let Op::Scan(scan) = below.op() else { return None };
        if scan.table.keys.is_empty() {
            return None;
        }
        let pair = |conjunct: &'a Conjunct| {
            let (Comparison::Equal, ..) = conjunct.expr.as_comparison()? else { return None };
            let (left, right) = join.equated(&conjunct.expr)?;
            let (own, other) = if side == Side::Left { (left, right) } else { (right, left) };
            let (own, other) = (own.as_column()?, other.as_column()?);
            let index = source(below, own)?.index;
            Some(Pair { conjunct, own, index, other, source: source(join.input(side.other()), other)? })
        };
        let pairs = join.on.iter().filter_map(pair).collect();
        Some(TableSide { scan, filter: [&scan.filter, filter].concat(), pairs })
    }

    /// A pair for each of the links from a column of the table that `from` scans to a column of this one.
    pub fn pairs_for(
        &self,
        from: Source,
        links: impl Iterator<Item = (usize, usize)>,
    ) -> Option<Vec<&Pair<'a>>> {
        let pair_for = |link| {
            self.pairs
                .iter()
                .find(|pair| pair.source.node == from.node && (pair.source.index, pair.index) == link)
        };
        links.map(pair_for).collect()
    }

    /// The pairs that follow a foreign key to this table.
    pub fn foreign_key(&self) -> Option<Vec<&Pair<'a>>> {
        self.pairs.iter().find_map(|pair| {
            let keys = pair.source.scan.table.foreign_keys.iter();
            keys.filter(|key| key.table == self.scan.table.id).find_map(|key| {
                self.pairs_for(pair.source, key.columns.iter().copied().zip(key.referenced.iter().copied()))
            })
        })
    }

    /// Declines unless the foreign key is all that a row must meet to find its match.
    pub fn check_nothing_but(&self, key: &[&Pair], join: &Join<Plan>, guard: Guard) -> Result<(), Miss> {
        self.filter.iter().chain(others(join, key)).next().map_or(Ok(()), |extra| {
            let why = format!(
                "The foreign key promises a row of {}, but not one that passes {}.",
                self.scan.alias,
                brief(&extra.expr)
            );
            guard.refuse(
                Stake::Rows,
                why,
                "Join on the foreign key alone, and do not filter the table that it refers to.",
            )
        })
    }
}

/// The conditions of the join that are not among `pairs`.
pub(super) fn others<'a>(join: &'a Join<Plan>, pairs: &[&Pair]) -> impl Iterator<Item = &'a Conjunct> {
    join.on.iter().filter(|conjunct| pairs.iter().all(|pair| pair.conjunct.id != conjunct.id))
}
