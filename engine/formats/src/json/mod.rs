//! JSON and JSON Lines. A file is read twice, for the types and for the rows, and is never held whole.

mod columnar;
mod fields;
mod keys;
mod layout;
mod records;
mod scalars;
mod scan;
mod seen;
mod survey;
mod walker;

use planlab_plan::{Error, Result};
use planlab_storage::ReadRequest;

use crate::choices::refuse_unknown;
use crate::columns::HEADER;
use crate::open::in_file;
use crate::rows::Rows;
use crate::task::Outlet;
use crate::text::ENCODING;
use crate::text_dates::TextDates;
use crate::typing::DATE_ORDER;
use fields::Fields;
use layout::{LAYOUT, Layout, PATH};
use records::Records;

pub(crate) use scan::looks_like_json;

/// One file of a request.
struct Part<'a> {
    request: &'a ReadRequest,
    position: usize,
    outlet: &'a Outlet,
}

pub(crate) async fn read(mut request: ReadRequest, outlet: Outlet) -> Result<()> {
    refuse_unknown(&request.options, &[&ENCODING, &PATH, &LAYOUT, &HEADER, &DATE_ORDER])?;
    outlet.stage(0.1);
    let layout = Layout::find(&mut request, &outlet).await?;
    let parts =
        || (0..request.files.len()).map(|position| Part { request: &request, position, outlet: &outlet });
    let mut fields = Fields::new(layout.item_names.clone(), TextDates::new(&request.options)?);

    outlet.stage(0.5);
    let mut rows_left = request.most_rows.unwrap_or(u64::MAX);
    for part in parts() {
        part.observe(&layout, &mut fields, &mut rows_left).await.map_err(|error| part.blame(error))?;
    }
    let columns = fields.settle(&request, &outlet)?.clone();
    fields.remarks().into_iter().for_each(|remark| outlet.remark(remark));
    outlet.columns(&columns).await;

    outlet.stage(1.0);
    let (mut rows, mut rows_left) = (Rows::new(&columns), request.most_rows.unwrap_or(u64::MAX));
    for part in parts() {
        part.fill(&layout, &mut fields, &mut rows, &mut rows_left)
            .await
            .map_err(|error| part.blame(error))?;
    }
    Ok(())
}

impl Part<'_> {
    fn blame(&self, error: Error) -> Error {
        in_file(&self.request.files[self.position].path, error)
    }

    async fn records<'a>(&self, layout: &'a Layout) -> Result<Records<'a>> {
        let mut records = Records::open(self, &layout.place)?;
        if layout.has_header {
            records.next().await?;
        }
        Ok(records)
    }

    async fn observe(&self, layout: &Layout, fields: &mut Fields, rows_left: &mut u64) -> Result<()> {
        let mut records = self.records(layout).await?;
        while *rows_left > 0
            && let Some(record) = records.next().await?
        {
            fields.observe(record);
            *rows_left -= 1;
        }
        // Parts may differ in their encodings, and an option would force one on them all.
        if self.request.files.len() == 1 && !self.request.options.contains_key(ENCODING.option) {
            records.walker.report_encoding();
        }
        Ok(())
    }

    async fn fill(
        &self,
        layout: &Layout,
        fields: &mut Fields,
        rows: &mut Rows,
        rows_left: &mut u64,
    ) -> Result<()> {
        let mut records = self.records(layout).await?;
        while *rows_left > 0
            && let Some(record) = records.next().await?
        {
            let outcome = fields.fill(record, rows);
            outcome.map_err(|error| Error::data(format!("line {}, {error}", records.walker.line())))?;
            *rows_left -= 1;
            if rows.end_row() {
                rows.flush(self.position, self.outlet).await?;
            }
        }
        rows.flush(self.position, self.outlet).await
    }
}
