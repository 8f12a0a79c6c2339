use super::*;
use crate::diff::PlanDiff;
use crate::fixtures::{node, pushdown};
use crate::scene::Room;

const HOSTILE: &str = "</text><script>x</script> \\input{a} %&\u{1}";

fn figure(plan: &planlab_protocol::PlanNode, diff: &PlanDiff, title: &str, is_unsound: bool) -> Figure {
    let extras = Extras { title, shows_title: false, is_unsound, counts: &[], tables: &[] };
    Figure::new(&Scene::new(plan, diff, Room::WIDE), &extras)
}

fn hostile() -> Figure {
    let plan = node(1, "Filter", &[(1, HOSTILE)], vec![]);
    figure(&plan, &PlanDiff::unmarked(&plan), HOSTILE, true)
}

#[test]
fn each_operator_edge_and_mark_is_drawn_inside_the_frame() {
    let (before, after) = pushdown();
    let figure = figure(&after, &PlanDiff::new(&before, &after, None), "Step 1", false);
    let (svg, tikz) = (figure.svg(""), figure.tikz());
    assert_eq!((svg.matches("<path").count(), tikz.matches("\\draw").count()), (3, 3));
    assert!(svg.contains("d.name = 'Eng'") && svg.contains(">+<") && tikz.contains("\\textbf{Filter}"));
    for shape in &figure.shapes {
        if let Shape::Box { rect, .. } = shape {
            let frame = figure.frame;
            assert!(
                frame.x < rect.x
                    && frame.y < rect.y
                    && rect.right() < frame.right()
                    && rect.bottom() < frame.bottom()
            );
        }
    }
}

#[test]
fn the_users_text_stays_text_in_svg_and_html() {
    let mut handout = Handout::new(HOSTILE.into(), vec![HOSTILE.into()]);
    let [heading, phase, reason] = [HOSTILE; 3].map(String::from);
    handout.add(&Sheet { heading, phase, reason, figures: vec![("Rows", HOSTILE.into())], plan: hostile() });
    for file in [hostile().svg(""), handout.html("", false)] {
        assert!(
            !file.contains("<script") && !file.contains('\u{1}') && file.contains("&lt;script&gt;"),
            "{file}"
        );
    }
    assert_eq!(handout.html("", true).matches("<script").count(), 1);
}

#[test]
fn the_users_text_stays_text_in_tikz() {
    let tikz = hostile().tikz();
    let body: String = tikz.lines().filter(|line| !line.starts_with('%')).collect();
    assert!(
        !body.contains("\\input") && !body.contains('%') && body.contains("{\\char92}input{\\char123}a"),
        "{tikz}"
    );
}

#[test]
fn an_unsound_plan_always_shows_its_title() {
    let (plan, _) = pushdown();
    let drawn = |is_unsound| {
        figure(&plan, &PlanDiff::unmarked(&plan), "Unsound", is_unsound).tikz().contains("Unsound")
    };
    assert_eq!([drawn(false), drawn(true)], [false, true]);
}
