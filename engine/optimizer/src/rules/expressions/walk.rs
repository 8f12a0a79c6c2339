//! Applying one law to all the expressions of an operator, as one step.

use planlab_plan::{Contents, Expr, ExprKind, Plan, Risk};

use crate::rule::{Attempt, Guard, Miss, NO_MATCH, fired};
use crate::rules::wording::{brief, likewise};

pub(super) type Rewritten = Result<Expr, Miss>;

/// What is asked of a part.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// Only whether it is true, so NULL counts as false.
    Condition,
    Value,
}

/// Applies `rewrite` to each outermost part of the node's expressions that it accepts.
/// It sees only the parts that have something of this `sort`. The reason gives the first change, and then `law`.
pub(super) fn rewrite_parts(
    node: &Plan,
    guard: Guard,
    sort: Contents,
    law: &str,
    rewrite: impl Fn(&Expr) -> Rewritten,
) -> Attempt {
    rewrite_parts_by_use(node, guard, sort, law, &|part, _| rewrite(part))
}

/// Like [`rewrite_parts`], for a law that depends on how the part is used.
pub(super) fn rewrite_parts_by_use(
    node: &Plan,
    guard: Guard,
    sort: Contents,
    law: &str,
    rewrite: &dyn Fn(&Expr, Use) -> Rewritten,
) -> Attempt {
    if !node.props().contents.has(sort) {
        return NO_MATCH;
    }
    let mut walk = Walk { guard, sort, rewrite, first: None, changes: 0, miss: Miss::NoMatch };
    let conditions = node.op().conjuncts();
    let (mut changed, mut index) = (Vec::new(), 0);
    node.op().for_each_expr(&mut |expr| {
        let (used, is_considered) = match conditions.get(index) {
            Some(conjunct) => (Use::Condition, guard.considers(conjunct)),
            None => (Use::Value, guard.considers_all()),
        };
        if is_considered && let Some(rewritten) = walk.visit(expr, used) {
            changed.push((index, rewritten));
        }
        index += 1;
    });
    let Some((before, after)) = walk.first else { return Err(walk.miss) };

    let mut op = node.op().clone();
    let mut slots = op.exprs_mut();
    changed.into_iter().for_each(|(index, expr)| *slots[index] = expr);
    let reason = format!("{} becomes {}{}. {law}", brief(before), brief(after), likewise(walk.changes));
    fired(node.with_op(op), reason)
}

struct Walk<'a> {
    guard: Guard<'a>,
    sort: Contents,
    rewrite: &'a dyn Fn(&Expr, Use) -> Rewritten,
    first: Option<(Expr, Expr)>,
    changes: usize,
    miss: Miss,
}

impl Walk<'_> {
    /// None if nothing in `part` changes. That is the common case, and it allocates nothing.
    fn visit(&mut self, part: &Expr, used: Use) -> Option<Expr> {
        if !part.contents().has(self.sort) || part.as_literal().is_some() {
            return None;
        }
        // A step that nobody could see would be no step.
        let visible = |rewritten: Expr| {
            (rewritten.to_string() != part.to_string()).then_some(rewritten).ok_or(Miss::NoMatch)
        };
        match self.guard.attempt(|| (self.rewrite)(part, used).and_then(visible)) {
            Ok(rewritten) => {
                self.changes += 1;
                self.first.get_or_insert_with(|| (part.clone(), rewritten.clone()));
                return Some(rewritten.at(part.span()));
            }
            Err(why @ Miss::Declined(_)) => self.miss = why,
            Err(Miss::NoMatch) => {}
        }
        let mut args = None;
        for (index, arg) in part.args().iter().enumerate() {
            if let Some(rewritten) = self.visit(arg, use_of_arg(part, index, used)) {
                args.get_or_insert_with(|| part.args().to_vec())[index] = rewritten;
            }
        }
        args.map(|args| part.with_args(args))
    }
}

fn use_of_arg(part: &Expr, index: usize, used: Use) -> Use {
    match part.kind() {
        ExprKind::Or => used,
        // A false term shields those after it, and a NULL one does not.
        ExprKind::And if part.risk() < Risk::BadValue => used,
        ExprKind::Case if index.is_multiple_of(2) && index + 1 < part.args().len() => Use::Condition,
        _ => Use::Value,
    }
}
