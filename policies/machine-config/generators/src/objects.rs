//! The generating objects of a cluster.

use std::collections::BTreeMap;

use plimsoll_sdk::{Reference, Resource};

use crate::kinds::{
    ApiServer, ClusterImagePolicy, ContainerRuntimeConfig, ImageConfig, ImageContentSourcePolicy, ImageDigestMirrorSet,
    ImagePolicy, ImageTagMirrorSet, KubeletConfig, NodeConfig, Proxy,
};

/// A kind from which the operator generates MachineConfigs: each of the [`kinds`](crate::kinds).
pub trait Generator: Resource + Clone + PartialEq {
    #[doc(hidden)]
    fn table(objects: &mut Objects) -> &mut Table<Self>;
}

/// The objects of one kind, by namespace and name.
pub type Table<T> = BTreeMap<Reference, T>;

macro_rules! objects {
    ($($table:ident: $kind:ty,)*) => {
        /// The generating objects of a cluster.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Objects {
            $(pub(crate) $table: Table<$kind>,)*
        }

        $(impl Generator for $kind {
            fn table(objects: &mut Objects) -> &mut Table<Self> {
                &mut objects.$table
            }
        })*
    };
}

objects! {
    digest_mirror_sets: ImageDigestMirrorSet,
    tag_mirror_sets: ImageTagMirrorSet,
    content_source_policies: ImageContentSourcePolicy,
    image_configs: ImageConfig,
    cluster_image_policies: ClusterImagePolicy,
    image_policies: ImagePolicy,
    kubelet_configs: KubeletConfig,
    runtime_configs: ContainerRuntimeConfig,
    proxies: Proxy,
    node_configs: NodeConfig,
    api_servers: ApiServer,
}

impl Objects {
    /// Adds an object, in place of any of that kind, namespace and name.
    pub fn insert<T: Generator>(&mut self, reference: &Reference, object: &T) {
        self.remove::<T>(reference);
        T::table(self).insert(reference.clone(), object.clone());
    }

    /// Takes an object out, whichever API version it was inserted with.
    pub fn remove<T: Generator>(&mut self, reference: &Reference) {
        T::table(self).retain(|other, _| (&other.namespace, &other.name) != (&reference.namespace, &reference.name));
    }
}

/// The object of that namespace and name, in any API version.
pub(crate) fn find<'a, T>(table: &'a Table<T>, reference: &Reference) -> Option<&'a T> {
    let is_same = |other: &Reference| (&other.namespace, &other.name) == (&reference.namespace, &reference.name);
    table.get(reference).or_else(|| table.iter().find(|(other, _)| is_same(other)).map(|(_, object)| object))
}

/// The object named `cluster`, which is the only one of a configuration kind that the operator reads.
pub(crate) fn singleton<T>(table: &Table<T>) -> Option<(&Reference, &T)> {
    table.iter().find(|(reference, _)| reference.name == "cluster")
}

/// The objects that are created, edited or deleted.
pub(crate) fn changed<'a, T: PartialEq>(before: &'a Table<T>, after: &'a Table<T>) -> Vec<&'a Reference> {
    let written = after.iter().filter(|(reference, object)| find(before, reference) != Some(object));
    let deleted = before.iter().filter(|(reference, _)| find(after, reference).is_none());
    written.chain(deleted).map(|(reference, _)| reference).collect()
}
