//! A block: inputs that are joined, with the conditions among them. Its rows are the product of the inputs' rows, of
//! one share for each class of equal columns, and of one for each other condition, whatever the order of the joins.

use std::rc::Rc;

use planlab_plan::{Arrange, Comparison, Expr, Plan};

use super::class::{Class, Member};
use super::range::{Brief, bare};
use super::{Estimator, product};
use crate::formula::{Sheet, Term};

#[derive(Clone)]
pub(super) struct Block {
    /// Sorted by their first members.
    pub classes: Vec<Rc<Class>>,
    pub semi_joins: Vec<Rc<SemiJoin>>,
    /// The factors for dependence among its conditions that [`Estimator::settle`] has applied.
    pub dependence: [f64; 3],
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
        Block { classes: Vec::new(), semi_joins: Vec::new(), dependence: [1.0; 3], is_join: false }
    }
}

impl Block {
    pub fn sort(&mut self) {
        self.classes.arrange_by(|a, b| a.members[0].compare(&b.members[0]));
    }

    pub fn are_equal(&self, a: &Expr, b: &Expr) -> bool {
        a == b || self.classes.iter().any(|class| class.position(a).and(class.position(b)).is_some())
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
            block.dependence.iter_mut().zip(own.dependence).for_each(|(all, own)| *all *= own);
        }
        let (mut shares, mut others) = (Vec::new(), Vec::new());
        for condition in conditions {
            match self.equated(inputs, condition) {
                Some(sides) => shares.push(self.equate(&mut block, condition, sides, sheet)),
                None => others.push(*condition),
            }
        }
        block.sort();
        if !shares.is_empty() {
            shares.extend(self.settle(&mut block, sheet));
        }
        if !others.is_empty() {
            let scope = self.scope(inputs, &others);
            shares.push(self.share(&others, &scope, sheet));
        }
        (product(shares), block)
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
        members.arrange_by(Member::compare);
        if self.is_textbook() {
            return (Class::uniform(members, is_null_safe).into(), Vec::new());
        }
        let addresses = members.iter().map(|member| Rc::as_ptr(&member.domain) as usize);
        let key: Vec<usize> = addresses.chain([usize::from(is_null_safe)]).collect();
        if sheet.is_written() {
            let factors = Class::adjusted(members.clone(), is_null_safe, sheet).1;
            return (self.class(members, is_null_safe, &mut Sheet::silent()).0, factors);
        }
        let class = self.memory.classes.get(key, || Class::adjusted(members, is_null_safe, sheet).0.into());
        let adjustment = class.adjustment.into();
        (class, vec![adjustment])
    }
}
