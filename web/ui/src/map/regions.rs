//! The patches of neighbouring cells that one plan wins.

use super::Sweep;

#[derive(Debug, PartialEq)]
pub struct Region {
    pub plan: usize,
    pub cells: Vec<usize>,
    /// The cell that lies deepest inside it, where its letter goes.
    pub heart: usize,
    /// From there to the nearest cell outside it, in cells.
    pub depth: usize,
}

pub fn regions(sweep: &Sweep) -> Vec<Region> {
    let (colours, extent) = (sweep.colours(), sweep.extent());
    let neighbours = |cell: usize| {
        let [column, row] = sweep.place(cell);
        let across = [(column > 0).then(|| cell - 1), (column + 1 < extent[0]).then_some(cell + 1)];
        let along = [(row > 0).then(|| cell - extent[0]), (row + 1 < extent[1]).then_some(cell + extent[0])];
        across.into_iter().chain(along.into_iter().filter(move |_| extent[1] > 1))
    };
    // Each round of peeling leaves the cells whose neighbours are all of their plan, and as deep.
    let mut depths = vec![1; colours.len()];
    for depth in 1..extent[0].max(extent[1]) {
        for cell in 0..colours.len() {
            let is_inner = |other: Option<usize>| {
                other.is_some_and(|other| colours[other] == colours[cell] && depths[other] >= depth)
            };
            if depths[cell] == depth && neighbours(cell).all(is_inner) {
                depths[cell] += 1;
            }
        }
    }
    let (mut regions, mut is_taken) = (Vec::new(), vec![false; colours.len()]);
    for (start, plan) in colours.iter().enumerate().filter_map(|(cell, plan)| Some((cell, (*plan)?))) {
        if std::mem::replace(&mut is_taken[start], true) {
            continue;
        }
        let (mut cells, mut visited) = (vec![start], 0);
        while let Some(&cell) = cells.get(visited) {
            let alike = neighbours(cell).flatten().filter(|other| colours[*other] == Some(plan));
            cells.extend(alike.filter(|other| !std::mem::replace(&mut is_taken[*other], true)));
            visited += 1;
        }
        let depth = cells.iter().map(|cell| depths[*cell]).max().unwrap_or(1);
        let deepest: Vec<_> = cells.iter().filter(|cell| depths[**cell] == depth).collect();
        regions.push(Region { plan, heart: *deepest[deepest.len() / 2], depth, cells });
    }
    regions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::swept;

    #[test]
    fn a_plan_that_wins_twice_has_two_regions() {
        let found = regions(&swept(&[15], |column, _| u64::from((5..10).contains(&column))));
        assert_eq!(
            found.iter().map(|region| (region.plan, region.heart)).collect::<Vec<_>>(),
            [(0, 2), (1, 7), (0, 12)]
        );
    }

    #[test]
    fn the_letter_of_a_bent_region_lies_inside_it() {
        let sweep = swept(&[33, 33], |column, row| u64::from(column > 4 && row > 4));
        let found = regions(&sweep);
        assert_eq!(found.len(), 2);
        assert!(found[0].cells.contains(&found[0].heart) && found[0].depth >= 3);
        assert!(sweep.place(found[1].heart).iter().all(|index| (17..=20).contains(index)));
    }
}
