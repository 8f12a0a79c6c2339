use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use planlab_session::{Arrival, ByteSource, Threads, Workers};
use planlab_tests::lab::Lab;

use super::{SPREAD, lab_with_events};

const MEGABYTE: usize = 1 << 20;
/// About 16 MB, of which the helper has half.
const ALL_NOTES: &str = "SELECT note FROM events";

#[derive(Default)]
struct Seen {
    starts: Cell<usize>,
    bytes: Cell<usize>,
    /// Once a helper's first rows have come, it hears no more, and is reported dead when it falls silent.
    cuts_line: Cell<bool>,
    silences: Cell<usize>,
}

struct Watched(Threads, Rc<Seen>);

impl Watched {
    fn is_cut(&self) -> bool {
        self.1.cuts_line.get() && self.1.bytes.get() > 10_000
    }
}

impl Workers for Watched {
    fn automatic_count(&self) -> u32 {
        2
    }

    fn blocks(&self) -> bool {
        true
    }

    fn start(&self, helper: usize) {
        self.1.starts.update(|starts| starts + 1);
        self.0.start(helper);
    }

    fn stop(&self, helper: usize) {
        self.0.stop(helper);
    }

    fn share(&self, helper: usize, key: u32, files: Vec<Arc<dyn ByteSource>>) {
        self.0.share(helper, key, files);
    }

    fn send(&self, helper: usize, letter: Vec<u8>) {
        if !self.is_cut() {
            self.0.send(helper, letter);
        }
    }

    fn receive(&self) -> Option<Arrival> {
        if self.1.silences.get() > 20 && self.1.cuts_line.take() {
            return Some(Arrival::Death { helper: 1, cause: "it fell silent".into() });
        }
        let arrival = self.0.receive()?;
        if let Arrival::Letter(letter) = &arrival {
            self.1.bytes.update(|bytes| bytes + letter.len());
        }
        Some(arrival)
    }

    fn wait(&self) {
        self.1.silences.update(|silences| silences + usize::from(self.is_cut()));
        self.0.wait();
    }
}

fn watched(group_rows: i64) -> (Lab, Rc<Seen>) {
    let seen = Rc::new(Seen::default());
    let session = lab_with_events(group_rows).0;
    (Lab(session.with_workers(Watched(Threads::new(|| 0.0), seen.clone()))), seen)
}

#[test]
fn a_helper_starts_on_first_need_and_is_kept() {
    let (mut lab, seen) = watched(100);
    let mut starts_after = |setup: &str| {
        assert_eq!(lab.rows(&format!("{setup} SELECT sum(id) FROM events")).unwrap(), ["319600"]);
        seen.starts.get()
    };
    assert_eq!([starts_after(""), starts_after(SPREAD), starts_after("")], [0, 1, 1]);
}

#[test]
fn a_sender_waits_for_room_and_a_lost_one_is_replaced() {
    let (mut lab, seen) = watched(20_000);
    seen.cuts_line.set(true);
    let script = format!("{SPREAD} SELECT upper(note) FROM ({ALL_NOTES})");
    let error = lab.rows(&script).unwrap_err();
    assert!(error.message.contains("worker 1 was lost: it fell silent"), "{error}");
    assert!(seen.bytes.take() < 4 * MEGABYTE);

    assert_eq!(lab.rows(&script).unwrap().len(), 160_000);
    assert!(seen.bytes.get() > 7 * MEGABYTE);
    assert_eq!(seen.starts.get(), 2);
}

#[test]
fn an_error_in_a_helper_fails_the_query_and_not_the_next() {
    let mut lab = lab_with_events(100);
    // Row 150 is in the second row group, which is the helper's.
    let error = lab.rows(&format!("{SPREAD} SELECT sum(1 / (id - 150)) FROM events")).unwrap_err();
    assert!(error.message.contains("division by zero"), "{error}");
    assert_eq!(lab.rows("SELECT sum(id) FROM events").unwrap(), ["319600"]);
}

#[test]
fn an_error_under_a_limit_counts_only_if_its_row_is_needed() {
    let mut lab = lab_with_events(100);
    let mut first = |rows: usize| {
        lab.rows(&format!("{SPREAD} SELECT id FROM events WHERE 1 / (id - 150) < 9 LIMIT {rows}"))
    };
    assert_eq!(first(300).unwrap().len(), 300);
    let error = first(790).unwrap_err();
    assert!(error.message.contains("division by zero") && error.span.is_some(), "{error}");
}

#[test]
fn helpers_see_a_table_as_it_is_after_a_change() {
    let mut lab = lab_with_events(100);
    assert_eq!(lab.rows(&format!("{SPREAD} SELECT sum(id) FROM events")).unwrap(), ["319600"]);
    lab.rows("DELETE FROM events WHERE id = 150").unwrap();
    assert_eq!(lab.rows("SELECT sum(id) FROM events").unwrap(), ["319450"]);
}

#[test]
fn a_plan_that_reads_a_reflection_is_spread_too() {
    let mut lab = lab_with_events(100);
    let query = "SELECT sum(e.id * i.quantity) FROM events e JOIN shop_items i ON i.product_id = e.id";
    let expected = lab.rows(query).unwrap();
    let reflection =
        "AGGREGATE REFLECTION sold USING DIMENSIONS (product_id, quantity) MEASURES (line (COUNT))";
    lab.rows(&format!("ALTER TABLE shop_items CREATE {reflection}; {SPREAD}")).unwrap();
    let totals = "SELECT product_id, quantity, count(line) AS n FROM shop_items GROUP BY 1, 2";
    let query = format!("SELECT sum(e.id * quantity * n) FROM events e JOIN ({totals}) ON product_id = e.id");
    let plan = lab.rows(&format!("EXPLAIN {query}")).unwrap().concat();
    assert!(plan.contains("Exchange") && plan.contains("TableScan sold"), "{plan}");
    assert_eq!(lab.rows(&query).unwrap(), expected);
}
