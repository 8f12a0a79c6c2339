//! Moving through a long list a page at a time.

use std::ops::Range;

use leptos::prelude::*;

use super::icons;
use super::widgets::icon_button;
use crate::format::count;

#[derive(Clone, Copy)]
pub struct Pager {
    /// What is listed: "Columns".
    noun: &'static str,
    page_size: u32,
    total: Signal<u32>,
    page: RwSignal<u32>,
}

impl Pager {
    pub fn new(noun: &'static str, page_size: u32, total: impl Fn() -> u32 + Send + Sync + 'static) -> Pager {
        Pager { noun, page_size, total: Memo::new(move |_| total()).into(), page: RwSignal::new(0) }
    }

    fn last_page(self) -> u32 {
        self.total.get().saturating_sub(1) / self.page_size
    }

    pub fn range(self) -> Range<usize> {
        let start = self.page.get().min(self.last_page()) * self.page_size;
        start as usize..(start + self.page_size).min(self.total.get()) as usize
    }

    /// Hidden while all fits on one page.
    pub fn buttons(self) -> AnyView {
        let turn = move |distance: i32| {
            let last = untrack(|| self.last_page());
            self.page.update(|page| *page = (*page).min(last).saturating_add_signed(distance).min(last));
        };
        let place = move || {
            let Range { start, end } = self.range();
            let [first, last, total] = [start as u64 + 1, end as u64, self.total.get().into()].map(count);
            format!("{} {first}–{last} of {total}", self.noun)
        };
        let buttons = page_buttons(self.noun, place.into_any(), turn);
        view! { <div hidden=move || self.last_page() == 0>{buttons}</div> }.into_any()
    }
}

/// `turn` gets the number of pages to go forward.
pub fn page_buttons(noun: &'static str, place: AnyView, turn: impl Fn(i32) + Copy + 'static) -> AnyView {
    let buttons = [
        (icons::FIRST, "First page", i32::MIN),
        (icons::PREVIOUS, "Previous page", -1),
        (icons::NEXT, "Next page", 1),
        (icons::LAST, "Last page", i32::MAX),
    ];
    let buttons = buttons.map(|(path, label, distance)| icon_button(path, label, move || turn(distance)));
    view! { <div class="pager" role="group" aria-label=noun><span role="status">{place}</span>{buttons}</div> }
        .into_any()
}
