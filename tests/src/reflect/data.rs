//! A snowflake of small tables, whose joins may or may not keep each row once, and changes to them.

use fastrand::Rng;

use super::pick;

const DIMENSION_ROWS: u32 = 6;

pub(super) struct Tables {
    has_keys: bool,
    /// Whether a fact may have no dimension row, or a NULL for one.
    has_orphans: bool,
    has_null_keys: bool,
    last_id: u32,
}

fn or_null(random: &mut Rng, value: impl ToString) -> String {
    if random.u8(..8) == 0 { "NULL".to_owned() } else { value.to_string() }
}

impl Tables {
    pub fn new(random: &mut Rng) -> Tables {
        let has_keys = random.u8(..3) == 0;
        Tables {
            has_keys,
            has_orphans: !has_keys && random.u8(..4) == 0,
            has_null_keys: random.u8(..4) == 0,
            last_id: 100,
        }
    }

    pub fn create(&mut self, random: &mut Rng) -> Vec<String> {
        let (key, to_d, to_e) =
            if self.has_keys { ("PRIMARY KEY", "REFERENCES d", "REFERENCES e") } else { ("", "", "") };
        let key_type = pick(random, &["INT", "INT", "BIGINT"]);
        let dimensions: Vec<String> = (0..DIMENSION_ROWS).map(|id| dimension(id, random)).collect();
        let others: Vec<String> = (0..7).map(|_| other(random)).collect();
        vec![
            format!("CREATE TABLE e (ek INT {key}, z TEXT)"),
            format!("CREATE TABLE d (dk INT {key}, g TEXT, h INT NOT NULL {to_e}, w INT)"),
            format!(
                "CREATE TABLE f (id INT {key}, a INT, b INT NOT NULL, k {key_type} {to_d}, x INT, p DECIMAL(8,2), r DOUBLE, ts TIMESTAMP, dt DATE, s TEXT)"
            ),
            "CREATE TABLE o (ok INT, v INT)".to_owned(),
            "INSERT INTO e VALUES (0, 'north'), (1, 'south'), (2, NULL)".to_owned(),
            format!("INSERT INTO d VALUES {}", dimensions.join(", ")),
            format!("INSERT INTO o VALUES {}", others.join(", ")),
            self.facts(150, random),
        ]
    }

    pub fn change(&mut self, random: &mut Rng) -> String {
        match random.u8(..12) {
            0 => format!("UPDATE f SET x = x + 1, a = {} WHERE id % 5 = 0", random.u8(..4)),
            1 => format!("DELETE FROM f WHERE id % 4 = {}", random.u8(..4)),
            2 => "UPDATE d SET g = 'u' WHERE dk = 1".to_owned(),
            3 => format!("INSERT INTO o VALUES {}", other(random)),
            4 | 5 => {
                self.last_id += 1;
                // Without a key it may repeat a row, or give orphans their match.
                let id = if self.has_keys { self.last_id } else { random.u32(4..DIMENSION_ROWS + 2) };
                format!("INSERT INTO d VALUES {}", dimension(id, random))
            }
            6 => format!("{};\nINSERT INTO o VALUES {}", self.facts(2, random), other(random)),
            _ => {
                self.has_orphans |= !self.has_keys && random.u8(..6) == 0;
                self.facts(random.usize(1..30), random)
            }
        }
    }

    fn facts(&mut self, count: usize, random: &mut Rng) -> String {
        let mut rows = Vec::new();
        for _ in 0..count {
            self.last_id += 1;
            let k = random.u32(..DIMENSION_ROWS + u32::from(self.has_orphans));
            let day = pick(
                random,
                &["2023-12-31", "2024-01-01", "2024-01-31", "2024-02-01", "2024-02-14", "2024-04-01"],
            );
            let time = pick(random, &["00:00:00", "11:59:59.5", "23:30:00"]);
            let values = [
                random.i32(0..4).to_string(),
                random.i32(-5..20).to_string(),
                format!("{}.{}", random.u8(..9), random.u8(..100)),
                pick(random, &["0.0", "'-0.0'", "0.5", "2.25"]).to_owned(),
                format!("'{day} {time}'"),
                format!("'{day}'"),
                pick(random, &["'a'", "'b'", "'ab'"]).to_owned(),
            ];
            let [a, rest @ ..] = values.map(|value| or_null(random, value));
            let k = if self.has_null_keys { or_null(random, k) } else { k.to_string() };
            rows.push(format!("({}, {a}, {}, {k}, {})", self.last_id, random.u8(..3), rest.join(", ")));
        }
        format!("INSERT INTO f VALUES {}", rows.join(", "))
    }
}

fn dimension(id: u32, random: &mut Rng) -> String {
    let (g, w) = (pick(random, &["'t'", "'u'", "NULL"]), random.u8(..4));
    format!("({id}, {g}, {}, {})", random.u8(..3), or_null(random, w))
}

fn other(random: &mut Rng) -> String {
    let (key, value) = (random.u8(..4), random.u8(..5));
    format!("({}, {})", or_null(random, key), or_null(random, value))
}
