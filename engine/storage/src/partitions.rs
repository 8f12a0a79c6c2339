//! Hive-style partitions: folders named `key=value`, each of which gives its files a column.

use planlab_plan::{Error, Result, Type, Value, same_name};
use planlab_protocol::Choice;

use crate::ReadRequest;
use crate::choices::{Setting, YES_OR_NO};

pub(crate) const PARTITIONS: Setting = Setting {
    option: "partitions",
    label: "Columns from folder names",
    offers: YES_OR_NO,
    takes_others: false,
};

/// What Hive and Spark, and what DuckDB, call the folder of the rows that have no value.
const NULL_FOLDERS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];

#[derive(Default)]
pub(crate) struct Partitions {
    keys: Vec<PartitionKey>,
    is_off: bool,
}

pub(crate) struct PartitionKey {
    pub name: String,
    /// For each file of the request.
    texts: Vec<Option<String>>,
}

/// The two sides of a folder's name, if it is a partition's.
pub(crate) fn key_and_value(folder: &str) -> Option<(&str, &str)> {
    folder.split_once('=').filter(|(key, _)| !key.is_empty())
}

impl Partitions {
    /// Only the folders below the table's own count.
    pub fn of(request: &ReadRequest) -> Result<Partitions> {
        let is_off = PARTITIONS.flag(&request.options)? == Some(false);
        let mut keys: Vec<PartitionKey> = Vec::new();
        for (index, file) in request.files.iter().enumerate() {
            let below = file.path.strip_prefix(request.name.trim_end_matches('/'));
            let below =
                below.filter(|below| below.is_empty() || below.starts_with('/')).unwrap_or(&file.path);
            let folders = below.rsplit_once('/').map_or("", |(folders, _)| folders);
            for (name, text) in folders.split('/').filter_map(key_and_value) {
                let name = percent_decoded(name);
                let key = keys.iter().position(|key| same_name(&key.name, &name)).unwrap_or_else(|| {
                    keys.push(PartitionKey { name, texts: vec![None; request.files.len()] });
                    keys.len() - 1
                });
                keys[key].texts[index] = (!NULL_FOLDERS.contains(&text)).then(|| percent_decoded(text));
            }
        }
        Ok(Partitions { keys, is_off })
    }

    /// None if no folder is named like a partition.
    pub fn choice(&self) -> Option<Choice> {
        (!self.keys.is_empty()).then(|| PARTITIONS.choice(!self.is_off))
    }

    pub fn keys(&self) -> &[PartitionKey] {
        if self.is_off { &[] } else { &self.keys }
    }

    pub fn key(&self, name: &str) -> Option<&PartitionKey> {
        self.keys().iter().find(|key| same_name(&key.name, name))
    }
}

impl PartitionKey {
    /// A type other than text is taken only if it spells each value as its folder does, so `007` stays text.
    pub fn detected_type(&self) -> Type {
        let texts = || self.texts.iter().flatten().filter(|text| !text.is_empty());
        let keeps = |text: &str, ty: Type| {
            let Ok(spelled) = Value::parse(text, ty).map(|value| value.to_string()) else { return false };
            match ty {
                Type::Boolean => spelled.eq_ignore_ascii_case(text),
                Type::Timestamp => without_idle_zeros(text).replace('T', " ") == spelled,
                Type::Double => {
                    let whole = |text| str::trim_end_matches(text, ".0");
                    text.ends_with(|last: char| last.is_ascii_digit())
                        && text.len() < 17
                        && whole(text) == whole(&spelled)
                }
                _ => spelled == text,
            }
        };
        let types = [Type::BigInt, Type::Double, Type::Date, Type::Timestamp, Type::Boolean];
        let fitting =
            types.into_iter().find(|ty| texts().next().is_some() && texts().all(|text| keeps(text, *ty)));
        fitting.unwrap_or(Type::Text)
    }

    /// For each file of the request.
    pub fn values(&self, ty: Type) -> Result<Vec<Value>> {
        let value = |text: &Option<String>| match text.as_deref() {
            Some(text) if ty == Type::Text || !text.is_empty() => Value::parse(text, ty)
                .map_err(|error| Error::data(format!("in the folders of {}, {error}", self.name))),
            _ => Ok(Value::Null),
        };
        self.texts.iter().map(value).collect()
    }
}

/// Without the zeros that end a fraction.
fn without_idle_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// Text that would not be UTF-8 afterwards is left as it is.
pub(crate) fn percent_decoded(text: &str) -> String {
    let mut stretches = text.split('%');
    let mut bytes = stretches.next().unwrap_or_default().as_bytes().to_vec();
    for stretch in stretches {
        let digits = stretch.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&stretch.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}
