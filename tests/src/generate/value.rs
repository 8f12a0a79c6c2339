//! Values of a given type.

use super::{Feature, Generator, Operand, Role, Scope, Sql, Ty, sql};

impl Generator {
    pub(super) fn literal(&mut self, ty: Ty) -> Sql {
        if self.chance(6) {
            format!("CAST(NULL AS {})", ty.name()).into()
        } else {
            self.pick(ty.literals()).into()
        }
    }

    pub(super) fn column(&mut self, ty: Ty, operands: &[Operand]) -> Option<Operand> {
        let fitting: Vec<&Operand> = operands.iter().filter(|operand| operand.ty == ty).collect();
        (!fitting.is_empty()).then(|| self.pick(&fitting).clone())
    }

    /// One of the operands, or a literal if none has the type.
    pub(super) fn operand(&mut self, ty: Ty, operands: &[Operand]) -> Sql {
        self.column(ty, operands)
            .map_or_else(|| self.literal(ty), |operand| operand.sql)
            .role(Role::Value(ty))
    }

    /// Different operands, most often integers, since keys and joins use those.
    pub(super) fn favourites(&mut self, operands: &[Operand], count: usize) -> Vec<Operand> {
        let mut chosen = self.some(operands, operands.len());
        if !self.uses(Feature::OtherTypes, 60) {
            chosen.sort_by_key(|operand| operand.ty != Ty::Integer);
        }
        chosen.truncate(count);
        chosen
    }

    pub(super) fn leaf(&mut self, ty: Ty, scope: &Scope) -> Sql {
        match self.random.u32(..20) {
            0 => self.literal(ty),
            1..=3 if !scope.outer.is_empty() => self.operand(ty, &scope.outer),
            _ => self.operand(ty, &scope.own),
        }
    }

    pub(super) fn value(&mut self, ty: Ty, scope: &Scope, depth: u32) -> Sql {
        let sql = if depth > 0 && ty == Ty::Boolean && self.chance(60) {
            return self.condition(scope, depth - 1);
        } else if depth > 0 && self.nests(Feature::Subqueries, 22) {
            self.scalar_subquery(ty, scope)
        } else if depth > 0 && (self.uses(Feature::Expressions, 35) || self.chance(6)) {
            if self.chance(45) {
                self.choice(ty, scope, depth - 1)
            } else {
                self.operation(ty, scope, depth - 1)
            }
        } else if depth > 0 && self.uses(Feature::Redundancy, 12) {
            self.roundabout(ty, scope)
        } else {
            return self.leaf(ty, scope);
        };
        sql.role(Role::Value(ty))
    }

    fn choice(&mut self, ty: Ty, scope: &Scope, depth: u32) -> Sql {
        let (a, b) = (self.value(ty, scope, depth), self.value(ty, scope, depth));
        match self.random.u32(..10) {
            0..=2 => {
                sql!["coalesce(", a, ", ", b, self.perhaps(30, |this| sql![", ", this.literal(ty)]), ")"]
            }
            3 => sql!["nullif(", a, ", ", b, ")"],
            4 => sql![self.pick(&["least(", "greatest("]), a, ", ", b, ")"],
            5 => sql!["CASE ", self.leaf(Ty::Integer, scope), " WHEN 1 THEN ", a, " WHEN 2 THEN ", b, " END"],
            _ => {
                let first = sql!["CASE WHEN ", self.condition(scope, depth), " THEN ", a];
                let second = self
                    .perhaps(25, |this| sql![" WHEN ", this.condition(scope, 0), " THEN ", this.literal(ty)]);
                sql![first, second, self.perhaps(75, |_| sql![" ELSE ", b]), " END"]
            }
        }
    }

    fn operation(&mut self, ty: Ty, scope: &Scope, depth: u32) -> Sql {
        let a = self.value(ty, scope, depth);
        match (ty, self.random.u32(..12)) {
            (Ty::Integer, 0) => sql!["(", a, self.pick(&[" / 2)", " % 2)", " % 3)"])],
            (Ty::Integer, 1) => sql!["(", a, " / nullif(", self.leaf(ty, scope), ", 0))"],
            (Ty::Integer, 2) => {
                let divisor = self.leaf(ty, scope);
                format!("CASE WHEN {divisor} <> 0 THEN 6 / {divisor} ELSE 0 END").into()
            }
            (Ty::Integer, 3) => match self.random.u32(..3) {
                0 => sql!["length(", self.value(Ty::Text, scope, depth), ")"],
                1 => {
                    sql!["EXTRACT(", self.pick(&["month", "day"]), " FROM ", self.leaf(Ty::Date, scope), ")"]
                }
                _ => sql!["CAST(", a, " AS BIGINT)"],
            },
            (Ty::Decimal | Ty::Double, 0..=2) => {
                sql!["CAST(", self.value(Ty::Integer, scope, depth), " AS ", ty.name(), ")"]
            }
            (Ty::Integer | Ty::Decimal | Ty::Double, 3..=4) => sql![self.pick(&["abs(", "(- "]), a, ")"],
            (Ty::Integer | Ty::Decimal | Ty::Double, 5..=6) => {
                sql!["(", a, " * ", self.literal(Ty::Integer), ")"]
            }
            (Ty::Integer | Ty::Decimal | Ty::Double, 7..=8) => {
                sql!["(", a, self.pick(&[" + ", " - "]), self.literal(ty), ")"]
            }
            (Ty::Integer | Ty::Decimal | Ty::Double, _) => {
                sql!["(", a, self.pick(&[" + ", " - "]), self.value(ty, scope, depth), ")"]
            }
            (Ty::Text, 0..=3) => sql!["(", a, " || ", self.leaf(ty, scope), ")"],
            (Ty::Text, 4..=5) => sql!["concat(", a, ", ", self.leaf(ty, scope), ")"],
            (Ty::Text, 6..=7) => sql!["substring(", a, ", 1, 1)"],
            (Ty::Text, 8) => sql!["CAST(", self.leaf(Ty::Integer, scope), " AS VARCHAR)"],
            (Ty::Text, _) => sql![self.pick(&["upper(", "lower("]), a, ")"],
            (Ty::Date, _) => sql!["(", a, self.pick(&[" + 1)", " - 1)", " + 366)"])],
            (Ty::Boolean, _) => sql!["(NOT ", a, ")"],
        }
    }

    /// What nobody would write, but views and tools do.
    fn roundabout(&mut self, ty: Ty, scope: &Scope) -> Sql {
        let (a, b) = (self.leaf(ty, scope), self.leaf(ty, scope));
        let is_number = matches!(ty, Ty::Integer | Ty::Decimal | Ty::Double);
        match self.random.u32(..12) {
            0..=2 if is_number => {
                sql!["(", a, self.pick(&[" + 0)", " * 1)", " - 0)", " * 0)", " + 1 + 2)", " + (1 + 1))"])]
            }
            3 if is_number => self.pick(&[
                sql!["(-(- ", &a, "))"],
                sql!["(", &a, " - ", &a, ")"],
                sql!["abs(abs(", &a, "))"],
            ]),
            0..=3 if ty == Ty::Text => {
                sql![self.pick(&["upper(upper(", "lower(upper(", "trim(trim("]), a, "))"]
            }
            4 => sql!["CAST(CAST(", a, " AS ", ty.name(), ") AS ", ty.name(), ")"],
            5 => sql!["CASE WHEN ", self.literal(Ty::Boolean), " THEN ", a, " ELSE ", b, " END"],
            6 => sql!["CASE WHEN ", self.condition(scope, 0), " THEN ", &a, " ELSE ", a, " END"],
            7 => sql!["CASE WHEN ", &a, " IS NOT NULL THEN ", a, " ELSE ", b, " END"],
            8 => sql![
                "CASE WHEN ",
                &a,
                " IS NULL THEN ",
                b,
                " ELSE CASE WHEN ",
                self.condition(scope, 0),
                " THEN ",
                a,
                " END END"
            ],
            9 => sql!["coalesce(", &a, ", coalesce(", b, ", ", a, "))"],
            _ => sql!["coalesce(", self.literal(ty), ", ", a, ")"],
        }
    }

    /// It has at most one row.
    pub(super) fn scalar_subquery(&mut self, ty: Ty, scope: &Scope) -> Sql {
        let outer = if self.chance(85) { scope.columns() } else { Vec::new() };
        match self.random.u32(..12) {
            0..=1 => {
                let fields = [self.field(ty)];
                sql![
                    "(",
                    self.select(&fields, &outer),
                    self.full_order(&fields).frozen(),
                    " LIMIT 1",
                    self.perhaps(20, |_| " OFFSET 1".into()),
                    ")"
                ]
            }
            2..=3 => self.lookup(ty, &outer),
            4 => sql![
                "(SELECT ",
                self.leaf(ty, &Scope::of(&outer)),
                self.perhaps(50, |this| sql![" WHERE ", this.condition(&Scope::of(&outer), 1)]),
                ")"
            ],
            5 if ty == Ty::Integer => {
                // Which rows the limit keeps is open, but not how many.
                let fields = self.fields();
                let rows = sql![self.select(&fields, &outer), self.limit()];
                sql!["(SELECT count(*) FROM (", rows, ") ", self.name("t"), ")"]
            }
            _ => {
                let body = self.filtered(&outer);
                let call = self.aggregate(ty, &body.scope, "");
                let result = Scope { own: vec![Operand { sql: call.clone(), ty, is_column: false }], outer };
                let value = match self.random.u32(..8) {
                    0 => sql!["coalesce(", call, ", ", self.leaf(ty, &Scope::of(&result.outer)), ")"],
                    1 if ty == Ty::Integer => sql![call, " + ", self.leaf(ty, &result)],
                    _ => call,
                };
                sql![
                    "(SELECT ",
                    value,
                    body.clauses,
                    self.perhaps(12, |this| sql![" HAVING ", this.condition(&result, 0)]),
                    ")"
                ]
            }
        }
    }

    /// One row of a table, found by its key, or else by a limit or a count.
    fn lookup(&mut self, ty: Ty, outer: &[Operand]) -> Sql {
        let table = self.stored_table();
        let value = self.value(ty, &Scope { own: table.columns.clone(), outer: outer.to_vec() }, 1);
        let Some(key) = table.key else {
            let link = self.link(&table.columns, outer);
            if self.uses(Feature::Hazards, 60) {
                let rows = sql![" FROM ", table.sql, " WHERE ", link].frozen();
                return sql![
                    "CASE WHEN (SELECT count(*)",
                    &rows,
                    ") = 1 THEN (SELECT ",
                    value,
                    rows,
                    ") END"
                ];
            }
            return sql!["(SELECT ", value, " FROM ", table.sql, " WHERE ", link, " ORDER BY 1 LIMIT 1)"];
        };
        let terms = key.iter().map(|column| sql![&column.sql, " = ", self.operand(Ty::Integer, outer)]);
        sql!["(SELECT ", value, " FROM ", table.sql, Sql::list(" WHERE ", " AND ", ")", terms)]
    }
}
