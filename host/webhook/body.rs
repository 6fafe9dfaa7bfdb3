//! Reads request bodies within a size, a time, and a budget that all requests share.

use std::{
    future::poll_fn,
    pin::Pin,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::body::{Body, HttpBody};

use crate::model::Size;

/// The bodies being read at one time may add up to this many of the largest.
const MAX_LARGEST_BODIES: usize = 8;
/// Ordinary reviews are smaller than this, and pass even while large ones use up the budget.
const SMALL_BODY_BYTES: usize = 64 << 10;

pub(super) struct BodyBudget {
    max_size: Size,
    buffered: AtomicUsize,
}

pub(super) enum BodyError {
    TooLarge,
    Overloaded,
    Truncated,
}

/// Bytes that count against the budget until they are dropped.
pub(super) struct BufferedBody<'a> {
    pub bytes: Vec<u8>,
    budget: &'a BodyBudget,
}

impl BodyBudget {
    pub fn new(max_size: Size) -> Self {
        Self { max_size, buffered: AtomicUsize::new(0) }
    }

    /// Bytes count as they arrive, so a client that announces much and sends little takes nothing from the others.
    pub async fn read(&self, mut body: Body) -> Result<BufferedBody<'_>, BodyError> {
        if body.size_hint().lower() > self.max_size.0 {
            return Err(BodyError::TooLarge);
        }
        let mut buffered = BufferedBody { bytes: Vec::new(), budget: self };
        while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
            let Ok(data) = frame.map_err(|_| BodyError::Truncated)?.into_data() else { continue };
            buffered.bytes.extend_from_slice(&data);
            let total = self.buffered.fetch_add(data.len(), Ordering::Relaxed);
            if buffered.bytes.len() > self.max_size.bytes() {
                return Err(BodyError::TooLarge);
            }
            if buffered.bytes.len() > SMALL_BODY_BYTES
                && total > self.max_size.bytes().saturating_mul(MAX_LARGEST_BODIES)
            {
                return Err(BodyError::Overloaded);
            }
        }
        Ok(buffered)
    }
}

impl Drop for BufferedBody<'_> {
    fn drop(&mut self) {
        self.budget.buffered.fetch_sub(self.bytes.len(), Ordering::Relaxed);
    }
}
