//! Makes a failing case as small as single edits can.

use super::{Examiner, Failure};
use crate::generate::{Case, Sql};

/// Keeps each edit of the query, the settings and the tables after which the case has the same fault.
pub fn shrink(examiner: &mut Examiner, mut case: Case, mut failure: Failure) -> (Case, Failure) {
    let parts: [fn(&mut Case) -> &mut Sql; 4] =
        [|case| &mut case.query, |case| &mut case.settings, |case| &mut case.search, |case| &mut case.tables];
    loop {
        let before = case.script().len();
        for part in parts {
            let (mut edits, mut next) = (part(&mut case).edits(), 0);
            while let Some(edit) = edits.get(next) {
                let mut smaller = case.clone();
                *part(&mut smaller) = part(&mut case).edited(edit);
                let is_smaller = smaller.script().len() < case.script().len();
                match is_smaller.then(|| examiner.look_for(&failure.fault, &smaller)).flatten() {
                    Some(again) => (edits, case, failure) = (part(&mut smaller).edits(), smaller, again),
                    None => next += 1,
                }
            }
        }
        if case.script().len() == before {
            return (case, failure);
        }
    }
}
