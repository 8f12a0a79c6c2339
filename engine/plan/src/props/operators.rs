//! The properties of each operator but the joins, from those of its inputs.

use std::collections::HashSet;

use super::{HasProps, Props};
use crate::{
    Aggregate, Column, ColumnSet, Exchange, FirstPhase, GroupingSets, Limit, Positional, Recursive, Scan,
    Series, SetKind, SetOperation, Union, Unnest, Values, Window,
};

pub(super) fn of_scan(scan: &Scan) -> Props {
    let mut props = Props::default();
    for read in &scan.columns {
        props.add_column(read.column.clone(), scan.table.columns[read.index].not_null);
    }
    let column_at =
        |index: &usize| scan.columns.iter().find(|read| read.index == *index).map(|read| &read.column);
    props.nullable_keys =
        scan.table.keys.iter().filter_map(|key| key.iter().map(column_at).collect()).collect();
    props.filtered(&scan.filter)
}

pub(super) fn of_values(values: &Values) -> Props {
    let rows = values.rows.len() as u64;
    let mut props = Props { min_rows: rows, max_rows: Some(rows), ..Props::default() };
    for (index, column) in values.columns.iter().enumerate() {
        let not_null = values.rows.iter().all(|row| row[index].is_never_null(&ColumnSet::new()));
        props.add_column(column.clone(), not_null);
    }
    props
}

pub(super) fn of_aggregate<C: HasProps>(aggregate: &Aggregate<C>) -> Props {
    let input = aggregate.input.props();
    let mut props = input.projected(&aggregate.keys);
    let grouped = !aggregate.keys.is_empty();
    if grouped {
        props.min_rows = props.min_rows.min(1);
        props.keys.push(props.column_set.clone());
    } else {
        (props.min_rows, props.max_rows) = (1, Some(1));
    }
    for (column, call) in &aggregate.calls {
        let not_null =
            if grouped { call.is_never_null(&input.not_null) } else { !call.of_nothing().is_null() };
        props.add_column(column.clone(), not_null);
    }
    props
}

pub(super) fn of_grouping_sets<C: HasProps>(grouping: &GroupingSets<C>) -> Props {
    let input = grouping.input.props();
    let totals = grouping.sets.iter().filter(|set| set.is_empty()).count();
    let mut props = Props { min_rows: totals as u64, ..Props::default() };
    for key in &grouping.keys {
        let is_never_padded = grouping.sets.iter().all(|set| set.contains(&key.column));
        props.add_column(key.column.clone(), is_never_padded && key.expr.is_never_null(&input.not_null));
    }
    for (column, call) in &grouping.calls {
        let not_null =
            if totals == 0 { call.is_never_null(&input.not_null) } else { !call.of_nothing().is_null() };
        props.add_column(column.clone(), not_null);
    }
    grouping.masks.iter().for_each(|mask| props.add_column(mask.column.clone(), true));
    props.keys.extend(grouping_key(grouping));
    props
}

/// The keys and masks tell all rows apart, if they show which set each row is of.
fn grouping_key<C: HasProps>(grouping: &GroupingSets<C>) -> Option<ColumnSet> {
    let not_null = &grouping.input.props().not_null;
    let never_null =
        grouping.keys.iter().filter(|key| key.expr.is_never_null(not_null)).map(|key| &key.column);
    let shows_padding: ColumnSet =
        never_null.chain(grouping.masks.iter().flat_map(|mask| &mask.keys)).collect();
    let mut seen = HashSet::new();
    let differ =
        grouping.sets.iter().all(|set| seen.insert(shows_padding.intersection(&set.iter().collect())));
    let keys = grouping.keys.iter().map(|key| &key.column);
    differ.then(|| keys.chain(grouping.masks.iter().map(|mask| &mask.column)).collect())
}

pub(super) fn of_window<C: HasProps>(window: &Window<C>) -> Props {
    let mut props = window.input.props().clone();
    for (column, call) in &window.calls {
        props.add_column(column.clone(), call.is_never_null());
        if call.as_positional() == Some(Positional::RowNumber) {
            props.keys.push(window.partition.iter().chain([column]).collect());
        }
    }
    props
}

pub(super) fn of_series<C: HasProps>(series: &Series<C>) -> Props {
    let mut props = repeated(series.input.props(), Some(&series.column));
    props.add_column(series.column.clone(), true);
    props
}

pub(super) fn of_unnest<C: HasProps>(unnest: &Unnest<C>) -> Props {
    let input = unnest.input.props();
    let mut props = repeated(input, unnest.position.as_ref());
    unnest.lists.iter().for_each(|list| props.add_column(list.column.clone(), false));
    unnest.position.iter().for_each(|position| props.add_column(position.clone(), !unnest.pads));
    Props { min_rows: if unnest.pads { input.min_rows } else { 0 }, ..props }
}

/// Of each row any number of times. Only a `counter` that tells the copies apart leaves any key.
fn repeated(input: &Props, counter: Option<&Column>) -> Props {
    let mut props = Props { min_rows: 0, max_rows: None, ..input.clone() };
    let Some(counter) = counter else {
        return Props { keys: Vec::new(), nullable_keys: Vec::new(), ..props };
    };
    if input.has_at_most_one_row() {
        props.keys = vec![ColumnSet::new()];
    }
    props.keys.iter_mut().chain(&mut props.nullable_keys).for_each(|key| key.insert(counter));
    props
}

pub(super) fn of_set_operation<C: HasProps>(set: &SetOperation<C>) -> Props {
    let (left, right) = (set.left.input.props(), set.right.input.props());
    let mut props = Props { max_rows: left.max_rows, ..Props::default() };
    for (index, column) in set.columns.iter().enumerate() {
        let not_null = left.not_null.contains(&set.left.columns[index])
            || (set.kind == SetKind::Intersect && right.not_null.contains(&set.right.columns[index]));
        props.add_column(column.clone(), not_null);
    }
    // Its rows are some of the left input's.
    let own = |read: &Column| Some(&set.columns[set.left.columns.iter().position(|column| column == read)?]);
    props.keys = left.keys.iter().filter_map(|key| left.columns_in(key).map(own).collect()).collect();
    if !set.all {
        props.keys.push(props.column_set.clone());
    }
    props
}

pub(super) fn of_recursive<C: HasProps>(recursive: &Recursive<C>) -> Props {
    let mut props = Props::with_columns(recursive.columns.iter().cloned());
    if !recursive.all {
        props.keys.push(props.column_set.clone());
    }
    props
}

pub(super) fn of_union<C: HasProps>(union: &Union<C>) -> Props {
    let inputs = || union.inputs.iter().map(|branch| branch.input.props());
    let mut props = Props {
        min_rows: inputs().fold(0, |rows, input| rows.saturating_add(input.min_rows)),
        max_rows: inputs().try_fold(0_u64, |rows, input| rows.checked_add(input.max_rows?)),
        ..Props::default()
    };
    for (index, column) in union.columns.iter().enumerate() {
        let not_null =
            union.inputs.iter().all(|branch| branch.input.props().not_null.contains(&branch.columns[index]));
        props.add_column(column.clone(), not_null);
    }
    if !union.all {
        props.min_rows = props.min_rows.min(1);
        props.keys.push(props.column_set.clone());
    }
    props
}

pub(super) fn of_limit<C: HasProps>(limit: &Limit<C>) -> Props {
    let mut props = limit.input.props().clone();
    let kept = |rows: u64| rows.saturating_sub(limit.offset).min(limit.fetch.unwrap_or(u64::MAX));
    (props.min_rows, props.max_rows) = (kept(props.min_rows), props.max_rows.map(kept).or(limit.fetch));
    props
}

/// What a first phase makes true holds for each sender's rows, and not for all together.
pub(super) fn of_exchange<C: HasProps>(exchange: &Exchange<C>) -> Props {
    let mut props = exchange.input.props().clone();
    if exchange.first_phase == Some(FirstPhase::Aggregate) {
        // That of all its keys, which comes last.
        props.keys.pop();
        props.keys.retain(|key| !key.is_empty());
    }
    Props { max_rows: props.max_rows.filter(|_| exchange.first_phase.is_none()), ..props }
}
