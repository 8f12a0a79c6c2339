//! Doing without a domain whose values the subquery's own rows can supply.

use planlab_plan::{
    Column, ColumnSet, Comparison, Conjunct, Expr, Join, JoinKind, NamedExpr, Op, Plan, Project, Side,
};

use super::domain_source;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::lineage::equal_means_same;
use crate::rules::remedies;
use crate::rules::subqueries::defined;
use crate::rules::subqueries::source::{Source, handed_on, origin_of};
use crate::rules::wording::{listed, rows, tables};

/// A domain that keeps less than this share of the rows pays for itself.
const SELECTIVE: f64 = 0.5;

pub(crate) const SUBSTITUTE_DOMAIN: Rule = Rule {
    name: "substitute_domain",
    title: "Replace domain by equal columns",
    family: Family::Subqueries,
    summary: "Removes the join with a domain whose columns all equal columns of the subquery. The subquery then also answers for values that no outer row has.",
    conditions: &[
        "each column of the domain is equated",
        "the join back drops the extra answers, and nothing in between mixes two runs",
        "the subquery cannot fail on the extra rows",
        "the domain is not estimated to remove most rows",
    ],
    gain: "One join fewer, and the outer rows are read only once.",
    example: "SELECT name, (SELECT e.name FROM emp e WHERE e.dept_id = d.id ORDER BY e.id LIMIT 1) FROM dept d",
    counter_example: "SELECT name, (SELECT e.name FROM emp e WHERE e.dept_id > d.id ORDER BY e.id LIMIT 1) FROM dept d",
    apply: substitute_domain,
};

/// A column of the outer rows, and a column of the answers that the join back compares with it.
type Link<'a> = (&'a Column, &'a Column);

fn substitute_domain(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(back) = node.op() else { return NO_MATCH };
    if back.kind.keeps_unmatched(Side::Right) || back.right.size() < 4 {
        return NO_MATCH;
    }
    let sides = back.on.iter().filter_map(|conjunct| back.equated(&conjunct.expr));
    let links: Vec<Link> =
        sides.filter_map(|(outer, own)| Some((outer.as_column()?, own.as_column()?))).collect();
    let firing = Substitution { back, context }.within(&back.right, links)?;
    fired(node.with_input(1, firing.replacement), firing.reason)
}

struct Substitution<'a, 'b> {
    back: &'a Join<Plan>,
    context: &'a mut Context<'b>,
}

impl Substitution<'_, '_> {
    /// Looks for the domain below the operators where rows with other values of the linked columns have no effect.
    fn within<'p>(&mut self, plan: &'p Plan, links: Vec<Link<'p>>) -> Attempt {
        if links.is_empty() {
            return NO_MATCH;
        }
        let mut miss = Miss::NoMatch;
        if let Op::Join(join @ Join { kind: JoinKind::Inner, .. }) = plan.op()
            && self.has_all_outer_values(&join.left, &links)
        {
            return self.without_domain(plan, join);
        }
        for (index, input) in plan.op().inputs().into_iter().enumerate() {
            match self.context.guard().attempt(|| self.within(input, links_below(plan, index, &links))) {
                Ok(firing) => return fired(plan.with_input(index, firing.replacement), firing.reason),
                Err(why) => miss = miss.or(why),
            }
        }
        Err(miss)
    }

    /// Whether `domain` is one, and an answer for a value that it lacks could match no outer row.
    fn has_all_outer_values(&self, domain: &Plan, links: &[Link]) -> bool {
        let Some(source) = domain_source(domain) else { return false };
        let columns = &domain.props().columns;
        let links = || links.iter().filter(|(_, own)| columns.contains(own));
        let outer = Source::of(origin_of(&self.back.left, &links().map(|(outer, _)| *outer).collect()));
        outer.and_then(|outer| source.covering(&outer)).is_some_and(|twins| {
            columns
                .iter()
                .all(|column| links().any(|(outer, own)| *own == column && **outer == twins.column(column)))
        })
    }

    fn without_domain(&mut self, plan: &Plan, join: &Join<Plan>) -> Attempt {
        let (mut conditions, mut items) = (join.on.clone(), Vec::new());
        for column in &join.left.props().columns {
            let Some(value) = take_equality(join, column, &mut conditions) else {
                let why = format!("No equality gives {column} a value from {}.", tables(&join.right));
                return declined(why, "Tie the subquery to each outer column that it reads with =.");
            };
            if !equal_means_same(column.ty()) {
                let why =
                    format!("{value} can equal {column} and still differ from it, as -0.0 does from 0.0.");
                self.context.guard().refuse(Stake::Rows, why, remedies::LOOSELY_EQUAL)?;
            }
            items.push(defined(column, value));
        }
        let answers = self.back.right.props();
        if answers.can_fail || answers.volatile {
            let why = "The subquery can fail or calls random(), so it must not run for values that no outer row has.";
            self.context.guard().refuse(Stake::of_risk(answers.volatile), why, remedies::FAILS_OR_VARIES)?;
        }
        let estimator = self.context.estimator();
        let (kept, all) = (estimator.rows(plan), estimator.rows(&join.right));
        if kept < SELECTIVE * all {
            let why = format!("The domain is estimated to keep only {} of {}.", rows(kept), rows(all));
            self.context.guard().refuse(
                Stake::Work,
                why,
                "Let the outer rows ask for most of the values that the subquery has.",
            )?;
        }
        let reason = format!(
            "{} can stand for {}. That adds answers for values that no outer row has, but the {} finds no use for those.",
            listed(items.iter().map(|item| &item.expr)),
            listed(&join.left.props().columns),
            self.back.kind.words()
        );
        items.extend(join.right.props().columns.iter().map(NamedExpr::pass_through));
        let input = self.context.ids.node(Project { input: join.right.clone(), items }, plan.span());
        fired(self.context.filter(input, conditions), reason)
    }
}

/// Finds what `column` equals on the right side. All that is left of that condition is that it rejects NULL.
fn take_equality(join: &Join<Plan>, column: &Column, conditions: &mut Vec<Conjunct>) -> Option<Expr> {
    let (index, value) = conditions.iter().enumerate().find_map(|(index, conjunct)| {
        let (own, value) = join.equated(&conjunct.expr)?;
        (own.as_column() == Some(column)).then(|| (index, value.clone()))
    })?;
    let equality = conditions.remove(index);
    if matches!(equality.expr.as_comparison(), Some((Comparison::Equal, ..)))
        && !value.is_never_null(&join.right.props().not_null)
    {
        conditions.insert(index, equality.with_expr(Expr::not_null_test(value.clone())));
    }
    Some(value)
}

/// The links that reach an input, as that input calls them.
fn links_below<'a>(plan: &'a Plan, index: usize, links: &[Link<'a>]) -> Vec<Link<'a>> {
    let op = plan.op();
    let kept_apart: ColumnSet = match op {
        Op::Union(_) | Op::SetOperation(_) => {
            let lined_up = || plan.props().columns.iter().zip(&op.branches()[index].columns);
            let renamed =
                |&(outer, own): &Link<'a>| Some((outer, lined_up().find(|(column, _)| *column == own)?.1));
            return links.iter().filter_map(renamed).collect();
        }
        Op::Project(project) => handed_on(&project.items),
        Op::Aggregate(aggregate) => handed_on(&aggregate.keys),
        Op::Window(window) => window.partition.iter().collect(),
        Op::Join(join) if join.kind.pads([Side::Left, Side::Right][index]) => return Vec::new(),
        Op::Filter(_) | Op::Series(_) | Op::Unnest(_) | Op::Join(_) => {
            op.inputs()[index].props().column_set.clone()
        }
        _ => return Vec::new(),
    };
    links.iter().filter(|(_, own)| kept_apart.contains(own)).copied().collect()
}
