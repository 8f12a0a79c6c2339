//! Reading the options that the user gave, and describing each as a choice for the report.

use planlab_plan::{Error, Result, Type, same_name};
use planlab_protocol::{Choice, FORMAT_OPTION, ImportOptions, Offer, Remark, TYPE_OPTION_PREFIX};

/// The offers of a setting that is read by [`Setting::flag`].
pub const YES_OR_NO: &[(&str, &str)] = &[("true", "Yes"), ("false", "No")];

const OFFERED_TYPES: [Type; 7] =
    [Type::Text, Type::BigInt, Type::Double, Type::Boolean, Type::Date, Type::Timestamp, Type::Time];
const TYPE_ALIASES: [(&str, Type); 7] = [
    ("TEXT", Type::Text),
    ("STRING", Type::Text),
    ("INT", Type::Integer),
    ("LONG", Type::BigInt),
    ("FLOAT", Type::Double),
    ("BOOL", Type::Boolean),
    ("DATETIME", Type::Timestamp),
];

/// One option that a reader takes.
pub struct Setting {
    pub option: &'static str,
    pub label: &'static str,
    /// Values and their labels.
    pub offers: &'static [(&'static str, &'static str)],
    pub takes_others: bool,
}

impl Setting {
    /// The given value. One that is an offer, in any case, comes in the offer's spelling.
    pub fn given<'a>(&self, options: &'a ImportOptions) -> Result<Option<&'a str>> {
        let Some(value) = options.get(self.option) else { return Ok(None) };
        let values = || self.offers.iter().map(|(offer, _)| *offer);
        match values().find(|offer| offer.eq_ignore_ascii_case(value)) {
            Some(offer) => Ok(Some(offer)),
            None if self.takes_others => Ok(Some(value)),
            None => Err(self.refuse(value, &listed(values(), "or"))),
        }
    }

    pub fn flag(&self, options: &ImportOptions) -> Result<Option<bool>> {
        let read = |value: &String| match value.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(self.refuse(value, "true or false")),
        };
        options.get(self.option).map(read).transpose()
    }

    pub fn count(&self, options: &ImportOptions) -> Result<Option<u64>> {
        let read = |value: &String| value.trim().parse().map_err(|_| self.refuse(value, "a whole number"));
        options.get(self.option).map(read).transpose()
    }

    /// `wanted` follows the words "it takes".
    pub fn refuse(&self, value: &str, wanted: &str) -> Error {
        bad_value(self.option, value, wanted)
    }

    pub fn choice(&self, value: impl ToString) -> Choice {
        Choice {
            option: self.option.into(),
            label: self.label.into(),
            value: value.to_string(),
            offers: self.offers.iter().map(|(value, label)| offer(value, label)).collect(),
            takes_others: self.takes_others,
        }
    }
}

/// Refuses an option that is not the format, a column's type or one of the settings.
pub fn refuse_unknown(options: &ImportOptions, settings: &[&Setting]) -> Result<()> {
    let names = || [FORMAT_OPTION].into_iter().chain(settings.iter().map(|setting| setting.option));
    let is_known = |name: &str| name.starts_with(TYPE_OPTION_PREFIX) || names().any(|known| known == name);
    let Some(unknown) = options.keys().find(|name| !is_known(name)) else { return Ok(()) };
    let known = listed(names().chain(["type.COLUMN"]), "and");
    Err(Error::data(format!("there is no option {unknown} for this format; it takes {known}")))
}

/// The type that was given for each of the columns. One for a column that is not there is refused.
pub fn given_types(options: &ImportOptions, columns: &[String]) -> Result<Vec<Option<Type>>> {
    let mut types = vec![None; columns.len()];
    for (option, value) in options {
        let Some(name) = option.strip_prefix(TYPE_OPTION_PREFIX) else { continue };
        let exact = columns.iter().position(|column| column == name);
        let Some(column) = exact.or_else(|| columns.iter().position(|column| same_name(column, name))) else {
            let error = Error::data(format!("the option {option} names no column"));
            return Err(error.did_you_mean(name, columns.iter().map(String::as_str)));
        };
        let wanted = "a type such as VARCHAR, BIGINT, DOUBLE, DECIMAL(10,2), BOOLEAN, DATE or TIMESTAMP";
        types[column] = Some(type_named(value).ok_or_else(|| bad_value(option, value, wanted))?);
    }
    Ok(types)
}

fn type_named(name: &str) -> Option<Type> {
    let plain = name.to_ascii_uppercase().replace(' ', "").replace("NUMERIC", "DECIMAL");
    let alias = TYPE_ALIASES.iter().find(|(alias, _)| *alias == plain).map(|(_, ty)| *ty);
    Type::named(name).or_else(|| Type::named(&plain)).or(alias).filter(|ty| *ty != Type::Null)
}

/// The choice of a column's type.
pub fn type_choice(column: &str, ty: Type) -> Choice {
    let own = (!OFFERED_TYPES.contains(&ty)).then_some(ty);
    let names = own.into_iter().chain(OFFERED_TYPES).map(|ty| ty.to_string());
    Choice {
        option: format!("{TYPE_OPTION_PREFIX}{column}"),
        label: column.into(),
        value: ty.to_string(),
        offers: names.map(|name| offer(&name, &name)).collect(),
        takes_others: true,
    }
}

pub fn offer(value: &str, label: &str) -> Offer {
    Offer { value: value.into(), label: label.into() }
}

/// A remark that leaves no doubt.
pub fn remark(text: impl Into<String>) -> Remark {
    Remark { text: text.into(), doubt: None }
}

/// As in "a, b and c".
pub fn listed<'a>(words: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    match words.into_iter().collect::<Vec<_>>().split_last() {
        Some((last, [])) => (*last).into(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
        None => String::new(),
    }
}

fn bad_value(option: &str, value: &str, wanted: &str) -> Error {
    Error::data(format!("the option {option} cannot be '{value}'; it takes {wanted}"))
}
