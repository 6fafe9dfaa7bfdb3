//! The steps that the operator's controllers and webhook share: reading, placing and comparing configs.

use serde_json::{Value, json};

use crate::{
    Draft, Fault, Halt, Json, Origin, Provider,
    cluster::Cluster,
    config::{self, Decoded, Mismatch, Mistake},
    json::entries,
    kinds::{CONFIG, DOMAINS, MACHINE_CONFIG, Machine, PLATFORM, Stored, kind_of},
    release,
};

/// A failure domain.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Domain {
    /// As an entry of `failureDomains`, decoded.
    pub entry: Value,
    /// The operator's text, by which it sorts. Empty for the empty domain, which sorts first.
    text: String,
}

impl Domain {
    /// Of a config with no placement in it.
    pub fn empty() -> Self {
        Self { entry: json!({}), text: String::new() }
    }

    /// Of another platform's config. It holds nothing, yet it is not the empty domain.
    fn foreign() -> Self {
        Self { entry: json!({}), text: "FailureDomain{}".into() }
    }

    pub fn is_empty(&self) -> bool {
        self.entry == json!({})
    }

    /// Its values alone, for a person: `us-east-1a/subnet-0a1b`.
    pub fn label(&self) -> String {
        let mut values = Vec::new();
        crate::json::leaves(&self.entry, "", &mut |path, value| {
            let is_plumbing = path.ends_with("/type") || path.contains("/filters/") && path.ends_with("/name");
            values.extend(value.as_str().filter(|_| !is_plumbing).map(str::to_owned));
        });
        if values.is_empty() { "(none)".into() } else { values.join("/") }
    }

    /// Adds it to a list that is sorted by text.
    pub fn insert_into(self, sorted: &mut Vec<Self>) {
        sorted.insert(sorted.partition_point(|other| other.text <= self.text), self);
    }

    /// The distinct ones, sorted by text.
    pub fn distinct(domains: Vec<Self>) -> Vec<Self> {
        let mut sorted = Vec::new();
        for domain in domains {
            if !sorted.contains(&domain) {
                domain.insert_into(&mut sorted);
            }
        }
        sorted
    }
}

/// The kinds that the operator decodes, with the release that first does.
const DECODED_KINDS: [(&str, release::Change); 6] = [
    ("AWSMachineProviderConfig", release::FIRST),
    ("AzureMachineProviderSpec", release::FIRST),
    ("GCPMachineProviderSpec", release::FIRST),
    ("NutanixMachineProviderConfig", release::NUTANIX_AND_OPENSTACK),
    ("OpenstackProviderSpec", release::NUTANIX_AND_OPENSTACK),
    ("VSphereMachineProviderSpec", release::VSPHERE),
];

/// The operator decodes configs of this kind in its newest release.
pub(crate) fn is_decoded(kind: &str) -> bool {
    DECODED_KINDS.iter().any(|(known, _)| *known == kind)
}

impl Cluster<'_> {
    /// A raw config is of the set's platform.
    pub fn is_native(&self, raw: &Value) -> bool {
        match self.provider {
            Some(provider) => kind_of(raw) == provider.platform().kind,
            None => !DECODED_KINDS.iter().any(|(kind, since)| *kind == kind_of(raw) && self.site.release.has(*since)),
        }
    }

    pub fn parse(&self, raw: &Value) -> Result<Decoded, Mistake> {
        if !raw.is_object() {
            return Err(Mistake { path: String::new(), cause: "`providerSpec.value` is missing".into() });
        }
        let Some(provider) = self.provider else { return Ok(Decoded { value: raw.clone(), unknown: Vec::new() }) };
        let mut decoded = config::decode(raw, provider.platform().fields, &self.site.release)?;
        provider.strip(&mut decoded.value, &self.site.release);
        Ok(decoded)
    }

    pub fn template(&self) -> Result<Decoded, Fault> {
        let undecodable = |Mistake { path, cause }| Fault::in_config(&path, format!("in the template, {cause}"));
        self.parse(self.set.at(CONFIG)).map_err(undecodable)
    }

    /// A Machine's config, or `None` if it is another platform's.
    pub fn config_of(&self, machine: &Stored<Machine>) -> Result<Option<Decoded>, Fault> {
        let raw = machine.at(MACHINE_CONFIG);
        if raw.is_object() && !self.is_native(raw) {
            return Ok(None);
        }
        self.parse(raw).map(Some).map_err(|Mistake { path, cause }| {
            Fault::of(machine, &format!("{MACHINE_CONFIG}{path}"), format!("in {}, {cause}", machine.short_name()))
        })
    }

    pub fn domain_of(&self, machine: &Stored<Machine>) -> Result<Domain, Halt> {
        let Some(config) = self.config_of(machine)? else { return Ok(Domain::foreign()) };
        self.extract(&config.value).map_err(|halt| match halt {
            Halt::Abort(fault) => {
                let cause = format!("in {}, {}", machine.short_name(), fault.cause);
                Fault::of(machine, MACHINE_CONFIG, cause).help(fault.help).into()
            }
            unknown => unknown,
        })
    }

    pub fn extract(&self, config: &Value) -> Result<Domain, Halt> {
        let Some(provider) = self.provider else { return Ok(Domain::empty()) };
        Ok(self.domain(provider, &provider.extract(config, &self.site)?)?)
    }

    pub fn domain(&self, provider: &dyn Provider, entry: &Value) -> Result<Domain, Fault> {
        let platform = provider.platform();
        let decoded = config::decode(entry, platform.domain_fields, &self.site.release);
        let entry =
            decoded.map_err(|mistake| Fault::new(DOMAINS, format!("in a failure domain, {}", mistake.cause)))?;
        let mut domain = Domain { entry: entry.value, text: String::new() };
        if !domain.is_empty() {
            domain.text = format!("{}FailureDomain{{{}}}", platform.name, provider.spell(&domain.entry));
        }
        Ok(domain)
    }

    /// The path of the set's list of failure domains.
    pub fn domains_path(&self) -> String {
        let platform = self.provider.map_or("", |provider| provider.platform().name);
        format!("{DOMAINS}/{}", platform.to_ascii_lowercase())
    }

    /// The failure domains that the set lists, in its order.
    pub fn listed_domains(&self) -> Result<Vec<Domain>, Fault> {
        let (platform, release) = (self.set.platform(), &self.site.release);
        if platform.is_empty() {
            return Ok(Vec::new());
        }
        let Some(provider) = self.provider.filter(|provider| release.has(provider.platform().domains_since)) else {
            return Err(Fault::new(PLATFORM, format!("OpenShift {release} has no failure domains on `{platform}`"))
                .help("remove `failureDomains`"));
        };
        let path = self.domains_path();
        // The first three platforms take an empty list for none.
        let may_be_empty = ["AWS", "Azure", "GCP"].contains(&platform) && self.set.has(&path);
        if self.set.items(&path).is_empty() && !may_be_empty {
            return Err(Fault::new(PLATFORM, format!("`failureDomains` names `{platform}` and lists no domain"))
                .help("list the failure domains, or remove `failureDomains`"));
        }
        self.set.items(&path).iter().map(|entry| self.domain(provider, entry)).collect()
    }

    /// Fills a failure domain's blanks from the one that the template lies in.
    pub fn complete(&self, domain: &Domain, template: &Domain) -> Result<Domain, Fault> {
        let Some(provider) = self.provider.filter(|_| self.site.release.has(release::PARTIAL_DOMAINS)) else {
            return Ok(domain.clone());
        };
        let mut entry = template.entry.clone();
        overlay(&mut entry, &domain.entry);
        self.domain(provider, &entry)
    }

    /// The config that a new Machine in a failure domain gets: injected, sent through a dry run, and read again.
    pub fn desired(&self, template: &Value, domain: Option<&Domain>, machine: &Value) -> Result<Draft, Halt> {
        let mut draft = Draft::new(template.clone());
        let Some(provider) = self.provider else { return Ok(draft) };
        if let Some(domain) = domain {
            provider.inject(&mut draft, &domain.entry, &self.site)?;
        }
        draft.config = self.rewritten(&draft.config)?;
        if self.site.runs_on(provider.platform()) {
            provider.fill_defaults(&mut draft, machine, &self.site)?;
            draft.config = self.rewritten(&draft.config)?;
            provider.validate(&draft.config).map_err(|fault| {
                let field = fault.path.strip_prefix(CONFIG).unwrap_or_default();
                let help = match draft.origin(field) {
                    Origin::Domain => "correct the failure domain, which supplies the field",
                    Origin::Infrastructure(_) => {
                        "correct the failure domain in Infrastructure, which supplies the field"
                    }
                    Origin::Template | Origin::Default => "correct the field in the template",
                };
                Fault { cause: format!("the Machine API refuses the config: {}", fault.cause), help, ..fault }
            })?;
        }
        Ok(draft)
    }

    /// A config after it has been written out and read again.
    pub fn rewritten(&self, config: &Value) -> Result<Value, Fault> {
        let mut config = self.parse(config).map_err(|mistake| Fault::in_config(&mistake.path, mistake.cause))?.value;
        if let Some(provider) = self.provider {
            config::reserialise(&mut config, provider.platform().fields);
        }
        Ok(config)
    }

    /// Where two decoded configs differ, in the operator's eyes.
    pub fn compare(&self, left: &Value, right: &Value) -> Vec<Mismatch> {
        let Some(provider) = self.provider else { return config::compare(left, right, None) };
        let (mut left, mut right) = (left.clone(), right.clone());
        provider.ignore(&mut left, &mut right, &self.site.release);
        let mut found = config::compare(&left, &right, Some(provider.platform().fields));
        for mismatch in &mut found {
            if let (Some(left), Some(right)) = (mismatch.left.as_str(), mismatch.right.as_str()) {
                mismatch.same_vm |= provider.is_same(&mismatch.path, left, right);
            }
        }
        found
    }
}

impl Fault {
    /// A fault in a Machine.
    pub(crate) fn of(machine: &Stored<Machine>, path: &str, cause: String) -> Self {
        Self { object: Some(machine.reference.clone().into()), ..Self::new(path, cause) }
    }
}

/// Writes `upper`'s fields over `lower`'s. A union, which has a `type`, is taken whole.
fn overlay(lower: &mut Value, upper: &Value) {
    match lower {
        Value::Object(fields) if upper.is_object() && !upper.has("/type") => {
            for (key, value) in entries(upper) {
                overlay(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        _ => *lower = upper.clone(),
    }
}
