//! Laying a reflection's block over a query's: which leaf is which, and so which column.

use planlab_plan::{Column, ColumnSet, Expr, Ids, Plan, ScanColumn};

use super::alike::{alike, attached_alike};
use super::block::Block;
use super::miss::Miss;

/// A table that is read n times has n! ways to lie.
const MOST_STEPS: u32 = 200;

/// From a reflection's columns to a query's. The two have ids from different sources, and must never mix.
#[derive(Clone, Default)]
pub(super) struct Translation {
    columns: Vec<(Column, Column)>,
    /// Both sides are the reflection's.
    pub aliases: Vec<(Column, Expr)>,
}

/// One way to lie.
#[derive(Clone, Default)]
pub(super) struct Overlay {
    /// For each leaf of the reflection and then for each attachment, the query's.
    pub places: Vec<Option<usize>>,
    pub translation: Translation,
    /// Conditions that the query has inside a leaf, and the reflection has not. They are on that leaf's columns.
    pub lifted: Vec<Expr>,
}

/// What one who looks for an overlay says on the way.
pub(super) trait Judge {
    type Found;

    /// Whether a scan of the reflection may be this one of the query, which reads the same table.
    fn check_scan(&self, own: usize, place: usize) -> Result<(), Miss>;

    /// Whether the query may lack this part. Attachments are counted after the leaves.
    fn check_optional(&self, part: usize) -> Result<(), Miss>;

    fn judge(&self, overlay: Overlay, ids: &mut Ids) -> Result<Self::Found, Miss>;
}

pub(super) struct Layer<'a, J> {
    pub view: &'a Block,
    pub query: &'a Block,
    /// What is certain of the rows around the query's block.
    pub context: &'a [Expr],
    pub judge: &'a J,
}

impl Translation {
    pub fn pair(&mut self, own: &Column, other: &Column) {
        self.columns.push((own.clone(), other.clone()));
    }

    /// A column that the query does not read gets a stand-in.
    pub fn expr(&mut self, expr: &Expr, ids: &mut Ids) -> Expr {
        expr.substitute(|column| {
            Some(match self.aliases.iter().find(|(own, _)| own == column) {
                Some((_, alias)) => self.expr(&alias.clone(), ids),
                None => Expr::column(&self.column(column, ids)),
            })
        })
    }

    pub fn column(&mut self, column: &Column, ids: &mut Ids) -> Column {
        if let Some((_, other)) = self.columns.iter().find(|(own, _)| own == column) {
            return other.clone();
        }
        let stand_in = ids.tentative_column(column.name().to_owned(), column.label().to_owned(), column.ty());
        self.pair(column, &stand_in);
        stand_in
    }
}

impl Overlay {
    pub fn has_leaf(&self, view: &Block, place: usize) -> bool {
        self.places[..view.leaves.len()].contains(&Some(place))
    }

    pub fn has_attachment(&self, view: &Block, place: usize) -> bool {
        self.places[view.leaves.len()..].contains(&Some(place))
    }

    /// The query's columns that come from under it.
    pub fn covered(&self, view: &Block, query: &Block) -> ColumnSet {
        let (leaves, attachments) = self.places.split_at(view.leaves.len());
        let of_leaves = leaves.iter().flatten().flat_map(|place| &query.leaves[*place].props().columns);
        let attached = attachments.iter().flatten().flat_map(|place| query.attachments[*place].columns());
        let mut covered: ColumnSet = of_leaves.chain(attached).collect();
        self.lifted.iter().for_each(|condition| covered.insert_all(condition.columns()));
        covered
    }

    /// The columns that either reads of a scan of the reflection, as the query's.
    pub fn scan_columns(&mut self, own: &Plan, other: &Plan, ids: &mut Ids) -> Vec<ScanColumn> {
        let mut columns = other.as_scan().map(|scan| scan.columns.clone()).unwrap_or_default();
        for read in own.as_scan().into_iter().flat_map(|scan| &scan.columns) {
            if columns.iter().all(|known| known.index != read.index) {
                columns.push(ScanColumn {
                    column: self.translation.column(&read.column, ids),
                    index: read.index,
                });
            }
        }
        columns
    }
}

impl<J: Judge> Layer<'_, J> {
    /// The first overlay that the judge takes. Those that cover more come first.
    pub fn find(&self, translation: Translation, ids: &mut Ids) -> Result<J::Found, Miss> {
        let (mut miss, mut steps) = (None, MOST_STEPS);
        let found = self.place_leaves(&mut Vec::new(), &translation, &mut steps, &mut miss, ids);
        found.ok_or_else(|| miss.unwrap_or_else(|| Miss::Shape(self.view.leaves[0].clone())))
    }

    fn place_leaves(
        &self,
        places: &mut Vec<Option<usize>>,
        start: &Translation,
        steps: &mut u32,
        miss: &mut Option<Miss>,
        ids: &mut Ids,
    ) -> Option<J::Found> {
        *steps = steps.checked_sub(1)?;
        let Some(leaf) = self.view.leaves.get(places.len()) else {
            places.iter().flatten().next()?;
            let overlay = Overlay { places: places.clone(), translation: start.clone(), lifted: Vec::new() };
            let judged = self.completed(overlay, ids).and_then(|overlay| self.judge.judge(overlay, ids));
            return judged.map_err(|why| self.note(why, places, miss)).ok();
        };
        for place in (0..self.query.leaves.len()).map(Some).chain([None]) {
            let checked = match (place.map(|place| (place, &self.query.leaves[place])), leaf.as_scan()) {
                (Some(_), _) if places.contains(&place) => continue,
                (Some((place, other)), Some(scan))
                    if other.as_scan().is_some_and(|own| own.table == scan.table) =>
                {
                    self.judge.check_scan(places.len(), place)
                }
                (Some((_, other)), None)
                    if std::mem::discriminant(other.op()) == std::mem::discriminant(leaf.op()) =>
                {
                    Ok(())
                }
                (Some(_), _) => continue,
                (None, Some(_)) => self.judge.check_optional(places.len()),
                (None, None) => Err(Miss::Shape(leaf.clone())),
            };
            places.push(place);
            let checked = checked.map_err(|why| self.note(why, places, miss)).ok();
            if let Some(found) = checked.and_then(|()| self.place_leaves(places, start, steps, miss, ids)) {
                return Some(found);
            }
            places.pop();
        }
        None
    }

    /// An overlay that passes over a table which the query has would blame the query for lacking it.
    fn note(&self, why: Miss, places: &[Option<usize>], miss: &mut Option<Miss>) {
        let table = |leaf: &Plan| leaf.as_scan().map(|scan| scan.table.id);
        let free = || (0..self.query.leaves.len()).filter(|place| !places.contains(&Some(*place)));
        let mut left_out = self.view.leaves.iter().zip(places).filter(|(_, place)| place.is_none());
        if miss.is_none()
            || !left_out.any(|(own, _)| free().any(|place| table(&self.query.leaves[place]) == table(own)))
        {
            why.keep_furthest(miss);
        }
    }

    /// Pairs the columns of the leaves, and finds the attachments.
    fn completed(&self, mut overlay: Overlay, ids: &mut Ids) -> Result<Overlay, Miss> {
        for (leaf, place) in self.view.leaves.iter().zip(&overlay.places) {
            let Some(other) = place.map(|place| &self.query.leaves[place]) else { continue };
            let Some((own, other)) = leaf.as_scan().zip(other.as_scan()) else {
                let lifted = alike(leaf, other, &mut overlay.translation, ids);
                overlay.lifted.extend(lifted.ok_or_else(|| Miss::Shape(leaf.clone()))?);
                continue;
            };
            for read in &own.columns {
                if let Some(same) = other.columns.iter().find(|same| same.index == read.index) {
                    overlay.translation.pair(&read.column, &same.column);
                }
            }
        }
        if self.view.attachments.is_empty() {
            return Ok(overlay);
        }
        let attached = self.query.attached_columns();
        let context = self.query.exprs().filter(|condition| !condition.columns().intersects(&attached));
        let context = context.chain(&overlay.lifted);
        let context: Vec<Expr> = context.chain(self.context).cloned().collect();
        for own in &self.view.attachments {
            let mut free =
                (0..self.query.attachments.len()).filter(|place| !overlay.has_attachment(self.view, *place));
            let found = free.find_map(|place| {
                let other = &self.query.attachments[place];
                Some((place, attached_alike(own, other, &context, &overlay.translation, ids)?))
            });
            match found {
                Some((place, translation)) => {
                    overlay.places.push(Some(place));
                    overlay.translation = translation;
                }
                None if self.query.attachments.iter().any(|other| other.kind == own.kind) => {
                    self.judge
                        .check_optional(overlay.places.len())
                        .map_err(|_| Miss::Shape(own.node.clone()))?;
                    overlay.places.push(None);
                }
                None => {
                    self.judge.check_optional(overlay.places.len())?;
                    overlay.places.push(None);
                }
            }
        }
        Ok(overlay)
    }
}
