//! The values of a file that are its rows.

use planlab_plan::{Error, Result, json};

use super::Part;
use super::walker::Walker;

/// Beside the path, objects are entered up to this depth, so that none of them is held whole.
const MOST_DEPTH_SKIPPED: usize = 4;
pub(super) const TOP: &str = "$";
/// Ends a path whose rows are the members of an object.
pub(super) const EACH_MEMBER: &str = ".*";

/// Where the rows are.
pub(super) struct Place {
    /// Leads to a row, or to an array of rows.
    pub path: String,
    /// Whether an array at the top is one row.
    pub arrays_are_rows: bool,
}

pub(super) struct Records<'a> {
    pub walker: Walker,
    place: &'a Place,
    is_found: bool,
    /// The row that was last made of a member.
    member: String,
}

impl<'a> Records<'a> {
    pub fn open(part: &Part<'_>, place: &'a Place) -> Result<Records<'a>> {
        Ok(Records { walker: Walker::open(part)?, place, is_found: place.path == TOP, member: String::new() })
    }

    pub async fn next(&mut self) -> Result<Option<&str>> {
        let target = self.place.path.as_str();
        let keyed = target.strip_suffix(EACH_MEMBER);
        while let Some(first) = self.walker.next().await? {
            let (path, (parent, step)) = (self.walker.path(), self.walker.split_path());
            self.is_found |= path == keyed.unwrap_or(target);
            if let Some(key) = step.strip_prefix('.').filter(|_| keyed == Some(parent)) {
                self.member.replace_range(.., "{\"key\":");
                json::write_string(&mut self.member, key);
                add_members(&mut self.member, self.walker.take().await?);
                return Ok(Some(&self.member));
            }
            let is_row = match path == target {
                true if target == TOP => first != b'[' || self.place.arrays_are_rows,
                true => first != b'[' && first != b'n',
                false => parent == target && self.walker.is_in_array(),
            };
            if is_row {
                return self.walker.take().await.map(Some);
            }
            let leads_on =
                target.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
            let may_be_large = !self.walker.is_in_array() && self.walker.depth() < MOST_DEPTH_SKIPPED;
            if matches!(first, b'[' | b'{') && (leads_on || may_be_large) {
                self.walker.enter();
            } else {
                self.walker.take().await?;
            }
        }
        if self.is_found {
            Ok(None)
        } else {
            Err(Error::data(format!("it has nothing at the path {target}")))
        }
    }
}

/// Ends an object with the members of `value`, or with `value` itself if it has none.
fn add_members(object: &mut String, value: &str) {
    match value.strip_prefix('{').map(str::trim_ascii_start) {
        Some("}") => object.push('}'),
        Some(members) => object.extend([",", members]),
        None => object.extend([",\"value\":", value, "}"]),
    }
}
