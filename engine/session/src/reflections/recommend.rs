//! Recommending reflections: each candidate is tried on the queries, by the real matcher and the real search.

use planlab_optimizer::reflection::{Candidate, Offers, Use, candidates, matches};
use planlab_plan::{ColumnDef, ColumnStats, Result, TableDef, ViewDef, comma_separated};
use planlab_protocol::Recommendation;
use planlab_sql::{Dialect, Statement, identifier, last_statement, parse_last, parse_reflection, print};

use super::Blueprint;
use super::expand::{Layout, materialized};
use crate::statistics::collect;
use crate::tables::first_free;
use crate::task::{Monitor, finish};
use crate::{Session, Traced};

const MOST_QUERIES: usize = 50;
const MOST_RECOMMENDED: usize = 12;
/// Estimates are too rough for a smaller gain to be worth keeping data for.
const LEAST_GAIN: f64 = 2.0;
/// Sorted rows are cut into about so many row groups.
const SUPPOSED_ROW_GROUPS: usize = 32;

struct Asked {
    script: String,
    query: String,
    traced: Traced,
    /// How often the history has it.
    times: f64,
    cost: f64,
    /// With the best of what is recommended so far.
    least: f64,
}

struct Tried {
    recommendation: Recommendation,
    /// For each query that would read it.
    costs: Vec<(usize, f64)>,
}

impl Session {
    /// For the last query of each script. The greatest saving comes first.
    pub fn recommend(&self, history: &[String]) -> Vec<Recommendation> {
        finish(self.scratch().recommend_in_slices(history, &Monitor::default()))
    }

    pub(crate) async fn recommend_in_slices(
        mut self,
        history: &[String],
        monitor: &Monitor,
    ) -> Vec<Recommendation> {
        let mut asked = self.plan_all(history, monitor).await;
        let candidates =
            candidates(&Vec::from_iter(asked.iter().map(|own| own.traced.plan(own.traced.last_rewrite()))));
        let mut tried: Vec<Tried> = Vec::new();
        for (done, candidate) in candidates.iter().enumerate() {
            let progress = Some(done as f64 / candidates.len() as f64);
            let Ok((recommendation, offers)) = self.suppose(candidate, &tried) else { continue };
            let mut costs = Vec::new();
            for (at, Asked { traced, .. }) in asked.iter().enumerate() {
                monitor.pause("Trying reflections", 0, progress).await;
                if matches(traced.plan(traced.last_rewrite()), &offers, traced.ids().clone()) {
                    costs.push((at, traced.search_with(offers.clone()).best().cost));
                }
            }
            tried.push(Tried { recommendation, costs });
        }
        std::iter::from_fn(|| take_best(&mut tried, &mut asked)).take(MOST_RECOMMENDED).collect()
    }

    /// A query that fails to plan suggests nothing.
    async fn plan_all(&mut self, history: &[String], monitor: &Monitor) -> Vec<Asked> {
        let mut asked: Vec<Asked> = Vec::new();
        for sql in history {
            if let Some(known) = asked.iter_mut().find(|known| known.script == *sql) {
                known.times += 1.0;
            } else if let (Some(Ok(Statement::Query(query))), true) =
                (parse_last(sql), asked.len() < MOST_QUERIES)
            {
                monitor.pause("Planning the history", 0, None).await;
                collect(&self.needs_of(&query), monitor).await;
                let Ok(traced) = self.trace(&query) else { continue };
                let Ok(cost) = traced.searched().map(|searched| searched.best().cost) else { continue };
                let (script, query) = (sql.clone(), last_statement(sql).to_owned());
                asked.push(Asked { script, query, traced, times: 1.0, cost, least: cost });
            }
        }
        asked
    }

    /// The reflection as the planner would see it, had its script been run.
    fn suppose(&self, candidate: &Candidate, earlier: &[Tried]) -> Result<(Recommendation, Offers)> {
        let is_taken = |name: &str| {
            earlier.iter().any(|own| own.recommendation.name == name)
                || self.tables.reflections().iter().any(|own| own.name.eq_ignore_ascii_case(name))
                || self.tables.is_taken(&format!("{name}_source"))
        };
        let (name, mut tables) = (first_free(&name_of(candidate), is_taken), self.tables.clone());
        let (kind, anchor, mut sql) = match &candidate.table {
            Some(table) => ("TABLE", table.clone(), String::new()),
            None => {
                let (view, sql) = (format!("{name}_source"), print(&candidate.plan, Dialect::default()));
                let create = format!("CREATE VIEW {} AS\n{sql};\n", identifier(&view));
                tables.put_view(ViewDef { name: view.clone(), columns: Vec::new(), sql });
                ("VIEW", view, create)
            }
        };
        let (how, using) = (if candidate.is_grouped { "AGGREGATE" } else { "RAW" }, using(candidate));
        sql += &format!(
            "ALTER {kind} {} CREATE {how} REFLECTION {}\n{using};",
            identifier(&anchor),
            identifier(&name)
        );
        let blueprint =
            Blueprint::new(&anchor, &parse_reflection(&format!("{how} {using}"))?, &tables, (self.clock)())?;
        let column = |(name, ty): &(String, _)| {
            let known =
                candidate.columns.iter().find(|(own, ..)| own == name).map(|(.., stats)| stats.clone());
            ColumnDef { name: name.clone(), ty: *ty, not_null: false, stats: known.unwrap_or_default() }
        };
        let columns: Vec<ColumnDef> = blueprint.columns.iter().map(column).collect();
        let (rows, bytes) =
            (candidate.rows, columns.iter().map(|own| bytes_of(&own.stats, candidate.rows)).sum());
        let table = TableDef::new(tables.spare_reflection_id(), &name, columns, rows as u64);
        let layout =
            Layout { clustered: &blueprint.clustered, buckets: &[], row_groups: SUPPOSED_ROW_GROUPS };
        let all = [materialized(blueprint.plan, blueprint.ids, table, &[], layout)].into();
        let view = candidate.table.is_none().then_some(anchor);
        Ok((
            Recommendation { name, sql, view, gains: Vec::new(), rows, bytes },
            Offers { all, forced: Vec::new() },
        ))
    }
}

/// The one that saves most beyond those that were taken before it.
fn take_best(tried: &mut Vec<Tried>, asked: &mut [Asked]) -> Option<Recommendation> {
    let helped = |own: &Tried| -> Vec<(usize, f64)> {
        own.costs
            .iter()
            .copied()
            .filter(|(at, cost)| cost * LEAST_GAIN <= asked[*at].least && *cost > 0.0)
            .collect()
    };
    let saving = |own: &Tried| -> f64 {
        helped(own).iter().map(|(at, cost)| (asked[*at].least - cost) * asked[*at].times).sum()
    };
    let best = (0..tried.len()).max_by(|a, b| saving(&tried[*a]).total_cmp(&saving(&tried[*b])))?;
    let costs = Some(helped(&tried[best])).filter(|costs| !costs.is_empty())?;
    costs.iter().for_each(|(at, cost)| asked[*at].least = *cost);
    let gains = costs.iter().map(|(at, cost)| (asked[*at].query.clone(), asked[*at].cost / cost)).collect();
    Some(Recommendation { gains, ..tried.remove(best).recommendation })
}

fn name_of(candidate: &Candidate) -> String {
    let is_telling = |own: &Use| if candidate.is_grouped { own.is_shown } else { own.is_sorted };
    let first = candidate.columns.iter().find(|(_, own, _)| is_telling(own));
    let ending = first.map_or_else(
        || if candidate.is_grouped { "totals" } else { "joined" }.to_owned(),
        |(name, ..)| format!("by_{name}"),
    );
    format!("{}_{ending}", candidate.subject).replace(|letter: char| !letter.is_alphanumeric(), "_")
}

fn using(candidate: &Candidate) -> String {
    let list = |clause: &str, item: &dyn Fn(String, &Use) -> Option<String>| {
        let items: Vec<String> =
            candidate.columns.iter().filter_map(|(name, own, _)| item(identifier(name), own)).collect();
        (!items.is_empty()).then(|| format!("{clause} ({})", comma_separated(items)))
    };
    let measure = |name: String, own: &Use| {
        let kinds = comma_separated(own.measures.iter().map(|kind| kind.name().to_uppercase()));
        (!kinds.is_empty()).then(|| format!("{name} ({kinds})"))
    };
    let clauses = [
        list(if candidate.is_grouped { "DIMENSIONS" } else { "DISPLAY" }, &|name, own| {
            own.is_shown.then_some(name)
        }),
        list("MEASURES", &measure),
        list("LOCALSORT BY", &|name, own| own.is_sorted.then_some(name)),
    ];
    format!("USING {}", clauses.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

/// Of one column in Parquet, which has a dictionary where that is smaller.
fn bytes_of(stats: &ColumnStats, rows: f64) -> f64 {
    const FOOTER_BYTES: f64 = 250.0;
    let (width, values) =
        (stats.width.unwrap_or(6.0), stats.distinct.map_or(rows, |own| rows.min(own as f64)));
    FOOTER_BYTES + (rows * width).min(values * width + rows * values.max(2.0).log2() / 8.0)
}
