//! Chooses a cluster as kubectl does.

use std::{env, error::Error, path::PathBuf};

use kube::{Config, config::Kubeconfig};

use crate::model::{Problem, ProblemKind};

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
        let kubeconfig = match &self.kubeconfig {
            Some(path) => Kubeconfig::read_from(path),
            None => Kubeconfig::read(),
        };
        let mut kubeconfig = kubeconfig.map_err(|error| unusable_kubeconfig(&error))?;
        if let Some(context) = &self.context {
            kubeconfig.current_context = Some(context.clone());
        }
        Config::try_from(kubeconfig).map_err(|error| unusable_kubeconfig(&error))
    }
}

/// Keeps only the first line of the cause: a parse error goes on to quote the file, which holds credentials.
pub(super) fn unusable_kubeconfig(cause: &dyn Error) -> Problem {
    let cause = cause.to_string();
    let first_line = cause.lines().next().unwrap_or_default();
    Problem::new(ProblemKind::Config, format!("cannot use the kubeconfig: {first_line}"))
}
