//! Versions of a policy to swap in.

use std::{fs, path::Path};

use crate::files::repository;

/// The file of one of the components in `examples/policies`.
pub fn example_policy(name: &str) -> String {
    repository(&format!("examples/policies/{name}/{name}.wasm")).to_str().unwrap().into()
}

/// A bundled component, as the checkout has it. The binary under test must have been built from the same one.
pub struct Component(Vec<u8>);

impl Component {
    /// Reads the component of a bundled policy.
    pub fn bundled(policy: &str) -> Self {
        Self::at(repository(&format!("host/bundled/{policy}.wasm")))
    }

    /// Reads any component.
    pub fn at(file: impl AsRef<Path>) -> Self {
        Self(fs::read(file).unwrap())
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
