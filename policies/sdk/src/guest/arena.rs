//! A policy's allocator. Growing an instance's memory, and shrinking it for the next, each stop every core of the host
//! to change page tables. So a call's first allocations come from a fixed buffer, which is enough for most calls.
#![allow(unsafe_code, reason = "an allocator deals in raw memory")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::UnsafeCell,
    mem::MaybeUninit,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

const BUFFER_BYTES: usize = 64 * 1024;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: Arena = Arena::new();

/// Hands out each byte of its buffer once, since an instance serves one call, and then defers to [`System`].
struct Arena {
    buffer: UnsafeCell<[MaybeUninit<u8>; BUFFER_BYTES]>,
    used: AtomicUsize,
}

// SAFETY: `used` gives each part of the buffer to one caller.
unsafe impl Sync for Arena {}

impl Arena {
    const fn new() -> Self {
        Self { buffer: UnsafeCell::new([MaybeUninit::uninit(); BUFFER_BYTES]), used: AtomicUsize::new(0) }
    }

    fn allocate_from_buffer(&self, layout: Layout) -> Option<*mut u8> {
        let base = self.buffer.get().cast::<u8>();
        let mut start = 0_usize;
        let end = |used: usize| {
            start = (base.addr() + used).checked_next_multiple_of(layout.align())? - base.addr();
            start.checked_add(layout.size()).filter(|end| *end <= BUFFER_BYTES)
        };
        self.used.try_update(Relaxed, Relaxed, end).ok()?;
        Some(base.wrapping_add(start))
    }

    fn contains(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.buffer.get().addr()) < BUFFER_BYTES
    }
}

// SAFETY: a block from the buffer is aligned, within it, and never given out again. Every other block is `System`'s,
// and goes back there with the caller's own guarantees.
unsafe impl GlobalAlloc for Arena {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.allocate_from_buffer(layout).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !self.contains(block) {
            unsafe { System.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !self.contains(block) {
            return unsafe { System.realloc(block, layout, size) };
        }
        let moved = unsafe { self.alloc(Layout::from_size_align_unchecked(size, layout.align())) };
        if !moved.is_null() {
            unsafe { moved.copy_from_nonoverlapping(block, layout.size().min(size)) }
        }
        moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_and_keep_their_bytes_in_the_buffer_and_beyond_it() {
        let arena = Box::new(Arena::new());
        let fill = |mark: u8| unsafe {
            let first = 1 + usize::from(mark) * 7 % 300;
            let size = 1 + usize::from(mark) * 13 % 900;
            let layout = Layout::from_size_align(first, 1 << (mark % 8)).unwrap();
            let block = arena.alloc(layout);
            block.write_bytes(mark, first);
            let block = arena.realloc(block, layout, size);
            block.add(first.min(size)).write_bytes(mark, size.saturating_sub(first));
            (mark, block, Layout::from_size_align(size, layout.align()).unwrap())
        };
        let blocks: Vec<_> = (0..=u8::MAX).map(fill).collect();
        assert!(arena.contains(blocks[0].1) && !arena.contains(blocks[255].1));
        for (mark, block, layout) in blocks {
            assert_eq!(block.addr() % layout.align(), 0);
            assert!(unsafe { std::slice::from_raw_parts(block, layout.size()) }.iter().all(|byte| *byte == mark));
            unsafe { arena.dealloc(block, layout) }
        }
    }
}
