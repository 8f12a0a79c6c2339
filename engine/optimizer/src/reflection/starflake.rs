//! Joins that keep each row exactly once, so that a reflection also serves a query without them.

use std::rc::Rc;

use planlab_plan::{Column, ColumnSet, Comparison, Expr, JoinKind, Op, Plan, Scan, Side, counted, same_name};

use super::block::{Attachment, Block};
use super::miss::Miss;
use crate::rules::lineage::equal_means_same;
use crate::rules::wording::{brief, listed, tables};

/// A join of two whole tables on equal columns.
#[derive(Clone, Debug, PartialEq)]
pub struct JoinPair {
    pub table: String,
    pub parent: String,
    /// A column of each, in order of the names.
    pub columns: Vec<(String, String)>,
}

/// How the rows of `table` fared in such a join, when the reflection was built.
#[derive(Clone, Debug)]
pub struct JoinDependency {
    pub pair: JoinPair,
    pub with_null: u64,
    /// Besides those with a NULL.
    pub unmatched: u64,
    /// The rows with more than one match.
    pub repeated: u64,
}

/// Which parts of a block a query may lack.
pub(super) struct Joins {
    lossless: Vec<Link>,
    /// For each leaf and then for each attachment: why it cannot go, if that is clear already.
    obstacles: Vec<Option<Rc<str>>>,
}

/// The equalities between two scans.
struct Link {
    child: usize,
    parent: usize,
    pair: JoinPair,
    /// Each with its side in the child and its side in the parent.
    equalities: Vec<[Expr; 3]>,
    /// Whether a foreign key promises each row without a NULL one match.
    is_declared: bool,
    has_nulls: bool,
}

/// A block without some of its leaves and attachments.
#[derive(Default)]
pub(super) struct Reduced {
    pub conditions: Vec<Expr>,
    /// The keys of the tables that went, each with what it was joined on.
    pub aliases: Vec<(Column, Expr)>,
    pub notes: Vec<String>,
}

pub(super) fn pairs_of(block: &Block) -> Vec<JoinPair> {
    let outer =
        block.attachments.iter().filter(|own| !has_one_match(own)).filter_map(|own| outer_link(block, own));
    let mut pairs = Vec::new();
    for link in links(block).into_iter().filter(|link| !link.is_declared || link.has_nulls).chain(outer) {
        if !pairs.contains(&link.pair) {
            pairs.push(link.pair);
        }
    }
    pairs
}

impl Joins {
    pub fn of(block: &Block, dependencies: &[JoinDependency]) -> Joins {
        let measured = |link: &Link| dependencies.iter().find(|dependency| dependency.pair == link.pair);
        let (mut lossless, mut obstacles) = (Vec::new(), Vec::new());
        let mut links = links(block);
        for (position, leaf) in block.leaves.iter().enumerate() {
            let (before, mut found) = (lossless.len(), None);
            for link in links.extract_if(.., |link| link.parent == position) {
                match measured(&link) {
                    Some(own) if own.unmatched + own.repeated > 0 => found = Some(own.fault()),
                    Some(own) => lossless.push(Link { has_nulls: own.with_null > 0, ..link }),
                    None => lossless.extend(link.is_declared.then_some(link)),
                }
            }
            obstacles.push((lossless.len() == before).then(|| refusal(leaf, found)));
        }
        for attachment in &block.attachments {
            let measured = outer_link(block, attachment).and_then(|link| measured(&link));
            let keeps_rows = has_one_match(attachment) || measured.is_some_and(|own| own.repeated == 0);
            obstacles
                .push((!keeps_rows).then(|| refusal(&attachment.side, measured.map(JoinDependency::fault))));
        }
        Joins { lossless, obstacles }
    }

    /// Attachments are counted after the leaves.
    pub fn check_optional(&self, part: usize) -> Result<(), Miss> {
        self.obstacles[part].clone().map_or(Ok(()), |why| Err(Miss::ExtraTable(why)))
    }

    /// `is_kept` has an entry for each leaf and then for each attachment.
    pub fn reduce(&self, block: &Block, is_kept: &[bool]) -> Result<Reduced, Miss> {
        let mut reduced = Reduced { conditions: block.exprs().cloned().collect(), ..Reduced::default() };
        let attachments = || block.attachments.iter().zip(&is_kept[block.leaves.len()..]);
        let joined_on: Vec<&Expr> =
            attachments().filter(|(_, kept)| **kept).flat_map(|(own, _)| own.exprs()).collect();
        for (attachment, _) in attachments().filter(|(_, kept)| !**kept) {
            let columns = attachment.columns().iter().collect();
            check_unread(
                &attachment.side,
                &columns,
                reduced.conditions.iter().chain(joined_on.iter().copied()),
            )?;
            let side = tables(&attachment.side);
            reduced
                .notes
                .push(format!("Its join with {side} is ignored: it neither drops nor repeats a row."));
        }
        let mut waiting: Vec<usize> = (0..block.leaves.len()).filter(|leaf| !is_kept[*leaf]).collect();
        while let Some(&first) = waiting.first() {
            let mut miss = None;
            let is_there = |leaf: usize| is_kept[leaf] || waiting.contains(&leaf);
            let mut links =
                self.lossless.iter().filter(|link| waiting.contains(&link.parent) && is_there(link.child));
            let gone = links.find(|link| {
                link.remove_parent(block, &joined_on, &mut reduced).map_err(|why| miss = Some(why)).is_ok()
            });
            let gone = gone.ok_or_else(|| {
                miss.unwrap_or_else(|| Miss::ExtraTable(refusal(&block.leaves[first], None)))
            })?;
            waiting.retain(|leaf| *leaf != gone.parent);
        }
        Ok(reduced)
    }
}

impl Link {
    /// Changes nothing if it fails.
    fn remove_parent(&self, block: &Block, joined_on: &[&Expr], reduced: &mut Reduced) -> Result<(), Miss> {
        let parent = &block.leaves[self.parent];
        let alias = |[_, own, key]: &[Expr; 3]| {
            Some((key.as_column().filter(|key| equal_means_same(key.ty()))?.clone(), own.clone()))
        };
        let aliases: Vec<(Column, Expr)> = self.equalities.iter().filter_map(alias).collect();
        let others =
            reduced.conditions.iter().filter(|own| self.equalities.iter().all(|[join, ..]| join != *own));
        let aliased =
            |column: &Column| aliases.iter().find(|(key, _)| key == column).map(|(_, own)| own.clone());
        let mut conditions: Vec<Expr> = others.map(|condition| condition.substitute(aliased)).collect();
        check_unread(parent, &parent.props().column_set, conditions.iter().chain(joined_on.iter().copied()))?;
        let nullable = self.equalities.iter().filter(|_| self.has_nulls);
        conditions.extend(nullable.map(|[_, own, _]| Expr::not_null_test(own.unwidened().clone())));
        let JoinPair { table, parent, .. } = &self.pair;
        let (known, rows) = (
            if self.is_declared { "a foreign key says" } else { "it was measured" },
            if self.has_nulls { " without a NULL there" } else { "" },
        );
        reduced.notes.push(format!(
            "Its join with {parent} is ignored: {known} that each row of {table}{rows} has exactly one match."
        ));
        reduced.conditions = conditions;
        reduced.aliases.extend(aliases);
        Ok(())
    }
}

impl JoinDependency {
    fn fault(&self) -> String {
        let (rows, matches) =
            if self.repeated > 0 { (self.repeated, "several matches") } else { (self.unmatched, "no match") };
        format!("{} of {} had {matches} there", counted(rows, "row"), self.pair.table)
    }
}

fn refusal(part: &Plan, measured: Option<String>) -> Rc<str> {
    let names = listed(part.scans().map(|scan| &scan.table.name));
    let why = measured.unwrap_or_else(|| "nothing shows that this keeps each row exactly once".to_owned());
    format!("It has a join with {names} that the query lacks, and {why}.").into()
}

fn check_unread<'a>(
    part: &Plan,
    columns: &ColumnSet,
    mut conditions: impl Iterator<Item = &'a Expr>,
) -> Result<(), Miss> {
    match conditions.find(|condition| condition.columns().intersects(columns)) {
        Some(condition) => {
            Err(Miss::ExtraTable(refusal(part, Some(format!("{} may drop rows", brief(condition))))))
        }
        None => Ok(()),
    }
}

/// Whether keys alone show that each row comes out once.
fn has_one_match(attachment: &Attachment) -> bool {
    match (attachment.node.op(), &attachment.kind) {
        (_, JoinKind::Mark { .. } | JoinKind::Single) => true,
        (Op::Join(join), JoinKind::Left) => {
            join.matches_at_most_one(if join.kind == JoinKind::Right { Side::Left } else { Side::Right })
        }
        _ => false,
    }
}

/// For each two scans that are joined, both ways round.
fn links(block: &Block) -> Vec<Link> {
    let scans = || block.leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, leaf.as_scan()?)));
    let pairs = scans().flat_map(|child| {
        scans().filter(move |parent| parent.0 != child.0).map(move |parent| (child, parent))
    });
    pairs.filter_map(|(child, parent)| link(child, parent, &mut block.exprs())).collect()
}

/// Further conditions only make for fewer matches.
fn outer_link(block: &Block, attachment: &Attachment) -> Option<Link> {
    let parent = attachment.side.as_scan().filter(|_| attachment.kind == JoinKind::Left)?;
    block.leaves.iter().find_map(|leaf| link((0, leaf.as_scan()?), (0, parent), &mut attachment.exprs()))
}

fn link(
    child: (usize, &Scan),
    parent: (usize, &Scan),
    conditions: &mut dyn Iterator<Item = &Expr>,
) -> Option<Link> {
    let position = |scan: &Scan, side: &Expr| {
        scan.columns.iter().find(|own| Some(&own.column) == side.unwidened().as_column()).map(|own| own.index)
    };
    let (mut positions, mut equalities) = (Vec::new(), Vec::new());
    for condition in conditions {
        let Some((Comparison::Equal, a, b)) = condition.as_comparison() else { continue };
        for (own, key) in [(a, b), (b, a)] {
            if let Some(both) = position(child.1, own).zip(position(parent.1, key)) {
                positions.push(both);
                equalities.push([condition.clone(), own.clone(), key.clone()]);
            }
        }
    }
    let (table, other) = (&child.1.table, &parent.1.table);
    let is_declared = table.foreign_keys.iter().any(|key| {
        let declared: Vec<_> = key.columns.iter().copied().zip(key.referenced.iter().copied()).collect();
        key.table == other.id
            && declared.iter().all(|own| positions.contains(own))
            && positions.iter().all(|own| declared.contains(own))
    });
    let mut columns: Vec<(String, String)> = Vec::new();
    for (own, key) in &positions {
        let names = (table.columns[*own].name.clone(), other.columns[*key].name.clone());
        columns.insert(columns.partition_point(|earlier| *earlier < names), names);
    }
    columns.dedup_by(|a, b| same_name(&a.0, &b.0) && same_name(&a.1, &b.1));
    let has_nulls = positions.iter().any(|(own, _)| !table.columns[*own].not_null);
    let pair = JoinPair { table: table.name.clone(), parent: other.name.clone(), columns };
    (!positions.is_empty()).then_some(Link {
        child: child.0,
        parent: parent.0,
        pair,
        equalities,
        is_declared,
        has_nulls,
    })
}
