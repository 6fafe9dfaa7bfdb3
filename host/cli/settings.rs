//! The flags that choose and configure the policies, which most commands share.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    catalog::{Catalog, Gathered},
    limits::LimitArgs,
};
use crate::{
    checker::Checker,
    config::{Config, did_you_mean, matches_any},
    model::{Limits, Problem, Source},
    sandbox::{Policy, Sandbox, user_cache_folder},
};

const DEFAULT_CONFIG: &str = "plimsoll.yaml";
const RELEASE_PARAMETER: &str = "openshift-version";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Policies")]
pub(super) struct Settings {
    /// Add the policies in a file, a folder or oci://REF; one replaces an earlier one of the same name
    #[arg(long, value_name = "PLACE")]
    policies: Vec<String>,
    /// Leave out the policies that come with Plimsoll
    #[arg(long)]
    no_bundled: bool,
    /// Run only these rules; `*` matches anything
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    only: Vec<String>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    skip: Vec<String>,
    /// Also run these rules, which are off by default
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    enable: Vec<String>,
    /// Set a policy parameter
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The cluster's release, when the input has no ClusterVersion or to ask about another
    #[arg(long, value_name = "X.Y[.Z]", value_parser = release)]
    openshift_version: Option<String>,
    /// Parameters, modes and waivers [default: ./plimsoll.yaml, if it exists]
    #[arg(long, value_name = "FILE", env = "PLIMSOLL_CONFIG")]
    config: Option<PathBuf>,
    /// Allow plain HTTP to a registry that is not on this machine
    #[arg(long, hide_short_help = true)]
    registry_plain_http: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

/// A checker, and what went wrong in loading its policies. Those that loaded still run.
pub(super) struct Loaded {
    pub checker: Checker,
    pub errors: Vec<Problem>,
    pub notices: Vec<Problem>,
}

impl Settings {
    pub fn limits(&self) -> Limits {
        self.limits.limits()
    }

    pub fn sandbox(&self) -> Result<Sandbox, Problem> {
        Sandbox::with(self.limits(), user_cache_folder())
    }

    pub fn catalog(&self) -> Result<Catalog, Problem> {
        Catalog::new(self.sandbox()?, !self.no_bundled, self.policies.clone(), self.registry_plain_http)
    }

    /// The same settings, with one more place to load from.
    pub fn with_policies(mut self, place: &str) -> Self {
        self.policies.push(place.into());
        self
    }

    /// The file, read now, with the flags laid over it.
    pub fn config(&self) -> Result<Config, Problem> {
        let default = Path::new(DEFAULT_CONFIG);
        let mut config = match self.config.as_deref().or(default.exists().then_some(default)) {
            None => Config::default(),
            Some(path) => {
                let file = path.to_string_lossy();
                let unreadable = |error| Problem::new(Source::file(&*file), format!("cannot read it: {error}"));
                Config::from_yaml(&file, &fs::read_to_string(path).map_err(unreadable)?)?
            }
        };
        config.only.clone_from(&self.only);
        config.skip.extend(self.skip.iter().cloned());
        config.enable.extend(self.enable.iter().cloned());
        config.overrides.extend(self.set.iter().cloned());
        config.overrides.extend(self.openshift_version.clone().map(|release| (RELEASE_PARAMETER.into(), release)));
        Ok(config)
    }

    pub fn load(&self) -> Result<Loaded, Problem> {
        let config = self.config()?;
        let Gathered { policies, mut errors, mut notices } = self.catalog()?.gather();
        // A file that nobody named can change the verdict, and must not do so unseen.
        if self.config.is_none() && Path::new(DEFAULT_CONFIG).exists() {
            notices.push(Problem::new(None, format!("the settings in `./{DEFAULT_CONFIG}` apply")));
        }
        match self.check_names(&policies) {
            Err(problem) if errors.is_empty() => return Err(problem),
            named => errors.extend(named.err()),
        }
        Ok(Loaded { checker: Checker::new(policies, config), errors, notices })
    }

    /// A misspelt rule or parameter would change the verdict without a word.
    pub fn check_names(&self, policies: &[Policy]) -> Result<(), Problem> {
        let manifests = || policies.iter().map(Policy::manifest);
        let rules = || manifests().flat_map(|manifest| &manifest.rules).map(|rule| rule.name.as_str());
        let parameters = || manifests().flat_map(|manifest| &manifest.parameters).map(|it| it.name.as_str());
        for pattern in self.only.iter().chain(&self.enable) {
            if !rules().any(|rule| matches_any(std::slice::from_ref(pattern), rule)) {
                let help = did_you_mean(pattern, rules()).unwrap_or("`plimsoll explain` lists the rules".into());
                return Err(Problem::new(None, format!("no loaded rule matches `{pattern}`")).help(help));
            }
        }
        match self.set.iter().find(|(name, _)| !parameters().any(|known| known == name)) {
            None => Ok(()),
            Some((name, _)) => {
                let help =
                    did_you_mean(name, parameters()).unwrap_or("`plimsoll policy inspect` lists a policy's".into());
                Err(Problem::new(None, format!("no loaded policy has the parameter `{name}`")).help(help))
            }
        }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("expected KEY=VALUE")
}

fn release(text: &str) -> Result<String, &'static str> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let numbers: Vec<_> = text.split(['-', '+']).next().unwrap_or_default().split('.').collect();
    let valid = (2..=3).contains(&numbers.len()) && numbers.iter().all(|number| number.parse::<u32>().is_ok());
    valid.then(|| text.into()).ok_or("expected a release such as `4.19` or `4.19.3`")
}
