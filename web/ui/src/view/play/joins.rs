//! Building a join order by hand, one pair at a time.

use leptos::html::Div;
use leptos::prelude::*;
use planlab_protocol::{Answer, JoinDraft, JoinPiece, Move, Question};

use crate::format::{estimate, sentence};
use crate::state::{App, Asked, Ordering};
use crate::view::icons;
use crate::view::widgets::{button, icon_button};

pub fn builder() -> AnyView {
    let (app, game, asked) = (App::get(), App::get().game, Asked::default());
    let question = move || {
        let Ordering { node, pairs, held } = game.ordering.get()?;
        Some(Question::JoinDraft { moves: game.moves(), node, pairs, held })
    };
    app.keep_asking(asked, Box::new(question));
    let panel = NodeRef::<Div>::new();
    panel.on_load(|panel| _ = panel.focus());
    let draft = move || {
        let (answer, ordering) = (asked.answer()?, game.ordering.get_untracked()?);
        if let Answer::JoinDraft(draft) = &*answer { Some(pieces(app, draft, &ordering)) } else { None }
    };
    let take_back = move || {
        game.ordering.update(|ordering| {
            let Some(ordering) = ordering else { return };
            ordering.held = None;
            ordering.pairs.pop();
        })
    };
    view! {
        <div node_ref=panel class="join-builder" data-testid="join-builder" role="group" aria-label="Join order" tabindex="-1" data-scrolls="">
            <div class="bar">
                <h2 class="grow">"Order the joins"</h2>
                {button("button", "Take the last join back", take_back)}
                {icon_button(icons::CLOSE, "Close the join order", move || game.ordering.set(None))}
            </div>
            {move || asked.refusal().map(|why| view! { <p role="alert">{sentence(&why)}</p> })}
            {draft}
        </div>
    }
    .into_any()
}

fn pieces(app: App, draft: &JoinDraft, ordering: &Ordering) -> AnyView {
    let free: Vec<(u32, &JoinPiece)> = (0..).zip(&draft.pieces).filter(|(_, piece)| piece.is_free).collect();
    let (left, held) = (free.len(), ordering.held);
    let piece = |&(number, piece): &(u32, &JoinPiece)| {
        let prospect = draft.prospects.iter().find(|(other, _)| *other == number).map(|(_, join)| join);
        let size = match prospect {
            Some(join) if join.conditions.is_empty() => {
                format!("product: {} rows", estimate(join.estimated_rows))
            }
            Some(join) => format!("join: {} rows", estimate(join.estimated_rows)),
            None => format!("{} rows", estimate(piece.estimated_rows)),
        };
        view! {
            <button
                class="offer"
                data-testid="piece"
                aria-pressed=(held == Some(number)).to_string()
                title=prospect.map(|join| join.conditions.join(" AND "))
                on:click=move |_| app.pick_piece(number, left)
            >
                <strong>{piece.name.clone()}</strong>" "<span class="quiet">{size}</span>
            </button>
        }
    };
    let joins = &draft.pieces[draft.pieces.len().saturating_sub(ordering.pairs.len())..];
    let sizes: Vec<String> = joins.iter().map(|join| estimate(join.estimated_rows)).collect();
    let total = estimate(joins.iter().map(|join| join.estimated_rows).sum());
    let so_far = match sizes.len() {
        0 => "All sizes are estimates.".to_owned(),
        1 => format!("Rows joined so far: {total}."),
        _ => format!("Rows joined so far: {} = {total}.", sizes.join(" + ")),
    };
    let unused = draft.has_unused_conditions.then(|| {
        let skip = button("link", "Let the optimizer move them", move || app.make_move(Move::AllButOrder));
        view! { <p class="quiet">"The joins cannot use the conditions that are still in the Filter above them. "{skip}</p> }
    });
    view! {
        <p aria-live="polite">{if held.is_some() { "Now choose what to join it with. " } else { "Choose the left input of the next join. " }}{so_far}</p>
        <div class="pieces">{free.iter().map(piece).collect_view()}</div>
        {unused}
    }
    .into_any()
}
