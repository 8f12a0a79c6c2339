//! Changing statistics from a dialog. Each change is a statement, as the user could have typed it.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{NodeRows, ShownStatistic};

use super::App;

impl App {
    pub fn has_edited_statistics(self, name: &str) -> bool {
        let workspace = self.engine.workspace.read();
        workspace.tables.iter().any(|table| table.name == name && !table.statistics.edits.is_empty())
    }

    /// Whether the query reads a table that has statistics and no rows, so that a run says nothing of its estimates.
    pub fn reads_made_up_table(self) -> bool {
        let workspace = self.engine.workspace.read();
        let is_made_up =
            |name: &String| workspace.tables.iter().any(|table| table.name == *name && table.is_made_up());
        self.shown.get().is_some_and(|shown| {
            shown.step.plan.walk().any(|(node, _)| node.table.as_ref().is_some_and(is_made_up))
        })
    }

    /// The rows that each operator of a step really gave, if they can be held against the estimates.
    pub fn real_rows(self, step: u32) -> Option<Arc<[NodeRows]>> {
        let counted = || self.workload.effort(step).map(|effort| effort.nodes.as_slice().into());
        self.ran(step).map(|ran| ran.nodes).or_else(counted).filter(|_| !self.reads_made_up_table())
    }

    pub fn sql_name(self, name: &str) -> String {
        self.host.read_value().sql_name(name)
    }

    /// Sets a figure of the table or of a column to what was typed, or resets it if that is nothing.
    pub fn edit_statement(
        self,
        table: &str,
        column: Option<&str>,
        figure: &ShownStatistic,
        typed: &str,
    ) -> String {
        let owner = column.map(|column| format!("{}.", self.sql_name(column))).unwrap_or_default();
        let (start, name) = (format!("ALTER TABLE {}", self.sql_name(table)), &figure.name);
        match typed.trim() {
            "" => format!("{start} RESET STATISTICS ({owner}{name})"),
            list if figure.is_list => format!("{start} SET STATISTICS ({owner}{name} = ({list}))"),
            count if matches!(name.as_str(), "rows" | "distinct" | "nulls") => {
                format!("{start} SET STATISTICS ({owner}{name} = {})", constant(&ungrouped(count)))
            }
            value => format!("{start} SET STATISTICS ({owner}{name} = {})", constant(value)),
        }
    }
}

/// What was typed into a field, as one constant of SQL.
pub fn constant(typed: &str) -> String {
    let digits = typed.strip_prefix('-').unwrap_or(typed);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { typed.to_owned() } else { format!("'{}'", typed.replace('\'', "''")) }
}

/// "1,000,000" without its commas. Any other comma stays and is refused, since "2,5%" must not pass for 25%.
fn ungrouped(count: &str) -> String {
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = !count.starts_with('0') && count.split(',').skip(1).all(is_group);
    if is_grouped { count.replace(',', "") } else { count.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commas_between_thousands_are_dropped() {
        let typed = ["1,000,000", "777", "2,5%", "1,5", "0,250"];
        assert_eq!(typed.map(ungrouped), ["1000000", "777", "2,5%", "1,5", "0,250"]);
    }
}
