//! Versions of a policy to swap in.

use std::fs;

use crate::files::repository;

/// A bundled component, as the checkout has it. The binary under test must have been built from the same one.
pub struct Component(Vec<u8>);

impl Component {
    /// Reads the component of a bundled policy.
    pub fn bundled(policy: &str) -> Self {
        Self(fs::read(repository(&format!("host/bundled/{policy}.wasm"))).unwrap())
    }

    /// The same behaviour under another digest: the component, then a custom section that holds `number`.
    pub fn variant(&self, number: u32) -> Vec<u8> {
        // Section id 0, six bytes long, with the one-byte name `n`.
        let section_header = [0, 6, 1, b'n'];
        [self.0.as_slice(), &section_header, &number.to_le_bytes()].concat()
    }

    /// The first half of the component, as an interrupted copy would leave it.
    pub fn broken(&self) -> Vec<u8> {
        self.0[..self.0.len() / 2].to_vec()
    }
}
