//! GROUP BY, grouping sets and aggregates.

use super::query::Body;
use super::{Feature, Generator, Operand, Role, Scope, Sql, Ty, sql};

impl Generator {
    pub(super) fn grouped(&mut self, body: Body) -> Body {
        let count = self.pick(&[0, 1, 1, 1, 2, 2, 3]);
        let mut keys = self.favourites(&body.scope.own, count);
        if let Some(first) = keys.first().filter(|key| key.ty == Ty::Integer).cloned()
            && self.uses(Feature::Expressions, 25)
        {
            let computed = format!("({} {})", first.sql, self.pick(&["% 2", "+ 1", "* 0"]));
            keys.truncate(self.pick(&[0, 2]));
            keys.push(Operand { sql: computed.into(), ty: Ty::Integer, is_column: false });
        }
        // After GROUP BY, a subquery can read a key only if that is a name.
        keys.iter_mut().for_each(|key| key.is_column &= !key.sql.to_string().starts_with('('));
        let mut own = keys.clone();
        let clause = if keys.iter().all(|key| key.is_column)
            && !keys.is_empty()
            && self.uses(Feature::GroupingSets, 45)
        {
            let count = self.random.usize(1..=2);
            let mask = sql!["GROUPING(", texts(&self.some(&keys, count)), ")"];
            own.push(Operand { sql: mask, ty: Ty::Integer, is_column: false });
            sql![" GROUP BY ", self.grouping_sets(&keys)]
        } else {
            Sql::commas(" GROUP BY ", keys.iter().map(|key| self.optional(&key.sql)))
        };
        for _ in 0..self.pick(&[0, 1, 1, 2, 3]).max(usize::from(keys.is_empty())) {
            let ty = if self.chance(15) { Ty::Double } else { self.type_among(&body.scope.own) };
            own.push(Operand { sql: self.aggregate(ty, &body.scope, ""), ty, is_column: false });
        }
        let scope = Scope { own, outer: body.scope.outer };
        let mut having = Vec::from_iter(self.chance(25).then(|| self.condition(&scope, 1)));
        if !scope.outer.is_empty() && self.chance(15) {
            having.push(self.link(&scope.own, &scope.outer));
        }
        Body { clauses: sql![body.clauses, clause, self.conjunction(" HAVING ", having)], scope, key: None }
    }

    fn grouping_sets(&mut self, keys: &[Operand]) -> Sql {
        match self.random.u32(..5) {
            0 => sql!["ROLLUP (", texts(keys), ")"],
            1 => sql!["CUBE (", texts(keys), ")"],
            2 if keys.len() > 1 => sql![&keys[0].sql, ", ROLLUP (", texts(&keys[1..]), ")"],
            _ => {
                let mut sets = vec![sql!["(", texts(keys), ")"]];
                for _ in 0..self.random.u32(..3) {
                    let count = self.random.usize(..=keys.len());
                    let set = sql!["(", texts(&self.some(keys, count)), ")"];
                    sets.push(self.optional(set));
                }
                sql!["GROUPING SETS (", Sql::commas("", sets), ")"]
            }
        }
    }

    /// It reads the scope's own columns, or else it would belong to an outer query. `over` makes it a window function.
    pub(super) fn aggregate(&mut self, ty: Ty, scope: &Scope, over: impl Into<Sql>) -> Sql {
        let over = over.into();
        let is_window = !over.to_string().is_empty();
        let own = Scope::of(&scope.own);
        let filter =
            self.perhaps(12, |this| sql![" FILTER (WHERE ", this.flat(|this| this.condition(&own, 1)), ")"]);
        let distinct = self.perhaps(if is_window { 4 } else { 18 }, |_| "DISTINCT ".into());
        let call = |name: &str, argument: Sql| {
            sql![name, "(", distinct.clone(), argument, ")", filter.clone(), &over]
        };
        let sql = match (ty, self.random.u32(..12)) {
            (Ty::Integer, 5) if !is_window && self.uses(Feature::Hazards, 50) => {
                let divisor = self.operand(ty, &scope.own);
                format!("sum(6 / {divisor}) FILTER (WHERE {divisor} <> 0)").into()
            }
            (Ty::Integer, 0..=2) => sql!["count(*)", filter.clone(), &over],
            (Ty::Integer, 3..=4) => {
                let counted = self.type_among(&scope.own);
                call("count", self.argument(counted, scope))
            }
            (Ty::Integer | Ty::Decimal, 0..=8) | (Ty::Double, 0..=2) => call("sum", self.argument(ty, scope)),
            (Ty::Double, 3..=9) => {
                let name = self.pick(&["avg", "avg", "avg", "avg", "var_pop", "stddev_samp", "median"]);
                sql!["floor(", call(name, self.argument(Ty::Integer, scope)), " * 4 + 0.0137)"]
            }
            (Ty::Boolean, 0..=8) => call(self.pick(&["bool_and", "bool_or"]), self.argument(ty, scope)),
            (Ty::Text, 0..=4) if !is_window && scope.own.iter().any(|operand| operand.ty == ty) => {
                let value = self.column(ty, &scope.own).map(|operand| operand.sql.frozen());
                call("string_agg", sql![value.clone(), ", '-' ORDER BY ", value, self.direction()])
            }
            _ => call(self.pick(&["min", "max"]), self.argument(ty, scope)),
        };
        sql.role(Role::Value(ty))
    }

    fn argument(&mut self, ty: Ty, scope: &Scope) -> Sql {
        let own = Scope::of(&scope.own);
        match (self.column(ty, &scope.own), self.random.u32(..16)) {
            (Some(column), 0) if ty == Ty::Integer => sql![column.sql, " + ", self.value(ty, scope, 1)],
            (_, 1) => self.flat(|this| {
                sql![
                    "CASE WHEN ",
                    this.condition(&own, 0),
                    " THEN ",
                    this.operand(ty, &scope.own),
                    this.perhaps(40, |this| sql![" ELSE ", this.literal(ty)]),
                    " END"
                ]
            }),
            (_, 2) => self.literal(ty),
            _ => self.flat(|this| this.value(ty, &own, 1)),
        }
    }
}

fn texts(operands: &[Operand]) -> Sql {
    Sql::commas("", operands.iter().map(|operand| operand.sql.clone()))
}
