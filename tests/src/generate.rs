//! Random queries over tiny tables with NULLs, repeats and no rows at all. A seed always gives the same one.
//!
//! The queries cannot fail and have one right answer: every LIMIT orders by all of its columns.

use fastrand::Rng;

/// Each table and its integer columns. The first three are sample tables.
const TABLES: [(&str, &[&str]); 5] = [
    ("emp", &["id", "dept_id", "sal"]),
    ("dept", &["id", "quota"]),
    ("bonus", &["emp_id", "amt"]),
    ("odd", &["a", "b"]),
    ("(SELECT a, b FROM odd WHERE a > 99)", &["a", "b"]),
];

/// The file to load as `odd.csv`.
pub const ODD_CSV: &str = "a,b\n1,1\n1,1\n2,\n,3\n,\n0,2\n";

pub fn query(seed: u64) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), names: 0, shared: Vec::new() };
    let mut with = String::new();
    if generator.chance(15) {
        with = format!("WITH w AS ({}) ", generator.query(2, &[], 1));
        generator.shared.push("w");
    }
    let width = generator.random.usize(1..=3);
    with + &generator.query(width, &[], 2)
}

struct Generator {
    random: Rng,
    names: u32,
    /// The WITH queries in scope, each with the columns c0 and c1.
    shared: Vec<&'static str>,
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// A query with the columns c0, c1 and so on, which may read the columns of `outer`.
    fn query(&mut self, width: usize, outer: &[String], depth: u32) -> String {
        let mut sql = self.select(width, outer, depth);
        while self.chance(12) {
            sql = format!("{sql} {} {}", self.pick(&["UNION", "UNION ALL"]), self.select(width, outer, 0));
        }
        if self.chance(12) {
            let keys: Vec<_> = (1..=width)
                .map(|key| format!("{key}{}", self.pick(&["", " DESC", " NULLS FIRST"])))
                .collect();
            sql += &format!(
                " ORDER BY {} LIMIT {}{}",
                keys.join(", "),
                self.random.u32(..4),
                self.pick(&["", "", " OFFSET 1"])
            );
        }
        sql
    }

    fn select(&mut self, width: usize, outer: &[String], depth: u32) -> String {
        let (mut from, mut own) = self.joined(outer, depth);
        if self.chance(20) {
            let (more, columns) = self.table(outer, 0);
            from = format!("{from}, {more}");
            own.extend(columns);
        }
        let all = [&own[..], outer].concat();
        let mut clauses = format!("FROM {from}");
        let mut conditions: Vec<String> =
            (0..self.random.u32(..3)).map(|_| self.condition(&all, depth)).collect();
        if !outer.is_empty() && self.chance(70) {
            conditions.push(format!("{} = {}", self.pick(&own), self.pick(outer)));
        }
        if !conditions.is_empty() {
            clauses += &format!(" WHERE {}", conditions.join(" AND "));
        }
        let (visible, depth) =
            if self.chance(25) { (self.group(&own, &mut clauses), 0) } else { (all, depth) };
        let items: Vec<_> =
            (0..width).map(|index| format!("{} AS c{index}", self.value(&visible, depth))).collect();
        format!("SELECT {}{} {clauses}", self.pick(&["", "", "", "", "DISTINCT "]), items.join(", "))
    }

    /// Adds GROUP BY and HAVING, and gives what can be read after them.
    fn group(&mut self, own: &[String], clauses: &mut String) -> Vec<String> {
        let mut visible: Vec<String> = (0..self.random.u32(..3)).map(|_| self.pick(own)).collect();
        if !visible.is_empty() {
            *clauses += &format!(" GROUP BY {}", visible.join(", "));
        }
        visible.extend([self.aggregate(own), self.aggregate(own)]);
        if self.chance(40) {
            *clauses += &format!(" HAVING count(*) >= 0 AND {}", self.condition(&visible, 0));
        }
        visible
    }

    fn aggregate(&mut self, own: &[String]) -> String {
        match self.pick(&["count(*", "count(", "count(DISTINCT ", "sum(", "min(", "max("]) {
            "count(*" => "count(*)".to_owned(),
            call => format!("{call}{})", self.pick(own)),
        }
    }

    fn joined(&mut self, outer: &[String], depth: u32) -> (String, Vec<String>) {
        let (mut sql, mut columns) = self.table(outer, depth);
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            let (right, more) = self.table(outer, depth.saturating_sub(1));
            let mut on = vec![format!("{} = {}", self.pick(&columns), self.pick(&more))];
            columns.extend(more);
            if self.chance(40) {
                on.push(self.condition(&columns, 0));
            }
            let on = on[usize::from(on.len() > 1 && self.chance(30))..].join(" AND ");
            sql = format!(
                "{sql} {}JOIN {right} ON {on}",
                self.pick(&["", "", "", "LEFT ", "LEFT ", "RIGHT ", "FULL "])
            );
        }
        (sql, columns)
    }

    fn table(&mut self, outer: &[String], depth: u32) -> (String, Vec<String>) {
        self.names += 1;
        let alias = format!("t{}", self.names);
        let (source, columns) = if depth > 0 && self.chance(25) {
            let outer = if self.chance(30) { outer } else { &[] };
            (format!("({})", self.query(2, outer, depth - 1)), &["c0", "c1"][..])
        } else if !self.shared.is_empty() && self.chance(40) {
            (self.shared[0].to_owned(), &["c0", "c1"][..])
        } else {
            let (name, columns) = TABLES[self.pick(&[0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 4])];
            (name.to_owned(), columns)
        };
        (format!("{source} {alias}"), columns.iter().map(|column| format!("{alias}.{column}")).collect())
    }

    fn constant(&mut self) -> String {
        self.pick(&["0", "1", "1", "2", "2", "3", "40", "100", "(1 + 1)", "CAST(NULL AS BIGINT)"]).to_owned()
    }

    fn value(&mut self, columns: &[String], depth: u32) -> String {
        match self.random.u32(..20) {
            0 => self.constant(),
            1 => format!("({} + {})", self.pick(columns), self.value(columns, 0)),
            2 => format!("coalesce({}, {})", self.pick(columns), self.value(columns, depth)),
            3 => format!(
                "CASE WHEN {} THEN {} ELSE {} END",
                self.condition(columns, depth),
                self.value(columns, depth),
                self.constant()
            ),
            4 => format!("(10 / nullif({}, 0))", self.pick(columns)),
            5..=7 if depth > 0 => self.scalar_subquery(columns, depth - 1),
            _ => self.pick(columns),
        }
    }

    fn scalar_subquery(&mut self, outer: &[String], depth: u32) -> String {
        let (from, own) = self.joined(outer, depth);
        let mut filter =
            format!("{} {} {}", self.pick(&own), self.pick(&["=", "=", "=", "<"]), self.pick(outer));
        if self.chance(40) {
            filter = format!("{filter} AND {}", self.condition(&[&own[..], outer].concat(), depth));
        }
        let aggregate = self.aggregate(&own);
        match self.random.u32(..6) {
            0 => format!("(SELECT {} FROM {from} WHERE {filter} ORDER BY 1 LIMIT 1)", self.pick(&own)),
            1 => format!(
                "(SELECT {} FROM dept WHERE dept.id = {})",
                self.pick(&["quota", "7", "quota + 1"]),
                self.pick(outer)
            ),
            2 => format!("(SELECT coalesce({aggregate}, -1) + 1 FROM {from} WHERE {filter})"),
            3 => format!("(SELECT {aggregate} FROM {from})"),
            _ => format!("(SELECT {aggregate} FROM {from} WHERE {filter})"),
        }
    }

    fn condition(&mut self, columns: &[String], depth: u32) -> String {
        let comparison = self.pick(&[
            "=",
            "=",
            "=",
            "<>",
            "<",
            "<=",
            ">",
            ">=",
            "IS DISTINCT FROM",
            "IS NOT DISTINCT FROM",
        ]);
        let not = self.pick(&["", "NOT "]);
        match self.random.u32(..20) {
            0..=1 => format!("({} OR {})", self.condition(columns, depth), self.condition(columns, 0)),
            2 => format!("{not}({} AND {})", self.condition(columns, depth), self.condition(columns, 0)),
            3 => {
                let [common, a, b] = [(); 3].map(|()| self.condition(columns, 0));
                format!(
                    "(({common} AND {a}) OR ({b} AND {}))",
                    if self.chance(60) { common.clone() } else { self.condition(columns, 0) }
                )
            }
            4..=5 => format!("({} IS {not}NULL)", self.value(columns, 0)),
            6 => format!("({} {not}IN ({}, {}))", self.pick(columns), self.constant(), self.constant()),
            7 => format!(
                "({} {not}BETWEEN {} AND {})",
                self.pick(columns),
                self.constant(),
                self.value(columns, 0)
            ),
            8..=10 if depth > 0 => format!("{not}EXISTS ({})", self.query(1, columns, depth - 1)),
            11..=13 if depth > 0 => {
                let outer = if self.chance(50) { columns } else { &[] };
                format!("({} {not}IN ({}))", self.value(columns, 0), self.query(1, outer, depth - 1))
            }
            14..=16 => format!("({} {comparison} {})", self.pick(columns), self.constant()),
            _ => format!("({} {comparison} {})", self.value(columns, 0), self.value(columns, depth)),
        }
    }
}
