//! Prepared statements. An EXECUTE becomes the statement that was prepared, with values for its parameters.

mod kept;
mod listing;

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use kept::KeptPlan;
pub(crate) use listing::PREPARED_TABLE;
use planlab_plan::{Error, Expr, Result, Span, Value, same_name};
use planlab_sql::statement::{Execute, Prepare};
use planlab_sql::{Fragment, Parameters, Query, Statement, Word, infer_parameters};

use crate::Session;
use crate::change::select_list;
use crate::display::Script;

#[derive(Clone)]
pub(crate) struct Prepared {
    written: Arc<Prepare>,
    parameters: Parameters,
    plan: Option<Rc<KeptPlan>>,
    executions: u64,
    times_planned: u64,
}

impl Session {
    /// It replaces any of the same name, so that a script can be run again.
    pub(crate) fn prepare(&mut self, written: &Arc<Prepare>) -> Result<()> {
        let mut parameters = written.parameters.clone();
        if let Statement::Query(query) = &written.body {
            parameters = self.inferred(&query.with_parameters(parameters))?;
        }
        let prepared = Rc::make_mut(&mut self.prepared);
        prepared.retain(|own| !same_name(&own.written.name.text, &written.name.text));
        prepared.push(Prepared {
            written: written.clone(),
            parameters,
            plan: None,
            executions: 0,
            times_planned: 0,
        });
        Ok(())
    }

    /// Without a name, all.
    pub(crate) fn deallocate(&mut self, name: Option<&Word>) -> Result<()> {
        match name.map(|name| self.prepared_named(name)).transpose()? {
            Some(position) => drop(Rc::make_mut(&mut self.prepared).remove(position)),
            None => self.prepared = Rc::default(),
        }
        Ok(())
    }

    /// For the EXECUTE of a query, that query or its EXPLAIN, which can be traced. Other statements stay as they are.
    pub fn resolve<'a>(&mut self, statement: &'a Statement) -> Result<Cow<'a, Statement>> {
        if let Statement::Execute(execute) = statement
            && let Statement::Query(_) = self.prepared[self.prepared_named(&execute.name)?].written.body
        {
            return self.executed(execute).map(Cow::Owned);
        }
        Ok(Cow::Borrowed(statement))
    }

    pub(crate) fn executed(&mut self, execute: &Execute) -> Result<Statement> {
        let (position, now) = (self.prepared_named(&execute.name)?, (self.clock)());
        let Prepared { written, parameters, .. } = &self.prepared[position];
        let arguments = execute.arguments.iter().map(|(select, span)| argument(select, *span, now));
        let parameters =
            parameters.given(arguments.collect::<Result<_>>()?, &written.name.text, execute.span)?;
        parameters.values()?;
        let statement = match (&written.body, execute.explain) {
            (Statement::Query(query), explain) => {
                let mut query = query.with_parameters(parameters);
                if !query.parameters.are_settled {
                    query.parameters = self.inferred(&query).map_err(|error| error.moved_to(execute.span))?;
                }
                match explain {
                    Some(explain) => Statement::Explain(query, explain),
                    None => Statement::Query(query),
                }
            }
            (Statement::Change(change, _), None) => {
                let mut change = change.clone();
                change.supply(&parameters);
                Rc::make_mut(&mut self.prepared)[position].times_planned += 1;
                Statement::Change(change, execute.span)
            }
            _ => {
                let message =
                    format!("EXPLAIN takes only a query, and {} changes a table", written.name.text);
                return Err(Error::unsupported(message).at(execute.name.span));
            }
        };
        Rc::make_mut(&mut self.prepared)[position].executions += 1;
        Ok(statement)
    }

    /// For a script whose earlier statements are not run: the PREPARE that its last one needs, if it has that.
    pub(crate) fn prepare_for(&mut self, last: &Statement, earlier: &[Statement]) -> Result<()> {
        let Statement::Execute(execute) = last else { return Ok(()) };
        for statement in earlier.iter().rev() {
            if let Statement::Prepare(prepare) = statement
                && same_name(&prepare.name.text, &execute.name.text)
            {
                return self.prepare(prepare);
            }
        }
        Ok(())
    }

    /// The script that ends in this query, or in its EXECUTE.
    pub(crate) fn script_of(&self, query: &Query, sql: &str) -> Script {
        let mut script = Script::new(sql);
        script.lacks_query = self.prepared_as(query).is_some_and(|position| {
            let Prepare { text, span, .. } = &*self.prepared[position].written;
            sql.get(span.start..span.end) != Some(text)
        });
        script
    }

    fn inferred(&self, query: &Query) -> Result<Parameters> {
        Ok(self.bind_with(query, |tables| infer_parameters(query, &tables.catalog()))?.1)
    }

    fn prepared_named(&self, name: &Word) -> Result<usize> {
        let names = || self.prepared.iter().map(|own| own.written.name.text.as_str());
        names().position(|own| same_name(own, &name.text)).ok_or_else(|| {
            let unknown = Error::binding(format!("there is no prepared statement {}", name.text));
            unknown.at(name.span).did_you_mean(&name.text, names())
        })
    }

    fn prepared_as(&self, query: &Query) -> Option<usize> {
        self.prepared
            .iter()
            .position(|own| matches!(&own.written.body, Statement::Query(own) if own.is(query)))
    }
}

fn argument(select: &Fragment, span: Span, now: f64) -> Result<Expr> {
    let list = select_list(select.query(), now).map_err(|error| select.place(error))?;
    let expr = list.and_then(|mut list| list.pop()).ok_or_else(|| {
        Error::binding("an argument cannot hold a subquery, an aggregate or a window function").at(span)
    })?;
    let value = expr.eval(&|_| Value::Null).map_err(|error| select.place(error))?;
    Ok(Expr::literal(value, expr.ty()).at(span))
}
