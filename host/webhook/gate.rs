//! The webhook as an embedder sees it.

use std::{fmt, sync::Arc};

use super::{
    dispatch::{BoxedReader, Dispatcher},
    routes,
    state::WebhookState,
};
use crate::{
    checker::{Checker, Reviewer},
    model::{Limits, ObjectReader, Problem},
};

/// An admission webhook: a [`Reviewer`] behind HTTP routes, with deadlines, load shedding and metrics.
///
/// Lookups see the checker's objects as they change, and new requests get the policies of its last swap.
#[derive(Clone)]
pub struct Gate(Arc<WebhookState>);

/// The settings of a [`Gate`].
#[must_use]
pub struct GateBuilder<'a> {
    checker: &'a Checker,
    limits: Limits,
    reader: Option<BoxedReader>,
}

impl GateBuilder<'_> {
    /// The limits on a request's size and nesting.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Answers the policies' uncached reads. Without a reader, the checker's objects do.
    pub fn reader(self, reader: impl ObjectReader + 'static) -> Self {
        Self { reader: Some(BoxedReader::new(reader)), ..self }
    }

    /// Compiles the checker's policies, so that no request waits for that.
    pub fn build(self) -> Result<Gate, Problem> {
        let state = WebhookState::new(Reviewer::new(self.checker)?, Dispatcher::new(self.reader), self.limits);
        Ok(Gate(state.into()))
    }
}

impl Gate {
    /// Compiles the checker's policies, so that no request waits for that.
    pub fn new(checker: &Checker) -> Result<Self, Problem> {
        Self::builder(checker).build()
    }

    /// Starts from the settings of [`Gate::new`].
    pub fn builder(checker: &Checker) -> GateBuilder<'_> {
        GateBuilder { checker, limits: Limits::default(), reader: None }
    }

    /// The routes `/validate`, `/mutate`, `/healthz`, `/readyz`, `/metrics` and `/policies`, to serve on tokio.
    pub fn router(&self) -> axum::Router {
        routes::router(self.0.clone())
    }

    /// What `/readyz` answers. A new gate is ready.
    pub fn set_ready(&self, is_ready: bool) {
        self.0.set_ready(is_ready);
    }

    #[cfg(feature = "service")]
    pub(crate) fn state(&self) -> &WebhookState {
        &self.0
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").field("ready", &self.0.is_ready()).finish_non_exhaustive()
    }
}

impl fmt::Debug for GateBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GateBuilder").field("limits", &self.limits).finish_non_exhaustive()
    }
}
