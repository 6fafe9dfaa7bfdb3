//! Judges a cluster once, as it is now.

use futures::{StreamExt, stream};
use jiff::Timestamp;
use kube::api::ListParams;

use super::api::{ApiError, Cluster, ConnectOptions, list_events};
use crate::{
    checker::Checker,
    model::{EventKind, Object, ObjectReader, Problem, ProblemKind, Report, UncachedRead},
    policy::WatchSpec,
};

const MAX_CONCURRENT_REQUESTS: usize = 8;

/// Judges the cluster that kubectl would use, as it is now. It only reads, and must run on tokio.
pub async fn check_cluster(checker: Checker) -> Result<Report, Problem> {
    Cluster::connect(ConnectOptions::default()).await?.check(checker).await
}

impl Cluster {
    /// Judges the cluster as it is now. It only reads.
    pub async fn check(&self, mut checker: Checker) -> Result<Report, Problem> {
        self.list_into(&mut checker).await?;
        checker.end_input();
        self.answer_reads(&mut checker).await;
        Ok(checker.report())
    }

    /// Gives a checker the present state of every kind that it watches. Nothing is judged yet, so proposals may follow.
    pub async fn list_into(&self, checker: &mut Checker) -> Result<(), Problem> {
        checker.mark_live();
        checker.handle(EventKind::OrderGuessed);
        let list = |spec: WatchSpec| async move { (self.list_kind(&spec).await, spec) };
        let mut lists = stream::iter(checker.watches()).map(list).buffered(MAX_CONCURRENT_REQUESTS);
        while let Some((listed, spec)) = lists.next().await {
            let scope = self.scope(&spec);
            match listed {
                Ok(objects) => list_events(&scope, objects).for_each(|event| checker.handle(event)),
                Err(ApiError::Unreachable(cause)) => {
                    let message = format!("lost the cluster while listing it: {cause}");
                    return Err(Problem::new(ProblemKind::Cluster, message));
                }
                Err(error) => {
                    let why = error.to_unknown("list", &spec.api, scope.namespace.as_deref());
                    checker.handle(EventKind::Unavailable(scope.kind, why));
                }
            }
        }
        checker.handle(EventKind::Time(Timestamp::now()));
        Ok(())
    }

    /// Makes a checker's [pending reads](Checker::pending_reads), until it has none.
    pub async fn answer_reads(&self, checker: &mut Checker) {
        while let reads = checker.pending_reads()
            && !reads.is_empty()
        {
            for answer in self.read_all(reads).await {
                checker.handle(answer);
            }
        }
    }

    /// Makes some reads concurrently, and gives the events that answer them.
    pub(super) async fn read_all(&self, reads: Vec<UncachedRead>) -> Vec<EventKind> {
        let answer = |read: UncachedRead| async move {
            let answer = self.read(&read).await;
            EventKind::ReadAnswered(read.query, answer)
        };
        stream::iter(reads).map(answer).buffered(MAX_CONCURRENT_REQUESTS).collect().await
    }

    async fn list_kind(&self, spec: &WatchSpec) -> Result<Vec<Object>, ApiError> {
        let served = self.discover(&spec.api).await?;
        let namespace = self.scope(spec).namespace;
        let params = ListParams::default().labels(&spec.label_selector());
        Ok(self.list(&served, namespace.as_deref(), params, |object| spec.trim(object)).await?.items)
    }
}
