//! Findings: what the operator will do, in the words of somebody who must decide what to do about it.

pub(crate) mod generator;
pub(crate) mod release;
pub(crate) mod rollout;
pub(crate) mod status;
pub(crate) mod stuck;
pub(crate) mod template;
pub(crate) mod unsettled;

use plimsoll_sdk::{Context, Result, Stop};
use serde_json::Value;

use crate::{Halt, cluster::Cluster, json::locate, operator, operator::plan::Plan, rules::ROLLOUT};

/// The operator's verdicts. If it reaches none, reports why.
pub(crate) fn plan<'c>(cluster: &'c Cluster, cx: &mut Context) -> Result<Option<Plan<'c>>> {
    match operator::plan::plan(cluster) {
        Ok(plan) => {
            if let Some(doubt) = &plan.doubt {
                cx.undecided(&ROLLOUT, doubt);
            }
            Ok(Some(plan))
        }
        Err(Halt::Abort(fault)) => {
            cx.report(template::operator_error(cluster, &fault));
            Ok(None)
        }
        Err(Halt::Unknown(reason)) => Err(Stop::Undecided(reason)),
    }
}

/// The field to underline for a path that the object may lack, or spell in another case.
fn nearest(object: &Value, path: &str) -> String {
    locate(object, path).0
}
