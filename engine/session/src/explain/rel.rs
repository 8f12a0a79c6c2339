//! Operators as Calcite and Drill name and describe them.

use planlab_optimizer::cost::bindable_scan_cost;
use planlab_optimizer::{Profile, is_top_project};
use planlab_plan::{
    AggregateCall, Arrange, Column, Expr, Join, JoinKind, Limit, Method, NamedExpr, Op, OrderedExpr, Output,
    Plan, Routing, Scan, SetKind, Side, comma_separated,
};

use super::entry::{Entry, Field};
use super::rex::Rex;

/// Whose names are used, and for which kind of plan.
#[derive(Clone, Copy)]
struct Convention {
    is_drill: bool,
    is_logical: bool,
}

impl Convention {
    /// The name of an operator that is `logical` before it has a method, and then `calcite` or `drill`.
    fn name(self, [logical, calcite, drill]: [&str; 3]) -> String {
        match (self.is_drill, self.is_logical) {
            (false, true) => format!("Logical{logical}"),
            (false, false) => format!("Enumerable{calcite}"),
            (true, true) => format!("Drill{logical}Rel"),
            (true, false) => drill.to_owned(),
        }
    }

    /// A line for a part of the work of `entry`, which has the cost of what is below it.
    fn part(self, name: &str, details: Vec<String>, input: Entry, entry: &Entry) -> Entry {
        let (operator, working) = (self.name([name; 3]), Default::default());
        Entry { operator, details, working, cost: input.cost, inputs: vec![input], ..entry.clone() }
    }
}

/// `entry` describes `node` in our own words, and its inputs are translated already.
pub(super) fn translate(mut entry: Entry, node: &Plan, profile: Profile) -> Entry {
    let convention =
        Convention { is_drill: profile == Profile::Drill, is_logical: *node.method() == Method::Unchosen };
    // Both systems hold the right input. Calcite exchanges the inputs, and Drill only marks the join.
    if matches!(node.op(), Op::Join(Join { kind: JoinKind::Inner, build: Side::Left, .. }))
        && matches!(node.method(), Method::HashJoin | Method::NestedLoop)
    {
        entry.is_swapped = convention.is_drill;
        if !convention.is_drill {
            entry.inputs.reverse();
        }
    }
    let read: Vec<Field> = entry.inputs.iter().flat_map(|input| input.fields.clone()).collect();
    let rex = Rex(&read);
    match node.op() {
        Op::Scan(scan) if convention.is_drill => return drill_scan(entry, scan, convention),
        Op::Scan(scan) => return calcite_scan(entry, scan, convention),
        Op::Output(output) => return result(entry, output, node.method(), convention),
        Op::Project(_) | Op::Aggregate(_) | Op::GroupingSets(_) => {}
        _ => entry.fields.arrange_by_key(|field| rex.position(&field.column).unwrap_or(usize::MAX)),
    }
    let (names, details) = operator(node, rex);
    entry.operator = convention.name(names);
    // What has no notation there keeps ours.
    let subject = entry.subject.take().map(|name| format!("name=[{name}]"));
    let ours = || subject.into_iter().chain([format!("of=[{}]", entry.details.join("; "))]).collect();
    entry.details = details.unwrap_or_else(ours);
    entry
}

fn operator(node: &Plan, rex: Rex) -> ([&'static str; 3], Option<Vec<String>>) {
    let conditions: Vec<&Expr> = node.op().conjuncts().iter().map(|conjunct| &conjunct.expr).collect();
    let all = |all: bool| vec![format!("all=[{all}]")];
    let (names, details) = match (node.op(), node.method()) {
        (Op::Filter(_), _) => (["Filter"; 3], vec![format!("condition=[{}]", rex.conjunction(&conditions))]),
        (Op::Project(project), _) => {
            let item = |item: &NamedExpr| format!("{}=[{}]", item.column.name(), rex.expr(&item.expr));
            (["Project"; 3], project.items.iter().map(item).collect())
        }
        (Op::Join(join), method) => {
            let name = match method {
                Method::MergeJoin { .. } => "MergeJoin",
                Method::NestedLoop => "NestedLoopJoin",
                _ => "HashJoin",
            };
            (["Join", name, name], join_details(join, &conditions, rex))
        }
        (Op::DependentJoin(dependent), _) => {
            (["Correlate", "Correlate", "LateralJoin"], join_details(&dependent.join, &conditions, rex))
        }
        (Op::Aggregate(aggregate), method) => {
            let names = match method {
                Method::StreamAggregate if aggregate.keys.is_empty() => {
                    ["Aggregate", "Aggregate", "StreamAgg"]
                }
                Method::StreamAggregate => ["Aggregate", "SortedAggregate", "StreamAgg"],
                _ => ["Aggregate", "Aggregate", "HashAgg"],
            };
            (names, aggregate_details(&aggregate.keys, &aggregate.calls, rex))
        }
        (Op::Sort(sort), _) => (["Sort"; 3], rex.order(&sort.order)),
        (Op::Exchange(exchange), _) => {
            let hashed = |(at, key): (usize, &Expr)| format!("dist{at}=[[{}]]", rex.expr(key));
            let details = match &exchange.routing {
                Routing::Merge(order) => rex.order(order),
                routing => routing.keys().into_iter().enumerate().map(hashed).collect(),
            };
            ([exchange.routing.name(); 3], details)
        }
        (Op::Limit(limit), method) => limit_operator(limit, method, rex),
        (Op::Union(union), _) => {
            (["Union", "Union", if union.all { "UnionAll" } else { "Union" }], all(union.all))
        }
        (Op::SetOperation(set), _) if set.kind == SetKind::Intersect => (["Intersect"; 3], all(set.all)),
        (Op::SetOperation(set), _) => (["Minus"; 3], all(set.all)),
        (Op::Recursive(recursive), _) => (["RepeatUnion"; 3], all(recursive.all)),
        (Op::Values(values), _) => {
            let tuple =
                |row: &Vec<Expr>| format!("{{ {} }}", comma_separated(row.iter().map(|e| rex.expr(e))));
            (["Values"; 3], vec![format!("tuples=[[{}]]", comma_separated(values.rows.iter().map(tuple)))])
        }
        (Op::GroupingSets(_), _) => return (["Aggregate", "Aggregate", "HashAgg"], None),
        (Op::Window(_), _) => return (["Window"; 3], None),
        (Op::Unnest(_), _) => return (["Uncollect", "Uncollect", "Unnest"], None),
        (Op::With(_), _) => return (["TableSpool"; 3], None),
        (Op::WithRef(_), _) => return (["SpoolScan"; 3], None),
        (Op::Series(_) | Op::Scan(_) | Op::Output(_), _) => return (["TableFunctionScan"; 3], None),
    };
    (names, Some(details))
}

fn join_details(join: &Join<Plan>, conditions: &[&Expr], rex: Rex) -> Vec<String> {
    let kind = join.kind.words().trim_end_matches(" join");
    let mut details =
        vec![format!("condition=[{}]", rex.conjunction(conditions)), format!("joinType=[{kind}]")];
    details.extend(join.kind.test().map(|test| format!("test=[{}]", rex.expr(test))));
    details
}

fn aggregate_details(keys: &[NamedExpr], calls: &[(Column, AggregateCall)], rex: Rex) -> Vec<String> {
    let key = |key: &NamedExpr| rex.expr(&key.expr).trim_start_matches('$').to_owned();
    let calls = calls.iter().map(|(column, call)| {
        let text = call.render(|arg| rex.expr(arg)).replace("(*)", "()");
        let (name, rest) = text.split_at(text.find('(').unwrap_or(0));
        format!("{}=[{}{rest}]", column.name(), name.to_uppercase())
    });
    [format!("group=[{{{}}}]", comma_separated(keys.iter().map(key)))].into_iter().chain(calls).collect()
}

fn limit_operator(limit: &Limit<Plan>, method: &Method, rex: Rex) -> ([&'static str; 3], Vec<String>) {
    let sorts = !limit.order.is_empty() && *method != Method::InOrder;
    let mut details = if sorts { rex.order(&OrderedExpr::of_keys(&limit.order)) } else { Vec::new() };
    details.extend((limit.offset > 0).then(|| format!("offset=[{}]", limit.offset)));
    details.extend(limit.fetch.map(|fetch| format!("fetch=[{fetch}]")));
    (if sorts { ["Sort", "LimitSort", "TopN"] } else { ["Limit"; 3] }, details)
}

/// Our Output sorts if it must, picks and names the columns, and delivers them. There, each is an operator.
fn result(mut entry: Entry, output: &Output<Plan>, method: &Method, convention: Convention) -> Entry {
    let mut top = entry.inputs.remove(0);
    let (read, below) = (top.fields.clone(), top.cost);
    let rex = Rex(&read);
    if !output.order.is_empty() && *method != Method::InOrder {
        let sort = convention.part("Sort", rex.order(&OrderedExpr::of_keys(&output.order)), top, &entry);
        top = Entry { fields: read.clone(), cost: entry.cost, ..sort };
    }
    if (convention.is_drill && !is_top_project(&output.input)) || read.len() != output.columns.len() {
        let item = |field: &Field| format!("{}=[{}]", field.name, rex.column(&field.column));
        top = convention.part("Project", entry.fields.iter().map(item).collect(), top, &entry);
    }
    if convention.is_drill {
        top = convention.part("Screen", Vec::new(), top, &entry);
    }
    if entry.cost != below {
        (top.cost, top.working) = (entry.cost, entry.working);
    }
    top
}

fn table(scan: &Scan) -> String {
    format!("table=[[{}]]", comma_separated(scan.table.name.split('.')))
}

fn filters(scan: &Scan, fields: &[Field]) -> Option<String> {
    let filters = scan.filter.iter().map(|conjunct| Rex(fields).expr(&conjunct.expr));
    (!scan.filter.is_empty()).then(|| format!("filters=[[{}]]", comma_separated(filters)))
}

fn calcite_scan(mut entry: Entry, scan: &Scan, convention: Convention) -> Entry {
    (entry.subject, entry.details) = (None, vec![table(scan)]);
    let fields = comma_separated(scan.columns.iter().map(|read| read.index));
    let Some(filters) = filters(scan, &entry.fields) else {
        let name =
            if scan.table.is_csv() { "CsvTableScan".into() } else { convention.name(["TableScan"; 3]) };
        entry.details.push(format!("fields=[[{fields}]]"));
        return Entry { operator: name, ..entry };
    };
    entry.details.push(filters);
    entry
        .details
        .extend((scan.columns.len() < scan.table.columns.len()).then(|| format!("projects=[[{fields}]]")));
    let cost = bindable_scan_cost(entry.rows, scan.columns.len(), scan.table.columns.len());
    let bindable =
        Entry { operator: "BindableTableScan".into(), cost, working: Default::default(), ..entry.clone() };
    Entry { operator: "EnumerableInterpreter".into(), details: Vec::new(), inputs: vec![bindable], ..entry }
}

fn drill_scan(entry: Entry, scan: &Scan, convention: Convention) -> Entry {
    let reader = match &scan.table.file {
        Some(file) if file.format == "parquet" => format!("ParquetGroupScan [selectionRoot={}, ", file.path),
        Some(file) => format!("EasyGroupScan [selectionRoot={}, ", file.path),
        None => "MemoryGroupScan [".to_owned(),
    };
    let names = scan.fields().map(|name| format!("`{name}`"));
    let mut details = vec![table(scan), format!("groupscan=[{reader}columns=[{}]]]", comma_separated(names))];
    details.extend(filters(scan, &entry.fields));
    Entry { operator: convention.name(["Scan"; 3]), subject: None, details, ..entry }
}
