//! A block: inputs that are joined, with the conditions among them. Its rows are the product of the inputs' rows, of
//! one share for each class of equal columns, and of one for each other condition, whatever the order of the joins.

use std::rc::Rc;

use planlab_plan::{Comparison, Expr, NodeId, Plan};

use super::class::{Class, Member, repeated_cuts};
use super::domain::Domain;
use super::range::{Brief, bare};
use super::{Estimator, product};
use crate::formula::{Sheet, Term};

#[derive(Clone)]
pub(super) struct Block {
    /// Sorted by their first members.
    pub classes: Vec<Rc<Class>>,
    pub semi_joins: Vec<Rc<SemiJoin>>,
    /// What [`Estimator::composite_factor`] makes of the classes.
    pub composite: f64,
    /// False for one input alone.
    pub is_join: bool,
}

/// What a semi or anti join leaves of the input that it matches on.
pub(super) struct SemiJoin {
    pub key: Member,
    pub share: f64,
    pub cuts: Vec<(u64, f64)>,
}

impl Default for Block {
    fn default() -> Block {
        Block { classes: Vec::new(), semi_joins: Vec::new(), composite: 1.0, is_join: false }
    }
}

impl Estimator {
    /// The block of an operator that is one input to the joins above. Its equalities are already in its rows.
    pub(super) fn lone_block(&mut self, plan: &Plan) -> Block {
        let (mut block, props) = (Block::default(), plan.props());
        for equal in &props.equivalences {
            let members = props
                .columns_in(equal)
                .map(|column| Member::new(&Expr::column(column), self.entering(plan, column)));
            let members = members.collect();
            block.classes.push(self.class(members, false, &mut Sheet::silent()).0);
        }
        block
    }

    /// Joins the inputs by the conditions. Gives the share of their product that is left.
    pub(super) fn combine(
        &mut self,
        inputs: &[&Plan],
        conditions: &[&Expr],
        sheet: &mut Sheet,
    ) -> (Term, Block) {
        let mut block = Block { is_join: true, ..Block::default() };
        for input in inputs {
            let own = self.block(input);
            block.classes.extend(own.classes.iter().cloned());
            block.semi_joins.extend(own.semi_joins.iter().cloned());
            block.composite *= own.composite;
        }
        let (mut shares, mut others) = (Vec::new(), Vec::new());
        for condition in conditions {
            match self.equated(inputs, condition) {
                Some(sides) => shares.push(self.equate(&mut block, condition, sides, sheet)),
                None => others.push(*condition),
            }
        }
        let has_keys = !shares.is_empty();
        self.settle(&mut block, has_keys, &mut shares, sheet);
        if !others.is_empty() {
            let scope = self.scope(inputs, &others);
            shares.push(self.share(&others, &scope, sheet));
        }
        (product(shares), block)
    }

    /// Puts the classes in order, and allows for the composite keys that new equalities complete.
    pub(super) fn settle(
        &mut self,
        block: &mut Block,
        has_keys: bool,
        shares: &mut Vec<Term>,
        sheet: &mut Sheet,
    ) {
        block.classes.sort_by_key(|class| class.members[0].order);
        if !has_keys || block.classes.len() < 2 || self.is_textbook() {
            return;
        }
        let composite = self.composite_factor(&block.classes);
        let factor = composite / std::mem::replace(&mut block.composite, composite);
        if (factor - 1.0).abs() > 1e-12 {
            let factor =
                sheet.term("combinations if the columns were independent / combinations in the key", factor);
            shares.push(sheet.line("composite_key", factor));
        }
    }

    /// The sides of an equality between columns of the inputs.
    fn equated(&mut self, inputs: &[&Plan], condition: &Expr) -> Option<[Member; 2]> {
        let (Comparison::Equal | Comparison::NotDistinct, a, b) =
            condition.as_comparison().filter(|_| !condition.is_volatile())?
        else {
            return None;
        };
        let mut member = |side: &Expr| {
            let side = bare(side);
            let domain = match side.as_column() {
                Some(column) => self.find(inputs, column)?,
                None => {
                    let scope = self.scope(inputs, &[side]);
                    self.expression(side, &scope)?
                }
            };
            Some(Member::new(side, domain))
        };
        Some([member(a)?, member(b)?])
    }

    /// Merges the classes of the two sides. Gives the share of rows that this keeps.
    pub(super) fn equate(
        &mut self,
        block: &mut Block,
        condition: &Expr,
        sides: [Member; 2],
        sheet: &mut Sheet,
    ) -> Term {
        let name = Brief(&[condition], "");
        if block.classes.iter().any(|class| sides.iter().all(|side| class.position(&side.expr).is_some())) {
            let share = sheet.term("implied by the other equalities", 1.0);
            return sheet.line(format_args!("share({name})"), share);
        }
        let [a, b] = sides.map(|side| {
            match block.classes.iter().position(|class| class.position(&side.expr).is_some()) {
                Some(index) => block.classes.swap_remove(index),
                None => Class::uniform(vec![side], true).into(),
            }
        });
        let uniform = 1.0 / a.narrowest().cite(sheet).max(b.narrowest().cite(sheet));
        let is_null_safe = a.is_null_safe
            && b.is_null_safe
            && condition.as_comparison().is_some_and(|(c, ..)| c.is_null_safe());
        let (class, adjustment) = self.class([&a.members[..], &b.members[..]].concat(), is_null_safe, sheet);
        block.classes.push(class);
        let mut share = adjustment.into_iter().fold(uniform, |share, factor| share * factor);
        let earlier = a.adjustment * b.adjustment;
        if earlier != 1.0 {
            share = share / sheet.term("the part of these factors that joins below applied", earlier);
        }
        sheet.line(format_args!("share({name})"), share)
    }

    /// Also gives the factors of its adjustment.
    fn class(
        &mut self,
        mut members: Vec<Member>,
        is_null_safe: bool,
        sheet: &mut Sheet,
    ) -> (Rc<Class>, Vec<Term>) {
        members.sort_by_key(|member| member.order);
        if self.is_textbook() {
            return (Class::uniform(members, is_null_safe).into(), Vec::new());
        }
        let addresses = members.iter().map(|member| Rc::as_ptr(&member.domain) as usize);
        let key: Vec<usize> = addresses.chain([usize::from(is_null_safe)]).collect();
        let is_same = |known: &&Rc<Class>| known.members.iter().zip(&members).all(|(a, b)| a.expr == b.expr);
        if let Some(known) = self.classes.get(&key).filter(is_same).filter(|_| !sheet.is_written()) {
            return (known.clone(), vec![known.adjustment.into()]);
        }
        let (class, factors) = Class::adjusted(members, is_null_safe, sheet);
        let class = Rc::new(class);
        self.classes.insert(key, class.clone());
        (class, factors)
    }
}

impl Block {
    /// A column as it leaves the joins, which have `rows` rows. `domain` is how it entered them.
    pub fn leaving(&self, expr: &Expr, domain: &Domain, rows: f64) -> Domain {
        let mut after = domain.clone();
        if let Some((class, index)) =
            self.classes.iter().find_map(|class| Some((class, class.position(expr)?)))
        {
            after = Domain::clone(&class.inside[index].0);
            if !class.is_null_safe {
                after = after.narrowed(&|value| !value.is_null(), 1.0, super::range::Range::ALL).0;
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
        after.thinned(left)
    }

    /// The share of an input's rows that find partners: that which `column` decides, and that which others do.
    fn partnered(&self, source: NodeId, column: Option<&Expr>, seen: &mut Vec<NodeId>) -> [f64; 2] {
        let mut shares = [1.0; 2];
        for semi_join in self.semi_joins.iter().filter(|semi_join| semi_join.key.domain.source == source) {
            shares[usize::from(column != Some(&semi_join.key.expr))] *= semi_join.share;
        }
        let mut partners = Vec::new();
        for class in &self.classes {
            let Some(index) = class.members.iter().position(|member| member.domain.source == source) else {
                continue;
            };
            let (own, in_range) = &class.inside[index];
            let is_direct = column.is_some_and(|column| class.position(column).is_some());
            let others =
                class.inside.iter().map(|(other, _)| other).filter(|other| !seen.contains(&other.source));
            let others: Vec<_> = others.collect();
            if !is_direct && !others.is_empty() {
                shares[1] *= in_range;
            }
            seen.extend(others.iter().map(|other| other.source));
            partners.extend(others.into_iter().map(|other| (own, other, usize::from(!is_direct))));
        }
        for (own, other, slot) in partners {
            let [a, b] = self.partnered(other.source, None, seen);
            let offered = super::domain::thinned(other.distinct, other.rows, other.rows * a * b);
            shares[slot] *=
                (offered / own.values.max(other.values) / repeated_cuts([&**own, &**other].into_iter()))
                    .min(1.0);
        }
        shares
    }
}
