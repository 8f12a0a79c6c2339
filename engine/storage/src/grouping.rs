//! Sorting the files of a drop or a folder into tables.

use planlab_protocol::{FileSource, ImportOptions, SourceFile};

use crate::is_data_file;

/// A file that was given by itself is always taken, and one in a folder only if its name says that it is data.
pub fn group_files(files: Vec<SourceFile>) -> Vec<FileSource> {
    let taken = files.into_iter().filter(|file| !file.path.contains('/') || is_data_file(&file.path));
    taken
        .map(|file| FileSource { name: file.path.clone(), files: vec![file], options: ImportOptions::new() })
        .collect()
}
