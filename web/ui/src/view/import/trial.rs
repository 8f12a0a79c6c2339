//! The first rows under the panel's choices, with each column's type open to change in its heading.

use leptos::prelude::*;
use planlab_protocol::{Cell, ImportPreview, TYPE_OPTION_PREFIX};

use super::picker::picker;
use crate::format::{counted, shortened};
use crate::reading::is_type;
use crate::state::Draft;
use crate::view::pager::Pager;

const COLUMNS_AT_ONCE: u32 = 25;
const LONGEST_CELL: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Heading {
    Changeable { name: String, option: String },
    Fixed { name: String, type_name: String },
}

/// Without rows, the choices alone tell of the columns.
fn headings(preview: &ImportPreview) -> Vec<Heading> {
    let types = || preview.report.choices.iter().filter(|choice| is_type(&choice.option));
    if preview.columns.is_empty() {
        return types()
            .map(|choice| Heading::Changeable { name: choice.label.clone(), option: choice.option.clone() })
            .collect();
    }
    let heading = |name: &String, type_name: &String| match types()
        .find(|choice| choice.option.strip_prefix(TYPE_OPTION_PREFIX) == Some(name))
    {
        Some(choice) => Heading::Changeable { name: name.clone(), option: choice.option.clone() },
        None => Heading::Fixed { name: name.clone(), type_name: type_name.clone() },
    };
    preview.columns.iter().map(|column| heading(&column.name, &column.type_name)).collect()
}

pub fn first_rows(draft: Draft) -> AnyView {
    let all = Memo::new(move |_| draft.trial.get().map(|trial| headings(&trial.preview)).unwrap_or_default());
    let pager = Pager::new("Columns", COLUMNS_AT_ONCE, move || all.read().len() as u32);
    let shown = move || all.read().get(pager.range()).unwrap_or_default().to_vec();
    let rows = move || {
        let (trial, range) = (draft.trial.get()?, pager.range());
        let row = |cells: &Vec<Cell>| {
            let cells = cells.iter().zip(&trial.preview.columns).take(range.end).skip(range.start);
            view! { <tr>{cells.map(|(value, column)| cell(value.as_deref(), column.numeric)).collect_view()}</tr> }
        };
        Some(trial.preview.rows.iter().map(row).collect_view())
    };
    let caption = move || {
        let Some(trial) = draft.trial.get() else { return "Reading the first rows…".to_owned() };
        let rows = counted(trial.preview.rows.len() as u64, "row");
        match trial.preview.failure {
            Some(_) if trial.preview.rows.is_empty() => String::new(),
            Some(_) => "The rows as they were before this change".to_owned(),
            None if trial.guessed.is_empty() => format!("A preview of {rows}"),
            None => format!("Types marked “so far” go by these {rows}. Apply goes by the whole file."),
        }
    };
    view! {
        <div class="sheet-frame" role="region" aria-label="First rows" tabindex="0">
            <table class="plain-table" hidden=move || all.read().is_empty()>
                <thead>
                    <tr><For each=shown key=Clone::clone children=move |column| heading(draft, column) /></tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        <div class="bar"><p class="quiet grow" role="status">{caption}</p>{pager.buttons()}</div>
    }
    .into_any()
}

fn heading(draft: Draft, heading: Heading) -> AnyView {
    let (name, below) = match heading {
        Heading::Changeable { name, option } => {
            (name.clone(), picker(draft, option, format!("Type of {name}")))
        }
        Heading::Fixed { name, type_name } => {
            (name, view! { <div class="quiet" title=type_name.clone()>{type_name.clone()}</div> }.into_any())
        }
    };
    view! { <th scope="col"><div title=name.clone()>{name.clone()}</div>{below}</th> }.into_any()
}

fn cell(value: Option<&str>, numeric: bool) -> AnyView {
    let (class, text) = match value {
        None => ("null", "NULL".to_owned()),
        Some("") => ("blank", String::new()),
        Some(text) => ("value", shortened(text, LONGEST_CELL)),
    };
    view! { <td class:numeric=numeric><span class=class>{text}</span></td> }.into_any()
}
