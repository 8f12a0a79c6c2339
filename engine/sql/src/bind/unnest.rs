//! UNNEST, in FROM and in a select list.

use planlab_plan::{
    Column, ColumnSet, Error, Expr, NamedExpr, Plan, Result, Shape, Span, Type, Unnest, same_name,
};

use super::Binder;
use super::access::struct_fields;
use super::call::check_plain;
use super::list::Selected;
use super::scope::{Field, Relation, TableName};
use super::subquery::{Attachment, columns_of};
use crate::Word;
use crate::syntax::{self, Form, SelectItem, Table};

pub(super) const UNNEST: &str = "unnest";

const POSITION: &str = "ordinality";

impl Binder<'_> {
    pub(super) fn unnest_table(
        &mut self,
        name: &Word,
        args: &[syntax::Expr],
        with_ordinality: bool,
        table: &Table,
    ) -> Result<Relation> {
        if args.is_empty() {
            return Err(Error::binding("unnest needs a list").at(table.span));
        }
        let alias = table.alias.as_ref();
        let given =
            |index: usize| alias.and_then(|alias| alias.columns.get(index)).map(|word| word.text.as_str());
        // PostgreSQL and DuckDB name a lone column after a bare alias.
        let bare_alias = alias.filter(|alias| alias.columns.is_empty() && args.len() == 1);
        let unnamed = bare_alias.map_or(UNNEST, |alias| &alias.name.text);
        let mut lists = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let (expr, item) = self.list_to_unnest(arg)?;
            let label = given(index).unwrap_or(unnamed);
            lists.push(NamedExpr { column: self.ids.column(label, label, item), expr });
        }
        let label = given(1).unwrap_or(POSITION);
        let position = with_ordinality.then(|| self.ids.column(label, label, Type::BigInt));
        let input = self.one_row(table.span)?;
        let input = self.attach(input, &columns_of(lists.iter().map(|list| &list.expr)))?;
        let unnest = Unnest { input, lists, position, pads: false };
        let owner = TableName { visible: name.clone(), hidden: None };
        let field = |column: &Column| Field::new(Some(owner.clone()), column.name(), column);
        let mut fields: Vec<Field> = unnest.columns().map(field).collect();
        fields[0].synonym = bare_alias.map(|_| UNNEST.to_owned());
        Ok(Relation { plan: self.node(unnest, table.span)?, fields, order: Vec::new() })
    }

    /// Each row is repeated for each item.
    pub(super) fn selected_unnest(
        &mut self,
        args: &[syntax::Expr],
        alias: Option<&str>,
        span: Span,
    ) -> Result<Expr> {
        let [arg] = args else { return Err(Error::binding("outside FROM, unnest takes one list")) };
        if !self.scope.admits_unnest || !self.scope.guard.is_empty() {
            let message = "unnest can stand in FROM, or in a select list outside aggregates, windows, CASE and coalesce";
            return Err(Error::binding(message));
        }
        let (list, item) = self.list_to_unnest(arg)?;
        let column = self.labels.column(&mut self.ids, UNNEST, None, alias, item);
        Ok(self.add_attachment(Attachment::unnest(column, list, span)))
    }

    /// As in DuckDB, the unnest of a struct stands for its fields.
    pub(super) fn unnested_struct(&mut self, item: &SelectItem) -> Result<Option<Vec<Selected>>> {
        let Some(name) = unnested_name(item) else { return Ok(None) };
        let whole = self.expr(name)?;
        if whole.ty().fields().is_none() {
            return Ok(None);
        }
        let fields = struct_fields(&whole, name.span)?;
        Ok(Some(fields.iter().map(|field| Selected::of_field(field, name.span)).collect()))
    }

    /// Joins in `due`, among which are unnests. As in PostgreSQL, those that do not read each other go in step.
    pub(super) fn attach_in_step(&mut self, mut plan: Plan, mut due: Vec<Attachment>) -> Result<Plan> {
        let waiting = self.scope.attachments.iter().filter(|other| other.list().is_some());
        if let Some(other) =
            waiting.chain(due.iter().chain(&self.scope.attachments).filter(|it| it.is_series())).next()
        {
            let message =
                "this cannot go in step with the select list's other unnest; move one of them to FROM";
            return Err(Error::unsupported(message).at(other.span));
        }
        while let Some(first) = due.first() {
            let span = first.span;
            let unmade: ColumnSet = due.iter().map(Attachment::column).collect();
            let is_ready = |attachment: &Attachment| !attachment.reads().intersects(&unmade);
            plan = match due.iter().position(|other| is_ready(other) && other.list().is_none()) {
                Some(index) => self.attach_one(plan, due.remove(index))?,
                None => {
                    let lists =
                        due.extract_if(.., |next| is_ready(next)).filter_map(|next| next.list()).collect();
                    self.node(Unnest { input: plan, lists, position: None, pads: false }, span)?
                }
            };
        }
        Ok(plan)
    }

    /// The list, and the type of its items.
    fn list_to_unnest(&mut self, written: &syntax::Expr) -> Result<(Expr, Type)> {
        let list = self.expr(written)?;
        let advice = match (list.ty(), list.ty().shape()) {
            (_, Some(Shape::List(item))) => return Ok((list, *item)),
            (Type::Null, _) => return Ok((list.coerce(Type::list(Type::Null)?)?, Type::Null)),
            (_, Some(Shape::Struct(_))) => {
                "; a struct is unnested only by its name, as a whole select item without an alias"
            }
            (_, Some(Shape::Map(..))) => "; map_entries makes one",
            (Type::Json | Type::Text, _) => "; if it is a JSON array, CAST it to JSON[]",
            _ => "",
        };
        Err(Error::binding(format!("unnest needs a list, but {list} is {}{advice}", list.ty()))
            .at(written.span))
    }
}

/// The argument of a select item that is nothing but the unnest of a column or of a field.
pub(super) fn unnested_name(item: &SelectItem) -> Option<&syntax::Expr> {
    let SelectItem::Value { item, alias: None } = item else { return None };
    let (Form::Call(call), [name]) = (&item.expr.form, item.expr.args.as_slice()) else { return None };
    let is_unnest =
        same_name(&call.name.text, UNNEST) && call.over.is_none() && check_plain(call, false).is_ok();
    (is_unnest && matches!(name.form, Form::Column { .. } | Form::Path(_))).then_some(name)
}
