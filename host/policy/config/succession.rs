//! Tells a deliberate change to a running gate's configuration from a file that was emptied or cut short.

use super::{Config, Mode};

impl Config {
    /// Refuses a new configuration that would start to enforce, or stop verifying, only because a line is gone.
    pub(crate) fn check_successor(&self, next: &Self) -> Result<(), String> {
        if next.is_blank && !self.is_blank {
            return Err("it is empty; if the defaults are meant, write `version: 1` and `mode: enforce`".into());
        }
        if !self.verify_keys.is_empty() && next.verify_keys.is_empty() {
            return Err("its `verify-keys` are gone; it takes a restart to stop verifying signatures".into());
        }
        let is_lenient = |mode: Option<Mode>| mode.is_some_and(|mode| mode != Mode::Enforce);
        let lost_mode =
            |owner: &str| Err(format!("{owner} `mode` is gone; to start enforcing, write `mode: enforce` there"));
        if is_lenient(self.mode) && next.mode.is_none() {
            return lost_mode("its");
        }
        for (name, settings) in &self.policies {
            if is_lenient(settings.mode) && next.settings_of(name).mode.is_none() && next.mode_of(name) == Mode::Enforce
            {
                return lost_mode(&format!("the policy `{name}`'s"));
            }
        }
        for instance in
            next.instances.iter().filter(|new| new.mode.is_none() && next.mode_of(&new.policy) == Mode::Enforce)
        {
            if self.instances.iter().any(|old| old.name == instance.name && is_lenient(old.mode)) {
                return lost_mode(&format!("the instance `{}`'s", instance.name));
            }
        }
        // A policy without instances runs as itself, on everything.
        let has_instance = |policy: &str| next.instances.iter().any(|new| new.policy == policy);
        for old in self.instances.iter().filter(|old| is_lenient(old.mode) && !has_instance(&old.policy)) {
            if next.settings_of(&old.policy).mode.is_none() && next.mode_of(&old.policy) == Mode::Enforce {
                let policy = &old.policy;
                return Err(format!(
                    "the instances of `{policy}` are gone, so it would enforce everywhere; write the `mode` that is \
                     meant under `policies.{policy}`"
                ));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn follows(old: &str, new: &str) -> bool {
        let [old, new] = [old, new].map(|text| Config::from_yaml("f", text).unwrap());
        old.check_successor(&new).is_ok()
    }

    #[test]
    fn no_cut_turns_a_warning_policy_into_an_enforcing_one() {
        for whole in [
            "version: 1\n# a comment\nmode: warn\n",
            "mode: enforce\npolicies:\n  olm:\n    on-failure: deny\n    mode: warn\n",
        ] {
            let old = Config::from_yaml("f", whole).unwrap();
            for cut in (0..whole.len()).filter_map(|end| Config::from_yaml("f", &whole[..end]).ok()) {
                assert!(old.check_successor(&cut).is_err() || cut.mode_of("olm") == Mode::Warn, "{cut:?}");
            }
        }
    }

    #[test]
    fn what_is_written_out_takes_effect() {
        assert!(follows("mode: warn", "mode: enforce") && follows("mode: enforce", "version: 1"));
        assert!(follows("policies: {olm: {mode: warn}}", "mode: warn"));
        let instance = |mode| format!("instances: [{{name: a, policy: olm, {mode}}}]");
        assert!(follows(&instance("mode: warn"), &instance("mode: enforce")));
        assert!(!follows(&instance("mode: warn"), "version: 1"));
        assert!(follows(&instance("mode: warn"), "policies: {olm: {mode: off}}"));
        assert!(!follows(&instance("mode: warn"), &instance("")) && !follows("verify-keys: [a.pub]", "version: 1"));
    }
}
