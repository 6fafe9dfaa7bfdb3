//! The images of every Pod and workload come from allowed registries.

use plimsoll_sdk::{Context, Parameter, PodTemplate, Policy, Result, Rule, Severity};

const REGISTRY: Rule = Rule::new("images/registry", Severity::Error, "An image's registry is not allowed").may_deny();
const REGISTRIES: Parameter =
    Parameter::new("registries", "The hosts or paths that images may come from").structured::<Vec<String>>();

fn check(pod: &PodTemplate, cx: &mut Context) -> Result {
    let registries: Vec<String> = cx.structured(&REGISTRIES)?;
    for (path, container) in pod.containers() {
        let image = container["image"].as_str().unwrap_or_default();
        // Without the slash, `example.com` would allow `example.com.evil.test`.
        if !registries.iter().any(|allowed| image.starts_with(&format!("{}/", allowed.trim_end_matches('/')))) {
            let finding = REGISTRY.finding(format!("the image `{image}` is not from an allowed registry"));
            let help = format!("use one of: {}", registries.join(", "));
            cx.report(finding.key(image).at(format!("{path}/image"), "not allowed").help(help).deny());
        }
    }
    Ok(())
}

fn policy() -> Policy {
    Policy::new("allowed-images", "0.1.0", "Images come from allowed registries")
        .rule(REGISTRY)
        .only_with(REGISTRIES)
        .validate_pods(check)
}

plimsoll_sdk::export!(policy);
