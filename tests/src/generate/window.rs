//! Window functions and their frames.

use super::query::Body;
use super::{Generator, Operand, Role, Scope, Sql, Ty, sql};

impl Generator {
    /// Calls that tell peers apart share one order, which covers a key or else all that is read afterwards.
    pub(super) fn windowed(&mut self, body: Body) -> Body {
        let Body { clauses, scope, key } = body;
        let mut visible = if key.is_some() { scope.own } else { self.favourites(&scope.own, 3) };
        visible.iter_mut().for_each(|operand| operand.sql = operand.sql.frozen());
        let partition = self.partition(&visible);
        let deciding = match &key {
            Some(key) => [self.favourites(&visible, 1), key.clone()].concat(),
            None => visible.clone(),
        };
        let keys: Vec<Sql> =
            deciding.iter().map(|operand| sql![&operand.sql, self.direction()].frozen()).collect();
        let mut full = sql![&partition, Sql::commas(" ORDER BY ", keys)].frozen();
        let mut named = None;
        // An aggregate in a window that nothing uses groups the query in PostgreSQL, and not in DuckDB.
        if self.chance(15) && visible.iter().all(|operand| operand.is_column) {
            let name = self.name("win");
            named = Some(self.optional(sql![format!(" WINDOW {name} AS ("), full, ")"]));
            full = name.into();
        }
        let inner = Scope { own: visible.clone(), outer: scope.outer.clone() };
        let mut calls = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2, 3]) {
            let ty = if self.chance(10) { Ty::Double } else { self.type_among(&visible) };
            let call = if self.chance(50) {
                self.by_place(ty, &inner, &full)
            } else {
                self.by_peers(ty, &inner, &partition)
            };
            calls.push(Operand { sql: call.role(Role::Value(ty)), ty, is_column: false });
        }
        let qualify = self.perhaps(25, |this| match this.random.u32(..3) {
            0 => sql![" QUALIFY ", &calls[0].sql, " >= ", this.operand(calls[0].ty, &visible)],
            _ => sql![
                " QUALIFY ",
                this.pick(&["row_number", "row_number", "rank"]),
                "() OVER (",
                &full,
                ") ",
                this.pick(&["= 1", "<= 2", "< 2", "> 1"])
            ],
        });
        let own = [&visible[..], &calls, &calls].concat();
        Body { clauses: sql![clauses, named, qualify], scope: Scope { own, outer: scope.outer }, key }
    }

    fn partition(&mut self, visible: &[Operand]) -> Sql {
        let count = self.pick(&[0, 1, 1, 2]);
        let keys = self.favourites(visible, count);
        Sql::commas("PARTITION BY ", keys.into_iter().map(|key| self.optional(key.sql)))
    }

    pub(super) fn by_place(&mut self, ty: Ty, scope: &Scope, order: &Sql) -> Sql {
        let (over, framed) =
            (sql![" OVER (", order, ")"], sql![" OVER (", order, self.frame("ROWS", true), ")"]);
        let value = self.operand(ty, &scope.own);
        let nulls = self.perhaps(15, |_| " IGNORE NULLS".into());
        match (ty, self.random.u32(..10)) {
            (Ty::Integer, 0..=2) => sql!["row_number()", over],
            (Ty::Integer, 3) => sql!["ntile(", self.pick(&["1", "2", "3"]), ")", over],
            (_, 0 | 4..=5) => {
                let more = self.perhaps(50, |this| {
                    sql![
                        this.pick(&[", 0", ", 1", ", 2"]),
                        this.perhaps(50, |this| sql![", ", this.literal(ty)])
                    ]
                });
                sql![self.pick(&["lag(", "lead("]), value, more, nulls, ")", over]
            }
            (_, 1 | 6) => sql![self.pick(&["first_value(", "last_value("]), value, nulls, ")", framed],
            (_, 7) => sql!["nth_value(", value, ", 2", nulls, ")", framed],
            _ => self.flat(|this| this.aggregate(ty, scope, framed)),
        }
    }

    fn by_peers(&mut self, ty: Ty, scope: &Scope, shared: &Sql) -> Sql {
        let partition = if self.chance(60) { shared.clone() } else { self.partition(&scope.own) };
        let key = self.pick(&scope.own);
        let order = sql![" ORDER BY ", key.sql, self.direction()];
        let frame = match self.random.u32(..6) {
            0..=1 => return self.flat(|this| this.aggregate(ty, scope, sql![" OVER (", partition, ")"])),
            2 => self.frame("RANGE", key.ty == Ty::Integer),
            3 => self.frame("GROUPS", true),
            4 if ty == Ty::Integer => {
                return sql![self.pick(&["rank", "dense_rank"]), "() OVER (", partition, order, ")"];
            }
            4 if ty == Ty::Double => {
                return sql![
                    "floor(",
                    self.pick(&["percent_rank", "cume_dist"]),
                    "() OVER (",
                    partition,
                    order,
                    ") * 8 + 0.0137)"
                ];
            }
            _ => self.pick(&["", " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"]).into(),
        };
        self.flat(|this| this.aggregate(ty, scope, sql![" OVER (", partition, order, frame, ")"]))
    }

    fn frame(&mut self, unit: &str, has_distances: bool) -> Sql {
        let bounds: &[&str] = match has_distances {
            true => &[
                "UNBOUNDED PRECEDING",
                "2 PRECEDING",
                "1 PRECEDING",
                "CURRENT ROW",
                "1 FOLLOWING",
                "2 FOLLOWING",
                "UNBOUNDED FOLLOWING",
            ],
            false => &["UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"],
        };
        let start = self.random.usize(..bounds.len() - 1);
        let end = self.random.usize(start.max(1)..bounds.len());
        let exclude =
            self.perhaps(25, |this| sql![" EXCLUDE ", this.pick(&["CURRENT ROW", "GROUP", "TIES"])]);
        self.optional(sql![format!(" {unit} BETWEEN {} AND {}", bounds[start], bounds[end]), exclude])
    }
}
