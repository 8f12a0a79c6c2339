//! What running a step showed, in words.

use leptos::prelude::*;
use planlab_protocol::{Check, Compared, Verdict};

use super::icons::{self, icon};
use super::widgets::button;
use crate::format::{counted, duration, sentence};
use crate::state::{App, Checking, Ran, StepRun};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tone {
    Agrees,
    Neutral,
    Differs,
}

#[derive(Debug, PartialEq)]
struct Wording {
    tone: Tone,
    headline: String,
    explanation: Option<String>,
}

/// "2 rows in 3 ms".
pub fn extent(ran: &Ran) -> String {
    format!("{} in {}", counted(ran.rows, "row"), duration(ran.elapsed_ms))
}

/// The whole story, for the card. There is none until the step has been run.
pub fn run_report(index: u32) -> Option<AnyView> {
    let run = App::get().runs.read().get(&index)?.clone();
    let (first, verdict, explanation) = match &run {
        StepRun::Ran(ran) => {
            (extent(ran), verdict(index, ran), wording(&ran.check).and_then(|wording| wording.explanation))
        }
        StepRun::OverBudget(why) => {
            let advice = view! { <span class="quiet">"Try a later step."</span> }.into_any();
            ("This plan is too much work to run".to_owned(), Some(advice), Some(sentence(why)))
        }
    };
    let explanation =
        explanation.map(|text| view! { <details class="quiet"><summary>"Why?"</summary>{text}</details> });
    Some(view! { <div class="run-report"><strong>{first}</strong>{verdict}{explanation}</div> }.into_any())
}

/// One line on whether the step's rows are step 0's, or the offer to find out.
pub fn verdict(index: u32, ran: &Ran) -> Option<AnyView> {
    let app = App::get();
    match wording(&ran.check) {
        Some(wording) => Some(line(wording)),
        None => (index > 0).then(|| button("link", "Compare with step 0", move || app.check(index))),
    }
}

/// One line on whether rows are those of another plan, such as "the winner".
pub fn against(other: &str, verdict: &Verdict) -> AnyView {
    line(judged(other, verdict))
}

fn line(Wording { tone, headline, explanation }: Wording) -> AnyView {
    let (class, sign) = match tone {
        Tone::Agrees => ("verdict agrees", Some(icons::TICK)),
        Tone::Neutral => ("verdict", None),
        Tone::Differs => ("verdict differs", Some(icons::WARNING)),
    };
    view! { <span class=class title=explanation>{sign.map(icon)}<span>{headline}</span></span> }.into_any()
}

fn wording(checking: &Checking) -> Option<Wording> {
    let neutral = |headline: &str, explanation| Wording {
        tone: Tone::Neutral,
        headline: headline.to_owned(),
        explanation,
    };
    Some(match checking {
        Checking::NotAsked => return None,
        Checking::AtWork => neutral("Comparing with step 0…", None),
        Checking::Failed(why) => neutral("Not compared with step 0", Some(sentence(why))),
        Checking::Done(Check::NoBaseline(why)) => {
            let explanation =
                format!("No earlier step ends within the step budget. Step 0: {}", sentence(why));
            neutral("Not compared with step 0", Some(explanation))
        }
        Checking::Done(Check::Compared(compared)) => comparison(compared),
    })
}

fn judged(other: &str, verdict: &Verdict) -> Wording {
    let (tone, headline, explanation) = match verdict {
        Verdict::Same => (Tone::Agrees, format!("Same rows as {other} on this data"), None),
        Verdict::Undetermined(why) => {
            (Tone::Neutral, format!("Differs from {other}, as SQL allows"), Some(sentence(why)))
        }
        Verdict::Differs { missing, extra } => {
            let detail = format!("{} missing, {} extra.", counted(*missing, "row"), counted(*extra, "row"));
            (Tone::Differs, format!("Not the same rows as {other}"), Some(detail))
        }
    };
    Wording { tone, headline, explanation }
}

fn comparison(Compared { baseline, why_not_first, verdict, .. }: &Compared) -> Wording {
    let Wording { tone, headline, explanation: detail } = judged(&format!("step {baseline}"), verdict);
    let stand_in = why_not_first.as_ref().map(|why| format!("Step 0 could not be used: {}", sentence(why)));
    let explanation = detail.into_iter().chain(stand_in).reduce(|first, second| format!("{first} {second}"));
    Wording { tone, headline, explanation }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_baseline_is_named_with_its_reason() {
        let why_not_first = Some("it ran out of time".to_owned());
        let verdict = Verdict::Differs { missing: 1, extra: 2 };
        let wording = comparison(&Compared { baseline: 4, why_not_first, baseline_rows_handled: 0, verdict });
        assert_eq!((wording.tone, wording.headline.as_str()), (Tone::Differs, "Not the same rows as step 4"));
        let explanation = "1 row missing, 2 rows extra. Step 0 could not be used: it ran out of time.";
        assert_eq!(wording.explanation.as_deref(), Some(explanation));
    }
}
