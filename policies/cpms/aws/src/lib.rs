//! What a ControlPlaneMachineSet will do on AWS.

mod fields;

use cpms_model::{
    Draft, Fault, Halt, Json, Listing, Origin, Platform, Provider, Site,
    release::{self, Release},
    require,
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

const ZONE: &str = "/placement/availabilityZone";

/// The ways to name a subnet, as a `type` and the field that goes with it, in the operator's order of preference.
const SUBNET_FORMS: [(&str, &str); 3] = [("ID", "/subnet/id"), ("Filters", "/subnet/filters"), ("ARN", "/subnet/arn")];

#[derive(Default)]
struct Aws;

impl Provider for Aws {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "AWS",
            kind: "AWSMachineProviderConfig",
            fields: fields::CONFIG,
            domain_fields: fields::DOMAIN,
            decoded_since: release::FIRST,
            domains_since: release::FIRST,
            generated_since: release::FIRST,
            reads_infrastructure: false,
            reads_machine_sets: true,
        }
    }

    fn extract(&self, config: &Value, _: &Site) -> Result<Value, Halt> {
        let mut domain = json!({});
        domain.put(ZONE, config.at(ZONE).clone());
        if let Some((form, path)) = SUBNET_FORMS.into_iter().find(|(_, path)| config.has(path)) {
            domain.put("/subnet/type", form.into());
            domain.put(path, config.at(path).clone());
        }
        Ok(domain)
    }

    fn inject(&self, draft: &mut Draft, domain: &Value, site: &Site) -> Result<(), Halt> {
        let mut placed = json!({});
        placed.put(ZONE, domain.at(ZONE).clone());
        if let Some((_, path)) = subnet_form(domain) {
            placed.put(path, domain.at(path).clone());
        }
        for path in [ZONE, "/subnet"] {
            if domain.has(path) || !site.release.has(release::PARTIAL_DOMAINS) {
                draft.set(path, placed.at(path).clone(), Origin::Domain);
            }
        }
        Ok(())
    }

    fn spell(&self, domain: &Value) -> String {
        let filter = |filter: &Value| {
            let values: Vec<_> = filter.items("/values").iter().filter_map(Value::as_str).collect();
            format!("{{Name:{} Values:[{}]}}", filter.text("/name"), values.join(" "))
        };
        let subnet = subnet_form(domain).map(|(form, path)| {
            let value = match domain.at(path) {
                Value::Array(filters) => format!("&[{}]", filters.iter().map(filter).collect::<Vec<_>>().join(" ")),
                _ => domain.text(path).into(),
            };
            format!("Subnet:{{Type:{form}, Value:{value}}}")
        });
        let zone = domain.has(ZONE).then(|| format!("AvailabilityZone:{}", domain.text(ZONE)));
        zone.into_iter().chain(subnet).collect::<Vec<_>>().join(", ")
    }

    fn generate(&self, template: &mut Value, domains: Vec<Value>, _: &[Value], _: &Site) -> Option<Listing> {
        template.unset("/subnet");
        template.unset(ZONE);
        Some(Listing::Of(domains))
    }

    fn ignore(&self, left: &mut Value, right: &mut Value, release: &Release) {
        if release.has(release::IMAGES_IGNORED) {
            left.unset("/ami");
            right.unset("/ami");
        }
    }

    fn fill_defaults(&self, draft: &mut Draft, machine: &Value, site: &Site) -> Result<(), Halt> {
        draft.fill_secrets("aws-cloud-credentials", false);
        draft.fill("/userDataSecret/name", "worker-user-data");
        draft.fill_size("/instanceType", ["m5.large", "m6g.large"], machine);
        if !draft.config().has("/placement/region") {
            draft.fill("/placement/region", site.status("/platformStatus/aws/region")?);
        }
        Ok(())
    }

    fn validate(&self, config: &Value) -> Result<(), Fault> {
        require(config.has("/ami/id"), "/ami/id", "is required")?;
        for (path, allowed) in [
            ("/placement/tenancy", &["default", "dedicated", "host"][..]),
            ("/networkInterfaceType", &["ENA", "EFA"]),
            ("/metadataServiceOptions/authentication", &["Optional", "Required"]),
        ] {
            let holds = !config.has(path) || allowed.contains(&config.text(path));
            require(holds, path, &format!("must be one of {}", allowed.join(", ")))?;
        }
        let partition = "/placementGroupPartition";
        let is_valid = (1..=7).contains(&config.number(partition)) && config.has("/placementGroupName");
        require(!config.has(partition) || is_valid, partition, "must be from 1 to 7, in a named placement group")
    }

    fn flaw(&self, domain: &Value) -> Option<&'static str> {
        let agrees = |(form, path): &(&str, &str)| domain.has(path) == (domain.text("/subnet/type") == *form);
        if !domain.has(ZONE) && !domain.has("/subnet") {
            Some("a failure domain needs a zone or a subnet")
        } else if domain.has("/subnet") && (subnet_form(domain).is_none() || !SUBNET_FORMS.iter().all(agrees)) {
            Some("a subnet must have exactly the field that its `type` names")
        } else {
            None
        }
    }

    fn remark(&self, path: &str, _: &Origin, _: &Release) -> Option<String> {
        path.starts_with("/ami").then(|| format!("from {} the operator ignores `ami`", release::IMAGES_IGNORED))
    }
}

fn subnet_form(domain: &Value) -> Option<(&'static str, &'static str)> {
    SUBNET_FORMS.into_iter().find(|(form, _)| domain.text("/subnet/type") == *form)
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<Aws>("cpms-aws", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
