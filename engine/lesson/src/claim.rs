//! The little language of citations and checks: `12: rows of "Product" at step 0`, `fires merge_filters`.

use planlab_protocol::{CodeFigure, Figure, Measure, Measured, Moment, Outcome};

/// Something that the prose says, and the engine can confirm.
#[derive(Clone, Debug, PartialEq)]
pub struct Citation {
    pub line: u32,
    /// Its position among the lesson's queries.
    pub query: usize,
    pub cited: Cited,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cited {
    /// As it is shown.
    Value(String, Measure),
    Fires(String),
    Declines(String),
    /// It need only exist.
    Rule(String),
}

/// What an exercise asks of a script.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// For the student.
    pub text: String,
    pub(crate) measure: Measure,
    pub(crate) test: Test,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    /// Any value will do.
    Measurable,
    Is(String),
    Within(f64, f64),
}

const OUTCOMES: [(&str, Outcome); 3] =
    [("wrong ", Outcome::Wrong), ("lost ", Outcome::Lost), ("gained ", Outcome::Gained)];
const FIGURES: [(&str, Figure); 7] = [
    ("count", Figure::Count),
    ("rows", Figure::Rows),
    ("estimate", Figure::Estimate),
    ("runs", Figure::Runs),
    ("row groups", Figure::RowGroups),
    ("bytes", Figure::Bytes),
    ("next calls", Figure::NextCalls),
];
const SAME_ROWS: &str = "same rows";

impl Cited {
    /// Also gives the name of its query, if it ends in `in NAME`.
    pub(crate) fn parse(text: &str) -> Result<(Cited, Option<&str>), String> {
        let named = text.trim().rsplit_once(" in ").filter(|(_, name)| !name.contains([' ', '"', ':']));
        let (text, name) = named.map_or((text.trim(), None), |(text, name)| (text, Some(name)));
        let cited = match (text.split_once(": "), text.split_once(' ')) {
            (Some((value, rest)), _) => Cited::Value(value.trim().to_owned(), measure(rest)?),
            (_, Some(("fires", rule))) => Cited::Fires(rule.to_owned()),
            (_, Some(("declines", rule))) => Cited::Declines(rule.to_owned()),
            (_, Some(("rule", rule))) => Cited::Rule(rule.to_owned()),
            _ => {
                return Err(format!(
                    "\"{text}\" is not \"VALUE: MEASURE\", \"fires RULE\", \"declines RULE\" or \"rule RULE\""
                ));
            }
        };
        Ok((cited, name))
    }

    pub(crate) fn check(&self) -> Check {
        let (text, measure, test) = match self {
            Cited::Value(value, measure) => {
                (format!("the text says {value}"), measure.clone(), Test::Is(value.clone()))
            }
            Cited::Fires(rule) => (format!("{rule} should fire"), Measure::Firings(rule.clone()), Test::SOME),
            Cited::Declines(rule) => {
                (format!("{rule} should decline"), Measure::Declines(rule.clone()), Test::SOME)
            }
            Cited::Rule(rule) => (String::new(), Measure::Firings(rule.clone()), Test::Measurable),
        };
        Check { text, measure, test }
    }

    /// Whether a student's answer is the cited value.
    pub fn accepts(&self, answer: &str) -> bool {
        matches!(self, Cited::Value(value, _) if !answer.trim().is_empty() && is_same(value, answer))
    }
}

impl Check {
    /// `CLAIM` or `CLAIM | words for the student`.
    pub(crate) fn parse(text: &str, solution: &str) -> Result<Check, String> {
        let (claim, words) =
            text.rsplit_once(" | ").map_or((text, None), |(claim, words)| (claim, Some(words)));
        let claim = claim.trim();
        let (own_words, measure, test) = if claim == SAME_ROWS {
            let words = "It gives the right rows, on this data and on small made-up tables";
            (words.to_owned(), Measure::DifferenceFrom(solution.to_owned()), Test::Is(String::new()))
        } else if let Some(rule) = claim.strip_prefix("fires ") {
            (format!("The rule {rule} fires"), Measure::Firings(rule.to_owned()), Test::SOME)
        } else {
            let (measured, test) = comparison(claim).ok_or_else(|| {
                format!("\"{claim}\" is not \"{SAME_ROWS}\", \"fires RULE\", or a measure with =, <= or >= and a number")
            })?;
            (claim.to_owned(), measure(measured)?, test)
        };
        Ok(Check { text: words.map_or(own_words, |words| words.trim().to_owned()), measure, test })
    }

    pub(crate) fn measurable(measure: Measure) -> Check {
        Check { text: String::new(), measure, test: Test::Measurable }
    }

    /// None if it passes, and else what the engine found instead.
    pub fn objection(&self, value: &Measured) -> Option<String> {
        let value = match value {
            Ok(value) => value,
            Err(why) => return Some(why.clone()),
        };
        let passes = match &self.test {
            Test::Measurable => true,
            Test::Is(wanted) => is_same(wanted, value),
            Test::Within(least, most) => number(value).is_some_and(|own| (*least..=*most).contains(&own)),
        };
        (!passes).then(|| match (&self.measure, number(value)) {
            (Measure::DifferenceFrom(_), _) => value.clone(),
            (Measure::Firings(_) | Measure::Declines(_), _) if self.test == Test::SOME => {
                "it does not".to_owned()
            }
            (_, Some(own)) => format!("it is {}", (own * 1000.0).round() / 1000.0),
            (_, None) => format!("it is \"{value}\""),
        })
    }
}

impl Test {
    pub const SOME: Test = Test::Within(1.0, f64::INFINITY);
}

fn comparison(claim: &str) -> Option<(&str, Test)> {
    let (rest, bound) = claim.rsplit_once(' ')?;
    let ((measured, sign), bound) = (rest.rsplit_once(' ')?, number(bound)?);
    let test = match sign {
        "=" => Test::Within(bound, bound),
        "<=" => Test::Within(f64::NEG_INFINITY, bound),
        ">=" => Test::Within(bound, f64::INFINITY),
        _ => return None,
    };
    Some((measured, test))
}

/// A comma counts only between thousands, so that "1, 2" and "1,5" are not numbers.
fn number(text: &str) -> Option<f64> {
    let whole = text.trim().split('.').next()?;
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3 && !group.contains(' '));
    text.trim().replace(',', "").parse().ok().filter(|own: &f64| is_grouped && own.is_finite())
}

/// A number is compared to as many decimals as are cited, and a list in any order.
fn is_same(cited: &str, actual: &str) -> bool {
    if let (Some(wanted), Some(own)) = (number(cited), number(actual)) {
        let decimals = cited.trim().split_once('.').map_or(0, |(_, decimals)| decimals.len());
        return (wanted - own).abs() <= 0.5 / 10_f64.powi(decimals as i32);
    }
    let items = |list: &str| {
        let list = list.to_lowercase().replace(" and ", ",");
        let mut items: Vec<String> = list.split(',').map(|item| item.trim().to_owned()).collect();
        items.retain(|item| !item.is_empty());
        items.sort_unstable();
        items
    };
    items(cited) == items(actual)
}

pub(crate) fn moment(text: &str) -> Result<Moment, String> {
    let text = text.trim();
    let bare = text.strip_prefix("at ").or_else(|| text.strip_prefix("when ")).unwrap_or(text);
    let found = match bare.split_once(' ') {
        Some(("step", step)) => step.parse().ok().map(Moment::Number),
        Some(("before", rule)) => Some(Moment::Before(rule.to_owned())),
        Some(("after", rule)) => Some(Moment::After(rule.to_owned())),
        None if bare == "rewritten" => Some(Moment::Rewritten),
        None if bare == "last" || bare.is_empty() => Some(Moment::Last),
        _ => None,
    };
    found.ok_or_else(|| {
        format!("\"{text}\" is not \"step N\", \"before RULE\", \"after RULE\", \"rewritten\" or \"last\"")
    })
}

fn measure(text: &str) -> Result<Measure, String> {
    let text = text.trim();
    let unknown = || format!("\"{text}\" is no measure that a lesson can cite");
    if let Some((figure, rest)) = text.split_once(" of \"") {
        let (_, figure) = FIGURES.iter().find(|(name, _)| *name == figure).ok_or_else(unknown)?;
        let (words, when) = rest.rsplit_once('"').ok_or_else(unknown)?;
        return Ok(Measure::Operator(*figure, words.to_owned(), moment(when)?));
    }
    let qualified = OUTCOMES.iter().find_map(|(word, outcome)| Some((text.strip_prefix(word)?, *outcome)));
    Ok(match (qualified.unwrap_or((text, Outcome::Right)), text.split_once(' ').unwrap_or((text, ""))) {
        (("rows", outcome), _) => Measure::Rows(outcome),
        (("values", outcome), _) => Measure::Values(outcome),
        (_, ("rewrites", "")) => Measure::Rewrites,
        (_, ("loops", "")) => Measure::Loops,
        (_, ("groups", "")) => Measure::Groups,
        (_, ("matches", "")) => Measure::Matches,
        (_, ("next", "calls")) => Measure::NextCalls,
        (_, ("pipelines", "")) => Measure::Code(CodeFigure::Pipelines),
        (_, ("calc", "terms")) => Measure::Code(CodeFigure::CalcTerms),
        (_, ("compiled", "calls")) => Measure::Code(CodeFigure::Calls),
        (_, ("parameters", "")) => Measure::Code(CodeFigure::Parameters),
        (_, ("firings", rule)) => Measure::Firings(rule.strip_prefix("of ").ok_or_else(unknown)?.to_owned()),
        (_, ("step", when)) => Measure::Step(moment(when)?),
        (_, ("work", when)) => Measure::Work(moment(when)?),
        (_, ("cost", when)) => Measure::Cost(moment(when)?),
        _ => return Err(unknown()),
    })
}
