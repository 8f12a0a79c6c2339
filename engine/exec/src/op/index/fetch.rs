//! Reading some rows of a table by their numbers. Of a file, only the pages that hold them are decoded.

use planlab_plan::Result;
use planlab_storage::{ColumnReader, RowGroup, Table, Vector, VectorBuilder, Wanted};

use crate::batch::Batch;
use crate::collect::Held;
use crate::meter::Account;
use crate::op::scan::{DECODING_WORK, blame, share};

/// The rows may come in any order, and repeat.
pub(super) async fn fetch<'a>(
    table: &Table,
    columns: &[usize],
    rows: &[u32],
    account: Account<'a>,
) -> Result<Held<'a>> {
    if columns.is_empty() || rows.is_sorted() {
        return fetch_ascending(table, columns, rows, account).await;
    }
    let mut by_row: Vec<(u64, u32)> = rows.iter().map(|&row| row.into()).zip(0..).collect();
    by_row.sort_unstable();
    account.work(16 * rows.len());
    let mut places = vec![0; rows.len()];
    (0..).zip(&by_row).for_each(|(place, (_, asked))| places[*asked as usize] = place);
    let ascending: Vec<u32> = by_row.iter().map(|(row, _)| *row as u32).collect();
    let held = fetch_ascending(table, columns, &ascending, account).await?;
    Ok(Held { rows: held.rows.take(places), ..held })
}

pub(super) async fn fetch_ascending<'a>(
    table: &Table,
    columns: &[usize],
    rows: &[u32],
    account: Account<'a>,
) -> Result<Held<'a>> {
    let mut builders: Vec<VectorBuilder> =
        columns.iter().map(|&at| VectorBuilder::new(table.columns()[at].ty)).collect();
    let (mut reservation, mut bytes, mut rest) = (account.reservation(), 0, rows);
    for ((group, shape), first) in table.row_groups().iter().enumerate().zip(table.group_starts()) {
        if rest.is_empty() || columns.is_empty() {
            break;
        }
        let pieces = split_off_pieces(&mut rest, *shape, first);
        for (builder, &column) in builders.iter_mut().zip(columns).filter(|_| !pieces.is_empty()) {
            let (mut reader, mut wanted) = (table.reader(group, column), Vec::new());
            for (at, piece) in pieces.iter().enumerate() {
                let vector = match reader.ready(piece.number) {
                    Some(vector) => vector,
                    None => {
                        if wanted.is_empty() {
                            wanted.extend(pieces.iter().map(|piece| piece.wanted(*shape)));
                        }
                        decode(&mut reader, &wanted[at..], account).await?
                    }
                };
                let before = builder.memory();
                builder.append(&piece.pick_from(&vector));
                bytes += builder.memory() - before;
                reservation.resize_growing(bytes)?;
                account.pause_after(200 + 4 * piece.rows.len() + builder.memory() - before).await;
            }
        }
    }
    reservation.resize(bytes as u64)?;
    Ok(Held { rows: Batch::new(builders.into_iter().map(VectorBuilder::finish), rows.len()), reservation })
}

/// The rows that are asked of one piece.
struct PieceRows<'a> {
    number: usize,
    /// The table's number for the piece's first row.
    first: u32,
    rows: &'a [u32],
    /// Whether each row is the one after the last.
    is_stretch: bool,
}

impl PieceRows<'_> {
    fn picks(&self) -> impl Iterator<Item = u32> {
        self.rows.iter().map(|row| row - self.first)
    }

    fn pick_from(&self, piece: &Vector) -> Vector {
        match self.is_stretch {
            true => piece.slice((self.rows[0] - self.first) as usize, self.rows.len()),
            false => piece.take(&Vec::from_iter(self.picks())),
        }
    }

    fn wanted(&self, shape: RowGroup) -> Wanted {
        let mut runs = self.picks().map(|row| row as usize..row as usize + 1);
        Wanted::covering(self.number, shape.rows_in(self.number), &mut runs)
    }
}

/// Takes the rows of a row group that begins with row `first` off the front of `rows`.
fn split_off_pieces<'a>(rows: &mut &'a [u32], shape: RowGroup, first: u32) -> Vec<PieceRows<'a>> {
    let mut pieces = Vec::new();
    for number in 0..shape.pieces() {
        let span = shape.span(number);
        let (own, later) = rows.split_at(rows.partition_point(|&row| row < first + span.end as u32));
        if let [start, ..] = own {
            let is_stretch = own.iter().zip(*start..).fold(0, |apart, (row, next)| apart | (row ^ next)) == 0;
            pieces.push(PieceRows { number, first: first + span.start as u32, rows: own, is_stretch });
        }
        *rows = later;
    }
    pieces
}

async fn decode(reader: &mut ColumnReader<'_>, wanted: &[Wanted], account: Account<'_>) -> Result<Vector> {
    let (share, mut buffers) = (share(account, 1, true), account.reservation());
    loop {
        let decoded = reader.decode(wanted, share).map_err(|error| blame(error, account))?;
        buffers.resize_buffers(reader.memory())?;
        account.pause_after(DECODING_WORK).await;
        if let Some(vector) = decoded {
            return Ok(vector);
        }
    }
}
