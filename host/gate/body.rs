//! Reads request bodies within a size, a time, and a budget that all requests share.

use std::{
    future::poll_fn,
    pin::Pin,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::body::{Body, HttpBody};

use crate::model::Size;

/// The bodies being read at one time may add up to this many of the largest.
const LARGEST_AT_ONCE: usize = 8;

pub(super) struct Budget {
    largest: Size,
    held: AtomicUsize,
}

pub(super) enum Refusal {
    TooLarge(Size),
    Overloaded,
    Broken,
}

/// Bytes that count against the budget until they are dropped.
pub(super) struct Held<'a> {
    pub bytes: Vec<u8>,
    budget: &'a Budget,
}

impl Budget {
    pub fn new(largest: Size) -> Self {
        Self { largest, held: AtomicUsize::new(0) }
    }

    /// Bytes count as they arrive, so a client that announces much and sends little takes nothing from the others.
    pub async fn read(&self, mut body: Body) -> Result<Held<'_>, Refusal> {
        if body.size_hint().lower() > self.largest.0 {
            return Err(Refusal::TooLarge(self.largest));
        }
        let mut held = Held { bytes: Vec::new(), budget: self };
        while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
            let Ok(data) = frame.map_err(|_| Refusal::Broken)?.into_data() else { continue };
            held.bytes.extend_from_slice(&data);
            let all = self.held.fetch_add(data.len(), Ordering::Relaxed);
            if held.bytes.len() > self.largest.bytes() {
                return Err(Refusal::TooLarge(self.largest));
            }
            // Ordinary reviews are small, and pass even while large ones use up the budget.
            if held.bytes.len() > 64 << 10 && all > self.largest.bytes().saturating_mul(LARGEST_AT_ONCE) {
                return Err(Refusal::Overloaded);
            }
        }
        Ok(held)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.budget.held.fetch_sub(self.bytes.len(), Ordering::Relaxed);
    }
}
