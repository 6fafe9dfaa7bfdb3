//! Refuses a manifest whose names could do harm, or that asks for what no policy may have.

use super::manifest::{Manifest, Usage};

impl Manifest {
    /// Names from a manifest end up in URLs, RBAC rules, metrics and file names, so each is held to its form.
    pub fn validate(&self) -> Result<(), String> {
        require(is_label(&self.name), || format!("its name `{}` is not a DNS label", self.name))?;
        require(self.version.len() <= 64 && is_made_of(&self.version, ".+-_"), || {
            format!("its version `{}` is not like `1.2.3`", self.version)
        })?;
        for (index, rule) in self.rules.iter().enumerate() {
            let well_named = rule.name.split_once('/').is_some_and(|(family, name)| is_label(family) && is_label(name));
            require(well_named, || format!("its rule `{}` is not named like `family/rule`", rule.name))?;
            let repeated = self.rules.iter().take(index).any(|earlier| earlier.name == rule.name);
            require(!repeated, || format!("it declares the rule `{}` twice", rule.name))?;
        }
        for parameter in &self.parameters {
            require(is_label(&parameter.name), || format!("its parameter `{}` is not a DNS label", parameter.name))?;
        }
        for (index, usage) in self.kinds.iter().enumerate() {
            let repeated = self.kinds.iter().take(index).any(|earlier| earlier.api.kind == usage.api.kind);
            require(!repeated, || format!("it declares the kind `{}` twice", usage.api.kind))?;
            usage.validate()?;
        }
        Ok(())
    }
}

impl Usage {
    fn validate(&self) -> Result<(), String> {
        let api = &self.api;
        let secret = api.kind.is_secret() || api.kind.group.is_empty() && api.plural == "secrets";
        require(!secret, || "it asks for Secrets, which no policy may read".into())?;
        let well_named = is_made_of(&api.kind.name, "")
            && (api.kind.group.is_empty() || api.kind.group.split('.').all(is_label))
            && [&api.plural].into_iter().chain(&api.versions).all(|word| is_label(word))
            && self.namespace.as_deref().is_none_or(is_label)
            && self.admit.iter().all(|admit| admit.subresource.is_empty() || is_label(&admit.subresource));
        require(well_named, || {
            format!("a name in its declaration of `{}` is not one that Kubernetes allows", api.kind)
        })?;
        // These requests carry an object of another kind, or none, so the policy would never be asked.
        let foreign = ["attach", "binding", "eviction", "exec", "portforward", "proxy", "scale", "token"];
        if let Some(admit) = self.admit.iter().find(|admit| foreign.contains(&admit.subresource.as_str())) {
            return Err(format!(
                "it reviews `{}/{}`, whose requests do not carry a {}",
                api.plural, admit.subresource, api.kind
            ));
        }
        let filters = self.judge.iter().chain(self.admit.iter().map(|admit| &admit.filter));
        let mut paths = self.fields.iter().chain(filters.flat_map(|filter| &filter.0).map(|condition| &condition.path));
        paths.try_for_each(|path| {
            let pointer = path.starts_with('/') && path.matches('/').count() <= 64;
            require(pointer, || format!("`{path}` is not a JSON Pointer such as `/spec/replicas`"))
        })
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn is_made_of(word: &str, punctuation: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn is_label(word: &str) -> bool {
    let lower_case = !word.contains(|c: char| c.is_ascii_uppercase());
    word.len() <= 63 && is_made_of(word, "-") && lower_case && word.trim_matches('-') == word
}
