//! The CNCF Wasm artifact layout: an image manifest with a Wasm config and one layer, which is the component.

use serde::Deserialize;
use serde_json::json;
use wit_component::DecodedWasm;

use super::{
    digest::{is_sha256, sha256},
    failure::Failure,
};
use crate::{model::Size, policy::manifest::Manifest};

pub(super) const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";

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

    /// The artifact and its config. They hold no time of day, so one component always gives one digest.
    pub fn pack(component: &[u8], policy: &Manifest) -> Result<(Self, Vec<u8>), Failure> {
        let Ok(DecodedWasm::Component(resolve, world)) = wit_component::decode(component) else {
            return Err(Failure::NotWasm);
        };
        let world = resolve.worlds.get(world).ok_or(Failure::NotWasm)?;
        let [imports, exports] = [&world.imports, &world.exports]
            .map(|items| items.keys().map(|key| resolve.name_world_key(key)).collect::<Vec<_>>());
        let config = json!({
            "created": "1970-01-01T00:00:00Z",
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [sha256(component)],
            "component": {"exports": exports, "imports": imports},
        });
        let config = config.to_string().into_bytes();
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": {"mediaType": CONFIG_TYPE, "digest": sha256(&config), "size": config.len()},
            "layers": [{
                "mediaType": LAYER_TYPE,
                "digest": sha256(component),
                "size": component.len(),
                "annotations": {"org.opencontainers.image.title": format!("{}.wasm", policy.name)},
            }],
            "annotations": {
                "org.opencontainers.image.title": policy.name,
                "org.opencontainers.image.version": policy.version,
                "org.opencontainers.image.description": policy.summary,
            },
        });
        Ok((Self { manifest: manifest.to_string().into_bytes(), component: component.into() }, config))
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
