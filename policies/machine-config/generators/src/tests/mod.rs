//! What each generator writes, and what it refuses.

mod pool_configs;
mod registries;
mod safety;
mod settings;

use mco_render::{DEFAULT_SIZE_LIMIT, MachineConfig};
use openshift::release::Release;
use serde_json::{Value, json};

use crate::{kinds::*, *};

const RELEASE_IMAGE: &str = "quay.io/openshift-release-dev/ocp-release@sha256:0123";

/// The pools `master`, `worker` and `infra`, each labelled `pool`, and no generating object.
fn state() -> State {
    let pool = |name: &str| {
        let built_in =
            (name != "infra").then(|| ("machineconfiguration.openshift.io/mco-built-in".into(), String::new()));
        Pool { name: name.into(), labels: built_in.into_iter().chain([("pool".into(), name.into())]).collect() }
    };
    State { pools: ["master", "worker", "infra"].map(pool).into(), objects: Objects::default() }
}

impl State {
    fn with<T: Generator>(self, name: &str, spec: Value) -> Self {
        self.with_object::<T>(name, json!({"spec": spec}))
    }

    /// `name` may be `NAMESPACE/NAME`.
    fn with_object<T: Generator>(mut self, name: &str, object: Value) -> Self {
        let (namespace, name) = name.split_once('/').map_or((None, name), |(namespace, name)| (Some(namespace), name));
        self.objects.insert::<T>(&T::API.reference(namespace, name), &serde_json::from_value(object).unwrap());
        self
    }
}

fn predict_on(minor: u32, stored: &[&Value], before: &State, after: &State) -> Prediction {
    let cluster =
        Cluster { release: Release::new(4, minor), release_image: Some(RELEASE_IMAGE), machine_configs: stored };
    predict(&cluster, before, after)
}

/// What follows from creating all the objects of a state.
fn creating(after: State) -> Prediction {
    predict_on(23, &[], &state(), &after)
}

fn names(prediction: &Prediction) -> Vec<&str> {
    prediction.written.iter().map(|written| written.name.as_str()).collect()
}

/// The paths and texts of the last MachineConfig that is written.
fn files(prediction: &Prediction) -> Vec<(String, String)> {
    let written = prediction.written.last().unwrap_or_else(|| panic!("nothing is written: {prediction:?}"));
    let config = MachineConfig::from_object(&written.machine_config, Release::new(4, 23)).unwrap();
    let text = |file: mco_render::File| String::from_utf8(file.contents(DEFAULT_SIZE_LIMIT).unwrap()).unwrap();
    config.files().map(|file| (file.path().into(), text(file))).collect()
}

fn paths(prediction: &Prediction) -> Vec<String> {
    files(prediction).into_iter().map(|(path, _)| path).collect()
}
