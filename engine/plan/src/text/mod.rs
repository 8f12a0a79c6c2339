//! Operators in words, and a plan as indented text.

mod physical;

use std::fmt;

use crate::{
    Column, Conjunct, ConjunctId, GroupingSets, Join, JoinKind, Limit, Method, NamedExpr, Op, Output, Plan,
    Scan, Series, SetKind, Side, SortKey, Span, Values, Window,
};

/// One operator, without its inputs.
pub struct Description {
    /// "Scan", "Left join", "Top-N".
    pub operator: String,
    /// What the operator names, such as a table and its alias.
    pub subject: Option<String>,
    /// The most telling first.
    pub details: Vec<Detail>,
}

pub struct Detail {
    pub text: String,
    /// Set if the detail is a condition.
    pub conjunct: Option<ConjunctId>,
    pub span: Option<Span>,
}

pub fn comma_separated<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// "1 row", "2 rows".
pub fn counted<N: fmt::Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}

impl Description {
    /// The operator and its subject: "Scan emp e".
    pub fn title(&self) -> String {
        match &self.subject {
            Some(subject) => format!("{} {subject}", self.operator),
            None => self.operator.clone(),
        }
    }

    fn new(operator: impl Into<String>) -> Description {
        Description { operator: operator.into(), subject: None, details: Vec::new() }
    }

    fn naming(mut self, name: &str, alias: &str) -> Description {
        self.subject =
            Some(if crate::same_name(name, alias) { name.to_owned() } else { format!("{name} {alias}") });
        self
    }

    fn lines(self, texts: impl IntoIterator<Item = String>) -> Description {
        self.placed_lines(texts.into_iter().map(|text| (text, None)))
    }

    fn placed_lines(mut self, lines: impl IntoIterator<Item = (String, Option<Span>)>) -> Description {
        self.details.extend(lines.into_iter().map(|(text, span)| Detail { text, conjunct: None, span }));
        self
    }

    fn conditions(mut self, conjuncts: &[Conjunct]) -> Description {
        let detail = |c: &Conjunct| Detail { text: c.expr.to_string(), conjunct: Some(c.id), span: c.span };
        self.details.extend(conjuncts.iter().map(detail));
        self
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title())?;
        for (index, detail) in self.details.iter().enumerate() {
            // A line break in a constant must not look like another operator.
            write!(f, "{} {}", if index == 0 { ":" } else { ";" }, detail.text.replace('\n', "\\n"))?;
        }
        Ok(())
    }
}

impl Plan {
    pub fn describe(&self) -> Description {
        self.describe_operator().by_method(self)
    }

    fn describe_operator(&self) -> Description {
        match self.op() {
            Op::Scan(scan) => describe_scan(scan),
            Op::Values(values) => describe_values(values),
            Op::Filter(filter) => Description::new("Filter").conditions(&filter.conjuncts),
            Op::Project(project) => {
                let (passed, computed): (Vec<_>, Vec<_>) =
                    project.items.iter().partition(|item| item.is_pass_through());
                let passed = (!passed.is_empty() || computed.is_empty())
                    .then(|| column_list(passed.iter().map(|i| &i.column)));
                let computed = computed.into_iter().map(|item| (item.to_string(), item.expr.span()));
                Description::new("Project").placed_lines(computed).lines(passed)
            }
            Op::Join(join) => {
                let holds_left = join.build == Side::Left && *self.method() == Method::Unchosen;
                describe_join(join, false).lines(holds_left.then(|| "holds the left side".into()))
            }
            Op::DependentJoin(dependent) => describe_join(&dependent.join, true)
                .lines(dependent.guard.iter().map(|guard| format!("only when {guard}"))),
            Op::Aggregate(aggregate) if aggregate.calls.is_empty() && !aggregate.keys.is_empty() => {
                Description::new("Distinct").lines([comma_separated(&aggregate.keys)])
            }
            Op::Aggregate(aggregate) => Description::new("Aggregate")
                .lines(
                    (!aggregate.keys.is_empty()).then(|| format!("by {}", comma_separated(&aggregate.keys))),
                )
                .lines(aggregate.calls.iter().map(|(column, call)| defined_as(column, call.to_string()))),
            Op::GroupingSets(grouping) => describe_grouping_sets(grouping),
            Op::Window(window) => describe_window(window),
            Op::Series(Series { column, start, stop, step, .. }) => {
                Description::new("Series").lines([format!("{column} from {start} to {stop} by {step}")])
            }
            Op::Unnest(unnest) => Description::new(if unnest.pads { "Left unnest" } else { "Unnest" })
                .lines(unnest.lists.iter().map(|list| format!("{} in {}", list.column, list.expr)))
                .lines(unnest.position.iter().map(|position| format!("numbered by {position}"))),
            Op::Union(union) => describe_branches(self, "Union", union.all, &union.columns),
            Op::SetOperation(set) => {
                let operator = if set.kind == SetKind::Intersect { "Intersect" } else { "Except" };
                describe_branches(self, operator, set.all, &set.columns)
            }
            Op::Recursive(recursive) => {
                describe_branches(self, "Recursive union", recursive.all, &recursive.columns)
                    .naming(&recursive.name, &recursive.name)
            }
            Op::Limit(limit) => describe_limit(limit),
            Op::With(with) => {
                Description::new("With").naming(&with.name, &with.name).lines([column_list(&with.columns)])
            }
            Op::WithRef(reference) => Description::new("Read")
                .naming(&reference.name, &reference.alias)
                .lines([column_list(reference.columns.iter().map(|read| &read.column))]),
            Op::Sort(sort) => Description::new("Sort").lines([comma_separated(&sort.order)]),
            Op::Exchange(exchange) => physical::describe_exchange(exchange),
            Op::Output(output) => describe_output(output),
        }
    }

    /// The tree as indented text, with `line` giving each operator's line.
    pub fn to_text(&self, line: &mut dyn FnMut(&Plan) -> String) -> String {
        let mut lines = Vec::new();
        let mut waiting = vec![(self, 0)];
        while let Some((node, depth)) = waiting.pop() {
            lines.push(format!("{}{}", "  ".repeat(depth), line(node)));
            waiting.extend(node.op().inputs().into_iter().rev().map(|input| (input, depth + 1)));
        }
        lines.join("\n")
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(&mut |node| node.describe().to_string()))
    }
}

impl fmt::Display for NamedExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&defined_as(&self.column, self.expr.to_string()))
    }
}

impl fmt::Display for SortKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.column, self.direction())
    }
}

impl SortKey {
    /// What follows the column in ORDER BY, leaving out what is the default.
    pub fn direction(&self) -> &'static str {
        direction(self.descending, self.nulls_first)
    }
}

pub(crate) fn direction(descending: bool, nulls_first: bool) -> &'static str {
    match (descending, nulls_first) {
        (false, false) => "",
        (false, true) => " NULLS FIRST",
        (true, true) => " DESC",
        (true, false) => " DESC NULLS LAST",
    }
}

impl JoinKind {
    /// In lower case: "left join".
    pub fn words(&self) -> &'static str {
        match self {
            JoinKind::Inner => "inner join",
            JoinKind::Left => "left join",
            JoinKind::Right => "right join",
            JoinKind::Full => "full join",
            JoinKind::Semi => "semi join",
            JoinKind::Anti => "anti join",
            JoinKind::Single => "single join",
            JoinKind::Mark { .. } => "mark join",
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Side::Left { "left" } else { "right" })
    }
}

fn defined_as(column: &Column, definition: String) -> String {
    let label = column.label();
    let says_the_same =
        [label, label.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(label)];
    if says_the_same.contains(&definition.as_str()) {
        definition
    } else {
        format!("{definition} AS {column}")
    }
}

fn column_list<'a>(columns: impl IntoIterator<Item = &'a Column>) -> String {
    let list = comma_separated(columns);
    if list.is_empty() { "no columns".to_owned() } else { list }
}

fn order_line(order: &[SortKey]) -> Option<String> {
    (!order.is_empty()).then(|| format!("order by {}", comma_separated(order)))
}

fn describe_scan(scan: &Scan) -> Description {
    let (read, all) = (scan.columns.len(), scan.table.columns.len());
    let names = comma_separated(scan.fields());
    let columns = match read {
        0 => "no columns".to_owned(),
        _ if scan.beside_star.is_some() => format!("asks for {names}"),
        1 if all == 1 => "1 column".to_owned(),
        _ if read == all => format!("all {all} columns"),
        _ => format!("{read} of {all} columns: {names}"),
    };
    let kind = scan.table.reflection.as_ref().map(|_| "a reflection".to_owned());
    let named = Description::new("Scan").naming(&scan.table.name, &scan.alias);
    named.conditions(&scan.filter).lines([columns]).lines(kind)
}

fn describe_values(values: &Values) -> Description {
    match (values.rows.len(), values.columns.len()) {
        (0, _) => Description::new("Empty").lines([column_list(&values.columns)]),
        (1, 0) => Description::new("One row"),
        _ => Description::new("Values").lines([
            column_list(&values.columns),
            comma_separated(values.rows.iter().map(|row| format!("({})", comma_separated(row)))),
        ]),
    }
}

fn describe_join(join: &Join<Plan>, dependent: bool) -> Description {
    let words = join.kind.words();
    let operator = match join.kind {
        JoinKind::Inner if dependent => "Dependent join".to_owned(),
        _ if dependent => format!("Dependent {words}"),
        JoinKind::Inner if join.on.is_empty() => "Product".to_owned(),
        JoinKind::Inner => "Join".to_owned(),
        _ => words[..1].to_uppercase() + &words[1..],
    };
    let mark = match &join.kind {
        JoinKind::Mark { column, test: Some(test) } => Some((format!("any {test} AS {column}"), test.span())),
        JoinKind::Mark { column, test: None } => Some((format!("any row AS {column}"), None)),
        _ => None,
    };
    Description::new(operator).placed_lines(mark).conditions(&join.on)
}

fn describe_grouping_sets(grouping: &GroupingSets<Plan>) -> Description {
    let sets = grouping.sets.iter().map(|set| format!("({})", comma_separated(set)));
    let masks = grouping
        .masks
        .iter()
        .map(|mask| defined_as(&mask.column, format!("grouping({})", comma_separated(&mask.keys))));
    Description::new("Grouping sets")
        .lines([format!("by {}", comma_separated(sets))])
        .lines(grouping.keys.iter().filter(|key| !key.is_pass_through()).map(NamedExpr::to_string))
        .lines(grouping.calls.iter().map(|(column, call)| defined_as(column, call.to_string())))
        .lines(masks)
}

fn describe_window(window: &Window<Plan>) -> Description {
    Description::new("Window")
        .lines(window.calls.iter().map(|(column, call)| defined_as(column, call.to_string())))
        .lines(
            (!window.partition.is_empty())
                .then(|| format!("partition by {}", comma_separated(&window.partition))),
        )
        .lines(order_line(&window.order))
}

fn describe_branches(node: &Plan, operator: &str, all: bool, columns: &[Column]) -> Description {
    let branches = node.op().branches();
    let sources = |index: usize| comma_separated(branches.iter().map(|branch| &branch.columns[index]));
    let lines = columns.iter().enumerate().map(|(index, column)| format!("{column} from {}", sources(index)));
    Description::new(if all { format!("{operator} all") } else { operator.to_owned() }).lines(lines)
}

fn describe_limit(limit: &Limit<Plan>) -> Description {
    let operator = match (limit.order.is_empty(), limit.top_n) {
        (true, _) => "Limit",
        (false, false) => "Sort + Limit",
        (false, true) => "Top-N",
    };
    let kept = match (limit.offset, limit.fetch) {
        (0, None) => "keep all".to_owned(),
        (0, Some(fetch)) => format!("keep {fetch}"),
        (offset, None) => format!("skip {offset}"),
        (offset, Some(fetch)) => format!("skip {offset}, keep {fetch}"),
    };
    Description::new(operator).lines([kept]).lines(order_line(&limit.order))
}

fn describe_output(output: &Output<Plan>) -> Description {
    let columns = output.columns.iter().map(|named| {
        let keeps_name =
            [named.column.name(), named.column.label()].iter().any(|own| crate::same_name(own, &named.name));
        if keeps_name { named.column.to_string() } else { format!("{} AS {}", named.column, named.name) }
    });
    Description::new("Output").lines([comma_separated(columns)]).lines(order_line(&output.order))
}
