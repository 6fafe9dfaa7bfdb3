//! Uploads a component.

use http::{Method, header};
use serde_json::json;
use wit_component::DecodedWasm;

use super::{
    address::Address,
    artifact::{LAYER_TYPE, MANIFEST_TYPE},
    client::Client,
    digest::sha256,
    failure::Failure,
    options::Options,
    registry::session,
};
use crate::{
    model::{Problem, ProblemKind},
    policy::manifest::Manifest,
};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";

/// Uploads a component under a tag, and returns the reference that pins it.
pub(crate) fn push(reference: &str, component: &[u8], policy: &Manifest, options: &Options) -> Result<String, Problem> {
    let address = Address::parse(reference)?;
    if address.digest().is_some() {
        return Err(Problem::new(ProblemKind::Registry, format!("cannot push to the digest in `{address}`"))
            .with_help("give a tag instead"));
    }
    let failed = |failure: Failure| failure.problem("push", &address);
    let (manifest, config) = describe(component, policy).map_err(failed)?;
    let upload = async |client: &Client<'_>| {
        push_blob(client, component).await?;
        push_blob(client, &config).await?;
        // The manifest goes last, so a push that fails leaves the tag where it was.
        put(client, client.url(&format!("manifests/{}", address.version()))?, MANIFEST_TYPE, &manifest).await
    };
    session(&address, "pull,push", options, upload).map_err(failed)?;
    Ok(address.pinned(&sha256(&manifest)))
}

/// The image manifest and its config. They hold no time of day, so one component always gives one digest.
fn describe(component: &[u8], policy: &Manifest) -> Result<(Vec<u8>, Vec<u8>), Failure> {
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
    Ok((manifest.to_string().into_bytes(), config))
}

async fn push_blob(client: &Client<'_>, blob: &[u8]) -> Result<(), Failure> {
    let uploads = client.url("blobs/uploads/")?;
    let started = client.send(Method::POST, uploads, |request| request.header(header::CONTENT_LENGTH, 0)).await?;
    let location = started.headers().get(header::LOCATION).and_then(|location| location.to_str().ok());
    let mut url =
        client.url(location.ok_or_else(|| Failure::Other("the registry gives no upload location".into()))?)?;
    url.query_pairs_mut().append_pair("digest", &sha256(blob));
    put(client, url, "application/octet-stream", blob).await
}

async fn put(client: &Client<'_>, url: reqwest::Url, media_type: &str, body: &[u8]) -> Result<(), Failure> {
    client
        .send(Method::PUT, url, |request| request.header(header::CONTENT_TYPE, media_type).body(body.to_vec()))
        .await?;
    Ok(())
}
