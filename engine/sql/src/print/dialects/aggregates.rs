//! Calls of aggregates and window functions.

use planlab_plan::{
    AggregateCall, AggregateFunction, Expr, ExprKind, OrderedExpr, Risk, Type, Value, WindowFunction,
    comma_separated,
};

use super::{Call, Dialect, Spell, Target};

impl Target {
    /// `over` is empty, or the OVER clause after a space. None where planlab's spelling is to be kept.
    pub(in crate::print) fn aggregate(
        &self,
        call: &AggregateCall,
        over: &str,
        spell: Spell,
    ) -> Option<String> {
        if self.dialect == Dialect::Portable {
            return None;
        }
        self.check_type(call.ty);
        let call = &self.simplified(call, !over.is_empty());
        let is_by_value = matches!(call.order.as_slice(), [key] if call.args.first() == Some(&key.expr));
        let flags = [
            (!call.order.is_empty() && !over.is_empty(), "ordered window"),
            (call.args.is_empty(), "star"),
            (call.distinct, "distinct"),
            (!call.order.is_empty(), "ordered"),
            (is_by_value, "by value"),
            (!over.is_empty(), "window"),
        ];
        let flags: Vec<&str> = flags.iter().filter(|(holds, _)| *holds).map(|(_, flag)| *flag).collect();
        let filter = || call.filter.as_ref().map(|filter| format!(" FILTER (WHERE {})", spell(filter)));
        let close = || {
            let key = |key: &OrderedExpr| spell(&key.expr) + self.direction(key.descending, key.nulls_first);
            let order = if call.order.is_empty() { "" } else { " ORDER BY " };
            format!(
                "{order}{}){}{over}",
                comma_separated(call.order.iter().map(key)),
                filter().unwrap_or_default()
            )
        };
        let open = || if call.distinct { "(DISTINCT " } else { "(" }.to_owned();
        let sorted = || sorted_values(call, over, spell);
        let (mut key, mut name) = (format!("{:?}", call.function), call.function.name().to_owned());
        // Few engines have it, so it needs phrases of its own.
        if self.is_foreign() && call.distinct && !over.is_empty() {
            (key, name) = (format!("Distinct{key}"), format!("{name}(DISTINCT …) OVER"));
        }
        let extras: [(&str, &dyn Fn() -> String); 3] =
            [("open", &open), ("close", &close), ("sorted", &sorted)];
        self.translate(&Call {
            flags: &flags,
            extras: &extras,
            ..Call::new(&key, &name, &call.args, call.ty, spell)
        })
    }

    /// DuckDB and Spark may compute an argument before they apply FILTER, so one that can fail is put under CASE.
    pub(in crate::print) fn shielded(&self, call: &AggregateCall) -> AggregateCall {
        let mut call = call.clone();
        let is_eager = matches!(self.dialect, Dialect::DuckDb | Dialect::Spark);
        if let Some(filter) = call.filter.clone().filter(|own| is_eager && !own.is_volatile()) {
            let values = call.args.iter_mut().chain(call.order.iter_mut().map(|key| &mut key.expr));
            values
                .filter(|value| value.risk() == Risk::BadValue)
                .for_each(|value| *value = only_if(&filter, value));
        }
        call
    }

    /// Without the clauses that change nothing, and so need no translation.
    fn simplified(&self, call: &AggregateCall, is_window: bool) -> AggregateCall {
        let mut call = call.clone();
        call.order.retain(|key| call.function.depends_on_order() && !key.expr.is_constant());
        let is_distinct = std::mem::take(&mut call.distinct);
        call.distinct = is_distinct && !call.ignores_repeats();
        // Spark has no FILTER in a window.
        if self.is_spark()
            && is_window
            && call.skips_nulls()
            && let Some(filter) = call.filter.take()
        {
            if call.function == AggregateFunction::Count && call.args.is_empty() {
                call.args.push(Expr::literal(Value::Integer(1), Type::Integer));
            }
            call.args[0] = only_if(&filter, &call.args[0]);
        }
        call
    }

    pub(in crate::print) fn positional(
        &self,
        call: &WindowFunction,
        over: &str,
        spell: Spell,
    ) -> Option<String> {
        let WindowFunction::Positional { function, args, ignore_nulls, ty } = call else { return None };
        if self.dialect == Dialect::Portable {
            return None;
        }
        let close = || format!("){}{over}", if *ignore_nulls { " IGNORE NULLS" } else { "" });
        self.phrased(&Call {
            flags: if *ignore_nulls { &["ignore nulls"] } else { &[] },
            extras: &[("open", &|| "(".to_owned()), ("close", &close)],
            ..Call::new(&format!("{function:?}"), function.name(), args, *ty, spell)
        })
    }
}

fn only_if(condition: &Expr, value: &Expr) -> Expr {
    Expr::new(ExprKind::Case, vec![condition.clone(), value.clone(), Expr::null(value.ty())], value.ty())
}

/// The values of a call as a Spark array in the call's order, NULLs included. Spark has no ORDER BY in a call.
fn sorted_values(call: &AggregateCall, over: &str, spell: Spell) -> String {
    let (mut fields, mut tests) = (format!("'v', {}", spell(&call.args[0])), String::new());
    for (number, key) in call.order.iter().enumerate() {
        fields += &format!(", 'k{number}', {}", spell(&key.expr));
        let (less, null) = (if key.descending { 1 } else { -1 }, if key.nulls_first { -1 } else { 1 });
        let (a, b) = (format!("a.k{number}"), format!("b.k{number}"));
        tests += &format!(
            " WHEN {a} IS DISTINCT FROM {b} THEN CASE WHEN {a} IS NULL THEN {null} WHEN {b} IS NULL THEN {} \
             WHEN {a} < {b} THEN {less} ELSE {} END",
            -null, -less
        );
    }
    let mut row = format!("named_struct({fields})");
    if let Some(filter) = &call.filter {
        row = format!("CASE WHEN {} THEN {row} END", spell(filter));
    }
    let mut rows = format!("collect_list({row}){over}");
    if !tests.is_empty() {
        rows = format!("array_sort({rows}, (a, b) -> CASE{tests} ELSE 0 END)");
    }
    let values = format!("transform({rows}, a -> a.v)");
    if call.distinct { format!("array_distinct({values})") } else { values }
}
