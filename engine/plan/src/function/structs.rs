//! Making a struct, and reading one of its fields.

use super::{Definition, Signature, Syntax, constant_text, of_json, plain, quoted, text_arg, text_literal};
use crate::{Error, Expr, Field, Result, Type, Value, comma_separated, json};

/// An unknown field's error lists the fields if there are no more than this.
const LISTED_FIELDS: usize = 12;

/// Its arguments are a name and a value for each field.
pub(super) const PACK: Definition = Definition {
    syntax: Syntax::Struct,
    strict: false,
    prepare: |args| packed_type(args).map(drop),
    ..plain(
        |args| Signature::new(args.iter().map(Expr::ty).collect::<Vec<_>>(), packed_type(args).ok()?),
        |args, ty| {
            let (fields, mut out) = (ty.fields().unwrap_or_default(), String::new());
            json::write_struct(&mut out, fields, &mut |out, at| {
                json::write(out, &args[2 * at + 1], fields[at].ty);
                super::check_length(out.len() as u128)
            })?;
            Ok(Value::text(out))
        },
    )
};

pub(super) const EXTRACT: Definition = Definition {
    syntax: Syntax::Subscript,
    makes_nulls: true,
    prepare: spell_field,
    ..of_json(
        |args| {
            let [whole, name] = args else { return None };
            let fields = whole.ty().fields()?;
            Signature::new([whole.ty(), Type::Text], fields[Field::position(fields, quoted(name)?)?].ty)
        },
        |whole, args, call| json::read(json::member(whole, text_arg(args, 0)?).unwrap_or("null"), call.ty()),
    )
};

fn packed_type(args: &[Expr]) -> Result<Type> {
    if args.is_empty() {
        return Err(Error::binding("a struct needs a field, as in {'a': 1}"));
    }
    let field =
        |[name, value]: &[Expr; 2]| Field { name: quoted(name).unwrap_or_default().into(), ty: value.ty() };
    Type::structure(args.as_chunks().0.iter().map(field).collect())
}

/// Gives the name the field's own spelling.
fn spell_field(args: &mut Vec<Expr>) -> Result<()> {
    let [whole, name] = args.as_slice() else { return Ok(()) };
    let Some(fields) = whole.ty().fields() else { return Ok(()) };
    let (written, span) = (constant_text(name, "name of a field")?, name.span());
    let Some(position) = Field::position(fields, &written) else {
        let names = || fields.iter().map(|field| field.name.as_str());
        let mut error =
            Error::binding(format!("{whole} has no field {written}")).did_you_mean(&written, names());
        if error.suggestion.is_none() && (1..=LISTED_FIELDS).contains(&fields.len()) {
            error.message += &format!("; its fields are {}", comma_separated(names()));
        }
        error.suggestion = error.suggestion.map(|name| Value::text(name).to_literal());
        return Err(error.at(span));
    };
    args.pop();
    args.push(text_literal(&fields[position].name).at(span));
    Ok(())
}
