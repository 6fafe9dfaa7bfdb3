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
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Read namespaced kinds in this namespace only, unless a policy names its own [default: all]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
}

impl ConnectionArgs {
    pub fn options(&self) -> ConnectOptions {
        let mut options = ConnectOptions::default();
        options.kubeconfig.clone_from(&self.kubeconfig);
        options.context.clone_from(&self.context);
        options.namespace.clone_from(&self.namespace);
        options
    }

    pub fn any_given(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some() || self.namespace.is_some()
    }
}
