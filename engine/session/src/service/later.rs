//! The code that a first query does not need. A browser downloads all that only [`Later::TABLE`] reaches as a module
//! of its own, so the engine asks its host for the table, and never names it.

use std::pin::Pin;
use std::task::Poll;

use planlab_plan::{Error, Result};
use planlab_protocol::{Reply, Request};
use planlab_storage::{Import, ReadRequest};

use super::long_calls::LongCall;
use super::{Answer, unplaced};
use crate::chart::chart;

/// Is asked again and again until the code is there, or cannot be had.
pub type LoadLater = fn() -> Poll<Result<&'static Later>>;

type Answering<'a> = Pin<Box<dyn Future<Output = Answer> + 'a>>;

pub struct Later {
    pub(crate) import_parquet: fn(ReadRequest) -> Import,
    pub(super) answer: for<'a> fn(LongCall<'a>, Request) -> Answering<'a>,
}

impl Later {
    pub const TABLE: &Later = &Later {
        import_parquet: Import::of_parquet,
        answer: |call, request| Box::pin(answer(call, request)),
    };

    /// For a host that links all of the engine.
    pub fn linked() -> Poll<Result<&'static Later>> {
        Poll::Ready(Ok(Later::TABLE))
    }
}

/// The long calls of the lessons, and of the tabs that the page does not open on.
async fn answer(call: LongCall<'_>, request: Request) -> Answer {
    let LongCall { state, monitor, .. } = call;
    match request {
        Request::RunAlternative { trace, member } => call.run_alternative(trace, member).await,
        Request::Try { trace, experiment } => {
            call.experiment(trace, experiment).await.map(Box::new).map(Reply::Found).map_err(unplaced)
        }
        Request::TraceAside { sql, settings } => call.trace_aside(&sql, settings).await.map_err(unplaced),
        Request::Examine(examination) => call.examine(&examination).await,
        Request::Recommend { history } => {
            let session = state.borrow().session.scratch();
            Ok(Reply::Recommended(session.recommend_in_slices(&history, monitor).await))
        }
        Request::PlanPoints { trace, points, rivals } => {
            let latest = state.borrow().latest(trace).map_err(unplaced)?;
            latest.plan_map().points(&points, &rivals, monitor).await.map(Reply::Points).map_err(unplaced)
        }
        Request::Chart { result, spec } => {
            let rows = state.borrow().result(result).map_err(unplaced)?;
            chart(&rows, &spec, monitor).await.map(Reply::Charted).map_err(unplaced)
        }
        _ => Err(unplaced(Error::internal("a short call was queued"))),
    }
}
