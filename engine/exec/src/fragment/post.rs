//! What the two ends of an exchange tell each other, on one worker or between two.
//!
//! A receiver opens its links when it first wants rows, and a sender starts once all its links are open or closed. So
//! fragments run in the order in which one thread would run them, and a sender knows the filters of the joins above it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::task::Poll;

use planlab_plan::{Error, Result, Span};
use planlab_storage::Vector;

use crate::batch::Batch;

/// The bytes that a sender may have on one link before it waits for the receiver to take some.
const WINDOW_BYTES: usize = 2 << 20;
/// A receiver says what it has taken only once that is so much, since each word is a message.
const BYTES_WORTH_A_WORD: usize = WINDOW_BYTES / 4;

/// Which of a query's workers this is. Minor fragment n runs on worker n, or on n modulo their number.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub worker: usize,
    pub workers: usize,
}

impl Seat {
    pub const ALONE: Seat = Seat { worker: 0, workers: 1 };

    pub(crate) fn runs(self, minor: usize) -> bool {
        minor % self.workers == self.worker
    }
}

/// From one minor fragment to one of the fragment above it.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// Of the sender.
    pub major: usize,
    pub sender: usize,
    pub receiver: usize,
}

pub(crate) enum Word {
    /// With the receiver's [`super::Wishes`].
    Open(Vec<u8>),
    Close,
    /// So many bytes have left the receiver's queue.
    Taken(usize),
    Rows(Parcel),
    /// Comes before the end: the next row could not be computed, which matters only if it is needed.
    Failed(Error),
    End,
}

pub(crate) enum Parcel {
    AsItIs(Batch),
    Packed(Vec<u8>),
}

impl Parcel {
    fn weight(&self) -> usize {
        match self {
            Parcel::AsItIs(batch) => {
                1024 + batch.rows() * batch.origins().map(cell_bytes).sum::<usize>().max(8)
            }
            Parcel::Packed(bytes) => bytes.len(),
        }
    }
}

/// Judged by a few of its rows, since its pool may be a dictionary that many batches share.
fn cell_bytes(vector: &Vector) -> usize {
    let tried = (0..vector.len()).step_by(vector.len() / 8 + 1).filter(|row| !vector.is_null(*row));
    8 + tried.map(|row| vector.bytes(row).len()).max().unwrap_or(0)
}

/// One link, of which this worker may have either end or both.
#[derive(Default)]
struct Line {
    /// What the sender knows.
    wishes: Option<Vec<u8>>,
    is_unwanted: bool,
    in_flight: usize,
    /// What the receiver knows.
    queue: VecDeque<Parcel>,
    taken_untold: usize,
    failure: Option<Error>,
    has_ended: bool,
    is_closed: bool,
}

/// What a sender has heard from its receivers.
pub(crate) enum Interest {
    Unknown,
    Wanted,
    Unwanted,
}

pub(crate) struct Post {
    pub seat: Seat,
    /// For each major fragment, each of its minor fragments, and each of their receivers.
    lines: Vec<Vec<Vec<RefCell<Line>>>>,
    /// Each with the worker that it is for.
    outgoing: RefCell<Vec<(usize, Vec<u8>)>>,
    /// Rises with every word, so a fragment that waits need not be looked at until it does.
    pub news: Cell<u64>,
    pub has_waited: Cell<bool>,
    /// Whether another worker may be idle until it gets one of the outgoing letters.
    pub is_urgent: Cell<bool>,
}

impl Post {
    /// Takes the senders and the receivers of each major fragment.
    pub fn new(seat: Seat, widths: impl Iterator<Item = (usize, usize)>) -> Post {
        let of_sender = |receivers| (0..receivers).map(|_| RefCell::default()).collect();
        let lines = widths.map(|(senders, receivers)| (0..senders).map(|_| of_sender(receivers)).collect());
        let (outgoing, news, has_waited, is_urgent) = Default::default();
        Post { seat, lines: lines.collect(), outgoing, news, has_waited, is_urgent }
    }

    fn line(&self, link: Link) -> &RefCell<Line> {
        &self.lines[link.major][link.sender][link.receiver]
    }

    pub fn links_from(&self, major: usize, sender: usize) -> impl Iterator<Item = Link> + use<> {
        (0..self.lines[major][sender].len()).map(move |receiver| Link { major, sender, receiver })
    }

    pub fn links_to(&self, major: usize, receiver: usize) -> impl Iterator<Item = Link> + use<> {
        (0..self.lines[major].len()).map(move |sender| Link { major, sender, receiver })
    }

    pub fn say(&self, link: Link, word: Word) {
        let hearer = if matches!(word, Word::Rows(_) | Word::Failed(_) | Word::End) {
            link.receiver
        } else {
            link.sender
        };
        if let Word::Rows(parcel) = &word {
            self.line(link).borrow_mut().in_flight += parcel.weight();
        }
        if self.seat.runs(hearer) {
            return self.hear(link, word);
        }
        self.is_urgent.update(|before| before || matches!(word, Word::Open(_) | Word::Close | Word::End));
        self.outgoing.borrow_mut().push((hearer % self.seat.workers, seal(link, word)));
    }

    fn hear(&self, link: Link, word: Word) {
        let mut line = self.line(link).borrow_mut();
        match word {
            Word::Open(wishes) => line.wishes = Some(wishes),
            Word::Close => line.is_unwanted = true,
            Word::Taken(bytes) => line.in_flight = line.in_flight.saturating_sub(bytes),
            Word::Rows(_) if line.is_closed => {}
            Word::Rows(parcel) => line.queue.push_back(parcel),
            Word::Failed(error) => line.failure = Some(error),
            Word::End => line.has_ended = true,
        }
        self.news.update(|news| news + 1);
    }

    pub fn deliver(&self, letter: Vec<u8>) -> Result<()> {
        let exists = |(link, _): &(Link, Word)| {
            self.lines.get(link.major).and_then(|major| major.get(link.sender)?.get(link.receiver)).is_some()
        };
        let (link, word) =
            unseal(letter).filter(exists).ok_or_else(|| Error::internal("a worker sent nonsense"))?;
        self.hear(link, word);
        Ok(())
    }

    pub fn take_outgoing(&self) -> Vec<(usize, Vec<u8>)> {
        self.is_urgent.set(false);
        self.outgoing.take()
    }

    /// Suspends the fragment until there is an answer.
    pub fn until<T>(&self, mut answer: impl FnMut() -> Option<T>) -> impl Future<Output = T> {
        std::future::poll_fn(move |_| {
            let answer = answer();
            self.has_waited.set(answer.is_none());
            answer.map_or(Poll::Pending, Poll::Ready)
        })
    }

    pub fn interest(&self, major: usize, sender: usize) -> Interest {
        let lines = || self.lines[major][sender].iter().map(RefCell::borrow);
        if lines().all(|line| line.is_unwanted) {
            Interest::Unwanted
        } else if lines().all(|line| line.is_unwanted || line.wishes.is_some()) {
            Interest::Wanted
        } else {
            Interest::Unknown
        }
    }

    /// Those of the receivers that still want rows.
    pub fn take_wishes(&self, major: usize, sender: usize) -> Vec<Vec<u8>> {
        let wanting =
            self.lines[major][sender].iter().map(RefCell::borrow_mut).filter(|line| !line.is_unwanted);
        wanting.filter_map(|mut line| line.wishes.as_mut().map(std::mem::take)).collect()
    }

    /// Waits for room on the link, and tells whether its receiver still wants rows.
    pub async fn has_room(&self, link: Link) -> bool {
        let look = || {
            let line = self.line(link).borrow();
            (line.is_unwanted || line.in_flight < WINDOW_BYTES).then_some(!line.is_unwanted)
        };
        self.until(look).await
    }

    /// Ready with none once the sender has ended.
    pub fn take(&self, link: Link) -> Poll<Option<Parcel>> {
        let mut line = self.line(link).borrow_mut();
        let (parcel, has_ended) = (line.queue.pop_front(), line.has_ended);
        line.taken_untold += parcel.as_ref().map_or(0, Parcel::weight);
        if line.taken_untold >= BYTES_WORTH_A_WORD && !has_ended {
            let taken = std::mem::take(&mut line.taken_untold);
            drop(line);
            self.say(link, Word::Taken(taken));
        }
        if parcel.is_none() && !has_ended { Poll::Pending } else { Poll::Ready(parcel) }
    }

    pub fn failure(&self, link: Link) -> Option<Error> {
        self.line(link).borrow().failure.clone()
    }

    /// Tells the senders that have not ended that this receiver wants no more.
    pub fn close(&self, major: usize, receiver: usize) {
        for link in self.links_to(major, receiver) {
            let mut line = self.line(link).borrow_mut();
            let is_news = !std::mem::replace(&mut line.is_closed, true) && !line.has_ended;
            line.queue.clear();
            drop(line);
            if is_news {
                self.say(link, Word::Close);
            }
        }
    }
}

/// The address goes at the end, so that rows need not be moved to make room for it.
fn seal(Link { major, sender, receiver }: Link, word: Word) -> Vec<u8> {
    let (kind, mut letter) = match word {
        Word::Open(wishes) => (b'o', wishes),
        Word::Close => (b'c', Vec::new()),
        Word::Taken(bytes) => (b't', (bytes as u32).to_le_bytes().to_vec()),
        Word::Rows(Parcel::Packed(rows)) => (b'r', rows),
        Word::Rows(Parcel::AsItIs(_)) => unreachable!("rows for another worker are packed"),
        Word::Failed(error) => {
            let place = error.span.map_or(String::new(), |span| format!("{} {}", span.start, span.end));
            (b'f', format!("{place}:{}", error.message).into_bytes())
        }
        Word::End => (b'e', Vec::new()),
    };
    letter.extend((major as u32).to_le_bytes());
    letter.extend([sender as u8, receiver as u8, kind]);
    letter
}

fn unseal(mut letter: Vec<u8>) -> Option<(Link, Word)> {
    let [major @ .., sender, receiver, kind] = *letter.last_chunk::<7>()?;
    letter.truncate(letter.len() - 7);
    let link =
        Link { major: u32::from_le_bytes(major) as usize, sender: sender.into(), receiver: receiver.into() };
    let word = match kind {
        b'o' => Word::Open(letter),
        b'c' => Word::Close,
        b't' => Word::Taken(u32::from_le_bytes(letter.try_into().ok()?) as usize),
        b'r' => Word::Rows(Parcel::Packed(letter)),
        b'f' => {
            let (place, message) = str::from_utf8(&letter).ok()?.split_once(':')?;
            let span = |(start, end): (&str, &str)| {
                Some(Span { start: start.parse().ok()?, end: end.parse().ok()? })
            };
            Word::Failed(Error { span: place.split_once(' ').and_then(span), ..Error::runtime(message) })
        }
        b'e' => Word::End,
        _ => return None,
    };
    Some((link, word))
}
