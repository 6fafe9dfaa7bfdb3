//! The allocator of a prepared policy. Its heap is one range that follows the statics, so the two make one snapshot.
#![allow(unsafe_code, reason = "an allocator deals in raw memory")]

use std::{
    alloc::{GlobalAlloc, Layout},
    arch::wasm32,
    cell::Cell,
    ptr,
};

const PAGE_BYTES: usize = 64 << 10;
/// Every block is aligned to this, and is a multiple of it.
const GRAIN: usize = 16;
/// Sizes up to 128 bytes have a class for each grain. Larger ones have four for each doubling.
const CLASSES: usize = 8 + 4 * 24;

unsafe extern "C" {
    /// The linker puts it after the last static.
    static __heap_base: u8;
}

#[global_allocator]
pub(super) static HEAP: Heap =
    Heap { top: Cell::new(0), free: [const { Cell::new(ptr::null_mut()) }; CLASSES], next_at: Cell::new(None) };

/// Takes a block from the free list of its size class, or else from the top. An instance serves one call, so blocks
/// are never merged.
pub(super) struct Heap {
    /// Zero until the first allocation.
    top: Cell<usize>,
    /// Each free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    next_at: Cell<Option<usize>>,
}

// SAFETY: a component has one thread.
unsafe impl Sync for Heap {}

impl Heap {
    /// The address after the last block.
    pub fn top(&self) -> usize {
        self.top.get().max((&raw const __heap_base).addr())
    }

    /// Puts the next allocation at an address, over whatever is there.
    ///
    /// # Safety
    /// Nothing that is overwritten may be used as what it was.
    pub unsafe fn place_next(&self, address: Option<usize>) {
        self.next_at.set(address);
    }

    fn take_from_top(&self, size: usize, align: usize) -> Option<*mut u8> {
        let start = self.top().checked_next_multiple_of(align.max(GRAIN))?;
        let block = reserve(start, size)?;
        self.top.set(start + size);
        Some(block)
    }
}

/// Grows the memory to hold a range.
fn reserve(start: usize, size: usize) -> Option<*mut u8> {
    let lacking = start.checked_add(size)?.div_ceil(PAGE_BYTES).saturating_sub(wasm32::memory_size::<0>());
    // Each growth changes the host's page tables, so it takes some pages to spare.
    (lacking == 0 || wasm32::memory_grow::<0>(lacking + 4) != usize::MAX)
        .then(|| ptr::with_exposed_provenance_mut(start))
}

/// The class of a size, and the size of that class's blocks.
fn class_of(size: usize) -> (usize, usize) {
    if size <= 8 * GRAIN {
        let grains = size.div_ceil(GRAIN);
        return (grains.saturating_sub(1), grains * GRAIN);
    }
    let step = (size - 1).ilog2() as usize - 2;
    let steps = ((size - 1) >> step) + 1;
    (8 + 4 * (step - 5) + steps - 5, steps << step)
}

// SAFETY: a block is aligned and as large as its class, and is on no free list while it is in use.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(address) = self.next_at.get() {
            return reserve(address, layout.size()).unwrap_or(ptr::null_mut());
        }
        let (class, size) = class_of(layout.size());
        match self.free.get(class) {
            Some(list) if !list.get().is_null() && layout.align() <= GRAIN => {
                list.replace(unsafe { list.get().cast::<*mut u8>().read() })
            }
            _ => self.take_from_top(size, layout.align()).unwrap_or(ptr::null_mut()),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if let Some(list) = self.free.get(class_of(layout.size()).0) {
            unsafe { block.cast::<*mut u8>().write(list.replace(block)) }
        }
    }
}
