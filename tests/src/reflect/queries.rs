//! A view with a reflection on it, and queries that differ from it a little.

use fastrand::Rng;

use super::pick;

/// FROM clauses that mean the same, the columns that they add to those of f, and a condition that they need.
struct Source(&'static [&'static str], &'static [&'static str], &'static str);

const SOURCES: [Source; 13] = [
    Source(&["f"], &[], ""),
    Source(&["f JOIN d ON k = dk", "d JOIN f ON dk = k"], &["g", "w", "dk"], ""),
    Source(
        &["f JOIN d ON k = dk JOIN e ON h = ek", "e JOIN d ON ek = h JOIN f ON k = dk"],
        &["g", "z", "w"],
        "",
    ),
    Source(&["f LEFT JOIN d ON k = dk", "d RIGHT JOIN f ON dk = k"], &["g", "w", "dk"], ""),
    Source(&["f JOIN o ON a = ok", "o JOIN f ON ok = a"], &["v", "ok"], ""),
    Source(&["f LEFT JOIN o ON a = ok AND v > 1"], &["v", "ok"], ""),
    Source(&["f"], &[], "a IN (SELECT ok FROM o)"),
    Source(&["f"], &[], "NOT EXISTS (SELECT 1 FROM o WHERE ok = a AND v < 3)"),
    Source(&["f FULL JOIN o ON a = ok"], &["v", "ok"], ""),
    Source(&["(SELECT * FROM f WHERE b = 0 UNION ALL SELECT * FROM f WHERE x > 9) f"], &[], ""),
    Source(&["(SELECT *, sum(x) OVER (PARTITION BY a, s) AS t FROM f) f"], &["t"], ""),
    Source(&["f JOIN (SELECT ok, sum(v) AS t FROM o GROUP BY ok) u ON a = ok"], &["t", "ok"], ""),
    Source(&["f JOIN (SELECT id AS id2, a AS a2 FROM f) f2 ON id2 = id + 1"], &["a2"], ""),
];

const DIMENSIONS: [&str; 12] = [
    "a",
    "a",
    "b",
    "b",
    "k",
    "s",
    "r",
    "dt",
    "a + b",
    "date_trunc('month', ts)",
    "CAST(ts AS DATE)",
    "EXTRACT(year FROM dt)",
];
const MEASURES: [&str; 4] = ["x", "p", "r", "x * b"];

pub(super) struct Design {
    number: usize,
    source: usize,
    filter: Option<String>,
    dimensions: Vec<&'static str>,
    measures: Vec<&'static str>,
    kind: Kind,
    layout: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Raw,
    Aggregate,
    /// A raw reflection of a view that groups, with a HAVING or without.
    OfGroups(bool),
}

fn some(random: &mut Rng, choices: &[&'static str], most: usize) -> Vec<&'static str> {
    let mut chosen = Vec::new();
    for _ in 0..random.usize(..=most) * usize::from(!choices.is_empty()) {
        let choice = pick(random, choices);
        chosen.extend((!chosen.contains(&choice)).then_some(choice));
    }
    chosen
}

fn any_source(random: &mut Rng) -> usize {
    if random.u8(..4) == 0 { random.usize(..SOURCES.len()) } else { random.usize(..4) }
}

/// A condition on a dimension, or on the column that it is cut from.
fn condition(random: &mut Rng, on: &str) -> String {
    let (comparison, number) = (pick(random, &["=", "<", "<=", ">", ">=", "<>"]), random.u8(..4));
    let day = pick(random, &["2024-01-01", "2024-02-01", "2024-01-31", "2024-02-14"]);
    match (on, random.u8(..8)) {
        ("s" | "g" | "z", _) => format!(
            "{on} {}",
            pick(random, &["= 'a'", "<> 't'", "LIKE 'a%'", "IN ('a', 'b', 'u')", "> 'b'", "IS NULL"])
        ),
        ("EXTRACT(year FROM dt)", 0..5) => format!("{on} {comparison} 2024"),
        ("dt" | "EXTRACT(year FROM dt)", _) => format!("dt {comparison} DATE '{day}'"),
        (_, 0..3) if on.contains("ts") => format!("{on} {comparison} DATE '{day}'"),
        _ if on.contains("ts") => format!("ts {comparison} TIMESTAMP '{day}'"),
        (_, 0) => format!("{on} IS {}NULL", pick(random, &["", "NOT ", "NOT "])),
        (_, 1) => format!(
            "{on} {}IN (1, {number}{})",
            pick(random, &["", "NOT "]),
            pick(random, &["", "", ", NULL"])
        ),
        (_, 2) => format!("({on} BETWEEN 1 AND {number} OR b = {})", random.u8(..3)),
        // It fails unless the conditions stay in their order.
        (_, 3) => format!("{on} <> 0 AND 6 / ({on}) > {number}"),
        _ => format!("{on} {comparison} {number}"),
    }
}

/// The dimension, or something coarser or finer.
fn key(random: &mut Rng, dimension: &str) -> String {
    let own = match dimension {
        _ if random.u8(..3) > 0 => dimension,
        "a" | "b" | "k" | "w" => return format!("{dimension} % 2"),
        "r" => "r > 0",
        "dt" => "date_trunc('month', dt)",
        _ if dimension.contains("ts") => pick(
            random,
            &[
                "date_trunc('quarter', ts)",
                "EXTRACT(month FROM ts)",
                "date_trunc('week', ts)",
                "date_trunc('hour', ts)",
            ],
        ),
        _ => dimension,
    };
    // A group's key may be either zero.
    if own == "r" { "r + 0".to_owned() } else { own.to_owned() }
}

fn select(
    items: &[String],
    source: usize,
    mut conditions: Vec<String>,
    rest: &str,
    random: &mut Rng,
) -> String {
    let Source(spellings, _, needed) = SOURCES[source];
    conditions.extend((!needed.is_empty()).then(|| needed.to_owned()));
    let filter =
        if conditions.is_empty() { String::new() } else { format!(" WHERE {}", conditions.join(" AND ")) };
    let named: Vec<String> = items.iter().enumerate().map(|(at, item)| format!("{item} AS c{at}")).collect();
    format!("SELECT {} FROM {}{filter}{rest}", named.join(", "), pick(random, spellings))
}

impl Design {
    pub fn new(number: usize, random: &mut Rng) -> Design {
        let source = any_source(random);
        let mut dimensions = [some(random, &DIMENSIONS, 3), some(random, SOURCES[source].1, 2)].concat();
        dimensions.extend(dimensions.is_empty().then_some("a"));
        let on = if random.bool() { pick(random, &dimensions) } else { pick(random, &["a", "x", "s"]) };
        let mut measures = some(random, &MEASURES[1..], 1);
        measures.insert(0, "x");
        let bucket = if matches!(dimensions[0], "a" | "b" | "k" | "s" | "dt") {
            " PARTITION BY (bucket(2, c0))"
        } else {
            ""
        };
        Design {
            number,
            source,
            filter: (random.u8(..5) < 2).then(|| condition(random, on)),
            dimensions,
            measures,
            kind: match random.u8(..10) {
                0..3 => Kind::Raw,
                3 => Kind::OfGroups(random.bool()),
                _ => Kind::Aggregate,
            },
            layout: pick(random, &["", "", " PARTITION BY (c0)", " LOCALSORT BY (c0)", bucket]).to_owned(),
        }
    }

    pub fn names(&self) -> (String, String) {
        (format!("r{}", self.number), format!("v{}", self.number))
    }

    pub fn view(&self) -> String {
        let (mut items, mut rest) =
            (Vec::from_iter(self.dimensions.iter().map(ToString::to_string)), String::new());
        if let Kind::OfGroups(has_having) = self.kind {
            items.extend(self.measures.iter().map(|measure| format!("sum({measure})")));
            rest = format!(
                " GROUP BY {}{}",
                self.dimensions.join(", "),
                if has_having { " HAVING count(*) > 2" } else { "" }
            );
        } else {
            items.extend(self.measures.iter().map(ToString::to_string));
        }
        let query =
            select(&items, self.source, self.filter.iter().cloned().collect(), &rest, &mut Rng::with_seed(0));
        format!("CREATE OR REPLACE VIEW {} AS {query}", self.names().1)
    }

    pub fn changed_view(&mut self, random: &mut Rng) -> String {
        self.filter = Some(condition(random, self.dimensions[0]));
        self.view()
    }

    /// The names of the view's dimensions, and of its measures.
    fn columns(&self) -> (Vec<String>, Vec<String>) {
        let mut names: Vec<String> =
            (0..self.dimensions.len() + self.measures.len()).map(|at| format!("c{at}")).collect();
        let measures = names.split_off(self.dimensions.len());
        (names, measures)
    }

    pub fn reflection(&self) -> String {
        let ((name, view), (dimensions, measures)) = (self.names(), self.columns());
        let (kind, using) = match self.kind {
            Kind::Aggregate => {
                let distinct = if self.number == 2 { ", COUNT DISTINCT" } else { "" };
                let measures: Vec<String> =
                    measures.iter().map(|own| format!("{own} (SUM, COUNT, MIN, MAX{distinct})")).collect();
                (
                    "AGGREGATE",
                    format!("DIMENSIONS ({}) MEASURES ({})", dimensions.join(", "), measures.join(", ")),
                )
            }
            _ => ("RAW", format!("DISPLAY ({})", [dimensions, measures].concat().join(", "))),
        };
        format!("ALTER VIEW {view} CREATE {kind} REFLECTION {name} USING {using}{}", self.layout)
    }

    /// A query for all that the reflection stores.
    pub fn definition(&self) -> String {
        let (view, (dimensions, measures)) = (self.names().1, self.columns());
        let calls: Vec<String> =
            measures.iter().map(|own| format!("sum({own}), count({own}), min({own}), max({own})")).collect();
        match self.kind {
            Kind::Aggregate => format!(
                "SELECT {0}, count(*), {1} FROM {view} GROUP BY {0}",
                dimensions.join(", "),
                calls.join(", ")
            ),
            _ => format!("SELECT * FROM {view}"),
        }
    }

    pub fn query_near(&self, random: &mut Rng) -> String {
        if random.u8(..8) == 0 {
            let view = self.names().1;
            let filter = match self.dimensions[0] {
                "a" | "b" | "k" | "w" | "v" => pick(
                    random,
                    &[" WHERE c0 > 1", " WHERE c0 IN (0, 2)", " WHERE c0 IS NULL", " WHERE c0 = 1"],
                ),
                _ => "",
            };
            return format!(
                "SELECT {} FROM {view}{filter}",
                pick(random, &["*", "c0, c1", "DISTINCT c0", "count(*), max(c1)"])
            );
        }
        let (first, second) = (self.block_near(random), self.block_near(random));
        match random.u8(..12) {
            0 => format!("SELECT c0 IS NULL FROM ({first}) u UNION ALL SELECT c0 IS NULL FROM ({second}) u"),
            1 => format!("SELECT *, count(*) OVER (PARTITION BY c0) FROM ({first}) u"),
            2 => format!("SELECT ok, (SELECT count(*) FROM ({first}) u WHERE (c0 IS NULL) = (v > 2)) FROM o"),
            3 => format!("{first} ORDER BY 1"),
            _ => first,
        }
    }

    fn block_near(&self, random: &mut Rng) -> String {
        let source = match random.u8(..8) {
            0 => any_source(random),
            1 => 0,
            _ => self.source,
        };
        let is_there = |own: &&str| DIMENSIONS.contains(own) || SOURCES[source].1.contains(own);
        let mut dimensions: Vec<&'static str> = self.dimensions.iter().copied().filter(is_there).collect();
        let strays = if source == self.source { &DIMENSIONS[..] } else { SOURCES[source].1 };
        dimensions.extend(
            some(random, strays, 1).into_iter().filter(|_| source != self.source || random.u8(..4) == 0),
        );
        let keeps_filter = random.u8(..5) > 0
            && (source == self.source || self.filter.iter().all(|own| !self.reads_joined(own)));
        let mut conditions: Vec<String> = self.filter.iter().filter(|_| keeps_filter).cloned().collect();
        conditions.extend(
            some(random, &dimensions, 2)
                .into_iter()
                .skip(random.usize(..2))
                .map(|on| condition(random, on))
                .collect::<Vec<_>>(),
        );
        let chosen = if random.u8(..4) == 0 { dimensions.clone() } else { some(random, &dimensions, 2) };
        let mut items: Vec<String> = chosen.into_iter().map(|dimension| key(random, dimension)).collect();
        if random.u8(..8) < if self.kind == Kind::Raw { 4 } else { 1 } {
            items.push(pick(random, &self.measures).to_owned());
            return select(&items, source, conditions, "", random);
        }
        items.dedup();
        let grouping = match (items.join(", "), random.u8(..10)) {
            (keys, _) if keys.is_empty() => keys,
            (keys, 0) => format!(" GROUP BY {} ({keys})", pick(random, &["CUBE", "ROLLUP"])),
            (keys, 1) => format!(" GROUP BY {keys} HAVING count(*) > {}", random.u8(1..5)),
            (keys, _) => format!(" GROUP BY {keys}"),
        };
        for _ in 0..random.usize(usize::from(items.is_empty())..3) {
            items.push(self.call(&dimensions, random));
        }
        select(&items, source, conditions, &grouping, random)
    }

    fn reads_joined(&self, condition: &str) -> bool {
        condition.split([' ', '(', ')']).any(|word| SOURCES[self.source].1.contains(&word))
    }

    fn call(&self, dimensions: &[&'static str], random: &mut Rng) -> String {
        let (measure, function) =
            (pick(random, &self.measures), pick(random, &["sum", "sum", "count", "min", "max", "avg"]));
        let dimension = some(random, dimensions, 9).first().copied().unwrap_or("b");
        let test = condition(random, dimension);
        match random.u8(..14) {
            0 | 1 => "count(*)".to_owned(),
            2 => format!("count(DISTINCT {})", pick(random, &[dimension, dimension, measure])),
            3 if matches!(dimension, "a" | "b" | "k" | "w" | "v" | "r") => format!("{function}({dimension})"),
            3 => format!("{}({dimension})", pick(random, &["min", "count"])),
            4 => format!("{function}({measure}) FILTER (WHERE {test})"),
            5 => format!(
                "{function}(CASE WHEN {test} THEN {measure}{} END)",
                pick(random, &["", " ELSE 0", " ELSE 1"])
            ),
            _ => format!("{function}({measure})"),
        }
    }
}
