//! Window functions.

use planlab_plan::{
    Column, ColumnSet, Expr, Frame, Plan, Value, Window, WindowCall, WindowFunction, comma_separated,
};

use super::block::Block;
use super::expr::Definition;
use super::{Dialect, Printer};

impl Printer<'_> {
    /// `reads` holds the columns that the window itself reads.
    pub(super) fn window(&mut self, mut block: Block, window: &Window<Plan>, reads: &ColumnSet) -> Block {
        // A select list that only prepares the window's keys need not be a query of its own.
        let is_awkward = |column: &Column| {
            self.definitions.get(column).is_some_and(|own: &Definition| own.is_single_use || own.is_constant)
        };
        if block.ends_with_list() && !block.listed.iter().flatten().any(is_awkward) {
            block.listed = None;
        }
        // PostgreSQL takes no aggregate in FILTER.
        let has_filter = |call: &WindowCall| matches!(&call.function, WindowFunction::Aggregate(own) if own.filter.is_some());
        let filters_groups = self.target.dialect == Dialect::Postgres
            && block.grouping.is_some()
            && window.calls.iter().any(|(_, call)| has_filter(call));
        if !block.is_open() || filters_groups || window.input.props().columns_in(reads).any(is_awkward) {
            block = self.derive(block);
        }
        let place = self.place(window);
        for (column, call) in &window.calls {
            let frame =
                (call.frame != Frame::DEFAULT).then(|| call.frame.render(|distance| self.distance(distance)));
            // Spark wants an order for these, although any will do.
            let needs_order = call.as_positional().is_some() || frame.is_some();
            let any_order = (self.target.is_spark() && window.order.is_empty() && needs_order)
                .then(|| "ORDER BY TRUE".to_owned());
            let over: Vec<&str> = place.iter().chain(&any_order).chain(&frame).map(String::as_str).collect();
            let (over, spell) = (format!(" OVER ({})", over.join(" ")), |value: &Expr| self.text(value));
            let text = match &call.function {
                WindowFunction::Aggregate(call) => self.aggregate_call(call, &over, &spell),
                other => self
                    .target
                    .positional(other, &over, &spell)
                    .unwrap_or_else(|| other.render(spell) + &over),
            };
            self.define(column, Definition { text, is_single_use: true, ..Definition::default() });
        }
        Block { has_window: true, ..block }
    }

    /// PARTITION BY and ORDER BY.
    fn place(&self, window: &Window<Plan>) -> Vec<String> {
        let text = |column| self.text(&Expr::column(column));
        let partition = comma_separated(window.partition.iter().map(text));
        let order = comma_separated(
            window
                .order
                .iter()
                .map(|key| text(&key.column) + self.target.direction(key.descending, key.nulls_first)),
        );
        let clauses = [("PARTITION BY", partition), ("ORDER BY", order)];
        clauses
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(words, list)| format!("{words} {list}"))
            .collect()
    }

    /// A number takes the type that the frame needs by itself.
    fn distance(&self, distance: &Expr) -> String {
        match distance.as_literal() {
            Some(Value::Interval(length))
                if self.target.is_spark() && (length.days, length.micros) == (0, 0) =>
            {
                format!("INTERVAL '{}' MONTH", length.months)
            }
            Some(Value::Interval(_)) | None => self.text(distance),
            Some(number) => number.to_string(),
        }
    }
}
