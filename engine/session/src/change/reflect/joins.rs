//! Measuring whether the joins of a reflection keep each row exactly once.

use planlab_optimizer::reflection::{JoinPair, Normalized};
use planlab_plan::{Result, comma_separated};

use super::Work;
use super::refresh::Increment;
use crate::quote::quoted;
use crate::reflections::{Blueprint, Build, StoredJoin};
use crate::tables::Tables;

impl Work<'_> {
    /// After an increment, what was counted before still holds for the rows that were there.
    pub(super) async fn measure_joins(
        &self,
        blueprint: &Blueprint,
        earlier: Option<(&Build, &Increment)>,
    ) -> Result<Vec<StoredJoin>> {
        let tables = &self.session.tables;
        let rows = |name: &str| tables.get(name).map_or(0, |table| table.def.rows);
        let pairs = Normalized::new(blueprint.plan.clone(), blueprint.ids.clone()).joins_to_measure();
        let (likely, unlikely): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|pair| rows(&pair.parent) <= rows(&pair.table));
        let mut joins: Vec<StoredJoin> = Vec::new();
        for pair in likely.into_iter().chain(unlikely) {
            // If each of many rows has its one match among fewer, some of those have several.
            let is_refuted = |known: &StoredJoin| {
                (&known.table, &known.parent) == (&pair.parent, &pair.table)
                    && known.unmatched + known.repeated == 0
                    && rows(&known.table).saturating_sub(known.with_null) > rows(&known.parent)
            };
            if joins.iter().any(is_refuted) || is_child_of_a_key(&pair, tables) {
                continue;
            }
            let known = earlier.and_then(|(build, increment)| {
                let known =
                    build.joins.iter().find(|own| own.pair() == pair && own.parent != increment.table)?;
                Some((known, increment))
            });
            joins.push(match known {
                None => self.measure(pair, tables).await?,
                Some((known, increment)) if known.table != increment.table => known.clone(),
                Some((known, increment)) => {
                    let new = self.measure(pair, &increment.tables).await?;
                    let (unmatched, repeated) =
                        (known.unmatched + new.unmatched, known.repeated + new.repeated);
                    StoredJoin { with_null: known.with_null + new.with_null, unmatched, repeated, ..new }
                }
            });
        }
        Ok(joins)
    }

    async fn measure(
        &self,
        JoinPair { table, parent, columns }: JoinPair,
        tables: &Tables,
    ) -> Result<StoredJoin> {
        let each = |text: &dyn Fn(usize, String, String) -> String| -> Vec<String> {
            columns
                .iter()
                .enumerate()
                .map(|(at, (own, key))| text(at + 1, quoted(own), quoted(key)))
                .collect()
        };
        let has_null = each(&|_, own, _| format!("c.{own} IS NULL")).join(" OR ");
        let sql = format!(
            "SELECT count(*) FILTER (WHERE {has_null}), count(*) FILTER (WHERE p.n IS NULL), count(*) FILTER (WHERE p.n > 1)
             FROM {} c LEFT JOIN (SELECT {}, count(*) AS n FROM {} GROUP BY {}) p ON {}",
            quoted(&table),
            comma_separated(each(&|at, _, key| format!("{key} AS k{at}"))),
            quoted(&parent),
            comma_separated(1..=columns.len()),
            each(&|at, own, _| format!("c.{own} = p.k{at}")).join(" AND "),
        );
        let counts = self.rows_of(tables, &sql).await?.values(0);
        let [with_null, alone, repeated] =
            [0, 1, 2].map(|at| counts[at].as_exact().map_or(0, |(count, _)| count as u64));
        Ok(StoredJoin { table, parent, columns, with_null, unmatched: alone - with_null, repeated })
    }
}

/// Whether the pair runs against a declared foreign key into a larger table, where it can hardly hold.
fn is_child_of_a_key(pair: &JoinPair, tables: &Tables) -> bool {
    let (Some(table), Some(parent)) = (tables.get(&pair.table), tables.get(&pair.parent)) else {
        return false;
    };
    parent.def.rows > table.def.rows && parent.def.foreign_keys.iter().any(|key| key.table == table.def.id)
}
