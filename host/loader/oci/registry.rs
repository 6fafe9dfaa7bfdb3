//! Sessions with a registry, and pulls, as the OCI distribution specification has them.

use std::time::Duration;

use http::{Method, header};
use reqwest::Response;

use super::{
    address::Address,
    artifact::{Artifact, Layer, MANIFEST_TYPE},
    client::{Client, read_body},
    credentials,
    digest::sha256,
    failure::Failure,
    options::Options,
};

/// However slowly a registry trickles, whoever polls it gets an answer.
const SESSION_TIMEOUT: Duration = Duration::from_secs(600);
/// What the specification asks every registry to accept.
pub(super) const MAX_MANIFEST_SIZE: u64 = 4 << 20;
/// Only the first can hold a component. Accepting the others lets an image be told from a tag that is not there.
pub(super) const ACCEPTED_TYPES: [&str; 4] = [
    MANIFEST_TYPE,
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
];

/// The artifact that an address names, or `None` if it still has the digest that is known.
pub(super) fn pull(address: &Address, known: Option<&str>, options: &Options) -> Result<Option<Artifact>, Failure> {
    session(address, "pull", options, async |client| {
        // Registries count downloads of a manifest against a quota, and not questions about its digest.
        if let Some(known) = known {
            let response = request_manifest(client, Method::HEAD, address).await?;
            if response.headers().get("docker-content-digest").is_some_and(|digest| digest == known) {
                return Ok(None);
            }
        }
        let response = request_manifest(client, Method::GET, address).await?;
        let manifest = read_body(response, MAX_MANIFEST_SIZE).await?.ok_or(Failure::NotWasm)?;
        let digest = sha256(&manifest);
        if let Some(pin) = address.digest().filter(|pin| *pin != digest) {
            return Err(Failure::Corrupt(pin.into()));
        }
        if known == Some(&digest) {
            return Ok(None);
        }

        let layer = Layer::named_by(&manifest, options.max_size)?;
        let url = client.url(&format!("blobs/{}", layer.digest))?;
        let response = client.send(Method::GET, url, |request| request).await?;
        let component = read_body(response, layer.size).await?.ok_or(Failure::Corrupt(layer.digest))?;
        Artifact::verify(manifest, component, options.max_size).map(Some)
    })
}

async fn request_manifest(client: &Client<'_>, method: Method, address: &Address) -> Result<Response, Failure> {
    let url = client.url(&format!("manifests/{}", address.version()))?;
    client.send(method, url, |request| request.header(header::ACCEPT, ACCEPTED_TYPES.join(", "))).await
}

/// Does some work over TLS or, where the registry has none and that is allowed, without.
pub(super) fn session<T>(
    address: &Address,
    actions: &str,
    options: &Options,
    work: impl AsyncFn(&Client<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Failure::Other(error.to_string()))?;
    let login = credentials::login(address);
    let attempt = |scheme| {
        let client = Client::new(scheme, address, actions, &login)?;
        let result = runtime.block_on(async { tokio::time::timeout(SESSION_TIMEOUT, work(&client)).await });
        result.unwrap_or_else(|_| Err(Failure::Unreachable("it is too slow".into())))
    };
    let allows_plain_http = options.plain_http || address.is_loopback();
    match attempt("https") {
        Err(Failure::NoTls) if allows_plain_http => attempt("http"),
        // With no port written, plain HTTP has its own.
        Err(Failure::Unreachable(_)) if allows_plain_http && !address.has_port() => attempt("http"),
        result => result,
    }
}
