//! `planlab lesson`, and through it the lessons that come with the page.

use planlab_lesson::{Block, Lesson};

use super::*;

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn built_in() -> Vec<PathBuf> {
    let files = std::fs::read_dir(project_file("static/lessons")).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

fn checked(name: &str, text: &str) -> Outcome {
    let file =
        folder(name, &[("lesson.md", text), ("owners.csv", "id,name\n1,Omar\n2,Lena\n")]).join("lesson.md");
    planlab(&["lesson", file.to_str().unwrap()], "")
}

#[test]
fn each_built_in_lesson_bears_out_every_number_and_rule_that_it_cites() {
    for file in built_in() {
        let outcome = planlab(&["lesson", file.to_str().unwrap()], "");
        assert!(outcome.code == 0 && outcome.out.lines().count() == 1, "{}{}", outcome.out, outcome.err);
    }
}

#[test]
fn there_are_twenty_two_and_each_has_all_of_its_parts() {
    assert_eq!(built_in().len(), 22);
    for file in built_in() {
        let lesson = Lesson::read(&std::fs::read(&file).unwrap()).unwrap();
        let has = |is_it: fn(&Block) -> bool| lesson.blocks().any(is_it);
        let parts = [
            lesson.question.ends_with('?'),
            has(|block| matches!(block, Block::Query(_))),
            has(|block| matches!(block, Block::Predict(_))),
            has(|block| matches!(block, Block::CounterExample(_))),
            has(|block| matches!(block, Block::Exercise(_))),
            lesson.citations.len() >= 5,
        ];
        assert_eq!(parts, [true; 6], "{}", file.display());
    }
}

#[test]
fn the_example_of_the_guide_is_a_sound_lesson() {
    let guide = std::fs::read_to_string(project_file("docs/lesson-format.md")).unwrap();
    let outcome = checked("guide-lesson", guide.split("````").nth(1).unwrap().trim_start_matches("markdown"));
    assert!(outcome.out.contains(": ok"), "{}", outcome.out);
}

#[test]
fn each_kind_of_untruth_is_caught_at_its_line() {
    let version_1 = std::fs::read_to_string(project_file("tests/browser/fixtures/lesson-1.md")).unwrap();
    assert_eq!(checked("true-lesson", &version_1).code, 0);
    let untruths = [
        ("{{3: rows of", "{{4: rows of", ":23: the text says 4, but it is 3"),
        ("{{Lena: lost", "{{Omar: lost", ":39: the text says Omar, but it is \"Lena\""),
        ("{{declines outer", "{{fires outer", ":23: outer_join_to_inner should fire, but it does not"),
        ("{{fires remove_project", "{{fires remove_projekt", "there is no rule remove_projekt"),
        ("rule: outer_join_to_inner", "rule: merge_filters", "merge_filters cannot be forced"),
        ("select: Filter", "select: Window", "should have a \"Window\" to select"),
        ("at step 0 = 0", "at step 0 = 1", "It has no outer join, but it is 0"),
        (
            "start: SELECT name FROM owners o",
            "start: SELECT name FROM owners EXCEPT ALL SELECT name FROM owners WHERE id IN (SELECT owner FROM pet)",
            "passes its checks already",
        ),
        ("INTO pet", "INTO pets", ":8: in the set-up, there is no table pets"),
    ];
    for (truth, untruth, message) in untruths {
        let outcome = checked("untrue-lesson", &version_1.replace(truth, untruth));
        assert!(outcome.code == 1 && outcome.out.contains(message), "{untruth}: {}", outcome.out);
    }
}
