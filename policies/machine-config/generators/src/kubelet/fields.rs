//! The top-level fields of the kubelet's configuration. The operator drops any other, and fails on a wrong type.

use serde_json::Value;

use super::duration;

#[derive(Clone, Copy)]
enum Type {
    Duration,
    Flag,
    Integer,
    List,
    Number,
    Object,
    Strings,
    Text,
}

const OPTIONAL: bool = true;
const PLAIN: bool = false;

/// `KubeletConfiguration` of `kubelet.config.k8s.io/v1beta1`, as of 4.23.
const FIELDS: &[(Type, bool, &str)] = &[
    (
        Type::Duration,
        PLAIN,
        "containerLogMonitorInterval cpuCFSQuotaPeriod cpuManagerReconcilePeriod evictionPressureTransitionPeriod \
         fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency \
         nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods \
         streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod",
    ),
    (
        Type::Flag,
        PLAIN,
        "enableContentionProfiling kernelMemcgNotification protectKernelDefaults rotateCertificates runOnce \
         serverTLSBootstrap",
    ),
    (
        Type::Flag,
        OPTIONAL,
        "cgroupsPerQOS cpuCFSQuota enableControllerAttachDetach enableDebugFlagsHandler enableDebuggingHandlers \
         enableProfilingHandler enableServer enableSystemLogHandler enableSystemLogQuery failCgroupV1 failSwapOn \
         localStorageCapacityIsolation makeIPTablesUtilChains mergeDefaultEvictionSettings registerNode \
         seccompDefault serializeImagePulls singleProcessOOMKill",
    ),
    (
        Type::Integer,
        PLAIN,
        "eventBurst evictionMaxPodGracePeriod kubeAPIBurst maxOpenFiles maxPods nodeLeaseDurationSeconds \
         podsPerCore port readOnlyPort registryBurst",
    ),
    (
        Type::Integer,
        OPTIONAL,
        "containerLogMaxFiles containerLogMaxWorkers eventRecordQPS healthzPort imageGCHighThresholdPercent \
         imageGCLowThresholdPercent iptablesDropBit iptablesMasqueradeBit kubeAPIQPS maxParallelImagePulls \
         nodeStatusMaxImages oomScoreAdj podPidsLimit registryPullQPS",
    ),
    (
        Type::List,
        PLAIN,
        "allowedUnsafeSysctls clusterDNS enforceNodeAllocatable preloadedImagesVerificationAllowlist \
         registerWithTaints reservedMemory shutdownGracePeriodByPodPriority tlsCipherSuites tlsCurvePreferences",
    ),
    (Type::Number, OPTIONAL, "memoryThrottlingFactor"),
    (
        Type::Object,
        PLAIN,
        "authentication authorization crashLoopBackOff featureGates logging memorySwap staticPodURLHeader tracing \
         userNamespaces",
    ),
    (
        Type::Strings,
        PLAIN,
        "cpuManagerPolicyOptions evictionHard evictionMinimumReclaim evictionSoft evictionSoftGracePeriod \
         kubeReserved qosReserved systemReserved topologyManagerPolicyOptions",
    ),
    (
        Type::Text,
        PLAIN,
        "address apiVersion cgroupDriver cgroupRoot clusterDomain configMapAndSecretChangeDetectionStrategy \
         containerLogMaxSize containerRuntimeEndpoint contentType cpuManagerPolicy hairpinMode healthzBindAddress \
         imagePullCredentialsVerificationPolicy imageServiceEndpoint kind kubeReservedCgroup kubeletCgroups \
         memoryManagerPolicy memoryReservationPolicy podCIDR podLogsDir providerID reservedSystemCPUs \
         showHiddenMetricsForVersion staticPodPath staticPodURL systemCgroups systemReservedCgroup tlsCertFile \
         tlsMinVersion tlsPrivateKeyFile topologyManagerPolicy topologyManagerScope volumePluginDir",
    ),
    (Type::Text, OPTIONAL, "resolvConf"),
];

pub(super) struct Field {
    pub name: &'static str,
    /// A zero in it is a value. In the other fields, a zero is the lack of one.
    pub is_optional: bool,
    r#type: Type,
}

/// Keys match in any case.
pub(super) fn find(key: &str) -> Option<Field> {
    FIELDS.iter().find_map(|&(r#type, is_optional, names)| {
        let name = names.split(' ').find(|name| name.eq_ignore_ascii_case(key))?;
        Some(Field { name, is_optional, r#type })
    })
}

impl Field {
    /// The value as the operator writes it back, if it has the field's type.
    pub fn read(&self, value: &Value) -> Option<Value> {
        let fits = match self.r#type {
            Type::Duration => return duration::canonical(value.as_str()?).map(Value::from),
            Type::Flag => value.is_boolean(),
            Type::Integer => value.is_i64(),
            Type::List => value.is_array(),
            Type::Number => value.is_number(),
            Type::Object => value.is_object(),
            Type::Strings => value.as_object()?.values().all(|item| item.is_string() || item.is_null()),
            Type::Text => value.is_string(),
        };
        fits.then(|| value.clone())
    }

    pub fn expected(&self) -> &'static str {
        match self.r#type {
            Type::Duration => "a duration, such as `30s`",
            Type::Flag => "true or false",
            Type::Integer => "a whole number",
            Type::List => "a list",
            Type::Number => "a number",
            Type::Object => "an object",
            Type::Strings => "a map of strings, with any number in quotes",
            Type::Text => "a string",
        }
    }
}
