//! The statements that create, refresh, switch and drop reflections.

mod joins;
mod refresh;
mod write;

use std::rc::Rc;

use planlab_plan::{Error, ErrorKind, Result, counted, same_name};
use planlab_sql::reflection::{Action, Definition};
use planlab_sql::{Word, parse_query, parse_reflection};

use super::Work;
use crate::quote::quoted;
use crate::reflections::{Blueprint, Method, Reflection};

impl Work<'_> {
    pub(super) async fn reflect(&mut self, anchor: &Word, action: &Action) -> Result<String> {
        let tables = &self.session.tables;
        // A reflection can outlast its table, as when that waits for its file.
        let anchor = match (tables.view(&anchor.text), tables.reflections_on(&anchor.text).first()) {
            (Some(view), _) => view.name.clone(),
            (None, Some(own)) if !matches!(action, Action::Create { .. }) => own.anchor.clone(),
            _ => tables.find(anchor)?.name().to_owned(),
        };
        match action {
            Action::Create { name, or_replace: false, .. } if self.reflection(&anchor, name).is_ok() => {
                let message =
                    format!("{anchor} already has a reflection {}; write CREATE OR REPLACE", name.text);
                Err(Error::binding(message).at(name.span))
            }
            Action::Create { name, definition, .. } => {
                self.create_reflection(&anchor, name, definition).await
            }
            Action::Drop { name, if_exists } => match self.reflection(&anchor, name) {
                Ok(own) => {
                    self.session.tables.remove_reflections(&anchor, Some(&own.name));
                    Ok(format!("Reflection {} dropped", own.name))
                }
                Err(_) if *if_exists => Ok("There is nothing to drop".to_owned()),
                Err(error) => Err(error),
            },
            Action::Switch { name, is_on } => {
                let mut own = Reflection::clone(&*self.reflection(&anchor, name)?);
                own.descriptor.enabled = *is_on;
                self.session.tables.put_reflection(own);
                Ok(format!("Reflection {} switched {}", name.text, if *is_on { "on" } else { "off" }))
            }
            Action::Refresh { name: Some(name), is_full } => {
                self.refresh_one(&*self.reflection(&anchor, name)?, *is_full).await
            }
            Action::Refresh { name: None, is_full } => {
                let mut summaries = Vec::new();
                for own in self.session.tables.reflections_on(&anchor) {
                    summaries.push(match own.descriptor.enabled {
                        true => self.refresh_one(&own, *is_full).await?,
                        false => format!("Reflection {} is switched off, and left as it is", own.name),
                    });
                }
                Ok(if summaries.is_empty() {
                    format!("{anchor} has no reflections")
                } else {
                    summaries.join(". ")
                })
            }
        }
    }

    fn reflection(&self, anchor: &str, name: &Word) -> Result<Rc<Reflection>> {
        let all = self.session.tables.reflections_on(anchor);
        all.iter().find(|own| same_name(&own.name, &name.text)).cloned().ok_or_else(|| {
            let unknown = Error::binding(format!("{anchor} has no reflection {}", name.text)).at(name.span);
            unknown.did_you_mean(&name.text, all.iter().map(|own| own.name.as_str()))
        })
    }

    async fn create_reflection(
        &mut self,
        anchor: &str,
        name: &Word,
        definition: &Definition,
    ) -> Result<String> {
        let blueprint = self.blueprint(anchor, definition)?;
        let built = self
            .build(&Reflection::new(&name.text, anchor, &definition.text), &blueprint, definition, true)
            .await?;
        let summary = match (&built.descriptor.build, &built.descriptor.refusal) {
            (Some(build), _) => format!("created with {}", counted(build.rows, "row")),
            (None, why) => {
                format!("is defined, but will not be built or used: {}", why.as_deref().unwrap_or_default())
            }
        };
        self.session.tables.put_reflection(built);
        Ok(format!("Reflection {} {summary}", name.text))
    }

    /// One whose definition no longer fits its anchor says so, and does not hold the others up.
    async fn refresh_one(&mut self, old: &Reflection, is_full: bool) -> Result<String> {
        let cannot = |why: &str| format!("Reflection {} cannot be refreshed: {why}", old.name);
        if old.foreign.is_some() {
            return Ok(cannot(old.descriptor.refusal.as_deref().unwrap_or_default()));
        }
        let definition = parse_reflection(&old.descriptor.definition);
        let new = match definition.and_then(|own| Ok((self.blueprint(&old.anchor, &own)?, own))) {
            Ok((blueprint, definition)) => self.build(old, &blueprint, &definition, is_full).await?,
            Err(error) => {
                let mut kept = old.clone();
                kept.descriptor.refusal = Some(error.message);
                kept
            }
        };
        let summary = match (&new.descriptor.refusal, &new.descriptor.build) {
            (None, Some(build)) => match build.method {
                Method::Full => format!("Reflection {} refreshed in full, as {}", new.name, build.why),
                Method::Incremental => {
                    format!("Reflection {} refreshed incrementally, as {}", new.name, build.why)
                }
                Method::Skipped => format!("Reflection {} is up to date", new.name),
            },
            (why, _) => cannot(why.as_deref().unwrap_or_default()),
        };
        self.session.tables.put_reflection(new);
        Ok(summary)
    }

    fn blueprint(&self, anchor: &str, definition: &Definition) -> Result<Blueprint> {
        Blueprint::new(anchor, definition, &self.session.tables, self.start).map_err(|error| {
            let binds = || {
                parse_query(&format!("SELECT * FROM {}", quoted(anchor)))
                    .and_then(|all| self.session.bind(&all))
            };
            match error.kind == ErrorKind::Binding && error.span.is_none() && binds().is_ok() {
                true => {
                    Error::binding(format!("{anchor} reads a built-in table, which can have no reflection"))
                }
                false => error,
            }
        })
    }
}
