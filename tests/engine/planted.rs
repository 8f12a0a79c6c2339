//! Five unsound rules that other optimizers have shipped. The property test must catch each, and shrink its case.

use planlab_optimizer::rule::{Attempt, Context, NO_MATCH, fired};
use planlab_optimizer::{Family, Rule};
use planlab_plan::{Aggregate, ColumnSet, Comparison, Expr, ExprKind, Filter, JoinKind, NamedExpr, Op, Plan};
use planlab_protocol::Verdict;
use planlab_session::StepCheck;
use planlab_tests::generate::Case;
use planlab_tests::lab::Lab;
use planlab_tests::property::{Examiner, Fault, shrink};

const REASON: &str = "It looks right.";

const fn planted(name: &'static str, apply: fn(&Plan, &mut Context) -> Attempt) -> Rule {
    Rule {
        name,
        title: name,
        family: Family::Filters,
        summary: "",
        conditions: &[],
        gain: "",
        example: "",
        counter_example: "",
        apply,
    }
}

fn assert_caught(rule: &'static Rule, telltale: &[&str]) {
    let (mut examiner, fault) = (Examiner::new(None, Some(rule)), Fault::Step(rule.name.to_owned()));
    let found = (0..20_000)
        .map(|seed| (seed, Case::new(seed)))
        // Short queries are quick to plan, and show the same faults.
        .filter(|(_, case)| case.query.to_string().len() < 250)
        .find_map(|(seed, case)| Some((seed, examiner.look_for(&fault, &case)?, case)));
    let (seed, failure, case) = found.expect("some seed shows the fault");
    let (small, failure) = shrink(&mut examiner, case.clone(), failure);
    let script = small.script();
    println!("-- seed {seed}: {failure}\n{script}");
    assert!(script.len() < 700 && script.len() < case.script().len() / 2, "{script}");
    assert!(telltale.iter().any(|word| script.contains(word)), "{script}");

    // The script stands alone: it is right without the rule, and gives other rows with it.
    Lab::empty().prove(&script);
    let mut lab = Lab::empty();
    lab.0.add_rule(rule);
    let traced = lab.trace(&script).unwrap();
    let differs = |step| matches!(traced.check(step), StepCheck::Compared(compared) if matches!(compared.verdict, Verdict::Differs { .. }));
    assert!((0..traced.step_count()).any(differs), "{script}");
}

#[test]
fn not_in_as_an_anti_join_that_ignores_nulls() {
    static RULE: Rule = planted("naive_not_in", |node, context| {
        let Op::Filter(Filter { input, conjuncts }) = node.op() else { return NO_MATCH };
        let mut op = input.op().clone();
        let Some(join) = op.any_join_mut() else { return NO_MATCH };
        let JoinKind::Mark { column, test: Some(test) } = std::mem::replace(&mut join.kind, JoinKind::Anti)
        else {
            return NO_MATCH;
        };
        let (on_mark, rest): (Vec<_>, Vec<_>) =
            conjuncts.iter().cloned().partition(|conjunct| conjunct.expr.columns().contains(&column));
        let is_negation = |expr: &Expr| *expr.kind() == ExprKind::Not && expr.args()[0].as_column().is_some();
        if context.needed.contains(&column) || !matches!(&on_mark[..], [only] if is_negation(&only.expr)) {
            return NO_MATCH;
        }
        join.on.push(context.ids.conjunct(test));
        fired(context.filter(input.with_op(op), rest), REASON)
    });
    assert_caught(&RULE, &["NOT ", "ALL ("]);
}

#[test]
fn the_count_bug() {
    // Grouping by the correlated column loses the one row that an aggregate has for no input.
    static RULE: Rule = planted("naive_grouping", |node, _| {
        let Op::Aggregate(aggregate) = node.op() else { return NO_MATCH };
        let input = aggregate.input.props();
        let correlated = aggregate.input.op().conjuncts().iter().find_map(|conjunct| {
            let (Comparison::Equal, a, b) = conjunct.expr.as_comparison()? else { return None };
            let (own, outer) = (a.as_column()?, b.as_column()?);
            (input.column_set.contains(own) && input.outer.contains(outer)).then_some(own)
        });
        let Some(key) = correlated.filter(|_| aggregate.keys.is_empty()) else { return NO_MATCH };
        fired(
            node.with_op(Aggregate { keys: vec![NamedExpr::pass_through(key)], ..aggregate.clone() }),
            REASON,
        )
    });
    assert_caught(&RULE, &["count("]);
}

#[test]
fn a_filter_pushed_to_the_padded_side_of_an_outer_join() {
    static RULE: Rule = planted("naive_push_to_padded_side", |node, _| {
        let Op::Filter(Filter { input, .. }) = node.op() else { return NO_MATCH };
        let Op::Join(join) = input.op() else { return NO_MATCH };
        if join.kind != JoinKind::Left || !node.op().reads().is_subset(&join.right.props().column_set) {
            return NO_MATCH;
        }
        fired(input.with_input(1, node.with_input(0, join.right.clone())), REASON)
    });
    // A scalar subquery becomes a left join too.
    assert_caught(&RULE, &["LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "(SELECT"]);
}

#[test]
fn a_filter_pushed_below_a_limit() {
    static RULE: Rule = planted("naive_push_below_limit", |node, _| {
        let Op::Filter(Filter { input, .. }) = node.op() else { return NO_MATCH };
        let Op::Limit(limit) = input.op() else { return NO_MATCH };
        fired(input.with_input(0, node.with_input(0, limit.input.clone())), REASON)
    });
    assert_caught(&RULE, &["LIMIT", "OFFSET"]);
}

#[test]
fn distinct_removed_on_a_unique_column_that_can_be_null() {
    static RULE: Rule = planted("naive_distinct_removal", |node, _| {
        let Op::Aggregate(Aggregate { input, keys, calls }) = node.op() else { return NO_MATCH };
        let below = input.nodes().find(|node| !matches!(node.op(), Op::Project(_) | Op::Filter(_)));
        let Some(Op::Scan(scan)) = below.map(Plan::op) else { return NO_MATCH };
        let listed: ColumnSet = keys.iter().map(|key| &key.column).collect();
        let is_listed = |index: &usize| {
            scan.columns.iter().any(|read| read.index == *index && listed.contains(&read.column))
        };
        let is_distinct = calls.is_empty() && keys.iter().all(NamedExpr::is_pass_through);
        if is_distinct && scan.table.keys.iter().any(|key| key.iter().all(is_listed)) {
            fired(input.clone(), REASON)
        } else {
            NO_MATCH
        }
    });
    assert_caught(&RULE, &["UNIQUE"]);
}
