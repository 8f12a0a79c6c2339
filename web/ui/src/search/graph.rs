//! A query graph in pixels, and which of its parts are in the light.

use std::fmt::Write;

use planlab_protocol::{GraphEdge, JoinBlock};
use unicode_width::UnicodeWidthStr;

use super::grid::RISE;
use crate::format::shortened;
use crate::scene::{Point, Rect, Size};

const LONGEST_NAME: usize = 16;
/// Of the text in tables, and of that on edges. Both are monospaced.
const LETTER_WIDTH: f64 = 7.2;
const SMALL_LETTER_WIDTH: f64 = 6.6;
const TABLE_HEIGHT: f64 = 22.0;
/// Around a name, with the table's chip.
const TABLE_PADDING: f64 = 25.0;
const LABEL_HEIGHT: f64 = 14.0;
const MARGIN: f64 = 10.0;
const GAP: f64 = 8.0;
const WIDEST_PITCH: Size = Size { width: 220.0, height: 120.0 };
/// With more edges, conditions on them would hide the shape of the graph.
const MOST_LABELS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub size: Size,
    pub tables: Vec<Rect>,
    pub edges: Vec<EdgeShape>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EdgeShape {
    pub path: String,
    /// Its text, where that covers nothing.
    pub label: Option<(Rect, String)>,
}

/// How a table or an edge stands to the subset that is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Light {
    /// No subset is looked at.
    Plain,
    Outside,
    Inside,
    First,
    Second,
    /// An edge between the two halves.
    Joining,
}

impl Light {
    pub fn name(self) -> &'static str {
        ["plain", "outside", "inside", "first", "second", "joining"][self as usize]
    }
}

pub fn lit_table(lit: &[Vec<u32>; 3], table: u32) -> Light {
    match lit.iter().position(|tables| tables.contains(&table)) {
        Some(part) => [Light::First, Light::Second, Light::Inside][part],
        None if lit.iter().all(Vec::is_empty) => Light::Plain,
        None => Light::Outside,
    }
}

pub fn lit_edge(lit: &[Vec<u32>; 3], edge: &GraphEdge) -> Light {
    let lights = edge.sides.iter().flatten().map(|table| lit_table(lit, *table));
    let joint = |one, other| match (one, other) {
        _ if one == other => one,
        (Light::Outside, _) | (_, Light::Outside) => Light::Outside,
        _ => Light::Joining,
    };
    lights.reduce(joint).unwrap_or(Light::Plain)
}

pub fn label_of(name: &str) -> String {
    match name.chars().count() > LONGEST_NAME {
        true => format!("{}…", shortened(name, LONGEST_NAME - 1)),
        false => name.to_owned(),
    }
}

fn table_width(name: &str) -> f64 {
    label_of(name).width() as f64 * LETTER_WIDTH + TABLE_PADDING
}

/// With the gap to its neighbour.
pub fn widest_table(block: &JoinBlock) -> f64 {
    block.tables.iter().map(|table| table_width(&table.name)).fold(0.0, f64::max) + GAP
}

fn around(middle: Point, width: f64, height: f64) -> Rect {
    Rect { x: middle.x - width / 2.0, y: middle.y - height / 2.0, width, height }
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

impl Drawing {
    /// Stretches the places of a grid over the room. It grows beyond that before tables would touch.
    pub fn new(block: &JoinBlock, places: &[Point], room: Size) -> Drawing {
        let spots = places.iter().map(|place| Rect { x: place.x, y: place.y / RISE, ..Rect::default() });
        let used = spots.reduce(Rect::union).unwrap_or_default();
        let fit = |room: f64, steps: f64, own: f64, most: f64| {
            let pitch = ((room - 2.0 * MARGIN - own) / steps.max(0.5)).min(most).max(own);
            (pitch, room.max(pitch * steps + own))
        };
        let (across, width) = fit(room.width, used.width, widest_table(block), WIDEST_PITCH.width);
        let (down, height) = fit(room.height, used.height, TABLE_HEIGHT + GAP, WIDEST_PITCH.height);
        let middle = |place: &Point| Point {
            x: width / 2.0 + (place.x - used.middle()) * across,
            y: height / 2.0 + (place.y / RISE - used.y - used.height / 2.0) * down,
        };
        let middles: Vec<Point> = places.iter().map(middle).collect();
        let tables = block.tables.iter().zip(&middles);
        let tables = tables.map(|(table, middle)| around(*middle, table_width(&table.name), TABLE_HEIGHT));
        let mut drawing =
            Drawing { size: Size { width, height }, tables: tables.collect(), edges: Vec::new() };
        for edge in &block.edges {
            let (path, trunk) = route(edge, &middles);
            let whole = (block.edges.len() <= MOST_LABELS).then(|| whole_label(edge));
            let mut texts = whole.into_iter().chain([edge.kind.clone()]).filter(|text| !text.is_empty());
            let label = texts.find_map(|text| Some((drawing.room_for(&text, trunk)?, text)));
            drawing.edges.push(EdgeShape { path, label });
        }
        drawing
    }

    fn room_for(&self, text: &str, [from, to]: [Point; 2]) -> Option<Rect> {
        let width = text.width() as f64 * SMALL_LETTER_WIDTH;
        let labels = self.edges.iter().filter_map(|edge| Some(edge.label.as_ref()?.0));
        let taken: Vec<Rect> = labels.chain(self.tables.iter().copied()).collect();
        let lifted = |share, by: f64| Point { y: from.towards(to, share).y - by, ..from.towards(to, share) };
        // On a flat edge, text would hide all of the line. No spot is on the arrow.
        let spots = match (to.y - from.y).abs() < 3.0 * LABEL_HEIGHT {
            true => [LABEL_HEIGHT, -LABEL_HEIGHT, TABLE_HEIGHT, 2.0 * TABLE_HEIGHT].map(|by| lifted(0.5, by)),
            false => [0.45, 0.35, 0.52, 0.25].map(|share| lifted(share, 0.0)),
        };
        spots.into_iter().map(|spot| around(spot, width, LABEL_HEIGHT)).find(|rect| {
            let is_inside = rect.x >= 0.0 && rect.y >= 0.0 && rect.right() <= self.size.width;
            is_inside && !taken.iter().any(|other| overlap(*rect, *other))
        })
    }
}

fn whole_label(edge: &GraphEdge) -> String {
    let more = if edge.conditions.len() > 1 { ", …" } else { "" };
    match edge.conditions.first() {
        Some(first) if edge.kind.is_empty() => format!("{first}{more}"),
        Some(first) => format!("{}: {first}{more}", edge.kind),
        None => String::new(),
    }
}

/// The SVG path of an edge, and the ends of its trunk. A side of several tables forks from the trunk.
fn route(edge: &GraphEdge, middles: &[Point]) -> (String, [Point; 2]) {
    let centres = edge.sides.each_ref().map(|side| {
        let mean = |(seen, mean): (f64, Point), table: &u32| {
            (seen + 1.0, mean.towards(middles[*table as usize], 1.0 / (seen + 1.0)))
        };
        side.iter().fold((0.0, Point::default()), mean).1
    });
    let fork = |side: usize| if edge.sides[side].len() > 1 { 0.4 } else { 0.0 };
    let trunk @ [from, to] = [0, 1].map(|side| centres[side].towards(centres[1 - side], fork(side)));
    let mut path = String::new();
    let mut line = |a: Point, b: Point| _ = write!(path, "M{:.1} {:.1}L{:.1} {:.1}", a.x, a.y, b.x, b.y);
    line(from, to);
    for (side, end) in edge.sides.iter().zip(trunk).filter(|(side, _)| side.len() > 1) {
        side.iter().for_each(|table| line(end, middles[*table as usize]));
    }
    if edge.is_directed {
        let length = (to.x - from.x).hypot(to.y - from.y).max(1.0);
        let (x, y, tip) = ((to.x - from.x) / length, (to.y - from.y) / length, from.towards(to, 0.7));
        for turn in [-4.5, 4.5] {
            line(tip, Point { x: tip.x - 8.0 * x + turn * y, y: tip.y - 8.0 * y - turn * x });
        }
    }
    (path, trunk)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Grid;
    use crate::search::fixtures::{block, edge, snowflake};

    const ROOM: Size = Size { width: 340.0, height: 300.0 };

    fn drawn(block: &JoinBlock, room: Size) -> Drawing {
        let grid = Grid::fitting(block.tables.len(), room.width / widest_table(block));
        Drawing::new(block, &grid.place(block), room)
    }

    #[test]
    fn nothing_overlaps_or_leaves_the_drawing_in_any_room() {
        let mut long_names = snowflake();
        long_names
            .tables
            .iter_mut()
            .for_each(|table| table.name = format!("{}_of_the_warehouse", table.name));
        for block in [snowflake(), long_names, block(4, [(0, 1), (1, 2), (2, 3)]), block(2, [])] {
            for room in [ROOM, Size { width: 90.0, height: 40.0 }, Size { width: 900.0, height: 700.0 }] {
                let Drawing { size, mut tables, edges } = drawn(&block, room);
                tables.extend(edges.iter().filter_map(|edge| Some(edge.label.as_ref()?.0)));
                for (index, rect) in tables.iter().enumerate() {
                    assert!(rect.x >= 0.0 && rect.right() <= size.width, "{rect:?} in {size:?}");
                    assert!(rect.y >= 0.0 && rect.bottom() <= size.height, "{rect:?} in {size:?}");
                    assert!(!tables[..index].iter().any(|other| overlap(*rect, *other)), "{rect:?}");
                }
            }
        }
    }

    #[test]
    fn seventeen_tables_fit_a_small_pane() {
        assert_eq!(drawn(&snowflake(), ROOM).size, ROOM);
    }

    #[test]
    fn only_a_small_graph_has_its_conditions_on_its_edges() {
        let labels = |block| drawn(&block, ROOM).edges.iter().filter(|edge| edge.label.is_some()).count();
        assert_eq!([labels(block(3, [(0, 1), (1, 2)])), labels(snowflake())], [2, 0]);
    }

    #[test]
    fn a_hyperedge_forks_and_a_directed_edge_has_an_arrow() {
        let middles = [(0.0, 0.0), (0.0, 100.0), (100.0, 50.0)].map(|(x, y)| Point { x, y });
        let (path, _) = route(&edge(&[0, 1], &[2]), &middles);
        assert_eq!(path, "M40.0 50.0L100.0 50.0M40.0 50.0L0.0 0.0M40.0 50.0L0.0 100.0");
        let (path, _) = route(&GraphEdge { is_directed: true, ..edge(&[0], &[1]) }, &middles);
        assert_eq!(path, "M0.0 0.0L0.0 100.0M0.0 70.0L-4.5 62.0M0.0 70.0L4.5 62.0");
    }

    #[test]
    fn an_edge_joins_the_halves_only_if_it_lies_wholly_in_them() {
        let lit = [vec![0, 1], vec![2], vec![]];
        let edges = [edge(&[0], &[1]), edge(&[0, 1], &[2]), edge(&[0, 3], &[2])];
        assert_eq!(edges.map(|edge| lit_edge(&lit, &edge)), [Light::First, Light::Joining, Light::Outside]);
    }
}
