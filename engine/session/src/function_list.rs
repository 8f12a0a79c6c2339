//! The table `sys.functions`.

use planlab_plan::reference;
use planlab_storage::Table;

use crate::text_table::text_table;

/// One row for each name of each entry of the reference.
pub(crate) fn table() -> Table {
    let rows = reference().into_iter().flat_map(|entry| {
        entry.names.split(' ').map(move |name| {
            [&name.to_lowercase(), entry.family.title(), entry.usage, entry.summary, entry.example]
                .map(str::to_owned)
        })
    });
    text_table(["name", "family", "usage", "description", "example"], rows)
}
