//! Tells an expression that fails in the API server too from one that fails only here.

use admission_policy::{Origin, Review};
use cel::ExecutionError;
use plimsoll_sdk::{Api, Result, Stop};

use crate::library::OWN_LIMIT;

/// The fields that the API server fills in for Kubernetes' own kinds, which a manifest may leave out.
const DEFAULTED_FIELDS: &str = "allocateLoadBalancerNodePorts apiGroup apiVersion backoffLimit clusterIP clusterIPs \
    completionMode completions concurrencyPolicy creationTimestamp defaultMode dnsPolicy enableServiceLinks \
    externalTrafficPolicy failedJobsHistoryLimit failurePolicy failureThreshold generation imagePullPolicy \
    internalTrafficPolicy ipFamilies ipFamilyPolicy matchPolicy maxSurge maxUnavailable minReplicas nodePort parallelism \
    periodSeconds podManagementPolicy policyTypes preemptionPolicy priority progressDeadlineSeconds protocol \
    reclaimPolicy replicas requests resources restartPolicy revisionHistoryLimit rollingUpdate schedulerName scheme \
    securityContext serviceAccountName sessionAffinity spec status storageClassName strategy successThreshold \
    successfulJobsHistoryLimit suspend targetPort terminationGracePeriodSeconds terminationMessagePath \
    terminationMessagePolicy timeoutSeconds tolerations type uid updateStrategy volumeBindingMode volumeMode volumes";
/// The fields of a request that only a real one has.
pub(super) const REQUESTER_FIELDS: [&str; 2] = ["userInfo", "options"];

/// The API server's own words for the failure. It is undecided unless the API server is sure to fail too.
pub(super) fn explain(error: &ExecutionError, source: &str, review: &Review) -> Result<String> {
    let source = Vec::from_iter(source.split_whitespace()).join(" ");
    let cause = match error {
        ExecutionError::NoSuchKey(key)
            if review.origin != Origin::Request && REQUESTER_FIELDS.contains(&key.as_str()) =>
        {
            return Err(Stop::Undecided(format!(
                "`{source}` depends on the request's `{key}`, and there is no request"
            )));
        }
        ExecutionError::NoSuchKey(key) if review.origin == Origin::Manifest && may_be_defaulted(key, review) => {
            return Err(Stop::Undecided(format!(
                "`{source}` needs `{key}`, which the manifest lacks and the API server may fill in; \
                 check the output of `oc apply --dry-run=server -o yaml` instead"
            )));
        }
        ExecutionError::NoSuchKey(key) => format!("no such key: {key}"),
        ExecutionError::NoSuchOverload(overload) if overload.function() == "_._" => "no such key".into(),
        ExecutionError::FunctionError { function, message } if function == OWN_LIMIT => {
            return Err(Stop::Undecided(message.clone()));
        }
        ExecutionError::FunctionError { .. }
        | ExecutionError::DivisionByZero(_)
        | ExecutionError::RemainderByZero(_)
        | ExecutionError::IndexOutOfBounds(_)
        | ExecutionError::Overflow(..) => error.to_string(),
        // The API server may have an overload that is missing here.
        _ => return Err(Stop::Undecided(format!("cannot evaluate `{source}`: {error}"))),
    };
    Ok(format!("expression '{source}' resulted in error: {cause}"))
}

/// A custom resource's defaults are in its definition, which is not at hand. None can be in its metadata.
fn may_be_defaulted(key: &str, review: &Review) -> bool {
    let is_built_in = Api::built_in().any(|api| api.group() == review.request.kind.group);
    DEFAULTED_FIELDS.split(' ').any(|field| field == key) || !is_built_in && !matches!(key, "labels" | "annotations")
}
