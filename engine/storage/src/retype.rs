//! Giving a column of a file another type: one that was asked for, or one that other parts have.

use planlab_plan::Type;

use crate::{Data, Vector, VectorBuilder};

/// Converts as CAST does, but text and bytes turn into each other unchanged. The error is a cause.
pub(crate) fn retype(vector: &Vector, from: Type, to: Type) -> Result<Vector, String> {
    let keeps_slots = match (from, to) {
        (Type::Text, Type::Blob) | (Type::Real, Type::Double) => true,
        (Type::Blob, Type::Text) if !is_utf8(vector) => {
            return Err("its bytes are not all text in UTF-8".into());
        }
        (Type::Blob, Type::Text) => true,
        _ => from == to || (to.whole_digits().is_some() && from.scale() == to.scale() && from.widens_to(to)),
    };
    if keeps_slots {
        return Ok(vector.clone());
    } else if !from.can_cast_to(to) {
        return Err(format!("values of the type {from} cannot be read as {to}"));
    }
    let mut builder = VectorBuilder::new(to);
    for row in 0..vector.len() {
        builder.push(&vector.value(row, from).cast(to).map_err(|error| error.message)?);
    }
    Ok(builder.finish())
}

fn is_utf8(vector: &Vector) -> bool {
    let Data::Text(_, pool) = vector.data() else { return false };
    (0..pool.len() as u32).all(|code| str::from_utf8(pool.get(code)).is_ok())
}
