//! Classes of equal columns. With `a = b` and `b = c`, the tables of `a` and `c` may be joined first.
//!
//! In a set with two or more of a class's leaves, all its columns are equal, and no equality is tested that
//! follows from the others.

use planlab_plan::{Column, ColumnSet, Comparison, Conjunct, Expr};

use super::{JoinBlock, LeafSet};

#[derive(Clone, Default)]
pub(super) struct Class {
    pub leaves: LeafSet,
    members: Vec<Member>,
    /// The equalities that the query has, each with its two leaves.
    stated: Vec<(Conjunct, LeafSet)>,
}

#[derive(Clone)]
struct Member {
    leaf: LeafSet,
    column: Column,
    /// It, and the columns that the leaf itself makes equal to it.
    equals: ColumnSet,
}

/// An equality to test at a join: one of the query's, or one that follows from them.
pub(super) enum Link<'a> {
    Stated(&'a Conjunct),
    Implied(Expr),
}

impl JoinBlock {
    pub(super) fn add_equality(&mut self, conjunct: &Conjunct, leaves: LeafSet) {
        let mut class = Class::default();
        let mut members = Vec::new();
        for leaf in leaves.iter() {
            let Some(props) = self.leaves[leaf].plan.as_ref().map(|plan| plan.props()) else { continue };
            members.extend(props.columns_in(conjunct.expr.columns()).map(|column| Member {
                leaf: LeafSet::single(leaf),
                column: column.clone(),
                equals: props.with_equals(&ColumnSet::from_iter([column])),
            }));
        }
        for known in self.classes.extract_if(.., |known| members.iter().any(|new| known.has(&new.column))) {
            class.leaves |= known.leaves;
            class.members.extend(known.members);
            class.stated.extend(known.stated);
        }
        members.retain(|new| !class.has(&new.column));
        class.members.extend(members);
        class.leaves |= leaves;
        class.stated.push((conjunct.clone(), leaves));
        self.classes.push(class);
    }

    /// The equalities between two leaves that only follow from others, each with those leaves.
    pub fn implied_edges(&self) -> Vec<(LeafSet, LeafSet, Expr)> {
        let mut edges = Vec::new();
        for class in &self.classes {
            for a in class.leaves.iter().map(LeafSet::single) {
                for b in class.leaves.iter().map(LeafSet::single).filter(|b| a < *b) {
                    edges.extend(class.links(a, b).into_iter().filter_map(|link| match link {
                        Link::Implied(equality) => Some((a, b, equality)),
                        Link::Stated(_) => None,
                    }));
                }
            }
        }
        edges
    }
}

impl Class {
    fn has(&self, column: &Column) -> bool {
        self.members.iter().any(|member| member.equals.contains(column))
    }

    fn members_in(&self, set: LeafSet) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.leaf.is_subset(set))
    }

    /// How many [`Self::links`] there are.
    pub fn link_count(&self, a: LeafSet, b: LeafSet) -> usize {
        let unequal = |side| if (self.leaves & side).len() > 1 { 1 } else { self.members_in(side).count() };
        if self.leaves.intersects(a) && self.leaves.intersects(b) { unequal(a) + unequal(b) - 1 } else { 0 }
    }

    /// The fewest equalities that make all its columns in `a` and `b` equal. Stated ones go first.
    pub fn links(&self, a: LeafSet, b: LeafSet) -> Vec<Link<'_>> {
        let (Some(first_a), Some(first_b)) = (self.members_in(a).next(), self.members_in(b).next()) else {
            return Vec::new();
        };
        if self.link_count(a, b) == 1 {
            let stated = self.stated.iter().find(|(_, leaves)| leaves.spans(a, b));
            return vec![stated.map_or_else(|| implied(first_a, first_b), |(own, _)| Link::Stated(own))];
        }
        let mut equal: Vec<ColumnSet> = Vec::new();
        for side in [a, b] {
            let own = self.members_in(side).map(|member| member.equals.clone());
            match (self.leaves & side).len() {
                1 => equal.extend(own),
                _ => equal.extend(own.reduce(|all, more| all.union(&more))),
            }
        }
        let mut is_news = |columns: &ColumnSet| {
            let merged: Vec<ColumnSet> = equal.extract_if(.., |known| known.intersects(columns)).collect();
            equal.push(merged.iter().fold(ColumnSet::new(), |all, more| all.union(more)));
            merged.len() > 1
        };
        let stated =
            self.stated.iter().filter(|(own, leaves)| leaves.spans(a, b) && is_news(own.expr.columns()));
        let mut links: Vec<Link> = stated.map(|(conjunct, _)| Link::Stated(conjunct)).collect();
        for member in self.members_in(a | b) {
            let (x, y) = if member.leaf.is_subset(a) { (member, first_b) } else { (first_a, member) };
            if is_news(&ColumnSet::from_iter([&x.column, &y.column])) {
                links.push(implied(x, y));
            }
        }
        links
    }
}

fn implied(x: &Member, y: &Member) -> Link<'static> {
    Link::Implied(Expr::comparison(Comparison::Equal, Expr::column(&x.column), Expr::column(&y.column)))
}
