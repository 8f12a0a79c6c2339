//! A reflection's Parquet files, and opening them as a table.

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use planlab_plan::{ColumnDef, Error, Result, Type};
use planlab_protocol::TYPE_OPTION_PREFIX;
use planlab_storage::{ByteSource, DataFile, Depth, ReadRequest, Table};

use super::Build;
use crate::change::type_named;
use crate::files::Loader;
use crate::statistics::study;

/// One file. It never changes.
pub(crate) struct Part {
    pub bytes: Arc<dyn ByteSource>,
    /// The number under which a snapshot holds it, once one does.
    pub saved_as: OnceLock<u32>,
}

pub(crate) struct Opened {
    pub table: Arc<Table>,
    /// With the names of the descriptor, and with statistics.
    pub columns: Vec<ColumnDef>,
}

/// The type as which a column is written. Parquet's intervals cannot be negative.
pub(crate) fn written_type(ty: Type) -> Type {
    match ty {
        Type::Interval => Type::Text,
        Type::Null => Type::Integer,
        other => other,
    }
}

impl Part {
    pub fn new(bytes: Arc<dyn ByteSource>, number: Option<u32>) -> Rc<Part> {
        Rc::new(Part { bytes, saved_as: number.map_or_else(OnceLock::new, OnceLock::from) })
    }
}

impl Opened {
    /// Finds the data, compares its types with the descriptor's whatever may be NULL, and casts to those.
    pub async fn of(name: &str, build: &Build, parts: &[Rc<Part>], loader: &Loader<'_>) -> Result<Opened> {
        if parts.is_empty() || !parts.iter().map(|part| part.bytes.size()).eq(build.files.iter().copied()) {
            return Err(Error::data("its data is missing, or cut short"));
        }
        let file = |(number, part): (usize, &Rc<Part>)| DataFile {
            path: format!("{name}-{number}.parquet"),
            bytes: part.bytes.clone(),
        };
        let mut request = ReadRequest::of_files(
            &format!("the data of {name}"),
            parts.iter().enumerate().map(file).collect(),
        );
        request.options.insert("partitions".to_owned(), "false".to_owned());
        let mut table = loader.read(request.clone()).await.0?;
        if (table.columns().len(), table.rows()) != (build.columns.len(), build.rows) {
            return Err(Error::data("its data has other rows or columns than its descriptor says"));
        }
        let plain = request.options.len();
        for (own, (column, type_name)) in table.columns().iter().zip(&build.columns) {
            let ty =
                if type_name == &Type::Null.to_string() { Type::Integer } else { type_named(type_name)? };
            // Parquet has no integers of 128 bits, so they come back as decimals, in lists too.
            let is_known = own.ty == written_type(ty)
                || own.ty.to_string() == type_name.replace("HUGEINT", "DECIMAL(38,0)");
            if !is_known {
                return Err(Error::data(format!(
                    "its data has {column} as {}, and its plan as {ty}",
                    own.ty
                )));
            }
            request.options.extend(
                (own.ty != ty).then(|| (format!("{TYPE_OPTION_PREFIX}{}", own.name), ty.to_string())),
            );
        }
        if request.options.len() > plain {
            table = loader.read(request).await.0?;
        }
        let is_weighed = |at: &&usize| table.columns().get(**at).is_some_and(|column| !column.ty.is_nested());
        let weighed: Vec<_> =
            build.dimensions.iter().filter(is_weighed).map(|at| (*at, Depth::Sample)).collect();
        study(&table, name, &weighed, loader.monitor, true).await?;
        let column = |(at, (own, (name, _))): (usize, (&ColumnDef, &(String, String)))| ColumnDef {
            name: name.clone(),
            stats: table.findings(at, Depth::Sample).unwrap_or_else(|| own.stats.clone()),
            ..own.clone()
        };
        let columns = table.columns().iter().zip(&build.columns).enumerate().map(column).collect();
        Ok(Opened { table: table.into(), columns })
    }
}
