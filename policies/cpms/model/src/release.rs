//! What changed in the operator and the Machine API, and when. A config field's first release is in its provider's field table.

use std::{fmt, str::FromStr};

/// The oldest 4.x release that the table covers.
const OLDEST: u32 = 12;
/// The newest.
const NEWEST: u32 = 22;

/// The set itself, with AWS, Azure and GCP configs and failure domains, and the generator for AWS.
pub const FIRST: Change = Change::since(OLDEST);
/// The generator runs on Azure and GCP.
pub const AZURE_AND_GCP_GENERATOR: Change = Change::since(13);
/// Nutanix and OpenStack configs are decoded and generated, and OpenStack has failure domains.
pub const NUTANIX_AND_OPENSTACK: Change = Change::since(14);
/// The Machine API has a newer default GCP image, one for each architecture.
pub const GCP_IMAGE_BY_ARCHITECTURE: Change = Change::since(14);
/// Nutanix has failure domains.
pub const NUTANIX_DOMAINS: Change = Change::since(15);
/// vSphere configs are decoded and generated, and have failure domains.
pub const VSPHERE: Change = Change::since(15);
/// A failure domain's blanks come from the template, and an Azure domain may name a subnet.
pub const PARTIAL_DOMAINS: Change = Change::since(15);
/// An absent `failureDomains` differs from an empty one.
pub const OPTIONAL_DOMAINS: Change = Change::since(15);
/// vSphere static addresses are left out of the comparison.
pub const VSPHERE_ADDRESSES_IGNORED: Change = Change::since(16).backported(1, "2024-02-27");
/// vSphere templates compare by name, pools by cleaned path, and injection keeps address pools and every network.
pub const VSPHERE_PATHS_FIXED: Change = Change::since(16).backported(32, "2024-09-09");
/// The webhook refuses vSphere fields that a failure domain would override.
pub const VSPHERE_OVERRIDES_REFUSED: Change = Change::since(16);
/// The Machine API takes the resource group of the default Azure image from Infrastructure.
pub const AZURE_IMAGE_IN_CLUSTER_GROUP: Change = Change::since(16);
/// vSphere failure domains may be host groups.
pub const VSPHERE_HOST_GROUPS: Change = Change::since(19);
/// The Machine API fills an empty name in an AWS config's `userDataSecret`.
pub const AWS_SECRET_NAME_DEFAULTED: Change = Change::since(19);
/// The generator no longer compares `authoritativeAPI`.
pub const RECREATE_LOOP_FIXED: Change = Change::since(20);
/// The generator no longer adds the failure domains of MachineSets.
pub const MACHINE_SETS_IGNORED: Change = Change::since(20);
/// AWS, Azure and GCP boot images are left out of the comparison.
pub const IMAGES_IGNORED: Change = Change::since(21);

/// A change in the operator's behaviour.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    minor: u32,
    /// The first patch release of the minor before that has it, as estimated from the day on which it merged there.
    backport: Option<(u32, &'static str)>,
}

impl Change {
    pub(crate) const fn since(minor: u32) -> Self {
        Self { minor, backport: None }
    }

    const fn backported(self, patch: u32, day: &'static str) -> Self {
        Self { backport: Some((patch, day)), ..self }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.backport {
            Some((patch, _)) => write!(f, "4.{} and about 4.{}.{patch}", self.minor, self.minor - 1),
            None => write!(f, "4.{}", self.minor),
        }
    }
}

/// An OpenShift release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    major: u32,
    minor: u32,
    patch: u32,
    /// A nightly build is always patch 0, so its date says which backports it has.
    built: Option<String>,
}

impl Release {
    /// The newest release that the table covers.
    pub const NEWEST: Self = Self { major: 4, minor: NEWEST, patch: 0, built: None };

    /// Every release that the table tells apart, oldest first, with both sides of a backport.
    pub(crate) fn known() -> impl Iterator<Item = Self> {
        (OLDEST..=NEWEST).flat_map(|minor| {
            let backport = VSPHERE_PATHS_FIXED.backport.filter(|_| minor + 1 == VSPHERE_PATHS_FIXED.minor);
            let patches = backport.into_iter().flat_map(|(patch, _)| [patch - 1, patch]);
            [0].into_iter().chain(patches).map(move |patch| Self { major: 4, minor, patch, built: None })
        })
    }

    /// Its operator has this change.
    pub fn has(&self, change: Change) -> bool {
        let backported = |(patch, day)| self.patch >= patch || self.built.as_deref().is_some_and(|built| built > day);
        let minor = self.nearest_known().minor;
        minor >= change.minor || minor + 1 == change.minor && change.backport.is_some_and(backported)
    }

    /// It is newer than the table, so its configs may have fields that we do not know.
    pub(crate) fn is_newer(&self) -> bool {
        (self.major, self.minor) > (4, NEWEST)
    }

    pub(crate) fn is_known(&self) -> bool {
        self.major == 4 && (OLDEST..=NEWEST).contains(&self.minor)
    }

    /// The release that it is judged as.
    pub(crate) fn nearest_known(&self) -> Self {
        let (major, minor) = (self.major, self.minor).clamp((4, OLDEST), (4, NEWEST));
        Self { major, minor, patch: 0, built: None }
    }
}

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().trim_start_matches('v');
        let (numbers, build) = text.split_once(['-', '+']).unwrap_or((text, ""));
        let built = build.find("-20").and_then(|dash| build.get(dash + 1..dash + 11)).map(Into::into);
        match numbers.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[major, minor]) => Ok(Self { major, minor, patch: 0, built }),
            Ok(&[major, minor, patch]) => Ok(Self { major, minor, patch, built }),
            _ => Err("expected a release such as `4.19` or `4.15.32`"),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        if self.patch == 0 { Ok(()) } else { write!(f, ".{}", self.patch) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backport_goes_by_patch_or_by_build_date() {
        let fixed = |text: &str| text.parse::<Release>().unwrap().has(VSPHERE_PATHS_FIXED);
        for old in ["4.14.50", "4.15", "4.15.31", "4.15.0-0.nightly-2023-12-04-223539", "3.11"] {
            assert!(!fixed(old), "{old}");
        }
        for new in ["4.15.32", "4.15.0-0.nightly-2024-10-01-010203", "v4.16.0-ec.3", "5.0"] {
            assert!(fixed(new), "{new}");
        }
    }

    #[test]
    fn nonsense_is_not_a_release() {
        for text in ["", "4", "4.x", "latest", "4.1.2.3"] {
            assert!(text.parse::<Release>().is_err(), "{text}");
        }
    }
}
