//! The fragment of the page's address: `#step=3&link=…` or `#lesson=joins&page=2`. `docs/sharing.md` describes it.

use std::fmt;

use planlab_protocol::MainTab;

/// Whose tables and queries are on the page.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Own,
    /// With its version and its contents.
    Link(String),
    Lesson(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub place: Place,
    pub step: u32,
    pub tab: MainTab,
    /// Of a lesson, from 0.
    pub page: usize,
    pub is_algebra: bool,
    pub is_embedded: bool,
}

impl Address {
    pub fn of(place: Place) -> Address {
        Address { place, ..Address::default() }
    }

    /// What it does not know, or cannot read, has its default.
    pub fn parse(fragment: &str) -> Address {
        let mut address = Address::default();
        for (name, value) in
            fragment.trim_start_matches('#').split('&').filter_map(|pair| pair.split_once('='))
        {
            match name {
                "link" => address.place = Place::Link(value.to_owned()),
                "lesson" => address.place = Place::Lesson(value.to_owned()),
                "step" => address.step = value.parse().unwrap_or(0),
                "tab" => address.tab = MainTab::named(value).unwrap_or_default(),
                "page" => address.page = value.parse::<usize>().unwrap_or(0).saturating_sub(1),
                "algebra" => address.is_algebra = value == "1",
                "embed" => address.is_embedded = value == "1",
                _ => {}
            }
        }
        address
    }
}

/// A link's contents come last. They have a checksum, so an address that is cut short cannot pass for whole.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let contents = match &self.place {
            Place::Own => return Ok(()),
            Place::Lesson(name) => return write!(f, "#lesson={name}&page={}", self.page + 1),
            Place::Link(contents) => contents,
        };
        write!(f, "#step={}", self.step)?;
        if self.tab != MainTab::default() {
            write!(f, "&tab={}", self.tab.title().to_lowercase().replace(' ', "-"))?;
        }
        for (name, _) in
            [("algebra", self.is_algebra), ("embed", self.is_embedded)].iter().filter(|flag| flag.1)
        {
            write!(f, "&{name}=1")?;
        }
        write!(f, "&link={contents}")
    }
}

/// What a dropped file is called in an address.
pub fn lesson_name(file: &str) -> String {
    let base = file.rsplit('/').next().unwrap_or(file);
    let stem = base.rsplit_once('.').map_or(base, |(stem, _)| stem);
    stem.chars().map(|letter| if letter.is_alphanumeric() || letter == '_' { letter } else { '-' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reads_back_as_it_was_written() {
        let link = Address {
            step: 7,
            tab: MainTab::PlanMap,
            is_embedded: true,
            ..Address::of(Place::Link("1.a_-".into()))
        };
        assert_eq!(link.to_string(), "#step=7&tab=plan-map&embed=1&link=1.a_-");
        let lesson = Address { page: 2, ..Address::of(Place::Lesson("joins".into())) };
        for address in [link, lesson, Address::default()] {
            assert_eq!(Address::parse(&address.to_string()), address);
        }
    }

    #[test]
    fn what_is_unknown_is_passed_over() {
        assert_eq!(Address::parse("#top&step=-1&tab=nowhere&page=0&novelty=1"), Address::default());
    }

    #[test]
    fn a_name_cannot_break_an_address() {
        assert_eq!(lesson_name("week 3/Größe & #1.v2.md"), "Größe----1-v2");
    }
}
