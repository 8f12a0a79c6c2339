//! Joins that SQL writes as subqueries: semi, anti, mark and single joins.

use planlab_plan::{Column, ColumnSet, Comparison, Expr, Join, JoinKind, Plan, Risk, Side};

use super::block::{Block, WithQuery};
use super::expr::{Definition, Shape, Term};
use super::join::joined;
use super::select::Item;
use super::{Printer, layout, typing};

/// The comparison of a mark join, as `outside comparison ANY (SELECT inside …)`.
struct Test {
    outside: Expr,
    comparison: Comparison,
    inside: Expr,
}

impl Test {
    fn new(test: &Expr, right: &ColumnSet, keeps_casts: bool) -> Test {
        let sides = |comparison: Comparison| {
            let has_constant = test.args().iter().any(|arg| arg.columns().is_empty());
            let plain = typing::plain_args(test)
                .filter(|_| !keeps_casts && (!has_constant || test.args()[1].as_literal().is_none()));
            let [a, b] = <[Expr; 2]>::try_from(plain.unwrap_or_else(|| test.args().to_vec())).ok()?;
            let ways = [(a.clone(), comparison, b.clone()), (b, comparison.flipped(), a)];
            ways.into_iter().find(|(outside, ..)| !outside.columns().intersects(right))
        };
        let comparison =
            test.as_comparison().map(|(comparison, ..)| comparison).filter(|own| !own.is_null_safe());
        let (outside, comparison, inside) = comparison
            .and_then(sides)
            .unwrap_or_else(|| (Expr::boolean(true), Comparison::Equal, test.clone()));
        Test { outside, comparison, inside }
    }
}

impl Printer<'_> {
    /// `needed` holds what is read of the join's columns, and `needed_right` what is of the right side's.
    pub(super) fn subquery_join(
        &mut self,
        left: Block,
        join: &Join<Plan>,
        guard: Option<&Expr>,
        needed: &ColumnSet,
        needed_right: &ColumnSet,
    ) -> Block {
        let values: Vec<&Column> = join.right.props().columns_in(needed).collect();
        if values.len() > 1 {
            return self.several_values(left, join, guard, &values, needed_right);
        }
        let test = join
            .kind
            .test()
            .map(|test| Test::new(test, &join.right.props().column_set, self.target.is_foreign()));
        let mut left = self.host(left, join, test.as_ref());
        let right = self.matching_rows(join, needed_right);
        let (column, found) = match (&join.kind, test) {
            (JoinKind::Mark { column, .. }, Some(test)) => (Some(column), self.any(right, test)),
            (JoinKind::Mark { column, .. }, None) => (Some(column), self.exists(right)),
            (JoinKind::Semi | JoinKind::Anti, _) => (None, self.exists(right)),
            _ => (values.first().copied(), self.scalar(right, values.first().copied())),
        };
        let found = self.guarded(found, guard, !join.kind.outputs_right());
        match (&join.kind, column) {
            (_, Some(column)) => {
                if can_fail(join) && !left.conditions().is_empty() {
                    left.shielded.insert(column);
                }
                self.define(column, Definition { is_single_use: true, ..found });
            }
            (JoinKind::Semi, _) => left.conditions().push(Term::simple(found.text)),
            (JoinKind::Anti, _) => left.conditions().push(Term::simple(format!("NOT {}", found.text))),
            // Nothing reads the value, but the subquery still has to fail if it has two rows.
            _ if can_fail(join) => {
                left.conditions().push(Term::simple(format!("coalesce({}, 1) = 1", found.text)))
            }
            _ => {}
        }
        left
    }

    /// The block in which the subquery will stand. It can read only columns of that block's FROM.
    fn host(&mut self, mut left: Block, join: &Join<Plan>, test: Option<&Test>) -> Block {
        let mut inside = join.right.props().outer.clone();
        let exprs = join.on.iter().map(|conjunct| &conjunct.expr).chain(test.map(|test| &test.inside));
        exprs.for_each(|expr| inside.insert_all(expr.columns()));
        if let Some(test) = test.filter(|_| self.target.is_spark()) {
            inside.insert_all(test.outside.columns());
        }
        let reads_computed =
            join.left.props().columns_in(&inside).any(|column| self.name_in_from(column).is_none());
        let is_condition = matches!(join.kind, JoinKind::Semi | JoinKind::Anti);
        let needs_shield = is_condition && can_fail(join) && !left.conditions().is_empty();
        // In Spark a subquery cannot read the keys of its own SELECT.
        let hides_keys = self.target.is_spark() && inside.intersects(&join.left.props().column_set);
        let is_grouped_awkwardly = left.grouping.as_ref().is_some_and(|grouping| grouping.pads || hides_keys);
        if reads_computed || needs_shield || is_grouped_awkwardly || !left.takes_conditions() {
            self.derive(left)
        } else {
            left
        }
    }

    /// The right side, with the join's conditions as a filter on it.
    fn matching_rows(&mut self, join: &Join<Plan>, needed: &ColumnSet) -> Block {
        let mut right = self.block(&join.right, needed);
        if join.on.is_empty() {
            return right;
        }
        // A list that computes nothing need not come before the conditions.
        let is_plain = right.listed.iter().flatten().all(|column| self.name_in_from(column).is_some());
        if is_plain && right.ends_with_list() {
            right.listed = None;
        }
        self.filter(right, &join.on)
    }

    fn exists(&mut self, rows: Block) -> Definition {
        let items = if rows.listed.is_some() { self.natural_items(&rows) } else { Vec::new() };
        let unnamed: Vec<Item> = items.into_iter().map(|item| Item { name: None, ..item }).collect();
        let text = format!("EXISTS {}", layout::parenthesized(&self.select(rows, &unnamed)));
        Definition { text, ..Definition::default() }
    }

    fn scalar(&mut self, rows: Block, column: Option<&Column>) -> Definition {
        let items = Vec::from_iter(column.map(|column| Item::new(column, None)));
        Definition { text: layout::parenthesized(&self.select(rows, &items)), ..Definition::default() }
    }

    fn any(&mut self, rows: Block, test: Test) -> Definition {
        let value = self.operand(&test.outside);
        let rows = if self.must_follow_grouping(&rows, &test.inside) { self.derive(rows) } else { rows };
        let name = self.target.is_spark().then(|| self.names.new_column("compared"));
        let query =
            layout::parenthesized(&self.select(rows, &[Item { value: test.inside, name: name.clone() }]));
        if let Some(name) = name {
            return self.any_by_exists(&value, test.comparison, &query, &name);
        }
        let (operator, opposite) = match test.comparison {
            Comparison::Equal => ("IN".to_owned(), "NOT IN".to_owned()),
            other => (format!("{} ANY", other.symbol()), format!("{} ALL", other.negated().symbol())),
        };
        let shape = Shape::Predicate { negated: format!("{value} {opposite} {query}") };
        Definition { text: format!("{value} {operator} {query}"), shape, ..Definition::default() }
    }

    /// Spark has no ANY, and its IN tells NULL from FALSE only as a whole condition. `name` is the query's column.
    fn any_by_exists(&mut self, value: &str, comparison: Comparison, query: &str, name: &str) -> Definition {
        let (alias, test) = (self.names.new_alias(), format!("{value} {} {name}", comparison.symbol()));
        let exists = |condition: String| {
            format!(
                "EXISTS {}",
                layout::parenthesized(&format!("SELECT 1\nFROM {query} AS {alias}\nWHERE {condition}"))
            )
        };
        let (is_true, is_unknown) = (exists(test.clone()), exists(format!("({test}) IS NULL")));
        if value.contains("random()") || query.contains("random()") {
            self.target.lacks("IN or ANY with random()", "its translation to Spark would compute that twice");
        }
        let text = format!("CASE WHEN {is_true} THEN TRUE WHEN {is_unknown} THEN NULL ELSE FALSE END");
        let as_condition = match comparison {
            Comparison::Equal => [format!("{value} IN {query}"), format!("{value} NOT IN {query}")],
            _ => [is_true, format!("NOT {}", exists(format!("({test}) IS NOT FALSE")))],
        };
        Definition { text, as_condition: Some(as_condition), ..Definition::default() }
    }

    /// Where the guard is not true, the subquery counts as empty: its value is NULL, and a test is false.
    fn guarded(&self, found: Definition, guard: Option<&Expr>, is_test: bool) -> Definition {
        let Some(guard) = guard else { return found };
        let otherwise = if is_test { " ELSE FALSE" } else { "" };
        let text = format!("CASE WHEN {} THEN {}{otherwise} END", self.text(guard), found.text);
        let atom = if matches!(found.shape, Shape::Atom) { found.text } else { format!("({})", found.text) };
        Definition { text, unguarded: Some((guard.clone(), atom)), ..Definition::default() }
    }

    /// A scalar subquery has one column, so the matching rows are named once and then read for each value.
    fn several_values(
        &mut self,
        left: Block,
        join: &Join<Plan>,
        guard: Option<&Expr>,
        values: &[&Column],
        needed_right: &ColumnSet,
    ) -> Block {
        if self.target.is_spark() && !(join.on.is_empty() && join.right.props().outer.is_empty()) {
            self.target
                .lacks("A subquery that gives several values for each row", "it has no translation to Spark");
        }
        let left = self.as_table(left);
        let rows = self.matching_rows(join, needed_right);
        let names = self.names.distinct(values.iter().map(|column| column.name()));
        let items: Vec<Item> =
            values.iter().zip(&names).map(|(column, name)| Item::new(column, name.clone())).collect();
        let query = layout::parenthesized(&self.select(rows, &items));
        let table = self.names.new_with_name("matches");
        for (column, name) in values.iter().zip(&names) {
            let text = format!("(SELECT {table}.{} FROM {table})", self.target.name(name));
            self.define(column, self.guarded(Definition { text, ..Definition::default() }, guard, false));
        }
        let listed = Some(values.iter().copied().cloned().collect());
        let right = self.lateral(Block {
            with: vec![WithQuery {
                text: format!("{table} AS {}{query}", self.materialized(true)),
                is_recursive: false,
            }],
            listed,
            ..Block::default()
        });
        joined(left, "JOIN", right, Vec::new())
    }
}

fn can_fail(join: &Join<Plan>) -> bool {
    let mut exprs = join.on.iter().map(|conjunct| &conjunct.expr).chain(join.kind.test());
    join.right.props().can_fail
        || exprs.any(|expr| expr.risk() == Risk::BadValue)
        || (join.kind == JoinKind::Single && !join.matches_at_most_one(Side::Right))
}
