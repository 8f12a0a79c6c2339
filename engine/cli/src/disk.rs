//! Files and folders on disk, as the engine reads them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use planlab_session::ByteSource;

/// Deeper than any partitioned table, and an end to links that lead in a circle.
const MOST_LEVELS: usize = 12;

pub fn unreadable(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot read {}: {error}", path.display()))
}

/// A regular file is read in place. A pipe cannot seek, so it is read whole.
pub fn open(path: &Path) -> io::Result<Arc<dyn ByteSource>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        return Ok(Arc::new(OpenFile { file: Mutex::new(file), size: metadata.len() }));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Arc::new(bytes))
}

/// Every regular file under a folder, sorted. Hidden folders are left out.
pub fn files_under(folder: &Path) -> io::Result<Vec<ListedFile>> {
    let mut files = Vec::new();
    let mut waiting = vec![(folder.to_owned(), 0)];
    while let Some((inner, level)) = waiting.pop() {
        for entry in inner.read_dir().map_err(|error| unreadable(&inner, &error))? {
            let entry = entry.map_err(|error| unreadable(&inner, &error))?;
            let (path, is_hidden) = (entry.path(), entry.file_name().as_encoded_bytes().starts_with(b"."));
            match path.metadata() {
                Ok(found) if found.is_file() => files.push(ListedFile { path, size: found.len() }),
                Ok(found) if found.is_dir() && !is_hidden && level < MOST_LEVELS => {
                    waiting.push((path, level + 1))
                }
                _ => {}
            }
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

struct OpenFile {
    file: Mutex<File>,
    size: u64,
}

impl ByteSource for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_at(&mut self.file.lock().unwrap_or_else(PoisonError::into_inner), offset, buffer)
    }
}

/// Opened for each read, as a folder may hold more files than a process can keep open.
#[derive(Clone)]
pub struct ListedFile {
    pub path: PathBuf,
    size: u64,
}

impl ByteSource for ListedFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_at(&mut File::open(&self.path)?, offset, buffer)
    }
}

fn read_at(file: &mut File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}
