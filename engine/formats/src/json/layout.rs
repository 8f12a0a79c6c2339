//! Deciding, from the options and the first file, which values are the rows.

use std::sync::Arc;

use planlab_plan::{Error, Result, counted, json};
use planlab_protocol::{AUTO, Remark};
use planlab_storage::ReadRequest;

use super::records::{EACH_MEMBER, Place, Records, TOP};
use super::survey::Survey;
use super::walker::Walker;
use super::{Part, columnar};
use crate::choices::{Setting, offer, remark};
use crate::columns::HEADER;
use crate::sniff::extension;
use crate::task::Outlet;
use crate::text::ENCODING;

pub(super) const PATH: Setting =
    Setting { option: "path", label: "Rows are at", offers: &[(TOP, "The top level")], takes_others: true };
pub(super) const LAYOUT: Setting = Setting {
    option: "layout",
    label: "The object is",
    offers: &[("rows", "One row"), ("columns", "A set of columns")],
    takes_others: false,
};

/// Usual names of an array that is all a file is about. `items` is as often a part of one record.
const WRAPPERS: [&str; 10] =
    ["data", "results", "result", "rows", "records", "entries", "features", "hits", "value", "values"];

pub(super) struct Layout {
    pub place: Place,
    /// Whether each file's first row is an array of names.
    pub has_header: bool,
    /// The names of the items of a row that is an array.
    pub item_names: Vec<String>,
}

impl Layout {
    /// A file that holds columns is replaced, in the request, by one that holds rows.
    pub async fn find(request: &mut ReadRequest, outlet: &Outlet) -> Result<Layout> {
        let position = request.files.iter().position(|file| file.bytes.size() > 0).unwrap_or(0);
        let part = Part { request, position, outlet };
        let (layout, lines) = Layout::of(&part).await.map_err(|error| part.blame(error))?;
        if let Some(lines) = lines {
            request.files[position].bytes = Arc::new(lines);
            request.options.insert(ENCODING.option.to_owned(), "utf-8".to_owned());
        }
        Ok(layout)
    }

    async fn of(part: &Part<'_>) -> Result<(Layout, Option<Vec<u8>>)> {
        part.outlet.choose(ENCODING.choice(ENCODING.given(&part.request.options)?.unwrap_or(AUTO)));
        let given = PATH.given(&part.request.options)?.map(full_path);
        part.outlet.choose(PATH.choice(given.as_deref().unwrap_or(TOP)));
        let survey = Survey::of(part).await?;
        let path = given.unwrap_or_else(|| detect_path(&survey, part));
        let mut choice = PATH.choice(&path);
        if survey.is_one_object {
            let arrays = survey.arrays.iter().map(|(path, _)| offer(path, &path[TOP.len() + 1..]));
            choice.offers.extend(arrays.chain([offer(&format!("{TOP}{EACH_MEMBER}"), "Each member")]));
        }
        part.outlet.choose(choice);

        let may_be_columns = survey.is_one_object && path == TOP && part.request.files.len() == 1;
        let lines = columns_as_lines(part, may_be_columns).await?;
        let place = Place { path, arrays_are_rows: survey.arrays_are_rows };
        let mut layout = Layout { place, has_header: false, item_names: survey.column_names };
        layout.find_header(part).await?;
        Ok((layout, lines))
    }

    /// Among rows that are arrays, one of words is a header if the next has a number or the like.
    async fn find_header(&mut self, part: &Part<'_>) -> Result<()> {
        let given = HEADER.flag(&part.request.options)?;
        let mut records = Records::open(part, &self.place)?;
        let Some(first) = records.next().await?.filter(|first| first.starts_with('[')) else { return Ok(()) };
        let is_word =
            |item: &str| item.starts_with('"') && !item[1..].starts_with(|c: char| c.is_ascii_digit());
        let may_be_header = self.item_names.is_empty() && json::items(first).all(is_word);
        let names = json::items(first).map(|name| json::unquoted(name).into_owned()).collect();
        let second = records.next().await?.unwrap_or("");
        let differs = json::items(second).any(|item| item != "null" && !is_word(item));
        self.has_header = given.unwrap_or(may_be_header && differs);
        part.outlet.choose(HEADER.choice(self.has_header));
        if self.has_header {
            self.item_names = names;
        }
        Ok(())
    }
}

/// `data` and `$.data[*]` both stand for `$.data`.
fn full_path(given: &str) -> String {
    match given.strip_suffix("[*]").unwrap_or(given) {
        "" => TOP.to_owned(),
        path if path == TOP || path.starts_with("$.") || path.starts_with("$[") => path.to_owned(),
        path => format!("{TOP}.{path}"),
    }
}

fn is_named_lines(part: &Part<'_>) -> bool {
    matches!(extension(&part.request.files[part.position].path).as_str(), "jsonl" | "ndjson")
}

fn detect_path(survey: &Survey, part: &Part<'_>) -> String {
    if !survey.is_one_object || is_named_lines(part) || part.request.options.contains_key(LAYOUT.option) {
        return TOP.to_owned();
    }
    if survey.is_keyed() {
        part.outlet
            .remark(remark("Each member of the file's object is a row, with its name in the column key."));
        return format!("{TOP}{EACH_MEMBER}");
    }
    // Beside `data`, a description of the columns may be the longer array.
    let longest = survey.arrays.iter().rev().max_by_key(|(path, length)| (path == "$.data", *length));
    let Some((path, _)) = longest else { return TOP.to_owned() };
    let mut text = format!("The rows are those of the array {path}, and the rest of the file is left out.");
    let others = survey.arrays.len() as u64 - 1;
    if others > 0 {
        text += &format!(" Rows could also come from {}.", counted(others, "other array"));
    }
    let name = path.rsplit('.').next().unwrap_or(path).to_lowercase();
    let may_be_record = survey.has_other_members() && !WRAPPERS.contains(&name.as_str());
    if may_be_record {
        text += &format!(" If the file is one record, the path {TOP} keeps all its fields.");
    }
    part.outlet.remark(Remark { text, doubt: (others > 0 || may_be_record).then(|| PATH.option.to_owned()) });
    path.clone()
}

async fn columns_as_lines(part: &Part<'_>, may_be_columns: bool) -> Result<Option<Vec<u8>>> {
    let given = LAYOUT.given(&part.request.options)?.map(|layout| layout == "columns");
    if !may_be_columns {
        let misfit = || Error::data("only the top level of a file with one object can be a set of columns");
        return if given == Some(true) { Err(misfit()) } else { Ok(None) };
    }
    let mut walker = Walker::open(part)?;
    walker.next().await?;
    let object = walker.take().await?;
    let has_columns = given.unwrap_or_else(|| !is_named_lines(part) && columnar::has_columns(object));
    part.outlet.choose(LAYOUT.choice(if has_columns { "columns" } else { "rows" }));
    if !has_columns {
        return Ok(None);
    }
    part.outlet.remark(remark("Each member of the file's object is a column."));
    let lines = columnar::to_lines(object, part.request.most_bytes, part.outlet).await?;
    walker.report_encoding();
    Ok(Some(lines))
}
