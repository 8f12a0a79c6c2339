//! The requests of the Reflections panel.

use planlab_protocol::{Failure, Recommendation, ReflectionInfo, Reply, Request};

use super::requests::unexpected;
use super::{Engine, Lane};

impl Engine {
    pub async fn reflections(self) -> Result<Vec<ReflectionInfo>, Failure> {
        match self.call(Lane::Quick, Request::ListReflections).await? {
            Reply::Reflections(all) => Ok(all),
            _ => Err(unexpected()),
        }
    }

    pub async fn recommend(self, history: Vec<String>) -> Result<Vec<Recommendation>, Failure> {
        match self.call(Lane::Preview, Request::Recommend { history }).await? {
            Reply::Recommended(all) => Ok(all),
            _ => Err(unexpected()),
        }
    }
}
