//! What all the mirror sets, image policies and `image.config` add up to, and the files that say so.

use plimsoll_sdk::Reference;
use serde_json::Value;

use super::{
    access::Access,
    conf::{RegistriesConf, Registry},
    entries::{self, UnderWildcard},
    mirrors::Rules,
    policy::{self, Policy},
    signatures::Signatures,
};
use crate::{Ignored, Objects, Refusal, Transition, objects::singleton, stored::File};

const REGISTRIES_CONF: &str = mco_render::REGISTRIES_CONF;
const POLICY_JSON: &str = "/etc/containers/policy.json";
const SIGSTORE_REGISTRIES: &str = "/etc/containers/registries.d/sigstore-registries.yaml";
const SEARCH_REGISTRIES: &str = "/etc/containers/registries.conf.d/01-image-searchRegistries.conf";

/// What the templates have always held, for when they are not stored.
const TEMPLATE_SEARCH: [&str; 2] = ["registry.access.redhat.com", "docker.io"];
const PUBLIC_RELEASE_IMAGE: &str = "quay.io/openshift-release-dev/ocp-release@sha256:";

pub(super) struct Settings<'a> {
    /// `None` leaves the template's file in force. An object that adds no entry still replaces it.
    registries: Option<Vec<Registry>>,
    access: Access<'a>,
    signatures: Signatures<'a>,
    search: &'a [String],
}

impl<'a> Settings<'a> {
    pub fn new(transition: &Transition<'a>, objects: &'a Objects, changed: &[Reference]) -> Result<Self, Refusal> {
        let rules = Rules::of(objects);
        rules.check(changed, transition.is_since(16))?;

        let image = singleton(&objects.image_configs).map(|(object, image)| (object, &image.spec.registry_sources));
        let release_image = transition.cluster.release_image.unwrap_or(PUBLIC_RELEASE_IMAGE);
        let access = match image {
            Some((object, sources)) => Access::new(object, sources, &rules, release_image)?,
            None => Access::default(),
        };
        let with_image =
            |refusal| Refusal { related: image.iter().map(|(object, _)| (*object).clone()).collect(), ..refusal };
        let registries = entries::build(&rules.by_digest, &rules.by_tag, &access.blocked, &access.insecure)
            .map_err(|fault| with_image(wildcard_refusal(&fault, &rules)))?;
        let signatures = Signatures::new(objects, &access)
            .map_err(|refusal| if refusal.field.starts_with("/spec/scopes") { with_image(refusal) } else { refusal })?;

        let replaces_template = !registries.is_empty()
            || !objects.digest_mirror_sets.is_empty()
            || !objects.tag_mirror_sets.is_empty()
            || !objects.content_source_policies.is_empty()
            || image.is_some_and(|(_, sources)| sources.insecure_registries.is_some());
        let search = image.map_or(&[][..], |(_, sources)| &sources.container_runtime_search_registries);
        Ok(Self { registries: replaces_template.then_some(registries), access, signatures, search })
    }

    pub fn ignored(&self) -> impl Iterator<Item = &Ignored> {
        self.access.ignored.iter().chain(&self.signatures.ignored)
    }

    /// The files of the config `name` of a pool, in the operator's order.
    pub fn files(&self, transition: &Transition, pool: &str, name: &str) -> Vec<File> {
        let has_auth_helper = transition.is_since(19);
        let mut files = Vec::new();
        if let Some(registries) = self.registries.clone() {
            let conf = RegistriesConf { registries, ..template_conf(transition, pool, name) };
            files.push(File::new(REGISTRIES_CONF, conf.to_toml(has_auth_helper)));
        }
        files.extend(self.policy_files(transition, pool));
        if !self.search.is_empty() {
            let conf = RegistriesConf { search: self.search.to_vec(), ..RegistriesConf::default() };
            files.push(File::new(SEARCH_REGISTRIES, conf.to_toml(has_auth_helper)));
        }
        files
    }

    fn policy_files(&self, transition: &Transition, pool: &str) -> Vec<File> {
        let Self { access, signatures, .. } = self;
        let keeps_template = access.rejected.is_empty() && access.allowed.is_empty() && signatures.cluster.is_empty();
        if keeps_template && signatures.is_empty() {
            return Vec::new();
        }
        let text = transition.stored.template(pool, POLICY_JSON).unwrap_or_else(|| policy::TEMPLATE.into());
        let template: Value = serde_json::from_str(&text).unwrap_or_default();
        let policy = Policy::new(&template, access, &signatures.cluster);
        let is_indented = transition.is_since(17);

        let mut files = vec![File::new(POLICY_JSON, if keeps_template { text } else { policy.to_json(is_indented) })];
        if !signatures.is_empty() {
            let registries = self.registries.as_deref().filter(|_| transition.is_since(17)).unwrap_or_default();
            files.push(File::new(SIGSTORE_REGISTRIES, signatures.to_registries_yaml(registries)));
        }
        for (namespace, scopes) in &signatures.by_namespace {
            let json = policy.clone().with(scopes).to_json(is_indented);
            files.push(File::new(format!("/etc/crio/policies/{namespace}.json"), json));
        }
        files
    }
}

/// Whether a stored file says what the generated one does, however it is laid out.
pub(super) fn is_equivalent(file: &File, stored: &str) -> bool {
    fn sorted_lines(text: &str) -> Vec<&str> {
        let mut lines: Vec<_> = text.lines().collect();
        lines.sort_unstable();
        lines
    }
    match &*file.path {
        REGISTRIES_CONF | SEARCH_REGISTRIES => {
            RegistriesConf::parse(file.text.as_bytes()) == RegistriesConf::parse(stored.as_bytes())
        }
        SIGSTORE_REGISTRIES => sorted_lines(&file.text) == sorted_lines(stored),
        _ => policy::is_equivalent(&file.text, stored),
    }
}

fn template_conf(transition: &Transition, pool: &str, name: &str) -> RegistriesConf {
    let stored = &transition.stored;
    let text = stored.template(pool, REGISTRIES_CONF).or_else(|| stored.text(name, REGISTRIES_CONF));
    text.and_then(|text| RegistriesConf::parse(text.as_bytes()).ok()).unwrap_or_else(|| RegistriesConf {
        search: TEMPLATE_SEARCH.map(String::from).into(),
        ..RegistriesConf::default()
    })
}

fn wildcard_refusal(UnderWildcard { scope, wildcard }: &UnderWildcard, rules: &Rules) -> Refusal {
    let reason =
        format!("`{scope}` is blocked or insecure, and cannot inherit the mirrors of the wildcard `{wildcard}`");
    match rules.iter().find(|rule| rule.source() == wildcard) {
        Some(rule) => rule.refusal("source", reason),
        None => Refusal::new(&Reference::default(), "", reason),
    }
}
