//! The scopes of `image.config` that take effect, once the release image is kept within reach.

use plimsoll_sdk::Reference;

use super::{conf, entries, mirrors::Rules, scope};
use crate::{Ignored, Refusal, kinds::RegistrySources};

/// The scopes that are blocked, allowed and insecure.
#[derive(Default)]
pub(super) struct Access<'a> {
    /// Blocked in `registries.conf`.
    pub blocked: Vec<&'a str>,
    /// Rejected in `policy.json`.
    pub rejected: Vec<&'a str>,
    pub allowed: Vec<&'a str>,
    pub insecure: Vec<&'a str>,
    pub ignored: Vec<Ignored>,
}

impl<'a> Access<'a> {
    pub fn new(
        object: &Reference,
        sources: &'a RegistrySources,
        rules: &Rules,
        release_image: &'a str,
    ) -> Result<Self, Refusal> {
        let borrowed = |list: &'a [String]| list.iter().map(String::as_str).collect::<Vec<_>>();
        let blocked = borrowed(&sources.blocked_registries);
        let allowed = borrowed(&sources.allowed_registries);
        let insecure = borrowed(sources.insecure_registries.as_deref().unwrap_or_default());
        for (list, scopes) in [("insecure", &insecure), ("blocked", &blocked), ("allowed", &allowed)] {
            if let Some((index, scope)) = scopes.iter().enumerate().find(|(_, scope)| !scope::is_valid(scope)) {
                let reason = format!("`{scope}` is not a scope: the only wildcard is `*.DOMAIN`, with no port or path");
                return Err(Refusal::new(object, format!("{}/{index}", pointer(list)), reason));
            }
        }

        let release = scope::repository(release_image);
        let mut access = Self { insecure, ..Self::default() };
        for (index, &scope) in blocked.iter().enumerate() {
            if scope::is_within(release, scope) {
                if !has_open_mirror(release_image, rules, &blocked) {
                    let reason = format!(
                        "`{scope}` is not blocked, because it holds the release image, which has no unblocked digest mirror"
                    );
                    access.ignored.push(Ignored::new(object, format!("{}/{index}", pointer("blocked")), reason));
                    continue;
                }
                // Signatures are checked by the image's own name, even when it comes from a mirror.
                access.allowed.push(release);
            }
            access.blocked.push(scope);
            access.rejected.extend(Some(scope).filter(|scope| *scope != release));
        }
        access.allowed.extend(&allowed);

        if access.rejected.is_empty() || access.allowed.is_empty() || access.allowed == [release] {
            Ok(access)
        } else if allowed.is_empty() {
            Err(Refusal::new(object, pointer("blocked"), "more than one blocked scope holds the release image"))
        } else {
            let reason = "only one of `allowedRegistries` and `blockedRegistries` may be set";
            Err(Refusal::new(object, pointer("allowed"), reason))
        }
    }
}

fn has_open_mirror(release_image: &str, rules: &Rules, blocked: &[&str]) -> bool {
    let registries = entries::build(&rules.by_digest, &[], blocked, &[]).unwrap_or_default();
    let is_open = |name: &String| !blocked.iter().any(|scope| scope::is_within(name, scope));
    release_image.contains('@')
        && conf::mirrored_names(&registries, scope::repository(release_image)).iter().any(is_open)
}

fn pointer(list: &str) -> String {
    format!("/spec/registrySources/{list}Registries")
}
