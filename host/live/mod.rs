//! A cluster as a source of events, and the few writes that Plimsoll makes to one.

mod client;
mod discovery;
mod events;
mod read;
mod reflector;
mod repair;
mod session;

pub(crate) use client::{Cluster, Connection, Fault, encoded};
pub(crate) use events::{Notice, record_event};
pub(crate) use read::{answer_fresh_reads, list_all};
pub(crate) use repair::{Repairer, write_fix};
pub(crate) use session::Session;

use crate::{
    checker::Checker,
    model::{Happening, Problem, Report},
};

/// Judges the cluster that kubectl would use, as it is now. It only reads, and must run on tokio.
pub async fn check_cluster(mut checker: Checker) -> Result<Report, Problem> {
    let cluster = Cluster::connect(Connection::default()).await?;
    list_all(&cluster, &mut checker).await?;
    checker.happen(Happening::End);
    answer_fresh_reads(&cluster, &mut checker).await;
    Ok(checker.report())
}
