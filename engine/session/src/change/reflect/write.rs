//! Writing a reflection's rows as one Parquet file, laid out so that scans can skip most of it.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{Error, Result, Type, comma_separated};
use planlab_protocol::ExportFormat;

use super::Work;
use crate::Rows;
use crate::files::Loader;
use crate::quote::quoted;
use crate::reflections::{Blueprint, Part, written_type};
use crate::tables::Tables;

/// Each is a row group, and the footer lists them all.
const MOST_PARTITIONS: usize = 10_000;
/// Sorted rows are cut into about so many row groups, within the bounds below.
const SORTED_GROUPS: usize = 32;
const SORTED_GROUP_ROWS: Range<usize> = 1024..65_536;

impl Work<'_> {
    /// `sql` gives the blueprint's columns. Also gives the number of its rows.
    pub(super) async fn write(
        &self,
        tables: &Tables,
        sql: &str,
        blueprint: &Blueprint,
        loader: &Loader<'_>,
    ) -> Result<(Rc<Part>, u64)> {
        loader.load_formats().await?;
        let rows = self.rows_of(tables, &in_order(sql, blueprint)).await?;
        let width = blueprint.columns.len();
        let columns = blueprint.columns.iter().map(|(name, ty)| (name.clone(), written_type(*ty))).collect();
        let (mut writer, mut bytes) = (loader.formats.writer(ExportFormat::Parquet, columns)?, Vec::new());
        let most = match blueprint.sort.is_empty() {
            true => usize::MAX,
            false => (rows.count() / SORTED_GROUPS).clamp(SORTED_GROUP_ROWS.start, SORTED_GROUP_ROWS.end),
        };
        for partition in partitions(&rows, width)? {
            for start in partition.clone().step_by(most) {
                for piece in rows.pieces_of(start..partition.end.min(start.saturating_add(most)), width) {
                    bytes.extend(writer.write(&piece)?);
                    self.check_memory(bytes.len() as u64)?;
                    self.pause(piece.rows()).await?;
                }
                bytes.extend(writer.end_group()?);
            }
        }
        bytes.extend(writer.finish()?);
        bytes.shrink_to_fit();
        Ok((Part::new(Arc::new(bytes), None), rows.count() as u64))
    }
}

/// The rows as they are written, each followed by what names its partition.
fn in_order(sql: &str, blueprint: &Blueprint) -> String {
    let item = |(name, ty): &(String, Type)| format!("CAST({} AS {})", quoted(name), written_type(*ty));
    let plain = |own: &(String, Type)| if written_type(own.1) == own.1 { quoted(&own.0) } else { item(own) };
    let items =
        comma_separated(blueprint.columns.iter().map(plain).chain(blueprint.partitions.iter().cloned()));
    let positions = (1..=blueprint.partitions.len()).map(|at| (blueprint.columns.len() + at).to_string());
    let keys = comma_separated(positions.chain(blueprint.sort.iter().map(|column| format!("laid.{column}"))));
    let order = if keys.is_empty() { keys } else { format!(" ORDER BY {keys}") };
    format!("SELECT {items} FROM ({sql}) laid{order}")
}

/// The stretches of rows that agree on the columns from `first` on, by which they are sorted.
fn partitions(rows: &Rows, first: usize) -> Result<Vec<Range<usize>>> {
    let (mut partitions, mut start) = (Vec::new(), 0);
    while start < rows.count() {
        let key = rows.values(start);
        let (mut inside, mut end) = (start, rows.count());
        while inside + 1 < end {
            let middle = inside.midpoint(end);
            match rows.values(middle)[first..].iter().zip(&key[first..]).all(|(a, b)| a.compare(b).is_eq()) {
                true => inside = middle,
                false => end = middle,
            }
        }
        partitions.push(start..end);
        start = end;
        if partitions.len() > MOST_PARTITIONS {
            return Err(Error::limit(format!(
                "it would have more than {MOST_PARTITIONS} partitions; use LOCALSORT BY, or a transform such as month or bucket"
            )));
        }
    }
    Ok(partitions)
}
