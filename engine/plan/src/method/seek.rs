//! What an access path can do for a scan: the part of it to read, and the order in which the rows then come.

use crate::{Column, Comparison, Expr, ExprKind, JoinKey, OrderedExpr, Risk, Scan};

/// The part of an access path outside which no row passes a scan's conditions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seek {
    /// One for each of the path's first columns: an equality, an IN list or IS NULL.
    pub equal: Vec<SeekBound>,
    /// `<`, `<=`, `>` and `>=` on the column after those.
    pub range: Vec<SeekBound>,
    /// The terms of the scan's conditions that all this comes from. The rows in range are those that pass them.
    pub conditions: Vec<Expr>,
}

/// Holds where `key` compares so with any of `values`.
#[derive(Clone, Debug, PartialEq)]
pub struct SeekBound {
    /// The column, perhaps widened.
    pub key: Expr,
    pub comparison: Comparison,
    /// Constants, or expressions of outer columns. Only an IN list has more than one.
    pub values: Vec<Expr>,
}

impl Scan {
    /// The first columns of an access path, as far as the scan reads them.
    pub fn path_columns(&self, path: usize) -> impl Iterator<Item = &Column> {
        let positions = self.table.access_paths().nth(path).map_or(&[][..], |path| path.columns);
        let read = |position: &usize| self.columns.iter().find(|read| read.index == *position);
        positions.iter().map_while(read).map(|read| &read.column)
    }

    /// The order of an index scan.
    pub fn path_order(&self, path: usize, backward: bool) -> Vec<OrderedExpr> {
        let key =
            |column| OrderedExpr { expr: Expr::column(column), descending: backward, nulls_first: backward };
        self.path_columns(path).map(key).collect()
    }

    /// What an index scan reads. If it has no conditions, that is the whole index.
    pub fn seek(&self, path: usize) -> Seek {
        let mut seek = Seek::default();
        for column in self.path_columns(path) {
            let (equal, range): (Vec<_>, Vec<_>) =
                self.bounds_on(column).partition(|(_, bounds)| bounds[0].is_equality());
            let Some((term, bounds)) = equal.into_iter().min_by_key(|(_, bounds)| bounds[0].values.len())
            else {
                for (term, bounds) in range {
                    seek.conditions.push(term.clone());
                    seek.range.extend(bounds);
                }
                break;
            };
            seek.conditions.push(term.clone());
            seek.equal.extend(bounds);
        }
        seek
    }

    /// The terms of its conditions that bound a column, each with one bound or two.
    fn bounds_on<'a>(&'a self, column: &'a Column) -> impl Iterator<Item = (&'a Expr, Vec<SeekBound>)> {
        let is_known = |value: &Expr| {
            value.risk() != Risk::BadValue
                && !self.columns.iter().any(|read| value.columns().contains(&read.column))
        };
        let terms = self.filter.iter().flat_map(|conjunct| conjunct.expr.and_terms());
        let bounded =
            terms.filter(|term| term.columns().contains(column)).map(|term| (term, bounds(term, column)));
        bounded.filter(move |(_, bounds)| {
            !bounds.is_empty() && bounds.iter().flat_map(|bound| &bound.values).all(is_known)
        })
    }
}

impl Seek {
    /// The key of an index join for a column that the scan's own conditions leave one value.
    pub(super) fn constant_key(scan: &Scan, column: &Column) -> Option<JoinKey> {
        let mut bounds = scan.bounds_on(column).flat_map(|(_, bounds)| bounds);
        let mut bound = bounds.find(|bound| bound.is_equality() && bound.values.len() == 1)?;
        Some(JoinKey {
            left: bound.values.pop()?,
            right: bound.key,
            null_safe: bound.comparison.is_null_safe(),
        })
    }
}

impl SeekBound {
    fn is_equality(&self) -> bool {
        matches!(self.comparison, Comparison::Equal | Comparison::NotDistinct)
    }
}

fn bounds(term: &Expr, column: &Column) -> Vec<SeekBound> {
    let is_key = |expr: &Expr| expr.unwidened().as_column() == Some(column);
    let bound = |key: &Expr, comparison, values: &[Expr]| SeekBound {
        key: key.clone(),
        comparison,
        values: values.to_vec(),
    };
    match (term.kind(), term.args()) {
        (ExprKind::Compare(Comparison::NotEqual | Comparison::Distinct), _) => Vec::new(),
        (ExprKind::Compare(how), [key, rest @ ..]) if is_key(key) => vec![bound(key, *how, rest)],
        (ExprKind::Compare(how), [rest @ .., key]) if is_key(key) => vec![bound(key, how.flipped(), rest)],
        (ExprKind::InList, [key, list @ ..]) if is_key(key) => vec![bound(key, Comparison::Equal, list)],
        (ExprKind::IsNull, [key]) if is_key(key) => {
            vec![bound(key, Comparison::NotDistinct, &[Expr::null(key.ty())])]
        }
        (ExprKind::Between, [key, ends @ ..]) if is_key(key) => vec![
            bound(key, Comparison::GreaterOrEqual, &ends[..1]),
            bound(key, Comparison::LessOrEqual, &ends[1..]),
        ],
        _ => Vec::new(),
    }
}
