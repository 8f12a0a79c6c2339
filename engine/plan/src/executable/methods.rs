//! How an operator runs, as JSON: its method, and an exchange's routing.

use serde_json::Value as Json;

use super::fields::{Fields, Read, array, each, object};
use super::{Reader, Writer};
use crate::{JoinKey, Method, Routing};

const PLAIN_METHODS: [(&str, Method); 8] = [
    ("Unchosen", Method::Unchosen),
    ("Plain", Method::Plain),
    ("IndexLookup", Method::IndexLookup),
    ("HashJoin", Method::HashJoin),
    ("NestedLoop", Method::NestedLoop),
    ("HashAggregate", Method::HashAggregate),
    ("StreamAggregate", Method::StreamAggregate),
    ("InOrder", Method::InOrder),
];

type Members = Vec<(&'static str, Json)>;

impl Writer {
    pub(super) fn method(&mut self, method: &Method) -> Members {
        let (name, path, keys) = match method {
            Method::IndexScan { path, backward } => {
                let (path, backward) = ((*path).into(), (*backward).into());
                return vec![("method", "IndexScan".into()), ("path", path), ("backward", backward)];
            }
            Method::MergeJoin { keys } => ("MergeJoin", None, keys),
            Method::IndexJoin { path, keys } => ("IndexJoin", Some(*path), keys),
            _ => {
                let name = PLAIN_METHODS.iter().find(|(_, own)| own == method).map(|(name, _)| *name);
                return vec![("method", name.into())];
            }
        };
        let keys = array(keys, |JoinKey { left, right, null_safe }| {
            object(vec![
                ("left", self.expr(left)),
                ("right", self.expr(right)),
                ("null_safe", (*null_safe).into()),
            ])
        });
        vec![("method", name.into()), ("path", path.into()), ("join_keys", keys)]
    }

    pub(super) fn routing(&mut self, routing: &Routing) -> Members {
        let detail = match routing {
            Routing::Merge(order) => ("order", self.order(order)),
            Routing::Hash(keys) => ("keys", self.exprs(keys)),
            _ => ("keys", Json::Null),
        };
        vec![("routing", routing.name().into()), detail]
    }
}

impl Reader {
    pub(super) fn method(&self, operator: &Json) -> Read<Method> {
        let path = || operator.small("path").map(|path| path as usize);
        let keys = || {
            each(operator.list("join_keys")?, |key| {
                let (left, right) = (self.expr(key.field("left"))?, self.expr(key.field("right"))?);
                Ok(JoinKey { left, right, null_safe: key.flag("null_safe")? })
            })
        };
        match operator.text("method")? {
            "IndexScan" => Ok(Method::IndexScan { path: path()?, backward: operator.flag("backward")? }),
            "MergeJoin" => Ok(Method::MergeJoin { keys: keys()? }),
            "IndexJoin" => Ok(Method::IndexJoin { path: path()?, keys: keys()? }),
            name => {
                let plain = PLAIN_METHODS.into_iter().find(|(own, _)| *own == name);
                plain.map(|(_, method)| method).ok_or_else(|| format!("there is no method {name}"))
            }
        }
    }

    pub(super) fn routing(&self, operator: &Json) -> Read<Routing> {
        let name = operator.text("routing")?;
        let all = [
            Routing::Union,
            Routing::Merge(Vec::new()),
            Routing::Hash(Vec::new()),
            Routing::Broadcast,
            Routing::RoundRobin,
        ];
        match all.into_iter().find(|routing| routing.name() == name) {
            Some(Routing::Merge(_)) => Ok(Routing::Merge(self.order(operator.field("order"))?)),
            Some(Routing::Hash(_)) => Ok(Routing::Hash(self.exprs(operator.field("keys"))?)),
            other => other.ok_or_else(|| format!("there is no exchange {name}")),
        }
    }
}
