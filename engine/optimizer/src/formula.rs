//! Arithmetic that can show its working. A formula is written once, so what is shown is what was computed.

use std::fmt::Display;
use std::ops::{Add, Div, Mul, Sub};

/// One line of working: `rows = L × R × s = 100 × 100 × 0.15 = 1,500`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub name: String,
    pub symbols: String,
    pub numbers: String,
    pub value: f64,
}

/// Collects lines of working, or, when it is silent, costs no more than the arithmetic.
#[derive(Default)]
pub struct Sheet {
    lines: Option<Vec<Formula>>,
}

/// A number, and how it came about if its sheet keeps that. Combine them with `+ - * /`, also with an `f64`.
#[derive(Clone)]
pub struct Term {
    pub value: f64,
    spelled: Option<Box<Spelled>>,
}

#[derive(Clone)]
struct Spelled {
    /// In symbols, and in numbers.
    forms: [String; 2],
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Atom,
}

impl Sheet {
    pub fn silent() -> Sheet {
        Sheet::default()
    }

    pub fn written() -> Sheet {
        Sheet { lines: Some(Vec::new()) }
    }

    pub fn is_written(&self) -> bool {
        self.lines.is_some()
    }

    /// A number with a name. A silent sheet never formats it, so `format_args!` is free there.
    pub fn term(&self, symbol: impl Display, value: f64) -> Term {
        let spell =
            || Box::new(Spelled { forms: [symbol.to_string(), figure(value)], binding: Binding::Atom });
        Term { value, spelled: self.is_written().then(spell) }
    }

    /// Writes a line, and gives its result under that name for the lines that follow.
    pub fn line(&mut self, name: impl Display, term: impl Into<Term>) -> Term {
        let term = term.into();
        let value = term.value;
        if let Some(lines) = &mut self.lines {
            let [symbols, numbers] = term.spell(Binding::Sum);
            lines.push(Formula { name: name.to_string(), symbols, numbers, value });
        }
        self.term(name, value)
    }

    pub fn into_lines(self) -> Vec<Formula> {
        self.lines.unwrap_or_default()
    }
}

impl Term {
    pub fn min(self, other: impl Into<Term>) -> Term {
        let other = other.into();
        Term::call("min", self.value.min(other.value), [self, other])
    }

    pub fn max(self, other: impl Into<Term>) -> Term {
        let other = other.into();
        Term::call("max", self.value.max(other.value), [self, other])
    }

    pub fn ln(self) -> Term {
        Term::call("ln", self.value.ln(), [self])
    }

    pub fn log2(self) -> Term {
        Term::call("log2", self.value.log2(), [self])
    }

    /// A function of some terms, whose result is `value`.
    pub fn call<const N: usize>(name: &str, value: f64, arguments: [Term; N]) -> Term {
        let spelled = arguments.iter().any(|term| term.spelled.is_some()).then(|| {
            let arguments = arguments.map(|term| term.spell(Binding::Sum));
            let list =
                |form: usize| planlab_plan::comma_separated(arguments.iter().map(|forms| &forms[form]));
            Box::new(Spelled {
                forms: [0, 1].map(|form| format!("{name}({})", list(form))),
                binding: Binding::Atom,
            })
        });
        Term { value, spelled }
    }

    /// In parentheses if it binds less tightly than `least`.
    fn spell(self, least: Binding) -> [String; 2] {
        match self.spelled {
            Some(spelled) if spelled.binding < least => spelled.forms.map(|form| format!("({form})")),
            Some(spelled) => spelled.forms,
            None => [figure(self.value), figure(self.value)],
        }
    }

    #[cold]
    fn spell_both(self, sign: char, other: Term) -> Box<Spelled> {
        let (binding, of_right) = match sign {
            '+' => (Binding::Sum, Binding::Sum),
            '−' => (Binding::Sum, Binding::Product),
            '×' => (Binding::Product, Binding::Product),
            _ => (Binding::Product, Binding::Atom),
        };
        let (left, right) = (self.spell(binding), other.spell(of_right));
        Box::new(Spelled {
            forms: [0, 1].map(|form| format!("{} {sign} {}", left[form], right[form])),
            binding,
        })
    }

    fn combine(self, sign: char, other: Term, apply: fn(f64, f64) -> f64) -> Term {
        // A product of many large tables must still compare.
        let value = apply(self.value, other.value).min(f64::MAX);
        let is_spelled = self.spelled.is_some() || other.spelled.is_some();
        Term { value, spelled: is_spelled.then(|| self.spell_both(sign, other)) }
    }
}

impl From<f64> for Term {
    fn from(value: f64) -> Term {
        Term { value, spelled: None }
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $sign:literal),*) => {$(
        impl<T: Into<Term>> $name<T> for Term {
            type Output = Term;
            fn $method(self, other: T) -> Term {
                self.combine($sign, other.into(), <f64 as $name>::$method)
            }
        }

        impl $name<Term> for f64 {
            type Output = Term;
            fn $method(self, other: Term) -> Term {
                Term::from(self).$method(other)
            }
        }
    )*};
}

arithmetic!(Add add '+', Sub sub '−', Mul mul '×', Div div '/');

/// A number with enough digits to redo a formula on paper: `600572`, `514.954`, `0.0001667`, `3.2e15`.
pub fn figure(value: f64) -> String {
    let size = value.abs();
    if size >= 1e12 || (size > 0.0 && size < 1e-6) {
        return format!("{value:.2e}");
    }
    let decimals = match size {
        1000.0.. | 0.0 => 1,
        1.0.. => 3,
        _ => (3.0 - size.log10().floor()) as usize,
    };
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn work(sheet: &mut Sheet) -> f64 {
        let (left, right) = (sheet.term("L", 25.0), sheet.term("R", 5.0));
        let share = sheet.line("s", 1.0 / left.clone().max(600.0));
        sheet.line("rows", (left + right.clone()) * share / (right * 2.0)).value
    }

    #[test]
    fn a_written_sheet_shows_what_a_silent_one_computes() {
        let mut sheet = Sheet::written();
        assert_eq!(work(&mut sheet), work(&mut Sheet::silent()));
        let lines = sheet.into_lines();
        assert_eq!(lines[0].symbols, "1 / max(L, 600)");
        assert_eq!(lines[1].symbols, "(L + R) × s / (R × 2)");
        assert_eq!(lines[1].numbers, "(25 + 5) × 0.001667 / (5 × 2)");
    }

    #[test]
    fn figures_keep_their_telling_digits() {
        assert_eq!(
            [0.0, 100.0, 514.95408, 600_572.0, 3.2e15].map(figure),
            ["0", "100", "514.954", "600572", "3.20e15"]
        );
    }
}
