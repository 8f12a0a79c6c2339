//! A look at a file's first value, to find where its rows are.

use planlab_plan::{Result, json};

use super::Part;
use super::fields::{MANY_KEYS, MOST_COLUMNS};
use super::walker::Walker;

/// Arrays of records are looked for this many objects deep, and this many are noted.
const MOST_DEPTH: usize = 4;
const MOST_ARRAYS: usize = 20;
/// For a preview, a first value is taken to be the only one after this many of its parts.
const PREVIEW_PARTS: u64 = 50_000;

#[derive(Default)]
pub(super) struct Survey {
    /// Whether the file is a single object.
    pub is_one_object: bool,
    /// Whether it is a series of arrays of plain values, each of which is a row.
    pub arrays_are_rows: bool,
    /// The path and the length of each array of records in that object.
    pub arrays: Vec<(String, u64)>,
    /// The strings of its member `columns`.
    pub column_names: Vec<String>,
    /// How many members it has at any depth, and how deep the deepest is.
    all_members: usize,
    depth: usize,
    members: usize,
    object_members: usize,
    /// How many of its members have numbers for names, and whether any of their own members have.
    numbered_members: usize,
    has_inner_numbers: bool,
}

impl Survey {
    pub async fn of(part: &Part<'_>) -> Result<Survey> {
        let (mut survey, mut walker) = (Survey::default(), Walker::open(part)?);
        let Some(opener @ (b'[' | b'{')) = walker.next().await? else { return Ok(survey) };
        walker.enter();
        let mut parts = 0;
        while let Some(first) = walker.next().await? {
            if walker.depth() == 0 {
                return Ok(Survey { arrays_are_rows: opener == b'[' && parts > 0, ..Survey::default() });
            }
            if opener == b'[' && parts == 0 && first == b'{' {
                return Ok(survey);
            }
            parts += 1;
            if parts > PREVIEW_PARTS && part.request.most_rows.is_some() {
                break;
            }
            match walker.is_in_array() {
                true => survey.note_item(&mut walker, first).await?,
                false => survey.note_member(&mut walker, first).await?,
            }
        }
        Ok(Survey { is_one_object: opener == b'{', ..survey })
    }

    /// Whether the object's names are data, such as ids, and each member is a row.
    pub fn is_keyed(&self) -> bool {
        let are_numbered =
            self.members > 0 && self.numbered_members == self.members && !self.has_inner_numbers;
        self.members > MOST_COLUMNS
            || (self.object_members == self.members && (self.members > MANY_KEYS || are_numbered))
    }

    /// Whether the object is more than a chain of single members around one value.
    pub fn has_other_members(&self) -> bool {
        self.all_members > self.depth
    }

    async fn note_member(&mut self, walker: &mut Walker, first: u8) -> Result<()> {
        self.all_members += 1;
        self.depth = self.depth.max(walker.depth());
        let is_numbered = walker.split_path().1[1..].parse::<u64>().is_ok();
        self.has_inner_numbers |= is_numbered && walker.depth() == 2;
        if walker.depth() == 1 {
            self.numbered_members += usize::from(is_numbered);
            self.members += 1;
            self.object_members += usize::from(first == b'{');
        }
        if first == b'[' || (first == b'{' && walker.depth() < MOST_DEPTH) {
            walker.enter();
            return Ok(());
        }
        walker.take().await.map(drop)
    }

    async fn note_item(&mut self, walker: &mut Walker, first: u8) -> Result<()> {
        let (array, _) = walker.split_path();
        let is_record = array != "$" && (first == b'{' || (first == b'[' && walker.depth() == 2));
        let is_name = array == "$.columns" && first == b'"' && self.column_names.len() < MOST_COLUMNS;
        if is_record {
            match self.arrays.iter().position(|(path, _)| path == array) {
                Some(known) => self.arrays[known].1 += 1,
                None if self.arrays.len() < MOST_ARRAYS => self.arrays.push((array.to_owned(), 1)),
                None => {}
            }
        }
        let text = walker.take().await?;
        self.column_names.extend(is_name.then(|| json::unquoted(text).into_owned()));
        Ok(())
    }
}
