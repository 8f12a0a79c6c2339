//! The classroom's requests.

use planlab_protocol::{
    Examination, Experiment, Failure, Finding, Measured, Phase, Reply, Request, Setting, Trace,
};

use super::requests::unexpected;
use super::{Engine, Lane};

impl Engine {
    pub async fn find(self, lane: Lane, trace: u32, experiment: Experiment) -> Result<Finding, Failure> {
        match self.call(lane, Request::Try { trace, experiment }).await? {
            Reply::Found(finding) => Ok(*finding),
            _ => Err(unexpected()),
        }
    }

    pub async fn trace_aside(self, sql: String, settings: Option<Vec<Setting>>) -> Result<Trace, Failure> {
        match self.call(Lane::Table, Request::TraceAside { sql, settings }).await? {
            Reply::Traced(trace) => Ok(trace),
            _ => Err(unexpected()),
        }
    }

    pub async fn program(self) -> Result<Vec<Phase>, Failure> {
        match self.call(Lane::Quick, Request::Program).await? {
            Reply::Program(phases) => Ok(phases),
            _ => Err(unexpected()),
        }
    }

    pub async fn examine(self, examination: Examination) -> Result<Vec<Measured>, Failure> {
        match self.call(Lane::Table, Request::Examine(examination)).await? {
            Reply::Examined(values) => Ok(values),
            _ => Err(unexpected()),
        }
    }
}
