//! Shapes that people write and rules look for, but that chance alone seldom makes.

use super::{Field, Generator, Operand, Role, Scope, Sql, Ty, sql};

impl Generator {
    pub(super) fn idiom(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let query = match self.random.u32(..34) {
            0..=1 => self.limit_of_limit(fields, outer),
            2..=3 => self.first_rows_of_window(fields, outer),
            4..=5 => self.tagged_union(fields, outer),
            6..=8 => self.distinct_aggregates(fields, outer),
            9..=10 => self.guarded_subquery(fields, outer),
            11..=13 => self.beside_totals(fields, outer),
            14 if outer.is_empty() => self.few_of_many_groups(fields),
            15..=24 => self.filtered_view(fields, outer),
            25..=28 => self.distinct_columns(fields),
            _ => self.compared_with_its_group(fields, outer),
        };
        query.role(Role::Query)
    }

    fn limit_of_limit(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let (inner, order, alias) = (self.select(fields, outer), self.full_order(fields), self.name("t"));
        let again = if self.chance(75) { order.clone() } else { self.full_order(fields) };
        sql!["SELECT * FROM (", inner, order, self.limit(), format!(") {alias}"), again, self.limit()]
    }

    /// The window and the limit have one order, which covers all that is read.
    fn first_rows_of_window(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let body = self.filtered(outer);
        let keys = self.favourites(&body.scope.own, 2);
        let order =
            Sql::commas("ORDER BY ", keys.iter().map(|key| sql![&key.sql, self.direction()])).frozen();
        let scope = Scope::of(&keys);
        let call = match self.chance(70) {
            true => self.by_place(Ty::Integer, &scope, &order),
            false => self.flat(|this| this.aggregate(Ty::Integer, &scope, sql![" OVER (", &order, ")"])),
        };
        // Rows that tie differ in the call alone, and a limit could keep either.
        let own = match body
            .key
            .is_some_and(|key| key.iter().all(|part| order.to_string().contains(&part.sql.to_string())))
        {
            true => [keys, vec![Operand { sql: call, ty: Ty::Integer, is_column: false }; 3]].concat(),
            false => [
                keys,
                vec![
                    Operand { sql: sql!["rank() OVER (", &order, ")"], ty: Ty::Integer, is_column: false };
                    3
                ],
            ]
            .concat(),
        };
        sql!["SELECT ", self.items(fields, &Scope::of(&own)), body.clauses, " ", order, self.limit()]
    }

    /// Branches with constants in their lists, and some without FROM.
    fn tagged_union(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let (tags, reads_tables): (Vec<Sql>, _) =
            (fields.iter().map(|field| self.literal(field.ty)).collect(), self.chance(60));
        let mut branches = Vec::new();
        for _ in 0..self.pick(&[2, 2, 3]) {
            let body = reads_tables.then(|| self.filtered(outer));
            let own = body.as_ref().map_or(&[][..], |body| &body.scope.own);
            let items = fields.iter().zip(&tags).map(|(field, tag)| {
                let value = if self.chance(60) { tag.clone() } else { self.operand(field.ty, own) };
                sql![value, " AS ", field.name.as_str()].labelled(field.label)
            });
            let branch = sql![Sql::commas("SELECT ", items), body.map(|body| body.clauses)];
            branches.push(self.optional(branch));
        }
        Sql::list("", self.pick(&[" UNION ALL ", " UNION ALL ", " UNION "]), "", branches)
    }

    fn distinct_aggregates(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let body = self.filtered(outer);
        let count = self.pick(&[0, 1, 1]);
        let mut own = self.favourites(&body.scope.own, count);
        let groups = Sql::commas(" GROUP BY ", own.iter().map(|key| key.sql.clone()));
        let mut sum = Vec::new();
        for _ in 0..self.pick(&[2, 3]) {
            let call = self.pick(&["count(DISTINCT ", "sum(DISTINCT ", "count(DISTINCT ", "count(", "sum("]);
            let call = sql![call, self.operand(Ty::Integer, &body.scope.own), ")"];
            sum.push(self.optional(sql!["coalesce(", &call, ", 7)"]));
            own.push(Operand { sql: call, ty: Ty::Integer, is_column: false });
        }
        let having = Sql::list(" HAVING ", " + ", " <> 3", sum);
        sql!["SELECT ", self.items(fields, &Scope::of(&own)), body.clauses, groups, having]
    }

    fn guarded_subquery(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let body = self.filtered(outer);
        let guard = self.condition(&body.scope, 0);
        let value =
            sql!["CASE WHEN ", guard, " THEN ", self.scalar_subquery(fields[0].ty, &body.scope), " END"];
        let own =
            vec![Operand { sql: value.role(Role::Value(fields[0].ty)), ty: fields[0].ty, is_column: false }];
        sql!["SELECT ", self.items(fields, &Scope::of(&own)), body.clauses]
    }

    /// As in "those who earn more than the average of their department".
    fn compared_with_its_group(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let table = self.stored_table();
        let is_same = self.chance(70);
        let other = if is_same { self.related_table(&table, 100) } else { self.stored_table() };
        let (place, scope) = (self.random.usize(..3), Scope { own: table.columns, outer: outer.to_vec() });
        let inner = Scope::of(&other.columns);
        let mut ties = vec![sql![
            &inner.own[place].sql,
            self.pick(&[" = ", " = ", " = ", " IS NOT DISTINCT FROM "]),
            &scope.own[place].sql
        ]];
        ties.extend(self.chance(20).then(|| self.condition(&inner, 0)));
        let subquery = sql![
            "(SELECT ",
            self.aggregate(Ty::Integer, &inner, ""),
            " FROM ",
            other.sql,
            self.conjunction(" WHERE ", ties),
            ")"
        ];
        let test = self.pick(&[" >= ", " <= ", " = ", " <> ", " IN ", " NOT IN "]);
        let mut conditions = Vec::from_iter(self.chance(50).then(|| self.condition(&scope, 0)));
        if self.chance(25) {
            conditions.push(sql![&scope.own[0].sql, " = ", self.literal(Ty::Integer)]);
        }
        conditions.push(sql![self.leaf(Ty::Integer, &scope), test, subquery]);
        sql![
            "SELECT ",
            self.items(fields, &scope),
            " FROM ",
            table.sql,
            self.conjunction(" WHERE ", conditions)
        ]
    }

    /// An outer join with a side that has exactly one row, and reads the outer row if there is one.
    fn beside_totals(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let (table, body, alias) = (self.stored_table(), self.filtered(outer), self.name("t"));
        let calls = sql![
            self.aggregate(Ty::Integer, &body.scope, ""),
            " AS n, floor(avg(",
            self.operand(Ty::Integer, &body.scope.own),
            ") * 4 + 0.0137) AS m"
        ];
        let totals = [("n", Ty::Integer), ("m", Ty::Double)].map(|(name, ty)| Operand {
            sql: format!("{alias}.{name}").into(),
            ty,
            is_column: true,
        });
        let on = if self.chance(50) { "TRUE".into() } else { self.link(&table.columns, &totals[..1]) };
        let scope = Scope { own: [&table.columns[..], &totals, &totals].concat(), outer: outer.to_vec() };
        let join = sql![
            self.pick(&[" LEFT", " FULL", " RIGHT"]),
            " JOIN (SELECT ",
            calls,
            body.clauses,
            format!(") {alias} ON "),
            on
        ];
        sql!["SELECT ", self.items(fields, &scope), " FROM ", table.sql, join]
    }

    /// Some rules fire only where they save much.
    fn few_of_many_groups(&mut self, fields: &[Field]) -> Sql {
        let table = self.stored_table();
        let (scope, [id, a, b]) =
            (Scope::of(&table.columns), [0, 1, 2].map(|index| table.columns[index].sql.clone()));
        let size = sql!["(SELECT count(*) FROM generate_series(1, 1100) many (n) WHERE many.n = ", b, ")"];
        sql![
            "SELECT ",
            self.items(fields, &scope),
            " FROM ",
            table.sql,
            " WHERE ",
            a,
            " = 1 AND ",
            id,
            " <= ",
            size
        ]
    }

    /// A filter that would like to move into a view, and keeps some rows but seldom all.
    fn filtered_view(&mut self, fields: &[Field], outer: &[Operand]) -> Sql {
        let inner = if self.chance(50) { self.limited(fields, outer) } else { self.query(fields, outer) };
        let (alias, test) =
            (self.name("t"), self.pick(&[" > 0", " <> 1", " >= 2", " < 2", " IS NULL", " IS NOT NULL"]));
        let tested = fields.iter().rfind(|field| field.ty == Ty::Integer);
        let filter = tested.map(|field| self.optional(format!(" WHERE {alias}.{}{test}", field.name)));
        sql!["SELECT * FROM (", inner, format!(") {alias}"), filter]
    }

    /// DISTINCT over columns of one table, which may be a key of it.
    fn distinct_columns(&mut self, fields: &[Field]) -> Sql {
        let table = self.stored_table();
        let own = &table.columns[self.pick(&[0..1, 0..1, 0..2, 2..3])];
        let item = |field: &Field| {
            sql![self.operand(field.ty, own), " AS ", field.name.as_str()].labelled(field.label)
        };
        sql![Sql::commas("SELECT DISTINCT ", fields.iter().map(item)), " FROM ", &table.sql]
    }
}
