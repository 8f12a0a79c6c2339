//! Operators in relational algebra. One that has no symbol there keeps its word.

const SYMBOLS: [(&str, &str); 22] = [
    ("scan", ""),
    ("filter", "σ"),
    ("project", "π"),
    ("product", "×"),
    ("join", "⋈"),
    ("left join", "⟕"),
    ("right join", "⟖"),
    ("full join", "⟗"),
    ("semi join", "⋉"),
    ("anti join", "▷"),
    ("single join", "⟕ single"),
    ("mark join", "⋉ mark"),
    ("aggregate", "γ"),
    ("grouping sets", "γ sets"),
    ("distinct", "δ"),
    ("window", "ω"),
    ("union", "∪"),
    ("union all", "⊎"),
    ("intersect", "∩"),
    ("except", "−"),
    ("sort", "τ"),
    ("sort + limit", "τ + Limit"),
];

/// A table stands for itself, so a scan has an empty symbol.
pub fn symbol(operator: &str) -> Option<String> {
    let words = operator.to_lowercase();
    let (words, qualifier) =
        words.strip_prefix("dependent ").map_or((&*words, ""), |rest| (rest, " dependent"));
    SYMBOLS.iter().find(|(own, _)| *own == words).map(|(_, symbol)| format!("{symbol}{qualifier}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependent_join_is_its_kind_with_a_word_and_a_method_has_no_symbol() {
        let symbols = ["Left join", "Dependent semi join", "HashJoin"].map(symbol);
        assert_eq!(symbols, [Some("⟕".to_owned()), Some("⋉ dependent".to_owned()), None]);
    }
}
