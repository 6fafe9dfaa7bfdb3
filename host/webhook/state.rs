//! What the webhook's routes share.

use std::sync::{
    PoisonError, RwLock,
    atomic::{AtomicBool, Ordering},
};

use super::{body::BodyBudget, dispatch::Dispatcher, metrics::Metrics, throttle::LogThrottle};
use crate::{
    checker::Reviewer,
    model::{Limits, Problem},
};

pub(crate) struct WebhookState {
    pub reviewer: Reviewer,
    pub metrics: Metrics,
    pub log_throttle: LogThrottle,
    pub(super) dispatcher: Dispatcher,
    pub(super) bodies: BodyBudget,
    pub(super) limits: Limits,
    load_errors: RwLock<Vec<Problem>>,
    is_ready: AtomicBool,
}

impl WebhookState {
    pub(super) fn new(reviewer: Reviewer, dispatcher: Dispatcher, limits: Limits) -> Self {
        Self {
            reviewer,
            metrics: Metrics::new(),
            log_throttle: LogThrottle::default(),
            dispatcher,
            bodies: BodyBudget::new(limits.request_size),
            limits,
            load_errors: RwLock::default(),
            is_ready: AtomicBool::new(true),
        }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Relaxed)
    }

    pub(super) fn set_ready(&self, is_ready: bool) {
        self.is_ready.store(is_ready, Ordering::Relaxed);
    }

    pub(super) fn load_errors(&self) -> Vec<Problem> {
        self.load_errors.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    #[cfg(feature = "service")]
    pub fn set_load_errors(&self, errors: Vec<Problem>) {
        self.metrics.set_load_errors(errors.len());
        *self.load_errors.write().unwrap_or_else(PoisonError::into_inner) = errors;
    }
}
