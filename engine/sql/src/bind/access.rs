//! Names with dots, which may be those of a table, a column and its fields.

use planlab_plan::{Error, Expr, Result, Span, Type, Value};

use super::Binder;
use super::scope::Field;
use crate::Word;
use crate::words::identifier;

impl Binder<'_> {
    /// `table.name`, or else a field of the column `table`.
    pub(super) fn qualified_name(&mut self, table: &Word, name: &Word) -> Result<Expr> {
        self.column(Some(table), name).or_else(|error| match self.column(None, table) {
            // `unnest(xs) AS x` gives a table and its column the same name.
            Ok(whole) if whole.ty().holds_json() => field(whole, name),
            Ok(whole) if error.suggestion.is_none() && self.fields_beside(table).is_err() => {
                field(whole, name)
            }
            _ => Err(error),
        })
    }

    pub(super) fn path(&mut self, names: &[Word]) -> Result<Expr> {
        // A table's own name may have dots, as `sys.options` has.
        let table = |parts: usize| Some((Word::dotted(&names[..parts])?, parts));
        let known =
            (2..names.len()).rev().filter_map(table).find(|(table, _)| self.fields_beside(table).is_ok());
        let (whole, fields) = match (known, names) {
            (Some((table, parts)), _) => (self.column(Some(&table), &names[parts])?, &names[parts + 1..]),
            (None, [table, name, fields @ ..]) => (self.qualified_name(table, name)?, fields),
            (None, _) => (self.column(None, &names[0])?, &[][..]),
        };
        fields.iter().try_fold(whole, field)
    }

    /// What `owner.*` stands for: the columns of a table, or the fields of a struct.
    pub(super) fn fields_of(&mut self, owner: &[Word]) -> Result<Vec<Field>> {
        let Some(table) = Word::dotted(owner) else {
            return Ok(self.scope.fields.iter().filter(|field| !field.is_merged).cloned().collect());
        };
        let no_table = match self.fields_beside(&table) {
            Ok(fields) => {
                return Ok(fields.iter().filter(|field| field.is_of(&table.text)).cloned().collect());
            }
            Err(error) => error,
        };
        let whole = self.path(owner).map_err(|error| if owner.len() > 1 { error } else { no_table })?;
        struct_fields(&whole, table.span)
    }
}

pub(super) fn struct_fields(whole: &Expr, span: Span) -> Result<Vec<Field>> {
    let fields = whole.ty().fields().ok_or_else(|| {
        Error::binding(format!("* needs a table or a struct, but {whole} is {}", whole.ty())).at(span)
    })?;
    let read = |own: &planlab_plan::Field| {
        let value = field(whole.clone(), &Word { text: own.name.clone(), span })?;
        Ok(Field::computed(None, &own.name, value))
    };
    fields.iter().map(read).collect()
}

pub(super) fn field(whole: Expr, name: &Word) -> Result<Expr> {
    let key = Expr::literal(Value::text(&name.text), Type::Text).at(name.span);
    Expr::field(whole, key).map_err(|error| {
        // It is in the quotes of `whole['name']`.
        let as_name = |quoted: &String| identifier(&quoted[1..quoted.len() - 1].replace("''", "'"));
        Error { suggestion: error.suggestion.as_ref().map(as_name), ..error }
    })
}
