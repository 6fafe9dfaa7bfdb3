//! The requests to a registry.

use std::{env, io::Cursor, time::Duration};

use oci_client::{
    Client, RegistryOperation,
    client::{ClientConfig, ClientProtocol},
    errors::OciDistributionError,
    manifest::{IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE},
};

use super::{
    Address, Artifact, Failure, Options,
    artifact::{Layer, MANIFEST_TYPE, sha256},
    credentials::{self, Login},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(60);
/// However slowly a registry trickles, whoever polls it gets an answer.
const SESSION_TIMEOUT: Duration = Duration::from_secs(600);
/// Only the first can hold a component. Accepting the others lets an image be told from a tag that is not there.
const ACCEPTED: [&str; 4] =
    [MANIFEST_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE];

pub(super) struct Registry<'a> {
    client: Client,
    address: &'a Address,
    login: &'a Login,
}

impl Registry<'_> {
    /// Does some work over TLS or, where the registry has none and that is allowed, without.
    pub fn session<T>(
        address: &Address,
        options: &Options,
        work: impl AsyncFn(Registry<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        // The client takes the process's provider.
        crate::tls::provider();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Failure::Other(error.to_string()))?;
        let login = &credentials::login(address.0.registry());
        let attempt = |protocol| {
            let registry = Registry { client: client(protocol)?, address, login };
            let done = runtime.block_on(async { tokio::time::timeout(SESSION_TIMEOUT, work(registry)).await });
            done.unwrap_or_else(|_| Err(Failure::Unreachable("it is too slow".into())))
        };
        let plain_allowed = options.plain_http || address.is_loopback();
        // With no port written, plain HTTP has its own.
        let other_port = !address.0.registry().contains(':');
        match attempt(ClientProtocol::Https) {
            Err(Failure::NoTls) if plain_allowed => attempt(ClientProtocol::Http),
            Err(Failure::Unreachable(_)) if plain_allowed && other_port => attempt(ClientProtocol::Http),
            done => done,
        }
    }

    /// `None` if the reference still has the digest that is known.
    pub async fn pull(&self, known: Option<&str>, options: &Options) -> Result<Option<Artifact>, Failure> {
        let (client, image, auth) = (&self.client, &self.address.0, &self.login.auth);
        self.checked(client.auth(image, auth, RegistryOperation::Pull).await)?;
        // Registries count downloads of a manifest against a quota, and not questions about its digest.
        if let Some(known) = known
            && self.checked(client.fetch_manifest_digest(image, auth).await)? == known
        {
            return Ok(None);
        }
        let (manifest, _) = self.checked(client.pull_manifest_raw(image, auth, &ACCEPTED).await)?;
        if let Some(pin) = self.address.digest().filter(|pin| *pin != sha256(&manifest)) {
            return Err(Failure::Corrupt(pin.into()));
        }
        let layer = Layer::named_by(&manifest, options.max_size)?;
        // A buffer of the stated size takes no more. The bare digest keeps the client from following a layer's URLs.
        let mut component = vec![0; layer.size.try_into().map_err(|_| Failure::TooLarge(options.max_size))?];
        match client.pull_blob(image, layer.digest.as_str(), Cursor::new(component.as_mut_slice())).await {
            Err(OciDistributionError::IoError(_)) => return Err(Failure::Corrupt(layer.digest)),
            done => self.checked(done)?,
        }
        Artifact::verify(manifest.into(), component, options.max_size).map(Some)
    }

    /// The manifest goes last, so a push that fails leaves the tag where it was.
    pub async fn push(&self, artifact: &Artifact, config: &[u8]) -> Result<(), Failure> {
        let (client, image) = (&self.client, &self.address.0);
        self.checked(client.auth(image, &self.login.auth, RegistryOperation::Push).await)?;
        for blob in [artifact.component(), config] {
            self.checked(client.push_blob(image, blob.to_vec(), &sha256(blob)).await)?;
        }
        let media_type = MANIFEST_TYPE.parse().map_err(|_| Failure::NotWasm)?;
        self.checked(client.push_manifest_raw(image, artifact.manifest().to_vec(), media_type).await).map(drop)
    }

    fn checked<T>(&self, result: Result<T, OciDistributionError>) -> Result<T, Failure> {
        result.map_err(|error| Failure::of(error, &self.login.story))
    }
}

fn client(protocol: ClientProtocol) -> Result<Client, Failure> {
    let variable = |name: &str| env::var(name).or(env::var(name.to_lowercase())).ok().filter(|it| !it.is_empty());
    let config = ClientConfig {
        protocol,
        use_monolithic_push: true,
        connect_timeout: Some(CONNECT_TIMEOUT),
        read_timeout: Some(READ_TIMEOUT),
        user_agent: concat!("plimsoll/", env!("CARGO_PKG_VERSION")),
        http_proxy: variable("HTTP_PROXY"),
        https_proxy: variable("HTTPS_PROXY"),
        // Plain HTTP is safe on loopback only while it stays there.
        no_proxy: Some(format!("localhost,127.0.0.0/8,{}", variable("NO_PROXY").unwrap_or_default())),
        ..ClientConfig::default()
    };
    Client::try_from(config).map_err(|error| Failure::of(error, ""))
}
