//! A plan as EXPLAIN shows it: a tree of operators in words, with their figures.

use std::collections::VecDeque;

use planlab_optimizer::cost::{Cost, NodeCost};
use planlab_optimizer::formula::Formula;
use planlab_optimizer::{Estimator, Profile};
use planlab_plan::{Column, Fragment, Op, Plan};
use planlab_protocol::NodeRows;

use super::rel;

#[derive(Clone)]
pub(super) struct Entry {
    /// Its place, counted level by level.
    pub id: usize,
    /// Drill's name for that place: "00-03".
    pub label: Option<String>,
    pub operator: String,
    pub subject: Option<String>,
    pub details: Vec<String>,
    /// What it hands on, in the order that `$0`, `$1`, … count.
    pub fields: Vec<Field>,
    pub rows: f64,
    /// With that of its inputs.
    pub cost: Cost,
    /// Of its rows, and of its own cost.
    pub working: [Vec<Formula>; 2],
    pub actual: Option<NodeRows>,
    pub inputs: Vec<Entry>,
    /// Whether its right input is listed first, as Drill does after a swap.
    pub is_swapped: bool,
    /// For an exchange, the number of the fragment below it.
    pub sender: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Field {
    pub name: String,
    pub column: Column,
}

pub(super) struct Reader<'a> {
    pub profile: Profile,
    pub estimator: Estimator,
    /// Those of the nodes that are still to come.
    pub costs: std::vec::IntoIter<NodeCost>,
    pub counted: &'a [NodeRows],
    pub fragments: &'a [Fragment<'a>],
    pub shows_working: bool,
}

impl Reader<'_> {
    pub fn entry(&mut self, node: &Plan) -> Entry {
        let cost = self.costs.next().unwrap_or_default();
        let mut inputs = Vec::new();
        for input in node.op().inputs() {
            inputs.push(self.entry(input));
        }
        self.described(node, cost, inputs)
    }

    #[inline(never)]
    fn described(&mut self, node: &Plan, cost: NodeCost, inputs: Vec<Entry>) -> Entry {
        let description = node.describe();
        let entry = Entry {
            id: 0,
            label: None,
            operator: description.operator,
            subject: description.subject,
            details: description.details.into_iter().map(|detail| detail.text).collect(),
            fields: fields_of(node),
            rows: node.planned_rows().unwrap_or_else(|| self.estimator.rows(node)),
            cost: cost.cumulative,
            working: match self.shows_working {
                true => [self.estimator.explain(node), cost.working],
                false => Default::default(),
            },
            actual: self.counted.iter().find(|counted| counted.node == node.id().0).copied(),
            inputs,
            is_swapped: false,
            sender: self
                .fragments
                .iter()
                .position(|own| own.exchange.is_some_and(|(exchange, _)| exchange.is(node))),
        };
        match self.profile {
            Profile::Default | Profile::Textbook => entry,
            Profile::Calcite | Profile::Drill => rel::translate(entry, node, self.profile),
        }
    }
}

fn fields_of(node: &Plan) -> Vec<Field> {
    let field = |name: &str, column: &Column| Field { name: name.to_owned(), column: column.clone() };
    match node.op() {
        Op::Output(output) => output.columns.iter().map(|named| field(&named.name, &named.column)).collect(),
        _ => node.props().columns.iter().map(|column| field(column.name(), column)).collect(),
    }
}

impl Entry {
    pub fn title(&self) -> String {
        match &self.subject {
            Some(subject) => format!("{} {subject}", self.operator),
            None => self.operator.clone(),
        }
    }

    pub fn listed_inputs(&self) -> Vec<&Entry> {
        let mut inputs: Vec<&Entry> = self.inputs.iter().collect();
        if self.is_swapped {
            inputs.reverse();
        }
        inputs
    }

    /// Each entry with its depth, parents first.
    pub fn walk(&self) -> impl Iterator<Item = (&Entry, usize)> {
        let mut waiting = vec![(self, 0)];
        std::iter::from_fn(move || {
            let (entry, depth) = waiting.pop()?;
            waiting.extend(entry.listed_inputs().into_iter().rev().map(|input| (input, depth + 1)));
            Some((entry, depth))
        })
    }

    /// Drill counts each level from right to left, and anew in each fragment, where 0 is the sending end.
    pub fn number(&mut self, as_drill: bool) {
        let (mut waiting, mut id) = (VecDeque::from([(self, 0)]), 0);
        let mut numbers = vec![0];
        while let Some((entry, major)) = waiting.pop_front() {
            numbers.resize(numbers.len().max(major + 1), 1);
            (entry.id, entry.label) = (id, as_drill.then(|| format!("{major:02}-{:02}", numbers[major])));
            (id, numbers[major]) = (id + 1, numbers[major] + 1);
            let below = entry.sender.unwrap_or(major);
            let inputs = entry.inputs.iter_mut().map(|input| (input, below));
            match as_drill {
                true => waiting.extend(inputs.rev()),
                false => waiting.extend(inputs),
            }
        }
    }
}
