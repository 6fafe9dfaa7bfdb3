//! Finds an artifact's signatures where cosign stores them: among its referrers, or under a tag made from its digest.

use std::collections::BTreeMap;

use http::{Method, header};
use serde::Deserialize;

use super::{
    address::Address,
    client::{Client, read_body},
    digest::is_sha256,
    failure::Failure,
    options::Options,
    registry::{ACCEPTED_TYPES, MAX_MANIFEST_SIZE, session},
    signature::Signature,
};

const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";
/// Whoever can push decides how many referrers and layers there are. The newest of each are tried.
const MAX_CANDIDATES: usize = 32;

/// An image manifest or an index.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    manifests: Vec<Descriptor>,
    layers: Vec<Descriptor>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
    annotations: BTreeMap<String, String>,
}

/// A signature by one of the keys of the manifest with this digest.
pub(super) fn find(address: &Address, digest: &str, options: &Options) -> Result<Signature, Failure> {
    session(address, "pull", options, async |client| {
        let tag = digest.replace(':', "-");
        let mut layers = newest(listing(client, &format!("manifests/{tag}.sig")).await?.unwrap_or_default().layers);
        // A registry without the referrers API has them in an index under a tag.
        let referrers = match listing(client, &format!("referrers/{digest}")).await? {
            Some(referrers) => referrers,
            None => listing(client, &format!("manifests/{tag}")).await?.unwrap_or_default(),
        };
        for referrer in newest(referrers.manifests) {
            let manifest = listing(client, &format!("manifests/{}", referrer.digest)).await?.unwrap_or_default();
            layers.extend(newest(manifest.layers).into_iter().find(|layer| layer.media_type.starts_with(BUNDLE_TYPE)));
        }

        let mut others = 0;
        for layer in layers {
            let blob = download(client, &format!("blobs/{}", layer.digest)).await?.unwrap_or_default();
            let signature = match layer.annotations.get(SIGNATURE_ANNOTATION) {
                Some(signature) => Some(Signature::of_layer(&blob, signature)),
                None => Signature::of_bundle(&blob),
            };
            match signature.filter(|signature| signature.vouches_for(digest, &options.keys)) {
                Some(signature) => return Ok(signature),
                None => others += 1,
            }
        }
        Err(if others == 0 { Failure::Unsigned(digest.into()) } else { Failure::WrongSignature(digest.into()) })
    })
}

/// A digest goes into a path, so one of any other form is left out.
fn newest(descriptors: Vec<Descriptor>) -> Vec<Descriptor> {
    descriptors.into_iter().rev().filter(|descriptor| is_sha256(&descriptor.digest)).take(MAX_CANDIDATES).collect()
}

async fn listing(client: &Client<'_>, path: &str) -> Result<Option<Listing>, Failure> {
    Ok(download(client, path).await?.and_then(|body| serde_json::from_slice(&body).ok()))
}

/// `None` for what is not there, or too large. Registries refuse a path that they do not know in several ways.
async fn download(client: &Client<'_>, path: &str) -> Result<Option<Vec<u8>>, Failure> {
    let accepted = ACCEPTED_TYPES.join(", ");
    match client.send(Method::GET, client.url(path)?, |request| request.header(header::ACCEPT, &accepted)).await {
        Ok(response) => read_body(response, MAX_MANIFEST_SIZE).await,
        Err(Failure::Missing) => Ok(None),
        Err(Failure::Other(_) | Failure::Refused(_)) if path.starts_with("referrers/") => Ok(None),
        Err(failure) => Err(failure),
    }
}
