//! What is ticked in the form for a new reflection, and the statement that says the same.

use planlab_protocol::ColumnInfo;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// Displayed, or a dimension.
    Shown,
    ByDay,
    Sum,
    Count,
    Min,
    Max,
    Partition,
    Sort,
}

#[derive(Clone, Default, PartialEq)]
pub struct Blueprint {
    pub is_aggregate: bool,
    /// Positions of columns, in the order of ticking, which is that of the sort keys.
    ticks: Vec<(usize, Part)>,
}

const MEASURES: [Part; 4] = [Part::Sum, Part::Count, Part::Min, Part::Max];

impl Part {
    pub fn is_for(self, column: &ColumnInfo) -> bool {
        match self {
            Part::ByDay => column.type_name == "TIMESTAMP",
            Part::Sum => column.is_numeric(),
            _ => true,
        }
    }

    fn needs_showing(self) -> bool {
        self.is_layout() || self == Part::ByDay
    }

    fn is_layout(self) -> bool {
        matches!(self, Part::Partition | Part::Sort)
    }
}

impl Blueprint {
    pub fn of_kind(is_aggregate: bool) -> Blueprint {
        Blueprint { is_aggregate, ticks: Vec::new() }
    }

    /// Those that some column can have.
    pub fn parts(&self, columns: &[ColumnInfo]) -> Vec<Part> {
        let of_groups = [Part::ByDay].into_iter().chain(MEASURES).filter(|_| self.is_aggregate);
        let all = [Part::Shown].into_iter().chain(of_groups).chain([Part::Partition, Part::Sort]);
        all.filter(|part| columns.iter().any(|column| part.is_for(column))).collect()
    }

    pub fn title(&self, part: Part) -> &'static str {
        let shown = if self.is_aggregate { "Dimension" } else { "Display" };
        [shown, "By day", "Sum", "Count", "Min", "Max", "Partition", "Sort"][part as usize]
    }

    pub fn has(&self, column: usize, part: Part) -> bool {
        self.ticks.contains(&(column, part))
    }

    pub fn is_empty(&self) -> bool {
        self.ticks.is_empty()
    }

    /// Only a column that is shown can lay the data out, and in only one way.
    pub fn tick(&mut self, column: usize, part: Part, is_on: bool) {
        let ends = |other: Part| match is_on {
            true => part.is_layout() && other.is_layout(),
            false => part == Part::Shown && other.needs_showing(),
        };
        self.ticks.retain(|(own, other)| *own != column || !(*other == part || ends(*other)));
        if is_on && part.needs_showing() && !self.has(column, Part::Shown) {
            self.ticks.push((column, Part::Shown));
        }
        self.ticks.extend(is_on.then_some((column, part)));
    }

    /// All of the statement from CREATE on.
    pub fn sql(&self, name: &str, columns: &[ColumnInfo], quote: &dyn Fn(&str) -> String) -> String {
        let in_order = |part| {
            let ticked = self.ticks.iter().filter(|(_, own)| *own == part);
            ticked.filter_map(|(at, _)| Some(quote(&columns.get(*at)?.name))).collect()
        };
        let (mut shown, mut measures) = (Vec::new(), Vec::new());
        for (at, column) in columns.iter().enumerate() {
            let unit = if self.has(at, Part::ByDay) { " BY DAY" } else { "" };
            shown.extend(self.has(at, Part::Shown).then(|| quote(&column.name) + unit));
            let kinds = MEASURES.into_iter().filter(|kind| self.has(at, *kind));
            let kinds = kinds.map(|kind| self.title(kind).to_uppercase()).collect();
            measures.extend(listing(&quote(&column.name), kinds));
        }
        let (kind, first) = if self.is_aggregate { ("AGGREGATE", "DIMENSIONS") } else { ("RAW", "DISPLAY") };
        let clauses = [
            listing(first, shown),
            listing("MEASURES", measures),
            listing("PARTITION BY", in_order(Part::Partition)),
            listing("LOCALSORT BY", in_order(Part::Sort)),
        ];
        let clauses: Vec<String> = clauses.into_iter().flatten().collect();
        format!("CREATE {kind} REFLECTION {} USING {}", quote(name), clauses.join(" "))
    }
}

fn listing(opening: &str, items: Vec<String>) -> Option<String> {
    (!items.is_empty()).then(|| format!("{opening} ({})", items.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sql(is_aggregate: bool, ticks: &[(usize, Part, bool)]) -> String {
        let columns =
            [("city", "VARCHAR"), ("at", "TIMESTAMP"), ("price", "DECIMAL(8,2)")].map(|(name, ty)| {
                ColumnInfo {
                    name: name.into(),
                    type_name: ty.into(),
                    not_null: false,
                    in_key: false,
                    default: None,
                }
            });
        let mut blueprint = Blueprint::of_kind(is_aggregate);
        ticks.iter().for_each(|(column, part, is_on)| blueprint.tick(*column, *part, *is_on));
        blueprint.sql("r", &columns, &str::to_owned)
    }

    #[test]
    fn sort_keys_keep_the_order_of_ticking_and_are_displayed() {
        assert_eq!(
            sql(false, &[(2, Part::Sort, true), (1, Part::Sort, true)]),
            "CREATE RAW REFLECTION r USING DISPLAY (at, price) LOCALSORT BY (price, at)"
        );
    }

    #[test]
    fn a_column_partitions_or_sorts_and_only_while_it_is_shown() {
        let ticks = [
            (0, Part::Sort, true),
            (0, Part::Partition, true),
            (2, Part::Sort, true),
            (2, Part::Shown, false),
        ];
        assert_eq!(sql(false, &ticks), "CREATE RAW REFLECTION r USING DISPLAY (city) PARTITION BY (city)");
    }

    #[test]
    fn a_timestamp_by_day_is_a_dimension() {
        assert_eq!(
            sql(true, &[(2, Part::Max, true), (1, Part::ByDay, true), (2, Part::Sum, true)]),
            "CREATE AGGREGATE REFLECTION r USING DIMENSIONS (at BY DAY) MEASURES (price (SUM, MAX))"
        );
    }
}
