//! One MachineConfig.

use std::{fmt, rc::Rc};

use openshift::release::Release;
use plimsoll_sdk::meta::Metadata;
use serde_json::Value;

use crate::{
    entries::{File, Unit},
    extensions,
    ignition::{self, FILES, Node, UNITS, wrong_type},
    mode::DecimalMode,
    origin::{Origin, Setting},
    refusal::{Refusal, RefusalKind},
    since,
};

const ROLE: &str = "machineconfiguration.openshift.io/role";
const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

/// A MachineConfig that the controller accepts by itself. Read it once, and merge it into any number of pools.
#[derive(Clone)]
pub struct MachineConfig {
    pub(crate) name: Rc<str>,
    pub(crate) has_worker_role: bool,
    pub(crate) is_generated: bool,
    pub(crate) ignition: Option<ignition::Config>,
    pub(crate) os: OsSpec,
}

impl MachineConfig {
    /// Reads and validates a MachineConfig as the controller of `release` does.
    pub fn read(name: &str, metadata: &Metadata, spec: &Value, release: Release) -> Result<Self, Refusal> {
        Self::new(name, metadata.label(ROLE), metadata.annotation(GENERATED_BY), spec, release)
    }

    /// The same as [`read`](Self::read), from a whole object.
    pub fn from_object(object: &Value, release: Release) -> Result<Self, Refusal> {
        let text = |path: &[&str]| path.iter().try_fold(object, |value, key| value.get(key))?.as_str();
        let name = text(&["metadata", "name"]).unwrap_or_default();
        let role = text(&["metadata", "labels", ROLE]);
        let generated_by = text(&["metadata", "annotations", GENERATED_BY]);
        Self::new(name, role, generated_by, object.get("spec").unwrap_or(&Value::Null), release)
    }

    fn new(
        name: &str,
        role: Option<&str>,
        generated_by: Option<&str>,
        spec: &Value,
        release: Release,
    ) -> Result<Self, Refusal> {
        let spec = Spec::new(name, spec)?;
        let os = spec.os()?;
        check_kernel_type(os.kernel_type.as_ref(), release)?;
        let ignition = spec.get("config").map(|(json, at)| ignition::Config::read(json, at, release)).transpose()?;
        if release >= since::CONTROLLER_CHECKS && (ignition.is_some() || release < since::EXTENSION_CHECK_NEEDS_CONFIG)
        {
            extensions::check(&os.extensions, release)?;
        }
        Ok(Self {
            name: name.into(),
            has_worker_role: role == Some("worker"),
            is_generated: generated_by.is_some_and(|version| !version.is_empty()),
            ignition,
            os,
        })
    }

    /// The object's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its own files.
    pub fn files(&self) -> impl Iterator<Item = File<'_>> {
        self.root().into_iter().flat_map(|root| root.list(FILES)).map(File)
    }

    /// Its own units.
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.root().into_iter().flat_map(|root| root.list(UNITS)).map(Unit)
    }

    /// The modes of its files that look like octal digits written as a decimal number.
    pub fn decimal_modes(&self) -> &[DecimalMode] {
        self.ignition.as_ref().map_or(&[], |config| &config.decimal_modes)
    }

    /// The keys of `spec.config` that Ignition drops: misspelt, Butane's, or newer than the version.
    pub fn ignored_keys(&self) -> &[Origin] {
        self.ignition.as_ref().map_or(&[], |config| &config.ignored_keys)
    }

    pub(crate) fn root(&self) -> Option<&Node> {
        self.ignition.as_ref().map(|config| &config.root)
    }
}

impl fmt::Debug for MachineConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MachineConfig").field("name", &self.name).finish_non_exhaustive()
    }
}

fn check_kernel_type(kernel_type: Option<&Setting>, release: Release) -> Result<(), Refusal> {
    let Some(Setting { value, origin }) = kernel_type else { return Ok(()) };
    let known: &[&str] = if release >= since::KERNEL_64K_PAGES {
        &["default", "realtime", "64k-pages"]
    } else {
        &["default", "realtime"]
    };
    if known.contains(&value.as_str()) {
        return Ok(());
    }
    let reason = format!("`{value}` is not a kernel type of {release}, which has {}", known.join(", "));
    Err(Refusal::new(RefusalKind::Invalid, origin.as_ref(), reason))
}

/// The fields of a spec beside `config`. An empty string is absent.
#[derive(Clone)]
pub(crate) struct OsSpec {
    pub kernel_arguments: Vec<Setting>,
    pub extensions: Vec<Setting>,
    pub kernel_type: Option<Setting>,
    pub os_image: Option<Setting>,
    pub extensions_image: Option<Setting>,
    /// The field, if it is true.
    pub fips: Option<Origin>,
}

/// The JSON of a spec. The API server checks these types, but a manifest may not have met it yet.
pub(crate) struct Spec<'a> {
    json: &'a Value,
    origin: Origin,
}

impl<'a> Spec<'a> {
    pub fn new(name: &str, json: &'a Value) -> Result<Self, Refusal> {
        let origin = Origin::spec_of(name);
        match json {
            Value::Object(_) | Value::Null => Ok(Self { json, origin }),
            _ => Err(wrong_type(&origin, "spec", json, "an object")),
        }
    }

    pub fn get(&self, field: &str) -> Option<(&'a Value, Origin)> {
        self.json.get(field).filter(|json| !json.is_null()).map(|json| (json, self.origin.join(field)))
    }

    pub fn os(&self) -> Result<OsSpec, Refusal> {
        Ok(OsSpec {
            kernel_arguments: self.list("kernelArguments")?,
            extensions: self.list("extensions")?,
            kernel_type: self.text("kernelType")?,
            os_image: self.text("osImageURL")?,
            extensions_image: self.text("baseOSExtensionsContainerImage")?,
            fips: match self.get("fips") {
                None | Some((Value::Bool(false), _)) => None,
                Some((Value::Bool(true), origin)) => Some(origin),
                Some((json, origin)) => return Err(wrong_type(&origin, "fips", json, "a boolean")),
            },
        })
    }

    fn text(&self, field: &str) -> Result<Option<Setting>, Refusal> {
        let setting = self.get(field).map(|(json, origin)| setting(field, json, origin)).transpose()?;
        Ok(setting.filter(|setting| !setting.value.is_empty()))
    }

    fn list(&self, field: &str) -> Result<Vec<Setting>, Refusal> {
        let Some((json, origin)) = self.get(field) else { return Ok(Vec::new()) };
        let items = json.as_array().ok_or_else(|| wrong_type(&origin, field, json, "a list"))?;
        items.iter().enumerate().map(|(index, item)| setting(field, item, origin.join(index))).collect()
    }
}

fn setting(field: &str, json: &Value, origin: Origin) -> Result<Setting, Refusal> {
    let value = json.as_str().ok_or_else(|| wrong_type(&origin, field, json, "a string"))?;
    Ok(Setting { value: value.to_owned(), origin: Some(origin) })
}
