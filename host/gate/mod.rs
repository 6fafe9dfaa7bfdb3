//! The admission server. It sits in the path of a control plane, so every request gets an answer before its deadline,
//! and one slow client or policy holds up nobody else.

mod body;
mod deliberate;
mod log;
mod metrics;
mod review;
mod routes;
#[cfg(feature = "cli")]
mod server;
#[cfg(feature = "cli")]
mod tls;

use std::{
    fmt,
    pin::Pin,
    sync::{
        Arc, PoisonError, RwLock,
        atomic::{AtomicBool, Ordering},
    },
};

use deliberate::Bench;
pub(crate) use metrics::Metrics;
#[cfg(feature = "cli")]
pub(crate) use {server::serve, tls::Certificates};

use crate::{
    checker::{Checker, Lineup},
    model::{Limits, Object, Problem, Query, Unknown},
};

/// Reads from the API server, uncached.
pub(crate) type FreshReader =
    Box<dyn Fn(Arc<Lineup>, Query) -> Pin<Box<dyn Future<Output = Result<Vec<Object>, Unknown>> + Send>> + Send + Sync>;

/// Answers AdmissionReviews with a [`Checker`]'s policies. Lookups see the checker's objects as they change.
#[derive(Clone)]
pub struct Gate(Arc<Shared>);

struct Shared {
    /// A request takes the bench once, and finishes on that version of the policies.
    bench: RwLock<Arc<Bench>>,
    load_errors: RwLock<Vec<Problem>>,
    fresh: Option<FreshReader>,
    capacity: deliberate::Capacity,
    bodies: body::Budget,
    log: log::Throttle,
    metrics: Metrics,
    ready: AtomicBool,
    limits: Limits,
}

impl Gate {
    /// Compiles the checker's policies, so that no request waits for that.
    pub fn new(checker: &Checker) -> Result<Self, Problem> {
        for member in &checker.lineup().members {
            member.policy.compile()?;
        }
        let gate = Self::with(checker, Limits::default(), None);
        gate.set_ready(true);
        Ok(gate)
    }

    /// The routes `/validate`, `/mutate`, `/healthz`, `/readyz`, `/metrics` and `/policies`, to serve on tokio.
    pub fn router(&self) -> axum::Router {
        routes::router(self.clone())
    }

    pub(crate) fn with(checker: &Checker, limits: Limits, fresh: Option<FreshReader>) -> Self {
        Self(Arc::new(Shared {
            bench: Arc::new(Bench::new(checker.reviewer())).into(),
            load_errors: RwLock::default(),
            fresh,
            capacity: deliberate::Capacity::default(),
            bodies: body::Budget::new(limits.request_size),
            log: log::Throttle::default(),
            metrics: Metrics::new(),
            ready: AtomicBool::new(false),
            limits,
        }))
    }

    /// From now on, new requests get this checker's policies.
    pub(crate) fn swap(&self, checker: &Checker) {
        *self.0.bench.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(Bench::new(checker.reviewer()));
    }

    pub(crate) fn set_load_errors(&self, errors: Vec<Problem>) {
        self.0.metrics.set_load_errors(errors.len());
        *self.0.load_errors.write().unwrap_or_else(PoisonError::into_inner) = errors;
    }

    pub(crate) fn set_ready(&self, ready: bool) {
        self.0.ready.store(ready, Ordering::Relaxed);
    }

    pub(crate) fn metrics(&self) -> &Metrics {
        &self.0.metrics
    }

    fn bench(&self) -> Arc<Bench> {
        self.0.bench.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").field("ready", &self.0.ready).finish_non_exhaustive()
    }
}
