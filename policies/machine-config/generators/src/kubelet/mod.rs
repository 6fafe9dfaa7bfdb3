//! `99-POOL-generated-kubelet`, from a KubeletConfig.

mod conf;
mod duration;
mod fields;
mod yaml;

use plimsoll_sdk::{Reference, meta::escape};
use serde_json::{Map, Value};

use crate::{
    Ignored, Likely, Objects, Pool, Prediction, Refusal, Transition,
    kinds::{KubeletConfig, PoolConfigMetadata},
    objects::{Table, singleton},
    pool_configs::{PoolConfig, Target},
    stored::{File, template_role},
    tls::Profile,
};

pub(crate) const KUBELET_CONF: &str = "/etc/kubernetes/kubelet.conf";
const LOGGING_CONF: &str = "/etc/systemd/system/kubelet.service.d/20-logging.conf";
const NODE_SIZING: &str = "/etc/node-sizing-enabled.env";

/// The keys of `systemReserved` that go to the node sizing file, each with its variable and its default.
const RESERVATIONS: [(&str, &str, &str); 3] =
    [("memory", "MEMORY", "1Gi"), ("cpu", "CPU", "500m"), ("ephemeral-storage", "ES", "1Gi")];

/// The fields that are the operator's to set, each with the minor release from which it refuses them.
const FORBIDDEN: [(&str, u32); 7] = [
    ("/cgroupDriver", 0),
    ("/clusterDNS", 0),
    ("/clusterDomain", 0),
    ("/featureGates", 0),
    ("/staticPodPath", 0),
    ("/failSwapOn", 21),
    ("/memorySwap/swapBehavior", 21),
];

type Settings = Map<String, Value>;

impl PoolConfig for KubeletConfig {
    const COMPONENT: &str = "kubelet";

    fn table(objects: &Objects) -> &Table<Self> {
        &objects.kubelet_configs
    }

    fn metadata(&self) -> &PoolConfigMetadata {
        &self.metadata
    }

    fn spec(&self) -> &Value {
        &self.spec
    }

    fn check(&self, object: &Reference, pools: &[&Pool], transition: &Transition) -> Result<Vec<Ignored>, Refusal> {
        let level = &self.spec()["logLevel"];
        if !level.is_null() && level.as_u64().is_none_or(|level| level > 10) {
            return Err(Refusal::new(object, "/spec/logLevel", "`logLevel` must be from 0 to 10"));
        }
        let field = |pointer: &str| format!("/spec/kubeletConfig{pointer}");
        let refuse = |pointer: &str, reason: String| Err(Refusal::new(object, field(pointer), reason));
        let mut ignored = Vec::new();
        for (key, value) in self.raw_settings() {
            let pointer = format!("/{}", escape(key));
            match fields::find(key) {
                Some(known) if known.read(value).is_none() => {
                    return refuse(&pointer, format!("`{key}` must be {}", known.expected()));
                }
                Some(_) => {}
                None => {
                    ignored.push(Ignored::new(object, field(&pointer), format!("the kubelet has no setting `{key}`")))
                }
            }
        }

        let settings = Value::Object(self.settings());
        let given =
            |pointer: &str| settings.pointer(pointer).filter(|value| value.is_boolean() || !conf::is_zero(value));
        // From 4.23 even an empty path is refused for the control plane, which runs on static Pods.
        let empties_static_pods = transition.is_since(23)
            && settings.get("staticPodPath").is_some()
            && pools.iter().any(|pool| template_role(&pool.name) != "worker");
        for (pointer, since) in FORBIDDEN {
            if (transition.is_since(since) && given(pointer).is_some())
                || (empties_static_pods && pointer == "/staticPodPath")
            {
                return refuse(
                    pointer,
                    format!("`{}` may not be set", pointer.trim_start_matches('/').replace('/', ".")),
                );
            }
        }
        if given("/systemReserved").is_some() && self.spec()["autoSizingReserved"] == true {
            return refuse(
                "/systemReserved",
                "`systemReserved` may not be set together with `autoSizingReserved`".into(),
            );
        }
        if transition.is_since(22) && conf::has_cgroup_conflict(&self.settings()) {
            let pointer =
                if given("/systemReservedCgroup").is_some() { "/systemReservedCgroup" } else { "/systemCgroups" };
            return refuse(pointer, "`systemReservedCgroup` and `systemCgroups` must be the same".into());
        }
        Ok(ignored)
    }

    fn files(&self, target: &Target<Self>) -> Vec<File> {
        let logging = self.spec()["logLevel"]
            .as_u64()
            .map(|level| File::new(LOGGING_CONF, format!("[Service]\nEnvironment=\"KUBELET_LOG_LEVEL={level}\"\n")));
        let conf = File::new(KUBELET_CONF, conf::text(self, target));
        [self.node_sizing(), logging, Some(conf)].into_iter().flatten().collect()
    }

    fn doubt(&self, target: &Target<Self>) -> Option<String> {
        let key = conf::possible_default(self, target)?;
        Some(format!("the template of `kubelet.conf` is not stored, and `{key}` may only restate its default"))
    }

    fn add_likely(&self, target: &Target<Self>, prediction: &mut Prediction) {
        let Transition { after, .. } = target.transition;
        let server = singleton(&after.objects.api_servers).filter(|_| target.transition.is_since(17));
        let inherited = server.and_then(|(_, server)| Profile::of(&server.spec)).unwrap_or(Profile::DEFAULT);
        let old = target.previous.and_then(|old| Profile::of(&old.spec));
        if Profile::of(&self.spec).is_some_and(|new| new != old.unwrap_or(inherited)) {
            prediction.likely.push(Likely {
                cause: target.object.clone(),
                field: "/spec/tlsSecurityProfile".into(),
                pools: vec![target.pool.into()],
                files: vec![KUBELET_CONF.into()],
                units: false,
                kernel_arguments: Vec::new(),
                doubt: "nothing changes if the profile comes down to the same ciphers and version".into(),
            });
        }
    }
}

impl KubeletConfig {
    fn raw_settings(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.spec()["kubeletConfig"].as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
    }

    /// The settings that the kubelet knows, as the operator spells them.
    fn settings(&self) -> Settings {
        let read = |(key, value): (&String, &Value)| {
            let field = fields::find(key)?;
            Some((field.name.to_owned(), field.read(value)?))
        };
        self.raw_settings().filter_map(read).collect()
    }

    fn node_sizing(&self) -> Option<File> {
        let settings = self.settings();
        let reserved = |key: &str| settings.get("systemReserved")?.get(key)?.as_str();
        let is_manual = RESERVATIONS.iter().any(|(key, ..)| reserved(key).is_some());
        let is_automatic = !is_manual && self.spec()["autoSizingReserved"].as_bool()?;
        let mut text = format!("NODE_SIZING_ENABLED={is_automatic}\n");
        for (key, variable, default) in RESERVATIONS {
            let amount = reserved(key).filter(|amount| !amount.is_empty()).unwrap_or(default);
            text += &format!("SYSTEM_RESERVED_{variable}={amount}\n");
        }
        Some(File::new(NODE_SIZING, text))
    }
}
