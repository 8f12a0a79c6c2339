//! Stands in for the page: it calls the service, and holds what the page holds.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use planlab_formats::AllFormats;
use planlab_protocol::*;
use planlab_session::{Later, Service};

/// Ticks once for each reading, so slices end whatever the speed of the machine.
fn ticking_clock() -> f64 {
    thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
    NOW.replace(NOW.get() + 1.0)
}

pub struct Page {
    pub service: Service,
    pub workspace: Workspace,
    pub files: BTreeMap<u32, Arc<Vec<u8>>>,
    pub saved_rows: BTreeMap<u32, Arc<Vec<u8>>>,
}

impl Page {
    fn blank() -> Page {
        Page {
            service: Service::new(ticking_clock, Rc::new(AllFormats), Later::linked),
            workspace: Workspace::default(),
            files: BTreeMap::new(),
            saved_rows: BTreeMap::new(),
        }
    }

    pub fn opened() -> Page {
        let mut page = Page::blank();
        page.call(Request::Open).unwrap();
        page
    }

    pub fn call(&mut self, request: Request) -> Result<Reply, Failure> {
        self.service.receive(Call { id: 1, request });
        while self.service.work() {}
        self.listen().expect("the call ends")
    }

    /// Takes in what the service has to say, and gives the answer of the first call that has ended.
    pub fn listen(&mut self) -> Option<Result<Reply, Failure>> {
        while let Some((number, bytes)) = self.service.take_saved_rows() {
            self.saved_rows.insert(number, Arc::new(bytes));
        }
        let mut answer = None;
        for event in self.service.take_events() {
            match event {
                Event::Workspace(workspace) => self.workspace = workspace,
                Event::Done { reply, .. } => answer = answer.or(Some(Ok(reply))),
                Event::Failed { failure, .. } => answer = answer.or(Some(Err(failure))),
                _ => {}
            }
        }
        for number in self.service.take_released() {
            self.saved_rows.remove(&number);
        }
        answer
    }

    pub fn stored(&self) -> String {
        serde_json::to_string(&StoredWorkspace::from(self.workspace.clone())).unwrap()
    }

    /// Replaces the service, and gives the new one only what a page stores.
    pub fn restart(&mut self) -> Result<Reply, Failure> {
        self.service = Service::new(ticking_clock, Rc::new(AllFormats), Later::linked);
        self.files.iter().for_each(|(file, bytes)| self.service.attach_file(*file, bytes.clone()));
        self.saved_rows
            .iter()
            .for_each(|(number, bytes)| self.service.attach_saved_rows(*number, bytes.clone()));
        let stored = self.stored();
        self.workspace = Workspace::default();
        self.call(Request::Restore(serde_json::from_str::<StoredWorkspace>(&stored).unwrap().into()))
    }

    pub fn drop_file(
        &mut self,
        file: u32,
        file_name: &str,
        bytes: impl Into<Vec<u8>>,
    ) -> Result<Reply, Failure> {
        let bytes = Arc::new(bytes.into());
        self.files.insert(file, bytes.clone());
        let files = vec![SourceFile { id: file, path: file_name.into(), bytes: bytes.len() as u64 }];
        self.service.attach_file(file, bytes);
        let source = FileSource { name: file_name.into(), files, options: ImportOptions::new() };
        self.call(Request::AddFile { source, table: None })
    }

    /// What the last statement of a script says that it did.
    pub fn change(&mut self, sql: &str) -> Result<String, Failure> {
        self.call(Request::Submit { sql: sql.into() }).map(|reply| match reply {
            Reply::Changed(summary) => summary,
            other => panic!("{other:?}"),
        })
    }

    pub fn table(&self, name: &str) -> &TableInfo {
        self.workspace.tables.iter().find(|table| table.name == name).expect("the table is listed")
    }

    pub fn submit(&mut self, sql: &str) -> Trace {
        match self.call(Request::Submit { sql: sql.into() }) {
            Ok(Reply::Traced(trace)) => trace,
            other => panic!("{other:?}"),
        }
    }

    pub fn run(&mut self, trace: &Trace, step: usize) -> Run {
        match self.call(Request::RunStep { trace: trace.id, step: step as u32, check: true }) {
            Ok(Reply::Ran(run)) => run,
            other => panic!("{other:?}"),
        }
    }

    pub fn ask(&mut self, trace: &Trace, question: Question) -> Result<Answer, Failure> {
        self.call(Request::Ask { trace: trace.id, question }).map(|reply| match reply {
            Reply::Answer(answer) => *answer,
            other => panic!("{other:?}"),
        })
    }

    /// Sets an option, and plans the latest query again.
    pub fn set(&mut self, name: &str, value: &str) -> Trace {
        self.call(Request::SetOption(Setting { name: name.into(), value: value.into() })).unwrap();
        match self.call(Request::Retrace) {
            Ok(Reply::Traced(trace)) => trace,
            other => panic!("{other:?}"),
        }
    }

    pub fn answer(&mut self, sql: &str) -> Vec<Vec<planlab_protocol::Cell>> {
        let trace = self.submit(sql);
        self.run(&trace, trace.steps.len() - 1).result.first_rows
    }
}

pub fn one(cell: &str) -> Vec<Vec<Option<String>>> {
    vec![vec![Some(cell.to_owned())]]
}
