//! The flags that choose and configure the policies, which most commands share.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use super::limits::LimitArgs;
use crate::{
    Checker, Config, Limits, Loaded, Loader, Policy, Problem, ProblemKind, RegistryOptions, Sandbox,
    common::release::Version,
};

const DEFAULT_CONFIG: &str = "plimsoll.yaml";
const RELEASE_PARAMETER: &str = "openshift-version";
pub(super) const REGISTRY_SCHEME: &str = "oci://";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Policies")]
pub(super) struct PolicyArgs {
    /// Add the policies in a file, a folder or oci://REF: components, Gatekeeper's YAML or
    /// ValidatingAdmissionPolicies; one replaces an earlier one of the same name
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
    /// Run a pulled policy only with a cosign signature by this public key, or by another given so
    #[arg(long, value_name = "FILE")]
    verify_key: Vec<String>,
    /// Run the Rego of a ConstraintTemplate that also has CEL
    #[arg(long, hide_short_help = true)]
    prefer_rego: bool,
    /// Allow plain HTTP to a registry that is not on this machine
    #[arg(long, hide_short_help = true)]
    registry_plain_http: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

/// A checker, and what went wrong in loading its policies. Those that loaded still run, and its reports hold the rest.
pub(super) struct LoadedChecker {
    pub checker: Checker,
    pub errors: Vec<Problem>,
    pub notices: Vec<Problem>,
}

impl PolicyArgs {
    pub fn limits(&self) -> Limits {
        self.limits.limits()
    }

    pub fn registry_options(&self, poll_interval: Duration) -> RegistryOptions {
        let mut options = RegistryOptions::default();
        options.plain_http = self.registry_plain_http;
        options.poll_interval = poll_interval;
        options
    }

    pub fn loader(&self, config: &Config, registry: RegistryOptions) -> Result<Loader, Problem> {
        let mut loader = Loader::new(Sandbox::builder().limits(self.limits()).build()?);
        loader.verify_with(config)?;
        let loader = if self.no_bundled { loader } else { loader.bundled()? };
        let loader = if self.prefer_rego { loader.prefer_rego() } else { loader };
        Ok(add_places(loader, &self.policies, registry))
    }

    /// The same settings, with one more place to load from.
    pub fn with_policies(mut self, place: &str) -> Self {
        self.policies.push(place.into());
        self
    }

    /// The file, read now, with the flags laid over it.
    pub fn config(&self) -> Result<Config, Problem> {
        let config = match self.config_file() {
            None => Config::default(),
            Some(path) => {
                let unreadable = |error| format!("cannot read `{}`: {error}", path.display());
                let text =
                    fs::read_to_string(path).map_err(|error| Problem::new(ProblemKind::Config, unreadable(error)))?;
                Config::from_yaml(&path.to_string_lossy(), &text)?
            }
        };
        Ok(match &self.openshift_version {
            Some(release) => self.apply_flags(config).set(RELEASE_PARAMETER, release),
            None => self.apply_flags(config),
        })
    }

    /// The same settings, with one more parameter.
    pub fn with_parameter(mut self, name: &str, value: &str) -> Self {
        self.set.push((name.into(), value.into()));
        self
    }

    pub fn load(&self) -> Result<LoadedChecker, Problem> {
        let (loaded, config) = self.load_policies()?;
        let errors = loaded.errors.clone();
        let notices = loaded.notices.clone();
        Ok(LoadedChecker { checker: loaded.into_checker(config), errors, notices })
    }

    /// What any number of checkers can be made from.
    pub fn load_policies(&self) -> Result<(Loaded, Config), Problem> {
        let config = self.config()?;
        let mut loaded = self.loader(&config, self.registry_options(Duration::ZERO))?.load();
        // A file that the user did not name can change the verdict, and must not do so unseen.
        if self.config.is_none() && self.config_file().is_some() {
            loaded
                .notices
                .push(Problem::new(ProblemKind::Config, format!("the settings in `./{DEFAULT_CONFIG}` apply")));
        }
        match self.check_names(&loaded.policies) {
            Ok(()) => {}
            // The name may belong to the policy that did not load, which is then the error to show first.
            Err(problem) if !loaded.errors.is_empty() => loaded.errors.push(problem),
            Err(problem) => return Err(problem),
        }
        Ok((loaded, config))
    }

    /// Checks the rules and parameters that the flags name. `--openshift-version` is allowed where no policy uses it.
    pub fn check_names(&self, policies: &[Policy]) -> Result<(), Problem> {
        self.apply_flags(Config::default()).check_names(policies)
    }

    fn config_file(&self) -> Option<&Path> {
        let default = Path::new(DEFAULT_CONFIG);
        self.config.as_deref().or(default.exists().then_some(default))
    }

    fn apply_flags(&self, mut config: Config) -> Config {
        config = self.only.iter().fold(config, Config::only);
        config = self.skip.iter().fold(config, Config::skip);
        config = self.enable.iter().fold(config, Config::enable);
        config = self.verify_key.iter().fold(config, Config::verify_key);
        self.set.iter().fold(config, |config, (name, value)| config.set(name, value))
    }
}

/// Adds the values of `--policies`, each a path or a registry reference.
pub(super) fn add_places(mut loader: Loader, places: &[String], registry: RegistryOptions) -> Loader {
    for place in places {
        loader = if place.starts_with(REGISTRY_SCHEME) { loader.registry(place, registry) } else { loader.path(place) };
    }
    loader
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("expected KEY=VALUE")
}

pub(super) fn release(text: &str) -> Result<String, &'static str> {
    text.parse::<Version>()?;
    Ok(text.strip_prefix('v').unwrap_or(text).into())
}
