//! Judges a cluster once, as it is now.

use futures::{StreamExt, stream};

use super::{
    client::{Cluster, ConnectOptions, Fault},
    read::{listing, unknown},
};
use crate::{
    checker::Checker,
    model::{EventKind, ObjectReader, Problem, ProblemKind, Report, UncachedRead},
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
        checker.handle(EventKind::OrderGuessed);
        let list = |spec: WatchSpec| async move {
            let scope = self.scope(&spec);
            let list = async {
                let served = self.discover(&spec.api).await?;
                self.list(&served, scope.namespace.as_deref(), &spec.labels, |object| spec.trim(object)).await
            };
            (list.await, spec, scope)
        };
        let mut lists = stream::iter(checker.watches()).map(list).buffered(MAX_CONCURRENT_REQUESTS);
        while let Some((list, spec, scope)) = lists.next().await {
            match list {
                Ok(list) => listing(&scope, list.objects).for_each(|event| checker.handle(event)),
                Err(Fault::Unreachable(cause)) => {
                    return Err(Problem::new(
                        ProblemKind::Cluster,
                        format!("lost the cluster while listing it: {cause}"),
                    ));
                }
                Err(fault) => {
                    let why = unknown(&spec.api, scope.namespace.as_deref(), "list", &fault);
                    checker.handle(EventKind::Unavailable(scope.kind, why));
                }
            }
        }
        checker.handle(EventKind::Time(jiff::Timestamp::now()));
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

    pub(super) async fn read_all(&self, reads: Vec<UncachedRead>) -> Vec<EventKind> {
        let answer = |read: UncachedRead| async move {
            let answer = self.read(&read).await;
            EventKind::ReadAnswered(read.query, answer)
        };
        stream::iter(reads).map(answer).buffered(MAX_CONCURRENT_REQUESTS).collect().await
    }
}
