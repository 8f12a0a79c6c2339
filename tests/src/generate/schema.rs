//! Tiny tables with keys, foreign keys, NULLs, repeats, and sometimes no rows at all.

use super::{Generator, Sql, Ty, sql};

const NULL: &str = "NULL";

/// A name has one type in all tables, so that NATURAL joins work. Every table has the first three.
const COLUMNS: [(&str, Ty); 8] = [
    ("id", Ty::Integer),
    ("a", Ty::Integer),
    ("b", Ty::Integer),
    ("txt", Ty::Text),
    ("price", Ty::Decimal),
    ("ratio", Ty::Double),
    ("dt", Ty::Date),
    ("flag", Ty::Boolean),
];

/// A table or a WITH query. Columns are given by their positions.
#[derive(Clone, Default)]
pub(super) struct Relation {
    pub name: String,
    pub columns: Vec<(String, Ty)>,
    pub primary_key: Option<Vec<usize>>,
    pub unique: Vec<Vec<usize>>,
    pub foreign_key: Option<ForeignKey>,
    not_null: Vec<bool>,
    rows: Vec<Vec<&'static str>>,
}

#[derive(Clone)]
pub(super) struct ForeignKey {
    pub columns: Vec<usize>,
    pub table: usize,
    pub key: Vec<usize>,
}

impl Relation {
    pub fn without_constraints(name: String, columns: Vec<(String, Ty)>) -> Relation {
        Relation { name, columns, ..Relation::default() }
    }

    pub fn keys(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.primary_key.iter().chain(&self.unique)
    }

    fn names(&self, columns: &[usize]) -> String {
        columns.iter().map(|&index| self.columns[index].0.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn admits(&self, row: &[&str]) -> bool {
        let repeats = |key: &Vec<usize>| {
            self.rows
                .iter()
                .any(|other| key.iter().all(|&index| row[index] != NULL && row[index] == other[index]))
        };
        !self.keys().any(repeats)
            && !row.iter().zip(&self.not_null).any(|(cell, not_null)| *not_null && *cell == NULL)
    }
}

impl Generator {
    pub(super) fn schema(&mut self) -> Sql {
        let mut statements = Vec::new();
        for name in ["p", "q", "r", "s"] {
            let mut table = self.declaration(name);
            self.fill(&mut table);
            let script = self.script(&table);
            statements.push(self.optional(script));
            self.relations.push(table);
        }
        for table in self.relations.clone() {
            let columns =
                self.pick(&["a", "a", "b", "a, b", "b, id", &table.columns[table.columns.len() - 1].0]);
            let index = format!("CREATE INDEX {0}_index ON {0} ({columns});\n", table.name);
            statements.extend(self.perhaps(70, |_| index.into()));
        }
        Sql::Sequence(statements)
    }

    fn declaration(&mut self, name: &str) -> Relation {
        let columns = COLUMNS[..3].iter().copied().chain(self.some(&COLUMNS[3..], 3));
        let mut table = Relation::without_constraints(
            name.to_owned(),
            columns.map(|(name, ty)| (name.to_owned(), ty)).collect(),
        );
        match self.random.u32(..10) {
            0..=4 => table.primary_key = Some(vec![0]),
            5 => table.primary_key = Some(vec![0, 1]),
            6..=7 => table.unique.push(vec![0]),
            _ => {}
        }
        if self.chance(20) {
            table.unique.push(self.pick(&[vec![2], vec![2], vec![1, 2]]));
        }
        let is_in_key = |index| table.primary_key.as_ref().is_some_and(|key| key.contains(&index));
        table.not_null = (0..table.columns.len()).map(|index| is_in_key(index) || self.chance(30)).collect();
        if !self.relations.is_empty() && self.chance(75) {
            let parent = self.random.usize(..self.relations.len());
            let key = self.relations[parent].keys().next().cloned();
            table.foreign_key =
                key.map(|key| ForeignKey { columns: (1..=key.len()).collect(), table: parent, key });
        }
        table
    }

    fn fill(&mut self, table: &mut Relation) {
        let (wanted, percent_null) =
            (self.pick(&[0, 1, 2, 4, 4, 5, 5, 5, 6, 6, 6, 7, 7, 7]), self.pick(&[10, 15, 30]));
        for _ in 0..wanted * 8 {
            let mut cell = |ty: Ty| if self.chance(percent_null) { NULL } else { self.pick(ty.literals()) };
            let mut row: Vec<&str> = table.columns.iter().map(|(_, ty)| cell(*ty)).collect();
            if let Some(ForeignKey { columns, table: parent, key }) = &table.foreign_key {
                let parents = self.relations[*parent].rows.clone();
                let parent = (!parents.is_empty()).then(|| self.pick(&parents));
                for (&own, &index) in columns.iter().zip(key) {
                    row[own] =
                        parent.as_ref().filter(|_| row[own] != NULL).map_or(NULL, |parent| parent[index]);
                }
            }
            // NULL is the one value that a unique column can repeat.
            if let Some(key) = table.unique.first().filter(|_| self.chance(25)) {
                row[key[0]] = NULL;
            }
            for _ in 0..self.pick(&[1, 1, 2]) {
                if table.rows.len() < wanted && table.admits(&row) {
                    table.rows.push(row.clone());
                }
            }
        }
    }

    /// A primary key cannot be dropped, because a query may count on it to order rows fully.
    fn script(&mut self, table: &Relation) -> Sql {
        let labels: Vec<_> = table.columns.iter().map(|_| self.label()).collect();
        let mut parts = Vec::new();
        for (index, (name, ty)) in table.columns.iter().enumerate() {
            // DuckDB wants a foreign key to have the very type of its key.
            let is_wide = index == 2
                && !table.unique.iter().any(|key| key.contains(&2))
                && table.foreign_key.as_ref().is_none_or(|key| key.columns.len() < 2);
            let ty = if is_wide { "BIGINT" } else { ty.name() };
            let not_null = table.not_null[index].then(|| self.optional(" NOT NULL"));
            parts.push(sql![format!("{name} {ty}"), not_null].labelled(labels[index]));
        }
        parts
            .extend(table.primary_key.iter().map(|key| format!("PRIMARY KEY ({})", table.names(key)).into()));
        parts.extend(table.unique.iter().map(|key| self.optional(format!("UNIQUE ({})", table.names(key)))));
        if let Some(ForeignKey { columns, table: parent, key }) = &table.foreign_key {
            let parent = &self.relations[*parent];
            let text = format!(
                "FOREIGN KEY ({}) REFERENCES {} ({})",
                table.names(columns),
                parent.name,
                parent.names(key)
            );
            parts.push(self.optional(text));
        }
        let mut row = |row: &Vec<&str>| {
            let cells = row.iter().zip(&labels).map(|(cell, label)| Sql::from(*cell).labelled(*label));
            self.optional(Sql::list("(", ", ", ")", cells))
        };
        let rows = Sql::commas("", table.rows.iter().map(&mut row));
        let insert = (!table.rows.is_empty())
            .then(|| self.optional(sql![format!("INSERT INTO {} VALUES ", table.name), rows, ";\n"]));
        sql![format!("CREATE TABLE {} (", table.name), Sql::commas("", parts), ");\n", insert]
    }
}
