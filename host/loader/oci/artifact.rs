//! The CNCF Wasm artifact layout: an image manifest with a Wasm config and one layer, which is the component.

use serde::Deserialize;

use super::{
    digest::{is_sha256, sha256},
    failure::Failure,
};
use crate::model::Size;

pub(super) const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
pub(super) const LAYER_TYPE: &str = "application/wasm";

/// An image manifest, and a component that is known to be the one that it names.
pub(super) struct Artifact {
    manifest: Vec<u8>,
    component: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    media_type: String,
    pub digest: String,
    pub size: u64,
}

impl Layer {
    /// The component that an image manifest names.
    pub fn named_by(manifest: &[u8], max_size: Size) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Image {
            layers: [Layer; 1],
        }
        match serde_json::from_slice(manifest) {
            Ok(Image { layers: [layer] }) if layer.media_type == LAYER_TYPE && is_sha256(&layer.digest) => {
                if Size(layer.size) <= max_size { Ok(layer) } else { Err(Failure::TooLarge(max_size)) }
            }
            _ => Err(Failure::NotWasm),
        }
    }
}

impl Artifact {
    pub fn verify(manifest: Vec<u8>, component: Vec<u8>, max_size: Size) -> Result<Self, Failure> {
        let expected = Layer::named_by(&manifest, max_size)?.digest;
        if sha256(&component) == expected { Ok(Self { manifest, component }) } else { Err(Failure::Corrupt(expected)) }
    }

    /// What a reference pins.
    pub fn digest(&self) -> String {
        sha256(&self.manifest)
    }

    pub fn manifest(&self) -> &[u8] {
        &self.manifest
    }

    pub fn component(&self) -> &[u8] {
        &self.component
    }

    pub fn into_component(self) -> Vec<u8> {
        self.component
    }
}
