//! Arrow IPC files and streams, which Feather files of version 2 also are.

mod batches;
mod messages;

use std::collections::HashMap;

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use planlab_plan::{Error, Result, Type, Value};
use planlab_storage::{
    Columns, Piece, ReadRequest, Vector, VectorBuilder, arrow_remarks, arrow_type, arrow_vector, unique_names,
};

use crate::choices::refuse_unknown;
use crate::columns::requested_types;
use crate::open::in_file;
use crate::rows::rows_in_piece;
use crate::stream::unpacked;
use crate::task::Outlet;
use batches::Batches;

/// One file of the request.
struct Part {
    position: usize,
    batches: Batches,
    /// By the position of a column of the table: the field that fills it, and that field's own type.
    fields: HashMap<usize, (usize, Type)>,
}

/// The columns of all parts, matched by name.
#[derive(Default)]
struct Table {
    columns: Columns,
    by_name: HashMap<String, usize>,
}

pub(crate) async fn read(request: ReadRequest, outlet: Outlet) -> Result<()> {
    refuse_unknown(&request.options, &[])?;
    let (mut table, mut parts) = (Table::default(), Vec::new());
    for (position, file) in request.files.iter().enumerate().filter(|(_, file)| file.bytes.size() > 0) {
        let part = Part::open(&request, position, &mut table, &outlet).await;
        parts.push(part.map_err(|error| in_file(&file.path, error))?);
        outlet.pause(0.0).await;
    }
    let mut columns = table.columns;
    if columns.is_empty() {
        return Err(Error::data("it has no columns"));
    }
    let names: Vec<String> = columns.iter().map(|(name, _)| name.clone()).collect();
    for ((_, ty), given) in columns.iter_mut().zip(requested_types(&request, &names)?) {
        *ty = given.unwrap_or(if *ty == Type::Null { Type::Text } else { *ty });
    }
    outlet.columns(&columns).await;

    outlet.stage(1.0);
    let mut rows_left = request.most_rows.unwrap_or(u64::MAX);
    for part in parts {
        let path = &request.files[part.position].path;
        let outcome = part.give_rows(&columns, request.files.len(), &mut rows_left, &outlet).await;
        outcome.map_err(|error| in_file(path, error))?;
    }
    Ok(())
}

impl Table {
    fn add(&mut self, name: String, ty: Type) -> Result<usize> {
        let position = *self.by_name.entry(name.to_lowercase()).or_insert(self.columns.len());
        match self.columns.get_mut(position) {
            Some((_, known)) => {
                let clash =
                    || Error::data(format!("its column {name} is {ty}, but {known} in an earlier file"));
                *known = known.common(ty).ok_or_else(clash)?;
            }
            None => self.columns.push((name, ty)),
        }
        Ok(position)
    }
}

impl Part {
    async fn open(
        request: &ReadRequest,
        position: usize,
        table: &mut Table,
        outlet: &Outlet,
    ) -> Result<Part> {
        let share = request.most_bytes / request.files.len() as u64;
        let source = unpacked(&request.files[position], share, outlet).await?;
        let batches = Batches::open(source, request.most_bytes)?;
        let own_fields = batches.schema.fields();
        let names = unique_names(own_fields.iter().map(|field| field.name().clone()).collect());
        let mut fields = HashMap::new();
        for (at, (field, name)) in own_fields.iter().zip(names).enumerate() {
            let ty = match field.data_type().is_null() {
                true => Type::Null,
                false => arrow_type(field).map_err(|cause| Error::data(format!("column {name}: {cause}")))?,
            };
            fields.insert(table.add(name, ty)?, (at, ty));
        }
        arrow_remarks(own_fields).into_iter().for_each(|remark| outlet.remark(remark));
        Ok(Part { position, batches, fields })
    }

    async fn give_rows(
        mut self,
        columns: &Columns,
        parts: usize,
        rows_left: &mut u64,
        outlet: &Outlet,
    ) -> Result<()> {
        let progress = |done| (self.position as f64 + done) / parts as f64;
        while *rows_left > 0
            && let Some(batch) = self.batches.next(outlet, progress).await?
        {
            let wanted = (batch.num_rows() as u64).min(*rows_left) as usize;
            *rows_left -= wanted as u64;
            for start in (0..wanted).step_by(rows_in_piece(columns.len())) {
                let rows = rows_in_piece(columns.len()).min(wanted - start);
                let vector =
                    |(position, (name, ty)): (usize, &(String, Type))| match self.fields.get(&position) {
                        None | Some((_, Type::Null)) => Ok(Vector::repeat(&Value::Null, *ty, rows)),
                        Some(&(field, own)) => to_vector(&batch.column(field).slice(start, rows), own, *ty)
                            .map_err(|error| Error::data(format!("column {name}: {error}"))),
                    };
                let vectors = columns.iter().enumerate().map(vector).collect::<Result<_>>()?;
                outlet.rows(self.position, Piece::new(rows, vectors)).await?;
            }
        }
        Ok(())
    }
}

fn to_vector(array: &ArrayRef, own: Type, wanted: Type) -> Result<Vector> {
    // Going through their own types would round these.
    let own = match (array.data_type(), wanted) {
        (DataType::Decimal256(..), Type::Text) | (DataType::Timestamp(..), Type::BigInt) => wanted,
        (DataType::Decimal256(..), Type::Decimal { .. } | Type::HugeInt) if own == Type::Double => Type::Text,
        _ => own,
    };
    let vector = arrow_vector(array, own).map_err(Error::data)?;
    if own == wanted {
        return Ok(vector.compact(own));
    }
    if !own.can_cast_to(wanted) {
        return Err(Error::data(format!("{own} cannot be read as {wanted}")));
    }
    let mut values = VectorBuilder::new(wanted);
    for row in 0..vector.len() {
        values.push(&vector.value(row, own).cast(wanted)?);
    }
    Ok(values.finish())
}
