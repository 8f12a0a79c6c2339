//! Fewer and larger reads. In a browser, each one is a round trip to another process.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use planlab_storage::{ByteSource, read_up_to};

const MOST_BYTES: usize = 16 << 20;

/// Reads ever further ahead while a file is read from first to last, and not at all otherwise.
pub(crate) struct ReadAhead {
    source: Arc<dyn ByteSource>,
    window: Mutex<Window>,
}

#[derive(Default)]
struct Window {
    start: u64,
    bytes: Vec<u8>,
}

impl ReadAhead {
    pub fn over(source: Arc<dyn ByteSource>) -> Arc<dyn ByteSource> {
        Arc::new(ReadAhead { source, window: Mutex::default() })
    }
}

impl ByteSource for ReadAhead {
    fn size(&self) -> u64 {
        self.source.size()
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        let mut window = self.window.lock().unwrap_or_else(PoisonError::into_inner);
        while !buffer.is_empty() {
            let end = window.start + window.bytes.len() as u64;
            if !(window.start..end).contains(&offset) {
                let ahead = if offset == end { 2 * window.bytes.len() } else { 0 };
                *window = Window::default();
                let bytes = read_up_to(&*self.source, offset, ahead.max(buffer.len()).min(MOST_BYTES))?;
                if bytes.is_empty() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                *window = Window { start: offset, bytes };
            }
            let held = &window.bytes[(offset - window.start) as usize..];
            let (filled, rest) = buffer.split_at_mut(held.len().min(buffer.len()));
            filled.copy_from_slice(&held[..filled.len()]);
            (offset, buffer) = (offset + filled.len() as u64, rest);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Logged(Vec<u8>, Mutex<Vec<usize>>);

    impl ByteSource for Logged {
        fn size(&self) -> u64 {
            self.0.size()
        }

        fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
            self.1.lock().unwrap().push(buffer.len());
            self.0.read_at(offset, buffer)
        }
    }

    #[test]
    fn only_reading_on_makes_the_reads_grow() {
        let file = Arc::new(Logged((0..100).collect(), Mutex::default()));
        let ahead = ReadAhead::over(file.clone());
        let read = |offset: u8, length: u8| {
            let wanted: Vec<u8> = (offset..offset + length).collect();
            assert_eq!(read_up_to(&*ahead, offset.into(), length.into()).unwrap(), wanted);
        };
        (0..14).for_each(|step| read(step * 7, 7));
        read(3, 2);
        assert_eq!(*file.1.lock().unwrap(), [7, 14, 28, 51, 2]);
        assert!(ahead.read_at(98, &mut [0; 3]).is_err());
    }
}
