//! Bringing an index up to date with its table. Only the row groups that no kept run answers for are sorted,
//! together with the runs of a like size. So an index has few runs, and a row is sorted only a few times.

use planlab_plan::{Result, Type};
use planlab_storage::{IndexPart, Table};

use super::fetch::fetch_ascending;
use crate::batch::BATCH_ROWS;
use crate::collect::{Collector, MOST_HELD_ROWS, too_many_rows};
use crate::meter::Account;
use crate::sort::Order;

/// Generously, what a row takes while it is sorted. Under a small memory limit an index is built in several runs.
const BUILDING_BYTES_PER_ROW: u64 = 192;

/// Its memory stays counted until the query ends.
pub(super) async fn open(table: &Table, columns: &[usize], account: Account<'_>) -> Result<Vec<IndexPart>> {
    if table.rows() > MOST_HELD_ROWS as u64 {
        return Err(too_many_rows(account));
    }
    let size = |group: usize| table.row_groups()[group].rows();
    let live = |part: &IndexPart| part.groups().map(size).sum::<u64>();
    let most_rows = account.room() / BUILDING_BYTES_PER_ROW;

    let mut parts = table.index_parts(columns);
    parts.retain(|part| 2 * live(part) > part.entries().len() as u64);
    let mut unsorted = table.rows() - parts.iter().map(live).sum::<u64>();
    while let Some(newest) =
        parts.pop_if(|part| live(part) <= 2 * unsorted && live(part) + unsorted <= most_rows)
    {
        unsorted += live(&newest);
    }
    let mut is_sorted = vec![false; table.row_groups().len()];
    parts.iter().flat_map(IndexPart::groups).for_each(|group| is_sorted[group] = true);
    let missing: Vec<usize> =
        (0..is_sorted.len()).filter(|&group| !is_sorted[group] && size(group) > 0).collect();

    let (mut reservation, mut rest) = (account.reservation(), missing.as_slice());
    loop {
        reservation.resize(parts.iter().map(IndexPart::memory).sum())?;
        if rest.is_empty() {
            break;
        }
        let mut rows = 0;
        let fitting = rest.iter().take_while(|&&group| {
            rows += size(group);
            rows <= most_rows
        });
        let (groups, later) = rest.split_at(fitting.count().max(1));
        parts.push(sort_groups(table, columns, groups, account).await?);
        rest = later;
    }
    table.keep_index(columns, &parts);
    reservation.detach();
    Ok(parts)
}

async fn sort_groups(
    table: &Table,
    columns: &[usize],
    groups: &[usize],
    account: Account<'_>,
) -> Result<IndexPart> {
    let types: Vec<Type> = columns.iter().map(|&at| table.columns()[at].ty).collect();
    let starts: Vec<u32> = table.group_starts().collect();
    let (mut rows, mut reservation) = (Vec::new(), account.reservation());
    for &group in groups {
        let size = table.row_groups()[group].rows();
        reservation.resize(8 * (rows.len() as u64 + size))?;
        rows.extend(starts[group]..starts[group] + size as u32);
        account.pause_after(size as usize).await;
    }
    let unsorted = fetch_ascending(table, columns, &rows, account).await?;
    rows = Order::ascending(&types).sort(&unsorted.rows, account).await?;
    let mut keys = Collector::new(types, account);
    for picks in rows.chunks(BATCH_ROWS) {
        keys.append(&unsorted.rows.take(picks.to_vec()))?;
        account.pause_after(4 * picks.len()).await;
    }
    Ok(table.index_part(columns, groups, keys.finish()?.rows.vectors(), rows))
}
