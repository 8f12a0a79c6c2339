//! Line breaks and indentation.

/// A list or a condition that is longer than this is put on several lines.
const LINE: usize = 80;

/// A subquery that is no longer than this stays on one line.
const SHORT_QUERY: usize = 48;

/// Replaces the line breaks of the layout, and leaves those inside text and quoted names.
fn replace_breaks(sql: &str, replacement: &str) -> String {
    let mut replaced = String::with_capacity(sql.len());
    let mut open_quote = None;
    for character in sql.chars() {
        match (character, open_quote) {
            ('\n', None) => {
                replaced.push_str(replacement);
                continue;
            }
            ('\'' | '"', None) => open_quote = Some(character),
            _ if open_quote == Some(character) => open_quote = None,
            _ => {}
        }
        replaced.push(character);
    }
    replaced
}

/// Indents all lines but the first.
pub(super) fn hanging(sql: &str) -> String {
    replace_breaks(sql, "\n  ")
}

pub(super) fn fit_one_line(parts: &[String]) -> bool {
    parts.iter().map(|part| part.len() + 2).sum::<usize>() <= LINE
        && !parts.iter().any(|part| part.contains('\n'))
}

/// A keyword and its comma list, on one line or with one line for each item.
pub(super) fn listed(keyword: &str, items: &[String]) -> String {
    if items.len() == 1 || fit_one_line(items) {
        return format!("{keyword} {}", items.join(", "));
    }
    format!("{keyword}\n  {}", hanging(&items.join(",\n")))
}

pub(super) fn parenthesized(query: &str) -> String {
    if query.len() <= SHORT_QUERY && !query.contains("\n ") {
        return format!("({})", replace_breaks(query, " "));
    }
    format!("(\n  {}\n)", hanging(query))
}
