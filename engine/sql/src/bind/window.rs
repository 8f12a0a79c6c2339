//! Window functions. Each call leaves a column in its place, and waits until the rows are grouped and filtered.

use planlab_plan::{
    self as plan, Column, Comparison, Error, Expr, Frame, NamedExpr, OrderedExpr, Plan, Positional, Result,
    SortKey, Span, Type, Value, WindowCall, WindowFunction, same_name,
};

use super::Binder;
use super::lookup::suggest;
use super::subquery::columns_of;
use crate::words::identifier;
use crate::{Word, limits, syntax};

/// What OVER says.
#[derive(Clone, Default)]
pub(super) struct Window {
    partition: Vec<Expr>,
    order: Vec<OrderedExpr>,
    frame: Option<Frame>,
}

pub(super) struct WindowUse {
    pub column: Column,
    call: WindowCall,
    partition: Vec<Expr>,
    order: Vec<OrderedExpr>,
    span: Span,
}

impl WindowUse {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.call.exprs().into_iter().chain(&self.partition).chain(self.order.iter().map(|key| &key.expr))
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let order = self.order.iter_mut().map(|key| &mut key.expr);
        self.call.exprs_mut().into_iter().chain(&mut self.partition).chain(order)
    }

    pub fn sorts(&self) -> bool {
        !self.partition.is_empty() || !self.order.is_empty()
    }

    /// Gives `order` to a `row_number()` that has none.
    pub fn number_by_default(&mut self, order: &[OrderedExpr]) {
        let numbers =
            matches!(self.call.function, WindowFunction::Positional { function: Positional::RowNumber, .. });
        if numbers && self.order.is_empty() {
            self.order = order.to_vec();
        }
    }

    fn is_over(&self, partition: &[Expr], order: &[OrderedExpr]) -> bool {
        self.partition == partition && self.order == order
    }
}

impl Binder<'_> {
    /// The WINDOW clause. Each window may build on those before it.
    pub(super) fn name_windows(&mut self, written: &[(Word, syntax::Window)]) -> Result<()> {
        for (name, window) in written {
            if self.scope.named_windows.iter().any(|(earlier, _)| same_name(earlier, &name.text)) {
                return Err(Error::binding(format!("WINDOW defines {} twice", name.text)).at(name.span));
            }
            let window = self.window(window)?;
            self.scope.named_windows.push((name.text.clone(), window));
        }
        Ok(())
    }

    /// The column that will hold the call that `function` binds.
    pub(super) fn window_call(
        &mut self,
        name: &str,
        function: impl FnOnce(&mut Self) -> Result<WindowFunction>,
        over: &syntax::Window,
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        if let Some(clause) = self.scope.bars_aggregates {
            return Err(misplaced_window(clause));
        }
        let function = self.unguarded(function)?;
        let Window { partition, order, frame } = self.unguarded(|this| this.window(over))?;
        let reads_frame =
            !matches!(function, WindowFunction::Positional { function, .. } if !function.reads_frame());
        let call = WindowCall { function, frame: frame.filter(|_| reads_frame).unwrap_or(Frame::DEFAULT) };
        let mut earlier = self.scope.windows.iter();
        if let Some(same) =
            earlier.find(|earlier| earlier.call == call && earlier.is_over(&partition, &order))
        {
            return Ok(Expr::column(&same.column));
        }
        let column = self.labels.column(&mut self.ids, name, None, alias, call.ty());
        let used = WindowUse { column: column.clone(), call, partition, order, span };
        if self.scope.reads_window(&columns_of(used.exprs())) {
            let message =
                "a window function cannot be used inside another; compute the inner one in a subquery";
            return Err(Error::binding(message));
        }
        self.scope.windows.push(used);
        limits::check(self.scope.windows.len(), limits::LIST, "window functions", span)?;
        Ok(Expr::column(&column))
    }

    fn window(&mut self, written: &syntax::Window) -> Result<Window> {
        let mut window = match &written.base {
            Some(base) => self.base_window(base, written)?,
            None => Window::default(),
        };
        window.partition.extend(self.exprs(&written.partition)?);
        window.order.extend(self.ordered_exprs(&written.order)?);
        if let Some(frame) = &written.frame {
            window.frame = Some(self.frame(frame, &mut window.order).map_err(|error| error.at(frame.span))?);
        }
        Ok(window)
    }

    /// A window may add to a named one, and change nothing of it.
    fn base_window(&mut self, name: &Word, written: &syntax::Window) -> Result<Window> {
        let named = &self.scope.named_windows;
        let Some((_, base)) = named.iter().find(|(known, _)| same_name(known, &name.text)).cloned() else {
            let unknown = Error::binding(format!("there is no window {}", name.text));
            return Err(suggest(unknown, name, named.iter().map(|(known, _)| known.as_str()), identifier));
        };
        let clash = match (!written.partition.is_empty(), !written.order.is_empty(), written.frame.is_some())
        {
            (true, _, _) => "cannot have a PARTITION BY of its own",
            (_, true, _) if !base.order.is_empty() => "cannot have a second ORDER BY",
            (_, true, _) | (_, _, true) if base.frame.is_some() => "can add nothing, since that has a frame",
            _ => {
                let mut repeated = base.partition.iter().chain(base.order.iter().map(|key| &key.expr));
                repeated.try_for_each(|expr| self.repeat(expr, name.span))?;
                return Ok(base);
            }
        };
        Err(Error::binding(format!("a window that builds on {} {clash}", name.text)).at(name.span))
    }

    /// One operator for each pair of PARTITION BY and ORDER BY, above a Project of the keys that are not columns.
    pub(super) fn compute_windows(&mut self, input: Plan) -> Result<Plan> {
        let mut waiting = std::mem::take(&mut self.scope.windows);
        let mut plan = self.attach(input, &columns_of(waiting.iter().flat_map(WindowUse::exprs)))?;
        let mut computed: Vec<NamedExpr> = Vec::new();
        while let Some(WindowUse { partition, order, span, .. }) = waiting.first() {
            let (partition, order, span, known) = (partition.clone(), order.clone(), *span, computed.len());
            let alike = waiting.extract_if(.., |used| used.is_over(&partition, &order));
            let calls = alike.map(|used| (used.column, used.call)).collect();
            let partition =
                partition.into_iter().map(|key| self.key_column(&plan, key, &mut computed)).collect();
            let order = order.into_iter().map(|OrderedExpr { expr, descending, nulls_first }| SortKey {
                column: self.key_column(&plan, expr, &mut computed),
                descending,
                nulls_first,
            });
            let order = order.collect();
            let input = self.extended(plan, computed[known..].to_vec(), span)?;
            plan = self.node(plan::Window { input, partition, order, calls }, span)?;
        }
        Ok(plan)
    }

    fn key_column(&mut self, input: &Plan, key: Expr, computed: &mut Vec<NamedExpr>) -> Column {
        if let Some(earlier) = computed.iter().find(|item| item.expr == key) {
            return earlier.column.clone();
        }
        let item = self.item_over(input, key, None, false);
        let column = item.column.clone();
        computed.extend(Some(item).filter(|item| !item.is_pass_through()));
        column
    }

    /// The rows of each partition that `ranking` puts no further back than `count`: DISTINCT ON and WITH TIES.
    pub(super) fn first_rows(
        &mut self,
        input: Plan,
        ranking: Positional,
        partition: Vec<Column>,
        order: Vec<SortKey>,
        count: u64,
        span: Span,
    ) -> Result<Plan> {
        let call = WindowCall {
            function: WindowFunction::positional(ranking, Vec::new(), false)?,
            frame: Frame::DEFAULT,
        };
        let column = self.ids.column(ranking.name(), ranking.name(), call.ty());
        let place = Expr::column(&column).at(span);
        let ranked =
            self.node(plan::Window { input, partition, order, calls: vec![(column, call)] }, span)?;
        let last = Expr::literal(Value::Integer(count.min(i64::MAX as u64).into()), Type::BigInt).at(span);
        let comparison = if count == 1 { Comparison::Equal } else { Comparison::LessOrEqual };
        self.filter(ranked, Expr::comparison(comparison, place, last).at(span), span)
    }
}

pub(super) fn misplaced_window(clause: &str) -> Error {
    let advice = if matches!(clause, "WHERE" | "HAVING") { "; to filter by one, use QUALIFY" } else { "" };
    Error::binding(format!("a window function cannot be used in {clause}{advice}"))
}
