//! What changed in the operator and the Machine API, and when. The first release of a config field, or of a check on
//! one, is in its provider's tables.

use std::{fmt, str::FromStr};

use openshift::release::{Release, Version};

/// The set itself, with AWS, Azure and GCP configs and failure domains, and the generator for AWS.
pub const FIRST: Change = Change::since(Release::OLDEST.minor);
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

/// An OpenShift release, with what it takes to tell which backports its operator has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OperatorRelease {
    release: Release,
    patch: u32,
    /// The day of a nightly build, whose patch number is always 0.
    build_date: Option<String>,
}

impl OperatorRelease {
    /// The newest release that the table covers.
    pub const NEWEST: Self = Self::new(Release::NEWEST, 0);

    const fn new(release: Release, patch: u32) -> Self {
        Self { release, patch, build_date: None }
    }

    /// Every release that the table tells apart, oldest first, with both sides of a backport.
    pub(crate) fn known() -> Vec<Self> {
        let mut known = Vec::new();
        for minor in Release::OLDEST.minor..=Release::NEWEST.minor {
            let release = Release { minor, ..Release::OLDEST };
            known.push(Self::new(release, 0));
            if let Some((patch, _)) = VSPHERE_PATHS_FIXED.backport
                && minor + 1 == VSPHERE_PATHS_FIXED.minor
            {
                known.extend([Self::new(release, patch - 1), Self::new(release, patch)]);
            }
        }
        known
    }

    /// Whether the release has this change.
    pub fn has(&self, change: Change) -> bool {
        let minor = self.nearest_known().minor;
        match change.backport {
            Some((patch, day)) if minor + 1 == change.minor => {
                self.patch >= patch || self.build_date.as_deref().is_some_and(|built| built > day)
            }
            _ => minor >= change.minor,
        }
    }

    /// Whether the release is newer than the table, so that its configs may have fields that the tables lack.
    pub(crate) fn is_newer(&self) -> bool {
        self.release > Release::NEWEST
    }

    pub(crate) fn is_known(&self) -> bool {
        self.release == self.nearest_known()
    }

    /// The release that this one is judged as.
    pub(crate) fn nearest_known(&self) -> Release {
        self.release.clamp(Release::OLDEST, Release::NEWEST)
    }
}

impl FromStr for OperatorRelease {
    type Err = <Version as FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let version: Version = text.parse()?;
        // A nightly's suffix reads `0.nightly-2024-10-01-010203`.
        let date = version.suffix.find("-20").and_then(|dash| version.suffix.get(dash + 1..=dash + "YYYY-MM-DD".len()));
        Ok(Self {
            release: Release::from(&version),
            patch: version.patch.unwrap_or(0),
            build_date: date.map(Into::into),
        })
    }
}

impl fmt::Display for OperatorRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.release)?;
        if self.patch == 0 { Ok(()) } else { write!(f, ".{}", self.patch) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backport_goes_by_patch_or_by_build_date() {
        let fixed = |text: &str| text.parse::<OperatorRelease>().unwrap().has(VSPHERE_PATHS_FIXED);
        for old in ["4.14.50", "4.15", "4.15.31", "4.15.0-0.nightly-2023-12-04-223539", "3.11"] {
            assert!(!fixed(old), "{old}");
        }
        for new in ["4.15.32", "4.15.0-0.nightly-2024-10-01-010203", "v4.16.0-ec.3", "5.0"] {
            assert!(fixed(new), "{new}");
        }
    }
}
