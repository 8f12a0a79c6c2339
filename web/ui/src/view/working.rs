//! How an estimate or a cost was worked out, line by line.

use leptos::prelude::*;
use planlab_protocol::Formula;

pub fn working(lines: &[Formula]) -> AnyView {
    let line = |formula: &Formula| {
        let part = |text: &str| view! { <span>"= "{text.to_owned()}" "</span> };
        let origin = origin(formula).map(|origin| view! { <span>{format!("({origin})")}</span> });
        view! {
            <li>
                <var>{formula.name.clone()}</var>
                " "
                {steps(formula).into_iter().map(part).collect_view()}
                <strong>"= "{formula.value.clone()}</strong>
                {origin}
            </li>
        }
    };
    view! { <ol class="working-lines" data-testid="working">{lines.iter().map(line).collect_view()}</ol> }
        .into_any()
}

/// Where a statistic comes from, which is no step of a calculation.
fn origin(formula: &Formula) -> Option<&str> {
    formula.symbols.strip_prefix("statistic: ").filter(|_| formula.numbers == formula.value)
}

/// What stands between the name and the value, without saying anything twice.
fn steps(formula: &Formula) -> Vec<&str> {
    let Formula { name, symbols, numbers, value } = formula;
    let symbols = (symbols != name && symbols != numbers && origin(formula).is_none()).then_some(symbols);
    symbols.into_iter().chain([numbers]).filter(|step| *step != value).map(String::as_str).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_said_twice() {
        let steps_of = |parts: [&str; 4]| {
            let [name, symbols, numbers, value] = parts.map(str::to_owned);
            steps(&Formula { name, symbols, numbers, value }).join(" = ")
        };
        assert_eq!(steps_of(["rows", "L × s", "100 × 0.15", "15"]), "L × s = 100 × 0.15");
        assert_eq!(steps_of(["rows", "L", "100", "100"]), "L");
        assert_eq!(steps_of(["s", "1 / 4", "1 / 4", "0.25"]), "1 / 4");
        assert_eq!(steps_of(["s", "0.25", "0.25", "0.25"]), "");
        assert_eq!(steps_of(["rows(t)", "statistic: all rows", "4", "4"]), "");
    }
}
