//! Versions of a policy to swap in.

use std::fs;

use crate::repository;

/// A bundled component, as the checkout has it. The binary under test must have been built from the same one.
pub struct Component(Vec<u8>);

impl Component {
    /// Reads it.
    pub fn bundled(policy: &str) -> Self {
        Self(fs::read(repository(&format!("host/bundled/{policy}.wasm"))).unwrap())
    }

    /// The same behaviour under another digest: it ends in a custom section that holds the number.
    pub fn variant(&self, number: u32) -> Vec<u8> {
        [&self.0, &[0, 6, 1, b'n'][..], &number.to_le_bytes()].concat()
    }

    /// As a copy that was cut short leaves it.
    pub fn broken(&self) -> Vec<u8> {
        self.0[..self.0.len() / 2].to_vec()
    }
}
