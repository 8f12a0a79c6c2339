//! Saying why a value keeps its column text, and what can be done about it.

use planlab_protocol::TYPE_OPTION_PREFIX;

use super::numbers::{is_amount, is_too_precise};
use super::{DateOrder, DecimalMark, MISSING, Spelling};

/// `best` reads the most values of the column, but not `misfit`. `is_usual` tells whether it reads half of them.
pub(super) fn cause_of_text(
    name: &str,
    best: Spelling,
    misfit: &str,
    cited: &str,
    is_usual: bool,
) -> Option<String> {
    let option = format!("{TYPE_OPTION_PREFIX}{name}");
    let exactly = format!(
        "To read the numbers, set {option} to DECIMAL(38,N), where N is how many decimals they have."
    );
    let reads = |spelling: Spelling| spelling.read(misfit, false).is_some();
    let orders = [DateOrder::DayMonthYear, DateOrder::MonthDayYear].map(Spelling::Moment);
    let cause = match best {
        Spelling::Number(_) if is_amount(misfit) => {
            format!(" because of {cited}. Set {option} to DOUBLE to read the numbers.")
        }
        Spelling::Number(_) if DecimalMark::ALL.into_iter().any(|mark| is_too_precise(misfit, mark)) => {
            format!(", because {cited} has more digits than a DOUBLE keeps. {exactly}")
        }
        _ if !is_usual => return None,
        Spelling::Number(_) if reads(best) => {
            format!(
                ", because no type holds both {cited} and its other numbers exactly, unless it is set. {exactly}"
            )
        }
        Spelling::Number(_) if best.read(misfit, true).is_some() => {
            format!(", so that {cited} keeps its spelling.")
        }
        Spelling::Number(_) if DecimalMark::ALL.map(Spelling::Number).into_iter().any(reads) => {
            format!(", because {cited} has another decimal mark than its other numbers.")
        }
        Spelling::Moment(_) if orders.into_iter().any(reads) => {
            format!(", because {cited} has day and month in another order than its other dates.")
        }
        Spelling::Number(_) => unlike(misfit, cited, "numbers"),
        Spelling::Moment(_) => unlike(misfit, cited, "dates"),
        Spelling::Time => unlike(misfit, cited, "times"),
        Spelling::Boolean | Spelling::Cast => unlike(misfit, cited, "booleans"),
    };
    Some(format!("Column {name} stays text{cause}"))
}

fn unlike(misfit: &str, cited: &str, others: &str) -> String {
    let cause = format!(", because {cited} is not like its {others}.");
    // Words and the likes of 0000-00-00 or 99:99 stand for no value. Other digits would be lost as NULL.
    match misfit.contains(|c| matches!(c, '1'..='8')) {
        true => cause,
        false => format!("{cause} If that stands for no value, set {} to it.", MISSING.option),
    }
}
