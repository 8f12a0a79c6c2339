//! What the values of one field have looked like, and the type that holds them all.

use std::collections::HashSet;

use planlab_plan::{Field, Type, json};

use super::fields::MANY_KEYS;
use super::scalars::Scalars;

/// Below this depth, values stay JSON.
const MOST_DEPTH: usize = 16;

#[derive(Default)]
pub(super) enum Seen {
    #[default]
    Nothing,
    Scalars(Scalars),
    List(Box<Seen>),
    Struct(Vec<(String, Seen)>),
    /// Objects with so many names between them that the names are data.
    Map(Box<Seen>),
    /// Values that no one type holds whole.
    Json,
}

/// The number of fields that the structs of a file may still get.
pub(super) struct Room(pub usize);

impl Seen {
    pub fn observe(&mut self, text: &str, depth: usize, room: &mut Room) {
        let first = text.as_bytes().first().copied().unwrap_or(b'n');
        if let Seen::Nothing = self {
            *self = match first {
                b'n' => return,
                b'[' | b'{' if depth == MOST_DEPTH => Seen::Json,
                b'[' => Seen::List(Box::default()),
                b'{' => Seen::Struct(Vec::new()),
                _ => Seen::Scalars(Scalars::default()),
            };
        }
        match (&mut *self, first) {
            (Seen::Json, _) | (_, b'n') => {}
            (Seen::List(item), b'[') => {
                json::items(text).for_each(|text| item.observe(text, depth + 1, room))
            }
            (Seen::Struct(_) | Seen::Map(_), b'{') => self.observe_object(text, depth, room),
            (Seen::Scalars(scalars), _) if first != b'[' && first != b'{' => scalars.observe(text),
            _ => *self = Seen::Json,
        }
    }

    fn observe_object(&mut self, text: &str, depth: usize, room: &mut Room) {
        if let Seen::Struct(fields) = self {
            let (mut is_set, mut next, mut fits) = ([false; MANY_KEYS], 0, true);
            for (name, value) in json::members(text) {
                let name = json::unquoted(name);
                // Members mostly come in the order of the fields.
                let known = (next..fields.len()).chain(0..next).find(|&at| fields[at].0 == name);
                let at = known.unwrap_or(fields.len());
                if known.is_none() {
                    fits = at < MANY_KEYS && room.0 > 0;
                    if !fits {
                        break;
                    }
                    room.0 -= 1;
                    fields.push((name.into_owned(), Seen::Nothing));
                }
                if std::mem::replace(&mut is_set[at], true) {
                    return *self = Seen::Json;
                }
                fields[at].1.observe(value, depth + 1, room);
                next = at + 1;
            }
            if fits {
                return;
            }
            *self = Seen::Map(Box::new(Seen::of_all(std::mem::take(fields))));
        }
        let Seen::Map(values) = self else { return };
        let mut names = HashSet::new();
        for (name, value) in json::members(text) {
            if !names.insert(json::unquoted(name)) {
                return *self = Seen::Json;
            }
            values.observe(value, depth + 1, room);
        }
    }

    fn of_all(fields: Vec<(String, Seen)>) -> Seen {
        fields.into_iter().fold(Seen::Nothing, |all, (_, seen)| all.merged(seen))
    }

    fn merged(self, other: Seen) -> Seen {
        match (self, other) {
            (Seen::Nothing, seen) | (seen, Seen::Nothing) => seen,
            (Seen::Scalars(mut own), Seen::Scalars(other)) => {
                own.merge(other);
                Seen::Scalars(own)
            }
            (Seen::List(own), Seen::List(other)) => Seen::List(Box::new(own.merged(*other))),
            (Seen::Map(own), Seen::Map(other)) => Seen::Map(Box::new(own.merged(*other))),
            (Seen::Map(values), Seen::Struct(fields)) | (Seen::Struct(fields), Seen::Map(values)) => {
                Seen::Map(Box::new(values.merged(Seen::of_all(fields))))
            }
            (Seen::Struct(mut fields), Seen::Struct(others)) => {
                for (name, seen) in others {
                    match fields.iter_mut().find(|(own, _)| *own == name) {
                        Some((_, own)) => *own = std::mem::take(own).merged(seen),
                        None => fields.push((name, seen)),
                    }
                }
                if fields.len() > MANY_KEYS {
                    Seen::Map(Box::new(Seen::of_all(fields)))
                } else {
                    Seen::Struct(fields)
                }
            }
            _ => Seen::Json,
        }
    }

    pub fn ty(&self) -> Type {
        let nested = match self {
            Seen::Nothing => return Type::Text,
            Seen::Scalars(scalars) => return scalars.ty(),
            Seen::List(item) => Type::list(item.ty()),
            Seen::Map(values) => Type::map(Type::Text, values.ty()),
            Seen::Struct(fields) if !fields.is_empty() => Type::structure(
                fields.iter().map(|(name, seen)| Field { name: name.clone(), ty: seen.ty() }).collect(),
            ),
            Seen::Struct(_) | Seen::Json => return Type::Json,
        };
        nested.unwrap_or(Type::Json)
    }

    /// None unless its values are numbers, strings or truth values.
    pub fn plain_type(&self) -> Option<Type> {
        if let Seen::Scalars(scalars) = self { Some(scalars.ty()) } else { None }
    }

    /// Whether any of the plain values within passes the test.
    pub fn any(&self, test: fn(&Scalars) -> bool) -> bool {
        match self {
            Seen::Nothing | Seen::Json => false,
            Seen::Scalars(scalars) => test(scalars),
            Seen::List(inner) | Seen::Map(inner) => inner.any(test),
            Seen::Struct(fields) => fields.iter().any(|(_, seen)| seen.any(test)),
        }
    }
}
