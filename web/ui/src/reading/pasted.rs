//! Pasted text, and the name of its table.

const STATEMENT_STARTS: [&str; 9] =
    ["SELECT", "WITH", "CREATE", "INSERT", "UPDATE", "DELETE", "EXPLAIN", "SET", "--"];

/// Whether text can be taken for a table unasked. A word or a query is more likely meant for the editor.
pub fn looks_like_rows(text: &str) -> bool {
    let text = text.trim();
    let first_word = text.split([' ', '\r', '\n']).next().unwrap_or_default();
    let is_sql = STATEMENT_STARTS.iter().any(|start| start.eq_ignore_ascii_case(first_word));
    !is_sql && (text.contains(['\n', '\r']) || text.starts_with(['[', '{']))
}

/// `wanted`, or the first of `wanted_2`, `wanted_3` and so on that is not taken.
pub fn free_name(wanted: &str, taken: &[String]) -> String {
    let (mut name, mut suffix) = (wanted.to_owned(), 1);
    while is_taken(&name, taken) {
        suffix += 1;
        name = format!("{wanted}_{suffix}");
    }
    name
}

/// Why a new table cannot have this name.
pub fn name_fault(name: &str, taken: &[String]) -> Option<&'static str> {
    let is_word = name.chars().all(|character| character.is_alphanumeric() || character == '_');
    if !is_word || !name.starts_with(|first: char| !first.is_numeric()) {
        return Some("Use letters, digits and _, and do not begin with a digit.");
    }
    is_taken(name, taken).then_some("Another table has this name.")
}

fn is_taken(name: &str, taken: &[String]) -> bool {
    let name = name.to_lowercase();
    taken.iter().any(|other| other.to_lowercase() == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_and_single_words_are_not_rows() {
        let texts = ["a\tb\n1\t2\n", "[{\"a\": 1}]", "set,rep\n1,2", "select 1\nfrom t", "Lisbon\n", ""];
        assert_eq!(texts.map(looks_like_rows), [true, true, true, false, false, false]);
    }

    #[test]
    fn a_new_table_never_takes_the_name_of_another() {
        let taken = ["Pasted".to_owned(), "pasted_2".to_owned()];
        assert_eq!(free_name("pasted", &taken), "pasted_3");
        let names = ["PASTED", "2nd", "a b", "", "données_2"];
        assert_eq!(names.map(|name| name_fault(name, &taken).is_none()), [false, false, false, false, true]);
    }
}
