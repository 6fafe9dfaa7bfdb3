//! What the webhook's routes share.

use std::sync::{
    PoisonError, RwLock, RwLockReadGuard,
    atomic::{AtomicBool, Ordering},
};

use super::{body::BodyBudget, dispatch::Dispatcher, health::Health, metrics::Metrics, throttle::LogThrottle};
use crate::{checker::Reviewer, model::Limits};

pub(crate) struct WebhookState {
    pub reviewer: Reviewer,
    pub metrics: Metrics,
    pub log_throttle: LogThrottle,
    pub(super) dispatcher: Dispatcher,
    pub(super) bodies: BodyBudget,
    pub(super) limits: Limits,
    health: RwLock<Health>,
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
            health: RwLock::default(),
            is_ready: AtomicBool::new(true),
        }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Relaxed)
    }

    pub(super) fn set_ready(&self, is_ready: bool) {
        self.is_ready.store(is_ready, Ordering::Relaxed);
    }

    pub fn health(&self) -> RwLockReadGuard<'_, Health> {
        self.health.read().unwrap_or_else(PoisonError::into_inner)
    }

    #[cfg(feature = "service")]
    pub fn update_health(&self, update: impl FnOnce(&mut Health)) {
        update(&mut self.health.write().unwrap_or_else(PoisonError::into_inner));
    }
}
