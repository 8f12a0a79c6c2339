//! Queries: WITH, set operations, LIMIT and SELECT.

use super::from::Source;
use super::{Feature, Field, Generator, Operand, Relation, Role, Scope, Sql, Ty, sql};

/// A SELECT up to its list.
pub(super) struct Body {
    /// From FROM on.
    pub clauses: Sql,
    /// What the list can read.
    pub scope: Scope,
    /// Columns on which no two rows agree.
    pub key: Option<Vec<Operand>>,
}

impl Generator {
    pub(super) fn statement(&mut self) -> Sql {
        let fields = self.fields();
        if !self.chance(15) {
            return self.query(&fields, &[]);
        }
        let (query, order) = (self.unordered(&fields, &[]), self.full_order(&fields));
        sql![query, self.optional(order)].role(Role::Query)
    }

    /// A query that gives `fields`, and may read the columns of `outer`.
    pub(super) fn query(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        if self.tables_left > 0 && self.chance(13) {
            return self.idiom(fields, outer);
        }
        if self.nests(Feature::With, 35) {
            return self.with(fields, outer);
        }
        let query = if self.uses(Feature::Limits, 35) {
            self.limited(fields, outer)
        } else if self.uses(Feature::Distinct, 8) {
            let distinct = format!("DISTINCT ON ({}) ", fields[0].name);
            let body = self.body(outer);
            sql![
                "SELECT ",
                self.optional(distinct),
                self.items(fields, &body.scope),
                body.clauses,
                self.full_order(fields)
            ]
        } else {
            return self.unordered(fields, outer);
        };
        query.role(Role::Query)
    }

    /// ORDER BY can follow it.
    fn unordered(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        if self.tables_left < 2 || !self.uses(Feature::SetOperations, 45) {
            return self.select(fields, outer);
        }
        let words = self.pick(&[
            "UNION ALL",
            "UNION ALL",
            "UNION ALL",
            "UNION",
            "UNION",
            "INTERSECT",
            "INTERSECT ALL",
            "EXCEPT",
            "EXCEPT ALL",
        ]);
        self.tables_left -= 1;
        let first = self.query(fields, outer);
        self.tables_left += 1;
        let mut branches = vec![first];
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            branches.push(if self.chance(60) {
                self.select(fields, outer)
            } else {
                self.query(fields, outer)
            });
        }
        let mut branches = branches.into_iter().map(|branch| sql!["(", branch, ")"]);
        let first = branches.next();
        let rest: Vec<Sql> = branches.map(|branch| self.optional(sql![" ", words, " ", branch])).collect();
        sql![first, Sql::Sequence(rest)].role(Role::Query)
    }

    pub(super) fn limited(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        if self.chance(65) {
            return sql![self.unordered(fields, outer), self.full_order(fields), self.limit()];
        }
        // The order starts with something that is not selected.
        let body = self.body(outer);
        let columns: Vec<Operand> =
            body.scope.own.iter().filter(|operand| operand.is_column).cloned().collect();
        let mut keys = self.some(&columns, 1);
        keys.extend(body.key.iter().flatten().cloned());
        let mut order: Vec<Sql> = keys.iter().map(|key| sql![key.sql.frozen(), self.direction()]).collect();
        if body.key.is_none() {
            order.extend(self.order_by_fields(fields));
        }
        sql![
            "SELECT ",
            self.items(fields, &body.scope),
            body.clauses,
            Sql::commas(" ORDER BY ", order),
            self.limit()
        ]
    }

    pub(super) fn limit(&mut self) -> Sql {
        let fetch = self.pick(&[
            " LIMIT 0", " LIMIT 1", " LIMIT 1", " LIMIT 1", " LIMIT 2", " LIMIT 2", " LIMIT 3", " LIMIT 5",
            "",
        ]);
        let offset = self.pick(&["", "", "", "", " OFFSET 0", " OFFSET 1", " OFFSET 2"]);
        sql![self.optional(fetch), self.optional(offset)]
    }

    pub(super) fn direction(&mut self) -> Sql {
        let direction = self.pick(&["", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST"]);
        self.optional(direction)
    }

    fn order_by_fields(&mut self, fields: &[Field]) -> Vec<Sql> {
        fields.iter().map(|field| sql![field.name.as_str(), self.direction()].labelled(field.label)).collect()
    }

    pub(super) fn full_order(&mut self, fields: &[Field]) -> Sql {
        Sql::commas(" ORDER BY ", self.order_by_fields(fields))
    }

    pub(super) fn select(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let body = self.body(outer);
        let distinct = self.uses(Feature::Distinct, 40).then(|| self.optional("DISTINCT "));
        sql!["SELECT ", distinct, self.items(fields, &body.scope), body.clauses].role(Role::Query)
    }

    pub(super) fn items(&mut self, fields: &[Field], scope: &Scope) -> Sql {
        let item = |field: &Field| {
            sql![self.value(field.ty, scope, 2), " AS ", field.name.as_str()].labelled(field.label)
        };
        Sql::commas("", fields.iter().map(item))
    }

    pub(super) fn body(&mut self, outer: &[Operand]) -> Body {
        let mut body = self.filtered(outer);
        if self.uses(Feature::Groups, 45) {
            body = self.grouped(body);
        }
        if self.uses(Feature::Windows, 40) { self.windowed(body) } else { body }
    }

    /// FROM and WHERE.
    pub(super) fn filtered(&mut self, outer: &[Operand]) -> Body {
        let Source { sql: from, columns, key, links, .. } = self.from(outer);
        let mut scope = Scope { own: columns, outer: outer.to_vec() };
        let mut conditions = links;
        if !outer.is_empty() {
            for _ in 0..self.pick(&[0, 1, 1, 1, 1, 2]) {
                conditions.push(self.link(&scope.own, outer));
            }
        }
        for _ in 0..self.pick(&[0, 0, 0, 0, 0, 1, 1, 1, 1, 2]) {
            conditions.push(self.condition(&scope, 2));
        }
        if self.nests(Feature::Subqueries, 50) {
            conditions.push(self.subquery_condition(&scope).role(Role::Value(Ty::Boolean)));
        }
        self.random.shuffle(&mut conditions);
        let mut conditions: Vec<Sql> =
            conditions.into_iter().map(|condition| self.optional(condition)).collect();
        if self.uses(Feature::Hazards, 20) {
            let (guard, value) = self.hazard(&scope.own);
            conditions.insert(self.random.usize(..=conditions.len()), guard);
            scope.own.extend([value.clone(), value]);
        }
        Body { clauses: sql![" FROM ", from, Sql::list(" WHERE ", " AND ", "", conditions)], scope, key }
    }

    pub(super) fn conjunction(&mut self, keyword: &'static str, conditions: Vec<Sql>) -> Sql {
        Sql::list(keyword, " AND ", "", conditions.into_iter().map(|condition| self.optional(condition)))
    }

    fn with(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let name = self.name("w");
        let visible = if self.chance(30) { outer } else { &[] };
        let (clause, columns) = if self.chance(30) {
            self.recursion(&name, visible)
        } else {
            let own = self.fields();
            // The definition leaves a table for the body to read.
            self.tables_left -= 1;
            let definition = self.query(&own, visible);
            self.tables_left += 2;
            let columns = own.into_iter().map(|field| (field.name, field.ty)).collect();
            (sql![format!("WITH {name} AS ("), definition, ") "], columns)
        };
        self.relations.push(Relation::without_constraints(name, columns));
        let body = self.unordered(fields, outer);
        self.relations.pop();
        sql![self.optional(clause), body].role(Role::Query)
    }

    /// It ends because `n` counts the rounds, or because UNION meets no new value of a column.
    fn recursion(&mut self, name: &str, outer: &[Operand]) -> (Sql, Vec<(String, Ty)>) {
        let relation = Relation::without_constraints(
            name.to_owned(),
            ["n", "m", "k"].map(|name| (name.to_owned(), Ty::Integer)).into(),
        );
        let (start, previous, next) = (self.stored_table(), self.reference(&relation), self.stored_table());
        let scope = |own: &[Operand]| Scope { own: own.to_vec(), outer: outer.to_vec() };
        let first = self.value(Ty::Integer, &scope(&start.columns), 1);
        let filter = self.perhaps(50, |this| sql![" WHERE ", this.condition(&scope(&start.columns), 1)]);
        let (round, last) = (previous.columns[0].sql.frozen(), &previous.columns[1]);
        let (words, count) = self.pick(&[("UNION ALL", " + 1"), ("UNION", " + 1"), ("UNION", "")]);
        let both = [&previous.columns[..], &next.columns].concat();
        let following = if count.is_empty() {
            self.operand(Ty::Integer, &both)
        } else {
            self.value(Ty::Integer, &scope(&both), 1)
        };
        let join =
            sql![" JOIN ", &next.sql, " ON ", self.operand(Ty::Integer, &next.columns), " = ", &last.sql];
        let carried = self.pick(&[round.to_string(), previous.columns[2].sql.to_string(), "2".to_owned()]);
        let more = self.perhaps(30, |this| sql![" AND ", this.condition(&scope(&both), 1)]);
        let clause = sql![
            format!("WITH RECURSIVE {name} (n, m, k) AS (SELECT 0, CAST("),
            first,
            " AS BIGINT), 1 FROM ",
            start.sql,
            filter,
            format!(" {words} SELECT {round}{count}, CAST("),
            following,
            format!(" AS BIGINT), {carried} FROM "),
            previous.sql,
            self.optional(join),
            format!(" WHERE {round} < 2"),
            more,
            ") ",
        ];
        self.tables_left += 2;
        (clause, relation.columns)
    }
}
