//! The flags that choose a cluster.

use std::path::PathBuf;

use crate::ConnectOptions;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub(super) struct ConnectionArgs {
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, or the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context
    // Only `check` lets the flag repeat.
    #[arg(long, value_name = "NAME", action = clap::ArgAction::Set)]
    pub context: Vec<String>,
    /// Read namespaced kinds in this namespace only, unless a policy names its own [default: all]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
}

impl ConnectionArgs {
    pub fn options(&self) -> ConnectOptions {
        let mut options = ConnectOptions::default();
        options.kubeconfig.clone_from(&self.kubeconfig);
        options.context = self.context.first().cloned();
        options.namespace.clone_from(&self.namespace);
        options
    }

    pub fn any_given(&self) -> bool {
        self.kubeconfig.is_some() || !self.context.is_empty() || self.namespace.is_some()
    }
}
