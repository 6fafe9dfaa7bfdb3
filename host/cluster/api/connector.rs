//! Builds a kube client's connections: TCP, a proxy, TLS. kube's own builder takes no certificate verifier.

use std::{sync::Arc, time::Duration};

use http::Uri;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_timeout::TimeoutConnector;
use hyper_util::{
    client::{
        legacy::{
            self,
            connect::{
                HttpConnector,
                proxy::{SocksV5, Tunnel},
            },
        },
        proxy::matcher::Matcher,
    },
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use kube::{
    Client, Config,
    client::{Body, ConfigExt},
};
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tower::{BoxError, ServiceBuilder, ServiceExt, util::BoxCloneSyncService};

use crate::net::tls::{self, Verifier};

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Opens a stream to the API server, on which its TLS has yet to start. The stream to a proxy may have TLS of its own.
type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

pub(super) fn client(config: &Config) -> Result<Client, BoxError> {
    let authentication = config.auth_layer()?;
    let tls = tls_config(config)?;
    let mut https = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http();
    if let Some(name) = &config.tls_server_name {
        https = https.with_server_name_resolver(FixedServerNameResolver::new(name.clone().try_into()?));
    }
    let mut connector = TimeoutConnector::new(https.enable_http1().wrap_connector(dialer(config, tls)?));
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let pool = legacy::Builder::new(TokioExecutor::new()).pool_timer(TokioTimer::new()).build::<_, Body>(connector);

    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(authentication)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(pool);
    Ok(Client::new(service, config.default_namespace.clone()))
}

fn tls_config(config: &Config) -> Result<ClientConfig, BoxError> {
    // kube takes the process's provider.
    tls::provider();
    let mut tls = config.rustls_client_config()?;
    // In a pod, kube's own verifier follows the service account's bundle as it is rotated.
    if !config.accept_invalid_certs && config.root_cert_file.is_none() {
        let verifier = match &config.root_cert {
            Some(trusted) => Verifier::trusting(trusted.iter().cloned().map(Into::into).collect())?,
            None => Verifier::system()?,
        };
        tls.dangerous().set_certificate_verifier(Arc::new(verifier));
    }
    Ok(tls)
}

fn dialer(config: &Config, tls: ClientConfig) -> Result<Dialer, BoxError> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    let Some(url) = &config.proxy_url else {
        return Ok(Dialer::new(tcp.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)));
    };

    // The matcher takes the credentials out of the URL, and decodes them.
    let proxy = Matcher::builder().all(url.to_string()).build().intercept(&config.cluster_url);
    let unsupported = "the proxy's scheme is not `http`, `https` or `socks5`";
    let proxy = proxy.ok_or(unsupported)?;
    match proxy.uri().scheme_str() {
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            Ok(Dialer::new(socks.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)))
        }
        Some("http" | "https") => {
            let https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1();
            let mut tunnel = Tunnel::new(proxy.uri().clone(), https.wrap_connector(tcp));
            if let Some(credentials) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(credentials.clone());
            }
            Ok(Dialer::new(tunnel.map_err(BoxError::from)))
        }
        _ => Err(unsupported.into()),
    }
}
