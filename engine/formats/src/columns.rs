//! Columns as options and remarks name them.

use planlab_plan::{Result, Type, counted, same_name};
use planlab_protocol::{Remark, TYPE_OPTION_PREFIX};
use planlab_storage::ReadRequest;

use crate::choices::{Setting, YES_OR_NO, given_types, listed, remark};

pub(crate) const HEADER: Setting =
    Setting { option: "header", label: "First row has the names", offers: YES_OR_NO, takes_others: false };

const MOST_NAMED: usize = 5;

/// The type that was given for each column. A preview may end before a column that an option names.
pub(crate) fn requested_types(request: &ReadRequest, columns: &[String]) -> Result<Vec<Option<Type>>> {
    let mut options = request.options.clone();
    if request.most_rows.is_some() {
        let is_there = |name: &str| columns.iter().any(|column| same_name(column, name));
        options.retain(|option, _| option.strip_prefix(TYPE_OPTION_PREFIX).is_some_and(is_there));
    }
    given_types(&options, columns)
}

/// As in "In the columns a and b, times are cut." None if there are no such columns.
pub(crate) fn about_columns<'a>(names: impl Iterator<Item = &'a str>, what: &str) -> Option<Remark> {
    let names: Vec<&str> = names.collect();
    let more =
        names.get(MOST_NAMED..).filter(|rest| !rest.is_empty()).map(|rest| counted(rest.len(), "other"));
    let shown = listed(names.iter().copied().take(MOST_NAMED).chain(more.as_deref()), "and");
    let noun = if names.len() == 1 { "column" } else { "columns" };
    (!names.is_empty()).then(|| remark(format!("In the {noun} {shown}, {what}.")))
}
