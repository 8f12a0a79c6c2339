//! Conditions. Each can stand anywhere without more parentheses.

use super::{Feature, Generator, Operand, Role, Scope, Sql, Ty, sql};

const ORDERINGS: [&str; 8] = [" = ", " <= ", " >= ", " <> ", " < ", " <= ", " > ", " >= "];

impl Generator {
    fn comparison(&mut self) -> &'static str {
        if self.chance(12) {
            self.pick(&[" IS DISTINCT FROM ", " IS NOT DISTINCT FROM "])
        } else {
            self.pick(&ORDERINGS)
        }
    }

    fn not(&mut self) -> Option<Sql> {
        self.perhaps(55, |_| "NOT ".into())
    }

    /// Ties two sets of columns together, most often by an equality.
    pub(super) fn link(&mut self, a: &[Operand], b: &[Operand]) -> Sql {
        let ty = Some(self.type_among(a)).filter(|ty| b.iter().any(|operand| operand.ty == *ty));
        let ty = ty.unwrap_or(Ty::Integer);
        let mut side = |operands| {
            self.flat(|this| {
                if this.chance(12) {
                    this.value(ty, &Scope::of(operands), 1)
                } else {
                    this.operand(ty, operands)
                }
            })
        };
        let mut sides = [side(a), side(b)];
        self.random.shuffle(&mut sides);
        let [a, b] = sides;
        let link = match self.random.u32(..20) {
            0..=3 => sql!["(", a, self.comparison(), b, ")"],
            4 => sql!["(", a, " IS NOT DISTINCT FROM ", b, ")"],
            5 => sql!["(", &a, " = ", &b, " OR (", a, " IS NULL AND ", b, " IS NULL))"],
            _ => sql!["(", a, " = ", b, ")"],
        };
        link.role(Role::Value(Ty::Boolean))
    }

    pub(super) fn condition(&mut self, scope: &Scope, depth: u32) -> Sql {
        let sql = if depth > 0 && self.nests(Feature::Subqueries, 30) {
            self.subquery_condition(scope)
        } else if depth > 0 && self.uses(Feature::Redundancy, 35) {
            if self.chance(50) { self.on_one_value(scope) } else { self.repetitive(scope) }
        } else if depth > 0 && self.chance(25) {
            let (a, b) = (self.condition(scope, depth - 1), self.condition(scope, depth));
            match self.random.u32(..8) {
                0..=3 => sql!["(", a, " OR ", b, ")"],
                4..=5 => sql!["(", self.not(), "(", a, " AND ", b, "))"],
                6 => sql!["(NOT (", a, " OR ", b, "))"],
                _ => sql![
                    "(",
                    b,
                    self.pick(&[" IS TRUE", " IS NOT TRUE", " IS FALSE", " IS NOT FALSE", " IS NULL"]),
                    ")"
                ],
            }
        } else {
            self.test(scope, depth)
        };
        sql.role(Role::Value(Ty::Boolean))
    }

    fn test(&mut self, scope: &Scope, depth: u32) -> Sql {
        let ty = self.type_among(&scope.own);
        let value = self.value(ty, scope, depth);
        let test = match (ty, self.random.u32(..20)) {
            (_, 0..=2) => sql![" IS ", self.not(), "NULL"],
            (_, 3..=4) => {
                let list: Vec<Sql> = (0..self.random.u32(1..5))
                    .map(|_| if self.chance(85) { self.literal(ty) } else { self.leaf(ty, scope) })
                    .collect();
                sql![
                    " ",
                    self.not(),
                    Sql::list(
                        "IN (",
                        ", ",
                        ")",
                        list.into_iter().map(|item| self.optional(item)).collect::<Vec<_>>()
                    )
                ]
            }
            (_, 5) => sql![" ", self.not(), "BETWEEN ", self.literal(ty), " AND ", self.leaf(ty, scope)],
            (Ty::Text, 6..=12) => sql![
                " ",
                self.not(),
                "LIKE ",
                self.pick(&["'a'", "'a%'", "'%b'", "'%'", "'_'", "'%a%'", "''"])
            ],
            (Ty::Boolean, 6..=12) => sql![],
            (Ty::Date, 6..=10) => {
                let (year, day) =
                    (sql!["EXTRACT(year FROM ", &value, ")"], sql!["date_trunc('year', ", value, ")"]);
                let (part, constant) = self.pick(&[(year, "2024"), (day, "DATE '2024-01-01'")]);
                return sql!["(", part, self.comparison(), constant, ")"];
            }
            (Ty::Date, 11..=12) => {
                sql![self.comparison(), "TIMESTAMP '2024-01-01 ", self.pick(&["00", "00", "12"]), ":00:00'"]
            }
            (Ty::Integer, 6) => {
                let other = self.pick(&[Ty::Decimal, Ty::Double]);
                sql![
                    self.comparison(),
                    if self.chance(50) { self.literal(other) } else { self.leaf(other, scope) }
                ]
            }
            (_, 14) => sql![self.comparison(), self.pick(ty.extremes())],
            (_, 6..=13) => sql![self.comparison(), self.literal(ty)],
            _ => sql![self.comparison(), self.value(ty, scope, depth)],
        };
        sql!["(", value, test, ")"]
    }

    /// A condition, and a value that fails only on rows for which the condition is not true.
    pub(super) fn hazard(&mut self, operands: &[Operand]) -> (Sql, Operand) {
        let divisor = self.operand(Ty::Integer, operands);
        let guard = match self.random.u32(..8) {
            0 => format!("{divisor} IN (1, 2)"),
            1 => format!("{divisor} > 0"),
            2..=3 => {
                let table = self.stored_table();
                let other = self.operand(Ty::Integer, &table.columns);
                let rows = format!("SELECT {other} FROM {} WHERE {other} > 0", table.sql);
                self.pick(&[
                    format!("{divisor} IN ({rows})"),
                    format!("EXISTS ({rows} AND {other} = {divisor})"),
                ])
            }
            _ => format!("{divisor} <> 0"),
        };
        (guard.into(), Operand { sql: format!("(6 / {divisor})").into(), ty: Ty::Integer, is_column: true })
    }

    /// Several tests of one value, which may overlap or contradict each other.
    fn on_one_value(&mut self, scope: &Scope) -> Sql {
        let ty = self.type_among(&scope.own);
        let value = self.leaf(ty, scope);
        match self.random.u32(..10) {
            0 => return sql!["(", &value, self.comparison(), value, ")"],
            1 => return sql!["(", self.literal(ty), self.comparison(), value, ")"],
            2 if ty == Ty::Integer => {
                let changed = self.pick(&[
                    sql![&value, " + 1"],
                    sql!["2 - ", &value],
                    sql![&value, " * 2"],
                    sql!["CAST(", &value, " AS BIGINT)"],
                ]);
                let constant =
                    if self.chance(30) { self.pick(ty.extremes()).into() } else { self.literal(ty) };
                return sql!["(", changed, self.comparison(), constant, ")"];
            }
            3 if ty == Ty::Integer => return format!("({value} <> 0 AND 6 / {value} > 2)").into(),
            _ => {}
        }
        let connective = self.pick(&[" AND ", " OR "]);
        let mut terms = Vec::new();
        for _ in 0..self.pick(&[2, 2, 3]) {
            let test = match self.random.u32(..10) {
                0 => sql![" IS ", self.not(), "NULL"],
                1..=2 => sql![" ", self.not(), "IN (", self.literal(ty), ", ", self.literal(ty), ")"],
                3..=4 => sql![" = ", self.literal(ty)],
                5 => sql![self.pick(&ORDERINGS), self.leaf(ty, scope)],
                6 => sql![self.pick(&ORDERINGS), self.pick(ty.extremes())],
                _ => sql![self.pick(&ORDERINGS), self.literal(ty)],
            };
            terms.push(self.optional(sql![&value, test]));
        }
        Sql::list("(", connective, ")", terms)
    }

    /// Shapes that the laws of logic can shorten.
    fn repetitive(&mut self, scope: &Scope) -> Sql {
        let [a, b, c, d] = [(); 4].map(|()| self.condition(scope, 0));
        let (and, or) = self.pick(&[(" AND ", " OR "), (" AND ", " OR "), (" OR ", " AND ")]);
        let truth = self.literal(Ty::Boolean);
        let shape = match self.random.u32(..12) {
            0..=1 => sql!["(", &a, and, b, ")", or, "(", c, and, a, ")"],
            2..=3 => sql!["(", a, and, b, ")", or, "(", c, and, d, ")"],
            4 => sql![&a, or, "(", a, and, b, ")"],
            5 => sql![&a, or, self.not(), a],
            6 => sql![a, or, truth],
            7 => sql!["NOT (", self.not(), a, ")"],
            8 => sql![a, self.pick(&[" = ", " <> "]), truth],
            9 => sql![
                "CASE WHEN ",
                a,
                " THEN ",
                truth,
                " ELSE ",
                self.pick(&["TRUE".into(), "FALSE".into(), b]),
                " END"
            ],
            10 => sql![
                "CASE WHEN ",
                a,
                " THEN 1 ELSE ",
                self.literal(Ty::Integer),
                " END",
                self.comparison(),
                "1"
            ],
            _ => self.pick(&[sql!["coalesce(", a, ", ", truth, ")"], "1 = 0".into(), "1 = 1".into()]),
        };
        sql!["(", shape, ")"]
    }

    pub(super) fn subquery_condition(&mut self, scope: &Scope) -> Sql {
        let kind = self.random.u32(..20);
        let outer = if self.chance(match kind {
            0..=5 => 92,
            15..=16 => 25,
            _ => 55,
        }) {
            scope.columns()
        } else {
            Vec::new()
        };
        let ty = self.type_among(&scope.own);
        let (value, fields) = (self.leaf(ty, scope), [self.field(ty), self.field(Ty::Integer)]);
        let test = match kind {
            0 => sql![self.not(), "EXISTS (", self.select(&fields[..1], &outer), self.limit(), ")"],
            1..=5 => sql![self.not(), "EXISTS (", self.query(&fields[..1], &outer), ")"],
            6..=11 => sql![value, " ", self.not(), "IN (", self.query(&fields[..1], &outer), ")"],
            12..=14 => sql![
                value,
                self.pick(&ORDERINGS),
                self.pick(&["ANY (", "ALL ("]),
                self.query(&fields[..1], &outer),
                ")"
            ],
            15..=16 => {
                let row = Sql::list(
                    "(",
                    ", ",
                    ") ",
                    [
                        value.labelled(fields[0].label),
                        self.leaf(Ty::Integer, scope).labelled(fields[1].label),
                    ],
                );
                sql![row, self.not(), "IN (", self.query(&fields, &outer), ")"]
            }
            _ => sql![value, self.pick(&ORDERINGS), self.scalar_subquery(ty, scope)],
        };
        sql!["(", test, ")"]
    }
}
