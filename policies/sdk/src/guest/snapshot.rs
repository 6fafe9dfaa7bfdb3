//! Carries a prepared policy from `describe` to each `evaluate`, as a copy of the instance's statics and heap.
//!
//! Both instances are of one component, so every address means the same in each. Memory holds the stack, the constants,
//! the other statics and the heap, in that order. The copy runs from the first static that has changed to the top of
//! the heap.
#![allow(unsafe_code, reason = "it saves and restores raw memory")]

use std::{cell::Cell, mem, ops::Range, ptr, slice};

use super::{
    bindings::plimsoll::policy::{declarations::Manifest, events::Event},
    heap::HEAP,
};
use crate::policy::Policy;

/// The linker marks no end of the constants, so changes are looked for in blocks of this size.
const BLOCK_BYTES: usize = 4096;

unsafe extern "C" {
    static __global_base: u8;
    static __data_end: u8;
}

thread_local! {
    static PREPARED: Cell<Option<&'static Policy>> = const { Cell::new(None) };
}

/// A checksum of each block of the statics, before the policy is prepared.
pub(super) struct Baseline(Vec<u64>);

impl Baseline {
    pub fn take() -> Self {
        Self(blocks().map(checksum).collect())
    }

    pub fn save(self, policy: Policy, manifest: &Manifest) {
        PREPARED.set(Some(Box::leak(Box::new(policy))));
        let changed = blocks().zip(&self.0).find(|(block, before)| checksum(block.clone()) != **before);
        // The allocator had changed before the baseline was taken.
        let start = changed.map_or(usize::MAX, |(block, _)| block.start).min((&raw const HEAP).addr());
        manifest.keep(&start.to_le_bytes());
        manifest.keep(bytes(start..HEAP.top()));
    }
}

/// The policy that was saved, if one was.
///
/// # Safety
/// Nothing that this instance has allocated may be in use, and no static may be borrowed.
pub(super) unsafe fn restore(event: &Event) -> Option<&'static Policy> {
    let start = usize::from_le_bytes(event.kept(0)?.try_into().ok()?);
    // SAFETY: the host asks for one allocation, into which it copies the snapshot. That takes the allocator and every
    // other static to where `save` left them, and the caller holds nothing of their earlier state.
    unsafe {
        HEAP.place_next(Some(start));
        mem::forget(event.kept(1));
        HEAP.place_next(None);
    }
    PREPARED.get()
}

fn blocks() -> impl Iterator<Item = Range<usize>> {
    let (start, end) = ((&raw const __global_base).addr(), (&raw const __data_end).addr());
    (start..end).step_by(BLOCK_BYTES).map(move |block| block..end.min(block + BLOCK_BYTES))
}

fn checksum(block: Range<usize>) -> u64 {
    let (words, rest) = bytes(block).as_chunks();
    let words = words.iter().map(|word| u64::from_le_bytes(*word)).chain(rest.iter().map(|byte| u64::from(*byte)));
    words.fold(0, |sum, word| (sum ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}

fn bytes<'a>(range: Range<usize>) -> &'a [u8] {
    // SAFETY: the range is within the memory, and each caller has read it before anything writes to it.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(range.start), range.len()) }
}
