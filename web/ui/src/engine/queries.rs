//! The requests about queries by their ids.

use planlab_protocol::{Failure, QueryId, QueryProfile, QuerySummary, Reply, Request};

use super::requests::unexpected;
use super::{Engine, Lane};

impl Engine {
    pub async fn history(self) -> Result<Vec<QuerySummary>, Failure> {
        match self.call(Lane::Quick, Request::History).await? {
            Reply::Queries(queries) => Ok(queries),
            _ => Err(unexpected()),
        }
    }

    pub async fn profile(self, query: QueryId) -> Result<QueryProfile, Failure> {
        match self.call(Lane::Quick, Request::Profile { query }).await? {
            Reply::Profile(profile) => Ok(*profile),
            _ => Err(unexpected()),
        }
    }
}
