//! The Proxy, `nodes.config` and the APIServer, whose values go into the operator's templates.

use std::collections::BTreeSet;

use plimsoll_sdk::Reference;
use serde_json::Value;

use crate::{
    Likely, Objects, Prediction, Refusal, Transition,
    kubelet::KUBELET_CONF,
    objects::{Table, singleton},
    tls::Profile,
};

const PROXY_ENV: &str = "/etc/mco/proxy.env";
const USER_CA_BUNDLE: &str = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt";
const METRICS_PROXY: &str = "/etc/kubernetes/manifests/criometricsproxy.yaml";
const CGROUP_V1: [&str; 2] = ["systemd.unified_cgroup_hierarchy=0", "systemd.legacy_systemd_cgroup_controller=1"];
const CGROUP_V2: [&str; 2] = ["systemd.unified_cgroup_hierarchy=1", "cgroup_no_v1=\"all\""];

pub(crate) fn predict(transition: &Transition, prediction: &mut Prediction) {
    if let Some(edit) = Edit::of(transition, |objects| &objects.proxies, |proxy| &proxy.spec) {
        prediction.likely.extend([proxy_urls(&edit), trusted_ca(&edit)].into_iter().flatten());
    }
    if let Some(edit) = Edit::of(transition, |objects| &objects.node_configs, |config| &config.spec) {
        match check_node_config(&edit) {
            Ok(()) => prediction.likely.extend([cgroup_mode(&edit), latency_profile(&edit)].into_iter().flatten()),
            Err(refusal) => prediction.refused.push(refusal),
        }
    }
    if let Some(edit) = Edit::of(transition, |objects| &objects.api_servers, |server| &server.spec) {
        prediction.likely.extend(tls_profile(&edit));
    }
}

/// The spec of the object named `cluster`, before and after. Where there is no object, every field has its default.
struct Edit<'a> {
    transition: &'a Transition<'a>,
    object: &'a Reference,
    old: &'a Value,
    new: &'a Value,
}

impl<'a> Edit<'a> {
    fn of<T: 'a>(transition: &'a Transition, table: fn(&Objects) -> &Table<T>, spec: fn(&T) -> &Value) -> Option<Self> {
        let [old, new] = [transition.before, transition.after].map(|state| singleton(table(&state.objects)));
        let (object, _) = new.or(old)?;
        let [old, new] = [old, new].map(|found| found.map_or(&Value::Null, |(_, object)| spec(object)));
        Some(Self { transition, object, old, new })
    }

    /// The old and new text at a pointer into the spec.
    fn texts(&self, pointer: &str) -> [&'a str; 2] {
        [self.old, self.new].map(|spec| spec.pointer(pointer).and_then(Value::as_str).unwrap_or_default())
    }

    /// An effect on every pool.
    fn likely(&self, pointer: &str, files: &[&str], doubt: &str) -> Likely {
        Likely {
            cause: self.object.clone(),
            field: format!("/spec{pointer}"),
            pools: self.transition.after.sorted_pools().map(|pool| pool.name.clone()).collect(),
            files: files.iter().map(|path| (*path).into()).collect(),
            units: false,
            kernel_arguments: Vec::new(),
            doubt: doubt.into(),
        }
    }
}

fn proxy_urls(edit: &Edit) -> Option<Likely> {
    let ([old_http, http], [old_https, https]) = (edit.texts("/httpProxy"), edit.texts("/httpsProxy"));
    // The network operator sorts the exceptions, and drops repeats.
    let [old_exceptions, exceptions]: [BTreeSet<&str>; 2] =
        edit.texts("/noProxy").map(|list| list.split(',').map(str::trim).filter(|host| !host.is_empty()).collect());
    let fields = [
        ("/httpProxy", old_http != http),
        ("/httpsProxy", old_https != https),
        ("/noProxy", old_exceptions != exceptions),
    ];
    let (pointer, _) = fields.iter().find(|(_, differs)| *differs)?;
    let was_off = old_http.is_empty() && old_https.is_empty() && old_exceptions.is_empty();
    let is_off = http.is_empty() && https.is_empty() && exceptions.is_empty();
    let doubt = "only the operator's templates tell which files and units use the proxy";
    Some(Likely { units: was_off != is_off, ..edit.likely(pointer, &[PROXY_ENV], doubt) })
}

fn trusted_ca(edit: &Edit) -> Option<Likely> {
    let [old, new] = edit.texts("/trustedCA/name");
    let doubt = "the ConfigMap is not read, and nothing changes if the certificates stay the same";
    (old != new).then(|| edit.likely("/trustedCA/name", &[USER_CA_BUNDLE], doubt))
}

fn check_node_config(edit: &Edit) -> Result<(), Refusal> {
    let refuse = |field: &str, reason: &str| Err(Refusal::new(edit.object, format!("/spec/{field}"), reason));
    let ([_, mode], [_, profile]) = (edit.texts("/cgroupMode"), edit.texts("/workerLatencyProfile"));
    if mode == "v1" && edit.transition.is_since(19) {
        refuse("cgroupMode", "cgroup v1 was removed in 4.19")
    } else if !matches!(mode, "" | "v1" | "v2") {
        refuse("cgroupMode", "the `cgroupMode` is unknown")
    } else if !matches!(profile, "" | "Default" | "MediumUpdateAverageReaction" | "LowUpdateSlowReaction") {
        refuse("workerLatencyProfile", "the `workerLatencyProfile` is unknown")
    } else {
        Ok(())
    }
}

fn cgroup_mode(edit: &Edit) -> Option<Likely> {
    let default = if edit.transition.is_since(14) { "v2" } else { "v1" };
    let [old, new] = edit.texts("/cgroupMode").map(|mode| if mode.is_empty() { default } else { mode });
    let kernel_arguments = CGROUP_V1.iter().chain(&CGROUP_V2).map(|argument| (*argument).into()).collect();
    let doubt = "the exact kernel arguments vary with the operator's version";
    (old != new).then(|| Likely { kernel_arguments, ..edit.likely("/cgroupMode", &[], doubt) })
}

fn latency_profile(edit: &Edit) -> Option<Likely> {
    let [old, new] = edit.texts("/workerLatencyProfile").map(|name| if name.is_empty() { "Default" } else { name });
    let doubt = "a KubeletConfig that sets `nodeStatusUpdateFrequency` takes precedence";
    let likely = edit.likely("/workerLatencyProfile", &[KUBELET_CONF], doubt);
    (old != new).then(|| Likely { pools: vec!["worker".into()], ..likely })
}

fn tls_profile(edit: &Edit) -> Option<Likely> {
    let [old, new] = [edit.old, edit.new].map(|spec| Profile::of(spec).unwrap_or(Profile::DEFAULT));
    let doubt = "nothing changes if the profile comes down to the same ciphers and version";
    let applies = edit.transition.is_since(17) && old != new;
    applies.then(|| edit.likely("/tlsSecurityProfile", &[KUBELET_CONF, METRICS_PROXY], doubt))
}
