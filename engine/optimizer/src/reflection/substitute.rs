//! One reflection at one site: whether it has the rows, and what must be done to them.

use planlab_plan::{Column, ColumnSet, Comparison, Conjunct, Expr, Ids, NodeId, Plan, Scan, Value};

use super::Materialized;
use super::facts::Facts;
use super::form::{Form, Stored};
use super::miss::{Miss, Role};
use super::overlay::{Judge, Layer, Overlay, Translation};
use super::remainder::{Remainder, opposite};
use super::rest::Rest;
use super::roll_up::{RollUp, Top, keys_of};
use super::site::{Site, Task};
use super::source::Source;
use crate::rules::wording::brief;

pub(super) struct Attempt<'a> {
    pub reflection: &'a Materialized,
    pub form: &'a Form,
    pub site: &'a Site,
}

/// A plan with the rows of a site, and at least the columns that are needed of it.
pub(super) struct Substitute {
    pub plan: Plan,
    /// The query's leaves that it does without.
    pub covered: Vec<Plan>,
    /// The scan of the reflection.
    pub scan: NodeId,
    pub has_union: bool,
    pub compensation: Vec<String>,
}

impl Judge for Attempt<'_> {
    type Found = Substitute;

    fn check_scan(&self, own: usize, place: usize) -> Result<(), Miss> {
        self.site.check_columns(place, self.form.masks[own], self.form.keys.is_some())
    }

    fn check_optional(&self, part: usize) -> Result<(), Miss> {
        self.form.joins.check_optional(part)
    }

    fn judge(&self, mut overlay: Overlay, ids: &mut Ids) -> Result<Substitute, Miss> {
        let (view, query) = (&self.form.block, &self.site.block);
        let reduced =
            self.form.joins.reduce(view, &Vec::from_iter(overlay.places.iter().map(Option::is_some)))?;
        overlay.translation.aliases = reduced.aliases;
        let with_lifted = (!overlay.lifted.is_empty()).then(|| {
            Facts::new(&Vec::from_iter(query.exprs().chain(&overlay.lifted).cloned()), &query.not_null())
        });
        let wanted = with_lifted.as_ref().unwrap_or_else(|| self.site.facts());
        let conditions = reduced.conditions.iter().map(|condition| overlay.translation.expr(condition, ids));
        let (holding, failing): (Vec<Expr>, Vec<Expr>) =
            conditions.partition(|condition| wanted.imply(condition));
        self.check_union(&overlay, &failing, wanted)?;

        let mut source = self.source(&mut overlay, &holding, !failing.is_empty(), ids);
        let of_stored = (!failing.is_empty()).then(|| Facts::new(&[&holding[..], &failing].concat(), &[]));
        let mut rest = Rest::of(self, &overlay, &mut source, wanted, of_stored.as_ref())?;
        let (top, rolled) = self.top(&mut overlay, &mut source, wanted, &rest, !failing.is_empty())?;
        let mut notes = [reduced.notes, rest.notes(), rolled].concat();
        notes.extend(
            source
                .coarsened
                .first()
                .map(|time| format!("{} is exact enough for the query's times.", brief(time))),
        );
        if failing.is_empty() {
            notes.extend(self.add_buckets(&mut source, wanted, &mut rest));
        }

        let above = top.reads().union(&rest.reads());
        let own =
            rest.free.extract_if(.., |conjunct| conjunct.expr.columns().is_subset(&source.column_set()));
        let mut stored = self.scan(own.collect(), &above, &mut source);
        if !failing.is_empty() {
            let outside = opposite(&failing, wanted);
            notes.push(format!(
                "The rows that it lacks, with {}, come from the base tables.",
                brief(&outside)
            ));
            let conditions = [holding, std::mem::take(&mut rest.own), vec![outside]].concat();
            let union = self.with_remainder(&stored, conditions, &rest, &top, &mut overlay, &mut source);
            stored = union.ok_or_else(|| Miss::Narrower(failing[0].clone()))?;
        }
        let scan = stored.nodes().find(|node| node.as_scan().is_some()).map_or(stored.id(), Plan::id);
        let plan = top.over(rest.over(stored, ids), &self.site.node, ids);
        let covered =
            overlay.places[..view.leaves.len()].iter().flatten().map(|place| query.leaves[*place].clone());
        Ok(Substitute {
            plan,
            covered: covered.collect(),
            scan,
            has_union: !failing.is_empty(),
            compensation: notes,
        })
    }
}

impl<'a> Attempt<'a> {
    pub fn substitute(&self, ids: &mut Ids) -> Result<Substitute, Miss> {
        Layer { view: &self.form.block, query: &self.site.block, context: &[], judge: self }
            .find(Translation::default(), ids)
    }

    /// Fails unless the rows that these conditions of the reflection drop can be added by a union.
    fn check_union(&self, overlay: &Overlay, failing: &[Expr], wanted: &Facts) -> Result<(), Miss> {
        let view = &self.form.block;
        if let Some(condition) = failing.iter().find(|condition| wanted.exclude(condition)) {
            return Err(Miss::Disjoint(condition.clone()));
        }
        let is_plain = view.leaves.iter().all(|leaf| leaf.as_scan().is_some())
            && overlay.places[view.leaves.len()..].iter().all(Option::is_none)
            && self.form.padded.is_empty();
        // The rest of a join is most of a product.
        let joins = |condition: &Expr| matches!(condition.as_comparison(), Some((Comparison::Equal, a, b)) if !a.is_constant() && !b.is_constant());
        let stuck = failing.iter().find(|condition| !is_plain || joins(condition));
        stuck.map_or(Ok(()), |condition| Err(Miss::Narrower(condition.clone())))
    }

    fn source<'b>(
        &self,
        overlay: &mut Overlay,
        holding: &[Expr],
        has_union: bool,
        ids: &'b mut Ids,
    ) -> Source<'b>
    where
        'a: 'b,
    {
        let covered = overlay.covered(&self.form.block, &self.site.block);
        let translation = &mut overlay.translation;
        let mut stored = self.form.stored.clone();
        for column in &mut stored {
            match column {
                Stored::Value(value) => *value = translation.expr(value, ids),
                Stored::Call(call) => call.exprs_mut().for_each(|expr| *expr = translation.expr(expr, ids)),
                Stored::Unusable => {}
            }
        }
        let not_null: Vec<Column> =
            self.form.not_null.iter().map(|column| translation.column(column, ids)).collect();
        Source {
            table: &self.reflection.table,
            stored,
            facts: Facts::new(holding, &not_null),
            covered,
            is_grouped: self.form.keys.is_some(),
            may_have_empty_group: self.form.keys.as_ref().is_some_and(|keys| keys.is_empty() || has_union),
            columns: Vec::new(),
            coarsened: Vec::new(),
            ids,
        }
    }

    fn top(
        &self,
        overlay: &mut Overlay,
        source: &mut Source,
        facts: &Facts,
        rest: &Rest,
        has_union: bool,
    ) -> Result<(Top, Vec<String>), Miss> {
        let (wanted, keys) = match (&self.site.task, &self.form.keys) {
            (Task::Groups(wanted), Some(keys)) => (wanted, keys),
            (Task::Rows(items), None) => {
                let mut items = items.clone();
                for item in &mut items {
                    item.expr = source.express(&item.expr, Role::Output)?;
                }
                return Ok((Top { grouping: None, items }, Vec::new()));
            }
            _ => return Err(Miss::NotAggregated),
        };
        if keys.is_empty() && !(wanted.keys.is_empty() && rest.joins_nothing()) {
            return Err(Miss::OneGroup);
        }
        let (known, table_keys) =
            (Vec::from_iter(wanted.keys.iter().map(|key| &key.expr)), keys_of(&self.site.block));
        let is_single = self.site.is_plain_aggregate()
            && !has_union
            && rest.joins_nothing()
            && keys
                .iter()
                .all(|key| facts.determine(&known, &table_keys, &overlay.translation.expr(key, source.ids)));
        // A query without keys has a row even where the reflection has none.
        let is_whole = keys.is_empty() && rest.conditions().next().is_none();
        let is_exact = is_single && (is_whole || !wanted.keys.is_empty());
        let exact = is_exact.then(|| RollUp::new(source, true, true).of(wanted).ok()).flatten();
        exact.map_or_else(|| RollUp::new(source, is_single, false).of(wanted), Ok)
    }

    /// A bucket has no bounds that would rule it out, so an equality on its column names it.
    fn add_buckets(&self, source: &mut Source, wanted: &Facts, rest: &mut Rest) -> Option<String> {
        let mut note = None;
        for &index in &self.reflection.buckets {
            let Some(bucket) = source.value(index) else { continue };
            let fixed = bucket.substitute(|column| wanted.constant(&Expr::column(column)).cloned());
            let Some(number @ Value::Integer(_)) = fixed.constant_value() else { continue };
            let condition =
                Expr::comparison(Comparison::Equal, source.column(index), Expr::literal(number, fixed.ty()));
            note = Some(format!("Only the bucket with {condition} is read."));
            rest.free.push(source.ids.conjunct(condition));
        }
        note
    }

    fn scan(&self, filter: Vec<Conjunct>, above: &ColumnSet, source: &mut Source) -> Plan {
        let is_read = |column: &Column| {
            above.contains(column) || filter.iter().any(|own| own.expr.columns().contains(column))
        };
        let columns = source.columns.iter().filter(|own| is_read(&own.column)).cloned().collect();
        let (table, alias) = (self.reflection.table.clone(), self.reflection.table.name.clone());
        source.ids.node(Scan { table, alias, columns, filter, beside_star: None }, self.site.node.span())
    }

    fn with_remainder(
        &self,
        stored: &Plan,
        conditions: Vec<Expr>,
        rest: &Rest,
        top: &Top,
        overlay: &mut Overlay,
        source: &mut Source,
    ) -> Option<Plan> {
        let mut scans = Vec::new();
        for (own, place) in self.form.block.leaves.iter().zip(overlay.places.clone()) {
            let Some(other) = place.map(|place| &self.site.block.leaves[place]) else { continue };
            scans.push(Scan {
                columns: overlay.scan_columns(own, other, source.ids),
                ..other.as_scan()?.clone()
            });
        }
        let above = top.reads().union(&rest.reads());
        let read = source.columns.iter().filter(|own| above.contains(&own.column));
        let wanted: Vec<_> = read.map(|own| (own.column.clone(), &source.stored[own.index])).collect();
        // The rest computes what is stored for all of its rows, also those that the query would keep from it.
        if wanted.iter().any(|(_, stored)| stored.can_fail())
            && (rest.drops_rows_later() || self.site.has_shield())
        {
            return None;
        }
        // Grouped by nothing, the rest would be a row even if it had none.
        let is_one_group =
            rest.joins_nothing() && top.grouping.as_ref().is_some_and(|own| own.keys.is_empty());
        if source.is_grouped
            && !is_one_group
            && !wanted.iter().any(|(_, stored)| matches!(stored, Stored::Value(_)))
        {
            return None;
        }
        Remainder { scans, conditions, is_grouped: source.is_grouped }.union(stored, &wanted, source.ids)
    }
}
