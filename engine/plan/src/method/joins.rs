//! Which methods can run a join, and by which keys. A nested loop runs any join, holding either side.

use crate::{Comparison, Expr, HasProps, Join, JoinKey, JoinKind, OrderedExpr, Risk, Scan, Seek, Side};

impl JoinKey {
    pub fn side(&self, side: Side) -> &Expr {
        if side == Side::Left { &self.left } else { &self.right }
    }

    /// The equality that it stands for.
    pub fn condition(&self) -> Expr {
        let comparison = if self.null_safe { Comparison::NotDistinct } else { Comparison::Equal };
        Expr::comparison(comparison, self.left.clone(), self.right.clone())
    }

    /// The order in which a merge join by `keys` needs one of its sides.
    pub fn order(keys: &[JoinKey], side: Side) -> Vec<OrderedExpr> {
        keys.iter().map(|key| OrderedExpr::ascending(key.side(side).clone())).collect()
    }
}

impl<C: HasProps> Join<C> {
    /// The key that `condition` is, if it is one.
    pub fn key_of(&self, condition: &Expr) -> Option<JoinKey> {
        let (left, right) = self.equated(condition)?;
        let null_safe = condition.as_comparison()?.0 == Comparison::NotDistinct;
        Some(JoinKey { left: left.clone(), right: right.clone(), null_safe })
    }

    /// What a hash join hashes: the equalities among the conditions, and then those of an IN subquery's
    /// comparison. With any key at all, it runs every kind of join and holds either side.
    pub fn hash_keys(&self) -> Vec<JoinKey> {
        self.condition_keys().chain(self.test_keys()).collect()
    }

    /// The equalities of an IN subquery's comparison that may be computed for every row.
    pub fn test_keys(&self) -> impl Iterator<Item = JoinKey> {
        let terms = self.kind.test().map_or(&[][..], Expr::and_terms).iter().enumerate();
        let unshielded = terms.filter(|(at, term)| *at == 0 || term.risk() != Risk::BadValue);
        unshielded.filter_map(|(_, term)| self.key_of(term))
    }

    /// A merge join runs every kind of join by one or more of these, in any order, and tests the other
    /// conditions. An IN subquery without conditions merges by its comparison, if that is one equality.
    pub fn merge_keys(&self) -> Vec<JoinKey> {
        match self.kind.test() {
            Some(test) if self.on.is_empty() => self.key_of(test).into_iter().filter(cannot_fail).collect(),
            _ => self.condition_keys().filter(cannot_fail).collect(),
        }
    }

    /// The keys of an index join whose right input is `scan`, for the first columns of an access path. Where
    /// the scan fixes a column and the join does not, the key's left side is that constant. Empty if the join
    /// keeps right rows that have no match, or if no key would read the left row.
    pub fn index_keys(&self, scan: &Scan, path: usize) -> Vec<JoinKey> {
        if matches!(self.kind, JoinKind::Right | JoinKind::Full) {
            return Vec::new();
        }
        let of_join: Vec<JoinKey> = self.condition_keys().filter(cannot_fail).collect();
        let key_for = |column| {
            let joined = of_join.iter().find(|key| key.right.unwidened().as_column() == Some(column));
            joined.cloned().or_else(|| Seek::constant_key(scan, column))
        };
        let keys: Vec<JoinKey> = scan.path_columns(path).map_while(key_for).collect();
        if keys.iter().any(|key| of_join.contains(key)) { keys } else { Vec::new() }
    }

    /// The conditions that are left to test on the pairs that agree on `keys`.
    pub fn residual<'a>(&'a self, keys: &'a [JoinKey]) -> impl Iterator<Item = &'a Expr> {
        let conditions = self.on.iter().map(|conjunct| &conjunct.expr);
        conditions.filter(|condition| self.key_of(condition).is_none_or(|key| !keys.contains(&key)))
    }

    /// The equalities among the conditions.
    pub fn condition_keys(&self) -> impl Iterator<Item = JoinKey> {
        self.on.iter().filter_map(|conjunct| self.key_of(&conjunct.expr))
    }
}

/// A sort or a look-up computes its key for every row, even when the other side has none.
fn cannot_fail(key: &JoinKey) -> bool {
    key.left.risk().max(key.right.risk()) != Risk::BadValue
}
