//! A pool's merged configuration.

use std::{fmt, rc::Rc};

use openshift::release::Release;
use serde_json::Value;

use crate::{
    entries::{File, Unit},
    ignition::{self, Data, FILES, Node, UNITS, USERS},
    machine_config::{MachineConfig, Spec},
    origin::{Hidden, Origin, Setting, Subject},
    refusal::{Refusal, RefusalKind},
    since,
};

const DEFAULT_KERNEL: &str = "default";

/// The images that a pool gets unless a MachineConfig overrides them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BaseImages {
    /// ControllerConfig's `baseOSContainerImage`.
    pub os: String,
    /// ControllerConfig's `baseOSExtensionsContainerImage`.
    pub extensions: String,
}

/// A rendered MachineConfig. `==` says whether the operator would give both the same name, so origins do not count.
#[derive(Clone)]
pub struct Rendered {
    pub(crate) ignition: Node,
    pub(crate) fips: Option<Origin>,
    kernel_arguments: Vec<Setting>,
    extensions: Vec<Setting>,
    kernel_type: Setting,
    os_image: Setting,
    extensions_image: Setting,
    sources: Vec<Rc<str>>,
    hidden: Vec<Hidden>,
}

impl Rendered {
    /// Sorts and merges a pool's configs. The result has yet to pass [`controller_refusal`](crate::controller_refusal),
    /// which is where Ignition's rules apply to it again.
    pub fn merge<'a>(
        configs: impl IntoIterator<Item = &'a MachineConfig>,
        images: &BaseImages,
        release: Release,
    ) -> Result<Self, Refusal> {
        let mut configs: Vec<_> = configs.into_iter().collect();
        configs
            .sort_by_key(|&config| (release >= since::WORKER_CONFIGS_FIRST && !config.has_worker_role, &config.name));
        let (ignition, mut hidden) = merge_ignition(&configs, release);

        let specs = || configs.iter().map(|config| &config.os);
        let kernel_types = specs().flat_map(|os| &os.kernel_type).filter(|it| it.value != DEFAULT_KERNEL);
        let with_images = configs.iter().filter(|it| !it.is_generated || release < since::GENERATED_IMAGES_IGNORED);
        let os_images = with_images.clone().flat_map(|config| &config.os.os_image);
        let extensions_images = with_images.flat_map(|config| &config.os.extensions_image);
        let mut last = |subject, field, settings: Vec<&Setting>, default| {
            hidden.extend(overridden(&settings, &subject, field));
            or_default(settings.last().copied().cloned(), default)
        };

        let rendered = Self {
            ignition,
            fips: specs().find_map(|os| os.fips.clone()),
            kernel_arguments: specs().flat_map(|os| &os.kernel_arguments).cloned().collect(),
            extensions: specs().flat_map(|os| &os.extensions).cloned().collect(),
            kernel_type: last(Subject::KernelType, "kernelType", kernel_types.collect(), DEFAULT_KERNEL),
            os_image: last(Subject::OsImage, "osImageURL", os_images.collect(), &images.os),
            extensions_image: last(
                Subject::ExtensionsImage,
                "baseOSExtensionsContainerImage",
                extensions_images.collect(),
                &images.extensions,
            ),
            sources: configs.iter().map(|config| Rc::clone(&config.name)).collect(),
            hidden,
        };
        rendered.check_kernel_devel()?;
        Ok(rendered)
    }

    /// Reads a stored rendered MachineConfig. Its origins name itself, so where its sources merge to an
    /// equal value, prefer that one.
    pub fn stored(name: &str, spec: &Value, release: Release) -> Result<Self, Refusal> {
        let spec = Spec::new(name, spec)?;
        let os = spec.os()?;
        let config =
            spec.get("config").map(|(json, at)| ignition::Config::read_rendered(json, at, release)).transpose()?;
        Ok(Self {
            ignition: config.unwrap_or_default().root,
            fips: os.fips,
            kernel_arguments: os.kernel_arguments,
            extensions: os.extensions,
            kernel_type: or_default(os.kernel_type, DEFAULT_KERNEL),
            os_image: or_default(os.os_image, ""),
            extensions_image: or_default(os.extensions_image, ""),
            sources: Vec::new(),
            hidden: Vec::new(),
        })
    }

    /// The names of the sources in merge order. A stored config has none.
    pub fn sources(&self) -> &[Rc<str>] {
        &self.sources
    }

    /// The files, in order.
    pub fn files(&self) -> impl Iterator<Item = File<'_>> {
        self.ignition.list(FILES).iter().map(File)
    }

    /// Searches the files for a path.
    pub fn file(&self, path: &str) -> Option<File<'_>> {
        self.files().find(|file| file.path() == path)
    }

    /// The units, in order.
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        self.ignition.list(UNITS).iter().map(Unit)
    }

    /// Searches the units for a name.
    pub fn unit(&self, name: &str) -> Option<Unit<'_>> {
        self.units().find(|unit| unit.name() == name)
    }

    /// For each SSH key, the fields that list it. The keys themselves are not exposed.
    pub fn ssh_keys(&self) -> impl Iterator<Item = &[Origin]> {
        self.ignition.list(USERS).iter().flat_map(|user| user.list(&["sshAuthorizedKeys"])).map(|key| &*key.origins)
    }

    /// The kernel arguments as written, with any repeats.
    pub fn kernel_arguments(&self) -> &[Setting] {
        &self.kernel_arguments
    }

    /// The extensions as written, with any repeats.
    pub fn extensions(&self) -> &[Setting] {
        &self.extensions
    }

    /// `default`, `realtime` or `64k-pages`.
    pub fn kernel_type(&self) -> &Setting {
        &self.kernel_type
    }

    /// `osImageURL`.
    pub fn os_image(&self) -> &Setting {
        &self.os_image
    }

    /// `baseOSExtensionsContainerImage`.
    pub fn extensions_image(&self) -> &Setting {
        &self.extensions_image
    }

    /// Both images, which can stand in for a missing ControllerConfig's if no source overrides them.
    pub fn images(&self) -> BaseImages {
        BaseImages { os: self.os_image.value.clone(), extensions: self.extensions_image.value.clone() }
    }

    /// Whether any source turns FIPS mode on.
    pub fn fips(&self) -> bool {
        self.fips.is_some()
    }

    /// Every value of a file, unit, user, kernel type or image that a later source replaces with a different one.
    pub fn hidden(&self) -> &[Hidden] {
        &self.hidden
    }

    fn check_kernel_devel(&self) -> Result<(), Refusal> {
        let kernel = &self.kernel_type.value;
        match self.extensions.iter().find(|extension| extension.value == "kernel-devel") {
            Some(extension) if kernel != DEFAULT_KERNEL => {
                let set_by = self.kernel_type.origin.as_ref().map_or("", |origin| &origin.config);
                let reason = format!("the extension `kernel-devel` cannot go with the `{kernel}` kernel of `{set_by}`");
                Err(Refusal::new(RefusalKind::Invalid, extension.origin.as_ref(), reason))
            }
            _ => Ok(()),
        }
    }
}

impl PartialEq for Rendered {
    fn eq(&self, other: &Self) -> bool {
        self.fips() == other.fips()
            && self.kernel_arguments == other.kernel_arguments
            && self.extensions == other.extensions
            && self.kernel_type == other.kernel_type
            && self.os_image == other.os_image
            && self.extensions_image == other.extensions_image
            && self.ignition == other.ignition
    }
}

impl Eq for Rendered {}

impl fmt::Debug for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rendered").field("sources", &self.sources).finish_non_exhaustive()
    }
}

fn merge_ignition(configs: &[&MachineConfig], release: Release) -> (Node, Vec<Hidden>) {
    let roots: Vec<_> = configs.iter().filter_map(|config| config.root()).collect();
    // The reset is part of laying a config over the first one, so it does not happen if there is none to lay.
    let has_overlay = configs.iter().skip(1).any(|config| config.root().is_some());
    let (mut root, hidden) = ignition::merge(&roots, has_overlay && release >= since::COMPRESSION_RESET);
    for file in root.list_mut(FILES).into_iter().flatten() {
        file.set_default("overwrite", Data::Flag(true));
    }
    (root, hidden)
}

fn or_default(setting: Option<Setting>, default: &str) -> Setting {
    setting.unwrap_or_else(|| Setting { value: default.to_owned(), origin: None })
}

/// The settings that the last one hides.
fn overridden(settings: &[&Setting], subject: &Subject, field: &'static str) -> Vec<Hidden> {
    let Some(last) = settings.last() else { return Vec::new() };
    let origins = settings.iter().filter(|it| *it != last).filter_map(|it| it.origin.clone().zip(last.origin.clone()));
    origins.map(|(earlier, later)| Hidden { subject: subject.clone(), field, earlier, later }).collect()
}

/// Whether an edit of a MachineConfig's labels alone takes effect only at the pool's next sync.
pub fn label_edits_wait(release: Release) -> bool {
    release >= since::LABEL_EDITS_WAIT
}
