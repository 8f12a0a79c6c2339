use planlab_protocol::{Figure, Measure, Moment};

use super::*;

const HEAD: &str = "---\nplanlab-lesson: 1\ntitle: Joins\n---\n";
const QUERY: &str = "```query\nname: first\nsql:\n  SELECT 1\n    FROM t\n```\n";

fn read(body: &str) -> Result<Lesson, Fault> {
    Lesson::read(format!("{HEAD}{body}").as_bytes())
}

fn texts(markup: &Markup, found: &mut Vec<String>) {
    match markup {
        Markup::Text(text) | Markup::Listing { text, .. } => found.push(text.clone()),
        Markup::Element(element, contents) => {
            found.extend(matches!(element, Element::Link(_)).then(|| format!("{element:?}")));
            contents.iter().for_each(|inner| texts(inner, found));
        }
        _ => {}
    }
}

#[test]
fn html_stays_text_and_only_web_addresses_are_links() {
    let body = "<script>alert(1)</script>\n\nA <b onclick=\"x\">b</b> [c](javascript:alert(1)) [d](https://example.org) ![e](https://example.org/e.png)";
    let mut found = Vec::new();
    for block in read(body).unwrap().blocks() {
        let Block::Text(markup) = block else { panic!("{block:?}") };
        texts(markup, &mut found);
    }
    let link = "Link(\"https://example.org\")";
    assert_eq!(
        found,
        ["<script>alert(1)</script>", "A <b onclick=\"x\">b</b> ", "c", " ", link, "d", " ", "e"]
    );
}

#[test]
fn a_citation_belongs_to_the_query_above_it_unless_it_names_another() {
    let second = "```query\nname: second\nsql: SELECT 2\n```\n";
    let body = format!(
        "{{{{1: rows in second}}}}\n\n{QUERY}\n{second}\n{{{{12: rows of \"Filter: x in y\"\nat step 0}}}}, {{{{fires a_b_c in first}}}}"
    );
    let lesson = read(&body).unwrap();
    assert_eq!(lesson.queries[0].sql, "SELECT 1\n  FROM t");
    assert_eq!(
        lesson.citations.iter().map(|cited| (cited.query, cited.line)).collect::<Vec<_>>(),
        [(1, 5), (1, 19), (0, 20)]
    );
    let measure = Measure::Operator(Figure::Rows, "Filter: x in y".into(), Moment::Number(0));
    assert_eq!(lesson.citations[1].cited, Cited::Value("12".into(), measure));
}

#[test]
fn a_fault_names_its_line() {
    let fault = |body: &str| read(body).unwrap_err().to_string();
    assert_eq!(fault("Text\n\n```query\nname: a\n```"), "line 7: a query needs \"sql:\"");
    assert!(
        fault("```query\nsql: SELECT 1\nFROM t\n```").starts_with("line 7: a line of a query is indented")
    );
    assert_eq!(
        fault(&format!("{QUERY}\nA\n{{{{3: size}}}}")),
        "line 13: \"size\" is no measure that a lesson can cite"
    );
    assert_eq!(
        fault(&format!("{QUERY}{{{{3: rows in other}}}}")),
        "line 11: the lesson has no query named other"
    );
    assert!(fault(&format!("{QUERY}{{{{3: rows")).contains("lacks its"));
    assert!(fault(&"> ".repeat(5000)).contains("nested too deeply"));
    assert!(
        fault("1. Run\n\n   ```Query\n   sql: SELECT 1\n   ```").starts_with("line 7: a query block cannot")
    );
    assert!(fault("").contains("nothing after"));
}

#[test]
fn other_files_and_later_versions_are_refused() {
    let fault = |text: &str| Lesson::read(text.as_bytes()).unwrap_err().message;
    assert!(fault("# Notes").contains("begins with"));
    assert!(fault("---\nplanlab-lesson: 2\nnovelty: yes\n---\nA").contains("needs a newer planlab"));
    assert!(fault("---\nplanlab-lesson: 1\ntitle: A\ndata: ../a.csv\n---\nA").contains("plain name"));
}

#[test]
fn any_line_end_and_encoding_will_do() {
    let text = format!("{HEAD}## Größe\n\n{QUERY}");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    for bytes in [format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16, latin] {
        assert_eq!(Lesson::read(&bytes), Lesson::read(text.as_bytes()));
    }
    assert_eq!(Lesson::read(text.as_bytes()).unwrap().sections[0].title, "Größe");
}

#[test]
fn no_cut_of_a_lesson_panics() {
    let text = format!(
        "{HEAD}## é\n{QUERY}```predict\nask: é {{{{1: rows}}}}\nchoice: 2\nanswer: *1*\n```\n| a |\n|---|\n| é |\n"
    );
    let read = (0..=text.len()).filter(|end| Lesson::read(&text.as_bytes()[..*end]).is_ok());
    assert!(read.count() > 10);
}

#[test]
fn a_number_counts_to_the_decimals_that_are_cited_and_a_list_in_any_order() {
    let accepts = |cited: &str, answer| Cited::Value(cited.into(), Measure::Rewrites).accepts(answer);
    assert!(accepts("1,020", "1020.4") && accepts("37.5", "37.54") && accepts("Bo and Ada", "ada, Bo"));
    assert!(
        !accepts("37.5", "38") && !accepts("15", "1,5") && !accepts("Bo", "Ada, Bo") && !accepts("0", "")
    );
}

#[test]
fn numbers_outside_citations_are_noted() {
    let lesson =
        read(&format!("{QUERY}Step 0 of lesson 2 makes `5` or 12, not three rows, but {{{{4: rows}}}}."))
            .unwrap();
    assert_eq!(lesson.unchecked, [(11, "12".to_owned()), (11, "three".to_owned())]);
}
