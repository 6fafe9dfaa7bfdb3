//! Chooses a cluster as kubectl does.

use std::{env, error::Error, path::PathBuf};

use kube::{
    Config,
    config::{ExecAuthCluster, Kubeconfig},
};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tower::BoxError;

use crate::{
    model::{Problem, ProblemKind},
    net::proxy::ProxyRules,
};

/// Which cluster, as kubectl would choose it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConnectOptions {
    /// By default `$KUBECONFIG`, `~/.kube/config` or the pod's service account.
    pub kubeconfig: Option<PathBuf>,
    /// By default the kubeconfig's current context.
    pub context: Option<String>,
    /// Read namespaced kinds in this namespace only, unless a policy names its own.
    pub namespace: Option<String>,
}

impl ConnectOptions {
    /// Whether anything points at a cluster.
    pub fn is_configured(&self) -> bool {
        self.has_kubeconfig() || env::var_os("KUBERNETES_SERVICE_HOST").is_some()
    }

    /// The names of all the contexts in the kubeconfig, in its order.
    pub fn all_contexts(&self) -> Result<Vec<String>, Problem> {
        Ok(self.read_kubeconfig()?.contexts.into_iter().map(|entry| entry.name).collect())
    }

    /// The name of the context that would be used. `None` if there is none, as in a pod.
    pub fn context_name(&self) -> Option<String> {
        self.context.clone().or_else(|| self.read_kubeconfig().ok()?.current_context)
    }

    fn read_kubeconfig(&self) -> Result<Kubeconfig, Problem> {
        let kubeconfig = match &self.kubeconfig {
            Some(path) => Kubeconfig::read_from(path),
            None => Kubeconfig::read(),
        };
        kubeconfig.map_err(|error| unusable_kubeconfig(&error))
    }

    fn has_kubeconfig(&self) -> bool {
        self.kubeconfig.is_some()
            || self.context.is_some()
            || env::var_os("KUBECONFIG").is_some_and(|paths| !paths.is_empty())
            || env::home_dir().is_some_and(|home| home.join(".kube/config").exists())
    }

    /// Reads the kubeconfig or, without one, the pod's service account.
    pub(super) fn load(&self) -> Result<Config, Problem> {
        if !self.has_kubeconfig() {
            return Config::incluster().map_err(|_| {
                Problem::new(ProblemKind::Config, "no cluster is configured")
                    .with_help("log in with `oc login`, or name a kubeconfig with `--kubeconfig`")
            });
        }
        select_context(self.read_kubeconfig()?, self.context.clone()).map_err(|error| unusable_kubeconfig(&*error))
    }
}

/// kube's own conversion is not used, because it reads the proxy variables and refuses forms that `oc` accepts.
fn select_context(kubeconfig: Kubeconfig, name: Option<String>) -> Result<Config, BoxError> {
    let name =
        name.or(kubeconfig.current_context).filter(|name| !name.is_empty()).ok_or("it has no current context")?;
    let context = kubeconfig.contexts.into_iter().find(|entry| entry.name == name).and_then(|entry| entry.context);
    let context = context.ok_or_else(|| format!("it has no context `{name}`"))?;
    let cluster = kubeconfig.clusters.into_iter().find(|entry| entry.name == context.cluster);
    let cluster = cluster.and_then(|entry| entry.cluster);
    let cluster = cluster.ok_or_else(|| format!("it has no cluster `{}`", context.cluster))?;
    let user = kubeconfig.auth_infos.into_iter().find(|entry| Some(&entry.name) == context.user.as_ref());
    // This form has the certificate authority's file read, and its data decoded.
    let cluster_info = ExecAuthCluster::try_from(&cluster)?;

    let server = cluster.server.ok_or_else(|| format!("the cluster `{}` has no server", context.cluster))?;
    let mut config = Config::new(server.parse().map_err(|error| format!("its server is not a URL: {error}"))?);
    config.default_namespace = context.namespace.unwrap_or(config.default_namespace);
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.tls_server_name = cluster.tls_server_name;
    if let Some(bundle) = &cluster_info.certificate_authority_data {
        let certificates = CertificateDer::pem_slice_iter(bundle).map(|certificate| Ok(certificate?.to_vec()));
        config.root_cert = Some(certificates.collect::<Result<_, BoxError>>()?);
    }

    let rules = ProxyRules::from_env();
    let own_proxy = cluster.proxy_url.as_deref().filter(|url| !url.is_empty());
    if let Some(proxy) = own_proxy.or_else(|| rules.proxy_for(&config.cluster_url)) {
        config.proxy_url = Some(proxy.parse().map_err(|error| format!("the proxy is not a URL: {error}"))?);
    }

    config.auth_info = user.and_then(|entry| entry.auth_info).unwrap_or_default();
    if let Some(exec) = config.auth_info.exec.as_mut().filter(|exec| exec.provide_cluster_info) {
        exec.cluster = Some(cluster_info);
    }
    Ok(config)
}

/// Keeps only the first line of the cause: a parse error goes on to quote the file, which holds credentials.
pub(super) fn unusable_kubeconfig(cause: &dyn Error) -> Problem {
    let cause = cause.to_string();
    let first_line = cause.lines().next().unwrap_or_default();
    Problem::new(ProblemKind::Config, format!("cannot use the kubeconfig: {first_line}"))
}
