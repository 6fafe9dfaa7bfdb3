//! What one platform adds to the shared model.

use plimsoll_sdk::Reference;
use serde_json::Value;

use crate::{
    Draft, Infrastructure, Json,
    kinds::{CONFIG, Stored},
    masked::is_mask,
    release::{Change, Release},
    schema::Fields,
    words,
};

/// A platform's names and field tables.
#[derive(Debug)]
pub struct Platform {
    /// As in `failureDomains.platform`.
    pub name: &'static str,
    /// The `kind` of its configs.
    pub kind: &'static str,
    /// The fields of its configs.
    pub fields: Fields,
    /// The fields of one entry in `failureDomains`.
    pub domain_fields: Fields,
    /// Before this, its configs are compared byte by byte.
    pub decoded_since: Change,
    /// Before this, listing failure domains is an error.
    pub domains_since: Change,
    /// Before this, the generator leaves it alone.
    pub generated_since: Change,
    /// Its failure domains are names of entries in Infrastructure.
    pub reads_infrastructure: bool,
    /// Older generators add the failure domains of MachineSets.
    pub reads_machine_sets: bool,
}

/// The operator's behaviour on one platform. Configs and failure domains arrive decoded, so a blank value is absent;
/// what a provider returns is decoded again, so it may write blanks.
pub trait Provider {
    /// Its names and field tables.
    fn platform(&self) -> &'static Platform;

    /// The failure domain that a config lies in, as an entry of `failureDomains`.
    fn extract(&self, config: &Value, site: &Site) -> Result<Value, Halt>;

    /// Places a config in a failure domain.
    fn inject(&self, draft: &mut Draft, domain: &Value, site: &Site) -> Result<(), Halt>;

    /// The operator's text for a failure domain that is not empty, without the platform's prefix. It sorts by this.
    fn spell(&self, domain: &Value) -> String;

    /// Turns the newest Machine's config into the generator's template, and says which failure domains it lists.
    /// `domains` are those of `configs`, distinct and sorted. `None` if the generator fails.
    fn generate(&self, template: &mut Value, domains: Vec<Value>, configs: &[Value], site: &Site) -> Option<Listing>;

    /// Drops what the operator drops while it parses a config.
    fn strip(&self, _config: &mut Value, _release: &Release) {}

    /// Blanks what the operator leaves out when it compares two configs.
    fn ignore(&self, _left: &mut Value, _right: &mut Value, _release: &Release) {}

    /// Adds what the Machine API's webhook adds in a dry run. `machine` is the config that it is to be compared with.
    fn fill_defaults(&self, _draft: &mut Draft, _machine: &Value, _site: &Site) -> Result<(), Halt> {
        Ok(())
    }

    /// What the Machine API's webhook demands of a defaulted config in a dry run.
    fn validate(&self, _config: &Value) -> Result<(), Fault> {
        Ok(())
    }

    /// What the operator's webhook objects to in a template.
    fn objections(&self, _template: &Value, _domains: &[Value], _site: &Site) -> Result<Vec<Fault>, Halt> {
        Ok(Vec::new())
    }

    /// What the CRD objects to in one entry of `failureDomains`.
    fn flaw(&self, _domain: &Value) -> Option<&'static str> {
        None
    }

    /// Why the operator's own verdict is a matter of chance, if it is, when the indexes have these failure domains.
    fn doubt(&self, _template: &Value, _domains: &[&Value]) -> Option<String> {
        None
    }

    /// Two different strings in this field name the same thing.
    fn is_same(&self, _path: &str, _left: &str, _right: &str) -> bool {
        false
    }

    /// What this field of Infrastructure must hold for injection to give a Machine's config.
    fn adopt(&self, _infrastructure_path: &str, _machine: &Value) -> Option<Value> {
        None
    }

    /// What a reader should know about a difference in this field.
    fn remark(&self, _path: &str, _origin: &crate::Origin, _release: &Release) -> Option<String> {
        None
    }
}

/// The `failureDomains` that the generator writes.
#[derive(Debug)]
pub enum Listing {
    /// None at all.
    Absent,
    /// `{platform: ""}`.
    Blank,
    /// These entries.
    Of(Vec<Value>),
}

/// The cluster around a set.
#[derive(Clone, Debug)]
pub struct Site {
    /// The release to predict.
    pub release: Release,
    /// Infrastructure, or why it is not at hand.
    pub(crate) infrastructure: Result<Stored<Infrastructure>, String>,
}

impl Site {
    /// Infrastructure. Without it the verdict is undecided, so ask only when it matters.
    pub fn infrastructure(&self) -> Result<&Value, Halt> {
        self.infrastructure.as_ref().map(|stored| &***stored).map_err(|reason| Halt::Unknown(reason.clone()))
    }

    /// A string in Infrastructure's status, which a manifest may lack.
    pub fn status(&self, path: &str) -> Result<&str, Halt> {
        let (value, field) = (self.infrastructure()?.at("/status").at(path), words::field(path));
        let lacks = |what| Halt::Unknown(format!("{what}: add the unedited output of `{}`", Infrastructure::FETCH));
        match value.text("") {
            "" => Err(lacks(format!("Infrastructure has no `status.{field}`"))),
            text if is_mask(text) => Err(lacks(format!("`status.{field}` of Infrastructure is masked or elided"))),
            text => Ok(text),
        }
    }

    /// The name from which the installer derives those of the cluster's resources.
    pub fn cluster_id(&self) -> Result<&str, Halt> {
        self.status("/infrastructureName")
    }

    /// The cluster runs on this platform, as far as the input shows.
    pub(crate) fn runs_on(&self, platform: &Platform) -> bool {
        self.status("/platformStatus/type").map_or(true, |name| name == platform.name)
    }
}

/// Why there is no verdict.
#[derive(Clone, Debug)]
pub enum Halt {
    /// The operator gives up too.
    Abort(Box<Fault>),
    /// The operator has something that we lack. Says what, and how to get it.
    Unknown(String),
}

impl Halt {
    /// The template names no boot image, and the default changes from build to build.
    pub fn default_image() -> Self {
        Self::Unknown(format!(
            "the template names no boot image, and only the cluster knows the default: name one, or see \
             `status.updatedReplicas` in `{}`",
            crate::Set::FETCH
        ))
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Abort(fault.into())
    }
}

/// Something that the operator or its webhook cannot accept.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub(crate) cause: String,
    pub(crate) path: String,
    /// The object that holds `path`, when that is not the set.
    pub(crate) object: Option<Box<Reference>>,
    pub(crate) help: &'static str,
}

impl Fault {
    pub(crate) fn new(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), path: path.into(), object: None, help: "correct the field" }
    }

    /// A fault in a field of the template's config.
    pub fn in_config(path: &str, cause: impl Into<String>) -> Self {
        Self::new(format!("{CONFIG}{path}"), cause)
    }

    /// The set lists a failure domain that Infrastructure lacks.
    pub fn undefined_domain(name: &str) -> Self {
        Self::new(crate::kinds::DOMAINS, format!("the failure domain `{name}` is not defined in Infrastructure"))
            .help("define it in Infrastructure's `spec.platformSpec`, or take it out of the set")
    }

    /// What to do about it.
    pub fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }
}

/// Faults a field of the config unless a demand holds. `demand` follows the field's name: "is required".
pub fn require(holds: bool, path: &str, demand: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::in_config(path, format!("`{}` {demand}", words::field(path)))) }
}

/// Demands a name of both secrets. Where the reference is there and empty, no default has filled it.
pub fn require_secrets(config: &Value) -> Result<(), Fault> {
    ["/userDataSecret/name", "/credentialsSecret/name"]
        .iter()
        .try_for_each(|path| require(config.has(path), path, "is required"))
}
