//! FROM: tables, derived tables and joins.

use super::{Feature, Field, Generator, Operand, Relation, Role, Scope, Sql, Ty, sql};

const STORED_TABLES: usize = 4;

pub(super) struct Source {
    pub sql: Sql,
    pub columns: Vec<Operand>,
    pub key: Option<Vec<Operand>>,
    /// The conditions of its comma joins, which belong in WHERE.
    pub links: Vec<Sql>,
    /// The stored tables in it, each with its columns.
    stored: Vec<(usize, Vec<Operand>)>,
}

impl Source {
    fn new(sql: Sql, alias: &str, columns: &[(String, Ty)]) -> Source {
        let column = |(name, ty): &(String, Ty)| Operand {
            sql: format!("{alias}.{name}").into(),
            ty: *ty,
            is_column: true,
        };
        Source {
            sql: sql.role(Role::Table),
            columns: columns.iter().map(column).collect(),
            key: None,
            links: Vec::new(),
            stored: Vec::new(),
        }
    }

    fn beside(self, right: Source, sql: Sql) -> Source {
        let (columns, stored) =
            ([self.columns, right.columns].concat(), [self.stored, right.stored].concat());
        Source { sql: sql.role(Role::Table), columns, key: None, links: self.links, stored }
    }
}

impl Generator {
    pub(super) fn from(&mut self, outer: &[Operand]) -> Source {
        let mut source = self.joined(outer);
        while self.tables_left > 0 && self.chance(12) {
            let right = self.table(outer);
            if self.chance(80) {
                source.links.push(self.join_condition(&source, &right));
            }
            let sql = sql![&source.sql, ", ", &right.sql];
            source = source.beside(right, sql);
        }
        source
    }

    fn joined(&mut self, outer: &[Operand]) -> Source {
        // The outer row is read below a join, where no filter can be pulled up from.
        if !outer.is_empty() && self.nests(Feature::OuterJoins, 20) {
            let left = self.derived(outer);
            return self.join(left, outer);
        }
        let mut source = self.table(outer);
        while self.tables_left > 0 && self.chance(38) {
            source = if self.uses(Feature::Lateral, 40) {
                self.lateral(source, outer)
            } else {
                self.join(source, outer)
            };
        }
        source
    }

    fn join(&mut self, left: Source, outer: &[Operand]) -> Source {
        let mut right = if self.chance(35) { self.related_table(&left, 30) } else { self.table(outer) };
        if self.tables_left > 0 && self.chance(12) {
            right = self.join(right, outer);
            right.sql = sql!["(", right.sql, ")"].role(Role::Table);
        }
        let kind = if self.uses(Feature::OuterJoins, 75) {
            self.pick(&[" LEFT", " LEFT", " LEFT", " RIGHT", " FULL", " FULL"])
        } else {
            ""
        };
        let words = sql![self.optional(kind), " JOIN "];
        let is_table = |source: &Source| source.key.is_some();
        let sql = if is_table(&left) && is_table(&right) && self.chance(10) {
            match self.pick(&["", "id", "a", "a, b"]) {
                "" => sql![&left.sql, " NATURAL", words, &right.sql],
                names => sql![&left.sql, words, &right.sql, format!(" USING ({names})")],
            }
        } else {
            let on = self.on(&left, &right, outer, kind == " FULL");
            sql![&left.sql, words, &right.sql, " ON ", on]
        };
        left.beside(right, sql)
    }

    fn on(&mut self, left: &Source, right: &Source, outer: &[Operand], is_full: bool) -> Sql {
        let mut conditions = Vec::from_iter(self.chance(88).then(|| self.join_condition(left, right)));
        match self.random.u32(..25) {
            0 | 3 if is_full => conditions = vec!["1 = 0".into()],
            0 => conditions = vec![self.pick(&["1 = 0", "TRUE"]).into()],
            1..=2 => {
                conditions = vec![sql![
                    "(",
                    self.join_condition(left, right),
                    " OR ",
                    self.link(&left.columns, &right.columns),
                    ")"
                ]]
            }
            _ => {}
        }
        while conditions.is_empty() || self.chance(22) {
            let both = [&left.columns[..], &right.columns].concat();
            let side = self.random.usize(..3);
            let scope =
                Scope { own: [&left.columns, &right.columns, &both][side].clone(), outer: outer.to_vec() };
            // In a full join's ON, a subquery may read only one side.
            conditions.push(if !is_full || side < 2 {
                self.condition(&scope, 1)
            } else {
                self.flat(|this| this.condition(&scope, 1))
            });
        }
        self.conjunction("", conditions).role(Role::Value(Ty::Boolean))
    }

    /// Often along a foreign key, or between two uses of a table on its key.
    fn join_condition(&mut self, left: &Source, right: &Source) -> Sql {
        let mut known = Vec::new();
        let pairs = left.stored.iter().flat_map(|a| right.stored.iter().flat_map(move |b| [(a, b), (b, a)]));
        for ((child, own), (parent, other)) in pairs {
            let equal = |a: &[usize], b: &[usize]| {
                let terms = a.iter().zip(b).map(|(a, b)| sql![&own[*a].sql, " = ", &other[*b].sql]);
                Sql::list("", " AND ", "", terms)
            };
            let table = &self.relations[*child];
            known.extend(
                table
                    .foreign_key
                    .iter()
                    .filter(|key| key.table == *parent)
                    .map(|key| equal(&key.columns, &key.key)),
            );
            known.extend(table.keys().filter(|_| child == parent).map(|key| equal(key, key)));
        }
        if !known.is_empty() && self.chance(65) {
            self.pick(&known)
        } else {
            self.link(&left.columns, &right.columns)
        }
    }

    fn lateral(&mut self, left: Source, outer: &[Operand]) -> Source {
        let visible = [&left.columns[..], outer].concat();
        let right = if self.chance(15) { self.series(&visible) } else { self.derived(&visible) };
        let sql = match self.pick(&["", "", " JOIN", " LEFT JOIN", " LEFT JOIN"]) {
            "" => sql![&left.sql, " CROSS JOIN LATERAL ", &right.sql],
            words => {
                let on =
                    if self.chance(60) { "TRUE".into() } else { self.link(&left.columns, &right.columns) };
                sql![&left.sql, words, " LATERAL ", &right.sql, " ON ", on]
            }
        };
        left.beside(right, sql)
    }

    fn table(&mut self, outer: &[Operand]) -> Source {
        if self.relations.len() > STORED_TABLES && self.chance(65) {
            let index = self.random.usize(STORED_TABLES..self.relations.len());
            return self.reference(&self.relations[index].clone());
        }
        if self.nests(Feature::DerivedTables, 45) || (self.tables_left > 0 && self.chance(8)) {
            let visible = if self.chance(60) { outer } else { &[] };
            return self.derived(visible);
        }
        match self.random.u32(..40) {
            0..=1 => self.values(outer),
            2 => self.series(&[]),
            _ => self.stored_table(),
        }
    }

    pub(super) fn stored_table(&mut self) -> Source {
        let index = self.random.usize(..STORED_TABLES);
        self.stored(index)
    }

    /// A table of `source` again, or else the one that its foreign key refers to.
    pub(super) fn related_table(&mut self, source: &Source, percent_same: u32) -> Source {
        let Some((index, _)) = source.stored.first() else { return self.stored_table() };
        let parent = self.relations[*index].foreign_key.as_ref().map(|key| key.table);
        let index = parent.filter(|_| !self.chance(percent_same)).unwrap_or(*index);
        self.stored(index)
    }

    fn stored(&mut self, index: usize) -> Source {
        let source = self.reference(&self.relations[index].clone());
        Source { stored: vec![(index, source.columns.clone())], ..source }
    }

    pub(super) fn reference(&mut self, relation: &Relation) -> Source {
        self.tables_left -= 1;
        let alias = self.name("t");
        let source = Source::new(format!("{} {alias}", relation.name).into(), &alias, &relation.columns);
        let key = relation
            .primary_key
            .as_ref()
            .map(|key| key.iter().map(|&index| source.columns[index].clone()).collect());
        Source { key, ..source }
    }

    fn derived(&mut self, outer: &[Operand]) -> Source {
        self.tables_left -= i32::from(self.chance(40));
        let fields = self.fields();
        let (query, alias) = (self.query(&fields, outer), self.name("t"));
        Source::new(sql!["(", query, format!(") {alias}")], &alias, &heading(&fields))
    }

    fn values(&mut self, outer: &[Operand]) -> Source {
        self.tables_left -= 1;
        let (fields, alias) = (self.fields(), self.name("t"));
        let outer = if self.chance(20) { outer } else { &[] };
        let mut rows = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2, 3, 4]) {
            let row = Sql::list(
                "(",
                ", ",
                ")",
                fields.iter().map(|field| self.operand(field.ty, outer).labelled(field.label)),
            );
            rows.push(self.optional(row));
        }
        let names =
            Sql::commas("", fields.iter().map(|field| Sql::from(field.name.as_str()).labelled(field.label)));
        Source::new(
            sql![Sql::commas("(VALUES ", rows), format!(") {alias} ("), names, ")"],
            &alias,
            &heading(&fields),
        )
    }

    fn series(&mut self, visible: &[Operand]) -> Source {
        self.tables_left -= 1;
        if self.chance(50) {
            return self.unnest(visible);
        }
        let (start, step) = self.pick(&[("0", ""), ("1", ""), ("0", ", 2"), ("3", ", -1")]);
        let (stop, alias) = (self.operand(Ty::Integer, visible), self.name("t"));
        let call = sql![
            format!("generate_series({start}, CAST("),
            stop,
            format!(" % 5 AS BIGINT){step}) {alias} (n)")
        ];
        Source::new(call, &alias, &[("n".to_owned(), Ty::Integer)])
    }

    /// The slice makes lists of several lengths, and NULL.
    fn unnest(&mut self, visible: &[Operand]) -> Source {
        let [first, second, end] = [(); 3].map(|()| self.operand(Ty::Integer, visible));
        let list = sql!["CAST([", first, ", 1, ", second, "] AS BIGINT[])[1:CAST(", end, " % 4 AS BIGINT)]"];
        let (ordinality, names) = self.pick(&[("", "n"), (" WITH ORDINALITY", "n, place")]);
        let alias = self.name("t");
        let columns: Vec<_> = names.split(", ").map(|name| (name.to_owned(), Ty::Integer)).collect();
        Source::new(sql!["unnest(", list, format!("){ordinality} {alias} ({names})")], &alias, &columns)
    }

    /// Makes something without subqueries.
    pub(super) fn flat(&mut self, make: impl FnOnce(&mut Self) -> Sql) -> Sql {
        let tables_left = std::mem::take(&mut self.tables_left);
        let sql = make(self);
        self.tables_left = tables_left;
        sql
    }
}

fn heading(fields: &[Field]) -> Vec<(String, Ty)> {
    fields.iter().map(|field| (field.name.clone(), field.ty)).collect()
}
