//! The rows of each operator, from those of its inputs.

use planlab_plan::{
    Column, DependentJoin, Expr, NodeId, Op, Plan, Series, SetKind, SetOperation, UnionInput,
};

use super::block::Block;
use super::{Estimator, conditions_of, sum};
use crate::formula::{Sheet, Term};

const GUESSED_SERIES_LENGTH: f64 = 100.0;
const GUESSED_LIST_LENGTH: f64 = 5.0;
const GUESSED_ROUNDS: f64 = 10.0;
/// The share of the smaller input's rows that the other input of INTERSECT or EXCEPT is taken to have too.
const GUESSED_OVERLAP: f64 = 0.5;

impl Estimator {
    /// Also gives the block, if the operator is a join or carries on the block of its input.
    pub(super) fn derive(&mut self, plan: &Plan, sheet: &mut Sheet) -> (Term, Option<Block>) {
        let rows = match plan.op() {
            Op::Scan(scan) => {
                let rows =
                    sheet.term(format_args!("statistic: {}", scan.table.rows_source), scan.table.rows as f64);
                let rows = sheet.line(format_args!("rows({})", scan.table.name), rows);
                let conditions = conditions_of(&scan.filter);
                let scope = self.table_scope(plan, scan, &conditions);
                if conditions.is_empty() { rows } else { rows * self.share(&conditions, &scope, sheet) }
            }
            Op::Values(values) => sheet.term("rows written out", values.rows.len() as f64),
            Op::Filter(filter) => {
                let (rows, conditions) =
                    (self.input("input rows", &filter.input, sheet), conditions_of(&filter.conjuncts));
                if self.block(&filter.input).is_join {
                    let (share, block) = self.combine(&[&filter.input], &conditions, sheet);
                    return (rows * share, Some(block));
                }
                let scope = self.scope(&[&filter.input], &conditions);
                rows * self.share(&conditions, &scope, sheet)
            }
            Op::Join(join) | Op::DependentJoin(DependentJoin { join, .. }) => {
                let (rows, block) = self.join_rows(join, sheet);
                return (rows, Some(block));
            }
            Op::Aggregate(aggregate) => self.groups(
                &aggregate.input,
                &aggregate.keys.iter().map(|key| &key.expr).collect::<Vec<_>>(),
                sheet,
            ),
            Op::GroupingSets(grouping) => {
                let groups = (1..).zip(&grouping.sets).map(|(number, set): (usize, &Vec<Column>)| {
                    let keys = grouping.keys.iter().filter(|key| set.contains(&key.column));
                    let groups =
                        self.groups(&grouping.input, &keys.map(|key| &key.expr).collect::<Vec<_>>(), sheet);
                    sheet.line(format_args!("groups of set {number}"), groups)
                });
                sum(groups.collect())
            }
            Op::Series(series) => {
                let length = match series_length(series) {
                    Some(length) => sheet.term("length of the series", length.max(0.0)),
                    None => sheet.term("a guess at the length", GUESSED_SERIES_LENGTH),
                };
                self.input("input rows", &series.input, sheet) * length
            }
            Op::Unnest(unnest) => {
                let lengths = unnest.lists.iter().map(|list| {
                    match list.expr.as_literal().and_then(|value| value.as_text()) {
                        Some(text) => {
                            sheet.term("length of the list", planlab_plan::json::items(text).count() as f64)
                        }
                        None => sheet.term("a guess at the length", GUESSED_LIST_LENGTH),
                    }
                });
                let longest = lengths.reduce(Term::max).unwrap_or(1.0.into());
                self.input("input rows", &unnest.input, sheet) * longest
            }
            Op::Union(union) => {
                let each = (1..).zip(&union.inputs).map(|(number, branch): (usize, _)| {
                    let rows = self.branch_rows(branch, union.all, sheet);
                    sheet.line(format_args!("input {number}"), rows)
                });
                let rows = sum(each.collect());
                if union.all || self.is_textbook() {
                    rows
                } else {
                    let counts =
                        union.columns.iter().map(|column| self.make(plan, column, rows.value).distinct);
                    let combinations = counts.product::<f64>().min(f64::MAX);
                    rows.min(sheet.term("combinations of the columns' values", combinations))
                }
            }
            Op::SetOperation(set) => self.set_rows(set, sheet),
            Op::Recursive(recursive) => {
                let later = self.input("rows of a later round", &recursive.step.input, sheet);
                self.input("first round", &recursive.anchor.input, sheet)
                    + later * sheet.term("a guess at the rounds", GUESSED_ROUNDS)
            }
            Op::Limit(limit) => {
                let mut rows = self.input("input rows", &limit.input, sheet);
                if limit.offset > 0 {
                    rows = (rows - sheet.term("OFFSET", limit.offset as f64)).max(0.0);
                }
                limit.fetch.into_iter().fold(rows, |rows, fetch| rows.min(sheet.term("LIMIT", fetch as f64)))
            }
            Op::WithRef(reference) => match self.definitions.get(&reference.id) {
                Some((_, rows)) => sheet.term(format_args!("rows({})", reference.name), *rows),
                None => sheet.term("a guess", 1.0),
            },
            Op::Project(_) | Op::Window(_) | Op::Sort(_) | Op::Exchange(_) | Op::With(_) | Op::Output(_) => {
                let inputs = plan.op().inputs();
                let input = inputs[inputs.len() - 1];
                return (self.input("input rows", input, sheet), Some(Block::clone(&self.block(input))));
            }
        };
        (rows, None)
    }

    fn branch_rows(&mut self, branch: &UnionInput<Plan>, keeps_repeats: bool, sheet: &mut Sheet) -> Term {
        if keeps_repeats {
            return self.input("its rows", &branch.input, sheet);
        }
        let keys: Vec<Expr> = branch.columns.iter().map(Expr::column).collect();
        self.groups(&branch.input, &keys.iter().collect::<Vec<_>>(), sheet)
    }

    fn set_rows(&mut self, set: &SetOperation<Plan>, sheet: &mut Sheet) -> Term {
        let [left, right] = [("left rows", &set.left), ("right rows", &set.right)].map(|(name, branch)| {
            let rows = self.branch_rows(branch, set.all, sheet);
            sheet.line(name, rows)
        });
        let mut shared =
            left.clone().min(right.clone()) * sheet.term("a guess at the overlap", GUESSED_OVERLAP);
        if !self.is_textbook() {
            // Each input is a random pick of the combinations that the columns can have.
            let [a, b] = [&set.left, &set.right].map(|branch| self.combinations(branch));
            let possible = sheet.term("possible rows", a.max(b).max(left.value).max(right.value).max(1.0));
            shared = left.clone() * right / possible;
        }
        let shared = sheet.line("rows in both", shared);
        if set.kind == SetKind::Intersect { shared } else { left - shared }
    }

    /// The different rows that a branch could have without its filters.
    fn combinations(&mut self, branch: &UnionInput<Plan>) -> f64 {
        let mut by_source: Vec<(NodeId, f64, f64)> = Vec::new();
        for column in &branch.columns {
            let domain = self.leaving(&branch.input, column);
            let most = domain.stored.as_ref().map_or(f64::MAX, |(table, _)| table.rows as f64);
            match by_source.iter_mut().find(|(source, ..)| *source == domain.source) {
                Some((_, count, _)) => *count *= domain.values,
                None => by_source.push((domain.source, domain.values, most)),
            }
        }
        by_source.iter().map(|(_, count, most)| count.min(*most)).product::<f64>().min(f64::MAX)
    }
}

fn series_length(series: &Series<Plan>) -> Option<f64> {
    let number = |bound: &Expr| Some(bound.as_literal()?.as_exact()?.0 as f64);
    let steps = (number(&series.stop)? - number(&series.start)?) / number(&series.step)?;
    Some(steps.floor() + 1.0).filter(|length| length.is_finite())
}
