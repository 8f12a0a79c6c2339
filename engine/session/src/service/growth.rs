//! Knowing a folder that is added again with the same files and perhaps more, so that its reflections need only those.

use std::rc::Rc;

use planlab_protocol::{FileSource, SourceFile, TableSource};
use planlab_storage::{DataFile, read_up_to};

use super::long_calls::LongCall;
use crate::tables::{Entry, Tables};

const COMPARED_AT_ONCE: usize = 1 << 20;

impl LongCall<'_> {
    /// The table that a reflection reads and whose files are all among these, byte for byte. Gives them with those
    /// first, so that the old rows come before the new.
    pub(super) async fn grown_from(
        &self,
        source: &FileSource,
        files: &[DataFile],
    ) -> Option<(Rc<Entry>, FileSource)> {
        let is_earlier = |entry: &&Rc<Entry>| {
            let is_as_read = entry.stamp != 0
                && entry.def.version == 1
                && entry.files.len() > usize::from(files.len() == 1);
            is_as_read
                && matches!(&entry.source, TableSource::File { source: own, .. } if own.name == source.name)
        };
        let earlier = self.state.borrow().session.tables.entries().iter().find(is_earlier)?.clone();
        let (mut rest, mut ordered): (Vec<(&SourceFile, &DataFile)>, _) =
            (source.files.iter().zip(files).collect(), Vec::new());
        for old in &earlier.files {
            let (listed, new) = rest.remove(rest.iter().position(|(_, new)| new.path == old.path)?);
            self.are_same(old, new).await.then(|| ordered.push(listed.clone()))?;
        }
        ordered.extend(rest.into_iter().map(|(listed, _)| listed.clone()));
        Some((earlier, FileSource { files: ordered, ..source.clone() }))
    }

    async fn are_same(&self, old: &DataFile, new: &DataFile) -> bool {
        for offset in (0..old.bytes.size()).step_by(COMPARED_AT_ONCE) {
            self.monitor.pause("Comparing the files with the earlier ones", 0, None).await;
            match [old, new].map(|file| read_up_to(&*file.bytes, offset, COMPARED_AT_ONCE)) {
                [Ok(a), Ok(b)] if a == b => {}
                _ => return false,
            }
        }
        old.bytes.size() == new.bytes.size()
    }
}

/// Gives the new table the stamp of the earlier one, if it was read in the same way.
pub(super) fn inherit_stamp(tables: &mut Tables, earlier: &Entry) {
    let reading = |entry: &Entry| match &entry.source {
        TableSource::File { report, .. } => Some(report.as_options()),
        _ => None,
    };
    let row_type =
        |entry: &Entry| Vec::from_iter(entry.def.columns.iter().map(|own| (own.name.clone(), own.ty)));
    let is_heir = |new: &Entry| {
        new.def.id != earlier.def.id && reading(new) == reading(earlier) && row_type(new) == row_type(earlier)
    };
    let has_its_files = |new: &Entry| {
        new.files
            .iter()
            .map(|own| &own.path)
            .take(earlier.files.len())
            .eq(earlier.files.iter().map(|own| &own.path))
    };
    if let Ok(new) = tables.edit(earlier.name())
        && is_heir(new)
        && has_its_files(new)
    {
        new.stamp = earlier.stamp;
    }
}
