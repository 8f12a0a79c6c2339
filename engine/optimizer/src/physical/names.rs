//! Drill finds a column by its name while a query runs, so these passes keep all names apart, and then restore them.

use planlab_plan::{
    Column, Expr, Ids, Method, NamedExpr, Op, Origin, OutputColumn, Plan, Project, Renaming, SortKey,
    comma_separated, same_name,
};

use super::{Firing, is_top_project, replace};
use crate::rule::{Family, NO_MATCH, Rule};
use crate::search::SearchOptions;

pub(super) const ADD_TOP_PROJECT: Rule = Rule {
    name: "add_top_project",
    title: "Add the top project",
    family: Family::Physical,
    summary: "Under the drill profile, puts a projection at the top that gives the result its names, whatever later passes rename.",
    conditions: &["the profile is drill"],
    gain: "The result has the query's names, in the query's order.",
    example: "SET planner.profile = 'drill';\nSELECT R_NAME AS region FROM drill.region",
    counter_example: "-- Only the drill profile needs it: elsewhere a column is an id, and the root alone has names.\nSELECT R_NAME AS region FROM drill.region",
    apply: |_, _| NO_MATCH,
};

pub(super) fn add_top_project(root: &Plan, _: &SearchOptions, ids: &mut Ids) -> Option<Firing> {
    let Op::Output(output) = root.op() else { return None };
    if is_top_project(&output.input) {
        return None;
    }
    let (mut output, mut items) = (output.clone(), Vec::new());
    for OutputColumn { name, column } in &mut output.columns {
        items.push(renamed(column, name.clone(), ids));
        *column = items[items.len() - 1].column.clone();
    }
    for SortKey { column, .. } in &mut output.order {
        match items.iter().find(|item| item.expr.as_column() == Some(column)) {
            Some(item) => *column = item.column.clone(),
            None => items.push(NamedExpr::pass_through(column)),
        }
    }
    let reason = format!(
        "Later passes may rename columns below, so the result's names are fixed here: {}.",
        comma_separated(output.columns.iter().map(|named| &named.name))
    );
    output.input = project(&output.input, items, ids);
    Some(Firing { matched: root.clone(), plan: root.remade(output, root.method().clone()), reason })
}

pub(super) const EXPAND_STAR: Rule = Rule {
    name: "expand_star",
    title: "Expand a star under a prefix",
    family: Family::Physical,
    summary: "Under the drill profile, gives the columns that a star stands for a prefix of their table, such as T0¦¦.",
    conditions: &[
        "the profile is drill",
        "a table is asked for *",
        "the query reads more than one table",
        "no index join looks its rows up",
    ],
    gain: "Columns that only the data will show cannot clash with those of another table.",
    example: "SET planner.profile = 'drill';\nSELECT * FROM drill.nation JOIN drill.region ON N_REGIONKEY = R_REGIONKEY",
    counter_example: "-- With one table, no other column can clash with those of the star.\nSET planner.profile = 'drill';\nSELECT * FROM drill.nation",
    apply: |_, _| NO_MATCH,
};

pub(super) fn expand_star(root: &Plan, _: &SearchOptions, ids: &mut Ids) -> Option<Firing> {
    root.scans().nth(1)?;
    let is_expanded = |scan: &Plan| {
        root.nodes()
            .any(|own| own.origin() == Origin::Rule(EXPAND_STAR.name) && own.op().inputs()[0].is(scan))
    };
    let scans = root.nodes().filter_map(|node| Some((node, node.as_scan()?))).enumerate();
    let (number, node, scan, starred) = scans.into_iter().find_map(|(number, (node, scan))| {
        let named = scan.beside_star.as_ref().filter(|_| *node.method() != Method::IndexLookup)?;
        let starred: Vec<_> = scan.columns.iter().filter(|read| !named.contains(&read.index)).collect();
        (!starred.is_empty() && !is_expanded(node)).then_some((number, node, scan, starred))
    })?;
    let prefixed = |column: &Column| {
        starred.iter().any(|read| read.column == *column).then(|| format!("T{number}¦¦{}", column.name()))
    };
    let reason = format!(
        "The star of {} stands for {}. Under the prefix T{number}¦¦, no column of another table can have their names.",
        scan.alias,
        comma_separated(starred.iter().map(|read| read.column.name()))
    );
    Some(Firing { matched: node.clone(), plan: with_names(root, node, prefixed, ids)?, reason })
}

pub(super) const RENAME_JOIN_COLUMNS: Rule = Rule {
    name: "rename_join_columns",
    title: "Rename clashing join columns",
    family: Family::Physical,
    summary: "Under the drill profile, numbers each column of a join's right input whose name the left input has too.",
    conditions: &[
        "the profile is drill",
        "both inputs of a join have a column of one name",
        "it is no index join",
    ],
    gain: "Each column that leaves the join has a name of its own, such as R_REGIONKEY0.",
    example: "SET planner.profile = 'drill';\nSELECT a.R_NAME, b.R_NAME\nFROM drill.region a JOIN drill.region b ON a.R_REGIONKEY = b.R_REGIONKEY",
    counter_example: "-- The two tables have no name in common.\nSET planner.profile = 'drill';\nSELECT N_NAME, R_NAME FROM drill.nation JOIN drill.region ON N_REGIONKEY = R_REGIONKEY",
    apply: |_, _| NO_MATCH,
};

pub(super) fn rename_join_columns(root: &Plan, _: &SearchOptions, ids: &mut Ids) -> Option<Firing> {
    let has = |columns: &[Column], name: &str| columns.iter().any(|own| same_name(own.name(), name));
    // Inputs come first, so that a join sees the names that those below it have settled on.
    let (node, join) = root.nodes().collect::<Vec<_>>().into_iter().rev().find_map(|node| {
        let Op::Join(join) = node.op() else { return None };
        // An index join reads its table itself, so nothing may come between them.
        if matches!(node.method(), Method::IndexJoin { .. }) {
            return None;
        }
        let clashes = |column: &Column| has(&join.left.props().columns, column.name());
        (join.kind.outputs_right() && join.right.props().columns.iter().any(clashes)).then_some((node, join))
    })?;
    let mut taken: Vec<String> = node.props().columns.iter().map(|column| column.name().to_owned()).collect();
    let mut changes = Vec::new();
    let numbered = |column: &Column| {
        let name = Some(column.name()).filter(|name| has(&join.left.props().columns, name))?;
        let is_free = |own: &String| !taken.iter().any(|other| same_name(other, own));
        let free = (0..).map(|number| format!("{name}{number}")).find(is_free)?;
        changes.push(format!("{column} becomes {free}"));
        taken.push(free.clone());
        Some(free)
    };
    let plan = with_names(root, &join.right, numbered, ids)?;
    let reason = format!("The left input has these names too, so on the right {}.", comma_separated(changes));
    Some(Firing { matched: node.clone(), plan, reason })
}

/// The plan with a projection above `node` that renames some of its columns, for all that is above to read.
fn with_names(
    root: &Plan,
    node: &Plan,
    mut new_name: impl FnMut(&Column) -> Option<String>,
    ids: &mut Ids,
) -> Option<Plan> {
    let (mut renaming, mut items) = (Renaming::default(), Vec::new());
    for column in &node.props().columns {
        let item = new_name(column)
            .map_or_else(|| NamedExpr::pass_through(column), |name| renamed(column, name, ids));
        renaming.insert(column, item.column.clone());
        items.push(item);
    }
    replace(&renaming.plan(root), node, project(node, items, ids))
}

fn renamed(column: &Column, name: String, ids: &mut Ids) -> NamedExpr {
    NamedExpr { column: ids.column(name.clone(), name, column.ty()), expr: Expr::column(column) }
}

fn project(input: &Plan, items: Vec<NamedExpr>, ids: &mut Ids) -> Plan {
    let node = ids.node(Project { input: input.clone(), items }, input.span());
    input
        .planned_rows()
        .into_iter()
        .fold(node.implemented(node.op().clone(), Method::Plain), Plan::planned_for)
}
