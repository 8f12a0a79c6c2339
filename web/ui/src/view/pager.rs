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
        view! {
            <div class="pager" role="group" aria-label=self.noun hidden=move || self.last_page() == 0>
                <span role="status">{place}</span>
                {icon_button(icons::FIRST, "First page", move || turn(i32::MIN))}
                {icon_button(icons::PREVIOUS, "Previous page", move || turn(-1))}
                {icon_button(icons::NEXT, "Next page", move || turn(1))}
                {icon_button(icons::LAST, "Last page", move || turn(i32::MAX))}
            </div>
        }
        .into_any()
    }
}
