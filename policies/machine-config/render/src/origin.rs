//! Where a value came from, and the names of a configuration's parts.

use std::{fmt, rc::Rc};

/// A field of a MachineConfig.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The MachineConfig's name.
    pub config: Rc<str>,
    /// A JSON Pointer from the object's root, with keys spelt as they were written.
    pub pointer: Rc<str>,
}

impl Origin {
    pub(crate) fn spec_of(config: &str) -> Self {
        Self { config: config.into(), pointer: "/spec".into() }
    }

    /// `segment` must be escaped already.
    pub(crate) fn join(&self, segment: impl fmt::Display) -> Self {
        Self { config: Rc::clone(&self.config), pointer: format!("{}/{segment}", self.pointer).into() }
    }
}

/// A kernel argument, an extension, a kernel type or an image. `==` compares the value only.
#[derive(Clone, Debug, Eq)]
pub struct Setting {
    /// The value as written.
    pub value: String,
    /// The field that set it. A default has none.
    pub origin: Option<Origin>,
}

impl PartialEq for Setting {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// A value that a later MachineConfig replaces with a different one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hidden {
    /// What the value belongs to.
    pub subject: Subject,
    /// The field's name, such as `source`, `mode`, `contents` or `enabled`. It is `path` for a file that a directory or
    /// a link evicts.
    pub field: &'static str,
    /// The value that has no effect.
    pub earlier: Origin,
    /// The value that wins.
    pub later: Origin,
}

/// A part of a configuration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The file at a path.
    File(String),
    /// The unit of a name.
    Unit(String),
    /// One dropin. A diff names its unit instead, as the daemon does.
    Dropin {
        /// The unit's name.
        unit: String,
        /// The dropin's name.
        name: String,
    },
    /// Users, with their SSH keys and password hashes.
    Passwd,
    /// `spec.kernelArguments`.
    KernelArguments,
    /// `spec.extensions`.
    Extensions,
    /// `spec.kernelType`.
    KernelType,
    /// `spec.osImageURL`.
    OsImage,
    /// `spec.baseOSExtensionsContainerImage`.
    ExtensionsImage,
    /// The order of the units, which counts up to 4.16.
    UnitOrder,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "file `{path}`"),
            Self::Unit(name) => write!(f, "unit `{name}`"),
            Self::Dropin { unit, name } => write!(f, "dropin `{name}` of unit `{unit}`"),
            Self::Passwd => f.write_str("the SSH keys or password"),
            Self::KernelArguments => f.write_str("the kernel arguments"),
            Self::Extensions => f.write_str("the extensions"),
            Self::KernelType => f.write_str("the kernel type"),
            Self::OsImage => f.write_str("the OS image"),
            Self::ExtensionsImage => f.write_str("the extensions image"),
            Self::UnitOrder => f.write_str("the order of the units"),
        }
    }
}
