//! CSV and TSV files, as people and programs really write them.
//!
//! The layout is detected from the start of the first file. Values go straight into typed buffers, with the
//! types that the rows so far suggest. If a later value proves one wrong, the files are read a second time for
//! that column.

mod column;
mod dialect;
mod footer;
mod header;
mod layout;
mod part;
mod records;
mod sample;
mod scanner;
mod settings;
mod sieve;
mod slots;
mod table;

use planlab_plan::{Error, Result, counted, same_name};
use planlab_protocol::{AUTO, Choice, Remark};
use planlab_storage::{DataFile, ReadRequest};

use crate::choices::Setting;
use crate::open::{empty, in_file};
use crate::task::Outlet;
use crate::text::ENCODING;
use crate::typing::{Conventions, DATE_ORDER, DECIMAL, DecimalMark, Verdict, shown};
use part::{Part, Text};
use settings::{FOOTER, Given, HEADER_TYPES, Layout};
use table::Table;

/// How much of the work is done after the first reading, and after the second.
const FIRST_READING: f64 = 0.75;
const SECOND_READING: f64 = 0.9;

pub(crate) async fn read(mut request: ReadRequest, outlet: Outlet) -> Result<()> {
    request.options.retain(|_, value| value != AUTO);
    outlet.report(|report| report.choices = settings::first_choices(&request.options));
    let (mut import, first) = Import::start(&request, &outlet)?;
    outlet.stage(FIRST_READING);
    import.read_files(Some(first)).await?;
    if import.settle_types()? {
        outlet.stage(SECOND_READING);
        import.read_files(None).await?;
    }
    outlet.stage(1.0);
    let Import { mut table, header, layout, .. } = import;
    table.drop_margins(&header, layout.has_header, &request.options);
    outlet.columns(&table.columns.iter().map(|column| (column.name.clone(), column.ty())).collect()).await;
    let pieces = std::mem::take(&mut table.pieces);
    for (done, &(file, rows)) in pieces.iter().enumerate() {
        outlet.rows(file, table.take_piece(rows)?).await?;
        outlet.pause((done + 1) as f64 / pieces.len() as f64).await;
    }
    Ok(())
}

struct Import<'a> {
    request: &'a ReadRequest,
    outlet: &'a Outlet,
    given: Given,
    layout: Layout,
    /// The position of the file that the layout and the header are from: the first that is not empty.
    first_file: usize,
    header: Vec<String>,
    table: Table,
}

impl<'a> Import<'a> {
    fn start(request: &'a ReadRequest, outlet: &'a Outlet) -> Result<(Import<'a>, Part)> {
        let (given, mut conventions) =
            (Given::read(&request.options)?, Conventions::given(&request.options)?);
        let mut opened = request.files.iter().enumerate().map(|(position, file)| {
            let text = open_unless_empty(file, request).map_err(|error| in_part(request, file, error))?;
            Ok::<_, Error>(text.map(|text| (position, text)))
        });
        let (first_file, text) = opened.find_map(Result::transpose).ok_or_else(empty)??;
        outlet.choose(ENCODING.choice(text.stream.encoding()));
        let mut remarks = Vec::new();
        let layout = layout::detect(text.head(), &given, &mut remarks)?;
        layout.choices().into_iter().for_each(|choice| outlet.choose(choice));
        remarks.into_iter().for_each(|remark| outlet.remark(remark));
        let part = Part::new(text, layout, &given)?;
        let has_types = given.has_header_types.unwrap_or_else(|| header::declares_types(&part.names));
        if has_types {
            outlet.choose(HEADER_TYPES.choice(true));
        }
        // Where the comma is the decimal mark, spreadsheets separate with semicolons.
        conventions.likely_decimal = (layout.dialect.separator == b',').then_some(DecimalMark::Point);
        let table = Table::new(&part.names, has_types, conventions, &request.options, request.most_bytes)?;
        Ok((Import { request, outlet, given, layout, first_file, header: part.names.clone(), table }, part))
    }

    async fn read_files(&mut self, mut first: Option<Part>) -> Result<()> {
        let request = self.request;
        (self.table.rows, self.table.pieces) = (0, Vec::new());
        for (position, file) in request.files.iter().enumerate().skip(self.first_file) {
            if !self.has_enough_rows() {
                self.read_file(position, first.take())
                    .await
                    .map_err(|error| in_part(request, file, error))?;
            }
        }
        Ok(())
    }

    async fn read_file(&mut self, position: usize, opened: Option<Part>) -> Result<()> {
        let Some(mut part) = opened.map_or_else(|| self.open(position), |part| Ok(Some(part)))? else {
            return Ok(());
        };
        while !self.has_enough_rows() {
            let done = (position as f64 + part.text.stream.fraction()) / self.request.files.len() as f64;
            let Some(mut batch) = part.next_batch()? else { break };
            loop {
                batch = self.table.push(position, batch)?;
                self.outlet.pause(done).await;
                if batch.rows.is_empty() {
                    break;
                }
            }
        }
        self.describe(position, &part);
        self.table.end_piece(position)
    }

    fn has_enough_rows(&self) -> bool {
        self.request.most_rows.is_some_and(|most| self.table.rows >= most.max(1))
    }

    /// None if the file is empty.
    fn open(&self, position: usize) -> Result<Option<Part>> {
        let Some(text) = open_unless_empty(&self.request.files[position], self.request)? else {
            return Ok(None);
        };
        let part = Part::new(text, self.layout, &self.given)?;
        let (own, first) = (&part.names, &self.request.files[self.first_file].path);
        let cause = match own.iter().zip(&self.header).position(|(own, wanted)| !same_name(own, wanted)) {
            Some(at) => format!(
                "its column {} is {}, but in {first} it is {}",
                at + 1,
                shown(&own[at]),
                shown(&self.header[at])
            ),
            None if own.len() == self.header.len() => return Ok(Some(part)),
            None => format!("it has {}, but {first} has {}", counted(own.len(), "column"), self.header.len()),
        };
        Err(Error::data(format!("{cause}; the parts of a table need the same header")))
    }

    /// Adds what was found in one file to the report.
    fn describe(&self, position: usize, part: &Part) {
        let agree = |setting: &Setting, value: String| {
            let is_other = |old: &Choice| old.option == setting.option && old.value != value;
            let mut differs = false;
            self.outlet
                .report(|report| differs = position > self.first_file && report.choices.iter().any(is_other));
            self.outlet.choose(setting.choice(if differs { AUTO } else { &value }));
        };
        agree(&ENCODING, part.text.stream.encoding().to_owned());
        agree(&FOOTER, part.sieve.footer.map_or(AUTO.to_owned(), |rows| rows.to_string()));
        for remark in part.remarks() {
            self.outlet.remark(match &self.request.files[..] {
                [_] => remark,
                files => Remark { text: format!("{}: {}", files[position].path, remark.text), ..remark },
            });
        }
    }

    /// Gives each column its final type, and says whether the files must be read again.
    fn settle_types(&mut self) -> Result<bool> {
        let columns = self.table.columns.iter().map(|column| (column.name.as_str(), &column.evidence));
        let verdict = Verdict::of(&self.table.conventions, &columns.collect::<Vec<_>>(), "line")?;
        self.outlet.choose(DECIMAL.choice(verdict.decimal));
        self.outlet.choose(DATE_ORDER.choice(verdict.date_order));
        self.outlet.report(|report| report.remarks.extend(verdict.remarks));
        let mut needs_rereading = false;
        for (column, parser) in self.table.columns.iter_mut().zip(verdict.parsers) {
            needs_rereading |= column.settle(parser);
        }
        Ok(needs_rereading)
    }
}

fn open_unless_empty(file: &DataFile, request: &ReadRequest) -> Result<Option<Text>> {
    let text = Text::open(file, request)?;
    let is_empty = text.head().is_all && text.head().text.trim_ascii_start().is_empty();
    Ok((!is_empty).then_some(text))
}

fn in_part(request: &ReadRequest, file: &DataFile, error: Error) -> Error {
    if request.files.len() > 1 { in_file(&file.path, error) } else { error }
}
