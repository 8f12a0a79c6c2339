//! What a method changes in the words for an operator.

use super::{Description, comma_separated};
use crate::{Exchange, Join, JoinKey, JoinKind, Method, Op, Plan, Routing, Scan, counted};

impl Description {
    pub(super) fn by_method(mut self, plan: &Plan) -> Description {
        let of_join = |name: &str, join: &Join<Plan>| match join.kind {
            JoinKind::Inner => name.to_owned(),
            _ => format!("{name} {}", join.kind.words().trim_end_matches(" join")),
        };
        let (operator, detail) = match (plan.op(), plan.method()) {
            (_, Method::Unchosen) => return self,
            (Op::Scan(scan), Method::IndexScan { path, backward }) => {
                let direction = if *backward { " backward" } else { "" };
                self = self.first_line(format!("using {}{direction}", path_name(scan, *path)));
                let seek = scan.seek(*path).conditions;
                let is_part = !seek.is_empty() && seek.len() < scan.filter.len();
                ("IndexScan".into(), is_part.then(|| format!("seeks {}", comma_separated(seek))))
            }
            (_, Method::IndexLookup) => ("IndexLookup".into(), None),
            (Op::Scan(_), _) => ("TableScan".into(), None),
            (Op::Values(values), _) => ("ValuesScan".into(), Some(counted(values.rows.len(), "row"))),
            (Op::Join(join), Method::HashJoin) => {
                (of_join("HashJoin", join), Some(format!("build {}", join.build)))
            }
            (Op::Join(join), Method::NestedLoop) => {
                (of_join("NestedLoopJoin", join), Some(format!("holds the {} side", join.build)))
            }
            (Op::Join(join), Method::MergeJoin { keys }) => {
                (of_join("MergeJoin", join), Some(format!("merges by {}", left_sides(keys))))
            }
            (Op::Join(join), Method::IndexJoin { path, keys }) => {
                let Op::Scan(scan) = join.right.op() else { return self };
                (
                    of_join("IndexJoin", join),
                    Some(format!("looks up {} in {}", left_sides(keys), path_name(scan, *path))),
                )
            }
            (Op::Aggregate(_), Method::HashAggregate) => ("HashAgg".into(), None),
            (Op::Aggregate(_), Method::StreamAggregate) => ("StreamAgg".into(), None),
            (Op::Limit(_), Method::InOrder) => ("Limit".into(), None),
            (Op::Limit(limit), _) if limit.top_n => ("TopN".into(), None),
            _ => return self,
        };
        Description { operator, ..self }.lines(detail)
    }

    fn first_line(self, text: String) -> Description {
        let mut longer = self.lines([text]);
        longer.details.rotate_right(1);
        longer
    }
}

pub(super) fn describe_exchange(
    Exchange { routing, senders, first_phase, .. }: &Exchange<Plan>,
) -> Description {
    let keys = match routing {
        Routing::Merge(order) => Some(format!("merges by {}", comma_separated(order))),
        Routing::Hash(keys) => Some(format!("hashes {}", comma_separated(keys))),
        _ => None,
    };
    let what = if first_phase.is_some() { "partial results from" } else { "from" };
    Description::new(routing.name()).lines(keys).lines([format!("{what} {}", counted(*senders, "sender"))])
}

fn left_sides(keys: &[JoinKey]) -> String {
    comma_separated(keys.iter().map(|key| &key.left))
}

/// "index by_day (shop, day)", or "key (id)".
fn path_name(scan: &Scan, path: usize) -> String {
    let Some(path) = scan.table.access_paths().nth(path) else { return "no index".into() };
    let columns = comma_separated(path.columns.iter().map(|&at| &scan.table.columns[at].name));
    path.name.map_or_else(|| format!("key ({columns})"), |name| format!("index {name} ({columns})"))
}
