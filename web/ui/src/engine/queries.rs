//! The requests about queries by their ids.

use leptos::prelude::*;
use planlab_protocol::{Failure, QueryId, QueryProfile, QuerySummary, Reply, Request, ResultInfo};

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

    /// Runs a script without making it the latest trace.
    pub async fn launch(self, sql: String) -> Result<Option<ResultInfo>, Failure> {
        let Reply::Launched(query) = self.call(Lane::Quick, Request::Launch { sql }).await? else {
            return Err(unexpected());
        };
        self.link.write_value().awaited_query = Some(query.clone());
        match self.call(Lane::Query, Request::Results { query }).await? {
            Reply::Executed(result) => Ok(result),
            _ => Err(unexpected()),
        }
    }
}
