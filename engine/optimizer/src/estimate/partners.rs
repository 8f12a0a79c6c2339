//! What joins leave of a column's values, since only the rows that find partners come out.

use planlab_plan::{Expr, NodeId};

use super::block::Block;
use super::class::repeated_cuts;
use super::domain::{Domain, thinned};
use super::range::{Range, is_measurable};

impl Block {
    /// A column as it leaves the joins, which have `rows` rows. `domain` is how it entered them.
    pub fn leaving(&self, expr: &Expr, domain: &Domain, rows: f64) -> Domain {
        let mut after = domain.clone();
        if let Some((class, index)) =
            self.classes.iter().find_map(|class| Some((class, class.position(expr)?)))
        {
            after = Domain::clone(&class.inside[index].0);
            if !class.is_null_safe {
                after = after.narrowed(&|value| !value.is_null(), 1.0, Range::ALL).0;
            }
            class.members.iter().for_each(|member| after.inherit(&member.domain.cuts));
        }
        for semi_join in self.semi_joins.iter().filter(|semi_join| semi_join.key.expr == *expr) {
            after.inherit(&semi_join.cuts);
        }
        let [of_values, of_rows] = self.partnered(domain.source, Some(expr), &mut vec![domain.source]);
        after.distinct = (after.distinct * of_values).max(1.0);
        after.rows *= of_values;
        let left = (after.rows * of_rows).min(rows);
        for class in self.classes.iter().filter(|class| class.position(expr).is_none()) {
            if let Some(range) = class.confines(domain).filter(|_| is_measurable(expr.ty())) {
                after = after.clipped(range).0;
            }
        }
        after.thinned(left)
    }

    /// The share of an input's rows that find partners: that which `column` decides, and that which others do.
    fn partnered(&self, source: NodeId, column: Option<&Expr>, seen: &mut Vec<NodeId>) -> [f64; 2] {
        let mut shares = [1.0; 2];
        for semi_join in self.semi_joins.iter().filter(|semi_join| semi_join.key.domain.source == source) {
            shares[usize::from(column != Some(&semi_join.key.expr))] *= semi_join.share;
        }
        let mut partners: Vec<Partner> = Vec::new();
        for class in &self.classes {
            let Some(index) = class.members.iter().position(|member| member.domain.source == source) else {
                continue;
            };
            let (own, in_range) = &class.inside[index];
            let slot = usize::from(column.is_none_or(|column| class.position(column).is_none()));
            let mut others =
                class.inside.iter().filter(|(other, _)| !seen.contains(&other.source)).peekable();
            if slot == 1 && others.peek().is_some() {
                shares[1] *= in_range;
            }
            for (other, _) in others {
                let partner = Partner { own, other, slot };
                // Of several equalities with one input, the most selective stands for all.
                match partners.iter_mut().find(|known| known.other.source == other.source) {
                    Some(known) if partner.found(1.0) < known.found(1.0) => *known = partner,
                    Some(_) => {}
                    None => partners.push(partner),
                }
            }
        }
        seen.extend(partners.iter().map(|partner| partner.other.source));
        for partner in partners {
            let [a, b] = self.partnered(partner.other.source, None, seen);
            shares[partner.slot] *= partner.found(a * b);
        }
        shares
    }
}

/// A column of another input that one's own must equal.
struct Partner<'a> {
    own: &'a Domain,
    other: &'a Domain,
    /// Which of the two shares it lowers.
    slot: usize,
}

impl Partner<'_> {
    /// The share of one's own values that it has, if `left` of its rows survive its other joins.
    fn found(&self, left: f64) -> f64 {
        let Partner { own, other, .. } = self;
        let offered = thinned(other.distinct, other.rows, other.rows * left);
        (offered / own.values.max(other.values) / repeated_cuts(own.cuts.iter().chain(&other.cuts))).min(1.0)
    }
}
