//! Going to an address. A link or a lesson opens in a workspace of its own, which is not stored.

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{FailureKind, Reply, Request};

use super::journey::{Asked, Waypoint, is_of_the_planner};
use super::sections::Contents;
use super::{App, Output};
use crate::address::{Address, Place};
use crate::format::sentence;
use crate::store::{Kept, outcome};

impl App {
    pub fn navigate(self, address: &Address) {
        self.journey.settle();
        self.journey.write(address, None, true);
        self.go_to_address(address.clone(), None);
    }

    /// Shows what the browser's current entry stands for.
    pub fn arrive(self) {
        self.go_to_address(self.journey.address(), self.journey.stored_waypoint());
    }

    fn go_to_address(self, address: Address, waypoint: Option<Waypoint>) {
        let journey = self.journey;
        *journey.arrivals.write_value() += 1;
        let arrival = journey.arrivals.get_value();
        journey.is_arriving.set_value(true);
        journey.here.set_value(waypoint.clone());
        self.dialog.set(None);
        self.panes.show_rules(false);
        spawn_local(async move {
            let outcome = self.visit(address, waypoint, arrival).await;
            if let (Err(why), true) = (outcome, self.is_still_going(arrival)) {
                self.fall_back(arrival).await;
                self.notices.warn(why);
            }
            if self.is_still_going(arrival) {
                journey.is_arriving.set_value(false);
                untrack(|| self.note_waypoint());
                self.stock_up();
            }
        });
    }

    pub(super) fn is_still_going(self, arrival: u32) -> bool {
        self.journey.arrivals.get_value() == arrival
    }

    async fn visit(self, address: Address, waypoint: Option<Waypoint>, arrival: u32) -> Result<(), String> {
        let is_there = self.journey.place.get_untracked().as_ref() == Some(&address.place);
        if address.is_algebra {
            self.look.algebra.set(true);
        }
        let waypoint = match &address.place {
            Place::Lesson(name) => return self.visit_lesson(name, address.page, is_there, arrival).await,
            Place::Own => self.visit_own(waypoint, is_there, arrival).await?,
            Place::Link(contents) => {
                if !is_there {
                    self.open_link(contents, arrival).await?;
                }
                let query = self.journey.linked.get_value();
                waypoint.or(Some(Waypoint {
                    query,
                    step: address.step,
                    tab: address.tab,
                    workspace: String::new(),
                }))
            }
        };
        if let Some(waypoint) = waypoint.filter(|_| self.is_still_going(arrival)) {
            self.return_to(waypoint, arrival).await;
        }
        Ok(())
    }

    /// Gives what of the entry may be applied to the user's workspace.
    async fn visit_own(
        self,
        waypoint: Option<Waypoint>,
        is_there: bool,
        arrival: u32,
    ) -> Result<Option<Waypoint>, String> {
        let kept: Kept = outcome(self.shelf().own()).await?;
        let mut waypoint = waypoint.filter(|own| kept.answers_to(&own.workspace));
        if !is_there && self.move_to(&kept, Place::Own, arrival).await {
            match &mut waypoint {
                // They may have been set after the entry's query, and coming back must not undo that.
                Some(own) => own.query.settings = self.planner_settings(),
                None => self.show_first_query(&kept).await,
            }
        }
        if self.is_still_going(arrival) {
            self.journey.here.set_value(waypoint.clone());
        }
        Ok(waypoint)
    }

    /// After an address that cannot be opened, the page stays where it was, or else opens the user's own workspace.
    async fn fall_back(self, arrival: u32) {
        self.journey.here.set_value(None);
        match self.journey.place.get_untracked() {
            _ if self.journey.is_embedded() => {}
            Some(place) => self.journey.write(&Address::of(place), None, false),
            None => _ = Box::pin(self.visit(Address::default(), None, arrival)).await,
        }
    }

    /// Says whether its tables came back, and the user has not moved on meanwhile.
    pub(super) async fn move_to(self, kept: &Kept, place: Place, arrival: u32) -> bool {
        if !self.is_still_going(arrival) {
            return false;
        }
        self.journey.place.set(Some(place));
        self.lessons.close();
        self.notices.clear();
        self.imports.clear_news();
        self.open_workspace(kept, Contents::of(kept)).await && self.is_still_going(arrival)
    }

    async fn open_link(self, contents: &str, arrival: u32) -> Result<(), String> {
        let refusal =
            |why: String| format!("This link cannot be opened: {why}. Nothing of yours was changed.");
        let kept: Kept = outcome(self.shelf().unpack_link(contents)).await.map_err(refusal)?;
        let Contents { tables: Some(tables), desk, is_damaged: false, .. } = Contents::of(&kept) else {
            return Err(refusal("it is damaged".to_owned()));
        };
        let sql = desk.tabs.first().map(|tab| tab.sql.clone()).unwrap_or_default();
        let settings = tables.settings.into_iter().filter(is_of_the_planner).collect();
        self.journey.linked.set_value(Asked { sql, settings });
        self.move_to(&kept, Place::Link(contents.to_owned()), arrival).await;
        for waiting in tables.waiting.iter().filter(|_| self.is_still_going(arrival)) {
            let (name, source) = (&waiting.table.name, waiting.table.file_source());
            let advice = source.map_or("Ask its sender for an exported workspace.".to_owned(), |source| {
                format!("Drop {} on the page, and press Run.", source.name)
            });
            self.notices.inform(format!("The table {name} was too large to be in this link. {advice}"));
        }
        Ok(())
    }

    /// Traces a query as it was traced before. The statements before it do not run again.
    async fn return_to(self, Waypoint { query, step, tab, .. }: Waypoint, arrival: u32) {
        self.panes.tab.set(tab);
        if self.asked().as_ref() == Some(&query) {
            return self.go_to(step);
        }
        match self.tabs.find(|tab| tab.sql == query.sql) {
            Some(own) => self.show_tab(own.id),
            None => self.borrow(&query.sql),
        }
        self.clear_plan();
        if self.planner_settings() != query.settings {
            for request in
                [Request::ResetPlanner].into_iter().chain(query.settings.into_iter().map(Request::SetOption))
            {
                self.change_planner(request).await;
                if !self.is_still_going(arrival) {
                    return;
                }
            }
        }
        let script = self.editor.revision();
        if script.text().trim().is_empty() {
            return;
        }
        let lacks_a_table = !self.engine.workspace.read_untracked().waiting.is_empty();
        match self.resubmit(&script).await {
            _ if !self.is_still_going(arrival) => {}
            Ok(Reply::Traced(trace)) => {
                self.panes.begin_query();
                self.adopt(trace, script.clone(), false);
                self.want(step);
                self.focus_plan_if_idle();
                self.begin(script, self.show_and_run());
            }
            Err(failure) if failure.kind == FailureKind::Binding && lacks_a_table => {
                self.panes.step_to_resume.set_value(Some((script.text(), step)));
                self.output.set(Output::Note(sentence(&failure.message)));
            }
            Err(failure) => self.report(failure, &script),
            Ok(_) => {}
        }
    }

    /// Stores the link's or the lesson's workspace as another of the user's own.
    pub fn keep_visited(self) {
        spawn_local(self.leave_workspace(move || {
            self.shelf().keep_guest();
            self.come_home();
            self.notices.inform("This is now a workspace of yours. Your others are under Workspace.");
        }));
    }
}
