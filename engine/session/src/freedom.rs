//! Whether SQL leaves a query's rows open on the data at hand, so that two right plans may differ.

use std::collections::HashMap;
use std::rc::Rc;

use planlab_plan::{AggregateCall, Column, ColumnSet, Expr, Ids, Limit, Op, Plan, Result, SortKey, Value};

use crate::Rows;
use crate::compare::ROWS_BETWEEN_PAUSES;
use crate::probe::probe;
use crate::run::{Allowance, Runner};
use crate::task::Monitor;

const ACTIVITY: &str = "Looking for ties";

/// An operator, and what surrounds it.
#[derive(Clone)]
struct Place<'a> {
    root: &'a Plan,
    node: &'a Plan,
    /// Its columns that are read above it.
    needed: ColumnSet,
    /// The WITH queries and the dependent joins that it may read from, outermost first.
    suppliers: Vec<&'a Plan>,
    /// Whether the size of the result follows from its number of rows, whichever they are.
    fixes_count: bool,
}

/// An operator has a choice if two rows of its input agree on `keys`, and differ in `values`.
struct Choice {
    keys: Vec<Expr>,
    values: Vec<Expr>,
    /// Only the rows for which it is true count.
    filter: Option<Expr>,
    why: &'static str,
}

impl Runner {
    /// Why SQL leaves the rows of `root` open, if it really does on this data. Where that cannot be found
    /// out within the budget, it is taken to.
    pub(crate) async fn freedom(&self, root: &Plan, same_count: bool, monitor: &Monitor) -> Option<String> {
        if root.props().volatile {
            return Some("The query calls random(), so each run gives its own rows.".to_owned());
        }
        let root = &self.bound(root);
        let mut waiting = vec![Place {
            root,
            node: root,
            needed: ColumnSet::new(),
            suppliers: Vec::new(),
            fixes_count: true,
        }];
        while let Some(place) = waiting.pop() {
            waiting.extend(place.inputs().into_iter().filter(|input| input.node.props().arbitrary));
            if place.fixes_count && !same_count {
                continue;
            }
            for choice in place.choices() {
                if self.really_chooses(&place, &choice, monitor).await.unwrap_or(true) {
                    return Some(format!("{}, so SQL allows either result.", choice.why));
                }
            }
        }
        None
    }

    async fn really_chooses(&self, place: &Place<'_>, choice: &Choice, monitor: &Monitor) -> Result<bool> {
        // The cuts of a limit that runs many times cannot be told apart in one result.
        if let Op::Limit(limit) = place.node.op()
            && !place.is_repeated()
            && !self.cuts_through_ties(place, limit, monitor).await?
        {
            return Ok(false);
        }
        self.has_unlike_peers(place, choice, monitor).await
    }

    async fn cuts_through_ties(
        &self,
        place: &Place<'_>,
        limit: &Limit<Plan>,
        monitor: &Monitor,
    ) -> Result<bool> {
        let end = limit.fetch.map(|fetch| limit.offset.saturating_add(fetch));
        let fetch = Some(end.unwrap_or(limit.offset).saturating_add(1));
        let longer = place.node.with_op(Limit { offset: 0, fetch, ..limit.clone() });
        let keys: Vec<Column> = limit.order.iter().map(|key| key.column.clone()).collect();
        let rows = self.probe(place, longer, &keys, &limit.order, monitor).await?;
        let tied = |cut: usize| {
            rows.values(cut - 1).iter().zip(rows.values(cut)).all(|(a, b)| a.compare(&b).is_eq())
        };
        let cuts = [Some(limit.offset), end].into_iter().flatten();
        Ok(cuts.filter(|cut| (1..rows.count() as u64).contains(cut)).any(|cut| tied(cut as usize)))
    }

    async fn has_unlike_peers(&self, place: &Place<'_>, choice: &Choice, monitor: &Monitor) -> Result<bool> {
        let input = place.node.op().inputs()[0];
        // Rows are peers only within one run, and runs for the same outer values are alike.
        let outer = place.suppliers.iter().filter_map(|supplier| supplier.op().any_join());
        let outer = outer.flat_map(|join| join.left.props().columns_in(&place.node.props().outer));
        let keys: Vec<Expr> = outer.map(Expr::column).chain(choice.keys.iter().cloned()).collect();
        let parts = keys.iter().chain(&choice.values).chain(&choice.filter).flat_map(Expr::parts);
        let columns: Vec<Column> = parts.filter_map(Expr::as_column).cloned().collect();
        let positions: HashMap<&Column, usize> = columns.iter().zip(0..).collect();

        let rows = self.probe(place, input.clone(), &columns, &[], monitor).await?;
        let mut seen: HashMap<Vec<Value>, Vec<Value>> = HashMap::new();
        for index in 0..rows.count() {
            if (index + 1) % ROWS_BETWEEN_PAUSES == 0 {
                monitor.pause(ACTIVITY, index as u64, None).await;
            }
            let cells = rows.values(index);
            let eval = |expr: &Expr| expr.eval(&|column| cells[positions[column]].clone());
            if choice
                .filter
                .as_ref()
                .map(eval)
                .transpose()?
                .is_some_and(|truth| truth != Value::Boolean(true))
            {
                continue;
            }
            let all = |exprs: &[Expr]| exprs.iter().map(eval).collect::<Result<Vec<Value>>>();
            let values = all(&choice.values)?;
            if *seen.entry(all(&keys)?).or_insert_with(|| values.clone()) != values {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Runs `plan` where the place's operator stands, for each outer row.
    async fn probe(
        &self,
        place: &Place<'_>,
        plan: Plan,
        columns: &[Column],
        order: &[SortKey],
        monitor: &Monitor,
    ) -> Result<Rc<Rows>> {
        // No supplier here is recursive, so no operator is made.
        let probe = probe(place.root, &place.suppliers, plan, columns, order, &mut Ids::new())?;
        Ok(self.run(&probe, Allowance::Step, ACTIVITY, monitor).await?.rows)
    }
}

impl<'a> Place<'a> {
    fn inputs(&self) -> Vec<Place<'a>> {
        let op = self.node.op();
        let inputs = op.inputs().into_iter().zip(op.needed_from_inputs(&self.needed)).enumerate();
        let place = |(index, (node, needed)): (usize, (&'a Plan, ColumnSet))| {
            let supplies = index == 1 && matches!(op, Op::With(_) | Op::DependentJoin(_));
            let keeps_count = matches!(op, Op::Output(_) | Op::Project(_) | Op::Window(_) | Op::Limit(_))
                || (index == 1 && matches!(op, Op::With(_)));
            let suppliers = self.suppliers.iter().copied().chain(supplies.then_some(self.node)).collect();
            Place { root: self.root, node, needed, suppliers, fixes_count: self.fixes_count && keeps_count }
        };
        inputs.map(place).collect()
    }

    fn is_repeated(&self) -> bool {
        self.suppliers.iter().any(|supplier| matches!(supplier.op(), Op::DependentJoin(_)))
    }

    fn choices(&self) -> Vec<Choice> {
        let op = self.node.op();
        let among_rows = |keys: Vec<&Column>, why| {
            let needed = op.needed_from_inputs(&self.needed).remove(0);
            let values = op.inputs()[0].props().columns_in(&needed).map(Expr::column).collect();
            vec![Choice { keys: keys.into_iter().map(Expr::column).collect(), values, filter: None, why }]
        };
        match op {
            Op::Limit(limit) => among_rows(
                limit.order.iter().map(|key| &key.column).collect(),
                "A LIMIT cuts through rows that its order does not tell apart",
            ),
            Op::Window(window)
                if window
                    .calls
                    .iter()
                    .any(|(column, call)| self.needed.contains(column) && call.tells_peers_apart()) =>
            {
                among_rows(
                    window.partition.iter().chain(window.order.iter().map(|key| &key.column)).collect(),
                    "A window or DISTINCT ON goes by the place of rows that its order does not tell apart",
                )
            }
            Op::Aggregate(aggregate) => {
                self.among_values(aggregate.keys.iter().map(|key| &key.expr).collect(), &aggregate.calls)
            }
            Op::GroupingSets(grouping) => {
                let in_all = grouping
                    .keys
                    .iter()
                    .filter(|key| grouping.sets.iter().all(|set| set.contains(&key.column)));
                self.among_values(in_all.map(|key| &key.expr).collect(), &grouping.calls)
            }
            _ => Vec::new(),
        }
    }

    fn among_values(&self, keys: Vec<&Expr>, calls: &[(Column, AggregateCall)]) -> Vec<Choice> {
        let open = calls.iter().filter(|(column, call)| self.needed.contains(column) && call.is_arbitrary());
        let choice = |(_, call): &(Column, AggregateCall)| Choice {
            keys: keys.iter().copied().chain(call.order.iter().map(|key| &key.expr)).cloned().collect(),
            values: call.args.clone(),
            filter: call.filter.clone(),
            why: "An aggregate depends on the order of rows that the query does not put in order",
        };
        open.map(choice).collect()
    }
}
